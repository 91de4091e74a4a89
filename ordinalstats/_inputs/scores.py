"""Scores as float keys that sort exactly as the scores do, rising with the classes."""

from bisect import bisect_left
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from math import nextafter
from numbers import Real
from typing import Any

import numpy as np

from ordinalstats._display import counted
from ordinalstats._inputs.column import Column, as_column
from ordinalstats._inputs.options import check_choice, plain, preview
from ordinalstats._typing import Array, Direction, Floats
from ordinalstats.errors import InputError, MissingValueError

_LARGEST_EXACT_INTEGER = 2**53


@dataclass(frozen=True, eq=False)
class ScoreScale:
    """The way between a marker's own values and keys.

    A key is the score itself or, where a float cannot hold the scores, a finite score's position
    in ``values``. Keys of a decreasing marker are negated.
    """

    direction: Direction = "increasing"
    values: Array | None = None
    categorical: bool = False
    float_type: type[np.floating] = np.float64  # In which the scores came.

    @property
    def sign(self) -> int:
        """Return 1 for an increasing marker and -1 for a decreasing one."""
        return 1 if self.direction == "increasing" else -1

    def to_scores(self, keys: Floats) -> Array:
        """Translate keys that occur in the data, or infinite ones, to the marker's scale."""
        signed = self.sign * keys + 0.0  # Adding zero turns -0.0 into 0.0.
        if self.values is None:
            return signed
        scores = signed.astype(object)
        finite = np.isfinite(signed)
        scores[finite] = self.values[signed[finite].astype(np.intp)]
        return scores

    def to_keys(self, scores: Any, name: str) -> Floats:
        """Translate any values on the marker's scale to keys that compare as they do."""
        column = as_column(scores, name)
        if column.missing.any():
            raise MissingValueError(f"{name} has {counted(column.missing.sum(), 'missing value')}.")
        if self.values is not None and self.categorical:
            positions = {-np.inf: -np.inf, np.inf: np.inf}
            positions.update({category: i for i, category in enumerate(self.values)})
            unknown = [score for score in column.decoded() if score not in positions]
            if unknown:
                raise InputError(
                    f"{name} must be among the score's categories {preview(self.values)}, "
                    f"not {preview(unknown)}."
                )
            return self.sign * np.array([positions[score] for score in column.decoded()], float)
        numbers = _as_numbers(column.decoded(), name)
        if self.values is not None:
            known = self.values.tolist()
            return self.sign * np.array([_position(known, x) for x in numbers.tolist()], float)
        if numbers.dtype == np.float64:
            return self.sign * numbers
        return np.array([_float_at_most(self.sign * x) for x in numbers.tolist()])

    def is_exact(self, value: Any) -> bool:
        """Tell whether a score equal to this value would have its key, and no other score."""
        if self.values is not None:
            return True
        number = _exact(plain(value))
        return bool(_float_at_most(number) == number)

    def key_written_as(self, value: Any) -> float | None:
        """Return the key of the score that is written as this decimal is, if there can be one.

        A float32 0.1, a float64 0.1 and Decimal("0.1") are three numbers, yet one to their user.
        """
        if self.categorical or not abs(value) < _LARGEST_EXACT_INTEGER:
            return None
        written = _as_written(value)
        if written.denominator == 1:
            return None
        if self.values is not None:
            return float(self.to_keys([written], "value")[0])
        with np.errstate(over="ignore"):
            stored = self.float_type(float(written))
        is_twin = np.isfinite(stored) and _as_written(stored) == written
        return self.sign * float(stored) if is_twin else None


def encode_scores(column: Column, direction: Direction) -> tuple[Floats, ScoreScale]:
    """Return keys for a column with no missing values. They may share its memory."""
    check_choice("direction", direction, ("increasing", "decreasing"))
    if column.ordered and column.categories is not None:
        keys = column.values.astype(float)
        scale = ScoreScale(direction, np.fromiter(column.categories, object), categorical=True)
    elif (numbers := _as_numbers(column.decoded(), column.name)).dtype == np.float64:
        given = column.values.dtype.type
        float_type = given if given in (np.float16, np.float32) else np.float64
        keys, scale = numbers, ScoreScale(direction, float_type=float_type)
    else:
        keys = np.select([numbers == -np.inf, numbers == np.inf], [-np.inf, np.inf], 0.0)
        finite = keys == 0
        distinct, keys[finite] = np.unique(numbers[finite], return_inverse=True)
        scale = ScoreScale(direction, distinct.astype(object))
    return (keys if direction == "increasing" else -keys), scale


def _as_numbers(values: Array, name: str) -> Array:
    """Return floats where they hold every value exactly, and exact numbers otherwise."""
    kind = values.dtype.kind
    if kind == "b" or (kind == "f" and values.dtype.itemsize <= 8) or len(values) == 0:
        return values.astype(float, copy=False)
    if kind in "iu":
        largest = max(-int(values.min()), int(values.max()))
        return values.astype(float) if largest <= _LARGEST_EXACT_INTEGER else values
    if kind not in "fO":
        raise _not_numbers(values, name)
    wrong = [value for value in values if not isinstance(plain(value), Real | Decimal)]
    if wrong:
        raise _not_numbers(wrong, name)
    exact = [_exact(plain(value)) for value in values]
    if all(_float_at_most(value) == value for value in exact):
        return np.array(exact, dtype=float)
    return np.fromiter(exact, dtype=object)


def _exact(value: Any) -> int | float | Fraction:
    """Convert to the built-in number types, which compare with each other exactly."""
    if isinstance(value, int | float | Fraction):
        return value
    if value in (np.inf, -np.inf):
        return float(value)
    return Fraction(*value.as_integer_ratio())


def _as_written(value: Any) -> Fraction:
    """Return the decimal that a finite float prints as, or an exact number as it is."""
    return Fraction(str(value) if isinstance(value, float | np.floating) else plain(value))


def _float_at_most(value: Any) -> float:
    try:
        nearest = float(value)
    except OverflowError:
        nearest = np.inf if value > 0 else -np.inf
    return nearest if nearest <= value else float(np.nextafter(nearest, -np.inf))


def _position(known: list[Any], value: Any) -> float:
    """Place a value among sorted finite ones, in proportion between its two neighbours."""
    if value in (-np.inf, np.inf):
        return float(value)
    i = bisect_left(known, value)
    if i < len(known) and known[i] == value:
        return i
    if i in (0, len(known)):
        return i - 0.5
    below, above = Fraction(known[i - 1]), Fraction(known[i])
    position = float(i - 1 + (Fraction(value) - below) / (above - below))
    return min(max(position, nextafter(i - 1, i)), nextafter(i, i - 1))


def _not_numbers(values: Any, name: str) -> InputError:
    return InputError(
        f"{name} must be real numbers or an ordered categorical, but has {preview(values, 3)}. "
        "Convert it to numbers, or declare the order of its levels."
    )
