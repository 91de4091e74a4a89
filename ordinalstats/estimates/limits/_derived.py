"""Default limits that are made from other limits: of a function, of a ratio, and the widest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ordinalstats.estimates.limits._default import DefaultLimits, Limits


class MappedLimits(DefaultLimits):
    """The limits of a rising or falling function of an estimate."""

    def __init__(self, inner: DefaultLimits, function: Callable[[Any], Any]) -> None:
        self._inner, self._function = inner, function
        self.estimate, self.is_extreme = float(function(inner.estimate)), inner.is_extreme
        self.minimum, self.maximum = map(float, self._mapped(inner.minimum, inner.maximum))

    @property
    def degrees_of_freedom(self) -> float:
        """Return the inner limits' degrees of freedom."""
        return self._inner.degrees_of_freedom

    def __call__(self, z: Any) -> Limits:
        """Return the function's values at the inner limits."""
        return self._mapped(*self._inner(z))

    def unseen_margins(self, z: Any) -> Limits:
        """Return how far unseen cases could move the function."""
        inner, (down, up) = self._inner, self._inner.unseen_margins(z)
        ends = np.clip(
            [inner.estimate - down, inner.estimate + up],
            inner.minimum,
            inner.maximum,
        )
        low, high = self._mapped(*ends)
        return self.estimate - low, high - self.estimate

    def _mapped(self, low: Any, high: Any) -> Limits:
        first, second = self._function(low), self._function(high)
        return np.minimum(first, second), np.maximum(first, second)


class WidestLimits(DefaultLimits):
    """The outermost of several limits, about the estimate of the first."""

    def __init__(self, parts: Sequence[DefaultLimits]) -> None:
        self._parts, first = parts, parts[0]
        self.estimate, self.minimum, self.maximum = (
            first.estimate,
            first.minimum,
            first.maximum,
        )

    @property
    def degrees_of_freedom(self) -> float:
        """Return the first limits' degrees of freedom."""
        return self._parts[0].degrees_of_freedom

    def __call__(self, z: Any) -> Limits:
        """Return the least lower limit and the greatest upper one."""
        lows, highs = zip(*(part(z) for part in self._parts), strict=True)
        return np.min(lows, axis=0), np.max(highs, axis=0)

    def unseen_margins(self, z: Any) -> Limits:
        """Return how far unseen cases could move the first estimate."""
        return self._parts[0].unseen_margins(z)


@dataclass(eq=False)
class RatioLimits(DefaultLimits):
    """Donner and Zou's limits for a ratio of two estimates that are not negative, nor both 0.

    They are the ratios R at which a - R b, with its limits combined from those of a and b,
    just reaches 0. Unlike limits for the logarithm, they hold when a or b is 0.
    """

    numerator: DefaultLimits
    denominator: DefaultLimits
    correlation: float

    def __post_init__(self) -> None:
        a, b = self.numerator.estimate, self.denominator.estimate
        self.estimate, self.maximum = (a / b if b else np.inf), np.inf

    @property
    def degrees_of_freedom(self) -> float:
        """Return the fewer degrees of freedom of the two estimates."""
        return min(self.numerator.degrees_of_freedom, self.denominator.degrees_of_freedom)

    def __call__(self, z: Any) -> Limits:
        """Return the limits. The upper one is 1 over the lower limit of the inverse."""
        a, b = self.numerator.estimate, self.denominator.estimate
        a_low, a_high = self.numerator.for_combining(z)
        b_low, b_high = self.denominator.for_combining(z)
        with np.errstate(divide="ignore", over="ignore"):
            return self._lower(a, a_low, b, b_high), 1 / self._lower(b, b_low, a, a_high)

    def _lower(self, a: float, a_low: Any, b: float, b_high: Any) -> Any:
        """Solve (a - R b)² = u² + R² v² - 2 r R u v, with u and v the distances to the limits."""
        if not a:
            return np.zeros(np.shape(a_low))
        linear = a * b - self.correlation * (a - a_low) * (b_high - b)
        square, constant = b_high * (2 * b - b_high), a_low * (2 * a - a_low)
        root = np.sqrt(np.maximum(linear**2 - square * constant, 0))
        return constant / np.maximum(linear + root, np.finfo(float).tiny)


class WholeRange(DefaultLimits):
    """The limits of a measure about which the sample says nothing."""

    estimate, degrees_of_freedom = np.nan, np.inf

    def __init__(self, minimum: float, maximum: float) -> None:
        self.minimum, self.maximum = minimum, maximum

    def __call__(self, z: Any) -> Limits:
        """Return the ends of the range."""
        return np.full(np.shape(z), self.minimum), np.full(np.shape(z), self.maximum)
