"""A marker's fitted means and deviations, and the delta method on them."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from scipy import linalg

from ordinalstats._inputs import Cases, Sample, check_integer, mention
from ordinalstats._typing import Floats
from ordinalstats.design._api import Design, design_of
from ordinalstats.errors import DegenerateDataError, InputError
from ordinalstats.sources.normal._box_cox import STEP, Likelihood, Transform, first_transform


def class_variances(gradient: Floats, deviations: Floats) -> Floats:
    """Return each class's part in an estimate's variance, times the size of the class."""
    return deviations**2 * (gradient[0] ** 2 + gradient[1] ** 2 / 2)


@dataclass(frozen=True, kw_only=True, eq=False)
class Moments:
    """Normal classes fitted to transformed keys.

    A *gradient* holds the derivatives by the flattened `parameters`, then that by the power at
    fixed parameters, and then those by the logarithms of the sizes of the classes.
    """

    cases: Cases
    keys: Sequence[Floats]  # By class, as the next.
    masses: Sequence[Floats]  # The rows' weights, which sum to the number of cases.
    sizes: Floats  # How many equal cases each class is worth.
    transform: Transform
    ddof: int
    pooled: bool
    powers: Floats | None  # Those that were tried; empty for all, and None if the power is known.

    @cached_property
    def totals(self) -> Floats:
        """Return the weight of each class."""
        return np.array([masses.sum() for masses in self.masses])

    @cached_property
    def residuals(self) -> list[Floats]:
        """Return the transformed keys less their class's mean."""
        return [values - mean for values, mean in zip(self._transformed, self._means, strict=True)]

    @cached_property
    def parameters(self) -> Floats:
        """Return the means and the standard deviations, in shape (2, K)."""
        sizes = np.full(len(self.sizes), self.sizes.mean()) if self.pooled else self.sizes
        variances = self._mean_squares * sizes / (sizes - self.ddof)
        return np.array([self._means, np.sqrt(variances)])

    @cached_property
    def unbiased(self) -> "Moments":
        """Return the fit with divisors n - 1, on which the "auto" methods rest."""
        return self if self.ddof == 1 else replace(self, ddof=1)

    def with_best_power(self) -> "Moments":
        """Estimate the power, unless it is known."""
        if self.powers is None:
            return self
        power = self._likelihood.best_power(self.powers)
        return replace(self, transform=replace(self.transform, power=power))

    @cached_property
    def power_errors(self) -> Floats:
        """Return a unit of each row's mass's part in the error of the power, class by class."""
        if self.powers is None or self.transform.power is None:
            return np.zeros(len(self.cases.codes))
        return self._likelihood.errors(self.transform.power, is_robust=not self.cases.is_simple)

    def covariance(self, other: "Moments") -> Floats:
        """Return the covariance, by normal theory, of all that a gradient is by.

        ``other`` is a marker on the same cases, which are independent and of equal weight. The
        error in an estimated power is uncorrelated with the moments at a known power.
        """
        result = linalg.block_diag(self.known_power_covariance(other), 0, np.diag(1 / self.sizes))
        if self.powers is not None and other.powers is not None:
            shared = np.concatenate(self.masses) @ (self.power_errors * other.power_errors)
            result += shared * np.outer(self._by_power, other._by_power)
        return result

    def known_power_covariance(self, other: "Moments") -> Floats:
        """Return the covariance of the means and deviations, as if the powers were known."""
        correlations = np.ones(len(self.keys))
        if other is not self:
            parts = zip(self.masses, self.residuals, other.residuals, strict=True)
            correlations = np.array(
                [m * a @ b / np.sqrt(m * a @ a) / np.sqrt(m * b @ b) for m, a, b in parts]
            )
        products = self.parameters[1] * other.parameters[1] / self.sizes
        result = np.diag(np.append(products * correlations, products * correlations**2 / 2))
        if self.pooled:
            n_classes = len(self.keys)
            result[n_classes:, n_classes:] = products[0] * self.sizes[0] / self.sizes.sum() / 2
        return result

    def influence_by_class(self, gradient: Floats) -> Floats:
        """Return each row's own influence, which needs no normal theory, in shape (K, n)."""
        n_classes, rows, total = len(self.keys), self.cases.rows_by_class, self.totals.sum()
        by_mean, by_deviation = gradient[: 2 * n_classes].reshape(2, -1)
        by_log_variance, shares = by_deviation * self.parameters[1] / 2, self.totals / total
        if self.pooled:
            by_log_variance = by_log_variance.sum() * shares
        found = np.zeros((n_classes, len(self.cases.codes)))
        for k, (own, errors) in enumerate(zip(rows, self.residuals, strict=True)):
            spread = by_log_variance[k] * (errors**2 / self._mean_squares[k] - 1)
            found[k, own] = (by_mean[k] * errors + spread + gradient[k - n_classes]) / shares[k]
        by_class = np.concatenate(rows)
        on_power = total * (gradient @ self._by_power) * self.power_errors
        found[self.cases.codes[by_class], by_class] += on_power
        return found

    @cached_property
    def _transformed(self) -> list[Floats]:
        return [self.transform.to_normal(keys) for keys in self.keys]

    @cached_property
    def _means(self) -> Floats:
        return np.array(list(map(np.dot, self.masses, self._transformed))) / self.totals

    @cached_property
    def _mean_squares(self) -> Floats:
        sums = np.array([m @ r**2 for m, r in zip(self.masses, self.residuals, strict=True)])
        pooled = np.full(len(sums), sums.sum() / self.totals.sum())
        return pooled if self.pooled else sums / self.totals

    @cached_property
    def _by_power(self) -> Floats:
        """Return how all that a gradient is by follows an estimated power."""
        if self.powers is None:
            return np.zeros(3 * len(self.keys) + 1)
        lower, upper = (replace(self, transform=t).parameters for t in self.transform.neighbours)
        return np.r_[(upper - lower).ravel() / (2 * STEP), 1, np.zeros(len(self.keys))]

    @property
    def _likelihood(self) -> Likelihood:
        sign, shift = self.transform.sign, self.transform.shift
        return Likelihood([sign * keys + shift for keys in self.keys], self.masses, self.pooled)


