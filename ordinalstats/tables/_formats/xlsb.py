"""Excel's binary workbooks, through python-calamine, which shows no formats or hidden rows."""

import io
from functools import partial
from typing import Any

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from ordinalstats.tables._formats.sheet import ERROR, Sheet, Tab


def tabs(raw: bytes) -> list[Tab]:
    """List the sheets."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
    return [
        Tab(about.name, about.visible != SheetVisibleEnum.Visible, partial(_read, book, about))
        for about in book.sheets_metadata
    ]


def _read(book: Any, about: Any, n_rows: int | None) -> Sheet:
    if about.typ != SheetTypeEnum.WorkSheet:
        return Sheet()
    page = book.get_sheet_by_name(about.name, load_merged_cells=True)
    sheet = Sheet(merged=[(range(a[0], b[0] + 1), a[1]) for a, b in page.merged_cell_ranges])
    top, left = page.start or (0, 0)
    for i, row in enumerate(page.to_python(preserve_errors=True), start=top):
        for j, value in enumerate(row, start=left):
            sheet.put(i, j, *([value.value, ERROR] if isinstance(value, CellError) else [value]))
    return sheet
