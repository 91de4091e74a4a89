"""The log-likelihood with standard normal effects u integrated out, and its exact gradient.

Row i's ends are lowered by (M u)_i. A loading in M is the row's inverse scale times a standard
deviation or, with slopes, times its values' product with a column of their covariance's root. With
h(u) the log-likelihood given u less |u|² / 2, m its mode and H minus its Hessian there, Laplace's
approximation is h(m) - log det(H) / 2. Adaptive Gauss-Hermite quadrature adds a term for each
group. The gradient follows m and H as they move, so it is that of the value at any accuracy.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from ordinalstats._typing import Floats
from ordinalstats.design._api import sum_by_group
from ordinalstats.errors import DegenerateDataError
from ordinalstats.fitting.engine._likelihood import LEAST_LOG_PROBABILITY, Ends, LinkLikelihood
from ordinalstats.fitting.mixed._precision import Grouping, Precision
from ordinalstats.fitting.mixed._random_terms import RandomTerms

_CELLS_IN_A_BATCH = 2**13
_MOST_STEPS = 100
_LAST_STEP = 1e-5  # Newton's method leaves about its square.


class Conditional:
    """The rows' log-probabilities and derivatives at given effects."""

    def __init__(
        self, model: "MarginalLikelihood", ends: Ends, loadings: Floats, effects: Floats
    ) -> None:
        self._model, self.loadings, self.effects = model, loadings, effects
        self.ends = ends.shifted((loadings * effects[model.grouping.effects]).sum(axis=0))
        self.log_p, self.by_lower, self.by_upper = model.link.interval(*self.ends[:2])
        self.value = -np.inf
        if (self.log_p > LEAST_LOG_PROBABILITY).all():
            self.value = float(model.weights @ self.log_p - effects @ effects / 2)

    @cached_property
    def slopes(self) -> tuple[Floats, Floats]:
        """Return the derivative of the log-density at each row's lower and upper end."""
        return self._model.link.slope(self.ends.lower), self._model.link.slope(self.ends.upper)

    @cached_property
    def first(self) -> Floats:
        """Return the derivative of each log-probability as both its ends rise."""
        return self.by_lower + self.by_upper

    @cached_property
    def first_by_ends(self) -> tuple[Floats, Floats]:
        """Return the derivatives of `first` by each end. Their sum is the second derivative."""
        lower, upper = self.slopes
        return self.by_lower * (lower - self.first), self.by_upper * (upper - self.first)

    @cached_property
    def second(self) -> Floats:
        """Return the second derivative as both ends rise."""
        return np.add(*self.first_by_ends)

    def second_by_ends(self) -> list[Floats]:
        """Return the derivatives of `second` by each end."""
        sides = zip((self.by_lower, self.by_upper), self.slopes, self.ends, strict=False)
        return [
            by_end * (self._model.link.curvature(end) + (slope - self.first) ** 2 - self.second)
            for by_end, slope, end in sides
        ]

    @cached_property
    def precision(self) -> Precision:
        """Return H. Where a Cauchy law bends it the wrong way, those rows are left out of it."""
        grouping, weights = self._model.grouping, -self._model.weights * self.second
        try:
            return Precision(grouping, self.loadings, weights)
        except np.linalg.LinAlgError:
            return Precision(grouping, self.loadings, np.maximum(weights, 0))

    def newton_step(self) -> Floats:
        """Return the step towards the mode."""
        gradient = self._model.grouping.total(self.loadings * (self._model.weights * self.first))
        return -self.precision.solve(gradient + self.effects)


class _Averages(NamedTuple):
    """What quadrature adds to the value, and means over the law of each group's effect."""

    gain: float
    by_lower: Floats
    by_upper: Floats
    by_loading: Floats
    by_mode: Floats | float  # The derivatives by the centre of each group's nodes,
    by_log_spread: Floats | float  # and by their spread, given to each of its rows.


