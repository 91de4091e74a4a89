"""Excel 97 to 2003, through xlrd."""

import io
from contextlib import suppress
from functools import partial
from typing import Any

import xlrd

from ordinalstats.tables._formats.sheet import ERROR, STRUCK, Sheet, Tab, look_of


def tabs(raw: bytes, encoding: str | None) -> list[Tab]:
    """List the sheets. The encoding matters to files from before Excel 97."""
    book = xlrd.open_workbook(
        file_contents=raw,
        encoding_override=encoding,
        formatting_info=True,
        ragged_rows=True,
        logfile=io.StringIO(),
    )
    return [Tab(page.name, page.visibility, partial(_read, book, page)) for page in book.sheets()]


def _read(book: Any, page: Any, n_rows: int | None) -> Sheet:
    sheet = Sheet(
        hidden_rows={i for i, row in page.rowinfo_map.items() if row.hidden},
        merged=[(range(top, bottom), left) for top, bottom, left, _ in page.merged_cells],
    )
    for i, row in enumerate(page.get_rows()):
        for j, cell in enumerate(row):
            value, style = cell.value, book.xf_list[cell.xf_index]
            look = look_of(book.format_map[style.format_key].format_str or "0")
            if cell.ctype == xlrd.XL_CELL_ERROR:
                value, look = xlrd.error_text_from_code[value], ERROR
            elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
                value = bool(value)
            elif cell.ctype == xlrd.XL_CELL_DATE:
                with suppress(OverflowError, ValueError):
                    value = xlrd.xldate_as_datetime(value, book.datemode)
            is_struck = book.font_list[style.font_index].struck_out
            sheet.put(i, j, value, look, STRUCK if is_struck else "")
    return sheet
