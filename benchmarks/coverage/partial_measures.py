"""Coverage of the partial AUC, and of paired differences in partial AUC and partial VUS."""

from itertools import product

import numpy as np
from scipy import stats

import ordinalstats as ost
from benchmarks import _publish
from benchmarks._designs import Clustered, Independent, Weighted
from benchmarks._settings import covers, repeat, simulate, span, span_headings

SPECIFIC, BOTH = {"min_specificity": 0.8}, {"min_specificity": 0.6, "min_sensitivity": 0.6}
ROWS = [
    (Independent((20, 20)), SPECIFIC),
    (Independent((20, 20)), {"min_specificity": 0.9}),
    (Independent((20, 20)), BOTH),
    (Independent((200, 20)), {"min_sensitivity": 0.9}),
    (Independent((200, 200)), SPECIFIC),
    (Independent((100, 100)), {"min_specificity": 0.5, "min_sensitivity": 0.5}),
    (Clustered("equal", 60, 0.5, within_classes=True), SPECIFIC),
    (Weighted(100, 1, 0.7), SPECIFIC),
    (Independent((20,) * 3), {"min_alpha": 0.3, "min_gamma": 0.3}),
    (Independent((100,) * 3), {"min_alpha": 0.48, "min_gamma": 0.48}),
    (Independent((100,) * 3), {"min_alpha": 0.5, "min_gamma": 0.5}),
]
# The two markers' steps between classes, and whether the scores are rounded.
MARKERS = [(0, 0, False), (1, 1, False), (1, 0.5, False), (2.5, 1.25, False), (1, 0.5, True)]
CUTS = np.array([-0.5, 0.3, 1.1, 1.9])


def truth(step, is_rounded, floors):
    """Integrate the exact curve or surface, on a fine grid of levels if nothing is rounded."""
    shifts = step * np.arange(3 if "min_alpha" in floors else 2)
    cuts = np.r_[-np.inf, CUTS if is_rounded else np.linspace(-6, 11, 2000), np.inf]
    below = stats.norm.cdf(cuts, shifts[:, None])
    if "min_alpha" in floors:
        return float(
            ost.models.Discrete(np.diff(below))
            .surface(np.arange(len(cuts) - 1))
            .partial_vus(**floors)
        )
    specificity = np.linspace(floors.get("min_specificity", 0), 1, 20_001)
    sensitivity = np.interp(specificity, below[0], 1 - below[1])
    return np.trapezoid((sensitivity - floors.get("min_sensitivity", 0)).clip(0), specificity)


def coverage(design, floors, first, second, is_rounded, rng):
    is_volume = "min_alpha" in floors
    own, other = (truth(step, is_rounded, floors) for step in (first, second))

    def run():
        y, (a, b), given = design.draw(rng, 2)
        scores = np.array([a + first * y, 0.5 * a + np.sqrt(0.75) * b + second * y])
        scores = np.digitize(scores, CUTS) if is_rounded else scores
        kept = y < (3 if is_volume else 2)
        y, markers = y[kept], dict(enumerate(scores[:, kept]))
        given = {name: values[kept] for name, values in given.items()}
        whole = ost.vus(y, markers[0], **given)
        part = whole.partial_vus(**floors) if is_volume else whole.partial_auc(0, 1, **floors)
        measure = "partial_vus" if is_volume else "partial_auc"
        pair = ost.compare(y, markers, measure=measure, **floors, **given).pairs.iloc[0]
        return covers(part.confidence_interval(), own), covers(pair, own - other)

    return repeat(run, 1000, [0.93, 0.93])[0]


if __name__ == "__main__":
    settings = [(*row, *markers) for row, markers in product(ROWS, MARKERS)]
    found = np.reshape(simulate(coverage, settings), (len(ROWS), len(MARKERS), 2))
    rows = [
        [design, ", ".join(f"{k}={v}" for k, v in floors.items()), *span(own), *span(paired)]
        for (design, floors), (own, paired) in zip(ROWS, found.transpose(0, 2, 1), strict=True)
    ]
    figures = span_headings("Coverage: one marker", "Coverage: difference")
    _publish.settings("partial-coverage", ["Design", "Floors", *figures], rows)
