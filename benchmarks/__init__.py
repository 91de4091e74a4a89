"""Speed, coverage and the papers' experiments. Run one as ``python -m benchmarks.NAME``."""
