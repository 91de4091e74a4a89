"""Comparing markers that were measured on the same cases."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ordinalstats._analysis import records_analysis
from ordinalstats._docstrings import shared_docs
from ordinalstats._inputs import Directions, as_marker_samples, check_choice, preview, takes_data
from ordinalstats._notes import Note, Notes, announce
from ordinalstats._typing import Alternative, Floats, NanPolicy, Order, Seed
from ordinalstats.analyses._answers import answer
from ordinalstats.analyses._vus import estimate_vus
from ordinalstats.combining._api import (
    WHOLE_MEASURES,
    Comparison,
    JointUncertainty,
    Question,
    Rule,
    ask_each,
    check_options,
    compare_fits,
    compare_paired,
    notes_by_name,
)
from ordinalstats.design._api import Draw, bootstrap, design_of
from ordinalstats.errors import InputError
from ordinalstats.estimates._api import Estimate, Linearised
from ordinalstats.questions._api import (
    MeanAUC,
    Measure,
    PartialArea,
    PartialVolume,
    PredictiveAbility,
    Volume,
)
from ordinalstats.sources._api import SampleSource, Source

# Each with its number of classes, and its floors.
_PARTIAL_MEASURES = {
    "partial_auc": (PartialArea, 2, ("min_specificity", "min_sensitivity")),
    "partial_vus": (PartialVolume, 3, ("min_alpha", "min_gamma")),
}


@shared_docs
@takes_data
@records_analysis
def compare(
    y_true: ArrayLike,
    scores: Any,
    *,
    data: Any = None,
    order: Order = None,
    direction: Directions = "increasing",
    nan_policy: NanPolicy = "raise",
    counts: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    cluster: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    measure: Question = "vus",
    min_specificity: float = 0.0,
    min_sensitivity: float = 0.0,
    min_alpha: float = 0.0,
    min_gamma: float = 0.0,
    method: Literal["auto", "standard", "normal", "t", "bootstrap"] = "auto",
    alternative: Alternative = "two-sided",
    adjust: str = "holm",
    confidence_level: float = 0.95,
    n_resamples: int = 1999,
    rng: Seed = None,
    n_jobs: int | None = None,
) -> Comparison:
    r"""Compare markers that were measured on the same cases.

    It gives a confidence interval and a test for each pair's difference, and a test that all the
    markers are equally good.

    Do not use it on the fitted scores of nested models, to ask whether a marker adds to a model.
    It then has a fraction of the power of the likelihood-ratio test. Test the marker's coefficient,
    and estimate the gain on new cases with `rankers.compare_learners`.

    Parameters
    ----------
    %(y_true)s
    scores : mapping or DataFrame
        Two or more markers by name, each with one score for every case.
    %(data, order)s
    direction : {"increasing", "decreasing"}, or a mapping or list of them, default "increasing"
        Whether larger or smaller scores point to higher classes: one for all markers, or one for
        each. Markers that a mapping leaves out are increasing.
    nan_policy : {"raise", "omit"}, default "raise"
        Whether to refuse missing values, or to keep only the rows that are complete for every
        marker.
    %(counts, sample_weight, cluster, strata)s
    measure : str or callable, default "vus"
        What to compare: "vus", "mean_pairwise_auc", "concordance", "cpa", "partial_auc" or
        "partial_vus". The partial AUC needs data of two classes, and the partial VUS of three.
        For any other, give a function from a marker's `VUSEstimate` to an `Estimate`, such as
        ``lambda result: result.boundary_auc(3)``. A function does not go with "bootstrap".
    %(auc_floors, vus_floors)s
    method : {"auto", "standard", "normal", "t", "bootstrap"}, default "auto"
        "auto" is built to keep its coverage near 0 and 1, and with small or uneven classes. The
        others give the difference plus or minus a quantile times its standard error, for
        reproducing other work. "standard" is DeLong's test, or with weights, clusters or strata
        the design-based t test. "normal" always uses the normal quantile. "t" uses Student's
        quantile, and the jackknife's standard error if there are weights, clusters or strata.
        "bootstrap" is "t" with a resampled covariance.
    %(pair_options, n_resamples, rng, n_jobs)s

    Returns
    -------
    Comparison
        The estimates, their covariance, the table of pairs and the omnibus test.

    Raises
    ------
    %(sample_errors)s
    DegenerateDataError
        If a class has only one case or cluster.
    InputError
        If there are fewer than two markers, if the floors or the number of classes do not suit
        ``measure``, or if an argument has the wrong type, length or range.

    Warns
    -----
    ReversedScoreWarning
        If a marker clearly runs against its declared direction.
    DegenerateDataWarning
        If a difference has no variance, if the covariance of the differences is singular, or if a
        class rests on a few clusters or heavy cases.

    See Also
    --------
    ordinalstats.compare_paired : Compare any estimates from the same cases, such as sensitivities.
    ordinalstats.compare_independent : Compare estimates from separate samples.
    ordinalstats.screen : Test each of many markers against chance.
    ordinalstats.trinormal.compare : Compare markers under a normal model.

    Notes
    -----
    The *placement* of a case is the VUS with that case standing for its whole class. Let
    :math:`S_k` be the sample covariance matrix of the markers' placements among the :math:`n_k`
    cases of class :math:`k`. For independent cases of equal weight, the covariance of the estimates
    is :math:`\sum_k S_k / n_k`, which for two classes is that of DeLong et al. (1988).

    The default interval is this package's own. Let :math:`u(a)` be the signed Student quantile at
    which the first marker's own default interval just reaches a value :math:`a`, and :math:`v(b)`
    the same for the second. The interval runs between the extremes of :math:`a - b` subject to

    .. math::

        \frac{u(a)^2 - 2 r \, u(a) \, v(b) + v(b)^2}{1 - r^2} \le t^2.

    Here :math:`t` is Student's quantile on the :math:`\nu` Welch-Satterthwaite degrees of freedom
    of the difference, and :math:`r` is the correlation of the estimates times
    :math:`1 - 1/\nu^2`. It is shrunk because two or three cases or clusters give a correlation near
    1 or -1 whatever the truth. Two safeguards follow. The interval reaches as far as cases that the
    sample missed could move either marker alone. And with more than five classes, the correction
    for bias in the upper limits is applied to both markers or to neither, and the outermost result
    is kept. The p-value is one minus the level at which the interval just reaches 0.

    With three or more markers, the omnibus statistic :math:`Q` is the least squared distance of
    this kind to a value that all could share: :math:`\min_\theta u(\theta)^\top R^{-1} u(\theta)`,
    where :math:`R` is their correlation matrix. It leaves out both safeguards, but its p-value is
    never below the least of the pairs'. For the other methods :math:`Q` is Wald's quadratic form in
    the differences. Every method, "normal" too, refers it to Hotelling's distribution:

    .. math::

        \frac{\bar\nu - q + 1}{\bar\nu \, q} \, Q \sim F(q,\; \bar\nu - q + 1),

    where :math:`q` is the rank of the differences' covariance, and :math:`\bar\nu` is the harmonic
    mean of the pairs' degrees of freedom; :math:`\bar\nu - q + 1` is taken as at least 1. For
    "standard", :math:`\bar\nu` is the design's, so that independent cases of equal weight get the
    chi-square test of DeLong et al.

    Markers that rank the cases alike have a difference with no variance. Whatever the method, they
    get the default interval with :math:`r = 0`. The omnibus test cannot see such a difference, so
    its p-value is then at most that pair's times the number of pairs. If a singular covariance
    hides some other difference, the test uses Bonferroni's bound from all the pairs.

    References
    ----------
    %(delong1988, satterthwaite1946, holm1979, benjamini1995)s

    Examples
    --------
    Two simulated markers of three classes:

    >>> import numpy as np
    >>> from ordinalstats import compare
    >>> rng, stage = np.random.default_rng(0), np.repeat([1, 2, 3], 50)
    >>> compare(stage, {"a": rng.normal(1.2 * stage), "b": rng.normal(0.6 * stage)})
    Comparison of markers (paired, auto)
      classes        1 (n = 50) < 2 (n = 50) < 3 (n = 50)
      VUS of a       0.5942 (increasing)
      VUS of b       0.3367 (increasing)
      p (two-sided)  0.0002
      pair   difference            95% CI  p (two-sided)  p (holm)
      a - b      0.2574  0.1271 to 0.3804         0.0002    0.0002

    DeLong's one-sided test of two AUCs:

    >>> markers = {"a": [1, 2, 3, 5, 4, 6, 7, 8], "b": [1, 3, 5, 7, 2, 4, 6, 8]}
    >>> delong = compare([0] * 4 + [1] * 4, markers, method="normal", alternative="greater")
    >>> round(delong.pvalue, 4)
    0.0324
    """
    if not callable(measure):
        check_choice("measure", measure, [*WHOLE_MEASURES, *_PARTIAL_MEASURES])
    check_choice("method", method, ("auto", "standard", "normal", "t", "bootstrap"))
    check_options(alternative, adjust, confidence_level)
    samples = as_marker_samples(
        y_true,
        scores,
        direction,
        order=order,
        nan_policy=nan_policy,
        counts=counts,
        sample_weight=sample_weight,
        cluster=cluster,
        strata=strata,
    )
    cases = next(iter(samples.values())).cases
    floors = {"min_specificity": min_specificity, "min_sensitivity": min_sensitivity}
    floors |= {"min_alpha": min_alpha, "min_gamma": min_gamma}
    options: dict[str, Any] = {"alternative": alternative, "adjust": adjust}
    options["confidence_level"] = confidence_level
    if callable(measure):
        if method == "bootstrap" or any(floors.values()):
            raise InputError('A function as measure takes no floors, and no method="bootstrap".')
        answers = ask_each({name: estimate_vus(x) for name, x in samples.items()}, measure)
        announce(note for note in notes_by_name(answers) if note.code != "zero_variance")
        return replace(compare_paired(answers, method=method, **options), _subject="markers")
    question, design = _measure(measure, floors, cases.order), design_of(cases)
    return compare_sources(
        {name: SampleSource.with_rows(sample, design) for name, sample in samples.items()},
        question,
        "t" if method == "bootstrap" else method,
        resampling={"n_resamples": n_resamples, "rng": rng, "n_jobs": n_jobs}
        if method == "bootstrap"
        else None,
        method=f"paired, {method}",
        **options,
    )


def compare_sources(
    sources: Mapping[Hashable, Source],
    question: Measure,
    rule: Rule,
    *notes: Note,
    resampling: Mapping[str, Any] | None = None,
    has_known_variances: bool = False,
    **fields: Any,
) -> Comparison:
    """Put a question to each marker's source, all on the same rows, and compare the answers."""
    results = {name: answer(Estimate, question, source) for name, source in sources.items()}
    fits, first = [result._fit for result in results.values()], next(iter(results.values()))
    for result in results.values():
        result._require_standard_error()
    # A marker without variance matters here only if a difference has none, which has its own note.
    found = [note for note in notes_by_name(results) if note.code != "zero_variance"]
    announce(found)
    joint = JointUncertainty.paired(fits)
    if resampling:
        joint = replace(joint, covariance=_resampled_covariance(fits, joint.unit, **resampling))
    if has_known_variances:
        joint = replace(joint, degrees_of_freedom=np.full_like(joint.inflation, np.inf))
    record = first._record_of(first.order)
    return compare_fits(results, joint, rule, notes=Notes([*found, *notes]), **record, **fields)


