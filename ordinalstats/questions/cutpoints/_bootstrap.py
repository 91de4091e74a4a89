"""The uncertainty of chosen thresholds, and their rates without optimism."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise
from typing import TYPE_CHECKING

import numpy as np

from ordinalstats import _display
from ordinalstats._docstrings import shared_docs
from ordinalstats._inputs import preview
from ordinalstats._notes import Note, Notes, records
from ordinalstats._results import Result
from ordinalstats._typing import Array, Floats, Mask
from ordinalstats.estimates._api import COLUMNS, EstimateTable, Intervals, printed_table, stacked
from ordinalstats.questions.accuracy._calls import Calls
from ordinalstats.questions.accuracy._rows import (
    methods_of,
    replacement_note,
    table_of,
    widest,
    with_methods,
)
from ordinalstats.questions.cutpoints._repeat import FULL_OPTIMISM
from ordinalstats.questions.cutpoints._resampling import RepeatedSearch
from ordinalstats.questions.cutpoints._search import CRITERIA
from ordinalstats.roc._api import ThresholdRule, write_intervals

if TYPE_CHECKING:
    import pandas as pd


@shared_docs
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CutpointBootstrap(Result):
    """Confidence intervals for cut-points, and their true class fractions on new cases.

    `Cutpoints.bootstrap` returns it. Each interval has the stated level on its own.

    Attributes
    ----------
    threshold_intervals : ndarray of shape (K - 1, 2)
        Confidence intervals for the population's best thresholds, smaller value first. They are
        percentile intervals, which by default are widened as `Cutpoints.bootstrap` describes.
        An infinite limit means that the data do not bound the threshold on that side.
    corrected_value : float
        The value of the criterion after the correction for optimism.
    criterion : str
        The criterion by which the thresholds were chosen.
    confidence_level : float
        The level of each interval.
    intervals : {"auto", "standard"}
        Whether the intervals are this package's own, or the published ones.
    n_resamples : int
        The number of resamples.
    %(record)s

    See Also
    --------
    ordinalstats.Cutpoints.bootstrap : Make this result; it gives the formulas.
    ordinalstats.Cutpoints.accuracy : Corrected predictive values, likelihood ratios and kappa.

    Examples
    --------
    >>> import ordinalstats as ost
    >>> X, y = ost.models.Gaussian([0, 1.5, 3], 1).sample([60, 60, 60], rng=0)
    >>> resampled = ost.cutpoints(y, X).bootstrap(rng=0)
    >>> resampled.threshold_intervals.round(2).tolist()
    [[0.63, 1.52], [1.83, 3.14]]
    >>> resampled.to_frame().round(2)
            table class  estimate  standard_error   low  high
    0  thresholds     2      1.24            0.21  0.63  1.52
    1  thresholds     3      2.22            0.23  1.83  3.14
    2   fractions     1      0.90            0.04  0.79  0.96
    3   fractions     2      0.37            0.06  0.23  0.50
    4   fractions     3      0.85            0.04  0.72  0.93
    """

    threshold_intervals: Array
    corrected_value: float
    criterion: str
    confidence_level: float
    intervals: Intervals
    n_resamples: int
    _rule: ThresholdRule
    _errors: Floats
    _fractions: EstimateTable
    _texts: Sequence[str]  # The thresholds' intervals in print.
    _methods: Sequence[str]  # Of standard intervals: the thresholds, and then the fractions.

    @property
    def corrected_fractions(self) -> Floats:
        """The true class fractions to expect of the chosen thresholds on new cases.

        They are the sample's, less the optimism: the mean amount by which a resample's thresholds
        do better on that resample than on the sample.
        """
        return self._fractions.frame["estimate"].to_numpy()

    @property
    def fraction_intervals(self) -> Floats:
        """Confidence intervals for the true class fractions at the chosen thresholds, in rows.

        By default they span the intervals for the correction and for 1.5 times it.
        """
        return self._fractions.frame[["low", "high"]].to_numpy()

    def to_frame(self) -> "pd.DataFrame":
        """Return the thresholds and the corrected true class fractions as one table.

        Returns
        -------
        pandas.DataFrame
            The columns ``table`` ("thresholds" or "fractions"), ``class``, ``estimate``,
            ``standard_error``, ``low`` and ``high``. A threshold is named by the class above it.
            Its standard error is its standard deviation over the resamples, or NaN for categories.
            With standard intervals, ``method`` names each row's.
        """
        import pandas as pd

        figures = [self._rule.thresholds, self._errors, *self.threshold_intervals.T]
        above = pd.Index(self.order[1:], tupleize_cols=False)
        thresholds = pd.DataFrame(dict(zip(COLUMNS, map(np.asarray, figures), strict=True)), above)
        frame = stacked({"thresholds": thresholds, "fractions": self._fractions.frame}, ["class"])
        return frame.assign(method=self._methods) if self._methods else frame

    def _title(self) -> str:
        return "Cut-points by the bootstrap, corrected for optimism"

    def _details(self) -> dict[str, object]:
        value = _display.number(self.corrected_value)
        return {"resamples": self.n_resamples, CRITERIA[self.criterion]: value}

    def _tables(self) -> list[list[list[str]]]:
        level, names = self.confidence_level, _display.class_names(self.order)
        thresholds = zip(pairwise(names), self._rule.texts, self._texts, strict=True)
        rows = [[f"{lower} | {upper}", *texts] for (lower, upper), *texts in thresholds]
        fractions = zip(names, self._fractions.frame.itertuples(), strict=True)
        tables = [
            printed_table("threshold", [], level) + rows,
            printed_table("true class fraction", fractions, level),
        ]
        if not self._methods:
            return tables
        return list(
            map(with_methods, tables, (self._methods[: len(rows)], self._methods[len(rows) :]))
        )


def bootstrap_cutpoints(
    calls: Calls,
    repeated: RepeatedSearch,
    chosen: Result,
    confidence_level: float,
    intervals: Intervals,
) -> CutpointBootstrap:
    """Gather what resamples show of the cut-points that a result holds."""
    source, rule, order = repeated.source, calls.rule, chosen.order
    apparent = source.laws.rates(rule.keys)
    rates, least = (np.clip(apparent - x * repeated.optimism, 0, 1) for x in (1, FULL_OPTIMISM))
    true, called = np.indices(rates.shape)
    fractions = [
        widest([calls.share(called == k, true == k, float(x[k, k])) for x in (rates, least)])
        for k in range(len(order))
    ]
    keys, is_open = repeated.limits(rule.keys, confidence_level, fractions)
    table = table_of(
        dict(zip(order, fractions, strict=True)), ["class"], confidence_level, intervals
    )
    methods, replaced = [], None
    if intervals == "standard":
        plain = repeated.percentiles(confidence_level)
        has_width = plain[:, 0] < plain[:, 1]
        keys = np.where(has_width[:, None], plain, keys)
        is_open = np.where(has_width, np.isinf(plain).any(axis=1), is_open)
        methods = ["percentile" if each else "auto" for each in has_width] + methods_of(table)
        names = [f"threshold {lower} | {upper}" for lower, upper in pairwise(order)]
        replaced = replacement_note(names + [f"class {label}" for label in order], methods)
    limits, errors = rule.scale.to_scores(keys)[:, :: rule.scale.sign], repeated.key_errors
    return CutpointBootstrap(
        threshold_intervals=limits,
        corrected_value=float(repeated.search.value(rates)),
        criterion=repeated.search.criterion,
        confidence_level=confidence_level,
        intervals=intervals,
        n_resamples=len(repeated.lowest),
        notes=Notes(
            [*records(chosen.notes), source.scarcity, _unbounded(is_open, order), replaced]
        ),
        _rule=rule,
        _errors=errors if rule.scale.values is None else np.full(len(errors), np.nan),
        _fractions=table,
        _texts=write_intervals(limits, source.seen_keys, rule.scale),
        _methods=methods,
        **chosen._record_of(order),
    )


def _unbounded(is_open: Mask, order: tuple[Hashable, ...]) -> Note | None:
    """Name the thresholds whose interval reaches beyond all scores."""
    pairs = list(compress(pairwise(order), is_open))
    if not pairs:
        return None
    return Note(
        "unbounded_threshold",
        f"The data do not bound the threshold between the classes {preview(pairs)}, so a limit "
        "is infinite. At this level the best threshold may lie beyond all the scores seen, or it "
        "may be best to classify no case as some class.",
    )
