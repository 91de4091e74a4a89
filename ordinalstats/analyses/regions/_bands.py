"""Confidence bands that hold for several pairwise ROC curves at once."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, pairwise
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ordinalstats import _display
from ordinalstats._inputs import (
    Sample,
    as_rates,
    as_sample,
    check_choice,
    class_positions,
    takes_data,
)
from ordinalstats._typing import Direction, Floats, NanPolicy, Order, Seed
from ordinalstats.analyses.regions._distances import CurveDistance
from ordinalstats.analyses.regions._docstrings import shared_docs
from ordinalstats.analyses.regions._margins import Margins, Method, comparable_path, find_margins
from ordinalstats.analyses.regions._shifts import Curve, curve_shifts, upper_tails
from ordinalstats.errors import InputError
from ordinalstats.roc._api import ROCSurface, unwrap

if TYPE_CHECKING:
    import pandas as pd

_MOST_PAIRS_PRINTED = 15


@shared_docs
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CurveBands(Margins):
    """Simultaneous confidence bands for the ROC curves of pairs of classes, from `curve_bands`.

    Attributes
    ----------
    pairs : tuple of tuple
        The pairs of classes that the bands hold for, each with its lower class first.
    margins : ndarray of shape (K,)
        How far a curve is shifted, each way, along each class's axis. A margin of 1 means that the
        data do not bound that class's rate.
    %(margin_fields, record)s

    See Also
    --------
    ordinalstats.curve_bands : Make the bands; it gives the formulas.
    ordinalstats.plot.bands : Draw them.

    Examples
    --------
    >>> import numpy as np
    >>> from ordinalstats import roc_surface
    >>> from ordinalstats import curve_bands
    >>> y = np.repeat([0, 1], 200)
    >>> marker = np.random.default_rng(0).normal(1.5 * y)  # Simulated.
    >>> bands = curve_bands(y, marker, method="finite-sample")
    >>> round(bands.lower((0, 1), 0.2), 3), round(bands.upper((0, 1), 0.2), 3)
    (0.385, 0.905)
    >>> bands.contains(roc_surface([0, 1], [0, 0]))  # The diagonal.
    False
    >>> bands.to_frame().iloc[[20]].round(3)
        lower  upper  false_positive_rate  true_positive_rate    low   high
    20      0      1                  0.2               0.665  0.385  0.905
    """

    pairs: tuple[tuple[Hashable, Hashable], ...]

    @shared_docs
    def lower(self, pair: tuple[Hashable, Hashable], false_positive_rate: ArrayLike) -> Any:
        """Return the lower confidence limit of one curve's sensitivity.

        This bounds `ROCCurve.height`, for all the curves and at all points at once.

        Parameters
        ----------
        %(point_on_curve)s

        Returns
        -------
        float or ndarray
            The limit at each false positive rate, from 0 to 1.

        Raises
        ------
        InputError
            If the pair has no band, or a rate is not between 0 and 1.
        """
        return self._limit(pair, false_positive_rate, -1)

    @shared_docs
    def upper(self, pair: tuple[Hashable, Hashable], false_positive_rate: ArrayLike) -> Any:
        """Return the upper confidence limit of one curve's sensitivity.

        This bounds `ROCCurve.height`, for all the curves and at all points at once.

        Parameters
        ----------
        %(point_on_curve)s

        Returns
        -------
        float or ndarray
            The limit at each false positive rate, from 0 to 1.

        Raises
        ------
        InputError
            If the pair has no band, or a rate is not between 0 and 1.
        """
        return self._limit(pair, false_positive_rate, 1)

    @shared_docs
    def contains(self, surface: ROCSurface) -> bool:
        """Tell whether a surface's pairwise curves all lie within their bands everywhere.

        Parameters
        ----------
        %(other_surface)s

        Returns
        -------
        bool
            Whether the curve of each of ``pairs`` is wholly inside its band.

        Raises
        ------
        %(other_surface_error)s
        """
        order = self.surface.order
        position = {label: k for k, label in enumerate(order)}
        pairs = [(position[lower], position[upper]) for lower, upper in self.pairs]
        theirs, own = (_curves(comparable_path(s, order), pairs) for s in (surface, self.surface))
        return all(
            np.max(curve_shifts(first, second, self.margins[i], self.margins[j])) <= 1 + 1e-9
            for first, second, (i, j) in zip(theirs, own, pairs, strict=True)
        )

    def to_frame(self) -> "pd.DataFrame":
        """Return each curve and its confidence limits on a grid.

        Returns
        -------
        pandas.DataFrame
            The columns ``lower`` and ``upper`` name the two classes. ``false_positive_rate`` runs
            through 0, 0.01, ..., 1. ``true_positive_rate`` is the sensitivity there, and ``low``
            and ``high`` are its limits.
        """
        import pandas as pd

        rates = np.arange(101) / 100
        frames = [
            pd.DataFrame(
                {
                    "lower": [pair[0]] * len(rates),
                    "upper": [pair[1]] * len(rates),
                    "false_positive_rate": rates,
                    "true_positive_rate": self.surface.curve(*pair).height(rates),
                    "low": self.lower(pair, rates),
                    "high": self.upper(pair, rates),
                }
            )
            for pair in self.pairs
        ]
        return pd.concat(frames, ignore_index=True)

    def _title(self) -> str:
        level = _display.percent(self.confidence_level)
        return f"{level} simultaneous confidence bands for ROC curves"

    def _details(self) -> dict[str, object]:
        order = self.surface.order
        name = dict(zip(order, _display.class_names(order), strict=True))
        pairs = [f"{name[lower]} vs {name[upper]}" for lower, upper in self.pairs]
        if len(pairs) > _MOST_PAIRS_PRINTED:
            pairs = [*pairs[:3], "...", f"{pairs[-1]} ({len(pairs)} in all)"]
        return {**super()._details(), "curves": ", ".join(pairs)}

    def _limit(self, pair: Any, false_positive_rate: ArrayLike, side: int) -> Any:
        if not isinstance(pair, tuple | list) or tuple(pair) not in self.pairs:
            raise InputError(f"pair must be one of {list(self.pairs)}, not {pair!r}.")
        dx, dy = self.margins[list(class_positions(self.surface.order, pair))]
        rates = as_rates("false_positive_rate", false_positive_rate) + side * dx
        heights = self.surface.curve(*pair).height(np.clip(rates, 0, 1))
        return unwrap(np.where(rates < 0, 0.0, np.clip(heights + side * dy, 0, 1)))


@shared_docs
@takes_data
def curve_bands(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    data: Any = None,
    order: Order = None,
    direction: Direction = "increasing",
    nan_policy: NanPolicy = "raise",
    counts: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    cluster: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    pairs: Literal["all", "adjacent"] = "all",
    confidence_level: float = 0.95,
    method: Method = "bootstrap",
    n_resamples: int = 999,
    rng: Seed = None,
    n_jobs: int | None = None,
) -> CurveBands:
    r"""Find simultaneous confidence bands for the pairwise ROC curves of any number of classes.

    The bands hold for all the curves, and at all points, at once. Each curve is shifted along both
    its axes. Ties are broken at random, in expectation.

    Parameters
    ----------
    %(y_true, y_score, data, order, direction, nan_policy, counts, sample_weight, cluster, strata)s
    pairs : {"all", "adjacent"}, default "all"
        Whether to cover the curves of all pairs of classes, or only those of neighbouring classes.
    %(confidence_level, margin_options, rng, n_jobs)s

    Returns
    -------
    CurveBands
        The margins, with methods that give the limits at any false positive rate.

    Raises
    ------
    %(sample_errors)s
    InputError
        If the method does not take the sampling design, there are too few resamples for the level,
        or another argument cannot be used.

    Warns
    -----
    %(margin_warnings, reversed_warning)s

    See Also
    --------
    ordinalstats.confidence_region : A region for the whole surface of three classes.
    ordinalstats.operating_region : Limits at one set of thresholds stated in advance.
    ordinalstats.plot.bands : Draw the curves with their bands.

    Notes
    -----
    Let :math:`\mathrm{ROC}_{ij}(u)` be the sample's sensitivity for class :math:`j` at a false
    positive rate :math:`u` in the lower class :math:`i`, taken as 0 for :math:`u < 0` and as 1 for
    :math:`u > 1`. With a margin :math:`\varepsilon_k` for each class, the upper and lower limits
    are

    .. math::

        \mathrm{ROC}_{ij}(u \pm \varepsilon_i) \pm \varepsilon_j,

    cut off at 0 and 1.

    %(margin_formulas)s

    The time grows with the number of pairs: as :math:`K^2` for "all", and as :math:`K` for
    "adjacent". With "smoothed" it grows as :math:`K^3` for all pairs, because every class is spread
    over one grid that grows with :math:`K`.

    References
    ----------
    %(kish1965, massart1990)s

    Examples
    --------
    >>> import numpy as np
    >>> from ordinalstats import curve_bands
    >>> y = np.repeat([1, 2, 3, 4], 100)
    >>> marker = np.random.default_rng(0).normal(1.5 * y)  # Simulated.
    >>> bands = curve_bands(y, marker, pairs="adjacent", rng=0)
    >>> bands.pairs
    ((1, 2), (2, 3), (3, 4))
    >>> round(bands.lower((1, 2), 0.3), 2), round(bands.upper((1, 2), 0.3), 2)
    (0.61, 0.95)
    """
    check_choice("pairs", pairs, ("all", "adjacent"))
    sample = as_sample(
        y_true,
        y_score,
        order=order,
        direction=direction,
        nan_policy=nan_policy,
        counts=counts,
        sample_weight=sample_weight,
        cluster=cluster,
        strata=strata,
    )
    resampling = {"n_resamples": n_resamples, "rng": rng, "n_jobs": n_jobs}
    return bands_of(sample, pairs, confidence_level=confidence_level, method=method, **resampling)


def bands_of(sample: Sample, pairs: str, **options: Any) -> CurveBands:
    """Find the bands of a checked sample; ``options`` are those of `find_margins`."""
    classes = sample.cases.order
    positions = range(len(classes))
    chosen = list(combinations(positions, 2) if pairs == "all" else pairwise(positions))
    fields = find_margins(sample, partial(CurveDistance, pairs=chosen), **options)
    return CurveBands(pairs=tuple((classes[i], classes[j]) for i, j in chosen), **fields)


def _curves(path: Floats, pairs: Sequence[Sequence[int]]) -> Iterator[Curve]:
    """Trace each pair's ROC curve through the scores at which either of its classes has mass."""
    rises = [np.append(0, np.flatnonzero(np.diff(cumulative)) + 1) for cumulative in path]
    for i, j in pairs:
        at = np.union1d(rises[i], rises[j])
        yield upper_tails([path[i, at][None], path[j, at][None]], 0, 1)
