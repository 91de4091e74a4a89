"""Checking that the rows of delimited text line up under their header.

pandas pads a short row in silence, which slides its cells under the wrong names.
"""

import csv
import io
from collections.abc import Iterator
from typing import Any

from ordinalstats._display import counted
from ordinalstats.errors import InputError
from ordinalstats.tables._grid import MAX_COLUMNS, require_size
from ordinalstats.tables._numbers import is_number


def row_reader(text: str, separator: str) -> Any:
    """Return a reader that splits rows as pandas will."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # A long remark is no fault.
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def guarded(rows: Iterator[list[str]], reader: Any) -> Iterator[list[str]]:
    """Yield the rows, turning the reader's failure into a refusal."""
    try:
        yield from rows
    except csv.Error as error:
        raise InputError(
            f"Line {reader.line_num} cannot be read: {error}. Is a quote left open?"
        ) from None


def has_row_names(names: list[str], sample: list[list[str]], body: bytes, separator: str) -> bool:
    """Tell whether every row begins with a name of its own, for which the header has no cell."""
    rows = [row for row in sample[:-1] or sample if any(row)]
    if not rows or any(len(row) != len(names) + 1 for row in rows):
        return False
    if len({row[0] for row in rows}) < len(rows) or not any(row[-1] for row in rows):
        return False
    # Among commas, an unquoted decimal comma in every row would look the same.
    return (
        separator != ","
        or body.startswith(b'"')
        or not any(
            all(row[j].lstrip("-").isdigit() and row[j + 1].isdigit() for row in rows)
            for j in range(len(names))
        )
    )


def check_widths(body: bytes, separator: str, names: list[str], first_row: int) -> int:
    """Refuse rows whose cells would slide under the wrong names; return the widest row's size."""
    if _all_lines_have(body, separator, len(names) - 1):
        return len(names)
    n_named, width = max(j + 1 for j, name in enumerate(names) if name), len(names)
    reader, start = row_reader(body.decode(), separator), 0
    lines: list[str] = []
    for number, row in enumerate(guarded(reader, reader), start=first_row):
        if reader.line_num > start + 1:
            lines = lines or body.decode().split("\n")
            if _look_like_rows(lines[start : reader.line_num], separator, len(names)):
                raise InputError(
                    f"A quote opened in row {number} swallows the next "
                    f"{counted(reader.line_num - start - 1, 'line')}, as if of one cell. Remove it."
                )
        start = reader.line_num
        if len(row) != len(names):
            width = max(width, len(row))
            if "".join(row[len(names) :] if len(row) >= n_named else row).strip():
                raise InputError(
                    f"Row {number} has {len(row)} cells, but the header has {len(names)}. Put "
                    f"quotes around values that contain {separator!r}, and keep a place for "
                    "empty ones."
                )
    require_size("columns", width, MAX_COLUMNS)
    return width


def _all_lines_have(body: bytes, separator: str, count: int) -> bool:
    if separator == " ":  # A run of spaces is one separator.
        return False
    mark = separator.encode()
    skeleton = body.translate(None, bytes(set(range(256)) - {*mark, *b'\n"'})) + b"\n"
    skeleton = skeleton.replace(b'""', b"")  # Quotes around neither separator nor line end.
    return skeleton == (mark * count + b"\n") * (len(skeleton) // (count + 1))


def _look_like_rows(lines: list[str], separator: str, width: int) -> bool:
    """Tell a stray quote from a cell of several lines: its lines are full rows, with numbers."""
    rows = [cells for line in lines if len(cells := line.split(separator)) >= width]
    return len(rows) >= max(2, len(lines) / 2) and any(
        sum(is_number(cell.strip()) for cell in column) >= max(2, len(rows) / 2)
        for column in zip(*rows, strict=False)
    )
