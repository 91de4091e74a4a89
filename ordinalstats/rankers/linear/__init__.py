"""Rankers that fit coefficients, on the features or on a kernel."""
