"""The doubts that reading a file raises, for a table that is already in memory."""

from collections.abc import Collection, Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ordinalstats._inputs import as_column
from ordinalstats.errors import InputError
from ordinalstats.tables._api import Part, marks_imputations, stray_codes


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


def stray_code_refusal(values: Any, name: Hashable, part: Part) -> InputError | None:
    """Return the refusal of a column that has an undeclared code for missing, if it has one."""
    series = _as_series(values, name)
    if series.dtype.kind in "mMc" or getattr(series.dtype, "ordered", False):
        return None
    if series.dtype.kind not in "biuf":
        series = pd.to_numeric(series.astype(object), errors="coerce")
    if not (codes := stray_codes(series.to_numpy(float, na_value=np.nan), part)):
        return None
    return InputError(
        f"Column {name!r} has {' and '.join(map(str, codes))} apart from its other values, like a "
        f"code for missing. If it is one, pass missing={{{name!r}: {codes}}}. If it is real, pass "
        f"as_is=[{name!r}]."
    )


def _as_series(values: Any, name: Hashable) -> pd.Series:
    column = as_column(values, f"Column {name!r}")
    if column.categories is not None:
        codes = np.where(column.missing, -1, column.values.astype(np.intp))
        levels = pd.Categorical.from_codes(codes, list(column.categories), column.ordered)
        return pd.Series(levels, column.index)
    series = pd.Series(column.values, column.index)
    is_whole = series.dtype.kind in "iu"  # With gaps they would become floats, and classes "1.0".
    return (series.convert_dtypes() if is_whole else series).mask(column.missing)
