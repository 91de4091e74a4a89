"""A table of many markers as ranks, each marker with its own missing values."""

import sys
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ordinalstats._display import counted
from ordinalstats._inputs.column import (
    Column,
    as_column,
    named_columns,
    require_aligned,
    require_distinct_names,
)
from ordinalstats._inputs.options import preview
from ordinalstats._inputs.sample import Cases, Sample, as_cases
from ordinalstats._inputs.scores import ScoreScale, encode_scores
from ordinalstats._typing import Array, Direction, Mask, NanPolicy
from ordinalstats.errors import InputError, MissingValueError

_CELLS_IN_A_BLOCK = 2**15


@dataclass(frozen=True, eq=False)
class RankedMarkers:
    """Markers on checked cases. It shares no memory with the table that they came from."""

    cases: Cases
    names: tuple[Hashable, ...]
    ranks: Array  # A row for each marker: 1 for its least value, 2 for the next, 0 for missing.

    def sample(self, marker: int, direction: Direction) -> Sample:
        """Return one marker on the cases that have it."""
        ranks, scale = self.ranks[marker], ScoreScale(direction)
        keys = scale.sign * ranks[ranks > 0].astype(float)
        return Sample(self.cases.without(ranks == 0), keys, scale)


def as_ranked_markers(
    y_true: Any, X: Any, *, nan_policy: NanPolicy, **options: Any
) -> RankedMarkers:
    """Check a table with a row for each case; ``options`` are those of `as_cases`."""
    labels = as_column(y_true, "y_true")
    names, table, index = _read(X, len(labels))
    if not names:
        raise InputError("X has no columns: there are no markers.")
    # It stands in for the markers, whose missing values must not drop a row for all of them.
    no_gaps = np.zeros(len(labels), dtype=bool)
    rows = Column("X", no_gaps, no_gaps, index=index)
    cases, keep = as_cases(labels, [rows], nan_policy=nan_policy, **options)

    n_cases = len(cases.codes)
    ranks = np.empty((len(names), n_cases), dtype=np.min_scalar_type(n_cases))
    n_missing = np.empty(len(names), dtype=np.intp)
    step = max(_CELLS_IN_A_BLOCK // len(labels), 1)
    for start in range(0, len(names), step):
        block = slice(start, start + step)
        if isinstance(table, np.ndarray):
            values, missing = _from_numbers(table[block])
        else:
            values, missing = _from_columns(table[block], keep)
        missing = missing.compress(keep, axis=1)
        n_missing[block] = missing.sum(axis=1)
        ranks[block] = _rank(values.compress(keep, axis=1), missing)
    if nan_policy == "raise" and n_missing.any():
        gappy = [names[j] for j in np.flatnonzero(n_missing)]
        raise MissingValueError(
            f"X has {counted(n_missing.sum(), 'missing value')}, in {len(gappy)} of {len(names)} "
            "markers: "
            f'{preview(gappy, 5)}. Pass nan_policy="omit" to drop them marker by marker.'
        )
    return RankedMarkers(cases, names, ranks)


def _read(X: Any, n_rows: int) -> tuple[tuple[Hashable, ...], Array | list[Column], Any]:
    """Return the names, the markers as rows of numbers or else as columns, and a pandas index."""
    pandas, sparse = sys.modules.get("pandas"), sys.modules.get("scipy.sparse")
    if sparse and sparse.issparse(X):
        raise InputError(
            "X is a sparse matrix. Pass X.toarray(), in which the entries left out are scores of 0."
        )
    if hasattr(X, "columns") and hasattr(X, "shape"):
        _require_row_for_each_case(X.shape, n_rows)
    if pandas and isinstance(X, pandas.DataFrame) and (numbers := _numbers_of(X)) is not None:
        names = tuple(X.columns.tolist())
        require_distinct_names(names, "X")
        return names, numbers.T, X.index
    if isinstance(X, Mapping) or hasattr(X, "columns"):
        given = named_columns(X, "X")
    else:
        matrix = _as_matrix(X)
        _require_row_for_each_case(matrix.shape, n_rows)
        if matrix.dtype.kind in "biuf":
            return tuple(range(matrix.shape[1])), matrix.T, None
        given = dict(enumerate(matrix.T))
    columns = [as_column(values, f"X[{name!r}]") for name, values in given.items()]
    if columns:
        require_aligned([Column("y_true", np.empty(n_rows), np.zeros(n_rows, bool)), *columns])
    return tuple(given), columns, next((c.index for c in columns if c.index is not None), None)


def _numbers_of(frame: Any) -> Array | None:
    """Return a pandas frame as one matrix, if that changes no value. Columns are slow to read."""
    dtypes = set(frame.dtypes)
    if not all(isinstance(d, np.dtype) and d.kind in "biuf" and d.itemsize <= 8 for d in dtypes):
        return None
    if len(dtypes) == 1:
        return frame.to_numpy()
    floats = frame.to_numpy(dtype=float)
    may_be_rounded = ((floats >= 2**53) | (floats <= -(2**53))).any(axis=0)
    return None if any(d.kind in "iu" for d in frame.dtypes[may_be_rounded]) else floats


def _as_matrix(X: Any) -> Array:
    if isinstance(X, np.ma.MaskedArray):
        return X
    if hasattr(X, "__array__"):
        return np.asarray(X)
    if isinstance(X, Sequence) and not isinstance(X, str | bytes):
        # As objects, integers that sit beside floats are not rounded, and masked values stay so.
        return np.array([list(r) if np.ma.isMaskedArray(r) else r for r in X], dtype=object)
    raise InputError(
        "X must be a matrix, a data frame, or a mapping from names to columns, "
        f"not {type(X).__name__}."
    )


def _require_row_for_each_case(shape: tuple[int, ...], n_rows: int) -> None:
    if len(shape) != 2:
        raise InputError(
            f"X must have a row for each case and a column for each marker, but has shape {shape}. "
            "Its rows need the same length. For a single marker, use vus."
        )
    if shape[0] != n_rows:
        advice = "It looks transposed: pass X.T." if shape[1] == n_rows else ""
        raise InputError(
            f"y_true has {n_rows} values but X has shape {shape}. X needs a row for each case "
            f"and a column for each marker. {advice}".rstrip()
        )


def _from_numbers(block: Array) -> tuple[Array, Mask]:
    """Keep the numbers in their own type, in which they sort exactly."""
    values = np.ascontiguousarray(np.ma.getdata(block))
    return values, np.isnan(values) | np.ma.getmaskarray(block)


def _from_columns(columns: Sequence[Column], keep: Mask) -> tuple[Array, Mask]:
    keys = np.zeros((len(columns), len(keep)))
    for row, column in zip(keys, columns, strict=True):
        used = keep & ~column.missing
        row[used] = encode_scores(column.select(used), "increasing")[0]
    return keys, np.array([column.missing for column in columns])


def _rank(values: Array, missing: Mask) -> Array:
    """Give each row's distinct values the ranks 1, 2, ..., and its missing values 0."""
    # NaN sorts slowly. A copy of one of the row's own values adds no rank.
    stand_ins = np.take_along_axis(values, missing.argmin(axis=1, keepdims=True), axis=1)
    values = np.where(missing, stand_ins, values)
    rising = values.argsort(axis=1) + values.shape[1] * np.arange(len(values))[:, None]
    in_order = values.take(rising)
    is_new = np.ones(values.shape, dtype=bool)
    is_new[:, 1:] = in_order[:, 1:] != in_order[:, :-1]
    ranks = np.empty(values.size, dtype=np.intp)
    ranks[rising] = is_new.cumsum(axis=1)
    return ranks.reshape(values.shape) * ~missing
