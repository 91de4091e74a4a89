"""Peak memory and time of Gaussian RankRLS, beside scikit-learn's Nystroem and Ridge.

Each fit has a process of its own, whose peak includes Python, the libraries and X.
"""

import resource
import subprocess
import sys
import time

import numpy as np
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks import _publish
from ordinalstats import vus_score
from ordinalstats.rankers import RankRLS

SIZES, COLUMNS, LANDMARKS = (10**5, 10**6), 20, 200
LEARNERS = {
    "Gaussian `RankRLS`": RankRLS(kernel="gaussian", n_components=LANDMARKS, random_state=0),
    "`Nystroem` + `Ridge`": make_pipeline(
        StandardScaler(),
        Nystroem(gamma=1 / COLUMNS, n_components=LANDMARKS, random_state=0),
        Ridge(),
    ),
}


def sample(n_rows, seed):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(n_rows, COLUMNS)), rng.integers(3, size=n_rows)
    X[:, :3] += y[:, None]
    return X, y


def measure(name, n_rows):
    """Print this process's peak in bytes, the fit's CPU time, and the VUS on new cases."""
    X, y = sample(n_rows, 0)
    start = time.process_time()
    learner = LEARNERS[name].fit(X, y)
    seconds = time.process_time() - start
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    X, y = sample(20_000, 1)
    score = learner.score_samples if isinstance(learner, RankRLS) else learner.predict
    print(peak, seconds, vus_score(y, score(X)))


def row(name, n_rows):
    words = [sys.executable, "-m", "benchmarks.speed.kernel_memory", "--measure", name, str(n_rows)]
    printed = subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout
    peak, seconds, volume = map(float, printed.split())
    return [f"{n_rows:,}", name, f"{peak / 1e9:.2f} GB", f"{seconds:.1f} s", f"{volume:.3f}"]


if __name__ == "__main__":
    if "--measure" in sys.argv:
        measure(sys.argv[2], int(sys.argv[3]))
    else:
        header = [f"Rows of {COLUMNS} features", "Learner", "Peak memory", "Fit, CPU", "Test VUS"]
        _publish.settings(
            "kernel-memory", header, [row(name, n) for n in SIZES for name in LEARNERS]
        )
