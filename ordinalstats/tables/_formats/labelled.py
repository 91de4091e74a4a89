"""Stata, SPSS and SAS, through pyreadstat."""

import codecs
import re
import string
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import pyreadstat

from ordinalstats._notes import Note
from ordinalstats.errors import InputError
from ordinalstats.tables._formats.settings import saved_design
from ordinalstats.tables._grid import Grid, Request, StoredColumn, numbered, tidy, unreadable

_TAGS = {*string.ascii_letters, "_"}  # Of missing numbers, such as Stata's .a.
_SAS_OWN_FORMAT = re.compile(r"(?i)\$?(best|f|e|z|d|char|commax?|dollarx?|percent|numx)?[\d.]*")


def read(raw: bytes, request: Request, kind: str) -> Grid:
    """Read a file of the kind that follows ``read_`` in pyreadstat's names."""
    if raw.startswith(b"**"):
        raise InputError("The file is from SAS's PROC CPORT, which is not read. Use XPORT.")
    # pyreadstat would read a second data set's bytes as rows of the first.
    if kind == "xport" and (count := raw.count(b"HEADER RECORD*******MEMB")) > 1:
        raise InputError(f"The file holds {count} SAS data sets. Export the one to read by itself.")
    options: dict[str, Any] = {} if kind in ("por", "xport") else {"user_missing": True}
    if request.encoding:
        options["encoding"] = codecs.lookup(request.encoding).name
    with TemporaryDirectory() as folder:
        (path := Path(folder, "table")).write_bytes(raw)
        load = partial(getattr(pyreadstat, f"read_{kind}"), str(path), **options)
        columns = _read_apart(load, None)
    names, stored = list(map(tidy, columns)), list(columns.items())

    def column(j: int) -> StoredColumn:
        key, (values, meta) = stored[j]
        if meta is None:
            raise unreadable(f"Column {names[j]!r}", values)
        return _column(key, values, meta, is_sas=kind in ("sas7bdat", "xport"))

    size = max((len(values) for values, meta in columns.values() if meta), default=0)
    rows = pd.RangeIndex(1, (size or len(column(0).values)) + 1)
    return Grid(names=names, rows=rows, column=column, design=saved_design(kind, raw, names))


def _read_apart(load: Callable[..., Any], names: list[str] | None) -> dict[str, tuple[Any, Any]]:
    """Return each column with its metadata, or its error: pyreadstat stops at one bad cell."""
    try:
        frame, meta = load(usecols=names)
        return {name: (values, meta) for name, values in frame.items()}
    except Exception as error:
        if re.search("(?i)rows|read|parse|invalid file", str(error)):  # No column is to blame.
            raise
        names = names or load(metadataonly=True)[1].column_names
        if len(names) == 1:
            return {names[0]: (error, None)}
    half = len(names) // 2
    return _read_apart(load, names[:half]) | _read_apart(load, names[half:])


def _column(key: str, values: pd.Series, meta: Any, *, is_sas: bool) -> StoredColumn:
    is_text = meta.readstat_variable_types[key] == "string"

    def value(stored: Any) -> Any:
        if not isinstance(stored, str):
            return stored
        return f".{stored}" if stored in _TAGS and not is_text else tidy(stored)

    if not pd.api.types.is_numeric_dtype(values):
        values = values.astype(object).map(value)
    labels = {value(c): tidy(text) for c, text in meta.variable_value_labels.get(key, {}).items()}
    missing = [(value(r["lo"]), value(r["hi"])) for r in meta.missing_ranges.get(key, ())]
    missing += [(value(tag), value(tag)) for tag in meta.missing_user_values.get(key, ())]
    notes, shown_by = [], meta.original_variable_types.get(key) or ""
    if is_sas and not _SAS_OWN_FORMAT.fullmatch(shown_by):
        text = f"SAS shows column {key!r} through the format {shown_by}, which is not in the file."
        advice = "Its stored values are read: check whether any means missing."
        notes.append(Note("display_format", f"{text} {advice}"))
    return StoredColumn(values=numbered(values), labels=labels, missing=missing, notes=notes)
