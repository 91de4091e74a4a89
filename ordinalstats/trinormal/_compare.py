"""Comparing markers on the same cases, taken to be jointly normal within each class."""

from collections.abc import Hashable, Mapping
from typing import Any, Literal

from numpy.typing import ArrayLike

from ordinalstats._analysis import records_analysis
from ordinalstats._inputs import (
    Directions,
    Sample,
    as_marker_samples,
    check_choice,
    preview,
    takes_data,
)
from ordinalstats._notes import Notes, announce
from ordinalstats._typing import Alternative, NanPolicy, Order
from ordinalstats.analyses._api import answer, compare_sources
from ordinalstats.combining._api import Comparison, check_options, notes_by_name
from ordinalstats.errors import InputError
from ordinalstats.questions._api import Volume
from ordinalstats.sources.normal._api import Method, NormalSource
from ordinalstats.trinormal._docstrings import shared_docs
from ordinalstats.trinormal._fit import Fit
from ordinalstats.trinormal._surface_test import SurfaceTest, run_surface_test


@shared_docs
@takes_data
@records_analysis
def compare(
    y_true: ArrayLike,
    scores: Any,
    *,
    data: Any = None,
    order: Order = None,
    direction: Directions = "increasing",
    nan_policy: NanPolicy = "raise",
    counts: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    cluster: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    ddof: int = 1,
    box_cox: Any = False,
    shift: float | Mapping[Any, float] = 0.0,
    method: Literal["auto", "standard", "wald"] = "auto",
    alternative: Alternative = "two-sided",
    adjust: str = "holm",
    confidence_level: float = 0.95,
) -> Comparison:
    r"""Compare the normal-model VUS of markers measured on the same cases.

    The markers are taken to be jointly normal within each class, after any transformations.

    Parameters
    ----------
    %(y_true, paired_markers, data, order, paired_options)s
    %(counts, sample_weight, cluster, strata, ddof, paired_box_cox)s
    method : {"auto", "standard", "wald"}, default "auto"
        "auto" combines the markers' own default intervals, which keeps the coverage in small
        samples and near a VUS of 1. "wald" uses the normal and chi-squared distributions.
        "standard" is "wald", or with weights, clusters or strata the design-based t test.
    alternative : {"two-sided", "greater", "less"}, default "two-sided"
        The alternative for each pair. "greater" seeks evidence that the marker listed first is the
        better.
    adjust : {"holm", "bonferroni", "fdr_bh", "fdr_by", "none"}, default "holm"
        How to adjust the pairs' p-values for their number.
    %(confidence_level)s

    Returns
    -------
    ordinalstats.Comparison
        Each marker's VUS, the difference of each pair with its interval and test, and a test that
        all are equal.

    Raises
    ------
    %(sample_errors)s
    InputError
        If an argument is not valid, the scores are infinite or categorical, or a score plus
        ``shift`` is not positive under a Box-Cox transformation.
    DegenerateDataError
        If a class has one case, or a marker is constant in a class.

    Warns
    -----
    %(fit_warnings)s
        Also if a difference has no variance, as for identical markers, or the covariance of the
        differences is singular.

    See Also
    --------
    ordinalstats.trinormal.fit : The model and the VUS of one marker.
    ordinalstats.trinormal.compare_surfaces : Compare the whole surfaces.
    ordinalstats.compare : The comparison that assumes no model.

    Notes
    -----
    Let two markers have the volumes :math:`V` and :math:`V'`. In class :math:`k`, of :math:`n_k`
    cases, let them have the means :math:`m_k, m'_k`, the standard deviations :math:`s_k, s'_k` and
    the correlation :math:`r_k`. The delta method gives

    .. math::

        \mathrm{Cov}(V, V') = \sum_k \frac{s_k s'_k}{n_k} \left[
        r_k \frac{\partial V}{\partial m_k} \frac{\partial V'}{\partial m'_k}
        + \frac{r_k^2}{2} \frac{\partial V}{\partial s_k} \frac{\partial V'}{\partial s'_k} \right],

    with a further term if both Box-Cox powers are estimated. "wald" divides the difference by its
    standard error. "auto" is this package's own. Its interval spans the differences of all pairs of
    values that are plausible together, given each marker's default interval and the correlation of
    the two estimates.

    References
    ----------
    %(xiong2006, noll2019)s

    Examples
    --------
    >>> from ordinalstats.trinormal import compare
    >>> markers = {"a": [1, 2, 3, 5, 4, 6, 7, 8], "b": [1, 3, 5, 7, 2, 4, 6, 8]}
    >>> result = compare([0, 0, 0, 0, 1, 1, 1, 1], markers)
    >>> result.estimates.round(2).to_dict()
    {'a': 0.93, 'b': 0.61}
    >>> result.pairs[["difference", "low", "high", "pvalue"]].round(2)
       difference   low  high  pvalue
    0        0.32  0.06   0.6    0.01
    """
    check_choice("method", method, ("auto", "standard", "wald"))
    check_options(alternative, adjust, confidence_level)
    samples = as_marker_samples(
        y_true,
        scores,
        direction,
        order=order,
        nan_policy=nan_policy,
        counts=counts,
        sample_weight=sample_weight,
        cluster=cluster,
        strata=strata,
    )
    return compare_sources(
        _fit_all(samples, ddof, box_cox, shift),
        Volume(),
        "normal" if method == "wald" else method,
        has_known_variances=method == "wald",
        measure="VUS",
        method=f"paired, normal model, {method}",
        alternative=alternative,
        adjust=adjust,
        confidence_level=confidence_level,
    )


