"""Isotonic calibration of a score, for two classes (NA-D15) and for more."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ordinalstats._inputs import ScoreScale
from ordinalstats._results import Result
from ordinalstats._typing import Direction, Floats, Indices, NanPolicy, Order
from ordinalstats.transfer._masses import JointMasses

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Calibration(Result):
    """A monotone map from scores to probabilities; call it on scores.

    It is linear between fitted scores, and keeps its end values beyond them. From `calibrate` it
    gives the higher class's probability, in shape (n,). From `calibrate_ordinal` it gives every
    class's, in shape (n, K).

    Attributes
    ----------
    order, direction, class_counts, n_dropped, dropped_by_class, notes
        The data used.

    Examples
    --------
    >>> calibrate([0, 1, 0, 1], [1, 2, 3, 4])([0, 1.5, 2.5, 9])
    array([0.  , 0.25, 0.5 , 1.  ])
    """

    direction: Direction
    _knots: Floats
    _above: Floats  # P(Y > k) at the knots, of shape (K - 1, m).
    _scale: ScoreScale
    _gives_all_classes: bool

    def __call__(self, scores: ArrayLike) -> Any:
        """Return the probabilities at one score, or at each of several."""
        is_single = np.isscalar(scores)
        found = self._at(self._scale.to_keys([scores] if is_single else scores, "scores"))
        return found[0] if is_single else found

    def to_frame(self) -> "pd.DataFrame":
        """Return the scores at which the map bends, with each class's probability there."""
        import pandas as pd

        scores = pd.Index(self._scale.to_scores(self._knots), name="score")
        return pd.DataFrame(
            _class_probabilities(self._above), index=scores, columns=list(self.order)
        )

    def _title(self) -> str:
        return "Isotonic calibration"

    def _details(self) -> dict[str, object]:
        return {"direction": self.direction, "knots": len(self._knots)}

    def _at(self, keys: Floats) -> Floats:
        above = interpolate_rows(keys, self._knots, self._above)
        return _class_probabilities(above) if self._gives_all_classes else above[0]


def calibrate(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    order: Order = None,
    direction: Direction = "increasing",
    nan_policy: NanPolicy = "raise",
    counts: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> Calibration:
    """Fit the monotone map of least squared error from scores to probabilities (NA-D15).

    Tied scores are pooled. Fit it on other cases than those that trained the score.

    Parameters
    ----------
    y_true, y_score, order, direction, nan_policy, counts, sample_weight
        As in `ordinalstats.vus_score`, with two classes.

    Returns
    -------
    Calibration
        From scores to the probability of the higher class.

    Examples
    --------
    >>> float(calibrate([0, 1, 1, 1], [1, 1, 1, 2])(1).round(4))
    0.6667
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
    return fit_calibration(masses, gives_all_classes=False)


def calibrate_ordinal(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    order: Order = None,
    direction: Direction = "increasing",
    nan_policy: NanPolicy = "raise",
    counts: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> Calibration:
    """Fit class probabilities that are stochastically increasing in one score, for any K.

    Each P(Y > k) gets its own isotonic fit. Isotonic regression preserves order, so the fits never
    cross: the class probabilities are not negative, and sum to 1. Among all such maps it has the
    least ranked probability score.

    Parameters
    ----------
    y_true, y_score, order, direction, nan_policy, counts, sample_weight
        As in `ordinalstats.vus_score`.

    Returns
    -------
    Calibration
        From scores to probabilities of shape (n, K), lowest class first.

    Examples
    --------
    >>> calibrate_ordinal([1, 3, 2, 3], [1, 2, 3, 4])([1, 2.5])
    array([[1. , 0. , 0. ],
           [0. , 0.5, 0.5]])
    """
    options: dict[str, Any] = {"order": order, "direction": direction, "nan_policy": nan_policy}
    masses = JointMasses.of_sample(
        y_true, y_score, is_binary=False, counts=counts, sample_weight=sample_weight, **options
    )
    return fit_calibration(masses, gives_all_classes=True)


def fit_calibration(masses: JointMasses, *, gives_all_classes: bool) -> Calibration:
    """Fit each P(Y > k), and keep the ends of the flat blocks."""
    fits = [masses.isotonic(k) for k in range(1, len(masses.order))]
    starts, last = np.concatenate([starts for _, starts in fits]), len(masses.keys) - 1
    # The second and the last but one are kept too, as the outermost may be infinite.
    kept = np.unique(np.r_[starts, starts - 1, 1, last - 1, last].clip(0, last))
    return Calibration(
        _knots=masses.keys[kept],
        _above=np.array([fitted[kept] for fitted, _ in fits]).clip(0, 1),
        _scale=masses.scale,
        _gives_all_classes=gives_all_classes,
        **masses.record,
    )


def interpolate_rows(keys: Floats, knots: Floats, values: Floats) -> Floats:
    """Read each row of values at the keys; an infinite knot speaks for itself alone."""
    finite = np.isfinite(knots)
    if finite.any():
        start, along = _locate(keys, knots[finite])
        heights = values[:, finite]
        rises = np.diff(heights, append=heights[:, -1:])
        found = heights.take(start, axis=1) + along * rises.take(start, axis=1)
    else:
        found = values.mean(axis=1, keepdims=True).repeat(len(keys), axis=1)
    found[:, keys == -np.inf] = values[:, :1]
    found[:, keys == np.inf] = values[:, -1:]
    return found


def _locate(keys: Floats, knots: Floats) -> tuple[Indices, Floats]:
    """Return the knot at or before each key, and the share of the way to the next one.

    ``np.interp`` works with slopes, which overflow between close knots and vanish between far ones.
    """
    inside = keys.clip(knots[0], knots[-1])
    start = np.searchsorted(knots, inside, side="right") - 1
    with np.errstate(over="ignore"):
        # Halving keeps a huge gap finite, but would round the smallest ones away.
        factors = np.where(np.isinf(np.diff(knots, append=knots[-1])), 0.5, 1.0)
    gaps = np.append(knots[1:] * factors[:-1] - knots[:-1] * factors[:-1], 1.0)
    return start, (inside * factors[start] - (knots * factors)[start]) / gaps[start]


def _class_probabilities(above: Floats) -> Floats:
    uncrossed = np.minimum.accumulate(above, axis=0)  # They can cross by rounding alone.
    return -np.diff(uncrossed, axis=0, prepend=1, append=0).T + 0.0
