"""Wald intervals and tests, corrected where few cases or uneven weights make them too narrow."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import stdtr

from ordinalstats._notes import Note
from ordinalstats._typing import Floats, Mask
from ordinalstats.inference._api import critical_value, student_quantile, welch_degrees_of_freedom
from ordinalstats.rankers.cumulative_link._fit import LinkFit

_FEW_CASES_PER_PARAMETER = 10
_LARGE_BIAS = 0.5  # In standard errors.

_SMALL_SAMPLE = Note(
    "small_sample",
    "The data are thin for a model of this size or strength, so the estimates tend to be too "
    "large and the standard errors too small. The intervals and p-values allow for both.",
)


@dataclass(frozen=True, kw_only=True, eq=False)
class WaldInference:
    """What the intervals and tests rest on, for the coefficients and then the thresholds."""

    estimates: Floats
    errors: Floats
    n_thresholds: int
    degrees_of_freedom: Any = np.inf  # One for all, or one for each.
    bias: Floats | float = 0.0
    description: str = "Wald"
    note: Note | None = None

    def limits(self, confidence_level: float) -> tuple[Floats, Floats]:
        """Return limits that span the interval as it is and with the bias taken out."""
        quantile = student_quantile(critical_value(confidence_level), self.degrees_of_freedom)
        low, high = (self.estimates + sign * quantile * self.errors for sign in (-1, 1))
        return np.minimum(low, self._debiased(low)), np.maximum(high, self._debiased(high))

    @property
    def pvalues(self) -> Floats:
        """Return two-sided p-values against 0, which agree with the limits."""
        outward = np.maximum(self.bias * np.sign(self.estimates), 0) * self._is_threshold
        distance = np.maximum(np.abs(self.estimates) - outward, 0)
        return 2 * stdtr(self.degrees_of_freedom, -distance / self.errors)

    @property
    def is_plain(self) -> bool:
        """Tell whether p-values are those of estimate / standard error under the normal law."""
        return self.note is None and bool(np.all(np.isinf(self.degrees_of_freedom)))

    @property
    def _is_threshold(self) -> Mask:
        return np.arange(len(self.estimates)) >= len(self.estimates) - self.n_thresholds

    def _debiased(self, limits: Floats) -> Floats:
        # A coefficient's bias is in proportion to it, so it is no reason to doubt its sign.
        inflation = np.maximum(self.bias / np.where(self.estimates, self.estimates, np.inf), 0)
        return np.where(self._is_threshold, limits - self.bias, limits / (1 + inflation))


def wald_inference(fit: LinkFit, counts: Floats, is_sandwich: bool) -> WaldInference:
    """Choose the corrections for an unpenalised fit whose rows stand for so many cases."""
    n_cuts, n_cases = fit.likelihood.n_cuts, counts.sum()
    n_parameters, errors = fit.likelihood.size, np.sqrt(np.diag(fit.covariance))
    degrees, bias = np.full(len(errors), np.inf), np.zeros(len(errors))
    description, note = "Wald", None
    if n_cases <= n_parameters:
        errors, note = np.full(len(errors), np.nan), _too_few_cases(n_cases, n_parameters)
    elif (is_known := ~np.isnan(errors)).any():
        first_order = np.where(is_known, _first_order_bias(fit, counts), 0)
        is_biased = (np.abs(first_order) > _LARGE_BIAS * errors).any()
        is_thin = is_biased or n_cases < _FEW_CASES_PER_PARAMETER * n_parameters
        if is_sandwich:
            errors, degrees = _jackknife(fit, counts, errors)
            description = "jackknife with Student's t"
        elif is_thin:
            errors = errors * np.sqrt(n_cases / (n_cases - n_parameters))
        if is_thin:
            bias, note = first_order, _SMALL_SAMPLE
            description += ", widened for a small sample"
    return WaldInference(
        estimates=np.roll(fit.parameters, -n_cuts),
        errors=np.roll(errors, -n_cuts),
        n_thresholds=n_cuts,
        degrees_of_freedom=np.roll(degrees, -n_cuts),
        bias=np.roll(bias, -n_cuts),
        description=description,
        note=note,
    )


def _too_few_cases(n_cases: float, n_parameters: int) -> Note:
    return Note(
        "too_few_cases",
        f"There are no intervals or p-values: the model has {n_parameters} parameters, and the "
        f"rows add up to {n_cases:.6g} case(s).",
    )


def _first_order_bias(fit: LinkFit, counts: Floats) -> Floats:
    """Return Cox and Snell's bias of order 1/n; with sampling weights, an approximation to it."""
    likelihood, root, x = fit.likelihood, fit.maximum.inverse_root, fit.basis.values
    ends, n_cuts = fit.latent_ends(), likelihood.n_cuts
    probabilities, densities = likelihood.link.class_law(ends)
    through_slopes = x @ root[n_cuts:]
    variances = np.column_stack([((cut - through_slopes) ** 2).sum(1) for cut in root[:n_cuts]])
    # How noise in the ends shifts each class's probability, through the curvature of the link.
    shifts = np.diff(densities * likelihood.link.slope(ends) * variances, prepend=0, append=0)
    by_end = -densities * np.diff(shifts / probabilities) * (fit.shares**2 / counts)[:, None]
    gradient = np.r_[by_end.sum(axis=0), -by_end.sum(axis=1) @ x]
    return -(fit.to_raw @ root) @ (gradient @ root) / 2


def _jackknife(fit: LinkFit, counts: Floats, sandwich: Floats) -> tuple[Floats, Floats]:
    """Return the errors from leaving out each case in turn, and their degrees of freedom."""
    root, is_known = fit.maximum.inverse_root, ~np.isnan(sandwich)
    # In units of the sandwich errors, whose squares neither overflow nor vanish.
    to_units = (fit.to_raw @ root)[is_known] / sandwich[is_known, None]
    squares = np.empty((len(counts), len(to_units)))
    for rows, ends, gradient, curvature in fit.likelihood.end_derivatives(fit.maximum.parameters):
        share, directions = (fit.shares / counts)[rows, None, None], ends @ root
        leverage = share * curvature @ (directions @ directions.swapaxes(1, 2))
        # One Newton step without the case. The excess over 1 keeps a leverage of 1 solvable.
        identity = (1 + 1e-9) * np.eye(gradient.shape[1])
        step = np.linalg.solve(identity - leverage, share * gradient[..., None])
        effects = directions @ to_units.T
        observed = (step * effects).sum(axis=1) ** 2
        # A case that settles a parameter alone is fitted exactly. The model must speak for it.
        expected = (share**2 * effects * (curvature @ effects)).sum(axis=1)
        is_alone = np.trace(leverage, axis1=1, axis2=2)[:, None] > 0.9
        squares[rows] = np.where(is_alone, np.maximum(observed, expected), observed)
    errors, degrees = sandwich.copy(), np.full(len(sandwich), np.inf)
    errors[is_known] *= np.sqrt(counts @ squares)
    # Satterthwaite's formula. Fourth powers overstate squared variances, so a case counts for 2.
    degrees[is_known] = [welch_degrees_of_freedom(counts * each, 2 * counts) for each in squares.T]
    return errors, np.minimum(degrees, counts.sum() - fit.likelihood.size)
