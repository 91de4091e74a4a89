"""Fit the cumulative-link model in well-conditioned coordinates, and diagnose the fit."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import solve_triangular

from ordinalstats._typing import Floats, Indices, Mask
from ordinalstats.rankers.cumulative_link._likelihood import LinkLikelihood, Maximum
from ordinalstats.rankers.cumulative_link._links import LinkFunction


@dataclass(frozen=True, eq=False)
class Basis:
    """Centred, uncorrelated features: ``values = (features - center) @ to_coef``."""

    values: Floats
    center: Floats
    deviations: Floats
    to_coef: Floats
    constant: Mask
    collinear: dict[int, Indices]  # A column left out, and the earlier ones that determine it.

    @property
    def kept(self) -> Mask:
        """Mark the columns that have a coefficient."""
        return ~self.constant & ~np.isin(np.arange(len(self.constant)), list(self.collinear))


@dataclass(frozen=True, eq=False)
class LinkFit:
    """Thresholds and then coefficients, on the features' own scale."""

    basis: Basis
    parameters: Floats
    covariance: Floats  # NaN for a parameter that has no finite estimate.
    loglik: float
    n_iter: int
    converged: bool
    separating: Mask
    shares: Floats  # Of the total weight, by row.
    likelihood: LinkLikelihood  # It and its maximum are in the coordinates of the basis,
    maximum: Maximum
    to_raw: Floats  # from which this matrix leads to the parameters.

    def latent_ends(self) -> Floats:
        """Return threshold_k - x . coef for each row and threshold."""
        thresholds, slopes = np.split(self.maximum.parameters, [self.likelihood.n_cuts])
        return thresholds - (self.basis.values @ slopes)[:, None]


def whiten(features: Floats, shares: Floats, ridge: float = 0) -> Basis:
    """Find the basis, leaving out constant columns and those that earlier ones determine."""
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
    factor: Any = np.linalg.qr(scaled * np.sqrt(shares)[:, None], mode="r")
    if ridge:
        factor = np.vstack([factor, np.diag(np.sqrt(ridge) / deviations)])
    kept: list[int] = []
    collinear, directions = {}, np.empty((len(factor), 0))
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
    rotation = np.zeros((n_columns, len(kept)))
    if kept:
        rotation[kept] = solve_triangular(directions.T @ factor[:, kept], np.eye(len(kept)))
    to_coef = rotation / deviations[:, None]
    return Basis(scaled @ rotation, center, deviations, to_coef, constant, collinear)


def fit_link(
    link: LinkFunction,
    features: Floats,
    codes: Indices,
    weights: Floats,
    max_iter: int,
    alpha: float = 0,
    sandwich_counts: Floats | None = None,
) -> LinkFit:
    """Maximise the likelihood, starting from the model without features.

    For a sandwich covariance, give the number of cases that share each row's weight.
    """
    total, n_rows, n_cuts = weights.sum(), len(codes), int(codes.max())
    shares = weights / total
    basis = whiten(features, shares, alpha / total)
    root = np.sqrt(alpha / total) * basis.to_coef
    likelihood = LinkLikelihood(
        link, basis.values, np.ones((n_rows, 1)), codes, shares, root.T @ root
    )
    start = np.zeros(likelihood.size)
    start[:n_cuts] = link.quantile(np.cumsum(np.bincount(codes, shares))[:-1])
    maximum = likelihood.maximize(start, max_iter)

    to_raw = np.zeros((n_cuts + features.shape[1], likelihood.size))
    to_raw[:n_cuts, :n_cuts] = np.eye(n_cuts)
    to_raw[:n_cuts, n_cuts:] = basis.center @ basis.to_coef
    to_raw[n_cuts:, n_cuts:] = basis.to_coef
    inverse_root = maximum.inverse_root
    if sandwich_counts is not None:
        products = likelihood.score_products(maximum.parameters, sandwich_counts)
        n_cases = sandwich_counts.sum()
        inner = inverse_root.T @ products @ inverse_root * (n_cases / (n_cases - 1))
    else:
        inner = np.eye(likelihood.size) / total

    undefined = np.r_[np.zeros(n_cuts, bool), ~basis.kept] | (not maximum.converged)
    separating = np.zeros(features.shape[1], bool)
    if maximum.diverging_step is not None and not alpha and basis.kept.any():
        to_standard = to_raw * np.r_[np.ones(n_cuts), basis.deviations][:, None]
        moves = np.abs(to_standard @ maximum.diverging_step)[n_cuts:]
        separating = moves >= 1e-3 * moves.max()
        undefined |= ((to_standard @ inverse_root) ** 2).sum(axis=1) > 1e7
        undefined[n_cuts:] |= separating
    with np.errstate(over="ignore", invalid="ignore"):
        covariance = (to_raw @ inverse_root) @ inner @ (to_raw @ inverse_root).T
    undefined |= ~(np.isfinite(np.diag(covariance)) & (np.diag(covariance) > 1e-300))
    covariance[undefined] = covariance[:, undefined] = np.nan
    loglik = total * (maximum.value + np.sum((root @ maximum.parameters[n_cuts:]) ** 2) / 2)
    return LinkFit(
        basis=basis,
        parameters=to_raw @ maximum.parameters,
        covariance=covariance,
        loglik=float(loglik),
        n_iter=maximum.n_iter,
        converged=maximum.converged,
        separating=separating,
        shares=shares,
        likelihood=likelihood,
        maximum=maximum,
        to_raw=to_raw,
    )
