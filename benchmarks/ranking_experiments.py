"""The experiments of Clémençon, Robbiano and Vayatis (2013), rerun.

Usage: python -m benchmarks.ranking_experiments [DATA_FOLDER] [--write]

The folder holds cardiotocography.csv, cardiotocography_recordings.csv, era.csv, esl.csv, lev.csv
and swd.csv, with the label last, and baselines.json. Without it the simulated ones run alone.
"""

import json
import warnings
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedGroupKFold

import ordinalstats as ost
from benchmarks import _publish
from ordinalstats import rankers
from ordinalstats._estimators import clone_for_codes

SAMPLES = 10
MODELS = {"gaussian_square": 3000, "nine_cells": 9000}
LEARNERS = {
    "OrdinalLogistic": rankers.OrdinalLogistic(),
    "PlugIn, boosted trees": rankers.PlugIn(HistGradientBoostingClassifier(max_iter=50)),
    "TreeRank, aggregated": rankers.KendallAggregation(rankers.TreeRank()),
    "RankingForest, aggregated": rankers.KendallAggregation(rankers.RankingForest(n_estimators=10)),
    "RankBoost, aggregated": rankers.KendallAggregation(rankers.RankBoost()),
    "RankBoost, K classes": rankers.RankBoost(),
    "RankSVM, linear": rankers.RankSVM(),
    "RankSVM, Gaussian": rankers.RankSVM(kernel="gaussian"),
    "RankRLS, linear": rankers.RankRLS(),
    "RankRLS, Gaussian": rankers.RankRLS(kernel="gaussian"),
    "PairwiseLogistic": rankers.PairwiseLogistic(),
    "VUSMaximizer": rankers.VUSMaximizer(),
}
MEASURES = {
    "vus": ("VUS", ost.vus_score),
    "c_index": ("C-index", ost.concordance_score),
    "mean_pairwise_auc": ("Mean AUC", ost.mean_pairwise_auc_score),
}


def fitted(learner, X, y, seed):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ost.errors.FitWarning)  # Cardiotocography is collinear.
        return clone_for_codes(learner, seed).fit(X, y)


def rules(name, seed):
    X, y = getattr(ost.models, name)().sample(MODELS[name], rng=seed)
    found = {title: fitted(learner, X, y, seed) for title, learner in LEARNERS.items()}
    for k, tree in enumerate(found["TreeRank, aggregated"].estimators_, start=1):
        found[f"TreeRank, {k} v {k + 1} alone"] = tree
    return {title: ranker.score_samples for title, ranker in found.items()}


def regrets(name, seed):
    """Return each rule's true regret, on points that are the same for all rules."""
    model = getattr(ost.models, name)()
    return {title: model.regret(rule, n_points=2**14) for title, rule in rules(name, seed).items()}


def level_sets(name):
    shown = {"Optimal": getattr(ost.models, name)().optimal_score, **rules(name, 0)}
    figure, axes = plt.subplots(3, 5, figsize=(12, 7.6), layout="constrained")
    for ax, (title, rule) in zip(axes.flat, shown.items(), strict=True):
        ost.plot.level_sets(rule, resolution=90, ax=ax).set(
            xlabel="", ylabel="", xticks=[], yticks=[]
        )
        ax.set_title(title, fontsize=10)
        ax.child_axes[0].set_visible(ax is axes[1, -1])
    return figure


def simulated():
    columns = {}
    for name in MODELS:
        runs = pd.DataFrame(Parallel(-1)(delayed(regrets)(name, seed) for seed in range(SAMPLES)))
        columns[name] = {
            title: f"{run.mean():.4f} ({run.std():.4f})" for title, run in runs.items()
        }
        _publish.figure(f"level-sets-{name}", level_sets(name))
    header = ["Learner", *(f"`{name}`, n = {size}" for name, size in MODELS.items())]
    _publish.table("regrets", header, pd.DataFrame(columns).sort_index().reset_index().to_numpy())


def fold_measures(learner, X, y, train, test):
    scores = fitted(learner, X[train], y[train], 0).score_samples(X[test])
    return [measure(y[test], scores) for _, measure in MEASURES.values()]


def splits(folder, name, X, y):
    """Return the folds on which the baselines were measured."""
    if not name.endswith("grouped"):
        return list(RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=0).split(X, y))
    groups = pd.read_csv(folder / "cardiotocography_recordings.csv")["recording"]
    splitter = partial(StratifiedGroupKFold, 5, shuffle=True)
    return [fold for seed in (0, 1) for fold in splitter(random_state=seed).split(X, y, groups)]


def real(folder):
    baselines = json.loads((folder / "baselines.json").read_text(encoding="utf-8"))
    known, results = baselines["datasets"] | baselines["supplementary"], {}
    for name in ["cardiotocography", "cardiotocography_grouped", "era", "esl", "lev", "swd"]:
        data = pd.read_csv(folder / f"{name.removesuffix('_grouped')}.csv").to_numpy(dtype=float)
        data = data[np.isin(data[:, -1], known[name]["classes"])]
        X, y = data[:, :-1], np.unique(data[:, -1], return_inverse=True)[1]
        folds = splits(folder, name, X, y)
        column = results[name.replace("cardiotocography", "ctg").replace("_", ", ").upper()] = {}
        for title, learner in LEARNERS.items():
            found = Parallel(-1)(delayed(fold_measures)(learner, X, y, *fold) for fold in folds)
            column[title] = np.mean(found, axis=0)
        for title, measured in known[name]["models"].items():
            column[f"*baseline: {title.replace('_', ' ')}*"] = [
                measured[key]["mean"] for key in MEASURES
            ]
    titles = dict.fromkeys(title for column in results.values() for title in column)
    for i, (key, (measure, _)) in enumerate(MEASURES.items()):
        rows = [
            [t, *(f"{c[t][i]:#.3g}" if t in c else "" for c in results.values())] for t in titles
        ]
        _publish.table(f"real-{key}", [measure, *results], rows)


if __name__ == "__main__":
    simulated()
    if folder := _publish.data_folder():
        real(folder)
