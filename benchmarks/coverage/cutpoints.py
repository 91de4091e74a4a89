"""Coverage of the intervals for cut-points and their true class fractions, against exact laws.

python -m benchmarks.coverage.cutpoints [--write]
"""

import warnings
from dataclasses import dataclass

import numpy as np

import ordinalstats as ost
from benchmarks import _publish
from benchmarks._designs import Clustered, Independent, Weighted
from benchmarks._scenarios import Scenario, repeat
from ordinalstats.errors import OrdinalStatsWarning
from ordinalstats.questions.cutpoints._search import CutSearch

RESAMPLES = 199
COSTS = np.array([[0, 1, 2], [2, 0, 1], [8, 3, 0]])
PREVALENCES = np.array([0.7, 0.2, 0.1])


@dataclass
class Setting(Scenario):
    criterion: str = "youden"
    direction: str = "increasing"

    def cdf(self, scores):
        return np.array([law.cdf(scores) for law in self.laws])

    def best_thresholds(self):
        """Search 20,000 quantiles of each class; between five levels, take the middle."""
        shares = np.linspace(0, 1, 20001)[1:-1]
        grid = np.unique([law.ppf(shares) for law in self.laws])
        costs = PREVALENCES[:, None] * COSTS if self.criterion == "cost" else None
        cumulative = np.pad(self.cdf(grid), [(0, 0), (1, 0)])
        cumulative[:, -1] = 1
        cuts = CutSearch(None, self.criterion, costs).best(cumulative[None])[0]
        return np.r_[-np.inf, (grid[1:] + grid[:-1]) / 2, np.inf][cuts]


def equal(size, n_classes=3):
    return Independent((size,) * n_classes)


UNEVEN = Independent((5, 500, 20))
SETTINGS = {
    "regular": [
        *(Setting("normal", 1.5, equal(n)) for n in (30, 100, 300)),
        *(Setting("normal", 1.5, equal(100), c) for c in ("cost", "closest", "product")),
        Setting("normal", 1.5, equal(30), "closest"),
        Setting("normal", 1.5, equal(100, 2)),
        Setting("skewed", 1, equal(100), direction="decreasing"),
        Setting("skewed", 1, equal(30), "product"),
        Setting("heavy-tailed", 2, equal(100)),
        Setting("heavy-tailed", 2, equal(100), "closest"),
        Setting("five levels", 1.5, equal(30)),
        Setting("five levels", 1, equal(100), "cost"),
    ],
    "weak or strong": [
        *(Setting("normal", 0.3, equal(n)) for n in (30, 300)),
        Setting("normal", 0.3, equal(100), "product"),
        Setting("normal", 0.5, equal(100), "cost"),
        *(Setting("normal", 4.5, equal(n)) for n in (30, 300)),
        Setting("normal", 4.5, equal(100), "closest"),
        Setting("skewed", 4, equal(100)),
        Setting("heavy-tailed", 30, equal(100)),
    ],
    "small classes": [
        *(Setting("normal", gap, UNEVEN) for gap in (0.5, 1.5, 3, 4.5)),
        *(Setting("normal", 1.5, UNEVEN, c) for c in ("cost", "closest", "product")),
        Setting("normal", 4, UNEVEN, "closest"),
        Setting("skewed", 2, UNEVEN, direction="decreasing"),
        Setting("heavy-tailed", 4, UNEVEN),
        Setting("five levels", 2, UNEVEN),
        Setting("normal", 1.5, Independent((500, 5, 100))),
        *(Setting("normal", 1.5, equal(10), c) for c in ("youden", "closest")),
        Setting("skewed", 2, equal(10, 2)),
    ],
    "ten classes": [
        Setting("normal", 1.5, equal(10, 10)),
        Setting("normal", 0.5, equal(30, 10)),
        Setting("normal", 1, equal(30, 10), "product"),
        Setting("skewed", 1, equal(100, 10)),
    ],
    "clusters": [
        *(Setting("normal", gap, Clustered("dominant")) for gap in (1.5, 4)),
        Setting("normal", 1.5, Clustered("dominant"), "closest"),
        Setting("normal", 1.5, Clustered("one large"), "closest"),
        Setting("normal", 1.5, Clustered("equal", 6, 0.5)),
        Setting("normal", 1.5, Clustered("equal", 6, 0.5), "product"),
        Setting("normal", 1.5, Clustered("equal", 12, 0.5, True), "closest"),
        Setting("normal", 3, Clustered("equal", 12, 0.5, True)),
        Setting("skewed", 1.5, Clustered("unequal", 30, 0.5, True)),
        Setting("normal", 1.5, Clustered("equal", 60)),
    ],
    "weights": [
        Setting("normal", 1.5, Weighted(100, 0.5, 0.8)),
        *(Setting("normal", 1.5, Weighted(100, 1, 0.8), c) for c in ("youden", "closest")),
        Setting("normal", 3, Weighted(100, 1, 0.8)),
        Setting("skewed", 1.5, Weighted(300, 1.5, 0.6)),
        Setting("normal", 1.5, Weighted(100, 1.5, 0.8)),
    ],
}


