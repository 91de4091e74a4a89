"""Comparing markers, on the same cases or on independent samples."""

from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from itertools import combinations
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ordinalstats._inputs import Directions, as_marker_samples, check_choice, preview
from ordinalstats._typing import Alternative, Floats, NanPolicy, Order, Seed
from ordinalstats.errors import DegenerateDataError, InputError
from ordinalstats.inference.comparisons._comparison import (
    Comparison,
    build_comparison,
    check_options,
)
from ordinalstats.inference.design import _cautions
from ordinalstats.inference.design._design import Design
from ordinalstats.inference.design._resampling import Draw, bootstrap
from ordinalstats.inference.estimates._estimate import Estimate
from ordinalstats.inference.estimates._limits import AutoLimits
from ordinalstats.inference.ranks._linearised import Linearised
from ordinalstats.inference.ranks._marker import TabulatedMarker
from ordinalstats.inference.ranks._statistics import MeanAUC, Volume
from ordinalstats.roc._api import reversal_hint

_MEASURES = {"vus": Volume, "mean_pairwise_auc": MeanAUC.plain, "concordance": MeanAUC.concordance}


def compare(
    y_true: ArrayLike,
    scores: Any,
    *,
    order: Order = None,
    direction: Directions = "increasing",
    nan_policy: NanPolicy = "raise",
    counts: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    cluster: ArrayLike | None = None,
    measure: Literal["vus", "mean_pairwise_auc", "concordance"] = "vus",
    method: Literal["auto", "normal", "t", "bootstrap"] = "auto",
    alternative: Alternative = "two-sided",
    adjust: str = "holm",
    confidence_level: float = 0.95,
    n_resamples: int = 1999,
    rng: Seed = None,
    n_jobs: int | None = None,
) -> Comparison:
    """Compare markers measured on the same cases.

    The covariance comes from the placements, so for two classes this is DeLong's test.

    Parameters
    ----------
    y_true, order, counts, sample_weight, cluster
        As in `vus`.
    scores : mapping or DataFrame
        Two or more markers by name.
    direction : str, or a mapping or list of them
        One for all, or one for each marker. Markers that a mapping leaves out are increasing.
    nan_policy : {"raise", "omit"}
        "omit" keeps the rows that are complete for every marker.
    measure : {"vus", "mean_pairwise_auc", "concordance"}
        What to compare.
    method : {"auto", "normal", "t", "bootstrap"}
        "normal" refers differences to the normal law. "t" corrects for leverage and uses Welch's
        degrees of freedom, which is safer below 20 a class. "auto" is "t" with sampling weights
        or clusters, and else "normal". "bootstrap" is "t" with a resampled covariance.
    alternative : {"two-sided", "greater", "less"}
        For each pair; "greater" seeks evidence that the marker listed first is the better.
    adjust : {"holm", "bonferroni", "fdr_bh", "fdr_by", "none"}
        How to adjust the pairs' p-values.
    confidence_level : float
        Of the pairs' intervals.
    n_resamples, rng, n_jobs
        For "bootstrap", as in `Estimate.confidence_interval`.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> markers = {"a": [1, 2, 3, 5, 4, 6, 7, 8], "b": [1, 3, 5, 7, 2, 4, 6, 8]}
    >>> round(compare([0, 0, 0, 0, 1, 1, 1, 1], markers, alternative="greater").pvalue, 4)
    0.0324
    """
    check_choice("measure", measure, _MEASURES)
    check_choice("method", method, ("auto", "normal", "t", "bootstrap"))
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
    )
    cases = next(iter(samples.values())).cases
    design = Design.from_cases(cases)
    if obstacle := _cautions.too_few_units(design, cases.order):
        raise DegenerateDataError(obstacle)
    fits, notes = [], [_cautions.few_units(design, cases.order)]
    for name, sample in samples.items():
        marker = TabulatedMarker.with_rows(sample, design)
        fits.append(Linearised.of(_MEASURES[measure](marker.table), marker))
        hint = reversal_hint(marker.table, design.effective_units, sample.scale.direction)
        notes.append(hint and f"{name}: {hint}")
    _cautions.announce(filter(None, notes))

    rows = [[fit.unit * part for part in fit.deviations] for fit in fits]
    if method == "auto":
        method = "normal" if sample_weight is None and cluster is None else "t"
    freedom, inflation = _small_sample_terms(design, rows)
    if method == "bootstrap":
        options: dict[str, Any] = {"n_resamples": n_resamples, "rng": rng, "n_jobs": n_jobs}
        covariance = np.cov(bootstrap(design, partial(_resampled, fits), **options).T)
        varies = np.diag(covariance) > 1e-26 * np.square([fit.estimate for fit in fits])
        covariance *= np.outer(varies, varies)  # Else rounding would pass for a variance.
    else:
        covariance = np.array([[design.covariance(a, b) for b in rows] for a in rows])
    return build_comparison(
        {name: fit.estimate for name, fit in zip(samples, fits, strict=True)},
        covariance,
        freedom=np.inf if method == "normal" else freedom,
        omnibus_freedom=1 / np.mean(1 / freedom),
        inflation=1.0 if method == "normal" else inflation,
        own_limits=list(map(AutoLimits.of, fits)),
        alternative=alternative,
        adjust=adjust,
        confidence_level=confidence_level,
        notes=list(filter(None, notes)),
        measure=fits[0].statistic.name,
        method=f"paired, {method}",
        order=cases.order,
        directions={name: sample.scale.direction for name, sample in samples.items()},
        class_counts=cases.class_counts,
        n_dropped=cases.n_dropped,
    )


