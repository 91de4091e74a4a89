"""Well-conditioned coordinates for a matrix of features."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import qr, solve_triangular

from ordinalstats._typing import Floats, Indices, Mask
from ordinalstats.errors import DegenerateDataError


@dataclass(frozen=True, eq=False)
class Span:
    """Where the training rows lie, without the rows themselves."""

    center: Floats
    to_coef: Floats
    relations: Floats  # For each column left out, the combination of columns that is constant.

    def is_unlike(self, features: Floats) -> Mask:
        """Mark where new rows break the relation for which a column was left out."""
        centred = features - self.center
        room = 1e-5 + 1e-12 * np.abs(features) @ np.abs(self.relations)
        return (
            np.abs(centred @ self.relations)
            > room * (1 + np.abs(centred @ self.to_coef).sum(1))[:, None]
        )


@dataclass(frozen=True, eq=False)
class Basis(Span):
    """Centred, uncorrelated features: ``values = (features - center) @ to_coef``."""

    values: Floats
    deviations: Floats
    constant: Mask
    collinear: dict[int, Indices]  # A column left out, and the earlier ones that determine it.
    remainders: dict[int, float]  # The share of its deviation that they leave undetermined.

    @property
    def kept(self) -> Mask:
        """Mark the columns that have a coefficient."""
        return ~self.constant & ~np.isin(np.arange(len(self.constant)), list(self.collinear))

    def with_intercept(self, features: Floats) -> Floats:
        """Return rows in these coordinates, in shape (q, n) with the intercept first."""
        return np.vstack([np.ones(len(features)), self.to_coef.T @ (features - self.center).T])


def whiten(features: Floats, shares: Floats, ridge: Floats | None = None) -> Basis:
    """Find the basis, leaving out constant columns and those that earlier ones determine.

    The rows of a ``ridge`` count as further data, which can tell columns apart.
    """
    n_columns = features.shape[1]
    scaled = np.array(features, order="F")
    high, low = scaled.max(axis=0), scaled.min(axis=0)
    size = np.maximum(high, -low)
    constant = high - low <= 1e-15 * size
    size[constant] = 1
    center = shares @ scaled
    scaled -= center
    scaled /= size  # Squares of the raw values could overflow.
    scaled[:, constant] = 0
    deviations = np.where(constant, 1, np.sqrt(shares @ scaled**2))
    scaled /= deviations
    deviations *= size
    if (deviations < 1e-300).any():
        raise DegenerateDataError(
            "A column varies by less than 1e-300, so its coefficient is beyond the range of "
            "floats. Rescale it."
        )
    factor: Any = qr(scaled * np.sqrt(shares)[:, None], True, mode="raw", check_finite=False)[1]
    if ridge is not None:
        factor = np.vstack([factor, ridge / deviations])
    kept: list[int] = []
    remainders = {}
    collinear, directions, relations = {}, np.empty((len(factor), 0)), np.eye(n_columns)
    for j in np.flatnonzero(~constant).tolist():
        rest = factor[:, j]
        for _ in range(2):  # One pass of Gram-Schmidt leaves rounding errors too large to judge.
            rest = rest - directions @ (rest @ directions)
        if (length := np.linalg.norm(rest)) > 1e-7:
            kept.append(j)
            directions = np.column_stack([directions, rest / length])
        else:
            parts = solve_triangular(directions.T @ factor[:, kept], factor[:, j] @ directions)
            collinear[j] = np.array(kept)[np.abs(parts) > 1e-6]
            relations[kept, j], remainders[j] = -parts, float(length)
    rotation = np.zeros((n_columns, len(kept)))
    if kept:
        rotation[kept] = solve_triangular(directions.T @ factor[:, kept], np.eye(len(kept)))
    to_coef = rotation / deviations[:, None]
    relations = np.delete(relations, kept, axis=1) / deviations[:, None]
    values = (rotation.T @ scaled.T).T
    return Basis(center, to_coef, relations, values, deviations, constant, collinear, remainders)
