"""Coverage of the regions and bands against exact models.

python -m benchmarks.region_coverage [--write]
"""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy import stats

import ordinalstats as ost
from benchmarks import _publish
from ordinalstats.errors import OrdinalStatsWarning
from ordinalstats.models import Univariate

RUNS = 200
SMOOTHED_RUNS = 50
VOLUME_RUNS = 25
RESAMPLES = 99
FAMILIES = {
    "normal": lambda shift: stats.norm(shift),
    "skewed": lambda shift: stats.expon(scale=np.exp(shift)),
    "heavy-tailed": lambda shift: stats.cauchy(shift),
    "five levels": lambda shift: stats.binom(4, stats.norm.cdf(shift / 2)),
}


@dataclass
class Setting:
    family: str
    gap: float
    sizes: tuple
    design: str = "independent"

    def __post_init__(self):
        self.shifts = self.gap * (np.arange(len(self.sizes)) - (len(self.sizes) - 1) / 2)
        self.laws = [FAMILIES[self.family](shift) for shift in self.shifts]
        self.truth = Univariate(self.laws).surface(lambda x: np.ravel(x))
        medians = np.array([law.median() for law in self.laws])
        self.thresholds = (medians[1:] + medians[:-1]) / 2

    def draw(self, rng):
        y = np.repeat(np.arange(len(self.sizes)), self.sizes)
        z, options = rng.normal(size=len(y)), {}
        if self.design == "weighted":  # High scores are oversampled, and weighted down.
            z += 0.5
            options["sample_weight"] = np.exp(-0.5 * z)
        elif self.design != "independent":  # 30 clusters, with a latent correlation of one half.
            cluster = np.arange(len(y)) % 30 + 30 * y * (self.design == "nested clusters")
            z = (z + rng.normal(size=cluster.max() + 1)[cluster]) / np.sqrt(2)
            options["cluster"] = cluster
        u = stats.norm.cdf(z)
        return y, np.concatenate([law.ppf(u[y == k]) for k, law in enumerate(self.laws)]), options

    def columns(self):
        sizes = self.sizes[0] if len(set(self.sizes)) == 1 else ", ".join(map(str, self.sizes))
        design = "" if self.design == "independent" else f", {self.design}"
        return [self.family + design, sizes, f"{self.truth.vus:.3f}"]


def three_classes():
    for family, gaps in {
        "normal": (0, 1, 4),
        "skewed": (1, 3),
        "heavy-tailed": (2, 10),
        "five levels": (1, 3),
    }.items():
        yield from (Setting(family, gap, (30,) * 3) for gap in gaps)
    yield Setting("normal", 1.5, (10,) * 3)
    yield Setting("normal", 1.5, (100, 30, 60))
    yield Setting("heavy-tailed", 20, (300,) * 3)
    yield Setting("five levels", 2, (200,) * 3)
    for design in ("nested clusters", "spanning clusters", "weighted"):
        yield Setting("normal", 1.5, (90,) * 3, design)


def measure(setting, rng):
    results = {name: [] for name in ("bootstrap", "smoothed", "finite-sample", "bands", "joint")}
    volumes = {name: [] for name in results}
    point = setting.truth.operating_point(setting.thresholds)
    for run in range(RUNS):
        y, x, design = setting.draw(rng)
        options = {"n_resamples": RESAMPLES, "rng": rng, **design}
        methods = ["bootstrap"] if len(setting.sizes) == 3 else []
        if methods and run < SMOOTHED_RUNS and not design:
            methods += ["smoothed", "finite-sample"]
        for method in methods:
            region = ost.confidence_region(y, x, method=method, **options)
            results[method].append(region.contains(setting.truth))
            if run < VOLUME_RUNS:
                volumes[method].append(region.volume)
        results["bands"].append(ost.curve_bands(y, x, **options).contains(setting.truth))
        joint = ost.operating_region(y, x, setting.thresholds, **design)
        results["joint"].append(joint.contains(point))
    widest = sum(volumes["finite-sample"])
    return [
        *(f"{np.mean(held):.3f}" if held else "-" for held in results.values()),
        *(f"{sum(volumes[m]) / widest:.2f}" if widest else "-" for m in ("bootstrap", "smoothed")),
    ]


def main():
    warnings.simplefilter("ignore", OrdinalStatsWarning)  # Runs that warn count like the others.
    others = [Setting("normal", 1, (30,) * 2), Setting("skewed", 1, (30,) * 5)]
    rows = []
    for seed, setting in enumerate([*three_classes(), *others]):
        figures = measure(setting, np.random.default_rng(seed))
        rows.append([len(setting.sizes), *setting.columns(), *figures])
        print(*rows[-1], flush=True)
    header = ["K", "Scores", "Class sizes", "VUS", "Bootstrap", "Smoothed", "Finite-sample"]
    header += ["Bands", "Joint", "Volume: bootstrap", "Volume: smoothed"]
    _publish.table("region-coverage", header, rows)


if __name__ == "__main__":
    main()
