"""Coverage of the other intervals, and levels of the tests, against exact models."""

from itertools import combinations, product

import numpy as np

import ordinalstats as ost
from benchmarks import _publish
from benchmarks._settings import SHAPES, covers, model_with_vus, samples, simulate


def span(values):
    return f"{np.min(values):.3f} to {np.max(values):.3f}"


def other_measures(shape, sizes, target, rng):
    model = model_with_vus(shape, 3, target)
    exact, (y, scores) = model.surface([1]), samples(model, sizes, 600, rng)
    pairs = list(combinations(range(3), 2))
    aucs = [exact.auc(i + 1, j + 1) for i, j in pairs]
    truths = [
        aucs[0],
        np.mean(aucs),
        np.average(aucs, weights=[sizes[i] * sizes[j] for i, j in pairs]),
        exact.partial_vus(0.3, 0.3),
    ]
    hits = []
    for x in scores:
        r = ost.vus(y, x)
        found = [r.auc(1, 2), r.mean_pairwise_auc(), r.concordance(), r.partial_vus(0.3, 0.3)]
        hits.append(
            [covers(e.confidence_interval(), t) for e, t in zip(found, truths, strict=True)]
        )
        unbiased = ost.vus(y, x, variance="unbiased").confidence_interval(method="logit")
        hits[-1].append(covers(unbiased, exact.vus))
    return np.mean(hits, axis=0)


def complex_design(design, step, rng):
    """Draw normal classes in 30 clusters that share half the variance, or with unequal weights."""
    truth, hits = ost.models.Gaussian(step * np.arange(3), 1).optimal_vus(), []
    for run in range(2000):
        if design == "informative weights":
            y, noise = np.arange(240) % 3, rng.normal(size=240)
            chance = np.where(noise > 0, 0.25, 1)
            kept = rng.random(240) < chance
            result = ost.vus(y[kept], (step * y + noise)[kept], sample_weight=1 / chance[kept])
        else:
            sizes = (
                np.ceil(rng.lognormal(1.7, 0.9, 30)).astype(int)
                if "unequal" in design
                else np.full(30, 8)
            )
            cluster = np.repeat(np.arange(30), sizes)
            y = cluster % 3 if "within" in design else rng.integers(0, 3, len(cluster))
            noise = (rng.normal(size=30)[cluster] + rng.normal(size=len(y))) / 2**0.5
            result = ost.vus(y, step * y + noise, cluster=cluster)
        methods = ["auto", "wald"] + ["percentile", "studentized"] * (run < 300)
        found = [result.confidence_interval(method=m, n_resamples=199, rng=rng) for m in methods]
        hits.append([covers(interval, truth) for interval in found] + [np.nan] * (4 - len(found)))
    return np.nanmean(np.array(hits, dtype=float), axis=0)


def chance_level(shape, sizes, rng):
    if shape == "unequal spreads":  # The VUS of two classes is at chance, but their laws differ.
        model = ost.models.Gaussian([0, 0], [1, 16])
    else:
        model = model_with_vus(shape, len(sizes), None)
    y, scores = samples(model, sizes, 2000, rng)
    results = [ost.vus(y, x) for x in scores]
    # The p-value is below a level exactly when that interval excludes chance.
    return [
        np.mean([not covers(r.confidence_interval(level), r.chance) for r in results])
        for level in (0.95, 0.99)
    ]


def comparison_level(kind, size, correlation, step, rng):
    y, rejected = np.arange(3 * size) % 3, []
    n_markers = 5 if kind == "five markers, omnibus" else 2
    cluster = np.arange(len(y)) * 30 // len(y) if "clusters" in kind else None
    for _ in range(1000):
        own = rng.normal(size=(n_markers, len(y)))
        if cluster is not None:
            own = (own + rng.normal(size=(n_markers, 30, 3))[:, cluster, y]) / 2**0.5
        x = step * y + correlation**0.5 * rng.normal(size=len(y)) + (1 - correlation) ** 0.5 * own
        markers = dict(enumerate(x.round() if "tied" in kind else x))
        if kind == "independent samples":
            result = ost.compare_independent({k: ost.vus(y, v) for k, v in markers.items()})
        else:
            method = "bootstrap" if "bootstrap" in kind else "auto"
            result = ost.compare(
                y, markers, cluster=cluster, method=method, n_resamples=99, rng=rng, adjust="none"
            )
        rejected.append(result.pvalue < 0.05)
    return np.mean(rejected)


