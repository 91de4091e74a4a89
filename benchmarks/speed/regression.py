"""Time `regression.fit` beside R's ordinal, and its growth to a million rows.

Name the folder that holds soup.csv on the command line for the rows on it.
"""

import resource
import shutil
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import _publish
from benchmarks._measure import best_times
from ordinalstats import regression

IN_R = """
suppressMessages(library(ordinal))
d <- read.csv("{path}", stringsAsFactors = TRUE)
d[["{response}"]] <- ordered(d[["{response}"]])
for (name in intersect(c("RESP", "PRODID"), names(d))) d[[name]] <- factor(d[[name]])
seconds <- min(replicate(2, sum(system.time({{ m <<- {call}; vcov(m) }})[1:2])))
cat(seconds, sprintf("%.6f", logLik(m)))
"""
FEATURES = [f"x{j}" for j in range(10)]
PLAIN = "y ~ " + " + ".join(FEATURES)
SOUP = "SURENESS ~ PROD + GENDER"


def simulated(n_rows, deviation=0):
    """Return ten normal features, five classes, and groups of ten rows on average."""
    rng = np.random.default_rng(0)
    X, group = rng.normal(size=(n_rows, 10)), rng.integers(0, n_rows // 10, n_rows)
    latent = X @ np.linspace(-1, 1, 10) + deviation * rng.normal(size=n_rows // 10)[group]
    y = np.searchsorted([-2.5, -0.8, 0.8, 2.5], latent + rng.logistic(size=n_rows))
    return pd.DataFrame(X, columns=FEATURES).assign(y=y, group=group, school=group // 10)


def has_ordinal():
    command = ["Rscript", "-e", "library(ordinal)"]
    return shutil.which("Rscript") and not subprocess.run(command, capture_output=True).returncode


def beside_r(name, data, formula, call, **options):
    model = regression.fit(formula, data, **options)
    (ours,) = best_times(lambda: regression.fit(formula, data, **options).bse, rounds=5)
    if not has_ordinal():
        return [name, f"{ours:.3f} s", "not installed", "", ""]
    with tempfile.TemporaryDirectory() as folder:
        data.to_csv(path := Path(folder, "data.csv"), index=False)
        script = IN_R.format(path=path.as_posix(), response=formula.split()[0], call=call)
        printed = subprocess.check_output(["Rscript", "-"], input=script, text=True)
    theirs, loglik = map(float, printed.split())
    gap = abs(loglik - model.llf)
    return [name, f"{ours:.3f} s", f"{theirs:.2f} s", f"{theirs / ours:.0f}", f"{gap:.0e}"]


def peer_rows(folder):
    data = simulated(10**5)
    for link in ("logit", "probit", "cloglog", "loglog", "cauchit"):
        call = f'clm({PLAIN}, data = d, link = "{link}")'
        yield beside_r(f"10⁵ rows, {link}", data, PLAIN, call, link=link)
    if folder is None:
        return
    soup = pd.read_csv(folder / "soup.csv")
    for name, ours, theirs in [("Laplace", 1, 1), ("10 points", 10, 10), ("default", None, 10)]:
        call = f"clmm({SOUP} + (1 | RESP), data = d, nAGQ = {theirs})"
        yield beside_r(f"soup, {name}", soup, SOUP, call, random="RESP", quadrature_points=ours)
    call, slopes = f"clmm({SOUP} + (1 + PROD | RESP), data = d)", {"RESP": "PROD"}
    yield beside_r("soup, a slope", soup, SOUP, call, random="RESP", random_slopes=slopes)
    call = 'clmm(SURENESS ~ PROD + (1 | RESP) + (1 | PRODID), data = d, link = "probit")'
    options = {"link": "probit", "random": ["RESP", "PRODID"]}
    yield beside_r("soup, crossed", soup, "SURENESS ~ PROD", call, **options)


def cost(n_rows, options):
    data = simulated(n_rows, 1)
    (seconds,) = best_times(lambda: regression.fit(PLAIN, data, **options), rounds=1)
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def growth_rows():
    for name, options in {
        "Clusters": {"cluster": "group"},
        "One random intercept": {"random": ["group"]},
        "Two nested ones": {"random": ["school", "group"]},
    }.items():
        # A new process for each, so that its peak memory is its own.
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            (small, _), (large, peak) = pool.map(cost, [10**5, 10**6], [options] * 2)
        yield [name, f"{small:.1f} s", f"{large:.1f} s", f"{large / small:.1f}", f"{peak:.2f} GB"]


if __name__ == "__main__":
    header = ["Fit", "`regression.fit`", "R's ordinal", "Ratio", "Gap in log-likelihood"]
    _publish.settings("regression-speed", header, list(peer_rows(_publish.data_folder())))
    header = ["Model", "10⁵ rows", "10⁶ rows", "Ratio", "Peak memory"]
    _publish.settings("regression-growth", header, list(growth_rows()))