def _measure(name: str, floors: dict[str, float], order: Sequence[Hashable]) -> Measure:
    for other, (_, _, names) in _PARTIAL_MEASURES.items():
        if other != name and (given := [each for each in names if floors[each] != 0]):
            raise InputError(f'{given[0]} needs measure="{other}", not {name!r}.')
    if name in WHOLE_MEASURES:
        measures = Volume(), MeanAUC.plain(len(order)), MeanAUC.concordance(), PredictiveAbility()
        return measures[WHOLE_MEASURES.index(name)]
    kind, n_classes, names = _PARTIAL_MEASURES[name]
    if len(order) != n_classes:
        raise InputError(
            f'measure="{name}" needs {n_classes} classes, but there are {preview(order)}. Pass '
            "the rows of the classes to compare on."
        )
    return kind(*(floors[each] for each in names))


def _resampled_covariance(fits: Sequence[Linearised], unit: float, **options: Any) -> Floats:
    ways = [fit.for_bootstrap() for fit in fits]  # Paired markers keep their rows, so none merge.
    job = partial(_side_by_side, [way.values for way in ways])
    covariance = np.cov(bootstrap(ways[0].design, job, **options).T / unit)
    varies = np.diag(covariance) > 1e-26 * np.square([fit.value / unit for fit in fits])
    return covariance * np.outer(varies, varies)  # Else rounding would pass for a variance.


def _side_by_side(jobs: Sequence[Callable[[Draw], Floats]], draw: Draw) -> Floats:
    return np.column_stack([job(draw) for job in jobs])
