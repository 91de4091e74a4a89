"""One right-hand side as columns of numbers."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import product
from math import prod
from typing import Any, NamedTuple, Self, TypeAlias

import formulaic
import numpy as np
import pandas as pd

from ordinalstats._typing import Array, Floats, Indices
from ordinalstats.errors import InputError
from ordinalstats.fitting.terms._expression import Factor
from ordinalstats.fitting.terms._factors import LearntFactor
from ordinalstats.fitting.terms._formula import Formula, Product
from ordinalstats.fitting.terms._levels import MAX_COLUMNS

# The products of some factors' columns. With each factor is whether it has lost its redundant one.
Block: TypeAlias = list[tuple[LearntFactor, bool]]


class ModelColumn(NamedTuple):
    """One column of a model's matrix."""

    name: str
    term: Product
    in_words: str  # With a level written as "arm (drug vs placebo)".
    levels: tuple[Hashable | None, ...]  # That of each factor which is set against a reference.
    spline: str = ""  # If it is part of a spline's basis, a short name of the whole term.

    @property
    def variables(self) -> set[str]:
        """Return the names in the data from which it is made."""
        return {name for factor in self.term for name in factor.columns}

    @property
    def is_plain(self) -> bool:
        """Tell whether this column comes from one column of the data as it stands."""
        return len(self.term) == 1 and self.term[0].is_column


@dataclass(frozen=True, eq=False)
class Terms:
    """A right-hand side with what it learnt from the training rows, such as levels and knots."""

    factors: Mapping[Factor, LearntFactor]
    blocks: Mapping[Product, list[Block]]

    @classmethod
    def learn(
        cls,
        formula: Formula,
        labels: Mapping[Factor, str],
        frame: pd.DataFrame,
        counts: Floats | None,
        context: Mapping[str, Any],
        elsewhere: Sequence[Product] = (),
    ) -> tuple[Self, Floats, Floats]:
        """Return the terms, with the training rows' matrix and offset.

        Terms that are ``elsewhere`` in the model decide how the others are coded, and no more.
        """
        moved = set(map(frozenset, elsewhere))
        written = set(map(frozenset, formula.terms))
        terms = [*formula.terms, *(term for term in elsewhere if frozenset(term) not in written)]
        factors, values = {}, {}
        for f in Formula(tuple(terms)).factors:
            factors[f], values[f] = LearntFactor.learn(f, labels[f], frame, counts, context)
            if f.is_offset and (factors[f].levels or factors[f].width != 1):
                raise InputError(f"An offset must be one number a row; not {f.text}.")
        for group, refusal in formula.need_levels:
            used = [f for f in group if f in factors]
            if not any(factors[f].levels or np.isin(values[f], [0, 1]).all() for f in used):
                raise InputError(refusal)
        blocks = _blocks([term for term in terms if not term[0].is_offset], factors)
        self = cls(factors, {t: own for t, own in blocks.items() if frozenset(t) not in moved})
        return self, *self._matrix(values, len(frame))

    def apply(self, frame: pd.DataFrame) -> tuple[Floats, Floats]:
        """Return the matrix and the offset of new rows."""
        return self._matrix({f: own.values(frame) for f, own in self.factors.items()}, len(frame))

    @cached_property
    def columns(self) -> list[ModelColumn]:
        """Describe each column of the matrix."""
        return [
            column
            for term, blocks in self.blocks.items()
            for block in blocks
            for column in _describe(term, block)
        ]

    @property
    def names(self) -> list[str]:
        """Return the names of the matrix's columns."""
        return [column.name for column in self.columns]

    @property
    def places(self) -> dict[Product, Indices]:
        """Return the columns that each term has."""
        found: dict[Product, list[int]] = {term: [] for term in self.blocks}
        for j, column in enumerate(self.columns):
            found[column.term].append(j)
        return {term: np.array(places, np.intp) for term, places in found.items()}

    @property
    def reference_levels(self) -> dict[str, Hashable]:
        """Return the level that each treatment-coded factor's others are set against."""
        blocks = [block for own in self.blocks.values() for block in own]
        reduced = dict.fromkeys(f for block in blocks for f, is_reduced in block if is_reduced)
        return {f.label: f.reference for f in reduced if f.reference is not None}

    def name_of(self, term: Product) -> str:
        """Return the name of a whole term."""
        return ":".join(self.factors[factor].label for factor in term)

    def straightened(self, frame: pd.DataFrame) -> Floats | None:
        """Return the matrix with straight lines for its splines, if those hold such lines."""
        values: dict[Factor, Any] = {
            f: own.straightened(frame) if own.is_spline else own.values(frame)
            for f, own in self.factors.items()
        }
        has_lines = all(each is not None for each in values.values())
        return self._matrix(values, len(frame))[0] if has_lines else None

    def _matrix(self, values: Mapping[Factor, Array], n_rows: int) -> tuple[Floats, Floats]:
        def times(first: Floats, second: Floats) -> Floats:
            return (second[:, None] * first).reshape(-1, n_rows)

        matrix, start = np.empty((len(self.columns), n_rows)), 0
        for block in (block for own in self.blocks.values() for block in own):
            parts = [f.columns(values[f.factor], is_reduced=reduced) for f, reduced in block]
            with np.errstate(over="ignore", invalid="ignore"):
                columns = reduce(times, parts)
            if not np.isfinite(columns).all():
                raise InputError(f"The term {self.names[start]} overflows. Rescale its columns.")
            matrix[start : (start := start + len(columns))] = columns
        offsets = [values[factor][:, 0] for factor in self.factors if factor.is_offset]
        return matrix.T, sum(offsets, np.zeros(n_rows))


