"""Coverage of the calibration intercept and the curve's end, when risks of 0 and 1 prove wrong."""

import warnings

import numpy as np
from scipy import optimize, special, stats

import ordinalstats as ost
from benchmarks import _publish

N_SAMPLES = 1000
RISKS = special.expit(-1 + 2 * special.ndtri((np.arange(2000) + 0.5) / 2000))


def truth(n_trees):
    """Return the population's intercept, and its share of events among the cases with no vote."""
    votes = np.arange(n_trees + 1)
    chances = stats.binom.pmf(votes, n_trees, RISKS[:, None])
    shares, log_odds = chances.mean(axis=0), special.logit(votes / n_trees)
    intercept = optimize.brentq(
        lambda a: shares @ special.expit(a + log_odds) - RISKS.mean(), -9, 9
    )
    return intercept, np.average(RISKS, weights=chances[:, 0])


def row(n_cases, n_trees, rng):
    expected, runs = truth(n_trees), []
    for _ in range(N_SAMPLES):
        risks = rng.choice(RISKS, n_cases)
        found = ost.validate(rng.random(n_cases) < risks, rng.binomial(n_trees, risks) / n_trees)
        rows = found.calibration.loc[True, "intercept"], found.calibration_curve(risks=0).iloc[0]
        is_covered = [row.low <= x <= row.high for row, x in zip(rows, expected, strict=True)]
        runs.append(["infinite_log_loss" in found.notes.codes, *is_covered])
    return [n_cases, n_trees, *(f"{share:.3f}" for share in np.mean(runs, axis=0))]


if __name__ == "__main__":
    warnings.simplefilter("ignore", ost.errors.DegenerateDataWarning)
    rng = np.random.default_rng(0)
    header = ["Cases", "Trees", "Samples with a wrong 0 or 1"]
    header += ["Coverage: intercept", "Coverage: curve at 0"]
    rows = [row(*setting, rng) for setting in [(80, 5), (400, 5), (400, 50)]]
    _publish.settings("certain-risk-coverage", header, rows)
