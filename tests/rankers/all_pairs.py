"""Tied data, explicit pairs and shared tests for the rankers that fit coefficients."""

import numpy as np
import pytest

import ordinalstats as ost
from tests.rankers.contract import RankerContract


def tied_data(n_classes, n=60):
    rng = np.random.default_rng(n_classes)
    y = rng.permutation(np.arange(n) % n_classes)
    X = rng.integers(3, size=(n, 3)) + np.outer(y // 2 + (y > 0), [1.0, 0, 0])
    return X, y, rng.uniform(0.2, 3, n)


def all_pairs(y, weights):
    """Return the matrix that maps scores to high-less-low differences, and the pairs' shares."""
    high, low = np.nonzero(y[:, None] > y)
    shares = weights[high] * weights[low]
    return np.eye(len(y))[high] - np.eye(len(y))[low], shares / shares.sum()


class CoefficientContract(RankerContract):
    def test_units_and_constant_columns_change_nothing(self):
        X, y, weights = tied_data(4)
        expected = self.seeded().fit(X, y, weights).score_samples(X)
        awkward = np.c_[X * [1e-170, 1e170, 1] + [0, 0, 1e8], np.full(len(y), 0.1)]
        scores = self.seeded().fit(awkward, y, weights * 1e200).score_samples(awkward)
        assert scores == pytest.approx(expected, abs=1e-4)

    def test_collinear_columns(self):
        X, y, _ = tied_data(3)
        wider = np.c_[X, X[:, 0] - X[:, 1], X[:, 0]]
        expected = self.seeded().fit(X, y).score(X, y)
        assert self.seeded().fit(wider, y).score(wider, y) == pytest.approx(expected, abs=0.05)

    def test_only_constant_columns(self):
        with pytest.warns(ost.errors.FitWarning, match="constant"):
            ranker = self.seeded().fit(np.full((6, 2), 0.1), [0, 1, 2] * 2)
        assert ranker.score_samples([[0, 1], [5, 2]]) == pytest.approx([0, 0])

    def test_scores_are_bitwise_the_same_in_any_batch(self):
        rng = np.random.default_rng(0)
        X, y = rng.normal(size=(301, 21)), np.arange(301) % 3
        ranker = self.seeded().fit(X + y[:, None] / 5, y)
        alone = [ranker.score_samples(row[None])[0] for row in X[:40]]
        for batch in (X, np.asfortranarray(X), np.tile(X, (50, 1))):
            assert ranker.score_samples(batch)[-301:][:40].tolist() == alone
