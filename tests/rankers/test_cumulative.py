import numpy as np
import pytest
from lightgbm import LGBMClassifier
from pytest import approx
from sklearn.base import BaseEstimator
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsRegressor

import ordinalstats as ost
from ordinalstats import rankers, transfer
from tests.rankers.contract import RankerContract

MODEL = ost.models.Gaussian([[0, 0], [1, 0], [2, 0], [3, 0]], 1)
X, Y = MODEL.sample(600, rng=0)


class TestContract(RankerContract):
    expected_failures = dict.fromkeys(
        [
            "check_regressors_no_decision_function",
            "check_estimator_sparse_array",
            "check_estimator_sparse_matrix",
        ],
        "They take whatever has predict_proba for a classifier.",
    )

    def make(self):
        return rankers.CumulativeRanker(LinearRegression(), cv=2)


class FirstColumn(BaseEstimator):
    def fit(self, X, y, sample_weight=None):
        return self

    def score_samples(self, X):
        return X[:, 0]


def test_it_is_the_sum_of_isotonic_maps_with_one_more_case_spread_evenly():
    tied, weights, expected = X.round(), 1 + np.arange(600) % 3, 1
    for k in (1, 2, 3):
        fitted = IsotonicRegression().fit_transform(
            tied[:, 0], 1.0 * (k < Y), sample_weight=weights
        )
        expected += (weights.sum() * fitted + 1 - k / 4) / (weights.sum() + 1)
    ranker = rankers.CumulativeRanker(FirstColumn(), cv=KFold(3).split(X)).fit(tied, Y, weights)
    assert ranker.score_samples(tied) == approx(expected, abs=1e-6)


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_probabilities_are_coherent_and_near_the_truth():
    base = LGBMClassifier(n_estimators=15, num_leaves=4, verbose=-1, n_jobs=1)
    ranker = rankers.CumulativeRanker(base, random_state=0).fit(X, Y)
    new, _ = MODEL.sample(500, rng=1)
    chances = ranker.predict_proba(new)
    assert chances.min() >= 0
    assert chances.sum(axis=1) == approx(1)
    assert chances @ [1, 2, 3, 4] == approx(ranker.score_samples(new))
    truth = MODEL.posterior(new)
    assert np.abs(chances - truth).mean() < np.abs(0.25 - truth).mean() / 2


def test_a_class_of_one_case():
    y = np.where(np.arange(600) == X[:, 0].argmax(), 5, Y)
    assert rankers.CumulativeRanker(LinearRegression()).fit(X, y).predict_proba(X).shape == (600, 5)


@pytest.mark.parametrize(
    "make",
    [
        rankers.CumulativeRanker,
        transfer.CalibratedRanker,
        lambda base, **options: transfer.CalibratedRanker(base, cv=5, **options),
    ],
)
def test_groups_keep_copies_from_flattering_the_calibration(make):
    noise, y = np.repeat(X[:200, 1:], 4, axis=0), np.repeat(Y[:200] > 2, 4)
    model = make(KNeighborsRegressor(1), random_state=0)
    assert model.fit(noise, y).predict_proba(noise).max() > 0.9
    assert model.fit(noise, y, groups=np.arange(800) // 4).predict_proba(noise).max() < 0.7


def test_cross_fitting_beats_a_hold_out():
    new, _ = MODEL.sample(500, rng=1)

    def error(seed, **options):
        model = transfer.CalibratedRanker(LinearRegression(), random_state=0, **options)
        found = model.fit(*MODEL.sample(200, rng=seed)).predict_proba(new)
        return np.square(found - MODEL.posterior(new)).mean()

    assert sum(error(seed, cv=5) for seed in range(6)) < 0.8 * sum(map(error, range(6)))


def test_decisions_have_the_least_expected_cost():
    costs = np.triu(np.ones((4, 4)), 1) + 6 * np.tril(np.ones((4, 4)), -1)
    model = transfer.CalibratedRanker(LogisticRegression(), cv=3, costs=costs, random_state=0)
    calls = model.fit(X, Y).predict(X)
    expected = model.predict_proba(X) @ costs
    assert expected[np.arange(600), calls - 1] == approx(expected.min(axis=1))
    assert (calls < Y).mean() < 0.1 < (calls > Y).mean()
