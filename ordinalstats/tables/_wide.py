"""One column for each class, stacked into a column of classes and one of values."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ordinalstats._inputs import mention, preview
from ordinalstats._notes import Note
from ordinalstats.errors import InputError
from ordinalstats.tables._grid import Grid, StoredColumn, fold
from ordinalstats.tables._statistics import count_closing_summaries

CLASS, VALUE = "class", "value"


def stacked(grid: Grid, classes: Mapping[int, str], stored: Callable[[int], StoredColumn]) -> Grid:
    """Stack the columns at these positions. Each case keeps its row's other columns."""
    parts = [stored(j) for j in classes]
    if any(_scale(part) != _scale(parts[0]) for part in parts):
        raise InputError(
            f"The columns {preview(classes.values())} differ in their value labels, missing codes "
            "or order, so they may not be on one scale. Declare the same for all."
        )
    for j in classes:
        if grid.names[j + 1 : j + 2] == [""] and 2 * stored(j + 1).values.count() > len(grid.rows):
            raise InputError(
                f"The column after {classes[j]!r} has values but no name. If they are further "
                "cases of that class, move them under it; if not, name the column."
            )
    notes = [*grid.notes]
    if count := count_closing_summaries([part.values for part in parts]):
        parts = [replace(part, values=part.values.iloc[:-count]) for part in parts]
        text = (
            f"{mention('Row', grid.rows[-count:], 'are')} statistics of those above, and left out."
        )
        notes.append(Note("summary_rows", text))
    # The empty cells that end a short column are no cases.
    lengths = [len(np.trim_zeros(part.values.notna().to_numpy(), "b")) for part in parts]
    cut = [part.values.iloc[:length] for part, length in zip(parts, lengths, strict=True)]
    values = pd.concat([part.astype(object) for part in cut]).infer_objects()
    rows, names = values.index, list(classes.values())
    others = [
        j
        for j, name in enumerate(grid.names)
        if j not in classes and fold(name) not in (CLASS, VALUE)
    ]

    def column(position: int) -> StoredColumn:
        if position == 0:
            return StoredColumn(
                values=pd.Series(pd.Index(names).repeat(lengths), rows), order=names
            )
        if position == 1:
            return replace(
                parts[0],
                values=values,
                missing=[span for part in parts for span in part.missing],
                notes=[note for part in parts for note in part.notes],
                doubts=[doubt for part in parts for doubt in part.doubts],
            )
        other = stored(others[position - 2])
        return replace(other, values=other.values.loc[rows])

    text = (
        f"The columns {preview(names)} are the classes, stacked into {len(rows)} rows of one case. "
        "If a row of the file is one subject, name its identifier with --cluster."
    )
    return replace(
        grid,
        names=[CLASS, VALUE, *(grid.names[j] for j in others)],
        rows=rows,
        column=column,
        notes=[*notes, Note("wide", text)],
        places=None,
        needed=(),
        as_is=[*grid.as_is, *(VALUE for name in names if grid.accepts(name))],
    )


def _scale(part: StoredColumn) -> tuple[object, ...]:
    codes = {span for span in part.missing if not isinstance(span[0], str)}
    return part.labels, part.order, codes
