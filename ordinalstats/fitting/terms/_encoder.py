"""From a table to a model's predictors: for the training rows, and then in the same way for new."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from ordinalstats import _display
from ordinalstats._inputs import Cases, Column, mention, preview
from ordinalstats._typing import Floats, Indices, Mask
from ordinalstats.design._api import probe_terms
from ordinalstats.errors import InputError
from ordinalstats.fitting.engine._basis import Basis, whiten
from ordinalstats.fitting.engine._predictors import PARTS, Part, Predictors
from ordinalstats.fitting.hypotheses._terms import Term
from ordinalstats.fitting.terms._expression import Factor
from ordinalstats.fitting.terms._formula import Formula, parse_terms
from ordinalstats.fitting.terms._table import Table, kind_of
from ordinalstats.fitting.terms._terms import ModelColumn, Terms

# Standard deviations from 0. Past the second, rounding can swallow a product without a trace.
_FAR, _VERY_FAR = 20.0, 1e4
_MOST_ROUNDING = 1e-3  # Of what a column adds to the others.


@dataclass(frozen=True, eq=False)
class Encoder:
    """What a model learnt of its predictors."""

    terms: dict[Part, Terms]
    frame: pd.DataFrame  # The columns that the formulas use, for the training rows.
    training: Predictors
    formulas: Mapping[Part, Formula]
    context: Mapping[str, Any]

    @classmethod
    def learn(
        cls,
        formulas: Mapping[Part, Formula],
        table: Table,
        columns: Sequence[Column],
        keep: Mask,
        cases: Cases,
        context: Mapping[str, Any],
    ) -> Self:
        """Learn the encoding from the kept rows of the columns."""
        typed = {column.name: table.typed(column.select(keep)) for column in columns}
        frame = pd.DataFrame(typed, index=pd.RangeIndex(keep.sum()))
        if any(factor.is_offset for factor in formulas["nominal"].factors):
            raise InputError("An offset is the same at all thresholds. Put it in the formula.")
        return cls._of_frame(formulas, frame, cases.order, cases.counts, context)

    @classmethod
    def stacked(cls, encoders: Sequence[Self], cases: Sequence[Cases]) -> Self:
        """Give the rows of several imputations one encoding: their own, or else that of all."""
        first, frame = encoders[0], pd.concat([x.frame for x in encoders], ignore_index=True)
        if all(first._learnt_alike(other) for other in encoders):
            return replace(first, frame=frame, training=first._apply(frame))
        listed = [each.counts for each in cases if each.counts is not None]
        counts = np.hstack(listed) if listed else None
        found = cls._of_frame(first.formulas, frame, cases[0].order, counts, first.context)
        found.encode(Table(first.frame, "data"), np.ones(len(first.frame), bool))  # Refuses ranks.
        return found

    @classmethod
    def _of_frame(
        cls,
        formulas: Mapping[Part, Formula],
        frame: pd.DataFrame,
        order: Sequence[Hashable],
        counts: Floats | None,
        context: Mapping[str, Any],
    ) -> Self:
        labels = _labels([f for each in formulas.values() for f in each.factors], order)
        learnt = {
            part: Terms.learn(
                formulas[part],
                labels,
                frame,
                counts,
                context,
                formulas["nominal"].terms if part == "location" else (),
            )
            for part in PARTS
        }
        terms = {part: found[0] for part, found in learnt.items()}
        training = Predictors.of_parts({part: x[1:] for part, x in learnt.items()})
        return cls(terms, frame, training, formulas, context)

    def take(self, rows: Indices) -> Self:
        """Keep some of the training rows, and the knots and levels that all of them gave."""
        frame = self.frame.iloc[rows].reset_index(drop=True)
        return replace(self, frame=frame, training=self.training.take(rows))

    @property
    def names(self) -> list[str]:
        """Return the names of the columns that the formulas use."""
        return list(self.frame)

    @property
    def whole_terms(self) -> list[Term]:
        """Return the terms of the formula, and then the nominal and the scale ones."""
        parts: tuple[Part, ...] = ("location", "nominal", "scale")
        return [
            Term(self.terms[part].name_of(term), part, frozenset(term), places)
            for part in parts
            for term, places in self.terms[part].places.items()
        ]

    @property
    def columns(self) -> dict[Part, list[ModelColumn]]:
        """Describe the columns of each part's matrix."""
        return {part: terms.columns for part, terms in self.terms.items()}

    @property
    def reference_levels(self) -> dict[str, Hashable]:
        """Return the level that each treatment-coded factor's others are set against."""
        return {k: x for terms in self.terms.values() for k, x in terms.reference_levels.items()}

    def require_used(self, *names: Any) -> None:
        """Refuse names that are not among the model's columns."""
        if unknown := [x for x in names if not isinstance(x, str) or x not in self.frame]:
            raise InputError(
                f"The model uses the columns {preview(self.frame)}, and not {preview(unknown)}."
            )

    def levels_of(self, name: str) -> list[Any]:
        """Return a column's distinct values in order, with any reference level first."""
        values = self.frame[name].factorize(sort=True)[1].tolist()
        references = [
            learnt.reference
            for terms in self.terms.values()
            for factor, learnt in terms.factors.items()
            if factor.columns == (name,) and (factor.is_column or factor.is_marked_column)
        ]
        return sorted(values, key=lambda value: value not in references)

    def encode_with(self, settings: Mapping[str, Any], rows: Any = slice(None)) -> Predictors:
        """Transform training rows in which some columns are set: to one value, or to one a row."""
        frame = self.frame.iloc[rows].reset_index(drop=True)
        for name, value in settings.items():
            values = pd.Series(value if isinstance(value, np.ndarray) else [value])
            if np.ndim(values.iloc[0]) or values.isna().any():
                raise InputError(f"{name!r} must be set to one value, not {value!r:.60}.")
            frame[name] = values.repeat(len(frame) // len(values)).reset_index(drop=True)
        return self.encode(Table(frame, "data"), np.ones(len(frame), bool))

    def slope_columns(self, text: Any) -> dict[str, int]:
        """Find the terms of random slopes among the nominal and location columns."""
        wanted = parse_terms(text, "random_slopes", self.frame, self.context).terms
        columns = [*self.terms["nominal"].columns, *self.terms["location"].columns]
        if not wanted or set(map(frozenset, wanted)) - {frozenset(x.term) for x in columns}:
            raise InputError(
                f"Each term of a random slope must be in the formula too, where it has the mean of "
                f"the groups' slopes. That is not so for {text!r}."
            )
        found = set(map(frozenset, wanted))
        return {x.name: j for j, x in enumerate(columns) if frozenset(x.term) in found}

    @property
    def empty_levels(self) -> dict[str, tuple[Hashable, ...]]:
        """Return each factor's declared levels that no training row has."""
        factors = [each for terms in self.terms.values() for each in terms.factors.values()]
        return {each.subject: each.levels.empty for each in factors if each.levels}

    def is_factor(self, name: str) -> bool:
        """Tell whether each value of a column is a level, as in C(centre) but not C(age > 50)."""
        return kind_of(self.frame[name]) == "text" or any(
            factor.is_marked_column or self.frame[name].nunique() <= learnt.width
            for terms in self.terms.values()
            for factor, learnt in terms.factors.items()
            if learnt.levels and name in factor.columns
        )

    def absent_levels(self, rows: Mask) -> str:
        """Name the levels of factors that these training rows lack."""
        absent = [
            f"{name} = {level}"
            for name in filter(self.is_factor, self.names)
            for level in self.frame[name][~self.frame[name].isin(self.frame[name][rows])].unique()
        ]
        return f"the {mention('level', absent)}" if absent else ""

    def probes(self, shares: Floats) -> dict[str, Floats]:
        """Return for each column the terms by which a model's fit to it is checked."""
        return {
            name: probe_terms(
                column.factorize(sort=True)[0], shares, is_factor=self.is_factor(name)
            )
            for name, column in self.frame.items()
        }

    def encode(self, table: Table, rows: Mask) -> Predictors:
        """Transform some complete new rows as the training rows were."""
        typed = {name: table.typed_like(name, rows, own) for name, own in self.frame.items()}
        frame = pd.DataFrame(typed, index=pd.RangeIndex(rows.sum()))
        found = self._apply(frame)
        if not self._is_by_row(frame, found):
            raise InputError(
                "A term depends on the other rows, as x.rank() does, so new rows would be "
                "transformed differently. Compute the column beforehand."
            )
        return found

    def _learnt_alike(self, other: "Encoder") -> bool:
        """Tell whether two fits of one formula have the same knots, means and reference levels."""
        if any(self.terms[part].columns != other.terms[part].columns for part in PARTS):
            return False
        try:
            return self._is_by_row(other.frame, other.training)
        except InputError:  # Such as rows beyond the other's outer knots.
            return False

    def basis(self, part: Part, weights: Floats) -> Basis:
        """Return well-conditioned coordinates for one part, in the training rows with weight."""
        rows = weights > 0
        basis = whiten(getattr(self.training, part)[rows], weights[rows] / weights.sum())
        self.require_precision(basis, part)
        return basis

    def require_precision(self, basis: Basis, *parts: Part) -> None:
        """Refuse a column that is lost to rounding, as ``time:dose`` is if time is near 1.7e9.

        The basis is that of the parts' matrices, side by side, in all or some training rows.
        """
        columns = [
            (self.terms[part], column) for part in parts for column in self.terms[part].columns
        ]
        sizes = np.abs(basis.center) + basis.deviations
        rounding = np.finfo(float).eps * sizes
        is_blurred = rounding @ np.abs(basis.to_coef) > _MOST_ROUNDING
        suspects = {j: ([j], _FAR) for j in np.flatnonzero(basis.kept)[is_blurred].tolist()}
        noise = dict(
            zip(np.flatnonzero(~basis.kept), rounding @ np.abs(basis.relations), strict=True)
        )
        for j, earlier in basis.collinear.items():
            # Plain columns are often collinear for good, as a start, an end and a duration are.
            computed = [k for k in (j, *earlier) if not columns[k][1].is_plain]
            suspects[j] = computed, _FAR if basis.remainders[j] > 1e3 * noise[j] else _VERY_FAR
        for j, (involved, limit) in sorted(suspects.items()):
            found = (x for k in involved for x in self._far_from_zero(*columns[k], limit=limit))
            if far := dict.fromkeys(found):
                raise InputError(
                    f"The term {columns[j][1].name} cannot be told from the others, as the values "
                    f"of {preview(far)} differ too little for their distance from 0. Subtract a "
                    'typical value first, as in "center(time) * dose" or "I(center(time)**2)", or '
                    "leave the term out if the others do determine it."
                )

    def _far_from_zero(self, terms: Terms, column: ModelColumn, *, limit: float) -> Iterator[str]:
        """Yield the variables of a column that enter it far from 0."""
        for learnt in (terms.factors[factor] for factor in column.term):
            names = learnt.factor.columns
            if learnt.levels:
                continue
            if _is_far(learnt.values(self.frame), limit):
                yield from names
            elif len(names) > 1:  # Such as I(time * dose).
                numbers = [name for name in names if kind_of(self.frame[name]) == "numbers"]
                yield from (
                    name for name in numbers if _is_far(self.frame[name].to_numpy(float), limit)
                )

    def _apply(self, frame: pd.DataFrame) -> Predictors:
        return Predictors.of_parts({part: terms.apply(frame) for part, terms in self.terms.items()})

    def _is_by_row(self, frame: pd.DataFrame, alone: Predictors) -> bool:
        """Tell whether new and training rows, taken together, are transformed as they are apart."""
        if all(factor.is_column for terms in self.terms.values() for factor in terms.factors):
            return True
        together = self._apply(pd.concat([self.frame, frame], ignore_index=True))
        for each in fields(alone):
            apart = np.concatenate([getattr(x, each.name) for x in (self.training, alone)])
            if (np.abs(getattr(together, each.name) - apart) > 1e-9 * np.abs(apart).max(0)).any():
                return False
        return True


def _is_far(values: Floats, limit: float) -> bool:
    spread = values.std(axis=0)
    return bool(((np.abs(values.mean(axis=0)) > limit * spread) & (spread > 0)).any())


def _labels(factors: Sequence[Factor], order: Sequence[Hashable]) -> dict[Factor, str]:
    """Name the factors, with backticks around a column that would read as another parameter."""
    taken = set(_display.threshold_names(order))
    taken |= {factor.text for factor in factors if not factor.is_column}
    stems = [*taken, "scale", "nominal", "sd", *(factor.text for factor in factors)]
    starts = tuple(stem + sign for stem in stems for sign in ":[")
    labels: dict[Factor, str] = {}
    for factor in factors:
        is_ambiguous = factor.text in taken or factor.text.startswith(starts)
        labels.setdefault(factor, factor.source if is_ambiguous else factor.text)
    return labels
