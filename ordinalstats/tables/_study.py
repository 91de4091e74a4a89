"""A table's columns in their parts: the classes, the markers and the design."""

import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from numbers import Real

import numpy as np
import pandas as pd

from ordinalstats._display import counted
from ordinalstats._inputs import MAX_CLASSES, preview
from ordinalstats._notes import Note
from ordinalstats.errors import ClassOrderError, InputError
from ordinalstats.tables._cells import Cells
from ordinalstats.tables._grid import fold
from ordinalstats.tables._numbers import as_list_option
from ordinalstats.tables._saved_design import bookkeeping_columns, require_design
from ordinalstats.tables._statistics import as_floats
from ordinalstats.tables._stray_codes import WEIGHT_PARTS, Part, cases_by_row, skip_codes
from ordinalstats.tables._table import Table

_MOST_WIDE_CLASSES = 12

_IDENTIFIER = re.compile(
    r"(?i:(^|[\W_])id$|^id[\W_]|^(subject|subj|patient|participant|case|record|sample|row|obs)"
    r"[\W_]?(id|no|nr|number|names)?\.?$|^(index|seqn|mrn|pid|unnamed: 0)$)|[a-z](ID|Id)$"
)
_FEWEST_NUMBERED = 10


def column_name(table: Table, name: str) -> str:
    """Return a name as the table spells it."""
    return table._names.shown[table._names.find(name)]


def split_column(table: Table, text: str) -> tuple[str, str]:
    """Split an option's "COLUMN=rest"."""
    positions, rest = table._names.split_off(text)
    name = text[: -len(rest) - 1] if positions else text.partition("=")[0]
    return column_name(table, name), rest


def read_classes(table: Table, name: str, order: Sequence[str] | None) -> pd.Series:
    """Return the labels in a known order, or say how to get them."""
    try:
        labels = table.labels(name, order)
    except InputError as error:
        may_be_wide = isinstance(error, ClassOrderError) or not table._names.matching(name)
        if may_be_wide and (hint := wide_hint(table, order, name)):
            raise type(error)(f"{error} {hint}") from None
        raise
    if labels.isna().all():
        raise InputError(f"Column {labels.name!r} has no labels.")
    if not labels.cat.ordered:
        listed = shlex.quote(as_list_option(labels.cat.categories[:MAX_CLASSES]))
        raise InputError(
            f"Column {labels.name!r} has text labels, whose order is unknown. List them from "
            f"lowest to highest, by rearranging --order {listed}"
        )
    is_measured = all(isinstance(label, Real) for label in labels.cat.categories)
    is_scattered = is_measured and 2 * labels.nunique() > labels.count()
    if is_scattered and labels.nunique() > 3 and (hint := wide_hint(table, order, name)):
        finding = f"Most classes of {labels.name!r} have one case."
        table._grid.doubt("perhaps_wide", labels.name, finding, f"{hint}\nIf they are the classes")
    return labels


def wide_hint(table: Table, order: Sequence[str] | None, label: str | None) -> str:
    """Suggest --wide where the columns may be the classes."""
    if order is not None:
        names = list(order) if all(map(table._names.matching, order)) else []
    else:
        names = table.columns if len(table.columns) <= _MOST_WIDE_CLASSES else []
        numeric = [name for name in names if _seems_numeric(table, name)]
        names = numeric if numeric in (names, names[1:]) else []
        names = names[1:] if names and _counts_rows(table, names[0]) else names
    if len(names) < 2:
        return ""
    instead = " in place of --label and --score" if label else ""
    return (
        f"If each class has a column of its own, list those from lowest to highest{instead}: "
        f"--wide --order {shlex.quote(as_list_option(names))}"
    )


def read_design(table: Table, roles: Mapping[str, str]) -> tuple[dict[str, pd.Series], np.ndarray]:
    """Return weights as numbers and clusters and strata as text; and which rows have weight.

    The table then holds those rows alone, since the others may have skip codes and any text.
    """
    grid = table._grid
    require_design(grid, list(roles.values()))
    design = {
        role: table._numbers(table._names.find(roles[role]), allows_limits=False, part=part)
        for role, part in WEIGHT_PARTS.items()
        if role in roles
    }
    cases = cases_by_row({role: x.to_numpy(float) for role, x in design.items()}, len(table))
    for role in [role for role in roles if role not in design]:
        cells = table._used(table._names.find(roles[role]), as_written=True)
        if not cases.all() and not grid.accepts(cells.name):
            skips = skip_codes(as_floats(cells.texts()), cases)
            cells = replace(cells, missing=[*cells.missing, *map(str, skips)])
        design[role] = _levels(cells, "design")
    is_read = (cases != 0) | (not cases.any())
    if not is_read.all():
        finding = f"{counted((~is_read).sum(), 'row', 'have')} a weight of 0."
        text = f"{finding} Their classes and markers are not read."
        grid.note("rows_without_weight", text)
    counts = cases[is_read] if "counts" in roles else None
    table._grid = replace(grid, rows=grid.rows[is_read], cases=counts)
    return {role: design[role] for role in roles}, is_read


