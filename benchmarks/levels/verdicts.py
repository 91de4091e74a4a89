"""How often each sentence that opens a page is wrong, judged from the words themselves."""

import re
import sys
from dataclasses import replace
from itertools import product
from types import SimpleNamespace

import numpy as np
import pandas as pd
from scipy import special

from benchmarks import _publish
from benchmarks._settings import normal_surface, simulate
from ordinalstats import ReplicateWeights
from ordinalstats._inputs import as_predictions
from ordinalstats.design._api import cohort_design
from ordinalstats.report._blocks import Cautions, Text
from ordinalstats.report._choices import Choices
from ordinalstats.report._data import StudyData
from ordinalstats.report._inference import BOTH
from ordinalstats.report._study import Study
from ordinalstats.report._summary import summarise
from ordinalstats.report.sections._margins import Margins
from ordinalstats.report.sections._screening import Screening
from ordinalstats.report.sections._validation import Validation
from ordinalstats.report.sections.design._covariates import _Adjustment
from ordinalstats.report.sections.design._readers import Readers
from ordinalstats.report.sections.design._subgroups import Subgroups
from ordinalstats.report.sections.ranking._combination import _adding
from ordinalstats.report.sections.ranking._combination_fit import _complete_rows, _Regression
from ordinalstats.report.sections.ranking._comparisons import Comparisons
from ordinalstats.report.sections.ranking._ranking import Ranking
from ordinalstats.validation._calibration import Calibration
from ordinalstats.validation._joint_test import joint_test

RUNS, CHOICES = 1000, Choices(n_resamples=199)
# Each with the level that the page or the manual states for it. Power has none.
VERDICTS = {
    "A calibrated model needs recalibrating": 0.05,
    "A worthless model beats chance": 0.025,
    "A worthless model beats treating all and none, at one boundary": 0.05,
    "A range of useful risks holds a useless one": 0.05,
    "The fault that could be missed is understated": 0.025,
    "A fault is named that the model lacks": 0.05,
    "Power: a slope of 0.7 needs recalibrating": None,
    "Power: a calibrated model beats treating all and none": None,
    "A listed hit is noise, or has the wrong direction": 0.05,
    "Power: a falling marker is listed as falling": None,
    "Some useless marker differs from chance": 0.05,
    "Some useless marker runs against the classes": 0.025,
    "Some useless marker fails the order test": 0.05,
    "The best of equal markers is better than another": 0.05,
    "A marker at the margin is non-inferior": 0.025,
    "The best marker differs between equal groups": 0.05,
    "Another marker differs between equal groups": 0.05,
    "The VUS changes with a covariate that shifts all classes alike": 0.05,
    "Some useless predictor adds to the others": 0.05,
    "The best of equal tests is better than another": 0.05,
    "A test at the margin is non-inferior": 0.025,
}
NAMES = list(VERDICTS)
MODELS = [  # Classes, cases, the share above the top boundary, and the design.
    (2, 100, 0.4, "plain"),
    (2, 1000, 0.05, "plain"),
    (3, 150, 0.3, "plain"),
    (3, 1000, 0.3, "plain"),
    (5, 400, 0.15, "plain"),
    (3, 600, 0.3, "40 clusters"),
    (3, 400, 0.3, "weights"),
]
STUDIES = [  # Classes, cases, and the design.
    (2, 60, "plain"),
    (3, 150, "plain"),
    (4, 200, "five grades"),
    (3, 360, "30 clusters"),
    (3, 360, "30 replicates"),
    (3, 400, "unverified"),
]


def words(section):
    texts = []
    for block in section.answer():
        texts += [block.lead, block.text] if isinstance(block, Text) else []
        texts += block.texts if isinstance(block, Cautions) else []
    return " ".join(texts)


def noise(n, clusters, rng):
    """Return standard normal values, of which a third of the variance is their cluster's."""
    if clusters is None:
        return rng.normal(size=n)
    return (rng.normal(size=clusters.max() + 1)[clusters] + 2**0.5 * rng.normal(size=n)) / 3**0.5


def cuts_for(n_classes, top):
    low, high = 0.8 * special.logit(top), -1.2 * special.logit(top)
    return np.array([high]) if n_classes == 2 else np.linspace(low, high, n_classes - 1)


def draw_cases(cuts, n, clusters, rng):
    """Return the true log-odds at each boundary, and the classes."""
    log_odds = 1.2 * noise(n, clusters, rng)[:, None] - cuts
    uniform = special.ndtr(noise(n, clusters, rng))
    return log_odds, (uniform[:, None] < special.expit(log_odds)).sum(axis=1)


