"""The uncertainty of any smooth function of a fit's values, and of means over its rows.

An influence has two parts: the function's gradient, and each row's influence on the mean.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, Self

import numpy as np
from scipy import special

from ordinalstats._notes import Note
from ordinalstats._typing import Floats
from ordinalstats.design._api import (
    CaseTerms,
    Design,
    Influence,
    Uncertainty,
    VarianceModel,
    cohort_design,
)
from ordinalstats.estimates._api import (
    DefaultLimits,
    Intervals,
    Linearised,
    MappedLimits,
    WaldLimits,
    WidestLimits,
)
from ordinalstats.fitting._api import Groups, LinkFit, MixedFit, textbook_errors
from ordinalstats.regression._class_law import ClassLaw, FitErrors

_UNKNOWN = Note(
    "no_standard_error",
    "There is no standard error. The estimate rests on a parameter that has none, as under "
    "separation, or else the model's terms fix it exactly.",
)


@dataclass(frozen=True, eq=False)
class ModelVariance(VarianceModel):
    """The usual variance holds the rows fixed. The default one adds that of their sampling."""

    fit: LinkFit
    errors: FitErrors
    usual: FitErrors
    rows: Design | None  # How the rows of a mean were sampled, unless they count as fixed.

    @classmethod
    def of(
        cls, fit: LinkFit, law: ClassLaw, groups: Sequence[Groups], intervals: Intervals
    ) -> Self:
        """Describe a fit. Rows of one group are taken as sampled together."""
        assert isinstance(law.errors, FitErrors)
        usual = replace(law.errors, errors=textbook_errors(fit, law.errors.errors.unknown))
        cases = fit.cases
        if groups:
            cases = replace(cases, clusters=min(groups, key=lambda each: len(each.labels)).codes)
        return cls(fit, law.errors, usual, cohort_design(cases) if intervals == "auto" else None)

    @property
    def design_degrees(self) -> float:
        """Return the standard method's degrees of freedom."""
        return self.fit.design_degrees

    @property
    def description(self) -> Any:
        """Return the lines on the fit's design."""
        return cohort_design(self.fit.cases).description

    def covariance(self, first: Influence, second: Influence) -> float:
        """Return that of the delta method."""
        root = self.usual.root
        return float((first[0] @ root) @ (second[0] @ root))

    def uncertainty(self, influence: Influence) -> Uncertainty:
        """Add the two variances, which are uncorrelated if the model holds."""
        (error,), (degrees,) = self.errors.of(influence[0][None])
        if self.rows:
            # Maximum likelihood is a little too sure in any small sample, thin or not.
            n_cases = self.fit.counts.sum()
            spare = max(n_cases - self.fit.likelihood.size, 1)
            least = np.sqrt(self.covariance(influence, influence) * n_cases / spare)
            error, degrees = np.maximum(error, least), min(degrees, spare)
            of_rows = self.rows.uncertainty(influence[1:])
            share = of_rows.standard_error**2 / (error**2 + of_rows.standard_error**2 + 1e-300)
            scarcity = (1 - share) ** 2 / degrees + share**2 / of_rows.degrees_of_freedom
            error, degrees = np.hypot(error, of_rows.standard_error), 1 / max(scarcity, 1e-300)
        return Uncertainty(
            standard_error=float(error),
            degrees_of_freedom=float(degrees) if degrees < 1e100 else np.inf,
            effective_sizes=np.array([self.fit.counts.sum()]),
        )

    def is_like(self, other: VarianceModel) -> bool:
        """Tell whether both are of one fit, and treat its rows alike."""
        return (
            isinstance(other, ModelVariance) and other.fit is self.fit and other.rows is self.rows
        )

    def case_terms(self, influence: Influence) -> list[CaseTerms]:
        """Trace the estimate to the rows' scores, which a mixed fit does not have."""
        if isinstance(self.fit, MixedFit):
            return []
        root = self.fit.maximum.inverse_root
        by_row = self.fit.row_scores(root @ (influence[0] @ self.fit.to_raw @ root))
        return cohort_design(self.fit.cases).case_terms([by_row + bool(self.rows) * influence[1]])

    def estimate(
        self,
        name: str,
        value: Any,
        influence: Influence,
        scale: Literal["Wald", "logit", "log"] = "Wald",
        inflation: float = 0.0,
        added_error: float = 0.0,
        **fields: Any,
    ) -> Linearised:
        """Return an estimate with Student's limits on a scale.

        In thin data they are extended to hold a copy that is shrunk by the estimate's inflation.
        """
        ends = {"Wald": (-np.inf, np.inf), "logit": (0.0, 1.0), "log": (0.0, np.inf)}[scale]
        fields = {"minimum": ends[0], "maximum": ends[1], "is_ratio": scale == "log", **fields}
        found = self.uncertainty(influence)
        fit = Linearised(
            name=name,
            estimand=name,
            value=float(value),
            design=self,
            influence=influence,
            standard_scale=scale,
            **fields,
        )
        if not (found.standard_error > 0 and ends[0] < value < ends[1]):
            return replace(fit, obstacle=_UNKNOWN)
        centre, slope, back = value, 1.0, None
        if scale != "Wald":
            slope = value * (1 - value if scale == "logit" else 1)
            centre, back = (
                (special.logit(value), special.expit) if scale == "logit" else (np.log(value), _exp)
            )
        limits: DefaultLimits = WaldLimits(
            estimate=centre,
            uncertainty=replace(
                found, standard_error=np.hypot(found.standard_error, added_error) / slope
            ),
            minimum=-np.inf if back else fit.minimum,
            maximum=np.inf if back else fit.maximum,
        )
        if inflation > 0:
            shrunk = MappedLimits(limits, partial(np.multiply, 1 / (1 + inflation)))
            limits = WidestLimits([limits, shrunk])
        return replace(fit, own_limits=MappedLimits(limits, back) if back else limits)


def _exp(values: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return np.exp(values)
