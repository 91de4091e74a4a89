"""One model's predictions with all their measures, which are what two validations compare."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ordinalstats._inputs import Predictions, as_rates, preview
from ordinalstats._notes import Note
from ordinalstats._typing import Floats
from ordinalstats.design._api import Design, cohort_design
from ordinalstats.errors import InputError
from ordinalstats.estimates._api import Linearised, boundary_position
from ordinalstats.validation._calibration import Calibration
from ordinalstats.validation._discrimination import discrimination
from ordinalstats.validation._scores import (
    baseline_scores,
    gain_over_all,
    impossible_cases_note,
    net_benefit,
    possible_losses,
    proper_scores,
    score_values,
)

DEFAULT_RISKS = np.arange(1, 100) / 100


@dataclass(frozen=True, eq=False)
class Measured:
    """The estimates behind a `Validation`."""

    predictions: Predictions
    cohort: Design
    overall: dict[str, Linearised]
    calibration: dict[tuple[Hashable, str], Linearised]

    @classmethod
    def of(
        cls, predictions: Predictions, *, has_ici: bool = True
    ) -> tuple[Self, list[Note | None]]:
        """Measure predictions, and say what is lacking."""
        cases = predictions.cases
        cohort, (overall, notes) = cohort_design(cases), discrimination(predictions)
        overall |= proper_scores(predictions, cohort)
        notes.append(impossible_cases_note(predictions, cohort))
        calibration: dict[tuple[Hashable, str], Linearised] = {}
        for k, label in enumerate(cases.order[1:], start=1):
            own = Calibration(predictions, cohort, k)
            calibration |= {(label, name): x for name, x in own.measures(has_ici=has_ici).items()}
            notes += own.notes()
        return cls(predictions, cohort, overall, calibration), notes

    @property
    def fits(self) -> dict[Any, Linearised]:
        """Return all measures."""
        return {**self.overall, **self.calibration}

    def position(self, boundary: Hashable) -> int:
        """Return where a boundary stands. With two classes it need not be named."""
        return boundary_position(self.predictions.cases.order, boundary)

    def calibration_at(self, boundary: Hashable) -> Calibration:
        """Return the calibration at one boundary."""
        return Calibration(self.predictions, self.cohort, self.position(boundary))

    def net_benefit(self, boundary: Hashable, risk: float) -> Linearised:
        """Return the net benefit at one risk threshold."""
        return net_benefit(self.predictions, self.cohort, self.position(boundary), risk)

    def gain_over_all(self, boundary: Hashable, risk: float) -> Linearised:
        """Return by how much that exceeds the net benefit of treating all."""
        return gain_over_all(self.predictions, self.cohort, self.position(boundary), risk)

    def decision_risks(self, boundary: Hashable) -> Floats:
        """Return 99 even thresholds, which close in on 0 for a rare event and on 1 for a common."""
        k, shares = self.position(boundary), self.cohort.row_shares[0]
        prevalence = float(shares @ (self.predictions.cases.codes >= k))
        if prevalence <= 0.5:
            return (round_risk(self.high_risk(boundary)) * DEFAULT_RISKS).round(14)
        low = np.quantile(self.predictions.risks(k), 0.01, weights=shares, method="inverted_cdf")
        return (1 - round_risk(1 - min(float(low), prevalence)) * DEFAULT_RISKS[::-1]).round(14)

    @property
    def baselines(self) -> dict[str, float]:
        """Return each overall measure for a model without predictors."""
        chances = {key: fit.chance for key, fit in self.overall.items()}
        return chances | baseline_scores(self.predictions, self.cohort)

    def possible_influences(self, key: Any) -> Floats:
        """Return each row's influence on a score or on observed over expected, in each class."""
        if not isinstance(key, tuple):
            return possible_losses(key, self.predictions, self.cohort) - self.overall[key].value
        risks = self.predictions.risks(self.position(key[0]))
        expected, ratio = self.cohort.row_shares[0] @ risks, self.calibration[key].value
        return (np.arange(2) - ratio * risks[:, None]) / expected

    def risk_histogram(self, boundary: Hashable, edges: Floats) -> Floats:
        """Return the share of cases whose risk lies between each two edges."""
        risks = self.predictions.risks(self.position(boundary))
        return np.histogram(np.minimum(risks, edges[-1]), edges, weights=self.cohort.row_shares[0])[
            0
        ]

    def high_risk(self, boundary: Hashable) -> float:
        """Return the risk that a hundredth of the cases exceed, or the share of events if more."""
        k, shares = self.position(boundary), self.cohort.row_shares[0]
        risk = np.quantile(self.predictions.risks(k), 0.99, weights=shares, method="inverted_cdf")
        return max(float(risk), float(shares @ (self.predictions.cases.codes >= k)))


def round_risk(risk: float) -> float:
    """Return a round number from this risk to 1, so that a rare outcome fills a plot too."""
    ends = np.outer(10.0 ** np.arange(-8, 1), [1, 2, 5]).ravel()
    return float(ends[ends >= min(risk, 1)][0])


def values_of(predictions: Predictions) -> dict[Any, float]:
    """Return the values of `Measured.fits` but for the ICI, in a fraction of the time."""
    cohort = cohort_design(predictions.cases)
    found: dict[Any, float] = {
        key: x.value for key, x in discrimination(predictions, is_checked=False)[0].items()
    }
    for k, label in enumerate(predictions.cases.order[1:], start=1):
        found |= {
            (label, name): x for name, x in Calibration(predictions, cohort, k).values().items()
        }
    return found | score_values(predictions, cohort)


def reference_of(cohort: Design) -> str:
    """Name the standard method's t distribution, if the design calls for one."""
    degrees = cohort.design_degrees
    return "" if np.isinf(degrees) else f"; design-based t on {degrees:.0f} df"


def require_same_cases(first: Measured, second: Measured) -> None:
    """Refuse to set two models side by side unless they were validated on the same cases."""
    if not first.predictions.has_cases_of(second.predictions):
        raise InputError(
            "The two validations are not of the same cases: their rows, labels, weights or "
            "clusters differ. Validate both on the rows that are complete for both, in the same "
            "order. For separate samples, pass their estimate(measure) to compare_independent."
        )


def as_risks(risks: Any, *, allows_one: bool = False) -> Floats:
    """Return one or more risks from 0 to below 1; by default each hundredth between."""
    values = np.atleast_1d(as_rates("risks", DEFAULT_RISKS if risks is None else risks))
    if values.ndim > 1 or not len(values) or (1 in values and not allows_one):
        raise InputError(f"risks must be a list of numbers below 1, not {preview(values.flat)}.")
    return values
