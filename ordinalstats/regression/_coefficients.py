"""What a result says of its parameters, with the names of statsmodels' results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from ordinalstats import _display
from ordinalstats._inputs import check_choice, check_proportion
from ordinalstats._results import Result
from ordinalstats.errors import InputError
from ordinalstats.estimates._api import Intervals
from ordinalstats.fitting._api import Test, WaldInference
from ordinalstats.regression._docstrings import shared_docs
from ordinalstats.regression._intervals import odds_ratio_table
from ordinalstats.regression._parameters import Parameters
from ordinalstats.regression._summary import (
    RegressionSummary,
    parameter_headings,
    printed_table,
    spline_table,
)

_RATIO_COLUMNS = ["odds_ratio", "odds_ratio_low", "odds_ratio_high"]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Coefficients(Result):
    """The part that every cumulative-link model has, with or without a formula."""

    link: str
    intervals: Intervals
    _parameters: Parameters
    _description: str
    _lines: Mapping[str, object] = field(default_factory=dict)  # Printed under the classes.
    _loglik: float = np.nan
    _odds_hold: str = ""  # Where the odds ratios hold, if not everywhere.

    @property
    def params(self) -> pd.Series:
        """The estimates of the parameters, by name."""
        return self._parameters.series(self._parameters.inference.values)

    @property
    def bse(self) -> pd.Series:
        """The textbook standard errors; NaN where a note says that there is none.

        ``to_frame()`` has those on which the default ``pvalues`` and intervals rest.
        """
        return self._parameters.series(np.sqrt(np.diag(self._parameters.covariance)))

    @property
    def tvalues(self) -> pd.Series:
        """The estimates over ``bse``: the statistics of the standard tests."""
        return self._parameters.series(self._parameters.inference.estimates) / self.bse

    @property
    def pvalues(self) -> pd.Series:
        """The two-sided p-values against 0, which agree with ``conf_int()`` and ``to_frame()``."""
        return self._parameters.series(self._parameters.inference.pvalues)

    def cov_params(self) -> pd.DataFrame:
        r"""Return the covariance matrix of the estimates.

        For one fit it is the textbook matrix, without the corrections of the default intervals.

        Returns
        -------
        pandas.DataFrame
            A row and a column for each parameter; NaN for one that has no standard error.

        Notes
        -----
        It is the inverse of the observed information :math:`H`. With sampling weights or clusters
        it is the sandwich

        .. math::

            \frac{G}{G - 1} H^{-1} \left( \sum_{g=1}^G U_g U_g^\top \right) H^{-1},

        where :math:`U_g` is the gradient of the weighted log-likelihood of case or cluster
        :math:`g`. With strata, the gradients are centred, and the factor is taken, within each
        stratum. Fits pooled over imputations have the total covariance of Rubin's rules.

        Examples
        --------
        >>> from ordinalstats import regression
        >>> regression.fit("y ~ 1", {"y": [0, 1]}, counts=[50, 50]).cov_params().round(3)
              0|1
        0|1  0.04
        """
        names = self._parameters.names
        return pd.DataFrame(self._parameters.covariance, names, names, copy=True)

    @shared_docs
    def conf_int(
        self, alpha: float = 0.05, *, method: Literal["auto", "wald", "profile"] = "auto"
    ) -> pd.DataFrame:
        r"""Return confidence intervals for the parameters.

        Parameters
        ----------
        %(alpha, interval_method)s

        Returns
        -------
        pandas.DataFrame
            The lower limits in column 0 and the upper in column 1, as in statsmodels. "profile" has
            rows for the location and scale coefficients, and for the standard deviations of random
            intercepts without slopes as ``"sd: column"``. The other methods have a row for each
            of ``params``.

        Raises
        ------
        InputError
            If ``alpha`` or ``method`` is not valid, or "profile" is not available for this fit.
        DegenerateDataError
            For "profile", if the fit did not converge or its thresholds cross.

        Warns
        -----
        FitWarning
            For "profile", if a refit did not converge, so that a limit is NaN.

        Notes
        -----
        Let :math:`z` be the normal quantile at :math:`1 - \alpha / 2`. "wald" gives
        :math:`\hat\beta \pm z \, \mathrm{se}`. "auto" is the interval of the fit's
        ``intervals``. With "standard" that is the same, but for sampling weights, clusters or
        strata, where Student's quantile on the number of units less the number of strata replaces
        :math:`z`. By default it is changed as follows.

        - Data are thin if there are fewer than 10 cases for each parameter, or if some estimate's
          first-order bias exceeds half its standard error. For :math:`n` independent cases without
          sampling weights or strata, and :math:`p` parameters, the standard errors are then
          multiplied by :math:`\sqrt{n / (n - p)}`. Without random intercepts, an interval from thin
          data is also extended to hold a copy with the bias :math:`b` removed. In it each limit
          :math:`L` becomes :math:`L - b` for a threshold, or
          :math:`L / (1 + \max(b / \hat\beta, 0))` for a coefficient.
        - With sampling weights or clusters, leaving out unit :math:`g` of :math:`G` moves an
          estimate by :math:`d_g`, as found by one Newton step. The variance is
          :math:`v = \sum_g d_g^2`, and the quantile is Student's on
          :math:`2 v^2 / \sum_g d_g^4` degrees of freedom. These are at most :math:`G - 1` for
          clusters, and :math:`n - p` for cases.
        - With strata, the :math:`d_g` are first centred in each. In a stratum of :math:`n_h` units,
          :math:`d_g^2` is then multiplied by :math:`n_h / (n_h - 1)`, and :math:`d_g^4` by the cube
          of that. The degrees of freedom are at most :math:`\sum_h (n_h - 1)`.
        - With random intercepts, the covariance is taken at variances that one step of restricted
          likelihood has corrected. The quantile is Student's on Satterthwaite's degrees of freedom.
        - Fits pooled over imputations use Rubin's rules, with Student's quantile.

        "profile" holds the values :math:`c` with :math:`2 (\hat\ell - \ell(c)) \le z^2`, where
        :math:`\ell(c)` is the largest log-likelihood with the parameter fixed at :math:`c`. Under
        separation one limit is infinite. With random intercepts, :math:`z` becomes Student's
        quantile. For a coefficient that is multiplied by the ratio of the corrected standard error
        to the textbook one, and the largest such ratio multiplies the upper limit of a standard
        deviation.

        References
        ----------
        %(satterthwaite1946)s

        Examples
        --------
        >>> from ordinalstats import regression
        >>> data = {"pain": [1, 2, 3] * 2, "drug": ["no"] * 3 + ["yes"] * 3}
        >>> model = regression.fit("pain ~ drug", data, counts=[10, 20, 30, 30, 20, 10])
        >>> model.conf_int(method="profile").round(2)
                        0     1
        drug[T.yes] -2.34 -0.91
        """
        check_choice("method", method, ("auto", "wald", "profile"))
        if check_proportion("alpha", alpha) >= 0.5:
            raise InputError(f"alpha is 1 less the confidence level, such as 0.05; not {alpha!r}.")
        inference = self._parameters.inference
        if method == "profile":
            return self._profile(1 - alpha)
        if method == "wald":
            inference = WaldInference(
                estimates=inference.estimates,
                errors=self.bse.to_numpy(),
                is_threshold=inference.is_threshold,
                shrunk=inference.shrunk,
            )
        return pd.DataFrame(np.column_stack(inference.limits(1 - alpha)), self._parameters.names)

    @shared_docs
    def odds_ratios(
        self, alpha: float = 0.05, *, method: Literal["auto", "wald", "profile"] = "auto"
    ) -> pd.DataFrame:
        r"""Return the odds ratios for a higher class, with confidence intervals.

        Parameters
        ----------
        %(alpha, interval_method)s

        Returns
        -------
        pandas.DataFrame
            A row for each location coefficient and nominal effect, with the columns ``estimate``,
            ``low`` and ``high``. Nominal effects have no "profile" limits, and an effect that
            separates the classes has no estimate. A spline's columns have no rows. Unless it
            interacts or is penalised, one row sets its upper quartile against its lower, with the
            limits of ``odds_ratio``.

        Raises
        ------
        InputError
            If the link is not the logit, an argument is not valid, or "profile" is not available.
        DegenerateDataError
            For "profile", if the fit did not converge or its thresholds cross.

        Notes
        -----
        The odds are :math:`P(Y > k) / P(Y \le k)`. A unit increase in a term with the location
        coefficient :math:`\beta` multiplies them by :math:`e^{\beta}` at every threshold :math:`k`.
        A nominal effect :math:`\nu_k` multiplies them by :math:`e^{-\nu_k}` at its own threshold.
        With random intercepts the ratios hold within a group, and with scale effects they hold
        where the scale terms are 0. A variable that is also in ``scale`` has a different odds
        ratio at each threshold, none of them :math:`e^{\beta}`, so its rows are NaN.

        Examples
        --------
        >>> from ordinalstats import regression
        >>> data = {"pain": [1, 2, 3] * 2, "drug": ["no"] * 3 + ["yes"] * 3}
        >>> model = regression.fit("pain ~ drug", data, counts=[10, 20, 30, 30, 20, 10])
        >>> model.odds_ratios().round(2)
                     estimate  low  high
        drug[T.yes]       0.2  0.1  0.41
        """
        if self.link != "logit":
            raise InputError(f"Odds ratios need link='logit', not {self.link!r}.")
        return self._odds_ratios(self.conf_int(alpha, method=method), alpha)

    @shared_docs
    def to_frame(self, alpha: float = 0.05) -> pd.DataFrame:
        """Return the table of parameters, with their tests and default confidence intervals.

        Parameters
        ----------
        %(alpha)s

        Returns
        -------
        pandas.DataFrame
            A row for each parameter, with the columns ``estimate``, ``standard_error``, ``z``,
            ``pvalue``, ``low``, ``high``, ``df`` and ``bias``. ``z`` is the estimate over this
            standard error, which by default has the corrections that ``bse`` lacks. The p-value and
            the limits are Student's on ``df``, which is infinite for the normal law. ``bias`` is 0
            unless the data are thin. It then extends the limits as `conf_int` says, and a
            threshold's ``z`` is taken without any bias away from 0. With a penalty, the tests and
            limits follow from the further column ``unpenalised``.

        Raises
        ------
        InputError
            If ``alpha`` is out of range.

        Examples
        --------
        >>> from ordinalstats import regression
        >>> regression.fit("y ~ 1", {"y": [0, 1]}, counts=[60, 40]).to_frame().round(3)
             estimate  standard_error      z  pvalue    low   high   df  bias
        0|1     0.405           0.204  1.986   0.047  0.005  0.806  inf   0.0
        """
        self.conf_int(alpha)  # Checks alpha.
        return self._frame(alpha)

    @shared_docs
    def summary(self, alpha: float = 0.05) -> RegressionSummary:
        """Return the model, its parameters, odds ratios and variances, laid out for reading.

        Parameters
        ----------
        %(alpha)s

        Returns
        -------
        RegressionSummary
            It prints as text, and shows as a table in notebooks.

        Raises
        ------
        InputError
            If ``alpha`` is out of range.

        Examples
        --------
        >>> from ordinalstats import regression
        >>> regression.fit("y ~ 1", {"y": [0, 1]}, counts=[60, 40]).summary(alpha=0.1)
        Cumulative logit model: y ~ 1
          classes          0 (n = 60) < 1 (n = 40)
          log-likelihood   -67.3012
          AIC, BIC         136.60, 139.21
          standard errors  observed information
          parameter  estimate  std err       z       p  90% low    high
          0|1          0.4055   0.2041  1.9864  0.0470   0.0697  0.7412
        """
        self.conf_int(alpha)  # Checks alpha.
        return self._summary(alpha)

    def _summary(self, alpha: float) -> RegressionSummary:
        printout, usual, frame = self._printout(), self._method_lines(), self._frame(alpha)
        lines = {name: line for name, line in printout.values.items() if name not in usual}
        lines |= self._method_lines(alpha)
        if self.link == "logit":
            ratios = odds_ratio_table(self._parameters, frame[["low", "high"]])
            frame = frame.join(ratios.set_axis(_RATIO_COLUMNS, axis=1))
        return RegressionSummary(
            link=self.link,
            names=tuple(self._parameters.names),
            estimates=self.params.to_numpy(),
            standard_errors=self.bse.to_numpy(),
            loglik=self._loglik,
            method=self._parameters.inference.source,
            confidence_level=1 - alpha,
            notes=self.notes,
            _content=replace(printout, values=lines, tables=self._tables(alpha)),
            _frame=frame,
            **self._record_of(self.order),
        )

    def _frame(self, alpha: float) -> pd.DataFrame:
        columns = self._parameters.inference.columns(1 - alpha)
        return pd.DataFrame(columns, self._parameters.names, copy=True)

    def _odds_ratios(self, limits: pd.DataFrame, alpha: float) -> pd.DataFrame:
        return odds_ratio_table(self._parameters, limits)

    @property
    def _spline_tests(self) -> Mapping[str, Sequence[Test | None]]:
        return dict.fromkeys(filter(None, self._parameters.splines), (None, None))

    def _title(self) -> str:
        return f"Cumulative {self.link} model: {self._description}"

    def _details(self) -> dict[str, object]:
        return {**self._lines, **self._method_lines()}

    def _method_lines(self, alpha: float = 0.05) -> dict[str, object]:
        """Name the method, and show the standard one for effects on which it decides otherwise."""
        parameters = self._parameters
        own, standard = parameters.inference, parameters.standard
        lines: dict[str, object] = {"standard errors": own.source}
        if self.intervals == "standard" or not own.is_plain:
            lines["intervals and p-values"] = own.description
        differs = (own.pvalues < alpha) != (standard.pvalues < alpha)
        differs &= ~own.is_threshold & (parameters.splines == "")
        figures = np.column_stack([*standard.limits(1 - alpha), standard.pvalues])
        for name, (low, high, p) in zip(parameters.names[differs], figures[differs], strict=True):
            limits = f"{_display.number(low)} to {_display.number(high)}"
            lines[f"standard, {name}"] = f"{limits}, p {_display.pvalue(p)}"
        if differs.any():
            lines["why they differ"] = (
                "The default allows for a variance that rests on few cases or clusters."
            )
        return lines

    def _profile(self, confidence_level: float) -> pd.DataFrame:
        raise InputError('There is no one likelihood to profile. Use method="auto".')

    def _tables(self, alpha: float = 0.05) -> list[list[list[str]]]:
        headings = parameter_headings(frame := self._frame(alpha), 1 - alpha)
        shown = frame[self._parameters.splines == ""]
        tables = [printed_table(shown, headings, "parameter"), spline_table(self._spline_tests)]
        if self.link == "logit" and len(ratios := self._odds_ratios(frame[["low", "high"]], alpha)):
            corner = f"odds of a higher class{self._odds_hold}"
            tables.append(printed_table(ratios, headings | {"estimate": "odds ratio"}, corner))
        return tables
