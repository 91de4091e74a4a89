"""The measures of a table of calls, each as an estimate. One that is 0/0 has the value NaN.

Influences and effective sizes are those of the sample. Values come from `Calls.masses`, so that
they follow a correction for optimism.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ordinalstats._typing import Floats, Mask
from ordinalstats.estimates._api import (
    DefaultLimits,
    MappedLimits,
    RatioLimits,
    WholeRange,
)
from ordinalstats.questions.accuracy._calls import Calls
from ordinalstats.questions.accuracy._rows import Row

TWO_CLASS_MEASURES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
    "lr_positive": "Positive likelihood ratio",
    "lr_negative": "Negative likelihood ratio",
}
OVERALL_MEASURES = {
    "accuracy": "Overall accuracy",
    "mean_absolute_error": "Mean absolute error",
    "weighted_kappa": "Weighted kappa",
}
KAPPA_POWERS = {"quadratic": 2, "linear": 1}


def two_class_measures(
    calls: Calls, is_positive: Mask, is_called: Mask, prevalences: Floats | None
) -> dict[str, Row]:
    """Return the measures of ordinary ROC analysis, with the marked classes and calls positive."""
    called, true = np.meshgrid(is_called, is_positive)
    if prevalences is None:
        ppv, npv = share_of(calls, true, among=called), share_of(calls, ~true, among=~called)
    else:
        population = calls.at_prevalences(prevalences)
        odds = prevalences[is_positive].sum() / prevalences[~is_positive].sum()
        ppv = _predictive_value(_likelihood_ratio(population, called, true), odds)
        npv = _predictive_value(_likelihood_ratio(population, ~called, ~true), 1 / odds)
    fits = [
        share_of(calls, called, among=true),
        share_of(calls, ~called, among=~true),
        ppv,
        npv,
        _likelihood_ratio(calls, called, true),
        _likelihood_ratio(calls, ~called, true),
    ]
    return dict(zip(TWO_CLASS_MEASURES, fits, strict=True))


def overall_measures(calls: Calls, kappa_weights: str) -> dict[str, Row]:
    """Return the share called right, the mean distance in classes, and Cohen's weighted kappa."""
    positions = np.arange(len(calls.observed))
    distances = np.abs(positions - positions[:, None]).astype(float)
    fits = [
        share_of(calls, distances == 0, among=distances >= 0),
        _mean_error(calls, distances),
        _kappa(calls, distances, KAPPA_POWERS[kappa_weights]),
    ]
    return dict(zip(OVERALL_MEASURES, fits, strict=True))


def share_of(calls: Calls, hits: Mask, *, among: Mask) -> Row:
    """Return the share of hits among some cells."""
    hit, miss = calls.masses[among & hits].sum(), calls.masses[among & ~hits].sum()
    if not (calls.observed[among].any() and hit + miss):
        return _undefined(calls, 1.0)
    return calls.share(hits, among, float(hit / (hit + miss)))


def _likelihood_ratio(calls: Calls, hits: Mask, true: Mask) -> Row:
    """Return the share of hits among the true cells, over that among the others."""
    top, bottom = (share_of(calls, hits, among=side) for side in (true, ~true))
    if not (calls.observed[hits].any() and top.value + bottom.value):
        return _undefined(calls, np.inf)
    design, *sides = calls.side_by_side(true, top, bottom)
    pairs = list(zip(*sides, strict=True))
    correlation, errors = 0.0, [fit.uncertainty.standard_error for fit in (top, bottom)]
    if not design.has_independent_classes and all(errors):
        together = design.uncertainty([a / errors[0] + b / errors[1] for a, b in pairs])
        # From few clusters a correlation comes out near 1 or -1 whatever the truth.
        trust = 1 - 1 / together.degrees_of_freedom
        correlation = trust * float(np.clip(together.standard_error**2 / 2 - 1, -1, 1))
    scale = 1 / bottom.value if bottom.value else 0.0
    return _estimate(
        RatioLimits(top.default_limits, bottom.default_limits, correlation),
        chance=1.0,
        is_ratio=True,
        has_empty_cell=not all(calls.observed[hits & side].any() for side in (true, ~true)),
        design=design,
        influence=[(a - b * (top.value * scale)) * scale for a, b in pairs],
        obstacle=top.obstacle or bottom.obstacle,
    )


