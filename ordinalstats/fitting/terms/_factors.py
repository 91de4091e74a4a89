"""What a factor learns from the training rows, and its columns in any rows."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from formulaic import FactorValues
from formulaic.transforms.contrasts import Contrasts, CustomContrasts, TreatmentContrasts
from formulaic.utils.cast import as_columns

from ordinalstats._display import counted
from ordinalstats._inputs import Column, as_column, mention, preview
from ordinalstats._typing import Array, Floats, Indices
from ordinalstats.errors import InputError
from ordinalstats.fitting.terms._expression import Categories, Factor, evaluate
from ordinalstats.fitting.terms._levels import Levels, find_levels

_MOST_REPEATED_ROWS = 2 * 10**6


class Coding(NamedTuple):
    """The names of a factor's columns, and the level that each sets against the reference."""

    names: list[str]
    levels: list[Hashable | None]


@dataclass(frozen=True, eq=False)
class _Result:
    """What a factor's code returned: the level of each row, or else columns of numbers."""

    values: Any  # A Series of levels, or floats of shape (rows, columns).
    suffixes: tuple[str, ...] = ()  # Of the columns of numbers.
    categories: Categories | None = None
    spans_intercept: bool = False

    @cached_property
    def column(self) -> Column:
        return as_column(self.values, self.values.name)

    def take(self, rows: Indices) -> Self:
        values = self.values.take(rows, axis=0)
        return replace(self, values=values.reset_index(drop=True) if self.categories else values)

    def agrees(self, other: Self, tolerance: float) -> bool:
        mine, theirs = np.asarray(self.values), np.asarray(other.values)
        if self.categories or mine.shape != theirs.shape:
            return np.array_equal(mine, theirs)
        return bool((np.abs(mine - theirs) <= tolerance * np.ptp(mine, axis=0)).all())


