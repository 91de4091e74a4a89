"""Rows among the cases that are none: a group's mean or total, or the header again."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from ordinalstats._display import counted
from ordinalstats._inputs import mention, preview
from ordinalstats.errors import InputError
from ordinalstats.tables._grid import Grid, fold
from ordinalstats.tables._numbers import as_float
from ordinalstats.tables._statistics import (
    ANY_SUMMARY,
    PLAIN,
    PLAIN_SUMMARY,
    SHORT,
    SHORT_SUMMARY,
    agreement,
    as_floats,
    statistic_named,
)

_OF_A_GROUP = re.compile(r"\b(?:mean|average|median|total)\b")  # As in "Group 1 mean".
_LEADING_COLUMNS, _END_ROWS = 4, 1000
_MOST_ROWS = 5000  # Beyond this, a word names cases and not summaries.


def without_summaries(grid: Grid) -> Grid:
    """Leave out rows that a word marks as a summary, where their place or their numbers agree."""
    positions = sorted({*range(len(grid.names))[:_LEADING_COLUMNS], *grid.needed})
    left_out: dict[int, str] = {}
    has_footer = any(note.code == "footer" for note in grid.notes)
    for j, values in _readable(grid, positions):
        if values.dtype.kind in "biufmM":
            continue
        left_out |= _headers_again(grid, j, values)
        # The last group's summary is near the end, so a long table need not be searched in vain.
        is_long = len(values) > 2 * _END_ROWS and not has_footer
        if is_long and not _summary_words(values.iloc[np.r_[:_END_ROWS, -_END_ROWS:0]]):
            continue
        if words := _summary_words(values):
            left_out |= _summaries(grid, j, values, words)
    if not left_out or len(left_out) == len(grid.rows):
        return grid
    rows = sorted(left_out)
    grid.note(
        "summary_rows",
        f"Among the data, {counted(len(rows), 'row', 'are')} left out as summaries or "
        f"headers: rows {preview(rows)}, marked "
        f"{preview(dict.fromkeys(left_out[row] for row in rows))}.",
    )
    return replace(grid, rows=grid.rows.drop(rows))


def _readable(grid: Grid, positions: Collection[int]) -> Iterator[tuple[int, pd.Series]]:
    for j in positions:
        with suppress(InputError):
            yield j, grid.values(j)


def _headers_again(grid: Grid, j: int, values: pd.Series) -> dict[int, str]:
    named = [k for k, name in enumerate(grid.names) if name]
    if len(named) < 2 or j != named[0]:
        return {}
    rows = values.index[values.isin([grid.names[j]])][:_MOST_ROWS]
    for k, other in _readable(grid, named if len(rows) else ()):
        rows = rows[[fold(cell) == fold(grid.names[k]) for cell in other.loc[rows]]]
    return dict.fromkeys(rows, grid.names[j])


def _summary_words(values: pd.Series) -> dict[int, str]:
    """Return the cells that name a statistic, by row."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        texts = pd.Series(values.cat.categories).astype(str)
    else:
        texts = values.dropna().astype(str)
    hits = texts[texts.str.contains(rf"(?i)(?:^|\s)(?:{PLAIN}|{SHORT})(?:[^a-z0-9]|$)")].unique()
    hits = [text for text in hits[:_MOST_ROWS] if ANY_SUMMARY.fullmatch(fold(text))]
    found = values[values.isin(hits)] if hits else values.iloc[:0]
    counts = found.astype(object).value_counts()
    return found[found.isin(counts.index[counts <= _MOST_ROWS])].to_dict()


def _summaries(grid: Grid, j: int, values: pd.Series, words: dict[int, str]) -> dict[int, str]:
    others = values.drop(list(words)).dropna().astype(str)
    is_filled = 2 * len(others) >= len(values) - len(words) > 2
    is_identifier = is_filled and others.nunique() >= min(len(others), max(len(others) / 5, 13))
    sure = _confirmed(grid, j, words)
    plain = {row for row, word in words.items() if PLAIN_SUMMARY.fullmatch(fold(word))}
    if is_identifier:
        plain |= {row for row, word in words.items() if _OF_A_GROUP.search(fold(word))}
        sure |= _recurring(words, plain) if not any(grid.names[:j]) else set()
        for row in [*words, *reversed(words)]:  # "SD 2" under "Mean 2" belongs to it.
            word, number = _without_number(words[row])
            if SHORT_SUMMARY.fullmatch(word) and any(
                number in ("", _without_number(words[near])[1])
                for near in {row - 1, row + 1} & sure
            ):
                sure.add(row)
    has_few_words = all(as_float(text) is not None for text in others.iloc[:200])
    doubtful = [row for row in sorted(plain - sure)[:100] if grid.is_complete(row)]
    if (is_identifier or has_few_words) and doubtful:
        finding = f"{mention('Row', doubtful, 'are')} marked {words[doubtful[0]]!r} or the like."
        if any(grid.names[:j]) or not is_identifier:  # It may hold "total hip replacement".
            grid.note("possible_summary", f"{finding} They are read as cases.")
        elif j not in grid.needed:
            advice = "Delete any that is a summary. If all are cases"
            grid.doubt("possible_summary", grid.names[j] or "*", finding, advice)
    return {row: words[row] for row in sure}


def _recurring(words: dict[int, str], rows: set[int]) -> set[int]:
    """Keep the rows whose word comes back, apart from itself: a single one may be a name."""
    keys = {row: _without_number(words[row])[0].partition("(")[0] for row in rows}
    runs = Counter(key for row, key in keys.items() if keys.get(row - 1) != key)
    return {row for row, key in keys.items() if runs[key] > 1}


def _without_number(word: str) -> tuple[str, str]:
    return fold(re.sub(r"\d", "", word)), re.sub(r"\D", "", word)


def _confirmed(grid: Grid, j: int, words: dict[int, str]) -> set[int]:
    """Return the rows whose numbers are the statistic that they name, of the cases above them.

    A word counts only if that holds wherever it stands, so a class called "average" is safe.
    """
    is_case = ~grid.rows.isin(list(words))
    n_above = np.cumsum(is_case)[~is_case]
    starts = np.unique(np.r_[0, n_above])
    positions = [k for k in range(len(grid.names)) if k != j][:30]
    columns = [as_floats(values) for _, values in _readable(grid, positions)]
    cases = np.array([column[is_case] for column in columns])
    stated = np.transpose([column[~is_case] for column in columns])
    digits: dict[str, int] = {}
    for row, end, numbers in zip(words, n_above, stated, strict=False):
        if digits.get(word := fold(words[row])) == 0:
            continue
        start = starts[max(np.searchsorted(starts, end) - 1, 0)]
        spans = [cases[:, start:end], *([cases] if end == cases.shape[1] else [])]
        agreed = max(agreement(statistic_named(word), span, numbers) for span in spans)
        digits[word] = agreed and digits.get(word, 0) + agreed
    return {row for row, word in words.items() if digits.get(fold(word), 0) >= 2}
