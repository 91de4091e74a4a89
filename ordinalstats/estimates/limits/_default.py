"""Confidence limits in closed form, and the p-values that they imply.

Limits are indexed by the normal quantile z of their tail, which stays precise far out.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, TypeAlias

import numpy as np
from scipy import special

from ordinalstats._inputs import check_proportion
from ordinalstats._typing import Alternative, Floats
from ordinalstats.design._api import PerEstimate, Uncertainty, per_estimate
from ordinalstats.estimates.limits._skew import VarianceGrowth, fixed_point

Limits: TypeAlias = tuple[Any, Any]  # Two floats, or two arrays in the shape of z or of a batch.
SMALLEST_Z, LARGEST_Z = 1e-3, 20.0
_FEW_FACTORS = 5
_ROOT_TOLERANCE = 1e-11
_FAR = 1e30  # Standard errors; a few products of this still fit in a float.


def critical_value(confidence_level: float) -> float:
    """Return the normal quantile z of a two-sided interval, checking its level."""
    return float(-special.ndtri((1 - check_proportion("confidence_level", confidence_level)) / 2))


def student_quantile(z: Any, degrees_of_freedom: PerEstimate) -> Any:
    """Return the quantile of Student's t that has the same tail as z."""
    return -special.stdtrit(degrees_of_freedom, special.ndtr(-z))


def normal_quantile(t: Any, degrees_of_freedom: PerEstimate) -> Any:
    """Return the z that has the same tail as Student's t."""
    return -np.sign(t) * special.ndtri(special.stdtr(degrees_of_freedom, -np.abs(t)))


def wald(estimate: float, margin: float) -> Limits:
    """Return estimate -/+ margin, kept inside [0, 1]."""
    return max(estimate - margin, 0.0), min(estimate + margin, 1.0)


def logit(estimate: PerEstimate, margin: Any) -> Limits:
    """Return the Wald limits of the log-odds, transformed back."""
    centre, width = special.logit(estimate), margin / (estimate * (1 - estimate))
    return special.expit(centre - width), special.expit(centre + width)


def wilson(estimate: PerEstimate, size: Any, z: Any) -> Limits:
    """Return Wilson's limits for a proportion of ``size`` trials."""
    added = z * z / size  # Imaginary trials, as a share of the real ones.
    high = estimate + added / 2 + np.sqrt(added) * np.sqrt(estimate * (1 - estimate) + added / 4)
    return estimate * (estimate / (high + (high == 0))), high / (1 + added)


def jeffreys(estimate: PerEstimate, size: Any, z: Any) -> Limits:
    """Return Jeffreys' limits for a proportion of ``size`` trials."""
    a, b, tail = size * estimate + 0.5, size * (1 - estimate) + 0.5, special.ndtr(-z)
    return special.betaincinv(a, b, tail), special.betainccinv(a, b, tail)


def unseen_share(size: Any, z: Any) -> Any:
    """Return the share of a class that a sample of this size can miss altogether (Jeffreys)."""
    return special.betainccinv(0.5, size + 0.5, special.ndtr(-z))


def gain_from_zero(adjacent_aucs: Floats, sizes: Floats) -> Floats:
    """Bound the placements of each class, where no tuple of the sample is in order.

    A VUS is at most the product of the neighbours' AUCs, and a class has no say in the pairs that
    it is not part of. Each AUC is raised by what samples of these sizes can miss.
    """
    missed = unseen_share(np.minimum(sizes[..., 1:], sizes[..., :-1]), critical_value(0.95))
    raised, pairs = adjacent_aucs + missed * (1 - adjacent_aucs), np.arange(sizes.shape[-1] - 1)
    is_own = np.isin(np.arange(sizes.shape[-1])[:, None] - pairs, [0, 1])
    return np.where(is_own, 1, raised[..., None, :]).prod(axis=-1)


def pvalue_from(deviate: PerEstimate, alternative: Alternative) -> PerEstimate:
    """Return the p-value of a normal deviate that is positive when the estimate is the greater."""
    if alternative == "two-sided":
        return per_estimate(2 * special.ndtr(-abs(deviate)))
    return per_estimate(special.ndtr(-deviate if alternative == "greater" else deviate))


