"""Choosing a workbook's sheet, and finding the table on it."""

import io
import warnings
import zipfile
from bisect import bisect_left
from datetime import datetime, time

import pandas as pd

from ordinalstats._display import counted
from ordinalstats._inputs import mention, preview
from ordinalstats._notes import Note
from ordinalstats.errors import InputError
from ordinalstats.tables._formats.sheet import ERROR, STALE, STRUCK, Sheet, Tab
from ordinalstats.tables._grid import (
    MAX_BYTES,
    Grid,
    Request,
    StoredColumn,
    fold,
    reader,
    require_size,
    tidy,
)
from ordinalstats.tables._layout import (
    HEAD_ROWS,
    TAIL_ROWS,
    count_descriptions,
    count_footer,
    find_header,
    names_row,
)


def read(raw: bytes, request: Request) -> Grid:
    """Read one sheet. Time and memory follow its filled cells, however far apart they lie."""
    notes: list[Note] = []
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # Of what it could not save again.
        tab = _choose(_tabs(raw, request.encoding), request, notes)
        sheet = tab.read(None)
    places, filled = sorted(sheet.columns), _filled_rows(sheet)
    if not filled:
        raise InputError(f"The sheet {tab.name!r} has no cells.")
    _fill_merged(sheet, filled, notes)
    n_head = min(HEAD_ROWS + max(request.header_row or 0, filled[0]), filled[-1] + 1)
    head = [[""] * len(places)] * n_head  # The empty rows share one list.
    for row in filled[: bisect_left(filled, n_head)]:
        head[row] = _row_as_text(sheet, row)
    at = find_header(head, request.header_row, request.expected, notes)
    names = head[at]
    at += count_descriptions(head[at + 1 :], notes)
    body = filled[bisect_left(filled, at + 1) :]
    last = body[-TAIL_ROWS - 1 :]
    spaced = sorted({*last, *(row + 1 for row in last[:-1])})[-TAIL_ROWS:]  # A row for each gap.
    tail = [_row_as_text(sheet, row) for row in spaced]
    if count := count_footer(names, head[at + 1 :], tail, request.expected, notes):
        body = body[: bisect_left(body, spaced[-count])]
    named = set().union(*(sheet.columns[p] for p, name in zip(places, names, strict=True) if name))
    if strays := [row + 1 for row in body if row not in named]:
        text = (
            f"{mention('Row', strays, 'have')} nothing in any named column. Such rows are left out."
        )
        notes.append(Note("stray_cells", text))
    body = [row for row in body if row in named]
    if hidden := [row + 1 for row in body if row in sheet.hidden_rows]:
        text = (
            f"{counted(len(hidden), 'row', 'are')} hidden or filtered out, but read all the same:"
        )
        notes.append(
            Note("hidden_rows", f"{text} {preview(hidden)}. Delete those that should not count.")
        )
    index = pd.Index(body, dtype=int) + 1
    return Grid(
        names=names,
        rows=index,
        column=lambda j: _column(sheet, places[j], names[j], body, index),
        notes=notes,
        places=[place + 1 for place in places],
    )


def _tabs(raw: bytes, encoding: str | None) -> list[Tab]:
    if not raw.startswith(b"PK"):
        return reader("xls:tabs")(raw, encoding)
    if encoding:
        raise InputError("--encoding does not apply to this workbook, which is Unicode. Drop it.")
    archive = zipfile.ZipFile(io.BytesIO(raw))
    require_size("bytes when unpacked", sum(e.file_size for e in archive.infolist()), MAX_BYTES)
    parts = archive.namelist()
    kind = "ods" if "content.xml" in parts else "xlsb" if "xl/workbook.bin" in parts else "xlsx"
    return reader(f"{kind}:tabs")(raw)


def _choose(tabs: list[Tab], request: Request, notes: list[Note]) -> Tab:
    if not tabs:
        raise InputError("No sheet is found. Save the workbook as a plain .xlsx, not a strict one.")
    if (wanted := request.sheet) is not None:
        found = [tab for tab in tabs if fold(tab.name) == fold(wanted)]
        found += [tab for number, tab in enumerate(tabs, start=1) if str(number) == str(wanted)]
        if not found:
            names = preview(tab.name for tab in tabs)
            raise InputError(f"There is no sheet {wanted!r}. The sheets are {names}.")
        return found[0]
    if len(tabs) == 1:
        return tabs[0]

    def merit(tab: Tab) -> tuple[bool, bool, bool]:
        sheet = tab.read(HEAD_ROWS)
        head = [_row_as_text(sheet, row) for row in _filled_rows(sheet)[:HEAD_ROWS]]
        return bool(head), names_row(head, request.expected) is not None, not tab.is_hidden

    merits = list(map(merit, tabs))
    best, *others = [tab for tab, own in zip(tabs, merits, strict=True) if own == max(merits)]
    if others and max(merits)[0]:
        names = preview(tab.name for tab in (best, *others))
        raise InputError(f"Several sheets could be meant: {names}. Choose one with --sheet.")
    kind = "hidden sheet" if best.is_hidden else "sheet"
    notes.append(Note("sheet", f"The {kind} {best.name!r} is read (--sheet overrides this)."))
    return best


def _column(sheet: Sheet, place: int, name: str, body: list[int], index: pd.Index) -> StoredColumn:
    cells, looks, kept = sheet.columns[place], sheet.looks.get(place, {}), set(body)
    notes, doubts = [], []
    for look, rows in looks.items():
        if seen := [row + 1 for row in rows if row in kept]:
            verb, rest = look.split(" ", 1)
            text = (
                f"In column {name!r}, from row {seen[0]}, {counted(len(seen), 'cell', verb)} "
                f"{rest}."
            )
            if look in (STRUCK, STALE):
                doubts.append(text)
            else:
                notes.append(Note("error_cells" if look == ERROR else "cell_format", text))
    found = (cells.get(row) for row in body)
    dated = [x.date() if isinstance(x, datetime) and x.time() == time() else x for x in found]
    values = pd.Series(dated, index, dtype=object).infer_objects()
    errors = [(text, text) for text in {cells[row] for row in looks.get(ERROR, ())}]
    return StoredColumn(values=values, missing=errors, notes=notes, doubts=doubts)


def _fill_merged(sheet: Sheet, filled: list[int], notes: list[Note]) -> None:
    """Give a cell that is merged downwards to each of its rows; libraries leave those empty."""
    starts = []
    for rows, column in sheet.merged:
        cells = sheet.columns.get(column, {})
        spanned = filled[bisect_left(filled, rows.start) : bisect_left(filled, rows.stop)]
        if rows.start in cells and len(spanned) > 1:
            cells.update(dict.fromkeys(spanned, cells[rows.start]))
            starts.append(rows.start + 1)
    if starts:
        text = (
            f"{counted(len(starts), 'merged cell')}, the first in row {min(starts)}: each counts "
            "for every row"
        )
        notes.append(Note("merged_cells", f"{text} that they span."))


def _filled_rows(sheet: Sheet) -> list[int]:
    return sorted(set().union(*sheet.columns.values()))


def _row_as_text(sheet: Sheet, row: int) -> list[str]:
    cells = (sheet.columns[place].get(row, "") for place in sorted(sheet.columns))
    return [f"{cell:.15g}" if isinstance(cell, float) else tidy(cell) for cell in cells]
