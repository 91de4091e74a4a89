"""Surveys, described by their strata and clusters or by replicate weights."""

from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import linalg, stats

import ordinalstats as ost
from benchmarks._questions import Interval, Setting, Test
from benchmarks.standard._tables import interval, test

SHARES = np.array([np.roll([0.55, 0.3, 0.15], h) for h in range(3)])
CORRELATION = 0.2
WEAKER = 0.8  # The second marker's step, over the first's.
FAIR, STRONG = 0.8, 2.5


@dataclass(frozen=True)
class Survey:
    """Three normal classes, in strata that differ in weight, class shares and marker level."""

    n_strata: int
    n_units: int
    size: int  # Of a cluster; 1 for single cases.
    largest_weight: float
    step: float = FAIR  # Between the classes' means.
    replicates: str = ""
    n_lone: int = 0  # Strata in which one cluster was drawn.
    is_partial: bool = False  # Whether a third of the cases, from half the units, are analysed.
    spread: float = 0  # Of the logarithms of the clusters' sizes.

    @property
    def weights(self):
        return np.geomspace(1, self.largest_weight, self.n_strata)

    def population(self, step):
        """Return a fine grid of scores for each class, weighted by its density."""
        grid, strata = np.linspace(-6, 7 + 2 * step, 2001), np.arange(self.n_strata)
        means = step * np.arange(3) + strata[:, None] % 2
        masses = self.weights[:, None] * SHARES[strata % 3]
        weight = (masses[..., None] * stats.norm.pdf(grid, means[..., None])).sum(axis=0).ravel()
        return pd.DataFrame(
            {"y": np.repeat(range(3), len(grid)), "x": np.tile(grid, 3), "w": weight}
        )

    def draw(self, rng):
        """Return the classes, two equally noisy markers' errors, and the design."""
        drawn = np.where(np.arange(self.n_strata) < self.n_lone, 1, self.n_units)
        strata = np.repeat(range(self.n_strata), drawn)
        sizes = np.ceil(self.size * rng.lognormal(-(self.spread**2) / 2, self.spread, len(strata)))
        unit = np.repeat(range(len(strata)), sizes.astype(int))
        stratum = strata[unit]
        y = (rng.random(len(unit))[:, None] > SHARES[stratum % 3].cumsum(axis=1)).sum(axis=1)
        shared, own = rng.normal(size=(2, len(strata)))[:, unit], rng.normal(size=(2, len(unit)))
        noise = stratum % 2 + CORRELATION**0.5 * shared + (1 - CORRELATION) ** 0.5 * own
        weight = (self.weights * self.n_units / drawn)[stratum]
        if self.is_partial:
            weight = weight * (rng.random(len(strata)) < 0.5)[unit] * (rng.random(len(y)) < 2 / 3)
        if not self.replicates:
            cluster = unit if self.size > 1 else None
            return y, noise, {"sample_weight": weight, "strata": stratum, "cluster": cluster}
        factors, scale = self.factors(strata, rng)
        columns = weight[:, None] * np.column_stack([np.ones(len(unit)), factors[unit]])
        if "calibrated" in self.replicates:  # To whether a measurement like the marker is high.
            is_high = noise[0] - stratum % 2 + rng.normal(0, 0.5, len(y)) > 0
            for rows in (is_high, ~is_high):
                columns[rows] /= columns[rows].sum(axis=0)
        weights = ost.ReplicateWeights(columns[:, 0], columns[:, 1:], scale=scale)
        return y, noise, {"sample_weight": weights}

    def factors(self, strata, rng):
        """Return each unit's factor in each replicate, and the scale."""
        n = self.n_units
        if "jackknife" in self.replicates:
            factors = np.where(strata[:, None] == strata, n / (n - 1), 1.0)
            return factors * (1 - np.eye(len(strata))), (n - 1) / n
        if "bootstrap" in self.replicates:
            times = rng.multinomial(n - 1, np.full(n, 1 / n), (50, self.n_strata))
            return times.reshape(50, -1).T * n / (n - 1), 1 / 50
        signs = linalg.hadamard(2 ** self.n_strata.bit_length())[1:][strata]
        signs[::2] *= -1
        reach = 0.5 if "Fay" in self.replicates else 1
        return 1 + reach * signs, 1 / (signs.shape[1] * reach**2)

    def __str__(self):
        units = (
            "cases" if self.size == 1 else f"{'uneven ' * bool(self.spread)}clusters of {self.size}"
        )
        words = [
            f"{self.n_strata} of {self.n_units} {units}",
            f"{self.n_lone} lone" * bool(self.n_lone),
            f"weights to {self.largest_weight}" * (self.largest_weight > 1),
            "a subpopulation" * self.is_partial,
            "strong" * (self.step == STRONG),
            self.replicates,
        ]
        return ", ".join(filter(None, words))


def cuts_of(survey):
    return 0.5 + survey.step * np.array([0.5, 1.5]) + 1e-4