def calibration_alone(n_classes, n, top, rng):
    """Repeat one verdict's test ten times as often, which is quick without the rest of the page."""
    pvalues = []
    for _ in range(10 * RUNS):
        log_odds, y = draw_cases(cuts_for(n_classes, top), n, None, rng)
        chances = -np.diff(special.expit(log_odds), prepend=1, append=0)
        given = as_predictions(y, chances, order=range(n_classes), nan_policy="raise")
        cohort = cohort_design(given.cases)
        pvalues += [joint_test([Calibration(given, cohort, k) for k in range(1, n_classes)]).pvalue]
    return {NAMES[0]: float(np.mean(np.array(pvalues) <= 0.05))}


def validation(n_classes, n, top, design, rng):
    cuts = cuts_for(n_classes, top)
    clusters = np.arange(n) % 40 if design == "40 clusters" else None
    population = 1.2 * special.ndtri((np.arange(4000) + 0.5) / 4000)[:, None] - cuts

    def page(log_odds):
        chances = -np.diff(special.expit(log_odds), prepend=1, append=0)
        markers = {f"p{k}": chances[:, k] for k in range(n_classes)}
        data = StudyData(
            label="y", labels=y, markers=markers, order=range(n_classes), design=sampling
        )
        section = Validation(data, 0.95, "auto")
        return words(section), section._benefits[n_classes - 1].ranges

    def holds_a_useless_risk(ranges):
        true, said = special.expit(population[:, -1]), special.expit(population[:, -1] + 0.8)
        for risk in (risk for ends in ranges for risk in np.linspace(*ends, 20)):
            gains = true - (1 - true) * risk / (1 - risk)
            if min(gains @ (said >= risk), -gains @ (said < risk)) <= 0:
                return True
        return False

    outcomes = []
    for _ in range(RUNS):
        log_odds, y = draw_cases(cuts, n, clusters, rng)
        sampling = {"cluster": clusters} if design == "40 clusters" else {}
        sampling |= {"sample_weight": rng.lognormal(0, 0.5, n)} if design == "weights" else {}
        (sound, useful), (extreme, _) = page(log_odds), page(log_odds / 0.7)
        worthless, claimed = page(0.3 * rng.normal(size=(n, 1)) - 0.8 * cuts)
        high, ranges = page(log_odds + 0.8)
        error = np.abs(special.expit(population / 0.7) - special.expit(population)).mean(0).max()
        most = re.search(r"as much as ([\d.]+) on", extreme)
        outcomes.append(
            [
                "need recalibrating" in sound,
                "does better than chance" in worthless,
                bool(claimed),
                holds_a_useless_risk(ranges),
                bool(most) and float(most[1]) < error,
                bool(re.search("too (low|extreme|cautious)", high)),
                "need recalibrating" in extreme,
                bool(useful),
            ]
        )
    return dict(zip(NAMES[:8], np.mean(outcomes, axis=0).tolist(), strict=True))


def screening(n_classes, n, rng):
    y, signs = np.arange(n) % n_classes, np.repeat([1, -1, 0], [10, 10, 180])
    truth = dict(enumerate(np.array(["", "rises", "falls"])[signs]))
    outcomes = []
    for _ in range(RUNS):
        markers = dict(enumerate(rng.normal(np.outer(signs, 2 * y / n_classes))))
        section = Screening(StudyData(label="y", labels=y, markers=markers), 200, rng=0)
        hits = {row["name"]: row["finding"] for row in section.listed if row["finding"]}
        wrong = [not truth[k] or x not in (truth[k], "unclear") for k, x in hits.items()]
        found = [hits.get(k) == "falls" for k in range(10, 20)]
        outcomes.append([sum(wrong) / max(len(wrong), 1), np.mean(found)])
    return dict(zip(NAMES[8:10], np.mean(outcomes, axis=0).tolist(), strict=True))


def study_of(steps, n_classes, n, design, rng):
    """Return a study whose markers have classes these many standard deviations apart."""
    y, age = np.arange(n) % n_classes, rng.normal(size=n)
    clusters = np.arange(n) // n_classes % 30 if design.startswith("30") else None
    markers = {
        f"m{j}": step * y + 0.4 * age + 0.84**0.5 * noise(n, clusters, rng)
        for j, step in enumerate(steps)
    }
    sampling = {"cluster": clusters} if design == "30 clusters" else {}
    if design == "five grades":
        markers = {name: np.digitize(x, [-0.5, 0.5, 1.5, 2.5]) for name, x in markers.items()}
    if design == "30 replicates":
        replicates = (clusters[:, None] != np.arange(30)) * 30 / 29
        sampling["sample_weight"] = ReplicateWeights(np.ones(n), replicates, scale=29 / 30)
    if design == "unverified":
        y = np.where(rng.logistic(size=n) < 0.5 + 0.7 * markers["m0"], y, np.nan)
    data = StudyData(
        label="y",
        labels=y,
        markers=markers,
        design=sampling,
        groups={"sex": rng.integers(0, 2, n)},
        covariates={"age": age},
        has_unverified=design == "unverified",
    )
    choices = replace(CHOICES, seed=int(rng.integers(2**31)))  # Else all runs share permutations.
    return Study(data, choices, {x.name: x for x in summarise(data, 0.95, "auto")})


