"""Columns of a data frame as numeric features, with indicators for categorical ones."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from ordinalstats._inputs import Column, as_column, as_finite, factorize, named_columns, preview
from ordinalstats._typing import Floats
from ordinalstats.errors import InputError, MissingValueError

MAX_LEVELS = 1000


class Term(NamedTuple):
    """One column of X. If it has levels, the first is the baseline."""

    name: str
    levels: tuple[Hashable, ...] | None = None

    @property
    def feature_names(self) -> list[str]:
        """Name the features that the column becomes."""
        if self.levels is None:
            return [self.name]
        return [f"{self.name}[{level}]" for level in self.levels[1:]]


def read_columns(frame: Any) -> list[Column]:
    """Split a pandas or polars frame, refusing missing values."""
    columns = [as_column(data, str(name)) for name, data in named_columns(frame, "X").items()]
    for column in columns:
        if column.missing.any():
            raise MissingValueError(
                f"Column {column.name!r} of X has {column.missing.sum()} missing value(s) (NaN). "
                "Drop those rows or impute them."
            )
    return columns


def find_term(column: Column, declared: bool) -> Term:
    """Take declared categories in their own order, and other text sorted."""
    if declared or column.ordered:
        levels = column.categories
    elif _has_text(column):
        levels = tuple(sorted(factorize(column)[0], key=str))
    else:
        levels = None
    if levels is not None and len(levels) > MAX_LEVELS:
        raise InputError(
            f"Column {column.name!r} of X has {len(levels)} levels, such as {preview(levels, 3)}; "
            f"the limit is {MAX_LEVELS}. Is it an identifier, or numbers stored as text?"
        )
    return Term(column.name, levels)


def expand(terms: list[Term], columns: list[Column], n_rows: int) -> Floats:
    """Return the features of all terms side by side."""
    blocks = [np.empty((n_rows, 0))]
    for term, column in zip(terms, columns, strict=True):
        if term.levels is None:
            blocks.append(as_finite(f"Column {term.name!r} of X", column.decoded())[:, None])
            continue
        found, codes = factorize(column)
        if unknown := [level for level in found if level not in term.levels]:
            raise InputError(
                f"Column {term.name!r} of X has the level(s) {preview(unknown)}, but the model "
                f"was fitted on {preview(term.levels)}. Merge rare levels, or declare them all "
                "in a categorical column."
            )
        positions = np.array([term.levels.index(level) for level in found], int)[codes]
        blocks.append(positions[:, None] == np.arange(1, len(term.levels)))
    return np.hstack(blocks)


def _has_text(column: Column) -> bool:
    return column.categories is not None or (
        column.values.dtype.kind in "OU" and any(isinstance(v, str) for v in column.values)
    )
