"""Telling the header and the data from titles above and totals below."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from ordinalstats._inputs import preview
from ordinalstats.errors import InputError
from ordinalstats.tables._grid import fold
from ordinalstats.tables._numbers import DASHES, MISSING, is_number

Rows = Sequence[Sequence[str]]  # Of tidy text.
HEAD_ROWS, TAIL_ROWS = 200, 12
_TOTALS = re.compile(
    r"((grand |sub|sub-)?totals?|sum|mean|average|median|std\.? ?dev\.?|standard deviation"
    r"|summe|gesamt|mittelwert|somme|moyenne|totale|totaal|suma|soma|promedio|média)(:| ?\(.*)?"
)
# These may as well be a name, initials, or the class "stable disease".
_PERHAPS_TOTALS = re.compile(r"(n|count|avg|sd|std|se|sem|iqr|range|min(imum)?|max(imum)?)[.:]?")


def names_row(head: Rows, expected: Collection[str]) -> int | None:
    """Return the first row that has all the expected names; of a two-row header, the lower."""
    wanted = {fold(name) for name in expected}
    fitting = [i for i, row in enumerate(head) if wanted and wanted <= set(map(fold, row))]
    return next((i for i in fitting if i + 1 not in fitting), None)


def find_header(
    head: Rows, header_row: int | None, expected: Collection[str], notes: list[str]
) -> int:
    """Find the header: as given, by the expected names, or as the first full row of words."""
    if not any(map(any, head)):
        raise InputError("The file is empty.")
    if header_row is not None:
        if header_row > len(head) or not any(head[header_row - 1]):
            raise InputError(f"Row {header_row} is empty, so it cannot be the header.")
        return header_row - 1
    found = names_row(head, expected)
    if found is None:
        sizes = sorted(sum(map(bool, row)) for row in head if any(row))
        for i, row in enumerate(head[:30]):
            filled = [cell for cell in row if cell]
            if (
                len(filled) > sizes[len(sizes) // 2] / 2
                and sum(map(is_number, filled)) < len(filled) * 2 / 3
            ):
                found = i
                break
        else:
            raise InputError(
                "No header row was found. Add one, or give its number with --header-row."
            )
    if any(map(any, head[:found])):
        notes.append(f"The header is taken from row {found + 1} (--header-row overrides this).")
    return found


def count_units(body: Rows, notes: list[str]) -> int:
    """Return 1 if the row under the header gives units or descriptions, and else 0."""
    below = [row for row in body[1:] if any(row)]
    filled = {j: cell for j, cell in enumerate(body[0]) if cell} if len(below) >= 3 else {}

    def is_unit(j: int, cell: str) -> bool:
        column = _column(below, j)
        if fold(cell) in map(fold, column) or is_number(cell.strip("()[]")):
            return False
        is_word = fold(cell) not in MISSING | DASHES | {"none"} and not re.match(r"[<>≤≥~\d]", cell)
        return cell[0] + cell[-1] in ("()", "[]") or (is_word and _is_numeric(column))

    if not filled or not all(is_unit(j, cell) for j, cell in filled.items()):
        return 0
    notes.append(f"The row under the header is left out as units: {preview(filled.values())}.")
    return 1


def count_footer(
    names: Sequence[str], body: Rows, tail: Rows, expected: Collection[str], notes: list[str]
) -> int:
    """Count the last rows that are totals or remarks; ``body`` shows what data rows look like."""
    sample = [row for row in body[: max(len(body) - TAIL_ROWS, len(body) // 2, 1)] if any(row)]
    if not sample:
        return 0
    usual = [j for j in range(len(sample[0])) if all(j < len(row) and row[j] for row in sample)]
    wanted = {j for j, name in enumerate(names) if fold(name) in map(fold, expected)}
    seen = {fold(cell) for row in sample for cell in row}
    firsts = Counter(fold(next(filter(None, row), "")) for row in tail)
    count = 0
    for i in reversed(range(len(tail))):
        filled = [j for j, cell in enumerate(tail[i]) if cell]
        if not filled:
            count = len(tail) - i  # Doubtful rows are a footer only when set off by an empty one.
            continue
        first = fold(tail[i][filled[0]])
        if first not in seen and firsts[first] == 1 and not is_number(first):
            is_remark = len(filled) == 1 < len(usual) and (" " in first or first[0] in "#`")
            is_perhaps_total = _PERHAPS_TOTALS.fullmatch(first)
            if (
                is_remark
                or _TOTALS.fullmatch(first)
                or (is_perhaps_total and _is_numeric(_column(sample, filled[0])))
            ):
                count = len(tail) - i
                continue
            if is_perhaps_total:
                continue
        is_numbered = filled[:1] == usual[:1] and len(filled) > 1 and is_number(first)
        has_wanted = len(filled) > 1 and bool(wanted) and wanted <= set(filled)
        if is_numbered or has_wanted or 2 * len(set(usual) & set(filled)) >= len(usual):
            break
    left_out = [row for row in tail[len(tail) - count :] if any(row)]
    if left_out:
        starts = ", ".join(repr(next(cell for cell in row if cell)[:30]) for row in left_out)
        notes.append(
            f"{len(left_out)} row(s) below the data are left out as totals or remarks, beginning "
            f"{starts}."
        )
    return count


def _column(rows: Rows, j: int) -> list[str]:
    return [row[j] for row in rows if j < len(row) and row[j]]


def _is_numeric(column: Sequence[str]) -> bool:
    present = [cell for cell in column if fold(cell) not in MISSING]
    return bool(present) and all(map(is_number, present))