@shared_docs
@takes_data
def compare_surfaces(
    y_true: ArrayLike,
    scores: Any,
    *,
    data: Any = None,
    order: Order = None,
    direction: Directions = "increasing",
    nan_policy: NanPolicy = "raise",
    counts: ArrayLike | None = None,
    ddof: int = 1,
    box_cox: Any = False,
    shift: float | Mapping[Any, float] = 0.0,
    method: Method = "auto",
) -> SurfaceTest:
    """Test whether markers measured on the same cases have the same whole ROC surface.

    Markers with equal VUS can have different surfaces. They are taken to be jointly normal within
    each class, after any transformations.

    Parameters
    ----------
    %(y_true, paired_markers, data, order, paired_options, counts)s
    %(ddof, paired_box_cox, surface_method)s

    Returns
    -------
    SurfaceTest
        The statistic, its degrees of freedom and the p-value.

    Raises
    ------
    %(sample_errors, input_error)s
    DegenerateDataError
        If a class has one case or constant scores, or if the surfaces differ although the markers
        are perfectly correlated. For "auto", also if the classes are too small for the number of
        constraints.

    Warns
    -----
    %(fit_warnings)s
        Also if some markers are copies of each other within classes, so that fewer constraints can
        be tested.

    See Also
    --------
    ordinalstats.trinormal.SurfaceTest : The formulas of both methods.
    ordinalstats.trinormal.compare : Compare the volumes alone.

    Notes
    -----
    A normal surface of :math:`K` classes has :math:`2 (K - 1)` parameters. The statistic is Wald's
    quadratic form in their differences between the :math:`M` markers, and has
    :math:`2 (K - 1)(M - 1)` degrees of freedom. Its covariance allows for the correlation of the
    markers within each class, and for estimated Box-Cox powers.

    References
    ----------
    %(noll2019)s

    Examples
    --------
    >>> from ordinalstats.trinormal import compare_surfaces
    >>> markers = {"a": [1, 2, 3, 5, 4, 6, 7, 8], "b": [1, 3, 5, 7, 2, 4, 6, 8]}
    >>> compare_surfaces([0, 0, 0, 0, 1, 1, 1, 1], markers).to_frame().round(3)
       statistic  degrees_of_freedom  pvalue
    0     14.288                   2   0.077
    """
    samples = as_marker_samples(
        y_true, scores, direction, order=order, nan_policy=nan_policy, counts=counts
    )
    sources = _fit_all(samples, ddof, box_cox, shift)
    fits = {name: answer(Fit, Volume(), source) for name, source in sources.items()}
    notes, first = Notes(notes_by_name(fits)), next(iter(fits.values()))
    announce(notes)
    moments = [source.moments for source in sources.values()]
    return run_surface_test(moments, method, first._record_of(first.order), notes)


def _fit_all(
    samples: Mapping[Hashable, Sample], ddof: int, box_cox: Any, shift: Any
) -> dict[Hashable, NormalSource]:
    powers = _by_marker("box_cox", box_cox, list(samples), False)
    shifts = _by_marker("shift", shift, list(samples), 0.0)
    return {
        name: NormalSource.of(
            sample, f"scores[{name!r}]", ddof=ddof, box_cox=powers[name], shift=shifts[name]
        )
        for name, sample in samples.items()
    }


def _by_marker(option: str, value: Any, names: list[Hashable], default: Any) -> dict[Hashable, Any]:
    if not isinstance(value, Mapping):
        return dict.fromkeys(names, value)
    if unknown := [name for name in value if name not in names]:
        raise InputError(f"{option} names {preview(unknown)}, not among {preview(names)}.")
    return {name: value.get(name, default) for name in names}
