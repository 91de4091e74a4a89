"""Weighted means of the AUCs of all pairs of classes."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ordinalstats._typing import Floats
from ordinalstats.roc._chain import Alignment, ordered_mass
from ordinalstats.roc._table import ScoreTable


class ClassPair(NamedTuple):
    """Two classes, their weight in the mean, and the alignment of their levels."""

    classes: tuple[int, int]
    size: float
    links: list[Alignment]


def class_pairs(table: ScoreTable, sizes: Floats) -> Iterator[ClassPair]:
    """Yield every pair of classes, weighted by the product of their sizes."""
    for i, j in combinations(range(len(sizes)), 2):
        yield ClassPair((i, j), sizes[i] * sizes[j], table.select([i, j]).links)


def mean_auc(pairs: Iterable[ClassPair], weights: Sequence[Floats]) -> Floats:
    """Return the mean of the pairs' AUCs, with the leading axes of the weights."""
    terms = [
        (size, ordered_mass(links, [weights[k] for k in classes])) for classes, size, links in pairs
    ]
    return np.asarray(sum(size * auc for size, auc in terms) / sum(size for size, _ in terms))
