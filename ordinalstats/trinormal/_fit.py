"""The normal model fitted to one marker."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike
from scipy import special

from ordinalstats._analysis import records_analysis
from ordinalstats._inputs import as_sample, takes_data
from ordinalstats._notes import announce
from ordinalstats._typing import Direction, Floats, NanPolicy, Order
from ordinalstats.analyses._api import VUSEstimate, answer
from ordinalstats.questions._api import Volume
from ordinalstats.roc._api import require_three_classes
from ordinalstats.sources.normal._api import Method, Moments, NormalSource
from ordinalstats.trinormal._docstrings import shared_docs
from ordinalstats.trinormal._estimate import Estimate
from ordinalstats.trinormal._surface_test import SurfaceTest, run_surface_test, shape_parameters


@shared_docs
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Fit(Estimate, VUSEstimate):
    """Normal classes fitted to a marker, as `trinormal.fit` returns them.

    It is the `trinormal.Estimate` of the VUS, and answers every question of a `VUSEstimate`.

    Attributes
    ----------
    %(volume_fields)s
    %(declared_direction, record)s

    See Also
    --------
    ordinalstats.trinormal.fit : Fit the model, and see its formulas.
    ordinalstats.trinormal.Estimate : The formula of the default confidence interval.

    Examples
    --------
    >>> from ordinalstats.trinormal import fit
    >>> result = fit([1, 1, 1, 2, 2, 2, 3, 3, 3], [1, 2, 3, 3, 4, 5, 5, 6, 7])
    >>> result.means.round(6), result.standard_deviations.round(6), result.abcd.round(6)
    (array([2., 4., 6.]), array([1., 1., 1.]), array([ 1., -2.,  1.,  2.]))
    """

    @property
    def ddof(self) -> int:
        """What was taken from each class's size in the divisor of its variance."""
        return self._moments.ddof

    @property
    def equal_variances(self) -> bool:
        """Whether the variances of the classes were pooled."""
        return self._moments.pooled

    @property
    def power(self) -> float | None:
        """The Box-Cox power; None if there is no transformation."""
        return self._moments.transform.power

    @property
    def power_standard_error(self) -> float | None:
        """The standard error of the power; None unless the power was estimated."""
        return None if self._moments.powers is None else self._normal.standard_error(0.0, 1.0)

    @property
    def shift(self) -> float:
        """What was added to the scores before the transformation."""
        return self._moments.transform.shift

    @property
    def means(self) -> Floats:
        """Each class's mean, after any Box-Cox transformation, with the marker's own sign."""
        transform = self._moments.transform
        origin = 0 if self.power is None else special.boxcox(transform.unit, self.power)
        return origin + transform.sign * self._unit * self._moments.parameters[0]

    @property
    def standard_deviations(self) -> Floats:
        """Each class's standard deviation, after any Box-Cox transformation."""
        return self._unit * self._moments.parameters[1]

    @property
    def abcd(self) -> Floats:
        """The four parameters (a, b, c, d) that determine the surface of three classes.

        With means m and standard deviations s they are s2/s1, (m1 - m2)/s1, s2/s3 and (m3 - m2)/s3.
        A decreasing marker is negated first. Any other number of classes is refused.
        """
        require_three_classes(self.order, "abcd", "See means and standard_deviations.")
        return shape_parameters(self._moments.parameters)

    @shared_docs
    def surface_test(self, *, method: Method = "auto") -> SurfaceTest:
        """Test whether all classes have the same mean and the same variance.

        Under that hypothesis the whole surface is that of a useless marker. The test has 2(K - 1)
        degrees of freedom, or K - 1 if the variances were pooled.

        Parameters
        ----------
        %(surface_method)s

        Returns
        -------
        SurfaceTest
            The statistic, its degrees of freedom and the p-value.

        Raises
        ------
        InputError
            If ``method`` is not valid, or there are sampling weights, clusters or strata.
        DegenerateDataError
            For "auto", if the classes are too small for the number of constraints.

        See Also
        --------
        ordinalstats.trinormal.SurfaceTest : The formulas of both methods.

        References
        ----------
        %(noll2019)s

        Examples
        --------
        >>> from ordinalstats.trinormal import fit
        >>> result = fit([1] * 9 + [2] * 9 + [3] * 9, [*range(9), *range(2, 11), *range(5, 14)])
        >>> result.surface_test().to_frame().round(3)
           statistic  degrees_of_freedom  pvalue
        0     11.861                   4   0.092
        """
        return run_surface_test([self._moments], method, self._record_of(self.order), self.notes)

    @property
    def _normal(self) -> NormalSource:
        assert isinstance(self._source, NormalSource)
        return self._source

    @property
    def _moments(self) -> Moments:
        return self._normal.moments

    @property
    def _unit(self) -> float:
        return self._moments.transform.unit ** (1 if self.power is None else self.power)

    def _details(self) -> dict[str, object]:
        fields = super()._details()
        del fields["model"]  # The title says it.
        kind = "pooled" if self.equal_variances else "one for each class"
        fields["variances"] = f"{kind} (ddof {self.ddof})"
        if self.power is not None:
            error = self.power_standard_error
            source = "given" if error is None else f"standard error {error:.3g}"
            fields["Box-Cox power"] = f"{self.power:.4g} ({source}), shift {self.shift:g}"
        return fields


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
    ddof: int = 1,
    box_cox: bool | ArrayLike = False,
    shift: float = 0.0,
    equal_variances: bool = False,
) -> Fit:
    r"""Fit a normal distribution to each class, and estimate the VUS under that model.

    There may be two or more classes, and the marker may first be given a Box-Cox transformation.
    The results hold only as far as the model does.

    Parameters
    ----------
    %(y_true)s
    y_score : array_like of shape (n,)
        The marker: a finite measurement for each case. Ordered categories are refused.
    %(data, order, direction, nan_policy, counts, sample_weight, cluster, strata, ddof)s
    box_cox : bool, float or sequence of float, default False
        True estimates one power for all classes by maximum likelihood, between -5 and 5. A
        sequence gives the powers to try. Standard errors allow for either search. One number
        is a power known beforehand; 0 is the logarithm.
    shift : float, default 0.0
        Added to the scores before the transformation, to make them positive. It counts as known.
    equal_variances : bool, default False
        Whether to pool the variances of the classes.

    Returns
    -------
    Fit
        The estimate of the VUS, with the fitted parameters. It answers every question of a
        `VUSEstimate` under the model.

    Raises
    ------
    %(sample_errors)s
    InputError
        If an argument is not valid, the scores are infinite or categorical, or a score plus
        ``shift`` is not positive under a Box-Cox transformation.
    DegenerateDataError
        If a class has one case or cluster, or constant scores. Pooling allows some constant
        classes.

    Warns
    -----
    %(fit_warnings)s

    See Also
    --------
    ordinalstats.vus : The empirical VUS, which assumes no model.
    ordinalstats.trinormal.Estimate : The formula of the default confidence interval.
    ordinalstats.trinormal.compare : Compare markers measured on the same cases.
    ordinalstats.planning.from_normal : Plan a study for this analysis.

    Notes
    -----
    Let class :math:`k` have :math:`n_k` cases, mean :math:`m_k` and standard deviation :math:`s_k`.
    The estimate :math:`V` is :math:`P(X_1 < \dots < X_K)` for independent
    :math:`X_k \sim N(m_k, s_k^2)`, found by quadrature. For three classes (Xiong et al., 2006),

    .. math::

        V = \int_{-\infty}^{\infty} \Phi(a t - b) \, \Phi(d - c t) \, \phi(t) \, dt,

    where :math:`a = s_2 / s_1`, :math:`b = (m_1 - m_2) / s_1`, :math:`c = s_2 / s_3` and
    :math:`d = (m_3 - m_2) / s_3`, and :math:`\Phi` and :math:`\phi` are the standard normal
    distribution function and density. With a variance for each class, the delta method gives

    .. math::

        \mathrm{se}^2 = \sum_k \frac{s_k^2}{n_k} \left[
        \left( \frac{\partial V}{\partial m_k} \right)^2
        + \frac{1}{2} \left( \frac{\partial V}{\partial s_k} \right)^2 \right].

    The Box-Cox transformation of a shifted score :math:`x` is :math:`(x^\lambda - 1) / \lambda`, or
    :math:`\log x` at :math:`\lambda = 0`. A decreasing marker is transformed as it is, and negated
    afterwards. An estimated power adds :math:`(dV / d\lambda)^2 \, \mathrm{Var}(\hat\lambda)` to
    the variance, with :math:`\mathrm{Var}(\hat\lambda)` from the observed information.

    Those variances hold for independent cases of equal weight. With sampling weights, clusters or
    strata, the moments are weighted, and the standard error comes from each case's influence on
    them instead.

    References
    ----------
    %(xiong2006, box1964)s

    Examples
    --------
    >>> from ordinalstats.trinormal import fit
    >>> result = fit([1, 1, 1, 2, 2, 2, 3, 3, 3], [1, 2, 3, 3, 4, 5, 5, 6, 7])
    >>> round(result.estimate, 4), round(result.standard_error, 4)
    (0.843, 0.1332)
    >>> result.confidence_interval()
    95% confidence interval 0.3604 to 0.9929 (auto)
    """
    sample = as_sample(
        y_true,
        y_score,
        direction=direction,
        order=order,
        nan_policy=nan_policy,
        counts=counts,
        sample_weight=sample_weight,
        cluster=cluster,
        strata=strata,
    )
    source = NormalSource.of(
        sample, "y_score", ddof=ddof, box_cox=box_cox, shift=shift, pooled=bool(equal_variances)
    )
    result = answer(Fit, Volume(), source)
    announce(result.notes)
    return result