def measure(setting, rng):
    """Return the number of runs, and the mean over them of each figure."""
    best, sign = setting.best_thresholds(), 1 if setting.direction == "increasing" else -1
    options = {"criterion": setting.criterion, "direction": setting.direction}
    if setting.criterion == "cost":
        options |= {"costs": COSTS, "prevalences": PREVALENCES}

    def run(_):
        y, x, design = setting.draw(rng)
        chosen = ost.cutpoints(y, sign * x, **options, **design)
        again = chosen.bootstrap(n_resamples=RESAMPLES, rng=rng)
        limits = sign * again.threshold_intervals[:, ::sign]
        fractions = np.diag(np.diff(setting.cdf(sign * chosen.thresholds), prepend=0, append=1))
        (low, high), truth = np.r_[limits, again.fraction_intervals].T, np.r_[best, fractions]
        return {
            "held": (low <= truth) & (truth <= high),
            "inside": np.mean(setting.cdf(limits[:, 1]) - setting.cdf(limits[:, 0])),
            "width": np.mean(np.diff(again.fraction_intervals)),
            "unbounded": np.isinf(limits).mean(),
            "bias": np.mean(chosen.true_class_fractions - fractions),
            "corrected": np.mean(again.corrected_fractions - fractions),
        }

    runs = repeat(run)
    means = {name: np.mean([each[name] for each in runs], axis=0) for name in runs[0]}
    means["thresholds"], means["fractions"] = np.split(means.pop("held"), [len(best)])
    return len(runs), means


def summary(name, found):
    def mean(figure):
        return f"{np.mean([np.mean(means[figure]) for means in found]):.3f}"

    def least(figure):
        return f"{min(means[figure].min() for means in found):.3f}"

    coverage = [figure(kind) for kind in ("thresholds", "fractions") for figure in (least, mean)]
    return [name, len(found), *coverage, *map(mean, ("unbounded", "bias", "corrected"))]


def main():
    warnings.simplefilter("ignore", OrdinalStatsWarning)  # Runs that warn count like the others.
    rows, found = [], {group: [] for group in SETTINGS}
    for number, (group, settings) in enumerate(SETTINGS.items()):
        for seed, setting in enumerate(settings):
            n_runs, means = measure(setting, np.random.default_rng([2013, number, seed]))
            found[group].append(means)
            family, *columns = setting.columns()
            family += ", decreasing" if setting.direction == "decreasing" else ""
            names = ("thresholds", "fractions", "inside", "width", "unbounded")
            figures = [f"{np.min(means[name]):.3f}" for name in names]
            rows.append([family, *columns, setting.criterion, n_runs, *figures])
            print(*rows[-1], flush=True)
    coverages = ["Coverage: thresholds", "Coverage: fractions"]
    header = ["Scores", "Design", "VUS", "Criterion", "Runs", *coverages]
    header += ["Share inside", "Fraction width", "Unbounded"]
    _publish.settings("cutpoint-settings", header, rows)
    found["all"] = [means for group in found.values() for means in group]
    header = ["Group", "Settings", "Coverage: thresholds", "Mean coverage: thresholds"]
    header += ["Coverage: fractions", "Mean coverage: fractions", "Unbounded"]
    header += ["Bias of sample fractions", "Bias when corrected"]
    _publish.settings("cutpoint-summary", header, [summary(*group) for group in found.items()])


if __name__ == "__main__":
    main()
