"""Percentile, BCa and studentized limits."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import special

from ordinalstats._typing import Floats
from ordinalstats.errors import InputError
from ordinalstats.inference.design._resampling import Draw, bootstrap
from ordinalstats.inference.estimates._limits import Limits
from ordinalstats.inference.ranks._linearised import Linearised
from ordinalstats.inference.ranks._marker import TabulatedMarker
from ordinalstats.inference.ranks._statistics import Statistic

BOOTSTRAP_METHODS = ("percentile", "bca", "studentized")
_MERGE_FROM_LEVELS = 2000


def bootstrap_limits(fit: Linearised, method: str, tail: float, **options: Any) -> Limits | None:
    """Return the limits, or None if the resamples give none of positive width."""
    job = _values_and_errors if method == "studentized" else _values
    is_large = sum(map(len, fit.marker.table.levels)) > _MERGE_FROM_LEVELS
    marker = fit.marker.with_runs_merged() if is_large else fit.marker
    drawn = bootstrap(
        marker.design, partial(job, replace(fit.statistic, table=marker.table), marker), **options
    )
    require_enough_resamples(len(drawn), tail)
    levels, rounding = np.array([tail, 1 - tail]), 1e-13 * fit.estimate
    if method == "studentized":
        shifts, errors = drawn[:, 0] - fit.estimate, drawn[:, 1]
        shifts[np.abs(shifts) <= rounding] = 0
        pivots = shifts / np.maximum(errors, 1e-100)  # A resample with no variance is far out.
        high, low = fit.estimate - fit.standard_error * quantiles(pivots, levels)
    else:
        if method == "bca":
            below = np.mean(
                (drawn < fit.estimate - rounding) / 2 + (drawn <= fit.estimate + rounding) / 2
            )
            bias, acceleration = (
                special.ndtri(below),
                fit.marker.design.skewness(fit.deviations) / 6,
            )
            shifted = bias + special.ndtri(levels)
            if not 0 < below < 1 or (acceleration * shifted >= 1).any():
                return None
            levels = special.ndtr(bias + shifted / (1 - acceleration * shifted))
        low, high = quantiles(drawn, levels)
    low, high = np.clip([low, high], 0, fit.statistic.maximum)
    return (float(low), float(high)) if high - low > rounding else None


def quantiles(values: Floats, levels: Floats) -> Floats:
    """Return the (B + 1) * level-th of B values, as is usual for the bootstrap."""
    return np.quantile(values, levels, axis=0, method="weibull")


def require_enough_resamples(n_resamples: int, tail: float) -> None:
    """Refuse a level whose limits would lie beyond the most extreme resample."""
    needed = int(np.ceil(1 / tail - 1e-6)) - 1
    if n_resamples < needed:
        raise InputError(f"This confidence level needs n_resamples of at least {needed}.")


def _values(statistic: Statistic, marker: TabulatedMarker, draw: Draw) -> Floats:
    return statistic.value(marker.resampled_weights(draw))


def _values_and_errors(statistic: Statistic, marker: TabulatedMarker, draw: Draw) -> Floats:
    weights = marker.resampled_weights(draw)
    deviations = [
        p - (p * w).sum(axis=1, keepdims=True) / w.sum(axis=1, keepdims=True)
        for p, w in zip(statistic.placements(weights), weights, strict=True)
    ]
    variances = marker.design.resampled_variance(
        marker.to_rows(deviations), draw.counts, draw.cluster_counts
    )
    return np.column_stack([statistic.value(weights), np.sqrt(variances)])
