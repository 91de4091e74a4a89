"""Predicted class probabilities, checked together with the labels."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ordinalstats._display import counted
from ordinalstats._inputs.column import as_column, named_columns
from ordinalstats._inputs.options import as_floats, as_rates, preview, rounding_of_sum
from ordinalstats._inputs.sample import Cases, as_cases
from ordinalstats._typing import Floats, Indices
from ordinalstats.errors import InputError

_SUM_TOLERANCE = 1e-5  # Room for single precision.


@dataclass(frozen=True, eq=False)
class Predictions:
    """One model's probabilities on checked cases, with a column for each class in order."""

    cases: Cases
    probabilities: Floats
    rounding: float  # The relative precision in which they came.
    is_positional: bool  # Whether the columns were taken in class order, for want of names.
    rows: Indices  # The places of the cases in the input,
    index: Any  # and its pandas index, if it had one.

    def risks(self, boundary: int) -> Floats:
        """Return each row's probability of the class at this position, or a higher one."""
        return np.minimum(self.probabilities[:, boundary:].sum(axis=1), 1)

    def has_cases_of(self, other: "Predictions") -> bool:
        """Tell whether two models predicted the same rows, with the same classes and design."""
        return (
            self.cases.is_like(other.cases)
            and np.array_equal(self.rows, other.rows)
            and (self.index is None or other.index is None or self.index.equals(other.index))
        )


def as_predictions(y_true: Any, probabilities: Any, *, order: Any, **options: Any) -> Predictions:
    """Check an n x K matrix against the labels; ``options`` are those of `as_cases`.

    A class that has a column need not have cases.
    """
    columns, is_named = _split(probabilities)
    read = [
        as_column(x, f"probabilities[{name!r}]" if is_named else f"column {name} of probabilities")
        for name, x in columns.items()
    ]
    labels = as_column(y_true, "y_true")
    cases, keep = as_cases(labels, read, order=order, allows_absent=True, **options)
    order, kept = cases.order, np.flatnonzero(keep)
    matrix = np.column_stack([as_floats(x.name, x.select(keep).decoded()) for x in read])
    rounding = max(
        np.finfo(x.values.dtype if x.values.dtype.kind == "f" else float).eps for x in read
    )
    rounding = max(float(rounding), np.finfo(float).eps)
    # Differences of cumulative probabilities can fall a hair outside the range.
    clipped = matrix.clip(0, 1)
    matrix = as_rates(
        "probabilities", np.where(np.abs(matrix - clipped) <= 4 * rounding, clipped, matrix)
    )
    if len(order) == 2 and list(columns) == [0] and not is_named:
        matrix = np.hstack([1 - matrix, matrix])
    if matrix.shape[1] != len(order):
        raise InputError(
            f"probabilities has {counted(matrix.shape[1], 'column')}, but there are {len(order)} "
            f"classes, {preview(order)}. It needs one column for each. If a class has no cases in "
            "this sample, list all the classes in the order."
            + (
                " Or pass the higher class's column alone, as a Series or a flat array."
                if len(order) == 2
                else ""
            )
        )
    places = _places_by_name(probabilities, list(columns), order) if is_named else None
    matrix = _with_unit_sums(matrix, kept, rounding)
    matrix = matrix if places is None else matrix[:, places]
    return Predictions(cases, matrix, rounding, places is None, kept, read[0].index)


def _split(probabilities: Any) -> tuple[dict[Hashable, Any], bool]:
    """Return the columns, and whether they have names."""
    if isinstance(probabilities, Mapping) or hasattr(probabilities, "columns"):
        columns = named_columns(probabilities, "probabilities")
        if columns:
            return columns, True
    else:
        try:
            matrix = np.asanyarray(probabilities)
        except ValueError:
            raise InputError("probabilities has rows of unequal lengths.") from None
        if matrix.ndim == 1:
            return {0: probabilities}, False
        if matrix.ndim == 2 and matrix.size:
            return dict(enumerate(matrix.T)), False
    raise InputError(
        "probabilities must have a row for each case and a column for each class, not be "
        f"{probabilities!r:.60}."
    )


def _is_numbered(frame: Any) -> bool:
    """Tell whether pandas has merely numbered the columns."""
    return type(getattr(frame, "columns", None)).__name__ == "RangeIndex" and frame.columns[0] == 0


def _places_by_name(
    frame: Any, names: Sequence[Hashable], order: Sequence[Hashable]
) -> list[int] | None:
    """Return the column of each class, or None if pandas has merely numbered the columns."""
    is_numbered = _is_numbered(frame)
    for written in (lambda label: label, str):
        known, wanted = list(map(written, names)), list(map(written, order))
        if set(known) == set(wanted) and len(set(wanted)) == len(order):
            places = [known.index(label) for label in wanted]
            if is_numbered and places != sorted(places):
                raise InputError(
                    f"The columns {preview(names)} of probabilities may be positions, or the "
                    f"classes {preview(order)}. Pass an array with its columns in class order."
                )
            return places
    if is_numbered:
        return None
    raise InputError(
        f"The columns of probabilities, {preview(names)}, do not match the classes "
        f"{preview(order)}. Name each column by its class, as in a mapping from each class to its "
        "column, or pass an array with its columns in class order."
    )


def _with_unit_sums(matrix: Floats, rows: Indices, precision: float) -> Floats:
    """Rescale the rows that rounding has moved from a sum of 1, and refuse any further off."""
    sums = matrix.sum(axis=1)
    errors = np.abs(sums - 1)
    room = max(_SUM_TOLERANCE, 2 * precision, rounding_of_sum(matrix))
    is_wrong = errors > min(room, 0.5)
    if is_wrong.any():
        worst = errors.argmax()
        raise InputError(
            f"Each row of probabilities must sum to 1, but {is_wrong.sum()} do not, by more than "
            f"rounding explains: the row at position {rows[worst]} sums to {sums[worst]:.6g}. "
            "Every class needs a column, with the chance of that class and not a cumulative one. "
            "If they were rounded, keep two decimals or more."
        )
    return matrix / np.where(errors > _SUM_TOLERANCE, sums, 1)[:, None]
