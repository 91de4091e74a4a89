"""The default interval and tests for differences, made from the estimates' own limits.

Each estimate's limits say how many standard errors any true value lies from it, allowing for skew
and for the ends of its range. Two true values are plausible together while those two deviates lie
in the usual ellipse for their correlation. The difference's limits are its extremes there.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import special

from ordinalstats._typing import Floats, Indices
from ordinalstats.estimates._api import (
    LARGEST_Z,
    SMALLEST_Z,
    DefaultLimits,
    Limits,
    student_quantile,
)

_USUAL_Z = -special.ndtri([0.05, 0.025, 0.005])
_Z = np.unique(np.r_[SMALLEST_Z, np.arange(1, 50) / 10, np.arange(10, 41) / 2, _USUAL_Z])
_ALONG_AN_ARC = np.linspace(0, 1, 129)
_CANDIDATES_IN_A_BLOCK = 2000


class LimitCurve:
    """One estimate's limits at all levels, tabulated once to serve all its pairs."""

    def __init__(self, limits: DefaultLimits) -> None:
        self.estimate, self.bias = limits.estimate, limits.bias
        self.minimum, self.maximum = limits.minimum, limits.maximum
        quantiles, (low, high) = (
            student_quantile(_Z, limits.degrees_of_freedom),
            limits.for_combining(_Z),
        )
        self._deviates = np.r_[-quantiles[::-1], quantiles]
        self.values = np.r_[np.minimum.accumulate(low)[::-1], np.maximum.accumulate(high)]
        self._unseen = limits.unseen_margins(_Z)

    def value_at(self, deviates: Floats) -> Floats:
        """Return the limits that lie so many standard errors above the estimate."""
        return np.interp(deviates, self._deviates, self.values)

    def deviate_of(self, values: Floats) -> Floats:
        """Return how many standard errors above the estimate the limits reach each value."""
        # By way of positions, as the slope between limits next to 0 would overflow.
        nodes, positions = self.values * (abs(self.values) > 1e-280), np.arange(len(self.values))
        return np.interp(np.interp(values, nodes, positions), positions, self._deviates)

    def unseen_margin(self, z: Any, side: int) -> Any:
        """Return how far down (side -1) or up the cases that the sample missed could move it."""
        return np.interp(z, _Z, self._unseen[side > 0])


class DifferenceLimits(DefaultLimits):
    """The limits of one estimate less another."""

    def __init__(
        self, first: LimitCurve, second: LimitCurve, correlation: float, degrees_of_freedom: float
    ) -> None:
        self.first, self.second, self._degrees = first, second, degrees_of_freedom
        self.estimate, self._arc = (
            first.estimate - second.estimate,
            _arc(correlation, degrees_of_freedom),
        )
        self.minimum, self.maximum = first.minimum - second.maximum, first.maximum - second.minimum

    @property
    def degrees_of_freedom(self) -> float:
        """Return the degrees of freedom of the difference's standard error."""
        return self._degrees

    def __call__(self, z: Any) -> Limits:
        """Return the limits whose tails are those of the normal quantile z."""
        return self._limit(z, -1), self._limit(z, 1)

    def unseen_margins(self, z: Any) -> Limits:
        """Let either marker fail on cases that the sample missed, however alike they are in it."""
        return tuple(_unseen(self.first, self.second, z, side) for side in (-1, 1))

    def _limit(self, z: Any, side: int) -> Any:
        t = student_quantile(z, self._degrees)
        return _limit(self.first, self.second, self._arc, t, z, side)


