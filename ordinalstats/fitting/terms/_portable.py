"""A model's terms as plain data, and the fixed list of transforms that apply them to new rows.

The format is in docs/modelling/prediction-models.md. No text in it is ever run.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from math import prod
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ordinalstats._display import counted
from ordinalstats._inputs import as_column, preview
from ordinalstats._typing import Array, Floats, Mask
from ordinalstats.errors import InputError
from ordinalstats.fitting.engine._predictors import PARTS, Part, Predictors
from ordinalstats.fitting.terms._levels import Levels
from ordinalstats.fitting.terms._table import Table

Tree: TypeAlias = Any  # A constant, {"column": name}, or {"function": name, "of": [trees]}.

OF_NUMBERS: dict[str, np.ufunc] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "**": np.power,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "and": np.logical_and,
    "or": np.logical_or,
    "not": np.logical_not,
    "abs": np.abs,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "minimum": np.minimum,
    "maximum": np.maximum,
}
_OF_LEVELS_TOO: dict[str, np.ufunc] = {"==": np.equal, "!=": np.not_equal}


@dataclass(frozen=True, eq=False)
class PortableTerms:
    """Each part's terms are products of factors, and a factor gives some columns for each row."""

    variables: Mapping[str, list[Any] | None]  # Each one's levels, unless it holds numbers.
    factors: Sequence[Mapping[str, Any]]
    terms: Mapping[Part, list[list[int]]]
    offsets: Mapping[Part, list[int]]

    @property
    def names(self) -> list[str]:
        """Return the names of the columns that the terms use."""
        return list(self.variables)

    def width(self, part: Part) -> int:
        """Return the number of columns in a part's matrix."""
        return sum(prod(map(self.width_of, term)) for term in self.terms[part])

    def width_of(self, index: int) -> int:
        """Return the number of a factor's columns."""
        factor = self.factors[index]
        return int(np.shape(factor.get("coding", factor.get("pieces", [0])))[-1])

    def check(self) -> None:
        """Try all on no rows, so that a stranger's file fails at once and not in use."""
        values = {name: np.empty(0, object if x else float) for name, x in self.variables.items()}
        for factor in self.factors:
            _columns(factor, values, 0)
            numbers = (np.array(factor.get(key, 0), float) for key in ("coding", "knots", "pieces"))
            if not all(np.isfinite(each).all() for each in numbers):
                raise ValueError("a factor lacks some of its numbers")
        for levels in filter(None, self.variables.values()):
            list(map(as_plain, levels))
        for part in PARTS:
            if any(self.width_of(j) != 1 for j in self.offsets[part]) or not all(self.terms[part]):
                raise ValueError("an offset has several columns, or a term has none")

    def encode(self, table: Table, rows: Mask) -> Predictors:
        """Transform some complete rows."""
        values, n_rows = {}, int(rows.sum())
        for name, levels in self.variables.items():
            if levels is None:
                values[name] = table.typed_like(name, rows, pd.Series([0.0])).to_numpy(float)
            else:
                positions = Levels(tuple(levels)).positions(table.column(name).select(rows))
                values[name] = np.array(levels, object)[positions]
        columns = [_columns(factor, values, n_rows) for factor in self.factors]

        def times(first: Floats, second: Floats) -> Floats:
            return (second[:, :, None] * first[:, None]).reshape(n_rows, -1)

        parts = {}
        for part in PARTS:
            terms = [reduce(times, (columns[j] for j in term)) for term in self.terms[part]]
            offset = sum((columns[j][:, 0] for j in self.offsets[part]), np.zeros(n_rows))
            parts[part] = np.hstack([np.empty((n_rows, 0)), *terms]), offset
        return Predictors.of_parts(parts)


def as_plain(value: Any) -> Any:
    """Return a class, a level or a constant as JSON can hold it."""
    value = value.item() if isinstance(value, np.generic) else value
    if type(value) not in (str, int, float, bool) or value in (np.inf, -np.inf):
        raise InputError(
            f"A saved model can hold text, flags and finite numbers, but not {value!r:.60}. Give "
            "such classes or levels text labels."
        )
    return value


def tree_text(tree: Tree) -> str:
    """Write a tree for people."""
    if not isinstance(tree, dict):
        text = f"{tree:.12g}" if isinstance(tree, float) else str(tree)
        return f"({text})" if text.startswith("-") else text
    if "column" in tree:
        return str(tree["column"])
    name, parts = tree["function"], list(map(tree_text, tree["of"]))
    if name in ("<", "<=", ">", ">=", "==", "!=", "and", "or"):
        return f"[{f' {name} '.join(parts)}]"
    return f"{name}({', '.join(parts)})" if name.isalnum() else f"({f' {name} '.join(parts)})"


def _columns(factor: Mapping[str, Any], values: Mapping[str, Array], n_rows: int) -> Floats:
    name = str(factor["name"])
    with np.errstate(all="ignore"):
        found = np.broadcast_to(_value(factor["of"], values), n_rows)
    if "levels" in factor:
        coding = np.array(factor["coding"], float).reshape(len(factor["levels"]), -1)
        levels = Levels(tuple(factor["levels"]))
        return coding[levels.positions(as_column(found, name)) if n_rows else []]
    if n_undefined := np.sum(~np.isfinite(found := found.astype(float))):
        raise InputError(
            f"The term {name} is infinite or undefined in {counted(n_undefined, 'row')}."
        )
    return _spline(factor, found) if "knots" in factor else found[:, None]


def _spline(factor: Mapping[str, Any], x: Floats) -> Floats:
    """Apply polynomials in the distance from the knot below, or else from the lowest."""
    knots = np.array(factor["knots"], float)
    pieces = np.array(factor["pieces"], float)
    if pieces.ndim != 3 or len(pieces) != len(knots) + 1 or (np.diff(knots) <= 0).any():
        raise ValueError("a spline's knots do not rise, or do not match its pieces")
    if not factor["extends"] and len(outside := x[(x < knots[0]) | (x > knots[-1])]):
        raise InputError(
            f"The term {factor['name']} is defined from {knots[0]:g} to {knots[-1]:g}, and not at "
            f"{preview(outside, 3)}."
        )
    at = knots.searchsorted(x, "right") - (x == knots[-1]) * (len(knots) > 1)
    distances, found = x - knots[np.maximum(at - 1, 0)], np.zeros((len(x), pieces.shape[2]))
    for coefficients in pieces.swapaxes(0, 1)[::-1]:
        found = found * distances[:, None] + coefficients[at]
    return found


def _value(tree: Tree, values: Mapping[str, Array]) -> Any:
    if not isinstance(tree, dict):
        return np.array(as_plain(tree), object)
    if "column" in tree:
        return values[tree["column"]]
    name, arguments = tree["function"], [_value(each, values) for each in tree["of"]]
    if name not in OF_NUMBERS and name not in _OF_LEVELS_TOO:
        raise ValueError(f"{name!r:.40} is not among the transforms that a model may use")
    function = (OF_NUMBERS | _OF_LEVELS_TOO)[name]
    if len(arguments) != function.nin:
        raise ValueError(f"{name} takes {counted(function.nin, 'argument')}")
    arguments = [np.asarray(x, float if name in OF_NUMBERS else object) for x in arguments]
    is_undefined = reduce(np.logical_or, map(pd.isna, arguments))  # Or it would pass for "no".
    return np.where(is_undefined, np.nan, np.asarray(function(*arguments), float))
