"""The latent laws of the cumulative-link model, in logarithms so that far tails keep digits."""

from abc import ABC, abstractmethod

import numpy as np
from scipy import special

from ordinalstats._typing import Array, Floats

_FAR = 1e100  # Stands in for an infinite end.
_LARGEST_EXPONENT = 300


class Link(ABC):
    """A law on the line. Its methods take infinite arguments too."""

    variance: float

    @abstractmethod
    def log_cdf(self, t: Floats) -> Floats:
        """Return the logarithm of the mass below."""

    def log_sf(self, t: Floats) -> Floats:
        """Return the logarithm of the mass above; by default, of a symmetric law."""
        return self.log_cdf(-t)

    @abstractmethod
    def log_pdf(self, t: Floats) -> Floats:
        """Return the logarithm of the density."""

    @abstractmethod
    def slope(self, t: Floats) -> Floats:
        """Return the derivative of `log_pdf`."""

    @abstractmethod
    def curvature(self, t: Floats) -> Floats:
        """Return the derivative of `slope`."""

    @abstractmethod
    def quantile(self, p: Array) -> Floats:
        """Return the point that has this mass below it."""

    def log_between(self, lower: Floats, upper: Floats) -> Floats:
        """Return the log-probability of each interval, subtracting in the nearer tail."""
        large, small = np.empty_like(lower), np.empty_like(lower)
        right = lower > 0
        left = ~right
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            large[right], small[right] = self.log_sf(lower[right]), self.log_sf(upper[right])
            large[left], small[left] = self.log_cdf(upper[left]), self.log_cdf(lower[left])
            return np.where(large == -np.inf, large, large + np.log(-np.expm1(small - large)))

    def interval(self, lower: Floats, upper: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the log-probability, and its derivatives by the lower and the upper end."""
        log_p = self.log_between(lower, upper)
        with np.errstate(invalid="ignore", over="ignore"):
            return log_p, -np.exp(self.log_pdf(lower) - log_p), np.exp(self.log_pdf(upper) - log_p)

    def class_probabilities(self, ends: Floats) -> Floats:
        """Return each row's class probabilities from its K - 1 ends, if they are in order."""
        padded = np.pad(ends, [(0, 0), (1, 1)], constant_values=(-np.inf, np.inf))
        return np.exp(self.log_between(padded[:, :-1], padded[:, 1:]))

    def class_law(self, ends: Floats) -> tuple[Floats, Floats]:
        """Return the class probabilities, kept above 0, and the densities at the ends."""
        return np.fmax(self.class_probabilities(ends), 1e-300), np.exp(self.log_pdf(ends))


class _Logit(Link):
    variance = np.pi**2 / 3

    def log_cdf(self, t: Floats) -> Floats:
        return special.log_expit(t)

    def log_pdf(self, t: Floats) -> Floats:
        return -np.abs(t) - 2 * np.log1p(np.exp(-np.abs(t)))

    def slope(self, t: Floats) -> Floats:
        return -np.tanh(t / 2)

    def curvature(self, t: Floats) -> Floats:
        return (self.slope(t) ** 2 - 1) / 2

    def quantile(self, p: Array) -> Floats:
        return special.logit(p)

    def log_between(self, lower: Floats, upper: Floats) -> Floats:
        return self.interval(lower, upper)[0]

    def interval(self, lower: Floats, upper: Floats) -> tuple[Floats, Floats, Floats]:
        # The probability is a product, (1 - F(lower)) F(upper) (1 - exp(lower - upper)).
        below, above = _exp(lower), _exp(-upper)
        with np.errstate(divide="ignore", invalid="ignore"):
            nearness = 1 / np.expm1((upper - lower).clip(0, _LARGEST_EXPONENT))
            log_p = -np.log1p(below + above + below * above) - np.log1p(nearness)
            log_p -= np.maximum(np.maximum(lower, -upper) - _LARGEST_EXPONENT, 0)
            return log_p, -below / (1 + below) - nearness, above / (1 + above) + nearness


class _Probit(Link):
    variance = 1.0

    def log_cdf(self, t: Floats) -> Floats:
        return special.log_ndtr(t)

    def log_pdf(self, t: Floats) -> Floats:
        return -(_finite(t) ** 2 + np.log(2 * np.pi)) / 2

    def slope(self, t: Floats) -> Floats:
        return -_finite(t)

    def curvature(self, t: Floats) -> Floats:
        return np.full(t.shape, -1.0)

    def quantile(self, p: Array) -> Floats:
        return special.ndtri(p)

    def interval(self, lower: Floats, upper: Floats) -> tuple[Floats, Floats, Floats]:
        # Mirrored into the left tail, the plain difference keeps its digits until it underflows.
        p = special.ndtr(np.minimum(upper, -lower)) - special.ndtr(np.minimum(lower, -upper))
        if not (p > 1e-200).all():
            return super().interval(lower, upper)
        scale = 1 / (np.sqrt(2 * np.pi) * p)
        below, above = (np.exp(-(np.minimum(np.abs(t), 37) ** 2) / 2) for t in (lower, upper))
        return np.log(p), -scale * below * (lower > -37), scale * above * (upper < 37)


class _ComplementaryLogLog(Link):
    variance = np.pi**2 / 6

    def log_cdf(self, t: Floats) -> Floats:
        return np.where(t < -40, t, np.log(-np.expm1(-_exp(t))))

    def log_sf(self, t: Floats) -> Floats:
        return np.where(t == np.inf, -np.inf, -_exp(t))

    def log_pdf(self, t: Floats) -> Floats:
        return _finite(t) - _exp(t)

    def slope(self, t: Floats) -> Floats:
        return 1 - _exp(t)

    def curvature(self, t: Floats) -> Floats:
        return -_exp(t)

    def quantile(self, p: Array) -> Floats:
        return np.log(-np.log1p(-p))


class _Mirrored(Link):
    """The law of minus a variable."""

    def __init__(self, other: Link) -> None:
        self._other, self.variance = other, other.variance

    def log_cdf(self, t: Floats) -> Floats:
        return self._other.log_sf(-t)

    def log_sf(self, t: Floats) -> Floats:
        return self._other.log_cdf(-t)

    def log_pdf(self, t: Floats) -> Floats:
        return self._other.log_pdf(-t)

    def slope(self, t: Floats) -> Floats:
        return -self._other.slope(-t)

    def curvature(self, t: Floats) -> Floats:
        return self._other.curvature(-t)

    def quantile(self, p: Array) -> Floats:
        return -self._other.quantile(1 - p)


class _Cauchit(Link):
    variance = np.inf

    def log_cdf(self, t: Floats) -> Floats:
        return np.log(np.arctan2(1, -t) / np.pi)

    def log_pdf(self, t: Floats) -> Floats:
        return -np.log(np.pi) - np.log1p(_finite(t) ** 2)

    def slope(self, t: Floats) -> Floats:
        return -2 * _finite(t) / (1 + _finite(t) ** 2)

    def curvature(self, t: Floats) -> Floats:
        return self.slope(t) ** 2 - 2 / (1 + _finite(t) ** 2)

    def quantile(self, p: Array) -> Floats:
        return np.tan(np.pi * (p - 0.5))


def _finite(t: Floats) -> Floats:
    return t.clip(-_FAR, _FAR)


def _exp(t: Floats) -> Floats:
    return np.exp(t.clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT))


LINKS: dict[str, Link] = {
    "logit": _Logit(),
    "probit": _Probit(),
    "cloglog": _ComplementaryLogLog(),
    "loglog": _Mirrored(_ComplementaryLogLog()),
    "cauchit": _Cauchit(),
}
