"""The best ordered thresholds on a plain sample."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from ordinalstats._analysis import records_analysis
from ordinalstats._docstrings import shared_docs
from ordinalstats._inputs import as_sample, takes_data
from ordinalstats._typing import Direction, NanPolicy, Order
from ordinalstats.questions._api import Criterion, Cutpoints, choose_cutpoints
from ordinalstats.sources._api import SampleSource


@shared_docs
@takes_data
@records_analysis
def cutpoints(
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
    criterion: Criterion = "youden",
    costs: ArrayLike | None = None,
    prevalences: Any = None,
    at_least: Mapping[Any, float] | None = None,
) -> Cutpoints:
    r"""Find the K - 1 ordered thresholds that best classify the cases into K classes.

    The search is exact for any number of classes, and never splits tied scores. Among equally good
    choices, the one nearest the lowest class is returned, with a note. Clusters and strata do not
    change the thresholds, but are kept for the result's confidence intervals.

    Parameters
    ----------
    %(y_true, y_score, data, order, direction, nan_policy, counts, sample_weight, cluster, strata)s
    %(cut_criteria)s

    Returns
    -------
    Cutpoints
        The thresholds and their true class fractions, with methods to classify new scores and to
        find confidence intervals.

    Raises
    ------
    %(sample_errors)s
    DegenerateDataError
        If no thresholds reach the floors, in which case the message says what can be reached. Also
        if the best threshold would have to lie beyond an infinite score.
    InputError
        If ``costs``, ``prevalences`` or ``at_least`` does not go with the criterion, or another
        argument cannot be used.

    Warns
    -----
    DegenerateDataWarning
        If the best thresholds classify no case as some class.
    %(reversed_warning)s

    See Also
    --------
    ordinalstats.Cutpoints.bootstrap : Confidence intervals, and fractions corrected for optimism.
    ordinalstats.Cutpoints.accuracy : The corrected table of diagnostic accuracy.
    ordinalstats.accuracy : That table for thresholds that were stated in advance.

    Notes
    -----
    Let :math:`R_{ij}` be the proportion of class :math:`i` that is classified as :math:`j`, so that
    :math:`T_k = R_{kk}` is the true class fraction of class :math:`k`. The default maximises
    Youden's index, extended to :math:`K` classes and scaled so that its best value is 1:

    .. math::

        J = \frac{T_1 + \dots + T_K - 1}{K - 1}.

    The other criteria are:

    - "cost" minimises :math:`\sum_{ij} \pi_i C_{ij} R_{ij}`, with prevalences :math:`\pi_i` and
      costs :math:`C_{ij}`.
    - "closest" minimises :math:`\sqrt{\sum_k (1 - T_k)^2}`.
    - "product" maximises :math:`\prod_k T_k`.
    - "constrained" maximises the mean of :math:`T_k` over the classes without a floor, while the
      others reach theirs. If every class has a floor, the mean is over all classes. Of thresholds
      that tie to within :math:`10^{-8}`, those that best serve the classes with floors are chosen.
      In a resample that cannot reach the floors, all are lowered by one factor.

    For a given :math:`K`, the time is :math:`O(m \log m)` for :math:`m` distinct scores.

    References
    ----------
    %(nakas2010, youden1950)s

    Examples
    --------
    >>> from ordinalstats import cutpoints
    >>> cutpoints([0] * 5 + [1] * 5 + [2] * 5, [1, 2, 3, 4, 7, 5, 6, 8, 9, 10, 8, 11, 12, 13, 14])
    Cut-points
      classes         0 (n = 5) < 1 (n = 5) < 2 (n = 5)
      direction       increasing
      thresholds      4.5, 10.5
      Youden's index  0.8000
      class      classified when  true class fraction
      0             score <= 4.5               0.8000
      1      4.5 < score <= 10.5               1.0000
      2             score > 10.5               0.8000
    """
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
    return choose_cutpoints(SampleSource.of(sample), criterion, costs, prevalences, at_least)
