"""What can make a correction untrustworthy, in words."""

import numpy as np

from ordinalstats._display import counted
from ordinalstats._inputs import missing_by_class_pvalue, preview
from ordinalstats._notes import Note
from ordinalstats._typing import Mask
from ordinalstats.design._api import misfits
from ordinalstats.errors import DegenerateDataWarning, ExtrapolationWarning, FitWarning
from ordinalstats.sources.corrected._correction import Correction

_NO_CHANCE = 1e-5
_UNEVEN, _DOUBT = 0.01, 0.1  # Levels of tests.
_MANY_BEYOND = 0.1
_TRANSFORM = "A skewed column may fit once it is transformed, as by its logarithm."
_COSTLY_WEIGHTS = 5  # By how much uneven weights may multiply the variance without a warning.
_HEAVY_SHARE, _HEAVY_WEIGHT = 0.25, 10


def diagnose_correction(correction: Correction) -> tuple[Note | None, list[Note | None]]:
    """Return why there is no standard error, if there is none, and all notes."""
    order, design = correction.study.cases.order, correction.verified_design
    by_class, by_verification = _class_separation(correction), _hopeless_cases(correction)
    method, obstacle = correction.study.method, design.obstacle(order)
    # Either sound model is enough for the doubly robust estimate, while no class is favoured.
    has_both = method == "doubly-robust" and correction.odds_ratios is None
    if by_class and not (has_both and not by_verification):
        obstacle = obstacle or _withheld("class")
    if by_verification and method == "weighting":
        obstacle = obstacle or _withheld("verification")
    weights = by_verification or _extreme_weights(correction)
    notes = [
        *correction.study.notes,
        _uneven_losses(correction),
        by_class,
        weights,
        None if by_verification else _beyond_verified(correction) or _certain_cases(correction),
        _misfit(correction),
        obstacle or design.caution(order),
    ]
    if correction.study.is_verified.all():
        notes.append(Note("all_verified", "Every case that is used has a class."))
    return obstacle, notes


def _withheld(model: str) -> Note:
    return Note(
        "no_standard_error",
        f"There is no standard error, as the estimate rests on the separated {model} model.",
        DegenerateDataWarning,
    )


def _uneven_losses(correction: Correction) -> Note | None:
    """Compare the verified and the unverified cases in how many had a missing value."""
    cases, is_verified = correction.study.cases, correction.study.is_verified
    verified = sum(cases.dropped_by_class.values())
    lost = np.array([verified, cases.n_dropped - verified], dtype=float)
    sizes = lost + np.array([_count(correction, is_verified), _count(correction, ~is_verified)])
    if not (lost.any() and sizes.all()) or missing_by_class_pvalue(lost, sizes) > _UNEVEN:
        return None
    return Note(
        "missing_by_verification",
        f"Missing values dropped {lost[1]:.0f} of {sizes[1]:.0f} unverified cases, against "
        f"{lost[0]:.0f} of {sizes[0]:.0f} verified ones. The correction restores the cases that "
        "remain and no others, so some bias is left.",
        DegenerateDataWarning,
        python="Leave out a covariate that was recorded mostly for verified cases, or impute it.",
    )


def _misfit(correction: Correction) -> Note | None:
    """Warn if no model is left on which the estimate can rest."""
    failed = {model: names for model, p in correction.checks.items() if (names := misfits(p))}
    study = correction.study
    if study.known_probabilities is not None and "verification" in failed:
        expected = study.known_probabilities @ correction.design.row_shares
        return Note(
            "wrong_verification_probability",
            "The cases that were verified do not agree with verification_probability, in their "
            f"number or in how it varies: {study.is_verified @ correction.design.row_shares:.1%} "
            f"were verified, where it implies {expected:.1%}. Wrong probabilities bias the "
            "weights.",
            FitWarning,
            python="Leave it out, to have the probabilities fitted.",
        )
    if not failed:
        return None
    # A wrong scale tends to spoil both models, so a doubt of the other is enough.
    suspects = {name for names in failed.values() for name in names}
    has_other = correction.odds_ratios is None and any(
        all(pvalues.get(name, 1) > _DOUBT for name in suspects) and model not in failed
        for model, pvalues in correction.checks.items()
    )
    finding = " ".join(
        f"The {model} model does not fit {preview(names)}." for model, names in failed.items()
    )
    return Note(
        "model_misfit",
        finding + (" The estimate rests on the other model." if has_other else " Expect bias."),
        None if has_other else FitWarning,
        python='Give it terms that can bend, such as "bs(score, df=4)" or "np.log(score)", in '
        + " and ".join(f"{model}_terms" for model in failed)
        + ".",
        analyse=_TRANSFORM,
        command_line=_TRANSFORM,
    )


