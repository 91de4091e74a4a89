"""Time of calibrating a million rows, against scikit-learn."""

import numpy as np
from sklearn.isotonic import IsotonicRegression

import ordinalstats as ost
from benchmarks import _publish
from benchmarks._measure import best_times


def row(name, y, x, weights):
    ours, peer = best_times(
        lambda: ost.transfer.calibrate(y, x, sample_weight=weights),
        lambda: IsotonicRegression(out_of_bounds="clip").fit(x, y, weights),
        rounds=5,
    )
    return [name, f"{1000 * ours:.0f} ms", f"{peer / ours:.1f}"]


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 10**6)
    x, weights = rng.normal(y), rng.exponential(size=len(y))
    rows = [
        row("no ties", y, x, None),
        row("no ties, weighted", y, x, weights),
        row("rounded to 3 decimals, weighted", y, x.round(3), weights),
    ]
    _publish.settings(
        "calibration-speed", ["Scores", "`calibrate`", "`IsotonicRegression` ÷ it"], rows
    )
