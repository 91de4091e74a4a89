"""Common scales for the scores of different fits, of which only the order can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ordinalstats._typing import Array, Floats, Indices, Mask
from ordinalstats.transfer._api import interpolate_rows

_MOST_ANCHORS = 10  # So that leaving out one case at a time does not compare all pairs of fits.


@dataclass(frozen=True, eq=False)
class ScoreMap:
    """A rising map that is linear between its levels, and nears two limits beyond them."""

    levels: Floats
    values: Floats
    limits: tuple[float, float]

    @classmethod
    def to_ranks(cls, scores: Floats, weights: Array) -> Self:
        """Map scores to their mid-ranks within a reference sample."""
        levels, first = np.unique(scores, return_index=True)
        return cls(levels, mid_ranks(scores, weights)[first], (0.0, 1.0))

    def __call__(self, scores: Floats) -> Floats:
        (low, high), (bottom, top) = self.levels[[0, -1]], self.values[[0, -1]]
        beyond = np.arctan2(scores - np.clip(scores, low, high), (high - low) or 1) / (np.pi / 2)
        (within,) = interpolate_rows(scores, self.levels, self.values[None])
        return within + beyond * np.where(beyond < 0, bottom - self.limits[0], self.limits[1] - top)


def finite_scores(scores: Array) -> Floats:
    """Return floats whose sums and differences cannot overflow."""
    return np.asarray(scores, float).clip(-1e300, 1e300)


def mid_ranks(keys: Array, weights: Array) -> Floats:
    """Return the share of the weight below each key, with half of the weight on it."""
    at = np.unique(keys, return_inverse=True)[1]
    totals = np.bincount(at, weights)
    return ((totals.cumsum() - totals / 2) / totals.sum())[at]


def match_quantiles(
    scores: Sequence[Floats], is_trained: Mask, codes: Indices, weights: Floats
) -> list[ScoreMap]:
    """Return a map for each fold's fit onto one scale, from its scores of all the cases.

    A score goes to the mean of the scores that have the same rank under the other fits. Plain
    ranks would not do: a tie's rank varies a little with the fold's labels, which an isotonic
    regression would then read off.
    """
    weights = weights / weights.max()
    shares = _comparable_shares(is_trained, codes, weights)
    tables = [np.unique(each, return_inverse=True) for each in scores]
    anchors = np.linspace(0, len(tables) - 1, min(len(tables), _MOST_ANCHORS)).astype(int)
    maps = []
    for table, own_shares in zip(tables, shares, strict=True):
        values = np.zeros(len(table[0]))
        for anchor in anchors:
            common = np.minimum(own_shares, shares[anchor])
            values += _matched(table, tables[anchor], weights * common if common.any() else weights)
        values /= len(anchors)
        span = values[-1] - values[0]
        maps.append(ScoreMap(table[0], values, (values[0] - span, values[-1] + span)))
    return maps


def _comparable_shares(is_trained: Mask, codes: Indices, weights: Floats) -> Floats:
    """Return the share of each case that counts when a fit is compared with another, by fit.

    A learner that overfits scores its training cases by their labels. So every fit is given the
    same weight of unseen cases in each class, or its ranks would reveal which classes it lacks.
    """
    unseen = np.array([np.bincount(codes, weights * ~trained) for trained in is_trained])
    kept = unseen.min(axis=0) / np.where(unseen > 0, unseen, 1)
    return np.where(is_trained, 1.0, kept[:, codes])


def _matched(
    source: tuple[Floats, Indices], target: tuple[Floats, Indices], weights: Floats
) -> Floats:
    """Return the target's quantile at the mid-rank of each of the source's distinct scores."""
    (levels, at), (target_levels, target_at) = source, target
    masses, target_masses = (np.bincount(each, weights) / weights.sum() for each in (at, target_at))
    is_knot, is_step = masses > 0, target_masses > 0
    ranks, edges = (masses.cumsum() - masses / 2)[is_knot], target_masses.cumsum()[is_step][:-1]
    # A rank on the edge between two of the target's scores gets their mean, despite rounding.
    below, above = (target_levels[is_step][edges.searchsorted(ranks + d)] for d in (-1e-12, 1e-12))
    return interpolate_rows(levels, levels[is_knot], (below + above)[None] / 2)[0]
