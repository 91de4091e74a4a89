"""Wald tests and intervals for differences between estimates."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING, Any, get_args

import numpy as np
from scipy import special

from ordinalstats import _display
from ordinalstats._inputs import check_choice, check_proportion
from ordinalstats._typing import Alternative, Direction, Floats
from ordinalstats.errors import DegenerateDataError, DegenerateDataWarning
from ordinalstats.inference.estimates._limits import (
    Limits,
    critical_value,
    invert,
    student_quantile,
)

if TYPE_CHECKING:
    import pandas as pd

_ADJUSTMENTS = ("holm", "bonferroni", "fdr_bh", "fdr_by", "none")
_ROUNDING = 1e-12


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Comparison:
    """Whether markers differ, and by how much.

    Attributes
    ----------
    estimates : pandas.Series
        Each marker's value of `measure`.
    covariance : pandas.DataFrame
        Of the estimates.
    statistic, pvalue : float
        The omnibus Wald test that all are equal. With two markers it is the test of their
        difference, and follows `alternative`.
    pairs : pandas.DataFrame
        For each pair: first, second, difference (first less second), standard_error, low, high,
        statistic, pvalue and adjusted_pvalue. The intervals are two-sided and not adjusted.
    measure, method, alternative, adjust, confidence_level
        The choices made.
    order, directions, class_counts, n_dropped, notes
        The data used, and cautions.

    Examples
    --------
    >>> from ordinalstats import compare
    >>> markers = {"a": [1, 2, 3, 5, 4, 6, 7, 8], "b": [1, 3, 5, 7, 2, 4, 6, 8]}
    >>> compare([0, 0, 0, 0, 1, 1, 1, 1], markers).estimates.to_dict()
    {'a': 0.9375, 'b': 0.625}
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
    order: tuple[Hashable, ...]
    directions: Mapping[Hashable, Direction]
    class_counts: Mapping[Hashable, int]
    n_dropped: int
    notes: tuple[str, ...]

    def to_frame(self) -> "pd.DataFrame":
        """Return a copy of `pairs`."""
        return self.pairs.copy()

    def __repr__(self) -> str:
        number, pvalue = _display.number, _display.pvalue
        fields: dict[str, object] = {"classes": _display.counted_chain(self.class_counts)}
        for (name, direction), value in zip(self.directions.items(), self.estimates, strict=True):
            fields[f"{self.measure} of {name}"] = f"{number(value)} ({direction})"
        sides = self.alternative if len(self.pairs) == 1 else "all equal"
        fields[f"p ({sides})"] = pvalue(self.pvalue)
        if self.n_dropped:
            fields["cases dropped"] = self.n_dropped
        interval = f"{_display.percent(self.confidence_level)} interval"
        rows = [["  pair", "difference", interval, f"p ({self.alternative})", f"p ({self.adjust})"]]
        rows += [
            [
                f"  {pair.first} - {pair.second}",
                number(pair.difference),
                f"{number(pair.low)} to {number(pair.high)}",
                pvalue(pair.pvalue),
                pvalue(pair.adjusted_pvalue),
            ]
            for pair in self.pairs.itertuples()
        ]
        head = _display.report(f"Comparison of markers ({self.method})", fields)
        return _display.report(f"{head}\n{_display.columns(rows)}", {}, self.notes)


def check_options(alternative: str, adjust: str, confidence_level: float) -> None:
    """Refuse bad options before any long work."""
    check_choice("alternative", alternative, get_args(Alternative))
    check_choice("adjust", adjust, _ADJUSTMENTS)
    check_proportion("confidence_level", confidence_level)


