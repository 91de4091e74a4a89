"""The default interval and tests for differences, made from the estimates' own limits.

Each estimate's limits say how many standard errors any true value lies from it, allowing for skew
and for the ends of its range. Two true values are plausible together while those two deviates lie
in the usual ellipse for their correlation. The difference's limits are its extremes there.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from ordinalstats._typing import Floats
from ordinalstats.estimates._api import SMALLEST_Z, DefaultLimits, Limits, student_quantile

_USUAL_Z = -special.ndtri([0.05, 0.025, 0.005])
_Z = np.unique(np.r_[SMALLEST_Z, np.arange(1, 50) / 10, np.arange(10, 41) / 2, _USUAL_Z])
_ANGLES = np.linspace(0, 2 * np.pi, 512, endpoint=False)
_CANDIDATES_IN_A_BLOCK = 2000


class LimitCurve:
    """One estimate's limits at all levels, tabulated once to serve all its pairs."""

    def __init__(self, limits: DefaultLimits) -> None:
        self.estimate, self.bias = limits.estimate, limits.bias
        self.minimum, self.maximum = limits.minimum, limits.maximum
        quantiles, (low, high) = (
            student_quantile(_Z, limits.degrees_of_freedom),
            limits.for_combining(_Z),
        )
        self._deviates = np.r_[-quantiles[::-1], quantiles]
        self.values = np.r_[np.minimum.accumulate(low)[::-1], np.maximum.accumulate(high)]
        self._unseen = limits.unseen_margins(_Z)

    def value_at(self, deviates: Floats) -> Floats:
        """Return the limits that lie so many standard errors above the estimate."""
        return np.interp(deviates, self._deviates, self.values)

    def deviate_of(self, values: Floats) -> Floats:
        """Return how many standard errors above the estimate the limits reach each value."""
        # By way of positions, as the slope between limits next to 0 would overflow.
        nodes, positions = self.values * (abs(self.values) > 1e-280), np.arange(len(self.values))
        return np.interp(np.interp(values, nodes, positions), positions, self._deviates)

    def unseen_margins(self, z: float) -> Limits:
        """Return how far down and up the cases that the sample missed could move it."""
        return np.interp(z, _Z, self._unseen[0]), np.interp(z, _Z, self._unseen[1])


class DifferenceLimits(DefaultLimits):
    """The limits of one estimate less another."""

    def __init__(
        self, first: LimitCurve, second: LimitCurve, correlation: float, degrees_of_freedom: float
    ) -> None:
        self.first, self.second, self._degrees = first, second, degrees_of_freedom
        self.estimate, self._correlation = first.estimate - second.estimate, correlation
        self.minimum, self.maximum = first.minimum - second.maximum, first.maximum - second.minimum

    @property
    def degrees_of_freedom(self) -> float:
        """Return the degrees of freedom of the difference's standard error."""
        return self._degrees

    def __call__(self, z: Any) -> Limits:
        """Return the limits whose tails are those of the normal quantile z."""
        (low, high), (down, up) = self._from_variance(z), self.unseen_margins(z)
        low, high = np.minimum(low, self.estimate - down), np.maximum(high, self.estimate + up)
        return np.maximum(low, self.minimum), np.minimum(high, self.maximum)

    def unseen_margins(self, z: Any) -> Limits:
        """Let either marker fail on cases that the sample missed, however alike they are in it."""
        (a_down, a_up), (b_down, b_up) = self.first.unseen_margins(z), self.second.unseen_margins(z)
        return np.maximum(a_down, b_up), np.maximum(a_up, b_down)

    def _from_variance(self, z: Any) -> Limits:
        """Return the limits without the allowance for cases on which one marker alone fails."""
        t, first, second = student_quantile(z, self._degrees), self.first, self.second
        a, b = (np.multiply.outer(t, side) for side in self._ellipse)
        if first.bias or second.bias:  # A bias affects both estimates, or neither.
            a, b = np.append(a, a + first.bias, -1), np.append(b, b + second.bias, -1)
        differences = first.value_at(a) - second.value_at(b)
        return differences.min(axis=-1), differences.max(axis=-1)

    @cached_property
    def _ellipse(self) -> Any:
        # From two or three units a correlation comes out near 1 or -1 whatever the truth.
        trusted = self._correlation * (1 - self._degrees**-2)
        return np.cos(_ANGLES + np.arccos(trusted) * np.array([[0.5], [-0.5]]))


def distance_to_equality(curves: Sequence[LimitCurve], correlations: Floats) -> float:
    """Return the least squared distance from the estimates to a value that they all share."""
    precision = np.linalg.pinv(correlations, rcond=1e-9, hermitian=True)
    candidates = np.unique([curve.values for curve in curves])
    for _ in range(3):
        blocks = np.array_split(candidates, 1 + len(candidates) // _CANDIDATES_IN_A_BLOCK)
        deviates = (np.array([curve.deviate_of(block) for curve in curves]) for block in blocks)
        distances = np.concatenate([(x * (precision @ x)).sum(axis=0) for x in deviates])
        best = int(distances.argmin())
        low, high = candidates[max(best - 1, 0)], candidates[min(best + 1, len(candidates) - 1)]
        candidates = np.unique(np.append(np.linspace(low, high, 33), candidates[best]))
    return float(distances[best])
