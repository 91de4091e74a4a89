"""The linear combination of markers with the largest smoothed VUS."""

from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from ordinalstats._inputs import check_integer
from ordinalstats._notes import Note, warn
from ordinalstats._typing import Floats, Indices, Order
from ordinalstats.errors import FitWarning, InputError
from ordinalstats.rankers._base import Ranker
from ordinalstats.rankers.linear._coefficients import (
    as_shares,
    center_and_scale,
    check_positive,
    descend,
    dot_each_row,
    warn_unless_converged,
)
from ordinalstats.rankers.linear._score_grid import REACH, ScoreGrid, class_rows, kernel_taps

_STEP = 1 / 4
_HALF = round(REACH / _STEP)
_TAPS = kernel_taps(expit, _STEP, _HALF)
_MIN_BANDWIDTH = 1e-4
# Keeps the unit of the score above 0 where a marker is constant within each class.
_TOTAL_VARIANCE_SHARE = 0.01


class VUSMaximizer(Ranker):
    """The linear combination of markers that maximises a smoothed empirical VUS.

    In the VUS, each step ``s_k < s_(k+1)`` between consecutive classes is replaced by the
    logistic function of ``(s_(k+1) - s_k) / bandwidth``. Scores are scaled so that their mean
    within-class variance, plus 1% of their total variance, is 1. Classes count equally whatever
    their size. The fit does not depend on the markers' units, so there is no option to
    standardise; constant markers get coefficient 0 and collinear ones share theirs.

    Parameters
    ----------
    bandwidth : float, optional
        At least 1e-4; by default ``n ** (-1 / 3)`` for n distinct rows. Smaller values follow the
        empirical VUS more closely, and have more local maxima.
    n_starts : int, default 3
        Number of searches. They start from the best of: least squares on the class positions,
        Fisher's first discriminant, and each single marker, all in either sign.
    max_iter : int, default 500
        Limit on L-BFGS iterations in each search. If the best stops short: `FitWarning`.
    tol : float, default 1e-6
        Largest gradient component of the log smoothed VUS at convergence, in whitened coordinates.
    order : sequence, optional
        The classes, lowest first.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,)
        On the scale of X. The score is ``X @ coef_`` less a constant.
    bandwidth_ : float
        The value used.
    smoothed_vus_ : float
        The objective reached in training. It is no estimate of the VUS on new cases.
    classes_ : ndarray
        The classes, lowest first.
    n_iter_ : int
        Iterations of the best search.

    Notes
    -----
    The objective is not concave, so the maximum may be local. There is no penalty: with many
    markers for the size of the smallest class it overfits, and `PairwiseLogistic` is safer. No
    tuple is formed: scores are interpolated on a grid by cubic splines, and a forward and a
    backward pass over the classes give the value and gradient in O(n_rows * n_features).
    The grid grows as 1 / bandwidth, so very small bandwidths are slow. If the training classes
    can be separated, the result is one of many combinations that do so.

    Examples
    --------
    >>> from ordinalstats.models import Gaussian
    >>> model = Gaussian([[0, 0], [1, 1], [2, 2]], 1)
    >>> ranker = VUSMaximizer().fit(*model.sample(3000, rng=0))
    >>> bool(model.regret(ranker.coef_) < 0.002)
    True
    """

    def __init__(
        self,
        bandwidth: float | None = None,
        *,
        n_starts: int = 3,
        max_iter: int = 500,
        tol: float = 1e-6,
        order: Order = None,
    ) -> None:
        self.bandwidth = bandwidth
        self.n_starts = n_starts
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
        """Learn the combination from markers X and ordered classes y; ``counts`` repeat rows."""
        n_starts = check_integer("n_starts", self.n_starts, 1)
        max_iter, tol = check_integer("max_iter", self.max_iter, 1), check_positive("tol", self.tol)
        features, labels = self._read_training(X, y, sample_weight, counts)
        codes, weights = labels.codes, labels.weights
        self.bandwidth_ = bandwidth = self._choose_bandwidth(features)
        shares = as_shares(weights)
        shares /= np.bincount(codes, shares)[codes]
        balanced = shares / len(self.classes_)
        design, self._center, scale = center_and_scale(features, balanced, True)
        if not design.any():
            self.coef_, self.n_iter_ = np.zeros(len(scale)), 0
            self.smoothed_vus_ = 0.5 ** (len(self.classes_) - 1)
            return self
        basis, starts = _whiten(design, codes, balanced)
        n_markers, n_cases = basis.shape[1], int(labels.counts.sum())
        if n_markers > n_cases - len(self.classes_):
            finding = (
                f"{n_markers} independent markers can separate any classes of {n_cases} cases, "
                "so the fit says little."
            )
            warn(Note("too_many_markers", finding, FitWarning, python="Use PairwiseLogistic."))
        whitened = design @ basis / bandwidth

        def objective(point: Floats) -> tuple[float, Floats]:
            length = np.linalg.norm(point)
            unit = point / length
            value, slopes = log_smoothed_vus(whitened @ unit, codes, shares)
            ascent = slopes @ whitened
            # Only the direction matters; the quadratic term keeps the search near the sphere.
            gradient = (length - 1) * unit - (ascent - (ascent @ unit) * unit) / length
            return float((length - 1) ** 2 / 2 - value), gradient

        starts.sort(key=lambda start: objective(start)[0])
        searches = (descend(objective, start, max_iter, tol) for start in starts[:n_starts])
        best = min(searches, key=lambda result: round(result.fun, 9))  # Rounding picks no winner.
        warn_unless_converged(type(self).__name__, best, max_iter, tol)
        unit = best.x / np.linalg.norm(best.x)
        self.coef_, self.n_iter_ = basis @ unit / scale, int(best.nit)
        self.smoothed_vus_ = float(np.exp(-objective(unit)[0]))
        return self

    def score_samples(self, X: ArrayLike) -> Floats:
        """Return the score of each row; higher scores point to higher classes."""
        return dot_each_row(self._read_features(X), lambda rows: rows - self._center, self.coef_)

    def _choose_bandwidth(self, features: Floats) -> float:
        if self.bandwidth is None:
            return float(len(np.unique(features, axis=0)) ** (-1 / 3))
        if check_positive("bandwidth", self.bandwidth) < _MIN_BANDWIDTH:
            raise InputError(f"bandwidth must be at least {_MIN_BANDWIDTH}, not {self.bandwidth}.")
        return float(self.bandwidth)


