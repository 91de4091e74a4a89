"""The experiments of Narasimhan and Agarwal (2013), rerun.

Usage: python -m benchmarks.learning.transfer [DATA_FOLDER] [--write]

The folder holds spambase.csv and internet_ads.csv.gz, with the label last. Without it the
simulated experiment runs alone. With --write, every run's figure also goes to
proofs_checks/recorded, where the claims are checked.
"""

import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import sparse, stats
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, train_test_split

import ordinalstats as ost
from benchmarks import _publish
from ordinalstats import bounds, transfer

SIZES, SUBSETS = [100, 316, 1000, 3162, 10_000, 31_623, 100_000], [10, 20, 50, 100, 300, 1000]
PENALTIES, REPEATS = 10.0 ** np.arange(-4, 3), 5
DATA = {"Spambase": ("spambase.csv", 1), "Internet Ads": ("internet_ads.csv.gz", "ad")}


def gaussians(rng, n_features=100):
    """Draw the paper's model. It leaves the Wishart's scale open; ours gives an AUC near 0.95."""
    mean, root = rng.choice([-1.0, 1.0], n_features), rng.normal(size=(n_features, 2 * n_features))
    covariance = stats.wishart(200, root @ root.T / (2 * n_features)).rvs(random_state=rng)
    return ost.models.Gaussian([-mean, mean], 1.5 * covariance)


def true_regrets(model, size, rng):
    X, y = model.sample(size, rng)
    ranker = ost.rankers.PairwiseLogistic(alpha=size**-0.5, standardize=False).fit(X, y)
    truth = transfer.population(model, ranker.coef_)
    given = (truth.ranking_regret(), truth.prevalence)
    # At a cost of 1/2, the 0-1 regret is twice the cost-sensitive one.
    zero_one = [
        truth.cost_regret(),
        bounds.threshold_regret(*given),
        bounds.threshold_regret_sharper(*given),
    ]
    squared = [
        truth.squared_regret(),
        bounds.calibration_regret(*given),
        bounds.calibration_regret_sharper(*given),
    ]
    return [2 * np.array(zero_one), squared]


def simulated():
    rng = np.random.default_rng(0)
    model = gaussians(rng)
    runs = np.array([[true_regrets(model, size, rng) for size in SIZES] for _ in range(3)])
    figure, axes = plt.subplots(1, 2, figsize=(9, 3.6), layout="constrained")
    for ax, title, lines in zip(
        axes, ["0-1 regret", "Squared regret"], runs.mean(axis=0).transpose(1, 2, 0), strict=True
    ):
        for name, style, line in zip(
            ["Regret", "The paper's bound", "Sharper bound"],
            ["o-", "s--", "^:"],
            lines,
            strict=True,
        ):
            ax.loglog(SIZES, line, style, label=name)
        ax.set(xlabel="Training cases", ylabel=title)
    axes[0].legend(frameon=False)
    _publish.figure("transfer-gaussians", figure)
    rows = [
        [
            name,
            *(f"{x:.2g}" for x in runs[:, [0, -1], i, 0].mean(axis=0)),
            *(f"{(runs[..., i, 0] / runs[..., i, j]).max():.2f}" for j in (1, 2)),
        ]
        for i, name in enumerate(["0-1", "Squared"])
    ]
    _publish.table(
        "transfer-gaussians",
        ["Regret", "n = 100", "n = 10⁵", "Most ÷ paper's bound", "Most ÷ sharper"],
        rows,
    )
    _publish.record(
        "transfer-gaussians",
        {
            (kind, line, size): runs[:, n, i, j]
            for i, kind in enumerate(["0-1", "Squared"])
            for j, line in enumerate(["regret", "bound", "sharper"])
            for n, size in enumerate(SIZES)
        },
    )
    print(f"Optimal AUC: {model.optimal_vus():.3f}")


