"""Wald intervals and tests, corrected for few cases, few groups and uneven weights."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.special import stdtr

from ordinalstats._display import agreeing
from ordinalstats._notes import Note
from ordinalstats._typing import Floats, Indices, Mask
from ordinalstats.estimates._api import critical_value, student_quantile
from ordinalstats.fitting.engine._fit import LinkFit
from ordinalstats.fitting.mixed._fit import MixedFit
from ordinalstats.fitting.uncertainty._errors import Errors, flat_directions
from ordinalstats.fitting.uncertainty._few_groups import few_group_errors
from ordinalstats.fitting.uncertainty._jackknife import Expansion, jackknife

_FEW_CASES_PER_PARAMETER = 10
_LARGE_BIAS = 0.5  # In standard errors.
_SATTERTHWAITE = "Student's t on Satterthwaite's df"

_SMALL_SAMPLE = Note(
    "small_sample",
    "The data are thin for a model of this size or strength, so the estimates tend to be too "
    "large and the standard errors too small. The intervals and p-values allow for both.",
)
_UNCORRECTED = Note(
    "small_sample",
    "The data are thin for a model of this size or strength, so the estimates tend to be too "
    "large and the standard errors too small. The standard intervals allow for neither.",
)


@dataclass(frozen=True, kw_only=True, eq=False)
class WaldInference:
    """What the intervals and tests rest on."""

    estimates: Floats
    errors: Floats
    is_threshold: Mask
    degrees_of_freedom: Any = np.inf  # One for all, or one for each.
    bias: Floats | float = 0.0
    source: str = "observed information"  # Of the errors.
    description: str = "Wald"
    note: Note | None = None
    shrunk: Floats | None = None  # The estimates under a penalty, which all the rest ignores.

    @property
    def values(self) -> Floats:
        """Return the estimates that are reported."""
        return self.estimates if self.shrunk is None else self.shrunk

    def limits(self, confidence_level: float) -> tuple[Floats, Floats]:
        """Return limits that span the interval as it is and with the bias taken out."""
        quantile = student_quantile(critical_value(confidence_level), self.degrees_of_freedom)
        low, high = (self.estimates + sign * quantile * self.errors for sign in (-1, 1))
        low, high = np.minimum(low, self._debiased(low)), np.maximum(high, self._debiased(high))
        return np.minimum(low, self.values), np.maximum(high, self.values)

    @property
    def statistics(self) -> Floats:
        """Return each estimate over its error; for a threshold, without a bias away from 0."""
        signs = np.sign(self.estimates)
        outward = np.maximum(self.bias * signs, 0) * self.is_threshold
        return signs * np.maximum(np.abs(self.estimates) - outward, 0) / self.errors

    @property
    def pvalues(self) -> Floats:
        """Return two-sided p-values against 0, which agree with the limits."""
        return 2 * stdtr(self.degrees_of_freedom, -np.abs(self.statistics))

    def columns(self, confidence_level: float) -> dict[str, Floats]:
        """Return a table in which the tests and limits follow from the other columns."""
        low, high = self.limits(confidence_level)
        unpenalised = np.where(np.isnan(self.errors), np.nan, self.estimates)
        return {
            "estimate": self.values,
            **({} if self.shrunk is None else {"unpenalised": unpenalised}),
            "standard_error": self.errors,
            "z": self.statistics,
            "pvalue": self.pvalues,
            "low": low,
            "high": high,
            "df": np.where(np.isnan(self.errors), np.nan, self.degrees_of_freedom),
            "bias": self.bias + np.zeros(len(low)),
        }

    @property
    def is_plain(self) -> bool:
        """Tell whether p-values are those of estimate / standard error under the normal law."""
        return self.note is None and bool(np.all(np.isinf(self.degrees_of_freedom)))

    def take(self, rows: Indices) -> Self:
        """Keep some of the parameters, in the given order."""
        names = ("estimates", "errors", "is_threshold", "degrees_of_freedom", "bias")
        whole = {name: np.broadcast_to(getattr(self, name), len(self.errors)) for name in names}
        taken: dict[str, Any] = {name: values[rows] for name, values in whole.items()}
        return replace(self, **taken)

    def _debiased(self, limits: Floats) -> Floats:
        # A coefficient's bias is in proportion to it, so it is no reason to doubt its sign.
        inflation = np.maximum(self.bias / np.where(self.estimates, self.estimates, np.inf), 0)
        return np.where(self.is_threshold, limits - self.bias, limits / (1 + inflation))


def wald_inference(fit: LinkFit, covariance: Floats) -> tuple[WaldInference, Errors]:
    """Choose the corrections for an unpenalised fit, given its usual covariance."""
    n_cases, n_parameters, usual = fit.counts.sum(), fit.likelihood.size, np.diag(covariance) ** 0.5
    root, bias = fit.maximum.inverse_root / np.sqrt(fit.weights.sum()), np.zeros(len(usual))
    errors, note = Errors(root, flat_directions(fit)), None
    source, description = "observed information", "Wald"
    if n_cases <= n_parameters:
        errors, note = Errors(root, np.eye(n_parameters)), _too_few_cases(n_cases, n_parameters)
    elif isinstance(fit, MixedFit):
        if fit.converged and fit.entries.any():
            errors, description = few_group_errors(fit), _SATTERTHWAITE
            source += ", corrected for few groups"
    elif not np.isnan(usual).all():
        first_order = (
            bias if _is_ample(fit) else np.where(np.isnan(usual), 0, _first_order_bias(fit))
        )
        is_biased = (np.abs(first_order) > _LARGE_BIAS * usual).any()
        is_thin = is_biased or n_cases < _FEW_CASES_PER_PARAMETER * n_parameters
        if fit.is_sampled:
            errors, description = jackknife(Expansion.of(fit)), _SATTERTHWAITE
            source = "replicate weights" if fit.cases.replicates else "jackknife"
        elif is_thin:
            errors = replace(errors, root=root * np.sqrt(n_cases / (n_cases - n_parameters)))
            source += ", corrected for a small sample"
        if is_thin:
            bias, note = first_order, _SMALL_SAMPLE
            description += ", extended by the bias"
    # Which parameters separation leaves unbounded is known more finely than `errors` knows it.
    beyond_flat = errors.unknown[:, flat_directions(fit).shape[1] :]
    found, degrees = replace(errors, unknown=beyond_flat).of(fit.to_raw)
    is_threshold = np.zeros(len(usual), bool)
    fit.predictors.split(is_threshold)[0][:, 0] = True
    inference = WaldInference(
        estimates=fit.parameters,
        errors=np.where(np.isnan(usual), np.nan, found),
        is_threshold=is_threshold,
        degrees_of_freedom=np.where(np.isnan(usual), np.inf, degrees),
        bias=bias,
        source=source,
        description=description,
        note=note,
    )
    return inference, errors


def standard_inference(fit: LinkFit, default: WaldInference, covariance: Floats) -> WaldInference:
    """Return Wald's tests on the usual covariance, with the design-based t for a sandwich."""
    degrees = fit.design_degrees
    how = "design-based t on units less strata" if fit.is_sampled else "Wald z"
    return WaldInference(
        estimates=default.estimates,
        errors=np.where(np.isnan(default.errors), np.nan, np.sqrt(np.diag(covariance))),
        is_threshold=default.is_threshold,
        degrees_of_freedom=degrees,
        source="sandwich" if fit.is_sampled else "observed information",
        description=f"standard: {how}",
        note=_UNCORRECTED if default.note is _SMALL_SAMPLE else default.note,
    )


