"""The doubts that reading a file raises, for a table that is already in memory."""

from collections.abc import Collection, Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ordinalstats._inputs import as_column
from ordinalstats.errors import InputError
from ordinalstats.tables._api import (
    WEIGHT_PARTS,
    Part,
    cases_by_row,
    correction,
    marks_imputations,
    skip_codes,
    stray_codes,
)


def require_one_imputation(columns: Mapping[Hashable, Any], as_is: Collection[Hashable]) -> None:
    """Refuse stacked imputations."""
    for name, values in columns.items():
        if name not in as_is and marks_imputations(name, values):
            raise InputError(
                f"Column {name!r} marks stacked imputations, whose copies would count as separate "
                "cases. Analyse each with ordinalstats.vus, and combine the results with "
                f"ordinalstats.pool. If every row is a case of its own, pass as_is=[{name!r}]."
            )


def with_missing(values: Any, name: Hashable, codes: Any) -> pd.Series:
    """Return a column in which these codes are missing values."""
    series, codes = _as_series(values, name), [codes] if np.isscalar(codes) else list(codes)
    if isinstance(series.dtype, pd.CategoricalDtype):
        return series.cat.remove_categories([c for c in series.cat.categories if c in codes])
    if series.dtype == np.float32:
        codes = [np.float32(code) for code in codes if not isinstance(code, str)]
    return series.mask(series.isin(codes))


def stray_code_refusals(
    columns: dict[Hashable, Any],
    parts: Mapping[str, Part],
    design: Mapping[str, str],
    as_is: Collection[Hashable],
) -> dict[str, InputError]:
    """Return the refusal of each column that has an undeclared code for missing.

    A code that only rows of weight 0 have as their cluster or stratum is made a gap in ``columns``.
    """
    parts = {**parts, **{name: WEIGHT_PARTS.get(role, "design") for role, name in design.items()}}
    numbers = {name: _as_floats(columns[name], name) for name in parts}
    if len(sizes := set(map(len, numbers.values()))) != 1:
        return {}  # The analysis refuses columns of different lengths.
    weights = {role: numbers[name] for role, name in design.items()}
    cases, refusals = cases_by_row(weights, *sizes), {}
    for name, part in parts.items():
        if name in as_is:
            continue
        codes = stray_codes(numbers[name], part, None if name in design.values() else cases)
        if part == "design" and (skips := skip_codes(numbers[name], cases)):
            columns[name] = _as_series(columns[name], name).mask(np.isin(numbers[name], skips))
            codes = [code for code in codes if code not in skips]
        if codes:
            advice = correction(part, f"missing={{{name!r}: {codes}}}")
            refusals[name] = InputError(
                f"Column {name!r} has {' and '.join(map(str, codes))} apart from its other values, "
                f"like a code for missing. {advice}, pass as_is=[{name!r}]."
            )
    return refusals


def _as_floats(values: Any, name: Hashable) -> np.ndarray:
    """Return the numbers in a column. Dates have none, nor have categories in a declared order."""
    series = _as_series(values, name)
    if series.dtype.kind in "mMc" or getattr(series.dtype, "ordered", False):
        return np.full(len(series), np.nan)
    if series.dtype.kind not in "biuf":
        series = pd.to_numeric(series.astype(object), errors="coerce")
    return series.to_numpy(float, na_value=np.nan)


def _as_series(values: Any, name: Hashable) -> pd.Series:
    column = as_column(values, f"Column {name!r}")
    if column.categories is not None:
        codes = np.where(column.missing, -1, column.values.astype(np.intp))
        levels = pd.Categorical.from_codes(codes, list(column.categories), column.ordered)
        return pd.Series(levels, column.index)
    series = pd.Series(column.values, column.index)
    is_whole = series.dtype.kind in "iu"  # With gaps they would become floats, and classes "1.0".
    return (series.convert_dtypes() if is_whole else series).mask(column.missing)
