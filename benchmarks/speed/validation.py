"""Time `validate` beside rms's val.prob, and its growth with the number of classes."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from scipy import special

from benchmarks import _publish
from benchmarks._measure import best_times
from ordinalstats import validate

IN_R = """
suppressMessages(library(rms))
d <- matrix(readBin("{path}", "double", 2e6), ncol = 2)
cat(min(replicate(3, sum(system.time(val.prob(d[, 2], d[, 1], pl = FALSE))[1:2]))))
"""


def simulated(n_rows, n_classes):
    rng, cuts = np.random.default_rng(0), special.logit(np.arange(1, n_classes) / n_classes)
    x = rng.normal(-0.3, 1.3, n_rows)
    p = np.diff(special.expit(cuts - x[:, None]), prepend=0, append=1)
    return cuts.searchsorted(rng.logistic(x)), p


def seconds(y, p, rounds):
    """Printing finds every interval, and the joint test."""
    return best_times(lambda: repr(validate(y, p)), rounds=rounds)[0]


if __name__ == "__main__":
    y, p = simulated(10**6, 2)
    with tempfile.TemporaryDirectory() as folder:
        np.r_[y, p[:, 1]].tofile(path := Path(folder, "data"))
        script = IN_R.format(path=path.as_posix())
        theirs = float(subprocess.check_output(["Rscript", "-"], input=script, text=True))
    ours = seconds(y, p, 3)
    row = [10**6, f"{ours:.2f} s", f"{theirs:.2f} s", f"{ours / theirs:.2f}"]
    _publish.settings("validation-speed", ["Rows", "`validate`", "`val.prob`", "Ratio"], [row])
    times = {k: seconds(*simulated(10**5, k), 2) for k in (3, 6, 12, 24)}
    rows = [
        [k, f"{t:.2f} s", f"{t / times.get(k / 2, np.nan):.1f}".replace("nan", "-")]
        for k, t in times.items()
    ]
    _publish.settings(
        "validation-growth", ["Classes", "10⁵ rows", "Over half as many classes"], rows
    )
