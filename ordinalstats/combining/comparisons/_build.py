"""Gathering the tests of all pairs into a `Comparison`."""

from collections.abc import Hashable, Sequence
from itertools import combinations
from typing import Any, get_args

import numpy as np

from ordinalstats._inputs import check_choice, check_proportion
from ordinalstats._notes import Note, Notes, announce, records
from ordinalstats._typing import Alternative
from ordinalstats.combining.comparisons._comparison import Comparison
from ordinalstats.combining.comparisons._tests import PairTests, disagreement_note
from ordinalstats.errors import DegenerateDataWarning
from ordinalstats.estimates._api import ADJUSTMENTS, adjusted_pvalues, critical_value, pvalue_from

_SINGULAR = Note(
    "singular_covariance",
    "The covariance of the differences is singular, as with more markers than clusters. The "
    "p-value that all are equal is Bonferroni's, from the pairs.",
    DegenerateDataWarning,
)


def check_options(alternative: str, adjust: str, confidence_level: float) -> None:
    """Refuse bad options before any long work."""
    check_choice("alternative", alternative, get_args(Alternative))
    check_choice("adjust", adjust, ADJUSTMENTS)
    check_proportion("confidence_level", confidence_level)


def build_comparison(
    names: Sequence[Hashable],
    tests: PairTests,
    *,
    alternative: Alternative = "two-sided",
    adjust: str = "holm",
    confidence_level: float,
    notes: Notes,
    **record: Any,
) -> Comparison:
    """Test all differences. ``record`` holds the remaining fields of `Comparison`."""
    import pandas as pd

    check_options(alternative, adjust, confidence_level)
    joint, rule = tests.joint, tests.rule
    z, pairs = critical_value(confidence_level), list(combinations(names, 2))
    rows = tests.of_all_pairs(z)
    deviates = np.array([row.deviate for row in rows])
    pvalues = pvalue_from(deviates, alternative)
    found = [_no_variance(*pair) for pair, row in zip(pairs, rows, strict=True) if row.is_flat]
    if len(rows) == 1:
        statistic, pvalue = rows[0].statistic ** 2, pvalues[0]
    else:
        two_sided = pvalue_from(deviates, "two-sided")
        statistic, pvalue, is_blind = tests.omnibus()
        if rule == "auto":  # The pairs allow for unseen cases, and the omnibus statistic cannot.
            pvalue = max(pvalue, two_sided.min())
        # Nor can it see a difference that has no variance.
        if any(has_none := [not row.standard_error for row in rows]):
            pvalue = min(pvalue, len(rows) * two_sided[has_none].min())
        elif is_blind:
            pvalue = min(len(rows) * two_sided.min(), 1.0)
            found.append(_SINGULAR)
    named = {f"{first} - {second}": row for (first, second), row in zip(pairs, rows, strict=True)}
    found += filter(None, [disagreement_note(named, z, alternative)])
    announce(found)
    shown = ("difference", "standard_error", "low", "high", "statistic")
    table = {
        "first": [first for first, _ in pairs],
        "second": [second for _, second in pairs],
        **{name: np.array([getattr(row, name) for row in rows]) for name in shown},
        "pvalue": pvalues,
        "adjusted_pvalue": adjusted_pvalues(pvalues, adjust),
    }
    labels = pd.Index(list(names))
    return Comparison(
        estimates=pd.Series(tests.values, index=labels),
        covariance=pd.DataFrame(
            joint.covariance * joint.unit * joint.unit, index=labels, columns=labels
        ),
        statistic=float(statistic),
        pvalue=float(pvalue),
        pairs=pd.DataFrame(table),
        alternative=alternative,
        adjust=adjust,
        confidence_level=confidence_level,
        notes=Notes([*records(notes), *found]),
        _tests=tests,
        **record,
    )


def _no_variance(first: Hashable, second: Hashable) -> Note:
    return Note(
        "difference_without_variance",
        f"The difference of {first!r} and {second!r} has no variance, as when they rank the "
        "cases alike, or each has an estimate of 0 or 1. Its interval and p-value come from the "
        "markers' own intervals, as if they were independent.",
        DegenerateDataWarning,
    )
