"""Exact searches for the best ordered cuts among sorted scores.

A cut at position p puts the p lowest distinct scores below it. ``cumulative`` has shape
(B, K, m + 1): each class's mass below each position, for B problems solved together. Among
equally good cuts the lowest are chosen.
"""

from collections.abc import Callable

import numpy as np

from ordinalstats._typing import Floats, Indices
from ordinalstats.errors import DegenerateDataError

_TIE = 1e-14


def cheapest_cuts(cumulative: Floats, costs: Floats) -> Indices:
    """Minimise the sum of costs[i, j] times the mass of class i called j, in O(K^2 m).

    The sum is a constant plus one term for each cut, so a running minimum keeps them in order.
    """
    terms = -np.diff(costs).T @ cumulative
    for k in range(1, terms.shape[1]):
        terms[:, k] += np.minimum.accumulate(terms[:, k - 1], axis=-1)
    return _trace_back(lambda k, above: -terms[:, k], cumulative.shape, _TIE * np.abs(costs).sum())


def best_concave_cuts(cumulative: Floats, gain: Callable[[Floats], Floats]) -> Indices:
    """Maximise the sum over classes of a concave gain of the true class fraction."""
    best = [gain(cumulative[:, 0])]
    for k in range(1, cumulative.shape[1] - 1):
        best.append(_extend(best[-1], cumulative[:, k], gain))

    def totals(k: int, above: Indices) -> Floats:
        masses = cumulative[:, k + 1]
        return best[k] + gain(np.maximum(np.take_along_axis(masses, above, axis=1) - masses, 0))

    return _trace_back(totals, cumulative.shape, _TIE * cumulative.shape[1])


def class_rates(cumulative: Floats, cuts: Indices) -> Floats:
    """Return the share of class i called j, in shape (B, K, K)."""
    below = np.take_along_axis(cumulative, cuts[:, None, :], axis=2)
    return np.diff(below, prepend=0, append=1)


def cut_keys(levels: Floats, cuts: Indices, *, midway: bool) -> Floats:
    """Return thresholds for cuts: midway between scores where a float can be, else the lower."""
    edges = np.r_[-np.inf, levels, np.inf]
    below, above = edges[cuts], edges[cuts + 1]
    if (above == -np.inf).any():
        raise DegenerateDataError(
            "The best cut lies below an infinite score, where no threshold can. Replace the "
            "infinite scores by large finite ones."
        )
    with np.errstate(invalid="ignore"):
        middle = below / 2 + above / 2
    keys = np.where(midway & (below < middle) & (middle < above), middle, below)
    return np.where(cuts == len(levels), np.inf, keys)


def _trace_back(
    totals: Callable[[int, Indices], Floats], shape: tuple[int, ...], tie: float
) -> Indices:
    """Choose the cuts from the top down; ``totals`` scores cut k given the one above it."""
    n_problems, n_classes, n_positions = shape
    cuts = [np.full((n_problems, 1), n_positions - 1)]
    for k in reversed(range(n_classes - 1)):
        values = np.where(np.arange(n_positions) <= cuts[-1], totals(k, cuts[-1]), -np.inf)
        is_best = values >= values.max(axis=1, keepdims=True) - tie
        cuts.append(is_best.argmax(axis=1, keepdims=True))
    return np.hstack(cuts[:0:-1])


def _extend(best: Floats, masses: Floats, gain: Callable[[Floats], Floats]) -> Floats:
    """Return max over i <= j of best[i] + gain(masses[j] - masses[i]), in O(m log m).

    As the gain is concave, the best i never falls as j rises. So solve the middle j, and search
    for each half only on its side; all halves of one size are solved at once.
    """
    n_problems, n_positions = best.shape
    extended, flat_best, flat_masses = np.empty(best.size), best.ravel(), masses.ravel()
    first = least = n_positions * np.arange(n_problems)
    last = most = first + n_positions - 1
    while len(first):
        middle = (first + last) // 2
        lengths = np.minimum(most, middle) - least + 1
        starts = lengths.cumsum() - lengths
        i = np.arange(lengths.sum()) + (least - starts).repeat(lengths)
        values = flat_best[i] + gain(flat_masses[middle].repeat(lengths) - flat_masses[i])
        extended[middle] = np.maximum.reduceat(values, starts)
        chosen = np.minimum.reduceat(
            np.where(values == extended[middle].repeat(lengths), i, best.size), starts
        )
        halves = np.hstack([[first, middle - 1, least, chosen], [middle + 1, last, chosen, most]])
        first, last, least, most = halves[:, halves[0] <= halves[1]]
    return extended.reshape(best.shape)
