"""Brant's test of proportional odds, for a logit fit with location effects alone."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag
from scipy.special import expit

from ordinalstats._inputs import preview
from ordinalstats._notes import Note
from ordinalstats._typing import Array, Floats, Indices, Mask
from ordinalstats.errors import FitWarning
from ordinalstats.estimates._api import Intervals
from ordinalstats.fitting.engine._basis import whiten
from ordinalstats.fitting.engine._fit import LinkFit, fit_link
from ordinalstats.fitting.engine._predictors import Predictors
from ordinalstats.fitting.hypotheses._nested import DOUBTFUL_PVALUE, Test, no_test_note
from ordinalstats.fitting.hypotheses._proportional_odds import TermTests, kept_terms

_CASES_PER_DF, _SANDWICH_CASES_PER_DF = 5, 15  # What the test needs of the smallest class.


def brant_tests(
    fit: LinkFit, given: Mapping[str, Indices], intervals: Intervals = "auto"
) -> TermTests:
    """Test all terms together, and each alone. A term lists its location columns.

    Brant's covariance comes from the separate fits, so it errs along with their slopes. By default
    a small p-value is checked by the score form, in which all comes from the common fit.
    """
    kept = np.flatnonzero(fit.basis.kept)
    features = fit.predictors.location[:, kept]
    basis = whiten(features, fit.weights / fit.weights.sum())
    standard = (features - basis.center) / basis.deviations
    design = np.column_stack([np.ones(len(standard)), standard])
    above = fit.cases.codes > np.arange(fit.likelihood.n_cuts)[:, None]
    halves = [replace(fit.cases, order=(False, True), codes=y.astype(np.intp)) for y in above]
    fits = [fit_link(fit.link, Predictors.of(standard), cases, fit.max_iter) for cases in halves]
    undefined = np.any([each.is_flat[1:] | (not each.converged) for each in fits], axis=0)
    slopes = np.concatenate([each.parameters[1:] for each in fits])
    chances = expit([standard @ each.parameters[1:] - each.parameters[0] for each in fits])
    separate = _Regressions(fit, design, above, chances)
    covariance = separate.covariance(is_sandwich=fit.is_sampled)
    common = _Regressions(fit, design, above, expit(-fit.predictors.ends(fit.parameters).T))
    # Weights may depend on the class, which the model's covariance ignores. The sandwich does not,
    # but misses the heavy cases that the sample happens to lack.
    steps, checks = (
        common.steps(),
        [common.covariance(is_sandwich=x) for x in {False, fit.is_sampled}],
    )

    tests = {}
    for name, term in {"(all)": kept, **kept_terms(fit, given)}.items():
        columns = np.searchsorted(kept, term)
        contrast = np.kron(np.diff(np.eye(len(above)), axis=0), np.eye(len(kept))[columns])
        statistic = _quadratic_form(contrast, slopes, covariance)
        test = Test.of("Brant", statistic, len(contrast))
        if undefined[columns].any() or np.isnan(statistic):
            test = Test.withheld(len(contrast))
        if intervals == "auto" and test.pvalue < DOUBTFUL_PVALUE:
            test = test.checked_by_score(
                np.fmin.reduce([_quadratic_form(contrast, steps, x) for x in checks])
            )
        tests[name] = test
    statistics = np.array([test.statistic for test in tests.values()])
    cause = "a two-class fit is separated or unfinished, or the fits cross"
    advice = "" if fit.is_sampled else "Try method='lrt'."
    notes = [no_test_note(list(tests), statistics, cause, advice)]
    return TermTests("brant", tests, notes + [_thin_note(fit, tests)] * (intervals == "standard"))


class _Regressions(NamedTuple):
    """The logistic regressions of Y > k, at some chances of those events; a row for each k."""

    fit: LinkFit
    design: Floats
    above: Mask
    chances: Floats

    def steps(self) -> Floats:
        """Return how one Newton step from here would move all the slopes."""
        scores = (self.fit.weights * (self.above - self.chances)) @ self.design
        return self._bread() @ scores.ravel()

    def covariance(self, *, is_sandwich: bool) -> Floats:
        """Return the covariance of all the slopes."""
        chances, residuals = self.chances, self.above - self.chances
        squares, cuts = self.fit.weights**2 / self.fit.counts, range(len(chances))

        def products(j: int, k: int) -> Floats:
            expected = chances[max(j, k)] * (1 - chances[min(j, k)])
            covariances = residuals[j] * residuals[k] if is_sandwich else expected
            return (self.design.T * (squares * covariances)) @ self.design

        bread = self._bread()
        return bread @ np.block([[products(j, k) for k in cuts] for j in cuts]) @ bread.T

    def _bread(self) -> Floats:
        design, weights = self.design, self.fit.weights
        informations = [(design.T * (weights * p * (1 - p))) @ design for p in self.chances]
        return np.asarray(
            block_diag(*(np.linalg.pinv(x, hermitian=True)[1:] for x in informations))
        )


def _quadratic_form(contrast: Array, slopes: Floats, covariance: Floats) -> float:
    values, vectors = np.linalg.eigh(contrast @ covariance @ contrast.T)
    return float(np.sum((contrast @ slopes @ vectors) ** 2 / values)) if values[0] > 0 else np.nan


def _thin_note(fit: LinkFit, tests: Mapping[str, Test]) -> Note | None:
    """Set Kish's effective size of the smallest class against each test's degrees of freedom."""
    totals = np.bincount(fit.cases.codes, fit.weights)
    smallest = (totals**2 / np.bincount(fit.cases.codes, fit.weights**2 / fit.counts)).min()
    for_each = _SANDWICH_CASES_PER_DF if fit.is_sampled else _CASES_PER_DF
    thin = [name for name, test in tests.items() if test.test and smallest < for_each * test.df]
    finding = (
        f"The smallest class is worth {smallest:.3g} cases, too few for Brant's test of "
        f"{preview(thin)}, which may then reject far too often."
    )
    advice = 'Use intervals="auto".'
    return Note("brant_too_few_cases", finding, FitWarning, python=advice) if thin else None
