"""The cumulative-link likelihood, its analytic derivatives, and Newton's method."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ordinalstats._typing import Floats, Indices
from ordinalstats.fitting.engine._links import Link
from ordinalstats.fitting.engine._predictors import Predictors

LEAST_LOG_PROBABILITY = -1e12  # Further out the derivatives have no correct digits.
_BATCH = 4096


class Maximum(NamedTuple):
    """Where a search stopped, with its last step if that leads to infinity."""

    parameters: Floats
    value: float
    inverse_root: Floats
    n_iter: int
    converged: bool
    diverging_step: Floats | None = None


class Ends(NamedTuple):
    """Each row's latent interval, in units of its own scale. An outer end is infinite."""

    lower: Floats
    upper: Floats
    inverse_scale: Floats

    def shifted(self, shift: Floats) -> "Ends":
        """Return the intervals' ends for a latent value that is higher by ``shift``."""
        return Ends(self.lower - shift, self.upper - shift, self.inverse_scale)


class Curvature(NamedTuple):
    """Minus the second derivatives of each row's log-probability by its two ends."""

    lower: Floats
    mixed: Floats
    upper: Floats


class LinkLikelihood:
    """The weighted log-likelihood, less b' penalty b / 2.

    Inside, rows are sorted by class. ``rows`` has the place of each among those given.
    """

    def __init__(
        self,
        link: Link,
        predictors: Predictors,
        codes: Indices,
        weights: Floats,
        penalty: Floats | None = None,
    ) -> None:
        self.link, self.n_cuts = link, int(codes.max())
        self.rows = np.argsort(codes.astype(np.uint8), kind="stable")
        self.predictors, self.weights = predictors.take(self.rows), weights[self.rows]
        self._z = np.column_stack([np.ones(len(codes)), self.predictors.nominal])
        self._x, self._s = self.predictors.location, self.predictors.scale
        self._has_scale, width = predictors.has_scale, self._z.shape[1]
        self.cuts = [slice(j * width, (j + 1) * width) for j in range(self.n_cuts)]
        self.slopes = slice(self.cuts[-1].stop, self.cuts[-1].stop + self._x.shape[1])
        self.size = self.slopes.stop + self._s.shape[1]
        self.scales = slice(self.slopes.stop, self.size)
        self.penalty = np.zeros((self._x.shape[1],) * 2) if penalty is None else penalty
        self._classes = [slice(*ends) for ends in pairwise([0, *np.bincount(codes).cumsum()])]

    def maximize(self, start: Floats, max_iter: int) -> Maximum:
        """Take damped Newton steps. The weights should sum to about 1."""
        parameters, n_iter, converged, diverging_step = start, 0, False, None
        value, gradient, information = self.evaluate(parameters)
        last_step = 1e-5 if len(self.rows) > 10 * _BATCH else 1e-9
        while n_iter < max_iter and not converged and value > -np.inf:
            n_iter += 1
            root = inverse_root(information)
            step = root @ (gradient @ root)
            converged = bool(step @ gradient < 1e-13)
            if np.abs(step).max() < last_step and (converged or step @ gradient < last_step**2):
                # It leaves about its square, and would change nothing else.
                parameters, converged = parameters + step, True
                value += float(step @ gradient) / 2
                break
            # Near a finite maximum a step that gains nothing also moves nothing.
            if converged and self._relative_move(parameters, step) > 1e-4:
                diverging_step = step
            # Where every probability is next to 0 or 1, the step is too long to halve back.
            step /= max(1, np.abs(step).max() / (1e3 + np.abs(parameters).max()))
            for _ in range(60):
                trial = self.evaluate(parameters + step)
                if trial[0] >= value - 1e-14:
                    break
                step = step / 2
            else:
                break
            parameters = parameters + step
            value, gradient, information = trial
        least, *_, most = np.linalg.eigvalsh(information).repeat(2)
        converged &= bool(least > -1e-9 * most or diverging_step is not None)  # Not a saddle.
        root = inverse_root(information)
        return Maximum(parameters, value, root, n_iter, converged, diverging_step)

    def evaluate(self, parameters: Floats) -> tuple[float, Floats, Floats]:
        """Return value, gradient and observed information; the value is -inf where invalid."""
        ends = self.ends(parameters)
        log_p, by_lower, by_upper = found = np.empty((3, len(self.rows)))
        for rows in _batches(len(log_p)):
            found[:, rows] = self.link.interval(ends.lower[rows], ends.upper[rows])
        if not (log_p > LEAST_LOG_PROBABILITY).all():
            return -np.inf, np.zeros(self.size), np.zeros((self.size, self.size))
        gradient = self.gradient(ends, self.weights * by_lower, self.weights * by_upper)
        information = self.information(ends, by_lower, by_upper)
        penalty_gradient = self.penalty @ parameters[self.slopes]
        gradient[self.slopes] -= penalty_gradient
        information[self.slopes, self.slopes] += self.penalty
        value = self.weights @ log_p - penalty_gradient @ parameters[self.slopes] / 2
        return float(value), gradient, information

    def ends(self, parameters: Floats) -> Ends:
        """Return the ends of the interval that each row's class has."""
        lower, upper = np.full(len(self._z), -np.inf), np.full(len(self._z), np.inf)
        location = self._x @ parameters[self.slopes] + self.predictors.offset
        for cut, below, above in self._sides():
            upper[below] = self._z[below] @ parameters[cut] - location[below]
            lower[above] = self._z[above] @ parameters[cut] - location[above]
        if not self._has_scale:
            return Ends(lower, upper, np.ones(len(lower)))
        log_scale = self._s @ parameters[self.scales] + self.predictors.scale_offset
        inverse_scale = np.exp(-log_scale.clip(-100, 100))
        return Ends(lower * inverse_scale, upper * inverse_scale, inverse_scale)

    def gradient(self, ends: Ends, by_lower: Floats, by_upper: Floats) -> Floats:
        """Turn derivatives by each row's ends into the gradient by the parameters."""
        gradient = np.empty(self.size)
        lower, upper = by_lower * ends.inverse_scale, by_upper * ends.inverse_scale
        for cut, below, above in self._sides():
            gradient[cut] = upper[below] @ self._z[below] + lower[above] @ self._z[above]
        gradient[self.slopes] = -(lower + upper) @ self._x
        if self._has_scale:
            gradient[self.scales] = -_scale_derivative(ends, by_lower, by_upper) @ self._s
        return gradient

    def row_gradients(self, ends: Ends, by_lower: Floats, by_upper: Floats) -> Floats:
        """Turn derivatives by each row's ends into that row's gradient by the parameters."""
        gradients = np.zeros((len(self._z), self.size))
        lower, upper = ((x * ends.inverse_scale)[:, None] for x in (by_lower, by_upper))
        for cut, below, above in self._sides():
            gradients[below, cut] = upper[below] * self._z[below]
            gradients[above, cut] = lower[above] * self._z[above]
        np.multiply(-(lower + upper), self._x, out=gradients[:, self.slopes])
        gradients[:, self.scales] = -_scale_derivative(ends, by_lower, by_upper)[:, None] * self._s
        return gradients

    def curvature(self, ends: Ends, by_lower: Floats, by_upper: Floats) -> Curvature:
        """Return minus each row's second derivatives by its ends, given the first derivatives."""
        return Curvature(
            by_lower * (by_lower - self.link.slope(ends.lower)),
            by_lower * by_upper,
            by_upper * (by_upper - self.link.slope(ends.upper)),
        )

    def information(self, ends: Ends, by_lower: Floats, by_upper: Floats) -> Floats:
        """Return minus the Hessian, given each row's first derivatives before weighting."""
        curvature = self.curvature(ends, by_lower, by_upper)
        weights = self.weights * ends.inverse_scale**2
        lower, mixed, upper = (weights * part for part in curvature)
        x, z, slopes = self._x, self._z, self.slopes
        information = np.zeros((self.size, self.size))  # Its upper triangle is filled first.
        both = lower + 2 * mixed + upper
        for rows in _batches(len(x)):
            information[slopes, slopes] += x[rows].T * both[rows] @ x[rows]
        for cut, below, above in self._sides():
            for rows, own in ((below, upper), (above, lower)):
                information[cut, cut] += z[rows].T * own[rows] @ z[rows]
                information[cut, slopes] -= z[rows].T * (own[rows] + mixed[rows]) @ x[rows]
        for (cut, following), rows in zip(pairwise(self.cuts), self._classes[1:], strict=False):
            information[cut, following] = z[rows].T * mixed[rows] @ z[rows]
        if self._s.shape[1]:
            # How each first derivative, with the factor of its end, changes with the log scale.
            of_lower = by_lower - _scale_derivative(ends, curvature.lower, curvature.mixed)
            of_upper = by_upper - _scale_derivative(ends, curvature.mixed, curvature.upper)
            for j, column in enumerate(self._s.T * self.weights, start=self.scales.start):
                information[:, j] = self.gradient(ends, column * of_lower, column * of_upper)
        return np.triu(information) + np.triu(information, 1).T

    def _sides(self) -> Iterator[tuple[slice, slice, slice]]:
        """Yield each threshold's parameters, and the rows of the classes below and above it."""
        return zip(self.cuts, self._classes, self._classes[1:], strict=False)

    def _relative_move(self, parameters: Floats, step: Floats) -> float:
        before, after = (np.array(self.ends(p)[:2]) for p in (parameters, parameters + step))
        before, after = before[np.isfinite(before)], after[np.isfinite(before)]
        rescaling = np.abs(self._s @ step[self.scales]).max()
        return float(max((np.abs(after - before) / (1 + np.abs(before))).max(), rescaling))


def inverse_root(information: Floats) -> Floats:
    """Return R such that R R' is the inverse, in which a flat direction has a huge variance.

    Multiplied out, that variance would swamp the digits of all the others. A direction that curves
    the wrong way counts as curving the right way, so that a Newton step always climbs.
    """
    values, vectors = np.linalg.eigh(information)
    sizes = np.abs(values)
    return vectors / np.sqrt(np.maximum(sizes, max(1e-16 * sizes.max(initial=0), 1e-100)))


def _batches(n_rows: int) -> Iterator[slice]:
    """Yield runs of rows that are short enough to stay in the processor's cache."""
    return (slice(start, start + _BATCH) for start in range(0, n_rows, _BATCH))


def _scale_derivative(ends: Ends, by_lower: Floats, by_upper: Floats) -> Floats:
    """Return the derivative as both ends are multiplied by one factor."""
    lower, upper = (np.where(np.isinf(end), 0, end) for end in (ends.lower, ends.upper))
    return by_lower * lower + by_upper * upper
