"""Telling the header and the data from titles above and totals below."""

from collections.abc import Collection, Sequence

from ordinalstats.errors import InputError
from ordinalstats.tables._grid import fold
from ordinalstats.tables._numbers import is_number

Rows = Sequence[Sequence[str]]  # Of tidy text.
HEAD_ROWS, TAIL_ROWS = 200, 12
_TOTALS = {"total", "totals", "grand total", "sum", "mean"}


def names_row(head: Rows, expected: Collection[str]) -> int | None:
    """Return the first row that has all the expected names."""
    wanted = {fold(name) for name in expected}
    return next((i for i, row in enumerate(head) if wanted and wanted <= set(map(fold, row))), None)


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


def count_footer(body: Rows, tail: Rows, notes: list[str]) -> int:
    """Count the last rows that are totals or remarks; ``body`` shows what data rows look like."""
    sample = [row for row in body[: max(len(body) - TAIL_ROWS, len(body) // 2, 1)] if any(row)]
    if not sample:
        return 0
    usual = [j for j in range(len(sample[0])) if all(j < len(row) and row[j] for row in sample)]
    seen = {fold(cell) for row in sample for cell in row}
    count = 0
    for i in reversed(range(len(tail))):
        filled = [cell for cell in tail[i] if cell]
        if not filled:
            count = len(tail) - i  # Sparse rows are a footer only when set off by an empty one.
            continue
        first = fold(filled[0])
        is_new_word = first not in seen and not is_number(filled[0])
        is_remark = len(filled) == 1 < len(usual) and (" " in first or first.startswith("#"))
        if is_new_word and (first.rstrip(":") in _TOTALS or is_remark):
            count = len(tail) - i
        elif 2 * sum(j < len(tail[i]) and bool(tail[i][j]) for j in usual) >= len(usual):
            break
    left_out = [row for row in tail[len(tail) - count :] if any(row)]
    if left_out:
        starts = ", ".join(repr(next(cell for cell in row if cell)[:30]) for row in left_out)
        notes.append(
            f"{len(left_out)} row(s) below the data are left out as totals or remarks, beginning "
            f"{starts}."
        )
    return count
