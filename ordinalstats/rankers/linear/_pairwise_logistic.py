"""A linear score fitted by the logistic loss on pairs."""

from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.signal import fftconvolve

from ordinalstats._inputs import check_integer
from ordinalstats._typing import Floats, Indices, Order
from ordinalstats.rankers._base import Ranker
from ordinalstats.rankers.linear._coefficients import (
    as_shares,
    center_and_scale,
    check_positive,
    dot_each_row,
    minimize_penalized,
    pair_total,
)
from ordinalstats.rankers.linear._score_grid import ScoreGrid, class_rows, kernel_taps

_STEP = 1 / 16


class PairwiseLogistic(Ranker):
    """A linear score that minimises the logistic loss over pairs from different classes.

    The objective is the mean of ``log(1 + exp(-(s_high - s_low)))`` over those pairs, plus
    ``alpha / 2`` times the squared norm of the coefficients. A pair weighs the product of its
    rows' weights, so large classes count for more, and the scale of the weights is immaterial.

    Parameters
    ----------
    alpha : float, default 1e-3
        Strength of the penalty, above 0. It makes the solution unique even with collinear
        features or separated classes. Constant features get coefficient 0.
    standardize : bool, default True
        Penalise the coefficients of features scaled to variance 1, not those of X as given.
    max_iter : int, default 1000
        Limit on L-BFGS iterations. Stopping short gives a `FitWarning`.
    tol : float, default 1e-7
        Largest gradient component at convergence, in rescaled coordinates.
    order : sequence, optional
        The classes, lowest first.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,)
        On the scale of X. The score is ``X @ coef_`` less its mean in training.
    classes_ : ndarray
        The classes, lowest first.
    n_iter_ : int
        Iterations used.

    Notes
    -----
    No pair is formed. Scores are interpolated on a grid by cubic splines and convolved with the
    loss, which is then within 1e-7 of the all-pairs value. An iteration costs O(n_rows *
    n_features), plus Fourier transforms whose length follows the spread of the scores.

    Examples
    --------
    >>> X, y = [[0, 1], [1, 0], [2, 1], [3, 0], [4, 1], [5, 0]], [1, 1, 2, 2, 3, 3]
    >>> PairwiseLogistic().fit(X, y).score(X, y)
    1.0
    """

    def __init__(
        self,
        alpha: float = 1e-3,
        *,
        standardize: bool = True,
        max_iter: int = 1000,
        tol: float = 1e-7,
        order: Order = None,
    ) -> None:
        self.alpha = alpha
        self.standardize = standardize
        self.max_iter = max_iter
        self.tol = tol
        self.order = order

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        counts: ArrayLike | None = None,
    ) -> Self:
        """Learn the coefficients from features X and ordered classes y; ``counts`` repeat rows."""
        alpha, tol = check_positive("alpha", self.alpha), check_positive("tol", self.tol)
        max_iter = check_integer("max_iter", self.max_iter, 1)
        features, labels = self._read_training(X, y, sample_weight, counts)
        codes, weights = labels.codes, labels.weights
        shares = as_shares(weights)
        design, self._center, scale = center_and_scale(features, shares, self.standardize)
        loss = partial(logistic_loss, codes=codes, shares=shares)
        coef, self.n_iter_ = minimize_penalized(
            type(self).__name__, loss, design, shares, alpha, max_iter, tol
        )
        self.coef_ = coef / scale
        return self

    def score_samples(self, X: ArrayLike) -> Floats:
        """Return the score of each row; higher scores point to higher classes."""
        return dot_each_row(self._read_features(X), lambda rows: rows - self._center, self.coef_)


def logistic_loss(scores: Floats, codes: Indices, shares: Floats) -> tuple[float, Floats]:
    """Return the mean logistic loss of pairs from different classes, and its gradient."""
    grid, classes = ScoreGrid(scores, _STEP), class_rows(codes)
    masses = np.array([grid.deposit(rows, shares[rows]) for rows in classes])
    taps = kernel_taps(lambda margin: np.logaddexp(0, -margin), _STEP, grid.size - 1)[None]
    lower = np.cumsum(masses[:-1], axis=0)
    higher = np.cumsum(masses[:0:-1], axis=0)[::-1]
    fields = np.zeros_like(masses)
    fields[1:] = fftconvolve(lower, taps, mode="valid", axes=1)
    value = (fields * masses).sum()
    fields[:-1] += fftconvolve(higher, taps[:, ::-1], mode="valid", axes=1)
    if grid.removed.any():
        # Across a shortened gap the loss is linear: each reversed pair is owed the length cut.
        lower_beyond = np.cumsum(lower[:, :0:-1], axis=1)[:, ::-1]
        reversed_pairs = (np.cumsum(masses[1:, :-1], axis=1) * lower_beyond).sum(axis=0)
        value += reversed_pairs @ grid.removed[:-1]
    total = pair_total(masses.sum(axis=1))
    slopes = np.empty_like(scores)
    for rows, field in zip(classes, fields, strict=True):
        slopes[rows] = grid.slope(rows, field)
    return float(value / total), shares * slopes / total
