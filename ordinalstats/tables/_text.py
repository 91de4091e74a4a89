"""Delimited text: decide its form from the head, then let pandas parse it."""

import codecs
import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterator
from functools import partial
from itertools import islice
from typing import Any

import pandas as pd

from ordinalstats.errors import InputError
from ordinalstats.tables._grid import MAX_COLUMNS, Grid, require_size, tidy
from ordinalstats.tables._layout import HEAD_ROWS, TAIL_ROWS, count_footer, find_header, names_row
from ordinalstats.tables._numbers import decimal_evidence

_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}  # Likeliest on a tie.
_SURELY_MISSING = ["", "NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null"]
_HEAD_BYTES = 2**22
# Before 3.1, pandas rounds the last digit loosely unless told otherwise.
_EXACT = (
    {"float_precision": "round_trip"}
    if tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
    else {}
)


def to_utf8(raw: bytes, encoding: str | None, notes: list[str]) -> bytes:
    """Return the text in UTF-8, with plain line ends."""
    candidates = [encoding] if encoding else _likely_encodings(raw)
    for name in candidates:
        try:
            text = raw if name == "utf-8" and raw.isascii() else raw.decode(name).encode()
        except LookupError:
            raise InputError(f"There is no encoding {name!r}.") from None
        except UnicodeError:
            continue
        if b"\0" not in text:
            if name != "utf-8" and not encoding:
                notes.append(f"The text is read as {name} (--encoding overrides this).")
            text = text.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")
            return (
                re.sub(b"\r+\n|\r", b"\n", text)
                if b"\r" in text.replace(b"\r\n", b"") or b"\r\r" in text
                else text.replace(b"\r\n", b"\n")
            )
    raise InputError(
        f"The file is not text in {' or '.join(candidates)}, nor of a known format. Save it as "
        "CSV in UTF-8."
    )


def read_text(
    text: bytes,
    notes: list[str],
    *,
    separator: str | None,
    decimal: str | None,
    header_row: int | None,
    expected: Collection[str],
) -> Grid:
    """Read UTF-8 text whose cells are separated by one character."""
    text, head_text = text.rstrip(b"\n"), text[:_HEAD_BYTES].decode(errors="ignore")
    require_size("columns", max(map(head_text.partition("\n")[0].count, _SEPARATORS)), MAX_COLUMNS)
    if separator is None:
        declared = re.match(r'"?sep=(.)', head_text)
        separator = declared[1] if declared else _find_separator(head_text, expected)
        if separator != ",":
            name = _SEPARATORS.get(separator, repr(separator))
            notes.append(f"Columns are separated by {name} (--separator overrides this).")
    reader = _reader(head_text, separator)
    ends, head = [], []
    for row in _guarded(islice(reader, HEAD_ROWS + (header_row or 0)), reader):
        head.append(list(map(tidy, row)))
        ends.append(reader.line_num)
    at = find_header(head, header_row, expected, notes)
    names, body = head[at], b"".join(text.split(b"\n", ends[at])[ends[at] :])

    lines = body.rsplit(b"\n", TAIL_ROWS)[-TAIL_ROWS:]
    tail = [
        list(map(tidy, next(_reader(line.decode()[:100_000], separator), []))) for line in lines
    ]
    if not any(line.count(b'"') % 2 for line in lines) and (
        count := count_footer(head[at + 1 :], tail, notes)
    ):
        body = body[: max(len(body) - sum(len(line) + 1 for line in lines[-count:]), 0)]
    width = _check_widths(body, separator, names, at + 2)

    evidence = decimal_evidence(cell for row in head[at + 1 :] for cell in row)
    if decimal is None and len(evidence) == 1:
        (decimal,) = evidence
        if decimal == ",":
            notes.append("Numbers have decimal commas (--decimal overrides this).")
    parse = partial(_parse, body, separator, width, at + 2)
    as_written = partial(_column_as_written, parse)
    doubtful = decimal is None and (separator != "," or "," in evidence)
    mark = "," if decimal == "," != separator else "."
    is_unsafe = doubtful or decimal == separator
    cells = (
        parse(dtype=str, na_values=[""])
        if is_unsafe
        else parse(decimal=mark, na_values=_SURELY_MISSING, **_EXACT)
    )
    is_empty = cells.isna().all(axis=1)
    if is_empty.any():  # A row of "NA" is a case, if an incomplete one.
        cells = cells[
            ~(is_empty if is_unsafe else parse(dtype=str, na_values=[""]).isna().all(axis=1))
        ]
    return Grid(
        names=names + [""] * (width - len(names)),
        cells=cells,
        notes=notes,
        decimal=decimal,
        may_group_with_points=doubtful,
        as_written=as_written,
    )


