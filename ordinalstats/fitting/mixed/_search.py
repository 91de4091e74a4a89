"""Maximising the marginal likelihood: quasi-Newton steps, and then a check with the Hessian."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import minimize

from ordinalstats._typing import Floats, Mask
from ordinalstats.fitting.engine._fit import FLAT
from ordinalstats.fitting.engine._likelihood import inverse_root
from ordinalstats.fitting.mixed._marginal import MarginalLikelihood

POINTS = (9, 15, 25, 41, 71, 121, 201)
_MOVE_BY_FINER_RULE = 1e-4
_LARGEST_DEVIATION = 100
_DIFFERENCE = 1e-3  # In standard errors.
_LAST_GRADIENT = 1e-3  # About the distance left to the maximum, in standard errors.


class Point(NamedTuple):
    """Parameters with the value and gradient there."""

    parameters: Floats
    value: float
    gradient: Floats


@dataclass(eq=False)
class Search:
    """One maximisation. Unless ``n_points`` is stated, it grows until more would change nothing."""

    marginal: MarginalLikelihood
    n_points: int
    is_adaptive: bool
    is_free: Mask  # For each entry of the random terms.
    is_separated: bool
    max_iter: int
    n_iter: int = 0
    is_accurate: bool = True

    def run(self, start: Floats) -> tuple[Point, Floats | None]:
        """Return the maximum, and a root of its covariance; None if there is no convergence."""
        point = self._at(start)
        if point.value == -np.inf:
            return point, None
        root = self._working_root(point.parameters)
        for _ in range(5):
            point, root = self._climb(point, root)
            while self.is_adaptive and (finer := self._refined(point, root)):
                point, root = self._climb(finer, root)
            if np.abs(self._entries(point)).max() > _LARGEST_DEVIATION:
                break
            if not self.is_accurate and self._depends_on_the_rule(point, root):
                break
            point = self._at_zero_where_best(point)
            if self.marginal.at_mode(point.parameters) is None:  # A Cauchy law may have several.
                break
            directions = self._working_root(point.parameters)
            information = self._information(point, directions)
            if information is None:
                break
            values, vectors = np.linalg.eigh(information)
            root = directions @ inverse_root(information)
            step = root @ (point.gradient @ root)
            if values[0] > 0 and step @ point.gradient < 1e-4:
                step[self.marginal.fixed.size :] *= self._entries(point) != 0
                last = self._at(point.parameters + step)
                return (last if last.value > -np.inf else point), root
            if values[0] <= 0:  # A saddle, such as a variance of 0 that should be larger.
                aside = self._at(point.parameters + 0.3 * directions @ vectors[:, 0])
                point, root = (aside if aside.value > -np.inf else point), directions
        return point, None

    def _at(self, parameters: Floats, n_points: int | None = None) -> Point:
        try:
            return Point(parameters, *self.marginal.evaluate(parameters, n_points or self.n_points))
        except np.linalg.LinAlgError:  # A trial step so long that rounding swamps the precision.
            return Point(parameters, -np.inf, np.zeros(len(parameters)))

    def _entries(self, point: Point) -> Floats:
        return point.parameters[self.marginal.fixed.size :]

    def _working_root(self, parameters: Floats) -> Floats:
        """Return directions of about one standard error; none that separation leaves flat."""
        information, of_variances = self.marginal.working_information(parameters)
        root, entries = inverse_root(information), parameters[self.marginal.fixed.size :]
        of_variances = of_variances[self.marginal.random.places[0]]
        if self.is_separated:
            root = root[:, (root**2).sum(axis=0) * self.marginal.total < FLAT]
        # Near 0 the likelihood is a parabola in the variance, and not in its root.
        of_entries = 4 * entries**2 * of_variances + np.sqrt(of_variances) + 1
        return block_diag(root, np.diag(of_entries**-0.5)[:, self.is_free])

    def _climb(self, point: Point, root: Floats) -> tuple[Point, Floats]:
        """Return the best point that BFGS finds, and a root of its estimate of the covariance.

        It searches along the columns of ``root``, so that a unit is about one standard error.
        """
        best = point

        def loss(steps: Floats) -> tuple[float, Floats]:
            nonlocal best
            trial = self._at(point.parameters + root @ steps) if steps.any() else point
            best = trial if trial.value > best.value else best
            return point.value - trial.value, -trial.gradient @ root

        found = minimize(
            loss,
            np.zeros(root.shape[1]),
            method="BFGS",
            jac=True,
            options={"gtol": _LAST_GRADIENT, "norm": 2, "maxiter": self.max_iter - self.n_iter},
        )
        self.n_iter += found.nit
        variances, axes = np.linalg.eigh(found.hess_inv)
        return best, root @ axes * np.sqrt(np.abs(variances))

    def _refined(self, point: Point, root: Floats) -> Point | None:
        """Move on to a finer rule, if that would change the estimates or the likelihood."""
        n_points = next((n for n in POINTS if n > self.n_points), None)
        if n_points is None:
            self.is_accurate = False
            return None
        finer = self._at(point.parameters, n_points)
        move = np.abs(root @ ((finer.gradient - point.gradient) @ root)).max()
        gain = abs(finer.value - point.value) / (10 + self.marginal.total / 1000)
        if max(move, gain) < _MOVE_BY_FINER_RULE or finer.value == -np.inf:
            return None
        self.n_points = n_points
        return finer

    def _depends_on_the_rule(self, point: Point, root: Floats) -> bool:
        """Tell whether the two finest rules disagree by a tenth of a standard error."""
        coarser = self._at(point.parameters, POINTS[-2])
        return bool(np.linalg.norm((coarser.gradient - point.gradient) @ root) > 0.1)

    def _at_zero_where_best(self, point: Point) -> Point:
        for a in self.marginal.fixed.size + np.flatnonzero(self.is_free):
            if 0 < abs(point.parameters[a]) < 0.1:
                zeroed = self._at(point.parameters * (np.arange(len(point.parameters)) != a))
                point = zeroed if zeroed.value >= point.value - 1e-7 else point
        return point

    def _information(self, point: Point, directions: Floats) -> Floats | None:
        """Return minus the Hessian along the directions, from differences of the exact gradient."""
        near = [self._at(point.parameters + _DIFFERENCE * step) for step in directions.T]
        if any(each.value == -np.inf for each in near):
            return None
        changes = np.array([point.gradient - each.gradient for each in near]) @ directions
        return (changes + changes.T) / (2 * _DIFFERENCE)