def _predictive_value(ratio: Row, prior_odds: float) -> Row:
    """Apply Bayes' rule to a likelihood ratio."""
    if np.isnan(ratio.value):
        return replace(ratio, maximum=1.0, own_limits=WholeRange(0.0, 1.0))
    limits = MappedLimits(ratio.default_limits, partial(_posterior, prior_odds))
    slope = prior_odds * (1 - limits.estimate) ** 2
    influence = [slope * x for x in ratio.influence]
    return _estimate(
        limits,
        design=ratio.design,
        influence=influence,
        obstacle=ratio.obstacle,
        has_empty_cell=ratio.has_empty_cell,
    )


def _posterior(prior_odds: float, ratio: Any) -> Any:
    with np.errstate(divide="ignore", over="ignore"):
        return 1 / (1 + np.divide(1, prior_odds * ratio))


def _mean_error(calls: Calls, distances: Floats) -> Row:
    if len(distances) == 2:
        return share_of(calls, distances > 0, among=distances >= 0)
    fields = _overall_mean(calls, distances)
    fields["value"] = value = float((calls.masses * distances).sum() / calls.masses.sum())
    fit = Row(
        **fields,
        maximum=distances.max(),
        largest_gain=np.array(distances[_within_reach(calls, distances)].max() - value),
        standard_scale="Wald",
    )
    return replace(fit, own_limits=calls.source.limits(fit) or fit.proportion_limits)


def _kappa(calls: Calls, distances: Floats, power: int) -> Row:
    ratio, changes = _disagreement_ratio(calls.masses, distances**power)
    own = -_disagreement_ratio(calls.observed, distances**power)[1]
    own *= np.ptp(own[calls.observed > 0]) > 1e-12  # Else rounding would pass for a variance.
    fields = _overall_mean(calls, own)
    del fields["recomputation"]  # That is of a mean, and kappa is none.
    changes = changes[_within_reach(calls, distances)]
    if len(distances) == 2 and not calls.observed[distances > 0].any():
        # Up to 8% of samples miss Jeffreys' share, and two classes have no worse error to make up
        # for that. The exact share is about half as large again.
        changes = 1.5 * changes
    # The limits are those of a share, which (1 + kappa) / 2 is.
    halved: dict[str, Any] = fields | {"value": max(1 - ratio / 2, 0.0)}
    halved["influence"] = [x / 2 for x in fields["influence"]]
    share = Row(
        **halved,
        largest_loss=changes.max() / 2,
        largest_gain=-changes.min() / 2,
    )
    limits = MappedLimits(calls.source.limits(share) or share.proportion_limits, _from_share)
    return _estimate(limits, chance=0.0, **fields)


def _within_reach(calls: Calls, distances: Floats) -> Mask:
    """Mark the cells of unseen cases: as far wrong as the worst seen, or two classes wrong."""
    return distances <= distances[calls.counts >= 0.5].max(initial=2)


def _from_share(share: Any) -> Any:
    return 2 * share - 1


def _overall_mean(calls: Calls, values: Floats) -> dict[str, Any]:
    return calls.mean(values, np.ones(values.shape, dtype=bool))


def _disagreement_ratio(masses: Floats, penalties: Floats) -> tuple[float, Floats]:
    """Return 1 - kappa, and the influence on it of a case in each cell."""
    shares = masses / masses.sum()
    true, called = shares.sum(axis=1), shares.sum(axis=0)
    observed, expected = (shares * penalties).sum(), true @ penalties @ called
    by_chance = (penalties @ called)[:, None] + true @ penalties
    ratio = observed / expected
    return float(ratio), (penalties + observed - ratio * by_chance) / expected


def _estimate(limits: DefaultLimits, **fields: Any) -> Row:
    fields |= {"value": float(limits.estimate), "minimum": limits.minimum}
    return Row(maximum=limits.maximum, own_limits=limits, **fields)


def _undefined(calls: Calls, maximum: float) -> Row:
    return _estimate(WholeRange(0.0, maximum), **_overall_mean(calls, 0 * calls.observed))