def fit_moments(
    sample: Sample, name: str, *, ddof: int, box_cox: Any, shift: float, pooled: bool = False
) -> Moments:
    """Check that a sample of measurements can be fitted, and fit it."""
    if check_integer("ddof", ddof, 0) > 1:
        raise InputError(f"ddof must be 0 or 1, not {ddof!r}.")
    cases, design = sample.cases, design_of(sample.cases)
    keys = [sample.keys[rows] for rows in cases.rows_by_class]
    _require_variation(keys, design, cases.order, name, pooled)
    transform, masses = first_transform(sample, name, box_cox, shift), design.weigh(design.counts)
    scale = sum(cases.class_counts.values()) / sum(each.sum() for each in masses)
    is_searched = transform.power is not None and isinstance(box_cox, bool | np.bool_)
    tried = np.empty(0) if is_searched else np.array(box_cox, dtype=float).ravel()
    moments = Moments(
        cases=cases,
        keys=keys,
        masses=[scale * each for each in masses],
        sizes=np.maximum(design.effective_cases, 2),
        transform=transform,
        ddof=ddof,
        pooled=pooled,
        powers=None if tried.size == 1 else tried,
    ).with_best_power()
    if not is_resolved(moments):
        raise DegenerateDataError(
            f"Within some class, {name} varies too little beside its size to be resolved in "
            "floating point. Centre it, or choose another Box-Cox power."
        )
    return moments


def is_resolved(moments: Moments) -> bool:
    """Tell whether every class has a deviation that is finite, and more than rounding."""
    with np.errstate(all="ignore"):
        means, deviations = moments.parameters
    return bool(((deviations > 1e-12 * np.abs(means).max()) & np.isfinite(deviations)).all())


def _require_variation(
    keys: Sequence[Floats], design: Design, order: Sequence[Hashable], name: str, pooled: bool
) -> None:
    if lone := list(compress(order, design.n_units < 2)):
        raise DegenerateDataError(
            f"The {mention('class', lone, 'have')} one {design.unit_name} only, which shows "
            "nothing of how they vary. A normal model needs two or more in each."
        )
    constant = [label for label, own in zip(order, keys, strict=True) if own.min() == own.max()]
    if len(constant) == len(keys) or (constant and not pooled):
        raise DegenerateDataError(
            f"{name} is constant in the {mention('class', constant)}, so no normal distribution "
            "fits. Use ordinalstats.vus, which assumes no model."
        )
