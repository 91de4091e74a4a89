"""The models whose comparison tests a whole term."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ordinalstats._typing import Floats, Indices
from ordinalstats.fitting.engine._fit import LinkFit
from ordinalstats.fitting.engine._predictors import PARTS, Part, Predictors


class Term(NamedTuple):
    """One term of one part of the model."""

    name: str
    part: Part
    factors: frozenset[Hashable]
    columns: Indices

    @property
    def title(self) -> str:
        """Return its name in a table of all parts' terms."""
        return self.name if self.part == "location" else f"{self.part}: {self.name}"

    def contains(self, other: "Term") -> bool:
        """Tell whether this term is an interaction of the other. Scale terms stand apart."""
        return self.factors > other.factors and (self.part == "scale") == (other.part == "scale")


def with_and_without(
    fit: LinkFit, terms: Sequence[Term], term: Term, simpler: Floats | None = None
) -> tuple[LinkFit, LinkFit]:
    """Return the fits of a test of type II, which lack the interactions that hold the term.

    In the smaller, the term is gone, or has its columns from a ``simpler`` matrix of its part.
    """
    holding = [other for other in terms if other.contains(term)]
    large = _without(fit, fit.predictors, holding) if holding else fit
    if simpler is None:
        return _without(fit, fit.predictors, [*holding, term]), large
    matrix = getattr(fit.predictors, term.part).copy()
    matrix[:, term.columns] = simpler[:, term.columns]
    return _without(fit, replace(fit.predictors, **{term.part: matrix}), holding), large


def columns_of(terms: Sequence[Term], part: Part) -> Indices:
    """Return the columns that these terms have in one part."""
    return np.array([j for term in terms if term.part == part for j in term.columns], np.intp)


def _without(fit: LinkFit, predictors: Predictors, terms: Sequence[Term]) -> LinkFit:
    for part in PARTS:
        predictors = predictors.without(part, columns_of(terms, part))
    return fit.refit(predictors)
