"""Boundaries that a learner draws without error, for aggregations that would blur them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ordinalstats._typing import Array, Indices, Mask
from ordinalstats.rankers._cross_fit import fit_and_score
from ordinalstats.rankers._folds import count_units, deal_folds
from ordinalstats.rankers._inner import fit_inner, inner_scores
from ordinalstats.rankers._labels import Labels
from ordinalstats.rankers._rows import take_rows


@dataclass(frozen=True, eq=False)
class Gate:
    """A fit to one split y > k, and a threshold between its two sides."""

    estimator: Any
    threshold: float

    def passes(self, X: Any) -> Mask:
        """Mark the rows on the higher side."""
        return inner_scores(self.estimator, X, (0, 1)) > self.threshold


def are_apart(codes: Indices, scores: Array) -> bool:
    """Tell whether every class scores wholly above the one before."""
    return all(scores[codes == k].max() < scores[codes == k + 1].min() for k in range(codes.max()))


def fit_gates(estimator: Any, X: Any, labels: Labels, rng: np.random.Generator) -> list[Gate]:
    """Return a gate for every split, or none if one of them is not separable."""
    used, gates = np.flatnonzero(labels.counts), []
    for code in range(len(labels.classes) - 1):
        split, seed = labels.split_at(code), int(rng.integers(2**31))
        # A learner that memorises separates any classes, but not cases that it has not seen.
        if count_units(split).min() >= 10 and not _holds_out_of_sample(estimator, X, split, seed):
            return []
        fitted = fit_inner(estimator, X, split, seed)
        sides, scores = split.codes[used], inner_scores(fitted, take_rows(X, used), (0, 1))
        if not are_apart(sides, scores):
            return []
        gates.append(Gate(fitted, scores[sides == 0].max() / 2 + scores[sides == 1].min() / 2))
    return gates


def _holds_out_of_sample(estimator: Any, X: Any, split: Labels, seed: int) -> bool:
    folds = deal_folds(split, 5, 1, np.random.default_rng(seed))
    is_trained, is_held = folds.is_trained[0], folds.is_held[0]
    scores = fit_and_score(estimator, X, split, folds.parts, is_trained, seed)[1][is_held]
    return are_apart(split.codes[folds.parts.rows[is_held]], scores)
