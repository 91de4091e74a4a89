"""Prediction models: penalised, pooled, recalibrated and loaded fits, and their validation."""

import tempfile
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

import ordinalstats as ost
from benchmarks._questions import Interval, Setting, Test
from benchmarks.standard.effects import both, imputed

CUTS = np.array([-0.5, 1.2])
NEW = pd.DataFrame({"x": [-1.5, 0, 1.5], "w": [0.5, 0, -1], "site": list("abc")})


def probabilities(latent, cuts=CUTS):
    return np.diff(special.expit(cuts - np.asarray(latent)[:, None]), prepend=0, append=1)


def cases(rng, n):
    """Return rows in which x and w have the slopes 1 and 0.4, and the site has no effect."""
    data = pd.DataFrame(rng.normal(size=(n, 8)), columns=["x", "w", *(f"z{j}" for j in range(6))])
    data["site"] = rng.choice(list("abcd"), n)
    return data.assign(y=CUTS.searchsorted(rng.logistic(data.x + 0.4 * data.w)))


def predictions(model, standard, truths, rows=NEW):
    """Record the intervals of new rows, given the same model with standard intervals."""
    own, other = (x.predict_interval(rows) for x in (model, standard))
    figures = np.column_stack(
        [truths.ravel(), own[["estimate", "low", "high"]], other[["low", "high"]]]
    )
    for j, row in enumerate(figures):
        yield Interval("Probabilities", str(j), *row)


def both_fits(*arguments, **options):
    return [ost.regression.fit(*arguments, **options, intervals=x) for x in ("auto", "standard")]


def penalised(rng):
    formula, rows = "y ~ x + w + site + z0 + z1 + z2", NEW.assign(z0=1, z1=-1, z2=0)
    fits = both_fits(formula, cases(rng, 120), penalty="cv")
    yield from predictions(*fits, probabilities(NEW.x + 0.4 * NEW.w), rows)
    for name, truth in {"x": 1, "w": 0.4, "z0": 0}.items():
        own, other = (fit.conf_int().loc[name] for fit in fits)
        yield Interval("Coefficients", name, truth, fits[0].params[name], *own, *other)


def pooled(rng):
    data, formula = cases(rng, 200), "y ~ x + cr(w, df=3, constraints='center') + site"
    data = data.join(pd.get_dummies(data.site))
    fits = [both_fits(formula, x) for x in imputed(rng, data, ["w", "b", "c", "d"])]
    models = [ost.pool(each) for each in zip(*fits, strict=True)]
    yield from predictions(*models, probabilities(NEW.x + 0.4 * NEW.w))
    _, whole, bend, site = models[0].term_tests().pvalue
    yield Test("Terms", True, site, np.nan)
    yield Test("Terms", False, whole, np.nan)
    yield Test("Nonlinearity", True, bend, np.nan)


def recalibrated(rng):
    """The new population has other thresholds, and follows the old score at a slope of 0.7."""
    old, new = both_fits("y ~ x + w", cases(rng, 200)), cases(rng, 100)
    new["y"] = (CUTS + 0.5).searchsorted(rng.logistic(0.7 * old[0].score_samples(new)))
    truths = probabilities(0.7 * old[0].score_samples(NEW), CUTS + 0.5)
    yield from predictions(*(x.recalibrate(new) for x in old), truths)


def loaded(rng):
    """Twenty clusters share their w and their site. The probit link holds over clusters too."""
    data, group = cases(rng, 300), np.arange(300) % 20
    data = data.assign(g=group, w=data.w[group].to_numpy(), site=np.array(list("abcd"))[group % 4])
    noise = 0.5 * rng.normal(size=20)[group] + 0.75**0.5 * rng.normal(size=300)
    data["y"], models = CUTS.searchsorted(0.6 * data.x + 0.3 * data.w + noise), []
    with tempfile.TemporaryDirectory() as folder:
        for fit in both_fits("y ~ x + w + site", data, link="probit", cluster="g"):
            fit.save(f"{folder}/model.json")
            models.append(ost.regression.load(f"{folder}/model.json"))
    ends = CUTS - (0.6 * NEW.x + 0.3 * NEW.w).to_numpy()[:, None]
    yield from predictions(*models, np.diff(special.ndtr(ends), prepend=0, append=1))


def spline(rng):
    data = cases(rng, 150)
    for is_null, y in {
        True: data.y,
        False: CUTS.searchsorted(rng.logistic(0.4 * data.x**2)),
    }.items():
        row = ost.regression.fit("y ~ bs(x, df=4)", data.assign(y=y)).term_tests().iloc[1]
        yield Test("Nonlinearity", is_null, row.pvalue, row.standard_pvalue)


def kind_of(key):
    if isinstance(key, tuple):
        return {"slope": "Calibration slope", "ici": "ICI"}.get(key[1], "Intercept, O/E")
    if key in ("vus", "concordance", "mean_pairwise_auc", "pdi"):
        return "Discrimination"
    return "Scaled scores" if key.startswith("scaled") else "Scores"


def all_fits(validation):
    return {key: fit for table in validation._estimates.values() for key, fit in table.fits.items()}


