"""Fit the model without random effects, in well-conditioned coordinates."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import block_diag

from ordinalstats._inputs import Cases, preview
from ordinalstats._typing import Array, Floats, Mask
from ordinalstats.design._api import cohort_design
from ordinalstats.errors import DegenerateDataError
from ordinalstats.fitting.engine._basis import Basis, whiten
from ordinalstats.fitting.engine._likelihood import LinkLikelihood, Maximum
from ordinalstats.fitting.engine._links import LINKS, Link
from ordinalstats.fitting.engine._predictors import Predictors

FLAT = 1e7  # The variance, for one case, of a standardised parameter that the data do not bound.


@dataclass(frozen=True, kw_only=True, eq=False)
class LinkFit:
    """A maximum, in the coordinates of the bases, from which `to_raw` leads to the parameters."""

    cases: Cases
    predictors: Predictors  # As given.
    basis: Basis  # Of the nominal and the location columns, side by side.
    scale_basis: Basis
    to_raw: Floats
    likelihood: LinkLikelihood  # Its weights are shares of the total.
    maximum: Maximum
    plain_root: Floats  # The inverse root without random effects, which shows what is flat.
    max_iter: int
    loglik: float
    separating: Mask  # The coefficients that run off to infinity,
    is_flat: Mask  # and all parameters that the data then do not bound.

    @property
    def link(self) -> Link:
        """Return the latent law."""
        return self.likelihood.link

    @property
    def converged(self) -> bool:
        """Tell whether the search ended, at a maximum or where no more is to be gained."""
        return self.maximum.converged

    @property
    def is_sampled(self) -> bool:
        """Tell whether sampling weights, clusters or strata make the likelihood a working one."""
        return not self.cases.is_simple

    @property
    def design_degrees(self) -> float:
        """Return the standard method's degrees of freedom, which are infinite for plain cases."""
        return cohort_design(self.cases).design_degrees

    @cached_property
    def parameters(self) -> Floats:
        """Return the estimates on the predictors' own scale; 0 for a column that was left out."""
        return self.to_raw @ self.maximum.parameters

    @cached_property
    def is_estimated(self) -> Mask:
        """Mark the parameters whose columns were kept."""
        nominal, location = np.split(self.basis.kept, [self.predictors.nominal.shape[1]])
        cuts = np.tile(np.r_[True, nominal], self.likelihood.n_cuts)
        return np.r_[cuts, location, self.scale_basis.kept]

    @cached_property
    def weights(self) -> Floats:
        """Return each row's weight, which adds up to the number of cases."""
        return case_weights(self.cases)

    @cached_property
    def counts(self) -> Floats:
        """Return the cases in each row."""
        return np.ones(len(self.predictors)) if self.cases.counts is None else self.cases.counts

    @cached_property
    def is_crossed(self) -> Mask:
        """Mark the rows whose thresholds are out of order, so that a probability is negative."""
        if not self.predictors.nominal.shape[1]:
            return np.zeros(len(self.predictors), bool)
        return np.asarray((np.diff(self.predictors.latent(self.parameters)[0]) < 0).any(axis=1))

    @cached_property
    def is_identified(self) -> bool:
        """Tell whether the scale effects change the probabilities as no other parameters can."""
        whitened, likelihood = self.likelihood.predictors, self.likelihood
        if not whitened.scale.size:
            return True
        scale = whitened.scale - (not whitened.offset.any()) * whitened.scale.mean(axis=0)
        # It is a property of the columns, so any parameters that are not special will show it.
        generic = np.cos(np.arange(likelihood.size) ** 2 + 1.0) * (
            np.arange(likelihood.size) < likelihood.slopes.stop
        )
        thresholds, location, _ = whitened.latent(generic)
        products, one = np.zeros((likelihood.size,) * 2), np.ones(len(location))
        for cut, own in zip(likelihood.cuts, thresholds.T, strict=True):
            columns = np.column_stack(
                [one, whitened.nominal, whitened.location, scale * (own - location)[:, None]]
            )
            places = np.r_[cut, likelihood.slopes.start : likelihood.size]
            products[np.ix_(places, places)] += columns.T @ columns
        lengths = np.sqrt(np.diag(products))
        return bool(np.linalg.eigvalsh(products / np.outer(lengths, lengths))[0] > 1e-11)

    @property
    def is_sound(self) -> bool:
        """Tell whether this fit's likelihood can be set against another's."""
        return self.converged and self.is_identified and not self.is_crossed.any()

    def row_scores(self, directions: Floats) -> Floats:
        """Return the derivative of each row's log-likelihood along some columns of directions."""
        likelihood, ends = self.likelihood, self.likelihood.ends(self.maximum.parameters)
        gradients = likelihood.row_gradients(ends, *self.link.interval(ends.lower, ends.upper)[1:])
        scores = np.empty((len(gradients), *directions.shape[1:]))
        scores[likelihood.rows] = gradients @ directions
        return scores

    def refit(self, predictors: Predictors) -> "LinkFit":
        """Fit other predictors to the same cases, in the same way."""
        return fit_link(self.link, predictors, self.cases, self.max_iter)


def case_weights(cases: Cases) -> Floats:
    """Return counts times sampling weights, with the latter scaled to mean 1."""
    counts = np.ones(len(cases.codes)) if cases.counts is None else cases.counts
    if cases.sample_weight is None:
        return counts
    weights = cases.sample_weight / cases.sample_weight.max()
    return counts * weights / np.average(weights, weights=counts)


