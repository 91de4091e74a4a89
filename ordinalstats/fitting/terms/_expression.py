"""One factor of a term, and the running of its code."""

import ast
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from formulaic.transforms import TRANSFORMS

from ordinalstats._display import counted
from ordinalstats.errors import InputError
from ordinalstats.fitting.terms._arithmetic import Variable, as_variable

SCOPES = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_SPLINES = ("bs", "cr", "cs", "cc", "poly")
_LEARNT = -1  # Among the states once the training rows have been seen.


class Categories(NamedTuple):
    """Values that ``C()`` has marked as the levels of a factor."""

    values: Any
    contrasts: Any = None
    levels: Sequence[Hashable] | None = None
    spans_intercept: bool = True


def _categories(
    data: Any, contrasts: Any = None, *, levels: Any = None, spans_intercept: bool = True
) -> Categories:
    listed = None if levels is None else tuple(levels)
    values = data.values if isinstance(data, Categories) else data
    return Categories(values, contrasts, listed, spans_intercept)


def _exp10(values: Any) -> Any:
    return 10.0**values  # formulaic's is the tenth power.


# The one would merge levels, and the other depends on the order of the rows.
FUNCTIONS = {name: each for name, each in TRANSFORMS.items() if name not in ("hashed", "lag")}
FUNCTIONS |= {"C": _categories, "exp10": _exp10, "sqrt": np.sqrt}


@dataclass(frozen=True)
class Factor:
    """Two factors are the same if they compute the same, however they were written."""

    code: str  # A column is written as _columns_['name'], so that no name is code.
    is_offset: bool
    text: str = field(compare=False)  # As results show it.
    columns: tuple[str, ...] = field(compare=False)

    @classmethod
    def of_column(cls, name: str) -> Self:
        """Return the factor that is one column as it stands."""
        return cls(ast.unparse(lookup(name)), False, name, (name,))

    @property
    def is_column(self) -> bool:
        """Tell whether the factor is one column as it stands."""
        return len(self.columns) == 1 and self == Factor.of_column(self.columns[0])

    @property
    def is_marked_column(self) -> bool:
        """Tell whether the factor is one column in ``C()``, with or without contrasts."""
        lookups = [ast.unparse(lookup(name)) for name in self.columns]
        starts = tuple(f"C({lookup}{sign}" for lookup in lookups for sign in "),")
        return self.code.startswith(starts) and self.code.count("_columns_") == 1

    @property
    def spline(self) -> str | None:
        """Return the name of the function, if the factor is a basis for a curve."""
        function = getattr(ast.parse(self.code, mode="eval").body, "func", None)
        return name if (name := getattr(function, "id", "")) in _SPLINES else None

    @property
    def argument(self) -> "Factor":
        """Return what a spline is a function of."""
        call: Any = ast.parse(self.code, mode="eval").body
        return replace(self, code=ast.unparse([*call.args, *(x.value for x in call.keywords)][0]))

    @property
    def names(self) -> set[str]:
        """Return the names of the functions and constants in its code."""
        return {node.id for node in ast.walk(ast.parse(self.code)) if isinstance(node, ast.Name)}

    @property
    def source(self) -> str:
        """Return the factor's code as a formula must write it."""
        is_quoted = self.text in self.columns and self.is_column and not self.text.isidentifier()
        return f"`{self.text}`" if is_quoted else self.text


def evaluate(
    factor: Factor,
    frame: pd.DataFrame,
    context: Mapping[str, Any],
    states: dict[int, dict[str, Any]],
) -> Any:
    """Run the code. What a call learns of the training rows stays in ``states``.

    That is a spline's knots, or a whole summary such as a median, which new rows then reuse.
    """
    is_training = _LEARNT not in states

    def call(place: int, function: Callable[..., Any], /, *args: Any, **options: Any) -> Any:
        if "summary" in states.get(place, {}):
            return states[place]["summary"]
        if getattr(function, "__is_stateful_transform__", False):
            if not place:
                raise TypeError("a transform that learns cannot be in a lambda or a loop")
            options["_state"] = states.setdefault(place, {})
            return function(*(_as_floats(each, "biu") for each in args), **options)
        # NumPy makes one array of a list of columns, whose products no Variable can guard.
        args = tuple([_as_floats(x, "iu") for x in a] if type(a) is list else a for a in args)
        result = function(*args, **options)
        if is_training and place and function is not len and _is_summary(result, len(frame)):
            states[place] = {"summary": result}
        return result

    states[_LEARNT] = {}
    names = {**FUNCTIONS, **context, "_call_": call, "_defined_": _defined}
    names["_columns_"] = {name: Variable(frame[name], copy=True) for name in factor.columns}
    names["_variable_"] = lambda value: as_variable(value, len(frame))
    tree = ast.fix_missing_locations(_Intercepted().visit(ast.parse(factor.code, mode="eval")))
    try:
        with np.errstate(all="ignore"):
            return eval(compile(tree, "<formula>", "eval"), names)
    except Exception as error:  # The code is the user's, and may raise anything.
        advice = " Write &, | and ~ for and, or and not." * ("truth value" in str(error))
        raise InputError(
            f"The term {factor.text} cannot be applied to these rows. "
            f"{type(error).__name__}: {str(error).rstrip('.')}.{advice}"
        ) from error


def lookup(name: str) -> ast.expr:
    """Return the code that stands for a column."""
    return ast.Subscript(ast.Name("_columns_", ast.Load()), ast.Constant(name), ast.Load())


class _Intercepted(ast.NodeTransformer):
    """Routes calls through ``_call_``, and all that may be an array through ``_variable_``."""

    n_calls = depth = 0

    def visit(self, node: Any) -> Any:
        self.depth += isinstance(node, SCOPES)
        node = self.generic_visit(node)
        self.depth -= isinstance(node, SCOPES)
        if isinstance(node, ast.Call):
            self.n_calls += 1
            place = ast.Constant(0 if self.depth else self.n_calls)  # 0 may run many times.
            node = _wrapped("_call_", place, node.func, *node.args, keywords=node.keywords)
        elif isinstance(node, ast.Compare) and not self.depth:
            sides = [_wrapped("_defined_", side) for side in [node.left, *node.comparators]]
            node = ast.Compare(sides[0], node.ops, [*sides[1:]])
        elif not isinstance(getattr(node, "ctx", None), ast.Load):
            return node
        return _wrapped("_variable_", node)


def _wrapped(function: str, *args: ast.expr, keywords: Sequence[ast.keyword] = ()) -> ast.Call:
    return ast.Call(ast.Name(function, ast.Load()), list(args), list(keywords))


def _defined(side: Any) -> Any:
    """Return a side of a comparison, which would take an undefined value for "no"."""
    if np.any(pd.isna(side)):
        raise ValueError(
            f"it compares values that are undefined in {counted(np.sum(pd.isna(side)), 'row')}"
        )
    return side


def _is_summary(result: Any, n_rows: int) -> bool:
    is_table = isinstance(result, np.ndarray | pd.Series) and result.shape[:1] != (n_rows,)
    return is_table or pd.api.types.is_scalar(result)


def _as_floats(value: Any, kinds: str) -> Any:
    is_converted = isinstance(value, pd.Series) and value.dtype.kind in kinds
    return pd.Series(value, dtype=float) if is_converted else value
