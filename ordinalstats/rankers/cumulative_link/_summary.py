"""The table of a fitted cumulative-link model."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from ordinalstats import _display
from ordinalstats._typing import Floats


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class OrdinalSummary:
    """Estimates of `OrdinalLogistic` with Wald tests and intervals.

    Attributes
    ----------
    link : str
        The link function.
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
    class_counts: Mapping[Hashable, float]
    names: tuple[str, ...]
    estimates: Floats
    standard_errors: Floats
    loglik: float
    method: str
    confidence_level: float
    notes: tuple[str, ...]

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each parameter; with the logit link, coefficients have odds ratios."""
        z = self.estimates / self.standard_errors
        margin = ndtri((1 + self.confidence_level) / 2) * self.standard_errors
        table = {
            "estimate": self.estimates,
            "standard_error": self.standard_errors,
            "z": z,
            "pvalue": 2 * ndtr(-np.abs(z)),
            "low": self.estimates - margin,
            "high": self.estimates + margin,
        }
        if self.link == "logit":
            is_coef = np.arange(len(z)) <= len(z) - len(self.class_counts)
            with np.errstate(over="ignore"):
                for suffix, source in [("", "estimate"), ("_low", "low"), ("_high", "high")]:
                    table[f"odds_ratio{suffix}"] = np.where(is_coef, np.exp(table[source]), np.nan)
        return pd.DataFrame(table, index=list(self.names))

    def __repr__(self) -> str:
        level = _display.percent(self.confidence_level)
        header = ["", "estimate", "std err", "z", "p", f"{level} low", "high", "odds ratio"]
        frame = self.to_frame().iloc[:, :7]
        rows = [header[: frame.shape[1] + 1]]
        for name, *values in frame.itertuples():
            rows.append([name, *map(_cell, frame.columns, values)])
        counts = ", ".join(f"{count:.10g}" for count in self.class_counts.values())
        fields = {
            "Order": _display.chain(self.class_counts),
            "Cases": counts,
            "Log-likelihood": f"{self.loglik:.4f}",
            "Standard errors": self.method,
        }
        title = f"Cumulative {self.link} model: P(Y <= k) = F(threshold_k - x . coef)"
        return f"{_display.report(title, fields, self.notes)}\n{_display.columns(rows)}"


def _cell(column: str, value: float) -> str:
    if np.isnan(value):
        return "-"
    if column == "pvalue":
        return _display.pvalue(value)
    return f"{value:.4f}" if 1e-3 <= abs(value) < 1e6 else f"{value:.3g}"
