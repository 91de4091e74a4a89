from itertools import product

import numpy as np
import pytest
from pytest import approx
from scipy.stats import rankdata
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import ordinalstats as ost
from ordinalstats import rankers
from ordinalstats.rankers._scales import ScoreMap
from ordinalstats.rankers.meta._median import median_ranks
from tests.rankers.contract import RankerContract


def losses(candidates, rankings, weights):
    def signs(scores):
        return np.sign(scores[:, :, None] - scores[:, None, :])

    gaps = np.abs(signs(candidates)[:, None] - signs(rankings))
    return np.einsum("crij,i,j->c", gaps, weights, weights)


class TestContract(RankerContract):
    expected_failures = dict.fromkeys(
        [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")],
        "The inner fit is exact there, so rounding alone ranks the rows of a class.",
    )

    def make(self):
        return rankers.KendallAggregation(LinearRegression(), pairs="all", max_cells=12)

    def checked(self):
        return self.seeded(pairs="consecutive", max_cells=0)  # Some checks have 100 classes.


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
    options["median"] = "exact"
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
    scale = ScoreMap.to_ranks(np.array([1e-320, 1e-314, 1.0]), np.ones(3))
    low, middle, high = scale(np.array([1e-320, 5e-315, 1e-314]))
    assert middle == approx((low + high) / 2, rel=1e-4)


@pytest.mark.parametrize("n_classes", [3, 5, 9])
@pytest.mark.parametrize(
    "base",
    [
        LogisticRegression(),
        DecisionTreeClassifier(),
        GaussianNB(),
        KNeighborsClassifier(),
        SVC(),
        rankers.TreeRank(),
        rankers.RankBoost(),
        rankers.RankRLS(kernel="gaussian"),
    ],
    ids=lambda base: type(base).__name__,
)
def test_separable_classes_stay_apart(base, n_classes):
    y = np.repeat(range(n_classes), 20)
    X, new = (y + np.random.default_rng(0).uniform(0, 0.5, (2, len(y))))[:, :, None]
    for ranker in [
        rankers.KendallAggregation(base),
        rankers.KendallAggregation(base, pairs="all", max_cells=0),
        rankers.CumulativeRanker(base),
    ]:
        ranker.set_params(random_state=0).fit(X, y)
        assert (ranker.score(X, y), ranker.score(new, y)) == approx((1, 1)), ranker


def test_the_exact_median_is_the_one_that_merges_classes():
    y = np.repeat(range(5), 20)
    ranker = rankers.KendallAggregation(DecisionTreeClassifier(), median="exact", random_state=0)
    assert ranker.fit(y[:, None], y).score(y[:, None], y) < 0.2


def test_the_abstaining_median_matches_exhaustive_search():
    orders = np.array([s for s in product(range(5), repeat=5) if len(set(s)) == max(s) + 1])
    rng, weights = np.random.default_rng(0), np.array([1, 2, 1, 3, 1])

    def abstaining_losses(candidates, rankings):
        found, given = (np.sign(s[:, :, None] - s[:, None, :]) for s in (candidates, rankings))
        gaps = np.abs(found[:, None] - given) * np.abs(given)
        return np.einsum("crij,i,j->c", gaps, weights, weights)

    for _ in range(30):
        rankings = rng.integers(0, 3, (5, 5))
        median = median_ranks(rankings.T.astype(float), weights, rng, ties_abstain=True)
        assert (
            abstaining_losses(median[None], rankings) == abstaining_losses(orders, rankings).min()
        )
