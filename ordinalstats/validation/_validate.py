"""Validating anyone's predicted probabilities."""

from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike

from ordinalstats._analysis import records_analysis
from ordinalstats._inputs import (
    Predictions,
    as_predictions,
    check_choice,
    check_proportion,
    preview,
    takes_data,
)
from ordinalstats._notes import Note, announce
from ordinalstats._typing import NanPolicy, Order
from ordinalstats.design._api import cohort_design, design_of
from ordinalstats.errors import DegenerateDataError, InputError
from ordinalstats.estimates._api import EstimateTable, Intervals
from ordinalstats.validation._discrimination import in_classes_with_cases
from ordinalstats.validation._docstrings import shared_docs
from ordinalstats.validation._measured import Measured
from ordinalstats.validation._scores import probabilities_of_truth
from ordinalstats.validation._validation import Validation

_CLEARLY_BETTER = 3  # Standard errors.


@shared_docs
@takes_data
@records_analysis
def validate(
    y_true: ArrayLike,
    probabilities: ArrayLike,
    *,
    data: Any = None,
    order: Order = None,
    nan_policy: NanPolicy = "raise",
    counts: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    cluster: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    confidence_level: float = 0.95,
    intervals: Intervals = "auto",
) -> Validation:
    r"""Validate predicted class probabilities on cases that the model was not fitted to.

    It measures discrimination, overall accuracy and calibration, each with a confidence interval.
    The result also gives calibration curves and decision curves, and compares two models. The
    sample should have the population's prevalences, or ``sample_weight`` should restore them.

    Parameters
    ----------
    %(y_true)s
    probabilities : array_like, DataFrame or mapping of shape (n, K)
        The predicted probability of each class. Each row sums to 1, but for rounding to two or more
        decimals; rounded rows are rescaled. An array's columns are in class order, and named
        columns are matched to the classes by name. With two classes, the probability of the higher
        one is enough. A class of ``order`` need not have cases. With ``data``, map each class to
        its column, as in ``{"mild": "p_mild", "severe": "p_severe"}``. A list of names is refused
        unless they are the classes themselves.
    %(data, order, nan_policy, counts, sample_weight, cluster, strata, confidence_level)s
    intervals : {"auto", "standard"}, default "auto"
        "auto" keeps its coverage in small samples. "standard" gives the published methods: logit
        limits on DeLong's variance for discrimination, Wald's for the scores, the net benefit, the
        intercept and the slope, and limits for the logarithm of observed over expected. With
        weights, clusters or strata they use the sandwich and the design-based t.

    Returns
    -------
    Validation
        The measures. Each confidence interval holds for its own measure, not for all at once.

    Raises
    ------
    %(sample_errors)s
    DegenerateDataError
        If there is only one case, or one cluster.
    InputError
        If a row does not sum to 1, the columns do not match the classes, unnamed columns fit
        clearly better in scikit-learn's sorted order, or another argument is invalid.

    Warns
    -----
    ReversedScoreWarning
        If the probabilities run against the class order.
    DegenerateDataWarning
        If a probability of 0 was given to what happened, which makes the log loss infinite, or if
        a measure or its confidence interval does not exist, as when a class has no case or one.

    See Also
    --------
    ordinalstats.Validation.compare : Paired differences between two models.
    ordinalstats.plot.calibration : Draw the calibration curves.
    ordinalstats.plot.decision_curves : Draw the net benefit.
    ordinalstats.vus : The discrimination of a score that is not a probability.

    Notes
    -----
    Let :math:`p_{ik}` be the probability that case :math:`i` was given for class :math:`k`, and let
    :math:`d_{ik}` be 1 if that is its class :math:`y_i` and 0 otherwise. The Brier score, the
    ranked probability score and the log loss are the means over cases of

    .. math::

        \sum_{k=1}^K (p_{ik} - d_{ik})^2, \qquad
        \frac{1}{K-1} \sum_{k=1}^{K-1} \Big( \sum_{j \le k} (p_{ij} - d_{ij}) \Big)^2, \qquad
        -\ln p_{i y_i}.

    A scaled score is 1 less the score over that of a model with no predictors, which gives every
    case the sample's class proportions. So it is 0 for that model, and 1 for a perfect one.

    The VUS, the concordance and the mean pairwise AUC rank the cases by their expected class,
    :math:`\sum_k k \, p_{ik}`. For the polytomous discrimination index, draw one case :math:`I_k`
    from each class :math:`k`. With ties broken at random,

    .. math::

        \mathrm{PDI} = \frac{1}{K} \sum_{k=1}^K P\big(p_{I_k k} > \max_{j \ne k} p_{I_j k}\big).

    Calibration is judged at each boundary :math:`b`, for the event :math:`y_i \ge b` and its
    predicted risk :math:`r_i = \sum_{k \ge b} p_{ik}`, by the logistic regression

    .. math::

        \mathrm{logit}\, P(y_i \ge b) = \alpha + \beta \, \mathrm{logit}\, r_i.

    The calibration slope is :math:`\beta`. The calibration intercept is :math:`\alpha` from a
    second fit, with :math:`\beta` held at 1. Observed over expected is the number of events divided
    by :math:`\sum_i r_i`. The integrated calibration index, "ici", is the mean of
    :math:`|c(r_i) - r_i|`, where :math:`c` is the curve of `Validation.calibration_curve`. With
    weights, all sums and means are weighted.

    Probabilities are never clipped. A risk of exactly 0 or 1 that comes true adds nothing to either
    likelihood. One that proves wrong counts in the intercept, which solves
    :math:`\sum_i \mathrm{expit}(\alpha + \mathrm{logit}\, r_i) = \#\{y_i \ge b\}`. No positive
    slope allows it, so the slope is then withheld.

    References
    ----------
    %(brier1950, epstein1969, vancalster2012, vancalster2016, austin2019)s

    Examples
    --------
    Each row stands for ``counts`` cases, and the probabilities come true exactly.

    >>> from ordinalstats import validate
    >>> p = [[0.7, 0.2, 0.1], [0.2, 0.5, 0.3], [0.1, 0.3, 0.6]] * 3
    >>> y = [1, 1, 1, 2, 2, 2, 3, 3, 3]
    >>> found = validate(y, p, counts=[35, 10, 5, 10, 25, 15, 5, 15, 30])
    >>> found.to_frame().round(3)
                                     estimate  standard_error    low   high
    measure
    vus                                 0.447           0.045  0.354  0.537
    concordance                         0.752           0.030  0.684  0.807
    mean_pairwise_auc                   0.752           0.030  0.684  0.807
    pdi                                 0.591           0.037  0.516  0.661
    brier                               0.540           0.032  0.478  0.606
    ranked_probability_score            0.167           0.013  0.142  0.195
    log_loss                            0.910           0.047  0.818  1.009
    scaled_brier                        0.190           0.047  0.092  0.284
    scaled_ranked_probability_score     0.250           0.058  0.125  0.365
    scaled_log_loss                     0.172           0.042  0.081  0.256
    >>> found.calibration.loc[3].round(3) + 0
                            estimate  standard_error    low   high
    measure
    intercept                    0.0           0.193 -0.383  0.383
    slope                        1.0           0.205  0.557  1.409
    observed_over_expected       1.0           0.104  0.794  1.214
    ici                          0.0           0.035  0.000  0.071
    """
    level = check_proportion("confidence_level", confidence_level)
    check_choice("intervals", intervals, get_args(Intervals))
    predictions = as_predictions(
        y_true,
        probabilities,
        order=order,
        nan_policy=nan_policy,
        counts=counts,
        sample_weight=sample_weight,
        cluster=cluster,
        strata=strata,
    )
    cases = predictions.cases
    cohort = cohort_design(cases)
    if cohort.n_units[0] < 2:
        raise DegenerateDataError(
            f"There is one {cohort.unit_name} only, which shows nothing of how the measures vary."
        )
    _refuse_sorted_columns(predictions)
    measured, notes = Measured.of(predictions)
    announce(notes)
    return Validation(
        confidence_level=level,
        intervals=intervals,
        **cases.record(*notes),
        _estimates={
            name: EstimateTable(getattr(measured, name), keys, level, intervals=intervals)
            for name, keys in {
                "overall": ["measure"],
                "calibration": ["boundary", "measure"],
            }.items()
        },
        _samples=(measured,),
    )