def fit_link(
    link: Link,
    predictors: Predictors,
    cases: Cases,
    max_iter: int = 200,
    ridge: Floats | None = None,
) -> LinkFit:
    """Maximise the mean log-likelihood, less |ridge b|² / 2 for a model of location effects b."""
    weights = case_weights(cases)
    total, n_nominal = weights.sum(), predictors.nominal.shape[1]
    shares = weights / total
    if (totals := np.bincount(cases.codes, shares)).min() < 1e-10:
        raise DegenerateDataError(
            f"The class {preview([cases.order[totals.argmin()]])} has less than 1e-10 of the "
            "total weight, too little to place its thresholds."
        )
    basis, scale_basis = whiten(predictors.both, shares, ridge), whiten(predictors.scale, shares)
    n_kept = int(basis.kept[:n_nominal].sum())
    nominal, location = np.split(basis.values, [n_kept], axis=1)
    # The scale has no intercept that could take up its centre.
    scale = predictors.scale @ scale_basis.to_coef
    whitened = replace(predictors, nominal=nominal, location=location, scale=scale)
    root = np.empty((0, location.shape[1])) if ridge is None else ridge @ basis.to_coef
    likelihood = LinkLikelihood(link, whitened, cases.codes, shares, root.T @ root)
    start = start_values(link, whitened, totals, shares)
    maximum = likelihood.maximize(_from_some_rows(likelihood, cases, start), max_iter)
    if maximum.value == -np.inf:  # That start was impossible for one of the other rows.
        maximum = likelihood.maximize(start, max_iter)

    to_raw = _to_raw(basis, scale_basis, n_nominal, likelihood.n_cuts)
    of_nominal, of_location = np.split(basis.deviations, [n_nominal])
    deviations = np.r_[np.tile(np.r_[0, of_nominal], len(totals) - 1), of_location]
    deviations = np.r_[deviations, scale_basis.deviations]
    separating = is_flat = np.zeros(len(to_raw), bool)
    can_separate = ridge is None and likelihood.size > likelihood.n_cuts
    if maximum.diverging_step is not None and can_separate:
        moves = np.abs(deviations * (to_raw @ maximum.diverging_step))
        separating = (moves >= 1e-3 * moves.max()) & (moves > 0)
        to_standard = to_raw * np.where(deviations, deviations, 1)[:, None]
        is_flat = separating | (((to_standard @ maximum.inverse_root) ** 2).sum(axis=1) > FLAT)
    elif np.isinf(link.variance) and not maximum.converged and ridge is None:
        # Cauchy's tails are too heavy for the search to end. Any link finds the same separation.
        logistic = fit_link(LINKS["logit"], predictors, cases, max_iter)
        separating, is_flat = logistic.separating, logistic.is_flat
    penalty = np.sum((root @ maximum.parameters[likelihood.slopes]) ** 2) / 2
    return LinkFit(
        cases=cases,
        predictors=predictors,
        basis=basis,
        scale_basis=scale_basis,
        to_raw=to_raw,
        likelihood=likelihood,
        maximum=maximum,
        plain_root=maximum.inverse_root,
        max_iter=max_iter,
        loglik=float(total * (maximum.value + penalty)),
        separating=separating,
        is_flat=is_flat,
    )


def start_values(link: Link, whitened: Predictors, totals: Array, shares: Floats) -> Floats:
    """Return the model without effects, undoing as much of the offset as the columns can."""
    cuts = np.zeros((len(totals) - 1, 1 + whitened.nominal.shape[1]))
    slopes = np.zeros(whitened.location.shape[1])
    spread = np.exp(shares @ whitened.scale_offset)
    cuts[:, 0] = spread * link.quantile(totals.cumsum()[:-1])
    if whitened.offset.any():
        weighted = shares * whitened.offset
        cuts += np.r_[weighted.sum(), weighted @ whitened.nominal]
        slopes = -weighted @ whitened.location
    return np.r_[cuts.ravel(), slopes, np.zeros(whitened.scale.shape[1])]


def _from_some_rows(likelihood: LinkLikelihood, cases: Cases, start: Floats) -> Floats:
    """Improve the start of a large fit by fitting evenly spaced rows, unless those are too few."""
    codes = cases.codes[likelihood.rows]
    rows = np.arange(0, len(codes), 16)
    sizes = np.bincount(codes[rows], minlength=len(cases.order))
    if len(rows) < 100 * likelihood.size + 1000 or sizes.min() < 20 or np.ptp(likelihood.weights):
        return start
    predictors, shares = likelihood.predictors.take(rows), np.full(len(rows), 1 / len(rows))
    part = LinkLikelihood(likelihood.link, predictors, codes[rows], shares, likelihood.penalty)
    found = part.maximize(start, 12)
    is_sound = found.converged and np.abs(found.inverse_root).max() < 30
    return found.parameters if is_sound else start


def _to_raw(basis: Basis, scale_basis: Basis, n_nominal: int, n_cuts: int) -> Floats:
    """Return the matrix from the coordinates of the bases to the predictors' own."""
    n_kept = int(basis.kept[:n_nominal].sum())
    # The coefficients of the constant and of the nominal columns, in each whitened column.
    in_cut = np.vstack([-basis.center @ basis.to_coef, basis.to_coef[:n_nominal]])
    own = np.column_stack([np.eye(len(in_cut))[0], in_cut[:, :n_kept]])
    slopes = basis.to_coef[n_nominal:, n_kept:]
    to_raw = block_diag(*[own] * n_cuts, slopes, scale_basis.to_coef)
    start = n_cuts * own.shape[1]
    to_raw[: n_cuts * len(own), start : start + slopes.shape[1]] = np.tile(
        -in_cut[:, n_kept:], (n_cuts, 1)
    )
    return to_raw
