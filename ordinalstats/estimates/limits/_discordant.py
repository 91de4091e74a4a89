"""Tango's score limits for the difference of two shares of the same cases."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ordinalstats.estimates.limits._default import (
    DefaultLimits,
    Limits,
    normal_quantile,
    student_quantile,
    unseen_share,
)

_HALVINGS = 52


@dataclass(frozen=True, kw_only=True, eq=False)
class DiscordantLimits(DefaultLimits):
    """The limits, from the cases on which the two disagree. The shares may be arrays."""

    first_alone: Any  # The share of the cases that are hits for the first and not for the second.
    second_alone: Any
    n_cases: float
    design_degrees: float = np.inf
    n_missable: float | None = None  # Equal cases that could miss as much, under a design.
    minimum: float = -1.0
    maximum: float = 1.0
    name = "Tango"

    @property
    def estimate(self) -> Any:  # type: ignore[override]
        """Return the difference."""
        return self.first_alone - self.second_alone

    @property
    def degrees_of_freedom(self) -> float:
        """Return the design's degrees of freedom."""
        return self.design_degrees

    def __call__(self, z: Any) -> Limits:
        """Return the differences at which the score statistic reaches its quantile."""
        t, found = student_quantile(z, self.design_degrees), []
        for end, unseen in zip((-1.0, 1.0), self.unseen_margins(z), strict=True):
            inside, outside = self.estimate + 0 * t, np.array(end)
            for _ in range(_HALVINGS):
                middle = (inside + outside) / 2
                is_inside = abs(self.score(middle)) < t
                inside = np.where(is_inside, middle, inside)
                outside = np.where(is_inside, outside, middle)
            found.append(end * np.maximum(end * outside, end * self.estimate + unseen))
        return found[0], found[1]

    def score(self, difference: Any) -> Any:
        """Return the score statistic against a difference. Against 0 it is McNemar's."""
        first, second, spread = self.first_alone, self.second_alone, difference * (1 - difference)
        linear = (2 - first + second) * difference - first - second
        twice_fitted = (np.sqrt(np.maximum(linear**2 + 8 * second * spread, 0)) - linear) / 2
        variance = np.maximum(twice_fitted + spread, 1e-200) / self.n_cases
        return (self.estimate - difference) / np.sqrt(variance)

    def deviate(self, null: float) -> float:
        """Return the normal deviate that has the tail of the score statistic."""
        if self.n_missable:
            return super().deviate(null)
        return float(normal_quantile(self.score(null), self.design_degrees))

    def unseen_margins(self, z: Any) -> Limits:
        """Let all the cases that the sample missed favour one of the two."""
        unseen = unseen_share(self.n_missable, z) if self.n_missable else 0 * z
        return unseen * (1 + self.estimate), unseen * (1 - self.estimate)
