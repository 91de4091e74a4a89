"""Delimited text: decide its form from the head, then let pandas parse it."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from ordinalstats.errors import InputError
from ordinalstats.tables._grid import MAX_COLUMNS, Grid, require_size, tidy
from ordinalstats.tables._layout import (
    HEAD_ROWS,
    TAIL_ROWS,
    count_footer,
    count_units,
    find_header,
    names_row,
)
from ordinalstats.tables._numbers import decimal_evidence, is_number
from ordinalstats.tables._rows import check_widths, guarded, row_reader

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
            if b"\r" in text:
                plain = text.translate(None, b"\r")
                is_windows = len(text) - len(plain) == text.count(b"\r\n")
                return plain if is_windows else re.sub(b"\r+\n|\r", b"\n", text)
            return text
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
    if re.match(r'\s*(<(!doctype|html|table|\?xml)|\[?\s*\{\s*"|%PDF-)', head_text, re.I):
        raise InputError(
            "The file holds HTML, XML, JSON or PDF, which is not read. Save it as CSV."
        )
    require_size("columns", max(map(head_text.partition("\n")[0].count, _SEPARATORS)), MAX_COLUMNS)
    if separator is None:
        declared = re.match(r'"?sep=(.)', head_text)
        separator = declared[1] if declared else _find_separator(head_text, expected)
        if separator != ",":
            name = _SEPARATORS.get(separator, repr(separator))
            notes.append(f"Columns are separated by {name} (--separator overrides this).")
    reader = row_reader(head_text, separator)
    ends, head = [], []
    for row in guarded(islice(reader, HEAD_ROWS + (header_row or 0)), reader):
        head.append(list(map(tidy, row)))
        ends.append(reader.line_num)
    at = find_header(head, header_row, expected, notes)
    names = head[at]
    at += count_units(head[at + 1 :], notes)
    sample, body = head[at + 1 :], b"".join(text.split(b"\n", ends[at])[ends[at] :])

    lines = body.rsplit(b"\n", TAIL_ROWS)[-TAIL_ROWS:]
    tail = [
        list(map(tidy, next(row_reader(line.decode()[:100_000], separator), []))) for line in lines
    ]
    if not any(line.count(b'"') % 2 for line in lines) and (
        count := count_footer(names, sample, tail, expected, notes)
    ):
        body = body[: max(len(body) - sum(len(line) + 1 for line in lines[-count:]), 0)]
    width = check_widths(body, separator, names, at + 2)

    evidence = decimal_evidence(cell for row in sample for cell in row)
    # Among commas, a quoted "1,2" may be a list, so it says nothing of the other columns.
    if decimal is None and len(evidence) == 1 and separator not in evidence:
        (decimal,) = evidence
        if decimal == ",":
            notes.append("Numbers have decimal commas (--decimal overrides this).")
    parse = partial(_parse, body, separator, width, at + 2)
    as_written = partial(_column_as_written, parse)
    doubtful = decimal is None and (separator != "," or "," in evidence)
    mark = "," if decimal == "," != separator else "."
    is_unsafe = doubtful or decimal == separator
    if is_unsafe:
        cells = parse(dtype=str, na_values=[""])
    else:
        words = dict.fromkeys(_columns_of_few_words(sample), "category")
        cells = parse(decimal=mark, na_values=_SURELY_MISSING, dtype=words, **_EXACT)
    is_empty = np.logical_and.reduce([column.isna().to_numpy() for _, column in cells.items()])
    if is_empty.any():  # A row of "NA" is a case, if an incomplete one.
        is_empty = _are_blank(body, separator, is_empty, parse)
    if is_empty.any():
        cells = cells[~is_empty]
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


def _columns_of_few_words(sample: list[list[str]]) -> list[int]:
    """Find the columns that are quicker to parse as categories."""
    columns = (set(column) - set(_SURELY_MISSING) for column in zip(*sample, strict=False))
    return [
        j
        for j, words in enumerate(columns)
        if 0 < 10 * len(words) < len(sample) and not any(map(is_number, words))
    ]


def _are_blank(body: bytes, separator: str, suspects: np.ndarray, parse: Any) -> np.ndarray:
    """Tell which of the suspect rows have nothing written in them."""
    ends = np.flatnonzero(np.frombuffer(body, np.uint8) == ord("\n"))
    if len(suspects) not in (len(ends) + 1, len(ends) + 1 - body.endswith(b"\n")):
        return parse(dtype=str, na_values=[""]).isna().all(axis=1).to_numpy()  # Rows span lines.
    edges, filler = np.concatenate([[-1], ends, [len(body)]]), f' "{separator}'.encode()
    is_blank = suspects.copy()
    is_blank[suspects] = [
        not body[edges[i] + 1 : edges[i + 1]].strip(filler) for i in np.flatnonzero(suspects)
    ]
    return is_blank


def _find_separator(head: str, expected: Collection[str]) -> str:
    """Choose the one that yields the expected names, or else the most regular rows."""

    def merit(separator: str) -> tuple[bool, float]:
        try:
            rows = [row for row in islice(row_reader(head, separator), 60) if row]
        except csv.Error:
            return False, 0
        widths = Counter(len(row) for row in rows if len(row) > 1)
        regular = max(widths.values(), default=0) / max(len(rows), 1)
        return names_row(rows, expected) is not None, min(regular, 0.8) if regular > 0.3 else 0

    merits = {separator: merit(separator) for separator in _SEPARATORS}
    best = max(merits, key=merits.__getitem__)
    return best if merits[best][1] else ","


def _parse(body: bytes, separator: str, width: int, first_row: int, **options: Any) -> pd.DataFrame:
    # A leading row of empty cells fixes the width, whatever the first real row holds.
    padded = io.BytesIO(separator.encode() * (width - 1) + b"\n" + body)
    try:
        cells = pd.read_csv(
            padded,
            sep=separator,
            header=0,
            names=range(width),
            index_col=False,
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,  # One type for a whole column.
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
