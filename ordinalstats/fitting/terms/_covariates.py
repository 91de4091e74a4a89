"""Covariates, and the terms that two other models make of them."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from ordinalstats._inputs import Cases, Column, named_columns, preview
from ordinalstats._notes import Note
from ordinalstats._typing import Mask
from ordinalstats.errors import InputError
from ordinalstats.fitting.engine._diagnosis import left_out_notes
from ordinalstats.fitting.engine._predictors import Part
from ordinalstats.fitting.terms._encoder import Encoder
from ordinalstats.fitting.terms._formula import Formula, parse_terms
from ordinalstats.fitting.terms._table import Table


class Side(NamedTuple):
    """One model's right-hand side: the text of an argument, or else some columns as they are."""

    argument: str
    text: str | None
    default: Sequence[str]

    def formula(self, columns: Container[str], context: Mapping[str, Any]) -> Formula:
        """Read the text, or make a term of each column."""
        if self.text is None:
            return Formula.of_columns(self.default)
        return parse_terms(self.text, self.argument, columns, context)


def covariate_columns(covariates: Any, name: str = "covariates") -> dict[str, Any]:
    """Split a table or a matrix into named columns. One column alone is named if it has no name."""
    if covariates is None:
        return {}
    if isinstance(covariates, Mapping) or hasattr(covariates, "columns"):
        columns = named_columns(covariates, name)
        if len(set(map(str, columns))) < len(columns):
            raise InputError(f"{name} has columns whose names read alike: {preview(columns)}.")
        return {str(key): column for key, column in columns.items()}
    if isinstance(covariates, list | tuple) and len(covariates) and np.ndim(covariates[0]):
        if len(set(map(np.shape, covariates))) > 1:
            raise InputError(f"The rows of {name} differ in length.")
        return {f"x{j}": list(column) for j, column in enumerate(zip(*covariates, strict=True))}
    if getattr(covariates, "ndim", 1) == 2:
        return {f"x{j}": covariates[:, j] for j in range(covariates.shape[1])}
    own = getattr(covariates, "name", None)
    return {own if isinstance(own, str) and own else "x0": covariates}


@dataclass(frozen=True, eq=False)
class TwoSides:
    """Two right-hand sides on one table. An `Encoder` holds them as its location and scale."""

    formulas: Mapping[Part, Formula]
    names: list[str]  # Of the columns that either uses.
    context: Mapping[str, Any]

    @classmethod
    def read(cls, first: Side, second: Side, available: Any, context: Any) -> Self:
        """Read both right-hand sides, and find the columns that they need."""
        context = context or {}
        formulas: dict[Part, Formula] = {
            "location": first.formula(available, context),
            "scale": second.formula(available, context),
            "nominal": Formula(),
        }
        names = [name for formula in formulas.values() for name in formula.columns]
        return cls(formulas, list(dict.fromkeys(names)), context)

    def learn(
        self, table: Table, columns: Sequence[Column], keep: Mask, cases: Cases
    ) -> tuple[Encoder, list[Note]]:
        """Learn the terms from the kept rows. The notes name the columns that add nothing."""
        if any(f.is_offset for formula in self.formulas.values() for f in formula.factors):
            raise InputError("These terms cannot have an offset. Make it an ordinary term.")
        encoder = Encoder.learn(self.formulas, table, columns, keep, cases, self.context)
        weights = np.ones(len(cases.codes)) if cases.weights is None else cases.weights
        parts: tuple[Part, ...] = ("location", "scale")
        notes = [
            note
            for part in parts
            for note in left_out_notes(encoder.basis(part, weights), encoder.terms[part].names)
        ]
        return encoder, list(dict.fromkeys(notes))
