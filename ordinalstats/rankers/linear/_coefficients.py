"""Scaling, row-wise scores and the optimiser shared by the rankers that fit coefficients."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
from scipy.optimize import minimize

from ordinalstats._display import counted
from ordinalstats._notes import Note, warn
from ordinalstats._typing import Array, Floats
from ordinalstats.errors import FitWarning, InputError
from ordinalstats.rankers._base import constant_score_note

Objective = Callable[[Floats], tuple[float, Floats]]

_BLOCK_CELLS = 2**18
# With more columns, factorising their covariance costs more than the iterations it saves.
_MAX_WHITENED_COLUMNS = 500
# Below this gradient, a line search that fails has only met the rounding of the loss.
_ROUNDING_GRADIENT = 1e-5


def check_positive(name: str, value: object) -> float:
    """Return a finite number above zero."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise InputError(f"{name} must be a finite number above 0, not {value!r}.")
    return float(value)


def as_shares(weights: Floats) -> Floats:
    """Scale weights to sum to 1, without overflow."""
    scaled = weights / weights.max()
    return scaled / scaled.sum()


def center_and_scale(
    features: Floats, shares: Floats, standardize: bool
) -> tuple[Floats, Floats, Floats]:
    """Return ``(features - center) / scale``, center and scale; constant columns become 0."""
    if not isinstance(standardize, bool | np.bool_):
        raise InputError(f"standardize must be True or False, not {standardize!r}.")
    low, high = features.min(axis=0), features.max(axis=0)
    constant = low == high
    if constant.all():
        warn(constant_score_note("Every feature is constant"))
    center = np.where(constant, low, shares @ features)
    design = features - center
    scale = np.where(constant, 1.0, high - low)
    if not standardize:
        if scale.max() > 1e100:
            raise InputError("A feature spans more than 1e100; use standardize=True.")
        return design, center, np.ones_like(scale)
    design /= scale  # First by the range, so that squares neither overflow nor vanish.
    deviations = np.where(constant, 1.0, np.sqrt(np.einsum("i,ij,ij->j", shares, design, design)))
    design /= deviations
    return design, center, scale * deviations


def dot_each_row(features: Floats, expand: Callable[[Floats], Floats], coef: Floats) -> Floats:
    """Return ``expand(features) @ coef``, rounding every row alike, which BLAS does not."""
    step = max(1, _BLOCK_CELLS // len(coef))
    blocks = (features[start : start + step] for start in range(0, len(features), step))
    return np.concatenate([np.multiply(expand(b), coef, order="C").sum(axis=1) for b in blocks])


def descend(objective: Objective, start: Floats, max_iter: int, tol: float) -> Any:
    """Run L-BFGS until no component of the gradient exceeds ``tol``."""
    options = {"maxiter": max_iter, "maxfun": 50 * max_iter, "gtol": tol, "ftol": 0, "maxcor": 20}
    return minimize(objective, start, jac=True, method="L-BFGS-B", options=options)


def warn_unless_converged(name: str, result: Any, max_iter: int, tol: float) -> None:
    """Name a descent that stopped short."""
    gradient, exhausted = np.abs(result.jac).max(), result.nit >= max_iter
    if not gradient <= (tol if exhausted else max(tol, _ROUNDING_GRADIENT)):
        finding = (
            f"{name} did not converge: after {counted(result.nit, 'iteration')} the gradient is "
            f"{gradient:.2g}, above tol={tol:g}."
        )
        if not exhausted:
            finding += " No step improved the fit any further."
        advice = "Raise max_iter." if exhausted else ""
        warn(Note("not_converged", finding, FitWarning, python=advice))


def minimize_penalized(
    name: str,
    loss: Objective,
    design: Floats,
    shares: Floats,
    alpha: float,
    max_iter: int,
    tol: float,
) -> tuple[Floats, int]:
    """Minimise ``loss(design @ w) + alpha / 2 * w @ w``; return w and the iterations used."""
    variances = np.einsum("i,ij,ij->j", shares, design, design)
    diagonal = 1 / np.sqrt(variances + alpha)
    root = None
    if design.shape[1] <= _MAX_WHITENED_COLUMNS:
        # The search runs in whitened coordinates, where collinearity does not slow it down.
        scaled = design * diagonal
        scaled *= np.sqrt(shares)[:, None]
        values, vectors = np.linalg.eigh(scaled.T @ scaled + np.diag(alpha * diagonal**2))
        root = (vectors / np.sqrt(np.maximum(values, 1e-12))) @ vectors.T

    def whiten(vector: Floats) -> Floats:
        return vector if root is None else root @ vector

    def objective(point: Floats) -> tuple[float, Floats]:
        coef = diagonal * whiten(point)
        value, slopes = loss(design @ coef)
        return value + alpha / 2 * coef @ coef, whiten(diagonal * (slopes @ design + alpha * coef))

    result = descend(objective, np.zeros(design.shape[1]), max_iter, tol)
    warn_unless_converged(name, result, max_iter, tol)
    return np.where(variances > 0, diagonal * whiten(result.x), 0.0), int(result.nit)


def pair_total(class_totals: Array) -> float:
    """Return the weight of all pairs of rows from different classes."""
    return float(class_totals[1:] @ np.cumsum(class_totals)[:-1])
