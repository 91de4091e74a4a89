"""Coverage of the regions and bands against exact models, and the cost of bands for many classes.

python -m benchmarks.coverage.regions [--write]
"""

import warnings
from functools import partial

import numpy as np

import ordinalstats as ost
from benchmarks import _publish, _settings
from benchmarks._designs import Clustered, Independent, Weighted
from benchmarks._measure import best_times, peak_bytes
from benchmarks._scenarios import Scenario, repeat
from ordinalstats.errors import OrdinalStatsWarning

RESAMPLES = 199
OTHER_METHOD_RUNS = 50
VOLUME_RUNS = 25

THIRTY, UNEVEN = Independent((30,) * 3), Independent((5, 500, 20))
AT_THIRTY = {"normal": (0, 1, 4), "skewed": (1, 3), "heavy-tailed": (2, 10), "five levels": (1, 3)}
SCENARIOS = [
    *(Scenario(family, gap, THIRTY) for family, gaps in AT_THIRTY.items() for gap in gaps),
    Scenario("normal", 1.5, Independent((10,) * 3)),
    Scenario("normal", 1.5, Independent((100, 30, 60))),
    Scenario("normal", 4.5, Independent((300,) * 3)),
    Scenario("heavy-tailed", 20, Independent((300,) * 3)),
    Scenario("five levels", 2, Independent((200,) * 3)),
    *(Scenario("normal", gap, UNEVEN) for gap in (0.3, 1.5, 4)),
    Scenario("five levels", 2, UNEVEN),
    Scenario("normal", 1.5, Independent((500, 5, 100))),
    Scenario("normal", 1, Independent((30,) * 2)),
    Scenario("skewed", 1, Independent((30,) * 5)),
    *(Scenario("normal", gap, Independent((20,) * 10)) for gap in (0.3, 4)),
    *(Scenario("normal", gap, Clustered("dominant")) for gap in (1, 4)),
    Scenario("normal", 1, Clustered("one large")),
    Scenario("normal", 1, Clustered("equal", 6, 0.5)),
    Scenario("normal", 1.5, Clustered("equal", 90, 0.5, within_classes=True)),
    Scenario("normal", 1.5, Weighted(100, 0.5, 0.8)),
    *(Scenario("normal", gap, Weighted(100, 1, 0.8)) for gap in (1, 3)),
    Scenario("normal", 2, Weighted(300, 1, 1)),
    Scenario("normal", 1, Weighted(100, 1.5, 0.8)),
]


def default_method(scenario, rng):
    """Return the coverage of the region and the bands, and the bands' margins."""
    has_region = len(scenario.laws) == 3

    def run(_):
        y, x, design = scenario.draw(rng)
        options = {"n_resamples": RESAMPLES, "rng": rng, **design}
        bands = ost.curve_bands(y, x, **options)
        found = [ost.confidence_region(y, x, **options), bands] if has_region else [bands]
        return {
            "held": [each.contains(scenario.truth) for each in found],
            "margin": bands.margins.mean(),
            "unbounded": any(each.margins.max() == 1 for each in found),
        }

    runs = repeat(run)
    means = {name: np.mean([each[name] for each in runs], axis=0) for name in runs[0]}
    held = means["held"] if has_region else [np.nan, *means["held"]]
    return len(runs), [*held, means["margin"], means["unbounded"]]


def joint_region(scenario, rng):
    """Return the coverage of the fractions at thresholds midway between the classes' medians."""
    medians = np.array([law.median() for law in scenario.laws])
    thresholds = (medians[1:] + medians[:-1]) / 2
    point = scenario.truth.operating_point(thresholds, on_threshold="lower")

    def run():
        y, x, design = scenario.draw(rng)
        region = ost.operating_region(y, x, thresholds, on_threshold="lower", **design)
        return [region.contains(point)]

    return _settings.repeat(run, 1000, [0.93])[0][0]


def other_methods(scenario, rng):
    """Return the coverage of two other regions, and volumes against the finite-sample one's."""
    held, volumes = [], []
    for run in range(OTHER_METHOD_RUNS):
        y, x, _ = scenario.draw(rng)
        regions = [
            ost.confidence_region(y, x, method=method, n_resamples=RESAMPLES, rng=rng)
            for method in ("bootstrap", "smoothed", "finite-sample")
        ]
        held.append([region.contains(scenario.truth) for region in regions[1:]])
        if run < VOLUME_RUNS:
            volumes.append([region.volume for region in regions])
    *resampled, widest = np.sum(volumes, axis=0)
    return [*np.mean(held, axis=0), *(resampled / widest)]


def written(figures):
    return ["-" if np.isnan(x) else f"{x:.3f}" for x in figures]


def publish_coverage():
    rows, found = [], []
    for seed, scenario in enumerate(SCENARIOS):
        n_runs, figures = default_method(scenario, np.random.default_rng([2013, seed]))
        found.append(figures)
        rows.append([*scenario.columns(), n_runs, *written(figures)])
        print(*rows[-1], flush=True)
    rows.append(["Mean", "", "", "", *written(np.nanmean(found, axis=0))])
    header = ["Scores", "Design", "VUS", "Runs", "Coverage: region", "Coverage: bands"]
    header += ["Margin", "Unbounded"]
    _publish.settings("region-coverage", header, rows)


def publish_joint():
    found = np.array([joint_region(s, np.random.default_rng(i)) for i, s in enumerate(SCENARIOS)])
    kinds = np.array([type(scenario.design).__name__ for scenario in SCENARIOS])
    rows = [
        [kind, *_settings.span(found[kinds == kind]), f"{found[kinds == kind].mean():.3f}"]
        for kind in dict.fromkeys(kinds)
    ]
    header = ["Cases", *_settings.span_headings("Coverage"), "Mean coverage"]
    _publish.settings("joint-coverage", header, rows)


def publish_methods():
    rows = [
        [*scenario.columns(), *written(other_methods(scenario, np.random.default_rng(seed)))]
        for seed, scenario in enumerate(SCENARIOS[:14])
    ]
    header = ["Scores", "Design", "VUS", "Coverage: smoothed", "Coverage: finite-sample"]
    _publish.settings("region-methods", [*header, "Volume: bootstrap", "Volume: smoothed"], rows)


def publish_speed():
    rows = []
    for n_classes, size in [(10, 30), (25, 30), (50, 30), (100, 30), (50, 300)]:
        y = np.repeat(range(n_classes), size)
        find = partial(ost.curve_bands, y, np.random.default_rng(0).normal(y / 10), rng=0)
        bands = find()
        seconds = best_times(find, partial(bands.contains, bands.surface), rounds=1)
        figures = [*(f"{s:.2f}" for s in seconds), f"{peak_bytes(find) / 1e6:.0f}"]
        rows.append([n_classes, size, len(bands.pairs), *figures])
    header = ["K", "Cases a class", "Pairs", "`curve_bands`, s", "`contains`, s", "Peak MB"]
    _publish.settings("bands-speed", header, rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore", OrdinalStatsWarning)  # Runs that warn count like the others.
    publish_coverage()
    publish_joint()
    publish_methods()
    publish_speed()
