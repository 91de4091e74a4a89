"""Coverage, level and power of the default comparison of markers, beside Wald's."""

from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

import ordinalstats as ost
from benchmarks import _publish
from benchmarks._designs import Clustered, Independent, Weighted
from benchmarks._settings import normal_surface, repeat, simulate, span, span_headings

RUNS = 1000
THIRTY, UNEVEN, TEN = Independent((30,) * 3), Independent((5, 500, 20)), Independent((20,) * 10)
# A setting is a design, each marker's step between classes, their correlation, and a variant.
REGULAR = [
    (THIRTY, (1.2, 0.7), 0.5, ""),
    (THIRTY, (1.2, 0.95), 0.9, ""),
    (Independent((50,) * 3), (1.8, 1.3), 0, ""),
    (Independent((60,) * 3), (1.2, 0.85), 0.5, ""),
    (Independent((100,) * 3), (1, 0.9), 0.9, ""),
    (Independent((50, 50)), (1.5, 0.9), 0.5, ""),
    (Independent((30,) * 5), (1.2, 0.85), 0.5, ""),
    (Independent((60,) * 3), (1.2, 0.85), 0.5, "tied"),
    (Independent((60,) * 3), (1.2, 0.8), 0, "independent samples"),
    (Independent((60,) * 3), (1.2, 1, 1, 0.85), 0.5, ""),
]
SIMILAR = [
    (Independent((100, 100)), (1.08, 1), 0.99, ""),
    (Independent((100, 100)), (1.12, 1), 0.98, ""),
]
HARD_POWER = [
    *SIMILAR,
    (THIRTY, (4, 2.3), 0.5, ""),
    (TEN, (1, 0), 0, ""),
    (UNEVEN, (2.5, 0.5), 0, ""),
]


def crossed(designs, steps, correlations, variants=("",)):
    return list(product(designs, steps, correlations, variants))


EQUAL = [(0, 0), (1, 1), (2.5, 2.5)]
GROUPS = {
    "Regular": REGULAR,
    "Equal markers, 10 to 60 a class": crossed(
        [Independent((n,) * 3) for n in (10, 20, 60)], EQUAL, [0, 0.9]
    ),
    "Nearly the same markers": SIMILAR,
    "Tied scores": crossed([THIRTY], [(1, 1), (3, 2)], [0.5, 0.9], ["tied"]),
    "VUS near 1": crossed(
        [THIRTY, Independent((200,) * 3)], [(4, 3), (4, 2.3), (4, 4)], [0, 0.5, 0.9]
    ),
    "Outliers in one marker": crossed(
        [THIRTY, Independent((100,) * 3)], [(1, 1), (2.5, 5)], [0, 0.95, 0.999], ["outliers"]
    ),
    "Classes of 5, 500, 20": crossed([UNEVEN], [*EQUAL, (2.5, 0.5), (4, 3)], [0, 0.9]),
    "Ten classes of 20": crossed([TEN], [(0, 0), (1, 1), (1, 0), (1, 0.5), (4, 3)], [0, 0.8]),
    "Clusters": crossed(
        [Clustered("dominant"), Clustered("unequal", 30, 0.5), Clustered("equal", 4, 0.5)],
        [(0, 0), (1, 1), (2, 1), (4, 3)],
        [0.5],
    ),
    "Informative weights": crossed([Weighted(100, 1, 1)], [(1, 1), (2, 1), (4, 3)], [0, 0.8]),
    "Independent samples": crossed(
        [THIRTY, UNEVEN, TEN, Clustered("dominant")], [(1, 1), (4, 3)], [0], ["independent samples"]
    ),
    "Five equal markers": crossed(
        [THIRTY, UNEVEN, TEN, Clustered("dominant"), Clustered("unequal", 30, 0.5)],
        [(0,) * 5, (1,) * 5, (3,) * 5],
        [0.6],
    ),
}
OUTLIERS = 0.025  # The share of each class that the second marker scores far too low or high.