def hotelling_pvalue(statistic: float, rank: int, degrees_of_freedom: float) -> float:
    """Refer a quadratic form to Hotelling's T², or to chi-square if its covariance is known."""
    if degrees_of_freedom == np.inf:
        return float(special.chdtrc(rank, statistic))
    residual = max(degrees_of_freedom - rank + 1, 1)
    return float(special.fdtrc(rank, residual, statistic * residual / (degrees_of_freedom * rank)))


def first_crossing(gap: Callable[[float], float], start: float = SMALLEST_Z) -> float:
    """Return the z from which a falling gap is no longer positive; 0 if it never was."""
    if gap(start) <= 0:
        return 0.0 if start == SMALLEST_Z else start
    from scipy.optimize import brentq

    while start < LARGEST_Z:
        end = min(1.5 * start + 0.5, LARGEST_Z)
        if gap(end) <= 0:
            # A limit can rest on the null value, at 0 or 1, and the first z to do so is wanted.
            return brentq(lambda z: gap(z) or -1e-300, start, end, xtol=_ROOT_TOLERANCE)
        start = end
    return LARGEST_Z


class DefaultLimits(ABC):
    """An estimate's "auto" interval at every level. Tests and comparisons are made from it."""

    estimate: float
    minimum: float = 0.0
    maximum: float
    is_extreme = False  # Whether the standard error is all but 0, and the limits ignore it.

    @property
    @abstractmethod
    def degrees_of_freedom(self) -> float:
        """Return the degrees of freedom of the Student quantile in the limits."""

    @abstractmethod
    def __call__(self, z: Any) -> Limits:
        """Return the limits for one positive z, or for an array of them."""

    @property
    def bias(self) -> float:
        """Return by how many standard errors the upper limit is raised, for a downward bias."""
        return 0.0

    def for_combining(self, z: Any) -> Limits:
        """Return the limits from which those of a difference or of a ratio are made."""
        return self(z)

    def unseen_margins(self, z: Any) -> Limits:
        """Return how far down and up the cases that the sample missed could move the estimate."""
        return 0 * z, 0 * z

    def deviate(self, null: float) -> float:
        """Return the z at which the interval reaches a value, negative if that is the greater."""
        limits = cache(self.__call__)  # The search comes back to the ends of its bracket.
        if null < limits(SMALLEST_Z)[0]:
            return first_crossing(lambda z: limits(z)[0] - null)
        return 0.0 - first_crossing(lambda z: null - limits(z)[1])


