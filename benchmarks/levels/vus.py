"""The level of the test against chance, and the methods that are not defaults."""

from itertools import product

import numpy as np

import ordinalstats as ost
from benchmarks import _publish
from benchmarks._settings import (
    SHAPES,
    covers,
    model_with_vus,
    samples,
    simulate,
    span,
    span_headings,
)


def unbiased_logit(shape, sizes, target, rng):
    model = model_with_vus(shape, 3, target)
    truth, (y, scores) = model.surface([1]).vus, samples(model, sizes, 1000, rng)
    results = [ost.vus(y, x, variance="unbiased") for x in scores]
    return np.mean([covers(r.confidence_interval(method="logit"), truth) for r in results])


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
        methods = ["wald", "percentile", "studentized"] if run < 400 else ["wald"]
        found = [result.confidence_interval(method=m, n_resamples=199, rng=rng) for m in methods]
        hits.append([covers(interval, truth) for interval in found] + [np.nan] * (3 - len(found)))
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


def bootstrap_comparison_level(correlation, step, rng):
    y, rejected = np.arange(60) % 3, []
    for _ in range(1000):
        shared, own = rng.normal(size=60), rng.normal(size=(2, 60))
        markers = dict(
            enumerate(step * y + correlation**0.5 * shared + (1 - correlation) ** 0.5 * own)
        )
        result = ost.compare(y, markers, method="bootstrap", n_resamples=99, rng=rng)
        rejected.append(result.pvalue < 0.05)
    return np.mean(rejected)


def spans(rates):
    return [end for column in np.transpose(rates) for end in span(column)]


def publish_other_methods():
    settings = list(product(SHAPES, [(15, 15, 15), (100, 30, 10), (100, 100, 100)], [0.5, 0.9]))
    levels = simulate(bootstrap_comparison_level, [(0, 0.5), (0.9, 1)])
    rows = [
        [
            'Coverage of `"logit"` with the unbiased variance',
            *span(simulate(unbiased_logit, settings)),
        ],
        ['Level of `compare(method="bootstrap")`', *span(levels)],
    ]
    _publish.settings("other-methods", ["Figure", "Lowest", "Highest"], rows)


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
    rows = [[design, *spans(rates)] for design, rates in zip(designs, found, strict=True)]
    header = ["Design", *span_headings("wald", "percentile", "studentized")]
    _publish.settings("design-coverage", header, rows)


def publish_chance_levels():
    sizes = [(5, 5), (30, 30), (5,) * 3, (20,) * 3, (100, 30, 10), (200,) * 3, (10,) * 5, (50,) * 5]
    groups = {shape: [(shape, n) for n in sizes] for shape in ("normal", "five levels")}
    many = product(("normal", "five levels"), [(20,) * 10, (20,) * 20, (50,) * 20])
    groups["both, 10 or 20 classes"] = list(many)
    groups["unequal spreads"] = [("unequal spreads", n) for n in [(10, 10), (100, 10), (10, 100)]]
    rows = [[name, *spans(simulate(chance_level, s))] for name, s in groups.items()]
    _publish.settings("chance-level", ["Scores", *span_headings("Level", "Rejected at 0.01")], rows)


if __name__ == "__main__":
    publish_designs()
    publish_chance_levels()
    publish_other_methods()
