"""Coverage of the intervals for cut-points and their true class fractions, against exact laws.

python -m benchmarks.cutpoint_coverage [--write]
"""

from dataclasses import dataclass

import numpy as np

from benchmarks._designs import Clustered, Independent, Weighted
from benchmarks._scenarios import Scenario
from ordinalstats.inference.cutpoints._search import CutSearch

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
        Setting("heavy-tailed", 2, equal(300), "closest"),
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
    ],
}
