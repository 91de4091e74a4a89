"""Profile-likelihood limits, found by refitting with one parameter held."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.optimize import brentq

from ordinalstats.fitting.engine._fit import LinkFit
from ordinalstats.fitting.mixed._fit import MixedFit

_MOST_TRIALS = 14


def coefficient_limits(fit: LinkFit, index: int, error: float, quantile: float) -> list[float]:
    """Return the profile limits of the location or scale coefficient at this index."""
    predictors, estimate = fit.predictors, fit.parameters[index]
    is_other = fit.is_estimated & (np.arange(len(fit.parameters)) != index)
    _, slopes, scales = predictors.split(is_other)
    # Columns that were left out stay out, or they would stand in for the one that is held.
    rest = replace(
        predictors, location=predictors.location[:, slopes], scale=predictors.scale[:, scales]
    )
    _, slopes, scales = predictors.split(np.eye(len(is_other))[index])
    location, scale = predictors.location @ slopes, predictors.scale @ scales

    def refit(value: float) -> LinkFit:
        offsets = rest.offset + value * location, rest.scale_offset + value * scale
        return fit.refit(replace(rest, offset=offsets[0], scale_offset=offsets[1]))

    if not fit.is_flat[index]:
        return [_limit(fit, refit, estimate, sign * error * quantile, quantile) for sign in (-1, 1)]
    # The estimate is wherever the search stopped on its way to infinity, so look from 0.
    outwards, at_zero = np.copysign(1 / np.ptp(location + scale), estimate), refit(0.0)
    if not at_zero.converged:
        return [np.nan, np.nan]
    if _distance(fit, at_zero) > quantile:
        near, start = _limit(fit, refit, 0.0, outwards, quantile, from_outside=True), estimate
    else:
        near, start = _limit(fit, refit, 0.0, -outwards, quantile), 0.0
    far = (
        outwards * np.inf
        if fit.separating[index]
        else _limit(fit, refit, start, outwards, quantile)
    )
    return [near, far] if estimate > 0 else [far, near]


def deviation_limits(fit: MixedFit, entry: int, quantile: float) -> list[float]:
    """Return the profile limits of the standard deviation of intercepts that have no slopes."""
    estimate = float(fit.entries[entry])

    def refit(value: float) -> LinkFit:
        return fit.refit(fit.predictors, {entry: value})

    low = 0.0
    if _distance(fit, refit(0.0)) > quantile:
        low = _limit(fit, refit, estimate, -estimate, quantile)
    return [low, _limit(fit, refit, estimate, 0.2 + estimate / 2, quantile)]


class _FailedRefitError(Exception):
    """A refit that did not converge, and so cannot show that a value is outside."""


def _limit(
    fit: LinkFit,
    refit: Callable[[float], LinkFit],
    start: float,
    step: float,
    quantile: float,
    *,
    from_outside: bool = False,
) -> float:
    """Step from a value until the interval's edge is passed, and close in; NaN if refits fail."""

    @cache
    def excess(steps: float) -> float:
        held = refit(start + steps * step)
        found = _distance(fit, held) - quantile
        if found > 0 and not held.converged:
            raise _FailedRefitError
        return found

    before, trial, has_failed = 0.0, 1.0, False
    for _ in range(_MOST_TRIALS):
        try:
            if (excess(trial) > 0) != from_outside:
                return start + step * brentq(excess, before, trial, xtol=1e-6)
            before, trial = trial, trial + (trial - before if has_failed else trial)
        except (_FailedRefitError, ValueError):  # brentq refuses a start on the wrong side.
            trial, has_failed = (before + trial) / 2, True
    return np.nan if has_failed or from_outside else float(np.copysign(np.inf, step))


def _distance(fit: LinkFit, held: LinkFit) -> float:
    return float(np.sqrt(max(2 * (fit.loglik - held.loglik), 0)))
