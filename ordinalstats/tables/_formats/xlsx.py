"""Excel's XML workbooks, through openpyxl.

Its parser of rows is called directly. ``load_workbook`` gives a formula with no stored result as an
empty cell, either loses merged cells or fills the rectangle out to the last stray one, and refuses
a whole file for a flaw in a colour, a font or a window's settings.
"""

import io
from contextlib import suppress
from functools import partial
from typing import Any

from openpyxl.reader.excel import ExcelReader, _find_workbook_part
from openpyxl.reader.workbook import WorkbookParser
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, ROW_TAG, WorkSheetParser
from openpyxl.xml.constants import ARC_STYLE, REL_NS, SHEET_MAIN_NS
from openpyxl.xml.functions import fromstring, iterparse

from ordinalstats.tables._formats.sheet import ERROR, STALE, STRUCK, Sheet, Tab, look_of
from ordinalstats.tables._grid import UNCALCULATED

_TRUE = ("1", "true")
_NAMES = {"": SHEET_MAIN_NS}
_ASIAN_DATES = dict.fromkeys([*range(27, 37), *range(50, 59)], "d")  # openpyxl gives numbers.


class _Parser(WorkSheetParser):
    col_counter: int

    def parse_cell(self, element: Any) -> dict[str, Any]:
        column = self.col_counter
        try:
            cell = super().parse_cell(element)
        except ValueError:  # A number such as NaN, which is left to be read as text.
            self.col_counter = column
            element.set("t", "str")
            cell = super().parse_cell(element)
        return cell | {"is_formula": element.find(FORMULA_TAG) is not None}


def tabs(raw: bytes) -> list[Tab]:
    """List the sheets."""
    file = ExcelReader(io.BytesIO(raw))
    file.read_manifest()
    file.read_strings()
    path = _find_workbook_part(file.package).PartName[1:]
    book, links = fromstring(file.archive.read(path)), WorkbookParser(file.archive, path).rels
    settings = {k: v for tag in book if str(tag.tag).endswith("Pr") for k, v in tag.items()}
    has_styles = ARC_STYLE in file.valid_files
    styles = _styles(fromstring(file.archive.read(ARC_STYLE))) if has_styles else []
    read = partial(_read, file, settings, dict(enumerate(styles)))
    return [
        Tab(tag.get("name"), tag.get("state", "visible") != "visible", partial(read, part))
        for tag in book.iterfind("sheets/sheet", _NAMES)
        if (key := tag.get(f"{{{REL_NS}}}id")) and (part := links[key].target) in file.valid_files
    ]


def _styles(part: Any) -> list[tuple[bool, list[str]]]:
    """Return for each style whether it shows a date, and its looks."""
    formats = {str(number): code for number, code in (_ASIAN_DATES | BUILTIN_FORMATS).items()}
    formats |= {x.get("numFmtId"): x.get("formatCode") for x in part.iterfind("{*}numFmts/*")}
    struck = {
        str(i): STRUCK
        for i, font in enumerate(part.iterfind("{*}fonts/{*}font"))
        if any(line.get("val", "1") in _TRUE for line in font.iterfind("{*}strike"))
    }
    return [
        (is_date_format(code), [look_of(code), struck.get(style.get("fontId"), "")])
        for style in part.iterfind("{*}cellXfs/{*}xf")
        for code in [formats.get(style.get("numFmtId")) or "General"]
    ]


def _read(file: Any, settings: dict[str, str], styles: Any, path: str, n_rows: int | None) -> Sheet:
    sheet, n_read, parser = Sheet(), 0, _Parser(None, file.shared_strings, data_only=True)
    epoch = MAC_EPOCH if settings.get("date1904") in _TRUE else WINDOWS_EPOCH
    is_stale = settings.get("calcMode") == "manual" and settings.get("calcOnSave", "1") not in _TRUE
    formulas: dict[int, list[int]] = {}
    with file.archive.open(path) as part:
        for _, element in iterparse(part):
            if element.tag.endswith("}mergeCell"):
                left, top, _, bottom = range_boundaries(element.get("ref"))
                sheet.merged.append((range(top - 1, bottom), left - 1))
            if element.tag != ROW_TAG:
                continue
            before, (number, cells) = sheet.size, parser.parse_row(element)
            if element.get("hidden") in _TRUE:
                sheet.hidden_rows.add(number - 1)
            element.clear()
            for cell in cells:
                i, j, value = cell["row"] - 1, cell["column"] - 1, cell["value"]
                is_date, shown = styles.get(cell["style_id"] or 0, (False, []))
                if cell["data_type"] == "e":
                    shown = [ERROR]
                elif is_date and cell["data_type"] == "n":
                    with suppress(OverflowError, ValueError):  # openpyxl would make it an error.
                        value = from_excel(value, epoch)
                if cell["is_formula"] and (value is not None or cell["data_type"] != "str"):
                    value = UNCALCULATED if value is None else value
                    shown = [*shown, STALE] if is_stale else shown
                    formulas.setdefault(j, []).append(i)
                sheet.put(i, j, unescape(value) if isinstance(value, str) else value, *shown)
            if (n_read := n_read + (sheet.size > before)) == n_rows:
                break
    # XlsxWriter stores 0 for every formula, and asks Excel to calculate them on opening.
    if settings.get("fullCalcOnLoad") in _TRUE:
        for j, rows in formulas.items():
            if all(sheet.columns[j].get(i) in (0, "0", UNCALCULATED) for i in rows):
                sheet.columns[j] |= dict.fromkeys(rows, UNCALCULATED)
    return sheet
