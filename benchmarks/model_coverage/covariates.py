"""Coverage at given covariates and of the adjusted VUS, against exact models."""

import sys
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy import integrate, stats

from benchmarks import _publish
from benchmarks._settings import covers, repeat, simulate
from ordinalstats import covariates

LAWS = {"normal": stats.norm(), "skewed": stats.gamma(4, -2, 0.5), "heavy": stats.t(5, 0, 0.6**0.5)}
AT = np.array([0, 0.8])  # The covariate is uniform from -1 to 1, or is 0 or 0.8 for a centre.
STEPS = [0, 1, 2.2]


@dataclass(frozen=True)
class Study:
    """Class k has the mean ``2 z + k step (1 + 0.4 z)``, and perhaps the spread ``exp(0.4 z)``."""

    method: str
    law: str = "normal"
    sizes: tuple = (40, 40, 40)
    has_spread: bool = False
    is_logged: bool = False
    cluster_size: int = 1
    is_centre: bool = False
    rare: int = 0  # If the second centre is small, its cases in each class.

    def parameters(self, step, z, k, change=0.4):
        return 2 * z + k * step * (1 + change * z), np.exp(0.4 * z * self.has_spread)

    def volume(self, step, z):
        means, spread = self.parameters(step, z, np.arange(len(self.sizes)))
        grid, below = np.linspace(-25, 25 + 2 * step * len(means), 20001), 1
        for mean in means:
            density = LAWS[self.law].pdf((grid - mean) / spread) / spread
            below = integrate.cumulative_trapezoid(below * density, grid, initial=0)
        return below[-1]

    def adjusted(self, step):
        nodes, weights = (AT, np.ones(2)) if self.is_centre else np.polynomial.legendre.leggauss(12)
        return np.average([self.volume(step, z) for z in nodes], weights=weights)

    def fit(self, step, rng, change=0.4, confounding=0):
        y = rng.permutation(np.repeat(range(len(self.sizes)), self.sizes))
        cluster = np.arange(len(y)) // self.cluster_size
        z = rng.uniform(-1, 1, len(y))[cluster] + confounding * (y - y.mean())
        z = AT[1 * (z > 0)] if self.is_centre else z
        if self.rare:
            z = AT[1 * (pd.Series(y).groupby(y).cumcount() < self.rare)]
        noise, options = LAWS[self.law].rvs(len(y), random_state=rng), {}
        if self.cluster_size > 1:
            noise = 0.4**0.5 * rng.normal(size=len(y))[cluster] + 0.6**0.5 * noise
            options["cluster"] = cluster
        mean, spread = self.parameters(step, z, y, change)
        marker = np.exp((mean + spread * noise) / 2) if self.is_logged else mean + spread * noise
        options |= {"spread": "z" if self.has_spread else None, "box_cox": self.is_logged}
        return covariates.fit(y, marker, {"z": z}, method=self.method, **options)

    def __str__(self):
        words = [f"{self.law} errors", f"classes of {', '.join(map(str, self.sizes))}"]
        words += ["modelled spread"] * self.has_spread + ["Box-Cox"] * self.is_logged
        words += [f"clusters of {self.cluster_size}"] * (self.cluster_size > 1)
        words += [f"a centre with {self.rare} of each"] * bool(self.rare)
        return f"{self.method}: " + ", ".join(words + ["two centres"] * self.is_centre)


STUDIES = [
    Study("residual"),
    Study("residual", "skewed"),
    Study("residual", "heavy"),
    Study("residual", has_spread=True),
    Study("residual", cluster_size=4),
    Study("residual", is_centre=True),
    Study("residual", sizes=(40, 40)),
    Study("residual", sizes=(40,) * 5, is_centre=True),
    Study("normal"),
    Study("normal", has_spread=True),
    Study("normal", is_logged=True),
    Study("normal", cluster_size=4),
]


def coverage(study, step, rng):
    truths, adjusted = np.array([study.volume(step, z) for z in AT]), study.adjusted(step)

    def run():
        found = study.fit(step, rng)
        table = found.at(AT)
        is_inside = (table.low <= truths) & (truths <= table.high)
        return [*is_inside, covers(found.adjusted.confidence_interval(), adjusted)]

    return repeat(run, 500, 0.93, margin=1.5)[0].round(4).tolist()


def change(study, rng):
    """Return how often the test rejects when the VUS is constant, and when it changes."""

    def run():
        return [study.fit(1, rng, slope).test_change("z").pvalue < 0.05 for slope in (0, 0.8)]

    return repeat(run, 500, [0.065, np.nan], margin=1)[0]


def confounded(study, rng):
    """Let the marker reflect the covariate alone, and the covariate rise with the class."""

    def run():
        found = study.fit(0, rng, confounding=0.4)
        return [found.unadjusted.estimate, found.adjusted.estimate, found.adjusted.pvalue < 0.05]

    return repeat(run, 500, [np.nan, np.nan, 0.065], margin=1)[0]


def cutpoint_coverage(study, rng):
    """With normal errors, the best thresholds lie midway between the means."""
    step = 1.5
    best = study.parameters(step, AT[:, None], np.arange(len(study.sizes) - 1) + 0.5)[0].ravel()

    def run():
        table = study.fit(step, rng).cutpoint_intervals(AT, n_resamples=199, rng=rng)
        return ((table.low <= best) & (best <= table.high)).to_numpy()

    return [repeat(run, 300, 0.93, margin=1)[0].min()]


def publish(name, header, job, studies):
    found = simulate(job, [(study,) for study in studies])
    rows = [[s, *(f"{x:.3f}" for x in row)] for s, row in zip(studies, found, strict=True)]
    _publish.settings(name, ["Study", *header], rows)


if __name__ == "__main__":
    if "--others" not in sys.argv:
        found = np.reshape(simulate(coverage, list(product(STUDIES, STEPS))), (len(STUDIES), -1, 3))
        rows = [
            [s, *(f"{x:.3f}" for x in f.min(axis=0))] for s, f in zip(STUDIES, found, strict=True)
        ]
        header = [f"Coverage: {x}" for x in ("at the middle", "near the end", "adjusted")]
        _publish.settings("covariate-coverage", ["Study", *header], rows)
    some = [STUDIES[i] for i in (0, 2, 4, 5, 8, 11)]
    publish("covariate-change", ["Level", "Power"], change, some)
    some = [STUDIES[i] for i in (0, 5, 8)]
    publish("covariate-confounded", ["Unadjusted", "Adjusted", "Level"], confounded, some)
    some = [*(STUDIES[i] for i in (0, 4, 8)), Study("residual", rare=4), Study("normal", rare=3)]
    publish("covariate-cutpoints", ["Coverage"], cutpoint_coverage, some)
