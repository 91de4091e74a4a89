"""Coverage of the cross-validated VUS and levels of its tests, against exact models."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline
from sklearn.base import BaseEstimator

import ordinalstats as ost
from benchmarks import _publish
from benchmarks._designs import Clustered, Independent, Weighted
from benchmarks._settings import covers, simulate

PAIRS = 400  # Of independent runs.


@dataclass(frozen=True)
class Table:
    """Cases that are counted after their features are rounded; the truth is known at step 0."""

    size: int
    n_classes = 3

    def draw(self, rng, n_markers):
        return Independent((self.size,) * 3).draw(rng, n_markers)

    def __str__(self):
        return f"3 classes of {self.size}, as counts of a table"


# The design, the number of features, and the step between classes in the first of them.
SETTINGS = [
    (Independent((50,) * 3), 50, 0),
    (Independent((50,) * 3), 50, 1),
    (Independent((50,) * 3), 5, 0),
    (Independent((50,) * 3), 5, 1),
    (Independent((30,) * 3), 5, 3),
    (Independent((30,) * 3), 5, 4.2),
    (Independent((100, 30, 4)), 5, 1.5),
    (Independent((5, 500, 20)), 5, 0),
    (Independent((5, 500, 20)), 5, 1.5),
    (Independent((20,) * 10), 5, 0),
    (Independent((20,) * 10), 5, 1.5),
    (Clustered("equal", 60, 0.5, within_classes=True), 5, 1),
    (Clustered("unequal"), 5, 0),
    (Clustered("dominant"), 5, 0),
    (Clustered("dominant"), 5, 1.5),
    (Weighted(100, 1, 0.7), 5, 1),
    (Independent((100,) * 2), 1, 0),
    (Independent((200,) * 3), 1, 0),
    (Table(200), 2, 0),
]


class LeastSquares(BaseEstimator):
    """A linear learner that remembers every fit, so that its true VUS can be found."""

    fits = []  # noqa: RUF012

    def fit(self, X, y, sample_weight=None):
        weights = np.ones(len(y)) if sample_weight is None else sample_weight
        centred = X - np.average(X, axis=0, weights=weights)
        self.coef_ = np.linalg.solve((centred.T * weights) @ centred, (weights * y) @ centred)
        self.fits.append(self.coef_ / np.linalg.norm(self.coef_))
        return self

    def score_samples(self, X):
        return (X * self.coef_).sum(axis=1)


def validate(design, n_features, step, rng):
    """Return one result, and the first coefficient of each of its folds' rules."""
    y, noise, arguments = design.draw(rng, n_features)
    X = noise.T + step * np.outer(y, np.eye(n_features)[0])
    options = {"groups": arguments.get("cluster"), "sample_weight": arguments.get("sample_weight")}
    if isinstance(design, Table):
        cells, options["counts"] = np.unique(np.c_[X.round(), y], axis=0, return_counts=True)
        X, y = cells[:, :-1], cells[:, -1]
    LeastSquares.fits.clear()
    result = ost.rankers.cross_validated_vus(LeastSquares(), X, y, rng=rng, **options)
    return result, np.array(LeastSquares.fits)[:, 0]


def run(design, n_features, step, rng):
    # A unit rule sees the classes at its first coefficient times the step.
    grid, positions = np.linspace(-1, 1, 81), np.arange(design.n_classes)
    volumes = [ost.models.Gaussian(step * c * positions, 1).surface([1]).vus for c in grid]
    log_volume, single, paired = CubicSpline(grid, np.log(volumes)), [], []
    for _ in range(PAIRS):
        results, truths = {}, []
        for name in "ab":
            result, cosines = validate(design, n_features, step, rng)
            truth, interval = np.exp(log_volume(cosines)).mean(), result.confidence_interval()
            width, rejects = interval.high - interval.low, result.pvalue < 0.05
            single.append([truth, result.estimate, width, covers(interval, truth), rejects])
            results[name] = result
            truths.append(truth)
        comparison = ost.compare_independent(results)
        difference = comparison.to_frame().iloc[0]
        paired.append([covers(difference, truths[0] - truths[1]), comparison.pvalue < 0.05])
    return np.r_[np.mean(single, axis=0), np.mean(paired, axis=0)]


if __name__ == "__main__":
    found = np.array(simulate(run, SETTINGS))
    rows = [
        [design, n_features, *(f"{x:.3g}" for x in row[:3]), *(f"{x:.3f}" for x in row[3:])]
        for (design, n_features, _), row in zip(SETTINGS, found, strict=True)
    ]
    rows.append(
        ["Mean", "", "", "", "", f"{found[:, 3].mean():.3f}", "", f"{found[:, 5].mean():.3f}", ""]
    )
    header = ["Design", "Features", "True VUS", "Mean estimate", "Width", "Coverage"]
    header += ["Rejects chance", "Coverage: difference", "Difference: rejects 0"]
    _publish.settings("cross-validation", header, rows)
