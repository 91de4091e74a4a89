"""Time of a bootstrap interval on one core, against scipy.stats.bootstrap."""

from functools import partial

import numpy as np
from scipy import stats

import ordinalstats as ost
from benchmarks import _publish
from benchmarks._measure import best_times


def sorted_vus(a, b, c):
    """Compute a three-class VUS by sorting, with no checks and no care for ties."""
    a, b, c = np.sort(a), np.sort(b), np.sort(c)
    return np.searchsorted(a, b) @ (len(c) - np.searchsorted(c, b)) / (len(a) * len(b) * len(c))


def sorted_vus_with_ties(a, b, c):
    """Compute the same quantity as the package, by sorting, with no checks."""
    a, b, c = np.sort(a), np.sort(b), np.sort(c)
    under, up_to = np.searchsorted(a, b), np.searchsorted(a, b, "right")
    over, from_on = len(c) - np.searchsorted(c, b, "right"), len(c) - np.searchsorted(c, b)
    credit = 2 * (under * from_on + up_to * over) + under * over + up_to * from_on
    return credit.sum() / (6 * len(a) * len(b) * len(c))


if __name__ == "__main__":
    y = np.arange(10_000) % 3
    x = np.random.default_rng(0).normal(y)
    classes, options = (
        [x[y == k] for k in range(3)],
        {"method": "percentile", "n_resamples": 1999, "rng": 0},
    )
    assert np.isclose(
        sorted_vus_with_ties(*(c.round() for c in classes)), ost.vus_score(y, x.round())
    )
    peers = {
        "`vus_score`": lambda *drawn: ost.vus_score(np.sort(y), np.concatenate(drawn)),
        "a bare sort-based VUS": sorted_vus_with_ties,
        "the same, ignoring ties": sorted_vus,
    }
    ours, *theirs = best_times(
        lambda: ost.vus(y, x).confidence_interval(**options),
        *(
            partial(stats.bootstrap, classes, f, vectorized=False, **options)
            for f in peers.values()
        ),
        rounds=3,
    )
    rows = [
        [name, f"{t:.2f} s", f"{ours:.2f} s", f"{t / ours:.1f}"]
        for name, t in zip(peers, theirs, strict=True)
    ]
    _publish.settings(
        "bootstrap-speed",
        ["`scipy.stats.bootstrap` with", "Time", "ordinalstats", "÷ ordinalstats"],
        rows,
    )
