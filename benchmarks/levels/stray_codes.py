"""How often a column is refused for a code for missing: needlessly, and when it has one."""

import numpy as np

from benchmarks import _publish
from ordinalstats.tables._stray_codes import stray_codes

SIZES, RUNS = (30, 100, 1000), 1000
SCALES = {
    "Gleason scores": [[6, 7, 9], [6, 7, 8, 9, 10], [5, 6, 7, 9], [0, 6, 7, 8, 9]],
    "0, 1, 2, 5, 10": [[0, 1, 2, 5, 10]],
    "doses": [[0, 1, 2, 4, 8], [0, 1, 3, 9], [0, 2.5, 5, 10], [0, 25, 50, 100], [0, 33, 66, 99]],
    "symmetric scales": [[-3, 0, 3], [-3, -1, 1, 3], [-2, -1, 1, 2], [*range(-3, 4)], [-1, 0, 1]],
}


def rating(rng, n, points):
    """Draw from a scale whose points have uneven shares."""
    return rng.choice(points, n, p=rng.dirichlet([3] * len(points)))


def skewed(rng, n):
    """Draw a log-normal marker, of any size."""
    return rng.lognormal(rng.uniform(0, 5), rng.uniform(0.5, 1.5), n)


def coded(draw, code):
    """Give the code to one case in twenty."""
    return lambda rng, n: np.where(np.arange(n) % 20 == 0, code, draw(rng, n))


COLUMNS = {
    "Poisson counts": lambda rng, n: rng.poisson(rng.uniform(0.3, 6), n),
    "overdispersed counts": lambda rng, n: rng.negative_binomial(1, rng.uniform(0.1, 0.7), n),
    "counts from 1": lambda rng, n: 1 + rng.negative_binomial(2, rng.uniform(0.3, 0.8), n),
    "skewed, whole": lambda rng, n: skewed(rng, n).round(),
    "skewed, one decimal": lambda rng, n: skewed(rng, n).round(1),
    "changes, whole": lambda rng, n: (rng.normal(rng.uniform(0, 3), 1, n) * rng.uniform(1, 9)) // 1,
    "changes, one decimal": lambda rng, n: rng.normal(rng.uniform(0, 9), 3, n).round(1),
    "percentages, whole": lambda rng, n: (100 * rng.beta(*rng.uniform(0.5, 8, 2), n)).round(),
    "percentages, heaped": lambda rng, n: rating(rng, n, [*range(0, 100, 10), 25, 75, 95, 99]),
    **{
        name: lambda rng, n, scales=scales: rating(rng, n, scales[rng.integers(len(scales))])
        for name, scales in SCALES.items()
    },
    "1 to 5, with 8": coded(lambda rng, n: rating(rng, n, range(1, 6)), 8),
    "1 to 5, with -1": coded(lambda rng, n: rating(rng, n, range(1, 6)), -1),
    "0 to 4, with 9": coded(lambda rng, n: rng.binomial(4, 0.3, n), 9),
    "normal, with -9": coded(lambda rng, n: rng.normal(size=n).round(2), -9),
    "ages, with 99": coded(lambda rng, n: rng.integers(18, 81, n), 99),
    "skewed, with -999": coded(lambda rng, n: skewed(rng, n).round(1), -999),
    "skewed, with 999": coded(lambda rng, n: skewed(rng, n).round(1), 999),
}


def row(name, draw):
    rng = np.random.default_rng(0)
    found = [
        [bool(stray_codes(draw(rng, n).astype(float), "measurement")) for _ in range(RUNS)]
        for n in SIZES
    ]
    return [name, *(f"{share:.1%}" for share in np.mean(found, axis=1))]


if __name__ == "__main__":
    header = ["Marker", *(f"Refused: {n} rows" for n in SIZES)]
    _publish.settings("stray-codes", header, [row(*column) for column in COLUMNS.items()])
