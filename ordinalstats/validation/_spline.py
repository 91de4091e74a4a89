"""A calibration curve as a natural spline of the log-odds, and its mean distance from the ideal."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import special

from ordinalstats._inputs import Cases
from ordinalstats._typing import Floats, Mask
from ordinalstats.estimates._api import Limits, StudentLimits, student_quantile
from ordinalstats.validation._logistic import Logistic

# Harrell's quantiles for each number of knots.
KNOTS = {
    3: [0.1, 0.5, 0.9],
    4: [0.05, 0.35, 0.65, 0.95],
    5: [0.05, 0.275, 0.5, 0.725, 0.95],
    6: [0.05, 0.23, 0.41, 0.59, 0.77, 0.95],
}
_PRIOR_DEVIATION = 20  # Of the curve's log-odds: too weak to matter unless classes are separated.


@dataclass(frozen=True, eq=False)
class Spline:
    """The logistic regression of an event on a spline."""

    knots: Floats
    center: Floats
    rotation: Floats
    fit: Logistic

    @classmethod
    def of(
        cls,
        cases: Cases,
        used: Mask,
        is_event: Mask,
        log_odds: Floats,
        shares: Floats,
        places: Floats,
        size: float,
    ) -> Self:
        """Fit the used rows, which have these log-odds and shares, and are worth so many cases."""
        knots, shares = np.unique(places.round(9)), shares / shares.sum()
        basis = natural_spline(log_odds, knots)
        basis -= (center := shares @ basis)
        # Orthonormal terms make the ridge the same in every direction.
        scales, axes = np.linalg.eigh(basis.T * shares @ basis)
        kept = scales > 1e-14 * scales.max() + 1e-18
        rotation, ridge = axes[:, kept] / np.sqrt(scales[kept]), 1 / (size * _PRIOR_DEVIATION**2)
        terms = (rotation.T @ basis.T).T
        return cls(knots, center, rotation, Logistic(cases, used, is_event, terms, ridge=ridge))

    def contrasts(self, log_odds: Floats) -> Floats:
        """Return the fit's contrasts for the curve at some log-odds."""
        terms = (natural_spline(log_odds, self.knots) - self.center) @ self.rotation
        return np.column_stack([np.ones(len(log_odds)), terms])


@dataclass(frozen=True, kw_only=True, eq=False)
class DistanceLimits(StudentLimits):
    """Limits for a mean distance between curves, which noise makes too large on average."""

    distances: Floats  # At evenly spaced quantiles of the risks,
    errors: Floats  # with their standard errors.

    def __call__(self, z: Any) -> Limits:
        """Take from the lower limit the most that noise adds to any curve within the band."""
        t = student_quantile(z, self.degrees_of_freedom)
        least = np.clip(self.distances / self.errors - np.asarray(t)[..., None], 0, 30)
        added = np.exp(-(least**2) / 2) * np.sqrt(2 / np.pi) - 2 * least * special.ndtr(-least)
        margin = np.maximum(t * self.uncertainty.standard_error, self.unseen_margins(z)[0])
        low = self.estimate - margin - (added * self.errors).mean(axis=-1) * np.minimum(t, 1)
        return np.maximum(low, 0), np.minimum(self.estimate + margin, 1)


def natural_spline(x: Floats, knots: Floats) -> Floats:
    """Return a basis, but for 1, of the cubic splines that are straight beyond the outer knots."""
    knots = knots if len(knots) > 1 else knots[0] + np.arange(2)
    scaled, (*inner, last) = (x - knots[0]) / np.ptp(knots), (knots - knots[0]) / np.ptp(knots)
    inside, basis = scaled.clip(0, 1), np.empty((len(inner), len(x)))
    basis[0] = scaled
    bends = []
    for knot in inner:
        past = np.maximum(inside - knot, 0)
        bends.append(past * past * (past + 3 * (scaled - inside)) / (last - knot))
    basis[1:] = np.subtract(bends[:-1], bends[-1]) if len(bends) > 1 else 0
    return basis.T
