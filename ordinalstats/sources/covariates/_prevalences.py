"""The prevalences of the classes at given covariates: a multinomial logistic regression."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from ordinalstats._typing import Floats
from ordinalstats.design._api import FittedModels, Influence
from ordinalstats.errors import DegenerateDataError
from ordinalstats.fitting._api import Basis, Encoder
from ordinalstats.sources._multinomial import Multinomial, MultinomialFit
from ordinalstats.sources.covariates._model import Model


@dataclass(frozen=True, eq=False)
class Prevalences:
    """The classes on the terms of the marker's mean."""

    basis: Basis
    fit: MultinomialFit

    @classmethod
    def of(cls, encoder: Encoder, memberships: Floats, design: FittedModels) -> Self:
        """Fit each row's weights in the classes."""
        basis = encoder.basis("location", design.row_shares)
        model, totals = _model(basis.with_intercept(encoder.training.location), memberships)
        fit = MultinomialFit.of(model, design, totals)
        if fit.separated.any():
            raise DegenerateDataError(
                "The covariates rule out some class perfectly, so its prevalence at given "
                "covariates cannot be estimated. Use fewer terms, or questions that need no "
                "prevalences, such as the surface and its operating_point."
            )
        return cls(basis, fit)

    def at(self, row: Floats, resample: Model | None = None) -> Floats:
        """Return the prevalences at one row of terms, in the sample or in a resample."""
        coefficients = self.fit.coefficients
        if resample:
            model, totals = _model(self.fit.model.terms, resample.memberships)
            coefficients = model.fit((resample.shares * totals)[None], coefficients)[0]
        return special.softmax(np.append(0, coefficients @ self.basis.with_intercept(row)))

    def influence(self, row: Floats, by_size: Floats) -> tuple[Influence, Floats]:
        """Return the influence on a function of their logarithms, and its slope by each weight."""
        gradient = np.outer(by_size[1:], self.basis.with_intercept(row))
        by_class = np.pad(self.fit.steps.by_residual(gradient), ((1, 0), (0, 0)))
        by_weight = by_class - (by_class * self.fit.probabilities).sum(axis=0)
        return self.fit.steps.influence(gradient), by_weight


def _model(terms: Floats, memberships: Floats) -> tuple[Multinomial, Floats]:
    totals = memberships.sum(axis=0)
    return Multinomial(terms, memberships / np.where(totals > 0, totals, 1)), totals