def compare_independent(
    results: Mapping[Hashable, Estimate],
    *,
    alternative: Alternative = "two-sided",
    adjust: str = "holm",
    confidence_level: float = 0.95,
) -> Comparison:
    """Compare estimates from samples that share no case, by Welch's test.

    Parameters
    ----------
    results : mapping of Estimate
        Two or more results of `vus` by name, or of one of its other measures, for the same classes.
    alternative, adjust, confidence_level
        As in `compare`.

    Returns
    -------
    Comparison
        Its counts are the totals over the samples.

    Examples
    --------
    >>> from ordinalstats import vus
    >>> y = [0] * 20 + [1] * 20
    >>> a, b = vus(y, [*range(20), *range(15, 35)]), vus(y, [*range(20), *range(2, 22)])
    >>> compare_independent({"site A": a, "site B": b}).pvalue < 0.001
    True
    """
    is_valid = isinstance(results, Mapping) and all(
        isinstance(r, Estimate) for r in results.values()
    )
    if not is_valid or len(results) < 2:
        raise InputError("results must map two or more names to results of vus().")
    first, fits = next(iter(results.values())), [result._fit for result in results.values()]
    kinds = {(result.measure, result.order) for result in results.values()}
    if len(kinds) > 1:
        raise InputError(f"The results differ in their measure or classes: {preview(kinds)}.")
    variances = np.square([result._require_standard_error() for result in results.values()])
    spreads = np.square([fit.spread.deviation for fit in fits])
    own_freedom = np.array([fit.spread.degrees_of_freedom for fit in fits])
    pairs = np.array(list(combinations(range(len(fits)), 2)))
    shares = _ratio(spreads[pairs], spreads[pairs].sum(axis=1, keepdims=True))
    freedom = 1 / (shares**2 / own_freedom[pairs]).sum(axis=1)
    placement_variances = np.square([fit.standard_error for fit in fits])
    return build_comparison(
        {name: result.estimate for name, result in results.items()},
        np.diag(variances),
        freedom=freedom,
        omnibus_freedom=1 / np.mean(1 / freedom),
        inflation=np.sqrt(
            _ratio(spreads[pairs].sum(axis=1), placement_variances[pairs].sum(axis=1))
        ),
        own_limits=[result._auto_limits for result in results.values()],
        alternative=alternative,
        adjust=adjust,
        confidence_level=confidence_level,
        notes=[f"{name}: {note}" for name, result in results.items() for note in result.notes],
        measure=first.measure,
        method="independent samples, t",
        order=first.order,
        directions={name: result.direction for name, result in results.items()},
        class_counts={k: sum(r.class_counts[k] for r in results.values()) for k in first.order},
        n_dropped=sum(result.n_dropped for result in results.values()),
    )


def _small_sample_terms(design: Design, rows: Sequence[Sequence[Floats]]) -> tuple[Floats, Floats]:
    """Return each difference's degrees of freedom, and the leverage factor on its error."""
    freedom, corrected, usual = [], [], []
    for first, second in combinations(rows, 2):
        difference = [a - b for a, b in zip(first, second, strict=True)]
        spread = design.spread(difference)
        freedom.append(spread.degrees_of_freedom)
        corrected.append(spread.deviation)
        usual.append(np.sqrt(design.covariance(difference, difference)))
    return np.array(freedom), _ratio(np.array(corrected), np.array(usual))


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.divide(top, bottom, out=np.ones(top.shape), where=bottom > 0)


def _resampled(fits: Sequence[Linearised], draw: Draw) -> Floats:
    return np.column_stack(
        [fit.statistic.value(fit.marker.resampled_weights(draw)) for fit in fits]
    )
