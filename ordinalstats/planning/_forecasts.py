"""The width and power that each kind of interval is expected to have at given class sizes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy import optimize, special

from ordinalstats._typing import Floats
from ordinalstats.combining._api import DifferenceLimits, LimitCurve
from ordinalstats.design._api import Uncertainty, welch_degrees_of_freedom
from ordinalstats.estimates._api import Limits, ProportionLimits, student_quantile
from ordinalstats.sources.normal._api import normal_density, probit_limits

_QUANTILES = (np.arange(24) + 0.5) / 24
_EDGE = 1e-12


@dataclass(frozen=True, eq=False)
class Forecast(ABC):
    """An estimate of ``value`` whose variance is the sum of ``class_variances / sizes``."""

    value: float
    class_variances: Floats
    is_stepwise = False  # Whether it counts whole cases, so that power can fall as a class grows.
    remedy = ""  # What to do if no number of cases is enough.

    def standard_error(self, sizes: Floats) -> float:
        """Return the large-sample standard error."""
        return float(np.sqrt((self.class_variances / sizes).sum()))

    def best_known_error(self, sizes: Floats) -> float:
        """Return the exact standard error if it is known, and else the large-sample one."""
        return self.standard_error(sizes)

    def degrees_of_freedom(self, sizes: Floats) -> float:
        """Return the standard error's degrees of freedom."""
        return welch_degrees_of_freedom(self.class_variances / sizes, sizes - 1)

    @abstractmethod
    def width(self, sizes: Floats, z: float) -> float:
        """Return the mean width of the interval whose tails are those of the normal quantile z."""

    @abstractmethod
    def exclusion(self, sizes: Floats, z: float, null: float, side: int) -> float:
        """Return the chance that the interval lies wholly above (side 1) or below (-1) the null."""


class Wald(Forecast):
    """The estimate -/+ z standard errors."""

    def width(self, sizes: Floats, z: float) -> float:
        """Return the width."""
        return 2 * z * self.standard_error(sizes)

    def exclusion(self, sizes: Floats, z: float, null: float, side: int) -> float:
        """Return the power on one side."""
        return float(special.ndtr(side * (self.value - null) / self.standard_error(sizes) - z))


@dataclass(frozen=True, eq=False)
class Paired(Forecast):
    """The default interval of a difference of two empirical VUS, as it is at their true values.

    For similar markers the single classes explain little of one tuple's variance. The rest is
    charged to neighbouring pairs, which the placement standard error counts twice.
    """

    tuple_variance: float
    markers: Sequence["Empirical"]

    def width(self, sizes: Floats, z: float) -> float:
        """Return the width."""
        return float(self._margins(sizes, z).sum())

    def exclusion(self, sizes: Floats, z: float, null: float, side: int) -> float:
        """Return the power on one side."""
        surplus = side * (self.value - null) - self._margins(sizes, z)[int(side < 0)]
        return float(special.ndtr(surplus / self._error(sizes, 1)))

    def _margins(self, sizes: Floats, z: float) -> Floats:
        """Return the distances from the estimate down and up to the interval's limits."""
        first, second = (marker.limits(sizes, marker.value) for marker in self.markers)
        a, b = first.uncertainty.standard_error, second.uncertainty.standard_error
        correlation = (
            np.clip((a * a + b * b - self._error(sizes, 2) ** 2) / (2 * a * b), -1, 1)
            if a * b
            else 0.0
        )
        curves = LimitCurve(first), LimitCurve(second)
        limits = DifferenceLimits(*curves, correlation, self.degrees_of_freedom(sizes))(z)
        return np.abs(np.array(limits) - self.value)

    def _error(self, sizes: Floats, times: int) -> float:
        left = max(self.tuple_variance - self.class_variances.sum(), 0)
        pairs = left * np.mean(1 / sizes[1:] / sizes[:-1])
        return float(np.sqrt(self.standard_error(sizes) ** 2 + times * pairs))


class Probit(Forecast):
    """The default interval of a normal model's VUS."""

    def width(self, sizes: Floats, z: float) -> float:
        """Average the width over the law of the estimate."""
        centre, error = self._on_probit_scale(sizes)
        margin = student_quantile(z, self.degrees_of_freedom(sizes)) * error
        low, high = special.ndtr((centre + np.array([-margin, margin])) / np.hypot(1, error))
        return float(high - low)

    def exclusion(self, sizes: Floats, z: float, null: float, side: int) -> float:
        """Return the power on one side."""
        return _exclusion_through_limits(
            lambda estimate: probit_limits(
                estimate, self.error_at(estimate, sizes), self.degrees_of_freedom(sizes), z
            ),
            self._law(sizes),
            null,
            side,
        )

    def error_at(self, estimate: float, sizes: Floats) -> float:
        """Return the standard error that goes with an estimate: it shrinks towards 0 and 1."""
        return float(self._on_probit_scale(sizes)[1] * normal_density(special.ndtri(estimate)))

    def _on_probit_scale(self, sizes: Floats) -> tuple[float, float]:
        centre = special.ndtri(self.value)
        return centre, float(self.standard_error(sizes) / normal_density(centre))

    def _law(self, sizes: Floats) -> Callable[[float], float]:
        centre, error = self._on_probit_scale(sizes)
        return lambda estimate: special.ndtr((special.ndtri(estimate) - centre) / error)


