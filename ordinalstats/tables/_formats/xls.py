"""Excel's binary workbooks."""

import io
from contextlib import suppress
from typing import Any

from ordinalstats._notes import Note
from ordinalstats.tables._formats.sheet import Sheet, style_of
from ordinalstats.tables._grid import optional


class XlsBook:
    """An .xls file, through xlrd. The encoding matters to those from before Excel 97."""

    def __init__(self, raw: bytes, encoding: str | None) -> None:
        self._xlrd = optional("xlrd")
        self._book = book = self._xlrd.open_workbook(
            file_contents=raw,
            encoding_override=encoding,
            formatting_info=True,
            ragged_rows=True,
            logfile=io.StringIO(),
        )
        self.names = book.sheet_names()
        self.hidden = {page.name for page in book.sheets() if page.visibility}
        formats = {key: found.format_str for key, found in book.format_map.items()}
        self._styles = [
            style_of(formats[xf.format_key] or "0", bool(book.font_list[xf.font_index].struck_out))
            for xf in book.xf_list
        ]

    def sheet(self, name: str, n_rows: int | None = None) -> Sheet:
        """Read a sheet."""
        page = self._book.sheet_by_name(name)
        sheet = Sheet(
            hidden_rows=[range(i, i + 1) for i, row in page.rowinfo_map.items() if row.hidden],
            hidden_columns=[range(j, j + 1) for j, c in page.colinfo_map.items() if c.hidden],
            merged=[(range(*cells[:2]), range(*cells[2:])) for cells in page.merged_cells],
        )
        for i in range(page.nrows):
            for j, kind in enumerate(page.row_types(i)):
                if kind == self._xlrd.XL_CELL_ERROR:
                    sheet.put_error(i, j, self._xlrd.error_text_from_code[page.cell_value(i, j)])
                elif kind not in (self._xlrd.XL_CELL_EMPTY, self._xlrd.XL_CELL_BLANK):
                    value = self._value(kind, page.cell_value(i, j))
                    sheet.put(i, j, value, self._styles[page.cell_xf_index(i, j)])
        return sheet

    def _value(self, kind: int, stored: Any) -> Any:
        if kind == self._xlrd.XL_CELL_DATE:
            with suppress(OverflowError, ValueError):
                moment = self._xlrd.xldate_as_datetime(stored, self._book.datemode)
                return moment.date() if stored.is_integer() else moment
        return bool(stored) if kind == self._xlrd.XL_CELL_BOOLEAN else stored


class ValuesOnlyBook:
    """An .xlsb file, or an .xls that xlrd cannot open, through python-calamine."""

    def __init__(self, raw: bytes) -> None:
        calamine = optional("python_calamine")
        self._book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(raw))
        self.names = self._book.sheet_names
        shown = calamine.SheetVisibleEnum.Visible
        self.hidden = {page.name for page in self._book.sheets_metadata if page.visible != shown}

    def sheet(self, name: str, n_rows: int | None = None) -> Sheet:
        """Read a sheet's values, and say what cannot be seen."""
        page = self._book.get_sheet_by_name(name, load_merged_cells=True)
        unseen = Note(
            "values_only",
            "In this workbook, hidden rows and number formats cannot be seen, and error cells read "
            "as empty. Save it as .xlsx to have them checked.",
        )
        spans = getattr(page, "merged_cell_ranges", None) or ()
        merged = [(range(a[0], b[0] + 1), range(a[1], b[1] + 1)) for a, b in spans]
        sheet = Sheet(notes=[unseen], merged=merged)
        top, left = page.start or (0, 0)
        for i, row in enumerate(page.to_python(), start=top):
            for j, value in enumerate(row, start=left):
                sheet.put(i, j, value)
        return sheet
