"""Level and power of compare_learners, and the bias of bootstrap_optimism, against exact models.

Usage: python -m benchmarks.learning.comparisons [DATA_FOLDER] [--write]

With the folder that holds studies/AL.csv and ranking/cardiotocography.csv, it also measures the
seed's share of a cross-validated VUS, and what cross-fitting does for a calibration.
"""

import warnings

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.base import BaseEstimator
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.tree import DecisionTreeRegressor

import ordinalstats as ost
from benchmarks import _publish
from benchmarks._designs import Clustered, Independent, Weighted
from benchmarks._settings import simulate, span
from ordinalstats import rankers

RUNS = 1000


class LeastSquares(BaseEstimator):
    def fit(self, X, y, sample_weight=None):
        weights = np.ones(len(y)) if sample_weight is None else sample_weight
        centred = X - np.average(X, axis=0, weights=weights)
        self.coef_ = np.linalg.solve((centred.T * weights) @ centred, (weights * y) @ centred)
        return self

    def score_samples(self, X):
        return (X * self.coef_).sum(axis=1)


LEARNERS = {"least squares": LeastSquares(), "a deep tree": DecisionTreeRegressor()}
# Two learners of one kind, equal by symmetry: the design, the kind, the features that they share,
# those that each has to itself, and the step between classes in the first of either sort.
EQUAL = [
    (Independent((50,) * 3), "least squares", 0, 3, 0, 1),
    (Independent((50,) * 3), "least squares", 0, 3, 0, 0),
    (Independent((50,) * 3), "least squares", 0, 1, 0, 0),
    (Independent((50,) * 3), "least squares", 0, 30, 0, 0.5),
    (Independent((50,) * 3), "least squares", 1, 1, 1, 0),
    (Independent((50,) * 3), "least squares", 1, 5, 1, 0.3),
    (Independent((300,) * 3), "least squares", 1, 1, 1, 0.2),
    (Independent((50,) * 3), "a deep tree", 1, 2, 1, 0.5),
    (Independent((100,) * 2), "least squares", 0, 2, 0, 0.3),
    (Independent((100, 30, 6)), "least squares", 0, 3, 0, 1.5),
    (Independent((20,) * 3), "least squares", 0, 2, 0, 3),
    (Independent((30,) * 5), "least squares", 0, 3, 0, 1),
    (Clustered("equal", 60, 0.5, within_classes=True), "least squares", 0, 3, 0, 1),
    (Weighted(100, 1, 0.7), "least squares", 0, 3, 0, 1),
]
# Cases a class, and the step in a marker that is added to one with a step of 1.
ADDED = [(50, 0), (50, 0.4), (50, 0.8), (200, 0), (200, 0.2), (200, 0.4)]
# Cases a class, the kind of learner, and its features, of which the first has a step of 1.
FITTED = [(30, "least squares", 3), (30, "least squares", 15), (100, "least squares", 15)]
FITTED += [(30, "a deep tree", 3)]


def equal_learners(design, kind, n_shared, n_own, shared_step, own_step, rng):
    columns = {
        name: [*range(n_shared), *range(start, start + n_own)]
        for name, start in (("a", n_shared), ("b", n_shared + n_own))
    }
    steps = np.zeros(n_shared + 2 * n_own)
    steps[0], steps[[n_shared, n_shared + n_own]] = shared_step, own_step
    learners, found = dict.fromkeys("ab", LEARNERS[kind]), []
    for _ in range(RUNS):
        y, noise, given = design.draw(rng, len(steps))
        options = {"groups": given.get("cluster"), "sample_weight": given.get("sample_weight")}
        X = noise.T + np.outer(y, steps)
        found.append(rankers.compare_learners(learners, X, y, columns=columns, rng=rng, **options))
    return np.mean([result.pvalue < 0.05 for result in found])


