"""The exact coverage and level of a difference of two sensitivities, summed over every table."""

import numpy as np
from scipy import stats

from benchmarks import _publish
from benchmarks._questions import Z
from ordinalstats.estimates._api import DiscordantLimits

CHANCES = np.r_[0, np.geomspace(0.002, 0.4, 40)]  # That a case is found by one test alone.


def row(n):
    first, second = np.array([(b, c) for b in range(n + 1) for c in range(n + 1 - b)]).T / n
    margin = Z * np.sqrt((first + second - (first - second) ** 2) / n)
    methods = [
        DiscordantLimits(first_alone=first, second_alone=second, n_cases=n)(Z),
        (first - second - margin, first - second + margin),
    ]
    counts, found = np.rint([n * first, n * second]), {}
    for p in CHANCES:
        for q in CHANCES[p >= CHANCES]:
            chances = stats.binom.pmf(counts[0], n, p)
            chances *= stats.binom.pmf(counts[1], n - counts[0], q / (1 - p))
            found[p, q] = [chances @ ((low <= p - q) & (p - q <= high)) for low, high in methods]
    coverages, level = np.array(list(found.values())), max(1 - found[p, p][0] for p in CHANCES)
    figures = [coverages[:, 0].min(), coverages[:, 0].mean(), level, coverages[:, 1].mean()]
    return [n, *(f"{x:.3f}" for x in figures)]


if __name__ == "__main__":
    header = ["Cases", "Coverage", "Mean coverage", "Level", "Wald's mean coverage"]
    _publish.settings("discordant-coverage", header, list(map(row, (10, 20, 30, 50, 100, 200))))
