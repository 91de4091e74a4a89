"""A volume under the fitted surface."""

from dataclasses import dataclass
from typing import Literal

from ordinalstats.inference import _api as inference
from ordinalstats.trinormal._linearised import NormalVolume

Method = Literal["auto", "wald"]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Estimate(inference.Estimate):
    """A VUS or partial VUS under the normal model.

    It has the intervals and tests of every `ordinalstats.Estimate`, but for those that resample.
    Its "auto" interval is Student's on the probit scale, with divisors n - 1 whatever ``ddof`` is.
    "wald" covers too rarely for good markers in small samples.

    Attributes
    ----------
    estimate, standard_error : float
        The standard error is by the delta method, and includes an estimated Box-Cox power.
    chance : float
        The value for a useless score.
    order, direction, class_counts, n_dropped, dropped_by_class, notes
        As in `ordinalstats.Estimate`.

    Examples
    --------
    >>> from ordinalstats import trinormal
    >>> result = trinormal.fit([1, 1, 1, 2, 2, 2, 3, 3, 3], [1, 2, 5, 3, 4, 8, 6, 7, 9])
    >>> round(result.partial_vus(0.5, 0.5).chance, 4)
    0.0
    """

    standard_error: float
    _fit: NormalVolume
