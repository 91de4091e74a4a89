"""The measures of an accuracy table, paired sensitivities, thresholds and bands."""

from functools import partial

import numpy as np
from scipy import special, stats

import ordinalstats as ost
from benchmarks._designs import Clustered, Cohort, Independent, Weighted, class_shares
from benchmarks._questions import RESAMPLES, Interval, Setting, Z
from benchmarks.standard._tables import interval, test
from benchmarks.standard.ranking import Study, step_of, true_surface
from ordinalstats._inputs import as_sample
from ordinalstats.questions.accuracy._counted import calls_of
from ordinalstats.questions.accuracy._measures import overall_measures, two_class_measures
from ordinalstats.roc._api import ThresholdRule
from ordinalstats.sources._api import SampleSource

KINDS = {
    "sensitivity": "Sensitivity, specificity",
    "specificity": "Sensitivity, specificity",
    "ppv": "Predictive values",
    "npv": "Predictive values",
    "lr_positive": "Likelihood ratios",
    "lr_negative": "Likelihood ratios",
    "accuracy": "Accuracy",
    "mean_absolute_error": "Mean absolute error",
    "weighted_kappa": "Kappa",
}
NORMAL, HEAVY = stats.norm(), stats.t(2, scale=0.6)
MARKERS = [(NORMAL, 0), (NORMAL, 1.5), (NORMAL, 3), (NORMAL, 5), (HEAVY, 3)]


def true_values(rates, shares):
    """Return the measures, with the highest class as positive, straight from their definitions."""
    joint, k = shares[:, None] * rates, np.arange(len(shares))
    tp, fn, fp, tn = (
        joint[-1, -1],
        joint[-1, :-1].sum(),
        joint[:-1, -1].sum(),
        joint[:-1, :-1].sum(),
    )
    distances = abs(k - k[:, None])
    kappa = 1 - (joint * distances**2).sum() / (shares @ distances**2 @ joint.sum(axis=0))
    with np.errstate(all="ignore"):
        sensitivity, specificity = tp / (tp + fn), tn / (tn + fp)
        values = [sensitivity, specificity, tp / (tp + fp), tn / (tn + fn)]
        values += [sensitivity / (fp / (tn + fp)), fn / (tp + fn) / specificity]
    return dict(
        zip(KINDS, [*values, np.trace(joint), (joint * distances).sum(), kappa], strict=True)
    )


def rates_of(law, step, cuts):
    return np.diff(law.cdf(np.r_[-np.inf, cuts, np.inf] - step * np.arange(len(cuts) + 1)[:, None]))


def recorded(fits, truths, case=""):
    """Record both intervals of each row. Map a ratio r to r / (1 + r), to keep widths finite."""
    for measure, fit in fits.items():
        other = fit.standard_limits(Z) if fit.standard_limits else [fit.value] * 2
        figures = np.array([truths[measure], fit.value, *fit.default_limits(Z), *other])
        figures = 1 - 1 / (1 + figures) if fit.is_ratio else figures
        if not np.isnan(figures[0]):
            yield Interval(KINDS[measure], f"{measure} {case}", *figures.round(12))


def measures(y, x, cuts, given, truths, case=""):
    """Record the rows of `ost.accuracy` for the highest class and overall, and skip the others."""
    sample = as_sample(y, x, order=None, direction="increasing", nan_policy="raise", **given)
    calls = calls_of(SampleSource.of(sample), ThresholdRule.chosen(cuts, sample.scale, np.sort(x)))
    is_highest = np.arange(len(cuts) + 1) == len(cuts)
    fits = two_class_measures(calls, is_highest, is_highest, None)
    yield from recorded(fits | overall_measures(calls, "quadratic"), truths, case)


def midway(n_classes, step):
    return step * (np.arange(1, n_classes) - 0.5)


