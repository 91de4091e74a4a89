"""Coverage of OrdinalLogistic's intervals, and levels of its tests of proportional odds."""

import warnings

import numpy as np

from benchmarks import _publish
from ordinalstats.errors import FitWarning
from ordinalstats.rankers import OrdinalLogistic

RUNS = 600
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


def one_run(rng, link, n, weighted):
    """Return the share of coefficients and of thresholds covered, and the p-values."""
    X = np.column_stack([rng.normal(size=n), rng.integers(0, 2, n)])
    y = np.searchsorted(CUTS, X @ COEF + NOISE[link](rng, n))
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


def main():
    warnings.simplefilter("ignore", FitWarning)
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
    main()
