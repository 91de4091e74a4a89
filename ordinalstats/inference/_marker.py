"""A statistic of one marker together with the design of the study."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ordinalstats._inputs.sample import Sample
from ordinalstats._typing import Floats, Indices
from ordinalstats.inference._design import Design, Spread, sum_by_group
from ordinalstats.inference._resampling import Draw
from ordinalstats.inference._statistics import Statistic
from ordinalstats.roc._table import ScoreTable, tabulate_rows


@dataclass(frozen=True, eq=False)
class Study:
    """A marker's score table, and the rows behind it."""

    table: ScoreTable
    design: Design
    row_levels: Sequence[Indices] | None  # None when the design's rows are the levels.

    @classmethod
    def from_sample(cls, sample: Sample) -> "Study":
        """Tabulate a sample; cases that nothing tells apart are merged into one row."""
        if sample.cases.sample_weight is None and sample.cases.clusters is None:
            table = ScoreTable.from_sample(sample)
            return cls(table, Design(table.weights), None)
        return cls.with_rows(sample, Design.from_cases(sample.cases))

    @classmethod
    def with_rows(cls, sample: Sample, design: Design) -> "Study":
        """Tabulate a sample and keep its rows, so that markers can be paired."""
        table, row_levels = tabulate_rows(sample)
        return cls(table, design, row_levels)

    def select(self, classes: Sequence[int]) -> "Study":
        """Keep the given classes."""
        row_levels = self.row_levels and [self.row_levels[k] for k in classes]
        return Study(self.table.select(classes), self.design.select(classes), row_levels)

    def resampled_weights(self, draw: Draw) -> Sequence[Floats]:
        """Return the weight on each level of each class, one row for each resample."""
        rows = draw.counts
        if self.design.weights is not None:
            rows = [c * w for c, w in zip(rows, self.design.weights, strict=True)]
        if self.row_levels is None:
            return rows
        pairs = zip(rows, self.row_levels, strict=True)
        return [sum_by_group(weights, levels, levels.max() + 1) for weights, levels in pairs]

    def to_rows(self, by_level: Sequence[Floats]) -> Sequence[Floats]:
        """Give each row the value of its level."""
        if self.row_levels is None:
            return by_level
        return [x.take(at, axis=-1) for x, at in zip(by_level, self.row_levels, strict=True)]


@dataclass(frozen=True, kw_only=True, eq=False)
class Linearised:
    """A statistic's value, and what each row does to it."""

    statistic: Statistic
    study: Study
    estimate: float
    mean_placements: Floats
    top_placements: Floats
    unit: float  # Deviations are in this unit, so that a tiny VUS does not underflow when squared.
    deviations: Sequence[Floats]

    @classmethod
    def of(cls, statistic: Statistic, study: Study) -> "Linearised":
        """Evaluate a statistic and its placements."""
        weights = study.table.weights
        estimate = float(statistic.value(weights))
        unit = estimate if 0 < estimate < 1e-50 else 1.0
        placements = statistic.placements(weights)
        top = np.array([placement.max() for placement in placements])
        means = np.array(
            [(p * w).sum() / w.sum() for p, w in zip(placements, weights, strict=True)]
        )
        for placement, mean, highest in zip(placements, means, top, strict=True):
            # Placements that differ by rounding alone must not pass for a variance.
            is_flat = highest - placement.min() <= 1e-14 * highest
            placement -= placement if is_flat else mean
            placement /= unit
        return cls(
            statistic=statistic,
            study=study,
            estimate=estimate,
            mean_placements=means,
            top_placements=top,
            unit=unit,
            deviations=study.to_rows(placements),
        )

    @cached_property
    def standard_error(self) -> float:
        """Return the placement standard error; every class needs two units."""
        variance = self.study.design.covariance(self.deviations, self.deviations)
        return self.unit * float(np.sqrt(variance)) if self.spread.deviation else 0.0

    @cached_property
    def spread(self) -> Spread:
        """Return the small-sample version of it."""
        spread = self.study.design.spread(self.deviations)
        return replace(spread, deviation=self.unit * spread.deviation)
