"""Limits for a share of cases, such as those of one class that thresholds call as that class."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from ordinalstats._typing import Floats
from ordinalstats.design._api import Design, Uncertainty
from ordinalstats.estimates.limits._default import (
    DefaultLimits,
    Limits,
    student_quantile,
    unseen_share,
)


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

    def unseen_share(self, z: Any) -> Any:
        """Return the share of the class that the sample may have missed."""
        return unseen_share(self.uncertainty.effective_sizes[0], z)

    def limits(self, z: float) -> Limits:
        """Return Clopper-Pearson limits."""
        return FractionLimits(self, self.apparent)(z)

    def size(self, z: Any) -> Any:
        """Return Korn and Graubard's effective sample size: for simple cases, their number."""
        error, variance = self.uncertainty.standard_error, self.apparent * (1 - self.apparent)
        if not error:  # The units are all alike, and show no design effect.
            return self.uncertainty.effective_sizes[0]
        spare = max(self.n_cases - 1, 1)
        penalty = student_quantile(z, spare) / student_quantile(
            z, self.uncertainty.degrees_of_freedom
        )
        size = min((variance / error) / error * self.n_cases / spare, self.n_cases)
        return np.maximum(size * np.fmin(penalty, 1) ** 2, 1)


@dataclass(frozen=True, eq=False)
class FractionLimits(DefaultLimits):
    """Clopper-Pearson limits about a fraction, or about a corrected value of it."""

    fraction: ClassFraction
    estimate: float
    maximum: float = 1.0

    @property
    def degrees_of_freedom(self) -> float:
        """Return the standard error's degrees of freedom."""
        return self.fraction.uncertainty.degrees_of_freedom

    def __call__(self, z: Any) -> Limits:
        """Return the limits, which move a count half a case further out than Jeffreys' do."""
        return self._limits(z, continuity=0.5)

    def for_combining(self, z: Any) -> Limits:
        """Halve the allowance for being discrete, as a ratio or a difference is much less so."""
        return self._limits(z, continuity=0.25)

    def _limits(self, z: Any, continuity: float) -> Limits:
        given = self.fraction.size(z), special.ndtr(-z), self.fraction.unseen_share(z), continuity
        return _lower(self.estimate, *given), 1 - _lower(1 - self.estimate, *given)

    def unseen_margins(self, z: Any) -> Limits:
        """Return the change if the unseen share were all misses, or all hits."""
        unseen = self.fraction.unseen_share(z)
        return unseen * self.estimate, unseen * (1 - self.estimate)


def _lower(fraction: float, size: Any, tail: Any, unseen: Any, continuity: float) -> Any:
    """Return the binomial lower limit, or what is left if the unseen share is all wrong."""
    if not fraction:
        return 0 * tail
    hits, misses = size * fraction + (0.5 - continuity), size * (1 - fraction) + (0.5 + continuity)
    binomial = special.betaincinv(hits, misses, tail)
    return np.fmin(binomial, fraction * (1 - unseen))
