"""The cumulative-link likelihood, its analytic derivatives, and Newton's method."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ordinalstats._typing import Floats, Indices
from ordinalstats.rankers.cumulative_link._links import LinkFunction


class Maximum(NamedTuple):
    """Where Newton's method stopped, with its last step if that leads to infinity."""

    parameters: Floats
    value: float
    inverse_root: Floats
    n_iter: int
    converged: bool
    diverging_step: Floats | None


class LinkLikelihood:
    """The weighted log-likelihood of P(Y <= k) = F(z . t_k - x . b), less b' penalty b / 2.

    The parameters are t_0, ..., t_{K-2} and then b. In the usual model z is the constant 1.
    """

    def __init__(
        self,
        link: LinkFunction,
        x: Floats,
        z: Floats,
        codes: Indices,
        weights: Floats,
        penalty: Floats | None = None,
    ) -> None:
        self.link, self.n_cuts, self.width = link, int(codes.max()), z.shape[1]
        self.size = self.n_cuts * self.width + x.shape[1]
        self.slopes = slice(self.n_cuts * self.width, self.size)
        self.penalty = np.zeros((x.shape[1],) * 2) if penalty is None else penalty
        self.members = [np.flatnonzero(codes == k) for k in range(self.n_cuts + 1)]
        self.classes = [(x[rows], z[rows], weights[rows]) for rows in self.members]

    def maximize(self, start: Floats, max_iter: int) -> Maximum:
        """Take damped Newton steps. The weights should sum to about 1."""
        parameters, n_iter, converged, diverging_step = start, 0, False, None
        value, gradient, information = self.evaluate(parameters)
        while n_iter < max_iter and not converged:
            n_iter += 1
            root = _inverse_root(information)
            step = root @ (gradient @ root)
            converged = bool(step @ gradient < 1e-13)
            # Near a finite maximum a step that gains nothing also moves nothing.
            if converged and self._relative_move(parameters, step) > 1e-4:
                diverging_step = step
            for _ in range(60):
                trial = self.evaluate(parameters + step)
                if trial[0] >= value - 1e-14:
                    break
                step = step / 2
            else:
                break
            parameters = parameters + step
            value, gradient, information = trial
        return Maximum(
            parameters, value, _inverse_root(information), n_iter, converged, diverging_step
        )

    def evaluate(self, parameters: Floats) -> tuple[float, Floats, Floats]:
        """Return value, gradient and observed information; the value is -inf where invalid."""
        slopes = self.slopes
        gradient, information = np.zeros(self.size), np.zeros((self.size, self.size))
        gradient[slopes] = -self.penalty @ parameters[slopes]
        information[slopes, slopes] = self.penalty
        value = gradient @ parameters / 2
        for k, (x, z, weights) in enumerate(self.classes):
            log_p, sides = self._sides(k, parameters)
            if not sides:
                return -np.inf, gradient, information
            value += weights @ log_p
            first = sum(side[1] for side in sides)
            second = sum(side[2] for side in sides)
            gradient[slopes] -= (weights * first) @ x
            information[slopes, slopes] += (x.T * (weights * (first * first - second))) @ x
            for cut, own_first, own_second in sides:
                gradient[cut] += (weights * own_first) @ z
                mixed = (z.T * (weights * (own_second - own_first * first))) @ x
                information[cut, slopes] += mixed
                information[slopes, cut] += mixed.T
                for other, other_first, _ in sides:
                    curvature = own_first * other_first - (own_second if other == cut else 0)
                    information[cut, other] += (z.T * (weights * curvature)) @ z
        return float(value), gradient, information

    def score_products(self, parameters: Floats, counts: Floats) -> Floats:
        """Return the sum of the outer products of the cases' weighted gradients."""
        products = np.zeros((self.size, self.size))
        for k, (x, z, weights) in enumerate(self.classes):
            scores = np.zeros((len(x), self.size))
            for cut, first, _ in self._sides(k, parameters)[1]:
                scores[:, cut] = z * (weights * first)[:, None]
                scores[:, self.slopes] -= x * (weights * first)[:, None]
            products += scores.T @ (scores / counts[self.members[k], None])
        return products

    def end_derivatives(
        self, parameters: Floats
    ) -> Iterator[tuple[Indices, Floats, Floats, Floats]]:
        """Differentiate each row by the one or two finite ends of its class's latent interval.

        Yield for each class its rows; the ends' gradients by the parameters; and the gradient
        and the negative Hessian of log p by the ends.
        """
        for k, (x, z, _) in enumerate(self.classes):
            cuts, firsts, seconds = zip(*self._sides(k, parameters)[1], strict=True)
            ends = np.zeros((len(x), len(cuts), self.size))
            for side, cut in enumerate(cuts):
                ends[:, side, cut], ends[:, side, self.slopes] = z, -x
            first, second = np.column_stack(firsts), np.column_stack(seconds)
            curvature = first[:, :, None] * first[:, None] - second[:, None] * np.eye(len(cuts))
            yield self.members[k], ends, first, curvature

    def _bounds(self, k: int, parameters: Floats) -> list[tuple[slice, int, Floats]]:
        """Return the finite ends of class k's latent interval: parameters, sign and values."""
        x, z, _ = self.classes[k]
        latent = x @ parameters[self.slopes]
        cuts = [
            (slice(j * self.width, (j + 1) * self.width), sign)
            for j, sign in [(k - 1, -1), (k, 1)]
            if 0 <= j < self.n_cuts
        ]
        return [(cut, sign, z.dot(parameters[cut]) - latent) for cut, sign in cuts]

    def _sides(
        self, k: int, parameters: Floats
    ) -> tuple[Floats, list[tuple[slice, Floats, Floats]]]:
        """Return log p, and p'/p and p''/p with respect to each end; no ends if p is invalid."""
        bounds = self._bounds(k, parameters)
        if len(bounds) == 2:
            log_p = self.link.log_between(bounds[0][2], bounds[1][2])
        else:
            log_p = (self.link.log_sf if k else self.link.log_cdf)(bounds[0][2])
        sides = []
        if (log_p > -1e12).all():  # Further out the ratios below have no correct digits.
            for cut, sign, end in bounds:
                first = sign * np.exp(self.link.log_pdf(end) - log_p)
                sides.append((cut, first, first * self.link.slope(end)))
        return log_p, sides

    def _relative_move(self, parameters: Floats, step: Floats) -> float:
        return max(
            float(np.max(np.abs(move[2]) / (1 + np.abs(end[2]))))
            for k in range(self.n_cuts + 1)
            for end, move in zip(self._bounds(k, parameters), self._bounds(k, step), strict=True)
        )


def _inverse_root(information: Floats) -> Floats:
    """Return R such that R R' is the inverse, in which a flat direction has a huge variance.

    Multiplied out, that variance would swamp the digits of all the others.
    """
    values, vectors = np.linalg.eigh(information)
    return vectors / np.sqrt(np.maximum(values, max(1e-16 * values[-1], 1e-100)))
