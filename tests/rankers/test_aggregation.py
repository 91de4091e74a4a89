from itertools import product

import numpy as np
from pytest import approx
from scipy.stats import rankdata
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.tree import DecisionTreeClassifier

import ordinalstats as ost
from ordinalstats import rankers
from ordinalstats.rankers.meta._aggregation import _RankScale
from tests.rankers.contract import RankerContract


def losses(candidates, rankings, weights):
    def signs(scores):
        return np.sign(scores[:, :, None] - scores[:, None, :])

    gaps = np.abs(signs(candidates)[:, None] - signs(rankings))
    return np.einsum("crij,i,j->c", gaps, weights, weights)


class TestContract(RankerContract):
    def make(self):
        return rankers.KendallAggregation(LinearRegression(), pairs="all", max_cells=12)


def test_median_matches_exhaustive_search_over_weak_orders():
    orders = np.array([s for s in product(range(6), repeat=6) if len(set(s)) == max(s) + 1])
    rng, improved = np.random.default_rng(0), 0
    for _ in range(40):
        rankings = rng.integers(0, rng.integers(2, 7), (rng.integers(2, 7), 6))
        weights = rng.integers(1, 4, 6)
        median = rankers.kendall_median(rankings, sample_weight=weights, rng=0)
        found, start = losses(
            np.array([median, rankdata(rankings, axis=1).mean(axis=0)]), rankings, weights
        )
        assert found == losses(orders, rankings, weights).min()
        improved += found < start
    assert improved > 12


def test_mean_ranks_are_kept_without_a_strict_gain():
    a, b = np.random.default_rng(0).normal(size=(2, 30))
    expected = rankdata(rankdata(a) + rankdata(b))
    for rankings in [{"a": a, "b": b}, [a, b, a, b]]:
        assert rankdata(rankers.kendall_median(rankings, rng=0)).tolist() == expected.tolist()


def test_fitted_scores_are_the_median_on_training_and_unlabelled_rows():
    model = ost.models.nine_cells()
    (X, y), (unlabelled, _) = model.sample(400, rng=0), model.sample(200, rng=1)
    options = {"estimator": DecisionTreeClassifier(max_depth=3), "pairs": "all", "random_state": 0}
    searched, plain = (
        rankers.KendallAggregation(**options, max_cells=limit).fit(X, y, X_unlabelled=unlabelled)
        for limit in (1000, 0)
    )
    both = np.vstack([X, unlabelled])
    inputs = np.array([tree.predict_proba(both)[:, 1] for tree in searched.estimators_])

    def agreement(scores):
        return sum(ost.kendall_agreement(scores, ranking) for ranking in inputs)

    assert agreement(searched.score_samples(both)) > agreement(plain.score_samples(both))
    assert agreement(searched.score_samples(both)) == approx(
        agreement(rankers.kendall_median(inputs, rng=0)), abs=1e-3
    )


def test_scores_beyond_the_training_range_keep_their_order():
    X, y = ost.models.Gaussian([0, 1, 2], 1).sample(90, rng=0)
    ranker = rankers.KendallAggregation(LogisticRegression()).fit(X, y)
    assert (np.diff(ranker.score_samples(np.arange(-200, 200)[:, None])) > 0).all()


def test_ranks_between_tiny_scores_are_finite():
    scale = _RankScale(np.array([1e-320, 1e-314, 1.0]), np.ones(3))
    low, middle, high = scale(np.array([1e-320, 5e-315, 1e-314]))
    assert middle == approx((low + high) / 2, rel=1e-4)
