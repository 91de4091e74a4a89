"""A volume under the fitted surface."""

from dataclasses import dataclass

from ordinalstats.estimates import _api as estimates
from ordinalstats.trinormal._docstrings import shared_docs


@shared_docs
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Estimate(estimates.Estimate):
    r"""A measure of ranking under the normal model, such as a VUS or an AUC.

    It has the intervals and tests of every `ordinalstats.Estimate`, except the studentized and
    finite-sample ones. The "wald" interval covers too rarely in small samples.

    Attributes
    ----------
    %(volume_fields, declared_direction, record)s

    See Also
    --------
    ordinalstats.trinormal.fit : Fit the model and estimate the whole VUS.
    ordinalstats.VUSEstimate : The other measures.

    Notes
    -----
    The default ("auto") interval is this package's own: Student's interval on the probit scale. Let
    :math:`V` and :math:`\mathrm{se}` be the estimate and its standard error, each divided by the
    largest possible volume. They use the divisors :math:`n_k - 1`, whatever ``ddof`` is. With
    :math:`q = \Phi^{-1}(V)` and :math:`e = \mathrm{se} / \phi(q)`, the limits on that scale are

    .. math::

        \Phi(q - t e) \quad \text{and} \quad \Phi(q + (t + l) e).

    Here :math:`t` is Student's quantile on
    :math:`(\sum_k v_k)^2 / \sum_k [v_k^2 / (n_k - 1)]` degrees of freedom. The :math:`v_k` are
    the classes' parts of the variance, or :math:`1 / n_k` if that gives fewer, which guards
    against a small class whose variance came out low by accident. With pooled
    variances the degrees of freedom are :math:`\sum_k (n_k - 1)`. With sampling weights, clusters
    or strata, the standard error and its degrees of freedom are the jackknife's.

    Noise in the fitted parameters lowers a volume of :math:`K` classes, by up to about

    .. math::

        B = \left( 1 - \frac{2}{K} \right) \sqrt{\sum_k \frac{1}{2 (n_k - 1)}}

    standard errors. The upper limit allows for it by :math:`l = \sqrt{\max(B^2 - 0.25^2, 0)}`,
    since a bias below 0.25 costs little coverage. A note appears if :math:`B` is above 0.5.

    If :math:`V` is within :math:`10^{-12}` of 1, or all but 0, the interval is instead the exact
    binomial one for as many successes, or failures, as the smallest class has cases.

    References
    ----------
    %(satterthwaite1946)s

    Examples
    --------
    >>> from ordinalstats import trinormal
    >>> marker = [*range(9), *range(4, 13), *range(8, 17)]
    >>> result = trinormal.fit([1] * 9 + [2] * 9 + [3] * 9, marker)
    >>> part = result.partial_vus(0.2, 0.2)
    >>> round(part.estimate, 4), round(part.chance, 4)
    (0.403, 0.036)
    >>> part.confidence_interval()
    95% confidence interval 0.2338 to 0.5395 (auto)
    """
