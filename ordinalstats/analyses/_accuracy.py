"""The accuracy of stated thresholds on a plain sample."""

from typing import Any

from numpy.typing import ArrayLike

from ordinalstats._analysis import records_analysis
from ordinalstats._inputs import as_sample, takes_data
from ordinalstats._typing import Direction, NanPolicy, Order
from ordinalstats.errors import InputError
from ordinalstats.estimates._api import Intervals
from ordinalstats.questions._api import Accuracy, KappaWeights, accuracy_at, accuracy_docs
from ordinalstats.roc._api import OnThreshold
from ordinalstats.sources._api import SampleSource


@accuracy_docs
@takes_data
@records_analysis
def accuracy(
    y_true: ArrayLike,
    y_score: ArrayLike,
    thresholds: ArrayLike | None = None,
    *,
    data: Any = None,
    order: Order = None,
    direction: Direction = "increasing",
    nan_policy: NanPolicy = "raise",
    counts: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    cluster: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    on_threshold: OnThreshold = None,
    prevalences: Any = None,
    kappa_weights: KappaWeights = "quadratic",
    confidence_level: float = 0.95,
    intervals: Intervals = "auto",
) -> Accuracy:
    r"""Estimate sensitivity, specificity and related measures at thresholds stated in advance.

    The K - 1 thresholds classify each case as one of K classes. The result has the
    cross-tabulation of true and assigned classes, and each measure with a confidence interval. For
    thresholds that were chosen on these same cases, use `Cutpoints.accuracy`.

    Parameters
    ----------
    %(y_true, y_score, thresholds_or_grades, data, order, direction, nan_policy)s
    %(counts, sample_weight, cluster, strata)s
    %(stated_side, population_prevalences)s
    %(kappa_weights, confidence_level, accuracy_intervals)s

    Returns
    -------
    Accuracy
        The cross-tabulation, and tables of measures by boundary, by class and overall.

    Raises
    ------
    %(sample_errors)s
    InputError
        If a score equals a threshold and ``on_threshold`` is not given, if the thresholds are out
        of order or not K - 1 in number, if there are none and a score is not a class, or if another
        argument cannot be used.

    Warns
    -----
    %(few_units_warning, reversed_warning)s
    ThresholdWarning
        If scores miss a threshold by rounding alone.

    See Also
    --------
    ordinalstats.cutpoints : Choose thresholds from the data.
    ordinalstats.operating_region : Limits that hold for all true class fractions at once.
    ordinalstats.compare_paired : Compare a measure between two markers on the same cases.
    ordinalstats.compare_independent : Compare a measure between two studies.

    Notes
    -----
    At each boundary, the classes above it are positive. With :math:`TP` and :math:`FP` true and
    false positives, and :math:`TN` and :math:`FN` true and false negatives,

    .. math::

        \begin{aligned}
        \mathrm{Se} &= \frac{TP}{TP + FN}, & \mathrm{Sp} &= \frac{TN}{TN + FP}, \\
        \mathrm{PPV} &= \frac{TP}{TP + FP}, & \mathrm{NPV} &= \frac{TN}{TN + FN}, \\
        \mathrm{LR}^+ &= \frac{\mathrm{Se}}{1 - \mathrm{Sp}}, &
        \mathrm{LR}^- &= \frac{1 - \mathrm{Se}}{\mathrm{Sp}}.
        \end{aligned}

    Let :math:`p_{ij}` be the proportion of all cases that are of class :math:`i` and classified as
    :math:`j`, with margins :math:`p_{i+}` and :math:`p_{+j}`. The overall accuracy is
    :math:`\sum_i p_{ii}`, the mean absolute error is :math:`\sum_{ij} |i - j| \, p_{ij}`, and
    Cohen's weighted kappa is

    .. math::

        \kappa = 1 - \frac{\sum_{ij} |i - j|^r \, p_{ij}}{\sum_{ij} |i - j|^r \, p_{i+} p_{+j}},

    where :math:`r` is 2 for quadratic weights and 1 for linear ones. With ``prevalences``, the
    predictive values are found after scaling each row of the table to its class's prevalence.

    Each confidence interval holds for its own measure. Let the level be :math:`1 - \delta`, and
    :math:`Q(p; a, b)` the :math:`p` quantile of the beta distribution.

    **A proportion** of :math:`x` cases in :math:`n` gets Clopper and Pearson's exact limits,
    :math:`Q(\delta / 2; x, n - x + 1)` and :math:`Q(1 - \delta / 2; x + 1, n - x)`. With weights,
    clusters or strata, :math:`x` is :math:`n` times the estimate :math:`\hat p`, and :math:`n` is
    our version of Korn and Graubard's effective sample size:

    .. math::

        n = \min\Bigl\{\frac{\hat p (1 - \hat p)}{s^2} \, \frac{N}{N - 1},\ N\Bigr\} \,
        \min\Bigl\{\frac{t_{N - 1}}{t_\nu},\ 1\Bigr\}^2.

    Here :math:`N` is Kish's effective number of cases, and :math:`t_\nu` is Student's
    :math:`1 - \delta / 2` quantile. The standard error :math:`s` and its degrees of freedom
    :math:`\nu` are those of the :doc:`default interval </studies/default-interval>`. Both :math:`n`
    and :math:`N - 1` are kept at 1 or more, and if :math:`s = 0`, then :math:`n` is the count in
    that interval's step 4. The limits are widened, if need be, by that step's allowance for unseen
    cases. For a predictive value, the allowance takes the weights of its own cases alone, since
    other weights belong to other scores.

    **A likelihood ratio** :math:`a / b` gets Donner and Zou's limits, which exist when a cell is 0.
    The lower one is the :math:`R` below the estimate that solves
    :math:`(a - R b)^2 = u^2 + R^2 v^2 - 2 \rho R u v`, and the upper one is the reciprocal of the
    lower limit for :math:`b / a`. Here :math:`u` is the distance from :math:`a` down to its lower
    limit, and :math:`v` that from :math:`b` up to its upper one. A ratio of two counts is less
    discrete than one count, so those limits lie between the exact ones and Jeffreys': the lower is
    :math:`Q(\delta / 2; x + \tfrac14, n - x + \tfrac34)`. A difference of proportions of different
    cases uses them too. The correlation :math:`\rho` is 0 without clusters or strata, and otherwise
    the jackknife's estimate times :math:`1 - 1 / \nu`.

    **A predictive value at stated prevalences** gets the limits of the likelihood ratio, with the
    classes weighted to their prevalences, through Bayes' rule. If :math:`\pi` is the total
    prevalence of the positive classes,
    :math:`\mathrm{PPV} = \pi \mathrm{LR}^+ / (\pi \mathrm{LR}^+ + 1 - \pi)`.

    **The mean absolute error and kappa** are taken as shares: the error over :math:`K - 1`, and
    :math:`(1 + \kappa) / 2`. Each gets the default interval, with all cases as one class and the
    delta method's standard error. Unseen cases are taken to be as far wrong as the worst in the
    sample, or two classes wrong if that is more. For two classes with no error, kappa's allowance
    is half as large again. With two classes the mean absolute error is a proportion.

    With ``intervals="standard"`` a proportion gets Wilson's limits, a likelihood ratio those of its
    logarithm, a predictive value at stated prevalences those of its logit, and the rest Wald's.
    With weights, clusters or strata a proportion gets logit limits too, and Student's quantile on
    the design's degrees of freedom takes the place of the normal one. Without strata, a measure
    counts only the units that hold its cases, where R's ``subset`` keeps the others in the factor
    :math:`n / (n - 1)`. For independent cases of equal weight, the standard variances divide by
    :math:`n` as the published formulas do, and so does the table's ``standard_error``.

    A measure that is 0/0 has the estimate NaN, and its whole range as its interval.

    References
    ----------
    %(clopper1934, cohen1968, donner2012, korn1998, wilson1927)s

    Examples
    --------
    Of 100 controls, 10 score 5, and so do 32 of 40 cases of disease:

    >>> from ordinalstats import accuracy
    >>> table = accuracy(
    ...     [0, 0, 1, 1], [2, 5, 2, 5], 5, counts=[90, 10, 8, 32], on_threshold="higher"
    ... )
    >>> table.rule[1]
    'score >= 5'
    >>> table.boundaries.loc[1].round(3)
                 estimate  standard_error    low    high
    measure
    sensitivity     0.800           0.064  0.644   0.909
    specificity     0.900           0.030  0.824   0.951
    ppv             0.762           0.067  0.605   0.879
    npv             0.918           0.028  0.845   0.964
    lr_positive     8.000           2.496  4.430  15.890
    lr_negative     0.222           0.072  0.105   0.391

    A grader's predicted classes need no thresholds:

    >>> truth, grade = ["none", "mild", "mild", "severe"], ["none", "none", "mild", "severe"]
    >>> graded = accuracy(truth, grade, order=["none", "mild", "severe"], counts=[40, 10, 30, 20])
    >>> round(graded.estimate("weighted_kappa").estimate, 3)
    0.915
    """
    if thresholds is None and direction == "decreasing":
        raise InputError(
            "Without thresholds, the scores are predicted classes, which follow the classes' own "
            "order. Leave out direction, or pass thresholds."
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
        are_grades=thresholds is None,
    )
    return accuracy_at(
        SampleSource.of(sample),
        thresholds,
        on_threshold,
        prevalences=prevalences,
        kappa_weights=kappa_weights,
        confidence_level=confidence_level,
        intervals=intervals,
    )
