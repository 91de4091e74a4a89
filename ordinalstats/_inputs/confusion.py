"""Confusion matrices, with their classes in order."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from ordinalstats._inputs.column import as_column
from ordinalstats._inputs.labels import check_order, encode_labels
from ordinalstats._inputs.options import as_finite, mention, preview
from ordinalstats._typing import Floats, Order
from ordinalstats.errors import ClassOrderError, InputError


def as_confusion_matrix(data: Any, order: Order) -> tuple[tuple[Hashable, ...], Floats]:
    """Return the classes, and a square matrix with true classes in rows."""
    matrix = as_finite("confusion_matrix", data)
    if hasattr(data, "columns") and hasattr(data, "index"):
        check_order(data.index, "The matrix's index")
        check_order(data.columns, "The matrix's header")
        classes, rows = encode_labels(as_column(data.index, "The matrix's index"), order)
        _, columns = encode_labels(as_column(data.columns, "The matrix's header"), classes)
        labelled, matrix = matrix, np.zeros((len(classes), len(classes)))
        matrix[np.ix_(rows, columns)] = labelled
    elif matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or len(matrix) < 2:
        raise InputError(
            f"confusion_matrix must be square with two or more classes, not shape {matrix.shape}."
        )
    else:
        classes = check_order(range(1, len(matrix) + 1) if order is None else order)
        if len(classes) != len(matrix):
            raise ClassOrderError(
                f"order lists {len(classes)} classes, but the matrix has {len(matrix)}."
            )
    if (matrix < 0).any():
        raise InputError(f"confusion_matrix has negative entries: {preview(matrix[matrix < 0])}.")
    empty = [label for label, row in zip(classes, matrix, strict=True) if not row.any()]
    if empty:
        raise ClassOrderError(
            f"The {mention('class', empty, 'have')} no cases in confusion_matrix."
        )
    return classes, matrix
