"""Statistics of one marker, as functions of the weights on its fixed score levels."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from math import factorial

import numpy as np

from ordinalstats._typing import Floats
from ordinalstats.roc._chain import ordered_mass, placements
from ordinalstats.roc._table import ScoreTable


@dataclass(frozen=True, eq=False)
class Statistic(ABC):
    """A measure of ranking. Weights may have a leading axis, one row for each resample."""

    table: ScoreTable

    @property
    @abstractmethod
    def name(self) -> str:
        """Return what to call it in print."""

    @property
    @abstractmethod
    def chance(self) -> float:
        """Return its value for a useless score."""

    @property
    def maximum(self) -> float:
        """Return its value for a perfect score."""
        return 1.0

    @property
    def pair_shares(self) -> Floats | None:
        """For a mean of AUCs, return the share of it that involves each class."""
        return None

    @abstractmethod
    def value(self, weights: Sequence[Floats]) -> Floats:
        """Return the statistic."""

    @abstractmethod
    def placements(self, weights: Sequence[Floats]) -> list[Floats]:
        """Return its derivative by the mass on each level of each class."""


class Volume(Statistic):
    """The VUS."""

    @property
    def name(self) -> str:
        """Return what to call it in print."""
        return "VUS"

    @property
    def chance(self) -> float:
        """Return 1/K!."""
        return 1 / factorial(len(self.table.levels))

    @property
    def pair_shares(self) -> Floats | None:
        """Treat two classes as the AUC that they are."""
        return np.ones(2) if len(self.table.levels) == 2 else None

    def value(self, weights: Sequence[Floats]) -> Floats:
        """Return the VUS."""
        return ordered_mass(self.table.links, weights)

    def placements(self, weights: Sequence[Floats]) -> list[Floats]:
        """Return the VUS with one case held at each level."""
        return placements(self.table.links, weights)
