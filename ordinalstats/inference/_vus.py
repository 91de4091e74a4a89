"""The VUS of a sample, with its uncertainty."""

from dataclasses import replace
from math import sqrt
from typing import Literal

from numpy.typing import ArrayLike

from ordinalstats import _display
from ordinalstats._inputs.options import check_choice
from ordinalstats._inputs.sample import Sample, as_sample
from ordinalstats._typing import Direction, NanPolicy, Order
from ordinalstats.errors import DegenerateDataWarning, InputError, ReversedScoreWarning
from ordinalstats.inference import _cautions
from ordinalstats.inference._estimate import Estimate
from ordinalstats.inference._marker import Linearised, Study
from ordinalstats.inference._statistics import Statistic, Volume
from ordinalstats.inference._unbiased import unbiased_variance
from ordinalstats.roc._hints import REVERSAL, reversal_hint


def vus(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    order: Order = None,
    direction: Direction = "increasing",
    nan_policy: NanPolicy = "raise",
    counts: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    cluster: ArrayLike | None = None,
    variance: Literal["placement", "unbiased"] = "placement",
) -> Estimate:
    """Estimate the volume under the ROC surface, with its uncertainty.

    Ties are broken at random, in expectation (CRV-P7). Class sizes count as fixed.

    Parameters
    ----------
    y_true, y_score, order, direction, nan_policy
        As in `vus_score`.
    counts : array_like of shape (n,), optional
        Frequencies: whole numbers that equal repeating the rows.
    sample_weight : array_like of shape (n,), optional
        Sampling weights. Their scale changes nothing, and they add no cases.
    cluster : array_like of shape (n,), optional
        Labels of groups of dependent cases, such as patients or centres. A cluster may span
        classes.
    variance : {"placement", "unbiased"}
        How to find ``standard_error``, and so the "wald" and "logit" intervals. "placement" is
        DeLong's for two classes, and errs upwards in small samples. "unbiased" is the
        U-statistic estimator, for up to 20 classes and without sampling weights or clusters.

    Returns
    -------
    Estimate

    Warns
    -----
    ReversedScoreWarning
        If the score clearly runs against ``direction``.
    DegenerateDataWarning
        If the standard error is 0, is undefined, or rests on few clusters.

    Examples
    --------
    >>> vus([1, 1, 1, 2, 2, 2, 3, 3, 3], [1, 2, 5, 3, 4, 8, 6, 7, 9])
    VUS 0.5556 (chance 0.1667)
      classes           1 (n = 3) < 2 (n = 3) < 3 (n = 3)
      direction         increasing
      standard error    0.2722 (placement)
      95% interval      0.0624 to 0.9639 (auto)
      p against chance  0.1516 (two-sided)
    """
    check_choice("variance", variance, ("placement", "unbiased"))
    if variance == "unbiased" and not (sample_weight is None and cluster is None):
        raise InputError(
            'variance="unbiased" assumes independent cases of equal weight, so it cannot take '
            'sample_weight or cluster. Use variance="placement".'
        )
    sample = as_sample(
        y_true,
        y_score,
        order=order,
        direction=direction,
        nan_policy=nan_policy,
        counts=counts,
        sample_weight=sample_weight,
        cluster=cluster,
    )
    result = estimate_vus(sample)
    return announce(_with_unbiased_error(result) if variance == "unbiased" else result)


def estimate_vus(sample: Sample) -> Estimate:
    """Estimate the VUS of a checked sample, with cautions in its notes alone."""
    study = Study.from_sample(sample)
    return estimate_statistic(Volume(study.table), study, sample)


def estimate_statistic(statistic: Statistic, study: Study, sample: Sample) -> Estimate:
    """Estimate any statistic of a checked sample, with cautions in its notes alone."""
    fit, order, design = Linearised.of(statistic, study), sample.cases.order, study.design
    obstacle = _cautions.too_few_units(design, order)
    notes: list[str | None] = (
        [obstacle]
        if obstacle
        else [_cautions.zero_variance(fit), _cautions.few_clusters(design, order)]
    )
    if fit.estimate < statistic.chance:
        notes.append(reversal_hint(study.table, design.effective_units, sample.scale.direction))
    return Estimate(
        estimate=fit.estimate,
        standard_error=None if obstacle else fit.standard_error,
        variance="placement",
        chance=statistic.chance,
        order=order,
        direction=sample.scale.direction,
        class_counts=sample.cases.class_counts,
        n_dropped=sample.cases.n_dropped,
        notes=tuple(filter(None, notes)),
        _fit=fit,
    )


def announce(result: Estimate) -> Estimate:
    """Raise a result's notes as warnings, for callers who never print it."""
    for note in result.notes:
        _display.warn(note, ReversedScoreWarning if REVERSAL in note else DegenerateDataWarning)
    return result


def _with_unbiased_error(result: Estimate) -> Estimate:
    if not result.standard_error:
        return result
    variance = unbiased_variance(result._fit.study.table)
    if variance is None:
        note = (
            "The unbiased variance is not above zero here, or is lost to rounding, so the "
            "placement standard error is given instead."
        )
        return replace(result, notes=(*result.notes, note))
    return replace(result, standard_error=sqrt(variance), variance="unbiased")
