"""RankBoost with stumps (Freund, Iyer, Schapire and Singer, 2003)."""

from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ordinalstats._inputs import check_integer
from ordinalstats._notes import warn
from ordinalstats._typing import Floats, Indices, Order
from ordinalstats.errors import InputError
from ordinalstats.rankers._base import Ranker, constant_score_note
from ordinalstats.rankers.trees._cuts import cuts_between

_ROUNDING = 1e-10  # Edges lie in [-1, 1]; closer ones count as equal.


class RankBoost(Ranker):
    """Boost stumps to put pairs of cases from different classes in order.

    The loss is the sum of ``exp(score(lower) - score(higher))`` over all such pairs, each with
    the product of its cases' weights. With K > 2 classes the pairs come from every two classes,
    so large classes count for more. Each round takes the stump ``x[j] > t`` with the largest
    edge ``|r|``, the share of the loss on the pairs it orders rightly less that on the pairs it
    orders wrongly, and adds it with the step ``learning_rate * artanh(r)``.

    The loss factors by class, so a round tries every threshold in O(n d) without forming pairs.
    The score is a sum of step functions of single features: it cannot learn interactions.

    Parameters
    ----------
    n_estimators : int
        The number of rounds. Fitting stops sooner if no stump has an edge, or one is perfect.
    learning_rate : float
        Above 0 and at most 1, which is the published step.
    order : sequence, optional
        Classes from lowest to highest.

    Attributes
    ----------
    classes_ : ndarray of shape (K,)
        Lowest first.
    features_, thresholds_, steps_ : ndarray of shape (n_rounds,)
        Round m adds ``steps_[m]`` to the rows where ``x[features_[m]] > thresholds_[m]``.

    Examples
    --------
    >>> ranker = RankBoost().fit([[1], [2], [3], [4]], [0, 0, 1, 2])
    >>> ranker.score([[0], [3], [9]], [0, 1, 2])
    1.0
    """

    def __init__(
        self, n_estimators: int = 100, *, learning_rate: float = 1.0, order: Order = None
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.order = order

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        counts: ArrayLike | None = None,
    ) -> Self:
        """Fit the stumps; ``counts``, like whole-number weights, equal repeating the rows."""
        n_rounds, rate = check_integer("n_estimators", self.n_estimators, 1), self.learning_rate
        if not isinstance(rate, Real) or not 0 < float(rate) <= 1:
            raise InputError(f"learning_rate must be above 0 and at most 1, not {rate!r}.")
        features, labels = self._read_training(X, y, sample_weight, counts)
        codes, weights = labels.codes, labels.weights
        columns = np.ascontiguousarray(features.T)
        rising = columns.argsort(axis=1, kind="stable")
        values = np.take_along_axis(columns, rising, axis=1)
        on, after = np.nonzero(values[:, 1:] > values[:, :-1])
        cuts = cuts_between(values[on, after], values[on, after + 1])
        positions = on * len(codes) + after

        scores, log_weights = np.zeros(len(codes)), np.log(weights)
        members = [np.flatnonzero(codes == code) for code in range(len(self.classes_))]
        chosen, steps = [], []
        for _ in range(n_rounds if len(cuts) else 0):
            # The balances sum to 0, so those above a cut are minus those below it.
            edges = (
                -_loss_balances(scores, log_weights, members)[rising].cumsum(axis=1).take(positions)
            )
            sizes = np.abs(edges)
            best = int(np.argmax(sizes >= sizes.max() - _ROUNDING))
            if sizes[best] <= _ROUNDING:
                break
            chosen.append(best)
            steps.append(float(rate) * np.arctanh(edges[best].clip(_ROUNDING - 1, 1 - _ROUNDING)))
            if sizes[best] >= 1 - _ROUNDING:
                break
            scores += steps[-1] * (columns[on[best]] > cuts[best])
        if not chosen:
            warn(constant_score_note("No stump tells the classes apart"))
        self.features_: Indices = on[chosen]
        self.thresholds_: Floats = cuts[chosen]
        self.steps_: Floats = np.array(steps)
        return self

    def score_samples(self, X: ArrayLike) -> Floats:
        """Return the sum of the stumps for each row, in shape (n,)."""
        columns = np.ascontiguousarray(self._read_features(X).T)
        scores = np.zeros(columns.shape[1])
        for feature, cut, step in zip(self.features_, self.thresholds_, self.steps_, strict=True):
            scores += step * (columns[feature] > cut)
        return scores


def _loss_balances(scores: Floats, log_weights: Floats, members: list[Indices]) -> Floats:
    """Return each case's share of the loss as the higher of a pair, less that as the lower."""
    # In logarithms, as the scores of separable classes grow without bound.
    as_lower, as_higher = log_weights + scores, log_weights - scores
    lower = np.array([_log_sum_exp(as_lower[rows]) for rows in members])
    higher = np.array([_log_sum_exp(as_higher[rows]) for rows in members])
    below = np.append(-np.inf, np.logaddexp.accumulate(lower[:-1]))
    above = np.append(np.logaddexp.accumulate(higher[:0:-1])[::-1], -np.inf)
    loss = np.logaddexp.reduce(higher + below)
    balances = np.empty(len(scores))
    for rows, under, over in zip(members, below - loss, above - loss, strict=True):
        balances[rows] = np.exp(as_higher[rows] + under) - np.exp(as_lower[rows] + over)
    return balances


def _log_sum_exp(values: Floats) -> float:
    """Do as SciPy's function, without its overhead, which would dominate a round."""
    top = values.max()
    return float(top + np.log(np.exp(values - top).sum()))