def report(n_classes, n, design, rng):
    margin = normal_surface(n_classes, 1.2).vus - normal_surface(n_classes, 0.8).vus
    outcomes = []
    for _ in range(RUNS):
        useless = study_of([0] * 4, n_classes, n, design, rng)
        equal = study_of([1] * 3, n_classes, n, design, rng)
        ranking, groups = words(Ranking(useless)), words(Subgroups(equal))
        differing = set(re.findall(r"of (m\d) differs by", groups))
        found = [
            "none is shown to do better than chance." not in ranking,
            "against the class" in ranking,
            bool(re.search("order test fails|moves the wrong way", ranking)),
            "shown to be better" in words(Comparisons(equal)),
            np.nan,
            equal.ranked[0] in differing,
            bool(differing - {equal.ranked[0]}),
            np.nan,
            np.nan,
        ]
        if design != "five grades":  # The true VUS of a grade is another, and it is not adjusted.
            apart = study_of([1.2, 0.8], n_classes, n, design, rng)
            said = words(Margins(Comparisons(apart).by_method, apart.ranked, margin, "auto"))
            found[4] = "m1 is shown to be non-inferior to m0" in said
            # One resample has the cut-points left out, which are slow and play no part here.
            quick = replace(equal, choices=Choices(n_resamples=1))
            found[7] = "changes with" in _Adjustment(quick, quick.ranked[0]).verdicts()
        if design not in ("unverified", "30 replicates"):
            fit = _Regression(useless, *_complete_rows(useless)[:3], [])
            rows = [{"name": name, **test} for name, test in fit.tests.items()]
            found[8] = "none is" not in _adding(SimpleNamespace(additions=rows))
        outcomes.append(found)
    return dict(zip(NAMES[10:19], np.mean(outcomes, axis=0).tolist(), strict=True))


def readers(n_classes, n_readers, n_tests, rng):
    reader, test, case = np.array(list(product(range(n_readers), range(n_tests), range(120)))).T
    y, outcomes = case % n_classes, []
    skills = 0.15 * special.ndtri((np.arange(21) + 0.5) / 21)
    means = [np.mean([normal_surface(n_classes, x + s).vus for s in skills]) for x in (1.2, 0.9)]

    def section(gap):
        skill = rng.choice(skills, (n_readers, n_tests))[reader, test]
        errors = (rng.normal(size=120)[case] + rng.normal(size=len(case))) / 2**0.5
        data = StudyData(
            label="y",
            labels=y,
            markers={"rating": (1.2 - gap * (test == 1) + skill) * y + errors},
            readings={"reader": reader, "case": case, "test": test},
        )
        return Readers(data, CHOICES)

    for _ in range(RUNS):
        apart = section(0.3)
        said = words(
            Margins(
                dict.fromkeys(BOTH, apart.comparison), apart.ranked, means[0] - means[1], "auto"
            )
        )
        is_better = "shown to be better" in words(section(0))
        outcomes.append(
            [is_better, bool(re.search(r"\b1 (and . )?(is|are) shown to be non-inferior", said))]
        )
    return dict(zip(NAMES[19:], np.mean(outcomes, axis=0).tolist(), strict=True))


PAGES = {
    "validate": (validation, MODELS, "{} classes, {} cases, about {:.0%} in the highest, {}"),
    "recheck": (calibration_alone, [(5, 400, 0.15)], "{} classes, {} cases, 10,000 runs"),
    "screen": (screening, [(2, 60), (3, 90), (5, 150)], "{} classes, {} cases, 200 markers"),
    "report": (report, STUDIES, "{} classes, {} cases, {}"),
    "readers": (
        readers,
        [(2, 5, 2), (3, 8, 2), (2, 5, 3)],
        "{} classes, 120 cases, {} readers, {} tests",
    ),
}

if __name__ == "__main__":
    for page in [name for name in PAGES if name in sys.argv] or PAGES:
        job, settings, text = PAGES[page]
        found = pd.DataFrame(simulate(job, settings), [text.format(*x) for x in settings])
        rows = []
        for (verdict, setting), rate in found.T.stack().dropna().items():
            level = VERDICTS[verdict]
            is_over = level and rate > level + 2 * (level * (1 - level) / RUNS) ** 0.5
            rows.append([verdict, setting, level or "-", f"{rate:.3f}", "Rate" * bool(is_over)])
        header = ["Verdict", "Setting", "Stated level", "Rate", "Missed"]
        _publish.settings(f"verdicts-{page}", header, rows)
