"""The published intervals that ``method="standard"`` gives, with no guard of this package's."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from scipy import special

from ordinalstats.estimates.limits._default import (
    DefaultLimits,
    Limits,
    normal_quantile,
    student_quantile,
    wilson,
)
from ordinalstats.estimates.limits._discordant import DiscordantLimits

Intervals: TypeAlias = Literal["auto", "standard"]
Scale: TypeAlias = Literal["Wald", "logit", "log"]


@dataclass(frozen=True, kw_only=True, eq=False)
class StandardLimits(DefaultLimits):
    """The estimate -/+ t standard errors on a scale, by the delta method."""

    estimate: float
    standard_error: float
    scale: Scale
    design_degrees: float  # Infinite for independent cases of equal weight.
    minimum: float = -np.inf
    maximum: float = np.inf

    @property
    def degrees_of_freedom(self) -> float:
        """Return the design's degrees of freedom."""
        return self.design_degrees

    @property
    def name(self) -> str:
        """Say how the limits are made, in a few words."""
        degrees = self.design_degrees
        return self.scale if degrees == np.inf else f"{self.scale}, t on {degrees:.4g} df"

    def __call__(self, z: Any) -> Limits:
        """Return the limits, within the range."""
        margin = self._error * student_quantile(z, self.design_degrees)
        centre = self._forward(self.estimate)
        low, high = self._backward(centre - margin), self._backward(centre + margin)
        return np.maximum(low, self.minimum), np.minimum(high, self.maximum)

    def deviate(self, null: float) -> float:
        """Return the normal deviate that has the tail of the t statistic."""
        t = (self._forward(self.estimate) - self._forward(null)) / self._error
        return float(
            t if self.design_degrees == np.inf else normal_quantile(t, self.design_degrees)
        )

    @property
    def _error(self) -> float:
        if self.scale == "Wald":
            return self.standard_error
        if self.scale == "log":
            return self.standard_error / self.estimate
        share = (self.estimate - self.minimum) / self._span
        return self.standard_error / self._span / share / (1 - share)

    @property
    def _span(self) -> float:
        return self.maximum - self.minimum

    def _forward(self, value: float) -> Any:
        with np.errstate(divide="ignore"):
            if self.scale == "logit":
                return special.logit(min((value - self.minimum) / self._span, 1))
            return np.log(value) if self.scale == "log" else value

    def _backward(self, value: Any) -> Any:
        with np.errstate(over="ignore"):
            if self.scale == "logit":
                return self.minimum + self._span * special.expit(value)
            return np.exp(value) if self.scale == "log" else value


@dataclass(frozen=True, eq=False)
class WilsonLimits(DefaultLimits):
    """Wilson's limits for a share of independent cases."""

    estimate: float
    n_cases: float
    maximum: float = 1.0
    name = "Wilson"
    degrees_of_freedom = np.inf

    def __call__(self, z: Any) -> Limits:
        """Return the limits."""
        return wilson(self.estimate, self.n_cases, z)


PublishedLimits: TypeAlias = StandardLimits | WilsonLimits | DiscordantLimits


def why_methods_differ(*, is_default_wider: bool) -> str:
    """Say in a sentence why the default and the standard method reach different conclusions."""
    if is_default_wider:
        return "The default also allows for skew, and for rare cases that a sample can miss."
    return "The default follows the estimate's skew, and counts its own degrees of freedom."
