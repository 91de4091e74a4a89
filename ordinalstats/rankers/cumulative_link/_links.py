"""The latent laws of the cumulative-link model, in logarithms so that far tails keep digits."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from ordinalstats._typing import Array, Floats


class LinkFunction(NamedTuple):
    """A law on the line; ``slope`` is the derivative of ``log_pdf``."""

    log_cdf: Callable[[Floats], Floats]
    log_sf: Callable[[Floats], Floats]
    log_pdf: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]
    quantile: Callable[[Array], Floats]

    def log_between(self, lower: Floats, upper: Floats) -> Floats:
        """Return the log-probability of each interval, subtracting in the nearer tail."""
        large, small = np.empty_like(lower), np.empty_like(lower)
        right = lower > 0
        left = ~right
        large[right], small[right] = self.log_sf(lower[right]), self.log_sf(upper[right])
        large[left], small[left] = self.log_cdf(upper[left]), self.log_cdf(lower[left])
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            return np.where(large == -np.inf, large, large + np.log(-np.expm1(small - large)))

    def class_law(self, ends: Floats) -> tuple[Floats, Floats]:
        """Return each row's class probabilities, kept above 0, and the densities at its ends."""
        padded = np.pad(ends, [(0, 0), (1, 1)], constant_values=(-np.inf, np.inf))
        probabilities = np.exp(self.log_between(padded[:, :-1], padded[:, 1:]))
        return np.maximum(probabilities, 1e-300), np.exp(self.log_pdf(ends))


def _exp(t: Floats) -> Floats:
    return np.exp(np.minimum(t, 700))


def _gumbel_log_cdf(t: Floats) -> Floats:
    return np.where(t < -40, t, np.log(-np.expm1(-_exp(np.maximum(t, -40)))))


LINKS = {
    "logit": LinkFunction(
        special.log_expit,
        lambda t: special.log_expit(-t),
        lambda t: -np.abs(t) - 2 * np.log1p(np.exp(-np.abs(t))),
        lambda t: -np.tanh(t / 2),
        special.logit,
    ),
    "probit": LinkFunction(
        special.log_ndtr,
        lambda t: special.log_ndtr(-t),
        lambda t: -(t * t + np.log(2 * np.pi)) / 2,
        np.negative,
        special.ndtri,
    ),
    "cloglog": LinkFunction(
        _gumbel_log_cdf,
        lambda t: -_exp(t),
        lambda t: t - _exp(t),
        lambda t: 1 - _exp(t),
        lambda p: np.log(-np.log1p(-p)),
    ),
}
