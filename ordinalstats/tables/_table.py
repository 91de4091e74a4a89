"""A table from a file, whose columns are interpreted when they are asked for."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from ordinalstats._inputs import check_order
from ordinalstats._notes import Notes
from ordinalstats._results import Printable, Printout
from ordinalstats.errors import ClassOrderError
from ordinalstats.tables._cells import Cells
from ordinalstats.tables._classes import as_classes
from ordinalstats.tables._grid import Grid, StoredColumn, fold
from ordinalstats.tables._measurements import as_numbers, is_mostly_numbers, require_no_total
from ordinalstats.tables._names import Names
from ordinalstats.tables._numbers import MISSING
from ordinalstats.tables._stray_codes import Part
from ordinalstats.tables._wide import VALUE, stacked


class Table(Printable):
    r"""A table that `read_table` has read from a file.

    A column is interpreted only when you ask for it: as a marker with `Table.numbers`, as classes
    with `Table.labels`, or as it is written with `Table.texts`. A bad cell in a column that you do
    not use therefore does no harm. Each column comes as a pandas Series, indexed by the number of
    the row in the file.

    Names match whatever their letter case. If several columns have the same name, ``"name#2"`` is
    the second of them. ``len(table)`` is the number of rows.

    See Also
    --------
    ordinalstats.tables.read_table : Read a file.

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
        self._names = Names(grid)

    @property
    def columns(self) -> list[str]:
        """The names of the columns, with repeats numbered and unnamed columns left out."""
        return list(self._names.shown.values())

    @property
    def notes(self) -> tuple[str, ...]:
        """The decisions made so far about the file, and about the columns asked for."""
        return Notes(self._grid.notes)

    def numbers(self, name: str, order: Sequence[Hashable] | None = None) -> pd.Series:
        r"""Return a column as a marker: numbers, or ordered levels.

        A column with value labels gives its codes, unless the labels are themselves numbers. Values
        beyond a detection limit, such as ``<2.6``, all get one number just beyond that limit.

        Parameters
        ----------
        name : str
            The column's name, in any letter case.
        order : sequence, optional
            The levels of a text marker, from lowest to highest. Messages call it ``--levels``.

        Returns
        -------
        pandas.Series
            Numbers, with NaN where a value is missing. It is an ordered categorical instead if
            ``order`` is given, or if the file stores one.

        Raises
        ------
        ClassOrderError
            If a value is not among the levels in ``order``.
        InputError
            If there is no such column, if a cell holds other text, if detection limits leave the
            order of some cases unknown, or if a value such as -999 looks like a code for missing.

        Examples
        --------
        >>> import io
        >>> from ordinalstats.tables import read_table
        >>> table = read_table(io.StringIO("crp,pain\n<2.6,high\n3.1,low\nNA,low"))
        >>> table.numbers("crp").tolist()
        [2.55, 3.1, nan]
        >>> table.numbers("pain", order=["low", "high"]).cat.codes.tolist()
        [1, 0, 0]
        """
        position = self._names.find(name)
        stored = self._stored(position)
        is_ordered = stored.order is not None and not stored.is_nominal
        if order is not None or is_ordered:
            return self._classes(position, order, is_marker=True)
        return self._numbers(position, allows_limits=True)

    def labels(self, name: str, order: Sequence[Hashable] | None = None) -> pd.Series:
        r"""Return a column as classes.

        Labels that differ only in letter case are one class, unless ``order`` lists both.

        Parameters
        ----------
        name : str
            The column's name, in any letter case.
        order : sequence, optional
            The classes from lowest to highest, by value label or by code.

        Returns
        -------
        pandas.Series
            A categorical. It is ordered if the order is known from ``order``, from numbers, from
            the codes of value labels, or from the file's own list of categories.

        Raises
        ------
        ClassOrderError
            If a label is not in ``order``, or if two labels may be spellings of one class.
        InputError
            If there is no such column, or if a value looks like a code for missing, as does 8 on a
            scale from 1 to 5.

        Examples
        --------
        >>> import io
        >>> from ordinalstats.tables import read_table
        >>> read_table(io.StringIO("grade,x\n10,1\n9,2")).labels("grade").cat.categories.tolist()
        [9, 10]
        """
        return self._classes(self._names.find(name), order, is_marker=False)

    def texts(self, name: str) -> pd.Series:
        r"""Return a column as it is written, without stray spaces.

        Use this for identifiers and clusters, where "007" and "7" must stay different.

        Parameters
        ----------
        name : str
            The column's name, in any letter case.

        Returns
        -------
        pandas.Series
            Text, with None where a value is missing.

        Raises
        ------
        InputError
            If there is no such column.

        Examples
        --------
        >>> import io
        >>> from ordinalstats.tables import read_table
        >>> read_table(io.StringIO("id,x\n007,1\n7,2")).texts("id").tolist()
        ['007', '7']
        """
        return self._used(self._names.find(name), as_written=True).texts()

    def stack(self, columns: Sequence[str]) -> "Table":
        r"""Turn a table with a column for each class into one with a row for each case.

        Parameters
        ----------
        columns : sequence of str
            The columns of the classes, from lowest to highest.

        Returns
        -------
        Table
            A new table with the columns "class" and "value", followed by the other columns. The
            empty cells at the end of a short column do not count as cases.

        Raises
        ------
        ClassOrderError
            If fewer than two columns are named, or one is named twice.
        InputError
            If a column does not exist, or the columns differ in their value labels or missing
            codes.

        Examples
        --------
        >>> import io
        >>> from ordinalstats.tables import read_table
        >>> table = read_table(io.StringIO("well,ill\n1.5,4\n2.5,")).stack(["well", "ill"])
        >>> table.labels("class").tolist(), table.numbers("value").tolist()
        (['well', 'well', 'ill'], [1.5, 2.5, 4.0])
        """
        positions = [self._names.find(name) for name in check_order(columns, "columns")]
        if len(set(positions)) < max(len(positions), 2):
            raise ClassOrderError("The classes need two or more columns, each named once.")
        classes = {j: self._names.shown[j] for j in positions}
        grid = stacked(self._grid, classes, partial(self._stored, as_written=True))
        missing = [f"{VALUE}={value}" for j in classes for value in self._missing_in(j)]
        return Table(grid, self._decimal, [*self._missing, *missing])

    def to_frame(self) -> pd.DataFrame:
        r"""Return all the named columns as a DataFrame.

        Categories, and ratings with value labels, become classes. A measurement becomes numbers,
        even if some of its codes have labels. Any other column stays text.

        Returns
        -------
        pandas.DataFrame
            The columns, indexed by the number of the row in the file.

        Raises
        ------
        InputError
            If any column cannot be interpreted, such as one that is mostly, but not wholly,
            numbers.

        Examples
        --------
        >>> import io
        >>> from ordinalstats.tables import read_table
        >>> read_table(io.StringIO("id,x\na,0.5\nb,NA")).to_frame()
          id    x
        2  a  0.5
        3  b  NaN
        """
        columns = {}
        for position, name in self._names.shown.items():
            if self._is_categorical(position):
                columns[name] = self._classes(position, None, is_marker=True)
            else:
                columns[name] = (self.numbers if self._is_numeric(name) else self.texts)(name)
        return pd.DataFrame(columns)

    def __len__(self) -> int:
        return len(self._grid.rows)

    def _printout(self) -> Printout:
        columns = {"columns": ", ".join(self.columns)}
        return Printout(f"Table of {len(self)} rows", columns, notes=self.notes)

    def _numbers(
        self, position: int, *, allows_limits: bool, part: Part = "measurement"
    ) -> pd.Series:
        is_plain = self._is_plain(self._stored(position))
        cells = self._used(position, as_written=not is_plain)
        if is_plain and not (cells.missing or cells.stored.labels or cells.stored.missing):
            numbers = cells.stored.values.astype(float).rename(cells.name)
            cells.require_no_stray_codes(numbers.to_numpy(), part)
        else:
            numbers = as_numbers(cells, part, allows_limits=allows_limits)
        cells.require_known_order()
        if len(numbers) and part == "measurement":
            require_no_total(cells, numbers.to_numpy(float), numbers.index[-1])
        return numbers

    def _classes(self, position: int, order: Sequence[Hashable] | None, *, is_marker: bool) -> Any:
        parsed, declared = self._stored(position).values, order
        if order is not None:
            declared = check_order(order, "The levels" if is_marker else "order")
        names_missing = any(fold(label) in MISSING for label in declared or ())
        # As floats, grades 1.1 and 1.10 would be one class.
        has_fractions = parsed.dtype == float and bool((parsed.round() - parsed).any())
        as_written = names_missing or has_fractions or parsed.dtype == object
        cells = self._used(position, as_written=as_written)
        return as_classes(cells, declared, is_marker=is_marker)

    def _is_categorical(self, position: int) -> bool:
        stored = self._stored(position)
        if not stored.labels:
            return stored.order is not None
        cells = self._cells(position, as_written=False)
        return cells.codebook.names_categories(cells.present(MISSING, is_quiet=True).values())

    def _is_numeric(self, name: str) -> bool:
        position = self._names.find(name)
        stored = self._stored(position)
        if stored.values.dtype.kind in "biuf" or (stored.order and not stored.is_nominal):
            return bool(stored.values.notna().any())
        return is_mostly_numbers(self._cells(position, as_written=False))

    @staticmethod
    def _is_plain(stored: StoredColumn) -> bool:
        values = stored.values
        return values.dtype.kind in "biuf" and not values.astype(float).abs().max() >= 2**53

    def _stored(self, position: int, *, as_written: bool = False) -> StoredColumn:
        stored = self._grid.column(position)
        values = stored.as_written() if as_written and stored.as_written else stored.values
        return replace(stored, values=self._grid.counted(values), as_written=None)

    def _used(self, position: int, *, as_written: bool) -> Cells:
        cells = self._cells(position, as_written=as_written)
        self._grid.notes.extend(cells.stored.notes)
        for finding in cells.stored.doubts:
            self._grid.doubt("cell_format", cells.name, finding, "If they count as they are")
        return cells

    def _cells(self, position: int, *, as_written: bool) -> Cells:
        return Cells(
            name=self._names.shown[position],
            stored=self._stored(position, as_written=as_written),
            grid=self._grid,
            given_decimal=self._decimal,
            missing=self._missing_in(position),
        )

    def _missing_in(self, position: int) -> list[str]:
        """Return what is declared missing in this column, or in every one."""
        found = []
        for text in self._missing:
            positions, value = self._names.split_off(text)
            if not positions or position in positions:
                found.append(value)
        return found
