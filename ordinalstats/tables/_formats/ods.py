"""OpenDocument spreadsheets, through odfdo."""

import io
import re
from decimal import Decimal
from functools import partial
from itertools import product
from typing import Any

from odfdo import Document

from ordinalstats.tables._formats.sheet import ERROR, PERCENT, STRUCK, Sheet, Tab
from ordinalstats.tables._grid import MAX_CELLS, UNCALCULATED, require_size


def tabs(raw: bytes) -> list[Tab]:
    """List the sheets."""
    document = Document(io.BytesIO(raw))
    hidden, struck = (
        set(document.content.xpath(f"//office:automatic-styles/*[*[{test}]]/@style:name"))
        for test in ("@table:display='false'", "@style:text-line-through-style!='none'")
    )
    pages: list[Any] = document.body.tables
    return [Tab(page.name, page.style in hidden, partial(_read, page, struck)) for page in pages]


def _read(page: Any, struck: set[Any], n_rows: int | None) -> Sheet:
    """Walk the rows as stored: odfdo's own iterators write out a million repeated empty ones."""
    sheet, rows = Sheet(), range(0)
    for row in page.get_elements("descendant::table:table-row[not(ancestor::draw:frame)]"):
        rows, columns = range(rows.stop, rows.stop + (row.repeated or 1)), range(0)
        for cell in row.get_elements("table:table-cell|table:covered-table-cell"):
            columns = range(columns.stop, columns.stop + (cell.repeated or 1))
            value, look = _value(cell)
            if cell.tag != "table:table-cell" or value == "":
                continue
            require_size("cells in a sheet", sheet.size + len(rows) * len(columns), MAX_CELLS)
            if (height := cell.span_area()[1]) > 1:
                sheet.merged.append((range(rows.start, rows.start + height), columns.start))
            for i, j in product(rows, columns):
                sheet.put(i, j, value, look, STRUCK if cell.style in struck else "")
            if row.get_attribute("table:visibility") in ("collapse", "filter"):
                sheet.hidden_rows.update(rows)
    return sheet


def _value(cell: Any) -> tuple[Any, str]:
    """Return a cell's value and its look. Excel stores an error as 0, which odfdo would give."""
    paragraphs, value = cell.get_elements("text:p"), cell.value
    shown = " ".join(paragraph.inner_text for paragraph in paragraphs).strip()
    is_error = cell.get_attribute("calcext:value-type") == "error"  # As LibreOffice marks one.
    if is_error or (not value and re.match(r"#[^#]|Err:\d", shown)):
        return shown, ERROR
    if value is None and not paragraphs and cell.formula:
        return UNCALCULATED, ""
    if limit := re.match("[<>≤≥]=?", shown):  # From a number format.
        look = limit[0]
    else:
        look = PERCENT if cell.type == "percentage" else ""
    return float(value) if isinstance(value, Decimal) else shown if value is None else value, look