def tuned(fit, loss, X, y):
    """Fit with the penalty that cross-validates best, in as many folds as the data allow."""
    folds = list(StratifiedKFold(min(5, np.bincount(y).min())).split(X, y))
    losses = [np.mean([loss(fit(a, X[i], y[i]), X[j], y[j]) for i, j in folds]) for a in PENALTIES]
    return fit(PENALTIES[np.argmin(losses)], X, y)


def logistic(alpha, X, y):
    return LogisticRegression(C=1 / (alpha * len(y)), solver="liblinear", intercept_scaling=10).fit(
        X, y
    )


def pairwise(alpha, X, y):
    return ost.rankers.PairwiseLogistic(alpha=alpha, standardize=False, tol=1e-5).fit(X, y)


def errors(chances, called, y):
    return [np.mean(called != y), np.mean((chances - y) ** 2)]


def one_split(X, y, sizes, seed):
    """Return the test errors by subset size, by approach, and by kind of error."""
    old, rest = train_test_split(np.arange(len(y)), train_size=1 / 3, stratify=y, random_state=seed)
    new, test = train_test_split(rest, train_size=0.5, stratify=y[rest], random_state=seed)
    ranker = tuned(pairwise, lambda r, X, y: -r.score(X, y), X[old], y[old])
    scores, thin, found = ranker.score_samples(X), sparse.csr_array(X), []
    for size in sizes:
        share = max(2, round(size * y.mean()))  # Stratified, with two positives to tune on.
        rows = np.append(new[y[new] == 1][:share], new[y[new] == 0][: size - share])
        called = transfer.optimal_threshold(y[rows], scores[rows]).predict(scores[test])
        chances = transfer.calibrate(y[rows], scores[rows])(scores[test])
        fresh = tuned(
            logistic,
            lambda m, X, y: np.mean((m.predict_proba(X)[:, 1] - y) ** 2),
            thin[rows],
            y[rows],
        )
        own = fresh.predict_proba(thin[test])[:, 1]
        found.append([errors(chances, called, y[test]), errors(own, own > 0.5, y[test])])
    return found


def load(path, positive):
    """Return the features that have no gaps, and the labels."""
    data = pd.read_csv(path)
    features = data.iloc[:, :-1].dropna(axis=1).to_numpy(dtype=float)
    return features, (data.iloc[:, -1] == positive).to_numpy(dtype=int)


def real(folder):
    figure, axes = plt.subplots(2, 2, figsize=(9, 6), sharex=True, layout="constrained")
    rows, series = [], {}
    for column, (name, (file, positive)) in zip(axes.T, DATA.items(), strict=True):
        X, y = load(folder / file, positive)
        X = np.log1p(X)  # Counts on a log scale, so that one penalty suits them all.
        runs = np.array([one_split(X, y, SUBSETS, seed) for seed in range(REPEATS)])
        means = runs.mean(axis=0)
        series |= {
            (name, kind, approach, size): runs[:, n, j, i]
            for i, kind in enumerate(["0-1", "squared"])
            for j, approach in enumerate(["transfer", "scratch"])
            for n, size in enumerate(SUBSETS)
        }
        for ax, kind, (moved, fresh) in zip(
            column, ["0-1 error", "Squared error"], means.T, strict=True
        ):
            ax.semilogx(SUBSETS, moved, "o-", label="Transfer from the ranker")
            ax.semilogx(SUBSETS, fresh, "s--", label="Logistic regression from scratch")
            ax.set(title=f"{name}: {kind.lower()}", ylim=(0, None))
            for approach, errors in [("transfer", moved), ("scratch", fresh)]:
                words = [name, kind.lower().removesuffix(" error"), approach]
                rows.append([", ".join(words), *(f"{x:.3f}" for x in errors)])
    axes[0, 0].legend(frameon=False)
    figure.supxlabel("New cases")
    _publish.figure("transfer-real", figure)
    _publish.settings("transfer-real", ["Error", *(f"{n} cases" for n in SUBSETS)], rows)
    _publish.record("transfer-real", series)


if __name__ == "__main__":
    warnings.simplefilter("once", ost.errors.FitWarning)
    simulated()
    if folder := _publish.data_folder():
        real(folder)
