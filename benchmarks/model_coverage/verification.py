"""Coverage and bias with about half the cases verified, against exact normal classes."""

import sys
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
from scipy import special

from benchmarks import _publish
from benchmarks._settings import covers, normal_surface, repeat, simulate
from ordinalstats import verification
from ordinalstats.errors import InputError

METHODS = ["full-imputation", "mean-score", "weighting", "doubly-robust"]
STEPS = [0, 0.8, 1.6]


@dataclass(frozen=True)
class Study:
    """Two like markers and a covariate rise with the class, and verification with two of those."""

    n_cases: int
    shares: tuple = (1, 1, 1)
    selection: float = 1  # The standard deviation of the log-odds of verification.
    cluster_size: int = 1
    is_known: bool = False
    odds_ratio: float = 1  # Of verification, for each class against the one below.

    @property
    def priors(self):
        return np.array(self.shares) / sum(self.shares)

    def draw(self, step, rng):
        y = rng.choice(len(self.shares), self.n_cases, p=self.priors)
        noise, cluster = rng.normal(size=(3, len(y))), np.arange(len(y)) // self.cluster_size
        if self.cluster_size > 1:
            noise = 0.3**0.5 * noise[:, cluster] + 0.7**0.5 * rng.normal(size=noise.shape)
        score, twin, age = noise + np.outer([step, step, 0.7], y)
        middle = self.priors @ np.arange(len(self.shares))
        variance = 2 + (step + 0.7) ** 2 * self.priors @ (np.arange(len(self.shares)) - middle) ** 2
        logit = self.selection * (score + age - (step + 0.7) * middle) / variance**0.5
        chance = special.expit(logit + np.log(self.odds_ratio) * (y - middle))
        options = {"cluster": cluster} if self.cluster_size > 1 else {}
        return np.where(rng.random(len(y)) < chance, y, np.nan), score, twin, age, chance, options

    def fit(self, drawn, method, **terms):
        seen, score, _, age, chance, options = drawn
        options = {**options, **terms, "covariates": {"age": age}}
        if self.is_known and method in METHODS[2:]:
            options["verification_probability"] = chance
            options["covariates"] = None if method == "weighting" else options["covariates"]
        found = verification.fit(
            seen, score, order=range(len(self.shares)), method=method, **options
        )
        return found if self.odds_ratio == 1 else found.assuming(self.odds_ratio)

    def __str__(self):
        words = [f"{self.n_cases} cases as {':'.join(map(str, self.shares))}"]
        words += ["strong selection"] * (self.selection > 1)
        words += [f"clusters of {self.cluster_size}"] * (self.cluster_size > 1)
        words += ["known chances"] * self.is_known
        words += [f"odds ratio {self.odds_ratio} assumed rightly"] * (self.odds_ratio != 1)
        return ", ".join(words)


STUDIES = [
    Study(150),
    Study(150, (1, 1)),
    Study(150, (5, 3, 2)),
    Study(150, (1,) * 5),
    Study(150, selection=1.7),
    Study(150, is_known=True),
    Study(150, cluster_size=5),
    Study(150, odds_ratio=2),
    Study(600),
    Study(600, selection=1.7),
]


def or_withheld(job, size):
    try:
        return job()
    except InputError:
        return [np.nan] * size


def coverage(study, step, rng):
    truth = normal_surface(len(study.shares), step).vus

    def run():
        drawn = study.draw(step, rng)
        held = [
            or_withheld(lambda m=m: [covers(study.fit(drawn, m).confidence_interval(), truth)], 1)[
                0
            ]
            for m in METHODS
        ]
        return [*held, np.isnan(held).any()]

    return repeat(run, 1000, [0.93] * 4 + [np.nan], margin=1)[0]


