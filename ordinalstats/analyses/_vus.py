"""The VUS of a sample, with its uncertainty."""

from dataclasses import replace
from math import sqrt
from typing import Any, Literal

from numpy.typing import ArrayLike

from ordinalstats._analysis import records_analysis
from ordinalstats._docstrings import shared_docs
from ordinalstats._inputs import (
    Sample,
    as_sample,
    check_choice,
    takes_data,
)
from ordinalstats._notes import Note, Notes, announce, records
from ordinalstats._typing import Direction, NanPolicy, Order
from ordinalstats.analyses._answers import VUSEstimate, answer
from ordinalstats.errors import DegenerateDataWarning, InputError
from ordinalstats.questions._api import Volume, unbiased_variance
from ordinalstats.sources._api import SampleSource


@shared_docs
@takes_data
@records_analysis
def vus(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    data: Any = None,
    order: Order = None,
    direction: Direction = "increasing",
    nan_policy: NanPolicy = "raise",
    counts: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    cluster: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    variance: Literal["placement", "unbiased"] = "placement",
) -> VUSEstimate:
    r"""Estimate the volume under the ROC surface (VUS), with its uncertainty.

    The VUS is the probability that K cases, one drawn from each class, are scored in class order,
    with ties broken at random. A useless score has 1/K!, and a perfect one 1. For two classes it is
    the area under the ROC curve (AUC).

    Parameters
    ----------
    %(y_true, y_score, data, order, direction, nan_policy)s
    %(counts, sample_weight, cluster, strata)s
    variance : {"placement", "unbiased"}, default "placement"
        How to find ``standard_error``, and so the "wald" and "logit" intervals. "placement" is
        DeLong's for two classes, and errs upwards in small samples. "unbiased" is the U-statistic
        estimator, for up to 20 classes of independent cases of equal weight. The default interval
        and the p-value do not depend on this choice.

    Returns
    -------
    VUSEstimate
        The estimate, with its standard error, confidence intervals and tests. Its methods give the
        marker's surface, other measures, accuracy, cut-points and subgroups.

    Raises
    ------
    %(sample_errors)s
    InputError
        If ``variance`` is "unbiased" with weights, clusters, strata or more than 20 classes, or if
        an argument has the wrong type, length or range.

    Warns
    -----
    %(estimate_warnings)s
    DegenerateDataWarning
        If the unbiased variance is not above 0. The placement variance is then used.

    See Also
    --------
    ordinalstats.vus_score : The estimate alone, as a float.
    ordinalstats.Estimate.confidence_interval : The choice of intervals, and their formulas.
    ordinalstats.compare : Compare markers that were measured on the same cases.
    ordinalstats.trinormal.fit : Estimate the VUS under a normal model.

    Notes
    -----
    The estimate :math:`\hat\theta` is the mean of a kernel :math:`h` over all tuples of one case
    from each class. The kernel is 0 unless the scores :math:`x_1 \le \dots \le x_K` are in order.
    Otherwise it is :math:`1 / \prod_j r_j!`, where the :math:`r_j` are the lengths of the runs of
    equal scores. This probability is the volume under the surface (:claim:`CRV-P7`).

    The *placement* :math:`V_{ki}` of case :math:`i` of the :math:`n_k` in class :math:`k` is the
    mean of :math:`h` over the tuples that hold it. The placement variance is

    .. math::

        s^2 = \sum_{k=1}^K \frac{1}{n_k (n_k - 1)} \sum_{i=1}^{n_k} (V_{ki} - \hat\theta)^2.

    The unbiased variance is :math:`\hat\theta^2 - Q`, where :math:`Q` is the mean product of the
    kernels of two tuples that have no case in common. Both take linear time after one sort.

    With weights or clusters, the means are weighted within each class. Let :math:`d_{kg}` be the
    sum of :math:`p_{ki} (V_{ki} - \hat\theta)` over the cases of class :math:`k` in cluster
    :math:`g`, where :math:`p_{ki}` is a case's proportion of its class's weight. Without clusters,
    each case is its own. If class :math:`k` occurs in :math:`G_k` clusters,

    .. math::

        s^2 = \sum_g \Bigl(\sum_k \sqrt{\frac{G_k}{G_k - 1}} \, d_{kg}\Bigr)^2.

    With strata, :math:`s^2` is instead the sum over strata of the number of clusters times the
    sample variance of their totals :math:`\sum_k d_{kg}`. Class sizes count as random with strata,
    and as fixed without them.

    References
    ----------
    %(delong1988, dreiseitl2000, nakas2004, obuchowski1997, clemencon2013)s

    Examples
    --------
    >>> from ordinalstats import vus
    >>> stage, marker = [1, 1, 1, 2, 2, 2, 3, 3, 3], [1, 2, 5, 3, 4, 8, 6, 7, 9]
    >>> vus(stage, marker)
    VUS 0.5556 (chance 0.1667)
      classes           1 (n = 3) < 2 (n = 3) < 3 (n = 3)
      direction         increasing
      standard error    0.2722 (placement)
      95% CI            0.0624 to 0.9639 (auto)
      p against chance  0.1516 (two-sided)
    >>> round(vus(stage, marker, variance="unbiased").standard_error, 4)
    0.2222
    """
    check_choice("variance", variance, ("placement", "unbiased"))
    if variance == "unbiased" and any(x is not None for x in (sample_weight, cluster, strata)):
        raise InputError(
            'variance="unbiased" assumes independent cases of equal weight, so it cannot take '
            'sample_weight, cluster or strata. Use variance="placement".'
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
        strata=strata,
    )
    result = estimate_vus(sample)
    result = _with_unbiased_error(result) if variance == "unbiased" else result
    announce(result.notes)
    return result


def estimate_vus(sample: Sample) -> VUSEstimate:
    """Estimate the VUS of a checked sample, with cautions in its notes alone."""
    return answer(VUSEstimate, Volume(), SampleSource.of(sample))


def _with_unbiased_error(result: VUSEstimate) -> VUSEstimate:
    if not result.standard_error:
        return result
    variance = unbiased_variance(result._source.laws.table)
    if variance is None:
        note = Note(
            "unbiased_variance_replaced",
            "The unbiased variance is not above zero here, or is lost to rounding, so the "
            "placement standard error is given instead.",
            DegenerateDataWarning,
        )
        return replace(result, notes=Notes([*records(result.notes), note]))
    return replace(result, standard_error=sqrt(variance), variance="unbiased")
