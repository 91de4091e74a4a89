"""Recognising a file's format, and reading it."""

import gzip
import io
import re
import zlib
from collections.abc import Collection
from os import PathLike
from pathlib import Path
from typing import IO, Any

from ordinalstats._inputs import check_choice, check_integer
from ordinalstats.errors import InputError
from ordinalstats.tables import _formats
from ordinalstats.tables._grid import MAX_BYTES, MAX_COLUMNS, Grid, require_size
from ordinalstats.tables._table import Table
from ordinalstats.tables._text import read_text, to_utf8

_SIGNATURES = {
    "spreadsheet": re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
    "Parquet": re.compile(rb"PAR1[\x00-\x1f]"),
    "SPSS": re.compile(rb"\$FL[23]"),
    "Stata": re.compile(rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01"),
    "ARFF": re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|%[^\n]*+)*+@relation\s", re.I),
}
_OPTIONS = {
    "text": {"encoding", "separator", "decimal", "header_row"},
    "spreadsheet": {"sheet", "header_row", "decimal"},
    "ARFF": {"encoding"},
}


def read_table(
    source: str | PathLike[str] | IO[Any],
    *,
    columns: Collection[str] = (),
    sheet: str | int | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    missing: Collection[str] = (),
) -> Table:
    r"""Read delimited text, Excel, OpenDocument, Stata, SPSS, Parquet or ARFF, gzipped or not.

    The format is told from the content. What is not given is decided from the file, and recorded
    in `Table.notes`; what is ambiguous is refused. The limits are 1 GiB, unpacked, and 20,000
    columns. Formats other than text and ARFF need the ``files`` extra.

    Parameters
    ----------
    source : path or open file
    columns : collection of str
        Names that the table should have. They help to find the sheet and the header.
    sheet : str or int, optional
        A sheet's name, or its number from 1.
    encoding, separator : str, optional
        Of delimited text.
    decimal : {".", ","}, optional
    header_row : int, optional
        The number of the header's row, from 1.
    missing : collection of str
        Further spellings of a missing value, such as "-999".

    Returns
    -------
    Table

    Examples
    --------
    >>> import io
    >>> table = read_table(io.StringIO("Stage;Marker\nmild;1,5\nMILD;n/a\nNone;1.234,5"))
    >>> table.numbers("marker").tolist()
    [1.5, nan, 1234.5]
    >>> table.labels("stage", order=["None", "mild"]).tolist()
    ['mild', 'mild', 'None']
    """
    if decimal is not None:
        check_choice("decimal", decimal, ".,")
    if header_row is not None:
        check_integer("header_row", header_row, 1)
    separator = {"tab": "\t", "\\t": "\t"}.get(separator or "", separator)
    if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n'):
        raise InputError(f'separator must be one plain character, or "tab"; not {separator!r}.')
    raw = _load(source)
    kind = next((kind for kind, signature in _SIGNATURES.items() if signature.match(raw)), "text")
    given = {
        "sheet": sheet,
        "encoding": encoding,
        "separator": separator,
        "decimal": decimal,
        "header_row": header_row,
    }
    for name, value in given.items():
        if value is not None and name not in _OPTIONS.get(kind, ()):
            raise InputError(f"--{name.replace('_', '-')} does not apply to this {kind} file.")
    names = [columns] if isinstance(columns, str) else list(columns)
    if kind == "text":
        notes: list[str] = []
        text = to_utf8(raw, encoding, notes)
        grid = read_text(
            text, notes, separator=separator, decimal=decimal, header_row=header_row, expected=names
        )
    else:
        grid = _read_format(kind, raw, given, names)
    require_size("columns", len(grid.names), MAX_COLUMNS)
    if grid.cells.empty:
        raise InputError("The table has a header but no rows.")
    return Table(grid, decimal, [missing] if isinstance(missing, str) else missing)


def _load(source: Any) -> bytes:
    if not isinstance(source, str | PathLike) and not hasattr(source, "read"):
        raise InputError(f"source must be a path or an open file, not {type(source).__name__}.")
    try:
        if hasattr(source, "read"):
            raw = source.read(MAX_BYTES + 1)
            raw = raw.encode() if isinstance(raw, str) else raw
        else:
            require_size("bytes", Path(source).stat().st_size, MAX_BYTES)
            with Path(source).open("rb") as file:
                raw = file.read(MAX_BYTES + 1)
        if raw.startswith(b"\x1f\x8b"):
            raw = gzip.GzipFile(fileobj=io.BytesIO(raw)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {getattr(source, 'name', source)}: {cause}.") from None
    require_size("bytes", len(raw), MAX_BYTES)
    return raw


def _read_format(kind: str, raw: bytes, given: dict[str, Any], names: list[str]) -> Grid:
    try:
        if kind == "spreadsheet":
            return _formats.read_workbook(raw, given["sheet"], given["header_row"], names)
        if kind == "ARFF":
            notes: list[str] = []
            grid = _formats.read_arff(to_utf8(raw, given["encoding"], notes).decode())
            grid.notes.extend(notes)
            return grid
        if kind == "Parquet":
            return _formats.read_parquet(raw)
        return _formats.read_labelled(raw, "dta" if kind == "Stata" else "sav")
    except InputError:
        raise
    except Exception as error:  # Each library has its own classes for a damaged file.
        raise InputError(
            f"The file looks like a {kind} file, but cannot be read: {error}"
        ) from error