class AllDifferenceLimits:
    """The same limits and tests for many pairs at once."""

    def __init__(
        self, curves: Sequence[LimitCurve], pairs: Indices, correlations: Floats, degrees: Floats
    ) -> None:
        self._curves, self._pairs = curves, pairs
        self._arcs, self._degrees = _arc(correlations, degrees), degrees

    def __call__(self, z: float) -> Limits:
        """Return each pair's limits."""
        rows = np.arange(len(self._degrees))
        low, high = (self._limit(np.full(len(rows), z), rows, side + 0 * rows) for side in (-1, 1))
        return low, high

    def deviates(self) -> Floats:
        """Return the z at which each interval reaches 0, negative for a negative difference."""
        from scipy.optimize.elementwise import find_root

        estimates = np.array([curve.estimate for curve in self._curves])[self._pairs]
        rows, signs = np.arange(len(self._degrees)), np.where(estimates[0] > estimates[1], 1, -1)

        def gap(z: Floats, rows: Indices) -> Floats:
            found = signs[rows] * self._limit(z, rows, -signs[rows])
            return np.where(found == 0, -1e-300, found)  # As in `first_crossing`.

        starts, ends, z = np.zeros(len(rows)), np.zeros(len(rows)), SMALLEST_Z
        while len(rows := rows[gap(np.full(len(rows), z), rows) > 0]):
            starts[rows], ends[rows] = z, (z := min(1.5 * z + 0.5, LARGEST_Z))
            rows = rows[starts[rows] < LARGEST_Z]
        if len(rows := np.flatnonzero(starts < ends)):
            close = {"xatol": 1e-11, "fatol": 0}
            ends[rows] = find_root(
                gap, (starts[rows], ends[rows]), args=(rows,), tolerances=close
            ).x
        return signs * ends + 0.0

    def _limit(self, z: Floats, rows: Indices, sides: Indices) -> Floats:
        # The lower limit of a pair is the upper one of the reversed pair, negated.
        pairs = self._pairs[:, rows]
        first, second = (
            _Curves(self._curves, at) for at in np.where(sides > 0, pairs, pairs[::-1])
        )
        t = student_quantile(z, self._degrees[rows])
        return sides * _limit(first, second, self._arcs[rows], t, z, 1)


class _Curves:
    """A curve for each row, read as one."""

    def __init__(self, curves: Sequence[LimitCurve], positions: Indices) -> None:
        in_order = np.argsort(positions, kind="stable")
        used, starts = np.unique(positions[in_order], return_index=True)
        self._rows = list(
            zip([curves[j] for j in used], np.split(in_order, starts[1:]), strict=False)
        )
        fields = np.array([(x.estimate, x.bias, x.minimum, x.maximum) for x in curves])
        self.estimate, self.bias, self.minimum, self.maximum = fields[positions].T

    def value_at(self, deviates: Floats) -> Floats:
        found = np.empty(deviates.shape)
        for curve, rows in self._rows:
            found[rows] = curve.value_at(deviates[rows])
        return found

    def unseen_margin(self, z: Floats, side: int) -> Floats:
        found = np.empty(z.shape)
        for curve, rows in self._rows:
            found[rows] = curve.unseen_margin(z[rows], side)
        return found


def _arc(correlation: Any, degrees_of_freedom: Any) -> Floats:
    """Return the first deviate along the unit ellipse, from its greatest to the second's least.

    The greatest difference lies on that arc. The second deviates are these, reversed and negated.
    """
    # From two or three units a correlation comes out near 1 or -1 whatever the truth.
    trusted = correlation * (1 - degrees_of_freedom**-2.0)
    return np.cos(np.multiply.outer(np.arccos(-trusted), _ALONG_AN_ARC))


def _limit(first: Any, second: Any, arc: Floats, t: Any, z: Any, side: int) -> Any:
    """Return the lower (side -1) or upper limit, from the ellipse or from unseen cases."""
    a = side * np.asarray(t)[..., None] * arc
    b = -a[..., ::-1]
    farthest = (side * (first.value_at(a) - second.value_at(b))).max(axis=-1)
    if np.any(first.bias) or np.any(second.bias):  # A bias affects both estimates, or neither.
        a, b = (x + np.asarray(own.bias)[..., None] for x, own in ((a, first), (b, second)))
        farthest = np.maximum(farthest, (side * (first.value_at(a) - second.value_at(b))).max(-1))
    unseen = side * (first.estimate - second.estimate) + _unseen(first, second, z, side)
    ends = first.minimum - second.maximum, first.maximum - second.minimum
    return np.minimum(np.maximum(side * np.maximum(farthest, unseen), ends[0]), ends[1])


def _unseen(first: Any, second: Any, z: Any, side: int) -> Any:
    return np.maximum(first.unseen_margin(z, side), second.unseen_margin(z, -side))


def distance_to_equality(curves: Sequence[LimitCurve], correlations: Floats) -> float:
    """Return the least squared distance from the estimates to a value that they all share."""
    precision = np.linalg.pinv(correlations, rcond=1e-9, hermitian=True)
    candidates = np.unique([curve.values for curve in curves])
    for _ in range(3):
        blocks = np.array_split(candidates, 1 + len(candidates) // _CANDIDATES_IN_A_BLOCK)
        deviates = (np.array([curve.deviate_of(block) for curve in curves]) for block in blocks)
        distances = np.concatenate([(x * (precision @ x)).sum(axis=0) for x in deviates])
        best = int(distances.argmin())
        low, high = candidates[max(best - 1, 0)], candidates[min(best + 1, len(candidates) - 1)]
        candidates = np.unique(np.append(np.linspace(low, high, 33), candidates[best]))
    return float(distances[best])
