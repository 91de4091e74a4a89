"""The accuracy table of a set of thresholds."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

from ordinalstats import _display
from ordinalstats._analysis import as_setting, records_analysis
from ordinalstats._docstrings import shared_docs
from ordinalstats._inputs import (
    as_prevalences,
    check_choice,
    class_position,
    preview,
)
from ordinalstats._notes import Note, announce
from ordinalstats._results import Result
from ordinalstats._typing import Array, Direction, Floats
from ordinalstats.errors import DegenerateDataError, InputError
from ordinalstats.estimates._api import (
    Estimate,
    EstimateTable,
    Intervals,
    boundary_position,
    named_rows,
    positive_classes,
    printed_table,
    row_names,
    stacked,
)
from ordinalstats.questions.accuracy._calls import Calls
from ordinalstats.questions.accuracy._counted import calls_of
from ordinalstats.questions.accuracy._grades import grade_rule
from ordinalstats.questions.accuracy._measures import (
    KAPPA_POWERS,
    OVERALL_MEASURES,
    TWO_CLASS_MEASURES,
    overall_measures,
    two_class_measures,
)
from ordinalstats.questions.accuracy._rows import (
    methods_of,
    replacement_note,
    row_notes,
    with_methods,
)
from ordinalstats.questions.accuracy._tables import RowsByTable, tables_of
from ordinalstats.roc._api import OnThreshold, ThresholdRule
from ordinalstats.sources._api import Source

if TYPE_CHECKING:
    import pandas as pd

KappaWeights: TypeAlias = Literal["quadratic", "linear"]
_INDEXES = {
    "boundaries": ["boundary", "measure"],
    "classes": ["class", "measure"],
    "overall": ["measure"],
}


@shared_docs
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Accuracy(Result):
    """The diagnostic accuracy of a set of thresholds, from `accuracy` or `Cutpoints.accuracy`.

    The three tables of measures have the columns ``estimate``, ``standard_error``, ``low`` and
    ``high``, of which the last two are confidence limits. For chosen cut-points these are corrected
    for optimism, and a column ``apparent`` has the values in the sample.

    Attributes
    ----------
    confusion : pandas.DataFrame
        The number of cases, by true class (rows) and assigned class (columns). Sampling weights
        play no part. With unverified cases the numbers are estimates, and not whole. For a model
        they are those to expect among as many cases.
    thresholds : ndarray of shape (K - 1,) or None
        The thresholds, on the marker's own scale and in class order. None for predicted classes.
    rule : mapping
        For each class, the scores that are classified as it, such as ``"2 <= score < 4"``.
    on_threshold : {"lower", "higher"}
        The class that a case gets if its score equals a threshold.
    prevalences : ndarray of shape (K,) or None
        The prevalences for which the predictive values hold. None stands for the sample's class
        proportions.
    kappa_weights : {"quadratic", "linear"}
        How kappa weights the distance between the true and the assigned class.
    confidence_level : float
        The level of each confidence interval on its own.
    intervals : {"auto", "standard"}
        Whether the intervals are this package's own, or the published ones.
    direction : {"increasing", "decreasing"}
        Whether larger or smaller scores point to higher classes.
    %(record)s

    See Also
    --------
    ordinalstats.accuracy : Make this table for stated thresholds; it gives the formulas.
    ordinalstats.Cutpoints.accuracy : Make it for thresholds chosen on the same cases.
    ordinalstats.plot.forest : Draw any of the tables of measures.

    Examples
    --------
    >>> from ordinalstats import accuracy
    >>> table = accuracy([0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 6, 4, 5, 7, 8], 3.5)
    >>> table.confusion.to_numpy().tolist()
    [[3, 1], [0, 4]]
    >>> table.overall.round(2).loc["accuracy"].to_dict()
    {'estimate': 0.88, 'standard_error': 0.12, 'low': 0.47, 'high': 1.0}
    """

    confusion: "pd.DataFrame"
    thresholds: Array | None
    rule: Mapping[Hashable, str]
    on_threshold: str
    prevalences: Floats | None
    kappa_weights: str
    confidence_level: float
    intervals: Intervals
    direction: Direction
    _estimates: Mapping[str, EstimateTable]
    _design: Mapping[str, object]
    _poolable = ("confusion", "_estimates")

    @property
    def boundaries(self) -> "pd.DataFrame":
        """The two-class measures at each boundary, indexed by boundary and measure.

        A boundary is named by its lowest positive class. The measures are "sensitivity",
        "specificity", the predictive values "ppv" and "npv", and the likelihood ratios
        "lr_positive" and "lr_negative".
        """
        return self._estimates["boundaries"].frame

    @property
    def classes(self) -> "pd.DataFrame":
        """The same measures for each class against all others, indexed by class and measure.

        A class's sensitivity here is its true class fraction.
        """
        return self._estimates["classes"].frame

    @property
    def overall(self) -> "pd.DataFrame":
        """The measures "accuracy", "mean_absolute_error" (in classes) and "weighted_kappa"."""
        return self._estimates["overall"].frame

    @records_analysis
    def estimate(
        self, measure: str, *, boundary: Hashable = None, label: Hashable = None
    ) -> Estimate:
        """Return one measure as an `Estimate`, to test it or to compare it with another.

        Parameters
        ----------
        measure : str
            One of "sensitivity", "specificity", "ppv", "npv", "lr_positive" and "lr_negative", or
            one of the overall measures "accuracy", "mean_absolute_error" and "weighted_kappa".
        boundary : label, optional
            The lowest positive class, for a row of ``boundaries``. With two classes it can be left
            out.
        label : label, optional
            The one positive class, for a row of ``classes``.

        Returns
        -------
        Estimate
            The measure. Its confidence interval is the table's, if its ``method`` is the
            table's ``intervals``.

        Raises
        ------
        InputError
            If the measure or the class is unknown. Also if an overall measure is given a class, or
            another measure is not given exactly one of ``boundary`` and ``label``.
        DegenerateDataError
            If the measure is 0/0 in this sample.

        Examples
        --------
        >>> from ordinalstats import accuracy
        >>> table = accuracy([0] * 50 + [1] * 50, range(100), 51.5)
        >>> sensitivity = table.estimate("sensitivity")
        >>> sensitivity.estimate, round(sensitivity.pvalue_against(0.8, alternative="greater"), 4)
        (0.96, 0.0013)
        """
        names = TWO_CLASS_MEASURES | OVERALL_MEASURES
        check_choice("measure", measure, names)
        name, named = names[measure], (boundary is not None) + (label is not None)
        if measure in OVERALL_MEASURES:
            if named:
                raise InputError(f"{measure} is of all classes, and takes no boundary or label.")
            fit = self._estimates["overall"].fits[measure]
            name += f" ({self.kappa_weights})" if measure == "weighted_kappa" else ""
        elif named == 2 or (not named and len(self.order) > 2):
            raise InputError(f"{measure} needs either boundary= or label=.")
        elif label is None:
            k = boundary_position(self.order, boundary)
            fit = self._estimates["boundaries"].fits[self.order[k], measure]
            name += f" for class {positive_classes(self.order, self.order[k])}"
        else:
            k = class_position(self.order, label)
            fit, name = self._estimates["classes"].fits[label, measure], f"{name} for class {label}"
        if np.isnan(fit.value):
            raise DegenerateDataError(f"{name} is undefined: it is 0/0, or could not be pooled.")
        return Estimate._of(
            replace(fit, name=name, estimand=name, own_description=self._design),
            variance=self._estimates["overall"].variance,
            direction=self.direction,
            notes=row_notes(self.notes, "apparent" in self.overall),
            **self._record_of(self.order),
        )

    def to_frame(self) -> "pd.DataFrame":
        """Return the three tables of measures as one.

        Returns
        -------
        pandas.DataFrame
            A row for each measure. The columns are ``table`` ("boundaries", "classes" or
            "overall"), ``class``, ``measure``, and then those of the tables. With standard
            intervals, ``method`` names each row's, which is "auto" where it has no standard one.

        Examples
        --------
        >>> from ordinalstats import accuracy
        >>> accuracy([0, 0, 1, 1], [1, 3, 2, 4], 2.5).to_frame().head(2).round(3)
                table class      measure  estimate  standard_error    low   high
        0  boundaries     1  sensitivity       0.5             0.5  0.013  0.987
        1  boundaries     1  specificity       0.5             0.5  0.013  0.987
        """
        tables = {name: table.frame for name, table in self._estimates.items()}
        frame = stacked(tables, ["class", "measure"])
        if self.intervals == "standard":
            frame["method"] = methods_of(*self._estimates.values())
        return frame

    def _title(self) -> str:
        if "apparent" in self.overall:
            return "Accuracy of chosen cut-points, corrected for optimism"
        how = "of predicted classes" if self.thresholds is None else "at stated thresholds"
        return f"Accuracy {how}"

    def _details(self) -> dict[str, object]:
        details: dict[str, object] = {}
        names = _display.class_names(self.order)
        if len(names) == 2:
            details["positive class"] = names[1]
        if self.prevalences is not None:
            details["prevalences"] = ", ".join(map(_display.number, self.prevalences))
        return {**details, "kappa weights": self.kappa_weights, **self._design}

    def _tables(self) -> list[list[list[str]]]:
        names = _display.class_names(self.order)
        by_call = zip(names, self.rule.values(), self.confusion.to_numpy().T, strict=True)
        calls = [["classified as", "when", *(f"truly {name}" for name in names)]]
        calls += [[name, rule, *map(str, cases.round(1))] for name, rule, cases in by_call]
        if self.thresholds is None:
            calls = [[name, *cases] for name, _, *cases in calls]
        rows = named_rows(self.order, self.boundaries, self.overall)
        lines = printed_table("measure", rows, self.confidence_level)
        if self.intervals == "standard":
            printed = self._estimates["boundaries"], self._estimates["overall"]
            lines = with_methods(lines, methods_of(*printed))
        return [calls, lines]


def accuracy_at(
    source: Source, thresholds: Any, on_threshold: OnThreshold, **options: Any
) -> Accuracy:
    """Tabulate thresholds that were stated in advance; ``options`` are those of `accuracy_of`."""
    if thresholds is None:
        rule = grade_rule(source, on_threshold)
    else:
        given = source.sample.scale, len(source.order), source.observed
        rule = ThresholdRule.given(thresholds, on_threshold, *given, must_state=True)
    calls = calls_of(source, rule)
    notes = [*rule.notes, source.scarcity, source.reversal(), calls.note]
    result = accuracy_of(calls, [*source.notes, *notes], **options)
    announce(note for note in notes if note not in source.notes)
    return result


def accuracy_of(
    calls: Calls,
    notes: Sequence[Note | None],
    *,
    prevalences: Any,
    kappa_weights: str,
    confidence_level: float,
    intervals: Intervals,
    optimism: Sequence[Floats] = (),
) -> Accuracy:
    """Tabulate calls, with any optimism as `tables_of` takes it."""
    import pandas as pd

    source, rule, order = calls.source, calls.rule, calls.source.order
    check_choice("kappa_weights", kappa_weights, KAPPA_POWERS)
    shares = None if prevalences is None else as_prevalences(prevalences, order)
    fit_all = partial(_fit_all, prevalences=shares, kappa_weights=kappa_weights)
    tables = tables_of(calls, fit_all, _INDEXES, optimism, confidence_level, intervals)
    true, called = (pd.Index(order, name=name, tupleize_cols=False) for name in ("true", "called"))
    thresholds: Array | None = rule.thresholds
    conditions = rule.conditions()
    if rule.is_of_grades:
        thresholds, conditions = None, [f"graded {name}" for name in _display.class_names(order)]
    return Accuracy(
        confusion=pd.DataFrame(calls.counts, index=true, columns=called),
        thresholds=thresholds,
        rule=dict(zip(order, conditions, strict=True)),
        on_threshold=rule.on_threshold,
        prevalences=shares,
        kappa_weights=kappa_weights,
        confidence_level=float(confidence_level),
        intervals=intervals,
        direction=rule.scale.direction,
        **source.sample.cases.record(
            *notes,
            calls.note,
            _never_called(calls),
            _about_proportions(calls, shares),
            _without_standard(tables, order),
        ),
        _analysis={"thresholds": as_setting(thresholds)},  # The data may have chosen them.
        _estimates=tables,
        _design={**source.description, **source.design.description},
    )


def _fit_all(calls: Calls, prevalences: Floats | None, kappa_weights: str) -> RowsByTable:
    order, positions = calls.source.order, np.arange(len(calls.observed))
    splits = {
        "boundaries": {order[k]: positions >= k for k in positions[1:]},
        "classes": {order[k]: positions == k for k in positions},
    }
    fits: RowsByTable = {
        name: {
            (label, measure): fit
            for label, is_positive in sides.items()
            for measure, fit in two_class_measures(
                calls, is_positive, is_positive, prevalences
            ).items()
        }
        for name, sides in splits.items()
    }
    return {**fits, "overall": overall_measures(calls, kappa_weights)}


def _without_standard(
    tables: Mapping[str, EstimateTable], order: Sequence[Hashable]
) -> Note | None:
    """Name the rows that were asked for a standard interval, and have none."""
    if tables["overall"].intervals != "standard":
        return None
    names = row_names(tables["boundaries"].frame, order)
    names += [f"class {label}: {measure}" for label, measure in tables["classes"].fits]
    return replacement_note([*names, *tables["overall"].fits], methods_of(*tables.values()))


def _never_called(calls: Calls) -> Note | None:
    never = [k for k, n in zip(calls.source.order, calls.counts.sum(axis=0), strict=True) if not n]
    if not never:
        return None
    return Note(
        "undefined_measure",
        f"No case is classified as {preview(never)}, so that class's predictive value and "
        "likelihood ratio are 0/0: they have no estimate, and their confidence interval is the "
        "whole range.",
    )


def _about_proportions(calls: Calls, prevalences: Floats | None) -> Note:
    totals = calls.observed.sum(axis=1)
    proportions = ", ".join(_display.number(each, 3) for each in totals / totals.sum())
    in_sample = f"{calls.source.prevalences_name} ({proportions})"
    if len(totals) > 2:
        others = "overall measures and rates that pool classes"
        affected = f"Predictive values, {others}"
    else:
        others = "overall measures"
        affected = f"Predictive values and {others}"
    if prevalences is None:
        return Note(
            "sample_shares",
            f"{affected} hold only for {in_sample}.",
            python="Pass prevalences for another population's predictive values.",
        )
    return Note(
        "stated_prevalences",
        f"Predictive values hold for the stated prevalences, but {others} for {in_sample}.",
    )
