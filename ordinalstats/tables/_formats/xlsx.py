"""Excel's XML workbooks, through openpyxl.

Its sheet parser is called directly. ``load_workbook`` gives a formula with no stored result as an
empty cell, and either loses merged cells or fills the rectangle out to the last stray one.
"""

import io
import re
from functools import cache, partial
from typing import Any

from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser
from openpyxl.worksheet.worksheet import Worksheet

from ordinalstats.tables._formats.sheet import ERROR, STALE, STRUCK, Sheet, Tab, look_of
from ordinalstats.tables._grid import UNCALCULATED


class _Parser(WorkSheetParser):
    def parse_cell(self, element: Any) -> dict[str, Any]:
        return super().parse_cell(element) | {"is_formula": element.find(FORMULA_TAG) is not None}


def tabs(raw: bytes) -> list[Tab]:
    """List the sheets."""
    file = ExcelReader(io.BytesIO(raw), keep_links=False)
    file.read_manifest()
    file.read_strings()
    file.read_workbook()
    apply_stylesheet(file.archive, file.wb)
    return [
        Tab(sheet.name, sheet.state != "visible", partial(_read, file, link.target))
        for sheet, link in file.parser.find_sheets()
        if link.target in file.valid_files
    ]


def _read(file: Any, path: str, n_rows: int | None) -> Sheet:
    book, sheet, n_read = file.wb, Sheet(), 0
    looks = cache(partial(_looks, Worksheet(book)))
    settings = book.calculation
    is_stale = settings and settings.calcMode == "manual" and settings.calcOnSave is False
    formulas: dict[int, list[int]] = {}
    with file.archive.open(path) as part:
        parser = _Parser(part, file.shared_strings, True, book.epoch, book._date_formats)
        for _, cells in parser.parse():
            before = sheet.size
            for cell in cells:
                i, j, value = cell["row"] - 1, cell["column"] - 1, cell["value"]
                shown = [ERROR] if cell["data_type"] == "e" else looks(cell["style_id"] or 0)
                if cell["is_formula"] and (value is not None or cell["data_type"] != "str"):
                    value = UNCALCULATED if value is None else value
                    shown = [*shown, STALE] if is_stale else shown
                    formulas.setdefault(j, []).append(i)
                sheet.put(i, j, unescape(value) if isinstance(value, str) else value, *shown)
            if (n_read := n_read + (sheet.size > before)) == n_rows:
                break
    # XlsxWriter stores 0 for every formula, and asks Excel to calculate them on opening. openpyxl
    # reports that request for every workbook, so the file itself is asked.
    if re.search(rb'fullCalcOnLoad="[1t]', file.archive.read(file.parser.workbook_part_name)):
        for j, rows in formulas.items():
            if all(sheet.columns[j].get(i) in (0, "0", UNCALCULATED) for i in rows):
                sheet.columns[j] |= dict.fromkeys(rows, UNCALCULATED)
    rows_set = parser.row_dimensions.items()
    sheet.hidden_rows = {int(i) - 1 for i, row in rows_set if row.get("hidden") in ("1", "true")}
    spans = parser.merged_cells.mergeCell if parser.merged_cells else ()
    sheet.merged = [(range(span.min_row - 1, span.max_row), span.min_col - 1) for span in spans]
    return sheet


def _looks(page: Any, style_id: int) -> list[str]:
    cell = ReadOnlyCell(page, 1, 1, None, style_id=style_id)
    return [look_of(cell.number_format), STRUCK if cell.font.strike else ""]
