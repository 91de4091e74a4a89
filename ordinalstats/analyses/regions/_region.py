"""A confidence region for the whole three-class ROC surface."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ordinalstats import _display
from ordinalstats._inputs import as_rate_pair, as_sample, takes_data
from ordinalstats._typing import Direction, Floats, NanPolicy, Order, Seed
from ordinalstats.analyses.regions._distances import SurfaceDistance
from ordinalstats.analyses.regions._docstrings import shared_docs
from ordinalstats.analyses.regions._margins import Margins, Method, comparable_path, find_margins
from ordinalstats.analyses.regions._shifts import lower_tails, upper_tails
from ordinalstats.roc._api import ROCSurface, interpolate, require_three_classes, unwrap

if TYPE_CHECKING:
    import pandas as pd

_VOLUME_POINTS = 2**16
_SEARCH_POINTS = 2**12


@shared_docs
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ConfidenceRegion(Margins):
    """Two surfaces that enclose the whole true ROC surface, from `confidence_region`.

    Attributes
    ----------
    margins : ndarray of shape (3,)
        How far the sample's surface is shifted, each way, along each true class fraction. A margin
        of 1 means that the data do not bound that fraction.
    %(margin_fields, record)s

    See Also
    --------
    ordinalstats.confidence_region : Make the region; it gives the formulas.
    ordinalstats.plot.region : Draw slices of it.

    Examples
    --------
    >>> import numpy as np
    >>> from ordinalstats import roc_surface
    >>> from ordinalstats import confidence_region
    >>> y = np.repeat([1, 2, 3], 200)
    >>> marker = np.random.default_rng(0).normal(1.5 * y)  # Simulated.
    >>> region = confidence_region(y, marker, method="finite-sample")
    >>> round(region.lower(0.5, 0.5), 3), round(region.upper(0.5, 0.5), 3)
    (0.577, 1.0)
    >>> region.contains(roc_surface([1, 2, 3], [0, 0, 0]))  # A useless marker.
    False
    >>> region.to_frame().query("alpha == 0.5 and gamma == 0.5").round(3)
         alpha  gamma  height    low  high
    220    0.5    0.5    0.89  0.577   1.0
    """

    @shared_docs
    def lower(self, alpha: ArrayLike, gamma: ArrayLike) -> Any:
        """Return the lower confidence limit of the middle class's true class fraction.

        This bounds `ROCSurface.height`, at all points at once.

        Parameters
        ----------
        %(outer_fractions)s

        Returns
        -------
        float or ndarray
            The limit at each point, from 0 to 1.

        Raises
        ------
        InputError
            If a fraction is not between 0 and 1, or the shapes do not broadcast.
        """
        return self._limit(alpha, gamma, -1)

    @shared_docs
    def upper(self, alpha: ArrayLike, gamma: ArrayLike) -> Any:
        """Return the upper confidence limit of the middle class's true class fraction.

        This bounds `ROCSurface.height`, at all points at once.

        Parameters
        ----------
        %(outer_fractions)s

        Returns
        -------
        float or ndarray
            The limit at each point, from 0 to 1.

        Raises
        ------
        InputError
            If a fraction is not between 0 and 1, or the shapes do not broadcast.
        """
        return self._limit(alpha, gamma, 1)

    @cached_property
    def volume(self) -> float:
        """The volume between the limits, good to four decimals; the unit cube has volume 1."""
        rates = (np.arange(_VOLUME_POINTS) + 0.5) / _VOLUME_POINTS
        volume = 0.0
        for side in (1, -1):
            first, last = (self._lost(k, rates, side) for k in (0, 2))
            room = 1 + side * self.margins[1] - first
            volume += side * (_mean_excess(room, last) - _mean_excess(room - 1, last))
        return float(volume)

    @shared_docs
    def contains(self, surface: ROCSurface) -> bool:
        """Tell whether a surface lies between the limits everywhere.

        It is checked on both sides of every corner of the surface and the limits, and on a fine
        grid.

        Parameters
        ----------
        %(other_surface)s

        Returns
        -------
        bool
            Whether the whole surface is inside the region.

        Raises
        ------
        %(other_surface_error)s
        """
        path, own = (comparable_path(s, self.surface.order) for s in (surface, self.surface))
        for side in (1, -1):
            gaps, lesser = [], []
            for k, tails in ((0, lower_tails), (2, upper_tails)):
                x, y = tails(list(path), k, 1)
                corners = np.append(x, tails(list(own), k, 1)[0] + side * self.margins[k])
                grid = np.linspace(0, 1, _SEARCH_POINTS + 1)
                rates = np.sort(np.r_[corners - 1e-12, corners + 1e-12, grid].clip(0, 1))
                theirs, limit = interpolate(x, y, rates), self._lost(k, rates, side)
                gaps.append(side * (limit - theirs))
                lesser.append(theirs if side > 0 else limit + self.margins[1] / 2)
            # A crossing counts only where the surface on top is above 0: for gamma up to a bound.
            n_above_zero = np.searchsorted(lesser[1], 1 - 1e-9 - lesser[0])
            worst = np.append(-np.inf, np.maximum.accumulate(gaps[1]))[n_above_zero]
            if (gaps[0] + worst).max() > self.margins[1] + 1e-9:
                return False
        return True

    def to_frame(self) -> "pd.DataFrame":
        """Return the surface's height and its confidence limits on a grid.

        Returns
        -------
        pandas.DataFrame
            The columns ``alpha`` and ``gamma`` are the true class fractions of the first and last
            classes, each at 0, 0.05, ..., 1. ``height`` is that of the middle class, and ``low``
            and ``high`` are its limits.
        """
        import pandas as pd

        rates = np.arange(21) / 20
        alpha, gamma = rates.repeat(len(rates)), np.tile(rates, len(rates))
        return pd.DataFrame(
            {
                "alpha": alpha,
                "gamma": gamma,
                "height": self.surface.height(alpha, gamma),
                "low": self.lower(alpha, gamma),
                "high": self.upper(alpha, gamma),
            }
        )

    def _title(self) -> str:
        return f"{_display.percent(self.confidence_level)} confidence region for the ROC surface"

    def _details(self) -> dict[str, object]:
        return {**super()._details(), "volume": _display.number(self.volume)}

    def _limit(self, alpha: ArrayLike, gamma: ArrayLike, side: int) -> Any:
        first, last = as_rate_pair(alpha, gamma)
        lost = self._lost(0, first, side) + self._lost(2, last, side)
        return unwrap(np.asarray(np.clip(1 + side * self.margins[1] - lost, 0, 1)))

    def _lost(self, outer: int, rates: Floats, side: int) -> Floats:
        """Return the share of the middle class given up for an outer class's shifted rates."""
        shifted, classes = np.asarray(rates - side * self.margins[outer]), np.eye(3)
        lost = self.surface._laws.mass_in_tail(
            classes[1], classes[outer], np.asarray(shifted.clip(0, 1)), upper=outer == 2
        )
        return np.where(shifted > 1, 1.0, lost)


