"""The result of testing proportional odds."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ordinalstats import _display
from ordinalstats._docstrings import shared_docs
from ordinalstats._results import Result
from ordinalstats._typing import Floats, Indices
from ordinalstats.fitting.hypotheses._nested import Test


@shared_docs
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ProportionalOddsTest(Result):
    """Tests of whether each term has the same effect at all thresholds.

    A small p-value speaks against equal effects. Under the logit link, equal effects are
    proportional odds.

    Attributes
    ----------
    method : {"lrt", "brant", "wald"}
        The likelihood-ratio test, Brant's test, or the Wald test that `regression.fit` uses with
        sampling weights, clusters or strata.
    link : str
        The name of the link function.
    %(record)s

    See Also
    --------
    ordinalstats.regression.RegressionFit.proportional_odds_test : Test a model from a formula.
    ordinalstats.rankers.OrdinalLogistic.proportional_odds_test : Test a scikit-learn estimator.

    Notes
    -----
    In sparse data the likelihood ratio and Brant's statistic reject too often. By default, where
    their p-value is below 0.1, a score statistic takes their place if it is smaller, and a note
    says so. Random intercepts and sampling designs are allowed for as in `regression.anova`.

    References
    ----------
    %(peterson1990, brant1990)s

    Examples
    --------
    >>> from ordinalstats import regression
    >>> data = {"pain": [1, 2, 3] * 2, "drug": ["no"] * 3 + ["yes"] * 3}
    >>> model = regression.fit("pain ~ drug", data, counts=[15, 30, 15, 22, 16, 22])
    >>> model.proportional_odds_test().to_frame().round(3)
          statistic  df  pvalue  denominator_df              test  standard_pvalue
    drug      6.994   1   0.008             inf  likelihood ratio            0.008
    """

    method: str
    link: str
    _tests: Mapping[str, Test]

    @property
    def terms(self) -> tuple[str, ...]:
        """The terms tested. Brant's test starts with ``"(all)"``, the joint test."""
        return tuple(self._tests)

    @property
    def statistics(self) -> Floats:
        """Each term's statistic, on the chi-squared scale; NaN where ``notes`` says why."""
        return np.array([test.statistic for test in self._tests.values()])

    @property
    def df(self) -> Indices:
        """The degrees of freedom of each term: K - 2 for each of its columns."""
        return np.array([test.df for test in self._tests.values()])

    @property
    def pvalues(self) -> Floats:
        """The p-value of each term, not adjusted for their number."""
        return np.array([test.pvalue for test in self._tests.values()])

    def to_frame(self) -> pd.DataFrame:
        """Return the tests as a table.

        Returns
        -------
        pandas.DataFrame
            A row for each term, with the columns of `regression.anova` from ``statistic`` on.
        """
        return pd.DataFrame(list(self._tests.values()), list(self.terms), Test._fields)

    def _title(self) -> str:
        name = {"lrt": "Likelihood-ratio test", "brant": "Brant's test", "wald": "Wald test"}[
            self.method
        ]
        return f"{name} of equal effects at all thresholds ({self.link} link)"

    def _details(self) -> dict[str, object]:
        return {}

    def _table(self) -> list[list[str]]:
        tests = self._tests.values()
        columns = {
            "": list(self.terms),
            "chi2": ["-" if np.isnan(x.statistic) else f"{x.statistic:.4f}" for x in tests],
            "df": [str(x.df) for x in tests],
        }
        if any(np.isfinite(x.denominator_df) for x in tests):
            columns["denominator df"] = [f"{x.denominator_df:.1f}" for x in tests]
        columns["p"] = [_pvalue(x.pvalue) for x in tests]
        if any(_pvalue(x.pvalue) != _pvalue(x.standard_pvalue) for x in tests):
            columns["test"] = [x.test for x in tests]
            columns["standard test's p"] = [_pvalue(x.standard_pvalue) for x in tests]
        return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def _pvalue(value: float) -> str:
    return _display.pvalue(None if np.isnan(value) else value)