@dataclass(frozen=True, kw_only=True, eq=False)
class ProportionLimits(DefaultLimits):
    """The default interval for a proportion-like estimate: docs/studies/default-interval.md.

    It takes one estimate and any array of z, or a batch of estimates and one z.
    """

    estimate: PerEstimate
    maximum: float = 1.0
    uncertainty: Uncertainty
    is_product: bool
    n_factors: int = 0
    can_vanish: bool = False
    largest_loss: Floats  # For each class (the last axis), if all of it were placed worst,
    largest_gain: Floats  # and if all of it were placed best.
    chance: float = 0.0

    @property
    def degrees_of_freedom(self) -> PerEstimate:
        """Return the standard error's degrees of freedom."""
        return self.uncertainty.degrees_of_freedom

    @property
    def bias(self) -> PerEstimate:
        """Return the downward bias of the log-odds of a product of many factors.

        With few factors, a low estimate has a large relative error, which makes up for it.
        """
        if self.n_factors <= _FEW_FACTORS:
            return 0.0
        share, error = self._share_and_error
        return _where(share < 0.5, (0.5 - share) * error / share / (1 - share), 0.0)

    def __call__(self, z: Any) -> Limits:
        """Return the outermost of the limits that each guard against one way to be wrong."""
        return self._limits(z, self.bias)

    def for_combining(self, z: Any) -> Limits:
        """Return the limits that would hold if the log-odds had no bias."""
        return self._limits(z, 0.0)

    def _limits(self, z: Any, bias: PerEstimate) -> Limits:
        down, up = self.unseen_margins(z)
        low, high = self._share - down / self.maximum, self._share + up / self.maximum
        if np.all(z > 0):
            lower, upper = self._limits_from_variance(z, bias)
            low = _where(self._has_variance, np.fmin(low, lower), low)
            high = _where(self._has_variance, np.fmax(high, upper), high)
        return np.maximum(low, 0) * self.maximum, np.minimum(high, 1) * self.maximum

    def _limits_from_variance(self, z: Any, bias: PerEstimate) -> Limits:
        share, error = self._share_and_error
        margin, size = _margin_and_size(z, share, error, self.degrees_of_freedom)
        (low, high), (lower, upper) = wilson(share, size, z), jeffreys(share, size, z)
        if self._growths:
            low, high = (self._skewed_wilson(side, size, z) for side in (0, 1))
        low, high = np.fmin(low, lower), np.fmax(high, upper)
        if self.can_vanish:
            low = np.fmin(low, share - margin)
        if self.is_product:
            high = np.fmax(high, logit(share, margin + bias * error)[1])
        return low, high

    def _skewed_wilson(self, side: int, size: Any, z: Any) -> Any:
        def limit(inflation: Any) -> Any:
            return wilson(self._share_and_error[0], size / inflation, z)[side]

        return limit(fixed_point(lambda found: self._inflation(side, limit(found))))

    def _inflation(self, side: int, value: Any) -> Any:
        share, error = self._share_and_error
        growth = value * (1 - value) / share / (1 - share)
        return self._growths[side].inflation(np.minimum(abs(value - share) / error, _FAR), growth)

    def unseen_margins(self, z: Any) -> Limits:
        """Return the most that the unseen share of one class could lose, and gain."""
        unseen = unseen_share(self.uncertainty.effective_sizes, np.asarray(z)[..., None])
        return (unseen * self.largest_loss).max(axis=-1), (unseen * self._gain).max(axis=-1)

    def deviate(self, null: float) -> PerEstimate:
        """Return the least z at which any of the limits reaches the value, each solved apart."""
        target = null / self.maximum
        is_above = self._share > target
        z = self._unseen_deviate(target)
        z = _where(self._has_variance, self._variance_deviate(target, z), z)
        return per_estimate(np.float64(_where(z <= SMALLEST_Z, 0.0, _where(is_above, z, -z))))

    def _unseen_deviate(self, target: float) -> PerEstimate:
        """Return where the allowance for unseen cases reaches the target."""
        excess = np.asarray(self._share - target)[..., None]
        room = np.where(excess > 0, self.largest_loss, self._gain) / self.maximum
        distance = np.abs(excess)
        unseen = distance / (np.maximum(room, distance) + (distance == 0))
        tail = _beta_above(0.5, self.uncertainty.effective_sizes + 0.5, unseen).max(axis=-1)
        return _least(-special.ndtri(tail), LARGEST_Z)

    def _variance_deviate(self, target: float, z: PerEstimate) -> PerEstimate:
        """Return where the limits from the variance reach the target, if they do so before z."""
        (share, error), degrees = self._share_and_error, self.degrees_of_freedom
        distance, is_above = abs(share - target), share > target
        if self.can_vanish:
            z = _where(is_above, _least(z, normal_quantile(distance / error, degrees)), z)
        if not 0 < target < 1:
            return z
        slope = share * (1 - share) / error
        t = distance * slope / np.sqrt(share * (1 - share)) / np.sqrt(target * (1 - target))
        if self._growths:
            t = t / np.sqrt(_where(is_above, *(self._inflation(side, target) for side in (0, 1))))
        if self.is_product:
            by_logit = (special.logit(target) - special.logit(share)) * slope - self.bias
            t = _where(is_above, t, _least(t, by_logit))
        z = _least(z, normal_quantile(t, degrees))
        end = _where(z > SMALLEST_Z, z, SMALLEST_Z)
        return _root_before(end, _jeffreys_gap, (target, share, error, degrees))

    @cached_property
    def _growths(self) -> list[VarianceGrowth]:
        """Return how the variance changes as the true value falls, and as it rises."""
        shares, slopes = self.uncertainty.variance_shares, self.uncertainty.variance_slopes
        if shares is None or slopes is None:
            return []
        share, error = self._share_and_error
        unit, own_rate = np.asarray(error * self.maximum)[..., None], error / share / (1 - share)
        found = []
        for sign, room in ((-1, self.largest_loss), (1, self._gain)):
            # A class that does not vary shows no slope, and gets half the steepest possible.
            rates = np.where(shares > 0, sign * slopes, room / self.uncertainty.effective_sizes / 2)
            of_proportion = sign * own_rate * (1 - 2 * share)
            found.append(VarianceGrowth.of(shares, np.minimum(rates / unit, _FAR), of_proportion))
        return found

    @cached_property
    def _gain(self) -> Floats:
        """Let unseen cases do as well as chance, where all that were seen did worse."""
        return np.fmax(self.largest_gain, np.asarray(self.chance - self.estimate)[..., None])

    @cached_property
    def _share(self) -> PerEstimate:
        return _least(self.estimate / self.maximum, 1.0)

    @cached_property
    def _has_variance(self) -> Any:
        return (self.uncertainty.standard_error > 0) & (self._share > 0) & (self._share < 1)

    @cached_property
    def _share_and_error(self) -> tuple[PerEstimate, PerEstimate]:
        """Return the estimate and its error over the maximum, or stand-ins without a variance."""
        error = self.uncertainty.standard_error / self.maximum
        return _where(self._has_variance, self._share, 0.5), _where(self._has_variance, error, 0.5)


