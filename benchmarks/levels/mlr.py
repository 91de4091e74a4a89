"""Level and power of `mlr_test`: python -m benchmarks.levels.mlr [--write] [--runs N]."""

import argparse
import warnings

import numpy as np
from scipy import stats

import ordinalstats as ost
from benchmarks import _publish
from ordinalstats.errors import OrdinalStatsWarning
from ordinalstats.models import Discrete, Gaussian, UniformNoise, Univariate

RESAMPLES = 239  # So that 0.05 / (K - 1) is an attainable p-value for K = 2, 3 and 5.


def normal(step, k):
    return Gaussian(step * np.arange(k), 1.0)


def laplace(step, k):
    return Univariate([stats.laplace(step * j) for j in range(k)])


def five_levels(tilt, k, base=(1, 1, 1, 1, 1)):
    mass = np.array(base) * np.exp(tilt * np.outer(np.arange(k), np.arange(5)))
    return Discrete(mass / mass.sum(axis=1, keepdims=True))


def uniform(step, k):
    return Univariate([stats.uniform(step * j, 1) for j in range(k)])


def true_nulls():
    for sizes in [(20, 20), (100, 100), (500, 500), (500, 20), (50,) * 3, (100, 30, 20), (20,) * 5]:
        yield "Equal laws", normal(0, len(sizes)), sizes
    for step, sizes in [(0.1, (20, 20)), (0.1, (100,) * 3), (0.5, (50,) * 5), (2, (100,) * 3)]:
        yield f"Normal, shifts of {step}", normal(step, len(sizes)), sizes
    scales = Univariate([stats.expon(scale=scale) for scale in (1, 1.5, 2.25)])
    yield "Exponential, scales 1, 1.5, 2.25", scales, (100, 30, 20)
    for step, sizes in [(0.2, (500, 500)), (1, (100,) * 3), (1, (500, 20))]:
        yield f"Laplace, shifts of {step}", laplace(step, len(sizes)), sizes
    for step, sizes in [(0.05, (100, 100)), (0.3, (20, 500))]:
        yield f"Uniform, shifts of {step}", uniform(step, len(sizes)), sizes
    # The overlap holds the classes in equal numbers, while permutations hold them 25 to 1.
    nested = Univariate([stats.uniform(0, 1), stats.uniform(0.96, 0.04)])
    yield "Uniform on (0, 1) and (0.96, 1)", nested, (500, 20)
    noise = UniformNoise(stats.uniform(0, 3), [1, 2], noise=(-1, 1))
    yield "Uniform noise, unequal supports", noise, (100,) * 3
    for sizes in [(20, 20), (500,) * 3, (100,) * 5]:
        yield "Five levels, equal laws", five_levels(0, len(sizes)), sizes
    yield "Five levels, equal skewed laws", five_levels(0, 2, (70, 15, 8, 5, 2)), (200, 20)
    yield "Five levels, tilted", five_levels(0.2, 3), (100, 30, 20)


def alternatives():
    for n in (30, 50, 100):
        yield "N(0,1), N(1,1), N(2,3²)", Gaussian([0, 1, 2], [1, 1, 9]), (n,) * 3
    for n in (100, 500):
        yield "N(0,1), N(1,2²)", Gaussian([0, 1], [1, 4]), (n, n)
    yield "N(0,1), N(1,1), N(0.5,1)", Gaussian([0, 1, 0.5], 1.0), (100,) * 3
    for n in (100, 500):
        yield "Cauchy, shift of 2", Univariate([stats.cauchy(0), stats.cauchy(2)]), (n, n)
    dip = Discrete([[0.3, 0.2, 0.3, 0.1, 0.1], [0.1, 0.3, 0.1, 0.2, 0.3]])
    yield "Five levels, ratios 1/3, 3/2, 1/3, 2, 3", dip, (100, 100)


def rejection_rate(model, sizes, runs, seed):
    rng = np.random.default_rng(seed)
    X, y = model.sample([runs * size for size in sizes], rng=rng)
    scores = np.hstack([X[y == k + 1, 0].reshape(runs, -1) for k in range(len(sizes))])
    labels = np.repeat(np.arange(len(sizes)), sizes)
    pvalues = [ost.mlr_test(labels, s, n_resamples=RESAMPLES, rng=rng).pvalue for s in scores]
    return np.mean(np.array(pvalues) <= 0.05)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    warnings.simplefilter("ignore", OrdinalStatsWarning)
    studies = [("Level", true_nulls(), runs), ("Power", alternatives(), runs // 2)]
    for study, (name, settings, n_runs) in enumerate(studies):
        rows = [
            [label, ", ".join(map(str, n)), f"{rejection_rate(model, n, n_runs, [study, i]):.3f}"]
            for i, (label, model, n) in enumerate(settings)
        ]
        header = ["Laws", "Class sizes", f"{name}: {n_runs} runs"]
        _publish.settings(f"mlr-{name.lower()}", header, rows)


if __name__ == "__main__":
    main()
