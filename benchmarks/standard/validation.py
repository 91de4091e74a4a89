"""The scores, calibration and net benefit of `validate`, and their differences."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import special

from benchmarks._designs import Clustered, Cohort, Weighted, class_shares
from benchmarks._questions import Interval, Setting, Test, Z
from ordinalstats._inputs import as_predictions
from ordinalstats.combining._api import JointUncertainty, PairTests
from ordinalstats.design._api import cohort_design
from ordinalstats.validation._calibration import Calibration
from ordinalstats.validation._comparison import benefit_difference, mean_differences
from ordinalstats.validation._measured import Measured
from ordinalstats.validation._scores import proper_scores

POINTS, RISKS = 20_000, (0.3, 0.7)
KINDS = {
    "brier": "Brier, ranked",
    "ranked_probability_score": "Brier, ranked",
    "log_loss": "Log loss",
    (1, "intercept"): "Intercept",
    (1, "slope"): "Slope",
    (1, "observed_over_expected"): "O/E",
    0.3: "Net benefit at 0.3",
    0.7: "Net benefit at 0.7",
}


@dataclass(frozen=True)
class Model:
    """It takes a marker for normal, with this step between classes, and scales its log-odds."""

    step: float
    factor: float = 1
    shape: str = "normal"

    def predict(self, y, noise, shares):
        if self.shape == "heavy-tailed":
            noise = 0.8 * special.stdtrit(5, special.ndtr(noise))
        x = (self.step * y + noise).round(0 if self.shape == "rounded" else 15)
        log_odds = np.log(shares) - (x[:, None] - self.step * np.arange(len(shares))) ** 2 / 2
        return special.softmax(self.factor * log_odds, axis=1)

    def __str__(self):
        factor = f", log-odds times {self.factor}" * (self.factor != 1)
        return f"step {self.step}{factor}" + f", {self.shape}" * (self.shape != "normal")


@dataclass(frozen=True)
class Survey:
    """A cohort with weights that are unrelated to the data, or clusters with 20% of the noise."""

    sizes: tuple
    spread: float = 0
    n_clusters: int = 0

    @property
    def n_classes(self):
        return len(self.sizes)

    def draw(self, rng, n_markers):
        y, noise, given = Cohort(self.sizes).draw(rng, n_markers)
        if self.spread:
            given["sample_weight"] = rng.lognormal(0, self.spread, len(y))
        if self.n_clusters:
            cluster = given["cluster"] = rng.permutation(len(y)) % self.n_clusters
            shared = rng.normal(size=(n_markers, self.n_clusters))[:, cluster]
            noise = 0.8**0.5 * noise + 0.2**0.5 * shared
        return y, noise, given

    def __str__(self):
        weights = f", weights {self.spread}" * bool(self.spread)
        clusters = f", {self.n_clusters} clusters" * bool(self.n_clusters)
        return f"{Cohort(self.sizes)}{weights}{clusters}"


def measures(y, probabilities, given):
    """Return what `validate` finds at the lowest boundary, without its slow measures of ranking."""
    found = as_predictions(y, probabilities, order=None, nan_policy="raise", **given)
    cohort = cohort_design(found.cases)
    calibration = Calibration(found, cohort, 1).measures(has_ici=False)
    by_key = {(found.cases.order[1], name): fit for name, fit in calibration.items()}
    scores = {name: fit for name, fit in proper_scores(found, cohort).items() if name in KINDS}
    return Measured(found, cohort, scores, by_key)


def fits_of(measured):
    benefits = {risk: measured.net_benefit(1, risk) for risk in RISKS}
    return measured.overall | measured.calibration | benefits


@cache
def truths(design, model):
    """Validate on a fine grid of each class's quantiles."""
    shares = class_shares(design)
    y = np.repeat(range(len(shares)), POINTS)
    noise = np.tile(special.ndtri((np.arange(POINTS) + 0.5) / POINTS), len(shares))
    found = measures(y, model.predict(y, noise, shares), {"sample_weight": shares[y]})
    return {name: fit.value for name, fit in fits_of(found).items()}


def recorded(kind, name, truth, own, standard):
    limits = standard(Z) if standard else [own.estimate] * 2
    return Interval(kind, str(name), truth, own.estimate, *own(Z), *limits)


@dataclass(frozen=True)
class Study:
    """A model, and a calibrated rival whose marker has two thirds of the step."""

    design: object
    model: Model

    def run(self, rng):
        (y, (a, b), given), shares = self.design.draw(rng, 2), class_shares(self.design)
        rival = Model(self.model.step * 2 / 3)
        first = measures(y, self.model.predict(y, a, shares), given)
        second = measures(y, rival.predict(y, 0.6 * a + 0.8 * b, shares), given)
        truth, other = truths(self.design, self.model), truths(self.design, rival)
        fits, rivals = fits_of(first), fits_of(second)
        for name, fit in fits.items():
            yield recorded(KINDS[name], name, truth[name], fit.default_limits, fit.standard_limits)
        pairs = {name: (fit, rivals[name]) for name, fit in fits.items() if name in rivals}
        means = mean_differences(first, second, {k: x for k, x in pairs.items() if k not in RISKS})
        means |= {risk: benefit_difference(*pairs[risk], risk) for risk in RISKS}
        for name, pair in pairs.items():
            gap, rule = truth[name] - other[name], "standard" if name in means else "auto"
            found = PairTests(pair, JointUncertainty.paired(pair), rule).difference(0, 1)
            own = means.get(name, found.default_limits)
            kind = f"{KINDS[name]}: difference"
            row = recorded(kind, name, gap, own, found.standard_limits)
            yield row
            if name in ("brier", "log_loss", *RISKS):  # A test rejects if its interval excludes 0.
                holds = row.low <= 0 <= row.high, row.wald_low <= 0 <= row.wald_high
                yield Test(kind, False, *map(float, holds))

    def __str__(self):
        return f"{self.design}; {self.model}"


def runs_of(studies, n_runs):
    return [Setting(str(each), each.run, n_runs) for each in studies]


HEAVY, OVERCONFIDENT = Model(1.5, shape="heavy-tailed"), Model(1.2, 2.5)
TABLES = {
    "validation-hard": [
        *runs_of([Study(Weighted(100, 0.7, 0.7), HEAVY)], 1000),
        *runs_of(
            [
                Study(Clustered("equal", 30, 0.5), HEAVY),
                Study(Cohort((20, 20)), Model(3)),
                Study(Cohort((20, 20)), OVERCONFIDENT),
                Study(Cohort((300, 20)), Model(0.4)),
            ],
            400,
        ),
    ],
    "validation-ordinary": [
        *runs_of([Study(Survey((450, 50)), Model(0.75))], 1000),
        *runs_of(
            [
                Study(Survey((50, 50)), Model(1.8)),
                Study(Survey((200, 200), 0.8), Model(1.2)),
                Study(Survey((100,) * 3, n_clusters=20), Model(1.2)),
            ],
            400,
        ),
    ],
}
