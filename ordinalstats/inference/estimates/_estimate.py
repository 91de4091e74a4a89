"""An estimate with its standard error, intervals and tests."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_args

from ordinalstats import _display
from ordinalstats._inputs import check_choice, check_proportion
from ordinalstats._typing import Seed
from ordinalstats.errors import DegenerateDataError, DegenerateDataWarning
from ordinalstats.inference.estimates import _limits
from ordinalstats.inference.estimates._base_estimate import BaseEstimate
from ordinalstats.inference.estimates._bootstrap_limits import BOOTSTRAP_METHODS, bootstrap_limits
from ordinalstats.inference.ranks._finite_sample import finite_sample_limits
from ordinalstats.inference.ranks._linearised import Linearised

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
class Estimate(BaseEstimate):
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

    standard_error: float | None
    variance: str
    _fit: Linearised

    @property
    def measure(self) -> str:
        """What was estimated."""
        return self._fit.statistic.name

    @cached_property
    def pvalue(self) -> float | None:
        """The two-sided p-value against `chance`; None where there is no standard error."""
        return None if self.standard_error is None else self.pvalue_against(self.chance)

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
        options = {"n_resamples": n_resamples, "rng": rng, "n_jobs": n_jobs}
        limits = self._find_limits(method, level, options)
        if limits is None:
            _display.warn(
                f'The data vary too little: a "{method}" interval would have no width, or be '
                'undefined. The "auto" interval is given instead.',
                DegenerateDataWarning,
            )
            return self.confidence_interval(level)
        return Interval(low=limits[0], high=limits[1], confidence_level=level, method=method)

    def _find_limits(
        self, method: str, level: float, options: dict[str, Any]
    ) -> _limits.Limits | None:
        tail, z = (1 - level) / 2, _limits.critical_value(level)
        if method == "finite-sample":
            return finite_sample_limits(self._fit, tail)
        if method == "auto":
            return self._auto_limits(z)
        error, maximum = self._require_standard_error(), self._fit.statistic.maximum
        if error == 0 or not 0 < self.estimate < maximum:
            return None
        if method in BOOTSTRAP_METHODS:
            return bootstrap_limits(self._fit, method, tail, **options)
        formula = _limits.wald if method == "wald" else _limits.logit
        low, high = formula(self.estimate / maximum, z * error / maximum)
        return (low * maximum, high * maximum) if low < high else None

    @cached_property
    def _auto(self) -> _limits.AutoLimits:
        self._require_standard_error()
        return _limits.AutoLimits.of(self._fit)

    def _auto_limits(self, z: float) -> _limits.Limits:
        (low, high), maximum = self._auto(z), self._fit.statistic.maximum
        return low * maximum, high * maximum

    def _details(self) -> dict[str, object]:
        error, design = self.standard_error, self._fit.marker.design
        fields = {} if error is None else self._uncertainty(error, self.variance, self.pvalue)
        if design.weights is not None:
            fields["weights"] = "sampling weights"
        if design.n_clusters:
            fields["clusters"] = design.n_clusters
        return fields

    def _require_standard_error(self) -> float:
        if self.standard_error is None:
            raise DegenerateDataError(self.notes[0])
        return self.standard_error
