"""The labels, weights and counts that an estimator is given, and drawing cases from them."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from sklearn import get_config

from ordinalstats._display import counted
from ordinalstats._inputs import (
    Column,
    Sample,
    as_column,
    as_counts,
    as_floats,
    as_random_state,
    as_sample,
    as_sampling_weights,
    encode_labels,
    factorize,
    mention,
    on_scale,
    other_numbers,
    preview,
    require_aligned,
    weightless_labels_note,
)
from ordinalstats._notes import announce
from ordinalstats._typing import Array, Floats, Indices, Mask, Order
from ordinalstats.errors import ClassOrderError, InputError, MissingValueError
from ordinalstats.rankers._rows import count_rows, take_rows

MAX_LISTED_CASES = 10**7
_MAX_SPLIT_CASES = 10**9  # NumPy's hypergeometric draws need fewer.


@dataclass(frozen=True, eq=False)
class Labels:
    """Each row's class code, how many cases it stands for, and the weight of each of them.

    A row of weight 0 stands for no case, and its code and group mean nothing. It keeps its place,
    since the splits of a ``cv`` name rows by position.
    """

    classes: tuple[Any, ...]
    codes: Indices
    counts: Floats
    sample_weight: Floats | None  # On the scale on which it was given.
    code_of: Mapping[Any, int | None]  # By the user's label. Classes may be pooled or left out.
    given_codes: Indices  # Each row's position in ``code_of``.
    groups: Indices | None
    metadata: Mapping[str, Any]  # Further arguments for an inner estimator.

    @cached_property
    def weights(self) -> Floats:
        """Return the weight of all of each row's cases together."""
        return self.counts if self.sample_weight is None else self.counts * self.sample_weight

    @property
    def has_repeats(self) -> bool:
        """Tell whether a row stands for several cases."""
        return bool(self.counts.max() > 1)

    def take(self, rows: Array) -> Self:
        """Select rows by position or by a mask."""
        names = ("codes", "given_codes", "counts", "sample_weight", "groups")
        taken = {
            name: getattr(self, name)[rows] for name in names if getattr(self, name) is not None
        }
        metadata = {
            name: take_rows(value, rows) if _is_by_row(value, len(self.codes)) else value
            for name, value in self.metadata.items()
        }
        return replace(self, **taken, metadata=metadata)

    def recoded(self, codes: Mapping[int, int]) -> Self:
        """Pool or renumber the classes. Those without a new code keep none of their cases."""
        table = np.array([codes.get(code, -1) for code in range(len(self.classes))])[self.codes]
        return replace(
            self,
            classes=tuple(range(max(codes.values()) + 1)),
            codes=table.clip(0),
            counts=self.counts * (table >= 0),
            code_of={
                label: None if k is None else codes.get(k) for label, k in self.code_of.items()
            },
        )

    def split_at(self, code: int) -> Self:
        """Pool the classes up to this one as 0, and those above it as 1."""
        return self.recoded({k: int(k > code) for k in range(len(self.classes))})

    def named(self, classes: tuple[Any, ...]) -> Self:
        """Give the same classes other labels."""
        return replace(self, classes=classes, code_of={label: k for k, label in enumerate(classes)})

    def rows_with_cases(self, X: Any) -> tuple[Any, Self]:
        """Return X and the labels without the rows that stand for no case."""
        if self.counts.all():
            return X, self
        rows = np.flatnonzero(self.counts)
        return take_rows(X, rows), self.take(rows)

    def with_counts(self, counts: Floats) -> Self:
        """Keep so many of each row's cases, which may be none."""
        return replace(self, counts=counts)

    def sample(self, scores: Array, cluster: Indices | None = None) -> Sample:
        """Join the class codes and weights to a score for each row."""
        return as_sample(
            self.codes,
            scores,
            order=None,
            direction="increasing",
            nan_policy="raise",
            counts=self.counts,
            sample_weight=self.sample_weight,
            cluster=cluster,
        )

    def case_rows(self, needed_by: str = "This estimator") -> Indices:
        """Return the row of each case."""
        if self.has_repeats and self.counts.sum() > MAX_LISTED_CASES:
            raise InputError(
                f"{needed_by} takes the cases one by one, so counts may add up to "
                f"{MAX_LISTED_CASES:,} at most, not {self.counts.sum():,.0f}."
            )
        return np.repeat(np.arange(len(self.codes)), self.counts.astype(np.intp))


