"""A table of differences between two sets of estimates from the same cases."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ordinalstats._inputs import preview
from ordinalstats._notes import Note
from ordinalstats.combining.comparisons._tests import Rule, disagreement_note, paired_difference
from ordinalstats.estimates._api import (
    Linearised,
    critical_value,
    pvalue_from,
    table_index,
)

if TYPE_CHECKING:
    import pandas as pd


def difference_table(
    pairs: Mapping[Any, tuple[Linearised, Linearised]],
    index_names: Sequence[str],
    rule: Rule,
    confidence_level: float,
) -> tuple["pd.DataFrame", list[Note]]:
    """Return both values, their difference, its limits and two-sided p-value; and any notes."""
    import pandas as pd

    z, rows = critical_value(confidence_level), []
    flat, tests = [], {}
    for key, (a, b) in pairs.items():
        found = paired_difference(a, b, rule, z)
        flat += [key] if found.is_flat else []
        tests[" ".join(map(str, key)) if isinstance(key, tuple) else str(key)] = found
        pvalue = pvalue_from(found.deviate, "two-sided")
        rows.append((a.value, b.value, a.value - b.value, found.low, found.high, pvalue))
    columns = ["first", "second", "difference", "low", "high", "pvalue"]
    figures = np.array(rows, dtype=float).reshape(-1, len(columns))
    notes = list(filter(None, [disagreement_note(tests, z)]))
    if flat:
        finding = (
            f"The difference in {preview(flat, 6)} has no variance, as when one model is a "
            "recalibration of the other and ranks the cases alike. Its interval comes from the "
            "models' own intervals, as if they were independent, and may be far too wide."
        )
        notes.append(Note("difference_without_variance", finding))
    return pd.DataFrame(figures, table_index(list(pairs), index_names), columns), notes
