"""A user's table, and its columns in the types that they were given."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ordinalstats._inputs import (
    Column,
    as_column,
    as_floats,
    complete_rows,
    declares_levels,
    factorize,
    is_name,
    looked_up,
    named_columns,
    preview,
    require_aligned,
)
from ordinalstats._typing import Array, Floats, Mask
from ordinalstats.errors import InputError
from ordinalstats.fitting.terms._levels import Levels


class Table:
    """A data frame of any library, or a mapping of columns."""

    def __init__(self, data: Any, name: str) -> None:
        self.name, self._data, self._given = name, data, named_columns(data, name)
        self.index = data.index if isinstance(data, pd.DataFrame) else None

    def __contains__(self, name: object) -> bool:
        return bool(self._keys(name))

    def __getitem__(self, name: Hashable) -> Any:
        """Return one column as it was given, or say that it is not there."""
        if len(keys := self._keys(name)) != 1:
            raise InputError(
                f"{self.name} has no column {name!r}; it has {preview(self._given)}. In a formula, "
                "a name with spaces or signs goes between backticks."
            )
        return self._given[keys[0]]

    def column(self, name: Hashable) -> Column:
        """Read one column."""
        return as_column(self[name], str(name))

    def looked_up(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """Replace the names of columns among the options that describe the cases."""
        named = {option: self[x] if is_name(x) else x for option, x in options.items()}
        return looked_up(self._data, **named)  # Replicate weights may name columns too.

    def complete_rows(self, names: Sequence[Hashable]) -> Mask:
        """Mark the rows that have a value in each of these columns, refusing if none has."""
        if not (columns := [self.column(name) for name in names]):
            return np.ones(len(self.row_labels), dtype=bool)
        require_aligned(columns)
        return complete_rows(columns, "omit")

    def typed(self, column: Column) -> pd.Series:
        """Return a complete column as flags, numbers, dates, text or categories, as it came."""
        if declares_levels(column, getattr(self[column.name], "dtype", None)):
            categories = pd.Index(column.categories, tupleize_cols=False)
            return pd.Series(pd.Categorical.from_codes(column.values, categories, column.ordered))
        return self._plain(column)

    def typed_like(self, name: str, rows: Mask, training: pd.Series) -> pd.Series:
        """Return some complete new rows of a column, in the type that the training rows had."""
        column = self.column(name).select(rows)
        if training.dtype == "category":
            codes = Levels(tuple(training.cat.categories.tolist())).positions(column)
            return pd.Series(pd.Categorical.from_codes(codes, dtype=training.dtype))
        values, kind = self._plain(column), kind_of(training)
        if kind_of(values) != kind:
            raise InputError(
                f"Column {name!r} must hold {kind}, as it did when the model was fitted, but has "
                f"{preview(values, 3)}."
            )
        if kind == "text" and 2 * len(levels := training.unique()) <= len(training):
            Levels(tuple(sorted(levels, key=str))).positions(column)  # To "==", a typo is a "no".
        if kind == "dates" and values.dt.tz and training.dt.tz:
            return values.dt.tz_convert(training.dt.tz)
        if kind != "numbers":
            return values
        with np.errstate(invalid="ignore", over="ignore"):
            converted = pd.Series(values.to_numpy().astype(training.dtype))
        return converted if (converted == values).all() else values

    def _plain(self, column: Column) -> pd.Series:
        if str(getattr(self[column.name], "type", "")) == "float":  # Arrow's float32.
            column = replace(column, values=column.values.astype(np.float32))
        return _plain(column)

    @property
    def row_labels(self) -> pd.Index:
        """Return the pandas index, or else the rows' numbers."""
        if self.index is not None:
            return self.index
        if not self._given:
            raise InputError(f"{self.name} has no columns.")
        first = self.column(next(iter(self._given)))
        return pd.RangeIndex(len(first)) if first.index is None else first.index

    def _keys(self, name: object) -> list[Hashable]:
        """Find a name, also by its text: a formula cannot write the number 1 otherwise."""
        if isinstance(name, Hashable) and name in self._given:
            return [name]
        return [key for key in self._given if str(key) == str(name)]


def with_gaps(figures: Floats, complete: Mask) -> Floats:
    """Put the figures of the complete rows in their places, with NaN for the other rows."""
    found = np.full((len(complete), *figures.shape[1:]), np.nan)
    found[complete] = figures
    return found


def kind_of(values: pd.Series) -> str:
    """Say whether a column holds "numbers" (flags included), "dates", "durations" or "text"."""
    kinds = {"M": "dates", "m": "durations", **dict.fromkeys("biuf", "numbers")}
    return kinds.get(values.dtype.kind, "text")


def _plain(column: Column) -> pd.Series:
    if column.categories is not None:  # Typing the few categories is quicker than every row.
        used, codes = factorize(column)
        return _plain(as_column(used, column.name)).take(codes).reset_index(drop=True)
    values = pd.Series(column.values, copy=True).infer_objects()
    if values.dtype in (np.float16, np.float32):
        return pd.Series(_as_written(values.to_numpy()))
    if values.dtype.kind in "iu" and values.dtype != np.uint64:
        return values.astype(np.int64)
    if values.dtype.kind in "biufMm" or any(isinstance(value, str) for value in values):
        return values
    if pd.api.types.infer_dtype(values) in ("date", "datetime"):
        return pd.to_datetime(values)
    return pd.Series(as_floats(f"Column {column.name!r}", values.to_numpy()))


def _as_written(narrow: Array) -> Floats:
    """Widen float32 so that 0.3 stays 0.3, and is not 0.30000001 and beyond a cut-off of 0.3."""
    wide = narrow.astype(float)
    with np.errstate(all="ignore"):
        unit = 10 ** (np.finfo(narrow.dtype).precision - 1 - np.floor(np.log10(np.abs(wide))))
        decimal = np.where(
            unit < 1, np.rint(wide * unit) * np.rint(1 / unit), np.rint(wide * unit) / unit
        )
        return np.where(decimal.astype(narrow.dtype) == narrow, decimal, wide)
