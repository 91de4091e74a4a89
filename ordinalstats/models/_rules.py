"""Users' scoring rules as checked functions."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ordinalstats._display import counted
from ordinalstats._inputs import as_finite, preview
from ordinalstats._typing import Array, Floats
from ordinalstats.errors import InputError

Rule: TypeAlias = Callable[[Any], Any] | ArrayLike


def as_function(rule: Rule, n_features: int) -> Callable[[Array], Floats]:
    """Return the rule as a function from an (n, d) array to n floats."""
    if callable(rule):
        return partial(evaluate, rule, "The rule")
    return partial(_linear, as_coefficients(rule, n_features))


def as_coefficients(rule: Any, n_features: int) -> Floats:
    """Return the coefficients of a linear rule."""
    if hasattr(rule, "fit"):
        raise InputError("Pass an estimator's method as the rule, such as estimator.score_samples.")
    coefficients = as_finite("A rule that is not a function", rule).ravel()
    if len(coefficients) != n_features:
        raise InputError(
            f"A linear rule needs {counted(n_features, 'coefficient')}, one for each feature, "
            f"not {len(coefficients)}."
        )
    return coefficients


def evaluate(function: Callable[[Any], Any], name: str, X: Array) -> Floats:
    """Call a user's function on a copy of the points, and check what comes back."""
    if not len(X):
        return np.empty(0)
    with np.errstate(all="ignore"):  # Far tails may overflow to infinite scores, which are valid.
        values = np.asarray(function(X.copy()))
    if values.shape not in ((len(X),), (len(X), 1)) or values.dtype.kind not in "biufO":
        raise InputError(
            f"{name} must return one number for each point, but for an array of shape {X.shape} "
            f"it returned shape {values.shape} and type {values.dtype}."
        )
    scores = values.astype(float).ravel()
    if np.isnan(scores).any():
        raise InputError(f"{name} returned NaN at {preview(X[np.isnan(scores)].tolist(), 3)}.")
    return scores


def _linear(coefficients: Floats, X: Array) -> Floats:
    return (X * coefficients).sum(axis=1)
