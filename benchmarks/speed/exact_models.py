"""Time of an exact Gaussian VUS: against nested quadrature, and as K grows."""

import math

import mpmath as mp
import numpy as np
from scipy.integrate import quad

from benchmarks import _publish
from benchmarks._measure import best_times
from ordinalstats.models import Gaussian

INF, TOLERANCE = math.inf, {"epsabs": 0, "epsrel": 1e-10}


def plain_density(x, mean):
    return math.exp(-((x - mean) ** 2) / 2) / math.sqrt(2 * math.pi)


def two_levels(density):
    """Integrate over the middle class, with an inner integral for each of the others."""

    def integrand(t):
        below = quad(density, -INF, t, (0,), **TOLERANCE)[0]
        return below * density(t, 1) * quad(density, t, INF, (2,), **TOLERANCE)[0]

    return quad(integrand, -INF, INF, **TOLERANCE)[0]


def three_levels(density):
    """Integrate the three densities over x1 < x2 < x3."""

    def in_order(mean, limit):
        if mean < 0:
            return 1
        inner = (
            (lambda x: density(x, mean) * in_order(mean - 1, x))
            if mean
            else lambda x: density(x, 0)
        )
        return quad(inner, -12, limit, **TOLERANCE)[0]

    return in_order(2, 14)


def ours(n_classes=3):
    return Gaussian(np.arange(n_classes), 1).optimal_vus()


if __name__ == "__main__":
    mp.mp.dps = 30
    truth = mp.quad(lambda t: mp.ncdf(t) * mp.npdf(t, 1) * mp.ncdf(2 - t), [-12, -3, 1, 5, 14])
    jobs = {
        "`Gaussian([0, 1, 2], 1).optimal_vus()`": ours,
        "`quad` three deep, densities from `math`": lambda: three_levels(plain_density),
        "`quad` two deep, densities from `math`": lambda: two_levels(plain_density),
    }
    times = best_times(*jobs.values(), rounds=5)
    rows = [
        [
            name,
            f"{1000 * time:.1f} ms",
            f"{time / times[0]:.0f}",
            f"{float(abs(job() / truth - 1)):.0e}",
        ]
        for (name, job), time in zip(jobs.items(), times, strict=True)
    ]
    _publish.settings("model-speed", ["Method", "Time", "Ratio", "Relative error"], rows)

    sizes = [3, 5, 10, 20]
    times = best_times(*(lambda k=k: ours(k) for k in sizes), rounds=30)
    ratios = [f"{time / times[0]:.1f}" for time in times]
    _publish.settings("model-growth", ["Classes", *sizes], [["Time ÷ time for 3", *ratios]])
