"""The tables of a predictor's standardised effects, and of its average slopes."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ordinalstats import _display
from ordinalstats._analysis import records_analysis
from ordinalstats._docstrings import shared_docs
from ordinalstats._inputs import check_choice, preview
from ordinalstats._results import FrozenDict, Result
from ordinalstats.errors import InputError
from ordinalstats.estimates._api import Estimate, EstimateTable, positive_classes, printed_table
from ordinalstats.regression.effects._standardised import ALL

KEYS = ["by", "value", "class"]
_OF_ALL_CLASSES = ("mean_class", "mean_difference", "mean_slope", "win_probability")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class _Tables(Result):
    """A table for each measure, keyed by group, value and class."""

    predictor: str
    by: str | None
    confidence_level: float
    _estimates: Mapping[str, EstimateTable]
    _lines: Mapping[str, object]
    _poolable = ("_estimates",)

    @records_analysis
    def estimate(
        self, measure: str, label: Hashable = None, *, value: Any = None, by: Any = None
    ) -> Estimate:
        """Return one row as an `Estimate`, to test it or to compare it with another.

        Parameters
        ----------
        measure : str
            A measure of ``to_frame()``.
        label : label, optional
            The class or, for a cumulative measure, the lowest class that counts.
        value, by : optional
            The predictor's value and the group. Each can be left out where there is one alone.

        Returns
        -------
        Estimate
            The measure.

        Raises
        ------
        InputError
            If no row fits the arguments, or several do.

        Examples
        --------
        >>> from ordinalstats import regression
        >>> data = {"pain": [1, 2, 3] * 2, "drug": ["no"] * 3 + ["yes"] * 3}
        >>> model = regression.fit("pain ~ drug", data, counts=[10, 20, 30, 30, 20, 10])
        >>> round(model.effect("drug").estimate("probability", 3, value="yes").estimate, 3)
        0.167
        """
        check_choice("measure", measure, self._estimates)
        table, wanted, key = (
            self._estimates[measure],
            {"by": by, "value": value, "label": label},
            [],
        )
        for (argument, given), own in zip(
            wanted.items(), zip(*table.fits, strict=True), strict=True
        ):
            options = list(dict.fromkeys(own))
            if given not in options and (given is not None or len(options) > 1):
                choice = "left out" if options == [ALL] else f"one of {preview(options)}"
                raise InputError(f"For {measure}, {argument} must be {choice}, not {given!r}.")
            key.append(options[0] if given is None else given)
        return Estimate._of(
            table.fits[tuple(key)],
            variance=table.variance,
            direction="increasing",
            notes=self.notes,
            **self._record_of(self.order),
        )

    def to_frame(self) -> pd.DataFrame:
        """Return all measures in one table.

        Returns
        -------
        pandas.DataFrame
            The columns ``measure``, ``by``, ``value`` and ``class``, which are "all" where they do
            not apply, and then ``estimate``, ``standard_error``, ``low`` and ``high``.

        Examples
        --------
        >>> from ordinalstats import regression
        >>> data = {"pain": [1, 2, 3] * 2, "drug": ["no"] * 3 + ["yes"] * 3}
        >>> model = regression.fit("pain ~ drug", data, counts=[10, 20, 30, 30, 20, 10])
        >>> model.effect("drug").to_frame().measure.unique().tolist()[:4]
        ['probability', 'cumulative_probability', 'mean_class', 'difference']
        """
        frames = {measure: table.frame for measure, table in self._estimates.items()}
        return pd.concat(frames, names=["measure"]).reset_index()

    def _frame(self, measure: str) -> pd.DataFrame:
        frame = self._estimates[measure].frame.rename_axis([self.by, self.predictor, "class"])
        is_shown = self._is_shown(measure)
        return frame.droplevel([j for j in range(3) if not is_shown[j]])

    def _is_shown(self, measure: str) -> list[bool]:
        values = {value for _, value, _ in self._estimates[measure].fits}
        return [self.by is not None, len(values) > 1, measure not in _OF_ALL_CLASSES]

    def _one_or_each(self, measure: str) -> Any:
        found, is_shown = {}, self._is_shown(measure)
        for by, value, _ in self._estimates[measure].fits:
            key = tuple(x for x, shown in zip((by, value), is_shown, strict=False) if shown)
            found[key[0] if len(key) == 1 else key] = self.estimate(measure, value=value, by=by)
        return found[()] if () in found else FrozenDict(found)

    def _details(self) -> dict[str, object]:
        return dict(self._lines)

    def _printed(self, measure: str) -> list[list[str]]:
        rows, is_shown = [], self._is_shown(measure)
        for (by, value, label), row in zip(
            self._estimates[measure].fits, self._estimates[measure].frame.itertuples(), strict=True
        ):
            name = (
                positive_classes(self.order, label) if measure.startswith("cumulative") else label
            )
            parts = [f"{self.by} = {_display.score(by)}", _display.score(value), f"class {name}"]
            rows.append(
                (
                    ", ".join(x for x, shown in zip(parts, is_shown, strict=True) if shown) or ALL,
                    row,
                )
            )
        return printed_table(measure.replace("_", " "), rows, self.confidence_level)


@shared_docs
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Effect(_Tables):
    """A predictor's effect on the class probabilities, from `regression.RegressionFit.effect`.

    Each table has the columns ``estimate``, ``standard_error``, ``low`` and ``high``. Differences
    and ratios set each later value against the first. A table is indexed by the group if there is
    ``by``, by the predictor's value if it has several, and by the class. In the same way,
    ``win_probability`` and ``mean_difference`` are then mappings of estimates.

    Attributes
    ----------
    predictor : str
        The column that was set.
    values : tuple
        The values to which it was set.
    by : str or None
        The column whose groups have their own figures.
    confidence_level : float
        The level of each confidence interval on its own.
    %(record)s

    See Also
    --------
    ordinalstats.regression.RegressionFit.effect : Make one; it has the formulas.
    ordinalstats.plot.effect : Draw the class probabilities.

    Examples
    --------
    >>> from ordinalstats import regression
    >>> data = {"pain": [1, 2, 3] * 2, "drug": ["no"] * 3 + ["yes"] * 3}
    >>> model = regression.fit("pain ~ drug", data, counts=[10, 20, 30, 30, 20, 10])
    >>> effect = model.effect("drug", ["no", "yes"])
    >>> effect.cumulative_ratios.round(2)
           estimate  standard_error   low  high
    class
    2          0.60            0.08  0.46  0.78
    3          0.33            0.09  0.20  0.57
    >>> round(effect.estimate("difference", 3).estimate, 3)
    -0.333
    """

    values: tuple[Any, ...]

    @property
    def probabilities(self) -> pd.DataFrame:
        """The probability of each class at each value."""
        return self._frame("probability")

    @property
    def differences(self) -> pd.DataFrame:
        """The differences in the probability of each class."""
        return self._frame("difference")

    @property
    def ratios(self) -> pd.DataFrame:
        """The ratios of the probability of each class."""
        return self._frame("ratio")

    @property
    def cumulative_probabilities(self) -> pd.DataFrame:
        """The probability of each class or a higher one, at each value."""
        return self._frame("cumulative_probability")

    @property
    def cumulative_differences(self) -> pd.DataFrame:
        """The differences in the probability of each class or a higher one."""
        return self._frame("cumulative_difference")

    @property
    def cumulative_ratios(self) -> pd.DataFrame:
        """The ratios of the probability of each class or a higher one."""
        return self._frame("cumulative_ratio")

    @property
    def mean_classes(self) -> pd.DataFrame:
        """The mean class at each value, with the classes numbered 1 to K."""
        return self._frame("mean_class")

    @property
    def mean_difference(self) -> Any:
        """The difference in the mean class, as an `Estimate`."""
        return self._one_or_each("mean_difference")

    @property
    def win_probability(self) -> Any:
        """The chance that the later value gives the higher class, ties counting half."""
        return self._one_or_each("win_probability")

    def _title(self) -> str:
        first, *later = map(_display.score, self.values)
        return f"Standardised effect of {self.predictor}: {', '.join(later)} against {first}"

    def _tables(self) -> list[list[list[str]]]:
        shown = (
            "probability",
            "difference",
            "cumulative_ratio",
            "mean_difference",
            "win_probability",
        )
        return list(map(self._printed, shown))


@shared_docs
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class AverageSlopes(_Tables):
    """The mean change in the probabilities for each unit of a measurement.

    `regression.RegressionFit.average_slopes` returns it. Its tables are laid out like those of a
    `regression.Effect`.

    Attributes
    ----------
    predictor : str
        The measurement.
    by : str or None
        The column whose groups have their own figures.
    confidence_level : float
        The level of each confidence interval on its own.
    %(record)s

    See Also
    --------
    ordinalstats.regression.RegressionFit.average_slopes : Make one; it has the formula.

    Examples
    --------
    >>> import numpy as np
    >>> from ordinalstats import regression
    >>> rng = np.random.default_rng(0)
    >>> age, arm = rng.uniform(20, 80, 300).round(), rng.choice(["a", "b", "c"], 300)
    >>> pain = np.digitize(rng.logistic(age / 20 - (arm == "c")), [1, 3])  # Simulated.
    >>> model = regression.fit("pain ~ age + arm", {"pain": pain, "age": age, "arm": arm})
    >>> round(model.average_slopes("age").mean_slope.estimate, 4)
    0.0193
    """

    @property
    def slopes(self) -> pd.DataFrame:
        """The average slope of the probability of each class."""
        return self._frame("slope")

    @property
    def cumulative_slopes(self) -> pd.DataFrame:
        """The average slope of the probability of each class or a higher one."""
        return self._frame("cumulative_slope")

    @property
    def mean_slope(self) -> Any:
        """That of the mean class, with the classes numbered 1 to K, as an `Estimate`."""
        return self._one_or_each("mean_slope")

    def _title(self) -> str:
        return f"Average slopes for each unit of {self.predictor}"

    def _tables(self) -> list[list[list[str]]]:
        return list(map(self._printed, self._estimates))
