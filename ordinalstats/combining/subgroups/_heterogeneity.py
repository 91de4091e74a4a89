"""Estimates whose true values vary about a mean: Paule and Mandel's fit, and what follows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import optimize, special

from ordinalstats._typing import Floats

_LEVELS = (np.arange(200) + 0.5) / 200
_HALVINGS = 50


@dataclass(frozen=True, eq=False)
class Heterogeneity:
    """Independent estimates, and their variances about their own true values."""

    values: Floats
    variances: Floats
    are_shares: bool = False  # Then they follow a beta law, not a normal one.

    @cached_property
    def between(self) -> float:
        """Return the variance of the true values, at which Q has its expected value."""
        return float(self._where_q_is(np.array(len(self.values) - 1.0)))

    def between_at(self, levels: Floats) -> Floats:
        """Return quantiles of that variance's confidence distribution, by the Q-profile."""
        n = len(self.values)
        degrees = 2 / (2 / (n - 1) + self._excess_kurtosis() / n)  # Q varies more in long tails.
        return self._where_q_is(special.chdtri(degrees, levels) * (n - 1) / degrees)

    def mean(self, between: Any) -> tuple[Any, Any]:
        """Return the weighted mean and its variance, for each variance of the true values."""
        weights = 1 / np.add.outer(between, self.variances)
        return weights @ self.values / weights.sum(axis=-1), 1 / weights.sum(axis=-1)

    def student_prediction(self, tail: float) -> Floats:
        """Return Higgins, Thompson and Spiegelhalter's limits for a new true value."""
        mean, variance = self.mean(self.between)
        margin = special.stdtrit(len(self.values) - 2, tail) * np.sqrt(variance + self.between)
        return mean + np.array([margin, -margin])

    def share_prediction(self, tail: float) -> Floats:
        """Return limits for a new true share, from beta laws mixed over the plausible variances."""
        betweens = self.between_at(_LEVELS)
        means, variances = self.mean(betweens)
        sizes = np.maximum(means * (1 - means) / (variances + betweens) - 1, 0.01)

        def excess(share: float, wanted: float) -> float:
            return float(special.betainc(means * sizes, (1 - means) * sizes, share).mean() - wanted)

        return np.array([optimize.brentq(excess, 0, 1, (p,), xtol=1e-14) for p in (tail, 1 - tail)])

    def _excess_kurtosis(self) -> float:
        """Return that of the beta law with the estimates' mean and variance, if it is positive."""
        mean, variance = self.values.mean(), self.between + self.variances.mean()
        if not self.are_shares:
            return 0.0
        size = max(mean * (1 - mean) / variance - 1, 0.01)
        excess = (1 - 2 * mean) ** 2 * (size + 1) / (mean * (1 - mean) * (size + 2)) - 1
        return max(float(6 * excess / (size + 3)), 0.0)

    def _where_q_is(self, wanted: Floats) -> Floats:
        """Bisect, as Q falls while the variance grows. If it starts too low, the answer is 0."""
        low, high = 0 * wanted, len(self.values) * self.values.var() / wanted
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            squares = np.subtract.outer(self.mean(middle)[0], self.values) ** 2
            is_above = (squares / np.add.outer(middle, self.variances)).sum(axis=-1) > wanted
            low, high = np.where(is_above, middle, low), np.where(is_above, high, middle)
        return low
