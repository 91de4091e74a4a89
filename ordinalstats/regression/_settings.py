"""What it takes to fit a model again."""

from dataclasses import dataclass

from ordinalstats._inputs import Cases
from ordinalstats.estimates._api import Intervals
from ordinalstats.fitting._api import LINKS, Encoder, LinkFit, Predictors, fit_link, fit_penalised


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The arguments of `regression.fit` that are not data."""

    formula: str
    response: str
    nominal: str | None = None
    scale: str | None = None
    link: str = "logit"
    quadrature_points: int | None = None
    penalty: float | str = 0.0
    intervals: Intervals = "auto"

    def plain_fit(self, predictors: Predictors, cases: Cases) -> LinkFit:
        """Fit without random effects or a penalty."""
        return fit_link(LINKS[self.link], predictors, cases)

    def penalised_fit(
        self, encoder: Encoder, predictors: Predictors, cases: Cases, n_cases: float
    ) -> tuple[LinkFit, float]:
        """Return the fit with the penalty, and the penalty's strength."""
        terms = [term.columns for term in encoder.whole_terms]
        return fit_penalised(LINKS[self.link], predictors, cases, terms, self.penalty, n_cases)