def true_vus(n_classes, step, variant, is_second):
    shifts = step * np.arange(n_classes)[:, None]
    if variant == "tied":
        edges = np.r_[-np.inf, np.arange(-6, 16) + 0.5, np.inf]
        return float(ost.models.Discrete(np.diff(stats.norm.cdf(edges, shifts))).surface([1]).vus)
    if variant == "outliers" and is_second:
        bulk = (1 - OUTLIERS) * np.diff(stats.norm.cdf(np.linspace(-9, 19, 5601), shifts))
        masses = np.pad(bulk, ((0, 0), (1, 1)), constant_values=OUTLIERS / 2)
        return float(ost.models.Discrete(masses).surface([1]).vus)
    return float(normal_surface(n_classes, step).vus)


def run(design, steps, correlation, variant, rng):
    truths = [true_vus(design.n_classes, step, variant, i == 1) for i, step in enumerate(steps)]
    is_null = np.ptp(truths) == 0

    def once():
        y, noise, options = design.draw(rng, len(steps))
        if len(steps) == 2:
            noise[1] = correlation * noise[0] + (1 - correlation**2) ** 0.5 * noise[1]
        else:
            noise = correlation**0.5 * rng.normal(size=len(y)) + (1 - correlation) ** 0.5 * noise
        x = np.outer(steps, y) + noise
        if variant == "outliers":
            strays = rng.random(len(y)) < OUTLIERS
            x[1, strays] = rng.choice([-100, 100], strays.sum())
        markers = dict(enumerate(x.round() if variant == "tied" else x))
        if variant == "independent samples":
            alone = {name: ost.vus(y, scores, **options) for name, scores in markers.items()}
            results = [ost.compare_independent(alone, method=m) for m in ("auto", "t")]
        else:
            results = [ost.compare(y, markers, method=m, **options) for m in ("auto", "normal")]
        pairs = [(r.pairs["low"].array[0], r.pairs["high"].array[0], r.pvalue) for r in results]
        return [
            figure
            for low, high, pvalue in pairs
            for figure in (low <= truths[0] - truths[1] <= high, pvalue < 0.05, high - low)
        ]

    means, n_runs = repeat(once, RUNS, [0.93, 0.065 if is_null else np.nan] + [np.nan] * 4)
    names = [
        f"{method}{what}" for method in ("", "wald ") for what in ("coverage", "rejected", "width")
    ]
    described = {"truths": ", ".join(f"{truth:.3f}" for truth in truths), "is_null": is_null}
    return dict(zip(names, means, strict=True)) | described | {"runs": n_runs}


def main():
    settings = [(name, setting) for name, group in GROUPS.items() for setting in group]
    found = pd.DataFrame(simulate(run, [setting for _, setting in settings]))
    found["group"], found["setting"] = zip(*settings, strict=True)
    groups = [*found.groupby("group", sort=False), (f"All {len(found)} settings", found)]

    def level(rows, column):
        return f"{rows[column][rows['is_null']].max():.3f}" if rows["is_null"].any() else "-"

    _publish.settings(
        "compare-coverage",
        [
            "Settings",
            *span_headings("Coverage"),
            "Mean coverage",
            "Level",
            "Width ratio",
            *span_headings("Wald coverage"),
            "Wald level",
        ],
        [
            [
                name,
                *span(rows["coverage"]),
                f"{rows['coverage'].mean():.3f}",
                level(rows, "rejected"),
                f"{(rows['width'] / rows['wald width']).median():.2f}",
                *span(rows["wald coverage"]),
                level(rows, "wald rejected"),
            ]
            for name, rows in groups
        ],
    )
    shown = found[found["setting"].isin(REGULAR + HARD_POWER)]
    _publish.settings(
        "compare-power",
        ["Design", "True VUS", "Correlation", "Power", "Wald power"],
        [
            [
                ", ".join(filter(None, [str(row.setting[0]), row.setting[3]])),
                row.truths,
                row.setting[2],
                f"{row.rejected:.3f}",
                f"{row['wald rejected']:.3f}",
            ]
            for _, row in shown.iterrows()
        ],
    )
    is_close = (found["coverage"] < 0.945) | (found["is_null"] & (found["rejected"] > 0.055))
    print(found[is_close].round(3).to_string())


if __name__ == "__main__":
    main()
