"""Reader studies, many markers and the accuracy of chosen cut-points, beside plainer jobs."""

from functools import partial

import numpy as np
from sklearn.metrics import roc_auc_score

import ordinalstats as ost
from benchmarks import _publish
from benchmarks._measure import best_times, peak_bytes


def reader_row(n_readers, n_cases, rng):
    test, reader, case = np.indices((3, n_readers, n_cases)).reshape(3, -1)
    y = case % 2
    rating = rng.normal(y + rng.normal(size=n_cases)[case])
    study = partial(ost.reader_study, y, rating, reader=reader, case=case, test=test)
    readings = list(zip(*(x.reshape(-1, n_cases) for x in (y, rating)), strict=True))
    own, peer = best_times(study, lambda: [roc_auc_score(*each) for each in readings], rounds=3)
    figures = [f"{own:.2f} s", f"{own / len(y) * 1e6:.1f} µs", f"{own / peer:.1f}"]
    return [n_readers, f"{n_cases:,}", *figures, f"{peak_bytes(study) / 1e6:.0f} MB"]


def marker_rows(rng):
    y = np.repeat(range(3), 100)
    markers = {j: rng.normal(y * rng.uniform(0, 1.5)) for j in range(100)}
    many = partial(ost.compare, y, markers)
    own, peer = best_times(
        many, lambda: [roc_auc_score(y > 0, x) for x in markers.values()], rounds=3
    )
    yield ["`compare`, 100 markers of 300 cases", f"{own:.2f} s", f"{own / peer:.1f}"]
    y = rng.integers(3, size=10**5)
    x = rng.normal(y)
    chosen = partial(ost.cutpoints(y, x).accuracy, rng=0)
    own, peer = best_times(chosen, partial(roc_auc_score, y > 0, x), rounds=3)
    yield ["`Cutpoints.accuracy`, 10⁵ rows and 1999 resamples", f"{own:.2f} s", f"{own / peer:.0f}"]


if __name__ == "__main__":
    rng, sizes = np.random.default_rng(0), [(20, 2500), (20, 10_000), (20, 40_000), (80, 10_000)]
    header = ["Readers", "Cases", "Time", "For each row", "÷ `roc_auc_score`", "Peak memory"]
    _publish.settings("reader-speed", header, [reader_row(*size, rng) for size in sizes])
    _publish.settings("marker-speed", ["Job", "Time", "÷ `roc_auc_score`"], list(marker_rows(rng)))
