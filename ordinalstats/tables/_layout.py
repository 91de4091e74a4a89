"""Telling the header and the data from titles above and totals below."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from ordinalstats._display import counted
from ordinalstats._inputs import preview
from ordinalstats._notes import Note
from ordinalstats.errors import InputError
from ordinalstats.tables._grid import UNCALCULATED, fold
from ordinalstats.tables._limits import as_limit
from ordinalstats.tables._numbers import DASHES, MISSING, is_number
from ordinalstats.tables._statistics import PLAIN_SUMMARY, SHORT_SUMMARY

Rows = Sequence[Sequence[str]]  # Of tidy text.
HEAD_ROWS, TAIL_ROWS = 200, 12
_MOST_DESCRIPTIONS = 3
_IMPORT_ID = '"ImportId"'  # In the last header row of a Qualtrics export.
_RESULTS = {"none", "nd", "n.d.", "neg", "negative", "pos", "positive", "trace"}


def names_row(head: Rows, expected: Collection[str]) -> int | None:
    """Return the first row that has all the expected names; of a two-row header, the lower."""
    wanted = {fold(name) for name in expected}
    fitting = [
        i for i, row in enumerate(head) if wanted and any(row) and wanted <= set(map(fold, row))
    ]
    return next((i for i in fitting if i + 1 not in fitting), None)


def find_header(
    head: Rows, header_row: int | None, expected: Collection[str], notes: list[Note]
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
        for i, row in [(i, row) for i, row in enumerate(head) if any(row)][:30]:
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
        text = f"The header is taken from row {found + 1} (--header-row overrides this)."
        notes.append(Note("header", text))
    return found


def count_descriptions(body: Rows, notes: list[Note]) -> int:
    """Count the rows under the header that give units, questions or a survey tool's own keys."""
    keys = [i for i, row in enumerate(body[:_MOST_DESCRIPTIONS]) if _IMPORT_ID in "".join(row)]
    count = keys[-1] + 1 if keys else 0
    for size in range(_MOST_DESCRIPTIONS, count, -1):
        below = [row for row in body[size:] if any(row)]
        above = [row for row in body[count:size] if any(row)]
        if len(below) >= 3 and above and all(_describes(row, below) for row in above):
            count = size
            break
    if count:
        cells = [cell[:40] for row in body[:count] for cell in row if cell]
        text = f"Units or descriptions under the header are left out: {preview(cells, 6)}."
        notes.append(Note("descriptions", text))
    return count


def _describes(row: Sequence[str], below: Rows) -> bool:
    """Tell a row of units or questions from a case, even one with a word in place of a number."""
    filled = {j: cell for j, cell in enumerate(row) if cell and cell not in DASHES}
    if not filled:  # A dash says that a column has no unit.
        return not row[0]
    columns = {j: _column(below, j) for j in filled}
    for j, cell in filled.items():
        is_value = is_number(cell.strip("()[]")) or cell == UNCALCULATED or as_limit(cell)
        if is_value or fold(cell) in {*map(fold, columns[j]), *MISSING, *_RESULTS}:
            return False
    over_numbers = [cell for j, cell in filled.items() if _is_numeric(columns[j])]
    if any(re.fullmatch(r"[~\d][\d.,]*\W*\w{0,5}", cell) for cell in over_numbers):
        return False
    if all(cell in over_numbers or cell[0] + cell[-1] in ("()", "[]") for cell in filled.values()):
        return True
    is_wordy = [len(c.split()) >= 4 or c.endswith("?") for c in over_numbers or filled.values()]
    has_no_identifier = 0 not in filled and len(_column(below, 0)) == len(below)
    if over_numbers:
        return len(set(over_numbers)) >= 2 or any(is_wordy) or has_no_identifier
    return 2 * sum(is_wordy) >= len(filled) and any(c.endswith("?") for c in filled.values())


def count_footer(
    names: Sequence[str], body: Rows, tail: Rows, expected: Collection[str], notes: list[Note]
) -> int:
    """Count the last rows that are totals or remarks; ``body`` shows what data rows look like."""
    sample = [row for row in body[: max(len(body) - TAIL_ROWS, len(body) // 2, 1)] if any(row)]
    if not sample:
        return 0
    usual = [j for j in range(len(sample[0])) if all(j < len(row) and row[j] for row in sample)]
    wanted = {j for j, name in enumerate(names) if fold(name) in map(fold, expected)}
    seen = {fold(cell) for row in sample for cell in row}
    firsts = Counter(fold(next(filter(None, row), "")) for row in tail)
    shapes = Counter(tuple(j for j, cell in enumerate(row) if cell) for row in tail)
    count = 0
    for i in reversed(range(len(tail))):
        filled = [j for j, cell in enumerate(tail[i]) if cell]
        if not filled:
            count = len(tail) - i  # Doubtful rows are a footer only when set off by an empty one.
            continue
        first = fold(tail[i][filled[0]])
        if first not in seen and firsts[first] == 1 and not is_number(first):
            is_remark = len(filled) == 1 < len(usual) and (" " in first or first[0] in "#`")
            is_remark = is_remark and not as_limit(first)
            is_perhaps_total = SHORT_SUMMARY.fullmatch(first)
            if (
                is_remark
                or PLAIN_SUMMARY.fullmatch(first)
                or (is_perhaps_total and _is_numeric(_column(sample, filled[0])))
            ):
                count = len(tail) - i
                continue
            if is_perhaps_total:
                continue
        is_numbered = filled[:1] == usual[:1] and len(filled) > 1 and is_number(first)
        has_wanted = len(filled) > 1 and bool(wanted) and wanted <= set(filled)
        is_long_column = is_number(first) and set(filled) <= wanted and shapes[tuple(filled)] > 1
        if (
            is_numbered
            or has_wanted
            or is_long_column
            or 2 * len(set(usual) & set(filled)) >= len(usual)
        ):
            break
    left_out = [row for row in tail[len(tail) - count :] if any(row)]
    if left_out:
        starts = ", ".join(repr(next(cell for cell in row if cell)[:30]) for row in left_out)
        text = (
            f"Below the data, {counted(len(left_out), 'row', 'are')} left out as totals or remarks"
        )
        notes.append(Note("footer", f"{text}, beginning {starts}."))
    return count


def _column(rows: Rows, j: int) -> list[str]:
    return [row[j] for row in rows if j < len(row) and row[j]]


def _is_numeric(column: Sequence[str]) -> bool:
    present = [cell for cell in column if fold(cell) not in MISSING | {UNCALCULATED}]
    numbers = sum(is_number(cell) or bool(as_limit(cell)) for cell in present)
    return bool(present) and numbers >= 0.8 * len(present)
