"""Coverage of the pooled within-group VUS, and the level of the test of heterogeneity."""

from itertools import product

import numpy as np

import ordinalstats as ost
from benchmarks import _publish
from benchmarks._settings import covers, normal_surface, simulate

# Cases of each class in each group, and the correlation within clusters that span the groups.
DESIGNS = [((20, 20), 0), ((100, 30, 10), 0), ((6,) * 6, 0), ((30,) * 3, 0.7), ((12, 12), 0.7)]
STEPS, RUNS = [0, 1.2, 3], 1000


def measure(design, step, rng):
    sizes, correlation = design
    group = np.repeat(range(len(sizes)), 3 * np.array(sizes))
    y, truth, outcomes = np.arange(len(group)) % 3, normal_surface(3, step).vus, []
    cluster = np.concatenate([np.arange(3 * n) // 3 for n in sizes])
    for _ in range(RUNS):
        shared = rng.normal(size=(max(sizes), 3))[cluster, y]
        noise = correlation**0.5 * shared + (1 - correlation) ** 0.5 * rng.normal(size=len(y))
        given = {"cluster": cluster} if correlation else {}
        found = ost.subgroups(y, step * y + group + noise, group, **given)
        outcomes.append([covers(found.pooled.confidence_interval(), truth), found.pvalue < 0.05])
    return np.mean(outcomes, axis=0).tolist()


if __name__ == "__main__":
    found = np.reshape(simulate(measure, list(product(DESIGNS, STEPS))), (len(DESIGNS), -1, 2))
    rows = [
        [", ".join(map(str, sizes)), r or "none", f"{x[:, 0].min():.3f}", f"{x[:, 1].max():.3f}"]
        for (sizes, r), x in zip(DESIGNS, found, strict=True)
    ]
    header = ["Cases a class, by group", "Correlation in shared clusters", "Coverage", "Level"]
    _publish.settings("subgroup-coverage", header, rows)
