"""Cells of text as labels or numbers."""

import re
from collections.abc import Hashable, Sequence
from decimal import Decimal
from typing import Any

from ordinalstats.errors import InputError
from ordinalstats.tables._csv import TextTable

# "None" is left out: it is a common name for the lowest class.
_MISSING = {"", ".", "na", "n/a", "#n/a", "nan", "null"}
_NUMBER = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d{1,4})?|inf|infinity)", re.I | re.A)
_GROUPED_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def parse_scores(table: TextTable, name: str) -> list[Any]:
    """Return a column's numbers, with None where they are missing."""
    cells = table.cells[name]
    present = [cell for cell in dict.fromkeys(cells) if cell.casefold() not in _MISSING]
    mark = "," if _has_decimal_commas(present, table.separator) else "."
    if mark == ",":
        table.notes.append(f"Column {name!r} is read with decimal commas.")
    spelt = {cell: cell.replace(mark, ".") for cell in present}
    wrong = [cell for cell in present if not _NUMBER.fullmatch(spelt[cell])]
    if wrong:
        raise InputError(
            f"Column {name!r} must hold numbers, but line {table.lines[cells.index(wrong[0])]} "
            f"has {wrong[0]!r}. Write a plain number there, or leave the cell empty."
        )
    numbers: dict[str, Any] = {cell: float(text) for cell, text in spelt.items()}
    if len(set(numbers.values())) < len(numbers):  # Floats may have merged different numbers.
        numbers = {cell: Decimal(text) for cell, text in spelt.items()}
    return [numbers.get(cell) for cell in cells]


def parse_labels(
    table: TextTable, name: str, order: Sequence[str] | None
) -> tuple[list[Any], list[Hashable] | None]:
    """Return a column's labels and their order: as numbers or booleans if all are, else text."""
    cells, declared = table.cells[name], list(order or ())
    present = {cell for cell in set(cells) if cell.casefold() not in _MISSING} | set(declared)
    labels: dict[str, Hashable] = {cell: cell for cell in present}
    if all(_NUMBER.fullmatch(cell) and abs(float(cell)) < 2**53 for cell in present):
        labels = {cell: int(x) if (x := float(cell)).is_integer() else x for cell in present}
    elif all(cell.casefold() in ("false", "true") for cell in present):
        labels = {cell: cell.casefold() == "true" for cell in present}
    return [labels.get(cell) for cell in cells], [labels[cell] for cell in declared] or None


def _has_decimal_commas(cells: Sequence[str], separator: str) -> bool:
    if separator == "," or any("." in cell for cell in cells):
        return False
    return any("," in cell and not _GROUPED_THOUSANDS.fullmatch(cell) for cell in cells)
