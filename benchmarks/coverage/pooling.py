"""Coverage of intervals that are pooled over imputations."""

import numpy as np
from scipy import special

import ordinalstats as ost
from benchmarks import _publish
from benchmarks._settings import covers, normal_surface, simulate

# Classes, cases in each, the step between them, and about the share that is missing.
SETTINGS = [(3, 20, 1.2, 0.3), (3, 20, 3, 0.3), (3, 100, 1.2, 0.5), (2, 50, 1.2, 0.3)]
RUNS, IMPUTATIONS = 1000, 10


def impute(x, is_missing, terms, rng):
    """Draw from the posterior of a normal linear model, and then the missing values."""
    known, observed = terms[~is_missing], x[~is_missing]
    inverse = np.linalg.inv(known.T @ known)
    fitted = inverse @ known.T @ observed
    variance = ((observed - known @ fitted) ** 2).sum() / rng.chisquare(len(known) - len(fitted))
    means = terms @ rng.multivariate_normal(fitted, variance * inverse)
    return np.where(is_missing, rng.normal(means, np.sqrt(variance)), x)


def coverage(n_classes, size, step, share, rng):
    y, outcomes = np.repeat(range(n_classes), size), []
    own, other = (normal_surface(n_classes, s).vus for s in (step, step / 2))
    for _ in range(RUNS):
        a, b = rng.normal(size=(2, len(y)))
        x, second = step * y + a, step / 2 * y + 0.6 * a + 0.8 * b
        is_missing = rng.random(len(y)) < special.expit(special.logit(share) + 0.6 * a + 0.8 * b)
        terms = np.column_stack([np.eye(n_classes)[y], second])
        filled = [impute(x, is_missing, terms, rng) for _ in range(IMPUTATIONS)]
        volume = ost.pool([ost.vus(y, each) for each in filled]).confidence_interval()
        pair = ost.pool([ost.compare(y, {"a": each, "b": second}) for each in filled]).pairs.iloc[0]
        slope = np.nan
        if n_classes == 2:  # The log-odds of two normal classes are linear, with the step as slope.
            fits = [ost.regression.fit("y ~ x", {"y": y, "x": each}) for each in filled]
            low, high = ost.pool(fits).conf_int().loc["x"]
            slope = low <= step <= high
        outcomes.append([covers(volume, own), covers(pair, own - other), slope])
    figures = ["-" if np.isnan(x) else f"{x:.3f}" for x in np.mean(outcomes, axis=0)]
    return [f"{n_classes} of {size}", f"{own:.2f}", f"{share:.0%}", *figures]


if __name__ == "__main__":
    figures = ["Coverage: VUS", "Coverage: difference", "Coverage: coefficient"]
    header = ["Classes", "VUS", "Missing, about", *figures]
    _publish.settings("pooling-coverage", header, simulate(coverage, SETTINGS))
