"""Rao's score test, which needs no estimate of what is tested and so holds up in sparse data.

Empty cells inflate a likelihood ratio, and stray cases a score statistic. The two are seldom too
large in the same sample, so a test that needs both keeps its level where either alone does not.
"""

from collections.abc import Iterator

import numpy as np

from ordinalstats._typing import Floats, Mask
from ordinalstats.design._api import cohort_design
from ordinalstats.fitting.engine._fit import LinkFit
from ordinalstats.fitting.engine._predictors import Predictors

# Beyond either of these the data are sparse. For a table, the kurtosis is about the reciprocal
# of a cell's expected count.
_LARGE_KURTOSIS = 0.05
_LARGE_SHARE_FITTED = 0.02


def adds_location_alone(small: LinkFit, large: LinkFit) -> bool:
    """Tell whether all that the larger model adds are location effects."""
    inner, outer = small.likelihood, large.likelihood
    added = outer.predictors.location.shape[1] - inner.predictors.location.shape[1]
    return added == outer.size - inner.size


def sparse_statistic(small: LinkFit, large: LinkFit) -> tuple[float, float]:
    """Return the score statistic and its denominator's degrees; infinite for ample data."""
    scores = _Scores(small, large)
    total, kurtosis = np.zeros(scores.df), 0.0
    for is_own, expected, score in scores.efficient():
        total += (scores.weights * is_own) @ score
        kurtosis += expected @ (score**2).sum(axis=1) ** 2 / scores.df
    n_fitted = 1 + small.likelihood.size - small.likelihood.n_cuts
    n_cases = _n_informative(scores.probabilities, scores.densities, scores.weights)
    if kurtosis <= _LARGE_KURTOSIS and n_fitted / n_cases <= _LARGE_SHARE_FITTED:
        return np.inf, np.inf
    # As in least squares, where the statistic is n R², fitted parameters use up cases.
    explained, spare = float(total @ total) / n_cases, max(n_cases - n_fitted, 0)
    if adds_location_alone(small, large) and explained < 1 and spare > scores.df + 1:
        return (spare - scores.df) * explained / (1 - explained), spare - scores.df
    return spare * explained, np.inf


def design_statistic(small: LinkFit, large: LinkFit) -> tuple[float, float]:
    """Return the score's squared length under the design's covariance, and that one's degrees."""
    scores, design = _Scores(small, large), cohort_design(small.cases)
    own = np.zeros((len(scores.weights), scores.df))
    shares = scores.weights / small.counts[small.likelihood.rows] / scores.weights.sum() ** 2
    of_model = np.zeros((scores.df, scores.df))
    for is_own, expected, score in scores.efficient():
        of_model += score.T * (shares * expected) @ score
        own[small.likelihood.rows[is_own]] = score[is_own]
    mean = design.row_shares[0] @ own
    values, vectors = np.linalg.eigh(design.covariance_matrix([(own - mean).T]))
    degrees = min(design.effective_units[0] - 1, design.design_degrees)
    if not (values[0] > 1e-12 * values[-1] and degrees >= scores.df):
        return np.nan, degrees
    statistic = float(np.sum((mean @ vectors) ** 2 / values))
    if small.cases.clusters is None:  # As in Brant's test, the model's covariance must agree.
        statistic = min(statistic, float(mean @ np.linalg.solve(of_model, mean)))
    return statistic, degrees


class _Scores:
    """The gradients of each row's log-likelihood, at the smaller fit, were it of each class."""

    def __init__(self, small: LinkFit, large: LinkFit) -> None:
        rows, self._fitted = small.likelihood.rows, small.likelihood.predictors
        self._codes, self.weights = small.cases.codes[rows], small.weights[rows]
        self._tested = large.likelihood.predictors
        self.df = large.likelihood.size - small.likelihood.size
        self._ends = self._fitted.ends(small.maximum.parameters)
        self._inverse_scale = self._fitted.latent(small.maximum.parameters)[2][:, None]
        self.probabilities, self.densities = small.link.class_law(self._ends)

    def efficient(self) -> Iterator[tuple[Mask, Floats, Floats]]:
        """Yield each class's rows, its expected counts, and the scores of what is tested.

        They are freed of the fitted parameters, and add up to an information of 1.
        """
        expected = self.weights * self.probabilities.T

        def both(k: int) -> Floats:
            return np.hstack([self._of(self._fitted, k), self._of(self._tested, k)])

        information = np.sum([(x := both(k)).T * n @ x for k, n in enumerate(expected)], axis=0)
        n_fitted = (len(information) - self.df) // 2
        fitted, cross = np.split(information[:n_fitted], [n_fitted], axis=1)
        explained = np.linalg.pinv(fitted, rcond=1e-12, hermitian=True) @ cross
        residual = np.vstack([-explained, np.eye(cross.shape[1])])
        values, vectors = np.linalg.eigh(residual.T @ information @ residual)
        values[values < 1e-10 * information.diagonal().max()] = np.inf
        standardise = residual @ (vectors / np.sqrt(values))[:, -self.df :]
        for k, counts in enumerate(expected):
            yield self._codes == k, counts, both(k) @ standardise

    def _of(self, columns: Predictors, k: int) -> Floats:
        signs = -np.diff(np.eye(self.probabilities.shape[1]))[k]  # An end adds to the class below.
        by_end = signs * self.densities / self.probabilities[:, [k]]
        in_cut = np.column_stack([np.ones(len(by_end)), columns.nominal]) * self._inverse_scale
        by_cut = (by_end[:, :, None] * in_cut[:, None]).reshape(len(by_end), -1)
        by_slope = -by_end.sum(axis=1, keepdims=True) * self._inverse_scale * columns.location
        by_scale = -(by_end * self._ends).sum(axis=1, keepdims=True) * columns.scale
        return np.hstack([by_cut, by_slope, by_scale])


def _n_informative(probabilities: Floats, densities: Floats, counts: Floats) -> float:
    """Return how many equally informative cases there are; near separation, few."""
    information = (np.diff(densities, prepend=0, append=0) ** 2 / probabilities).sum(axis=1)
    information /= information.max()
    return float((counts @ information) ** 2 / (counts @ information**2))
