"""An estimate with its standard error, intervals and tests."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_args

from scipy import special

from ordinalstats import _display
from ordinalstats._inputs.options import as_rate, check_choice, check_proportion
from ordinalstats._typing import Alternative, Direction, Seed
from ordinalstats.errors import DegenerateDataError, DegenerateDataWarning
from ordinalstats.inference import _limits
from ordinalstats.inference._bootstrap_limits import BOOTSTRAP_METHODS, bootstrap_limits
from ordinalstats.inference._finite_sample import finite_sample_limits
from ordinalstats.inference._marker import Linearised

IntervalMethod = Literal[
    "auto", "wald", "logit", "percentile", "bca", "studentized", "finite-sample"
]


@dataclass(frozen=True, kw_only=True, repr=False)
class Interval:
    """A confidence interval.

    Attributes
    ----------
    low, high : float
        The limits.
    confidence_level : float
        The coverage asked for.
    method : str
        The method that was used.

    Examples
    --------
    >>> from ordinalstats import vus
    >>> result = vus([1, 1, 1, 2, 2, 2, 3, 3, 3], [1, 2, 5, 3, 4, 8, 6, 7, 9])
    >>> result.confidence_interval(method="logit")
    95% interval 0.1259 to 0.9156 (logit)
    """

    low: float
    high: float
    confidence_level: float
    method: str

    def __repr__(self) -> str:
        level = _display.percent(self.confidence_level)
        low, high = _display.number(self.low), _display.number(self.high)
        return f"{level} interval {low} to {high} ({self.method})"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Estimate:
    """A measure of ranking estimated from a sample, as `vus` returns it.

    Attributes
    ----------
    estimate : float
        The value in the sample.
    standard_error : float or None
        None if a class has one case, or one cluster; `notes` says which.
    variance : str
        How the standard error was found: "placement" or "unbiased".
    chance : float
        The value for a useless score.
    order : tuple
        The classes from lowest to highest.
    direction : str
        As declared.
    class_counts : mapping
        The cases used in each class.
    n_dropped : int
        Cases left out for missing values.
    notes : tuple of str
        Cautions, which are printed too.

    Examples
    --------
    >>> from ordinalstats import vus
    >>> result = vus([1, 1, 1, 2, 2, 2, 3, 3, 3], [1, 2, 5, 3, 4, 8, 6, 7, 9])
    >>> round(result.estimate, 4), round(result.standard_error, 4)
    (0.5556, 0.2722)
    """

    estimate: float
    standard_error: float | None
    variance: str
    chance: float
    order: tuple[Hashable, ...]
    direction: Direction
    class_counts: Mapping[Hashable, int]
    n_dropped: int
    notes: tuple[str, ...]
    _fit: Linearised

    @property
    def measure(self) -> str:
        """What was estimated."""
        return self._fit.statistic.name

    @cached_property
    def pvalue(self) -> float | None:
        """The two-sided p-value against `chance`; None where there is no standard error."""
        return None if self.standard_error is None else self.pvalue_against(self.chance)

    def pvalue_against(self, null: float, *, alternative: Alternative = "two-sided") -> float:
        """Test a value, by finding the level at which the "auto" interval excludes it.

        The test and that interval therefore never disagree.

        Parameters
        ----------
        null : float
            The value under the null hypothesis.
        alternative : {"two-sided", "greater", "less"}
            "greater" seeks evidence that the truth is above ``null``.

        Returns
        -------
        float

        Examples
        --------
        >>> from ordinalstats import vus
        >>> result = vus([0] * 20 + [1] * 20, [*range(20), *range(15, 35)])
        >>> result.pvalue_against(0.7, alternative="greater") < 0.01
        True
        """
        check_choice("alternative", alternative, get_args(Alternative))
        self._require_standard_error()
        share = as_rate("null", null) / self._fit.statistic.maximum
        return _limits.invert(_limits.AutoLimits.of(self._fit), share, alternative)

    def confidence_interval(
        self,
        confidence_level: float = 0.95,
        *,
        method: IntervalMethod = "auto",
        n_resamples: int = 1999,
        rng: Seed = None,
        n_jobs: int | None = None,
    ) -> Interval:
        """Return a two-sided confidence interval.

        Parameters
        ----------
        confidence_level : float
            Strictly between 0 and 1.
        method : str
            "auto" keeps its coverage in small samples and near 1, and never has zero width.
            "wald" and "logit" are the textbook intervals from `standard_error`. "percentile",
            "bca" and "studentized" resample within classes, or by cluster. Where one of these
            would have no width it gives way to "auto", with a warning. "finite-sample" is wide,
            but proved for every distribution and sample size; it takes no weights or clusters.
        n_resamples : int
            For the bootstrap methods.
        rng : int or numpy.random.Generator, optional
            For the bootstrap methods.
        n_jobs : int, optional
            Workers, as in joblib. The result does not depend on it.

        Returns
        -------
        Interval

        Examples
        --------
        >>> from ordinalstats import vus
        >>> vus([0] * 20 + [1] * 20, [*range(20), *range(15, 35)]).confidence_interval()
        95% interval 0.8558 to 0.9934 (auto)
        """
        level = check_proportion("confidence_level", confidence_level)
        check_choice("method", method, get_args(IntervalMethod))
        tail, options = (1 - level) / 2, {"n_resamples": n_resamples, "rng": rng, "n_jobs": n_jobs}
        limits = self._find_limits(method, tail, options)
        if limits is None:
            _display.warn(
                f'The data vary too little: a "{method}" interval would have no width, or be '
                'undefined. The "auto" interval is given instead.',
                DegenerateDataWarning,
            )
            return self.confidence_interval(level)
        return Interval(low=limits[0], high=limits[1], confidence_level=level, method=method)

    def _find_limits(
        self, method: str, tail: float, options: dict[str, Any]
    ) -> _limits.Limits | None:
        if method == "finite-sample":
            return finite_sample_limits(self._fit, tail)
        error, maximum = self._require_standard_error(), self._fit.statistic.maximum
        z = float(-special.ndtri(tail))
        if method == "auto":
            low, high = _limits.AutoLimits.of(self._fit)(z)
        elif error == 0 or not 0 < self.estimate < maximum:
            return None
        elif method in BOOTSTRAP_METHODS:
            return bootstrap_limits(self._fit, method, tail, **options)
        else:
            formula = _limits.wald if method == "wald" else _limits.logit
            low, high = formula(self.estimate / maximum, z * error / maximum)
        return low * maximum, high * maximum

    def __repr__(self) -> str:
        number = _display.number
        fields: dict[str, object] = {
            "classes": _display.counted_chain(self.class_counts),
            "direction": self.direction,
        }
        if self.standard_error is not None:
            interval = self.confidence_interval()
            fields["standard error"] = f"{number(self.standard_error)} ({self.variance})"
            fields["95% interval"] = f"{number(interval.low)} to {number(interval.high)} (auto)"
            fields["p against chance"] = f"{_display.pvalue(self.pvalue)} (two-sided)"
        design = self._fit.study.design
        if design.weights is not None:
            fields["weights"] = "sampling weights"
        if design.n_clusters:
            fields["clusters"] = design.n_clusters
        if self.n_dropped:
            fields["cases dropped"] = self.n_dropped
        title = f"{self.measure} {number(self.estimate)} (chance {number(self.chance)})"
        return _display.report(title, fields, self.notes)

    def _require_standard_error(self) -> float:
        if self.standard_error is None:
            raise DegenerateDataError(self.notes[0])
        return self.standard_error
