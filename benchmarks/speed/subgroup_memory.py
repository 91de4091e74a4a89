"""Peak memory and time of `subgroups`, printing included, where the groups share their units.

Each run has a process of its own, whose peak includes Python and the libraries.
"""

import resource
import subprocess
import sys
import time

import numpy as np

from benchmarks import _publish
from ordinalstats import subgroups
from ordinalstats.combining.subgroups import _groups

RUNS = [
    (20_000, 30, "cluster"),
    (20_000, 100, "cluster"),
    (20_000, 300, "cluster"),
    (200_000, 100, "cluster"),
    (20_000, 100, "strata"),
    (20_000, 300, "strata"),
]
DESIGNS = {"cluster": ("Clusters of 4 rows", 4), "strata": ("Strata of 1,000 rows", 1000)}


def measure(n_rows, n_groups, design):
    """Print this process's peak in bytes, and the CPU time."""
    _groups.MAX_GROUPS = n_groups  # To show the growth beyond the limit too.
    rng = np.random.default_rng(0)
    y, by = rng.integers(0, 3, n_rows), rng.integers(0, n_groups, n_rows)
    start = time.process_time()
    repr(subgroups(y, rng.normal(y), by, **{design: np.arange(n_rows) // DESIGNS[design][1]}))
    unit = 1 if sys.platform == "darwin" else 1024
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit, time.process_time() - start)


def row(n_rows, n_groups, design):
    words = [sys.executable, "-m", "benchmarks.speed.subgroup_memory", "--measure"]
    words += [str(n_rows), str(n_groups), design]
    printed = subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout
    peak, seconds = map(float, printed.split())
    return [f"{n_rows:,}", n_groups, DESIGNS[design][0], f"{peak / 1e6:.0f} MB", f"{seconds:.1f} s"]


if __name__ == "__main__":
    if "--measure" in sys.argv:
        measure(int(sys.argv[2]), int(sys.argv[3]), sys.argv[4])
    else:
        header = ["Rows", "Groups", "Design", "Peak memory", "CPU time"]
        _publish.settings("subgroup-memory", header, [row(*run) for run in RUNS])
