"""The coefficient of predictive ability (CPA), and the curve whose area it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ordinalstats import _display
from ordinalstats._docstrings import shared_docs
from ordinalstats._inputs import as_rates
from ordinalstats._results import Result
from ordinalstats._typing import Array, Floats
from ordinalstats.roc._curve import unwrap
from ordinalstats.roc._laws import ScoreLaws
from ordinalstats.roc._table import interpolate, mix

if TYPE_CHECKING:
    import pandas as pd


def cpa_of(laws: ScoreLaws, priors: Array) -> Any:
    """Return the mean AUC, with each pair weighted by its priors and by how far apart it is."""
    pairs = combinations(range(len(priors)), 2)
    return laws.mean_auc({(j, k): (k - j) * priors[j] * priors[k] for j, k in pairs})


def mean_curve(curves: Sequence[tuple[Floats, Floats]], weights: Floats) -> "pd.DataFrame":
    """Return the vertices of the weighted mean of curves' heights at each false positive rate."""
    import pandas as pd

    rates = np.unique(np.concatenate([x for x, _ in curves]))
    rates = rates[np.append(True, np.diff(rates) > 1e-14 * rates[1:])]  # Rounding parts some.
    rates[-1], foot_and_top = 1, np.zeros((2, len(rates)))
    for weight, (x, y) in zip(weights, curves, strict=True):
        foot_and_top += [weight * interpolate(x, y, rates, largest=it) for it in (False, True)]
    is_kept = np.column_stack([np.ones(len(rates), bool), np.diff(foot_and_top.T) > 1e-15])
    heights = foot_and_top.T[is_kept]
    return pd.DataFrame(
        {
            "false_positive_rate": rates.repeat(is_kept.sum(axis=1)),
            "true_positive_rate": np.minimum(heights / heights[-1], 1),
        }
    )


def sides_of(priors: Floats, n_lower: int) -> tuple[Floats, Floats]:
    """Return each class's share of the cases below a boundary, and of those above it."""
    is_lower = np.arange(len(priors)) < n_lower
    negative, positive = (priors * side / priors[side].sum() for side in (is_lower, ~is_lower))
    return negative, positive


@shared_docs
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class UniversalCurve(Result):
    r"""The mean of the ROC curves at all boundaries between classes.

    It is returned by `ROCSurface.universal_curve`.

    Attributes
    ----------
    cpa : float
        The area under the curve, which is the coefficient of predictive ability.
    priors : ndarray of shape (K,)
        The prevalences by which the classes are pooled.
    %(record)s

    See Also
    --------
    ordinalstats.ROCSurface.pooled_curve : The curve at one boundary.
    ordinalstats.VUSEstimate.cpa : The area with a confidence interval.
    ordinalstats.plot.universal_curve : Draw it beside the curves that it averages.

    Notes
    -----
    Let :math:`R_c` be the ROC curve of the classes up to :math:`c` against those above. The
    universal curve at the false positive rate :math:`u` is :math:`\sum_c w_c R_c(u)`, where the
    weights sum to 1 and :math:`w_c \propto P(Y \le c) \, P(Y > c)`. Each :math:`R_c` reaches
    :math:`u` at another threshold, so the mean has no thresholds of its own.

    References
    ----------
    %(gneiting2022)s

    Examples
    --------
    >>> from ordinalstats import roc_surface
    >>> curve = roc_surface([1, 2, 3], [2, 1, 3]).universal_curve()
    >>> curve.cpa, curve.height(0.5)
    (0.75, 0.75)
    """

    cpa: float
    priors: Floats
    _laws: ScoreLaws

    @property
    def weights(self) -> Floats:
        """The weight of the curve at each of the K - 1 boundaries, lowest first."""
        products = self.priors.cumsum()[:-1] * self.priors[::-1].cumsum()[-2::-1]
        return products / products.sum()

    def height(self, false_positive_rate: ArrayLike) -> Any:
        """Return the mean sensitivity at given false positive rates.

        Parameters
        ----------
        false_positive_rate : float or array_like
            One minus the specificity, between 0 and 1.

        Returns
        -------
        float or ndarray
            The height, in the shape of the argument. Where the curve is vertical, it is the top.

        Raises
        ------
        InputError
            If a rate is not a number between 0 and 1.

        Examples
        --------
        >>> from ordinalstats import roc_surface
        >>> roc_surface([1, 2, 3], [7, 7, 7]).universal_curve().height([0.25, 1])
        array([0.25, 1.  ])
        """
        rates = as_rates("false_positive_rate", false_positive_rate)
        heights = sum(
            weight * self._laws.mass_in_tail(positive, negative, rates, upper=True, largest=True)
            for weight, (negative, positive) in zip(self.weights, self._sides, strict=True)
        )
        return unwrap(np.asarray(np.minimum(heights, 1)))

    def to_frame(self) -> "pd.DataFrame":
        """Return the vertices of the curve, which straight lines join.

        Returns
        -------
        pandas.DataFrame
            The columns false_positive_rate and true_positive_rate, from (0, 0) to (1, 1).

        Examples
        --------
        >>> from ordinalstats import roc_surface
        >>> roc_surface([1, 2, 3], [7, 7, 7]).universal_curve().to_frame()
           false_positive_rate  true_positive_rate
        0                  0.0                 0.0
        1                  1.0                 1.0
        """
        tails = self._laws.upper_tails()[1]
        curves = [
            (mix(negative, tails), mix(positive, tails)) for negative, positive in self._sides
        ]
        return mean_curve(curves, self.weights)

    @cached_property
    def _sides(self) -> list[tuple[Floats, Floats]]:
        return [sides_of(self.priors, n_lower) for n_lower in range(1, len(self.priors))]

    def _title(self) -> str:
        return "Universal ROC curve"

    def _details(self) -> dict[str, object]:
        return {
            "CPA": f"{_display.number(self.cpa)} (chance 0.5)",
            "boundary weights": ", ".join(map(_display.number, self.weights)),
        }
