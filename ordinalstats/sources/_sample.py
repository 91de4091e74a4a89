"""The plain sample: each class has the distribution of its own cases."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from ordinalstats._inputs import Sample
from ordinalstats._notes import Note
from ordinalstats._typing import Floats, Indices
from ordinalstats.design._api import (
    Design,
    Draw,
    IndependentCases,
    Influence,
    design_of,
    sum_by_group,
)
from ordinalstats.errors import DegenerateDataWarning
from ordinalstats.estimates._api import Linearised
from ordinalstats.roc._api import ScoreTable, tabulate_rows
from ordinalstats.sources._laws import Laws, TabulatedLaws
from ordinalstats.sources._source import Source


@dataclass(frozen=True, kw_only=True, eq=False)
class SampleSource(Source):
    """A marker's score table, and the rows behind it."""

    table: ScoreTable
    sampling: Design
    row_levels: Sequence[Indices] | None = None  # None when the design's rows are the levels.

    variance = "placement"

    @classmethod
    def of(cls, sample: Sample) -> "SampleSource":
        """Tabulate a sample; cases that nothing tells apart are merged into one row."""
        if not sample.cases.is_simple:
            return cls.with_rows(sample, design_of(sample.cases))
        table = ScoreTable.from_sample(sample)
        members = [partial(_rows_on_levels, sample, *each) for each in enumerate(table.levels)]
        design = IndependentCases(table.weights, None, sample.cases, members)
        return cls(sample=sample, table=table, sampling=design)

    @classmethod
    def with_rows(cls, sample: Sample, design: Design) -> "SampleSource":
        """Tabulate a sample and keep its rows, so that markers can be resampled together."""
        table, row_levels = tabulate_rows(sample)
        design = design.with_scores(row_levels)
        return cls(sample=sample, table=table, sampling=design, row_levels=row_levels)

    @cached_property
    def laws(self) -> TabulatedLaws:
        """Return the empirical distributions."""
        return TabulatedLaws(self.table)

    @property
    def design(self) -> Design:
        """Return the design of the study, by class."""
        return self.sampling

    by_class = resampling = design

    def influence(self, slopes: Sequence[Floats]) -> Influence:
        """Give each row the slope of its level."""
        if self.row_levels is None:
            return slopes
        return [x.take(at, axis=-1) for x, at in zip(slopes, self.row_levels, strict=True)]

    def resampled(self, draw: Draw) -> list[Laws]:
        """Return the laws of all the resamples together."""
        weights = draw.weights
        if self.row_levels is not None:
            pairs = zip(weights, self.row_levels, strict=True)
            weights = [sum_by_group(by_row, at, at.max() + 1) for by_row, at in pairs]
        return [self.laws.reweighted(weights)]

    def within(self, rows: Indices) -> "SampleSource":
        """Tabulate some of the rows."""
        return self.of(self.sample.take(rows))

    def select(self, classes: Sequence[int]) -> Self:
        """Keep the given classes, and the rows and clusters that they have."""
        return replace(
            self,
            chosen=tuple(classes),
            table=self.table.select(classes),
            sampling=self.sampling.select(classes),
            row_levels=self.row_levels and [self.row_levels[k] for k in classes],
        )

    def split_at(self, position: int) -> "SampleSource":
        """Merge the classes below a position into one, and the others into another."""
        sample = self.sample.split_at(position)
        if self.row_levels is None:
            return self.of(sample)
        return self.with_rows(sample, design_of(sample.cases))

    @property
    def method(self) -> str:
        """Say whether there are sampling weights."""
        return "sample" if self.sample.cases.sample_weight is None else "weighted sample"

    @cached_property
    def observed(self) -> ScoreTable:
        """Return how many cases of each class sit on each key."""
        is_weighted = self.sample.cases.sample_weight is not None
        return ScoreTable.of_cases(self.sample) if is_weighted else self.table

    @property
    def scarcity(self) -> Note | None:
        """Warn if one of the chosen classes rests on a handful of units."""
        return self.design.caution(self.order)

    def cautions(self, fit: Linearised) -> list[Note | None]:
        """Explain a standard error that is 0, or that rests on a few units."""
        if fit.obstacle:
            return super().cautions(fit)
        return [self._zero_variance(fit), self.scarcity, *super().cautions(fit)]

    def with_runs_merged(self) -> Self:
        """Merge a class's levels that no other class separates, which ranks cannot tell apart."""
        if self.row_levels is not None:
            return self
        pooled, levels, weights = np.sort(np.concatenate(self.table.levels)), [], []
        for own, counts in zip(self.table.levels, self.table.weights, strict=True):
            first, past = np.searchsorted(pooled, own), np.searchsorted(pooled, own, "right")
            starts = np.flatnonzero(np.append(True, past[1:] - first[:-1] > 2))
            levels.append(own[starts])
            weights.append(np.add.reduceat(counts, starts))
        return replace(self, table=ScoreTable(levels, weights), sampling=IndependentCases(weights))

    def _zero_variance(self, fit: Linearised) -> Note | None:
        if fit.standard_error > 0:
            return None
        if len(self.table.pooled_levels) == 1:
            cause = "All scores are equal"
        elif fit.value >= fit.maximum * (1 - 1e-14):
            cause = "The classes are perfectly separated"
        elif fit.value == 0:
            cause = "No choice of cases counts as in order"
        else:
            cause = "Within each class, all cases or clusters are placed alike"
        return Note(
            "zero_variance",
            f"{cause}, so the standard error is 0 and understates the uncertainty. "
            "The default interval allows for this.",
            DegenerateDataWarning,
        )


def _rows_on_levels(sample: Sample, code: int, levels: Floats) -> tuple[Indices, Indices]:
    rows = np.flatnonzero(sample.cases.codes == code)
    return rows, levels.searchsorted(sample.keys[rows])
