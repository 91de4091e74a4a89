"""Only the order of a fit's scores may matter when folds are pooled."""

import numpy as np
import pytest
from pytest import approx
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LinearRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import (
    LeaveOneGroupOut,
    LeaveOneOut,
    TimeSeriesSplit,
    cross_val_predict,
)
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

from ordinalstats import rankers, transfer
from ordinalstats.rankers._scales import match_quantiles


def draw(size, seed):
    rng = np.random.default_rng(seed)
    X = np.c_[rng.normal(size=size), rng.integers(0, 8, size)]
    return X, np.digitize(X @ [1.5, 0.1] + rng.logistic(size=size), [-0.7, 1.3])


(X, Y), (NEW, NEW_Y) = draw(200, 0), draw(1000, 1)
RNG = np.random.default_rng(2)
DESIGNS = {
    "plain": {},
    "counts": {"counts": RNG.integers(0, 4, 200)},
    "weights": {"sample_weight": RNG.lognormal(size=200)},
    "groups": {"groups": np.arange(200) // 4},
}
LEARNERS = {
    "linear": LinearRegression(),
    "tied": DecisionTreeRegressor(max_depth=2, random_state=0),
    "memorising": ExtraTreesRegressor(4, random_state=0),
}


class Warped(BaseEstimator):
    """A regressor whose every fit has an increasing transform of its own."""

    def __init__(self, regressor, is_affine=False, random_state=None):
        self.regressor, self.is_affine, self.random_state = regressor, is_affine, random_state

    def fit(self, X, y, sample_weight=None):
        self.fitted_ = clone(self.regressor).fit(X, y, sample_weight)
        self.rate_, self.shift_ = np.random.default_rng(self.random_state).uniform(0.2, [4, 50])
        return self

    def score_samples(self, X):
        scaled = self.rate_ * self.fitted_.predict(X)
        return self.shift_ + (scaled if self.is_affine else np.exp(scaled))


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("wrapper", [transfer.CalibratedRanker, rankers.CumulativeRanker])
def test_transforming_each_fit_leaves_the_probabilities(wrapper, learner, design):
    plain, warped = (
        wrapper(inner, cv=4, random_state=0).fit(X, Y, **DESIGNS[design]).predict_proba(NEW)
        for inner in (LEARNERS[learner], Warped(LEARNERS[learner]))
    )
    assert np.ptp(plain[:, 2]) > 0.2
    assert np.abs(warped - plain).mean() < 0.01


@pytest.mark.parametrize("learner", LEARNERS)
def test_transforming_each_fit_leaves_the_decisions(learner):
    plain, warped = (
        transfer.ThresholdedRanker(inner, cv=5, random_state=0).fit(X, Y > 0).predict(NEW)
        for inner in (LEARNERS[learner], Warped(LEARNERS[learner]))
    )
    assert 0.3 < plain.mean() < 0.9
    assert (warped == plain).mean() > 0.99


@pytest.mark.parametrize("cv", [2, 5, LeaveOneOut(), TimeSeriesSplit(3)], ids=str)
def test_the_zero_of_a_feature_changes_nothing(cv):
    model = transfer.CalibratedRanker(rankers.OrdinalLogistic(), cv=cv, random_state=0)
    expected = model.fit(X[:80], Y[:80]).predict_proba(NEW)
    years = np.array([0, 2015])
    assert model.fit(X[:80] + years, Y[:80]).predict_proba(NEW + years) == approx(
        expected, abs=1e-6
    )
    assert model.score(NEW + years, NEW_Y) > 0.5


@pytest.mark.parametrize("inner", [KNeighborsRegressor(1), KNeighborsRegressor(weights="distance")])
@pytest.mark.parametrize("group_size", [1, 5])
def test_a_memoriser_does_not_reveal_the_class_that_a_fold_lacks(inner, group_size):
    groups = np.arange(100) // group_size
    y, cv = groups % 2, LeaveOneGroupOut()
    model = transfer.CalibratedRanker(inner, cv=cv).fit(X[:100], y, groups=groups)
    # These fits share a scale already, so their own scores can be pooled for comparison.
    pooled = transfer.calibrate(y, cross_val_predict(inner, X[:100], y, groups=groups, cv=cv))
    expected = pooled(np.mean([each.predict(NEW) for each in model.estimator_.estimators], axis=0))
    assert np.abs(model.predict_proba(NEW)[:, 1] - expected).mean() < 0.02


def test_a_tie_gets_one_value_though_its_rank_differs_between_fits():
    is_trained = np.arange(20) % 2 == np.array([[0], [1]])
    scores = [np.repeat([0.0, 1], [9, 11]), np.repeat([10.0, 30], [11, 9])]
    first, second = match_quantiles(scores, is_trained, np.arange(20) // 10, np.ones(20))
    assert first(np.array([0, 0.5, 1])).tolist() == [5, 10.25, 15.5]
    assert second(np.array([10, 20, 30.0])).tolist() == [5, 10.25, 15.5]


@pytest.mark.parametrize("wrapper", [transfer.CalibratedRanker, rankers.CumulativeRanker])
def test_no_class_is_ruled_out_and_the_scale_of_weights_is_immaterial(wrapper):
    model, weights = wrapper(rankers.RankRLS(), cv=5, random_state=0), 1.0 + np.arange(200) % 3
    chances = model.fit(X, Y, weights).predict_proba(NEW)
    assert log_loss(NEW_Y, chances) < 1
    assert (chances[:, [0, 2]] > 1e-4).all()
    assert model.fit(X, Y, 1e6 / 3 * weights).predict_proba(NEW) == approx(chances, abs=1e-6)


@pytest.mark.parametrize("is_affine", [True, False])
def test_transforming_each_fit_leaves_the_cross_validated_standard_error(is_affine):
    plain, warped = (
        rankers.cross_validated_vus(inner, X, Y, rng=0)
        for inner in (LinearRegression(), Warped(LinearRegression(), is_affine))
    )
    assert warped.estimate == plain.estimate
    assert warped.standard_error == approx(plain.standard_error, rel=1e-3)