def read_weights(table: Table, name: str) -> pd.Series:
    """Return a further column of sampling weights, such as a replicate."""
    part = WEIGHT_PARTS["sample_weight"]
    return table._numbers(table._names.find(name), allows_limits=False, part=part)


def read_covariate(table: Table, name: str, levels: Sequence[str] | None = None) -> pd.Series:
    """Return a column as numbers if it is a measurement, and else as the levels of a factor."""
    position = table._names.find(name)
    if not levels and table._is_numeric(name) and not table._is_categorical(position):
        return table._numbers(position, allows_limits=False)
    return read_groups(table, name, levels)


def read_groups(table: Table, name: str, levels: Sequence[str] | None = None) -> pd.Series:
    """Return a column of levels, by their labels if its codes have some."""
    position = table._names.find(name)
    if levels:
        return table._classes(position, levels, is_marker=True)
    if table._is_categorical(position):
        with suppress(ClassOrderError):
            return table._classes(position, None, is_marker=True)
    return _levels(table._used(position, as_written=True), "measurement")


def _levels(cells: Cells, part: Part) -> pd.Series:
    """Return text that sorts rows into groups, none of which is a code or another's spelling."""
    texts = cells.texts()
    cells.require_no_stray_codes(as_floats(texts), part)
    first: dict[str, str] = {}
    for text in texts.dropna().unique():
        if (twin := first.setdefault(text.casefold(), text)) != text:
            advice = "If they are one, write them alike. If they differ"
            cells.doubt("near_twins", f"has both {twin!r} and {text!r}.", advice)
            break
    return texts


def read_markers(
    table: Table, named: Sequence[str], taken: Sequence[str], levels: Mapping[str, Sequence[str]]
) -> tuple[dict[str, pd.Series], dict[str, InputError]]:
    """Return the named markers, or else all numeric columns not taken; and those that fail."""
    grid = table._grid
    used = {grid.names[table._names.find(name)] for name in taken}
    others = [name for j, name in table._names.shown.items() if grid.names[j] not in used]
    markers, refusals, skipped, books = {}, {}, [], bookkeeping_columns(grid)
    for name in named or others:
        try:
            if named or name in levels or (fold(name) not in books and table._is_numeric(name)):
                markers[name] = table.numbers(name, levels.get(name))
            else:
                skipped.append(name)
        except InputError as error:
            refusals[name] = error
    if named:
        return markers, refusals
    identifiers = [
        name for name in markers if name not in levels and _is_identifier(name, markers[name])
    ]
    if len(identifiers) == len(markers) and not refusals:  # A marker may count, if no other is.
        identifiers = [name for name in identifiers if _IDENTIFIER.search(name)]
    markers = {name: values for name, values in markers.items() if name not in identifiers}
    if not markers and not refusals:
        raise InputError("No other column holds numbers. Name the markers with --score.")
    unnamed = [
        table._names.place(j)
        for j, name in enumerate(grid.names)
        if not name and 2 * grid.values(j).count() > len(table)
    ]
    design = [name for name in skipped if fold(name) in books]
    texts = [name for name in skipped if fold(name) not in books]
    said: list[tuple[Sequence[object], str]] = [
        (list(markers), "Every other numeric column is a marker: {} (--score overrides this)."),
        (identifiers, "The columns {} look like identifiers, and are left out."),
        (texts, "The columns {} are not numeric, and are left out."),
        (design, "The columns {} describe the design, and are no markers."),
        (unnamed, "Columns without a name are left out: {}."),
    ]
    grid.notes.extend(Note("default_markers", text.format(preview(x))) for x, text in said if x)
    return markers, refusals


def _is_identifier(name: str, values: pd.Series) -> bool:
    """Tell whether a column holds identifiers, by its name or because it numbers the rows."""
    if values.dtype.kind not in "iuf" or len(values) < _FEWEST_NUMBERED:
        return False
    numbers = values.to_numpy(dtype=float, na_value=np.nan)
    if _IDENTIFIER.search(name):
        return bool((numbers == np.round(numbers))[~np.isnan(numbers)].all())
    return bool(numbers[0] in (0, 1) and (np.diff(numbers) == 1).all())


def _counts_rows(table: Table, name: str) -> bool:
    values = pd.to_numeric(table._stored(table._names.find(name)).values, errors="coerce")
    return len(values) > 2 and values.diff().iloc[1:].nunique(dropna=False) == 1


def _seems_numeric(table: Table, name: str) -> bool:
    with suppress(InputError):
        return table._is_numeric(name)
    return False