def added_marker(size, step, rng):
    y, found = np.repeat([0, 1, 2], size), []
    learners = dict.fromkeys(["full", "base"], LeastSquares())
    for _ in range(RUNS // 2):
        X = rng.normal(np.outer(y, [1, step]))
        held_out = rankers.compare_learners(learners, X, y, columns={"base": [0]}, rng=rng)
        full, base = (rankers.OrdinalLogistic().fit(part, y) for part in (X, X[:, :1]))
        fitted = {"full": full.score_samples(X), "base": base.score_samples(X[:, :1])}
        ratio = stats.chi2.sf(2 * (full.loglik_ - base.loglik_), 1)
        found.append([held_out.pvalue, ost.compare(y, fitted).pvalue, ratio])
    return np.mean(np.less(found, 0.05), axis=0)


def optimism(size, kind, n_features, rng):
    def draw(size):
        y = np.repeat([0, 1, 2], size)
        return rng.normal(np.outer(y, np.eye(n_features)[0])), y

    (new, new_y), found = draw(5000), []
    for _ in range(200):
        X, y = draw(size)
        truth = ost.vus_scorer(LEARNERS[kind].fit(X, y), new, new_y)
        apparent = ost.vus_scorer(LEARNERS[kind], X, y)
        try:
            result = rankers.bootstrap_optimism(LEARNERS[kind], X, y, n_resamples=100, rng=rng)
            corrected = result.estimate
        except ost.errors.DegenerateDataError:
            corrected = np.nan
        held_out = rankers.cross_validated_vus(LEARNERS[kind], X, y, rng=rng).estimate
        found.append([truth, apparent, corrected, held_out, np.isnan(corrected)])
    return pd.DataFrame(found, dtype=float).mean().to_numpy()


def seeds(study, n_repeats):
    X, y = study.select_dtypes("number"), study["group"]
    model = rankers.OrdinalLogistic(order=["D-", "D0", "D+"])
    runs = [rankers.cross_validated_vus(model, X, y, n_repeats=n_repeats, rng=s) for s in range(20)]
    estimates, error = [r.estimate for r in runs], np.mean([r.standard_error for r in runs])
    return [
        f"`n_repeats={n_repeats!r}`",
        f"{np.mean([r.n_repeats for r in runs]):.0f}",
        *span(estimates),
        f"{np.std(estimates, ddof=1) / error:.2f}",
    ]


def brier_scores(data):
    X, y = data[:, :-1], data[:, -1].astype(int)
    plain = HistGradientBoostingClassifier(max_iter=50, random_state=0)
    models = {
        "The classifier itself": plain,
        "`CalibratedRanker`, half held out": ost.transfer.CalibratedRanker(plain, random_state=0),
        "`CalibratedRanker(cv=5)`": ost.transfer.CalibratedRanker(plain, cv=5, random_state=0),
        "`CumulativeRanker`": rankers.CumulativeRanker(plain, random_state=0),
    }

    def brier(model, X, y):
        return np.square(model.predict_proba(X) - (y[:, None] == model.classes_)).sum(axis=1).mean()

    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    for name, model in models.items():
        yield [name, f"{cross_val_score(model, X, y, scoring=brier, cv=folds).mean():.3f}"]


def rows(settings, found):
    return [
        [*setting, *("" if np.isnan(x) else f"{x:.3f}" for x in np.atleast_1d(figures))]
        for setting, figures in zip(settings, found, strict=True)
    ]


if __name__ == "__main__":
    header = ["Design", "Learner", "Shared features", "Own", "Step, shared", "Step, own", "Level"]
    _publish.settings("equal-learners", header, rows(EQUAL, simulate(equal_learners, EQUAL)))
    header = ["Cases a class", "Step", "`compare_learners`", "`compare`", "Likelihood ratio"]
    _publish.settings("added-marker", header, rows(ADDED, simulate(added_marker, ADDED)))
    header = ["Cases a class", "Learner", "Features", "True VUS", "Apparent", "Corrected"]
    header += ["Cross-validated", "Refused"]
    _publish.settings("optimism", header, rows(FITTED, simulate(optimism, FITTED)))
    if folder := _publish.data_folder():
        warnings.simplefilter("ignore", ost.errors.FitWarning)  # Some folds are separated.
        study = pd.read_csv(folder / "studies/AL.csv").dropna()
        header = ["Option", "Repeats", "Lowest", "Highest", "Their deviation ÷ standard error"]
        _publish.settings("seeds", header, [seeds(study, n) for n in (2, "auto")])
        data = pd.read_csv(folder / "ranking/cardiotocography.csv").to_numpy(dtype=float)
        _publish.table("brier", ["Boosted trees", "Brier score"], list(brier_scores(data)))
