"""Spreadsheets, Stata, SPSS, Parquet and ARFF."""

import csv
import io
import re
import zipfile
from collections.abc import Collection
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from ordinalstats._inputs import preview
from ordinalstats.errors import InputError
from ordinalstats.tables._grid import MAX_BYTES, MAX_CELLS, Grid, fold, require_size, tidy
from ordinalstats.tables._layout import (
    HEAD_ROWS,
    TAIL_ROWS,
    count_footer,
    count_units,
    find_header,
    names_row,
)

_ATTRIBUTE = re.compile(r"""@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))\s*(.*)""", re.I)


def read_workbook(
    raw: bytes, sheet: str | int | None, header_row: int | None, expected: Collection[str]
) -> Grid:
    """Read one sheet of an Excel or OpenDocument file."""
    if raw.startswith(b"PK"):
        _check_archive(raw)
    book = _optional("python_calamine").CalamineWorkbook.from_filelike(io.BytesIO(raw))
    notes: list[str] = []
    name = _choose_sheet(book, sheet, expected, notes)
    page = book.get_sheet_by_name(name)
    rows = page.to_python(skip_empty_area=False)
    _fill_merged(rows, getattr(page, "merged_cell_ranges", None) or (), notes)
    head = _as_text(rows[: HEAD_ROWS + (header_row or 0)])
    at = find_header(head, header_row, expected, notes)
    names = head[at]
    at += count_units(head[at + 1 :], notes)
    body = rows[at + 1 :]
    n_footer = count_footer(names, head[at + 1 :], _as_text(body[-TAIL_ROWS:]), expected, notes)
    body = [  # As text, TRUE cannot pass for a 1 among numbers.
        [str(cell) if isinstance(cell, bool) else cell for cell in row]
        for row in body[: len(body) - n_footer]
    ]
    cells = pd.DataFrame(
        body, index=range(at + 2, at + 2 + len(body)), columns=range(len(names)), dtype=object
    )
    cells = cells.mask(cells == "").dropna(how="all").infer_objects()
    return Grid(names=names, cells=cells, notes=notes, decimal=None)


def read_labelled(raw: bytes, kind: str) -> Grid:
    """Read a Stata ("dta") or SPSS ("sav") file; value labels are ordered by their codes."""
    read = getattr(_optional("pyreadstat"), f"read_{kind}")
    with TemporaryDirectory() as folder:
        path = Path(folder, f"table.{kind}")
        path.write_bytes(raw)
        frame, meta = read(str(path))
    labels = {
        j: {
            code: tidy(label)
            for code, label in sorted(
                meta.variable_value_labels[name].items(),
                key=lambda item: (isinstance(item[0], str), item[0]),
            )
        }
        for j, name in enumerate(frame.columns)
        if name in meta.variable_value_labels and pd.api.types.is_numeric_dtype(frame[name])
    }
    return _from_frame(frame, labels)


def read_parquet(raw: bytes) -> Grid:
    """Read a Parquet file; ordered categoricals keep their order."""
    parquet = _optional("pyarrow.parquet")
    file = parquet.ParquetFile(io.BytesIO(raw))
    require_size("cells", file.metadata.num_rows * file.metadata.num_columns, MAX_CELLS)
    frame = file.read().to_pandas(integer_object_nulls=True)
    return _from_frame(frame.reset_index(drop=frame.index.names == [None]), {})


def read_arff(text: str) -> Grid:
    """Read a dense ARFF file; a nominal attribute's line gives its order."""
    names: list[str] = []
    levels, rows, numbers = {}, [], []
    is_data = False
    for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        if not line or line.startswith("%"):
            continue
        if is_data:
            rows.append(_arff_values(line))
            numbers.append(number)
            if line.startswith("{") or len(rows[-1]) != len(names):
                raise InputError(
                    f"Row {number} does not list all {len(names)} attributes. Sparse ARFF is not "
                    "read."
                )
        elif found := _ATTRIBUTE.match(line):
            if found[4].startswith("{"):
                levels[len(names)] = {
                    level: level for level in _arff_values(found[4][1:].partition("}")[0])
                }
            names.append(tidy(found[1] or found[2] or found[3]))
        else:
            is_data = line.lower().startswith("@data")
    cells = pd.DataFrame(rows, index=numbers, columns=range(len(names)), dtype=object)
    return Grid(names=names, cells=cells.mask(cells == "?"), value_labels=levels)


def _arff_values(line: str) -> list[str]:
    quote = '"' if '"' in line and "'" not in line else "'"
    return list(
        map(tidy, next(csv.reader([line], quotechar=quote, escapechar="\\", skipinitialspace=True)))
    )


def _from_frame(frame: pd.DataFrame, value_labels: dict[int, dict[Any, str]]) -> Grid:
    names = list(map(tidy, frame.columns))
    cells = frame.set_axis(range(len(names)), axis=1).set_axis(range(1, len(frame) + 1))
    return Grid(names=names, cells=cells, decimal=None, value_labels=value_labels)


def _fill_merged(rows: list[list[Any]], ranges: Any, notes: list[str]) -> None:
    """Give a cell that is merged downwards to each of its rows, as the sheet shows it."""
    filled = []
    for (top, left), (bottom, right) in ranges:
        if left == right and top < min(bottom, len(rows) - 1) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
            filled.append(top + 1)
    if filled:
        notes.append(
            f"{len(filled)} merged cell(s), the first in row {min(filled)}, count for every row "
            "that they span."
        )


def _as_text(rows: list[list[Any]]) -> list[list[str]]:
    return [
        [f"{cell:.15g}" if isinstance(cell, float) else tidy(cell) for cell in row] for row in rows
    ]


def _choose_sheet(
    book: Any, sheet: str | int | None, expected: Collection[str], notes: list[str]
) -> str:
    names: list[str] = book.sheet_names
    if sheet is not None:
        by_name = [name for name in names if fold(name) == fold(sheet)]
        if by_name or (str(sheet).isdecimal() and 1 <= int(sheet) <= len(names)):
            return by_name[0] if by_name else names[int(sheet) - 1]
        raise InputError(f"There is no sheet {sheet!r}. The sheets are {preview(names)}.")
    if len(names) == 1:
        return names[0]
    heads = {
        name: _as_text(book.get_sheet_by_name(name).to_python(nrows=HEAD_ROWS)) for name in names
    }
    filled = [name for name, head in heads.items() if any(map(any, head))] or names[:1]
    fitting = [name for name in filled if names_row(heads[name], expected) is not None] or filled
    if len(fitting) > 1:
        raise InputError(
            f"Several sheets could be meant: {preview(fitting)}. Choose one with --sheet."
        )
    notes.append(f"The sheet {fitting[0]!r} is read (--sheet overrides this).")
    return fitting[0]


def _check_archive(raw: bytes) -> None:
    """Refuse a workbook that would unpack to more than the limits."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        require_size(
            "bytes when unpacked", sum(entry.file_size for entry in archive.infolist()), MAX_BYTES
        )
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                with archive.open(name) as part:
                    corner = re.search(
                        rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"', part.read(4096)
                    )
                if corner:
                    width = sum(26**i * (letter - 64) for i, letter in enumerate(corner[1][::-1]))
                    require_size("cells in a sheet", width * int(corner[2]), MAX_CELLS)


def _optional(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f'This format needs {module}. From a clone: pip install ".[files]"'
        ) from None
