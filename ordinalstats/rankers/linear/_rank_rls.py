"""Ranking by regularised least squares."""

from typing import Any

import numpy as np

from ordinalstats._typing import Floats, Indices, Order
from ordinalstats.rankers.linear._coefficients import pair_total
from ordinalstats.rankers.linear._kernel_ranker import KernelRanker


class RankRLS(KernelRanker):
    """Least squares that matches differences in score to differences in class.

    The objective is the mean of ``((k_high - k_low) - (s_high - s_low))**2`` over pairs from
    different classes, where k is the position of the class in the order, plus ``alpha / 2`` times
    the squared norm of the score. A pair weighs the product of its rows' weights. No pair is
    formed: class means and scatter give the solution in closed form, at cost O(n_rows * d^2 +
    d^3) for d features or components.

    Parameters
    ----------
    alpha : float, default 1e-3
        Strength of the penalty, above 0. It makes the solution unique even with collinear
        features or separated classes. Constant features have no effect.
    kernel : {"linear", "gaussian"}, default "linear"
        The Gaussian kernel is ``exp(-gamma * |x - x'|^2)``.
    gamma : float, optional
        For the Gaussian kernel; by default 1 over the summed variances of the (scaled) features.
    n_components : int, default 200
        The Gaussian score is a sum of bumps around this many distinct training rows, drawn at
        random and about equally from each class (Nyström's approximation). It is exact if there
        are no more distinct rows than that. Memory is O(n_rows * n_components).
    standardize : bool, default True
        Scale the features to variance 1 first.
    order : sequence, optional
        The classes, lowest first.
    random_state : int, RandomState or Generator, optional
        Seeds the draw of the landmarks.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,)
        Linear kernel: on the scale of X. The score is ``X @ coef_`` less its mean in training.
    landmarks_, dual_coef_ : ndarray
        Gaussian kernel: the rows at the centres of the bumps, and the bumps' heights.
    gamma_ : float
        Gaussian kernel: the value used.
    classes_ : ndarray
        The classes, lowest first.

    Examples
    --------
    >>> X, y = [[-3], [-2], [-0.5], [0.5], [2], [3]], [1, 2, 3, 3, 2, 1]
    >>> RankRLS(kernel="gaussian").fit(X, y).score(X, y)
    1.0
    """

    def __init__(
        self,
        alpha: float = 1e-3,
        *,
        kernel: str = "linear",
        gamma: float | None = None,
        n_components: int = 200,
        standardize: bool = True,
        order: Order = None,
        random_state: Any = None,
    ) -> None:
        self.alpha = alpha
        self.kernel = kernel
        self.gamma = gamma
        self.n_components = n_components
        self.standardize = standardize
        self.order = order
        self.random_state = random_state

    def _solve(self, design: Floats, codes: Indices, shares: Floats, alpha: float) -> Floats:
        totals = np.bincount(codes, shares)
        positions = np.arange(len(totals))
        means = np.array([shares[codes == k] @ design[codes == k] for k in positions])
        means /= totals[:, None]
        others = np.array([np.delete(totals, k).sum() for k in positions])
        # Over all pairs, a row's deviation from its class mean meets every row of the other
        # classes, and the differences of class means add up to their scatter around 0.
        within = (design - means[codes]) * np.sqrt(shares * others[codes])[:, None]
        gram = within.T @ within + (means.T * totals) @ means
        target = (totals * (positions - totals @ positions)) @ means
        used = np.diag(gram) > 0
        gram[np.diag_indices_from(gram)] += alpha / 2 * pair_total(totals)
        unit = 1 / np.sqrt(np.diag(gram))
        values, vectors = np.linalg.eigh(gram * unit * unit[:, None])
        kept = values > 1e-14 * values[-1]  # Collinear columns under a penalty lost to rounding.
        vectors = vectors[:, kept]
        return np.where(used, unit * (vectors @ ((unit * target) @ vectors / values[kept])), 0.0)
