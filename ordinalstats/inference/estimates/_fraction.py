"""Limits for the share of one class that thresholds call as that class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from ordinalstats._typing import Floats
from ordinalstats.inference.design._design import Design, Uncertainty
from ordinalstats.inference.estimates._limits import student_quantile, unseen_share


@dataclass(frozen=True, eq=False)
class ClassFraction:
    """A true class fraction in the sample, and how well it is known."""

    apparent: float
    uncertainty: Uncertainty
    n_cases: float  # What the class would be worth if its cases were independent.

    @classmethod
    def of(cls, is_right: Floats, design: Design) -> "ClassFraction":
        """Describe the rows marked 1, in the design of their class alone."""
        right, wrong = (design.row_shares[0] @ x for x in (is_right, 1 - is_right))
        apparent = float(right / (right + wrong))  # Exactly 0 or 1 when all cases are alike.
        uncertainty = design.uncertainty([is_right - apparent])
        return cls(apparent, uncertainty, float(design.effective_cases[0]))

    def unseen_share(self, z: float) -> float:
        """Return the share of the class that the sample may have missed."""
        return float(unseen_share(self.uncertainty.effective_sizes[0], z))

    def limits(self, z: float, optimism: Sequence[float] = (0,)) -> tuple[float, float]:
        """Return Clopper-Pearson limits that hold for each amount by which it may be too high."""
        least, most = np.clip(self.apparent - np.array([max(optimism), min(optimism)]), 0, 1)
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


def _lower(fraction: float, size: float, tail: float, unseen: float) -> float:
    """Return the binomial lower limit, or what is left if the unseen share is all wrong."""
    if not fraction:
        return 0.0
    binomial = special.betaincinv(size * fraction, size * (1 - fraction) + 1, tail)
    return float(min(binomial, fraction * (1 - unseen)))