def _beyond_verified(correction: Correction) -> Note | None:
    """Find a stretch of some marker that holds many cases and no verified one."""
    study, shares = correction.study, correction.design.row_shares
    if correction.chances is not None:  # The weights tell it.
        return None
    by_chance = 10 / _count(correction, study.is_verified)
    for name, sample in study.samples.items():
        seen = sample.keys[study.is_verified]
        share = shares @ ((sample.keys < seen.min()) | (sample.keys > seen.max()))
        if share > max(_MANY_BEYOND, by_chance):
            return Note(
                "beyond_verified",
                f"{share:.0%} of the cases have a value of {name!r} beyond that of every verified "
                "case. The class model extrapolates to them, which the data cannot check.",
                ExtrapolationWarning,
            )
    return None


def _class_separation(correction: Correction) -> Note | None:
    if not (correction.class_model and correction.class_model.separated.any()):
        return None
    return Note(
        "class_model_separation",
        "The class model shows separation: its terms rule out some class perfectly among the "
        "verified cases, as when a level has no verified case of it. The model then claims a "
        "certainty that the data do not have.",
        FitWarning,
        python="Merge rare levels or give fewer class_terms, or rely on the weights: "
        'method="weighting" and "doubly-robust" hold without this model.',
    )


def _hopeless_cases(correction: Correction) -> Note | None:
    model = correction.verification_model
    if not (model and (rows := model.separated & (model.probabilities[1] < _NO_CHANCE)).any()):
        return None
    return Note(
        "verification_model_separation",
        "The verification model shows separation: "
        f"{counted(_count(correction, rows), 'case', 'are')} of a kind that was never verified. "
        "Weights cannot stand for them, and the class model can only extrapolate to them, which "
        "the data cannot check.",
        FitWarning,
    )


def _certain_cases(correction: Correction) -> Note | None:
    model = correction.verification_model
    if not (model and (rows := model.separated & (model.probabilities[0] < _NO_CHANCE)).any()):
        return None
    return Note(
        "always_verified",
        "The verification model shows separation of a harmless kind: "
        f"{counted(_count(correction, rows), 'case', 'are')} of a kind that was always verified, "
        "and so of weight 1.",
    )


def _extreme_weights(correction: Correction) -> Note | None:
    """Look at the unverified cases' chances too: the heaviest weights are the rarest drawn."""
    if correction.chances is None:
        return None
    chances, shares = np.maximum(correction.chances, 1e-150), correction.design.row_shares
    stands_for, seen = correction.parts.stands_for, correction.parts.seen
    per_case = np.abs(correction.case_weights) * seen * (stands_for > _HEAVY_WEIGHT)
    heaviest = (per_case.max(axis=1) / (correction.weights @ shares)).max()
    if (shares @ chances) * (shares @ (1 / chances)) < _COSTLY_WEIGHTS and heaviest < _HEAVY_SHARE:
        return None
    return Note(
        "extreme_weights",
        f"The weights are extreme: the probability of verification falls to {chances.min():.2g}, "
        f"and one verified case stands for {stands_for.max():.3g}. The estimate is unstable, and "
        "its confidence interval may fall short if such cases were missed.",
        DegenerateDataWarning,
        python='Compare it with method="mean-score", which rests on the class model instead. Pass '
        "as covariates all that bore on verification, even if its probabilities are known.",
    )


def _count(correction: Correction, rows: Mask) -> int:
    counts = correction.study.cases.counts
    return int(rows.sum() if counts is None else counts[rows].sum())
