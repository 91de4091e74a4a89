"""The printed tables of a regression."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ordinalstats import _display
from ordinalstats._docstrings import shared_docs
from ordinalstats._results import Printout, Result
from ordinalstats._typing import Floats
from ordinalstats.fitting._api import Test


@shared_docs
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RegressionSummary(Result):
    """A regression laid out for reading, as the ``summary`` of any of its models returns it.

    It prints as text, and shows as a table in notebooks.

    Attributes
    ----------
    link : str
        The link function.
    names : tuple of str
        The names of the parameters.
    estimates, standard_errors : ndarray
        Their estimates and textbook standard errors. The table has any corrected errors.
    loglik : float
        The log-likelihood, without any penalty; NaN for a pooled, recalibrated or loaded model.
    method : str
        Where the table's standard errors come from.
    confidence_level : float
        The level of the intervals.
    %(record)s

    See Also
    --------
    ordinalstats.regression.RegressionFit.to_frame : The parameters as numbers.

    Examples
    --------
    >>> from ordinalstats import regression
    >>> summary = regression.fit("y ~ 1", {"y": [0, 1]}, counts=[60, 40]).summary()
    >>> print(summary.as_text())
    Cumulative logit model: y ~ 1
      classes          0 (n = 60) < 1 (n = 40)
      log-likelihood   -67.3012
      AIC, BIC         136.60, 139.21
      standard errors  observed information
      parameter  estimate  std err       z       p  95% low    high
      0|1          0.4055   0.2041  1.9864  0.0470   0.0054  0.8055
    >>> "<table" in summary.as_html()
    True
    """

    link: str
    names: tuple[str, ...]
    estimates: Floats
    standard_errors: Floats
    loglik: float
    method: str
    confidence_level: float
    _content: Printout
    _frame: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        """Return the parameters, with their intervals at the summary's level.

        Returns
        -------
        pandas.DataFrame
            The table of `regression.RegressionFit.to_frame`. The logit link adds the columns
            ``odds_ratio``, ``odds_ratio_low`` and ``odds_ratio_high``, which are NaN for a
            parameter that has no odds ratio.

        Examples
        --------
        >>> from ordinalstats import regression
        >>> data = {"pain": [1, 2, 3] * 2, "drug": ["no"] * 3 + ["yes"] * 3}
        >>> model = regression.fit("pain ~ drug", data, counts=[10, 20, 30, 30, 20, 10])
        >>> model.summary().to_frame().odds_ratio.round(2).tolist()
        [0.2, nan, nan]
        """
        return self._frame.copy()

    def as_text(self) -> str:
        """Return the summary as plain text.

        Returns
        -------
        str
            What printing it shows.
        """
        return self._content.as_text()

    def as_html(self) -> str:
        """Return the summary as HTML.

        Returns
        -------
        str
            A fragment of a page, in which all text is escaped.
        """
        return self._content.as_html()

    def _title(self) -> str:
        return self._content.title

    def _details(self) -> Mapping[str, object]:
        return self._content.values

    def _printout(self) -> Printout:
        return self._content


def parameter_headings(frame: pd.DataFrame, confidence_level: float) -> dict[str, str]:
    """Return the headings of `WaldInference.columns`, without those that say nothing."""
    headings = list(wald_headings(confidence_level).items())
    if np.isfinite(frame["df"]).any():
        headings[2:3] = [("df", "df"), ("z", "t")]
    if "unpenalised" in frame:
        headings.insert(1, ("unpenalised", "unpenalised"))
    return dict(headings) | ({"bias": "bias"} if frame["bias"].any() else {})


def printed_table(
    frame: pd.DataFrame, headings: Mapping[Any, str], corner: str = ""
) -> list[list[str]]:
    """Return some columns of a frame as text, under the given headings."""
    columns = [column for column in headings if column in frame]
    rows = [[corner, *(headings[column] for column in columns)]]
    for name, *values in frame[columns].itertuples():
        rows.append([str(name), *map(_cell, columns, values)])
    return rows


def wald_headings(confidence_level: float) -> dict[str, str]:
    """Return the column headings of a table of parameters."""
    tests = {"estimate": "estimate", "standard_error": "std err", "z": "z", "pvalue": "p"}
    return tests | {"low": f"{_display.percent(confidence_level)} low", "high": "high"}


def _cell(column: str, value: float) -> str:
    if np.isnan(value):
        return "-"
    if column == "pvalue":
        return _display.pvalue(value)
    if column == "df":
        return f"{value:.1f}" if value < 1e5 else f"{value:.0e}"
    if isinstance(value, int):
        return str(value)
    return f"{value:.4f}" if 1e-3 <= abs(value) < 1e6 else f"{value:.3g}"


def spline_table(tests: Mapping[str, Sequence[Test | None]]) -> list[list[str]]:
    """Return a row for each spline term: the test of all of it, and that of its bend."""
    rows = [["spline", "df", "p", "nonlinear df", "p"]]
    for name, pair in tests.items():
        cells = [(str(x.df), _cell("pvalue", x.pvalue)) if x else ("-", "-") for x in pair]
        rows.append([name, *cells[0], *cells[1]])
    return rows if tests else []
