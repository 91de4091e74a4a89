"""A grey zone and its accuracy."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ordinalstats import _display
from ordinalstats._analysis import records_analysis
from ordinalstats._docstrings import shared_docs
from ordinalstats._inputs import check_choice
from ordinalstats._results import Result
from ordinalstats._typing import Array, Direction, Floats
from ordinalstats.errors import DegenerateDataError
from ordinalstats.estimates._api import (
    Estimate,
    EstimateTable,
    Intervals,
    named_rows,
    positive_classes,
    printed_table,
)
from ordinalstats.questions.accuracy._rows import methods_of, row_notes, with_methods
from ordinalstats.roc._api import ThresholdRule

if TYPE_CHECKING:
    import pandas as pd


@shared_docs
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class GreyZone(Result):
    """A rule-out and a rule-in threshold with their accuracy, from `VUSEstimate.grey_zone`.

    Attributes
    ----------
    thresholds : ndarray of shape (2,)
        The rule-out threshold and then the rule-in one, on the marker's own scale. So they fall
        for a decreasing marker. They are equal if there is no zone.
    rule : mapping
        The scores that are "ruled out", "undecided" and "ruled in".
    boundary : hashable
        The lowest class that counts as positive.
    confusion : pandas.DataFrame
        The number of cases, by true class (rows) and by those three calls (columns).
    floors : mapping or None
        The least "sensitivity" and "specificity" for which the thresholds were chosen, unless they
        were stated.
    prevalences : ndarray of shape (K,) or None
        The prevalences for which the measures hold. None stands for the sample's class proportions.
    confidence_level : float
        The level of each confidence interval on its own.
    intervals : {"auto", "standard"}
        Whether the intervals are this package's own, or the published ones.
    direction : {"increasing", "decreasing"}
        Whether larger or smaller scores point to higher classes.
    %(record)s

    See Also
    --------
    ordinalstats.VUSEstimate.grey_zone : Make one.
    ordinalstats.plot.roc_curves : Mark its thresholds on the ROC curve.

    Examples
    --------
    >>> from ordinalstats import vus
    >>> marker = vus([0, 0, 0, 1, 1, 1], [1, 2, 3] * 2, counts=[70, 25, 5, 4, 16, 30])
    >>> zone = marker.grey_zone(thresholds=(1.5, 2.5))
    >>> zone.to_frame().loc[["undecided", "rule_out_npv", "rule_in_ppv"]].round(3)
                  estimate  standard_error    low   high
    measure
    undecided        0.273           0.037  0.204  0.352
    rule_out_npv     0.946           0.026  0.867  0.985
    rule_in_ppv      0.857           0.060  0.697  0.952
    >>> round(zone.estimate("decided_accuracy").estimate, 3)
    0.917
    """

    thresholds: Array
    rule: Mapping[str, str]
    boundary: Hashable
    confusion: "pd.DataFrame"
    floors: Mapping[str, float] | None
    prevalences: Floats | None
    confidence_level: float
    intervals: Intervals
    direction: Direction
    _rule: ThresholdRule
    _estimates: EstimateTable
    _design: Mapping[str, object]
    _poolable = ("confusion", "_estimates")

    @records_analysis
    def estimate(self, measure: str) -> Estimate:
        """Return one measure as an `Estimate`, to test it or to compare it with another.

        Parameters
        ----------
        measure : str
            The name of a row of `GreyZone.to_frame`.

        Returns
        -------
        Estimate
            The measure.

        Raises
        ------
        InputError
            If the measure is unknown.
        DegenerateDataError
            If the measure is 0/0 in this sample.
        """
        check_choice("measure", measure, self._estimates.fits)
        fit, positive = self._estimates.fits[measure], positive_classes(self.order, self.boundary)
        name = f"Grey zone for class {positive}: {measure}"
        if np.isnan(fit.value):
            raise DegenerateDataError(f"{name} is undefined: it is 0/0, or could not be pooled.")
        return Estimate._of(
            replace(fit, name=name, estimand=name, own_description=self._design),
            variance=self._estimates.variance,
            direction=self.direction,
            notes=row_notes(self.notes, self.floors is not None),
            **self._record_of(self.order),
        )

    def to_frame(self) -> "pd.DataFrame":
        """Return the measures with their confidence intervals.

        Returns
        -------
        pandas.DataFrame
            The columns ``estimate``, ``standard_error``, ``low`` and ``high``. For chosen
            thresholds these are corrected for optimism, and ``apparent`` has the sample's values.
            With standard intervals, ``method`` names each row's. The rows are:

            - "undecided", the share of all cases in the zone, and "undecided_negative" and
              "undecided_positive", that of each side's cases;
            - "rule_out_sensitivity", "rule_out_specificity", "rule_out_npv" and
              "rule_out_lr_negative", of the rule-out threshold alone;
            - "rule_in_sensitivity", "rule_in_specificity", "rule_in_ppv" and "rule_in_lr_positive",
              of the rule-in threshold alone;
            - "decided_accuracy", "decided_sensitivity" and "decided_specificity", among the cases
              outside the zone.
        """
        frame, is_standard = self._estimates.frame, self.intervals == "standard"
        return frame.assign(method=methods_of(self._estimates)) if is_standard else frame.copy()

    def _title(self) -> str:
        how = "at stated thresholds" if self.floors is None else "chosen, corrected for optimism"
        return f"Grey zone for class {positive_classes(self.order, self.boundary)} ({how})"

    def _details(self) -> dict[str, object]:
        details: dict[str, object] = {}
        if self.floors:
            details["floors"] = ", ".join(f"{name} {x:g}" for name, x in self.floors.items())
        if self.prevalences is not None:
            details["prevalences"] = ", ".join(map(_display.number, self.prevalences))
        return {**details, **self._design}

    def _tables(self) -> list[list[list[str]]]:
        calls = [["call", "when", *(f"truly {name}" for name in _display.class_names(self.order))]]
        by_call = zip(self.rule.items(), self.confusion.to_numpy().T, strict=True)
        calls += [[*rule, *map(str, cases.round(1))] for rule, cases in by_call]
        rows = named_rows(self.order, self._estimates.frame)
        lines = printed_table("measure", rows, self.confidence_level)
        if self.intervals == "standard":
            lines = with_methods(lines, methods_of(self._estimates))
        return [calls, lines]
