"""The result of comparing estimates."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ordinalstats import _display
from ordinalstats._analysis import records_analysis
from ordinalstats._docstrings import shared_docs
from ordinalstats._inputs import preview
from ordinalstats._results import Result
from ordinalstats._typing import Alternative, Direction
from ordinalstats.combining.comparisons._tests import PairTests
from ordinalstats.errors import InputError
from ordinalstats.estimates._api import Estimate

if TYPE_CHECKING:
    import pandas as pd


@shared_docs
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Comparison(Result):
    """The differences between markers or groups, with their confidence intervals and tests.

    It is returned by `compare`, `compare_paired` and `compare_independent`, and by the comparisons
    of fitted models, of learners and of a reader study's tests.

    Attributes
    ----------
    estimates : pandas.Series
        The estimate of the measure for each marker, by name.
    covariance : pandas.DataFrame
        The estimated covariance matrix of those estimates.
    statistic : float
        The statistic of the omnibus test that all true values are equal, a squared distance. With
        two markers it is the square of the pair's statistic.
    pvalue : float
        The p-value of that test. With two markers it is that of their difference, and follows
        ``alternative``. With more, it is two-sided, and by default never below the smallest of the
        pairs' two-sided p-values.
    pairs : pandas.DataFrame
        One row for each pair, with the columns first, second, difference (first minus second),
        standard_error, low, high, statistic, pvalue and adjusted_pvalue. The confidence intervals
        are two-sided and not adjusted. With the default method, the statistic is the normal
        deviate that has the pair's p-value; otherwise it is the difference over its standard error.
    measure : str
        The name of the measure that was compared, such as "VUS".
    method : str
        The design and the method, such as "paired, auto".
    alternative : {"two-sided", "greater", "less"}
        The alternative hypothesis of each pair's test.
    adjust : str
        The method by which the pairs' p-values were adjusted.
    confidence_level : float
        The level of the pairs' confidence intervals.
    directions : mapping
        The declared direction of each marker.
    %(record)s

    See Also
    --------
    ordinalstats.compare : Compare markers on the same cases; it has the formulas.
    ordinalstats.compare_paired : Compare any estimates from the same cases.
    ordinalstats.compare_independent : Compare estimates from separate samples.

    Examples
    --------
    >>> from ordinalstats import compare
    >>> markers = {"a": [1, 2, 3, 5, 4, 6, 7, 8], "b": [1, 3, 5, 7, 2, 4, 6, 8]}
    >>> result = compare([0, 0, 0, 0, 1, 1, 1, 1], markers)
    >>> result.estimates.to_dict()
    {'a': 0.9375, 'b': 0.625}
    >>> result.to_frame()[["first", "second", "difference", "low", "high", "pvalue"]].round(4)
      first second  difference     low    high  pvalue
    0     a      b      0.3125 -0.1045  0.6629  0.1259
    """

    estimates: "pd.Series"
    covariance: "pd.DataFrame"
    statistic: float
    pvalue: float
    pairs: "pd.DataFrame"
    measure: str
    method: str
    alternative: Alternative
    adjust: str
    confidence_level: float
    directions: Mapping[Hashable, Direction]
    _tests: PairTests
    _subject: str = "markers"  # What the names stand for.
    _variance: str = "delta method"  # How the standard errors were found.
    _is_mixed: bool = False  # Whether each estimate is printed under the name of its own measure.

    @records_analysis
    def difference(self, first: Hashable, second: Hashable) -> Estimate:
        """Return one estimate minus another, with the interval and the test of their pair.

        Parameters
        ----------
        first : hashable
            The name of one estimate.
        second : hashable
            The name of the estimate to subtract.

        Returns
        -------
        Estimate
            The difference. Its ``pvalue`` is two-sided and not adjusted, and its ``pvalue_against``
            tests a margin. It can be pooled and compared, but has no bootstrap intervals.

        Raises
        ------
        InputError
            If the names are not those of two different estimates.

        Examples
        --------
        Is marker b no more than 0.05 worse than marker a?

        >>> import numpy as np
        >>> from ordinalstats import compare
        >>> rng, y = np.random.default_rng(0), np.repeat([0, 1], 400)
        >>> a = rng.normal(y)
        >>> gap = compare(y, {"a": a, "b": rng.normal(a, 0.3)}).difference("b", "a")
        >>> round(gap.estimate, 3), gap.pvalue_against(-0.05, alternative="greater") < 0.001
        (-0.005, True)
        """
        names = list(self.directions)
        is_known = all(isinstance(x, Hashable) and x in names for x in (first, second))
        if not is_known or first == second:
            raise InputError(
                f"A difference needs two of the names {preview(names)}, not {first!r} and "
                f"{second!r}."
            )
        fit = self._tests.difference(names.index(first), names.index(second))
        measure = _display.measure_name(self.order, self.measure)
        return Estimate._of(
            replace(fit, name=f"Difference in {measure} ({first} - {second})"),
            variance=self._variance,
            direction=self.directions[first],
            notes=self.notes,
            **self._record_of(self.order),
        )

    def to_frame(self) -> "pd.DataFrame":
        """Return the differences as a table.

        Returns
        -------
        pandas.DataFrame
            A copy of ``pairs``: one row for each pair, with the columns first, second, difference,
            standard_error, low, high, statistic, pvalue and adjusted_pvalue.
        """
        return self.pairs.copy()

    def _title(self) -> str:
        return f"Comparison of {self._subject} ({self.method})"

    def _details(self) -> dict[str, object]:
        number, pvalue = _display.number, _display.pvalue
        fields: dict[str, object] = {}
        for (name, direction), fit in zip(self.directions.items(), self._tests.fits, strict=True):
            measure = _display.measure_name(
                self.order, fit.name if self._is_mixed else self.measure
            )
            fields[f"{measure} of {name}"] = f"{number(fit.value)} ({direction})"
        sides = self.alternative if len(self.pairs) == 1 else "all equal"
        fields[f"p ({sides})"] = pvalue(self.pvalue)
        return fields

    def _table(self) -> list[list[str]]:
        number, pvalue = _display.number, _display.pvalue
        interval = f"{_display.percent(self.confidence_level)} CI"
        rows = [["pair", "difference", interval, f"p ({self.alternative})", f"p ({self.adjust})"]]
        rows += [
            [
                f"{pair.first} - {pair.second}",
                number(pair.difference),
                f"{number(pair.low)} to {number(pair.high)}",
                pvalue(pair.pvalue),
                pvalue(pair.adjusted_pvalue),
            ]
            for pair in self.pairs.itertuples()
        ]
        if "df" in self.pairs:
            degrees = ["df", *(f"{df:.1f}" for df in self.pairs["df"])]
            rows = [[*row[:2], df, *row[2:]] for row, df in zip(rows, degrees, strict=True)]
        return rows
