"""A regression's standardised effects, average slopes and contrasts, and its random slopes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special, stats

import ordinalstats as ost
from benchmarks._questions import Interval, Setting, Test, Z

CUTS = np.array([-0.7, 0.3, 1.5])
KINDS = {
    "probability": "Probabilities",
    "cumulative_probability": "Probabilities",
    "difference": "Differences",
    "cumulative_difference": "Differences",
    "ratio": "Ratios",
    "cumulative_ratio": "Ratios",
    "mean_class": "Mean class",
    "mean_difference": "Mean class",
    "win_probability": "Win probability",
    **dict.fromkeys(["slope", "cumulative_slope", "mean_slope"], "Average slopes"),
}


def both(kind, measure, truth, fit):
    """Record an estimate's two intervals; a ratio's by their logarithms."""
    own = fit.default_limits(Z)
    figures = [truth, fit.value, *own, *(fit.standard_limits(Z) if fit.standard_limits else own)]
    return Interval(kind, measure, *(np.log(figures) if fit.is_ratio else figures))


def both_tests(kind, is_null, fit):
    deviates = (x.deviate(fit.chance) for x in (fit.default_limits, fit.standard_limits))
    return Test(kind, is_null, *(2 * special.ndtr(-abs(z)) for z in deviates))


def imputed(rng, data, predictors, n_imputations=5):
    """Yield draws of the missing x from its normal regression on other columns and the class."""
    lost = rng.random(len(data)) < 0.15 + 0.3 * (data.y > 1)
    X = np.column_stack([data[predictors], pd.get_dummies(data.y)]).astype(float)
    inverse, spare = np.linalg.inv(X[~lost].T @ X[~lost]), (~lost).sum() - X.shape[1]
    fitted = inverse @ X[~lost].T @ data.x[~lost]
    for _ in range(n_imputations):
        variance = ((data.x - X @ fitted)[~lost] ** 2).sum() / rng.chisquare(spare)
        means = X @ rng.multivariate_normal(fitted, variance * inverse)
        yield data.assign(x=data.x.where(~lost, rng.normal(means, variance**0.5)))


@dataclass(frozen=True)
class Study:
    """Four classes, a treatment, a normal predictor and a dummy without effect; the probit link."""

    analysis: str
    n_cases: int
    n_groups: int = 1
    intercept_sd: float = 0
    slope_sd: float = 0  # Of the treatment's effect, which then varies within the groups.
    effect: float = 0.5
    of_x: float = 0.8

    def run(self, rng):
        n, group = self.n_cases, np.arange(self.n_cases) % self.n_groups
        is_between = self.n_groups > 1 and self.analysis != "slopes"
        arm = group % 2 if is_between else np.arange(n) // self.n_groups % 2
        data = pd.DataFrame({"g": group, "arm": arm, "x": rng.normal(size=n)})
        data["dummy"] = rng.integers(2, size=n)
        u, v = rng.normal(size=(2, self.n_groups))[:, group]
        noise = (
            self._noise[arm] * rng.normal(size=n) + self.intercept_sd * u + self.slope_sd * v * arm
        )
        data["y"] = CUTS.searchsorted(self.effect * arm + self.of_x * data.x + noise)
        if data.y.nunique() < 4 or (
            pd.crosstab(data.y, arm).eq(0).any(axis=None) and self.analysis == "nominal"
        ):
            return
        model = self._fit(rng, data)
        truths = self._truths()
        for result in (model.effect("arm"), model.average_slopes("x")):
            for measure, table in result._estimates.items():
                for (_, value, label), fit in table.fits.items():
                    truth = truths[measure](value, label)
                    yield both(KINDS[measure], f"{measure} {value} {label}", truth, fit)
                    if measure == "win_probability":
                        yield both_tests(KINDS[measure], False, fit)
        yield both_tests("Win probability", True, model.effect("dummy").win_probability._fit)
        if self.analysis not in ("nominal", "scale"):
            unit = np.hypot(1, self.intercept_sd * (self.analysis == "clusters"))
            for x in (0, 1):
                found = model.contrast({"arm": 1, "x": x}, {"arm": 0, "x": 0})
                yield both("Contrasts", str(x), (self.effect + x * self.of_x) / unit, found._fit)

    def _fit(self, rng, data):
        options = {
            "weights": {"sample_weight": rng.lognormal(0, 0.8, len(data))},
            "clusters": {"cluster": "g"},
            "intercepts": {"random": ["g"]},
            "slopes": {"random": ["g"], "random_slopes": {"g": "arm"}},
            "nominal": {"nominal": "arm"},
            "scale": {"scale": "arm"},
        }.get(self.analysis, {})
        sets = imputed(rng, data, ["arm", "dummy"]) if self.analysis == "imputed" else [data]
        fits = [
            ost.regression.fit("y ~ arm + x + dummy", x, link="probit", **options) for x in sets
        ]
        return ost.pool(fits) if len(fits) > 1 else fits[0]

    @property
    def _noise(self):
        return np.array([1, 1.4 if self.analysis == "scale" else 1])

    def _truths(self):
        shared = self.of_x**2 + self.intercept_sd**2
        spreads = np.sqrt(self._noise**2 + shared + np.array([0, self.slope_sd**2]))[:, None]
        ends = (np.r_[-np.inf, CUTS, np.inf] - self.effect * np.arange(2)[:, None]) / spreads
        above, rise = special.ndtr(-ends), (self.of_x * stats.norm.pdf(ends) / spreads).mean(axis=0)
        p = -np.diff(above)
        return {
            "probability": lambda a, k: p[a, k],
            "cumulative_probability": lambda a, k: above[a, k],
            "difference": lambda _, k: p[1, k] - p[0, k],
            "cumulative_difference": lambda _, k: above[1, k] - above[0, k],
            "ratio": lambda _, k: p[1, k] / p[0, k],
            "cumulative_ratio": lambda _, k: above[1, k] / above[0, k],
            "mean_class": lambda a, _: above[a].sum(),
            "mean_difference": lambda *_: above[1].sum() - above[0].sum(),
            "win_probability": lambda *_: p[0] @ (above[1, 1:] + p[1] / 2),
            "slope": lambda _, k: rise[k] - rise[k + 1],
            "cumulative_slope": lambda _, k: rise[k],
            "mean_slope": lambda *_: rise.sum(),
        }


@dataclass(frozen=True)
class Visits:
    """Patients in two arms are rated at equal steps from time 0 to 1; the logit link."""

    n_patients: int
    n_visits: int
    slope_sd: float

    def run(self, rng):
        patient, visit = np.indices((self.n_patients, self.n_visits)).reshape(2, -1)
        data = pd.DataFrame({"g": patient, "time": visit / (self.n_visits - 1), "arm": patient % 2})
        u, v = rng.normal(size=(2, self.n_patients))[:, patient]
        slopes = 1 + 0.8 * data.arm + self.slope_sd * (0.3 * u + np.sqrt(0.91) * v)
        data["y"] = np.digitize(rng.logistic(1.2 * u + slopes * data.time), [-1, 0.5, 2])
        options = {"formula": "y ~ arm * time", "data": data, "random": ["g"]}
        model = ost.regression.fit(**options, random_slopes={"g": "time"})
        if not model.converged:
            return
        own = model._parameters
        rows = np.column_stack([*own.inference.limits(0.95), *own.standard.limits(0.95)])
        for name, truth, row in zip(own.names, [0, 1, 0.8, -1, 0.5, 2], rows, strict=True):
            yield Interval(
                "Thresholds" if "|" in name else "Coefficients",
                name,
                truth,
                model.params[name],
                *row,
            )
        smaller = ost.regression.fit(**options, quadrature_points=1)
        pvalue = ost.regression.anova(smaller, model).pvalue.iloc[1]
        yield Test("The slopes' variance", not self.slope_sd, pvalue, pvalue)


TABLES = {
    "effects": [
        Setting("60 cases", Study("plain", 60).run, 1000),
        Setting("300 cases", Study("plain", 300).run, 1000),
        Setting("300 cases, a strong predictor", Study("plain", 300, of_x=2).run, 1000),
        Setting("200 cases, weights 0.8", Study("weights", 200).run, 1000),
        Setting("20 clusters of 15", Study("clusters", 300, 20, 0.6).run, 1000),
        Setting("20 groups of 15, random intercepts", Study("intercepts", 300, 20, 0.6).run, 1000),
        Setting("30 groups of 10, random slopes", Study("slopes", 300, 30, 0.6, 0.5).run, 1000),
        Setting("200 cases, nominal", Study("nominal", 200).run, 1000),
        Setting("200 cases, scale", Study("scale", 200).run, 1000),
        Setting("200 cases, 5 imputations", Study("imputed", 200).run, 1000),
    ],
    "random-slopes": [
        Setting("30 patients, 8 visits, SD 1.5", Visits(30, 8, 1.5).run, 1000),
        Setting("100 patients, 4 visits, SD 1.5", Visits(100, 4, 1.5).run, 1000),
        Setting("40 patients, 5 visits, SD 0", Visits(40, 5, 0).run, 1000),
    ],
}
