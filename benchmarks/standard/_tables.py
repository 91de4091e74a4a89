"""Recording both methods in each run, and tabulating them. A family lists its ``TABLES``."""

import numpy as np
import pandas as pd

from benchmarks import _publish
from benchmarks._publish import LEAST_COVERAGE, MOST_LEVEL
from benchmarks._questions import Interval, Test, all_runs, by_measure

MOST_WIDTH, MOST_POWER_LOST, COVERS = 1.15, 0.1, 0.94


def interval(kind, truth, estimate, measure=""):
    """Record an `Estimate`'s two intervals. Where the standard one has no width, it is a point."""
    own, other = (estimate.confidence_interval(method=name) for name in ("auto", "standard"))
    limits = (other.low, other.high) if other.method == "standard" else [estimate.estimate] * 2
    return Interval(kind, measure, truth, estimate.estimate, own.low, own.high, *limits)


def test(kind, is_null, estimate, null):
    """Record an `Estimate`'s two tests of a value."""
    pvalues = (estimate.pvalue_against(null, method=name) for name in ("auto", "standard"))
    return Test(kind, is_null, *pvalues)


def publish(name, settings):
    """Publish a row for each kind of estimate in each setting, with its intervals and tests.

    The last column names the figures that miss their targets. The targets for width and power hold
    in the tables whose names end in "ordinary", wherever the standard interval covers.
    """
    rows = []
    for setting in settings:
        found = all_runs(setting)
        tests = pd.DataFrame([x for x in found if isinstance(x, Test)], columns=Test._fields)
        has_intervals = len(tests) < len(found)
        intervals = (
            dict(list(by_measure(found, setting.n_runs).groupby("kind"))) if has_intervals else {}
        )
        for kind in dict.fromkeys(x.kind for x in found):
            cells = _cells(
                intervals.get(kind), tests[tests.kind == kind], name.endswith("ordinary")
            )
            rows.append([setting.study, setting.n_runs, kind, *cells])
    figures = ["Coverage", "Standard coverage", "Width ratio"]
    figures += ["Level", "Standard level", "Power", "Standard power"]
    table = np.array([["Study", "Runs", "Estimate", *figures, "Missed"], *rows])
    header, *rows = table[:, (table[1:] != "-").any(axis=0)].tolist()
    _publish.settings(f"standard-{name}", header, rows)


def _cells(intervals, tests, is_ordinary):
    own = other = ratio = np.nan
    if intervals is not None:
        own, other = intervals.coverage.min(), intervals.wald.min()
        ratio = (intervals.width / intervals.wald_width).max()
    level, other_level, power, other_power = (
        (side[column].dropna() < 0.05).mean()
        for side in (tests[tests.is_null.eq(True)], tests[tests.is_null.eq(False)])
        for column in ("pvalue", "standard_pvalue")
    )
    is_held = is_ordinary and not other < COVERS and not other_level > MOST_LEVEL
    misses = {
        "Coverage": own < LEAST_COVERAGE,
        "Width ratio": is_held and ratio > MOST_WIDTH,
        "Level": level > MOST_LEVEL,
        "Power": is_held and power < other_power - MOST_POWER_LOST,
    }
    return [
        _written(own),
        _written(other),
        _written(ratio, 2),
        _written(level),
        _written(other_level),
        _written(power, 2),
        _written(other_power, 2),
        "; ".join(name for name, is_missed in misses.items() if is_missed),
    ]


def _written(value, digits=3):
    return "-" if np.isnan(value) else f"{value:.{digits}f}"
