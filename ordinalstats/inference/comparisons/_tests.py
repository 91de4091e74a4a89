"""Intervals and tests for the differences of any estimates, gathered into a `Comparison`."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, Literal, get_args

import numpy as np
from scipy import special

from ordinalstats._inputs import check_choice, check_proportion
from ordinalstats._notes import Note, Notes, announce, records
from ordinalstats._typing import Alternative, Floats
from ordinalstats.errors import DegenerateDataWarning
from ordinalstats.inference.comparisons._comparison import Comparison
from ordinalstats.inference.comparisons._difference import (
    DifferenceLimits,
    LimitCurve,
    distance_to_equality,
)
from ordinalstats.inference.comparisons._joint import ROUNDING, JointUncertainty
from ordinalstats.inference.estimates._limits import (
    critical_value,
    normal_quantile,
    pvalue_from,
    student_quantile,
)
from ordinalstats.inference.estimates._linearised import Linearised

Rule = Literal["auto", "t", "normal"]
_ADJUSTMENTS = ("holm", "bonferroni", "fdr_bh", "fdr_by", "none")
_SINGULAR = Note(
    "singular_covariance",
    "The covariance of the differences is singular, as with more markers than clusters. The "
    "p-value that all are equal is Bonferroni's, from the pairs.",
    DegenerateDataWarning,
)


def check_options(alternative: str, adjust: str, confidence_level: float) -> None:
    """Refuse bad options before any long work."""
    check_choice("alternative", alternative, get_args(Alternative))
    check_choice("adjust", adjust, _ADJUSTMENTS)
    check_proportion("confidence_level", confidence_level)


def build_comparison(
    fits: Mapping[Hashable, Linearised],
    joint: JointUncertainty,
    rule: Rule,
    *,
    alternative: Alternative,
    adjust: str,
    confidence_level: float,
    notes: Notes,
    **record: Any,
) -> Comparison:
    """Test all differences. ``record`` holds the remaining fields of `Comparison`.

    The "auto" rule combines the estimates' own limits. "t" and "normal" are Wald's, with and
    without the corrections for small samples.
    """
    import pandas as pd

    check_options(alternative, adjust, confidence_level)
    tests, names = _Tests(list(fits.values()), joint, rule), list(fits)
    rows, found = [], []
    for pair, (i, j) in enumerate(combinations(range(len(names)), 2)):
        row = tests.of_pair(pair, i, j, critical_value(confidence_level), alternative)
        rows.append({"first": names[i], "second": names[j], **row})
        if not row["standard_error"]:
            found.append(_no_variance(names[i], names[j]))
    table = pd.DataFrame(rows)
    least_pvalues = table.pop("two_sided").to_numpy() * len(table)
    table["adjusted_pvalue"] = _adjusted(table["pvalue"].to_numpy(), adjust)
    if len(table) == 1:
        statistic, pvalue = table["statistic"][0] ** 2, table["pvalue"][0]
    else:
        statistic, pvalue, is_blind = tests.omnibus()
        # The omnibus statistic cannot see a difference that has no variance.
        if found:
            pvalue = min(pvalue, least_pvalues[table["standard_error"] == 0].min())
        elif is_blind:
            pvalue = min(least_pvalues.min(), 1.0)
            found.append(_SINGULAR)
    announce(found)
    return Comparison(
        estimates=pd.Series(tests.values, index=names),
        covariance=pd.DataFrame(joint.covariance, index=names, columns=names),
        statistic=float(statistic),
        pvalue=float(pvalue),
        pairs=table,
        alternative=alternative,
        adjust=adjust,
        confidence_level=confidence_level,
        notes=Notes([*records(notes), *found]),
        **record,
    )


@dataclass(frozen=True, eq=False)
class _Tests:
    fits: list[Linearised]
    joint: JointUncertainty
    rule: Rule

    @cached_property
    def values(self) -> Floats:
        return np.array([fit.value for fit in self.fits])

    def of_pair(self, pair: int, i: int, j: int, z: float, side: Alternative) -> dict[str, float]:
        """Return a row of the table of pairs, and its two-sided p-value."""
        difference, error = self.values[i] - self.values[j], self._errors[pair]
        degrees = self.joint.degrees_of_freedom[pair]
        if self.rule == "auto" or not error:
            correlation = self.joint.correlations[i, j] if error else 0.0
            limits = DifferenceLimits(self._curves[i], self._curves[j], correlation, degrees)
            (low, high), deviate = limits(z), limits.deviate()
            statistic = deviate
        else:
            statistic, maximum = difference / error, self.fits[i].maximum
            is_normal = self.rule == "normal"
            margin = error * (z if is_normal else student_quantile(z, degrees))
            low, high = max(difference - margin, -maximum), min(difference + margin, maximum)
            deviate = statistic if is_normal else normal_quantile(statistic, degrees)
        return {
            "difference": difference,
            "standard_error": error,
            "low": low,
            "high": high,
            "statistic": statistic,
            "pvalue": pvalue_from(deviate, side),
            "two_sided": pvalue_from(deviate, "two-sided"),
        }

    def omnibus(self) -> tuple[float, float, bool]:
        """Return the statistic, its p-value, and whether it overlooks some of the differences."""
        inflation = 1.0 if self.rule == "normal" else self.joint.inflation.mean()
        covariance = self.joint.covariance * inflation**2
        contrasts = np.diff(np.eye(len(self.fits)), axis=0)
        variances, axes = np.linalg.eigh(contrasts @ covariance @ contrasts.T)
        differences = contrasts @ self.values @ axes
        varying = variances > ROUNDING * np.trace(covariance)
        is_blind = bool((np.abs(differences[~varying]) > 1e-9 * self.values.max()).any())
        rank = int(varying.sum())
        if rank == 0:
            return 0.0, 1.0, is_blind
        statistic = float((differences[varying] ** 2 / variances[varying]).sum())
        if self.rule == "auto":
            statistic = distance_to_equality(self._curves, self.joint.correlations)
        scarcity = np.mean(1 / self.joint.degrees_of_freedom)
        degrees = 1 / scarcity if scarcity else np.inf
        return statistic, hotelling_pvalue(statistic, rank, degrees), is_blind

    @cached_property
    def _errors(self) -> Floats:
        return self.joint.difference_errors() * (
            1 if self.rule == "normal" else self.joint.inflation
        )

    @cached_property
    def _curves(self) -> list[LimitCurve]:
        return [LimitCurve(fit.default_limits) for fit in self.fits]


def hotelling_pvalue(statistic: float, rank: int, degrees_of_freedom: float) -> float:
    """Refer a quadratic form to Hotelling's law, or to chi-square if its covariance is known."""
    if degrees_of_freedom == np.inf:
        return float(special.chdtrc(rank, statistic))
    residual = max(degrees_of_freedom - rank + 1, 1)
    return float(special.fdtrc(rank, residual, statistic * residual / (degrees_of_freedom * rank)))


def _no_variance(first: Hashable, second: Hashable) -> Note:
    return Note(
        "difference_without_variance",
        f"The difference of {first!r} and {second!r} has no variance: they rank the cases alike, "
        "or each separates or ties them completely. Its interval and p-value come from the "
        "markers' own intervals, as if they were independent.",
        DegenerateDataWarning,
    )


def _adjusted(pvalues: Floats, method: str) -> Floats:
    if method == "none" or len(pvalues) == 1:
        return pvalues
    if method == "holm":  # statsmodels' version collects garbage, which outlasts the comparison.
        rising, adjusted = np.argsort(pvalues), np.empty(len(pvalues))
        adjusted[rising] = np.maximum.accumulate(pvalues[rising] * np.arange(len(pvalues), 0, -1))
        return np.minimum(adjusted, 1)
    from statsmodels.stats.multitest import multipletests

    return multipletests(pvalues, method=method)[1]
