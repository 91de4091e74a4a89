"""Questions about a future study, in both directions: from sizes, and to sizes."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from math import ceil
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, special

from ordinalstats import _display
from ordinalstats._inputs import as_finite, check_choice, check_proportion, preview
from ordinalstats._notes import Note, Notes, records
from ordinalstats._results import Result
from ordinalstats._typing import Alternative, Floats
from ordinalstats.errors import InputError
from ordinalstats.planning._docstrings import shared_docs
from ordinalstats.planning._forecasts import Forecast

if TYPE_CHECKING:
    import pandas as pd

_SMALLEST_CLASS = 2
_LARGEST_CLASS = 1e9
_SMALL_CLASS = 10
_LOOK_AHEAD = 2000


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SampleSize(Result):
    """The class sizes that meet a goal for an interval's width or a test's power.

    Attributes
    ----------
    class_counts : mapping
        The number of cases needed in each class, rounded up; lowest class first.
    unrounded : ndarray of shape (K,)
        The same sizes before rounding.
    goal : str
        The goal, in words.
    achieved : float
        The width or power predicted at ``class_counts``.
    recruits : int or None
        For `planning.from_accuracy` with a prevalence: how many people to enrol so that the
        expected number in the class is the number needed. Otherwise None.
    order : tuple
        The classes from lowest to highest.
    n_dropped, dropped_by_class : int and mapping
        Always 0 and empty, as no data were read.
    notes : tuple of str
        Cautions, which are printed with the result. One says if a class has fewer than 10 cases, as
        an approximate prediction is then rough.

    See Also
    --------
    ordinalstats.planning.Plan.size_for_width : Find the sizes for a width.
    ordinalstats.planning.Plan.size_for_power : Find the sizes for a power.

    Examples
    --------
    >>> from ordinalstats import planning
    >>> needed = planning.from_normal([0, 1, 2], 1).size_for_width(0.2)
    >>> needed.total, round(needed.achieved, 3)
    (126, 0.198)
    >>> needed.to_frame().round(1)
       class   n  unrounded
    0      1  42       41.3
    1      2  42       41.3
    2      3  42       41.3
    """

    unrounded: Floats
    goal: str
    achieved: float
    recruits: int | None = None

    @property
    def total(self) -> int:
        """The number of cases needed in all classes together."""
        return sum(self.class_counts.values())

    def to_frame(self) -> "pd.DataFrame":
        """Return the class sizes as a table.

        Returns
        -------
        pandas.DataFrame
            A row for each class, with the columns ``class``, ``n`` and ``unrounded``.
        """
        import pandas as pd

        sizes = list(self.class_counts.values())
        return pd.DataFrame({"class": self.order, "n": sizes, "unrounded": self.unrounded})

    def _title(self) -> str:
        return f"Sample size {self.total}"

    def _details(self) -> dict[str, object]:
        recruits = {"people to enrol": self.recruits} if self.recruits else {}
        predicted = _display.numbers_apart([self.achieved, 1])[0]
        return {"goal": self.goal, "predicted": predicted, **recruits}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Plan(Result):
    """What is assumed of a future study, with methods for sample sizes, widths and power.

    Class sizes count as fixed by the design, and the assumptions as true.

    Attributes
    ----------
    quantity : str
        What will be estimated.
    method : str
        The confidence interval that is planned for. The test is the one that goes with it.
    null : float or None
        The value tested by default: the chance level for a VUS, 0 for a difference, and None for
        other quantities.
    design_effect : float
        The factor by which clusters or weights multiply the variance; 1 unless it was set.
    order : tuple
        The classes from lowest to highest.
    class_counts : mapping or None
        The number of cases in each class of the pilot study; None without one.
    n_dropped : int
        The number of the pilot's cases left out for missing values.
    dropped_by_class : mapping
        The number of those in each class, where the class is known.
    notes : tuple of str
        Cautions about the assumptions, which are printed with the plan.

    See Also
    --------
    ordinalstats.planning.from_vus : Make a plan from an assumed VUS.
    ordinalstats.planning.from_model : Make one from assumed distributions.
    ordinalstats.planning.from_pilot : Make one from pilot data.
    ordinalstats.planning.from_normal : Make one for an analysis under the normal model.
    ordinalstats.planning.from_accuracy : Make one for a sensitivity or a specificity.
    ordinalstats.planning.from_readers : Make one for a reader study.

    Examples
    --------
    >>> from ordinalstats import planning
    >>> planning.from_normal([0, 1, 2], 1)
    Plan for the normal-model VUS
      classes        1 < 2 < 3
      assumed value  0.5362
      method         auto
    """

    quantity: str
    method: str
    null: float | None
    class_counts: Mapping[Hashable, int] | None = None  # type: ignore[assignment]
    design_effect: float = 1.0
    _prevalence: float | None = None  # Of the one class of a plan for a sensitivity or specificity.
    _forecast: Forecast
    _range: tuple[float, float]

    @property
    def value(self) -> float:
        """The true value of the quantity, as assumed."""
        return self._forecast.value

    @shared_docs
    def with_design_effect(self, design_effect: float) -> "Plan":
        r"""Return the plan for a study whose clusters or weights multiply the variance.

        The plan assumes 30 or more clusters. With fewer, the real intervals are wider.

        Parameters
        ----------
        design_effect : float
            The factor on the variance, from 1 to a million. It replaces any that the plan has.

        Returns
        -------
        Plan
            A new plan, in which a class of n cases counts as n / design_effect independent ones.

        Raises
        ------
        InputError
            If ``design_effect`` is not one number in that range.

        Notes
        -----
        For clusters that each hold :math:`m` cases of one class, with the intra-class correlation
        :math:`\rho`, the design effect is about :math:`1 + (m - 1) \rho`.

        References
        ----------
        %(kish1965)s

        Examples
        --------
        >>> from ordinalstats import planning
        >>> plan = planning.from_normal([0, 1, 2], 1)
        >>> plan.with_design_effect(2).width(100) == plan.width(50)
        True
        """
        effect = as_finite("design_effect", design_effect)
        if effect.ndim or not 1 <= effect <= 1e6:
            raise InputError(
                f"design_effect must be one number from 1 to 10**6, not {design_effect!r}."
            )
        return replace(self, design_effect=float(effect))

    @shared_docs
    def standard_error(self, sizes: ArrayLike) -> float:
        """Return the standard error that the estimate will have at given class sizes.

        Parameters
        ----------
        %(sizes)s

        Returns
        -------
        float
            The standard error. It is exact for a sensitivity or a specificity, and for one
            empirical VUS under a model of up to 10 classes. Otherwise it is the large-sample one.

        Raises
        ------
        InputError
            If ``sizes`` has the wrong length, or a size is too small.

        Examples
        --------
        >>> from ordinalstats import planning
        >>> round(planning.from_normal([0, 1, 2], 1).standard_error([100, 30, 10]), 2)
        0.07
        """
        return self._forecast.best_known_error(self._sizes(sizes))

    @shared_docs
    def width(self, sizes: ArrayLike, *, confidence_level: float = 0.95) -> float:
        """Return the mean width of the confidence interval at given class sizes.

        Parameters
        ----------
        %(sizes, confidence_level)s

        Returns
        -------
        float
            The expected upper limit less the lower: twice the margin of error. About half of all
            studies will get a wider interval.

        Raises
        ------
        %(input_error)s

        Examples
        --------
        >>> from ordinalstats import planning
        >>> round(planning.from_normal([0, 1, 2], 1).width(50), 3)
        0.182
        """
        tail = (1 - check_proportion("confidence_level", confidence_level)) / 2
        return self._forecast.width(self._sizes(sizes), -special.ndtri(tail))

    @shared_docs
    def power(
        self,
        sizes: ArrayLike,
        *,
        null: float | tuple[float, float] | None = None,
        alpha: float = 0.05,
        alternative: Alternative = "two-sided",
    ) -> float:
        """Return the power of the test at given class sizes.

        Parameters
        ----------
        %(sizes, null, alpha, alternative)s

        Returns
        -------
        float
            The probability that the confidence interval excludes ``null``: on either side for a
            two-sided test, and otherwise on the side of the alternative. For equivalence it is the
            sum of the two one-sided powers less 1, which errs low where the power is small.

        Raises
        ------
        InputError
            If an argument is out of range, or ``null`` is needed and not given.

        Examples
        --------
        >>> from ordinalstats import planning
        >>> round(planning.from_normal([0, 1, 2], 1).power(50, null=0.4), 3)
        0.828
        """
        counts, tests = self._sizes(sizes), self._one_sided_tests(null, alternative)
        is_equivalence = _is_pair(null)
        z = -special.ndtri(check_proportion("alpha", alpha) / (1 if is_equivalence else len(tests)))
        if z <= 0:
            raise InputError(f"A one-sided alpha must be below 0.5, not {alpha!r}.")
        total = sum(self._forecast.exclusion(counts, z, value, side) for value, side in tests)
        return float(np.clip(total - is_equivalence, 0, 1))

    @shared_docs
    def size_for_width(
        self,
        width: float,
        *,
        confidence_level: float = 0.95,
        allocation: ArrayLike | Literal["equal", "optimal"] = "equal",
    ) -> SampleSize:
        r"""Return the class sizes at which the confidence interval has a given mean width.

        Parameters
        ----------
        width : float
            The upper limit less the lower: twice the margin of error. About half of all studies of
            the size returned will get a wider interval.
        %(confidence_level, allocation)s

        Returns
        -------
        SampleSize
            The sizes, rounded up and at least 2, with the width predicted for them.

        Raises
        ------
        InputError
            If an argument is out of range, or no study of up to a billion cases in a class is
            enough.

        Notes
        -----
        The large-sample variance has the form :math:`\sum_k \zeta_k / n_k` for class sizes
        :math:`n_k`. The "optimal" allocation takes :math:`n_k \propto \sqrt{\zeta_k}`.

        Examples
        --------
        >>> from ordinalstats import planning
        >>> plan = planning.from_normal([0, 1, 2], 1)
        >>> plan.size_for_width(0.2, allocation=[2, 1, 1]).class_counts
        {1: 68, 2: 34, 3: 34}
        """
        target = as_finite("width", width)
        if target.ndim or not 0 < target < self._range[1] - self._range[0]:
            raise InputError(
                f"width must be one positive number, below the range of the {self.quantity}; "
                f"not {width!r}."
            )
        level = check_proportion("confidence_level", confidence_level)
        return self._solve(
            lambda sizes: self.width(sizes, confidence_level=level),
            lambda predicted: width - predicted,
            allocation,
            f"mean width {width:g} of the {_display.percent(level)} confidence interval",
        )

    @shared_docs
    def size_for_power(
        self,
        power: float = 0.8,
        *,
        null: float | tuple[float, float] | None = None,
        alpha: float = 0.05,
        alternative: Alternative = "two-sided",
        allocation: ArrayLike | Literal["equal", "optimal"] = "equal",
    ) -> SampleSize:
        """Return the class sizes at which the test has a given power.

        Parameters
        ----------
        power : float, default 0.8
            The probability of rejecting ``null`` that is wanted, strictly between 0 and 1.
        %(null, alpha, alternative, allocation)s

        Returns
        -------
        SampleSize
            The sizes, rounded up and at least 2, with the power predicted for them.

        Raises
        ------
        InputError
            If an argument is out of range, ``null`` is needed and not given, the assumed value is
            not in the alternative, or no study of up to a billion cases in a class is enough.

        Examples
        --------
        >>> from ordinalstats import planning
        >>> needed = planning.from_normal([0, 1, 2], 1).size_for_power(0.9, null=0.4)
        >>> needed.class_counts, round(needed.achieved, 3)
        ({1: 62, 2: 62, 3: 62}, 0.9)
        """
        target, tests = check_proportion("power", power), self._one_sided_tests(null, alternative)
        assumed, *tested = _display.numbers_apart([self.value, *(value for value, _ in tests)])
        is_beyond = [side * (self.value - value) > 0 for value, side in tests]
        if _is_pair(null):
            has_power, wanted = all(is_beyond), f"between {tested[0]} and {tested[1]}"
            goal = f"for a value {wanted} (alpha {alpha})"
        else:
            has_power, wanted = any(is_beyond), f"in the {alternative!r} alternative to {tested[0]}"
            goal = f"against {tested[0]} ({alternative}, alpha {alpha})"
        if not has_power:
            raise InputError(
                f"The assumed value {assumed} is not {wanted}, so no sample size gives power."
            )
        return self._solve(
            lambda sizes: self.power(sizes, null=null, alpha=alpha, alternative=alternative),
            lambda predicted: predicted - target,
            allocation,
            f"power {_display.score(target)} {goal}",
        )

    def to_frame(self) -> "pd.DataFrame":
        """Return the assumptions as a table.

        Returns
        -------
        pandas.DataFrame
            One row, with the columns ``quantity``, ``value``, ``null`` and ``method``.

        Examples
        --------
        >>> from ordinalstats import planning
        >>> planning.from_normal([0, 1], 1).to_frame().round(2)
                   quantity  value  null method
        0  normal-model VUS   0.76   0.5   auto
        """
        import pandas as pd

        row = (self.quantity, self.value, self.null, self.method)
        return pd.DataFrame([row], columns=["quantity", "value", "null", "method"])

    def _title(self) -> str:
        return f"Plan for the {self.quantity}"

    def _details(self) -> dict[str, object]:
        effect = {"design effect": f"{self.design_effect:g}"} if self.design_effect > 1 else {}
        return {"assumed value": _display.number(self.value), "method": self.method, **effect}

    def _solve(
        self,
        predict: Callable[[Floats], float],
        surplus: Callable[[float], float],
        allocation: Any,
        goal: str,
    ) -> SampleSize:
        shares, smallest = self._shares(allocation), _SMALLEST_CLASS * self.design_effect

        def sizes_at(largest: float) -> Floats:
            return np.maximum(largest * shares, smallest)

        def surplus_at(largest: float) -> float:
            return surplus(predict(sizes_at(largest)))

        largest = smallest
        while surplus_at(largest) < 0:
            largest *= 2
            if largest > _LARGEST_CLASS:
                remedy = self._forecast.remedy
                raise InputError(f"No study of up to 10**9 cases a class reaches {goal}.{remedy}")
        if largest > smallest:
            largest = optimize.brentq(surplus_at, largest / 2, largest, rtol=1e-10)
        if self._forecast.is_stepwise:  # One case more can lose power, so look further on.
            whole = int(largest / self.design_effect)
            later = range(whole + min(whole, _LOOK_AHEAD) + 20, _SMALLEST_CLASS - 1, -1)
            short = (n for n in later if surplus_at(n * self.design_effect) < 0)
            largest = (next(short, _SMALLEST_CLASS - 1) + 1) * self.design_effect
        counts = np.ceil(sizes_at(largest) * (1 - 1e-15))
        notes = list(records(self.notes))
        if counts.min() < _SMALL_CLASS * self.design_effect and not self._forecast.is_stepwise:
            finding = f"With fewer than {_SMALL_CLASS} cases in a class the prediction is rough."
            notes.append(Note("few_cases", finding))
        effect = f", with design effect {self.design_effect:g}" if self.design_effect > 1 else ""
        return SampleSize(
            class_counts=dict(zip(self.order, map(int, counts), strict=True)),
            unrounded=sizes_at(largest),
            goal=f"{goal}, for the {self.quantity}{effect}",
            recruits=ceil(round(counts[0] / self._prevalence, 6)) if self._prevalence else None,
            achieved=predict(counts),
            notes=Notes(notes),
        )

    def _shares(self, allocation: Any) -> Floats:
        if isinstance(allocation, str):
            check_choice("allocation", allocation, ("equal", "optimal"))
            shares = self._forecast.class_variances ** (0.5 if allocation == "optimal" else 0)
        else:
            shares = as_finite("allocation", allocation)
            if shares.shape != (len(self.order),) or (shares <= 0).any():
                raise InputError(
                    f"allocation needs a positive number for each of the {len(self.order)} "
                    f"classes, not {preview(shares.flat)}."
                )
        return shares / shares.max()

    def _sizes(self, sizes: ArrayLike) -> Floats:
        """Return the numbers of independent cases that the classes are worth."""
        counts, smallest = as_finite("sizes", sizes), _SMALLEST_CLASS * self.design_effect
        if counts.shape not in ((), (len(self.order),)) or (counts < smallest * (1 - 1e-15)).any():
            raise InputError(
                f"sizes must be one size for all classes, or {len(self.order)} sizes, each at "
                f"least {smallest:g}; not {preview(counts.flat)}."
            )
        return np.broadcast_to(counts / self.design_effect, len(self.order))

    def _one_sided_tests(self, null: Any, alternative: Alternative) -> list[tuple[float, int]]:
        """Return each one's null value, and the side of it on which the interval should lie."""
        check_choice("alternative", alternative, get_args(Alternative))
        if null is None and self.null is None:
            raise InputError(f"The {self.quantity} has no default null value; pass null=.")
        values, (low, high) = as_finite("null", self.null if null is None else null), self._range
        if values.shape not in ((), (2,)) or (np.diff(np.r_[low, values, high]) <= 0).any():
            raise InputError(
                f"null must lie strictly between {low:g} and {high:g}: one value, or two rising "
                f"margins; not {null!r}."
            )
        if not values.ndim:
            sides = {"two-sided": (1, -1), "greater": (1,), "less": (-1,)}[alternative]
            return [(float(values), side) for side in sides]
        if alternative != "two-sided":
            raise InputError("Two margins make a test of equivalence, which takes no alternative.")
        return list(zip(values.tolist(), (1, -1), strict=True))


def _is_pair(null: Any) -> bool:
    return np.ndim(null) > 0
