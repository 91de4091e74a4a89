"""Time and memory of the VUS and its default interval."""

import numpy as np
from sklearn.metrics import roc_auc_score

import ordinalstats as ost
from benchmarks import _publish
from benchmarks._measure import best_times, peak_bytes


def draw(n_rows, n_classes, decimals=None):
    rng = np.random.default_rng(0)
    y = rng.integers(0, n_classes, n_rows)
    x = rng.normal(y)
    return y, x if decimals is None else x.round(decimals)


def interval(y, x):
    return ost.vus(y, x).confidence_interval()


def speed_row(name, decimals):
    y, x = draw(10**6, 3, decimals)
    binary = y > 0
    sort, score, peer, with_interval = best_times(
        lambda: np.sort(x),
        lambda: ost.vus_score(y, x),
        lambda: roc_auc_score(binary, x),
        lambda: interval(y, x),
    )
    ratios = [score / sort, with_interval / sort, peer / score]
    return [name, f"{1000 * score:.0f} ms", *(f"{ratio:.1f}" for ratio in ratios)]


def memory_row(name, decimals):
    samples = (draw(10**7, n_classes, decimals) for n_classes in (3, 10))
    return [name, *(f"{peak_bytes(lambda s=s: interval(*s)) / 10**7:.0f}" for s in samples)]


def small_sample_row():
    samples = [draw(100, 3, decimals) for decimals in (None, 1)] * 100
    results = [ost.vus(y, x) for y, x in samples]
    seconds = best_times(
        lambda: [interval(y, x) for y, x in samples],
        lambda: [result.confidence_interval() for result in results],
        lambda: [result.pvalue_against(result.chance) for result in results],
    )
    return [f"{1000 * s / len(samples):.3f} ms" for s in seconds]


if __name__ == "__main__":
    kinds = {"no ties": None, "rounded to 5 decimals": 5, "rounded to 2 decimals": 2}
    header = ["Scores", "`vus_score`", "÷ `np.sort`", "With interval ÷ `np.sort`"]
    _publish.table(
        "vus-speed",
        [*header, "`roc_auc_score` ÷ `vus_score`"],
        [speed_row(*kind) for kind in kinds.items()],
    )
    small = ["`vus` and its interval", "A further interval", "A p-value"]
    _publish.settings("vus-small", small, [small_sample_row()])
    _publish.settings(
        "vus-memory", ["Scores", "K = 3", "K = 10"], [memory_row(*kind) for kind in kinds.items()]
    )
