"""Labels as class codes 0..K-1, in an order that is declared and never guessed."""

from collections.abc import Hashable, Mapping, Sequence, Set
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from math import isclose, isfinite
from numbers import Real
from typing import Any

import numpy as np

from ordinalstats._inputs.column import Column, is_missing
from ordinalstats._inputs.options import plain, preview
from ordinalstats._typing import Array
from ordinalstats.errors import ClassOrderError, InputError

MAX_CLASSES = 100
_ROUNDING = 1e-14
_HEAD = 2000  # Rows that get a first look.


def encode_labels(column: Column, order: Any) -> tuple[tuple[Hashable, ...], Array]:
    """Return the classes from lowest to highest, and each case's position among them.

    The column must have no missing values.
    """
    head = Column(column.name, column.values[:_HEAD], column.missing[:_HEAD], column.categories)
    _require_few_classes(len(factorize(head)[0]), column.name)  # Refuse before the long work.
    found, codes = factorize(column)
    _require_few_classes(len(found), column.name)
    if order is not None:
        classes = check_order(order)
    elif column.ordered and column.categories is not None:
        classes = column.categories
        _require_few_classes(len(classes), column.name)
    elif len(found) == 1 or all(isinstance(label, Real | Decimal) for label in found):
        classes = tuple(sorted(found))
        _refuse_rounded_twins(classes, column)
    else:
        raise ClassOrderError(
            f"{column.name} has the labels {preview(found)}, whose order is unknown: text is "
            "never sorted. List the classes from lowest to highest, by rearranging "
            f"order={preview(found, MAX_CLASSES)}, or pass an ordered categorical."
        )
    position = {label: k for k, label in enumerate(classes)}
    if column.values.dtype.type in (np.float16, np.float32):
        # A float32 0.1 is not the 0.1 typed in order=, but it is written so.
        stored_as = column.values.dtype.type
        found = [x if x in position else float(str(stored_as(x))) for x in found]
    unknown = [i for i, label in enumerate(found) if label not in position]
    if unknown:
        if any(_differ_by_rounding(found[i], known) for i in unknown for known in classes):
            advice = "Some differ from a class by rounding alone: round the labels."
        else:
            advice = (
                "Correct them, or add them to the order if they are classes. A code for no answer "
                "must be made a missing value."
            )
        raise ClassOrderError(
            f"{column.name} has labels missing from order={preview(classes)}: "
            f"{preview(found[i] for i in unknown)} ({np.isin(codes, unknown).sum()} of "
            f"{len(codes)} cases). {advice}"
        )
    if len(classes) < 2:
        raise ClassOrderError(
            f"{column.name} has one class only, {preview(classes)}. At least two are needed."
        )
    return classes, np.array([position[label] for label in found], dtype=np.uint8).take(codes)


def as_grades(column: Column, order: tuple[Hashable, ...]) -> Column:
    """Return predicted classes as categories in the order of the classes. None may be missing."""
    found, codes = factorize(column)
    if others := [grade for grade in found if grade not in order]:
        raise InputError(
            f"Without thresholds, {column.name} holds predicted classes, but {preview(others)} are "
            f"not among the classes {preview(order)}. For a marker or a rating, pass thresholds."
        )
    positions = np.array([order.index(grade) for grade in found])
    return Column(column.name, positions[codes], column.missing, order, ordered=True)


def check_order(order: Any, name: str = "order") -> tuple[Hashable, ...]:
    """Return a declared list of distinct classes."""
    if isinstance(order, str | bytes | Set | Mapping) or not np.iterable(order):
        raise ClassOrderError(
            f"{name} must be a list of the classes from lowest to highest, "
            f"not {type(order).__name__} ({order!r:.60})."
        )
    classes = tuple(map(plain, order))
    if any(is_missing(label) or not isinstance(label, Hashable) for label in classes):
        raise ClassOrderError(f"{name}={preview(classes)} has an entry that cannot be a class.")
    _require_few_classes(len(classes), name)
    repeated = [label for label in dict.fromkeys(classes) if classes.count(label) > 1]
    if repeated:
        raise ClassOrderError(f"{name} lists {preview(repeated)} more than once.")
    return classes


def class_position(order: Sequence[Hashable], label: Hashable) -> int:
    """Return where a class stands in the order."""
    if not isinstance(label, Hashable) or label not in order:
        raise ClassOrderError(f"{plain(label)!r} is not one of the classes {preview(order)}.")
    return order.index(label)


