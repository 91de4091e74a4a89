"""Putting the questions to any result, and tabulating how its intervals and tests did."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import special

from benchmarks import _publish
from ordinalstats.errors import InputError, OrdinalStatsWarning

Z = special.ndtri(0.975)
RESAMPLES = 199
KINDS = {
    "Sensitivity, specificity": ["sensitivity", "specificity"],
    "Predictive values": ["ppv", "npv"],
    "Likelihood ratios": ["lr_positive", "lr_negative"],
    "Overall measures": ["accuracy", "mean_absolute_error", "weighted_kappa"],
}
KIND_OF = {measure: kind for kind, measures in KINDS.items() for measure in measures}


class Setting(NamedTuple):
    """``run(rng)`` yields the intervals and tests of one sample."""

    study: str
    run: Callable
    n_runs: int


class Interval(NamedTuple):
    kind: str  # The row of the table, which may stand for several measures.
    measure: str
    truth: float
    estimate: float
    low: float
    high: float
    wald_low: float
    wald_high: float


class Test(NamedTuple):
    kind: str
    is_null: bool
    pvalue: float
    standard_pvalue: float


def interval(kind, measure, truth, row, span=(0, 1)):
    """Record a row of a table, or an `Estimate`, beside Wald's interval within ``span``."""
    limits = row if hasattr(row, "low") else row.confidence_interval()
    wald = np.clip(row.estimate + Z * np.array([-1, 1]) * (row.standard_error or 0), *span)
    return Interval(kind, measure, truth, row.estimate, limits.low, limits.high, *wald)


def ratio_interval(kind, measure, truth, row):
    """Take Wald's interval of the logarithm. Map r to r / (1 + r), so that widths are finite."""
    with np.errstate(all="ignore"):
        factor = np.exp(np.nan_to_num(Z * np.divide(row.standard_error, row.estimate)))
        wald = [row.estimate / factor, row.estimate * factor]
        mapped = 1 - 1 / (1 + np.array([truth, row.estimate, row.low, row.high, *wald]))
    return Interval(kind, measure, *mapped)


def wald_test(kind, is_null, comparison):
    """Record the test of two estimates, beside Wald's from the same standard error."""
    pair = comparison.pairs.iloc[0]
    with np.errstate(all="ignore"):
        deviate = np.abs(np.divide(pair.difference, pair.standard_error))
    return Test(kind, is_null, comparison.pvalue, 2 * special.ndtr(-deviate))


def ranking(result, truth, fixed_sizes=None):
    """Yield the measures of ranking. The C-index may take the sizes of the classes as given."""
    yield interval("VUS", "", truth.vus(), result)
    for j, k in [(0, 1), (1, 2)]:
        yield interval("AUCs, C-index", f"AUC {j}, {k}", truth.auc(j, k), result.auc(j, k))
    yield interval("AUCs, C-index", "mean", truth.mean_auc([1] * 3), result.mean_pairwise_auc())
    sizes = truth.prevalences if fixed_sizes is None else fixed_sizes
    yield interval("AUCs, C-index", "C-index", truth.mean_auc(sizes), result.concordance())
    part = result.partial_auc(0, 1, min_specificity=0.8)
    yield interval("Partial measures", "AUC", truth.auc(0, 1, 0.8), part, (0, 0.2))
    part = result.partial_vus(0.5, 0.5)
    yield interval("Partial measures", "VUS", truth.vus(0.5, 0.5), part, (0, 0.25))


def accuracy(table, truths):
    """Yield every row of an accuracy table."""
    for row in table.to_frame().rename(columns={"class": "label"}).itertuples():
        key = row.table, None if row.table == "overall" else int(row.label), row.measure
        kind, name = KIND_OF[row.measure], " ".join(map(str, key))
        if kind == "Likelihood ratios":
            yield ratio_interval(kind, name, truths[key], row)
        else:
            span = (-1, 2) if kind == "Overall measures" else (0, 1)
            yield interval(kind, name, truths[key], row, span)


