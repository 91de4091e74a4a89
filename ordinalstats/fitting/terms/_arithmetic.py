"""Columns inside expressions. They keep their types, and compute as numbers do on paper."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ordinalstats._display import counted

_CAN_LEAVE_INTEGERS = {np.add, np.subtract, np.multiply, np.square, np.power, np.reciprocal}
_LOGIC = {np.invert, np.bitwise_and, np.bitwise_or}


class Variable(pd.Series):
    """A Series in whose arithmetic flags count as 0 and 1, and whole numbers never wrap around.

    Left to NumPy, True + True is True, and 2**62 * 4 is 0.
    """

    @property
    def _constructor(self) -> type["Variable"]:
        return Variable

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if any(isinstance(each, Variable) for each in options.get("out", ())):
            raise TypeError(f"{ufunc.__name__} takes {counted(ufunc.nin, 'argument')}")
        if ufunc in _LOGIC and method == "__call__":
            return _logic(ufunc, *inputs)
        if method != "__call__" or ufunc.nout > 1:
            return super().__array_ufunc__(ufunc, method, *inputs, **options)
        function = partial(ufunc, **options)
        return _compute(function, *inputs, can_leave_integers=ufunc in _CAN_LEAVE_INTEGERS)

    def __neg__(self) -> Any:
        return _compute(pd.Series.__neg__, self)

    def __invert__(self) -> Any:
        return _logic(np.invert, self)

    def __and__(self, other: Any) -> Any:
        return _logic(np.bitwise_and, self, other)

    def __or__(self, other: Any) -> Any:
        return _logic(np.bitwise_or, self, other)

    __rand__, __ror__ = __and__, __or__


def as_variable(value: Any, n_rows: int) -> Any:
    """Return flags or whole numbers, one for each row, as a `Variable`; and all else as it is."""
    is_array = type(value) in (np.ndarray, pd.Series)
    is_column = is_array and value.shape == (n_rows,) and value.dtype.kind in "biu"
    return Variable(value) if is_column else value


def _logic(ufunc: Any, *operands: Any) -> Variable:
    """Apply "not", "and" or "or" to flags of any type. A whole-number constant is a bit mask."""
    arrays = [np.asarray(each) for each in operands]
    if not any(type(each) is int for each in operands):
        if not all(each.dtype.kind in "biuf" and np.isin(each, [0, 1]).all() for each in arrays):
            raise TypeError('"~", "&" and "|" need True and False, or 1 and 0, as in (visits > 0)')
        arrays = [each.astype(bool) for each in arrays]
    index = next(each.index for each in operands if isinstance(each, Variable))
    return Variable(ufunc(*arrays), index)


def _compute(function: Callable[..., Any], *operands: Any, can_leave_integers: bool = True) -> Any:
    indexes = [each.index for each in operands if isinstance(each, pd.Series)]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise ValueError("its parts have different pandas indexes")
    wide = [_widened(each) for each in operands]
    if can_leave_integers and all(_kind(each) in "iu" for each in wide):
        floats = function(*(each * 1.0 for each in wide))
        if not np.all((np.abs(floats) < 2**62) & (floats == np.round(floats))):
            return Variable(floats)
        try:
            return Variable(function(*wide))  # Floats would round those beyond 2**53.
        except (ValueError, OverflowError):  # NumPy refuses even 1 ** -1.
            return Variable(floats)
    result = function(*wide)
    return Variable(result) if isinstance(result, pd.Series) else result


def _widened(operand: Any) -> Any:
    """Return an operand as plain 64-bit numbers, if it is numbers or flags."""
    plain = pd.Series(operand) if isinstance(operand, Variable) else operand
    if not hasattr(plain, "astype") or _kind(plain) not in "biuf":
        return plain
    is_float = _kind(plain) == "f" or (plain.dtype == np.uint64 and np.any(plain >= 2**63))
    return plain.astype(np.float64 if is_float else np.int64)


def _kind(operand: Any) -> str:
    return "i" if isinstance(operand, int) else getattr(getattr(operand, "dtype", 0), "kind", "O")


def _guarded(name: str) -> Callable[..., Any]:
    def operator(self: Variable, other: Any, **options: Any) -> Any:
        return _compute(partial(getattr(pd.Series, name), **options), self, other)

    return operator


for _operation in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow"):
    for _name in (f"__{_operation}__", f"__r{_operation}__", _operation, f"r{_operation}"):
        setattr(Variable, _name, _guarded(_name))
for _name in ("subtract", "multiply", "div", "divide"):
    setattr(Variable, _name, _guarded(_name))