def _whiten(design: Floats, codes: Indices, shares: Floats) -> tuple[Floats, list[Floats]]:
    """Return a basis in which unit vectors give scores of unit spread, and starting points."""
    _, singular, rotation = np.linalg.svd(design * np.sqrt(shares)[:, None], full_matrices=False)
    kept = singular > 1e-9 * singular[0]
    basis = rotation[kept].T / singular[kept]
    basis[~design.any(axis=0)] = 0
    positions = np.arange(codes.max() + 1)
    sums = np.array([shares[codes == k] @ design[codes == k] for k in positions]) @ basis
    # The total covariance is now the identity, so the within-class one is that less the between.
    between, vectors = np.linalg.eigh(len(positions) * sums.T @ sums)
    deviations = np.sqrt(1 + _TOTAL_VARIANCE_SHARE - between)
    markers = (rotation[kept].T * singular[kept])[design.any(axis=0)]
    directions = np.vstack([positions @ sums, vectors[:, -1], markers]) @ vectors * deviations
    starts = [sign * d / np.linalg.norm(d) for d in directions if d.any() for sign in (1, -1)]
    return basis @ vectors / deviations, starts


def log_smoothed_vus(scores: Floats, codes: Indices, shares: Floats) -> tuple[float, Floats]:
    """Return the log VUS with logistic steps, and its gradient; shares sum to 1 in each class."""
    grid, classes = ScoreGrid(scores, _STEP), class_rows(codes)
    below, below_slopes, value = _chain(grid, classes, shares, 1)
    above, above_slopes, _ = _chain(grid, classes[::-1], shares, -1)
    totals = np.maximum(np.bincount(codes, shares * below * above), 1e-300)
    return value, shares * (below_slopes * above + below * above_slopes) / totals[codes]


def _chain(
    grid: ScoreGrid, classes: list[Indices], shares: Floats, direction: int
) -> tuple[Floats, Floats, float]:
    """Return the weight of the chains that reach each row, its slope, and the log of the total.

    Chains rise if ``direction`` is 1 and fall if it is -1. Each class is rescaled to mean 1.
    """
    reached, slopes, log_total = np.ones_like(shares), np.zeros_like(shares), 0.0
    for previous, rows in pairwise(classes):
        ends = grid.deposit(previous, shares[previous] * reached[previous])[::direction]
        # Direct sums of positive terms keep small values accurate, which an FFT would not.
        field = np.convolve(ends, _TAPS)[_HALF:-_HALF] + _TAPS[0] * ends.sum()
        field[_HALF + 1 :] += np.cumsum(ends)[: -_HALF - 1]
        values = grid.value(rows, field[::direction])
        total = values @ shares[rows]
        reached[rows] = values / total
        slopes[rows] = grid.slope(rows, field[::direction]) / total
        log_total += float(np.log(total))
    return reached, slopes, log_total
