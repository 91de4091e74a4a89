"""The table of true class by called class that thresholds make of any source."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ordinalstats._inputs import mention
from ordinalstats._notes import Note
from ordinalstats._typing import Array, Floats, Indices, Mask
from ordinalstats.design._api import Draw, Influence, VarianceModel, sum_by_group
from ordinalstats.errors import DegenerateDataWarning
from ordinalstats.estimates._api import ClassFraction, FractionLimits, Linearised, Recomputation
from ordinalstats.questions.accuracy._rows import Row
from ordinalstats.roc._api import ThresholdRule
from ordinalstats.sources._api import Source


@dataclass(frozen=True, kw_only=True, eq=False)
class Calls:
    """The table, with a row for each class. The measures ask it for means over cells alone."""

    source: Source
    rule: ThresholdRule
    names: Sequence[Hashable]  # Of the calls, which need not be the classes.
    is_right: Mask  # One cell of each class.
    optimism: Floats | None = None  # By how much the share of class i called j is overstated.
    class_factors: Floats | float = 1.0  # A column, by which each class is weighed further.

    @cached_property
    def counts(self) -> Array:
        """Return the estimated number of cases in each cell."""
        return self._by_cell(self.source.case_counts(), self._called).clip(0)

    @cached_property
    def observed(self) -> Floats:
        """Return the weight in each cell, where that is positive."""
        return self._signed.clip(0) * self.class_factors

    @cached_property
    def masses(self) -> Floats:
        """Return the weight in each cell, corrected for optimism. Classes keep their totals."""
        if self.optimism is None:
            return self.observed
        totals = self.observed.sum(axis=1, keepdims=True)
        # A class that the thresholds never call is not called on new cases either.
        rates = np.clip(self.observed / totals - self.optimism, 0, 1) * self.observed.any(axis=0)
        right = rates * self.is_right
        wrong = rates - right
        room = 1 - right.sum(axis=1, keepdims=True)
        rates = right + wrong * room / np.maximum(wrong.sum(axis=1, keepdims=True), 1e-300)
        return totals * rates / rates.sum(axis=1, keepdims=True)

    @property
    def note(self) -> Note | None:
        """Name the cells whose weight came out negative."""
        order = self.source.order
        cells = [(order[k], self.names[j]) for k, j in np.argwhere(self._signed < -1e-9)]
        finding = (
            f"Negative weights of the correction put the {mention('cell', cells)} of true and "
            "assigned class below 0. Each is taken as 0, so that every measure lies in its range."
        )
        return Note("negative_cells", finding, DegenerateDataWarning) if cells else None

    def mean(self, values: Floats, among: Mask) -> dict[str, Any]:
        """Return the fields of a `Linearised` for the mean of the cells' values, over some."""
        total, source = self.observed[among].sum(), self.source
        value = (self.observed * values)[among].sum() / total
        slopes = (values - value) * among * self.class_factors * source.laws.sizes[:, None] / total
        design, influence = source.mean_influence(self._by_level(slopes), self._by_level(among))
        again = Recomputation(source.resampling, partial(self._resampled, values, among, value))
        return {
            "value": value,
            "design": design,
            "influence": influence,
            "recomputation": again,
            "obstacle": None,
        }

    def share(self, hits: Mask, among: Mask, value: float) -> Row:
        """Estimate the share of hits among some cells, with limits about the given value."""
        fields = self.mean(hits.astype(float), among)
        fit = replace(Row(is_share=True, **fields), value=value)
        fraction = ClassFraction(min(fields["value"], 1), fit.uncertainty, self._size(fit, among))
        return replace(fit, own_limits=self.source.limits(fit) or FractionLimits(fraction, value))

    def side_by_side(
        self, true: Mask, first: Linearised, second: Linearised
    ) -> tuple[VarianceModel, Influence, Influence]:
        """Put the influences on means over the true cells and over the others in one design."""
        joined = first.design.joined(
            [first.design, second.design], [first.influence, second.influence]
        )
        assert joined
        return joined[0], joined[1][0], joined[1][1]

    def at_prevalences(self, prevalences: Floats) -> "Calls":
        """Weigh the classes so that they have these shares."""
        factors = (prevalences / self.observed.sum(axis=1))[:, None]
        return replace(self, class_factors=self.class_factors * factors)

    @cached_property
    def _called(self) -> list[Indices]:
        return self.source.laws.classify(self.rule)

    @cached_property
    def _signed(self) -> Floats:
        return self._by_cell(self.source.laws.signed.weights, self._called)

    def _by_level(self, cells: Array) -> list[Array]:
        return [row[at] for row, at in zip(cells, self._called, strict=True)]

    def _size(self, fit: Linearised, among: Mask) -> float:
        """Return what a mean's cases would be worth at best: if all were seen, and independent."""
        share = self.observed[among].sum() / self.observed.sum()
        return max(share * self.source.resampling.effective_cases.sum(), 1)

    def _resampled(self, values: Floats, among: Mask, value: float, draw: Draw) -> Floats:
        tables = [
            self._by_cell(laws.signed.weights, laws.classify(self.rule)).reshape(-1, *among.shape)
            for laws in self.source.resampled(draw)
        ]
        masses = (np.concatenate(tables).clip(0) * self.class_factors)[:, among]
        totals = masses.sum(axis=1)
        kept = np.full(len(totals), value)
        return np.divide(masses @ values[among], totals, out=kept, where=totals > 0)

    def _by_cell(self, weights: Sequence[Floats], called: Sequence[Indices]) -> Floats:
        pairs = zip(weights, called, strict=True)
        return np.stack([sum_by_group(own, at, len(self.names)) for own, at in pairs], axis=-2)