class MarginalLikelihood:
    """A function of a `LinkLikelihood`'s parameters and then the entries of `RandomTerms`."""

    def __init__(self, fixed: LinkLikelihood, total: float, random: RandomTerms) -> None:
        self.fixed, self.link, self.random = fixed, fixed.link, random
        self.grouping = Grouping([x.codes[fixed.rows] for x in random.terms for _ in x.values])
        self.total, self.weights = total, total * fixed.weights
        self._values = np.vstack([term.values[:, fixed.rows] for term in random.terms])
        self._modes = np.zeros(self.grouping.n_effects)  # The last found, from which to start.

    def evaluate(self, parameters: Floats, n_points: int) -> tuple[float, Floats]:
        """Return the value and the gradient; the value is -inf where invalid."""
        ends, mode = self.fixed.ends(parameters[: self.fixed.size]), self.at_mode(parameters)
        if mode is None:
            return -np.inf, np.zeros(len(parameters))
        grouping, weights, loadings = self.grouping, self.weights, mode.loadings
        variances, products = mode.precision.selected_inverse(loadings)
        modes = mode.effects[grouping.effects]
        mean = _Averages(0.0, mode.by_lower, mode.by_upper, -modes * mode.first, 0.0, 1.0)
        if n_points > 1:
            mean = self._quadrature(mode, np.sqrt(variances), n_points)
        # Moving a row changes H directly, and through the mode.
        leverage = mean.by_log_spread * (loadings * products).sum(axis=0) / 2
        second_by_ends = mode.second_by_ends()
        third = leverage * np.add(*second_by_ends)
        by_mode = mean.by_mode - grouping.total(loadings * (weights * third))
        response = mode.precision.solve(by_mode)[grouping.effects]
        shift = (loadings * response).sum(axis=0)
        by_lower, by_upper = (
            weights * (mean_first + leverage * of_second - shift * of_first)
            for mean_first, of_second, of_first in zip(
                mean[1:3], second_by_ends, mode.first_by_ends, strict=True
            )
        )
        by_loading = mean.by_loading + (mean.by_log_spread * products + shift * modes) * mode.second
        by_loading = weights * (by_loading - modes * third - response * mode.first)
        gradient = self.fixed.gradient(ends, by_lower, by_upper)
        gradient[self.fixed.scales] -= (by_loading * loadings).sum(0) @ self.fixed.predictors.scale
        by_root = self._values @ (by_loading * ends.inverse_scale).T
        gradient = np.r_[gradient, by_root[self.random.places]]
        value = mode.value - mode.precision.log_determinant / 2 + mean.gain
        return (value if np.isfinite(value + gradient.sum()) else -np.inf), gradient

    def at_mode(self, parameters: Floats) -> Conditional | None:
        """Find the most likely effects, by damped Newton steps."""
        ends = self.fixed.ends(parameters[: self.fixed.size])
        root = self.random.root(parameters[self.fixed.size :])
        loadings = root.T @ self._values * ends.inverse_scale
        current = Conditional(self, ends, loadings, self._modes)
        if current.value == -np.inf:
            current = Conditional(self, ends, loadings, 0 * self._modes)
        for _ in range(_MOST_STEPS if current.value > -np.inf else 0):
            step = current.newton_step()
            is_last = np.abs(step * np.abs(loadings).max()).max() < _LAST_STEP
            for _ in range(60):
                trial = Conditional(self, ends, loadings, current.effects + step)
                if trial.value >= current.value - 1e-13 * (1 + abs(current.value)):
                    break
                step = step / 2
            else:
                break
            current = trial
            if is_last:
                self._modes = current.effects
                return current
        return None

    def _quadrature(self, mode: Conditional, spreads: Floats, n_points: int) -> _Averages:
        """Integrate each group's one effect, on nodes about its mode."""
        (groups,), (loadings,), n_groups = self.grouping.effects, mode.loadings, len(spreads)
        nodes, node_weights = special.roots_hermitenorm(n_points)
        log_weights = np.log(node_weights / node_weights.sum()) + nodes**2 / 2
        steps, size = loadings * spreads[groups], max(_CELLS_IN_A_BATCH // len(groups), 1)
        by_group, by_row = np.zeros((3, n_groups)), np.zeros((3, len(groups)))
        for start in range(0, n_points, size):
            x = nodes[start : start + size, None]
            log_p, by_lower, by_upper = self.link.interval(*mode.ends.shifted(x * steps)[:2])
            if not (is_valid := log_p > LEAST_LOG_PROBABILITY).all():
                log_p = np.where(is_valid, log_p, LEAST_LOG_PROBABILITY)
                by_lower, by_upper = np.where(is_valid, [by_lower, by_upper], 0)
            effects = mode.effects + x * spreads
            gains = sum_by_group(self.weights * (log_p - mode.log_p), groups, n_groups)
            gains += (mode.effects**2 - effects**2) / 2 + log_weights[start : start + size, None]
            masses = np.exp(gains)  # Relative to the mode, so they cannot overflow.
            by_group += [masses.sum(0), (masses * effects).sum(0), (masses * effects * x).sum(0)]
            shares = masses.take(groups, axis=1)
            by_lower, by_upper = shares * by_lower, shares * by_upper
            by_row[0] += by_lower.sum(axis=0)
            by_row[1] += by_upper.sum(axis=0)
            by_row[2] += x[:, 0] @ (by_lower + by_upper)
        masses, (mean_effect, mean_effect_x) = by_group[0], by_group[1:] / by_group[0]
        by_lower, by_upper, first_x = by_row / masses[groups]
        first, weighted = by_lower + by_upper, self.weights * loadings
        by_log_spread = 1 - spreads * (np.bincount(groups, weighted * first_x) + mean_effect_x)
        return _Averages(
            gain=float(np.log(masses).sum()),
            by_lower=by_lower,
            by_upper=by_upper,
            by_loading=-(mode.effects[groups] * first + spreads[groups] * first_x)[None],
            by_mode=-np.bincount(groups, weighted * first) - mean_effect,
            by_log_spread=by_log_spread[groups],
        )

    def working_information(self, parameters: Floats) -> tuple[Floats, Floats]:
        """Approximate the information, as in a linear mixed model about the modes.

        Return that of the fixed parameters, and that of each effect's variance.
        """
        mode = self.at_mode(parameters)
        if mode is None:
            raise DegenerateDataError(
                "The groups' effects have no single most likely value, as can happen with the "
                "cauchit link. Use another link, or a simpler model."
            )
        information = self.total * self.fixed.information(mode.ends, mode.by_lower, mode.by_upper)
        by_row = self.fixed.row_gradients(mode.ends, *mode.first_by_ends)
        weighted = self.weights * mode.loadings
        shared = np.column_stack([self.grouping.total(weighted * x) for x in by_row.T])
        curvatures = np.maximum(-self.weights * mode.second, 0) * mode.ends.inverse_scale**2
        of_variances, root = [], self.random.root(parameters[self.fixed.size :])
        deviations = np.linalg.norm(root, axis=1)
        for effects, values, sd in zip(
            self.grouping.effects, self._values, deviations, strict=True
        ):
            totals = np.bincount(effects, curvatures * values**2)
            of_variances.append(((totals / (1 + sd**2 * totals)) ** 2).sum() / 2)
        return information - shared.T @ mode.precision.solve(shared), np.array(of_variances)
