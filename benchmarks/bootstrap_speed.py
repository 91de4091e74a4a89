"""Time of a bootstrap interval on one core, against scipy.stats.bootstrap."""

import numpy as np
from scipy import stats

import ordinalstats as ost
from benchmarks import _publish
from benchmarks._measure import best_times


def sorted_vus(a, b, c):
    """Compute a three-class VUS by sorting, with no checks and no care for ties."""
    a, b, c = np.sort(a), np.sort(b), np.sort(c)
    return np.searchsorted(a, b) @ (len(c) - np.searchsorted(c, b)) / (len(a) * len(b) * len(c))


if __name__ == "__main__":
    y = np.arange(10_000) % 3
    x = np.random.default_rng(0).normal(y)
    classes, options = (
        [x[y == k] for k in range(3)],
        {"method": "percentile", "n_resamples": 1999, "rng": 0},
    )
    ours, peer = best_times(
        lambda: ost.vus(y, x).confidence_interval(**options),
        lambda: stats.bootstrap(classes, sorted_vus, vectorized=False, **options),
    )
    row = [f"{ours:.2f} s", f"{peer:.2f} s", f"{peer / ours:.1f}"]
    _publish.table("bootstrap-speed", ["ordinalstats", "`scipy.stats.bootstrap`", "Ratio"], [row])
