"""Time and memory of a screen, beside the Kruskal-Wallis test of the same matrix."""

import numpy as np
import pandas as pd
from scipy.stats import kruskal

import ordinalstats as ost
from benchmarks import _publish
from benchmarks._measure import best_times, peak_bytes

N_CASES, N_MARKERS = 100, 20_000
Y = np.arange(N_CASES) % 3


def draw(n_markers):
    X = np.random.default_rng(0).normal(size=(N_CASES, n_markers))
    X[:, ::100] += Y[:, None]
    return X


def speed_row(name, X, y=Y, **options):
    def job():
        return ost.screen(y, X, nan_policy="omit", **options).to_frame()

    # Told to omit missing values, kruskal goes column by column. It is timed on its quick path.
    matrix = np.nan_to_num(X)
    own, peer = best_times(job, lambda: kruskal(*(matrix[y == k] for k in np.unique(y))), rounds=3)
    return [name, f"{own:.2f} s", f"{own / peer:.1f}", f"{peak_bytes(job) / matrix.nbytes:.1f}"]


def growth_row(sizes):
    jobs = [lambda X=X: ost.screen(Y, X) for X in map(draw, sizes)]
    seconds = best_times(*jobs, rounds=3)
    return [f"{1e6 * s / n:.0f} µs" for s, n in zip(seconds, sizes, strict=True)]


def permutation_row(name, X):
    def job():
        return ost.screen(Y, X, nan_policy="omit", n_permutations=99_999, rng=0)

    return [name, f"{X.shape[1]:,}", f"{best_times(job, rounds=1)[0]:.1f} s"]


def permutations(X, gappy):
    kinds = {
        "no ties": X,
        "5% missing": gappy[:, :1000],
        "rounded to 1 decimal": X[:, :1000].round(1),
    }
    rows = [permutation_row(*kind) for kind in kinds.items()]
    _publish.settings("screen-permutation-speed", ["Table", "Markers", "Time"], rows)


if __name__ == "__main__":
    rng, X = np.random.default_rng(1), draw(N_MARKERS)
    gappy = np.where(rng.random(X.shape) < 0.05, np.nan, X)
    rows = [
        speed_row("no ties", X),
        speed_row("rounded to 2 decimals", X.round(2)),
        speed_row("rounded to whole numbers", X.round()),
        speed_row("5% missing", gappy),
        speed_row("5% missing, rounded to 1 decimal", gappy.round(1)),
        speed_row("a pandas DataFrame", pd.DataFrame(X)),
        speed_row('`direction="either"`', X, direction="either"),
        speed_row("sampling weights", X, sample_weight=rng.uniform(1, 3, N_CASES)),
        speed_row("50 clusters", X, cluster=np.arange(N_CASES) // 2),
        speed_row("10 classes, no ties", X, np.arange(N_CASES) % 10),
        speed_row("10 classes, rounded to 1 decimal", X.round(1), np.arange(N_CASES) % 10),
    ]
    _publish.settings(
        "screen-speed", ["Table", "Time", "÷ `kruskal`", "Peak memory ÷ matrix"], rows
    )
    sizes = [2000, 20_000, 200_000]
    rows = zip(sizes, growth_row(sizes), strict=True)
    _publish.settings("screen-growth", ["Markers", "Time for each"], rows)
    permutations(X, gappy)
