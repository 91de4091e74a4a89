"""A function on the line, known by its values alone, cut into monotone pieces."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ordinalstats._typing import Floats, Indices, Mask
from ordinalstats.models._numerics import panels

Function = Callable[[Floats], Floats]
MAX_PIECES = 100
_MAX_STEPS = 20_000


@dataclass(frozen=True, eq=False)
class Piece:
    """A stretch on which a function never falls, with x running in that direction."""

    x: Floats
    values: Floats


def bracket(
    function: Function, pieces: Sequence[Piece], keys: Floats
) -> tuple[Floats, Floats, Floats]:
    """Return neighbouring floats between which each piece passes each key, and how far along."""
    at = [
        (np.searchsorted(p.values, keys, "right") - [[1], [0]]).clip(0, len(p.x) - 1)
        for p in pieces
    ]
    x = panels.to_ordinals(np.hstack([piece.x[i] for piece, i in zip(pieces, at, strict=True)]))
    values = np.hstack([piece.values[i] for piece, i in zip(pieces, at, strict=True)])
    targets = np.tile(keys, len(pieces))
    wide = np.flatnonzero(x[0] != x[1])
    while len(wide):
        a, b = x[:, wide]
        middle = (a >> 1) + (b >> 1) + (a & b & 1)
        is_inside = (middle != a) & (middle != b)
        wide, middle = wide[is_inside], middle[is_inside]
        found = function(panels.from_ordinals(middle))
        side = (found > targets[wide]).astype(int)
        x[side, wide], values[side, wide] = middle, found
    with np.errstate(all="ignore"):
        along = np.nan_to_num((targets - values[0]) / (values[1] - values[0])).clip(0, 1)
    inner, outer = panels.from_ordinals(x).reshape(2, len(pieces), -1)
    return inner, outer, along.reshape(inner.shape)


def find_steps(function: Function, x: Floats, values: Floats) -> tuple[Floats, Floats] | None:
    """If the function is a step function, return the last x and the value of each step."""
    while True:
        changes = np.flatnonzero(values[:-1] != values[1:])
        if len(changes) > _MAX_STEPS:
            return None
        wide = changes[panels.can_split(x[changes], x[changes + 1])]
        if not len(wide):
            return np.append(x[changes], np.inf), np.append(values[changes], values[-1])
        middle = panels.halfway(x[wide], x[wide + 1])
        x, values = np.insert(x, wide + 1, middle), np.insert(values, wide + 1, function(middle))


def find_pieces(function: Function, x: Floats, values: Floats, noise: float) -> list[Piece] | None:
    """Cut the line at the function's turns; None if there are too many."""
    for _ in range(70):
        turns = _turns(values, noise)
        if len(turns) >= MAX_PIECES:
            return None
        # The true turn lies in a cell beside the extreme value, or beside a run of them.
        last = [t + np.argmax(np.append(values[t + 1 :] != values[t], True)) for t in turns]
        cells = np.unique(np.r_[turns - 1, turns, last]).astype(int)
        cells = cells[cells < len(x) - 1]
        cells = cells[
            panels.can_split(x[cells], x[cells + 1])
            & _differ(values[cells], values[cells + 1], noise)
        ]
        cells = np.union1d(cells, _hiding_cells(x, values, turns, noise))
        if not len(cells):
            break
        middle = panels.halfway(x[cells], x[cells + 1])
        x, values = np.insert(x, cells + 1, middle), np.insert(values, cells + 1, function(middle))
    bounds = np.r_[0, _turns(values, noise), len(x) - 1]
    pieces = []
    for start, stop in pairwise(bounds):
        step = 1 if values[stop] >= values[start] else -1
        inside = slice(start, stop + 1)
        pieces.append(Piece(x[inside][::step], np.maximum.accumulate(values[inside][::step])))
    return pieces


def _hiding_cells(x: Floats, values: Floats, turns: Indices, noise: float) -> Indices:
    """Return cells with equal ends at a turn: a symmetric peak may lie inside."""
    turns = turns[turns < len(x) - 2]
    level = ~_differ(values[turns], values[turns + 1], noise)
    alone = _differ(values[turns + 1], values[turns + 2], noise)
    return turns[level & alone & panels.can_split(x[turns], x[turns + 1])]


def _differ(a: Floats, b: Floats, noise: float) -> Mask:
    with np.errstate(invalid="ignore", over="ignore"):
        return np.abs(a - b) > noise + 2e-15 * np.minimum(np.abs(a), np.abs(b)).clip(max=1e308)


def _turns(values: Floats, noise: float) -> Indices:
    """Return the extremes from which the function retreats by more than rounding."""
    moves = np.flatnonzero(values[1:] != values[:-1])
    rises = values[moves + 1] > values[moves]
    candidates = moves[:-1][rises[1:] != rises[:-1]] + 1
    turns: list[int] = []
    extreme, heading = 0, 0
    listed = [0, *candidates.tolist(), len(values) - 1]
    heights = dict(zip(listed, values[listed].tolist(), strict=True))
    for at in listed[1:]:
        a, b = heights[extreme], heights[at]
        step = (b > a) - (b < a)
        if step and step == heading:
            extreme = at
        elif abs(b - a) > noise + 2e-15 * min(abs(a), abs(b), 1e308):
            turns += [extreme] if heading else []
            extreme, heading = at, step
    return np.array(turns, dtype=np.intp)
