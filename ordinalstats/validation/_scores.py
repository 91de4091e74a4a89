"""Measures that are means over cases: the proper scores, and net benefit."""

import numpy as np

from ordinalstats import _display
from ordinalstats._inputs import Predictions
from ordinalstats._notes import Note
from ordinalstats._typing import Array, Floats, Indices, Mask
from ordinalstats.design._api import Design
from ordinalstats.errors import DegenerateDataWarning
from ordinalstats.estimates._api import Linearised, mean_fields
from ordinalstats.validation._limits import MeanLimits

_SCORES = {
    "brier": ("Brier score", 2.0),
    "ranked_probability_score": ("Ranked probability score", 1.0),
    "log_loss": ("Log loss", np.inf),
}


def proper_scores(predictions: Predictions, cohort: Design) -> dict[str, Linearised]:
    """Return the Brier, ranked probability and logarithmic scores, and then their scaled forms."""
    codes, found, scaled = predictions.cases.codes, {}, {}
    shares = np.bincount(codes, cohort.row_shares[0], len(predictions.cases.order))
    for key, (name, most) in _SCORES.items():
        losses = possible_losses(key, predictions, cohort)
        own = losses[np.arange(len(codes)), codes]
        if not np.isfinite(own).all():
            found[key] = _infinite(name, cohort)
            continue
        found[key] = _mean(name, own, cohort, 0.0, most, losses.max())
        if np.count_nonzero(shares) > 1:
            baseline = np.where(shares, _losses(key, shares[None])[0], 0)
            scaled[f"scaled_{key}"] = _scaled(found[key], losses, baseline, codes, cohort)
    return found | scaled


def score_values(predictions: Predictions, cohort: Design) -> dict[str, float]:
    """Return the values of `proper_scores` for cases of every class, without their uncertainty."""
    codes, shares, found = predictions.cases.codes, cohort.row_shares[0], {}
    for key, null in baseline_scores(predictions, cohort).items():
        own = _losses(key, predictions.probabilities)[np.arange(len(codes)), codes]
        found[key] = float(shares @ own)
        found[f"scaled_{key}"] = 1 - found[key] / null
    return found


def baseline_scores(predictions: Predictions, cohort: Design) -> dict[str, float]:
    """Return the scores of a model that predicts the sample's class proportions for every case."""
    codes, shares = predictions.cases.codes, cohort.row_shares[0]
    proportions = np.bincount(codes, shares, len(predictions.cases.order))[None]
    return {key: float(shares @ _losses(key, proportions)[0, codes]) for key in _SCORES}


def possible_losses(score: str, predictions: Predictions, cohort: Design) -> Floats:
    """Return the loss that each row would have in each class.

    A case that the sample missed is taken to have predictions like one that it met.
    """
    losses, codes = _losses(score, predictions.probabilities), predictions.cases.codes
    if score != "log_loss":
        return losses
    # The loss has no bound. A calibrated model loses about log n on the worst of n cases.
    seen = losses[np.arange(len(codes)), codes].max()
    return np.minimum(losses, max(seen, np.log(cohort.effective_cases[0] + 1)), out=losses)


def _losses(score: str, probabilities: Array) -> Floats:
    p = np.ascontiguousarray(probabilities.T)  # Sums over a few classes are far quicker so.
    if score == "brier":
        squares = p**2
        return ((squares.sum(axis=0) - squares) + (1 - p) ** 2).T
    if score == "ranked_probability_score":
        below, losses = p[:-1].cumsum(axis=0), np.zeros(p.shape)
        losses[1:] = (below**2).cumsum(axis=0)
        losses[:-1] += ((1 - below[::-1]) ** 2).cumsum(axis=0)[::-1]
        return losses.T / len(below)
    with np.errstate(divide="ignore"):
        return 0.0 - np.log(p.T)


def _scaled(
    score: Linearised, losses: Floats, baseline: Floats, codes: Indices, cohort: Design
) -> Linearised:
    """Set a score against that of the class proportions, which are the best constant prediction."""
    null = float(cohort.row_shares[0] @ (own := baseline[codes]))
    ratio, name = score.value / null, _display.qualified("Scaled", score.name)
    influence = [(ratio * own - score.influence[0] - score.value) / null]
    moves = {
        "largest_loss": (losses.max(axis=0) - ratio * baseline).max() / null,
        "largest_gain": (ratio * baseline - losses.min(axis=0)).max() / null,
    }
    return Linearised(
        name=name,
        estimand=name,
        value=1 - ratio,
        chance=0.0,
        minimum=-np.inf,
        design=cohort,
        influence=influence,
        own_limits=MeanLimits.of(1 - ratio, cohort, influence, maximum=1.0, **moves),
    )


def probabilities_of_truth(predictions: Predictions) -> Floats:
    """Return the probability that each case was given for its own class."""
    codes = predictions.cases.codes
    return predictions.probabilities[np.arange(len(codes)), codes]


def net_benefit(predictions: Predictions, cohort: Design, boundary: int, risk: float) -> Linearised:
    """Return the true positives less the false ones times the odds of the risk, for one case."""
    gains, is_treated, harm = _treatment(predictions, boundary, risk)
    return _mean("Net benefit", gains * is_treated + 0.0, cohort, -harm, 1.0, 1.0)


def gain_over_all(
    predictions: Predictions, cohort: Design, boundary: int, risk: float
) -> Linearised:
    """Return the net benefit less that of treating all, which comes from the cases left alone."""
    gains, is_treated, harm = _treatment(predictions, boundary, risk)
    return _mean("Gain over treating all", -gains * ~is_treated + 0.0, cohort, -1.0, harm, harm)


def _treatment(predictions: Predictions, boundary: int, risk: float) -> tuple[Floats, Mask, float]:
    """Return what treating each case gains, which are treated, and the harm of a false positive."""
    room = len(predictions.cases.order) * predictions.rounding  # So that 0.1 + 0.7 reaches 0.8.
    harm = risk / (1 - risk)
    gains = np.where(predictions.cases.codes >= boundary, 1.0, -harm)
    return gains, predictions.risks(boundary) >= risk * (1 - room), harm


def _mean(
    name: str, values: Floats, cohort: Design, low: float, high: float, unseen: float
) -> Linearised:
    """Return a mean within a range, if cases that were missed lie from its bottom to ``unseen``."""
    fields = mean_fields(values.clip(low, high), cohort)
    value, ends = fields["value"], {"minimum": low, "maximum": high}
    moves = {"largest_loss": value - low, "largest_gain": max(unseen - value, 0.0)}
    limits = MeanLimits.of(value, cohort, fields["influence"], **ends, **moves)
    return Linearised(
        name=name, estimand=name, minimum=low, maximum=high, own_limits=limits, **fields
    )


def _infinite(name: str, cohort: Design) -> Linearised:
    fields = mean_fields(np.zeros(len(cohort.row_shares[0])), cohort)
    limits = MeanLimits.of(np.inf, cohort, fields["influence"], minimum=0.0)
    fields |= {"value": np.inf, "recomputation": None}
    return Linearised(name=name, estimand=name, maximum=np.inf, own_limits=limits, **fields)


def impossible_cases_note(predictions: Predictions, cohort: Design) -> Note | None:
    """Count the cases that make the log loss infinite."""
    count = cohort.counts[0][probabilities_of_truth(predictions) == 0].sum()
    if not count:
        return None
    return Note(
        "infinite_log_loss",
        f"{_display.counted(count, 'case', 'were')} given a probability of exactly 0 for their "
        "own class, so the log loss is infinite. The Brier and ranked probability scores still "
        "hold.",
        DegenerateDataWarning,
    )
