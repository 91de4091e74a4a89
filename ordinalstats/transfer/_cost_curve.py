"""The least error of a score at every cost (NA-T10, NA-R19)."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ordinalstats import _display
from ordinalstats._inputs import as_rates
from ordinalstats._results import Result
from ordinalstats._typing import Direction, Floats, NanPolicy, Order
from ordinalstats.roc._api import running_total, unwrap
from ordinalstats.transfer._masses import JointMasses

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CostCurve(Result):
    """The error of the best threshold, as a function of the cost of a false positive.

    Attributes
    ----------
    costs, errors : ndarray
        The vertices of the curve, which is concave and straight between them.
    area : float
        Under the curve: half the squared error of the calibrated score (NA-T10).
    prevalence : float
        The share of the higher class.
    order, direction, class_counts, n_dropped, dropped_by_class, notes
        The data used.

    Examples
    --------
    >>> cost_curve([0, 1, 0, 1], [1, 2, 3, 4]).height(0.75)
    0.0625
    """

    costs: Floats
    errors: Floats
    area: float
    prevalence: float
    direction: Direction

    def height(self, cost: ArrayLike) -> Any:
        """Return the least error at one cost from 0 to 1, or at each of several."""
        return unwrap(np.asarray(np.interp(as_rates("cost", cost), self.costs, self.errors)))

    def to_frame(self) -> "pd.DataFrame":
        """Return the vertices."""
        import pandas as pd

        return pd.DataFrame({"cost": self.costs, "error": self.errors})

    def _title(self) -> str:
        return "Cost curve"

    def _details(self) -> dict[str, object]:
        return {"direction": self.direction, "area": _display.number(self.area)}


def cost_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    order: Order = None,
    direction: Direction = "increasing",
    nan_policy: NanPolicy = "raise",
    counts: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> CostCurve:
    """Compute the error of `optimal_threshold` at every cost at once, and the area under it.

    The thresholds are chosen on these same cases, so the curve flatters them a little.

    Parameters
    ----------
    y_true, y_score, order, direction, nan_policy, counts, sample_weight
        As in `ordinalstats.vus_score`, with two classes.

    Returns
    -------
    CostCurve

    Examples
    --------
    >>> cost_curve([0, 1], [5, 5]).area
    0.125
    """
    masses = JointMasses.of_sample(
        y_true,
        y_score,
        order=order,
        direction=direction,
        nan_policy=nan_policy,
        counts=counts,
        sample_weight=sample_weight,
    )
    return lower_envelope(masses)


def lower_envelope(masses: JointMasses) -> CostCurve:
    """At each cost, the best threshold calls negative the blocks calibrated at or below it."""
    fitted, starts = masses.isotonic(1)
    negative, positive = np.add.reduceat(masses.weights, starts, axis=1) / masses.weights.sum()
    costs = np.unique(np.r_[0, fitted[starts].clip(0, 1), 1])
    cuts = np.searchsorted(fitted[starts], costs, side="right")
    missed, raised = running_total(positive)[cuts], running_total(negative[::-1])[::-1][cuts]
    return CostCurve(
        costs=costs,
        errors=(1 - costs) * missed + costs * raised,
        area=float((negative * fitted[starts]).sum() / 2),
        prevalence=float(positive.sum()),
        **masses.record,
    )
