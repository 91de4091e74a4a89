"""The one bridge from a measure and a source to an estimate."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Self

import numpy as np

from ordinalstats._notes import Note
from ordinalstats._typing import Floats
from ordinalstats.design._api import Draw, Influence
from ordinalstats.errors import DegenerateDataError, DegenerateDataWarning
from ordinalstats.estimates._api import (
    DefaultLimits,
    Limits,
    Linearised,
    Recomputation,
    WidestLimits,
    bounded_limits,
    influence_unit,
)
from ordinalstats.questions.measures._finite_sample import finite_sample_limits
from ordinalstats.questions.measures._measure import Measure, Volume
from ordinalstats.sources._api import Laws, SampleSource, Source

PLACEMENT_ROUNDING = 1e-14
_MERGE_FROM_LEVELS = 2000


@dataclass(frozen=True, kw_only=True, eq=False)
class RankEstimate(Linearised):
    """A measure of one source, linearised."""

    measure: Measure
    source: Source
    unclipped: float  # Negative weights can put it out of range.

    @classmethod
    def of(cls, measure: Measure, source: Source) -> Self:
        """Evaluate a measure, and have the source turn its slopes into influences."""
        measure, source = measure.put_to(source)
        laws, n_classes = source.laws, len(source.classes)
        best, exact = (
            measure.best_placements(laws),
            isinstance(measure, Volume) and source.exact_volume(),
        )
        found = exact.value if exact else float(laws.evaluate(measure.value))
        if np.isnan(found):
            raise DegenerateDataError(
                "The negative weights of the doubly robust method outweigh the others in some "
                "class, so there is no estimate. Give the models fewer terms, or use "
                'method="mean-score".'
            )
        value = min(max(found, 0.0), measure.maximum)
        if exact:
            influence, unit, loss = exact.influence, exact.unit, None
            gain = exact.largest_gain if best is None else None
        else:
            slopes, unit = measure.placements(laws), influence_unit(value)
            tops, means = _centre(slopes, laws, unit)
            influence = source.influence(_with_size_effects(measure, laws, slopes))
            loss = means.clip(0, 1)
            gain = ((np.minimum(tops, 1) if best is None else best) - loss).clip(0)
        design, again = source.design, _recomputation(measure, source)
        if isinstance(source, SampleSource):
            design, influence = source.design.recomputed(influence, again.values, unit)
        is_zero_volume = isinstance(measure, Volume) and not value and n_classes > 3
        fit = cls(
            name=source.title(measure.name),
            estimand=measure.estimand(n_classes),
            value=value,
            chance=measure.chance(n_classes),
            maximum=measure.maximum,
            design=design,
            influence=influence,
            unit=unit,
            is_product=best is None,
            n_factors=n_classes if best is None else 0,
            can_vanish=measure.can_vanish,
            standard_scale="logit",
            largest_loss=loss,
            largest_gain=gain,
            adjacent_aucs=_adjacent_aucs(laws) if is_zero_volume else None,
            recomputation=again,
            obstacle=source.obstacle,
            measure=measure,
            source=source,
            unclipped=found,
        )
        limits = fit._own_limits()
        return replace(fit, own_limits=limits) if limits else fit

    @property
    def notes(self) -> list[Note | None]:
        """Return the cautions on it, beyond those that all of the source's answers have."""
        if abs(self.unclipped - self.value) <= 1e-9:
            return self.source.cautions(self)
        outside = Note(
            "estimate_out_of_range",
            f"Negative weights put the estimate at {self.unclipped:.6g}, outside "
            f"[0, {self.maximum:g}]. It is given as {self.value:g}.",
            DegenerateDataWarning,
            python='The other methods stay in range, such as method="mean-score".',
        )
        return [*self.source.cautions(self), outside]

    def for_bootstrap(self) -> Recomputation:
        """Merge the levels of a large sample that ranks cannot tell apart."""
        source = self.source
        if (
            isinstance(source, SampleSource)
            and sum(map(len, source.table.levels)) > _MERGE_FROM_LEVELS
        ):
            return _recomputation(self.measure, source.with_runs_merged())
        return super().for_bootstrap()

    def finite_sample_limits(self, tail: float) -> Limits:
        """Return Hoeffding's limits, which hold for a plain sample."""
        if not isinstance(self.source, SampleSource):
            return super().finite_sample_limits(tail)
        return finite_sample_limits(self.measure, self.value, self.source.design, tail)

    def _own_limits(self) -> DefaultLimits | None:
        if self.obstacle:
            return None
        if (other := self.source.for_limits) is not self.source:
            return self.of(self.measure, other).own_limits
        if limits := self.source.limits(self):
            return limits
        # A share at the end of its range has no variance, but an estimate from models has.
        is_at_end = self.uncertainty.standard_error and not 0 < self.value < self.maximum
        if not (is_at_end or self.measure.can_saturate):
            return None
        margins = bounded_limits(self.value, self.uncertainty, 0.0, self.maximum)
        return WidestLimits([self.proportion_limits, margins])


def _adjacent_aucs(laws: Laws) -> Floats:
    pairs = pairwise(range(len(laws.sizes)))
    return np.clip([float(laws.select(pair).volume()) for pair in pairs], 0, 1)


def _centre(placements: list[Floats], laws: Laws, unit: float) -> tuple[Floats, Floats]:
    """Centre each class's placements in place. Return their largest values, and their means."""
    tops, weights = np.array([own.max() for own in placements]), laws.signed.weights
    means = np.array([(p * w).sum() / w.sum() for p, w in zip(placements, weights, strict=True)])
    for own, mean, top in zip(placements, means, tops, strict=True):
        # Placements that differ by rounding alone must not pass for a variance.
        own -= own if top - own.min() <= PLACEMENT_ROUNDING * top else mean
        own /= unit
    return tops, means


def _with_size_effects(measure: Measure, laws: Laws, centred: list[Floats]) -> list[Floats]:
    if (effects := measure.size_effects(laws)) is None:
        return centred
    return [x + effect[..., None] for x, effect in zip(centred, effects, strict=True)]


def _recomputation(measure: Measure, source: Source) -> Recomputation:
    is_sample = isinstance(source, SampleSource)
    influences = partial(_resampled_influences, measure, source) if is_sample else None
    return Recomputation(source.resampling, partial(_resampled, measure, source), influences)


def _resampled(measure: Measure, source: Source, draw: Draw) -> Floats:
    values = np.hstack([laws.evaluate(measure.value) for laws in source.resampled(draw)])
    return np.nan_to_num(values).clip(0, measure.maximum)


def _resampled_influences(measure: Measure, source: Source, draw: Draw) -> Influence:
    (laws,) = source.resampled(draw)
    centred = [
        p - (p * w).sum(axis=1, keepdims=True) / w.sum(axis=1, keepdims=True)
        for p, w in zip(measure.placements(laws), laws.signed.weights, strict=True)
    ]
    return source.influence(_with_size_effects(measure, laws, centred))
