"""Confidence limits in closed form, and the p-values that they imply.

Limits are indexed by the normal quantile z of their tail, which stays precise far out.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from ordinalstats._inputs import check_proportion
from ordinalstats._typing import Alternative, Floats
from ordinalstats.inference.design._design import Uncertainty
from ordinalstats.inference.ranks._linearised import Linearised

Limits = tuple[float, float]
_LARGEST_Z = 20.0


def critical_value(confidence_level: float) -> float:
    """Return the normal quantile z of a two-sided interval, checking its level."""
    return float(-special.ndtri((1 - check_proportion("confidence_level", confidence_level)) / 2))


def wald(estimate: float, margin: float) -> Limits:
    """Return estimate -/+ margin, kept inside [0, 1]."""
    return max(estimate - margin, 0.0), min(estimate + margin, 1.0)


def logit(estimate: float, margin: float) -> Limits:
    """Return the Wald limits of the log-odds, transformed back."""
    centre, reach = special.logit(estimate), margin / (estimate * (1 - estimate))
    return float(special.expit(centre - reach)), float(special.expit(centre + reach))


def wilson(estimate: float, size: float, z: float) -> Limits:
    """Return Wilson's limits for a proportion of ``size`` trials."""
    pull = z * z / size
    high = estimate + pull / 2 + np.sqrt(pull) * np.sqrt(estimate * (1 - estimate) + pull / 4)
    return float(estimate and estimate * (estimate / high)), float(high / (1 + pull))


def jeffreys(estimate: float, size: float, z: float) -> Limits:
    """Return Jeffreys' limits for a proportion of ``size`` trials."""
    a, b, tail = size * estimate + 0.5, size * (1 - estimate) + 0.5, special.ndtr(-z)
    return float(special.betaincinv(a, b, tail)), float(special.betainccinv(a, b, tail))


def student_quantile(z: float, degrees_of_freedom: float) -> float:
    """Return the quantile of Student's t that has the same tail as z."""
    return float(-special.stdtrit(degrees_of_freedom, special.ndtr(-z)))


@dataclass(frozen=True, kw_only=True)
class AutoLimits:
    """The default interval for a proportion-like estimate; docs/inference.md gives the reasons."""

    estimate: float
    spread: Uncertainty
    is_product: bool
    largest_loss: Floats  # What would be lost if all of a class were placed worst,
    largest_gain: Floats  # and gained if all of it were placed best.

    @classmethod
    def of(cls, fit: Linearised) -> "AutoLimits":
        """Describe a statistic, as a share of its maximum."""
        maximum, spread, ceilings = fit.statistic.maximum, fit.spread, fit.statistic.pair_shares
        if ceilings is None:
            ceilings = (
                fit.top_placements
                if spread.deviation
                else fit.mean_placements + maximum - fit.estimate
            )
        return cls(
            estimate=min(fit.estimate / maximum, 1.0),
            spread=Uncertainty(
                deviation=spread.deviation / maximum,
                degrees_of_freedom=spread.degrees_of_freedom,
                sizes=spread.sizes,
            ),
            is_product=fit.statistic.pair_shares is None,
            largest_loss=fit.mean_placements / maximum,
            largest_gain=(ceilings - fit.mean_placements) / maximum,
        )

    def __call__(self, z: float) -> Limits:
        """Return the outermost of the limits that each guard against one way to be wrong."""
        estimate, deviation = self.estimate, self.spread.deviation
        # The share of a class that a sample of this size can miss altogether.
        unseen = special.betainccinv(0.5, self.spread.sizes + 0.5, special.ndtr(-z))
        candidates = [
            (
                estimate - (unseen * self.largest_loss).max(),
                estimate + (unseen * self.largest_gain).max(),
            )
        ]
        if deviation > 0 and 0 < estimate < 1 and z > 0:
            margin = deviation * student_quantile(z, self.spread.degrees_of_freedom)
            size = estimate / margin * (1 - estimate) / margin * z * z
            candidates += [wilson(estimate, size, z), jeffreys(estimate, size, z)]
            if self.is_product:
                candidates.append((estimate, logit(estimate, margin)[1]))
        lows, highs = zip(*candidates, strict=True)
        return float(max(np.nanmin(lows), 0)), float(min(np.nanmax(highs), 1))


def invert(limits: Callable[[float], Limits], null: float, alternative: Alternative) -> float:
    """Return the least level at which the limits exclude the null value."""
    inner, outer = 1e-3, _LARGEST_Z
    low, high = limits(inner)
    if low <= null <= high:
        return 1.0 if alternative == "two-sided" else 0.5
    is_above = null < low
    for _ in range(48):
        z = (inner + outer) / 2
        low, high = limits(z)
        inner, outer = (inner, z) if low <= null <= high else (z, outer)
    if alternative == "two-sided":
        return float(2 * special.ndtr(-inner))
    return float(special.ndtr(-inner if is_above == (alternative == "greater") else inner))