def other_coverage(study, step, rng):
    """Return the least coverage in the table of accuracy, and that of a difference."""
    n_classes = len(study.shares)
    thresholds = step * (np.arange(n_classes - 1) + 0.5) + np.linspace(-0.01, 0.01, n_classes - 1)
    below = special.ndtr(thresholds - step * np.arange(n_classes)[:, None]) * study.priors[:, None]
    is_low = np.arange(n_classes)[:, None] <= np.arange(n_classes - 1)
    tn, fn = (below * is_low).sum(axis=0), (below * ~is_low).sum(axis=0)
    fp, tp = study.priors @ is_low - tn, study.priors @ ~is_low - fn
    hit, miss = tp / (tp + fn), fp / (fp + tn)
    rates = [hit, 1 - miss, tp / (tp + fp), tn / (tn + fn), hit / miss, (1 - hit) / (1 - miss)]
    truth = np.transpose(rates).ravel()

    def held(method):
        drawn = seen, score, twin, age, _, options = study.draw(step, rng)
        table = study.fit(drawn, method).accuracy(thresholds).boundaries
        markers = {"score": score, "twin": twin}
        paired = verification.compare(seen, markers, covariates=age, method=method, **options)
        return [paired.pvalue > 0.05, *((table.low <= truth) & (truth <= table.high))]

    found = [
        repeat(partial(or_withheld, partial(held, m), len(truth) + 1), 500, 0.93, margin=1)[0]
        for m in ("mean-score", "doubly-robust")
    ]
    return [x for each in found for x in (each[1:].min(), each[0])]


def cutpoint_coverage(study, rng):
    """Return the least coverage of the best thresholds, and of the rates at those chosen."""
    step, classes = 1.2, np.arange(len(study.shares))
    best = step * (classes[1:] - 0.5)

    def run():
        chosen = study.fit(study.draw(step, rng), "doubly-robust").cutpoints()
        again = chosen.bootstrap(n_resamples=199, rng=rng)
        edges = np.r_[-np.inf, chosen.thresholds, np.inf]
        rates = special.ndtr(edges[1:] - step * classes) - special.ndtr(edges[:-1] - step * classes)
        low, high = np.vstack([again.threshold_intervals, again.fraction_intervals]).T
        return (low <= np.r_[best, rates]) & (np.r_[best, rates] <= high)

    found = repeat(partial(or_withheld, run, 2 * len(classes) - 1), 400, 0.93, margin=1)[0]
    return [found[: len(best)].min(), found[len(best) :].min()]


def bias(wrong, rng):
    """Leave age out of the wrong models."""
    study, truth = Study(1000), normal_surface(3, 0.8).vus

    def run():
        drawn, errors = study.draw(0.8, rng), []
        for method in METHODS:
            used = {"class": method != "weighting", "verification": method in METHODS[2:]}
            terms = {f"{model}_terms": "score" for model in wrong if used[model]}
            found = study.fit(drawn, method, **terms)
            errors.append(found.estimate - truth)
        held = covers(found.confidence_interval(), truth)
        return [found.complete_case.estimate - truth, *errors, held]

    return repeat(run, 1000, np.nan)[0]


def publish(name, header, job, studies):
    found = simulate(job, list(product(studies, STEPS)))
    found = np.reshape(found, (len(studies), len(STEPS), -1))
    worst = np.where(np.array(header) == "Withheld", found.max(axis=1), found.min(axis=1))
    rows = [[s, *(f"{x:.3f}" for x in row)] for s, row in zip(studies, worst, strict=True)]
    _publish.settings(name, ["Study", *header], rows)


if __name__ == "__main__":
    names = ["full imputation", "mean score", "weighting", "doubly robust"]
    if "--others" not in sys.argv:
        header = [f"Coverage: {name}" for name in names]
        publish("verification-coverage", [*header, "Withheld"], coverage, STUDIES)
    wrong = [(), ("class",), ("verification",), ("class", "verification")]
    rows = [
        [" and ".join(models) or "neither", *(f"{x:+.3f}" for x in found[:-1]), f"{found[-1]:.3f}"]
        for models, found in zip(wrong, simulate(bias, [(each,) for each in wrong]), strict=True)
    ]
    header = ["Wrong model", *(f"Bias: {name}" for name in ["verified alone", *names])]
    header += ["Coverage: doubly robust"]
    _publish.settings("verification-bias", header, rows)
    some = [STUDIES[i] for i in (0, 2, 4, 6)]
    header = [
        f"Coverage: {what}, {m}"
        for m in ("mean score", "doubly robust")
        for what in ("table", "difference")
    ]
    publish("verification-other-coverage", header, other_coverage, some)
    found = simulate(cutpoint_coverage, [(study,) for study in some])
    rows = [[s, *(f"{x:.3f}" for x in row)] for s, row in zip(some, found, strict=True)]
    header = ["Study", "Coverage: thresholds", "Coverage: fractions"]
    _publish.settings("verification-cutpoints", header, rows)