def _blocks(
    terms: Sequence[Product], factors: Mapping[Factor, LearntFactor]
) -> dict[Product, list[Block]]:
    """Decide which factors lose a column in each term, and refuse too many before making any."""
    widths = {term: prod(factors[f].width for f in term) for term in terms}
    found = {term: [[(factors[f], False) for f in term]] for term in terms}
    if max(widths.values(), default=0) <= MAX_COLUMNS + 1 and any(
        own.spans_intercept for own in factors.values()
    ):
        # formulaic's rule needs no more than which factors have levels, so two rows will do.
        aliases = {f: f"f{j}" for j, f in enumerate(factors)}
        learnt = dict(zip(aliases.values(), factors.values(), strict=True))
        two_rows = {
            alias: pd.Categorical([0, 1]) if own.spans_intercept else [0, 1]
            for alias, own in learnt.items()
        }
        terms = sorted(terms, key=len)
        formula = formulaic.Formula(["1", *(":".join(map(aliases.get, t)) for t in terms)])  # type: ignore[arg-type]
        made = formula.get_model_matrix(pd.DataFrame(two_rows), output="numpy")
        found = {
            term: [[(learnt[x.factor.expr], x.reduced) for x in part.factors] for part in row[1]]
            for term, row in zip(terms, made.model_spec.structure[1:], strict=True)
        }
    widths = {
        term: sum(prod(f.width - is_reduced for f, is_reduced in block) for block in blocks)
        for term, blocks in found.items()
    }
    if sum(widths.values()) > MAX_COLUMNS:
        widest = max(widths, key=widths.__getitem__)
        raise InputError(
            f"The model has about {sum(widths.values())} columns, and the limit is {MAX_COLUMNS}. "
            f"The term {':'.join(f.text for f in widest)} makes {widths[widest]} of them. Merge "
            "levels, or leave out interactions."
        )
    return found


def _describe(term: Product, block: Block) -> list[ModelColumn]:
    by_factor = []
    for learnt, is_reduced in block:
        names, levels = learnt.coding(is_reduced=is_reduced)
        words = names
        if levels[0] is not None:
            subject, reference = learnt.subject, learnt.reference
            words = [f"{subject} ({level} vs {reference})" for level in levels]
        by_factor.append(list(zip(names, words, levels, strict=True)))
    columns, spline = [], ""
    if any(learnt.is_spline for learnt, _ in block):
        short = {
            x.factor: f"{x.factor.spline}({', '.join(x.factor.columns)})"
            if x.is_spline
            else x.subject
            for x, _ in block
        }
        spline = ":".join(short[factor] for factor in term if factor in short)
    for parts in product(*reversed(by_factor)):  # The first factor varies fastest.
        names, words, levels = zip(*reversed(parts), strict=True)  # type: ignore[assignment]
        columns.append(ModelColumn(":".join(names), term, ":".join(words), tuple(levels), spline))
    return columns