@dataclass(frozen=True, eq=False)
class LearntFactor:
    """A factor with its levels, or with the knots and means of its transforms."""

    factor: Factor
    label: str
    context: Mapping[str, Any]
    states: dict[int, dict[str, Any]]
    suffixes: tuple[str, ...]
    levels: Levels | None
    contrasts: Any
    spans_intercept: bool  # Its columns add up to 1, so one of them is often redundant.

    @classmethod
    def learn(
        cls,
        factor: Factor,
        label: str,
        frame: pd.DataFrame,
        counts: Floats | None,
        context: Mapping[str, Any],
    ) -> tuple[Self, Array]:
        """Return the learnt factor and the training rows' values: level positions, or numbers."""
        for name in factor.names & context.keys():
            if isinstance(context[name], pd.Series) and len(context[name]) == len(frame):
                # pandas would match it to the rows by labels that they no longer have.
                raise InputError(
                    f"{name!r} has a value for each row. Make it a column of the data."
                )
        states: dict[int, dict[str, Any]] = {}
        if counts is None or factor.is_column or factor.is_marked_column:
            result = _evaluate(factor, frame, context, states)
        else:
            result = _evaluate_on_cases(factor, frame, counts, context, states)
        levels = contrasts = None
        spans_intercept = result.spans_intercept
        if result.categories:
            levels = _levels(result)
            contrasts = _contrasts(result.categories.contrasts)
            # A lone level keeps its column, which is then named as a constant one.
            spans_intercept = result.categories.spans_intercept and len(levels.seen) > 1
        self = cls(
            factor, label, context, states, result.suffixes, levels, contrasts, spans_intercept
        )
        return self, self._values(result)

    @property
    def width(self) -> int:
        """Return the number of the factor's columns when none is left out."""
        return len(self.levels.seen if self.levels else self.suffixes)

    @property
    def subject(self) -> str:
        """Return the factor's name in a sentence: the column's own, if ``C()`` only marks it."""
        return self.factor.columns[0] if self.factor.is_marked_column else self.label

    @property
    def is_spline(self) -> bool:
        """Tell whether its columns mean nothing one by one."""
        return bool(self.factor.spline) and self.width > 1

    def straightened(self, frame: pd.DataFrame) -> Floats | None:
        """Return a spline's values with a straight line in every column, if it can draw one."""
        basis = self.values(frame)
        line = _evaluate(self.factor.argument, frame, self.context, {}).values[:, 0]
        centred, line = basis - basis.mean(axis=0), (line - line.mean()) / line.std()
        weights = np.linalg.lstsq(centred, line, rcond=1e-10)[0]
        if np.abs(centred @ weights - line).max() > 1e-6:
            return None
        return np.tile((basis @ weights)[:, None], self.width)

    @property
    def reference(self) -> Hashable | None:
        """Return the level that the others are set against, if they are."""
        if not (self.levels and isinstance(self.contrasts, TreatmentContrasts)):
            return None
        return self.levels.seen[self._contrast_matrix(True).any(axis=1).argmin()]

    def values(self, frame: pd.DataFrame) -> Array:
        """Return the values of new rows."""
        return self._values(_evaluate(self.factor, frame, self.context, self.states))

    def coding(self, *, is_reduced: bool) -> Coding:
        """Name the factor's columns, with or without the redundant one."""
        if not self.levels:
            names = [self.label + suffix for suffix in self.suffixes[is_reduced:]]
            return Coding(names, [None] * len(names))
        seen = list(self.levels.seen)
        self._contrast_matrix(is_reduced)  # Its refusals name the factor.
        fields = list(self.contrasts.get_coding_column_names(seen, reduced_rank=is_reduced))
        pattern = self.contrasts.get_factor_format(seen, reduced_rank=is_reduced)
        is_compared = is_reduced and isinstance(self.contrasts, TreatmentContrasts)
        names = [pattern.format(name=self.label, field=field) for field in fields]
        return Coding(names, fields if is_compared else [None] * len(names))

    def columns(self, values: Array, *, is_reduced: bool) -> Floats:
        """Return the factor's columns, one above the other."""
        if self.levels:
            return self._contrast_matrix(is_reduced).T.take(values, axis=1)
        return values.T[is_reduced:]

    def _values(self, result: _Result) -> Array:
        if (self.levels is None) != (result.categories is None) or result.suffixes != self.suffixes:
            raise InputError(f"The term {self.label} gives other columns than it was fitted with.")
        if self.levels:
            return self.levels.positions(result.column)
        return result.values

    def _contrast_matrix(self, is_reduced: bool) -> Floats:
        assert self.levels is not None
        try:
            matrix = self.contrasts.get_coding_matrix(list(self.levels.seen), is_reduced)
        except (ValueError, TypeError) as error:
            raise InputError(
                f"The contrasts of {self.label} do not suit its levels, "
                f"{preview(self.levels.seen)}: {error}"
            ) from None
        return np.asarray(matrix, dtype=float)


def _evaluate(
    factor: Factor,
    frame: pd.DataFrame,
    context: Mapping[str, Any],
    states: dict[int, dict[str, Any]],
) -> _Result:
    if factor.is_column and (column := frame[factor.columns[0]]).dtype.kind in "biuf":
        _require_defined(factor, ~np.isfinite(numbers := column.to_numpy(float)))
        return _Result(numbers[:, None], ("",))  # The usual term, which needs no code to be run.
    found = evaluate(factor, frame, context, states)
    marks = getattr(found, "__formulaic_metadata__", None)
    categories = found if isinstance(found, Categories) else None
    split = as_columns(found.values if categories else found)
    split = split.__wrapped__ if isinstance(split, FactorValues) else split
    parts = {f"[{key}]": x for key, x in split.items()} if isinstance(split, dict) else {"": split}
    columns = [_one_for_each_row(factor, part, frame.index) for part in parts.values()]
    is_levels = categories or (marks and marks.kind.value == "categorical")
    if len(columns) == 1 and (is_levels or _has_levels(columns[0])):
        _require_defined(factor, columns[0].isna().to_numpy())
        categories = Categories(None) if categories is None else categories._replace(values=None)
        return _Result(columns[0].rename(factor.text), categories=categories)
    if is_levels or not columns or any(column.dtype.kind not in "biuf" for column in columns):
        raise InputError(
            f"The term {factor.text} must hold numbers, or one column of levels. For dates write "
            'a number, as in "I(visit.dt.year)" or "I((visit - birth).dt.days)".'
        )
    numbers = np.array([column.to_numpy(float, na_value=np.nan) for column in columns]).T
    _require_defined(factor, ~np.isfinite(numbers).all(axis=1))
    return _Result(numbers, tuple(parts), spans_intercept=bool(marks and marks.spans_intercept))


