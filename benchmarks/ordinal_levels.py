"""Coverage of OrdinalLogistic's intervals, and levels of its tests of proportional odds."""

import warnings

import numpy as np
from scipy.special import chdtrc, expit

from benchmarks import _publish
from ordinalstats.errors import FitWarning
from ordinalstats.rankers import OrdinalLogistic

RUNS, BRANT_BATCHES, BRANT_BATCH = 600, 600, 50
COEF, CUTS = np.array([0.7, -0.5]), np.array([-1.2, -0.2, 0.8])
NOISE = {
    "logit": lambda rng, n: rng.logistic(size=n),
    "probit": lambda rng, n: rng.normal(size=n),
    "cloglog": lambda rng, n: -rng.gumbel(size=n),
}
SETTINGS = [
    ("logit", 100, False),
    ("logit", 500, False),
    ("probit", 500, False),
    ("cloglog", 500, False),
    ("logit", 500, True),
]


def draw(rng, link, n):
    X = np.column_stack([rng.normal(size=n), rng.integers(0, 2, n)])
    return X, np.searchsorted(CUTS, X @ COEF + NOISE[link](rng, n))


def one_run(rng, link, n, weighted):
    """Return the share of coefficients and of thresholds covered, and the p-values."""
    X, y = draw(rng, link, n)
    weights = rng.uniform(0.2, 3, n) if weighted else None
    model = OrdinalLogistic(link, weight_type="sampling" if weighted else "frequency")
    table, truth = model.fit(X, y, weights).summary().to_frame(), np.r_[COEF, CUTS]
    covered = ((table.low <= truth) & (truth <= table.high)).to_numpy()
    pvalues = np.full(5, np.nan)
    if not weighted:
        pvalues[:2] = model.proportional_odds_test(X, y).pvalues
    if link == "logit":
        pvalues[2:] = model.proportional_odds_test(X, y, weights, method="brant").pvalues
    return covered[:2].mean(), covered[2:].mean(), *pvalues


def level(pvalues):
    known = pvalues[~np.isnan(pvalues)]
    if not len(known):
        return "-"
    lost = len(pvalues) - len(known)
    return f"{np.mean(known < 0.05):.3f}" + (f" ({lost} undefined)" if lost else "")


def brant_statistics(X, y):
    """Return Brant's joint statistic for a stack of samples, without the package's code."""
    design = np.dstack([np.ones(y.shape), X])

    def products(weights):
        return (design.swapaxes(1, 2) * weights[:, None]) @ design

    chances, inverses, slopes = [], [], []
    for k, cut in enumerate(CUTS):
        beta = np.r_[-cut, COEF][:, None]
        for _ in range(5):  # Newton's steps, from the truth.
            p = expit(design @ beta)[..., 0]
            inverse = np.linalg.inv(products(p * (1 - p)))
            beta = beta + inverse @ (design.swapaxes(1, 2) @ ((y > k) - p)[..., None])
        chances.append(p)
        inverses.append(inverse[:, 1:])
        slopes.append(beta[:, 1:, 0])

    def block(j, k):
        shared = products(chances[max(j, k)] - chances[j] * chances[k])
        return inverses[j] @ shared @ inverses[k].swapaxes(1, 2)

    cuts = range(len(CUTS))
    covariance = np.block([[block(j, k) for k in cuts] for j in cuts])
    contrast = np.kron(np.diff(np.eye(len(CUTS)), axis=0), np.eye(len(COEF)))
    gaps = (np.hstack(slopes) @ contrast.T)[..., None]
    return (gaps * np.linalg.solve(contrast @ covariance @ contrast.T, gaps)).sum(axis=(1, 2))


def brant_level():
    """Measure Brant's joint test closely, checking the fast statistic against the package's."""
    rng, statistics, gaps = np.random.default_rng(len(SETTINGS)), [], []
    for batch in range(BRANT_BATCHES):
        samples = [draw(rng, "logit", 500) for _ in range(BRANT_BATCH)]
        found = brant_statistics(*map(np.array, zip(*samples, strict=True)))
        statistics.extend(found)
        if batch % 6 == 0:
            X, y = samples[found.argmax()]
            test = OrdinalLogistic().fit(X, y).proportional_odds_test(X, y, method="brant")
            gaps.append(abs(test.statistics[0] / found.max() - 1))
    pvalues = chdtrc((len(CUTS) - 1) * len(COEF), statistics)
    header = ["Runs", "Brant, all", "Runs checked", "Largest relative gap in the statistic"]
    row = [len(pvalues), level(pvalues), len(gaps), f"{max(gaps):.0e}"]
    _publish.table("ordinal-brant", header, [row])


def coverage_and_levels():
    rows = []
    for seed, (link, n, weighted) in enumerate(SETTINGS):
        rng = np.random.default_rng(seed)
        runs = np.array([one_run(rng, link, n, weighted) for _ in range(RUNS)])
        coverage = [f"{share:.3f}" for share in runs[:, :2].mean(axis=0)]
        levels = [level(runs[:, columns].ravel()) for columns in ([2, 3], [5, 6], [4])]
        rows.append([link + ", sampling weights" * weighted, n, *coverage, *levels])
    header = ["Model", "n", "Coefficients", "Thresholds", "LRT", "Brant, by term", "Brant, all"]
    _publish.table("ordinal-levels", header, rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore", FitWarning)
    coverage_and_levels()
    brant_level()
