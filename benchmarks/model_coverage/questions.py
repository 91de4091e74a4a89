"""Coverage of every question under a correction, a normal model, or a model of covariates."""

import sys
from dataclasses import dataclass
from functools import cache, partial
from itertools import product

import numpy as np
from scipy import special, stats

from benchmarks import _publish
from benchmarks import _questions as ask
from benchmarks._questions import Setting
from benchmarks._truth import Population
from benchmarks.model_coverage.verification import METHODS, Study
from ordinalstats import covariates, trinormal, verification

CLASSES = np.arange(3)
PREVALENCES = np.array([0.4, 0.35, 0.25])


def corrected(method, step, rng):
    truth = Population.shifted(step * CLASSES)
    yield from ask.ranking(Study(150).fit(Study(150).draw(step, rng), method), truth)


def corrected_with_misses(rng):
    """Let 8% of the highest class score as the lowest does, where few cases are verified."""
    y, step = rng.integers(3, size=150), 2.2
    score = rng.normal(step * y * ((y < 2) | (rng.random(150) > 0.08)))
    seen = np.where(rng.random(150) < special.expit((score - 2.1) / 2.05), y, np.nan)
    clean = Population.shifted(step * CLASSES)
    mixing = np.array([[1, 0, 0], [0, 1, 0], [0.08, 0, 0.92]])
    truth = Population(mixing @ clean.cumulative, clean.prevalences)
    yield from ask.ranking(verification.fit(seen, score), truth)


def corrected_groups(method, step, rng):
    """Two groups of 75 have the same VUS, and then the second has a step that is 0.8 smaller."""
    for steps in [(step, step), (step, step - 0.8)]:
        halves = [Study(75).draw(each, rng)[:4] for each in steps]
        seen, score, _, age = np.hstack(halves)
        found = verification.fit(seen, score, covariates={"age": age}, method=method)
        truths = [Population.shifted(each * CLASSES).vus() for each in steps]
        yield from ask.subgroups(found.by(np.repeat([0, 1], 75)), truths)


@dataclass(frozen=True)
class NormalStudy:
    """A cohort with normal classes of unequal spread; or with these as 3 log(marker)."""

    n_cases: int
    box_cox: bool = False
    design: str = ""
    step: float = 1.2
    deviations = np.array([1, 1.1, 1.3])

    def truth(self, step):
        return Population.shifted(step * CLASSES, PREVALENCES, deviations=self.deviations)

    def to_marker(self, x):
        return np.exp(x / 3) if self.box_cox else x

    def to_grid(self, marker):
        return 3 * np.log(np.clip(marker, 0, None)) if self.box_cox else np.asarray(marker)

    def draw(self, rng):
        """Return the classes, noise that is standard normal in the population, and the design."""
        n = self.n_cases
        y, noise, given = rng.choice(3, n, p=PREVALENCES), rng.normal(size=n), {}
        if self.design == "weights":  # As in `Weighted`.
            u = rng.normal(-0.5, size=n)
            noise, given = 0.5 * u + 0.75**0.5 * noise, {"sample_weight": np.exp(0.5 * u)}
        if self.design == "30 clusters":
            cluster = np.arange(n) * 30 // n
            noise = 0.3**0.5 * rng.normal(size=30)[cluster] + 0.7**0.5 * noise
            given = {"cluster": cluster}
        if self.design == "strata":  # Slices of a normal variable that goes with the noise.
            stratum, edges = np.arange(n) * 3 // n, np.array([0, 0.5, 0.8, 1])
            u = special.ndtri(rng.uniform(edges[stratum], edges[stratum + 1]))
            noise = 0.6 * u + 0.8 * noise
            given = {"strata": stratum, "sample_weight": np.diff(edges)[stratum]}
        return y, noise, given

    def fit(self, drawn, step):
        y, noise, given = drawn
        marker = self.to_marker(step * y + self.deviations[y] * noise)
        return trinormal.fit(y, marker, order=CLASSES, box_cox=self.box_cox, **given)

    def questions(self, rng):
        drawn = y, _, given = self.draw(rng)
        found, truth = self.fit(drawn, self.step), self.truth(self.step)
        sizes = None if "strata" in given else np.bincount(y, given.get("sample_weight"))
        yield from ask.ranking(found, truth, sizes)
        cuts = self.step * np.array([0.5, 1.5])
        yield from ask.accuracy(found.accuracy(self.to_marker(cuts)), truth.accuracy(cuts))
        group = np.arange(len(y)) % 2
        for steps in self.step - np.array([[0, 0], [0, 0.8]]):
            truths = [self.truth(each).vus() for each in steps]
            yield from ask.subgroups(self.fit(drawn, steps[group]).by(group), truths)

    def cutpoints(self, rng):
        found = self.fit(self.draw(rng), self.step)
        yield from ask.cutpoints(found, self.truth(self.step), rng, self.to_grid)

    def __str__(self):
        words = [f"{self.n_cases} cases", self.design, "Box-Cox" * self.box_cox]
        return ", ".join(filter(None, [*words, f"step {self.step}" * (self.step != 1.2)]))


