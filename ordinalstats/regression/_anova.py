"""Comparing nested regressions."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from ordinalstats._notes import announce
from ordinalstats.errors import InputError
from ordinalstats.fitting._api import (
    NO_FIT,
    LinkFit,
    MixedFit,
    Test,
    nested_test,
    no_test_note,
    restrictions,
)
from ordinalstats.regression._docstrings import shared_docs
from ordinalstats.regression._result import RegressionFit


@shared_docs
def anova(smaller: RegressionFit, larger: RegressionFit, *more: RegressionFit) -> pd.DataFrame:
    r"""Test each of two or more nested models against the next larger one.

    The test is by the likelihood ratio, or by Wald's or the score statistic if the fits have
    sampling weights, clusters or strata.

    Parameters
    ----------
    smaller, larger : RegressionFit
        Two results of `regression.fit`, with the same rows, design, link and ``intervals``.
    *more : RegressionFit
        Further fits. All are taken in the order of their numbers of parameters.

    Returns
    -------
    pandas.DataFrame
        A row for each model, with the columns ``n_parameters``, ``llf``, ``aic``, ``bic``,
        ``statistic``, ``df``, ``pvalue``, ``denominator_df``, ``test`` and ``standard_pvalue``.
        The first row has no test. The p-value is the tail of ``statistic / df`` under F on ``df``
        and ``denominator_df``, which is that of chi-squared if the latter is infinite. ``test``
        names the statistic. ``standard_pvalue`` is from the published test, for comparison.

    Raises
    ------
    InputError
        If the models were fitted on different rows, are not nested, or are the same.

    Warns
    -----
    %(no_test_warning)s

    See Also
    --------
    ordinalstats.regression.fit : Fit the models.
    ordinalstats.regression.RegressionFit.term_tests : Test every term of one model.

    Notes
    -----
    If the larger model adds :math:`q` parameters, and the log-likelihoods are :math:`\ell_0` and
    :math:`\ell_1`, the statistic is :math:`T = 2 (\ell_1 - \ell_0)`. It is referred to
    :math:`\chi^2_q`, except in four cases. With ``intervals="standard"`` the first two do not
    apply, and the last is Wald's test on the sandwich, with units less strata for :math:`d`.

    - In sparse data :math:`T` is too large. If its p-value is below 0.1, Rao's score test
      then takes its place where that has the larger p-value. Let :math:`R^2` be the score statistic
      over the effective number of cases, and :math:`m` that number less the larger model's
      coefficients and 1. For location effects, :math:`T = m R^2 / (1 - R^2)` and :math:`T / q` is
      referred to :math:`F_{q, m}`, as in least squares.
    - If both models have the same random intercepts, :math:`T` is divided by the factor by which
      the correction for few groups raises the variance of :math:`q` uncorrelated contrasts that
      express the hypothesis. Then :math:`T / q` is referred to :math:`F_{q, d}`, where :math:`d` is
      the harmonic mean of their degrees of freedom by Satterthwaite's formula.
    - If the larger model adds random effects, :math:`T` is referred to an equal mixture of
      :math:`\chi^2_{q-1}` and :math:`\chi^2_q`, since a variance of 0 lies on the boundary. Where
      it adds several, the p-value errs on the large side.
    - With sampling weights, clusters or strata, let :math:`W` be Wald's statistic from the
      jackknife covariance. As in Hotelling's test, :math:`T = W m / d` and :math:`T / q` is
      referred to :math:`F_{q, m}`, where :math:`m = \max(d - q + 1, 1)`. Without strata, two or
      more location effects have the score statistic for :math:`W` instead, with the sandwich
      covariance or, without clusters, the model's if that gives less. Then :math:`d`
      is Kish's effective number of units, less 1.

    A smaller model with random intercepts is refitted with the larger one's quadrature for the
    test. The table shows its own log-likelihood.

    References
    ----------
    %(satterthwaite1946)s

    Examples
    --------
    >>> from ordinalstats.regression import fit
    >>> from ordinalstats.regression import anova
    >>> data = {"y": [1, 2, 3] * 2, "x": [0, 0, 0, 1, 1, 1], "n": [10, 20, 30, 30, 20, 10]}
    >>> found = anova(fit("y ~ 1", data, counts="n"), fit("y ~ x", data, counts="n"))
    >>> found[["llf", "statistic", "df"]].round(2)
              llf  statistic   df
    model
    y ~ 1 -131.83        NaN  NaN
    y ~ x -121.37      20.93  1.0
    """
    given = [smaller, larger, *more]
    if wrong := [model for model in given if not isinstance(model, RegressionFit)]:
        raise InputError(f"anova takes results of regression.fit, not {type(wrong[0]).__name__}.")
    models = sorted(given, key=lambda model: model.n_parameters)
    tests = [Test.withheld(np.nan)]
    for small, large in pairwise(models):
        _require_comparable(small, large)
        tests.append(
            nested_test(_on_the_rule_of(small._fit, large._fit), large._fit, large.intervals)
        )
    names = [model._description for model in models]
    statistics = np.array([test.statistic for test in tests[1:]])
    announce([no_test_note(names[1:], statistics, NO_FIT)])
    rows = [
        (m.n_parameters, m.llf, m.aic, m.bic, *test) for m, test in zip(models, tests, strict=True)
    ]
    columns = ["n_parameters", "llf", "aic", "bic", *Test._fields]
    return pd.DataFrame(rows, pd.Index(names, name="model"), columns)


def _require_comparable(small: RegressionFit, large: RegressionFit) -> None:
    a, b = small._fit, large._fit
    has_same_rows = small._index.equals(large._index) or np.array_equal(small._rows, large._rows)
    if not (has_same_rows and a.cases.is_like(b.cases)):
        raise InputError(
            f"The models were fitted on different rows ({len(small._rows)} and "
            f"{len(large._rows)}), or with different classes or designs. If one dropped "
            "missing values, fit both on the rows that are complete for the larger."
        )
    if small.penalty or large.penalty:
        raise InputError("A penalised fit has no likelihood-ratio test. Fit both without it.")
    if small.link != large.link:
        raise InputError("Models with different links are not nested. Compare their aic or bic.")
    if small.intervals != large.intervals:
        raise InputError('One model has intervals="standard". Fit both with the same intervals.')
    for groups in small._groups:
        same = [other for other in large._groups if np.array_equal(groups.codes, other.codes)]
        if not same or groups.slopes.keys() - same[0].slopes.keys():
            lacking = "slopes like the smaller's" if same else "intercepts"
            raise InputError(
                f"The models are not nested: the larger has no {lacking} for {groups.name!r}."
            )
    restrictions(a, b)
    if small.n_parameters == large.n_parameters:
        raise InputError("The two models are the same, so there is nothing to test.")


def _on_the_rule_of(small: LinkFit, large: LinkFit) -> LinkFit:
    if (
        isinstance(small, MixedFit)
        and isinstance(large, MixedFit)
        and small.n_points != large.n_points
    ):
        return replace(small, n_points=large.n_points).refit(small.predictors)
    return small
