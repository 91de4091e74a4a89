"""The unbiased variance of the sample VUS, in linear time.

Var = VUS^2 - Q, where Q is the mean of h * h' over pairs of tuples that share no case. Two chains
run through the sorted scores together; state (i, j) says that they have taken their first i and j
classes. Where both take a class on one score, they must take different cases of it.
"""

from collections.abc import Iterator
from itertools import product
from math import factorial

import numpy as np

from ordinalstats._typing import Array
from ordinalstats.errors import InputError
from ordinalstats.roc._api import ScoreTable, ordered_mass

MAX_CLASSES = 20
_CELLS_IN_A_BLOCK = 2**19


def unbiased_variance(table: ScoreTable) -> float | None:
    """Return the estimate from a table of counts; None if it is not clearly above zero."""
    n_classes = len(table.levels)
    if n_classes > MAX_CLASSES:
        raise InputError(
            f'variance="unbiased" is limited to {MAX_CLASSES} classes, as its cost grows with '
            f'K**4 on tied scores; there are {n_classes}. Use variance="placement".'
        )
    # The two terms agree in their leading digits, so every digit the machine offers is used.
    counts = [np.asarray(weights, dtype=np.longdouble) for weights in table.weights]
    sizes = np.array([weights.sum() for weights in counts])[:, None]
    states = np.zeros((n_classes + 1, n_classes + 1), dtype=np.longdouble)
    states[0, 0] = 1
    for block in _count_blocks(table):
        pairs = sizes * (sizes - 1)
        states = _advance(states, block / np.sqrt(pairs), block * (block - 1) / pairs)
    square = ordered_mass(table.links, counts) ** 2
    variance = square - states[-1, -1]
    rounding = np.finfo(np.longdouble).eps * square * n_classes * len(table.pooled_levels) ** 0.5
    return float(variance) if variance > 100 * rounding else None


def _count_blocks(table: ScoreTable) -> Iterator[Array]:
    """Yield the classes-by-scores table of counts, a bounded piece at a time."""
    width = _CELLS_IN_A_BLOCK // (len(table.levels) + 1) ** 2
    for start in range(0, len(table.pooled_levels), width):
        keys = table.pooled_levels[start : start + width]
        block = np.zeros((len(table.levels), len(keys)), dtype=np.longdouble)
        for row, levels, weights in zip(block, table.levels, table.weights, strict=True):
            inside = slice(levels.searchsorted(keys[0]), levels.searchsorted(keys[-1], "right"))
            row[keys.searchsorted(levels[inside])] = weights[inside]
        yield block


def _advance(states: Array, once: Array, twice: Array) -> Array:
    """Carry the states across a block; a class weighs ``once`` in one chain, ``twice`` in both."""
    n_classes, width = once.shape
    # runs[a] lists the states i from which one chain can step to a on a single score.
    runs = [[i for i in range(a + 1) if once[i:a].all(axis=0).any()] for a in range(n_classes + 1)]
    before = np.empty((n_classes + 1, n_classes + 1, width + 1), dtype=np.longdouble)
    for a in range(n_classes + 1):
        for b in range(a + 1):
            entering = np.zeros(width + 1, dtype=np.longdouble)
            entering[0] = states[a, b]
            for i, j in product(runs[a], runs[b]):
                if (i, j) != (a, b):
                    step = before[i, j, :-1] / float(factorial(a - i)) / float(factorial(b - j))
                    for k in {*range(i, a), *range(j, b)}:
                        step *= twice[k] if i <= k < a and j <= k < b else once[k]
                    entering[1:] += step
            before[a, b] = before[b, a] = entering.cumsum()
    return before[:, :, -1].copy()
