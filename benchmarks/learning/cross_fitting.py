"""Accuracy and log loss of the cross-fitted wrappers, also when the folds' fits differ in scale.

Usage: python -m benchmarks.learning.cross_fitting [--write]
"""

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.metrics import log_loss
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

from benchmarks import _publish
from benchmarks._settings import simulate
from ordinalstats import rankers, transfer

RUNS, SIZE = 30, 400


class Warped(BaseEstimator):
    """A regressor whose every fit passes its scores through an increasing function of its own."""

    def __init__(self, regressor, random_state=None):
        self.regressor, self.random_state = regressor, random_state

    def fit(self, X, y):
        self.fitted_ = clone(self.regressor).fit(X, y)
        self.rate_, self.shift_ = np.random.default_rng(self.random_state).uniform(0.3, [3, 50])
        return self

    def score_samples(self, X):
        return np.exp(self.rate_ * self.fitted_.predict(X)) + self.shift_


FOREST = RandomForestRegressor(20, random_state=0)
# Each learner, and the number from which the years are counted.
LEARNERS = {
    "`OrdinalLogistic`": (rankers.OrdinalLogistic(), 0),
    "`OrdinalLogistic`, calendar years": (rankers.OrdinalLogistic(), 2015),
    "`RankRLS`": (rankers.RankRLS(), 0),
    "Boosted trees": (HistGradientBoostingRegressor(max_iter=20), 0),
    "A tree of depth 2": (DecisionTreeRegressor(max_depth=2), 0),
    "Nearest neighbour": (KNeighborsRegressor(1), 0),
    "Random forest": (FOREST, 0),
    "Random forest, each fit transformed": (Warped(FOREST), 0),
}


def draw(size, first_year, rng):
    x, year = rng.normal(size=size), rng.integers(0, 8, size)
    latent = 1.5 * x + 0.1 * (year - 3.5) + rng.logistic(size=size)
    return np.c_[x, first_year + year], np.digitize(latent, [-1, 1])


def measures(learner, first_year, seed):
    rng = np.random.default_rng(seed)  # The same samples for all the learners.
    (X, y), (new, new_y) = draw(SIZE, first_year, rng), draw(2000, first_year, rng)
    options = {"cv": 5, "random_state": seed}
    thresholded = transfer.ThresholdedRanker(learner, **options).fit(X, y == 2)
    found = [thresholded.score(new, new_y == 2)]
    for wrapper in (transfer.CalibratedRanker, rankers.CumulativeRanker):
        chances = wrapper(learner, **options).fit(X, y).predict_proba(new)
        medians = (chances.cumsum(axis=1) < 0.5).sum(axis=1)
        found += [np.mean(medians == new_y), log_loss(new_y, chances)]
    return found


def run(name, _):
    return np.mean([measures(*LEARNERS[name], seed) for seed in range(RUNS)], axis=0)


if __name__ == "__main__":
    found = simulate(run, [(name,) for name in LEARNERS])
    header = ["Learner", "Thresholded: accuracy", "Calibrated: accuracy", "Calibrated: log loss"]
    header += ["Cumulative: accuracy", "Cumulative: log loss"]
    rows = [[name, *(f"{x:.3f}" for x in row)] for name, row in zip(LEARNERS, found, strict=True)]
    _publish.settings("cross-fitting", header, rows)
