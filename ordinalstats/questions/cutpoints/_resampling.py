"""The limits of chosen thresholds, from the search repeated on resamples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ordinalstats._typing import Floats, Mask
from ordinalstats.estimates._api import (
    Linearised,
    critical_value,
    require_enough_resamples,
    student_quantile,
    unseen_share,
)
from ordinalstats.questions.cutpoints._repeat import repeat_search
from ordinalstats.questions.cutpoints._search import CutSearch
from ordinalstats.questions.cutpoints._unseen import unseen_range
from ordinalstats.questions.measures._estimate import RankEstimate
from ordinalstats.questions.measures._measure import Volume
from ordinalstats.sources._api import Source


@dataclass(frozen=True, eq=False)
class RepeatedSearch:
    """What the search finds on resamples of one source."""

    source: Source
    search: CutSearch
    lowest: Floats  # The keys of each resample's lowest best thresholds, which it would choose.
    highest: Floats
    optimism: Floats  # The mean for the share of class i called j.

    @classmethod
    def of(cls, sources: Sequence[Source], search: CutSearch, **options: Any) -> list[Self]:
        """Search each resample. Several sources must be rows of one model, fitted once."""
        pairs = zip(sources, repeat_search(sources, search, **options), strict=True)
        return [cls(source, search, *found) for source, found in pairs]

    def limits(
        self, keys: Floats, confidence_level: float, fractions: Sequence[Linearised] = ()
    ) -> tuple[Floats, Mask]:
        """Return each chosen key's limits in shape (K - 1, 2), and mark those that have no bound.

        Unless the source is a model, ``fractions`` must hold the true class fractions.
        """
        tail, z = (1 - confidence_level) / 2, critical_value(confidence_level)
        require_enough_resamples(len(self.lowest), tail)
        if (units := self.source.units_behind) is None:
            return self._with_unseen_cases(keys, confidence_level, z, fractions)
        limits = self._stretched(keys, self.percentiles(confidence_level), z, units)
        return limits, np.isinf(limits[:, 0]) | np.isinf(limits[:, 1])

    def percentiles(self, confidence_level: float) -> Floats:
        """Return the plain percentile limits of each key, in shape (K - 1, 2)."""
        return _percentiles(self.lowest, confidence_level)

    @property
    def key_errors(self) -> Floats:
        """Return the standard deviation of each threshold's key over the resamples."""
        keys = np.vstack([self.lowest, self.highest])
        with np.errstate(invalid="ignore", over="ignore"):
            return np.where(np.isfinite(keys).all(axis=0), keys.std(axis=0), np.inf)

    def _with_unseen_cases(
        self, keys: Floats, confidence_level: float, z: float, fractions: Sequence[Linearised]
    ) -> tuple[Floats, Mask]:
        """Widen the percentiles to where a missed part of a class could move a cut."""
        laws = self.source.laws
        edges, cuts = (
            np.r_[-np.inf, laws.cut_levels, np.inf],
            laws.cut_levels.searchsorted(keys, "right"),
        )
        sizes = np.array([fit.uncertainty.effective_sizes[0] for fit in fractions])
        lowest, highest = unseen_range(self.search, laws.cumulative(), cuts, unseen_share(sizes, z))
        lowest, highest = np.minimum(lowest, cuts), np.maximum(highest, cuts)
        low, high = (_percentiles(x, confidence_level) for x in (self.lowest, self.highest))
        limits = np.minimum(low[:, 0], edges[lowest]), np.maximum(high[:, 1], edges[highest + 1])
        # A limit may also be infinite because a score is.
        is_open = (lowest == 0) | (highest == len(edges) - 2) | (low[:, 0] < edges[1])
        return np.column_stack(limits), is_open | (high[:, 1] > edges[-2])

    def _stretched(self, keys: Floats, plain: Floats, z: float, units: Floats) -> Floats:
        """Stretch the percentiles away from the estimate, on the model's scale.

        Resamples of m units vary too little: by a factor of (m - 1) / m in variance, and as the
        normal law does beside Student's.
        """
        laws = self.source.laws
        ends = np.array([np.minimum(plain[:, 0], keys), np.maximum(plain[:, 1], keys)])
        fewest = np.maximum(np.minimum(units[:-1], units[1:]), 2)
        degrees = RankEstimate.of(Volume(), self.source).uncertainty.degrees_of_freedom
        stretch = student_quantile(z, np.minimum(degrees, fewest - 1)) / z
        stretch *= np.sqrt(fewest / (fewest - 1))
        centre, outer = laws.to_levels(keys), laws.to_levels(ends)
        is_finite = np.isfinite(centre) & np.isfinite(outer)
        centre, outer = np.where(is_finite, centre, 0), np.where(is_finite, outer, 0)
        low, high = np.where(is_finite, laws.to_keys(centre + (outer - centre) * stretch), ends)
        return np.column_stack([np.minimum(low, keys), np.maximum(high, keys)])


def _percentiles(drawn: Floats, confidence_level: float) -> Floats:
    rank = max(int((1 - confidence_level) / 2 * (len(drawn) + 1) + 1e-9), 1)
    return np.sort(drawn, axis=0)[[rank - 1, -rank]].T
