"""The partial VUS of three classes and the partial AUC of two, within bands of the outer rates."""

from collections.abc import Mapping
from math import factorial

import numpy as np

from ordinalstats._inputs import as_rate
from ordinalstats._typing import Floats
from ordinalstats.errors import InputError
from ordinalstats.questions.measures._measure import Measure, Volume
from ordinalstats.roc._api import (
    partial_area,
    partial_area_placements,
    partial_credit,
    partial_placements,
    weighted_mean,
)
from ordinalstats.sources._api import Laws, Source


class _Partial(Measure):
    """The part in which the rates of the first and the last class lie within their bands."""

    def __init__(self, floors: Mapping[str, float], ceilings: Mapping[str, float]) -> None:
        self.floors = [as_rate(name, floor) for name, floor in floors.items()]
        self.ceilings = [as_rate(name, ceiling) for name, ceiling in ceilings.items()] or [1, 1]
        self.widths = np.subtract(self.ceilings, self.floors)
        for name, floor, ceiling in zip(floors, self.floors, self.ceilings, strict=True):
            if floor >= ceiling:
                raise InputError(f"{name} must be below {ceiling:g}, or the measure is always 0.")
        self.maximum = float(self.widths.prod())
        self.can_vanish, self.can_saturate = min(self.floors) > 0, max(self.ceilings) < 1

    def put_to(self, source: Source) -> tuple[Measure, Source]:
        """Ask for the whole volume if there are no bands, as a source may know that better."""
        return Volume(self.name) if self.maximum == 1 else self, source

    def chance(self, n_classes: int) -> float:
        """Return the volume under the flat surface."""
        corners = (sign * max(1 - a - c, 0) ** n_classes for sign, a, c in self._corners)
        return min(max(sum(corners) / factorial(n_classes), 0.0), self.maximum)

    def finite_sample_margin(self, n_units: Floats, tail: float) -> float:
        """Bound the outer classes by Dvoretzky-Kiefer-Wolfowitz, and a middle one by Hoeffding."""
        ranges = [self.widths[1], *[self.maximum] * (len(n_units) - 2), self.widths[0]]
        return float(ranges @ np.sqrt(np.log(len(ranges) / tail) / (2 * n_units)))

    @property
    def _corners(self) -> list[tuple[int, float, float]]:
        """Return signs and pairs of floors, whose parts add up to the part within the bands."""
        (a, c), (b, d) = self.floors, self.ceilings
        return [x for x in [(1, a, c), (-1, b, c), (-1, a, d), (1, b, d)] if max(x[1:]) < 1]


class PartialVolume(_Partial):
    """The partial VUS."""

    def __init__(self, min_alpha: float, min_gamma: float) -> None:
        super().__init__({"min_alpha": min_alpha, "min_gamma": min_gamma}, {})
        alpha, gamma = (np.format_float_positional(x, trim="-") for x in self.floors)
        self.name = f"Partial VUS (alpha >= {alpha}, gamma >= {gamma})"

    def value(self, laws: Laws) -> Floats:
        """Return the partial VUS."""
        credit = partial_credit(laws.table.levels, laws.table.weights, *self.floors)
        return np.minimum(weighted_mean(credit, laws.table.weights[1]), self.maximum)

    def placements(self, laws: Laws) -> list[Floats]:
        """Return its derivatives."""
        return partial_placements(laws.table.levels, laws.table.weights, *self.floors)


class PartialArea(_Partial):
    """The partial AUC."""

    def __init__(
        self,
        min_specificity: float,
        min_sensitivity: float,
        max_specificity: float = 1.0,
        max_sensitivity: float = 1.0,
    ) -> None:
        super().__init__(
            {"min_specificity": min_specificity, "min_sensitivity": min_sensitivity},
            {"max_specificity": max_specificity, "max_sensitivity": max_sensitivity},
        )
        bands = zip(("specificity", "sensitivity"), self.floors, self.ceilings, strict=True)
        shown = [_band_name(*band) for band in bands if band[1:] != (0, 1)]
        self.name = f"Partial AUC ({', '.join(shown)})" if shown else "AUC"

    def value(self, laws: Laws) -> Floats:
        """Return the partial AUC."""
        levels, weights = laws.table.levels, laws.table.weights
        area = sum(sign * partial_area(levels, weights, *at) for sign, *at in self._corners)
        return np.clip(area, 0, self.maximum)

    def placements(self, laws: Laws) -> list[Floats]:
        """Return its derivatives."""
        parts = [
            [sign * x for x in partial_area_placements(laws.table.levels, laws.table.weights, *at)]
            for sign, *at in self._corners
        ]
        # Each part is a sum of differences, and what they leave of each other is rounding.
        totals = [np.sum(own, axis=0) for own in zip(*parts, strict=True)]
        return [x.round(14) for x in totals] if len(parts) > 1 else totals

    def best_placements(self, laws: Laws) -> Floats:
        """Return the other rate's band, less what it already reaches at this rate's ceiling."""
        table, best = laws.table, self.widths[::-1].copy()
        for k, (own, other) in enumerate([np.eye(2), np.eye(2)[::-1]]):
            if self.ceilings[k] < 1:
                rate = table.mass_in_tail(other, own, np.array(1 - self.ceilings[k]), upper=not k)
                best[k] -= np.clip(rate - self.floors[1 - k], 0, best[k])
        return best


def _band_name(rate: str, floor: float, ceiling: float) -> str:
    low, high = (np.format_float_positional(x, trim="-") for x in (floor, ceiling))
    return f"{rate} >= {low}" if ceiling == 1 else f"{rate} {low} to {high}"
