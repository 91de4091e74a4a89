"""The threshold of least cost-sensitive error (NA-D3, NA-D5)."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ordinalstats import _display
from ordinalstats._inputs import as_column, check_proportion
from ordinalstats._results import Result
from ordinalstats._typing import Array, Direction, NanPolicy, Order
from ordinalstats.roc._api import (
    ThresholdRule,
    cheapest_cuts,
    class_rates,
    cumulative_mass,
    cut_keys,
)
from ordinalstats.transfer._masses import JointMasses

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Threshold(Result):
    """A score turned into a two-class decision.

    Attributes
    ----------
    threshold : float
        Cases strictly beyond it get the higher class. It lies midway between neighbouring scores,
        and is infinite if one class is never called.
    error : float
        (1 - cost) P(false negative) + cost P(false positive), on the data that chose it. At a
        cost of 1/2 this is half the error rate.
    cost, order, direction, class_counts, n_dropped, dropped_by_class, notes
        The choices and the data used.

    Examples
    --------
    >>> optimal_threshold([0, 0, 1, 1], [1, 2, 3, 4]).predict([2.5, 2.6]).tolist()
    [0, 1]
    """

    threshold: Any
    error: float
    cost: float
    direction: Direction
    _rule: ThresholdRule

    def predict(self, scores: ArrayLike) -> Array:
        """Return the class of each score."""
        listed = np.reshape(scores, 1) if np.isscalar(scores) else scores
        codes = self._rule.classify(self._rule.scale.to_keys(listed, "scores"))
        return as_column(self.order, "order").values[codes]

    def to_frame(self) -> "pd.DataFrame":
        """Return one row: the two classes, the threshold between them, the cost and the error.

        Returns
        -------
        pandas.DataFrame

        Examples
        --------
        >>> optimal_threshold([0, 0, 1, 1], [1, 2, 3, 4]).to_frame()
           lower  upper  threshold  cost  error
        0      0      1        2.5   0.5    0.0
        """
        import pandas as pd

        row = (*self.order, self.threshold, self.cost, self.error)
        return pd.DataFrame([row], columns=["lower", "upper", "threshold", "cost", "error"])

    def _title(self) -> str:
        return f"Threshold {self._rule.texts[0]}"

    def _details(self) -> dict[str, object]:
        lower, upper = _display.class_names(self.order)
        return {
            "direction": self.direction,
            "rule": f"{upper} if {self._rule.conditions()[1]}, else {lower}",
            "cost": self.cost,
            "error": _display.number(self.error),
        }


def optimal_threshold(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    cost: float = 0.5,
    order: Order = None,
    direction: Direction = "increasing",
    nan_policy: NanPolicy = "raise",
    counts: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> Threshold:
    """Find the threshold of least cost-sensitive error, exactly and in O(n log n) (NA-D5).

    It never splits tied scores. Among equally good ones it is the nearest to the lower class.

    Parameters
    ----------
    y_true, y_score, order, direction, nan_policy, counts, sample_weight
        As in `ordinalstats.vus_score`, with two classes; the higher is the positive one.
    cost : float
        Of a false positive, strictly between 0 and 1; a false negative costs 1 - cost.

    Returns
    -------
    Threshold

    Examples
    --------
    >>> found = optimal_threshold([0, 1, 0, 1], [1, 2, 3, 4], cost=0.75)
    >>> float(found.threshold), found.error
    (3.5, 0.0625)
    """
    check_proportion("cost", cost)
    masses = JointMasses.of_sample(
        y_true,
        y_score,
        order=order,
        direction=direction,
        nan_policy=nan_policy,
        counts=counts,
        sample_weight=sample_weight,
    )
    return best_threshold(masses, float(cost), midway=masses.scale.values is None)


def best_threshold(masses: JointMasses, cost: float, *, midway: bool) -> Threshold:
    """Search the cuts between distinct scores."""
    negative, positive = masses.weights.sum(axis=1) / masses.weights.sum()
    costs = np.array([[0, cost * negative], [(1 - cost) * positive, 0]])
    cumulative = cumulative_mass(masses.weights)[None]
    cuts = cheapest_cuts(cumulative, costs)
    keys = cut_keys(masses.keys, cuts[0], midway=midway)
    rule = ThresholdRule.chosen(keys, masses.scale, masses.keys)
    return Threshold(
        threshold=rule.thresholds.tolist()[0],
        error=float((class_rates(cumulative, cuts) * costs).sum()),
        cost=cost,
        _rule=rule,
        **masses.record,
    )
