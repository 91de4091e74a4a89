"""What a measure of ranking must say of itself, to be estimated from any source."""

from abc import ABC, abstractmethod
from math import factorial

import numpy as np

from ordinalstats._notes import Note
from ordinalstats._typing import Floats
from ordinalstats.sources._api import Laws, Source


class Measure(ABC):
    """A function of K score distributions, from 0 to a maximum."""

    name: str
    maximum: float = 1.0  # Its value for a perfect score.
    can_vanish: bool = False  # Whether it measures a corner that the true surface may miss.
    can_saturate: bool = False  # Whether an imperfect score can have the maximum.

    @abstractmethod
    def chance(self, n_classes: int) -> float:
        """Return its value for a useless score."""

    @abstractmethod
    def value(self, laws: Laws) -> Floats:
        """Return the measure, with the leading axes of the laws."""

    @abstractmethod
    def placements(self, laws: Laws) -> list[Floats]:
        """Return its derivative by the mass on each level of each class, whose masses sum to 1."""

    def put_to(self, source: Source) -> tuple["Measure", Source]:
        """Return the measure and the source in the forms in which to evaluate it."""
        return self, source

    def note(self, source: Source) -> Note | None:
        """Say what a reader must know of the measure's meaning."""
        return None

    def estimand(self, n_classes: int) -> str:
        """Return what it estimates. With two classes, every whole measure is the AUC."""
        return "VUS" if n_classes == 2 and self.maximum == 1 else self.name

    def best_placements(self, laws: Laws) -> Floats | None:
        """For a mean of AUCs, return the largest placement that a case of each class can have."""
        return np.ones(2) if len(laws.sizes) == 2 else None

    def size_effects(self, laws: Laws) -> Floats | None:
        """Return its derivatives by the logarithms of the class sizes, if it uses those."""
        return None

    def finite_sample_margin(self, n_units: Floats, tail: float) -> float | None:
        """Return a margin that holds for every distribution, unless it is a U-statistic."""
        return None


class Volume(Measure):
    """The VUS, which for two classes is the AUC."""

    def __init__(self, name: str = "VUS") -> None:
        self.name = name

    def chance(self, n_classes: int) -> float:
        """Return 1/K!."""
        return 1 / factorial(n_classes)

    def value(self, laws: Laws) -> Floats:
        """Return the VUS."""
        return laws.volume()

    def placements(self, laws: Laws) -> list[Floats]:
        """Return the VUS with one case held at each level."""
        return laws.placements()
