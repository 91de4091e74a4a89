"""A statistic of one marker, with the placements that give its variance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ordinalstats._typing import Floats
from ordinalstats.inference.design._design import Uncertainty
from ordinalstats.inference.ranks._marker import TabulatedMarker
from ordinalstats.inference.ranks._statistics import Statistic


@dataclass(frozen=True, kw_only=True, eq=False)
class Linearised:
    """A statistic's value, and what each row does to it."""

    statistic: Statistic
    marker: TabulatedMarker
    estimate: float
    mean_placements: Floats
    top_placements: Floats
    unit: float  # Deviations are in this unit, so that a tiny VUS does not underflow when squared.
    deviations: Sequence[Floats]

    @classmethod
    def of(cls, statistic: Statistic, marker: TabulatedMarker) -> "Linearised":
        """Evaluate a statistic and its placements."""
        weights = marker.table.weights
        estimate = float(statistic.value(weights))
        unit = estimate if 0 < estimate < 1e-50 else 1.0
        placements = statistic.placements(weights)
        top = np.array([placement.max() for placement in placements])
        means = np.array(
            [(p * w).sum() / w.sum() for p, w in zip(placements, weights, strict=True)]
        )
        for placement, mean, highest in zip(placements, means, top, strict=True):
            # Placements that differ by rounding alone must not pass for a variance.
            is_flat = highest - placement.min() <= 1e-14 * highest
            placement -= placement if is_flat else mean
            placement /= unit
        return cls(
            statistic=statistic,
            marker=marker,
            estimate=estimate,
            mean_placements=means,
            top_placements=top,
            unit=unit,
            deviations=marker.to_rows(placements),
        )

    @cached_property
    def standard_error(self) -> float:
        """Return the placement standard error; every class needs two units."""
        variance = self.marker.design.covariance(self.deviations, self.deviations)
        return self.unit * float(np.sqrt(variance)) if self.spread.deviation else 0.0

    @cached_property
    def spread(self) -> Uncertainty:
        """Return the small-sample version of it."""
        spread = self.marker.design.spread(self.deviations)
        return replace(spread, deviation=self.unit * spread.deviation)
