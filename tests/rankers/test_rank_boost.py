import numpy as np
import pytest

import ordinalstats as ost
from ordinalstats.rankers import KendallAggregation, RankBoost
from tests.rankers.contract import RankerContract


class TestContract(RankerContract):
    def make(self):
        return RankBoost(20)


def boost_all_pairs(X, y, weights, n_rounds, rate):
    lower, higher = np.nonzero(y[:, None] < y)
    shares, scores = weights[lower] * weights[higher], np.zeros(len(y))
    stumps = np.array([column > cut for column in X.T for cut in np.unique(column)[:-1]], float)
    margins = stumps[:, higher] - stumps[:, lower]
    for _ in range(n_rounds):
        edges = margins @ shares / shares.sum()
        best = np.abs(edges).argmax()
        step = rate / 2 * np.log((1 + edges[best]) / (1 - edges[best]))
        shares = shares * np.exp(-step * margins[best])
        scores += step * stumps[best]
    return scores


@pytest.mark.parametrize("n_classes", [2, 3, 5])
@pytest.mark.parametrize("rate", [1.0, 0.4])
def test_matches_boosting_on_all_pairs_of_tied_data(n_classes, rate):
    rng = np.random.default_rng(n_classes)
    y = rng.integers(n_classes, size=90)
    X = rng.integers(5, size=(90, 3)) + y[:, None] * [1, -1, 0]
    weights = rng.uniform(0.2, 3, 90)
    scores = RankBoost(25, learning_rate=rate).fit(X, y, weights).score_samples(X)
    assert scores == pytest.approx(boost_all_pairs(X, y, weights, 25, rate), abs=1e-9)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_separable_classes_on_neighbouring_floats(n_classes):
    y = np.arange(40) % n_classes
    X = 1 + y[:, None] * np.finfo(float).eps
    ranker = RankBoost(1000).fit(X, y)
    assert np.isfinite(ranker.steps_).all()
    assert ranker.score(X, y) == 1


@pytest.mark.parametrize("X", [[[1], [1], [1], [1]], [[1], [2], [1], [2]]])
def test_warns_if_nothing_is_learnt(X):
    with pytest.warns(ost.errors.FitWarning, match="same score"):
        ranker = RankBoost().fit(X, [0, 0, 1, 1])
    assert not ranker.score_samples(X).any()


@pytest.mark.parametrize(
    ("name", "value"), [("n_estimators", 0), ("learning_rate", 0), ("learning_rate", "fast")]
)
def test_bad_parameters_are_named(name, value):
    with pytest.raises(ost.errors.InputError, match=name):
        RankBoost(**{name: value}).fit([[0], [1]], [0, 1])


def test_aggregated_regret_on_the_gaussian_square():
    model = ost.models.gaussian_square()
    ranker = KendallAggregation(RankBoost()).fit(*model.sample(3000, rng=1000))
    assert model.regret(ranker.score_samples, n_points=2**14) < 0.008
