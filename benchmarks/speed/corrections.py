"""Time and memory with unverified cases and with covariates. Name the folder of studies."""

import resource
import subprocess
import sys

import numpy as np
import statsmodels.api as sm

from benchmarks import _publish
from benchmarks._measure import best_times, peak_bytes
from ordinalstats import covariates, verification

WHOLE_ANALYSIS = """
import pandas as pd
from ordinalstats import covariates
d = pd.read_csv({path!r})
for method in ("residual", "normal"):
    c = covariates.fit(
        d.energy2, d.lrconsaeu, d.hhs, direction="decreasing", cluster=d.uqid, method=method
    )
    c.to_frame(), c.at([3, 6, 9]), c.test_change("hhs"), c.cutpoint_intervals([3, 6, 9], rng=0)
"""


def timings(n_rows):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 3, n_rows)
    x = rng.normal(np.outer(y, [0.8, 0.5, 0.3]))
    seen = np.where(rng.logistic(size=n_rows) < 0.6 * x.sum(axis=1) - 1, y, np.nan)
    jobs = [
        lambda: sm.MNLogit(y, sm.add_constant(x)).fit(disp=0),
        lambda: verification.fit(seen, x[:, 0], covariates=x[:, 1:]).confidence_interval(),
        lambda: verification.fit(seen, x[:, 0].round(2), covariates=x[:, 1:]).confidence_interval(),
        lambda: covariates.fit(y, x[:, 0], x[:, 1:]).adjusted.confidence_interval(),
    ]
    peer, *ours = best_times(*jobs, rounds=3)
    cells = [f"{time:.2f} s ({time / peer:.1f} times)" for time in ours]
    return [f"{n_rows:,}", f"{peer:.2f} s", *cells, f"{peak_bytes(jobs[1]) / 1e6:.0f} MB"]


if __name__ == "__main__":
    if folder := _publish.data_folder():
        script = WHOLE_ANALYSIS.format(path=str(folder / "EnergyEthiopia.csv"))
        subprocess.run([sys.executable, "-c", script], check=True)
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e3
        row = ["EnergyEthiopia.csv, both methods, with all intervals", f"{peak:.0f} MB"]
        _publish.settings("covariate-memory", ["Analysis", "Peak of the whole process"], [row])
    header = [
        "Rows",
        "`MNLogit`",
        "Corrected VUS",
        "With ties",
        "Adjusted VUS",
        "Memory, corrected",
    ]
    _publish.table("correction-speed", header, [timings(n) for n in (10**5, 10**6)])
