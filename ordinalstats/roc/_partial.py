"""Partial VUS of three classes with finitely many scores.

The height at (alpha, gamma) is the chance that a middle-class case has more than alpha of the
first class below it and more than gamma of the last above it. So the volume over
alpha >= a, gamma >= c is the middle class's mean of (below - a)+ * (above - c)+.
"""

from collections.abc import Sequence

import numpy as np

from ordinalstats._typing import Floats
from ordinalstats.roc._chain import running_total


def partial_credit(
    levels: Sequence[Floats], weights: Sequence[Floats], min_alpha: float, min_gamma: float
) -> Floats:
    """Return that product at each middle-class level, averaged over the breaking of ties."""
    below, tied_below = _mass_below(levels[0], weights[0], levels[1])
    above, tied_above = _mass_below(-levels[2][::-1], weights[2][..., ::-1], -levels[1])
    below, above = below - min_alpha, above - min_gamma
    # Both factors are linear in the tie-breaker u, and positive between start and stop.
    start, stop = _zero_crossing(below, tied_below), 1 - _zero_crossing(above, tied_above)

    def product(u: Floats) -> Floats:
        return (below + tied_below * u) * (above + tied_above * (1 - u))

    simpson = (product(start) + 4 * product((start + stop) / 2) + product(stop)) / 6
    return np.where(stop > start, (stop - start) * np.maximum(simpson, 0), 0.0)


def _mass_below(levels: Floats, weights: Floats, keys: Floats) -> tuple[Floats, Floats]:
    totals = running_total(weights)
    totals /= totals[..., -1:].copy()
    below = totals.take(np.searchsorted(levels, keys, side="left"), axis=-1)
    return below, totals.take(np.searchsorted(levels, keys, side="right"), axis=-1) - below


def _zero_crossing(offset: Floats, slope: Floats) -> Floats:
    """Return the least u in [0, 1] from which offset + slope * u is not negative, or 1."""
    crossing = np.divide(-offset, slope, out=(offset < 0).astype(float), where=slope > 0)
    return np.clip(crossing, 0, 1)