LAWS = {"normal": stats.norm(), "skewed": stats.gamma(4, -2, 0.5)}
AGES = 0.5 * (CLASSES - PREVALENCES @ CLASSES)  # Each class's mean. Overall, the SD is 1.08.
PLACES = {"centre": 0.0, "1.3 SD out": 1.4}
CHANGE = 0.25


def marker_mean(k, age, change=CHANGE):
    return age + 1.2 * k * (1 + change * age)


@cache
def truth_at(age, law="normal"):
    prevalences = PREVALENCES * stats.norm.pdf(age - AGES)
    return Population.shifted(marker_mean(CLASSES, age), prevalences, LAWS[law])


@cache
def adjusted_truth():
    nodes, weights = special.roots_hermitenorm(20)
    # Age's common shift leaves the VUS alone, and would carry the classes off the grid.
    volumes = [
        [Population.shifted(marker_mean(CLASSES, age) - age).vus() for age in mean + nodes]
        for mean in AGES
    ]
    return PREVALENCES @ volumes @ weights / weights.sum()


@dataclass(frozen=True)
class AgeStudy:
    """Age rises with the class, shifts the marker, and widens the step between classes."""

    method: str
    law: str = "normal"
    unverified: bool = False

    def draw(self, rng, change=CHANGE):
        y = rng.choice(3, 300, p=PREVALENCES)
        age = rng.normal(AGES[y])
        marker = marker_mean(y, age, change) + LAWS[self.law].rvs(300, random_state=rng)
        if self.unverified:  # The log-odds have a standard deviation of about 1.
            y = np.where(rng.random(300) < special.expit((marker + age - 1.1) / 3), y, np.nan)
        return y, marker, {"age": age}

    def fit(self, drawn):
        return covariates.fit(*drawn, method=self.method, unverified=self.unverified)

    def questions(self, age, rng):
        found, truth = self.fit(self.draw(rng)).estimate_at(age), truth_at(age, self.law)
        yield from ask.ranking(found, truth)
        cuts = marker_mean(np.array([0.5, 1.5]), age)
        yield from ask.accuracy(found.accuracy(cuts), truth.accuracy(cuts))

    def cutpoints(self, age, rng):
        found = self.fit(self.draw(rng)).estimate_at(age)
        yield from ask.cutpoints(found, truth_at(age, self.law), rng)

    def groups(self, rng):
        found = self.fit(self.draw(rng)).estimate_at(0).by(np.arange(300) % 2)
        yield from ask.subgroups(found, [truth_at(0, self.law).vus()] * 2)

    def adjusted(self, rng):
        found = self.fit(self.draw(rng))
        yield ask.interval("Adjusted VUS", "", adjusted_truth(), found.adjusted)
        yield ask.wald_test("VUS changes with age", False, found.test_change("age"))
        constant = self.fit(self.draw(rng, change=0))
        yield ask.wald_test("VUS changes with age", True, constant.test_change("age"))

    def __str__(self):
        return self.method + ", skewed errors" * (self.law != "normal")


