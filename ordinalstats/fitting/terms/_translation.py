"""From the code of a formula's terms to the plain data of `PortableTerms`."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np
import pandas as pd

from ordinalstats._typing import Floats
from ordinalstats.errors import InputError
from ordinalstats.fitting.engine._predictors import PARTS, Part
from ordinalstats.fitting.terms._encoder import Encoder
from ordinalstats.fitting.terms._expression import FUNCTIONS, evaluate
from ordinalstats.fitting.terms._factors import LearntFactor
from ordinalstats.fitting.terms._portable import OF_NUMBERS, PortableTerms, Tree, as_plain
from ordinalstats.fitting.terms._table import Table, kind_of

_SIGNS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Pow: "**",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.BitAnd: "and",
    ast.BitOr: "or",
}
_FEW_LEVELS, _CASES_FOR_A_LEVEL = 20, 5
_ADVICE = (
    "A saved model holds no code. Its terms may use arithmetic, comparisons, log, exp, sqrt, abs, "
    "minimum, maximum, isin, center, scale, C, poly, bs and cr. Compute anything else beforehand."
)


def to_portable(encoder: Encoder, n_cases: int) -> PortableTerms:
    """Translate the terms, and make sure that they give the training rows the same columns."""
    frame, factors = encoder.frame, []
    variables = {str(name): _levels(str(name), column) for name, column in frame.items()}

    learnt = [each for own in encoder.terms.values() for each in own.factors.values()]
    for name, levels in [
        *variables.items(),
        *((x.label, x.levels and x.levels.seen) for x in learnt),
    ]:
        if levels and len(levels) > max(n_cases / _CASES_FOR_A_LEVEL, _FEW_LEVELS):
            raise InputError(
                f"{name!r} has {len(levels)} levels in {n_cases} cases. They could name the cases, "
                "so they are not saved. Merge levels, or compute the term beforehand."
            )

    def index(learnt: LearntFactor, is_reduced: bool) -> int:
        try:
            factor = _Translator(learnt, frame).factor(is_reduced)
        except (KeyError, ValueError, TypeError, IndexError) as error:
            cause = f" {error}" * isinstance(error, InputError)
            raise InputError(
                f"The term {learnt.label} cannot be saved. {cause or _ADVICE}"
            ) from None
        if factor not in factors:
            factors.append(factor)
        return factors.index(factor)

    terms: dict[Part, list[list[int]]] = {}
    offsets: dict[Part, list[int]] = {}
    for part in PARTS:
        own = encoder.terms[part]
        blocks = [block for each in own.blocks.values() for block in each]
        terms[part] = [[index(*pair) for pair in block] for block in blocks]
        offsets[part] = [index(x, False) for factor, x in own.factors.items() if factor.is_offset]
    portable = PortableTerms(variables, factors, terms, offsets)
    if not _agrees(portable, encoder):
        raise InputError(f"The terms would not be the same once saved. {_ADVICE}")
    return portable


def _agrees(portable: PortableTerms, encoder: Encoder) -> bool:
    try:
        found = portable.encode(Table(encoder.frame, "data"), np.ones(len(encoder.frame), bool))
    except (ValueError, TypeError):  # As for text that is compared by its order.
        return False
    pairs = [(getattr(found, x.name), getattr(encoder.training, x.name)) for x in fields(found)]
    return all((np.abs(a - b) <= 1e-8 * np.abs(b).max(axis=0)).all() for a, b in pairs)


def _levels(name: str, column: pd.Series) -> list[Any] | None:
    if (kind := kind_of(column)) == "numbers":
        return None
    if kind != "text":
        raise InputError(
            f"{name!r} holds {kind}, which are not saved. Make it a number beforehand."
        )
    return list(map(as_plain, column.factorize(sort=True)[1].tolist()))


@dataclass(frozen=True, eq=False)
class _Translator:
    """It raises one of Python's own errors for whatever is not on the list."""

    learnt: LearntFactor
    frame: pd.DataFrame

    def factor(self, is_reduced: bool) -> dict[str, Any]:
        learnt, (name, *others) = self.learnt, self.learnt.factor.columns
        if not others and kind_of(self.frame[name]) == "text":  # Any function of it is a table.
            codes, levels = self.frame[name].factorize(sort=True)
            values = learnt.values(self.frame)[np.unique(codes, return_index=True)[1]]
            found = {"of": {"column": name}, **self._coded(levels.tolist(), values, is_reduced)}
        elif learnt.levels:
            seen = learnt.levels.seen
            found = {
                "of": self._tree(self._root),
                **self._coded(seen, range(len(seen)), is_reduced),
            }
        elif learnt.factor.spline and learnt.factor.spline not in learnt.context:
            found = self._spline(is_reduced)
        else:
            found = {"of": self._tree(self._root)}
        return {"name": learnt.label, **found}

    def _coded(self, levels: Any, values: Any, is_reduced: bool) -> dict[str, Any]:
        coding = self.learnt.columns(np.asarray(values), is_reduced=is_reduced).T
        return {"levels": list(map(as_plain, levels)), "coding": coding.tolist()}

    @cached_property
    def _root(self) -> Any:
        return ast.parse(self.learnt.factor.code, mode="eval").body

    @cached_property
    def _states(self) -> dict[ast.AST, dict[str, Any]]:
        """Return what each call learnt. `evaluate` numbers a call after those inside it."""
        calls = [node for node in _inner_first(self._root) if isinstance(node, ast.Call)]
        return {call: self.learnt.states.get(j, {}) for j, call in enumerate(calls, start=1)}

    def _tree(self, node: Any) -> Tree:
        if isinstance(node, ast.Subscript) and ast.unparse(node.value) == "_columns_":
            return {"column": node.slice.value}  # type: ignore[attr-defined]
        if "_columns_" not in ast.unparse(node) or "summary" in self._states.get(node, {}):
            return as_plain(self._constant(node))
        if isinstance(node, ast.Call):
            return self._call(node)
        if isinstance(node, ast.UnaryOp):
            name, *first = {ast.USub: ("*", -1), ast.Invert: ("not",)}[type(node.op)]
            return _applied(name, *first, self._tree(node.operand))
        if isinstance(node, ast.Compare):
            (sign,), sides = node.ops, [node.left, *node.comparators]
        elif isinstance(node, ast.BinOp):
            sign, sides = node.op, [node.left, node.right]  # type: ignore[assignment]
        else:
            raise TypeError
        name, trees = _SIGNS[type(sign)], list(map(self._tree, sides))
        if name in ("and", "or") and not all(isinstance(each, dict) for each in trees):
            raise TypeError  # A bit mask.
        return _applied(name, *trees)

    def _call(self, call: ast.Call) -> Tree:
        name = ast.unparse(call.func)
        if name.partition(".")[0] in self.learnt.context.keys() - {"np"}:
            raise TypeError
        if getattr(call.func, "attr", "") == "isin":
            tree, (values,) = self._tree(call.func.value), map(self._constant, call.args)  # type: ignore[attr-defined]
            tests = (_applied("==", tree, as_plain(value)) for value in values)
            return reduce(lambda a, b: _applied("or", a, b), tests)
        first = self._tree(call.args[0])
        if name in ("I", "C"):
            return first
        if name in ("center", "scale", "standardize"):
            for key, sign in {"center": "-", "scale": "/"}.items():
                if (value := self._states[call][key]) is not None:
                    first = _applied(sign, first, float(value))
            return first
        if OF_NUMBERS[name := name.removeprefix("np.")].nin != len(call.args) or call.keywords:
            raise TypeError
        return _applied(name, first, *map(self._tree, call.args[1:]))

    def _constant(self, node: ast.AST) -> Any:
        if "summary" in (state := self._states.get(node, {})):
            return state["summary"]
        part = replace(self.learnt.factor, code=ast.unparse(node))
        return evaluate(part, self.frame, self.learnt.context, {})

    def _spline(self, is_reduced: bool) -> dict[str, Any]:
        """Write the basis as polynomials between its knots, which any language can apply."""
        call, state = self._root, self._states[self._root]
        if state.get("cyclic"):
            raise TypeError
        function, given = FUNCTIONS[call.func.id], list(map(self._constant, call.args[1:]))
        options = {each.arg: self._constant(each.value) for each in call.keywords}

        def basis(x: Floats) -> Floats:
            found = function(x, *given, **options, _state=state)
            found = getattr(found, "__wrapped__", found)
            columns = np.column_stack(list(found.values())) if isinstance(found, dict) else found
            return np.asarray(columns, float)[:, is_reduced:]

        if "knots" in state:
            knots = np.unique(state["knots"])
            degree = 3 if "cyclic" in state else list(state["knots"]).count(knots[0]) - 1
            reach = knots[-1] - knots[0]
        else:
            x = evaluate(self.learnt.factor.argument, self.frame, self.learnt.context, {})
            knots, degree, reach = np.array([np.mean(x)]), self.learnt.width, np.std(x)
        nodes = (1 + np.polynomial.chebyshev.chebpts1(degree + 1)) / 2

        def piece(start: float, length: float) -> Floats:
            values = basis(start + length * nodes)
            found = np.linalg.solve(np.vander(nodes, increasing=True), values)
            found[np.abs(found) < 1e-11 * np.abs(values).max()] = 0
            return found / length ** np.arange(degree + 1)[:, None] + 0.0

        inner, extends = list(map(piece, knots, np.diff(knots))), True
        try:
            outer = np.array([piece(knots[0], -reach), piece(knots[-1], reach)])
        except ValueError:  # The basis refuses to go beyond its outer knots.
            outer = np.array(np.nan)
        if np.isnan(outer).any():
            outer, extends = (
                np.pad(basis(knots[[0, -1]])[:, None], [(0, 0), (0, degree), (0, 0)]),
                False,
            )
        return {
            "of": self._tree(call.args[0]),
            "knots": knots.tolist(),
            "extends": extends,
            "pieces": np.array([outer[0], *inner, outer[1]]).tolist(),
        }


def _applied(function: Any, *arguments: Tree) -> Tree:
    return {"function": function, "of": list(arguments)}


def _inner_first(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        yield from _inner_first(child)
    yield node
