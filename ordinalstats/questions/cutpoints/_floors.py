"""Floors on true class fractions: checking them, and the best cuts that reach them.

Cuts and ``cumulative`` are as in the other exact searches, with B problems solved together.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from ordinalstats._inputs import as_rate, class_position
from ordinalstats._notes import Note
from ordinalstats._typing import Floats, Indices, Mask
from ordinalstats.errors import DegenerateDataError, InputError
from ordinalstats.roc._api import class_rates

_TIE_BREAK = 1e-8  # The weight of a class with a floor, which decides among equally good cuts.
_ROUNDING = 1e-14
_HALVINGS = 20


def as_class_floors(at_least: Any, order: Sequence[Hashable]) -> Floats:
    """Return each class's floor, with 0 for none."""
    if not isinstance(at_least, Mapping):
        raise InputError(
            f"at_least must map classes to floors, as in {{{order[-1]!r}: 0.9}}; "
            f"not {at_least!r:.60}."
        )
    floors = np.zeros(len(order))
    for label, floor in at_least.items():
        floors[class_position(order, label)] = as_rate(f"at_least[{label!r}]", floor)
    if not floors.any():
        raise InputError(f"at_least needs a floor above 0, but is {at_least!r:.60}.")
    return floors


def counted_classes(floors: Floats) -> Mask:
    """Mark the classes whose fractions are made largest: those without a floor, or else all."""
    return (floors == 0) | floors.all()


def best_cuts_above(cumulative: Floats, floors: Floats) -> Indices:
    """Return the best cuts. A resample that cannot reach the floors has them lowered alike."""
    gains = np.where(counted_classes(floors), 1, _TIE_BREAK)
    return _best_cuts(cumulative, gains, _reachable_part(cumulative, floors) * floors)


def require_reachable(cumulative: Floats, floors: Floats, order: Sequence[Hashable]) -> None:
    """Refuse floors that no thresholds reach in the sample, and say what can be reached."""
    if _is_reachable(cumulative, floors[None])[0]:
        return
    floored, options = np.flatnonzero(floors).tolist(), []
    for k in floored:
        is_own = np.arange(len(order)) == k
        others = np.where(is_own, 0, floors)[None]
        if _is_reachable(cumulative, others)[0]:
            cuts = _best_cuts(cumulative, is_own.astype(float), others)
            most = _rounded_down(class_rates(cumulative, cuts)[0, k, k])
            options.append(f"With the other floors kept, {order[k]!r} can reach {most}.")
    together = np.diag(class_rates(cumulative, best_cuts_above(cumulative, floors))[0])
    lowered = {order[k]: _rounded_down(min(together[k], floors[k])) for k in floored}
    wanted = {order[k]: float(floors[k]) for k in floored}
    raise DegenerateDataError(
        " ".join([f"No thresholds reach the floors {wanted} in this sample.", *options])
        + f" Lowered together, they can be {lowered}."
    )


def floors_note() -> Note:
    """Say that a floor is no promise about the population."""
    return Note(
        "floors_in_sample",
        "The floors hold in this sample. New cases may fall below them.",
        python="The lower limits of their accuracy say how far.",
    )


def _best_cuts(cumulative: Floats, gains: Floats, floors: Floats) -> Indices:
    """Maximise the sum of gains times true class fractions that reach floors of shape (B, K).

    Given a class's upper cut, its floor bounds the lower cut, so a running maximum finds the best.
    """
    n_problems, n_classes, n_positions = cumulative.shape
    positions, steps = np.arange(n_positions), []
    reached = np.where(positions == 0, 0.0, -np.inf)
    for k in range(n_classes):
        masses = cumulative[:, k]
        pairs = zip(masses, floors[:, k], strict=True)
        n_allowed = [row.searchsorted(row - floor + _ROUNDING, "right") for row, floor in pairs]
        last, totals = np.minimum(np.array(n_allowed) - 1, positions), reached - gains[k] * masses
        best = np.take_along_axis(np.maximum.accumulate(totals, axis=1), last, axis=1)
        reached = np.where(last < 0, -np.inf, best + gains[k] * masses)
        steps.append((totals, last))
    cuts = [np.full((n_problems, 1), n_positions - 1)]
    for totals, last in steps[:0:-1]:
        values = np.where(positions <= np.take_along_axis(last, cuts[-1], axis=1), totals, -np.inf)
        is_best = values >= values.max(axis=1, keepdims=True) - _ROUNDING
        cuts.append(is_best.argmax(axis=1, keepdims=True))
    return np.hstack(cuts[:0:-1])


def _is_reachable(cumulative: Floats, floors: Floats) -> Mask:
    """Give each class in turn just what it needs, and see if the scores last."""
    n_positions, cut = cumulative.shape[2], np.zeros((len(cumulative), 1), dtype=np.intp)
    for k in range(cumulative.shape[1]):
        masses = cumulative[:, k]
        start = np.take_along_axis(masses, np.minimum(cut, n_positions - 1), axis=1)
        too_few = masses - floors[:, k, None] + _ROUNDING < start
        cut = np.maximum(cut, too_few.sum(axis=1, keepdims=True))
    return cut[:, 0] < n_positions


def _reachable_part(cumulative: Floats, floors: Floats) -> Floats:
    """Return, in shape (B, 1), the largest factor up to 1 at which the floors can be reached."""
    factors = np.ones((len(cumulative), 1))
    falls_short = ~_is_reachable(cumulative, factors * floors)
    if falls_short.any():
        short, low = cumulative[falls_short], 0 * factors[falls_short]
        for step in 0.5 ** np.arange(1, _HALVINGS + 1):
            low += step * _is_reachable(short, (low + step) * floors)[:, None]
        factors[falls_short] = low
    return factors


def _rounded_down(rate: float) -> float:
    """Round so that the figure, typed as a floor, can still be reached."""
    return float(np.floor((rate + 1e-15) * 10_000) / 10_000)
