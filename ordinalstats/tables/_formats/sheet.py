"""A sheet of any workbook as its filled cells alone, with what else shows on the screen."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from ordinalstats.tables._grid import MAX_CELLS, require_size

# Ways in which a cell shows more than its value. The texts follow "3 cells".
PERCENT = "show as a percentage. The stored value is read: 5% is 0.05"
DISGUISED = "have a number format that hides or replaces the value; the stored value is read"
ERROR = "show an error, which counts as missing"
STRUCK = "are struck through. Delete those that should not count"
STALE = (
    "are perhaps out of date, as calculation is set to manual. Recalculate the workbook and save it"
)


@dataclass(kw_only=True)
class Sheet:
    """Rows and columns count from 0."""

    columns: dict[int, dict[int, Any]] = field(default_factory=lambda: defaultdict(dict))
    looks: dict[int, dict[str, list[int]]] = field(default_factory=dict)  # Rows, by column and way.
    hidden_rows: set[int] = field(default_factory=set)
    merged: list[tuple[range, int]] = field(default_factory=list)  # Rows, and the first column.
    size: int = 0

    def put(self, row: int, column: int, value: Any, *looks: str) -> None:
        """Store a cell, unless it is empty. A look is one of those above, or a limit's sign."""
        if value is None or (isinstance(value, str) and not value.strip()):
            return
        if isinstance(value, bool):  # As text, TRUE cannot pass for a 1 among numbers.
            value = str(value)
        for look in filter(None, looks):
            is_number = isinstance(value, int | float)
            if is_number and look[0] in "<>≤≥":
                value = f"{look}{value:.15g}"
            elif is_number or look in (ERROR, STRUCK, STALE):
                self.looks.setdefault(column, {}).setdefault(look, []).append(row)
        self.columns[column][row] = value
        self.size += 1
        require_size("cells in a sheet", self.size, MAX_CELLS)


class Tab(NamedTuple):
    """A sheet not yet read. ``read`` may stop after the given number of filled rows."""

    name: str
    is_hidden: bool
    read: Callable[[int | None], Sheet]


@cache
def look_of(number_format: str) -> str:
    """Return what one of Excel's number formats adds to a positive number, if anything.

    Laboratories store 2.6 and show <2.6, which every library would give as a measured 2.6.
    """
    bare = re.sub(r'"[^"]*"|\\.|[_*].', "", number_format)
    positive = re.sub(r"\[[^]]*\]", "", bare).partition(";")[0]
    if re.search(r"\[[<>=]", bare) or not re.search(r"(?i)[0#?@]|general", positive):
        return DISGUISED
    if limit := re.match(r'(?i)(?:\[[a-z ]+\d*\])?["\\]?([<>≤≥])"?\\?(=?)', number_format):
        return limit[1] + limit[2]
    return PERCENT if "%" in positive else ""
