"""All the numbers that a prediction needs, which one fit, a pool of fits or a file may supply.

The *values* are the parameters in the order of `Predictors`, and then the lower triangle of each
grouping column's covariance matrix, row by row. A *gradient* has a number for each value.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple, Protocol, Self

import numpy as np
from scipy.linalg import block_diag

from ordinalstats._display import counted
from ordinalstats._inputs import preview
from ordinalstats._typing import Floats, Indices, Mask
from ordinalstats.errors import InputError
from ordinalstats.fitting._api import Errors, Link, LinkFit, MixedFit, Predictors, Span


class ValueErrors(Protocol):
    """The uncertainty of the values."""

    @property
    def root(self) -> Floats:
        """Return a root of their covariance, which holds in the directions that are known."""

    @property
    def unsettled(self) -> Sequence["FitErrors"]:
        """Return the fits behind it that have no standard error in some direction."""

    def of(self, gradients: Floats) -> tuple[Floats, Floats]:
        """Return the standard error along each gradient, or NaN, and its degrees of freedom."""


@dataclass(frozen=True, eq=False)
class FitErrors:
    """A fit's own errors, and the map from its coordinates to the values."""

    errors: Errors
    to_values: Floats

    @classmethod
    def of_fit(cls, fit: LinkFit, errors: Errors) -> Self:
        """Carry a fit's errors over to its values."""
        random = [fit.random.covariances(fit.entries)[1]] if isinstance(fit, MixedFit) else []
        return cls(errors, block_diag(fit.to_raw, *random))

    @property
    def root(self) -> Floats:
        """Return a root of the covariance."""
        return self.to_values[:, : len(self.errors.root)] @ self.errors.root

    @property
    def unsettled(self) -> list[Self]:
        """Return itself, if some direction is unknown."""
        return [self] if self.errors.unknown.size else []

    def is_unknown(self, gradients: Floats) -> Mask:
        """Mark the gradients along which there is no standard error."""
        if not self.unsettled:
            return np.zeros(len(gradients), bool)
        return self.errors.is_unknown(gradients @ self.to_values)

    def of(self, gradients: Floats) -> tuple[Floats, Floats]:
        """Return standard errors and their degrees of freedom."""
        return self.errors.of(gradients @ self.to_values)


class RandomPart(NamedTuple):
    """A grouping column, and the places of its slopes among the nominal and location columns."""

    name: Hashable
    slopes: Mapping[str, int]

    @property
    def triangle(self) -> tuple[Indices, Indices]:
        """Return the rows and columns of its values, in its covariance matrix."""
        return np.tril_indices(1 + len(self.slopes))

    def columns(self, predictors: Predictors) -> Floats:
        """Return what each row multiplies its group's effects by."""
        slopes = predictors.both[:, list(self.slopes.values())]
        return np.column_stack([np.ones(len(predictors)), slopes])


@dataclass(frozen=True, kw_only=True, eq=False)
class ClassLaw:
    """The law of the class, given a row's predictors."""

    link: Link
    values: Floats
    errors: ValueErrors
    has_scale: bool = False
    random: Sequence[RandomPart] = ()
    spans: Sequence[Span | None] = (None, None)  # Of the nominal and location columns; the scale's.
    unpenalised: Floats | None = None  # The values that the errors belong to, if they are others.

    @property
    def n_fixed(self) -> int:
        """Return the number of values before the covariances."""
        return len(self.values) - sum(len(part.triangle[0]) for part in self.random)

    @property
    def covariances(self) -> list[Floats]:
        """Return each grouping column's covariance matrix."""
        found, values = [], iter(self.values[self.n_fixed :])
        for part in self.random:
            found.append(matrix := np.zeros((1 + len(part.slopes),) * 2))
            for i, j in zip(*part.triangle, strict=True):
                matrix[i, j] = matrix[j, i] = next(values)
        return found

    def variance_gradients(self, predictors: Predictors) -> Floats:
        """Return what each covariance is multiplied by, in the variance of each row's effects."""
        found = [np.empty((len(predictors), 0))]
        for part in self.random:
            z, (i, j) = part.columns(predictors), part.triangle
            found.append(z[:, i] * z[:, j] * (1 + (i != j)))
        return np.hstack(found)

    def require_estimable(self, predictors: Predictors, labels: Sequence[object]) -> None:
        """Refuse rows whose prediction would depend on a column that had to be left out."""
        pairs = zip(self.spans, (predictors.both, predictors.scale), strict=True)
        unlike = np.zeros(len(labels), bool)
        for span, columns in pairs:
            unlike |= span.is_unlike(columns).any(axis=1) if span else False
        if unlike.any():
            rows = list(compress(labels, unlike))
            raise InputError(
                f"The model cannot predict for {counted(len(rows), 'row')}, {preview(rows, 5)}. "
                "They depend on a column that was constant or collinear in the training rows, as "
                "a combination of levels that no case had does."
            )


def values_of(fit: LinkFit) -> Floats:
    """Return a fit's values."""
    random = fit.random.covariances(fit.entries)[0] if isinstance(fit, MixedFit) else np.empty(0)
    return np.r_[fit.parameters, random]


def spans_of(fit: LinkFit) -> list[Span | None]:
    """Return the relations for which a fit left columns out."""
    bases = (fit.basis, fit.scale_basis)
    return [Span(x.center, x.to_coef, x.relations) if x.relations.size else None for x in bases]
