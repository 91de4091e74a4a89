"""Reading the Python code in a term: which names are columns, and what would be misread."""

import ast
import builtins
import re
from collections.abc import Container, Mapping
from copy import deepcopy
from types import ModuleType
from typing import Any

import numpy as np

from ordinalstats.errors import InputError
from ordinalstats.fitting.terms._expression import FUNCTIONS, SCOPES, Factor, lookup

# A name between backticks, or a string.
QUOTED = re.compile(r"""`[^`]*`|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)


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
    finder = _ColumnFinder(aliased, quoted, columns, context)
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
        source: str,
        quoted: Mapping[str, str],
        columns: Container[str],
        context: Mapping[str, Any],
    ) -> None:
        self.source, self.quoted, self.columns, self.context = source, quoted, columns, context
        self.known = {**vars(builtins), **FUNCTIONS, **context}
        self.found: list[str] = []
        self.local: set[str] = set()  # The names that a lambda or a loop has bound here.

    def visit(self, node: Any) -> Any:
        outer = self.local
        if isinstance(node, SCOPES):
            targets = [loop.target for loop in getattr(node, "generators", [])] or [node.args]  # type: ignore[union-attr]
            bound = [each for target in targets for each in ast.walk(target)]
            self.local = outer | {getattr(x, "arg", getattr(x, "id", "")) for x in bound}
        found, self.local = super().visit(node), outer
        return found

    def written(self, node: ast.Name | ast.Attribute) -> str:
        """Return a name as it was typed: Python turns the micro sign into a Greek letter."""
        return ast.get_source_segment(self.source, node) or ast.unparse(node)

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
        return lookup(name)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if (dotted := self.written(node)) in self.columns:  # As R names them: tumour.size.
            self.found.append(dotted)
            return lookup(dotted)
        return self._visit_owner(node)

    def _visit_owner(self, node: ast.Attribute) -> ast.AST:
        owner = self.known.get(getattr(node.value, "id", ""))
        is_library = isinstance(owner, ModuleType) or owner is FUNCTIONS["contr"]
        is_column = getattr(node.value, "id", "") in self.columns
        if is_library and not (is_column and not hasattr(owner, node.attr)):
            return node
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if _called(node) == "Q" and len(node.args) == 1 and isinstance(node.args[0], ast.Constant):
            self.found.append(name := str(node.args[0].value))
            return lookup(name)
        if _called(node) == "offset":
            raise InputError("An offset must stand on its own, and have one argument.")
        # Contrasts and types are never columns: C(site, Sum), x.astype(int).
        first_setting = {"C": 1, "astype": 0}.get(_called(node) or getattr(node.func, "attr", ""))

        def visit(part: Any, *, is_setting: bool) -> Any:
            return (
                part if is_setting and getattr(part, "id", "") in self.known else self.visit(part)
            )

        if isinstance(node.func, ast.Attribute):
            self._visit_owner(node.func)
        elif not isinstance(node.func, ast.Name):
            node.func = self.visit(node.func)
        for j, argument in enumerate(node.args):
            node.args[j] = visit(argument, is_setting=j == first_setting)
        for keyword in node.keywords:
            keyword.value = visit(keyword.value, is_setting=keyword.arg in ("contrasts", "dtype"))
        return node


def _refuse_misreadings(tree: ast.AST, source: str) -> None:
    for node in ast.walk(tree):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitXor):
            raise InputError(
                f'In {source}, "^" is no power, as this is Python. Write "**" for a power, or "!=" '
                "for one flag without the other."
            )
        if _joins_constants(node):
            raise InputError(
                f'In {source}, Python would make one value of the constants. For "one of these" '
                """write "I(site.isin(['a', 'b']))"."""
            )
        if isinstance(node, ast.Compare) and _has_bare_logic(node):
            raise InputError(
                f'In {source}, Python would apply "&" or "|" before the comparison. Put each '
                'comparison in brackets, as in "I((age > 50) & smoker)".'
            )


def _joins_constants(node: Any) -> bool:
    """Tell whether a node is like "2 | 3", or like "'a' or 'b'"."""
    is_logic = isinstance(getattr(node, "op", None), ast.BitOr | ast.Or | ast.And)
    sides = [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
    return is_logic and all(isinstance(side, ast.Constant) for side in sides)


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
