"""One test that predicted probabilities come true, at every boundary and every level of risk.

A case's class is reached in steps: given that it is at least one class, it goes on to the next or
stops. If the probabilities are right, the steps' residuals have mean 0 and are uncorrelated. So the
score tests of a spline at each step add up.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from ordinalstats._typing import Floats
from ordinalstats.estimates._api import hotelling_pvalue
from ordinalstats.validation._calibration import Calibration
from ordinalstats.validation._spline import KNOTS, natural_spline

_VARIANCE_FOR_A_TERM = 5  # About the events that it takes to test one term.
_MOST_TERMS = 4


class CalibrationTest(NamedTuple):
    """The result of `Validation.calibration_test`."""

    statistic: float
    df: float
    pvalue: float


class _Step(NamedTuple):
    """Terms in which the score has the identity for its covariance, if the model is right."""

    terms: Floats  # By term and row; 0 for a row that does not reach the step.
    residuals: Floats
    excess: float  # What rare events add to the variance of the statistic.


def joint_test(boundaries: Sequence[Calibration]) -> CalibrationTest:
    """Refer the statistic to a chi-squared law with its mean and variance, or to the design's."""
    cohort, steps = boundaries[0].cohort, list(_steps(boundaries))
    if not steps and any(each.n_refuted for each in boundaries):
        return CalibrationTest(np.inf, 0, 0.0)
    if not steps:
        return CalibrationTest(np.nan, 0, np.nan)
    influences = np.vstack([step.terms * step.residuals for step in steps])
    scores, df = influences @ cohort.row_shares[0], len(influences)
    statistic, spread = float(scores @ scores), 1 + max(sum(x.excess for x in steps), 0) / (2 * df)
    pvalue = float(special.chdtrc(df / spread, statistic / spread))
    if not cohort.is_simple:
        covariance = cohort.covariance_matrix([influences - scores[:, None]])
        degrees = min(cohort.design_degrees, cohort.effective_units[0] - 1)
        if degrees < df or np.linalg.matrix_rank(covariance) < df:
            return CalibrationTest(np.nan, df, np.nan)
        variances, directions = np.linalg.eigh(covariance)
        cases = boundaries[0].predictions.cases
        if cases.clusters is not None or cases.replicates:
            # Few skewed units vary too little in some direction. Independence gives each 1.
            variances = np.maximum(variances, 1)
        robust = float((scores @ directions) ** 2 @ (1 / variances))
        if (other := hotelling_pvalue(robust, df, degrees)) > pvalue:
            statistic, pvalue = robust, other
    return CalibrationTest(statistic, df, pvalue)


def _steps(boundaries: Sequence[Calibration]) -> Iterator[_Step]:
    predictions, cohort = boundaries[0].predictions, boundaries[0].cohort
    codes, squares = predictions.cases.codes, cohort.row_shares[0] ** 2 / cohort.counts[0]
    most = _MOST_TERMS
    if not cohort.is_simple:  # A sandwich needs several units for each term.
        most = int(np.clip(cohort.effective_units[0] / (3 * len(boundaries)), 1, most))
    for each in boundaries:
        k, above = each.boundary, predictions.risks(each.boundary)
        reached = above + predictions.probabilities[:, k - 1]
        risks = np.divide(above, reached, np.zeros(len(codes)), where=reached > 0)
        variances = risks * (1 - risks) * (codes >= k - 1)
        if not (variances.any() and each.used.any()):
            continue
        worth = (cohort.row_shares[0] @ variances) ** 2 / (squares @ variances)
        n_terms, terms = (
            int(np.clip(worth / _VARIANCE_FOR_A_TERM + 1, 1, most)),
            np.ones((1, len(codes))),
        )
        if n_terms > 1:
            # Flat beyond the cases that tell much, or one rare event would decide the test.
            low, *knots, high = each.quantiles(
                [0.01, *KNOTS[max(n_terms, 3)], 0.99], variances[each.used] + 1e-300
            )
            basis = natural_spline(each.log_odds.clip(low, high), np.unique(np.round(knots, 9)))
            terms = np.vstack([terms, basis.T[: n_terms - 1]])
        values, vectors = np.linalg.eigh(terms * (squares * variances) @ terms.T)
        kept = values > 1e-10 * values[-1]
        terms = (vectors[:, kept] / np.sqrt(values[kept])).T @ terms * (codes >= k - 1)
        leverages = np.einsum("tn,tn->n", terms, terms) * squares
        excess = leverages**2 / cohort.counts[0] @ (variances * (1 - 6 * variances))
        yield _Step(terms, (codes >= k) - risks, float(excess))