def _evaluate_on_cases(
    factor: Factor,
    frame: pd.DataFrame,
    counts: Floats,
    context: Mapping[str, Any],
    states: dict[int, dict[str, Any]],
) -> _Result:
    """Evaluate on repeated rows, as a median, a mean or a knot must be that of the cases."""

    def with_at_most(n_cases: float, states: dict[int, dict[str, Any]]) -> _Result:
        repeats = np.rint(counts * min(n_cases / counts.sum(), 1)).clip(1).astype(np.intp)
        rows = np.arange(len(frame)).repeat(repeats)
        cases = frame[list(factor.columns)].take(rows).reset_index(drop=True)
        of_cases = _evaluate(factor, cases, context, states)
        of_rows = of_cases.take(repeats.cumsum() - 1)
        if not of_rows.take(rows).agrees(of_cases, 1e-9):
            raise InputError(
                f"The term {factor.text} differs between the cases of one row, so it cannot be "
                "used with counts. Compute the column beforehand."
            )
        return of_rows

    most = max(_MOST_REPEATED_ROWS, 4 * len(frame))
    result = with_at_most(most, states)
    if counts.sum() > most and not result.agrees(with_at_most(most / 2, {}), 1e-4):
        raise InputError(
            f"The term {factor.text} depends on all {counts.sum():.0f} cases, too many to repeat "
            f'(the limit is {most}). State its constants, as in "I((age - 50) / 10)", '
            '"poly(age, 2, raw=True)" or "bs(age, knots=[40, 60])".'
        )
    return result


def _one_for_each_row(factor: Factor, values: Any, index: pd.Index) -> pd.Series:
    values = values.__wrapped__ if isinstance(values, FactorValues) else values
    if np.shape(values) == (len(index),):
        series = pd.Series(values).infer_objects()
        if series.index.equals(index):
            return series
    raise InputError(
        f"The term {factor.text} must give one value for each row, in their order. Whatever has "
        "a value for each row must be a column of the data."
    )


def _has_levels(column: pd.Series) -> bool:
    return column.dtype == "category" or (
        column.dtype.kind == "O" and any(isinstance(value, str) for value in column)
    )


def _require_defined(factor: Factor, is_undefined: Array) -> None:
    if is_undefined.any():
        raise InputError(
            f"The term {factor.text} is infinite or undefined in "
            f"{counted(is_undefined.sum(), 'row')}, as the logarithm of 0 is. Change the term, or "
            "remove those rows."
        )


def _levels(result: _Result) -> Levels:
    assert result.categories is not None
    column = result.column
    levels = find_levels(column, result.values.dtype, is_factor=True)
    assert levels is not None
    if result.categories.levels is None:
        return levels
    found, listed = levels.seen, tuple(dict.fromkeys(result.categories.levels))
    if empty := [level for level in listed if level not in found]:  # One could be the reference.
        raise InputError(
            f"In {column.name}, the {mention('level', empty, 'have')} no cases. Leave out empty "
            "levels."
        )
    if unlisted := [level for level in found if level not in listed]:
        raise InputError(
            f"{column.name} does not list the {mention('level', unlisted)}. List every level."
        )
    return Levels(listed)


def _contrasts(given: Any) -> Any:
    if given is None:
        return TreatmentContrasts()
    if isinstance(given, type) and issubclass(given, Contrasts):
        return given()
    if isinstance(given, Contrasts):
        return given
    if not (isinstance(given, dict) or np.ndim(given) == 2):
        raise InputError(
            f"The second argument of C() must be contrasts, such as Treatment({given!r:.40}) for "
            "a reference level."
        )
    return CustomContrasts(given)