def against_complete_cases(rng):
    drawn = AgeStudy("normal", unverified=True).draw(rng)
    for name, options in [
        ("Corrected", {"unverified": True}),
        ("Verified cases alone", {"nan_policy": "omit"}),
    ]:
        found = covariates.fit(*drawn, method="normal", **options)
        yield ask.interval(name, "Adjusted VUS", adjusted_truth(), found.adjusted)
        for place, age in PLACES.items():
            there, truth = found.estimate_at(age), truth_at(age)
            yield ask.interval(name, f"VUS, {place}", truth.vus(), there)
        # A sensitivity shows the bias that cancels in the VUS when all classes shift alike.
        cuts = marker_mean(np.array([0.5, 1.5]), 0)
        table, truths = found.estimate_at(0).accuracy(cuts), truth_at(0).accuracy(cuts)
        for measure in ("sensitivity", "specificity"):
            row, truth = table.boundaries.loc[1, measure], truths["boundaries", 1, measure]
            yield ask.interval(name, f"{measure.title()}, centre", truth, row)


def by_correction(suffix, job, n_runs, n_other_runs):
    chosen = [("doubly-robust", step, n_runs) for step in (0.8, 1.6)]
    chosen += [(method, 1.2, n_other_runs) for method in METHODS[:3]]
    return [Setting(f"{m}, step {step}{suffix}", partial(job, m, step), n) for m, step, n in chosen]


def at_places(studies):
    for study, (place, age) in product(studies, PLACES.items()):
        yield Setting(f"{study}, {place}", partial(study.questions, age), 400)
    for study, place, n_runs in [
        (studies[0], "centre", 100),
        *((x, "1.3 SD out", 200) for x in studies),
    ]:
        yield Setting(
            f"{study}, {place}, cut-points", partial(study.cutpoints, PLACES[place]), n_runs
        )


NORMAL = [NormalStudy(n, box_cox) for n in (150, 45) for box_cox in (False, True)]
DESIGNED = [
    NormalStudy(150, box_cox, design)
    for design in ("weights", "30 clusters", "strata")
    for box_cox in (False, True)
]
VERIFIED = [AgeStudy("residual"), AgeStudy("normal")]
UNVERIFIED = [AgeStudy(method, unverified=True) for method in ("residual", "normal")]
TABLES = {
    "questions-corrected": [
        *by_correction("", corrected, 1000, 400),
        Setting("doubly-robust, rare misses", corrected_with_misses, 400),
        *by_correction(", groups", corrected_groups, 400, 100),
    ],
    "questions-normal": [
        *(Setting(str(study), study.questions, 400) for study in NORMAL + DESIGNED),
        *(Setting(f"{study}, cut-points", study.cutpoints, 200) for study in NORMAL),
    ],
    "questions-covariates": [
        *at_places(VERIFIED),
        *(Setting(f"{study}, centre, groups", study.groups, 400) for study in VERIFIED),
    ],
    "questions-both": [
        *(Setting(str(study), study.adjusted, 400) for study in UNVERIFIED),
        *at_places(UNVERIFIED),
    ],
}
# These came near 0.93 in their first 200 runs or fewer, so they have more.
MORE_RUNS = {
    "questions-normal": {
        "150 cases": 600,
        "150 cases, weights, Box-Cox": 600,
        "150 cases, strata, Box-Cox": 600,
        "150 cases, cut-points": 600,
    },
    "questions-covariates": {"residual, 1.3 SD out": 1000},
}
TABLES |= {
    name: [x._replace(n_runs=runs.get(x.study, x.n_runs)) for x in TABLES[name]]
    for name, runs in MORE_RUNS.items()
}
BIAS = Setting("complete cases", against_complete_cases, 200)


def publish_bias():
    found = ask.by_measure(ask.all_runs(BIAS), BIAS.n_runs)
    rows = [[*x.Index, f"{x.bias:+.3f}", f"{x.coverage:.3f}"] for x in found.itertuples()]
    _publish.settings("questions-bias", ["Fit", "Measure", "Bias", "Coverage"], rows)


if __name__ == "__main__":
    named = [argument for argument in sys.argv[1:] if not argument.startswith("--")]
    for name, settings in TABLES.items():
        if not named or name in named:
            ask.publish(name, settings)
    if not named or "questions-bias" in named:
        publish_bias()