@dataclass(frozen=True, eq=False)
class Empirical(Probit):
    """The default interval of the empirical VUS, whose law is taken to be a beta law."""

    placements: Sequence[Floats]  # For each class: rising placements, and their running mass.
    exact_excess: Callable[[Floats], float] | None = None  # Over the large-sample variance.

    def best_known_error(self, sizes: Floats) -> float:
        """Return the exact standard error under a model, and else the large-sample one."""
        excess = self.exact_excess(sizes) if self.exact_excess else 0
        return float(np.sqrt(self.standard_error(sizes) ** 2 + excess))

    def width(self, sizes: Floats, z: float) -> float:
        """Average the width over the law of the estimate."""
        estimates = np.clip(special.betaincinv(*self._shapes(sizes), _QUANTILES), _EDGE, 1 - _EDGE)
        return float(np.diff([self.limits(sizes, e)(z) for e in estimates]).mean())

    def exclusion(self, sizes: Floats, z: float, null: float, side: int) -> float:
        """Return the power on one side."""
        law = partial(special.betainc, *self._shapes(sizes))
        return _exclusion_through_limits(lambda e: self.limits(sizes, e)(z), law, null, side)

    def error_at(self, estimate: float, sizes: Floats) -> float:
        """Return the placement standard error, which counts the pairs' variance twice."""
        if not self.class_variances.any():  # One marker of a pair may be perfect, or constant.
            return 0.0
        excess = 2 * self._pair_variance(sizes) / self.standard_error(sizes) ** 2
        return super().error_at(estimate, sizes) * (1 + excess) ** 0.5

    def _pair_variance(self, sizes: Floats) -> float:
        """Return what single classes leave of the variance.

        Without a model, neighbouring pairs are charged with what they leave of one tuple's. That
        is exact for two classes without ties, and otherwise tends to err upwards.
        """
        if self.exact_excess:
            return self.exact_excess(sizes)
        left = max(self.value * (1 - self.value) - self.class_variances.sum(), 0)
        return float(left * np.mean(1 / sizes[1:] / sizes[:-1]))

    def _shapes(self, sizes: Floats) -> tuple[float, float]:
        variance = self.standard_error(sizes) ** 2 + self._pair_variance(sizes)
        total = max(self.value * (1 - self.value) / variance - 1, 0.01)
        return self.value * total, (1 - self.value) * total

    @cached_property
    def _skews(self) -> Floats:
        """Return the third moment of each class's placements over the second."""
        deviations = [
            (values - self.value, np.diff(mass, prepend=0)) for values, mass in self.placements
        ]
        second, third = (np.array([x**power @ mass for x, mass in deviations]) for power in (2, 3))
        return third / np.where(second > _EDGE**2, second, np.inf)

    def limits(self, sizes: Floats, estimate: float) -> ProportionLimits:
        """Return the default interval that would go with an estimate."""
        n_classes, tops = len(sizes), np.ones(len(sizes))
        if n_classes > 2:  # The best placement that a sample of this size typically shows.
            pairs = zip(self.placements, sizes, strict=True)
            tops = np.array([np.interp(n / (n + 1), mass, values) for (values, mass), n in pairs])
        return ProportionLimits(
            estimate=estimate,
            uncertainty=Uncertainty(
                standard_error=self.error_at(estimate, sizes),
                degrees_of_freedom=self.degrees_of_freedom(sizes),
                effective_sizes=sizes,
                variance_shares=self.class_variances / sizes / self.standard_error(sizes) ** 2,
                variance_slopes=self._skews / sizes,
            ),
            is_product=n_classes > 2,
            n_factors=n_classes,
            largest_loss=np.full(n_classes, estimate),
            largest_gain=np.maximum(tops - self.value, 0)
            * (1 - estimate)
            / max(1 - self.value, _EDGE),
        )


def _exclusion_through_limits(
    limits: Callable[[float], Limits], law: Callable[[float], float], null: float, side: int
) -> float:
    """Find the estimate whose limit is the null value, and return the mass beyond it."""

    def gap(estimate: float) -> float:
        return limits(estimate)[side < 0] - null

    if gap(_EDGE) >= 0 or gap(1 - _EDGE) <= 0:
        below = float(gap(1 - _EDGE) <= 0)
    else:
        below = float(law(optimize.brentq(gap, _EDGE, 1 - _EDGE)))
    return below if side < 0 else 1 - below