def _refuse_sorted_columns(predictions: Predictions) -> None:
    """Refuse unnamed columns that look like those of scikit-learn, which sorts them by label."""
    order, codes = predictions.cases.order, predictions.cases.codes
    try:
        by_label = sorted(order)  # type: ignore[type-var]
    except TypeError:
        return
    if not predictions.is_positional or by_label == list(order):
        return
    present = in_classes_with_cases(predictions.cases)
    if len(present.order) < 2:
        return
    columns = np.array([by_label.index(label) for label in order])[codes]
    gains = predictions.probabilities[np.arange(len(codes)), columns]
    gains, design = gains - probabilities_of_truth(predictions), design_of(present)
    by_class = [gains[rows] for rows in present.rows_by_class]
    means = [x @ shares for x, shares in zip(by_class, design.row_shares, strict=True)]
    error = design.uncertainty([x - mean for x, mean in zip(by_class, means, strict=True)])
    if sum(means) > _CLEARLY_BETTER * error.standard_error + 1e-12:
        raise Note(
            "columns_out_of_order",
            f"The columns of probabilities should be in the order {preview(order)}, but fit "
            f"clearly better as {preview(by_label)}, which is scikit-learn's order.",
            python="Name each class's column, as in "
            "pandas.DataFrame(model.predict_proba(X), columns=model.classes_).",
            command_line="Check which class each column is for, and name it after that class.",
        ).as_exception(InputError)
