"""Whether estimates come from the same cases, as far as their rows show."""

from collections.abc import Hashable, Mapping
from itertools import combinations
from typing import Any

import numpy as np

from ordinalstats._inputs import Cases, preview
from ordinalstats._notes import Note
from ordinalstats._results import GivenCases
from ordinalstats.combining.comparisons._dependence import Dependence
from ordinalstats.errors import DegenerateDataWarning, InputError
from ordinalstats.estimates._api import Estimate

_CLEARLY_CORRELATED = 3.3  # Standard errors, which two independent studies reach once in 1000.


def cases_behind(estimate: Estimate) -> list[Cases]:
    """Return the cases of each part of an estimate, or none if it cannot be traced to them."""
    return [each.cases for each in estimate._fit.design.case_terms(estimate._fit.influence)]


def difference_between(first: GivenCases, second: GivenCases) -> str | None:
    """Say how two sets of given rows plainly differ, if they do."""
    a, b = first.codes, second.codes
    if a is None or b is None:
        return "the rows of one are not known"
    if len(a) != len(b):
        return f"one was given {len(a)} rows and the other {len(b)}"
    if first.order != second.order:
        return f"their classes are {preview(first.order)} and {preview(second.order)}"
    if n_rows := ((a != b) & (np.maximum(a, b) < len(first.order))).sum():
        return f"{n_rows} of their {len(a)} rows differ in class"
    if not (first.index is None or second.index is None or first.index.equals(second.index)):
        return "their pandas indexes differ"
    m, n = (np.asarray(each.frequencies) for each in (first, second))
    return "their counts differ" if ((m != n) & (m > 0) & (n > 0)).any() else None


def require_same_cases(results: Mapping[Any, Estimate]) -> list[Cases]:
    """Refuse estimates that cannot be paired row by row. Return all the cases behind them."""
    behind = {name: cases_behind(result) for name, result in results.items()}
    models, influences = zip(
        *((x._fit.design, x._fit.influence) for x in results.values()), strict=True
    )
    lost = [name for name, parts in behind.items() if not parts]
    if lost and not models[0].joined(models, influences):  # One model knows its own covariances.
        raise InputError(
            f"{preview(lost)} cannot be traced to single cases. Compare within each imputed data "
            "set and then pool the comparisons, compare learners with rankers.compare_learners, or "
            "take a reader study's own comparison. With random effects, both must be from one fit."
        )
    named = {cases.given: (name, cases) for name, parts in behind.items() for cases in parts}
    for (one, a), (other, b) in combinations(named.values(), 2):
        assert a.given
        assert b.given
        if cause := difference_between(a.given, b.given):
            raise InputError(
                f"{one!r} and {other!r} are not from the same cases: {cause}. Give both analyses "
                'all the rows, in one order, and let nan_policy="omit" or a sample_weight of 0 '
                "leave some out. For separate samples, use compare_independent."
            )
        if not _have_one_design(a, b):
            raise InputError(
                f"{one!r} and {other!r} differ in their clusters or strata, or in their replicate "
                "weights, which are facts of the study. Give both analyses the same ones."
            )
    return [cases for parts in behind.values() for cases in parts]


def same_cases_note(results: Mapping[Hashable, Estimate]) -> Note | None:
    """Warn if estimates that should be independent seem to share their cases."""
    pairs = [
        (one, other)
        for (one, a), (other, b) in combinations(results.items(), 2)
        if not difference_between(a._given_cases, b._given_cases) and _seem_dependent(a, b)
    ]
    finding = (
        f"The estimates {preview(pairs, 3)} seem to come from the same cases or clusters: their "
        "rows have the same classes in the same order. If so, the interval and p-value are wrong."
    )
    advice = "Use compare_paired."
    return Note("same_cases", finding, DegenerateDataWarning, python=advice) if pairs else None


def _have_one_design(a: Cases, b: Cases) -> bool:
    assert a.given
    assert b.given
    if not np.array_equal(a.given.clusters, b.given.clusters):  # type: ignore[arg-type]
        return False
    if not (a.is_survey and b.is_survey):
        return a.is_survey == b.is_survey
    _, i, j = np.intersect1d(a.positions, b.positions, return_indices=True)
    if a.replicates and b.replicates:
        return np.array_equal(a.replicates.scales, b.replicates.scales) and np.allclose(
            a.replicates.factors[i], b.replicates.factors[j]
        )
    if not (a.strata and b.strata):
        return False
    return np.array_equal(a.strata.sizes, b.strata.sizes) and np.array_equal(
        a.strata.codes[i], b.strata.codes[j]
    )


def _seem_dependent(a: Estimate, b: Estimate) -> bool:
    """Judge two estimates whose given rows agree. Two studies' do, if one plan laid both out."""
    is_planned = _is_laid_out(a._given_cases)
    first, second = cases_behind(a), cases_behind(b)
    if not (first and second and _have_one_design(first[0], second[0])):
        return (a._given is b._given or not is_planned) and a.class_counts == b.class_counts
    dependence = Dependence.of([a._fit, b._fit])
    if not (is_planned and dependence.overlap[0, 1]):
        return bool(dependence.overlap[0, 1])
    if a._given is b._given:
        return True
    degrees = min(each._fit.uncertainty.degrees_of_freedom for each in (a, b))
    correlation = abs(dependence.correlations[0, 1])
    return bool(np.arctanh(min(correlation, 1 - 1e-12)) * np.sqrt(degrees) > _CLEARLY_CORRELATED)


def _is_laid_out(given: GivenCases) -> bool:
    """Tell whether the rows are sorted by class, or go through the classes in equal blocks."""
    codes, n_classes = np.asarray(given.codes), len(given.order)
    known = codes[codes < n_classes]
    starts = np.flatnonzero(np.append(True, known[1:] != known[:-1]))
    runs = np.column_stack([known[starts], np.diff(starts, append=len(known))])
    return bool((runs[n_classes:] == runs[:-n_classes]).all())
