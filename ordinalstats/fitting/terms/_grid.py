"""Rows that vary one predictor and hold the others at typical values."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ordinalstats._typing import Floats
from ordinalstats.errors import InputError
from ordinalstats.fitting.terms._encoder import Encoder
from ordinalstats.fitting.terms._table import kind_of

_FEW_VALUES, _FEW_LEVELS, _POINTS = 8, 25, 100


def rows_along(
    encoder: Encoder, weights: Floats, along: str, at: Mapping[str, Any]
) -> tuple[pd.DataFrame, bool]:
    """Return the rows, and whether they are the column's own values and not a fine grid."""
    frame = encoder.frame
    encoder.require_used(along, *at)
    if along in at:
        raise InputError(f"{along!r} is the column that varies, so it cannot be in at.")
    factors = {name for name in frame if encoder.is_factor(name)}
    values = np.asarray(frame[along].factorize(sort=True)[1])
    is_discrete = kind_of(frame[along]) == "text" or len(values) <= (
        _FEW_LEVELS if along in factors else _FEW_VALUES
    )
    if not is_discrete:
        # A factor of numbers knows no values but its own, and dates need none between them.
        own = values[np.unique(np.linspace(0, len(values) - 1, _POINTS).round().astype(int))]
        is_grid = along not in factors and kind_of(frame[along]) == "numbers"
        values = np.linspace(values[0], values[-1], _POINTS) if is_grid else own
    rows = pd.DataFrame({along: values})
    for name in frame.columns.drop(along):
        if name in factors:
            typical = pd.Series(weights).groupby(frame[name], observed=True).sum().idxmax()
        else:
            (typical,) = weighted_quantiles(frame[name], weights, [0.5])
        rows[name] = [at.get(name, typical)] * len(rows)
    return rows, is_discrete


def weighted_quantiles(values: pd.Series, weights: Floats, levels: list[float]) -> list[Any]:
    """Return the least values that have these shares of the weight at or below them."""
    masses = pd.Series(weights).groupby(values, observed=True).sum()
    places = masses.cumsum().searchsorted(np.array(levels) * masses.sum() * (1 - 1e-12))
    return list(masses.index[places].tolist())
