"""Standard errors of any combinations of a fit's parameters, with their degrees of freedom.

A *contrast* is a row of coefficients on the parameters, in the coordinates of the fit's bases.
Those of a mixed fit may go on to the entries of its covariance matrices' roots.
"""

from dataclasses import dataclass, field

import numpy as np

from ordinalstats._typing import Floats, Mask
from ordinalstats.design._api import cohort_design
from ordinalstats.fitting.engine._fit import FLAT, LinkFit
from ordinalstats.fitting.mixed._fit import MixedFit

_NO_PART = 1e-4


@dataclass(frozen=True, eq=False)
class Errors:
    """Standard errors from a covariance that counts as known, and is ``root @ root.T``."""

    root: Floats
    unknown: Floats  # Columns: directions in which the data give no standard error.
    degrees: float = field(default=np.inf, kw_only=True)

    def of(self, contrasts: Floats) -> tuple[Floats, Floats]:
        """Return each contrast's standard error, or NaN, and its degrees of freedom."""
        contrasts = contrasts[:, : len(self.root)]  # Variances of 0 count as known.
        padded = np.pad(contrasts, [(0, 0), (0, len(self.root) - contrasts.shape[1])])
        sizes = np.abs(padded).max(axis=1, initial=0)
        units = padded / np.where(sizes, sizes, 1)[:, None]  # Squares must not overflow.
        variances, degrees = self._of_units(units)
        return np.where(self.is_unknown(units), np.nan, sizes * np.sqrt(variances)), degrees

    def is_unknown(self, contrasts: Floats) -> Mask:
        """Mark the contrasts that have a part in an unknown direction."""
        parts = np.abs(contrasts[:, : len(self.unknown)] @ self.unknown).max(axis=1, initial=0)
        return parts > _NO_PART * np.abs(contrasts).max(axis=1, initial=0)

    def _of_units(self, contrasts: Floats) -> tuple[Floats, Floats]:
        return ((contrasts @ self.root) ** 2).sum(axis=1), np.full(len(contrasts), self.degrees)


def flat_directions(fit: LinkFit) -> Floats:
    """Return the directions that separation leaves unbounded; all, if the fit is unfinished."""
    size = fit.likelihood.size
    if not fit.converged:
        return np.eye(size)
    if not fit.separating.any():
        return np.empty((size, 0))
    lengths = np.linalg.norm(fit.plain_root, axis=0)
    return (fit.plain_root / lengths)[:, lengths**2 > FLAT]


def textbook_errors(fit: LinkFit, unknown: Floats) -> Errors:
    """Return the errors from the information, or from the sandwich on the design's degrees."""
    root = fit.maximum.inverse_root
    if isinstance(fit, MixedFit):
        root = np.vstack([root, fit.entry_root])
    return Errors(root @ root_of(_inner_covariance(fit)), unknown, degrees=fit.design_degrees)


def root_of(covariance: Floats) -> Floats:
    """Return a matrix whose product with its transpose is the covariance."""
    values, vectors = np.linalg.eigh(covariance)
    return vectors * np.sqrt(np.maximum(values, 0))


def usual_covariance(fit: LinkFit) -> Floats:
    """Return the parameters' inverse information, or their sandwich; NaN where there is none."""
    root, inner = fit.maximum.inverse_root, _inner_covariance(fit)
    with np.errstate(over="ignore", invalid="ignore"):
        covariance = (fit.to_raw @ root) @ inner @ (fit.to_raw @ root).T
    undefined = fit.is_flat | ~fit.is_estimated | (not fit.converged)
    undefined |= ~(np.isfinite(np.diag(covariance)) & (np.diag(covariance) > 1e-300))
    covariance[undefined] = covariance[:, undefined] = np.nan
    return covariance


def _inner_covariance(fit: LinkFit) -> Floats:
    """Return the covariance in coordinates in which one case's information is the identity."""
    root = fit.maximum.inverse_root
    if not fit.is_sampled:
        return np.eye(root.shape[1]) / fit.weights.sum()
    return cohort_design(fit.cases).covariance_matrix([fit.row_scores(root).T])
