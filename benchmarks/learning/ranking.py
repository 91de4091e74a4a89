"""The experiments of Clémençon, Robbiano and Vayatis (2013), with the package's defaults.

Usage: python -m benchmarks.learning.ranking [DATA_FOLDER] [--write]

The folder holds cardiotocography.csv, cardiotocography_recordings.csv, era.csv, esl.csv, lev.csv
and swd.csv, with the label last, and baselines.json. Without it the simulated ones run alone.
The paper's own settings, on which its claims are checked, are in ranking_as_published.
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
from ordinalstats.rankers._relabel import clone_for_codes

SAMPLES = 50  # As in the paper.
MODELS = {"gaussian_square": 3000, "nine_cells": 9000}
BOOSTED = HistGradientBoostingClassifier(max_iter=50)
BASES = {
    "TreeRank": rankers.TreeRank(),
    "RankingForest": rankers.RankingForest(n_estimators=10),
    "RankBoost": rankers.RankBoost(),
}
# With three classes there are two rankers, whose median is the same either way.
ABSTAINING = {f"{name}, abstaining": rankers.KendallAggregation(b) for name, b in BASES.items()}
LEARNERS = {
    "OrdinalLogistic": rankers.OrdinalLogistic(),
    "PlugIn, boosted trees": rankers.PlugIn(BOOSTED),
    "CumulativeRanker, boosted trees": rankers.CumulativeRanker(BOOSTED),
    "CumulativeRanker, RankBoost": rankers.CumulativeRanker(rankers.RankBoost()),
    **{
        f"{name}, aggregated": rankers.KendallAggregation(base, median="exact")
        for name, base in BASES.items()
    },
    "RankBoost, K classes": rankers.RankBoost(),
    "RankSVM, linear": rankers.RankSVM(),
    "RankSVM, Gaussian": rankers.RankSVM(kernel="gaussian"),
    "RankRLS, linear": rankers.RankRLS(),
    "RankRLS, Gaussian": rankers.RankRLS(kernel="gaussian"),
    "PairwiseLogistic": rankers.PairwiseLogistic(),
    "VUSMaximizer": rankers.VUSMaximizer(),
}
TREES = "TreeRank, aggregated"
# A column's file, its entry among the baselines, and the classes kept if not all. The paper drops
# rare classes, and does not say which for ERA and SWD: these are the rarest.
DATA = {
    "CTG": ("cardiotocography", "cardiotocography", None),
    "CTG, GROUPED": ("cardiotocography", "cardiotocography_grouped", None),
    "ERA": ("era", "era", None),
    "ERA 1-7": ("era", None, range(1, 8)),
    "ESL": ("esl", "esl", range(3, 8)),
    "LEV": ("lev", "lev", None),
    "SWD": ("swd", "swd", None),
    "SWD 3-5": ("swd", None, range(3, 6)),
}
MEASURES = {
    "vus": ("VUS", ost.vus_score),
    "c_index": ("C-index", ost.concordance_score),
    "mean_pairwise_auc": ("Mean AUC", ost.mean_pairwise_auc_score),
}


def fitted(learner, X, y, seed, groups=None):
    options = {"groups": groups} if isinstance(learner, rankers.CumulativeRanker) else {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ost.errors.FitWarning)  # Cardiotocography is collinear.
        return clone_for_codes(learner, {}, seed)[0].fit(X, y, **options)


def rules(X, y, seed, groups=None):
    """Return the learners' scoring rules and, for three classes, those of each pair's tree."""
    classes = np.unique(y)
    learners = LEARNERS | (ABSTAINING if len(classes) > 3 else {})
    found = {title: fitted(learner, X, y, seed, groups) for title, learner in learners.items()}
    if len(classes) == 3:
        found["TreeRank, 1 v 2 alone"], found["TreeRank, 2 v 3 alone"] = found[TREES].estimators_
        ends = y != classes[1]
        found["TreeRank, 1 v 3 alone"] = fitted(rankers.TreeRank(), X[ends], y[ends], seed)
    return {title: ranker.score_samples for title, ranker in found.items()}


def regrets(name, seed):
    """Return each rule's true regret, on points that are the same for all rules."""
    model = getattr(ost.models, name)()
    X, y = model.sample(MODELS[name], rng=seed)
    found = rules(X, y, seed)
    return {title: float(model.regret(rule, n_points=2**14)) for title, rule in found.items()}


def level_sets(name):
    model = getattr(ost.models, name)()
    shown = {"Optimal": model.optimal_score, **rules(*model.sample(MODELS[name], rng=0), 0)}
    figure, axes = plt.subplots(3, 6, figsize=(15, 7.8), layout="constrained")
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
        for figure, values in [("mean", runs.mean()), ("SD", runs.std())]:
            columns[f"{name}: {figure}"] = values.map("{:.4f}".format)
        _publish.figure(f"level-sets-{name}", level_sets(name))
    header = ["Learner", *columns]
    _publish.settings(
        "regrets", header, pd.DataFrame(columns).sort_index().reset_index().to_numpy()
    )


def fold_measures(X, y, groups, train, test):
    found = rules(X[train], y[train], 0, None if groups is None else groups[train])
    scores = {title: rule(X[test]) for title, rule in found.items()}
    return {t: [measure(y[test], s) for _, measure in MEASURES.values()] for t, s in scores.items()}


def splits(X, y, groups):
    """Return the folds on which the baselines were measured."""
    if groups is None:
        return list(RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=0).split(X, y))
    splitter = partial(StratifiedGroupKFold, 5, shuffle=True)
    return [fold for seed in (0, 1) for fold in splitter(random_state=seed).split(X, y, groups)]


def load(folder, name):
    """Return a column's features, and its classes numbered from 0."""
    file, _, classes = DATA[name]
    data = pd.read_csv(folder / f"{file}.csv").to_numpy(dtype=float)
    data = data[np.isin(data[:, -1], classes)] if classes else data
    return data[:, :-1], np.unique(data[:, -1], return_inverse=True)[1]


def real(folder):
    baselines = json.loads((folder / "baselines.json").read_text(encoding="utf-8"))
    known, results = baselines["datasets"] | baselines["supplementary"], {}
    recordings = pd.read_csv(folder / "cardiotocography_recordings.csv")["recording"].to_numpy()
    for name, (_, entry, _) in DATA.items():
        X, y = load(folder, name)
        groups = recordings if name.endswith("GROUPED") else None
        folds = splits(X, y, groups)
        found = Parallel(-1)(delayed(fold_measures)(X, y, groups, *fold) for fold in folds)
        column = results[name] = {t: np.mean([fold[t] for fold in found], axis=0) for t in found[0]}
        for title, measured in (known[entry]["models"] if entry else {}).items():
            column[f"baseline: {title.replace('_', ' ')}"] = [
                measured[key]["mean"] for key in MEASURES
            ]
    titles = sorted({t for column in results.values() for t in column}, key=lambda t: (":" in t, t))
    for i, key in enumerate(MEASURES):
        rows = [
            [t, *(f"{c[t][i]:#.3g}" if t in c else "" for c in results.values())] for t in titles
        ]
        _publish.settings(f"real-{key}", ["Learner", *results], rows)


if __name__ == "__main__":
    simulated()
    if folder := _publish.data_folder():
        real(folder)
