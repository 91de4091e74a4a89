"""An estimate with its standard error, intervals and tests."""

from dataclasses import dataclass
from functools import cached_property
from math import isclose, isinf, isnan
from typing import TYPE_CHECKING, Any, Literal, Self, get_args

import numpy as np

from ordinalstats import _display
from ordinalstats._docstrings import shared_docs
from ordinalstats._inputs import as_finite, check_choice, check_proportion
from ordinalstats._notes import Note, warn
from ordinalstats._results import Result
from ordinalstats._typing import Alternative, Direction, Seed
from ordinalstats.errors import DegenerateDataError, DegenerateDataWarning, InputError
from ordinalstats.estimates._linearised import Linearised
from ordinalstats.estimates._table import estimate_frame
from ordinalstats.estimates.limits._bootstrap import BOOTSTRAP_METHODS, bootstrap_limits
from ordinalstats.estimates.limits._default import Limits, critical_value, logit, pvalue_from
from ordinalstats.estimates.limits._standard import Intervals, why_methods_differ

if TYPE_CHECKING:
    import pandas as pd

IntervalMethod = Literal[
    "auto", "standard", "wald", "logit", "percentile", "bca", "studentized", "finite-sample"
]


@dataclass(frozen=True, kw_only=True, repr=False)
class Interval:
    """A two-sided confidence interval, as `Estimate.confidence_interval` returns it.

    Attributes
    ----------
    low : float
        The lower limit.
    high : float
        The upper limit.
    confidence_level : float
        The confidence level that was asked for.
    method : str
        The method that was used. It is "auto" if the one asked for could give no interval.

    See Also
    --------
    ordinalstats.Estimate.confidence_interval : The methods and their formulas.

    Examples
    --------
    >>> from ordinalstats import vus
    >>> result = vus([1, 1, 1, 2, 2, 2, 3, 3, 3], [1, 2, 5, 3, 4, 8, 6, 7, 9])
    >>> interval = result.confidence_interval(method="logit")
    >>> interval
    95% confidence interval 0.1259 to 0.9156 (logit)
    >>> round(interval.low, 4), round(interval.high, 4)
    (0.1259, 0.9156)
    """

    low: float
    high: float
    confidence_level: float
    method: str

    def __repr__(self) -> str:
        level = _display.percent(self.confidence_level)
        low, high = _display.number(self.low), _display.number(self.high)
        return f"{level} confidence interval {low} to {high} ({self.method})"