class Ordinary(Study):
    """The studies of the measures of ranking, put to other questions."""

    def __str__(self):
        return super().__str__().replace(f" and {self.aucs[0]}", "")

    def marker(self, rng):
        (y, noise, given), step = self.draw(rng), step_of(self.aucs[0])
        return y, step * y + noise[0], given, step

    def table(self, rng):
        """Draw the classes at random, as the standard errors of the overall measures assume."""
        (y, noise, given), step = self.draw(rng), step_of(self.aucs[0])
        y, cuts = rng.integers(self.n_classes, size=len(y)), midway(self.n_classes, step)
        truths = true_values(rates_of(NORMAL, step, cuts), np.ones(self.n_classes) / self.n_classes)
        yield from measures(y, step * y + noise[0], cuts, given, truths)

    def paired(self, rng):
        """Take ``aucs`` as the sensitivities of two markers."""
        (y, noise, given), (one, other) = self.draw(rng), special.ndtri(self.aucs)
        first, second, equal = (
            ost.accuracy(y, shift * (2 * y - 1) + own, 0, **given).estimate("sensitivity")
            for shift, own in [(one, noise[0]), (other, noise[1]), (one, noise[1])]
        )
        for rival in (second, equal):
            gap = ost.compare_paired({"a": first, "b": rival}).difference("a", "b")
            yield test("Paired sensitivities", rival is equal, gap, 0)
            if rival is second:
                yield interval("Paired sensitivities", self.aucs[0] - self.aucs[1], gap)

    def resampled(self, rng):
        y, x, given, step = self.marker(rng)
        options = {"n_resamples": RESAMPLES, "rng": int(rng.integers(2**32))}
        chosen = ost.cutpoints(y, x, **given)
        own, other = (chosen.bootstrap(intervals=name, **options) for name in ("auto", "standard"))
        for j, best in enumerate(midway(self.n_classes, step)):
            limits = *own.threshold_intervals[j], *other.threshold_intervals[j]
            yield Interval("Thresholds", str(j), best, chosen.thresholds[j], *limits)
        # A band is recorded as an interval of its mean margin, which holds 0 if it held the curves.
        limits = []
        for name in ("bootstrap", "standard"):
            bands = ost.curve_bands(y, x, method=name, **options, **given)
            start = 1.0 - bands.contains(true_surface(self.n_classes, step))
            limits += [start, start + bands.margins.mean()]
        yield Interval("Bands", "", 0, 0, *limits)


def hard(design, rng):
    y, (noise,), given = design.draw(rng)
    n_classes = design.n_classes
    for case, (law, step) in enumerate(MARKERS):
        cuts = (
            midway(n_classes, step) if step else special.ndtri(np.arange(1, n_classes) / n_classes)
        )
        x = step * y + (noise if law is NORMAL else law.ppf(special.ndtr(noise)))
        truths = true_values(rates_of(law, step, cuts), class_shares(design))
        yield from measures(y, x, cuts, given, truths, case)


def two_phase(rng):
    """Of a cohort of 1000 with a prevalence of 10%, sample one in ten of the scores below 1."""
    y, noise = (rng.random(1000) < 0.1).astype(int), rng.normal(size=1000)
    for auc, cut in [(0.75, 1), (0.92, 0.5), (0.92, 1), (0.92, 1.5), (0.97, 1)]:
        x, cuts = step_of(auc) * y + noise, np.array([cut], float)
        chances = np.where(x > 1, 1, 0.1)
        kept, rates = rng.random(1000) < chances, rates_of(NORMAL, step_of(auc), cuts)
        given, truths = (
            {"sample_weight": 1 / chances[kept]},
            true_values(rates, np.array([0.9, 0.1])),
        )
        yield from measures(y[kept], x[kept], cuts, given, truths, (auc, cut))


def gross_errors(size, rng):
    """Let 2% of the cases score as a class drawn at random would."""
    y, cuts = rng.integers(5, size=5 * size), midway(5, 3)
    x = rng.normal(3 * np.where(rng.random(len(y)) < 0.02, rng.integers(5, size=len(y)), y))
    rates = rates_of(NORMAL, 3, cuts)
    truths = true_values(0.98 * rates + 0.02 * rates.mean(axis=0), np.full(5, 0.2))
    yield from (
        x for x in measures(y, x, cuts, {}, truths) if x.kind in ("Mean absolute error", "Kappa")
    )


