"""Pooling the results of one analysis on several imputed data sets."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import combinations
from typing import TYPE_CHECKING, Any, TypeVar, overload

import numpy as np

from ordinalstats._docstrings import shared_docs
from ordinalstats._inputs import preview
from ordinalstats._results import GivenCases, Result
from ordinalstats.combining.comparisons._comparison import Comparison
from ordinalstats.combining.pooling._estimates import pool_comparisons, pool_estimates, pool_tables
from ordinalstats.errors import InputError
from ordinalstats.estimates._api import Estimate

if TYPE_CHECKING:
    from ordinalstats.regression import PooledRegression, RegressionFit

# Beside those of tables. A higher layer adds its own kinds of result.
POOLERS: dict[type, Callable[[Sequence[Any]], Result]] = {
    Estimate: pool_estimates,
    Comparison: pool_comparisons,
}
Poolable = TypeVar("Poolable", bound=Result)
_SUBGROUP_ADVICE = (
    "For a subgroup that an imputed variable defines, keep all rows, and give those outside it a "
    "sample_weight of 0."
)


@overload
def pool(estimates: Iterable[Estimate]) -> Estimate: ...
@overload
def pool(estimates: Iterable["RegressionFit"]) -> "PooledRegression": ...
@overload
def pool(estimates: Iterable[Poolable]) -> Poolable: ...
@shared_docs
def pool(estimates: Iterable[Any]) -> Result:
    r"""Combine one analysis of several imputed data sets by Rubin's rules.

    Impute the missing values several times, run the same call on each completed data set, and pass
    the results here. It is not a way to combine different studies.

    Parameters
    ----------
    estimates : iterable of results
        Two or more results of the same call, one for each imputed data set. Each is an `Estimate`,
        a `Comparison`, an `Accuracy`, a `Validation`, a `Subgroups`, a
        `regression.Effect` or a `regression.RegressionFit`. For a subgroup that an imputed variable
        defines, give the other rows a ``sample_weight`` of 0, or ``counts`` of 0.

    Returns
    -------
    result
        The kind of result that was given, or a `PooledRegression`. A table is pooled row by row. A
        note gives the proportion of the variance that is due to the missing values. A pooled
        table keeps the ``intervals`` of its parts. A pooled estimate has the "auto", "standard",
        "wald" and "logit" intervals, but cannot be resampled.

    Raises
    ------
    DegenerateDataError
        If an estimate has no standard error or is infinite, if a ratio is 0, or if a regression did
        not converge.
    InputError
        If there are fewer than two results, or the calls that made them differ in anything but the
        values of the data, the seeds and the number of resamples. They must have the same classes,
        design, cases and dropped cases, apart from rows of weight 0, and some case in common.
        Regressions must also have the same parameters.

    Warns
    -----
    DegenerateDataWarning
        If a pooled comparison has a difference with no variance, or a singular covariance.

    See Also
    --------
    ordinalstats.PooledRegression : The result for regression fits.
    ordinalstats.verification.fit : Correct for missing classes without imputing them yourself.
    ordinalstats.compare_independent : Compare estimates from different studies.

    Notes
    -----
    The pooled estimate is the mean of the :math:`m` estimates. Let :math:`W` be the mean of their
    variances, and :math:`B` the sample variance between them. The total variance, and the
    proportion of it that is due to the missing values, are

    .. math::

        T = W + \Bigl(1 + \frac{1}{m}\Bigr) B, \qquad \lambda = 1 - \frac{W}{T}.

    The degrees of freedom :math:`\nu` are those of Barnard and Rubin (1999), kept at 1 or more.
    With :math:`\nu_0` the harmonic mean of those of the completed data sets,

    .. math::

        \frac{1}{\nu} = \frac{\lambda^2}{m - 1}
        + \frac{\nu_0 + 3}{(\nu_0 + 1) \, \nu_0 \, (1 - \lambda)}.

    The default interval of a pooled estimate departs from the usual symmetric one, so as to keep
    the skew of the imputations' own intervals. On each side, let :math:`r_j` be the distance from
    estimate :math:`j` to its default limit. With Student's quantiles :math:`t`, the pooled limit
    lies at the distance

    .. math::

        \sqrt{\frac{1}{m} \sum_j r_j^2 + \max(t_\nu^2 \, T - t_{\nu_0}^2 W,\; 0)},

    and is cut to the measure's range. Likelihood ratios, and the ratio of observed to expected, are
    pooled by their logarithms. A comparison is of differences, so it pools every estimate on its
    own scale, with the whole covariance matrix. It is then made again; if its method was not
    "auto", the pooled one uses Student's t.

    The "standard" interval has the variance :math:`T` and Student's quantile on :math:`\nu` degrees
    of freedom, with :math:`\nu_0` those of the design. It is taken on the scale of the
    imputations' own standard intervals, or of the log-odds where those are Wilson's.

    With weights, clusters or strata, :math:`W` in the default interval is the mean of the
    jackknife's variances. Cross-tabulations are averaged, and class counts are rounded means. A row
    of a table that is undefined or infinite in some imputation has no pooled estimate, and a note
    names it. The check that the calls agree cannot see which values you passed as the marker.

    References
    ----------
    %(rubin1987, barnard1999)s

    Examples
    --------
    Three imputations of a binary marker differ in how many cases of class 1 they make negative:

    >>> from ordinalstats import pool, vus
    >>> y, marker = [0, 0, 1, 1], [1, 2, 1, 2]
    >>> imputed = [vus(y, marker, counts=[40, 10, n, 50 - n]) for n in (8, 10, 12)]
    >>> [round(each.standard_error, 3) for each in imputed]
    [0.039, 0.04, 0.042]
    >>> pooled = pool(imputed)
    >>> round(pooled.estimate, 3), round(pooled.standard_error, 3)
    (0.8, 0.046)
    """
    results = (
        list(estimates) if np.iterable(estimates) and not isinstance(estimates, Mapping) else []
    )
    kinds = {_pooler(result) for result in results}
    if len(results) < 2 or len(kinds) > 1 or not (combine := kinds.pop()):
        raise InputError(
            "pool needs a list of two or more results of one kind: estimates, comparisons, "
            "accuracy tables, stated grey zones, validations, subgroups or regression fits. Of a "
            "covariate fit, pool its adjusted or its estimate_at(row), and of a reader study its "
            "comparison or one of its estimates. Chosen cut-points have no agreed pooled value."
        )
    _require_one_analysis(results)
    return combine(results)


def _pooler(result: Any) -> Callable[[Sequence[Any]], Result] | None:
    for kind, combine in POOLERS.items():
        if isinstance(result, kind):
            return combine
    return pool_tables if isinstance(result, Result) and result._poolable else None


def _require_one_analysis(results: Sequence[Result]) -> None:
    """Refuse results unless they come from the same calls, on imputations of the same cases."""
    identities = [_identity(result) for result in results]
    for name in dict.fromkeys(name for identity in identities for name in identity):
        _require_same(name, [identity.get(name) for identity in identities])
    given = [result._given_cases for result in results]
    if not all(_agree_on_shared_rows(*pair) for pair in combinations(given, 2)):
        # Each imputation may have its own order of rows, or its own table of frequencies.
        _require_same("number of cases", [each.n_cases for each in given], _SUBGROUP_ADVICE)
        _require_same("number of dropped cases", [each.n_dropped for each in given])


def _require_same(name: str, values: Iterable[Hashable], advice: str = "") -> None:
    if len(found := dict.fromkeys(values)) > 1:
        raise InputError(
            f"The results differ in their {name}: {preview(found, 4):.300}. They must be the "
            f"same analysis of the same cases, imputed in different ways. {advice}".rstrip()
        )


def _agree_on_shared_rows(first: GivenCases, second: GivenCases) -> bool:
    """Tell whether both have the same rows, and differ in nothing but which have weight 0."""
    a, b = first.frequencies, second.frequencies
    if a is None or b is None or len(a) != len(b):
        return False
    shared = (a > 0) & (b > 0)
    if not shared.any():
        raise InputError(
            "The results have no case in common, so they are not imputations of one subgroup. "
            "For a mean over different groups, use subgroups."
        )
    return not (shared & ((a != b) | (first.is_dropped != second.is_dropped))).any()


def _identity(result: Any) -> dict[str, Hashable]:
    """Return the calls and options that made a result, and what they leave to the data."""
    return {
        "classes": result.order,
        "design": tuple(result._given_cases.design.items()),
        **{name: getattr(result, name, None) for name in ("measure", "method", "direction")},
        "markers": tuple(getattr(result, "directions", {}).items()),
        **result._analysis,
    }
