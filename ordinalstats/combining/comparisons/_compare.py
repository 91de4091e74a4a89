"""Comparing any estimates: from the same cases, or from separate samples."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any, Literal, get_args

import numpy as np

from ordinalstats._analysis import records_analysis
from ordinalstats._docstrings import shared_docs
from ordinalstats._inputs import Cases, check_choice, preview
from ordinalstats._notes import Note, Notes, announce, records
from ordinalstats._results import GivenCases, Result
from ordinalstats._typing import Alternative
from ordinalstats.combining.comparisons._build import build_comparison
from ordinalstats.combining.comparisons._comparison import Comparison
from ordinalstats.combining.comparisons._dependence import Dependence
from ordinalstats.combining.comparisons._joint import JointUncertainty
from ordinalstats.combining.comparisons._same_cases import require_same_cases, same_cases_note
from ordinalstats.combining.comparisons._tests import PairTests, Rule
from ordinalstats.errors import DegenerateDataError, InputError
from ordinalstats.estimates._api import Estimate

_OF_A_MARKER = ("reversed_score", "extreme_volume", "poor_box_cox")  # Even if all markers have it.


@shared_docs
@records_analysis
def compare_paired(
    results: Mapping[Hashable, Estimate],
    *,
    method: Rule = "auto",
    alternative: Alternative = "two-sided",
    adjust: str = "holm",
    confidence_level: float = 0.95,
) -> Comparison:
    r"""Compare any estimates that come from the same cases.

    Use it for two markers' sensitivities, for their adjusted VUS, or for a corrected value against
    the complete-case one. The estimates may have dropped different rows.

    Parameters
    ----------
    results : mapping of Estimate
        Two or more estimates by name. Their analyses were given the same rows in the same order,
        with the same classes, counts, clusters and strata. They may differ in their measure, their
        method and their sampling weights.
    method : {"auto", "standard", "normal", "t"}, default "auto"
        "auto" combines the estimates' own default intervals. The others give the difference plus
        or minus the normal or Student's quantile times its standard error. "standard" is "normal",
        or with weights, clusters or strata the design-based t test.
    %(pair_options)s

    Returns
    -------
    Comparison
        The estimates, the table of pairs and the omnibus test. Its counts are of the cases that any
        estimate used, and it keeps the notes of each.

    Raises
    ------
    DegenerateDataError
        If an estimate is infinite, or has no standard error.
    InputError
        If the estimates are plainly not from the same cases, if one is pooled or cross-validated,
        or if an option is out of range.

    Warns
    -----
    DegenerateDataWarning
        If a difference has no variance, or the covariance of the differences is singular.

    See Also
    --------
    ordinalstats.compare : Compare markers on their complete rows; it has the formulas.
    ordinalstats.compare_independent : Compare estimates from separate samples.
    ordinalstats.Comparison.difference : One pair's difference, to test against a margin.

    Notes
    -----
    The error of an estimate is nearly a sum of one term for each case, and the term is 0 for a case
    that it did not use. With :math:`a_g` and :math:`b_g` two estimates' totals over case or cluster
    :math:`g`, centred within any strata, their correlation is

    .. math::

        r = \sum_g a_g b_g \Big/ \sqrt{\sum_g a_g^2 \, \sum_g b_g^2}.

    Each estimate keeps its own standard error, so the difference has the variance
    :math:`s_1^2 + s_2^2 - 2 r s_1 s_2`. Intervals and tests then follow as in `compare`, and are
    the same as those of `compare` when the estimates used the same rows.

    Rows are paired by position. Two studies of one size that are both sorted by class look like the
    same cases, unless their pandas indexes differ.

    Examples
    --------
    The sensitivities of two simulated markers, at thresholds stated in advance:

    >>> import numpy as np
    >>> from ordinalstats import accuracy, compare_paired
    >>> rng, y = np.random.default_rng(0), np.repeat([0, 1], 100)
    >>> a = rng.normal(2 * y)
    >>> tables = {"a": accuracy(y, a, 1), "b": accuracy(y, rng.normal(a, 0.5), 1.4)}
    >>> found = compare_paired({name: x.estimate("sensitivity") for name, x in tables.items()})
    >>> found.pairs[["difference", "low", "high", "pvalue"]].round(3)
       difference    low  high  pvalue
    0        0.11  0.048  0.19   0.002
    """
    check_choice("method", method, get_args(Rule))
    _require_estimates(results)
    behind, first = require_same_cases(results), next(iter(results.values()))
    record = (
        _record_of_all(behind, [*results.values()]) if behind else first._record_of(first.order)
    )
    notes = [_different_rows(results), *notes_by_name(results)]
    return compare_fits(
        results,
        JointUncertainty.paired([result._fit for result in results.values()]),
        method,
        method=f"paired, {method}",
        _subject="estimates",
        _is_mixed=True,
        alternative=alternative,
        adjust=adjust,
        confidence_level=confidence_level,
        notes=Notes(notes),
        **record,
    )


@shared_docs
@records_analysis
def compare_independent(
    results: Mapping[Hashable, Estimate],
    *,
    method: Literal["auto", "standard", "t"] = "auto",
    alternative: Alternative = "two-sided",
    adjust: str = "holm",
    confidence_level: float = 0.95,
) -> Comparison:
    r"""Compare estimates from samples that have no case in common.

    Use it to ask whether a marker does equally well in two studies, or whether two markers differ
    when each was measured on its own cases.

    Parameters
    ----------
    results : mapping of Estimate
        Two or more estimates by name, of one measure on the same classes. They may come from
        different methods, such as `vus`, `trinormal.fit` and `rankers.cross_validated_vus`.
    method : {"auto", "standard", "t"}, default "auto"
        "auto" combines the estimates' own default intervals. "t" is Welch's test and interval,
        whose coverage falls short near 0 and 1. "standard" uses the normal quantile, or Student's
        on the degrees of freedom of the surveys or clusters.
    %(pair_options)s

    Returns
    -------
    Comparison
        The estimates, the table of pairs and the omnibus test. Its counts of cases are the totals
        over the samples, and it keeps the notes of each.

    Raises
    ------
    DegenerateDataError
        If an estimate is infinite, or has no standard error.
    InputError
        If ``results`` does not hold two or more estimates of the same measure and classes, or an
        option is out of range.

    Warns
    -----
    DegenerateDataWarning
        If a difference has no variance, as when both estimates are 1, or if two estimates seem to
        come from the same cases.

    See Also
    --------
    ordinalstats.compare_paired : Compare estimates from the same cases.
    ordinalstats.subgroups : Compare groups within one data set, which may share clusters.

    Notes
    -----
    Let estimate :math:`j` have the standard error :math:`s_j` on :math:`\nu_j` degrees of freedom.
    The difference of two has the variance :math:`s_1^2 + s_2^2`, with

    .. math::

        \nu = \frac{(s_1^2 + s_2^2)^2}{s_1^4 / \nu_1 + s_2^4 / \nu_2}

    degrees of freedom. With Student's quantile :math:`t` on these, the "t" interval is the
    difference plus or minus :math:`t \sqrt{s_1^2 + s_2^2}`.

    The "auto" interval runs between the extremes of :math:`a - b` subject to
    :math:`u(a)^2 + v(b)^2 \le t^2`. Here :math:`u(a)` is the Student quantile at which the first
    estimate's own default interval just reaches :math:`a`, and :math:`v(b)` is the same for the
    second. It also reaches as far as cases that a sample missed could move either estimate.

    With three or more estimates, the omnibus statistic is referred to the F distribution of Welch's
    analysis of variance.

    Two estimates seem to come from the same cases if they were given the same classes, row by row,
    and share a row or a cluster. Where the rows are sorted by class or repeat one pattern, as those
    of two studies may, the estimates must also be clearly correlated.

    References
    ----------
    %(satterthwaite1946, holm1979, benjamini1995)s

    Examples
    --------
    >>> from ordinalstats import compare_independent, vus
    >>> a = vus([0] * 20 + [1] * 20, [*range(20), *range(14, 34)])
    >>> b = vus([1] * 20 + [0] * 20, [*range(2, 22), *range(20)])
    >>> compare_independent({"site A": a, "site B": b})
    Comparison of markers (independent samples, auto)
      classes        0 (n = 40) < 1 (n = 40)
      AUC of site A  0.9550 (increasing)
      AUC of site B  0.5950 (increasing)
      p (two-sided)  0.0008
      pair             difference            95% CI  p (two-sided)  p (holm)
      site A - site B      0.3600  0.1656 to 0.5520         0.0008    0.0008
    """
    check_choice("method", method, ("auto", "standard", "t"))
    errors, estimates = _require_estimates(results), list(results.values())
    if len(kinds := {(r._fit.estimand, r.order) for r in estimates}) > 1:
        raise InputError(f"The results differ in their measure or classes: {preview(kinds)}.")
    announce([shared := same_cases_note(results)])
    fits, order = [r._fit for r in estimates], estimates[0].order
    return compare_fits(
        results,
        JointUncertainty.correlated(fits, Dependence.none(len(fits)), errors),
        method,
        method=f"independent samples, {method}",
        alternative=alternative,
        adjust=adjust,
        confidence_level=confidence_level,
        notes=Notes([shared, *(n.about(k) for k, r in results.items() for n in records(r.notes))]),
        order=order,
        class_counts={k: sum(r.class_counts[k] for r in estimates) for k in order},
        n_dropped=sum(result.n_dropped for result in estimates),
        dropped_by_class={k: sum(r.dropped_by_class.get(k, 0) for r in estimates) for k in order},
        _given=GivenCases(
            n_cases=sum(result._given_cases.n_cases for result in estimates),
            n_dropped=sum(result._given_cases.n_dropped for result in estimates),
        ),
    )


def compare_fits(
    results: Mapping[Hashable, Estimate], joint: JointUncertainty, rule: Rule, **fields: Any
) -> Comparison:
    """Compare estimates, given their joint uncertainty; ``fields`` are for `build_comparison`."""
    fits = [result._fit for result in results.values()]
    names, kinds = (
        {fit.name for fit in fits},
        {(x._fit.estimand, x.order) for x in results.values()},
    )
    measure = fits[0].estimand if len(kinds) == 1 else "several measures"
    measure = fits[0].name if len(names) == 1 else measure
    directions = {name: result.direction for name, result in results.items()}
    fields = {"measure": measure, "directions": directions, **fields}
    return build_comparison(list(results), PairTests(fits, joint, rule), **fields)


def notes_by_name(results: Mapping[Hashable, Result]) -> list[Note]:
    """Give a note that all results have once, and say whose each other one is."""
    notes = {name: records(result.notes) for name, result in results.items()}
    return [
        note
        if note.code not in _OF_A_MARKER and all(note in x for x in notes.values())
        else note.about(name)
        for name, own in notes.items()
        for note in own
    ]


def _require_estimates(results: Any) -> list[float]:
    """Refuse what cannot be compared, and return the standard errors."""
    is_valid = isinstance(results, Mapping) and len(results) > 1
    if not (is_valid and all(isinstance(result, Estimate) for result in results.values())):
        raise InputError(
            "results must map two or more names to estimates, such as from vus(), or from the "
            "estimate() of an accuracy table."
        )
    if infinite := [name for name, result in results.items() if np.isinf(result.estimate)]:
        raise DegenerateDataError(
            f"The estimate is infinite for {preview(infinite)}, so there is no difference to "
            "estimate. Report each one's own interval."
        )
    return [result._require_standard_error() for result in results.values()]


def _different_rows(results: Mapping[Hashable, Estimate]) -> Note | None:
    dropped = {name: each._given_cases for name, each in results.items()}
    first, *others = dropped.values()
    if not any(np.any(first.is_dropped != each.is_dropped) for each in others):
        return None
    listed = ", ".join(f"{each.n_dropped} from {name!r}" for name, each in dropped.items())
    return Note(
        "different_rows",
        f"Missing values dropped different cases: {listed}. Each estimate rests on all of its own, "
        "so a difference also reflects any way in which the dropped cases were unlike the rest.",
    )


def _record_of_all(behind: Sequence[Cases], results: Sequence[Estimate]) -> dict[str, Any]:
    """Return the fields of a `Result` for the cases that any of the estimates had."""
    given = [cases.given for cases in behind if cases.given]
    first, n_classes = given[0], len(given[0].order)
    codes = np.min([np.asarray(each.codes) for each in given], axis=0)
    counts = np.max([np.asarray(each.frequencies) for each in given], axis=0)
    is_used = np.zeros(len(codes), dtype=bool)
    for cases in behind:
        is_used[cases.positions] = True
    is_lost = reduce(np.logical_or, [each.is_dropped for each in given]) & ~is_used
    used, lost = (
        np.bincount(codes, counts * x, n_classes + 1).astype(int) for x in (is_used, is_lost)
    )
    wanted = {label for result in results for label in result.order}
    classes = {label: k for k, label in enumerate(first.order) if label in wanted}
    dropped = {label: int(lost[k]) for label, k in classes.items()}
    label = {k: x for k, x in first.names.items() if k == "label"}
    return {
        "class_counts": {label: int(used[k]) for label, k in classes.items()},
        "n_dropped": int(lost[-1]) + sum(dropped.values()),
        "dropped_by_class": dropped,
        "_given": replace(first, names=label),
    }
