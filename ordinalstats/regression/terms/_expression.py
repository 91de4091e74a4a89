"""One factor of a term: a column, or Python code in which the columns have been identified."""

import ast
import builtins
import re
from collections.abc import Callable, Container, Hashable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from formulaic.transforms import TRANSFORMS

from ordinalstats.errors import InputError
from ordinalstats.regression.terms._arithmetic import Variable, as_variable

# A name between backticks, or a string.
QUOTED = re.compile(r"""`[^`]*`|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)


class Categories(NamedTuple):
    """Values that ``C()`` has marked as the levels of a factor."""

    values: Any
    contrasts: Any = None
    levels: Sequence[Hashable] | None = None
    spans_intercept: bool = True


def _categories(data: Any, contrasts: Any = None, **options: Any) -> Categories:
    return Categories(data, contrasts, **options)


def _exp10(values: Any) -> Any:
    return 10.0**values  # formulaic's is the tenth power.


_FUNCTIONS = {**TRANSFORMS, "C": _categories, "exp10": _exp10, "sqrt": np.sqrt}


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
        return cls(ast.unparse(_lookup(name)), False, name, (name,))

    @property
    def is_column(self) -> bool:
        """Tell whether it is one column as it stands."""
        return len(self.columns) == 1 and self == Factor.of_column(self.columns[0])

    @property
    def source(self) -> str:
        """Return it as a formula must write it."""
        is_quoted = self.text in self.columns and self.is_column and not self.text.isidentifier()
        return f"`{self.text}`" if is_quoted else self.text

    def evaluate(
        self, frame: pd.DataFrame, context: Mapping[str, Any], states: dict[int, dict[str, Any]]
    ) -> Any:
        """Run the code. Each call that learns, as a spline does, keeps that in ``states``."""

        def call(place: int, function: Callable[..., Any], /, *args: Any, **options: Any) -> Any:
            if getattr(function, "__is_stateful_transform__", False):
                options["_state"] = states.setdefault(place, {})
                args = tuple(map(_floats_if_numbers, args))
            elif function is np.prod:  # It takes a list of columns, which no Variable can guard.
                options.setdefault("dtype", float)
            return function(*args, **options)

        names = {**_FUNCTIONS, **context, "_call_": call}
        names["_columns_"] = {name: Variable(frame[name], copy=True) for name in self.columns}
        names["_variable_"] = lambda value: as_variable(value, len(frame))
        tree = ast.fix_missing_locations(_Intercepted().visit(ast.parse(self.code, mode="eval")))
        try:
            with np.errstate(all="ignore"):
                return eval(compile(tree, "<formula>", "eval"), names)
        except Exception as error:  # The code is the user's, and may raise anything.
            advice = " Write &, | and ~ for and, or and not." * ("truth value" in str(error))
            raise InputError(
                f"The term {self.text} cannot be applied to these rows. "
                f"{type(error).__name__}: {str(error).rstrip('.')}.{advice}"
            ) from error


def read_expression(source: str, columns: Container[str], context: Mapping[str, Any]) -> Factor:
    """Find the columns in some Python code, and refuse code that does not do what it seems to."""
    stem = "quoted_" + "_" * source.count("_")  # No name in the source starts so.
    quoted: dict[str, str] = {}

    def alias(match: re.Match[str]) -> str:
        if match[0][0] != "`":
            return match[0]
        quoted[name := f"{stem}{len(quoted)}"] = match[0][1:-1]
        return f" {name} "

    aliased = f"({QUOTED.sub(alias, source)})"
    try:
        tree: Any = ast.parse(aliased, mode="eval").body
    except (SyntaxError, ValueError) as error:
        raise InputError(
            f"The term {source} cannot be read: {error.args[0]}. A name with spaces or signs goes "
            "between backticks."
        ) from None
    _refuse_misreadings(tree, source)
    finder = _ColumnFinder(tree, aliased, quoted, columns, context)
    is_offset = _called(tree) == "offset" and len(tree.args) == 1
    code = ast.unparse(finder.visit(deepcopy(tree.args[0] if is_offset else tree)))
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = f"`{quoted[node.id]}`" if node.id in quoted else finder.written(node)
    return Factor(code, is_offset, ast.unparse(tree), tuple(dict.fromkeys(finder.found)))


class _ColumnFinder(ast.NodeTransformer):
    """Decides which names are columns, by their places and not by what else the table holds."""

    def __init__(
        self,
        tree: ast.AST,
        source: str,
        quoted: Mapping[str, str],
        columns: Container[str],
        context: Mapping[str, Any],
    ) -> None:
        self.source, self.quoted, self.columns, self.context = source, quoted, columns, context
        self.known = {**vars(builtins), **_FUNCTIONS, **context}
        self.found: list[str] = []
        nodes = list(ast.walk(tree))
        self.local = {node.arg for node in nodes if isinstance(node, ast.arg)}
        self.local |= {
            n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
        }

    def written(self, node: ast.Name) -> str:
        """Return a name as it was typed: Python turns the micro sign into a Greek letter."""
        return ast.get_source_segment(self.source, node) or node.id

    def visit_Name(self, node: ast.Name) -> ast.AST:
        name = self.quoted.get(node.id, self.written(node))
        if node.id not in self.quoted:
            if node.id in self.local or (node.id in self.known and name not in self.columns):
                return node
            if name in self.context and np.isscalar(self.context[name]):
                raise InputError(
                    f"{name!r} is both a column and a constant in context. Write `{name}` for the "
                    "column, or give the constant another name."
                )
        self.found.append(name)
        return _lookup(name)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        owner = self.known.get(getattr(node.value, "id", ""))
        is_library = isinstance(owner, ModuleType) or owner is _FUNCTIONS["contr"]
        is_column = getattr(node.value, "id", "") in self.columns
        if is_library and not (is_column and not hasattr(owner, node.attr)):
            return node
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if _called(node) == "Q" and len(node.args) == 1 and isinstance(node.args[0], ast.Constant):
            self.found.append(name := str(node.args[0].value))
            return _lookup(name)
        if _called(node) == "offset":
            raise InputError("An offset must stand on its own, and have one argument.")
        # Contrasts and types are never columns: C(site, Sum), x.astype(int).
        first_setting = {"C": 1, "astype": 0}.get(_called(node) or getattr(node.func, "attr", ""))

        def visit(part: Any, *, is_setting: bool) -> Any:
            return (
                part if is_setting and getattr(part, "id", "") in self.known else self.visit(part)
            )

        node.func = node.func if isinstance(node.func, ast.Name) else self.visit(node.func)
        for j, argument in enumerate(node.args):
            node.args[j] = visit(argument, is_setting=j == first_setting)
        for keyword in node.keywords:
            keyword.value = visit(keyword.value, is_setting=keyword.arg in ("contrasts", "dtype"))
        return node


class _Intercepted(ast.NodeTransformer):
    """Numbers the calls, and passes all that may be an array through ``_variable_``."""

    n_calls = 0

    def visit(self, node: Any) -> Any:
        node = self.generic_visit(node)
        if isinstance(node, ast.Call):
            self.n_calls += 1
            arguments = [ast.Constant(self.n_calls), node.func, *node.args]
            node = ast.Call(ast.Name("_call_", ast.Load()), arguments, node.keywords)
        elif not (isinstance(node, ast.Compare) or isinstance(getattr(node, "ctx", 0), ast.Load)):
            return node
        return ast.Call(ast.Name("_variable_", ast.Load()), [node], [])


def _refuse_misreadings(tree: ast.AST, source: str) -> None:
    for node in ast.walk(tree):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitXor):
            raise InputError(
                f'In {source}, "^" is no power, as this is Python. Write "**" for a power, or "!=" '
                "for one flag without the other."
            )
        if isinstance(node, ast.Compare) and _has_bare_logic(node):
            raise InputError(
                f'In {source}, Python would apply "&" or "|" before the comparison. Put each '
                'comparison in brackets, as in "I((age > 50) & smoker)".'
            )


def _has_bare_logic(comparison: ast.Compare) -> bool:
    """Tell whether a side is "a & b" or "a | b" without brackets, which its position shows."""
    return any(
        isinstance(getattr(side, "op", None), ast.BitAnd | ast.BitOr)
        and (
            len(comparison.comparators) > 1
            or side.col_offset == comparison.col_offset
            or side.end_col_offset == comparison.end_col_offset
        )
        for side in [comparison.left, *comparison.comparators]
    )


def _called(node: ast.AST) -> str:
    """Return the name of the function that a node calls, if it does."""
    return getattr(node.func, "id", "") if isinstance(node, ast.Call) else ""


def _lookup(name: str) -> ast.expr:
    return ast.Subscript(ast.Name("_columns_", ast.Load()), ast.Constant(name), ast.Load())


def _floats_if_numbers(value: Any) -> Any:
    is_numbers = isinstance(value, pd.Series) and value.dtype.kind in "biuf"
    return pd.Series(value, dtype=float) if is_numbers else value
