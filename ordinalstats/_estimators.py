"""What estimators share: reading labels, selecting rows, and cloning inner estimators."""

from typing import Any

import numpy as np
from sklearn.base import clone

from ordinalstats._inputs import (
    Column,
    as_column,
    as_floats,
    as_random_state,
    as_sampling_weights,
    encode_labels,
    preview,
    require_aligned,
)
from ordinalstats._typing import Array, Floats, Indices, Order
from ordinalstats.errors import ClassOrderError, InputError, MissingValueError


def read_labels(
    X: Any, y: Any, order: Order, sample_weight: Any
) -> tuple[tuple[Any, ...], Indices, Floats]:
    """Check labels and weights against the rows of X, which is otherwise left alone."""
    if y is None:
        raise InputError("This estimator requires y to be passed, but the target y is None.")
    labels, n_rows = as_column(y, "y"), count_rows(X)
    rows = Column(
        "X",
        np.empty(n_rows, bool),
        np.zeros(n_rows, bool),
        index=X.index if hasattr(X, "iloc") else None,
    )
    extra = [] if sample_weight is None else [as_column(sample_weight, "sample_weight")]
    require_aligned([rows, labels, *extra])
    if labels.values.dtype.kind == "c":
        raise InputError("Complex data not supported: such labels have no order.")
    if labels.missing.any():
        raise MissingValueError(
            f"y has {labels.missing.sum()} missing label(s) (NaN). Drop those rows."
        )
    if labels.values.dtype.kind == "f" and np.isinf(labels.values).any():
        raise InputError("y contains infinity, which is no class.")
    classes, codes = encode_labels(labels, order)
    weights = np.ones(n_rows)
    if extra:
        as_sampling_weights(extra[0])
        weights = as_floats("sample_weight", extra[0].decoded())
    totals = np.bincount(codes, weights, len(classes))
    if not totals.all():
        empty = preview(label for label, total in zip(classes, totals, strict=True) if not total)
        raise ClassOrderError(
            f"The class(es) {empty} have no cases, or none whose weight is above zero."
        )
    return classes, codes.astype(np.intp), weights


def count_rows(X: Any) -> int:
    """Return the number of rows of an array, sparse matrix, data frame or list."""
    shape = (
        X.shape
        if hasattr(X, "shape")
        else (len(X),)
        if hasattr(X, "__len__")
        else np.asarray(X).shape
    )
    if not shape:
        raise InputError(f"X must have one row for each case, not be {X!r:.60}.")
    return int(shape[0])


def take_rows(X: Any, rows: Array) -> Any:
    """Select rows by position, keeping a data frame a data frame."""
    if hasattr(X, "iloc"):
        return X.iloc[rows]
    if hasattr(X, "tocsr"):
        return X.tocsr()[rows]
    return X[rows] if hasattr(X, "columns") else np.asarray(X)[rows]


def clone_for_codes(estimator: Any, seed: int | None = None) -> Any:
    """Clone an estimator that is to be fitted on codes 0..K-1, seeding it if it is unseeded."""
    copy = clone(estimator)
    for name, value in copy.get_params().items():
        kind = name.rpartition("__")[2]
        if kind == "order" and hasattr(copy.get_params().get(name[:-7], copy), "score_samples"):
            copy.set_params(**{name: None})
        elif kind == "random_state" and value is None and seed is not None:
            copy.set_params(**{name: seed})
    return copy


def generator_from(random_state: Any) -> np.random.Generator:
    """Return a generator for an estimator's seed; None leaves the global state untouched."""
    return np.random.default_rng(as_random_state(random_state).randint(2**31))


def copy_feature_record(source: Any, target: Any) -> None:
    """Give a wrapper the number and names of the features that its inner estimator saw."""
    for name in ("n_features_in_", "feature_names_in_"):
        if hasattr(source, name):
            setattr(target, name, getattr(source, name))
        elif hasattr(target, name):
            delattr(target, name)
