"""The one table of estimates: its columns, its index and how it prints."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ordinalstats import _display
from ordinalstats._inputs import preview
from ordinalstats._typing import Floats
from ordinalstats.errors import InputError
from ordinalstats.estimates._linearised import Linearised
from ordinalstats.estimates.limits._default import critical_value
from ordinalstats.estimates.limits._standard import Intervals

if TYPE_CHECKING:
    import pandas as pd


COLUMNS = ["estimate", "standard_error", "low", "high"]


@dataclass(frozen=True, eq=False)
class EstimateTable:
    """Estimates by their keys, which are tuples if the index has several names."""

    fits: Mapping[Any, Linearised]
    index_names: Sequence[str]
    confidence_level: float
    further: Mapping[str, Floats] = field(default_factory=dict)  # Columns after the usual ones.
    variance: str = "delta method"  # How the standard errors were found.
    intervals: Intervals = "auto"

    @cached_property
    def frame(self) -> "pd.DataFrame":
        """Return the table that users see."""
        index = table_index(list(self.fits), self.index_names)
        found = estimate_frame(self.fits.values(), index, self.confidence_level, self.intervals)
        return found.assign(**self.further)


def estimate_frame(
    fits: Iterable[Linearised], index: Any, confidence_level: float, intervals: Intervals = "auto"
) -> "pd.DataFrame":
    """Return the `COLUMNS` of some estimates, with NaN for what is withheld."""
    import pandas as pd

    z, rows = critical_value(confidence_level), []
    for fit in fits:
        error = np.nan if fit.obstacle or np.isnan(fit.value) else fit.standard_error
        has_limits = fit.own_limits or not fit.obstacle  # A share's hold even for a single case.
        rows.append(
            (fit.value, error, *(fit.limits_by(intervals)(z) if has_limits else [np.nan] * 2))
        )
    return pd.DataFrame(np.array(rows, dtype=float).reshape(-1, len(COLUMNS)), index, COLUMNS)


def stacked(tables: Mapping[str, "pd.DataFrame"], keys: Sequence[str]) -> "pd.DataFrame":
    """Return tables as one, with a column for their names. An index fills the last of the keys."""
    import pandas as pd

    places = [
        (name, *[None] * (len(keys) - table.index.nlevels), *key)
        for name, table in tables.items()
        for key in table.index.to_frame().astype(object).to_numpy()
    ]
    named = pd.DataFrame(places, columns=["table", *keys], dtype=object)
    return named.join(pd.concat(tables.values(), ignore_index=True))


def table_index(keys: Sequence[Any], names: Sequence[str]) -> "pd.Index":
    """Return an index of one or more levels."""
    import pandas as pd

    if len(names) == 1:
        return pd.Index(keys, name=names[0])
    # Levels in the order given: pandas would sort them, and then warn on each look-up.
    levels = [list(dict.fromkeys(key[i] for key in keys)) for i in range(len(names))]
    codes = [[level.index(key[i]) for key in keys] for i, level in enumerate(levels)]
    return pd.MultiIndex([pd.Index(x, tupleize_cols=False) for x in levels], codes, names=names)


def row_names(table: "pd.DataFrame", order: Sequence[Hashable]) -> list[str]:
    """Name the rows in print. Of two levels, the first is a boundary."""
    if table.index.nlevels == 1:
        return list(map(str, table.index))
    if len(order) == 2:
        return [measure for _, measure in table.index]
    return [f"{positive_classes(order, label)}: {measure}" for label, measure in table.index]


def positive_classes(order: Sequence[Hashable], boundary: Hashable) -> str:
    """Name the classes above a boundary."""
    name = _display.class_names(order)[order.index(boundary)]
    return name if boundary == order[-1] else f"{name} or higher"


def printed_table(
    heading: str, rows: Iterable[tuple[str, Any]], confidence_level: float
) -> list[list[str]]:
    """Return a header, and each named row's estimate and interval as text."""
    lines = [[heading, "estimate", f"{_display.percent(confidence_level)} CI"]]
    for name, row in rows:
        value = "undefined" if np.isnan(row.estimate) else _display.number(row.estimate)
        interval = f"{_display.number(row.low)} to {_display.number(row.high)}"
        lines.append([name, value, "none" if np.isnan(row.low) else interval])
    return lines


def named_rows(order: Sequence[Hashable], *tables: "pd.DataFrame") -> list[tuple[str, Any]]:
    """Pair the rows of some tables with their names in print."""
    return [
        pair
        for table in tables
        for pair in zip(row_names(table, order), table.itertuples(), strict=True)
    ]


def boundary_position(order: Sequence[Hashable], boundary: Hashable) -> int:
    """Return the position of the lowest class that a boundary counts as positive."""
    if boundary is None and len(order) == 2:
        return 1
    if not isinstance(boundary, Hashable) or boundary not in order[1:]:
        raise InputError(
            f"A boundary is named by its lowest positive class, so it must be one of "
            f"{preview(order[1:])}, not {boundary!r}."
        )
    return order.index(boundary)
