"""The thresholds of a grey zone, chosen under a floor on sensitivity and one on specificity."""

from dataclasses import dataclass

import numpy as np

from ordinalstats._typing import Floats, Indices
from ordinalstats.questions.cutpoints._search import Search

_ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class ZoneSearch(Search):
    """The rule-out cut, and then the rule-in cut."""

    sides: Floats  # Each class's share of the negative cases, and of the positive ones.
    min_sensitivity: float
    min_specificity: float

    @property
    def n_cuts(self) -> int:
        """Return 2."""
        return 2

    def best(self, cumulative: Floats) -> Indices:
        """Return the cuts. Where some cut reaches both floors, both are the best of those."""
        cleared, missed = np.moveaxis(self.sides @ cumulative, 1, 0)
        is_sensitive = missed <= 1 - self.min_sensitivity + _ROUNDING
        is_specific = cleared >= self.min_specificity - _ROUNDING
        # Among equally specific cuts take the most sensitive, and the other way round.
        rule_out = _first_best(np.where(is_sensitive, cleared, -np.inf))
        from_top = _first_best(np.where(is_specific, -missed, -np.inf)[:, ::-1])
        reaches_both = is_sensitive & is_specific
        single = _first_best(np.where(reaches_both, cleared - missed, -np.inf))
        apart = [rule_out, cumulative.shape[2] - 1 - from_top]
        return np.where(reaches_both.any(axis=1), single, apart).T


def _first_best(values: Floats) -> Indices:
    return (values >= values.max(axis=1, keepdims=True) - _ROUNDING).argmax(axis=1)
