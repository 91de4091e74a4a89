"""The levels of categorical predictors: found on the training rows, and held against new ones."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from ordinalstats._inputs import Column, declares_levels, factorize, mention, preview
from ordinalstats._typing import Indices
from ordinalstats.errors import InputError

MAX_COLUMNS = 1000  # Of the matrix of one right-hand side.


class Levels(NamedTuple):
    """A factor's levels that have cases, the reference first, and its declared but empty ones."""

    seen: tuple[Hashable, ...]
    empty: tuple[Hashable, ...] = ()

    def positions(self, column: Column) -> Indices:
        """Return each row's place among the levels, refusing one that the model has not seen."""
        found, codes = factorize(column)
        places = {level: k for k, level in enumerate(self.seen)}
        if unknown := [level for level in found if level not in places]:
            raise InputError(
                f"{column.name!r} has the {mention('level', unknown)}, but the model was "
                f"fitted on cases of {preview(self.seen)} alone, and cannot predict for others. "
                "Merge rare levels before fitting."
            )
        return np.array([places[level] for level in found], np.intp)[codes]


def find_levels(column: Column, dtype: Any, *, is_factor: bool = False) -> Levels | None:
    """Take declared categories in their own order, and other values sorted.

    Numbers have no levels, unless they are said to be a factor.
    """
    is_declared, has_text = declares_levels(column, dtype), _has_text(column)
    if not (is_declared or has_text or is_factor):
        return None
    found = set(factorize(column)[0])
    if len(found) > MAX_COLUMNS + 1:
        raise InputError(
            f"{column.name!r} has {len(found)} levels, such as {preview(found, 3)}, and the limit "
            f"is {MAX_COLUMNS} columns in a model. Is it an identifier, or numbers stored as text?"
        )
    if len(set(map(str, found))) < len(found):
        raise InputError(
            f"{column.name!r} has levels that read alike, as 1 and '1' do. Give them one type."
        )
    listed = column.categories if is_declared else None
    listed = listed or tuple(sorted(found, key=str) if has_text else sorted(found))
    return Levels(
        tuple(x for x in listed if x in found), tuple(x for x in listed if x not in found)
    )


def _has_text(column: Column) -> bool:
    return column.categories is not None or (
        column.values.dtype.kind in "OU" and any(isinstance(v, str) for v in column.values)
    )