def _too_few_cases(n_cases: float, n_parameters: int) -> Note:
    return Note(
        "too_few_cases",
        f"There are no intervals or p-values: the model has {n_parameters} parameters, and the "
        f"rows add up to {n_cases:.6g} {agreeing(n_cases, 'case')[0]}.",
    )


def _is_ample(fit: LinkFit) -> bool:
    """Tell cheaply that the bias is small, as the root sum of squared leverages is."""
    likelihood, root = fit.likelihood, fit.maximum.inverse_root
    if fit.predictors.has_scale or fit.predictors.nominal.size:
        return False
    x, of_slopes = likelihood.predictors.location, root[likelihood.slopes]
    noise = of_slopes.T @ x.T
    variances = np.einsum("pn,pn->n", noise, noise)
    variances += (root[: likelihood.n_cuts] ** 2).sum(axis=1).max()
    squares = (likelihood.weights * variances) ** 2 / fit.counts[likelihood.rows]
    return bool(np.sqrt(squares.sum()) < _LARGE_BIAS / 2 and not fit.separating.any())


def _first_order_bias(fit: LinkFit) -> Floats:
    """Return Cox and Snell's bias of order 1/n.

    With weights, clusters or strata it is an approximation. It leaves out what scale effects add.
    """
    likelihood, root = fit.likelihood, fit.maximum.inverse_root
    whitened, link = likelihood.predictors, fit.link
    thresholds, location, inverse_scale = whitened.latent(fit.maximum.parameters)
    ends = (thresholds - location[:, None]) * inverse_scale[:, None]
    probabilities, densities = link.class_law(ends)
    z = np.column_stack([np.ones(len(ends)), whitened.nominal])
    through_slopes = whitened.location @ root[likelihood.slopes]
    variances = np.empty(ends.shape)
    for k, cut in enumerate(likelihood.cuts):
        noise = z @ root[cut] - through_slopes
        variances[:, k] = np.einsum("np,np->n", noise, noise)
    # How noise in the ends shifts each class's probability, through the curvature of the link.
    shifts = np.diff(densities * link.slope(ends) * variances, prepend=0, append=0)
    weights = likelihood.weights**2 / fit.counts[likelihood.rows] * inverse_scale**3
    by_end = -densities * np.diff(shifts / probabilities) * weights[:, None]
    if fit.is_crossed.any():
        by_end[fit.is_crossed[likelihood.rows]] = 0
    by_slope = -by_end.sum(axis=1) @ whitened.location
    gradient = np.r_[(by_end.T @ z).ravel(), by_slope, np.zeros(whitened.scale.shape[1])]
    return -(fit.to_raw @ root) @ (gradient @ root) / 2