def read_labels(
    X: Any,
    y: Any,
    order: Order,
    sample_weight: Any,
    counts: Any,
    groups: Any = None,
    metadata: Mapping[str, Any] | None = None,
    *,
    allows_empty: bool = False,
) -> Labels:
    """Check labels, weights and counts against the rows of X, which is otherwise left alone.

    With ``allows_empty``, a class need not have cases, and stays if its rows all have weight 0.
    """
    if y is None:
        raise InputError("This estimator requires y to be passed, but the target y is None.")
    if own := {"sample_weight", "counts", "groups"} & set(metadata or ()):
        raise InputError(f"Pass {min(own)} as an argument of its own, not among params.")
    labels, frequencies, weights = _read_columns(X, y, sample_weight, counts)
    if (frequencies != 1).any() and not get_config()["enable_metadata_routing"]:
        _refuse_unscored_counts()
    if labels.values.dtype.kind == "c":
        raise InputError("Complex data not supported: such labels have no order.")
    has_cases = (frequencies if weights is None else frequencies * weights) > 0
    is_read = has_cases if has_cases.any() else ~has_cases
    read = labels.select(is_read)  # A row of weight 0 may hold a skip code.
    if read.missing.any():
        raise MissingValueError(
            f"y has {counted(read.missing.sum(), 'missing label')} (NaN). Drop those rows."
        )
    if read.values.dtype.kind == "f" and np.isinf(read.values).any():
        raise InputError("y contains infinity, which is no class.")
    classes, read_codes = encode_labels(read, order)
    is_declared = order is not None or labels.ordered
    if allows_empty and not is_read.all():
        lost = [] if is_declared else on_scale(other_numbers(labels, ~is_read, classes), classes)
        is_read = is_read | _is_among(labels, {*classes, *lost})
        classes, read_codes = encode_labels(labels.select(is_read), order)
    elif not is_declared:
        announce([weightless_labels_note(labels, ~is_read & (frequencies > 0), classes)])
    codes = np.full(len(labels), read_codes.min(), dtype=np.intp)
    codes[is_read] = read_codes
    code_of = {label: k for k, label in enumerate(classes)}
    group_codes = None if groups is None else _read_groups(X, labels, groups, has_cases)
    frequencies = frequencies * has_cases
    found = Labels(
        classes, codes, frequencies, weights, code_of, codes, group_codes, metadata or {}
    )
    totals = np.bincount(codes, found.weights, len(classes))
    if not totals.all() and not (allows_empty and np.count_nonzero(totals) >= 2):
        empty = preview(label for label, total in zip(classes, totals, strict=True) if not total)
        raise ClassOrderError(
            f"The {mention('class', empty, 'have')} no cases, or none whose weight is above zero."
        )
    return found


def read_weights(X: Any, y: Any, sample_weight: Any, counts: Any) -> Floats:
    """Return the weight of each row's cases together, where not every class need be present."""
    _, frequencies, weights = _read_columns(X, y, sample_weight, counts)
    return frequencies if weights is None else frequencies * weights


def cases_to_score(X: Any, y: Any, sample_weight: Any, counts: Any) -> tuple[Any, Any, Any, Any]:
    """Return the arguments of a scorer without the rows that stand for no case."""
    if counts is None and sample_weight is None:
        return X, y, None, None
    labels, frequencies, weights = _read_columns(X, y, sample_weight, counts)
    has_cases = (frequencies if weights is None else frequencies * weights) > 0
    if has_cases.all() or not has_cases.any():
        return X, y, sample_weight, counts
    rows, kept = np.flatnonzero(has_cases), labels.select(has_cases).decoded()
    return (
        take_rows(X, rows),
        kept.tolist() if kept.dtype == object else kept,  # A skip code may have made them objects.
        None if weights is None else weights[rows],
        None if counts is None else frequencies[rows],
    )


