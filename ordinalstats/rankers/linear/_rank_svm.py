"""The ranking support vector machine."""

from functools import partial
from typing import Any

import numpy as np

from ordinalstats._inputs import check_integer
from ordinalstats._typing import Floats, Indices, Order
from ordinalstats.rankers.linear._coefficients import check_positive, minimize_penalized, pair_total
from ordinalstats.rankers.linear._kernel_ranker import KernelRanker


class RankSVM(KernelRanker):
    """A support vector machine on pairs from different classes, with the squared hinge loss.

    The objective is the mean of ``max(0, 1 - (s_high - s_low))**2`` over those pairs, plus
    ``alpha / 2`` times the squared norm of the score. A pair weighs the product of its rows'
    weights. The hinge is squared, unlike that of SVM-light, so that the primal problem is smooth.
    No pair is formed: one sort of the scores gives the exact loss and gradient.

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
    max_iter : int, default 1000
        Limit on L-BFGS iterations. Stopping short gives a `FitWarning`.
    tol : float, default 1e-6
        Largest gradient component at convergence, in rescaled coordinates.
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
    n_iter_ : int
        Iterations used.

    Examples
    --------
    >>> X, y = [[-3], [-2], [-0.5], [0.5], [2], [3]], [1, 2, 3, 3, 2, 1]
    >>> RankSVM(kernel="gaussian").fit(X, y).score(X, y)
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
        max_iter: int = 1000,
        tol: float = 1e-6,
        order: Order = None,
        random_state: Any = None,
    ) -> None:
        self.alpha = alpha
        self.kernel = kernel
        self.gamma = gamma
        self.n_components = n_components
        self.standardize = standardize
        self.max_iter = max_iter
        self.tol = tol
        self.order = order
        self.random_state = random_state

    def _solve(self, design: Floats, codes: Indices, shares: Floats, alpha: float) -> Floats:
        max_iter, tol = check_integer("max_iter", self.max_iter, 1), check_positive("tol", self.tol)
        loss = partial(squared_hinge_loss, codes=codes, shares=shares)
        coef, self.n_iter_ = minimize_penalized(
            type(self).__name__, loss, design, shares, alpha, max_iter, tol
        )
        return coef


def squared_hinge_loss(scores: Floats, codes: Indices, shares: Floats) -> tuple[float, Floats]:
    """Return the mean squared hinge loss of pairs from different classes, and its gradient."""
    ranking = np.argsort(scores)
    scores, codes, shares = scores[ranking], codes[ranking], shares[ranking]
    totals = np.bincount(codes, shares)
    # For each row, the weighted sums of 1 - margin over the pairs it is the high or low end of.
    as_high, as_low = np.zeros((2, len(scores)))
    for code in range(1, len(totals)):
        high, low = np.flatnonzero(codes == code), np.flatnonzero(codes < code)
        high_scores, low_scores = scores[high], scores[low] + 1
        as_low[low] += _excess(low_scores, high_scores, shares[high])
        as_high[high] = _excess(-high_scores, -low_scores[::-1], shares[low[::-1]])
    total = pair_total(totals)
    slopes = shares * (as_low - as_high) / total
    gradient = np.empty_like(slopes)
    gradient[ranking] = 2 * slopes
    # With r = 1 - s_high + s_low, the sum of r^2 is that of r plus that of r * (s_low - s_high).
    return float(shares @ as_high / total + slopes @ scores), gradient


def _excess(points: Floats, ascending: Floats, weights: Floats) -> Floats:
    """Return the sum of ``weights * max(0, point - ascending)`` for each point."""
    below = np.searchsorted(ascending, points)
    mass, moment = (np.append(0, np.cumsum(terms)) for terms in (weights, weights * ascending))
    return points * mass[below] - moment[below]
