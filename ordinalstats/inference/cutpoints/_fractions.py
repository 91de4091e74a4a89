"""Limits for the true class fractions of thresholds that were chosen on the same sample."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ordinalstats._typing import Floats, Indices
from ordinalstats.inference.design._design import Design, Uncertainty
from ordinalstats.inference.estimates._limits import student_quantile, unseen_share
from ordinalstats.inference.ranks._marker import TabulatedMarker

# Resamples show about two thirds of the optimism of a cut; docs/cutpoints.md has the figures.
_FULL_OPTIMISM = 1.5


@dataclass(frozen=True, eq=False)
class ClassFraction:
    """The share of one class's sample that lies between its two cuts, and how well it is known."""

    apparent: float
    uncertainty: Uncertainty
    n_cases: float  # What the class would be worth if its cases were independent.

    def unseen_share(self, z: float) -> float:
        """Return the share of the class that the sample may have missed."""
        return float(unseen_share(self.uncertainty.effective_sizes[0], z))

    def limits(self, optimism: float, z: float) -> tuple[float, float]:
        """Return Clopper-Pearson limits that hold for the resampled optimism and for the full."""
        least, most = np.sort(self.apparent - optimism * np.array([1, _FULL_OPTIMISM])).clip(0, 1)
        size, tail, unseen = self._size(z), special.ndtr(-z), self.unseen_share(z)
        # The upper limit of a fraction is 1 less the lower limit of the rest.
        return _lower(least, size, tail, unseen), 1 - _lower(1 - most, size, tail, unseen)

    def _size(self, z: float) -> float:
        """Return Korn and Graubard's effective sample size: for simple cases, their number."""
        error, variance = self.uncertainty.standard_error, self.apparent * (1 - self.apparent)
        if not error:  # The units are all alike, and show no design effect.
            return float(self.uncertainty.effective_sizes[0])
        spare = max(self.n_cases - 1, 1)
        penalty = student_quantile(z, spare) / student_quantile(
            z, self.uncertainty.degrees_of_freedom
        )
        size = min((variance / error) / error * self.n_cases / spare, self.n_cases)
        return max(float(size * min(penalty, 1) ** 2), 1)


def class_fractions(marker: TabulatedMarker, cuts: Indices) -> list[ClassFraction]:
    """Return each class's fraction at the given cuts."""
    table = marker.table
    is_right = [
        cuts.searchsorted(table.pooled_levels.searchsorted(levels), "right") == k
        for k, levels in enumerate(table.levels)
    ]
    by_row = marker.to_rows([x.astype(float) for x in is_right])
    return [_class_fraction(x, marker.design.select([k])) for k, x in enumerate(by_row)]


def _class_fraction(is_right: Floats, design: Design) -> ClassFraction:
    right, wrong = (design.row_shares[0] @ x for x in (is_right, 1 - is_right))
    apparent = float(right / (right + wrong))  # Exactly 0 or 1 when all cases are alike.
    uncertainty = design.uncertainty([is_right - apparent])
    return ClassFraction(apparent, uncertainty, float(design.effective_cases[0]))


def _lower(fraction: float, size: float, tail: float, unseen: float) -> float:
    """Return the binomial lower limit, or what is left if the unseen share is all wrong."""
    if not fraction:
        return 0.0
    binomial = special.betaincinv(size * fraction, size * (1 - fraction) + 1, tail)
    return float(min(binomial, fraction * (1 - unseen)))