def class_positions(order: Sequence[Hashable], labels: Any) -> list[int]:
    """Return where two or more classes stand, which must be named lowest first."""
    chosen = check_order(labels, "the choice of classes")
    positions = [class_position(order, label) for label in chosen]
    if len(positions) < 2 or positions != sorted(positions):
        raise ClassOrderError(
            f"Name two or more classes, lowest first, in the order {preview(order)}; "
            f"got {preview(chosen)}."
        )
    return positions


def factorize(column: Column) -> tuple[list[Any], Array]:
    """Return the distinct values that occur, and each row's position among them."""
    values = column.values
    if values.dtype.kind == "O":
        seen: dict[Any, int] = {}
        try:
            codes = np.array([seen.setdefault(value, len(seen)) for value in values], dtype=np.intp)
        except TypeError as error:
            raise InputError(f"{column.name} must hold one plain value a case ({error}).") from None
        return list(map(plain, seen)), codes
    distinct, codes = _count_small_integers(values) or np.unique(values, return_inverse=True)
    if column.categories is not None:
        return [column.categories[i] for i in distinct], codes
    return list(map(plain, distinct)), codes


def sorted_levels(column: Column, is_declared: bool) -> tuple[list[Any], Array]:
    """Do as `factorize`, in sorted order unless one was declared or the values have none."""
    names, codes = factorize(column)
    try:
        ranking = sorted(range(len(names)), key=None if is_declared else names.__getitem__)
    except TypeError:
        return names, codes
    return [names[j] for j in ranking], np.argsort(ranking)[codes]


def _count_small_integers(values: Array) -> tuple[Array, Array] | None:
    """Factorize the usual labels by counting, which is many times faster than sorting."""
    if values.dtype.kind not in "biuf" or len(values) == 0:
        return None
    low, high = float(values.min()), float(values.max())
    if not -(2**15) < low <= high < 2**15:
        return None
    offsets = values.astype(np.intp, copy=False)
    if values.dtype.kind == "f" and (offsets != values).any():
        return None
    if low:
        offsets = offsets - int(low)
    present = np.bincount(offsets[:_HEAD], minlength=int(high - low) + 1) > 0
    if not present.all():  # Usually the first rows show every label, and the rest need no count.
        present = np.bincount(offsets) > 0
    distinct = (np.flatnonzero(present) + int(low)).astype(values.dtype)
    return distinct, offsets if present.all() else (np.cumsum(present) - 1).take(offsets)


def _refuse_rounded_twins(classes: tuple[Any, ...], column: Column) -> None:
    """Refuse to make two classes of 0.3 and 0.1 + 0.2, unless the order declares them."""
    precision = 2.0**-22 if column.values.dtype == np.float32 else _ROUNDING
    sizes = [abs(label) for label in classes if isinstance(label, float) and isfinite(label)]
    for lower, upper in pairwise(classes if sizes else ()):
        # What is left of 0.1 + 0.2 - 0.3 is small beside the other labels, not beside 0.
        is_residue = 0 in (lower, upper) and abs(lower or upper) < min(1e-15 * max(sizes), 1e-12)
        if is_residue or _differ_by_rounding(lower, upper, precision):
            raise ClassOrderError(
                f"{column.name} has the labels {lower!r} and {upper!r}, which differ by rounding "
                "alone. Round the labels if they are one class, or list all classes in order= if "
                "they are two."
            )


def _differ_by_rounding(first: Any, second: Any, precision: float = _ROUNDING) -> bool:
    """Tell whether two labels look like one number, computed or stored in two ways."""
    pair = (first, second)
    if not all(
        isinstance(x, int | float | Fraction | Decimal) and -(2**53) < x < 2**53 for x in pair
    ):
        return False
    a, b = map(float, pair)
    if a.is_integer() and b.is_integer():
        return False
    single = np.float32(a)
    return isclose(a, b, rel_tol=precision) or {a, b} == {float(single), float(str(single))}


def _require_few_classes(n_classes: int, name: str) -> None:
    if n_classes > MAX_CLASSES:
        raise ClassOrderError(
            f"{name} has more than {MAX_CLASSES} distinct values, the limit on classes. "
            "Were the labels and the scores swapped? The labels come first."
        )