def _margin_and_size(z: Any, share: Any, error: Any, degrees_of_freedom: Any) -> tuple[Any, Any]:
    """Return Student's margin, and the number of trials that gives a proportion the same."""
    margin = error * student_quantile(z, degrees_of_freedom)
    return margin, share / margin * (1 - share) / margin * z * z


def _jeffreys_gap(z: Any, target: Any, share: Any, error: Any, degrees_of_freedom: Any) -> Any:
    """Return a number that falls through 0 at the z where Jeffreys' limits reach the target.

    The size depends on z only through z/t, so this is close to a straight line.
    """
    size = _margin_and_size(z, share, error, degrees_of_freedom)[1]
    a, b = size * share + 0.5, size * (1 - share) + 0.5
    # The tail that is not wanted is taken at 0, which costs nothing.
    below = special.betainc(a, b, target * (share > target))
    above = _beta_above(a, b, target * (share <= target))
    return _least(-special.ndtri(_where(share > target, below, above)), 2 * LARGEST_Z) - z


def _beta_above(a: Any, b: Any, x: Any) -> Any:
    """Return the upper tail of a beta. `betaincc` is ten times slower, and kept for tiny x."""
    is_tiny = x < 1e-4
    return _where(is_tiny, special.betaincc(a, b, x * is_tiny), special.betainc(b, a, 1 - x))


def _root_before(end: PerEstimate, gap: Callable[..., Any], args: tuple[Any, ...]) -> PerEstimate:
    """Return the z at which a falling gap reaches 0, kept between `SMALLEST_Z` and ``end``."""
    from scipy.optimize import brentq
    from scipy.optimize.elementwise import find_root

    has_crossed = gap(end, *args) < 0
    if not isinstance(end, np.ndarray):  # The solver for arrays takes milliseconds to start.
        if not has_crossed:
            return end
        if not gap(SMALLEST_Z, *args) > 0:
            return SMALLEST_Z
        return brentq(gap, SMALLEST_Z, end, args, xtol=_ROOT_TOLERANCE)
    roots = np.where(has_crossed, SMALLEST_Z, end)
    inside = has_crossed & (gap(SMALLEST_Z, *args) > 0)
    if inside.any():
        args = tuple(np.broadcast_to(arg, end.shape)[inside] for arg in args)
        tolerances = {"xatol": _ROOT_TOLERANCE, "fatol": _ROOT_TOLERANCE}
        found = find_root(gap, (SMALLEST_Z, end[inside]), args=args, tolerances=tolerances)
        roots[inside] = found.x
    return roots


def _where(condition: Any, chosen: Any, otherwise: Any) -> Any:
    """Do as `np.where`, without its cost for a single estimate."""
    if isinstance(condition, np.ndarray):
        return np.where(condition, chosen, otherwise)
    return chosen if condition else otherwise


def _least(first: Any, second: Any) -> Any:
    """Do as `min`, for a batch too."""
    return _where(second < first, second, first)
