"""Coverage of the default interval of every rank measure, where it is hardest to keep."""

from itertools import combinations, product

import numpy as np
import pandas as pd

import ordinalstats as ost
from benchmarks import _publish
from benchmarks._designs import Clustered, Independent, Weighted
from benchmarks._settings import (
    SHAPES,
    covers,
    repeat,
    simulate,
    span,
    span_headings,
    step_for_vus,
    surface_model,
)

RUNS = 1000
SIZES = [(15, 15, 15), (100, 100, 100), (100, 30, 10), (5, 500, 20), (20,) * 10]
GROUPS = {
    "Dominant clusters": [Clustered("dominant", correlation=r) for r in (0, 0.2, 0.6)],
    "One large cluster among 21": [Clustered("one large", 21, 0.3, w) for w in (False, True)],
    "30 equal clusters": [Clustered("equal", 30, 0.5, w) for w in (False, True)],
    "30 unequal clusters": [Clustered("unequal", 30, 0.5, w) for w in (False, True)],
    "3 or 6 clusters": [Clustered("equal", 3, 0.5), Clustered("equal", 6, 0.5, True)],
    "Weights unrelated to the score": [Weighted(50, 0.5, 0), Weighted(200, 1, 0)],
    "Informative weights": [Weighted(50, 1, 1), Weighted(200, 1, 1), Weighted(100, 1.5, 0.8)],
}
MEASURES = ["VUS", "AUC", "Mean pairwise AUC", "C-index", "Partial VUS"]


def run(design, shape, target, rng):
    n_classes = design.n_classes
    step = step_for_vus(shape, n_classes, target)
    model = surface_model(shape, n_classes, step)
    exact, pairs = model.surface([1]), list(combinations(range(n_classes), 2))
    aucs = [float(exact.auc(i + 1, j + 1)) for i, j in pairs]
    part = exact.partial_vus(0.3, 0.3) if n_classes == 3 else np.nan

    def once():
        y, noise, options = design.draw(rng)
        if shape == "normal":
            x = step * y + noise[0]
        else:
            x, y = model.sample(list(design.sizes), rng)
            y = y - 1
        result, sizes = ost.vus(y, x, **options), np.bincount(y, options.get("sample_weight"))
        found = [
            (result, exact.vus),
            (result.auc(0, 1), aucs[0]),
            (result.mean_pairwise_auc(), np.mean(aucs)),
            (
                result.concordance(),
                np.average(aucs, weights=[sizes[i] * sizes[j] for i, j in pairs]),
            ),
        ]
        if n_classes == 3:
            found.append((result.partial_vus(0.3, 0.3), part))
        if result.standard_error is None:
            return [np.nan] * 6 + [1]
        hits = [covers(estimate.confidence_interval(), truth) for estimate, truth in found]
        wald = covers(result.confidence_interval(method="wald"), exact.vus)
        return [*hits, *[np.nan] * (5 - len(hits)), wald, 0]

    means, n_runs = repeat(once, RUNS, [0.93 if target else 0.935] + [0.93] * 4 + [np.nan] * 2)
    return dict(zip([*MEASURES, "wald", "withheld"], means, strict=True)) | {"runs": n_runs}


def main():
    settings, names = [], []
    for sizes, shape, target in product(SIZES, SHAPES, [None, 0.5, 0.9, 0.995]):
        is_repeat = target is None and shape in ("skewed", "heavy-tailed")  # Alike at chance.
        is_beyond = target and shape == "five levels" and len(sizes) > 5  # Too few levels.
        if not (is_repeat or is_beyond):
            settings.append((Independent(sizes), shape, target))
            names.append(str(Independent(sizes)).capitalize())
    for name, designs in GROUPS.items():
        for design, target in product(designs, [None, 0.5, 0.8, 0.95, 0.995]):
            settings.append((design, "normal", target))
            names.append(name)
    found = pd.DataFrame(simulate(run, settings))
    found = found.assign(group=names, setting=[f"{d}, {s}, {t}" for d, s, t in settings])
    found["is_chance"] = [target is None for *_, target in settings]
    groups = [*found.groupby("group", sort=False), (f"All {len(found)} settings", found)]
    coverages = [*span_headings("Coverage"), "Mean coverage"]
    _publish.settings(
        "hard-coverage",
        ["Design", *coverages, "Withheld", "Level", *span_headings("Wald coverage")],
        [
            [
                name,
                *span(rows["VUS"]),
                f"{rows['VUS'].mean():.3f}",
                f"{rows['withheld'].mean():.3f}",
                f"{1 - rows['VUS'][rows['is_chance']].min():.3f}",
                *span(rows["wald"]),
            ]
            for name, rows in groups
        ],
    )
    _publish.settings(
        "measure-coverage",
        ["Measure", *coverages],
        [[name, *span(found[name].dropna()), f"{found[name].mean():.3f}"] for name in MEASURES[1:]],
    )
    print(found[found[MEASURES].min(axis=1) < 0.94].drop(columns="group").round(3).to_string())


if __name__ == "__main__":
    main()
