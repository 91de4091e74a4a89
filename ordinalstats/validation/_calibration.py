"""Whether the predicted risks of lying above a boundary come true."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from ordinalstats._display import counted
from ordinalstats._inputs import Predictions
from ordinalstats._notes import Note
from ordinalstats._typing import Floats, Mask
from ordinalstats.design._api import Design, design_of
from ordinalstats.errors import DegenerateDataWarning
from ordinalstats.estimates._api import (
    ClassFraction,
    DefaultLimits,
    Intervals,
    Linearised,
    StudentLimits,
    positive_classes,
    student_quantile,
)
from ordinalstats.validation._limits import Coefficient, MeanLimits
from ordinalstats.validation._logistic import Logistic
from ordinalstats.validation._spline import KNOTS, DistanceLimits, Spline

CALIBRATION_MEASURES = {
    "intercept": "Calibration intercept",
    "slope": "Calibration slope",
    "observed_over_expected": "Observed over expected",
    "ici": "Integrated calibration index",
}
_POINTS = (np.arange(100) + 0.5) / 100
_LEAST_SHARE_OF_ERRORS = 0.6
_ROUNDING = 1e-9
_AS_CERTAIN = 60  # Log-odds this far beyond all others give, in floats, what infinite ones would.


@dataclass(frozen=True, eq=False)
class Calibration:
    """The predicted risk that a case is of the class at ``boundary`` or higher."""

    predictions: Predictions
    cohort: Design
    boundary: int

    @cached_property
    def is_event(self) -> Mask:
        """Mark the cases above the boundary."""
        return self.predictions.cases.codes >= self.boundary

    @cached_property
    def log_odds(self) -> Floats:
        """Return the log-odds from both sides' sums, so that a risk next to 1 keeps its digits."""
        below, above = np.split(self.predictions.probabilities.T, [self.boundary])
        with np.errstate(divide="ignore"):
            return np.log(sum(above)) - np.log(sum(below))

    @cached_property
    def used(self) -> Mask:
        """Mark the cases whose risk is neither 0 nor 1."""
        return np.isfinite(self.log_odds)

    @cached_property
    def is_refuted(self) -> Mask:
        """Mark the cases that had a risk of 0 and the event, or a risk of 1 and no event."""
        return ~self.used & ((self.log_odds > 0) != self.is_event)

    @property
    def n_refuted(self) -> int:
        """Return how many cases those rows stand for."""
        return int(self.cohort.counts[0][self.is_refuted].sum())

    @property
    def certain_risks(self) -> list[float]:
        """Return whichever of the risks 0 and 1 some case was given."""
        return special.expit(np.unique(self.log_odds[~self.used])).tolist()

    @cached_property
    def curve_obstacle(self) -> str | None:
        """Give the reason why no spline can be fitted, if there is one."""
        if self.is_event.all() or not self.is_event.any():
            return "all cases lie on one side of it"
        if not (self.is_event[self.used].any() and (~self.is_event[self.used]).any()):
            return "the cases with risks between 0 and 1 do not lie on both sides of it"
        return None

    def values(self) -> dict[str, float]:
        """Return the measures that exist, but for the ICI, without their uncertainty."""
        found = {name: float(fit.coefficients[-1]) for name, fit in self._regressions.items()}
        if self._has_expected:
            shares = self.cohort.row_shares[0]
            found["observed_over_expected"] = (shares @ self.is_event) / (
                shares @ special.expit(self.log_odds)
            )
        return found

    def measures(self, *, has_ici: bool) -> dict[str, Linearised]:
        """Return the measures of calibration that exist."""
        fits = {name: self._coefficient(name, fit) for name, fit in self._regressions.items()}
        if self._has_expected:
            fits["observed_over_expected"] = self._observed_over_expected()
        if has_ici and not self.curve_obstacle:
            fits["ici"] = self._integrated_index()
        return fits

    def notes(self) -> list[Note]:
        """Count the certain predictions, and name the measures that were left out."""
        where = f"At the boundary below class {self.predictions.cases.order[self.boundary]!r}"
        notes = []
        if not self.used.all():
            finding = (
                f"{where}, {counted(self.cohort.counts[0][~self.used].sum(), 'case', 'have')} a "
                "risk of exactly 0 or 1. "
            )
            if self.n_refuted:
                finding += (
                    f"The model was wrong on {self.n_refuted}. Those count in the intercept, in "
                    "observed over expected, and at the ends of the calibration curve."
                )
            else:
                finding += "All came true, so they have no effect on the intercept or the slope."
            category = DegenerateDataWarning if self.n_refuted else None
            notes.append(Note("certain_risks", finding, category))
        flat = "the risks are so extreme that no shift of them gives the number of events"
        causes = {
            "intercept": None if self._intercept else self.curve_obstacle or flat,
            "slope": self._slope_obstacle,
            "ICI": self.curve_obstacle,
            "observed over expected": None if self._has_expected else "no events are expected",
        }
        for cause in filter(None, dict.fromkeys(causes.values())):
            lacking = " or ".join(name for name in causes if causes[name] == cause)
            finding = f"{where} there is no {lacking}: {cause}."
            notes.append(Note("no_calibration", finding, DegenerateDataWarning))
        return notes

    def curve(self, risks: Floats, z: float, intervals: Intervals = "auto") -> Floats:
        """Return the chance of the event at each risk, with its standard error and limits.

        Risks of 0 and 1 have no log-odds. There it is the share of events among such cases.
        """
        figures, is_between = np.empty((len(risks), 4)), (risks > 0) & (risks < 1)
        if is_between.any():
            figures[is_between] = self._smooth_curve(risks[is_between], z, intervals)
        for j in np.flatnonzero(~is_between):
            rows = np.flatnonzero(self.log_odds == special.logit(risks[j]))
            design = design_of(self.predictions.cases, [rows])
            share = ClassFraction.of(self.is_event[rows].astype(float), design)
            figures[j] = share.apparent, share.uncertainty.standard_error, *share.limits(z)
        return figures

    def _smooth_curve(self, risks: Floats, z: float, intervals: Intervals) -> Floats:
        """Fit a natural spline. The limits also hold for one with more knots, and so less bias."""
        smooth = self._along(self._spline, risks, z, intervals)
        if intervals == "standard":
            return smooth[:, [0, 3, 1, 2]]
        # Its knots go where the cases are informative, which is not among those of tiny risk.
        information = special.expit(-np.abs(self.log_odds[self.used])) + 1e-300
        places = self.quantiles(KNOTS[max(self._n_knots + 1, 5)], information)
        free = self._along(self._spline_at(places), risks, z, intervals)
        low, high = np.minimum(smooth[:, 1], free[:, 1]), np.maximum(smooth[:, 2], free[:, 2])
        return np.column_stack([smooth[:, 0], smooth[:, 3], low, high])

    @cached_property
    def _n_knots(self) -> int:
        events = self._shares @ self.is_event[self.used]
        scarcer = self.cohort.effective_cases[0] * min(events, self._shares.sum() - events)
        return 3 + int(sum(scarcer >= least - _ROUNDING for least in (50, 200)))

    @cached_property
    def _spline(self) -> Spline:
        return self._spline_at(self.quantiles(KNOTS[self._n_knots]))

    def _spline_at(self, places: Floats) -> Spline:
        cases, size = self.predictions.cases, self.cohort.effective_cases[0]
        log_odds = self.log_odds[self.used]
        return Spline.of(cases, self.used, self.is_event, log_odds, self._shares, places, size)

    def _integrated_index(self) -> Linearised:
        """Return the mean distance of the curve from the risks; at 0 and 1, the share refuted."""
        fit, shares = self._spline.fit, self.cohort.row_shares[0]
        chances, distances = fit.chances, self.is_refuted.astype(float)
        gaps = chances - special.expit(self.log_odds[self.used])
        distances[self.used] = np.abs(gaps)
        value = float(shares @ distances)
        contrast = fit.summed(self._shares * np.sign(gaps) * chances * (1 - chances))
        influence = [distances - value + fit.influence(contrast)]
        points = self.quantiles(_POINTS)
        curve = self._along(self._spline, special.expit(points.clip(-36, 36)), 1.0, "auto")
        errors = curve[:, 3] * self._shares.sum() + 1e-300
        found = self.cohort.uncertainty(influence)
        # Where the curve crosses the diagonal by chance, its errors cancel in the influence.
        error = max(found.standard_error, _LEAST_SHARE_OF_ERRORS * errors.mean())
        limits = DistanceLimits(
            estimate=value,
            minimum=0.0,
            maximum=1.0,
            uncertainty=replace(found, standard_error=error),
            largest_loss=1.0,
            largest_gain=1.0,
            distances=np.abs(curve[:, 0] - special.expit(points)) * self._shares.sum(),
            errors=errors,
        )
        return Linearised(**self._fields("ici", influence, limits), has_standard=False)

    def _along(self, spline: Spline, risks: Floats, z: float, intervals: Intervals) -> Floats:
        fit, contrasts = spline.fit, spline.contrasts(special.logit(risks))
        errors, degrees = (
            (fit.textbook_errors(contrasts), self.cohort.design_degrees)
            if intervals == "standard"
            else fit.errors(contrasts)
        )
        margins = np.outer(errors * student_quantile(z, degrees), [0, -1, 1])
        chances = special.expit((contrasts @ fit.coefficients)[:, None] + margins)
        return np.column_stack([chances, errors * chances[:, 0] * (1 - chances[:, 0])])

    def quantiles(self, levels: Any, emphasis: Floats | float = 1.0) -> Floats:
        """Return quantiles of the finite log-odds."""
        levels = np.maximum(np.array(levels) - 1e-12, 0)  # Rounding must not choose at a step.
        weights = self._shares * emphasis
        if not np.ptp(weights):  # Then the values alone need sorting, which is far quicker.
            return self._sorted[np.maximum(np.ceil(levels * len(weights)).astype(int) - 1, 0)]
        log_odds = self.log_odds[self.used]
        return np.quantile(log_odds, levels, weights=weights, method="inverted_cdf")

    @cached_property
    def _sorted(self) -> Floats:
        return np.sort(self.log_odds[self.used])

    @cached_property
    def _shares(self) -> Floats:
        return self.cohort.row_shares[0][self.used]

    @cached_property
    def _slope_obstacle(self) -> str | None:
        """Give the reason for no slope. Certain risks that came true leave its likelihood as is."""
        if self.n_refuted:
            return (
                f"{counted(self.n_refuted, 'risk')} of exactly 0 or 1 proved wrong, which no "
                "positive slope allows. If they were rounded, give more decimals"
            )
        if self.curve_obstacle:
            return self.curve_obstacle
        above, below = (self.log_odds[self.used & side] for side in (self.is_event, ~self.is_event))
        if np.ptp(self.log_odds[self.used]) < _ROUNDING:
            return "all cases have the same risk"
        if below.max() < above.min() + _ROUNDING or above.max() < below.min() + _ROUNDING:
            return "the risks separate its two sides, so the slope's estimate is infinite"
        return None

    @cached_property
    def _regressions(self) -> dict[str, Logistic]:
        """Return the fits whose last coefficients are the intercept and the slope."""
        fits = {"intercept": self._intercept} if self._intercept else {}
        if not self._slope_obstacle:
            terms = self.log_odds[self.used, None]
            fits["slope"] = Logistic(self.predictions.cases, self.used, self.is_event, terms)
        return fits

    @cached_property
    def _intercept(self) -> Logistic | None:
        """Fit the shift of all log-odds that makes the expected events the observed ones.

        No shift moves a risk of 0 or 1, so the other risks must make up for those that proved
        wrong. It is None if they cannot, or if the likelihood is too flat to find its maximum.
        """
        shares = self.cohort.row_shares[0]
        signs = np.where(self.is_event, 1, -1)
        excess = shares @ (signs * self.is_refuted)
        events, others = (shares @ (self.used & side) for side in (self.is_event, ~self.is_event))
        if min(events + excess, others - excess) <= _ROUNDING * (shares @ self.is_refuted):
            return None
        rows, log_odds = self.used | self.is_refuted, self.log_odds[self.used]
        far = np.abs(log_odds).max() + _AS_CERTAIN
        offset = self.log_odds[rows].clip(-far, far)
        fit = Logistic(
            self.predictions.cases, rows, self.is_event, np.empty((len(offset), 0)), offset
        )
        nearness = special.expit(-np.abs(log_odds + fit.coefficients[0])) @ self._shares
        return fit if nearness > 1e-8 * self._shares.sum() else None

    @property
    def _has_expected(self) -> bool:
        return bool((self.log_odds > -200).any())  # Further out, squares of influences overflow.

    def _coefficient(self, measure: str, fit: Logistic) -> Linearised:
        contrast = np.eye(len(fit.coefficients))[-1]
        (error,), (degrees,) = fit.errors(contrast[None])
        value, influence = float(fit.coefficients[-1]), [fit.influence(contrast)]
        skewed = MeanLimits.of(value, self.cohort, influence)
        own = replace(skewed.uncertainty, standard_error=error)
        limits = StudentLimits(estimate=value, uncertainty=replace(own, degrees_of_freedom=degrees))
        if measure == "slope":
            # A sample that lacks the rare, badly predicted cases has too steep a slope. This error
            # is larger than a mean's, and in simulations half of the skew was then enough.
            limits = replace(skewed, uncertainty=own, variance_slope=skewed.variance_slope / 2)
        textbook = float(fit.textbook_errors(contrast[None])[0])
        return Coefficient(textbook_error=textbook, **self._fields(measure, influence, limits))

    def _observed_over_expected(self) -> Linearised:
        risks, shares = special.expit(self.log_odds), self.cohort.row_shares[0]
        expected = float(shares @ risks)
        ratio = self.values()["observed_over_expected"]
        influence = [(self.is_event - ratio * risks) / expected]
        ends = {"largest_loss": ratio * risks.max() / expected, "largest_gain": 1 / expected}
        limits = MeanLimits.of(ratio, self.cohort, influence, minimum=0.0, **ends)
        return Linearised(
            is_ratio=True, **self._fields("observed_over_expected", influence, limits)
        )

    def _fields(self, measure: str, influence: Any, limits: DefaultLimits) -> dict[str, Any]:
        order = self.predictions.cases.order
        classes = positive_classes(order, order[self.boundary])
        name = f"{CALIBRATION_MEASURES[measure]} for class {classes}"
        return {
            "name": name,
            "estimand": name,
            "value": limits.estimate,
            "minimum": limits.minimum,
            "maximum": limits.maximum,
            "design": self.cohort,
            "influence": influence,
            "own_limits": limits,
        }
