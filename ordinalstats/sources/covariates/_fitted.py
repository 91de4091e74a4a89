"""A marker's model on covariates, with what the uncertainty of its estimates needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ordinalstats._inputs import Sample, as_finite
from ordinalstats._notes import Note
from ordinalstats._typing import Floats, Indices
from ordinalstats.design._api import (
    Design,
    Draw,
    FittedModels,
    Influence,
    design_of,
    total_influence,
)
from ordinalstats.errors import DegenerateDataError, DegenerateDataWarning
from ordinalstats.fitting._api import Encoder
from ordinalstats.sources.corrected._api import Correction, diagnose_correction
from ordinalstats.sources.covariates._laws import Groups, ResidualLaws, Residuals
from ordinalstats.sources.covariates._model import Model, ModelSteps
from ordinalstats.sources.covariates._prevalences import Prevalences
from ordinalstats.sources.covariates._regression import ClassRegression, NoMaximumError, Pair
from ordinalstats.sources.covariates._terms import ClassTerms
from ordinalstats.sources.normal._api import COARSE, FINE, NormalLaws, Transform

# Beyond this many in a class, the adjusted VUS and resamples merge neighbouring residuals.
MOST_RESIDUALS = 2000
_NO_RESAMPLES = "The model has too many terms to be fitted to resamples."
_NEGATIVE_WEIGHTS = (
    "The negative weights of the doubly robust method leave some class without a regression of "
    'the marker. Use fewer terms, or unverified={"method": "weighting"}.'
)
_ONE_CLUSTER = Note(
    "no_standard_error",
    "There is no standard error: in some class one cluster alone settles a term, as when the "
    "clusters are the levels of a covariate.",
    DegenerateDataWarning,
    python="Merge levels, or take the column either as a covariate or as the cluster.",
)


@dataclass(frozen=True, kw_only=True, eq=False)
class MarkerModel:
    """The regressions of all classes. With a correction, each row has a weight in every class."""

    sample: Sample
    terms: ClassTerms
    model: Model
    is_normal: bool
    correction: Correction | None
    design: FittedModels
    by_class: Design  # Of the cases whose class is known.
    obstacle: Note | None

    @classmethod
    def of(
        cls,
        sample: Sample,
        encoder: Encoder,
        given: Sequence[str],
        correction: Correction | None,
        *,
        transform: Transform,
        is_power_estimated: bool,
        is_normal: bool,
    ) -> Self:
        """Fit a sample of measurements."""
        cases = sample.cases
        design, is_own = FittedModels.of(cases), cases.codes == np.arange(len(cases.order))[:, None]
        if correction:
            by_class, obstacle = correction.verified_design, diagnose_correction(correction)[0]
            memberships, sizes = correction.weights, list(map(correction.effective_size, is_own))
        else:
            by_class, memberships = design_of(cases), is_own.astype(float)
            sizes = list(map(design.effective_size, design.row_shares * is_own))
            obstacle = by_class.obstacle(cases.order)
        terms = ClassTerms.learn(encoder, given, cases, design.row_shares)
        fitted = cls(
            sample=sample,
            terms=terms,
            model=_fit_model(sample.keys, terms, memberships, transform, is_power_estimated),
            is_normal=is_normal,
            correction=correction,
            design=design.with_sizes(np.array(sizes)),
            by_class=by_class,
            obstacle=obstacle,
        )
        fitted._require_enough_cases()
        return fitted

    def within(self, rows: Indices) -> Self:
        """Fit all the models to some of the rows."""
        return self.of(
            self.sample.take(rows),
            self.terms.encoder.take(rows),
            self.terms.given,
            self.correction and self.correction.within(rows),
            transform=self.model.transform,
            is_power_estimated=self.model.is_power_estimated,
            is_normal=self.is_normal,
        )

    @cached_property
    def steps(self) -> ModelSteps:
        """Return the rows' influences on the model."""
        return ModelSteps.of(self.model, self.design)

    @cached_property
    def prevalences(self) -> Prevalences:
        """Return the model of the classes on the covariates, which few questions need."""
        return Prevalences.of(self.terms.encoder, self.model.memberships, self.design)

    @cached_property
    def residuals(self) -> Residuals:
        """Return all the residuals of the sample."""
        return Residuals(self.model, self.by_class.effective_cases)

    @cached_property
    def merged_residuals(self) -> Residuals:
        """Return the residuals, with at most `MOST_RESIDUALS` in a class."""
        return replace(self.residuals, most_levels=MOST_RESIDUALS)

    @property
    def resampling(self) -> Design:
        """Return the design that draws resamples: within classes, if all are known."""
        return self.design.cohort if self.correction else self.by_class

    def laws(
        self, residuals: Residuals, parameters: Floats, shares: Floats, cuts: Floats | None = None
    ) -> NormalLaws | ResidualLaws:
        """Return the distributions with these means and spreads, for the sample or a resample."""
        model = residuals.model
        if not self.is_normal:
            return ResidualLaws(
                residuals=residuals,
                classes=range(len(shares)),
                parameters=parameters,
                shares=shares,
                is_cut=cuts is not None,
            )
        return NormalLaws(
            parameters=parameters + np.array([[model.origin], [0]]),
            shares=shares,
            transform=model.transform,
            cuts=cuts,
            fineness=FINE if model is self.model else COARSE,
        )

    def typical_laws(self, parameters: Floats, shares: Floats) -> ResidualLaws:
        """Return the laws of the residuals, at the mean of some rows' parameters."""
        typical, n_classes = np.tensordot(shares, parameters, 1), parameters.shape[-1]
        return ResidualLaws(
            residuals=self.merged_residuals,
            classes=range(n_classes),
            parameters=typical,
            shares=np.ones(n_classes),
        )

    def refitted(self, draw: Draw) -> list[Residuals]:
        """Return the model of each resample. One that cannot be fitted is drawn again."""
        if not self.correction:
            return draw.each_fit(self._refit, _NO_RESAMPLES)
        found: list[Residuals] = []
        size = len(draw.counts[0])
        for _ in range(100):
            found += filter(None, map(self._refit, *self.correction.resampled(draw)))
            if len(found) == size:
                return found
            draw = draw.design.draw(size - len(found), draw.rng)
        raise DegenerateDataError(_NO_RESAMPLES)

    def influence(
        self,
        terms: Sequence[Pair],
        by_parameters: Floats,
        by_power: float = 0.0,
        by_residual: Mapping[int, tuple[Groups, Floats]] | None = None,
    ) -> Influence:
        """Return the influence on a function of the laws at some rows.

        It has derivatives by each row's means and spreads, in shape (K, 2, m), and for some classes
        by the mass on each group of their residuals.
        """
        parts = self.steps.influence(self._gradients(terms, by_parameters), by_power)
        for k, (groups, slopes) in (by_residual or {}).items():
            if np.ptp(slopes) > 1e-14 * np.abs(slopes).max():  # Else rounding makes a variance.
                fit, (own, shares) = self.model.classes[k], np.zeros((2, parts.shape[-1]))
                shares[fit.rows] = fit.shares
                own[fit.rows] = (slopes - groups.shares @ slopes)[groups.of_rows]
                parts[k] += self.design.of_means((own * shares / self.model.shares)[None], shares)
        weights = self.model.memberships
        by_weight = np.divide(parts[:, 0], weights, np.zeros(weights.shape), where=weights != 0)
        return self.with_correction(list(parts.sum(axis=0)), by_weight)

    def with_correction(self, influence: Influence, by_weight: Floats) -> Influence:
        """Add what passes through the class weights, as the stacked estimating equations do."""
        indirect = self.correction.through_models(by_weight) if self.correction else []
        return total_influence(influence, *indirect)

    def obstacle_at(self, terms: Sequence[Pair], by_parameters: Floats) -> Note | None:
        """Give the reason why such a function has no standard error, if there is one."""
        is_unknown = self.steps.is_unknown(self._gradients(terms, by_parameters))
        return self.obstacle or (_ONE_CLUSTER if is_unknown else None)

    @property
    def _has_weighted_spread(self) -> bool:
        has_terms = len(self.model.own_terms[0].spread) > 1
        return has_terms and bool(self.correction and self.correction.n_unverified)

    def _gradients(self, terms: Sequence[Pair], by_parameters: Floats) -> list[Pair]:
        """Carry derivatives by the rows' parameters to each class's coefficients."""
        gradients = []
        for fit, (by_mean, by_spread), own in zip(
            self.model.classes, by_parameters, terms, strict=True
        ):
            spreads = fit.parameters(own)[1]
            mean, spread = own.mean @ by_mean, own.spread @ (by_spread * spreads)
            if not self.is_normal:  # What a coefficient adds to the fit, the residuals lose.
                mean -= by_mean @ spreads * fit.terms.mean[:, fit.rows] @ (fit.shares / fit.spreads)
                spread -= by_spread @ spreads * fit.terms.spread[:, fit.rows] @ fit.shares
            if self._has_weighted_spread:
                solved = np.linalg.solve(fit.information_ratio.T, np.append(mean, spread))
                mean, spread = np.split(solved, [len(mean)])
            gradients.append(Pair(mean, spread))
        return gradients

    def _refit(self, weights: Floats, memberships: Floats | None = None) -> Residuals | None:
        memberships = self.model.memberships if memberships is None else memberships
        if (memberships @ weights).min() <= 0:
            return None
        try:
            model = self.model.refit(weights / weights.sum(), memberships)
        except NoMaximumError:
            return None
        return replace(self.merged_residuals, model=model)

    def _require_enough_cases(self) -> None:
        """Refuse a class whose fit passes through some case, or for a normal law through all."""
        cases = self.sample.cases
        are_units_cases = cases.clusters is None and cases.replicates is None
        for label, own, steps in zip(
            cases.order, self.model.classes, self.steps.steps, strict=True
        ):
            if are_units_cases and any(each.settled.size for each in steps):
                raise DegenerateDataError(
                    f"In class {label!r} one case alone settles a term, as when it is the one case "
                    "of its class at some level. Merge such levels, or use fewer terms."
                )
            if self.is_normal and not own.residuals.any():
                raise DegenerateDataError(
                    f"In class {label!r} the terms give the marker exactly, so no normal "
                    'distribution fits. Use method="residual".'
                )
            if any(each.root.shape[1] < len(each.root) for each in steps) and self.correction:
                raise DegenerateDataError(_NEGATIVE_WEIGHTS)


def _fit_model(
    keys: Floats, terms: ClassTerms, memberships: Floats, transform: Transform, is_estimated: bool
) -> Model:
    with np.errstate(over="ignore"):
        values = as_finite("The transformed y_score", transform.to_normal(keys))
    origin, shares = 0.0 if is_estimated else float(np.median(values)), terms.shares
    try:
        if (memberships @ shares).min() <= 0:
            raise NoMaximumError
        classes = [
            ClassRegression.fit(np.flatnonzero(weights), own, values - origin, shares * weights)
            for weights, own in zip(memberships, terms.of_sample(), strict=True)
        ]
        model = Model(keys, shares, memberships, transform, origin, is_estimated, classes)
        return model.refit(shares, memberships) if is_estimated else model
    except NoMaximumError:
        if memberships.min() < 0:
            raise DegenerateDataError(_NEGATIVE_WEIGHTS) from None
        raise DegenerateDataError(
            "The standard deviation cannot be fitted: in some class it falls to 0 at cases that "
            "the mean fits exactly. Give spread= fewer terms, or merge levels."
        ) from None