@cache
def truths(survey):
    whole, weaker = survey.population(survey.step), survey.population(WEAKER * survey.step)
    given = {"data": whole, "sample_weight": "w"}
    rates = ost.accuracy("y", "x", cuts_of(survey), **given)
    return {
        "VUS": ost.vus_score("y", "x", **given),
        "weaker": ost.vus_score("y", "x", data=weaker, sample_weight="w"),
        "C-index": ost.concordance_score("y", "x", **given),
        "sensitivity": rates.estimate("sensitivity", boundary=2).estimate,
        "Coefficient": ost.regression.fit("y ~ x", **given).params["x"],
    }


def ranking(survey, rng):
    (y, noise, design), true = survey.draw(rng), truths(survey)
    x, equal, weaker = survey.step * y * np.array([[1], [1], [WEAKER]]) + noise[[0, 1, 1]]
    found = ost.vus(y, x, **design)
    yield interval("VUS", true["VUS"], found)
    for is_null, other in [(True, equal), (False, weaker)]:
        gap = ost.compare_paired({"a": found, "b": ost.vus(y, other, **design)}).difference(
            "a", "b"
        )
        yield test("Difference", is_null, gap, 0)
    yield interval("Difference", true["VUS"] - true["weaker"], gap)


def others(survey, rng):
    (y, noise, design), true = survey.draw(rng), truths(survey)
    x = survey.step * y + noise[0]
    found = ost.vus(y, x, **design)
    yield interval("C-index", true["C-index"], found.concordance())
    share = found.accuracy(cuts_of(survey)).estimate("sensitivity", boundary=2)
    yield interval("Sensitivity", true["sensitivity"], share)
    model = ost.regression.fit("y ~ x", {"y": y, "x": x}, **design)
    slope = model.params["x"]
    margin = stats.t.ppf(0.975, found._fit.design.design_degrees) * model.bse["x"]
    limits = [*model.conf_int().loc["x"], slope - margin, slope + margin]
    yield Interval("Coefficient", "", true["Coefficient"], slope, *limits)


def models(survey, rng):
    """One stratum, so that the classes are normal; a quarter of the cases are unverified."""
    (y, noise, design), true = survey.draw(rng), truths(survey)
    x = survey.step * y + noise[0]
    yield interval("Trinormal VUS", true["VUS"], ost.trinormal.fit(y, x, **design))
    verified = np.where(rng.random(len(y)) < np.where(x > 1, 0.9, 0.65), y, np.nan)
    yield interval("Corrected VUS", true["VUS"], ost.verification.fit(verified, x, **design))


def of_clusters(survey, rng):
    """Test a predictor without effect, which belongs to the clusters and is skewed."""
    y, noise, design = survey.draw(rng)
    factors = design["sample_weight"].replicates / design["sample_weight"].weights[:, None]
    cluster = np.unique(factors, axis=0, return_inverse=True)[1]
    data = {"y": np.digitize(noise[0], [-0.4, 0.4]), "z": rng.lognormal(size=len(y))[cluster]}
    parameters = ost.regression.fit("y ~ z", data, **design)._parameters
    at = parameters.names.get_loc("z")
    own, other = (x.pvalues[at] for x in (parameters.inference, parameters.standard))
    yield Test("Coefficient", True, own, other)


def runs_of(questions, surveys, n_runs=1000):
    return [Setting(str(survey), partial(questions, survey), n_runs) for survey in surveys]


PAIRS, FEW = Survey(15, 2, 15, 3), Survey(6, 2, 20, 3)
PART, UNEVEN = Survey(20, 2, 15, 3, is_partial=True), Survey(1, 20, 20, 1, spread=1.2)
TABLES = {
    "surveys-ordinary": runs_of(
        ranking,
        [
            PAIRS,
            replace(PAIRS, step=STRONG),
            Survey(4, 8, 6, 3),
            replace(PAIRS, n_lone=5),
            Survey(1, 20, 20, 1, replicates="jackknife"),
            replace(PAIRS, step=STRONG, replicates="jackknife, calibrated"),
            replace(PAIRS, step=STRONG, replicates="BRR"),
            replace(PAIRS, replicates="Fay, calibrated"),
            replace(PAIRS, replicates="bootstrap"),
        ],
    ),
    "surveys-hard": runs_of(
        ranking,
        [
            FEW,
            replace(FEW, step=STRONG, n_lone=3),
            replace(FEW, step=STRONG, replicates="BRR, calibrated"),
            Survey(15, 2, 15, 30, STRONG),
            Survey(4, 30, 1, 10, STRONG),
            replace(PART, step=STRONG, replicates="BRR"),
            replace(UNEVEN, replicates="jackknife"),
        ],
    ),
    "surveys-models": runs_of(
        models,
        [Survey(1, 15, 25, 1, replicates="jackknife"), replace(UNEVEN, replicates="bootstrap")],
    ),
    "surveys-terms": runs_of(
        of_clusters,
        [Survey(1, 20, 20, 1, replicates="jackknife"), replace(UNEVEN, replicates="bootstrap")],
    ),
    "surveys-others": runs_of(
        others,
        [
            replace(PAIRS, step=STRONG, replicates="Fay, calibrated"),
            replace(FEW, replicates="BRR"),
            PAIRS,
            replace(PART, n_lone=5),
        ],
    ),
}