def chosen(design, criterion, rng):
    """The truth is the population's value at the thresholds that this sample chose."""
    (y, (noise,), given), top = design.draw(rng), design.n_classes - 1
    floors = {"at_least": {top: 0.9}} if criterion == "constrained" else {}
    for step in (0.5, 3):
        found = ost.cutpoints(y, step * y + noise, criterion=criterion, **floors, **given)
        tables = found.accuracy(n_resamples=RESAMPLES, rng=rng)._estimates
        fits = {name: fit for (k, name), fit in tables["boundaries"].fits.items() if k == top}
        truths = true_values(rates_of(NORMAL, step, found.thresholds), class_shares(design))
        yield from recorded(fits | tables["overall"].fits, truths, step)


STUDIES = [
    Ordinary(2, 50, (0.9, 0.9)),
    Ordinary(3, 200, (0.8, 0.8)),
    Ordinary(5, 50, (0.9, 0.9)),
    Ordinary(2, 50, (0.9, 0.9), 0.8),
    Ordinary(3, 100, (0.8, 0.8), 0.8),
    Ordinary(2, 50, (0.9, 0.9), n_clusters=20),
    Ordinary(5, 50, (0.9, 0.9), n_clusters=20),
    Ordinary(3, 200, (0.8, 0.8), 0.5, 20, is_uneven=True),
]
PAIRS = [
    Ordinary(2, 50, (0.9, 0.7)),
    Ordinary(2, 200, (0.9, 0.8), 0.8),
    Ordinary(2, 200, (0.85, 0.75), n_clusters=20),
]
HARD = [
    Cohort((20, 20)),
    Independent((20, 20)),
    Cohort((400, 20)),
    Cohort((300, 300)),
    Cohort((20, 20, 20)),
    Cohort((200, 60, 20)),
    Cohort((20,) * 5),
    Clustered("equal", 30, 0.5),
    Clustered("unequal", 60, 0.5, within_classes=True),
    Weighted(100, 1, 0.7),
]
BORDERLINE = [HARD[2], HARD[8]]  # They get more runs.
CHOSEN = [
    (Cohort((20, 20)), "youden"),
    (Cohort((200, 20)), "constrained"),
    (Cohort((20, 20, 20)), "youden"),
    (Cohort((100,) * 3), "constrained"),
    (Clustered("equal", 30, 0.5), "youden"),
]
FEW = [
    Ordinary(2, 20, (0.8, 0.5)),
    Ordinary(2, 50, (0.98, 0.95)),
    Ordinary(2, 40, (0.97, 0.88), 1),
    Ordinary(2, 60, (0.97, 0.88), 0, 12, True),
]
TABLES = {
    "accuracy-ordinary": [Setting(str(study), study.table, 1000) for study in STUDIES],
    "paired-hard": [
        Setting(str(study).replace("AUC", "sensitivities"), study.paired, 1000) for study in FEW
    ],
    "paired-ordinary": [
        Setting(str(study).replace("AUC", "sensitivities"), study.paired, 1000) for study in PAIRS
    ],
    "resampled-ordinary": [
        Setting(str(study), study.resampled, 200)
        for study in STUDIES
        if study.size < 200 or study.spread
    ],
    "accuracy-hard": [
        *(
            Setting(str(design), partial(hard, design), 1000 if design in BORDERLINE else 500)
            for design in HARD
        ),
        Setting("Two phases", two_phase, 500),
        *(
            Setting(f"5 classes of {n}, gross errors", partial(gross_errors, n), 500)
            for n in (20, 50)
        ),
    ],
    "chosen-hard": [Setting(f"{d}, {name}", partial(chosen, d, name), 200) for d, name in CHOSEN],
}
