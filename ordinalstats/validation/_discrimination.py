"""How well predicted probabilities tell the classes apart."""

from dataclasses import replace

import numpy as np

from ordinalstats._inputs import Cases, Predictions, Sample, ScoreScale, mention
from ordinalstats._notes import Note
from ordinalstats._typing import Floats
from ordinalstats.design._api import Design, design_of
from ordinalstats.errors import DegenerateDataWarning, ReversedScoreWarning
from ordinalstats.estimates._api import Linearised
from ordinalstats.questions._api import MeanAUC, RankEstimate, Volume
from ordinalstats.roc._api import cumulative_mass, running_total
from ordinalstats.sources._api import SampleSource

DISCRIMINATION_MEASURES = ("vus", "concordance", "mean_pairwise_auc", "pdi")
_PDI = "Polytomous discrimination index"
_REVERSED = Note(
    "columns_out_of_order",
    "The probabilities run against the class order. Check which class each column is for.",
    ReversedScoreWarning,
)


def discrimination(
    predictions: Predictions, *, is_checked: bool = True
) -> tuple[dict[str, Linearised], list[Note | None]]:
    """Return the measures that exist, and the cautions on them.

    All but the concordance draw a case from every class. That one needs any two classes.
    """
    cases = in_classes_with_cases(predictions.cases)
    absent = [label for label in predictions.cases.order if label not in cases.order]
    if len(cases.order) < 2:
        return {}, [_absent_note(absent, "no measure of discrimination")]
    design = design_of(cases)
    sample = Sample(cases, _expected_class_keys(predictions), ScoreScale())
    source = SampleSource.with_rows(sample, design)
    notes = [source.obstacle or source.scarcity]
    if is_checked and not source.obstacle and source.reversal():
        notes.append(_REVERSED)
    concordance = RankEstimate.of(MeanAUC.concordance(), source)
    if absent:
        lacking = _absent_note(absent, "no VUS, mean pairwise AUC or PDI")
        return {"concordance": concordance}, [lacking, *notes]
    index: Linearised
    if len(cases.order) == 2:  # Then it is the AUC.
        index = replace(concordance, name=_PDI, estimand="PDI")
    else:
        index = replace(_polytomous_discrimination(predictions, design), obstacle=source.obstacle)
    mean = RankEstimate.of(MeanAUC.plain(len(cases.order)), source)
    fits = [RankEstimate.of(Volume(), source), concordance, mean, index]
    return dict(zip(DISCRIMINATION_MEASURES, fits, strict=True)), notes


def in_classes_with_cases(cases: Cases) -> Cases:
    """Return the same rows, with the classes that have none left out of the order."""
    present, codes = np.unique(cases.codes, return_inverse=True)
    order = tuple(cases.order[k] for k in present)
    dropped = {label: cases.dropped_by_class[label] for label in order}
    return replace(cases, order=order, codes=codes, dropped_by_class=dropped)


def _absent_note(absent: list[object], lacking: str) -> Note:
    return Note(
        "absent_class",
        f"The {mention('class', absent, 'have')} no cases, so there is {lacking}.",
        DegenerateDataWarning,
    )


def _expected_class_keys(predictions: Predictions) -> Floats:
    """Rank the expected position of the class. Sums that differ by rounding alone are tied."""
    n_classes = predictions.probabilities.shape[1]
    expected = (predictions.probabilities * np.arange(n_classes)).sum(axis=1)
    levels, rows = np.unique(expected, return_inverse=True)
    is_step = np.diff(levels) > (n_classes - 2) * predictions.rounding * levels[1:]
    return np.append(0.0, is_step.cumsum())[rows]


def _polytomous_discrimination(predictions: Predictions, design: Design) -> Linearised:
    """Return the PDI: the mean chance that a class's own case has its highest probability.

    One case is drawn from each class, and ties are broken at random.
    """
    rows, shares = predictions.cases.rows_by_class, design.row_shares
    n_classes = len(rows)
    totals = [np.zeros(len(part)) for part in rows]
    for k, column in enumerate(predictions.probabilities.T):
        placements = _placements_on_top([column[part] for part in rows], shares, k)
        for total, placement in zip(totals, placements, strict=True):
            total += placement / n_classes
    value = min(float(totals[0] @ shares[0] / shares[0].sum()), 1.0)
    is_flat = [np.ptp(total) <= 1e-13 for total in totals]  # Rounding is no variance.
    if all(is_flat) and value > 1 - 1e-13:
        value = 1.0
    return Linearised(
        name=_PDI,
        estimand="PDI",
        value=value,
        chance=1 / n_classes,
        design=design,
        influence=[(t - value) * (not flat) for t, flat in zip(totals, is_flat, strict=True)],
    )


def _placements_on_top(scores: list[Floats], shares: list[Floats], own: int) -> list[Floats]:
    """Return, for each case, the chance that class ``own`` scores highest in a set that holds it.

    Give every case a uniform u to break ties. A rival class then lies under the point (level, u)
    with a chance that is linear in u, so Gauss-Legendre's rule integrates their product exactly.
    """
    ranks = np.unique(np.concatenate(scores), return_inverse=True)[1]
    by_class, is_own = (
        np.split(ranks, np.cumsum(list(map(len, scores)))[:-1]),
        np.zeros(len(ranks), bool),
    )
    is_own[by_class[own]] = True
    # A case has a slot between two of the own class's levels (even), or on one (odd).
    slot_of_rank = 2 * is_own.cumsum() - is_own
    rivals = [k for k in range(len(scores)) if k != own]
    slots, own_rows = [slot_of_rank[by_class[k]] for k in rivals], slot_of_rank[by_class[own]] // 2
    masses = np.bincount(own_rows, shares[own])
    n_slots = 2 * len(masses) + 1
    by_slot = [np.bincount(at, shares[k], n_slots) for at, k in zip(slots, rivals, strict=True)]
    cumulative = cumulative_mass(np.array(by_slot))
    below, tied = cumulative[:, 1:-1:2], cumulative[:, 2::2] - cumulative[:, 1:-1:2]
    nodes, weights = np.polynomial.legendre.leggauss((len(scores) + 1) // 2 if tied.any() else 1)
    on_top, if_below, if_tied = np.zeros(len(masses)), np.zeros(below.shape), np.zeros(below.shape)
    for u, weight in zip((nodes + 1) / 2, weights / 2, strict=True):
        factors = below + u * tied
        others = np.ones(factors.shape)
        others[1:] = factors[:-1].cumprod(axis=0)
        others[:-1] *= factors[:0:-1].cumprod(axis=0)[::-1]
        on_top += weight * factors[0] * others[0]
        if_below += weight * masses * others
        if_tied += weight * u * masses * others
    in_slot = running_total(if_below[:, ::-1])[:, ::-1].repeat(2, axis=1)[:, 1:]
    in_slot[:, 1::2] += if_tied
    placements = [values[at] for values, at in zip(in_slot, slots, strict=True)]
    placements.insert(own, on_top[own_rows])
    return placements
