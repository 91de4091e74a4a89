"""The experiments of Clémençon, Robbiano and Vayatis (2013), with the settings of its section 6.

Usage: python -m benchmarks.learning.ranking_as_published [DATA_FOLDER] [--write]

The folder holds cardiotocography.csv, era.csv, esl.csv, lev.csv and swd.csv, with the label last.
Without it the simulated ones run alone. With --write, every run's figure also goes to
proofs_checks/recorded, where the claims are checked. docs/evidence/learning.md lists the settings
that the paper leaves open, and what stands in for those that we cannot run.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedShuffleSplit
from sklearn.pipeline import make_pipeline

import ordinalstats as ost
from benchmarks import _publish
from benchmarks.learning.ranking import MEASURES, MODELS, SAMPLES, TREES, fitted, load
from ordinalstats import rankers


class Settings(NamedTuple):
    stumps: int
    stumps_for_pairs: int
    linear_cost: float
    gaussian_cost: float
    svm_gamma: float
    rls_gamma: float


# The paper prints one number, 0.01, for the Gaussian SVM's cost and gamma together.
GENERAL = Settings(30, 30, 20, 0.01, 0.01, 0.01)
CARDIOTOCOGRAPHY = Settings(300, 100, 0.001, 0.001, 0.0001, 0.001)
GROWTH = {"max_depth": 10, "min_split": 1 / 20}
TREE = rankers.TreeRank(prune=False, **GROWTH)
FOREST = rankers.RankingForest(50, leaf_rank="svm", C=50, max_features=1.0, **GROWTH)
HALVINGS = 25  # The paper has one, which it does not give.
RATINGS = ("ERA", "ERA 1-7", "ESL", "LEV", "SWD", "SWD 3-5")


def aggregated(base):
    return rankers.KendallAggregation(base, median="exact", max_cells=0)


def learners(settings, X, y, *, is_simulated=False):
    sizes = np.unique(y, return_counts=True)[1]
    pairs = (len(y) ** 2 - sizes @ sizes) / 2
    # So wide a kernel has a rank far below 200 on the unit square. Elsewhere every row is used.
    landmarks = 200 if is_simulated else len(X)

    def svm(cost, **kernel):  # SVM-light's cost multiplies the sum over pairs, not the mean.
        return rankers.RankSVM(1 / (cost * pairs), standardize=False, **kernel)

    # Least squares on all pairs, those within a class too, is ridge regression with a free
    # intercept. Unlike rankers.RankRLS, this has the leave-one-out choice of the penalty.
    ridge = RidgeCV(2.0 ** np.arange(-15, 16))
    bumps = Nystroem(gamma=settings.rls_gamma, n_components=landmarks)
    return {
        TREES: aggregated(TREE),
        "RankBoost, aggregated": aggregated(rankers.RankBoost(settings.stumps_for_pairs)),
        "RankBoost, K classes": rankers.RankBoost(settings.stumps),
        "RankRLS, linear": rankers.PlugIn(ridge),
        "RankRLS, Gaussian": rankers.PlugIn(make_pipeline(bumps, ridge)),
        "RankSVM, linear": svm(settings.linear_cost),
        "RankSVM, Gaussian": svm(
            settings.gaussian_cost,
            kernel="gaussian",
            gamma=settings.svm_gamma,
            n_components=landmarks,
        ),
    }


def fit_all(chosen, X, y, seed, *, single_trees):
    found = {title: fitted(learner, X, y, seed) for title, learner in chosen.items()}
    if single_trees:
        found["TreeRank, 1 v 2 alone"], found["TreeRank, 2 v 3 alone"] = found[TREES].estimators_
        ends = y != np.unique(y)[1]
        found["TreeRank, 1 v 3 alone"] = fitted(TREE, X[ends], y[ends], seed)
    return found


def scores_on(X, ranker):
    """Score the test cases. The paper takes the median of the rankings of those very cases."""
    if isinstance(ranker, rankers.KendallAggregation):
        return rankers.kendall_median([part.score_samples(X) for part in ranker.estimators_], rng=0)
    return ranker.score_samples(X)


def simulated_run(name, seed):
    """Return the VUS on the one test sample, as in the paper, and the true VUS."""
    model = getattr(ost.models, name)()
    X, y = model.sample(MODELS[name], rng=seed)
    X_test, y_test = model.sample(MODELS[name], rng=SAMPLES)
    found = fit_all(learners(GENERAL, X, y, is_simulated=True), X, y, seed, single_trees=True)
    figures = {}
    for title, ranker in found.items():
        regret = float(model.regret(ranker.score_samples, n_points=2**14))
        figures["vus", name, title] = ost.vus_score(y_test, scores_on(X_test, ranker))
        figures["true_vus", name, title] = float(model.optimal_vus()) - regret
    return figures


def halves_run(X, y, train, test, seed):
    chosen = learners(CARDIOTOCOGRAPHY, X[train], y[train])
    figures, lower = {}, y[test] < 2
    for title, ranker in fit_all(chosen, X[train], y[train], seed, single_trees=True).items():
        scores = scores_on(X[test], ranker)
        figures["vus", "CTG", title] = ost.vus_score(y[test], scores)
        figures["auc_1_2", "CTG", title] = ost.vus_score(y[test][lower], scores[lower])
    return figures


def fold_run(name, X, y, train, test, seed):
    chosen = learners(GENERAL, X[train], y[train])
    chosen["RankingForest, aggregated"] = aggregated(FOREST)
    figures = {}
    for title, ranker in fit_all(chosen, X[train], y[train], seed, single_trees=False).items():
        scores = scores_on(X[test], ranker)
        figures |= {(key, name, title): f(y[test], scores) for key, (_, f) in MEASURES.items()}
    return figures


def collect(run, jobs):
    """Return each figure's values over the runs."""
    runs = Parallel(-1)(delayed(run)(*job) for job in jobs)
    return {key: np.array([figures[key] for figures in runs]) for key in runs[0]}


