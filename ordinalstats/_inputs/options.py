"""Checks of scalar options and numeric parameters."""

from collections.abc import Collection, Iterable, Mapping
from itertools import islice
from numbers import Integral, Rational, Real
from typing import Any

import numpy as np

from ordinalstats._display import agreeing, counted
from ordinalstats._typing import Array, Floats
from ordinalstats.errors import InputError


def plain(value: Any) -> Any:
    """Turn a NumPy scalar into the Python value, which prints as users write it."""
    is_plain_kind = isinstance(value, np.generic) and value.dtype.kind not in "mM"
    return value.item() if is_plain_kind else value


def preview(values: Iterable[Any], limit: int = 12) -> str:
    """Quote the first few values for a message."""
    head = [repr(plain(value)) for value in islice(values, limit + 1)]
    return "[" + ", ".join(head[:limit] + (["..."] if len(head) > limit else [])) + "]"


def mention(noun: str, values: Iterable[Any], verb: str = "", limit: int = 12) -> str:
    """Write "class ['a'] has" or "classes ['a', 'b'] have", given "class" and "have"."""
    head = list(islice(values, limit + 1))
    noun, verb = agreeing(len(head), noun, verb)
    return f"{noun} {preview(head, limit)} {verb}".rstrip()


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse anything but one of the named choices."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {preview(choices)}, not {value!r}.")


def check_proportion(name: str, value: object) -> float:
    """Return a number that lies strictly between 0 and 1."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(f"{name} must be a number strictly between 0 and 1, not {value!r}.")
    return float(value)


def check_integer(name: str, value: object, minimum: int) -> int:
    """Return a whole number that is at least ``minimum``."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise InputError(f"{name} must be a whole number of at least {minimum}, not {value!r}.")
    return int(value)


def check_n_jobs(n_jobs: object) -> None:
    """Refuse what joblib cannot take for a number of workers."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise InputError(f"n_jobs must be a number of workers, or -1 for all; not {n_jobs!r}.")


def as_floats(name: str, values: Any) -> Floats:
    """Copy real numbers, none missing, into a float array of any shape."""
    try:
        if np.ma.is_masked(values) or np.asarray(values).dtype.kind not in "biufO":
            raise TypeError
        array = np.array(values, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            f"{name} must be real numbers in a regular array, not {values!r:.80}."
        ) from None
    if np.isnan(array).any():
        raise InputError(
            f"{name} has {counted(np.isnan(array).sum(), 'missing value')} (NaN or None)."
        )
    return array


def as_finite(name: str, values: Any) -> Floats:
    """Copy finite real numbers into a float array of any shape."""
    array = as_floats(name, values)
    if np.isinf(array).any():
        raise InputError(f"{name} must be finite, but has {preview(array[np.isinf(array)])}.")
    return array


def as_rates(name: str, values: Any) -> Floats:
    """Copy numbers from 0 to 1 into a float array of any shape."""
    array = as_floats(name, values)
    outside = (array < 0) | (array > 1)
    if outside.any():
        raise InputError(f"{name} must lie between 0 and 1, but has {preview(array[outside])}.")
    return array


def as_rate(name: str, value: Any) -> float:
    """Return one number from 0 to 1."""
    rate = as_rates(name, value)
    if rate.ndim:
        raise InputError(f"{name} must be one number, not an array of shape {rate.shape}.")
    return float(rate)


def as_rate_pair(alpha: Any, gamma: Any, keep_fractions: bool = False) -> tuple[Array, Array]:
    """Return the two coordinates of points on a three-class surface."""
    first, last = as_coordinates({"alpha": alpha, "gamma": gamma}, keep_fractions)
    return first, last


def as_coordinates(named: Mapping[str, Any], keep_fractions: bool = False) -> list[Array]:
    """Return the coordinates of points on a surface, checked to broadcast."""
    rates = [as_rates(name, values) for name, values in named.items()]
    try:
        np.broadcast_shapes(*(each.shape for each in rates))
    except ValueError:
        (first, *_, last), shapes = named, " and ".join(str(each.shape) for each in rates)
        raise InputError(
            f"{' and '.join(named)} have shapes {shapes}, which do not broadcast. For a grid, "
            f"pass {first}[:, None] and {last}[None, :]."
        ) from None
    given = [np.asarray(values).astype(object) for values in named.values() if keep_fractions]
    if given and all(isinstance(rate, Rational) for each in given for rate in each.flat):
        return given
    return rates


def rounding_of_sum(shares: Floats) -> float:
    """Return how far from 1 the sum of a row may lie, if all were rounded to 2 to 8 decimals."""
    # Large values show the decimals, even in a file that kept significant digits.
    large = shares[shares >= min(0.1, shares.max())]
    for decimals in range(2, 9):
        room = min(1e-7, 0.01 * 10.0**-decimals)  # For a file that was read in single precision.
        if np.abs(large - large.round(decimals)).max() <= room:
            return shares.shape[-1] * (10.0**-decimals / 2 + room)
    return 0.0


def as_priors(name: str, values: Any, n_classes: int) -> Floats:
    """Return one positive share for each class, rescaled to sum to 1 if they were rounded."""
    priors = as_finite(name, values)
    if priors.shape != (n_classes,):
        raise InputError(
            f"{name} needs one value for each of the {n_classes} classes, "
            f"but has shape {priors.shape}."
        )
    if (priors <= 0).any():
        raise InputError(f"{name} must be positive, or a class is empty: {preview(priors)}.")
    if abs(priors.sum() - 1) > 1e-9 + rounding_of_sum(priors):
        raise InputError(f"{name} must sum to 1, but {preview(priors)} sum to {priors.sum():.10g}.")
    return priors / priors.sum()
