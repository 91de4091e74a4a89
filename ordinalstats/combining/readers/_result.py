"""The result of a reader study."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ordinalstats import _display
from ordinalstats._docstrings import shared_docs
from ordinalstats._inputs import Cases, preview
from ordinalstats._results import Printout, Result
from ordinalstats.combining.comparisons._comparison import Comparison
from ordinalstats.combining.readers._variance import Panel
from ordinalstats.errors import InputError
from ordinalstats.estimates._api import (
    Estimate,
    EstimateTable,
    boundary_position,
    estimate_frame,
    printed_table,
)
from ordinalstats.roc._api import mean_curve

if TYPE_CHECKING:
    import pandas as pd


@shared_docs
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ReaderStudy(Result):
    """A measure averaged over readers under each test, from `reader_study`.

    The class counts are of distinct cases, but what is dropped is counted in readings.

    Attributes
    ----------
    estimates : mapping of Estimate
        The mean over readers, by test. Without tests, its one key is "all". Its "standard" interval
        is Student's on Hillis's degrees of freedom. The default also follows the skew near the ends
        of the range, and allows for cases that the sample missed.
    results : mapping of VUSEstimate
        What `vus` gives for one reader's readings under one test, by ``(reader, test)``.
    fixed_readers : bool
        Whether the results are about these readers alone, or about readers like them.
    confidence_level : float
        The level of the confidence intervals in the tables.
    %(record)s

    See Also
    --------
    ordinalstats.reader_study : Make one; it has the formulas.
    ordinalstats.plot.readers : Draw each reader's values.
    ordinalstats.plot.roc_curves : Draw the average curves.
    ordinalstats.planning.from_readers : Plan a new study from this one.

    Examples
    --------
    Four simulated readers rate 60 cases, unaided and aided.

    >>> import numpy as np
    >>> from ordinalstats import reader_study
    >>> rng, (aided, reader, case) = np.random.default_rng(0), np.indices((2, 4, 60)).reshape(3, -1)
    >>> truth = case % 2
    >>> rating = rng.normal(truth * (1 + aided) + rng.normal(size=60)[case]).round()
    >>> study = reader_study(truth, rating, reader=reader, case=case, test=aided)
    >>> study.to_frame().head(2).round(3)
                 estimate  standard_error    low   high   n
    reader test
    0      0        0.776           0.061  0.632  0.878  60
           1        0.848           0.052  0.714  0.929  60
    >>> study.variance_components[["reader", "error", "cov2"]].round(5).to_dict()
    {'reader': 0.00037, 'error': 0.00234, 'cov2': 0.00082}
    >>> study.average_curve(1).tail(2)
        false_positive_rate  true_positive_rate
    17             0.966667            0.995833
    18             1.000000            1.000000
    """

    estimates: Mapping[Hashable, Estimate]
    results: Mapping[tuple[Hashable, Hashable], Any]
    fixed_readers: bool
    confidence_level: float
    _comparison: Comparison | None
    _by_pair: Comparison | None  # With each pair's own variance, if a pooled one does not suit.
    _answers: Mapping[tuple[Hashable, Hashable], Estimate]
    _panel: Panel
    _cases: Cases

    @property
    def comparison(self) -> Comparison:
        """The test that the tests are equal, and each pair's difference.

        Its ``pairs`` also have the column ``df``, the degrees of freedom of their t tests.
        """
        if self._comparison is None:
            raise InputError("There is one test only, so there is nothing to compare it with.")
        return self._comparison

    @property
    def variance_components(self) -> "pd.Series":
        """Obuchowski and Rockette's components of the variance of one reader's estimate.

        "reader" and "reader_by_test" are those of the readers' true values, and "error" is that
        over cases. The errors have the mean covariance "cov1" for one reader under two tests,
        "cov2" for two readers under one test, and "cov3" where both differ. These are estimates by
        moments, and can be negative. What the design cannot show is NaN, and a stand-alone test
        plays no part.
        """
        import pandas as pd

        return pd.Series(self._panel.components(), name="variance")

    def average_curve(self, test: Hashable = None, *, boundary: Hashable = None) -> "pd.DataFrame":
        """Return the mean of the readers' sensitivities at each false positive rate.

        The area under this curve is the mean of the readers' AUCs.

        Parameters
        ----------
        test : hashable, optional
            The test, unless there is one only.
        boundary : label, optional
            The lowest class that counts as positive. With two classes it can be left out.

        Returns
        -------
        pandas.DataFrame
            The vertices, in the columns false_positive_rate and true_positive_rate.

        Raises
        ------
        InputError
            If the test or the boundary is unknown.
        """
        tests = list(self.estimates)
        test = tests[0] if test is None and len(tests) == 1 else test
        if test not in tests:
            raise InputError(f"test must be one of {preview(tests)}, not {test!r}.")
        surfaces = [each.surface for (_, own), each in self.results.items() if own == test]
        order = surfaces[0].order
        curves = [x.pooled_curve(order[boundary_position(order, boundary) - 1]) for x in surfaces]
        vertices = [(x.false_positive_rate, x.true_positive_rate) for x in curves]
        return mean_curve(vertices, np.ones(len(curves)) / len(curves))

    def to_frame(self) -> "pd.DataFrame":
        """Return a table with a row for each reader and test.

        Returns
        -------
        pandas.DataFrame
            Indexed by reader and test. The columns are estimate, standard_error, low and high,
            which hold for that reader, and n, the number of cases read.
        """
        fits = {cell: each._fit for cell, each in self._answers.items()}
        sizes = np.array([sum(each.class_counts.values()) for each in self._answers.values()])
        return EstimateTable(fits, ["reader", "test"], self.confidence_level, {"n": sizes}).frame

    def _title(self) -> str:
        measure = next(iter(self._answers.values())).measure
        return f"Reader study of the {_display.measure_name(self.order, measure)}"

    def _details(self) -> dict[str, object]:
        kind = "fixed" if self.fixed_readers else "random"
        details = dict(next(iter(self.estimates.values()))._fit.description)
        panel = self._panel
        is_counted = self.fixed_readers | (panel.n_readers[panel.tests] > 1)
        details["readers"] = f"{len(set(panel.readers[is_counted]))} ({kind})"
        details["method"] = "Obuchowski-Rockette" + ", Hillis's df" * (not self.fixed_readers)
        if len(self.estimates) > 2:
            details["p (all equal)"] = _display.pvalue(self.comparison.pvalue)
        return details

    def _tables(self) -> list[list[list[str]]]:
        fits, level = [each._fit for each in self.estimates.values()], self.confidence_level
        rows = zip(
            map(str, self.estimates), estimate_frame(fits, None, level).itertuples(), strict=True
        )
        means = zip(
            printed_table("test", rows, level), ["readers", *self._panel.n_readers], strict=True
        )
        tables = [[[name, str(n), *rest] for (name, *rest), n in means]]
        return tables + ([self._comparison._table()] if self._comparison else [])

    def _printout(self) -> Printout:
        printout = super()._printout()
        names = {"cases dropped": "readings dropped"}
        return replace(printout, values={names.get(k, k): x for k, x in printout.values.items()})
