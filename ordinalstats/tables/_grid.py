"""A file's cells under their header, before anything is made of them."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ordinalstats.errors import InputError

MAX_BYTES = 2**30
MAX_COLUMNS = 20_000
MAX_CELLS = 10**8


@dataclass(frozen=True, kw_only=True, eq=False)
class Grid:
    """Columns by position, indexed by their row numbers in the file."""

    names: list[str]
    cells: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    decimal: str | None = "."  # The mark that the file is known to use, if any.
    may_group_with_points: bool = False  # Whether 1.234 could be a thousand and more.
    as_written: Callable[[int], pd.Series] | None = None  # For text files: a column unparsed.
    value_labels: Mapping[int, Mapping[Any, str]] = field(default_factory=dict)  # In class order.


def tidy(text: object) -> str:
    """Return text without stray or invisible spaces."""
    return " ".join(re.sub("[\ufeff\u200b]", "", unicodedata.normalize("NFC", str(text))).split())


def fold(text: object) -> str:
    """Return text for comparing without regard to spaces around it or to letter case."""
    return tidy(text).casefold()


def require_size(what: str, size: int, limit: int) -> None:
    """Refuse a file that is past a limit."""
    if size > limit:
        raise InputError(f"The file has more than {limit:,} {what}, the limit. Export less of it.")
