"""The permutation test of likelihood-ratio order between two neighbouring classes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ordinalstats._inputs import ScoreScale, plain
from ordinalstats._typing import Indices
from ordinalstats.inference.design._resampling import run_batches
from ordinalstats.inference.mlr._scan import Scan, bin_edges
from ordinalstats.roc._api import ScoreTable

_ROUNDING = 1e-7  # Equal tables must compare equal, whatever order their terms were added in.


@dataclass(frozen=True)
class _Run:
    """A range of scores, and the higher class's share of the pair's cases in it."""

    low: Any
    high: Any
    share: float

    def __str__(self) -> str:
        low, high = _write_scores(self.low, self.high)
        where = f"score {low}" if self.low == self.high else f"scores {low} to {high}"
        return f"{self.share:.1%} at {where}"


@dataclass(frozen=True)
class PairTest:
    """The test of two neighbouring classes."""

    statistic: float = 0.0
    pvalue: float = 1.0
    runs: tuple[_Run, _Run] | None = None  # In the declared direction.
    score_range: tuple[Any, Any] | None = None


def run_pair_test(table: ScoreTable, scale: ScoreScale, options: Mapping[str, Any]) -> PairTest:
    keys = table.pooled_levels
    lower, higher = (_cases_up_to(table, k) for k in (0, 1))
    pooled = lower + higher
    edges = bin_edges(pooled)
    if len(edges) < 3:
        return PairTest()
    scan = Scan.of(np.diff(pooled[edges]), int(higher[-1]))
    evidence = scan.evidence(np.diff(higher[edges])[:, None])[:, 0]
    statistic = float(evidence.max())
    permuted = run_batches(scan, cells=scan.parts.size + scan.runs.size, **options)
    if statistic <= _ROUNDING:
        return PairTest()
    as_large = int(np.count_nonzero(permuted >= statistic - _ROUNDING))

    def span(start: int, stop: int) -> tuple[Any, Any]:
        low, high = scale.to_scores(keys[[start, stop - 1]])[:: scale.sign]
        return plain(low), plain(high)

    def run(start: int, stop: int) -> _Run:
        share = (higher[stop] - higher[start]) / (pooled[stop] - pooled[start])
        return _Run(*span(start, stop), float(share))

    start, split, stop = edges[scan.windows[evidence.argmax()]]
    pvalue = (1 + as_large) / (1 + len(permuted))
    return PairTest(statistic, pvalue, (run(start, split), run(split, stop)), span(start, stop))


def _cases_up_to(table: ScoreTable, k: int) -> Indices:
    """Count class k's cases on the first 0, 1, ..., all pooled levels."""
    counts = np.zeros(len(table.pooled_levels) + 1, dtype=np.int64)
    counts[1 + np.searchsorted(table.pooled_levels, table.levels[k])] = table.weights[k]
    return np.cumsum(counts)


def _write_scores(low: Any, high: Any) -> tuple[str, str]:
    """Write two scores briefly, but in full where they would look alike."""
    if isinstance(low, float) and isinstance(high, float):
        brief = f"{low:.6g}", f"{high:.6g}"
        if low == high or brief[0] != brief[1]:
            return brief
    return str(low), str(high)
