"""A row of an accuracy table, and the published interval that it can have in place of ours."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ordinalstats._docstrings import shared_docs as common
from ordinalstats._inputs import preview
from ordinalstats._notes import Note, Notes, records
from ordinalstats.design._api import IndependentCases
from ordinalstats.estimates._api import (
    EstimateTable,
    Intervals,
    Linearised,
    PublishedLimits,
    StandardLimits,
    WidestLimits,
    WilsonLimits,
)

shared_docs = common.extended(
    thresholds_or_grades="""
        thresholds : array_like of shape (K - 1,), optional
            The thresholds between the K classes, on the marker's own scale. They are in class
            order, so they fall if ``direction`` is "decreasing". Choose them without these data.
            Without thresholds, the scores are predicted classes, such as a grader's or a model's.
        """,
    accuracy_intervals="""
        intervals : {"auto", "standard"}, default "auto"
            Whether to give this package's intervals, or the published ones that
            :doc:`/studies/standard-methods` lists. Those are narrower in small samples, and cover
            less often there. Where one is undefined or has no width, the "auto" interval is given,
            and a note says so.
        """,
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Row(Linearised):
    """A measure of a table of calls."""

    name: str = ""  # The table that holds it gives it its name.
    estimand: str = ""
    is_share: bool = False
    has_empty_cell: bool = False  # That leaves a ratio's logarithm without a standard error.
    intervals: Intervals = "auto"  # Of its table, whose standard errors must go with them.

    @cached_property
    def standard_error(self) -> float:
        """Return the standard error that goes with the table's intervals."""
        if self.intervals == "standard" and self._is_plain and np.isfinite(self.value):
            return self._multinomial_error
        return super().standard_error

    @cached_property
    def standard_limits(self) -> PublishedLimits | None:
        """Return the published interval; None where it is undefined, or would have no width."""
        if np.isnan(self.value) or self.has_empty_cell:
            return None
        if self.is_share and self._is_plain:
            return WilsonLimits(self.value, float(self.uncertainty.effective_sizes[0]))
        limits = super().standard_limits
        if isinstance(limits, StandardLimits) and self._is_plain:
            return replace(limits, standard_error=self._multinomial_error, design_degrees=np.inf)
        return limits

    @property
    def _is_plain(self) -> bool:
        """Tell whether it rests on counts alone, though stated prevalences may weigh them."""
        design = self.design
        return isinstance(design, IndependentCases) and bool(
            design.origin and design.origin.is_simple
        )

    @property
    def _multinomial_error(self) -> float:
        """Divide by n, as the published formulas for counts do, and not by n - 1."""
        assert isinstance(self.design, IndependentCases)
        parts = zip(self.influence, self.design.case_shares, self.design.counts, strict=True)
        return float(np.sqrt(sum((x * share) ** 2 @ counts for x, share, counts in parts)))


def widest(versions: Sequence[Row]) -> Row:
    """Return the first of several corrections for optimism, with limits that hold for all."""
    limits = WidestLimits([fit.default_limits for fit in versions])
    # Resampling at fixed thresholds would bring the optimism back.
    return replace(versions[0], own_limits=limits, recomputation=None)


def table_of(
    rows: Mapping[Any, Row], names: Sequence[str], level: float, intervals: Intervals, **more: Any
) -> EstimateTable:
    """Tabulate rows with the intervals that were asked for."""
    if intervals == "standard":
        rows = {key: replace(row, intervals=intervals) for key, row in rows.items()}
    return EstimateTable(rows, names, level, intervals=intervals, **more)


def methods_of(*tables: EstimateTable) -> list[str]:
    """Name the method of each row of tables that were asked for standard intervals."""
    found = (fit.standard_limits for table in tables for fit in table.fits.values())
    return [limits.name if limits else "auto" for limits in found]


def with_methods(lines: list[list[str]], methods: Sequence[str]) -> list[list[str]]:
    """Add a column of methods to a printed table."""
    return [[*line, method] for line, method in zip(lines, ["method", *methods], strict=True)]


def replacement_note(names: Sequence[str], methods: Sequence[str]) -> Note | None:
    """Name the rows that have no standard interval."""
    lacking = [name for name, method in zip(names, methods, strict=True) if method == "auto"]
    finding = (
        f"The standard interval of {preview(list(dict.fromkeys(lacking)), 8)} is undefined or has "
        'no width, so the "auto" interval is given instead.'
    )
    return Note("interval_replaced", finding) if lacking else None


def row_notes(notes: Sequence[str], are_chosen: bool) -> Notes:
    """Return the notes of one row of a table, which may go on into a comparison."""
    finding = (
        "The thresholds were chosen on these data, and the value is that of this very rule. A "
        "difference from another rule does not show that one marker is better, as equally good "
        "markers get rules that differ by chance. To compare markers, compare their partial AUCs."
    )
    return Notes([*records(notes), Note("chosen_thresholds", finding) if are_chosen else None])
