"""What all rankers share: input rules, tags and scoring."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted, validate_data

from ordinalstats._inputs.column import Column, as_column, require_aligned
from ordinalstats._inputs.labels import encode_labels
from ordinalstats._inputs.options import as_floats, preview
from ordinalstats._inputs.weights import as_sampling_weights
from ordinalstats._typing import Array, Floats, Indices, Order
from ordinalstats.errors import ClassOrderError, InputError, MissingValueError
from ordinalstats.roc._metrics import vus_score


class Ranker(BaseEstimator, ABC):
    """An estimator whose ``score_samples`` rises with the classes in ``classes_``."""

    order: Order

    @abstractmethod
    def score_samples(self, X: ArrayLike) -> Floats:
        """Return the ranking score of each row, which does not depend on the other rows."""

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the VUS of the scores on the given cases; every class must be among them."""
        scores = self.score_samples(X)
        return vus_score(y, scores, order=list(self.classes_), sample_weight=sample_weight)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _read_training(
        self, X: Any, y: Any, sample_weight: Any = None
    ) -> tuple[Floats, Indices, Floats]:
        """Return finite float features, class codes and weights, without rows of weight 0."""
        features = validate_data(self, X, dtype=np.float64)
        codes, weights = self._read_labels(X, y, sample_weight)
        used = weights > 0
        return (
            (features, codes, weights)
            if used.all()
            else (features[used], codes[used], weights[used])
        )

    def _read_labels(self, X: Any, y: Any, sample_weight: Any = None) -> tuple[Indices, Floats]:
        """Set ``classes_``, lowest first; return each row's class code and weight as given."""
        classes, codes, weights = read_labels(X, y, self.order, sample_weight)
        self.classes_ = as_column(classes, "order").values
        return codes, weights

    def _read_features(self, X: Any) -> Floats:
        """Return finite float features like those of ``fit``."""
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False)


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
    return (
        int(X.shape[0])
        if hasattr(X, "shape")
        else len(X if hasattr(X, "__len__") else np.asarray(X))
    )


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
        if kind == "order" and isinstance(copy.get_params().get(name[:-7], copy), Ranker):
            copy.set_params(**{name: None})
        elif kind == "random_state" and value is None and seed is not None:
            copy.set_params(**{name: seed})
    return copy
