"""Coverage of `regression.fit`'s intervals, and the level of its tests, with 30 clusters."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special, stats

from benchmarks import _publish
from benchmarks._settings import repeat, simulate
from ordinalstats import regression

GROUPS, CUTS = 30, np.array([-1.0, 0.3, 1.5])
FORMULA = "y ~ x + treated + arm"  # The last two belong to the cluster, and arm has no effect.
EFFECTS = np.array([0.6, 0.8, 0, 0])
ROW = pd.DataFrame({"x": [0.5], "treated": [1], "arm": ["a"]})
LAWS = {"logit": stats.logistic(), "probit": stats.norm()}


@dataclass(frozen=True)
class Setting:
    analysis: str  # "random", "crossed", "cluster" or "weights".
    size: int  # 0 for log-normal sizes of median 8.
    deviation: float
    n_treated: int = 15

    @property
    def link(self):
        """With the probit, the model holds when averaged over clusters too."""
        return "logit" if self.analysis in ("random", "crossed") else "probit"

    def fit(self, rng):
        sizes = np.full(GROUPS, self.size) if self.size else np.ceil(rng.lognormal(2, 0.9, GROUPS))
        group = np.arange(GROUPS).repeat(sizes.astype(int))
        data = pd.DataFrame({"group": group, "treated": 1 * (group < self.n_treated)})
        data["x"] = 0.9 * rng.normal(size=len(data)) + 0.45 * rng.normal(size=GROUPS)[group]
        data["arm"], data["item"] = np.array(list("abc"))[group % 3], np.arange(len(data)) % 10
        latent = data[["x", "treated"]] @ EFFECTS[:2] + LAWS[self.link].rvs(
            len(data), random_state=rng
        )
        latent += self.deviation * rng.normal(size=GROUPS)[group]
        latent += (self.analysis == "crossed") * 0.5 * rng.normal(size=10)[data["item"]]
        options = {
            "random": {"random": ["group"]},
            "crossed": {"random": ["group", "item"]},
            "cluster": {"cluster": "group"},
            "weights": {"cluster": "group", "sample_weight": rng.lognormal(0, 0.8, len(data))},
        }[self.analysis]
        data["y"] = np.searchsorted(CUTS, latent)
        return regression.fit(FORMULA, data, link=self.link, **options)

    def truth(self):
        """Return the parameters, and the population's class probabilities in ROW."""
        spread = np.hypot(self.deviation, 0.5 * (self.analysis == "crossed"))
        nodes, weights = special.roots_hermitenorm(60)
        ends = CUTS[:, None] - 0.5 * EFFECTS[0] - EFFECTS[1] - spread * nodes
        chances = np.diff(LAWS[self.link].cdf(ends) @ weights / weights.sum(), prepend=0, append=1)
        return np.r_[EFFECTS, CUTS] / (np.hypot(1, spread) if self.link == "probit" else 1), chances

    def __str__(self):
        sizes = f"of {self.size}" if self.size else "of uneven size"
        few = f", {self.n_treated} treated" * (self.n_treated != 15)
        return f"{self.analysis}: clusters {sizes}, deviation {self.deviation}{few}"


SETTINGS = [
    Setting("random", 10, 1),
    Setting("random", 3, 2),
    Setting("random", 0, 0.4),
    Setting("random", 30, 1, 5),
    Setting("crossed", 10, 1),
    Setting("cluster", 10, 0.6),
    Setting("cluster", 3, 1),
    Setting("cluster", 0, 0.6),
    Setting("cluster", 30, 0.6, 5),
    Setting("weights", 10, 0.6),
]


def inside(limits, truth):
    low, high = np.asarray(limits).T
    return np.where(np.isnan(low + high), np.nan, (low <= truth) & (truth <= high))


def rejects(pvalue):
    return np.nan if np.isnan(pvalue) else pvalue < 0.05


def coverage(setting, rng):
    parameters, chances = setting.truth()

    def run():
        model = setting.fit(rng)
        return np.r_[
            inside(model.conf_int(method="wald"), parameters),
            inside(model.conf_int(), parameters),
            inside(model.predict_interval(ROW)[["low", "high"]], chances),
            rejects(model.proportional_odds_test().pvalues[0]),
            model.bse.isna().any(),
        ]

    found, n_runs = repeat(run, 1000, [np.nan] * 7 + [0.93] * 11 + [np.nan] * 2, margin=1)
    wald, default, predicted, rest = np.split(found, [7, 14, 18])
    figures = [wald.min(), default[:4].min(), default[4:].min(), predicted.min(), *rest]
    return [n_runs, *(f"{x:.3f}" for x in figures)]


def profile_coverage(setting, rng):
    truth = np.r_[EFFECTS, setting.deviation]
    found, n_runs = repeat(
        lambda: inside(setting.fit(rng).conf_int(method="profile"), truth), 500, np.nan
    )
    return [n_runs, f"{found[:4].min():.3f}", f"{found[4]:.3f}"]


def unequal_odds_coverage(n_rows, part, rng):
    """Draw independent rows in which a binary term spreads the thresholds, or the latent law."""
    own = np.array([-0.4, 0, 0.5]) if part == "nominal" else np.array([0.4])
    cuts = CUTS + own * np.array([[0], [1]]) if part == "nominal" else np.array([CUTS] * 2)
    scales = np.exp([0, own[0] * (part == "scale")])
    chances = np.diff(special.expit((cuts[1] - 0.3) / scales[1]), prepend=0, append=1)

    def run():
        x, w = rng.normal(size=n_rows), np.arange(n_rows) % 2
        y = (0.6 * x + scales[w] * rng.logistic(size=n_rows) > cuts[w].T).sum(axis=0)
        model = regression.fit("y ~ x", {"y": y, "x": x, "w": w}, **{part: "w"})
        predicted = model.predict_interval({"x": [0.5], "w": [1]})[["low", "high"]]
        return np.r_[inside(model.conf_int(), np.r_[0.6, CUTS, own]), inside(predicted, chances)]

    found, n_runs = repeat(run, 1000, 0.93, margin=1)
    return [n_runs, f"{found[:-4].min():.3f}", f"{found[-4:].min():.3f}"]


def publish(name, header, job, settings):
    rows = zip(settings, simulate(job, settings), strict=True)
    _publish.settings(name, header, [[*setting, *figures] for setting, figures in rows])


if __name__ == "__main__":
    header = ["Setting", "Runs", "Wald coverage", "Coverage: coefficients", "Coverage: thresholds"]
    header += ["Coverage: probabilities", "Level: odds test", "Withheld"]
    publish("regression-coverage", header, coverage, [(each,) for each in SETTINGS])
    header = ["Rows", "Effects", "Runs", "Coverage: parameters", "Coverage: probabilities"]
    settings = [(n, part) for part in ("nominal", "scale") for n in (100, 400)]
    publish("regression-unequal-odds", header, unequal_odds_coverage, settings)
    header = ["Setting", "Runs", "Coverage: coefficients", "Coverage: standard deviation"]
    publish("regression-profile", header, profile_coverage, [(SETTINGS[0],)])