@dataclass(frozen=True)
class Internal:
    """The truth is the fitted model's performance in 20,000 new cases."""

    n_cases: int
    formula: str
    penalty: float | str = 0
    n_clusters: int = 0

    def run(self, rng):
        data, new = cases(rng, self.n_cases), cases(rng, 20_000)
        options = {"penalty": self.penalty}
        if self.n_clusters:  # Two in five of a cluster's rows repeat another of them.
            rows = np.arange(self.n_cases) // 5 * 5 + np.arange(self.n_cases) % 5 % 3
            data, options["cluster"] = data.iloc[rows], rows * self.n_clusters // self.n_cases
        model = ost.regression.fit(self.formula, data, **options)
        found = model.validate_internally(40, rng)
        external = ost.validate(new.y, model.predict(new))
        truths = all_fits(external)
        for key, fit in all_fits(found).items():
            yield both(kind_of(key), str(key), truths[key].value, fit)
        for risk in (0.2, 0.4):
            own, truth = (x._measured.net_benefit(2, risk) for x in (found, external))
            yield both("Net benefit", str(risk), truth.value, own)
        own, truth = (x.calibration_curve(2, [0.15, 0.4]) for x in (found, external))
        for row, value in zip(own.itertuples(), truth.estimate, strict=True):
            limits = row.low, row.high
            yield Interval(
                "Calibration curve", str(row.Index), value, row.estimate, *limits, *limits
            )


@dataclass(frozen=True)
class External:
    """A fixed model whose log-odds are x, where the true ones are slope x + bend (x² - 1)."""

    n_cases: int
    cuts: tuple
    slope: float = 1
    bend: float = 0
    spread: float = 0  # Of the logarithms of the sampling weights.
    n_clusters: int = 0

    def latent(self, x):
        return self.slope * x + self.bend * (x**2 - 1)

    @cached_property
    def truths(self):
        x, cuts = special.ndtri((np.arange(4000) + 0.5) / 4000), np.array(self.cuts)
        true, given = probabilities(self.latent(x), cuts), probabilities(x, cuts)
        y = np.tile(np.arange(len(cuts) + 1), len(x))
        found = ost.validate(y, given.repeat(len(cuts) + 1, axis=0), sample_weight=true.ravel())
        gaps = np.abs((true - given).cumsum(axis=1)[:, :-1]).mean(axis=0)
        truths = {
            key: x.value for key, x in all_fits(found).items() if kind_of(key) == "Scaled scores"
        }
        return truths | {(k, "ici"): gap for k, gap in enumerate(gaps, start=1)}

    def run(self, rng):
        n, cuts, options = self.n_cases, np.array(self.cuts), {}
        x, noise = rng.normal(size=(2, n))
        if self.n_clusters:
            options["cluster"] = group = np.arange(n) % self.n_clusters
            noise = 0.2**0.5 * rng.normal(size=n)[group] + 0.8**0.5 * noise
        if self.spread:
            options["sample_weight"] = rng.lognormal(0, self.spread, n)
        y = cuts.searchsorted(self.latent(x) + special.logit(special.ndtr(noise)))
        found = ost.validate(y, probabilities(x, cuts), order=range(len(cuts) + 1), **options)
        fits = all_fits(found)
        for key, truth in self.truths.items():
            if key in fits:
                yield both(kind_of(key), str(key), truth, fits[key])
        ideals = {"intercept": 0, "slope": 1}
        each = [
            2 * special.ndtr(-abs(fit.limits_by("standard").deviate(ideals[key[1]])))
            for key, fit in found._estimates["calibration"].fits.items()
            if key[1] in ideals
        ]
        is_null, adjusted = (self.slope, self.bend) == (1, 0), min(each, default=1) * len(each)
        yield Test("Joint test", is_null, found.calibration_test().pvalue, adjusted)


NOISE = "y ~ x + w + site + z0 + z1 + z2 + z3 + z4 + z5"
TWO, THREE, FIVE = (0.8,), (-0.5, 1.2), (-2, -0.5, 1, 2.5)
TABLES = {
    "prediction": [
        Setting("A penalty by cross-validation, 120 cases", penalised, 1000),
        Setting("Pooled over 5 imputations, 200 cases", pooled, 1000),
        Setting("Recalibrated on 100 cases", recalibrated, 1000),
        Setting("Loaded from a file, 20 clusters", loaded, 1000),
        Setting("A spline, 150 cases", spline, 1000),
    ],
    "internal": [
        Setting("120 cases, 11 coefficients", Internal(120, NOISE).run, 400),
        Setting("400 cases, 2 coefficients", Internal(400, "y ~ x + w").run, 400),
        Setting("120 cases, 11 coefficients, a penalty", Internal(120, NOISE, "cv").run, 400),
        Setting("30 clusters of 10, 11 coefficients", Internal(300, NOISE, 0, 30).run, 400),
    ],
    "joint-calibration": [
        Setting("2 classes, 100 cases", External(100, TWO).run, 1000),
        Setting("2 classes, 300 cases, 3% events", External(300, (4,)).run, 1000),
        Setting("3 classes, 500 cases", External(500, THREE).run, 1000),
        Setting("5 classes, 120 cases", External(120, FIVE).run, 1000),
        Setting("3 classes, 300 cases, weights 0.8", External(300, THREE, spread=0.8).run, 1000),
        Setting("3 classes, 30 clusters of 10", External(300, THREE, n_clusters=30).run, 1000),
        Setting("2 classes, 500 cases, bent", External(500, TWO, bend=0.3).run, 1000),
        Setting("3 classes, 500 cases, bent", External(500, THREE, bend=0.3).run, 1000),
        Setting("3 classes, 300 cases, slope 0.6", External(300, THREE, slope=0.6).run, 1000),
        Setting("3 classes, 3000 cases, slope 0.8", External(3000, THREE, slope=0.8).run, 1000),
    ],
}