def cutpoints(result, truth, rng, to_grid=np.asarray):
    """Yield the best thresholds, and the true class fractions of those that were chosen."""
    chosen = result.cutpoints()
    rows = list(chosen.bootstrap(n_resamples=RESAMPLES, rng=rng).to_frame().itertuples())
    with np.errstate(all="ignore"):
        fractions = np.diag(truth.rates(to_grid(chosen.thresholds)))
        for j, (row, best) in enumerate(zip(rows, truth.best_thresholds(), strict=False)):
            found = interval("Thresholds", str(j), best, row, (-np.inf, np.inf))
            yield Interval(*found[:3], *to_grid(found[3:]))
    for k, row in enumerate(rows[-len(fractions) :]):
        yield interval("True class fractions", str(k), fractions[k], row)


def subgroups(found, truths):
    """Yield each group's VUS, their mean at the sample's shares, and the test."""
    if len(set(truths)) == 1:
        for group, each in found.estimates.items():
            yield interval("VUS by group", str(group), truths[group], each)
    pooled = sum(share * truths[group] for group, share in found.shares.items())
    yield interval("VUS within groups", f"{len(set(truths))} value(s)", pooled, found.pooled)
    yield wald_test("Groups differ", len(set(truths)) == 1, found.comparison)


def one_run(setting, number):
    """Return what a run yields up to any refusal. It has its own seed, so it can be replayed."""
    found = []
    with warnings.catch_warnings(), suppress(InputError):
        warnings.simplefilter("ignore", OrdinalStatsWarning)
        found.extend(setting.run(np.random.default_rng([crc32(setting.study.encode()), number])))
    return found


def all_runs(setting):
    runs = Parallel(n_jobs=-1)(delayed(one_run)(setting, i) for i in range(setting.n_runs))
    return [each for run in runs for each in run]


def by_measure(found, n_runs):
    """Return each measure's figures. An interval with a missing or infinite limit is withheld."""
    rows = pd.DataFrame([x for x in found if isinstance(x, Interval)], columns=Interval._fields)
    rows = rows[np.isfinite(rows[["estimate", "low", "high"]].astype(float)).all(axis=1)]
    rows = rows.assign(
        coverage=(rows.low <= rows.truth) & (rows.truth <= rows.high),
        wald=~((rows.truth < rows.wald_low) | (rows.wald_high < rows.truth)),
        width=rows.high - rows.low,
        wald_width=(rows.wald_high - rows.wald_low).replace(np.inf, np.nan),
        bias=rows.estimate - rows.truth,
        error=(rows.estimate - rows.truth).abs(),
    ).groupby(["kind", "measure"], sort=False)
    return (
        rows[["coverage", "wald", "width", "wald_width", "bias"]]
        .mean()
        .assign(calibrated=2 * rows.error.quantile(0.95), withheld=1 - rows.size() / n_runs)
    )


def interval_rows(setting, found):
    for kind, own in by_measure(found, setting.n_runs).groupby("kind", sort=False):
        covered = [f"{own.coverage.min():.3f}", f"{own.coverage.mean():.3f}"]
        ratios = [f"{(own.width / other).mean():.2f}" for other in (own.wald_width, own.calibrated)]
        figures = [f"{own.wald.min():.3f}", f"{own.width.mean():.3f}", *ratios]
        yield [kind, *covered, *figures, f"{own.withheld.max():.3f}"]


def test_rows(setting, found):
    tests = pd.DataFrame([x for x in found if isinstance(x, Test)], columns=Test._fields)
    for kind, own in tests.dropna(subset="pvalue").groupby("kind", sort=False):
        sides = [own[own.is_null], own[~own.is_null]]
        rates = [(x[p] < 0.05).mean() for x in sides for p in ("pvalue", "standard_pvalue")]
        withheld = 1 - min(len(x) for x in sides if len(x)) / setting.n_runs
        yield [kind, *("-" if np.isnan(x) else f"{x:.3f}" for x in [*rates, withheld])]


def publish(name, settings):
    """Run the settings. Publish a table of their intervals, and one of any tests."""
    found = [all_runs(setting) for setting in settings]
    widths = ["Mean width", "Width ratio", "Width over calibrated"]
    for table, rows_of, header in [
        (name, interval_rows, ["Coverage", "Mean coverage", "Wald coverage", *widths]),
        (f"{name}-tests", test_rows, ["Level", "Wald level", "Power", "Wald power"]),
    ]:
        rows = [
            [setting.study, setting.n_runs, *row]
            for setting, own in zip(settings, found, strict=True)
            for row in rows_of(setting, own)
        ]
        if rows:
            _publish.settings(table, ["Study", "Runs", "Question", *header, "Withheld"], rows)
    return found
