"""What a file says of weights, clusters, filters and imputations. None is applied unasked."""

import shlex
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from ordinalstats._inputs import preview
from ordinalstats._notes import Note
from ordinalstats.errors import InputError
from ordinalstats.tables._grid import Grid, fold

_ADVICE = {
    "weight": "--counts {} if it holds frequencies, or else --weight {}",
    "sampling weight": "--weight {}",
    "cluster": "--cluster {}",
    "stratum": "--strata {}",
}
_IMPUTATIONS = ("imputation_", "_imputation_", "_mi_m", "_mj", ".imp")
_PERHAPS_IMPUTATIONS = ("imp", "_imp", "imputation", "imputation_number", "impnum", "_mult_")
_FILTER = "filter_$"


def require_design(grid: Grid, applied: Collection[str]) -> None:
    """Refuse a saved design that would change the result, if it is neither applied nor declined."""
    unsettled, places = {}, {fold(name): j for j, name in enumerate(grid.names)}
    for part, name in grid.design.items():
        if fold(name) in map(fold, applied) or fold(name) not in places:
            continue
        values = grid.values(places[fold(name)])
        is_idle = {"weight": (values == 1).all(), "cluster": values.is_unique}
        if is_idle.get(part, values.nunique(dropna=False) == 1):
            continue
        if grid.accepts(name):
            text = f"The file was saved with {name!r} as its {part}, which is not applied here."
            grid.notes.append(Note("saved_design", text))
        else:
            unsettled[part] = name
    if unsettled:
        parts = " and ".join(f"{name!r} as its {part}" for part, name in unsettled.items())
        uses = " ".join(_ADVICE[p].replace("{}", shlex.quote(n)) for p, n in unsettled.items())
        declines = " ".join(f"--as-is {shlex.quote(name)}" for name in unsettled.values())
        raise InputError(
            f"The file was saved with {parts}. To apply that, pass {uses}. To analyse the rows "
            f"without it, pass {declines}. (In read_table, name a column that you will apply in "
            "columns, and one that you will not in as_is.)"
        )


def marks_imputations(name: object, values: Any) -> bool:
    """Know a column that numbers stacked copies by its name, and if that is vague by sizes."""
    if fold(name) not in _IMPUTATIONS + _PERHAPS_IMPUTATIONS:
        return False
    sizes = pd.Series(list(values)).value_counts()
    return len(sizes) > 1 and (fold(name) in _IMPUTATIONS or sizes.min() == sizes.max() > 1)


def one_imputation(grid: Grid, number: int | None) -> Grid:
    """Keep the rows of one imputation. Stacked copies would count as so many more cases."""
    for j, name in enumerate(grid.names):
        if fold(name) not in _IMPUTATIONS + _PERHAPS_IMPUTATIONS:
            continue
        numbers = _numbers(grid, j)
        sizes = numbers.value_counts()
        if number is None and marks_imputations(name, numbers):
            original = " Or pass --imputation 0, for the data before imputation." * (0 in sizes)
            grid.doubt(
                "stacked_imputations",
                name,
                f"Column {name!r} marks {len(sizes)} stacked imputations, whose copies would count "
                "as separate cases.",
                "In Python, analyse each read_table(..., imputation=m) and combine the results "
                f"with ordinalstats.pool.{original} If every row is a case of its own",
            )
        elif number is not None:
            if sizes.get(number, 0) < sizes.max():
                whole = sorted(map(int, sizes.index[sizes == sizes.max()]))
                raise InputError(
                    f"Imputation {number} is not whole in the file; {name!r} has {preview(whole)}. "
                    "Choose among those, or save every imputation with all its rows."
                )
            text = f"The rows in which {name!r} is {number} are read."
            if number:
                text += " An interval from one imputation is too narrow: pool them all."
            grid.notes.append(Note("imputation", text))
            return replace(grid, rows=grid.rows[numbers == number])
    if number is not None:
        raise InputError(f"--imputation needs a column named one of {preview(_IMPUTATIONS)}.")
    return grid


def note_filter(grid: Grid) -> None:
    """Point out the column that SPSS leaves behind, whether or not its filter was still on."""
    for j, name in enumerate(grid.names):
        if name.casefold() == _FILTER and (count := int((_numbers(grid, j) != 1).sum())):
            text = f"SPSS's filter {name!r} leaves out {count} row(s), which are read all the same."
            advice = "To leave them out, save the selected cases alone."
            grid.notes.append(Note("saved_filter", f"{text} {advice}"))


def bookkeeping_columns(grid: Grid) -> set[str]:
    """Name, in folded case, the columns that describe the design and are no markers."""
    return {*map(fold, grid.design.values()), _FILTER, *_IMPUTATIONS, ".id", "_mi_id", "_mi_miss"}


def _numbers(grid: Grid, j: int) -> pd.Series:
    with suppress(InputError):
        return pd.to_numeric(grid.values(j).astype(object), errors="coerce")
    return pd.Series(dtype=float)
