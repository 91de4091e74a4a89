"""Bias and coverage of the cross-validated VUS, against exact models."""

import numpy as np
from sklearn.base import BaseEstimator

import ordinalstats as ost
from benchmarks import _publish
from benchmarks._settings import covers, simulate

RUNS = 400
SETTINGS = {
    "Noise, 50 features, 50 a class": (50, 0, (50, 50, 50), 1),
    "Signal, 50 features, 50 a class": (50, 1, (50, 50, 50), 1),
    "Signal, 5 features, 50 a class": (5, 1, (50, 50, 50), 1),
    "Strong signal, 5 features, 30 a class": (5, 3, (30, 30, 30), 1),
    "Signal, 5 features, sizes 100, 30, 4": (5, 1.5, (100, 30, 4), 1),
    "Signal, 5 features, 20 groups of 4 a class": (5, 1, (20, 20, 20), 4),
}


class LeastSquares(BaseEstimator):
    """A linear learner that remembers every fit, so that its true VUS can be found."""

    fits = []  # noqa: RUF012

    def fit(self, X, y):
        self.coef_ = np.linalg.lstsq(X - X.mean(axis=0), y - y.mean())[0]
        self.fits.append(self.coef_ / np.linalg.norm(self.coef_))
        return self

    def score_samples(self, X):
        return X @ self.coef_


def run(n_features, step, sizes, group_size, rng):
    # A unit rule sees the classes at its first coefficient times the step.
    grid = np.linspace(-1, 1, 81)
    volumes = [ost.models.Gaussian(step * c * np.arange(3), 1).surface([1]).vus for c in grid]
    groups = np.arange(sum(sizes)).repeat(group_size)
    y, found = np.repeat(range(3), sizes)[groups], []
    for _ in range(RUNS):
        shared, own = rng.normal(size=(2, len(y), n_features))
        X = (shared[groups] + own) / 2**0.5 + step * np.outer(y, np.eye(n_features)[0])
        LeastSquares.fits.clear()
        options = {"groups": groups if group_size > 1 else None, "rng": rng}
        result = ost.rankers.cross_validated_vus(LeastSquares(), X, y, **options)
        truth = np.interp(np.array(LeastSquares.fits)[:, 0], grid, volumes).mean()
        found.append([truth, result.estimate, covers(result.confidence_interval(), truth)])
    return [f"{x:.3f}" for x in np.mean(found, axis=0)]


if __name__ == "__main__":
    rows = [
        [name, *row] for name, row in zip(SETTINGS, simulate(run, SETTINGS.values()), strict=True)
    ]
    _publish.table("cross-validation", ["Setting", "True VUS", "Mean estimate", "Coverage"], rows)
