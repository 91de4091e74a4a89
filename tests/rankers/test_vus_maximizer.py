from itertools import product

import numpy as np
import pytest
from scipy.special import expit

import ordinalstats as ost
from ordinalstats.rankers import VUSMaximizer
from ordinalstats.rankers.linear._vus_maximizer import log_smoothed_vus
from tests.rankers.all_pairs import CoefficientContract, tied_data


class TestContract(CoefficientContract):
    def make(self):
        return VUSMaximizer()


def all_tuples(scores, y, weights):
    rows = np.array(list(product(*(np.flatnonzero(y == k) for k in np.unique(y)))))
    return np.average(expit(np.diff(scores[rows])).prod(axis=1), weights=weights[rows].prod(axis=1))


@pytest.mark.parametrize("n_classes", [2, 3, 5])
@pytest.mark.parametrize("scale", [0, 0.7, 9.1, 1e4])
def test_value_and_gradient_match_all_tuples(n_classes, scale):
    X, y, weights = tied_data(n_classes, 25)
    scores = scale * X @ [1, -0.37, 0]
    value, gradient = log_smoothed_vus(scores, y, weights / np.bincount(y, weights)[y])
    assert np.exp(value) == pytest.approx(all_tuples(scores, y, weights), rel=1e-4)
    slopes = [
        np.log(all_tuples(scores + d, y, weights) / all_tuples(scores - d, y, weights)) / 2e-4
        for d in 1e-4 * np.eye(len(y))
    ]
    assert gradient == pytest.approx(slopes, abs=1e-4)


def test_no_direction_beats_the_solution():
    X, y, weights = tied_data(3, 30)
    X, shares = X[:, :2], weights / np.bincount(y, weights)[y]

    def objective(coef):
        scores = X @ coef
        within = np.average((scores - np.bincount(y, shares * scores)[y]) ** 2, weights=shares)
        spread = np.sqrt(within + 0.01 * np.cov(scores, aweights=shares, ddof=0))
        return all_tuples(scores / spread / 0.3, y, weights)

    ranker = VUSMaximizer(0.3).fit(X, y, weights)
    assert ranker.smoothed_vus_ == pytest.approx(objective(ranker.coef_), abs=1e-5)
    best = max(objective([np.cos(a), np.sin(a)]) for a in np.linspace(0, 2 * np.pi, 200))
    assert objective(ranker.coef_) > best - 1e-6


@pytest.mark.parametrize("steps", [[0, 1], [0, 1, 2], [0, 0.5, 2, 3]])
def test_approaches_the_optimal_rule(steps):
    covariance = [[1, 0.7, 0], [0.7, 2, -0.5], [0, -0.5, 1]]
    model = ost.models.Gaussian(np.outer(steps, [1, 0, 0.5]), covariance)
    assert model.regret(VUSMaximizer().fit(*model.sample(10_000, rng=0)).coef_) < 0.001


def test_one_falling_marker_is_turned_round():
    assert VUSMaximizer().fit([[3], [3], [2], [2], [1], [1]], [0, 0, 1, 1, 2, 2]).coef_[0] < 0


def test_doubtful_fits_are_named():
    with pytest.warns(ost.errors.FitWarning, match="did not converge"):
        VUSMaximizer(max_iter=1).fit(*tied_data(3))
    with pytest.warns(ost.errors.FitWarning, match="separate any classes"):
        VUSMaximizer().fit(np.random.default_rng(0).normal(size=(9, 12)), [0, 1, 2] * 3)


@pytest.mark.parametrize("bad", [{"bandwidth": 0}, {"bandwidth": 1e-9}, {"n_starts": 0}])
def test_bad_parameters(bad):
    with pytest.raises(ost.errors.InputError, match=next(iter(bad))):
        VUSMaximizer(**bad).fit(*tied_data(3))
