"""A regression's coefficients, its tests of terms, and its tests of proportional odds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from benchmarks._questions import Interval, Setting, Test
from benchmarks.levels.ordinal_logistic import UNWEIGHTED, WEIGHTED
from benchmarks.model_coverage.regression import SETTINGS as OF_CLUSTERS
from ordinalstats import regression
from ordinalstats._inputs import as_cases, as_column
from ordinalstats.fitting._api import LINKS, Predictors, brant_tests, fit_link
from ordinalstats.fitting.hypotheses._nested import nested_test
from ordinalstats.fitting.hypotheses._terms import with_and_without

POWER_SHARE = (
    0.4  # Of the runs with sparse factors or Brant's test, which also draw under an alternative.
)


def quick_fit(y, columns, given):
    """Fit as `regression.fit` does, without the time that reading a formula takes."""
    cases = as_cases(as_column(y, "y"), [], order=None, nan_policy="raise", **given)[0]
    return fit_link(LINKS["logit"], Predictors.of(columns), cases, 200)


def coefficients(model, truths):
    """Record both methods from one fit, as a second with intervals="standard" gives the same."""
    parameters = model._parameters
    rows = np.column_stack([*parameters.inference.limits(0.95), *parameters.standard.limits(0.95)])
    for name, truth in truths.items():
        row = rows[parameters.names.get_loc(name)]
        yield Interval("Coefficients", name, truth, model.params[name], *row)


def factor_tests(model):
    """Return the rows of `term_tests` after the first two, which would take as long again."""
    terms = model._encoder.whole_terms[2:]
    return {x.name: nested_test(*with_and_without(model._fit, terms, x), "auto") for x in terms}


def recorded(kind, is_null, row):
    return Test(kind, is_null, row.pvalue, row.standard_pvalue)


@dataclass(frozen=True)
class Study:
    """A normal predictor, a treatment, and two factors: one without an effect, and one with.

    The link is the probit, under which the model also holds when averaged over clusters.
    """

    n_classes: int
    n_cases: int
    effect: float  # Of the treatment, and between the extreme levels of the second factor.
    spread: float = 0  # Of the logarithms of the sampling weights.
    n_clusters: int = 0  # They get the treatment, and give 20% of the noise.

    def run(self, rng):
        n, given, noise = self.n_cases, {}, rng.normal(size=self.n_cases)
        data = pd.DataFrame({"x": rng.normal(size=n), "treated": np.arange(n) % 2})
        idle, active = rng.integers(0, 3, (2, n))
        if self.spread:
            given["sample_weight"] = rng.lognormal(0, self.spread, n)
        if self.n_clusters:
            cluster = given["cluster"] = np.arange(n) % self.n_clusters
            noise = 0.8**0.5 * noise + 0.2**0.5 * rng.normal(size=self.n_clusters)[cluster]
        latent = 0.6 * data.x + self.effect * (data.treated + active / 2 - 1) + noise
        cuts = 1.2 * special.ndtri(np.arange(1, self.n_classes) / self.n_classes)
        data = data.assign(y=cuts.searchsorted(latent), idle=idle, active=active)
        formula = "y ~ x + treated + C(idle) + C(active)"
        model = regression.fit(formula, data, link="probit", **given)
        yield from coefficients(model, {"x": 0.6, "treated": self.effect})
        tests = factor_tests(model)
        yield recorded("Term test", True, tests["C(idle)"])
        yield recorded("Term test", False, tests["C(active)"])

    def __str__(self):
        weights = f", weights {self.spread}" * bool(self.spread)
        clusters = f", {self.n_clusters} clusters" * bool(self.n_clusters)
        return f"{self.n_cases} cases in {self.n_classes} classes{weights}{clusters}"


@dataclass(frozen=True)
class SparseFactor:
    """A factor of ten levels beside a normal predictor. Under the alternative it has a trend."""

    shares: tuple  # Of the classes, where the predictor is 0.
    n_cases: int
    decay: float = 1  # Each level's frequency over that of the one before.
    spread: float = 0

    def run(self, rng):
        n, chances = self.n_cases, self.decay ** np.arange(10)
        x, level = rng.normal(size=n), rng.choice(10, n, p=chances / chances.sum())
        given = {"sample_weight": rng.lognormal(0, self.spread, n)} if self.spread else {}
        cuts = special.logit(np.cumsum(self.shares)[:-1] / sum(self.shares))
        latent, trend = 0.7 * x + rng.logistic(size=n), (level - level.mean()) / level.std()
        columns = np.column_stack([x, level[:, None] == np.unique(level)[1:]])
        for effect in [0] + [7 / n**0.5] * (rng.random() < POWER_SHARE):
            y = cuts.searchsorted(latent + effect * trend)
            small, large = (quick_fit(y, each, given) for each in (columns[:, :1], columns))
            yield recorded("Term test", not effect, nested_test(small, large, "auto"))

    def __str__(self):
        levels = "ten levels" if self.decay == 1 else "ten uneven levels"
        weights = f", weights {self.spread}" * bool(self.spread)
        return (
            f"{self.n_cases} cases, classes as {':'.join(map(str, self.shares))}, {levels}{weights}"
        )


@dataclass(frozen=True)
class Clusters:
    """A setting of benchmarks.model_coverage.regression."""

    setting: object

    def run(self, rng):
        model, truths = self.setting.fit(rng), self.setting.truth()[0]
        yield from coefficients(model, dict(zip(model.params.index[:4], truths, strict=False)))
        yield recorded("Term test", True, factor_tests(model)["arm"])

    def __str__(self):
        return str(self.setting)


@dataclass(frozen=True)
class Brant:
    """A setting of benchmarks.levels.ordinal_logistic.

    Under the alternative, some cases with the binary feature move to an outer class.
    """

    setting: object

    def run(self, rng):
        X, y, given = self.setting.draw(rng)
        moves = (X[:, 1] == 1) & (rng.random(len(y)) < 6 / len(y) ** 0.5)
        spread = np.where(moves, np.where(y > y.max() / 2, y.max(), 0), y)
        terms = {name: np.array([j]) for j, name in enumerate("abc")}
        for labels in [y] + [spread] * (rng.random() < POWER_SHARE):
            found = brant_tests(quick_fit(labels, X, given), terms).tests
            yield recorded("Brant, all", labels is y, found["(all)"])
            for name in terms if labels is y else ["b"]:
                yield recorded("Brant, one term", labels is y, found[name])

    def __str__(self):
        return str(self.setting)


def runs_of(studies, n_runs):
    return [Setting(str(each), each.run, n_runs) for each in studies]


TABLES = {
    "regression-ordinary": [
        *runs_of([Study(2, 100, 0.9), Study(5, 250, 0.4), Study(3, 300, 0.45, n_clusters=20)], 400),
        *runs_of([Study(3, 300, 0.6, 0.8)], 1600),
    ],
    "terms-hard": runs_of(
        [
            SparseFactor((1, 1, 1), 50),
            SparseFactor((1, 1), 60),
            SparseFactor((8, 1, 1), 120, 0.7),
            SparseFactor((1, 1, 1), 100, 0.7, 0.8),
        ],
        1000,
    ),
    "clusters-hard": runs_of(map(Clusters, [OF_CLUSTERS[2], OF_CLUSTERS[7]]), 1000),
    "brant-ordinary": runs_of(map(Brant, [UNWEIGHTED[1], WEIGHTED[0]]), 400),
    "brant-hard": runs_of(map(Brant, [UNWEIGHTED[0], UNWEIGHTED[6], *WEIGHTED[1:4]]), 500),
}
