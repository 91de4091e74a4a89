"""Estimates whose true values vary about a mean: Paule and Mandel's fit, and what follows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import optimize, special

from ordinalstats._typing import Floats

_LEVELS = (np.arange(100) + 0.5) / 100


@dataclass(frozen=True, eq=False)
class Heterogeneity:
    """Independent estimates, and their variances about their own true values."""

    values: Floats
    variances: Floats

    @cached_property
    def between(self) -> float:
        """Return the variance of the true values, at which Q has its expected value."""
        return self._where_q_is(len(self.values) - 1)

    def between_at(self, level: float) -> float:
        """Return a quantile of that variance's confidence distribution, by the Q-profile."""
        return self._where_q_is(special.chdtri(len(self.values) - 1, level))

    def mean(self, between: float) -> tuple[float, float]:
        """Return the weighted mean and its variance, given the variance of the true values."""
        weights = 1 / (self.variances + between)
        return float(np.average(self.values, weights=weights)), float(1 / weights.sum())

    def student_prediction(self, tail: float) -> Floats:
        """Return Higgins, Thompson and Spiegelhalter's limits for a new true value."""
        mean, variance = self.mean(self.between)
        margin = special.stdtrit(len(self.values) - 2, tail) * np.sqrt(variance + self.between)
        return mean + np.array([margin, -margin])

    def share_prediction(self, tail: float) -> Floats:
        """Return limits for a new true share, from beta laws mixed over the plausible variances."""
        betweens = np.array([self.between_at(level) for level in _LEVELS])
        means, variances = np.transpose([self.mean(between) for between in betweens])
        sizes = np.maximum(means * (1 - means) / (variances + betweens) - 1, 0.01)

        def excess(share: float, wanted: float) -> float:
            return float(special.betainc(means * sizes, (1 - means) * sizes, share).mean() - wanted)

        return np.array([optimize.brentq(excess, 0, 1, (p,), xtol=1e-14) for p in (tail, 1 - tail)])

    def _where_q_is(self, wanted: float) -> float:
        def excess(between: float) -> float:
            squares = (self.values - self.mean(between)[0]) ** 2
            return float((squares / (self.variances + between)).sum() - wanted)

        if excess(0) <= 0:
            return 0.0
        most = 2 * len(self.values) * self.values.var() / wanted
        return float(optimize.brentq(excess, 0, most, xtol=1e-14 * most))
