"""Correcting one marker."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from ordinalstats._analysis import records_analysis
from ordinalstats._inputs import as_column, takes_data
from ordinalstats._notes import announce
from ordinalstats._typing import Direction, NanPolicy, Order
from ordinalstats.analyses._api import answer
from ordinalstats.questions._api import Volume
from ordinalstats.sources.corrected._api import CorrectedSource, Correction, Method, read_study
from ordinalstats.verification._docstrings import shared_docs
from ordinalstats.verification._result import VerificationFit


@shared_docs
@takes_data
@records_analysis
def fit(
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
    covariates: Any = None,
    method: Method = "doubly-robust",
    class_terms: str | None = None,
    verification_terms: str | None = None,
    verification_probability: ArrayLike | None = None,
    context: Mapping[str, Any] | None = None,
) -> VerificationFit:
    r"""Estimate the VUS, corrected for verification bias, when only some cases have a known class.

    Every method assumes that the class is missing at random: among cases alike in the marker and
    the covariates, verification does not depend on the class. The data cannot test this, but
    `verification.VerificationFit.sensitivity_analysis` shows how much it matters.

    Parameters
    ----------
    %(partial_labels)s
    y_score : array_like of shape (n,)
        The marker of every case, verified or not. Formulas name it ``score``. It is a term of the
        models, so its scale matters. An ordered categorical counts by the positions of its levels.
    %(data, order, direction, other_missing, counts, sample_weight, cluster, strata, correction)s

    Returns
    -------
    VerificationFit
        The corrected VUS, which answers every question of a `VUSEstimate`.

    Raises
    ------
    %(correction_errors)s
    DegenerateDataError
        If a level of a factor has no verified case, so that the class model cannot predict for it,
        or if negative doubly robust weights outweigh the others in some class.

    Warns
    -----
    %(correction_warnings)s

    See Also
    --------
    ordinalstats.verification.compare : Compare the corrected VUS of several markers.
    ordinalstats.covariates.fit : With ``unverified=True``, the accuracy at given covariates.
    ordinalstats.vus : The VUS when every class is known.

    Notes
    -----
    Let :math:`V_i` be 1 if case :math:`i` was verified, and :math:`D_{ik}` be 1 if it is of class
    :math:`k`. Let :math:`p_{ik}` be its probability of that class by the class model, and
    :math:`\pi_i` its probability of verification. Each case gets a weight in every class:

    .. math::

        W_{ik} = \begin{cases}
        p_{ik} & \text{full imputation,} \\
        V_i D_{ik} + (1 - V_i) \, p_{ik} & \text{mean score,} \\
        V_i D_{ik} / \pi_i & \text{weighting,} \\
        V_i D_{ik} / \pi_i - (V_i / \pi_i - 1) \, p_{ik} & \text{doubly robust.}
        \end{cases}

    With :math:`x_i` the marker, and both sums over all tuples of :math:`K` distinct cases,

    .. math::

        \widehat{\mathrm{VUS}} =
        \frac{\sum W_{i_1 1} \cdots W_{i_K K} \, h(x_{i_1}, \dots, x_{i_K})}
        {\sum W_{i_1 1} \cdots W_{i_K K}}.

    The kernel :math:`h` is the probability that its arguments are in increasing order when ties
    are broken at random. Sampling weights multiply :math:`W_{ik}`. An estimate outside [0, 1] is
    set to the nearer end. The standard error is by the delta method, and allows for fitting the
    models.

    These are the estimators of Alonzo and Pepe for two classes, and of To Duc, Chiogna and Adimari
    for three. Here they extend to 12 classes, and the default confidence interval is our own.

    Case :math:`i` has a direct influence :math:`a_i` on the estimate, and one through each model
    :math:`m`. For independent cases of equal weight,

    .. math::

        \psi_i = a_i + \sum_m g_m^\top I_m^{-1} s_{mi}, \qquad
        \mathrm{SE}^2 = \frac{\sum_i \psi_i^2}{n (n - 1)}.

    Here :math:`s_{mi}` is the case's score in the model's likelihood, :math:`I_m` is the mean
    information, and :math:`g_m` is the gradient of the estimate by the model's coefficients. The
    default interval enlarges each part of the influence to what leaving out the case, or its
    cluster, would change. With :math:`\phi_i` those enlarged influences, centred, it has at most
    :math:`2 (\sum \phi_i^2)^2 / \sum \phi_i^4` degrees of freedom.

    The warnings have these causes and effects.

    - A model fails its checks if a p-value is below 0.01 over the number of variables.
    - If the class model shows separation, the two methods that impute have no standard error. The
      doubly robust one keeps its own, by relying on the weights.
    - If some kind of case was never verified, weighting has no standard error, and the doubly
      robust estimate extrapolates.
    - Weights are extreme if they multiply the variance by five, or if one case that stands for more
      than ten holds a quarter of a class.
    - A method without weights warns if it imputes over a tenth of the cases beyond the marker's
      verified range.
    - Doubly robust weights can be negative. A cell of an accuracy table that falls below 0 is taken
      as 0.

    References
    ----------
    %(alonzo2005, toduc2016)s

    Examples
    --------
    All 50 cases with a positive test are verified, but only 20 of the 100 with a negative one.

    >>> from ordinalstats.verification import fit
    >>> y, test = [0, 1, None, 0, 1], [0, 0, 0, 1, 1]
    >>> result = fit(y, test, counts=[18, 2, 80, 20, 30])
    >>> round(result.estimate, 3), round(result.complete_case.estimate, 3)
    (0.782, 0.706)

    Each verified negative stands for five, so the sensitivity is 30/40 and the specificity 90/110.
    The AUC of a binary test is their mean, which weighting gives exactly.

    >>> round(fit(y, test, counts=[18, 2, 80, 20, 30], method="weighting").estimate, 3)
    0.784
    >>> round((30 / 40 + 90 / 110) / 2, 3)
    0.784
    """
    study = read_study(
        y_true,
        {"score": (as_column(y_score, "y_score"), direction)},
        order=order,
        nan_policy=nan_policy,
        counts=counts,
        sample_weight=sample_weight,
        cluster=cluster,
        strata=strata,
        covariates=covariates,
        method=method,
        class_terms=class_terms,
        verification_terms=verification_terms,
        verification_probability=verification_probability,
        context=context,
    )
    result = answer(VerificationFit, Volume(), CorrectedSource.of(Correction.of(study), "score"))
    announce(result.notes)
    return result
