"""Delimited text as columns of cells, with every guess about its form reported."""

import codecs
import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from ordinalstats._inputs.options import preview
from ordinalstats.errors import InputError

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs"}


@dataclass(frozen=True)
class TextTable:
    """Chosen columns of a file, still as text."""

    cells: dict[str, list[str]]
    lines: list[int]  # Where each row ends in the file, for messages.
    separator: str
    notes: list[str]


def read_columns(path: Path, names: Sequence[str]) -> TextTable:
    """Read the named columns of a file whose first row is the header."""
    text, notes = _decode(path)
    first_line = text.lstrip("\r\n").partition("\n")[0].partition("\r")[0]
    separator = max(_SEPARATORS, key=lambda s: len(next(csv.reader([first_line], delimiter=s))))
    if separator != ",":
        notes.append(f"Columns are separated by {_SEPARATORS[separator]}.")
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
    table = TextTable({name: [] for name in names}, [], separator, notes)
    try:
        rows = (row for row in reader if any(cell.strip() for cell in row))
        header = [cell.strip() for cell in next(rows, [])]
        if not header:
            raise InputError(f"{path} is empty.")
        positions = {name: _find_column(name, header) for name in names}
        for row in rows:
            if len(row) != len(header):
                raise InputError(
                    f"Line {reader.line_num} of {path} has {len(row)} fields, but the header has "
                    f"{len(header)}. Put quotes around values that contain {separator!r}."
                )
            table.lines.append(reader.line_num)
            for name, position in positions.items():
                table.cells[name].append(row[position].strip())
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num} of {path} is not valid CSV: {error}.") from None
    if not table.lines:
        raise InputError(f"{path} has a header but no rows.")
    return table


def _decode(path: Path) -> tuple[str, list[str]]:
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    is_utf16 = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ["utf-16"] if is_utf16 else ["utf-8-sig", "cp1252"]:
        try:
            text = raw.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text, [] if encoding == "utf-8-sig" else [f"The text is read as {encoding}."]
    raise InputError(f"{path} is not a text file. Save it as CSV in UTF-8.")


def _find_column(name: str, header: list[str]) -> int:
    if header.count(name) > 1:
        raise InputError(f"{header.count(name)} columns are named {name!r}. Rename all but one.")
    if name not in header:
        folded = {column.casefold(): column for column in header}
        near = [folded[match] for match in get_close_matches(name.casefold(), folded)]
        hint = (
            f"Did you mean {preview(near)}?" if near else f"The columns are {preview(header, 30)}."
        )
        raise InputError(f"There is no column {name!r}. {hint}")
    return header.index(name)