def _likely_encodings(raw: bytes) -> list[str]:
    if raw.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return ["utf-32"]
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return ["utf-16"]
    for start, name in ((1, "utf-16-le"), (0, "utf-16-be")):
        if len(raw) > 8 and raw[start:200:2].count(0) > 0.8 * len(raw[start:200:2]):
            return [name]
    return ["utf-8", "cp1252"]


def _reader(text: str, separator: str) -> Any:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def _guarded(rows: Iterator[list[str]], reader: Any) -> Iterator[list[str]]:
    try:
        yield from rows
    except csv.Error as error:
        raise InputError(
            f"Line {reader.line_num} cannot be read: {error}. Is a quote left open?"
        ) from None


def _find_separator(head: str, expected: Collection[str]) -> str:
    """Choose the one that yields the expected names, or else the most regular rows."""

    def merit(separator: str) -> tuple[bool, float]:
        try:
            rows = [row for row in islice(_reader(head, separator), 60) if row]
        except csv.Error:
            return False, 0
        widths = Counter(len(row) for row in rows if len(row) > 1)
        regular = max(widths.values(), default=0) / max(len(rows), 1)
        return names_row(rows, expected) is not None, min(regular, 0.8) if regular > 0.3 else 0

    merits = {separator: merit(separator) for separator in _SEPARATORS}
    best = max(merits, key=merits.__getitem__)
    return best if merits[best][1] else ","


def _check_widths(body: bytes, separator: str, names: list[str], first_row: int) -> int:
    """Refuse rows whose cells would slide under the wrong names; return the widest row's size."""
    if b'"' not in body and _all_lines_have(body, separator, len(names) - 1):
        return len(names)
    n_named, width = max(j + 1 for j, name in enumerate(names) if name), len(names)
    reader = _reader(body.decode(), separator)
    for number, row in enumerate(_guarded(reader, reader), start=first_row):
        if len(row) != len(names):
            width = max(width, len(row))
            if "".join(row[len(names) :] if len(row) >= n_named else row).strip():
                raise InputError(
                    f"Row {number} has {len(row)} cells, but the header has {len(names)}. Put "
                    "quotes "
                    f"around values that contain {separator!r}, and keep a place for empty ones."
                )
    require_size("columns", width, MAX_COLUMNS)
    return width


def _all_lines_have(body: bytes, separator: str, count: int) -> bool:
    mark = separator.encode()
    skeleton = body.translate(None, bytes(set(range(256)) - {*mark, *b"\n"})) + b"\n"
    return skeleton == (mark * count + b"\n") * (len(skeleton) // (count + 1))


def _parse(body: bytes, separator: str, width: int, first_row: int, **options: Any) -> pd.DataFrame:
    # A leading row of empty cells fixes the width, whatever the first real row holds.
    padded = io.BytesIO(separator.encode() * (width - 1) + b"\n" + body)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # Mixed columns are read again.
            cells = pd.read_csv(
                padded,
                sep=separator,
                header=0,
                names=range(width),
                index_col=False,
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                **options,
            )
    except pd.errors.ParserError as error:
        raise InputError(
            f"The text cannot be read as a table; is a quote left open? {error}"
        ) from None
    cells.index = pd.RangeIndex(first_row, first_row + len(cells))
    return cells


def _column_as_written(parse: Any, position: int) -> pd.Series:
    return parse(usecols=[position], dtype=str, na_values=[""])[position]
