import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

import ordinalstats as ost
from ordinalstats.rankers import RankRLS
from tests.rankers.all_pairs import CoefficientContract, all_pairs, tied_data


class TestLinear(CoefficientContract):
    def make(self):
        return RankRLS()


class TestGaussian(CoefficientContract):
    def make(self):
        return RankRLS(kernel="gaussian", n_components=40)


@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize("kernel", ["linear", "gaussian"])
def test_solution_matches_the_dual_on_all_pairs(n_classes, kernel):
    X, y, weights = tied_data(n_classes)
    differences, shares = all_pairs(y, weights)
    laplacian = (differences.T * shares) @ differences
    gram = X @ X.T if kernel == "linear" else rbf_kernel(X, gamma=0.4)
    expected = gram @ np.linalg.solve(laplacian @ gram + 0.01 * np.eye(len(y)), laplacian @ y)
    ranker = RankRLS(0.02, kernel=kernel, gamma=0.4, standardize=False).fit(X, y, weights)
    assert np.ptp(ranker.score_samples(X) - expected) < 1e-8


def test_landmarks_approximate_the_full_kernel():
    X, y = ost.models.nine_cells().sample(400, rng=0)
    few, full = (
        RankRLS(kernel="gaussian", n_components=m, random_state=0).fit(X, y) for m in (80, 400)
    )
    assert len(few.landmarks_) == 80
    assert np.std(few.score_samples(X) - full.score_samples(X)) < 0.01


def test_refit_with_another_kernel_forgets_the_first():
    X, y, _ = tied_data(3)
    refitted = RankRLS().fit(X, y).set_params(kernel="gaussian").fit(X, y)
    expected = RankRLS(kernel="gaussian").fit(X, y).score_samples(X)
    assert refitted.score_samples(X) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["alpha", "kernel", "gamma", "n_components"])
def test_bad_parameters(name):
    with pytest.raises(ost.errors.InputError, match=name):
        RankRLS(**{name: -1}).fit(*tied_data(3))
