"""The derivatives of a model's columns by one measurement."""

import numpy as np
import pandas as pd

from ordinalstats.errors import InputError
from ordinalstats.fitting.engine._predictors import Predictors
from ordinalstats.fitting.terms._encoder import Encoder
from ordinalstats.fitting.terms._factors import LearntFactor
from ordinalstats.fitting.terms._table import kind_of

_STEP, _POINTS = 1e-5, 1001


def tangents_of(encoder: Encoder, name: str) -> Predictors:
    """Return them for each training row, refusing a measurement whose terms jump."""
    frame, terms = encoder.frame, encoder.terms.values()
    uses = [x for own in terms for factor, x in own.factors.items() if name in factor.columns]
    is_measured = kind_of(frame[name]) == "numbers" and frame[name].nunique() > 2
    if not is_measured or any(each.levels or _jumps(each, frame, name) for each in uses):
        raise InputError(f"{name!r} acts in steps, and so has no slope. Use effect.")
    x = frame[name].to_numpy(float)
    units = x.clip(1e-7 * x.std(), x.std()) if x.min() > 0 else x.std()  # For a logarithm.
    steps = np.maximum(_STEP * units, 4 * np.spacing(np.abs(x)))
    low, high = np.maximum(x - steps, x.min()), np.minimum(x + steps, x.max())  # For a spline.
    below, above = (vars(encoder.encode_with({name: end})) for end in (low, high))
    return Predictors(**{k: ((above[k] - below[k]).T / (high - low)).T for k in above})


def _jumps(learnt: LearntFactor, frame: pd.DataFrame, name: str) -> bool:
    """Tell whether the steepest stretch keeps most of its rise when it is looked at closely."""
    grid, rises = np.quantile(frame[name].to_numpy(float), np.linspace(0, 1, _POINTS)), []
    rows = frame.iloc[np.zeros(_POINTS, int)].reset_index(drop=True)
    for _ in range(3):
        rows[name] = grid
        changes = np.abs(np.diff(learnt.values(rows), axis=0)).sum(axis=1)
        rises.append(changes[at := changes.argmax()])
        grid = np.linspace(grid[at], grid[at + 1], _POINTS)
    return bool(rises[-1] > rises[0] / 4)