@shared_docs
@takes_data
def confidence_region(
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
    confidence_level: float = 0.95,
    method: Method = "bootstrap",
    n_resamples: int = 999,
    rng: Seed = None,
    n_jobs: int | None = None,
) -> ConfidenceRegion:
    r"""Find a confidence region for the whole ROC surface of three classes.

    The limits hold at all points at once, so a point may be chosen after looking at them. The
    sample's surface is shifted along all three true class fractions, because it is too steep at its
    edges for a band of constant height. Ties are broken at random, in expectation.

    Parameters
    ----------
    y_true : array_like of shape (n,)
        The true class of each case. There must be three classes.
    %(y_score, data, order, direction, nan_policy, counts, sample_weight, cluster, strata)s
    %(confidence_level, margin_options, rng, n_jobs)s

    Returns
    -------
    ConfidenceRegion
        The margins, with methods that give the limits at any point.

    Raises
    ------
    %(sample_errors)s
    InputError
        If there are not three classes, the method does not take the sampling design, there are too
        few resamples for the level, or another argument cannot be used.

    Warns
    -----
    %(margin_warnings, reversed_warning)s

    See Also
    --------
    ordinalstats.curve_bands : Bands for the pairwise ROC curves of any number of classes.
    ordinalstats.operating_region : Limits at one set of thresholds stated in advance.
    ordinalstats.plot.region : Draw slices of the region.

    Notes
    -----
    The height of the sample's surface is :math:`\max\{0, 1 - L(\alpha) - U(\gamma)\}`
    (:claim:`CRV-P4`). Here :math:`L(\alpha)` is the proportion of the middle class that is lost in
    classifying a fraction :math:`\alpha` of the first class correctly, and :math:`U(\gamma)` is the
    same for the last class. Both are taken as 0 below 0, and as 1 above 1. With margins
    :math:`\varepsilon_k`, the upper and lower limits are

    .. math::

        1 - L(\alpha \mp \varepsilon_1) - U(\gamma \mp \varepsilon_3) \pm \varepsilon_2,

    cut off at 0 and 1.

    %(margin_formulas)s

    For a surface, the middle class's finite-sample margin is twice this, because its distribution
    function is read at two thresholds. For the same reason its default margin has the term in
    :math:`N_k` a second time, there with the effective number of cases that :math:`u_k` uses.

    References
    ----------
    %(clemencon2013, kish1965, massart1990)s

    Examples
    --------
    >>> import numpy as np
    >>> from ordinalstats import confidence_region
    >>> y = np.repeat([1, 2, 3], 100)
    >>> marker = np.random.default_rng(0).normal(1.5 * y)  # Simulated.
    >>> region = confidence_region(y, marker, rng=0)
    >>> region.margins.round(2)
    array([0.1, 0.1, 0.1])
    >>> [round(f(0.5, 0.5), 2) for f in (region.lower, region.surface.height, region.upper)]
    [0.59, 0.82, 1.0]
    """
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
    require_three_classes(sample.cases.order, "confidence_region", "Use curve_bands() instead.")
    return ConfidenceRegion(
        **find_margins(
            sample,
            SurfaceDistance,
            confidence_level=confidence_level,
            method=method,
            n_resamples=n_resamples,
            rng=rng,
            n_jobs=n_jobs,
            n_reads=np.array([1, 2, 1]),
        )
    )


def _mean_excess(values: Floats, rising: Floats) -> float:
    """Average max(value - r, 0) over all pairs."""
    n_below = np.searchsorted(rising, values)
    return float((n_below * values - np.append(0, rising.cumsum())[n_below]).mean() / len(rising))
