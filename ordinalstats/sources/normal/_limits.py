"""The default limits of a normal model: Student's, on the probit scale."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from scipy import special

from ordinalstats._notes import Note
from ordinalstats.design._api import Uncertainty
from ordinalstats.errors import DegenerateDataWarning
from ordinalstats.estimates._api import DefaultLimits, Limits, Linearised, student_quantile
from ordinalstats.sources.normal._volume import normal_density

Method = Literal["auto", "wald"]
_RESOLUTION = 1e-12
_HARMLESS_BIAS = 0.25  # Standard errors. It costs a 95% interval less than a point of coverage.


def probit_limits(
    share: float, error: float, degrees_of_freedom: float, z: Any, bias: float = 0.0
) -> Limits:
    """Return Student limits on the probit scale, where a normal model's VUS is nearly linear."""
    centre = special.ndtri(share)
    t, slope = student_quantile(z, degrees_of_freedom), error / normal_density(centre)
    return special.ndtr(centre - t * slope), special.ndtr(centre + (t + bias) * slope)


@dataclass(frozen=True, kw_only=True, eq=False)
class ProbitLimits(DefaultLimits):
    """The default interval of a probability under a normal model."""

    estimate: float
    maximum: float
    uncertainty: Uncertainty
    n_factors: int  # The classes that a volume multiplies, or 0.
    is_extreme: bool = False

    @classmethod
    def of(cls, fit: Linearised) -> Self:
        """Return the limits of a probability, or of a volume."""
        least = _RESOLUTION * (fit.chance**1.5 if fit.chance > 0 else _RESOLUTION)
        return cls(
            estimate=fit.value,
            maximum=fit.maximum,
            uncertainty=fit.uncertainty,
            n_factors=fit.n_factors,
            is_extreme=not least < fit.value / fit.maximum < 1 - _RESOLUTION,
        )

    @property
    def note(self) -> Note | None:
        """Explain a volume at the end of its range, or one that is clearly biased."""
        if self.is_extreme:
            finding = (
                "The fitted volume is at the very end of its range, so its standard error is about "
                "0 and understates the uncertainty. The default interval is a binomial bound "
                "instead."
            )
            return Note("extreme_volume", finding, DegenerateDataWarning)
        finding = (
            "With so many classes for their size, the estimate tends to be too low, by up to "
            f"{self.shortfall:.1f} standard errors. The default interval and test allow for this."
        )
        return Note("biased_volume", finding) if self.shortfall > 0.5 else None

    @property
    def degrees_of_freedom(self) -> float:
        """Return the standard error's degrees of freedom."""
        return self.uncertainty.degrees_of_freedom

    @cached_property
    def shortfall(self) -> float:
        """Return by how many standard errors the estimate can be expected to fall short.

        Noise in a class's mean and deviation lowers the log of a VUS near chance by about 1/n, and
        adds 2/n to its variance. Two classes have no such bias, and other markers no more.
        """
        sizes = np.maximum(self.uncertainty.effective_sizes, 2)
        return float((1 - 2 / max(self.n_factors, 2)) * np.sqrt((0.5 / (sizes - 1)).sum()))

    @property
    def bias(self) -> float:
        """Return the part of the `shortfall` that would cost coverage."""
        return 0.0 if self.is_extreme else max(self.shortfall**2 - _HARMLESS_BIAS**2, 0) ** 0.5

    def __call__(self, z: Any) -> Limits:
        """Return the limits whose tails are those of the normal quantile z."""
        return self._limits(z, self.bias)

    def for_combining(self, z: Any) -> Limits:
        """Return the limits that would hold if the estimate had no bias."""
        return self._limits(z, 0.0)

    def _limits(self, z: Any, bias: float) -> Limits:
        share, maximum = self.estimate / self.maximum, self.maximum
        if self.is_extreme:
            # The exact binomial limit for as many successes as there are disjoint tuples of cases.
            bound = special.ndtr(-z) ** (1 / self.uncertainty.effective_sizes.min())
            low, high = (bound, 1 + 0 * z) if share > 0.5 else (0 * z, 1 - bound)
            return low * maximum, high * maximum
        error = self.uncertainty.standard_error / maximum
        low, high = probit_limits(share, error, self.degrees_of_freedom, z, bias)
        return low * maximum, high * maximum