def _is_among(labels: Column, wanted: set[Any]) -> Mask:
    is_among = ~labels.missing
    found, codes = factorize(labels.select(is_among))
    is_among[~labels.missing] = np.array([label in wanted for label in found])[codes]
    return is_among


def _refuse_unscored_counts() -> None:
    """Without metadata routing a search gives counts to ``fit`` alone, as only its stack shows."""
    frame = inspect.currentframe()
    while frame and frame.f_code.co_name != "_fit_and_score":
        frame = frame.f_back
    given = (frame.f_locals.get("fit_params") if frame else None) or {}
    if any(name.rpartition("__")[2] == "counts" for name in given):
        raise InputError(
            "scikit-learn gave counts to fit but not to the scorer, so each held-out row would be "
            "scored as one case. Repeat the rows, or put the search inside "
            "cross_validated_vus(counts=...)."
        )


def _read_groups(X: Any, labels: Column, groups: Any, has_cases: Mask) -> Indices:
    column = as_column(groups, "groups")
    rows = replace(labels, name="X", index=X.index if hasattr(X, "iloc") else None)
    require_aligned([labels, rows, column])
    if n_gaps := column.missing[has_cases].sum():
        raise MissingValueError(f"groups has {counted(n_gaps, 'missing value')}. Drop those rows.")
    codes = np.zeros(len(column), dtype=np.intp)
    codes[~column.missing] = factorize(column.select(~column.missing))[1]
    return codes


def _is_by_row(value: Any, n_rows: int) -> bool:
    is_array = isinstance(value, list) or bool(getattr(value, "shape", ()))
    return is_array and count_rows(value) == n_rows


def _read_columns(
    X: Any, y: Any, sample_weight: Any, counts: Any
) -> tuple[Column, Floats, Floats | None]:
    labels, n_rows = as_column(y, "y"), count_rows(X)
    index = X.index if hasattr(X, "iloc") else None
    rows = Column("X", np.empty(n_rows, bool), np.zeros(n_rows, bool), index=index)
    optional = {"sample_weight": sample_weight, "counts": counts}
    extra = {name: as_column(data, name) for name, data in optional.items() if data is not None}
    require_aligned([rows, labels, *extra.values()])
    frequencies = np.ones(n_rows) if counts is None else as_counts(extra["counts"])
    if sample_weight is None:
        return labels, frequencies, None
    as_sampling_weights(extra["sample_weight"])
    weights = as_floats("sample_weight", extra["sample_weight"].decoded())
    if (weights > np.finfo(float).max / np.maximum(frequencies, 1)).any():
        raise InputError("sample_weight times counts overflows. Scale sample_weight down.")
    return labels, frequencies, weights


def draw_cases(counts: Floats, size: int, rng: np.random.Generator) -> Floats:
    """Draw cases without replacement; return how many came from each row."""
    if counts.sum() >= _MAX_SPLIT_CASES:
        raise InputError(
            f"To be split at random, a class must have fewer than {_MAX_SPLIT_CASES:,} cases, "
            f"but the counts of one add up to {counts.sum():,.0f}."
        )
    return rng.multivariate_hypergeometric(counts.astype(np.int64), size).astype(float)


def deal_cases(labels: Labels, n_folds: int, rng: np.random.Generator) -> Floats:
    """Deal shuffled cases round the folds, class by class; return counts by fold and row."""
    dealt, next_fold = np.zeros((n_folds, len(labels.codes))), 0
    for code in range(len(labels.classes)):
        rows = np.flatnonzero(labels.codes == code)
        left = labels.counts[rows]
        rounds, extra = divmod(int(left.sum()), n_folds)
        for fold in range(n_folds):
            size = rounds + ((fold - next_fold) % n_folds < extra)
            dealt[fold, rows] = draw_cases(left, size, rng)
            left = left - dealt[fold, rows]
        next_fold += extra
    return dealt


def generator_from(random_state: Any) -> np.random.Generator:
    """Return a generator for an estimator's seed; None leaves the global state untouched."""
    return np.random.default_rng(as_random_state(random_state).randint(2**31))