def build_comparison(
    estimates: Mapping[Hashable, float],
    covariance: Floats,
    *,
    freedom: Floats | float = np.inf,
    omnibus_freedom: float = np.inf,
    inflation: Floats | float = 1.0,
    own_limits: Sequence[Callable[[float], Limits]] | None = None,
    alternative: Alternative,
    adjust: str,
    confidence_level: float,
    notes: Sequence[str] = (),
    **record: Any,
) -> Comparison:
    """Test all differences. ``record`` holds the remaining fields of `Comparison`.

    ``freedom`` gives Student's degrees of freedom and ``inflation`` a small-sample factor on the
    standard error, for all pairs or for each. ``omnibus_freedom`` is the covariance's, for
    Hotelling's correction. ``own_limits`` stand in where a difference has no variance.
    """
    import pandas as pd

    check_options(alternative, adjust, confidence_level)
    names, values = list(estimates), np.array(list(estimates.values()))
    pairs, notes = list(combinations(range(len(names)), 2)), list(notes)
    z = critical_value(confidence_level)
    factors, freedoms = (np.broadcast_to(x, len(pairs)) for x in (inflation, freedom))
    rows, undetermined = [], []
    for (i, j), factor, df in zip(pairs, factors, freedoms, strict=True):
        difference, scale = values[i] - values[j], covariance[i, i] + covariance[j, j]
        variance = scale - 2 * covariance[i, j]
        if variance > _ROUNDING * scale and factor > 0:
            row = _wald_row(difference, factor * np.sqrt(variance), df, z, alternative)
        else:
            cause = f"The difference of {names[i]!r} and {names[j]!r} has no variance"
            cause += ": they rank the cases alike, or each separates or ties them completely."
            if own_limits is None:
                raise DegenerateDataError(cause)
            notes.append(f"{cause} Its interval and p-value come from the markers' own intervals.")
            _display.warn(notes[-1], DegenerateDataWarning)
            limits = partial(_apart, values[i], values[j], own_limits[i], own_limits[j])
            row = _row_from_limits(difference, limits, z, alternative)
            undetermined.append(invert(limits, 0.0, "two-sided"))
        rows.append({"first": names[i], "second": names[j], "difference": difference, **row})
    table = pd.DataFrame(rows)
    table["adjusted_pvalue"] = _adjusted(table["pvalue"].to_numpy(), adjust)
    if len(pairs) == 1:
        statistic, pvalue = table["statistic"][0] ** 2, table["pvalue"][0]
    else:
        inflated = covariance * factors.mean() ** 2
        statistic, pvalue, is_blind = _omnibus(values, inflated, omnibus_freedom)
        # The Wald statistic cannot see a difference that has no variance.
        if undetermined:
            pvalue = min([pvalue, *(len(pairs) * p for p in undetermined)])
        elif is_blind:
            smallest = 2 * special.stdtr(freedoms, -np.abs(table["statistic"].to_numpy())).min()
            pvalue = min(len(pairs) * smallest, 1.0)
            notes.append(
                "The covariance of the differences is singular, as with more markers than "
                "clusters. The p-value that all are equal is Bonferroni's, from the pairs."
            )
            _display.warn(notes[-1], DegenerateDataWarning)
    return Comparison(
        estimates=pd.Series(values, index=names),
        covariance=pd.DataFrame(covariance, index=names, columns=names),
        statistic=float(statistic),
        pvalue=float(pvalue),
        pairs=table,
        alternative=alternative,
        adjust=adjust,
        confidence_level=confidence_level,
        notes=tuple(notes),
        **record,
    )


def _wald_row(
    difference: float, error: float, freedom: float, z: float, alternative: Alternative
) -> dict[str, float]:
    statistic, margin = difference / error, error * student_quantile(z, freedom)
    tail = {"two-sided": -abs(statistic), "greater": -statistic, "less": statistic}[alternative]
    return {
        "standard_error": error,
        "low": max(difference - margin, -1),
        "high": min(difference + margin, 1),
        "statistic": statistic,
        "pvalue": special.stdtr(freedom, tail) * (2 if alternative == "two-sided" else 1),
    }


def _row_from_limits(
    difference: float, limits: Callable[[float], Limits], z: float, alternative: Alternative
) -> dict[str, float]:
    (low, high), tail = limits(z), invert(limits, 0.0, "two-sided") / 2
    return {
        "standard_error": 0.0,
        "low": low,
        "high": high,
        "statistic": np.sign(difference) * abs(special.ndtri(tail)),
        "pvalue": invert(limits, 0.0, alternative),
    }


def _apart(
    a: float,
    b: float,
    a_limits: Callable[[float], Limits],
    b_limits: Callable[[float], Limits],
    z: float,
) -> Limits:
    """Combine two intervals as if the markers were independent."""
    (a_low, a_high), (b_low, b_high) = a_limits(z), b_limits(z)
    return a - b - np.hypot(a - a_low, b_high - b), a - b + np.hypot(a_high - a, b - b_low)


def _omnibus(values: Floats, covariance: Floats, freedom: float) -> tuple[float, float, bool]:
    """Return the Wald statistic, its p-value, and whether it overlooks some of the differences."""
    contrasts = np.diff(np.eye(len(values)), axis=0)
    variances, axes = np.linalg.eigh(contrasts @ covariance @ contrasts.T)
    differences, varying = contrasts @ values @ axes, variances > _ROUNDING * np.trace(covariance)
    is_blind = bool((np.abs(differences[~varying]) > 1e-9 * values.max()).any())
    rank = int(varying.sum())
    statistic = float((differences[varying] ** 2 / variances[varying]).sum())
    if rank == 0:
        return 0.0, 1.0, is_blind
    if freedom == np.inf:
        return statistic, special.chdtrc(rank, statistic), is_blind
    residual = max(freedom - rank + 1, 1)
    ratio = statistic * residual / (freedom * rank)
    return statistic, special.fdtrc(rank, residual, ratio), is_blind


def _adjusted(pvalues: Floats, method: str) -> Floats:
    if method == "none" or len(pvalues) == 1:
        return pvalues
    if method == "holm":  # statsmodels' version collects garbage, which outlasts the comparison.
        rising, adjusted = np.argsort(pvalues), np.empty(len(pvalues))
        adjusted[rising] = np.maximum.accumulate(pvalues[rising] * np.arange(len(pvalues), 0, -1))
        return np.minimum(adjusted, 1)
    from statsmodels.stats.multitest import multipletests

    return multipletests(pvalues, method=method)[1]
