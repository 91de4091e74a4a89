"""What a file says of weights, clusters, filters and imputations. None is applied unasked."""

import re
import shlex
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from ordinalstats._display import counted
from ordinalstats._inputs import preview
from ordinalstats.errors import InputError
from ordinalstats.tables._grid import Grid, fold
from ordinalstats.tables._statistics import as_floats

_ADVICE = {
    "weight": "--counts {} if it holds frequencies, or else --weight {}",
    "sampling weight": "--weight {}",
    "cluster": "--cluster {}",
    "stratum": "--strata {}",
}
# With the X that R puts before an underscore, and as a SAS transport file cuts the name.
_IMPUTATIONS = re.compile(r"x?(_?imputation_|_imputat|_mi_m|_mj|\.imp)")
_PERHAPS_IMPUTATIONS = re.compile(
    r"x?[_.]?(imp|imputation|implicate|mi_m|mult(?=_))[ _.]?(n|no|nr|num|number|id|index)?_?"
)
_LEAST_SHARE = 0.8  # Of the largest copy's rows, that a whole copy has.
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
            grid.note("saved_design", text)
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
    if not _names_imputations(name):
        return False
    sizes = pd.Series(list(values)).value_counts()
    if _IMPUTATIONS.fullmatch(fold(name)):
        return len(sizes) > 1
    copies = sizes.drop(0, errors="ignore")  # The original may have more rows, as in Stata.
    is_even = len(copies) > 1 and copies.min() >= max(_LEAST_SHARE * copies.max(), 2)
    return bool(is_even or (len(sizes) > 1 and sizes.min() == sizes.max() > 1))


def one_imputation(grid: Grid, number: int | None) -> Grid:
    """Keep the rows of one imputation. Stacked copies would count as so many more cases."""
    named = [j for j, name in enumerate(grid.names) if _names_imputations(name)]
    marking = [j for j in named if marks_imputations(grid.names[j], _numbers(grid, j))]
    for j in marking if number is None else marking or named:
        name, numbers = grid.names[j], _numbers(grid, j)
        sizes = numbers.value_counts()
        if number is None:
            original = " Or pass --imputation 0, for the data before imputation." * (0 in sizes)
            grid.doubt(
                "stacked_imputations",
                name,
                f"Column {name!r} marks {len(sizes)} stacked imputations, whose copies would count "
                "as separate cases.",
                "In Python, analyse each read_table(..., imputation=m) and combine the results "
                f"with ordinalstats.pool.{original} If every row is a case of its own",
            )
        else:
            whole = sizes[sizes >= _LEAST_SHARE * sizes.max()]
            copies = sizes.drop(0, errors="ignore")
            if copies.min() == copies.max() < sizes.get(0, 0):  # They hold the imputed rows alone.
                whole = sizes.loc[[0]]
            if number not in whole.index:
                raise InputError(
                    f"Imputation {number} is not whole in the file; {name!r} has "
                    f"{preview(sorted(map(int, whole.index)))}. Choose among those, or save every "
                    "imputation with all its rows."
                )
            text = f"The rows in which {name!r} is {number} are read."
            if number:
                text += " An interval from one imputation is too narrow: pool them all."
            grid.note("imputation", text)
            return replace(grid, rows=grid.rows[numbers == number])
    if number is not None:
        raise InputError("--imputation needs a column that numbers the copies. Name it '.imp'.")
    return grid


def note_filter(grid: Grid) -> None:
    """Point out the column that SPSS leaves behind, whether or not its filter was still on."""
    for j, name in enumerate(grid.names):
        if name.casefold() == _FILTER and (count := int((_numbers(grid, j) != 1).sum())):
            text = (
                f"SPSS's filter {name!r} leaves out {counted(count, 'row')}, but every row is read."
            )
            advice = "To leave them out, save the selected cases alone."
            grid.note("saved_filter", f"{text} {advice}")


def bookkeeping_columns(grid: Grid) -> set[str]:
    """Name, in folded case, the columns that describe the design and are no markers."""
    copies = [
        name
        for j, name in enumerate(grid.names)
        if _IMPUTATIONS.fullmatch(fold(name))
        or (_names_imputations(name) and _numbers(grid, j).nunique() == 1)
    ]
    return {*map(fold, [*grid.design.values(), *copies]), _FILTER, ".id", "_mi_id", "_mi_miss"}


def _names_imputations(name: object) -> bool:
    return any(names.fullmatch(fold(name)) for names in (_IMPUTATIONS, _PERHAPS_IMPUTATIONS))


def _numbers(grid: Grid, j: int) -> pd.Series:
    with suppress(InputError):
        return pd.Series(as_floats(grid.values(j)), grid.rows)
    return pd.Series(dtype=float)
