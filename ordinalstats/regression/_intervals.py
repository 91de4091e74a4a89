"""Tables of intervals that go beyond the parameters' own: by profile, and of odds ratios."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import pandas as pd

from ordinalstats._inputs import preview
from ordinalstats._notes import Note, warn
from ordinalstats.errors import DegenerateDataError, FitWarning, InputError
from ordinalstats.estimates._api import critical_value, student_quantile
from ordinalstats.fitting._api import (
    Groups,
    LinkFit,
    MixedFit,
    coefficient_limits,
    deviation_limits,
)
from ordinalstats.regression._parameters import Parameters


def profile_table(
    fit: LinkFit, parameters: Parameters, groups: Sequence[Groups], confidence_level: float
) -> pd.DataFrame:
    """Profile the location and scale coefficients, and the standard deviations."""
    if fit.is_sampled:
        raise InputError(
            "With weights, clusters or strata the likelihood is a working one, and its profile "
            'gives no interval. Use method="auto".'
        )
    if fit.is_crossed.any():
        raise DegenerateDataError("The thresholds cross, so the likelihood has no valid profile.")
    z, inference, limits = critical_value(confidence_level), parameters.inference, {}
    quantiles = student_quantile(z, inference.degrees_of_freedom)
    errors = np.sqrt(np.diag(parameters.covariance))
    # The likelihood understates a variance between groups, and the errors that rest on it.
    inflation = np.fmax(inference.errors / errors, 1) if groups else np.ones(len(errors))
    quantiles = quantiles * inflation
    for j in np.flatnonzero(np.isin(parameters.kinds, ["location", "scale"])):
        place = parameters.places[j]
        limits[parameters.names[j]] = coefficient_limits(fit, place, errors[j], quantiles[j])
    if isinstance(fit, MixedFit):
        for own, each in zip(fit.random.effects, groups, strict=True):
            if each.slopes:
                continue
            is_standard = inference is parameters.standard
            quantile = z if is_standard else student_quantile(z, len(each.labels) - 1)
            low, high = deviation_limits(
                fit, int(np.argmax(fit.random.places[0] == own.start)), quantile
            )
            limits[f"sd: {each.name}"] = [low, high * inflation.max()]
    if failed := [name for name, pair in limits.items() if np.isnan(pair).any()]:
        finding = f"A refit did not converge, so a limit of {preview(failed)} is missing."
        warn(Note("no_profile", finding, FitWarning))
    return pd.DataFrame(np.reshape(list(limits.values()), (-1, 2)), list(limits))


def odds_ratio_table(parameters: Parameters, limits: pd.DataFrame) -> pd.DataFrame:
    """Turn the limits of location and nominal effects into odds ratios for a higher class."""
    rows = {}
    # Under separation the estimate is merely where the search stopped.
    estimates = np.where(parameters.is_flat, np.nan, parameters.inference.values)
    columns = parameters.names, parameters.kinds, estimates, parameters.moves_scale
    for name, kind, estimate, moves_scale in compress(
        zip(*columns, strict=True), parameters.splines == ""
    ):
        if moves_scale:
            rows[name] = [np.nan] * 3
        elif kind in ("location", "nominal"):
            low, high = limits.loc[name] if name in limits.index else (np.nan, np.nan)
            rows[name] = [estimate, low, high] if kind == "location" else [-estimate, -high, -low]
    with np.errstate(over="ignore"):
        figures = np.exp(np.reshape(list(rows.values()), (-1, 3)))
    return pd.DataFrame(figures, list(rows), ["estimate", "low", "high"])
