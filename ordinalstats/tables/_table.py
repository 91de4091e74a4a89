"""A table from a file, whose columns are interpreted when they are asked for."""

import re
from collections.abc import Collection, Hashable, Mapping, Sequence
from difflib import get_close_matches
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ordinalstats._inputs import check_order, preview
from ordinalstats._results import Printable, Printout
from ordinalstats.errors import InputError
from ordinalstats.tables._column import Cells
from ordinalstats.tables._grid import Grid, fold, tidy
from ordinalstats.tables._numbers import MISSING, stray_code


class Table(Printable):
    r"""What `read_table` returns. Its columns are pandas Series indexed by row number in the file.

    Names match whatever their letter case. Where several columns share a name, ``"name#2"`` is
    the second of them.

    Examples
    --------
    >>> import io
    >>> from ordinalstats.tables import read_table
    >>> read_table(io.StringIO("Trial 7\nstage\tx\n1\t0.5\n2\t0.7"))
    Table of 2 rows
      columns  stage, x
      Note: Columns are separated by tabs (--separator overrides this).
      Note: The header is taken from row 2 (--header-row overrides this).
    """

    def __init__(self, grid: Grid, decimal: str | None, missing: Collection[str]) -> None:
        self._grid, self._decimal, self._missing = grid, decimal, list(map(str, missing))

    @property
    def columns(self) -> list[str]:
        """The names of the columns that have a name, with repeats numbered."""
        names = [name for name in self._grid.names if name]
        if len(set(names)) == len(names):
            return names
        return [
            f"{n}#{names[: j + 1].count(n)}" if names.count(n) > 1 else n
            for j, n in enumerate(names)
        ]

    @property
    def notes(self) -> tuple[str, ...]:
        """What has been decided so far about the file and the columns asked for."""
        return tuple(dict.fromkeys(self._grid.notes))

    def numbers(self, name: str) -> pd.Series:
        """Return a column as numbers, with NaN where missing; any other text is refused by row.

        A column with value labels gives its codes, and an ordered categorical stays one.
        """
        position = self._find(name)
        parsed = self._grid.cells[position]
        if isinstance(parsed.dtype, pd.CategoricalDtype) and parsed.cat.ordered:
            return parsed.rename(self._name(position))
        is_plain = parsed.dtype.kind in "biuf" and not parsed.astype(float).abs().max() >= 2**53
        if is_plain and not self._missing:
            numbers = parsed.astype(float).rename(self._name(position))
        else:
            numbers = self._cells(position, as_written=not is_plain).numbers()
        if numbers.dtype == float:
            self._note_oddities(numbers, self._grid.value_labels.get(position, {}))
        return numbers

    def labels(self, name: str, order: Sequence[Hashable] | None = None) -> pd.Series:
        """Return a column as a categorical, ordered if the class order is known.

        It is known from ``order``, from numbers, from value labels, or from an ARFF attribute.
        Labels that differ in letter case alone are one class, unless ``order`` lists both.
        """
        position = self._find(name)
        parsed, names = self._grid.cells[position], self._grid.value_labels.get(position, {})
        if isinstance(parsed.dtype, pd.CategoricalDtype) and parsed.cat.ordered and order is None:
            order = list(parsed.cat.categories)
        declared = None if order is None else check_order(order)
        names_missing = any(fold(label) in MISSING for label in declared or ())
        # As floats, grades 1.1 and 1.10 would be one class.
        has_fractions = parsed.dtype == float and bool((parsed.round() - parsed).any())
        as_written = names_missing or has_fractions or parsed.dtype == object
        return self._cells(position, as_written=as_written).classes(declared, names)

    def texts(self, name: str) -> pd.Series:
        """Return a column as it is written, less stray spaces: for identifiers and clusters."""
        return self._cells(self._find(name), as_written=True).texts()

    def to_frame(self) -> pd.DataFrame:
        """Return all named columns: with value labels as `labels`, and else `numbers` or `texts`.

        A column that is mostly numbers must be wholly so.
        """
        columns = {}
        for name in self.columns:
            has_labels = self._find(name) in self._grid.value_labels
            read = (
                self.labels
                if has_labels
                else self.numbers
                if self._is_numeric(name)
                else self.texts
            )
            columns[name] = read(name)
        return pd.DataFrame(columns)

    def __len__(self) -> int:
        return len(self._grid.cells)

    def _printout(self) -> Printout:
        columns = {"columns": ", ".join(self.columns)}
        return Printout(f"Table of {len(self)} rows", columns, notes=self.notes)

    def _note_oddities(self, numbers: pd.Series, value_labels: Mapping[Any, str]) -> None:
        """Point out values that may be no measurements."""
        values, notes = numbers.to_numpy(), self._grid.notes
        code: Any = stray_code(values)
        if code is None and value_labels:  # In a measured column, labels mark special codes.
            used = [code for code in value_labels if isinstance(code, Real) and code in values]
            code = used[-1] if used and 3 * len(used) < numbers.nunique() else None
        if code is not None:
            meaning = f" ({value_labels[code]!r})" if code in value_labels else ""
            notes.append(
                f"Column {numbers.name!r} has {code:g}{meaning}, read as a number. If it means "
                f"missing, pass --missing={code:g}."
            )
        above = values[:-1]
        with np.errstate(all="ignore"):
            is_sum = abs(np.nansum(above) / values[-1] - 1) < 1e-6
        if is_sum and np.count_nonzero(np.nan_to_num(above)) >= 5:
            notes.append(
                f"In column {numbers.name!r}, row {numbers.index[-1]} is the sum of the rows "
                "above, and is read as data. If it is a total, delete it."
            )

    def _unnamed_with_data(self) -> list[int]:
        """Return the numbers, from 1, of well-filled columns that have no name."""
        cells = self._grid.cells
        return [
            j + 1
            for j, name in enumerate(self._grid.names)
            if not name and 2 * cells[j].count() > len(cells)
        ]

    def _is_numeric(self, name: str) -> bool:
        position = self._find(name)
        parsed = self._grid.cells[position]
        if parsed.dtype.kind in "biuf" or (
            isinstance(parsed.dtype, pd.CategoricalDtype) and parsed.cat.ordered
        ):
            return bool(parsed.notna().any())
        return self._cells(position, as_written=False).is_mostly_numbers()

    def _name(self, position: int) -> str:
        return self.columns[sum(map(bool, self._grid.names[:position]))]

    def _cells(self, position: int, *, as_written: bool) -> Cells:
        grid = self._grid
        series = grid.cells[position]
        if as_written and grid.as_written:
            series = grid.as_written(position).loc[series.index]
        return Cells(
            name=self._name(position),
            series=series,
            decimal=self._decimal or grid.decimal,
            is_decimal_given=self._decimal is not None,
            may_group_with_points=grid.may_group_with_points,
            missing=self._missing,
            notes=grid.notes,
        )

    def _find(self, name: Any) -> int:
        names, wanted = self._grid.names, tidy(name)
        found = [j for j, own in enumerate(names) if own and own == wanted]
        found = found or [j for j, own in enumerate(names) if own and fold(own) == fold(wanted)]
        if not found and (numbered := re.fullmatch(r"(.+)#([1-9]\d*)", wanted)):
            twins = [j for j, own in enumerate(names) if own == numbered[1]]
            twins = twins or [j for j, own in enumerate(names) if fold(own) == fold(numbered[1])]
            found = twins[int(numbered[2]) - 1 :][:1]
        if not found:
            by_fold = {fold(column): column for column in self.columns}
            near = [by_fold[match] for match in get_close_matches(fold(wanted), by_fold)]
            hint = (
                f"Did you mean {preview(near)}?"
                if near
                else f"The columns are {preview(self.columns, 30)}."
            )
            if len(names) == 1:
                hint += " If that is several columns, say what is between them with --separator."
            raise InputError(f"There is no column {wanted!r}. {hint}")
        cells = self._grid.cells
        for other in found[1:]:
            first, second = (
                cells[j].astype(object).where(cells[j].notna(), "") for j in (found[0], other)
            )
            if (first != second).any():
                raise InputError(
                    f"Columns {found[0] + 1} and {other + 1} are both named {wanted!r}, and "
                    "differ in row "
                    f"{(first != second).idxmax()}. Write '{wanted}#1' or "
                    f"'{wanted}#{found.index(other) + 1}'."
                )
        if len(found) > 1:
            self._grid.notes.append(f"The {len(found)} columns named {wanted!r} are the same.")
        return found[0]