def cutpoint_coverage(criterion, size, rng):
    exact, found = ost.models.Gaussian([0, 1.5, 3], 1).optimal_surface(), []
    grid = np.linspace(0, 1.4, 1401)  # By symmetry the best thresholds are t and 3 - t.
    rates = np.array([exact.operating_point([t, 3 - t]) for t in grid])
    t = grid[
        (rates.sum(axis=1) if criterion == "youden" else -((1 - rates) ** 2).sum(axis=1)).argmax()
    ]
    y, scores = samples(ost.models.Gaussian([0, 1.5, 3], 1), [size] * 3, 300, rng)
    for x in scores:
        chosen = ost.cutpoints(y, x, criterion=criterion)
        again, truth = (
            chosen.bootstrap(n_resamples=199, rng=rng),
            exact.operating_point(chosen.thresholds),
        )
        held = [
            np.mean((limits[:, 0] <= values) & (values <= limits[:, 1]))
            for limits, values in [
                (again.threshold_intervals, np.array([t, 3 - t])),
                (again.fraction_intervals, truth),
            ]
        ]
        found.append(
            [
                *held,
                np.mean(chosen.true_class_fractions - truth),
                np.mean(again.corrected_fractions - truth),
            ]
        )
    return np.mean(found, axis=0)


def publish_measures():
    settings = list(product(SHAPES, [(15, 15, 15), (100, 30, 10), (100, 100, 100)], [0.5, 0.9]))
    names = [
        "AUC",
        "Mean pairwise AUC",
        "C-index",
        "Partial VUS",
        'VUS, `"logit"` with the unbiased variance',
    ]
    found = np.transpose(simulate(other_measures, settings))
    rows = [[name, span(c), f"{c.mean():.3f}"] for name, c in zip(names, found, strict=True)]
    _publish.table("measure-coverage", ["Measure", "Coverage", "Mean"], rows)


def publish_designs():
    designs = [
        f"30 {size} clusters {where} classes"
        for where in ("across", "within")
        for size in ("equal", "unequal")
    ]
    designs.append("informative weights")
    found = np.reshape(
        simulate(complex_design, list(product(designs, [0.7, 2.5]))), (len(designs), 2, -1)
    )
    rows = [[design, *map(span, rates.T)] for design, rates in zip(designs, found, strict=True)]
    _publish.table("design-coverage", ["Design", "auto", "wald", "percentile", "studentized"], rows)


def publish_chance_levels():
    sizes = [(5, 5), (30, 30), (5,) * 3, (20,) * 3, (100, 30, 10), (200,) * 3, (10,) * 5, (50,) * 5]
    groups = {shape: [(shape, n) for n in sizes] for shape in ("normal", "five levels")}
    groups["unequal spreads"] = [("unequal spreads", n) for n in [(10, 10), (100, 10), (10, 100)]]
    rows = [
        [name, *map(span, np.transpose(simulate(chance_level, s)))] for name, s in groups.items()
    ]
    _publish.table("chance-level", ["Scores", "Rejected at 0.05", "At 0.01"], rows)


def publish_comparisons():
    usual = [(20, 0, 0.5), (20, 0.5, 1), (20, 0.9, 1), (20, 0.9, 2.5), (60, 0.9, 1)]
    groups = {
        "two markers": usual,
        "two tied markers": usual[1:4],
        "five markers, omnibus": usual[:3],
        "two markers, bootstrap": usual[:3:2],
        "two markers, 30 clusters": [(60, 0.5, 1)],
        "independent samples": [(20, 0, 0.5), (20, 0, 2.5)],
    }
    rows = [
        [kind, span(simulate(comparison_level, [(kind, *s) for s in group]))]
        for kind, group in groups.items()
    ]
    _publish.table("compare-level", ["Comparison", "Rejected at 0.05"], rows)


def publish_cutpoints():
    settings = list(product(["youden", "closest"], [30, 100]))
    rows = [
        [*s, *(f"{x:.3f}" for x in found)]
        for s, found in zip(settings, simulate(cutpoint_coverage, settings), strict=True)
    ]
    header = [
        "Criterion",
        "Cases a class",
        "Thresholds covered",
        "Rates covered",
        "Bias of sample rates",
        "Bias when corrected",
    ]
    _publish.table("cutpoint-coverage", header, rows)


if __name__ == "__main__":
    publish_designs()
    publish_comparisons()
    publish_chance_levels()
    publish_cutpoints()
    publish_measures()
