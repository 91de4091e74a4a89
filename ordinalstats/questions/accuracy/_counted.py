"""The calls of a plain sample, where a share is conditional on the cases that it is among.

That makes a share of independent cases exactly binomial.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from ordinalstats._inputs import Cases, rescaled
from ordinalstats._notes import Note
from ordinalstats._typing import Array, Floats, Indices, Mask
from ordinalstats.design._api import (
    Design,
    IndependentCases,
    Influence,
    VarianceModel,
    WeightedCases,
    design_of,
)
from ordinalstats.errors import DegenerateDataWarning
from ordinalstats.estimates._api import Linearised, mean_fields
from ordinalstats.questions.accuracy._calls import Calls
from ordinalstats.roc._api import ThresholdRule
from ordinalstats.sources._api import SampleSource, Source


@dataclass(frozen=True, kw_only=True, eq=False)
class CountedCalls(Calls):
    """Each case in one cell of the table."""

    cases: Cases
    cells: Indices

    @cached_property
    def counts(self) -> Array:
        """Return the number of cases in each cell."""
        return self._tally(self.cases.counts).astype(np.int64)

    def mean(self, values: Floats, among: Mask) -> dict[str, Any]:
        """Return the fields of a `Linearised` for the mean of the cells' values, over some."""
        design, (cells,) = self._design_among(among)
        fields = mean_fields(values.ravel()[cells].astype(float), design)
        return {**fields, "obstacle": _obstacle(design)}

    def side_by_side(
        self, true: Mask, first: Linearised, second: Linearised
    ) -> tuple[VarianceModel, Influence, Influence]:
        """Put the influences on means over the true cells and over the others in one design."""
        (a,), (b,) = first.influence, second.influence
        return self._design(true, ~true)[0], [a, 0 * b], [0 * a, b]

    def at_prevalences(self, prevalences: Floats) -> Self:
        """Weigh the classes so that they have these shares."""
        factors = (prevalences / self.observed.sum(axis=1))[:, None]
        if self.cases.is_simple:
            return replace(self, class_factors=self.class_factors * factors)
        weights = factors[self.cases.codes, 0]
        if self.cases.sample_weight is not None:
            weights = weights * self.cases.sample_weight
        return replace(self, cases=replace(self.cases, sample_weight=rescaled(weights)))

    @cached_property
    def _signed(self) -> Floats:
        return self._tally(self.cases.weights)

    def _size(self, fit: Linearised, among: Mask) -> float:
        assert isinstance(fit.design, Design)
        return float(fit.design.effective_cases[0])

    def _design_among(self, among: Mask) -> tuple[Design, list[Indices]]:
        """Return the design of one group of cells, which knows how heavy a missed case may be."""
        if (key := among.tobytes()) in self._designs:
            return self._designs[key]
        if self.cases.sample_weight is None:
            return self._designs.setdefault(key, self._design(among))
        groups = [np.flatnonzero(among.ravel()[self.cells])]
        # Whole classes can lack a weight that the others show. Cases with one call cannot: the
        # weights that they lack may belong to other scores.
        if (among == among[:, :1]).all():
            groups += self.cases.rows_by_class
        scores = [self.source.sample.keys[rows] for rows in groups]
        design = design_of(self.cases, groups).with_scores(scores).select([0])
        return self._designs.setdefault(key, (design, [self.cells[groups[0]]]))

    @cached_property
    def _designs(self) -> dict[bytes, tuple[Design, list[Indices]]]:
        return {}

    def _design(self, *groups: Mask) -> tuple[Design, list[Indices]]:
        """Return the design of some groups of cells, and the cell of each of its rows."""
        if not self.cases.is_simple:
            rows = [np.flatnonzero(group.ravel()[self.cells]) for group in groups]
            return design_of(self.cases, rows), [self.cells[own] for own in rows]
        cells = [np.flatnonzero(group & (self.counts > 0)) for group in groups]
        counts = [self.counts.ravel()[own].astype(float) for own in cells]
        members = [partial(_rows_in_cells, self.cells, own) for own in cells]
        design = IndependentCases(counts)
        if np.ndim(self.class_factors):
            factors = rescaled(np.ravel(self.class_factors))
            design = WeightedCases(
                counts, weights=[factors[own // len(self.names)] for own in cells]
            )
        return replace(design, origin=self.cases, members=members), cells

    def _tally(self, weights: Floats | None) -> Floats:
        totals = np.bincount(self.cells, weights, self.is_right.size)
        return totals.astype(float).reshape(self.is_right.shape)


def calls_of(
    source: Source, rule: ThresholdRule, names: Sequence[str] = (), is_right: Mask | None = None
) -> Calls:
    """Tabulate a rule's calls. Unless they are named, they are the classes."""
    layout: dict[str, Any] = {
        "rule": rule,
        "names": names or source.order,
        "is_right": np.eye(len(source.order), dtype=bool) if is_right is None else is_right,
    }
    if not isinstance(source, SampleSource):
        return Calls(source=source.with_prevalences().cut_at(rule.keys), **layout)
    cases, called = source.sample.cases, rule.classify(source.sample.keys)
    cells = cases.codes.astype(np.intp) * len(layout["names"]) + called
    return CountedCalls(source=source, cases=cases, cells=cells, **layout)


def _rows_in_cells(cells: Indices, wanted: Indices) -> tuple[Indices, Indices]:
    rows = np.flatnonzero(np.isin(cells, wanted))
    return rows, wanted.searchsorted(cells[rows])


def _obstacle(design: Design) -> Note | None:
    if design.n_units.min() >= 2:
        return None
    finding = f"There is no standard error: the measure rests on one {design.unit_name}."
    return Note("no_standard_error", finding, DegenerateDataWarning)
