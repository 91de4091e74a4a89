"""Exact models with a chosen VUS, and running simulations on them."""

import sys
import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import optimize, stats

from ordinalstats import models
from ordinalstats.errors import OrdinalStatsWarning

SHAPES = ["normal", "skewed", "heavy-tailed", "five levels"]


def surface_model(shape, n_classes, step):
    """Return a model whose classes lie ``step`` apart, and its score."""
    shifts = step * np.arange(n_classes)
    if shape == "five levels":
        spacing = max(shifts[-1] / 4, 0.8)
        cuts = np.r_[-np.inf, shifts.mean() + spacing * (np.arange(4) - 1.5), np.inf]
        return models.Discrete(np.diff(stats.norm.cdf(cuts, shifts[:, None])))
    law = {
        "normal": stats.norm,
        "skewed": lambda shift: stats.gamma(2, scale=np.exp(shift)),
        "heavy-tailed": lambda shift: stats.t(3, shift),
    }[shape]
    return models.Univariate([law(shift) for shift in shifts])


def step_for_vus(shape, n_classes, target):
    """Return the step at which x has about that VUS; None means chance."""

    def excess(step):
        return surface_model(shape, n_classes, step).surface([1]).vus - target

    return 0 if target is None else optimize.brentq(excess, 0, 30, xtol=1e-4)


def model_with_vus(shape, n_classes, target):
    return surface_model(shape, n_classes, step_for_vus(shape, n_classes, target))


def samples(model, sizes, n_runs, rng):
    """Return the labels, and the scores of each run in a row."""
    X, y = model.sample([n_runs * size for size in sizes], rng)
    scores = np.hstack([X[y == k].reshape(n_runs, -1) for k in model.order])
    return np.repeat(model.order, sizes), scores


def covers(interval, truth):
    return interval.low <= truth <= interval.high


def simulate(job, settings):
    """Return ``job(*setting, rng)`` for each setting, seeded by its position."""
    return Parallel(n_jobs=-1)(delayed(_quietly)(job, s, i) for i, s in enumerate(settings))


def _quietly(job, setting, seed):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", OrdinalStatsWarning)
        found = job(*setting, np.random.default_rng([2013, seed]))
    print(f"Setting {seed}:", *setting, found, file=sys.stderr, flush=True)  # These runs are long.
    return found


def normal_surface(n_classes, step):
    """Return the exact surface of normal classes that lie ``step`` deviations apart."""
    return surface_model("normal", n_classes, step).surface([1])


def repeat(run, n_runs, limits, margin=2):
    """Return the mean of ``run()``, and the number of runs: four times as many if borderline.

    ``limits`` has each figure's target, or NaN. A figure is borderline within ``margin`` standard
    errors of it.
    """
    outcomes, limits = [run() for _ in range(n_runs)], np.array(limits)
    distances = np.abs(_mean(outcomes) - limits)
    if (distances < margin * np.sqrt(limits * (1 - limits) / n_runs)).any():
        outcomes += [run() for _ in range(3 * n_runs)]
    return _mean(outcomes), len(outcomes)


def _mean(outcomes):
    return pd.DataFrame(outcomes, dtype=float).mean().to_numpy()  # NaN marks what was withheld.


def span(values):
    return [f"{np.min(values):.3f}", f"{np.max(values):.3f}"]


def span_headings(*names):
    return [f"{name}: {end}" for name in names for end in ("lowest", "highest")]
