"""The table of a fitted cumulative-link model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ordinalstats import _display
from ordinalstats._results import Result
from ordinalstats._typing import Floats
from ordinalstats.rankers.cumulative_link._corrections import WaldInference


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class OrdinalSummary(Result):
    """Estimates of `OrdinalLogistic` with Wald tests and intervals.

    With sampling weights, the intervals and p-values use jackknife errors and Student's t. With
    fewer than 10 cases a parameter, or a bias above half a standard error, they are widened and a
    note says so. The estimates, their standard errors and ``z`` are never corrected.

    Attributes
    ----------
    link : str
        The link function.
    order : tuple
        The classes from lowest to highest.
    class_counts : mapping
        Cases in each class, lowest first.
    names : tuple of str
        The coefficients, and then the thresholds as ``"lower|upper"``.
    estimates, standard_errors : ndarray
        One for each name. An undefined standard error is NaN, and ``notes`` says why.
    loglik : float
        The log-likelihood, without any penalty.
    method : str
        Where the standard errors come from.
    confidence_level : float
        The level of the intervals.
    notes : tuple of str
        What was doubtful about the fit.

    Examples
    --------
    >>> import ordinalstats as ost
    >>> X, y = ost.models.Gaussian([0, 1, 2], 1).sample(200, rng=0)
    >>> model = ost.rankers.OrdinalLogistic().fit(X, y)
    >>> model.summary().names[1:]
    ('1|2', '2|3')
    """

    link: str
    names: tuple[str, ...]
    estimates: Floats
    standard_errors: Floats
    loglik: float
    method: str
    confidence_level: float
    _inference: WaldInference | None = None  # By default, plain Wald.

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each parameter; with the logit link, coefficients have odds ratios."""
        inference = self._wald()
        low, high = inference.limits(self.confidence_level)
        z = self.estimates / self.standard_errors
        table = {
            "estimate": self.estimates,
            "standard_error": self.standard_errors,
            "z": z,
            "pvalue": inference.pvalues,
            "low": low,
            "high": high,
        }
        if self.link == "logit":
            is_coef = np.arange(len(z)) <= len(z) - len(self.class_counts)
            with np.errstate(over="ignore"):
                for suffix, source in [("", "estimate"), ("_low", "low"), ("_high", "high")]:
                    table[f"odds_ratio{suffix}"] = np.where(is_coef, np.exp(table[source]), np.nan)
        return pd.DataFrame(table, index=list(self.names))

    def _wald(self) -> WaldInference:
        return self._inference or WaldInference(
            estimates=self.estimates, errors=self.standard_errors, n_thresholds=len(self.order) - 1
        )

    def _title(self) -> str:
        return f"Cumulative {self.link} model: P(Y <= k) = F(threshold_k - x . coef)"

    def _details(self) -> dict[str, object]:
        details: dict[str, object] = {
            "log-likelihood": f"{self.loglik:.4f}",
            "standard errors": self.method,
        }
        if not np.isnan(self._wald().errors).all():
            details["intervals"] = self._wald().description
            if not self._wald().is_plain:
                details["p-values"] = "those of the intervals, and not of z"
        return details

    def _table(self) -> list[list[str]]:
        level = _display.percent(self.confidence_level)
        header = ["", "estimate", "std err", "z", "p", f"{level} low", "high", "odds ratio"]
        frame = self.to_frame().iloc[:, :7]
        rows = [header[: frame.shape[1] + 1]]
        for name, *values in frame.itertuples():
            rows.append([name, *map(_cell, frame.columns, values)])
        return rows


def _cell(column: str, value: float) -> str:
    if np.isnan(value):
        return "-"
    if column == "pvalue":
        return _display.pvalue(value)
    return f"{value:.4f}" if 1e-3 <= abs(value) < 1e6 else f"{value:.3g}"
