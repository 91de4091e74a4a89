"""Polynomials on intervals of the line (panels), and how to cut panels of any scale."""

import numpy as np
from numpy.polynomial import chebyshev

from ordinalstats._typing import Array, Floats, Mask

_DEGREE = 16
_POINTS = chebyshev.chebpts2(_DEGREE + 1)
NODES = (_POINTS + 1) / 2
LARGEST = np.finfo(float).max

# Each acts from the right on values at the nodes, for a panel of unit length.
COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_POINTS, _DEGREE)).T
DERIVATIVE = 2 * chebyshev.chebval(_POINTS, chebyshev.chebder(COEFFICIENTS.T))
ANTIDERIVATIVE = chebyshev.chebint(COEFFICIENTS.T, lbnd=-1).T / 2  # As Chebyshev coefficients.
INTEGRAL = chebyshev.chebval(_POINTS, ANTIDERIVATIVE.T)
INTEGRAL[:, 0] = 0


def roughness(values: Floats) -> Floats:
    """Estimate how far the polynomial through the values strays from the function."""
    return np.abs((values - values[..., :1]) @ COEFFICIENTS[:, -3:]).sum(axis=-1)


def is_regular(low: Floats, high: Floats) -> Mask:
    """Mark the panels that are finite and hold enough floats to place nodes in."""
    with np.errstate(over="ignore", invalid="ignore"):
        width = high - low
        return (width < LARGEST) & (width > 512 * np.spacing(np.maximum(-low, high)))


def place_nodes(low: Floats, high: Floats) -> Floats:
    """Return the nodes of finite panels, one row each."""
    nodes = low[:, None] + (high - low)[:, None] * NODES
    nodes[:, -1] = high
    return nodes


def undo_rounding(values: Floats, nodes: Floats, low: Floats, high: Floats) -> Floats:
    """Move values from the floats where they were taken to the ideal nodes.

    Far from the origin the floats are coarse: near 1e9 they would cost nine digits.
    """
    actual = (nodes - low[:, None]) / (high - low)[:, None]
    shift = np.abs(NODES - actual).max(axis=1, initial=0)
    if not (shift > 1e-14).any():
        return values
    ideal, coarse = values + (NODES - actual) * (values @ DERIVATIVE), shift > 1e-9
    basis = chebyshev.chebvander(2 * actual[coarse] - 1, _DEGREE)
    coefficients = np.linalg.solve(basis, values[..., coarse, :, None])[..., 0]
    ideal[..., coarse, :] = coefficients @ chebyshev.chebvander(_POINTS, _DEGREE).T
    return ideal


def can_split(low: Floats, high: Floats) -> Mask:
    """Mark the panels with a float strictly inside."""
    return to_ordinals(low) + 1 < to_ordinals(high)


def split(low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """Cut panels evenly, or by magnitude where they span several; return the parts' ends."""
    sign = np.where(high > 0, 1.0, -1.0)[:, None]
    near = np.maximum(np.minimum(np.abs(low), np.abs(high)), 1e-320)[:, None]
    far = np.minimum(np.maximum(np.abs(low), np.abs(high)), LARGEST)[:, None]
    with np.errstate(over="ignore"):
        even = sign * (near + (far - near) * [0.25, 0.5, 0.5, 0.5, 0.75])
        graded = sign * np.hstack([near * [4, 256], np.sqrt(near) * np.sqrt(far), far / [256, 4]])
    across_zero = np.stack([low / 4, low / 4, np.zeros(len(low)), high / 4, high / 4], axis=1)
    cuts = np.where(far / 8 > near, graded, even)
    cuts = np.where(((low < 0) & (high > 0))[:, None], across_zero, cuts)
    cuts = np.clip(cuts, low[:, None], high[:, None])
    stuck = ~((cuts > low[:, None]) & (cuts < high[:, None])).any(axis=1)
    cuts[stuck] = halfway(low[stuck], high[stuck])[:, None]
    edges = np.sort(np.column_stack([low, cuts, high]), axis=1)
    distinct = edges[:, :-1] < edges[:, 1:]
    return edges[:, :-1][distinct], edges[:, 1:][distinct]


def halfway(low: Floats, high: Floats) -> Floats:
    """Return the float with as many floats on either side, so 64 halvings always suffice."""
    a, b = to_ordinals(low), to_ordinals(high)
    return from_ordinals((a >> 1) + (b >> 1) + (a & b & 1))


def from_ordinals(ordinals: Array) -> Floats:
    """Undo `to_ordinals`."""
    return np.copysign(np.abs(ordinals).view(np.float64), ordinals)


def to_ordinals(values: Floats) -> Array:
    """Number the floats in order."""
    magnitude = np.abs(values).view(np.int64)
    return np.where(values < 0, -magnitude, magnitude)