@shared_docs
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Estimate(Result):
    """A measure estimated from a sample, with its standard error, confidence intervals and tests.

    The VUS, an AUC, a sensitivity and the package's other estimates are all of this class, so they
    have the same methods, and can be passed to `compare_paired`, `compare_independent` and `pool`.

    Attributes
    ----------
    %(estimate_fields, record)s

    See Also
    --------
    ordinalstats.vus : Estimate the VUS, and from it the other measures of ranking.
    ordinalstats.compare_paired : Compare estimates from the same cases.
    ordinalstats.compare_independent : Compare estimates from separate samples.
    ordinalstats.pool : Combine estimates from multiply imputed data.

    Examples
    --------
    >>> from ordinalstats import vus
    >>> area = vus([0] * 20 + [1] * 20, [*range(20), *range(14, 34)]).auc(0, 1)
    >>> area
    AUC 0.9550 (chance 0.5000)
      classes           0 (n = 20) < 1 (n = 20)
      direction         increasing
      standard error    0.0270 (placement)
      95% CI            0.8436 to 0.9888 (auto)
      p against chance  <0.0001 (two-sided)
    >>> round(area.estimate, 4), round(area.standard_error, 4)
    (0.955, 0.027)
    """

    estimate: float
    standard_error: float | None
    variance: str
    chance: float
    direction: Direction
    _fit: Linearised

    @classmethod
    def _of(cls, fit: Linearised, **fields: Any) -> Self:
        """Make the result, given `variance`, `direction` and the fields of every `Result`."""
        error = None if fit.obstacle else fit.standard_error
        return cls(estimate=fit.value, standard_error=error, chance=fit.chance, _fit=fit, **fields)

    @property
    def measure(self) -> str:
        """The name of what was estimated, such as "VUS" or "AUC"."""
        return self._fit.name

    @cached_property
    def pvalue(self) -> float | None:
        """The two-sided p-value against ``chance``; None without that or a standard error."""
        if self.standard_error is None or isnan(self.chance):
            return None
        return self.pvalue_against(self.chance)

    @shared_docs
    def pvalue_against(
        self, null: float, *, alternative: Alternative = "two-sided", method: Intervals = "auto"
    ) -> float:
        r"""Test the hypothesis that the measure has a given true value.

        Parameters
        ----------
        null : float
            The value under the null hypothesis.
        %(alternative)s
        method : {"auto", "standard"}, default "auto"
            The interval of `Estimate.confidence_interval` that the test inverts.

        Returns
        -------
        float
            The p-value.

        Raises
        ------
        DegenerateDataError
            If there is no standard error, as when a class has one case.
        InputError
            If ``null`` is not one finite number in the measure's range, or ``alternative`` is
            unknown.

        Warns
        -----
        DegenerateDataWarning
            If the standard interval would have no width. The "auto" one is inverted instead.

        Notes
        -----
        The test inverts the confidence interval of the same method, so the two never disagree. Let
        :math:`z` be the standard normal quantile at which a limit of that interval just reaches
        ``null``, taken as negative if the estimate is below ``null``. With :math:`\Phi` the
        standard normal distribution function, the p-value is :math:`2 \Phi(-|z|)` for "two-sided",
        :math:`\Phi(-z)` for "greater" and :math:`\Phi(z)` for "less".

        Far tails are approximate. The search stops at :math:`|z| = 20`, a p-value of about
        :math:`10^{-88}`.

        Examples
        --------
        Is the AUC above 0.7?

        >>> from ordinalstats import vus
        >>> result = vus([0] * 20 + [1] * 20, [*range(20), *range(14, 34)])
        >>> round(result.pvalue_against(0.7, alternative="greater"), 4)
        0.0004
        """
        check_choice("alternative", alternative, get_args(Alternative))
        check_choice("method", method, get_args(Intervals))
        self._require_standard_error()
        if method == "standard" and not self._fit.standard_limits:
            _warn_of_replacement(method)
        least, maximum = self._fit.minimum, self._fit.maximum
        number, most = as_finite("null", null), max(maximum, 1)
        if number.ndim or not least <= number <= most:
            raise InputError(
                f"null must be one number, and lie between {least:g} and {most:g}; not {null!r}."
            )
        value = float(number)
        if maximum < 1 and isclose(value, maximum, rel_tol=1e-14):  # As 0.49 is to 0.7 * 0.7.
            value = maximum
        deviate = self._fit.limits_by(method).deviate(value)
        return pvalue_from(deviate, alternative)

    @shared_docs
    def pvalue_within(self, low: float, high: float, *, method: Intervals = "auto") -> float:
        r"""Test for equivalence: seek evidence that the true value lies between two margins.

        Parameters
        ----------
        low : float
            The lower margin, set before the data were seen.
        high : float
            The upper margin.
        method : {"auto", "standard"}, default "auto"
            The interval of `Estimate.confidence_interval` that the tests invert.

        Returns
        -------
        float
            The p-value against the hypothesis that the true value is outside the margins.

        Raises
        ------
        DegenerateDataError
            If there is no standard error.
        InputError
            If a margin is out of the measure's range, or ``low`` is not below ``high``.

        Notes
        -----
        This is the greater p-value of two one-sided tests by `Estimate.pvalue_against`. It is below
        :math:`\alpha` just when the :math:`1 - 2\alpha` interval lies between the margins.

        References
        ----------
        %(schuirmann1987)s

        Examples
        --------
        >>> import numpy as np
        >>> from ordinalstats import compare
        >>> rng, y = np.random.default_rng(0), np.repeat([0, 1], 400)
        >>> a = rng.normal(y)
        >>> gap = compare(y, {"a": a, "b": rng.normal(a, 0.3)}).difference("b", "a")
        >>> round(gap.pvalue_within(-0.02, 0.02), 3)
        0.002
        """
        if as_finite("The margins", [low, high]).shape != (2,) or low >= high:
            raise InputError(f"The lower margin must be below the upper, not {low!r} and {high!r}.")
        above = self.pvalue_against(low, alternative="greater", method=method)
        below = self.pvalue_against(high, alternative="less", method=method)
        return max(above, below)

    @shared_docs
    def confidence_interval(
        self,
        confidence_level: float = 0.95,
        *,
        method: IntervalMethod = "auto",
        n_resamples: int = 1999,
        rng: Seed = None,
        n_jobs: int | None = None,
    ) -> Interval:
        r"""Return a two-sided confidence interval.

        Parameters
        ----------
        %(confidence_level)s
        method : str, default "auto"
            One of these; the formulas are in the notes.

            - "auto" is built to keep its coverage in small samples and near the ends of the range,
              and never has zero width.
            - "standard" is the published method for this kind of estimate, which a reader can
              look up. It is narrower than "auto" in small samples, and covers less often there.
            - "wald" and "logit" are the textbook intervals from ``standard_error``.
            - "percentile", "bca" and "studentized" are bootstrap intervals.
            - "finite-sample" is wide, but holds for every distribution and sample size. It is for
              `vus` and the measures that follow from it, on independent cases of equal weight.
        %(n_resamples, rng, n_jobs)s

        Returns
        -------
        Interval
            The limits, which lie within the measure's range.

        Raises
        ------
        DegenerateDataError
            If the method needs a standard error and there is none, as when a class has one case, or
            if too few clusters hold each class for resampling.
        InputError
            If the method is not available for this estimate or design, if ``n_resamples`` is too
            small for the level, or if another argument is out of range.

        Warns
        -----
        DegenerateDataWarning
            If the interval asked for would have no width, as under perfect separation, or would be
            undefined. The "auto" interval is returned instead.

        Notes
        -----
        Let :math:`\hat\theta` be the estimate, :math:`s` its standard error, :math:`1 - \alpha` the
        level, and :math:`z` the :math:`1 - \alpha/2` quantile of the standard normal distribution
        :math:`\Phi`. The formulas are for a measure between 0 and 1; other ranges are rescaled.

        **"wald"** is :math:`\hat\theta \pm z s`, cut to the range. **"logit"** transforms back the
        limits :math:`\mathrm{logit}\,\hat\theta \pm z \sigma`, where
        :math:`\sigma = s / \{\hat\theta (1 - \hat\theta)\}`.

        **"standard"** is "logit" for a measure of ranking, Wilson's interval for a proportion of
        independent cases, limits for the logarithm for a ratio, and "wald" for the rest. With
        weights, clusters or strata, a proportion has logit limits too, and Student's quantile on
        the number of units less the number of strata takes the place of :math:`z`.
        :doc:`/studies/standard-methods` has the sources.

        **"auto"** is this package's own method. For a VUS it is

        .. math::

            \bigl[\min(L_W, L_J, L_U),\; \max(U_W, U_J, U_P, U_U)\bigr].

        - :math:`L_W, U_W` are Wilson's limits and :math:`L_J, U_J` are Jeffreys' limits for a
          proportion :math:`\hat\theta` of :math:`m = z^2 \hat\theta (1 - \hat\theta) / (t s)^2`
          trials. Here :math:`t` is Student's quantile on the Welch-Satterthwaite degrees of
          freedom. Where the placements are more skewed than a proportion, Wilson's limits count
          fewer trials.
        - :math:`\mathrm{logit}\,U_P = \mathrm{logit}\,\hat\theta + t \sigma + b`, for three or more
          classes. With more than five, :math:`b = \max(\tfrac12 - \hat\theta, 0) \, \sigma^2`, and
          otherwise :math:`b = 0`.
        - :math:`L_U = \hat\theta - \max_k u_k \hat\theta` and
          :math:`U_U = \hat\theta + \max_k u_k (M_k - \hat\theta)` allow for cases that the sample
          missed. For a class of :math:`n_k` cases, :math:`u_k` is the :math:`1 - \alpha/2` quantile
          of :math:`\mathrm{Beta}(\tfrac12, n_k + \tfrac12)`. :math:`M_k` is the largest VUS that is
          found with one case standing for the class, but at least the chance level. It is 1 if
          there are two classes. If :math:`s = 0`, it is the most that the other classes allow.

        If :math:`s = 0`, only :math:`L_U` and :math:`U_U` are used. Weights, clusters and strata
        change :math:`s`, :math:`t` and :math:`n_k`, and other measures have their own variants.
        :doc:`/studies/default-interval` has the method in full.

        **The bootstrap** redraws cases within their classes, or whole clusters, or units within
        their strata. Let :math:`q_p` be the :math:`(B + 1) p`-th smallest of :math:`B` resampled
        values, interpolated. "percentile" runs from :math:`q_{\alpha/2}` to
        :math:`q_{1 - \alpha/2}` of the resampled estimates :math:`\hat\theta^*`. "bca" replaces
        each of these two levels :math:`p` by

        .. math::

            \Phi\Bigl(z_0 + \frac{z_0 + \Phi^{-1}(p)}{1 - a \{z_0 + \Phi^{-1}(p)\}}\Bigr).

        Here :math:`\Phi(z_0)` is the proportion of resamples below :math:`\hat\theta`, with ties
        counting one half. The acceleration :math:`a` is a sixth of the skewness of the linearised
        estimate, so no jackknife is run. "studentized" runs from
        :math:`\hat\theta - s \, q_{1 - \alpha/2}` to :math:`\hat\theta - s \, q_{\alpha/2}`, with
        the quantiles of :math:`(\hat\theta^* - \hat\theta) / s^*` and each resample's own standard
        error :math:`s^*`.

        **"finite-sample"** inverts Hoeffding's inequality for U-statistics. With :math:`n` cases in
        the smallest class, it holds every :math:`\theta` for which

        .. math::

            \hat\theta \log \frac{\hat\theta}{\theta}
            + (1 - \hat\theta) \log \frac{1 - \hat\theta}{1 - \theta}
            \le \frac{\log(2 / \alpha)}{n}.

        A partial measure is no U-statistic. Its limits are
        :math:`\hat\theta \pm \sum_k c_k \sqrt{\log(2K / \alpha) / (2 n_k)}`, from the
        Dvoretzky-Kiefer-Wolfowitz inequality and Hoeffding's. For an outer class, :math:`c_k` is 1
        minus the floor of the other outer class. For a middle class it is the product of those two.
        A ceiling takes the place of the 1.

        References
        ----------
        %(wilson1927, brown2001, satterthwaite1946, efron1993, hoeffding1963, massart1990)s

        Examples
        --------
        >>> from ordinalstats import vus
        >>> result = vus([0] * 20 + [1] * 20, [*range(20), *range(14, 34)])
        >>> result.confidence_interval()
        95% confidence interval 0.8436 to 0.9888 (auto)
        >>> result.confidence_interval(method="wald")
        95% confidence interval 0.9021 to 1.0000 (wald)
        >>> result.confidence_interval(0.9, method="finite-sample")
        90% confidence interval 0.7535 to 0.9994 (finite-sample)
        """
        level = check_proportion("confidence_level", confidence_level)
        check_choice("method", method, get_args(IntervalMethod))
        options = {"n_resamples": n_resamples, "rng": rng, "n_jobs": n_jobs}
        limits = self._find_limits(method, level, options)
        if limits is None:
            _warn_of_replacement(method)
            return self.confidence_interval(level)
        low, high = map(float, limits)
        name = self._fit.method if method == "auto" else method
        return Interval(low=low, high=high, confidence_level=level, method=name)

    def to_frame(self) -> "pd.DataFrame":
        """Return the estimate as one row of a table.

        Returns
        -------
        pandas.DataFrame
            The columns measure, estimate, standard_error, low and high (the default 95% confidence
            interval), chance and pvalue. What the data cannot support is NaN.

        Examples
        --------
        >>> from ordinalstats import vus
        >>> vus([0] * 20 + [1] * 20, [*range(20), *range(14, 34)]).to_frame().round(3)
          measure  estimate  standard_error    low   high  chance  pvalue
        0     VUS     0.955           0.027  0.844  0.989     0.5     0.0
        """
        frame = estimate_frame([self._fit], None, 0.95)
        frame.insert(0, "measure", self.measure)
        figures = {"standard_error": self.standard_error, "chance": self.chance}
        figures["pvalue"] = self.pvalue
        return frame.assign(**{k: np.nan if x is None else x for k, x in figures.items()})

    def _find_limits(self, method: str, level: float, options: dict[str, Any]) -> Limits | None:
        fit, tail, z = self._fit, (1 - level) / 2, critical_value(level)
        if method == "finite-sample":
            return fit.finite_sample_limits(tail)
        if method == "standard" and fit.standard_limits:
            return fit.standard_limits(z)
        if method == "auto" and fit.own_limits:  # Those of a share hold even for a single case.
            return fit.own_limits(z)
        error = self._require_standard_error()
        if method == "auto":
            return fit.default_limits(z)
        if fit.is_degenerate or method == "standard":
            return None
        if method in BOOTSTRAP_METHODS:
            return bootstrap_limits(fit, method, tail, **options)
        span = fit.maximum - fit.minimum
        if method == "wald":
            low = max(fit.value - z * error, fit.minimum)
            high = min(fit.value + z * error, fit.maximum)
        elif isinf(span):
            raise InputError(f'{fit.name} is unbounded, and has no log-odds. Use method="auto".')
        else:
            shares = logit((fit.value - fit.minimum) / span, z * error / span)
            low, high = (fit.minimum + span * share for share in shares)
        return (low, high) if low < high else None

    def _title(self) -> str:
        has_none = isnan(self.chance) or self._fit.is_difference
        chance = "" if has_none else f" (chance {_display.number(self.chance)})"
        name = (
            self.measure
            if self._fit.is_difference
            else _display.measure_name(self.order, self.measure)
        )
        return f"{name} {_display.number(self.estimate)}{chance}"

    def _details(self) -> dict[str, object]:
        details: dict[str, object] = (
            {} if self._fit.is_difference else {"direction": self.direction}
        )
        if self.standard_error is not None:
            interval, number = self.confidence_interval(), _display.number
            details["standard error"] = f"{number(self.standard_error)} ({self.variance})"
            limits = f"{number(interval.low)} to {number(interval.high)}"
            details["95% CI"] = f"{limits} ({interval.method})"
            if self.chance > 0 or self._fit.is_difference:
                null = "0" if self._fit.is_difference else "chance"
                details[f"p against {null}"] = f"{_display.pvalue(self.pvalue)} (two-sided)"
                details |= self._standard_if_it_differs()
        return {**details, **self._fit.description}

    def _standard_if_it_differs(self) -> dict[str, object]:
        """Show the standard method too, where it decides the test at 5% the other way."""
        if not (standard := self._fit.standard_limits) or self.pvalue is None:
            return {}
        pvalue = pvalue_from(standard.deviate(self.chance), "two-sided")
        if (pvalue < 0.05) == (self.pvalue < 0.05):
            return {}
        low, high = map(_display.number, standard(critical_value(0.95)))
        return {
            "standard method": f"{low} to {high}, p {_display.pvalue(pvalue)} ({standard.name})",
            "why they differ": why_methods_differ(is_default_wider=pvalue < self.pvalue),
        }

    def _require_standard_error(self) -> float:
        if self._fit.obstacle:
            raise self._fit.obstacle.as_exception(DegenerateDataError)
        assert self.standard_error is not None
        return self.standard_error


def _warn_of_replacement(method: str) -> None:
    finding = (
        f'The data vary too little: a "{method}" interval would have no width, or be undefined. '
        'The "auto" interval is given instead.'
    )
    warn(Note("interval_replaced", finding, DegenerateDataWarning))
