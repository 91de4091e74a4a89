"""A volume under the fitted surface, with its intervals and tests."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

from scipy import special

from ordinalstats import _display
from ordinalstats._inputs import check_choice, check_proportion
from ordinalstats._typing import Floats
from ordinalstats.errors import DegenerateDataWarning
from ordinalstats.inference._api import BaseEstimate, Interval, _limits
from ordinalstats.trinormal._moments import Moments
from ordinalstats.trinormal._volume import normal_density

Method = Literal["auto", "wald"]
Functional = Callable[[Floats], tuple[float, Floats]]
_RESOLUTION = 1e-12


def probit_limits(share: float, error: float, freedom: float, z: float) -> _limits.Limits:
    """Return Student limits on the probit scale, where a normal model's VUS is nearly linear."""
    centre = special.ndtri(share)
    reach = _limits.student_quantile(z, freedom) * error / normal_density(centre)
    return float(special.ndtr(centre - reach)), float(special.ndtr(centre + reach))


@dataclass(frozen=True, kw_only=True)
class ProbitLimits:
    """The default interval, for a volume as a share of its maximum."""

    share: float
    error: float
    freedom: float
    smallest_class: float
    maximum: float
    is_extreme: bool

    @classmethod
    def of(
        cls, moments: Moments, volume: Functional, maximum: float, chance: float
    ) -> "ProbitLimits":
        """Describe a volume at the unbiased variances, whatever the fit's ``ddof``."""
        moments = moments.unbiased
        value, gradient = volume(moments.parameters)
        share = min(value / maximum, 1.0)
        return cls(
            share=share,
            error=moments.standard_error(gradient) / maximum,
            freedom=moments.degrees_of_freedom(gradient),
            smallest_class=moments.sizes.min(),
            maximum=maximum,
            is_extreme=not _RESOLUTION * (chance or _RESOLUTION) < share < 1 - _RESOLUTION,
        )

    def __call__(self, z: float) -> _limits.Limits:
        """Return the limits whose tails are those of the normal quantile z."""
        if not self.is_extreme:
            return probit_limits(self.share, self.error, self.freedom, z)
        # The exact binomial limit for as many successes as there are disjoint tuples of cases.
        bound = float(special.ndtr(-z) ** (1 / self.smallest_class))
        return (bound, 1.0) if self.share > 0.5 else (0.0, 1 - bound)

    @property
    def notes(self) -> list[str]:
        """Explain an estimate at the end of its range."""
        note = (
            "The fitted volume is at the very end of its range, so its standard error is about 0 "
            'and understates the uncertainty. The "auto" interval is a binomial bound instead.'
        )
        return [note] * self.is_extreme


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Estimate(BaseEstimate):
    """A VUS or partial VUS under the normal model.

    Attributes
    ----------
    estimate, standard_error : float
        The standard error is by the delta method, and includes an estimated Box-Cox power.
    chance : float
        The value for a useless score.
    order, direction, class_counts, n_dropped, notes
        As in `ordinalstats.Estimate`.

    Examples
    --------
    >>> from ordinalstats import trinormal
    >>> result = trinormal.fit([1, 1, 1, 2, 2, 2, 3, 3, 3], [1, 2, 5, 3, 4, 8, 6, 7, 9])
    >>> round(result.partial_vus(0.5, 0.5).chance, 4)
    0.0
    """

    standard_error: float
    _name: str
    _auto: ProbitLimits

    @property
    def measure(self) -> str:
        """What was estimated."""
        return self._name

    @property
    def pvalue(self) -> float:
        """The two-sided p-value against `chance`."""
        return self.pvalue_against(self.chance)

    def confidence_interval(
        self, confidence_level: float = 0.95, *, method: Method = "auto"
    ) -> Interval:
        """Return a two-sided confidence interval.

        Parameters
        ----------
        confidence_level : float
            Strictly between 0 and 1.
        method : {"auto", "wald"}
            "auto" is a Student interval on the probit scale, with divisors n - 1 whatever
            ``ddof`` is. "wald" is the estimate -/+ z standard errors, kept within the possible
            values; it covers too rarely for good markers in small samples.

        Returns
        -------
        Interval

        Examples
        --------
        >>> from ordinalstats import trinormal
        >>> trinormal.fit([0] * 20 + [1] * 20, [*range(20), *range(15, 35)]).confidence_interval()
        95% interval 0.88... to 0.99... (auto)
        """
        level = check_proportion("confidence_level", confidence_level)
        check_choice("method", method, get_args(Method))
        z, maximum = _limits.critical_value(level), self._auto.maximum
        low, high = _limits.wald(self.estimate / maximum, z * self.standard_error / maximum)
        if method == "wald" and (self._auto.is_extreme or low >= high):
            _display.warn(
                'The standard error is about 0, so a "wald" interval would have no width. '
                'The "auto" interval is given instead.',
                DegenerateDataWarning,
            )
            method = "auto"
        low, high = self._auto_limits(z) if method == "auto" else (low * maximum, high * maximum)
        return Interval(low=low, high=high, confidence_level=level, method=method)

    def _auto_limits(self, z: float) -> _limits.Limits:
        low, high = self._auto(z)
        return low * self._auto.maximum, high * self._auto.maximum

    def _details(self) -> dict[str, object]:
        pvalue = self.pvalue if self.chance else None
        return self._uncertainty(self.standard_error, "delta method", pvalue)