def publish(name, series, columns, figures):
    """Write a table with a row for each learner; a column is a measure and a data set."""
    table = pd.DataFrame(
        {
            heading + suffix: {
                key[2]: cell(runs) for key, runs in series.items() if key[:2] == column
            }
            for heading, column in columns.items()
            for suffix, cell in figures.items()
        }
    )
    _publish.settings(name, ["Learner", *table], table.sort_index().reset_index().to_numpy())


MEAN = {"": lambda runs: f"{runs.mean():#.3g}"}
MEAN_AND_SD = {
    ": mean": lambda runs: f"{runs.mean():.4f}",
    ": SD": lambda runs: f"{runs.std(ddof=1):.4f}",
}


def simulated():
    series, columns = {}, {}
    for name in MODELS:
        series |= collect(simulated_run, [(name, seed) for seed in range(SAMPLES)])
        columns |= {f"{name}, test": ("vus", name), f"{name}, true": ("true_vus", name)}
    publish("published-simulated", series, columns, MEAN_AND_SD)
    _publish.record("published-simulated", series)


def real(folder):
    X, y = load(folder, "CTG")
    halves = StratifiedShuffleSplit(HALVINGS, test_size=0.5, random_state=0).split(X, y)
    series = collect(halves_run, [(X, y, *half, seed) for seed, half in enumerate(halves)])
    columns = {"VUS": ("vus", "CTG"), "AUC, 1 v 2": ("auc_1_2", "CTG")}
    publish("published-ctg", series, columns, MEAN_AND_SD)
    for name in RATINGS:
        X, y = load(folder, name)
        folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=5, random_state=0).split(X, y)
        series |= collect(fold_run, [(name, X, y, *fold, seed) for seed, fold in enumerate(folds)])
    for measure in MEASURES:
        columns = {name: (measure, name) for name in RATINGS}
        publish(f"published-{measure}", series, columns, MEAN)
    _publish.record("published-real", series)


if __name__ == "__main__":
    simulated()
    if folder := _publish.data_folder():
        real(folder)
