"""The measures of a model in its own training cases, corrected by the bootstrap for optimism."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from ordinalstats._inputs import Cases, Predictions, preview
from ordinalstats._notes import Note, announce
from ordinalstats._typing import Floats, Mask
from ordinalstats.design._api import Draw, bootstrap, cohort_design
from ordinalstats.errors import DegenerateDataError, DegenerateDataWarning
from ordinalstats.estimates._api import (
    WHOLE,
    EstimateTable,
    Intervals,
    KnownVariance,
    Linearised,
    MappedLimits,
    WaldLimits,
    WidestLimits,
)
from ordinalstats.validation._limits import Coefficient
from ordinalstats.validation._measured import DEFAULT_RISKS, Measured, values_of
from ordinalstats.validation._validation import Validation

_MOST_FAILURES = 0.2
_FULL_OPTIMISM = 1.5  # A resample shares most cases with the sample, and so shows too little.


@dataclass(frozen=True, eq=False)
class _Internal(Measured):
    """Its own predictions are those for the rows left out, from which the curves are drawn."""

    apparent: Measured
    benefit_optimism: Floats  # By resample, boundary and default risk.

    def net_benefit(self, boundary: Hashable, risk: float) -> Linearised:
        curves = self.benefit_optimism[:, self.position(boundary) - 1]
        optimism = np.array([np.interp(risk, np.r_[0, DEFAULT_RISKS], np.r_[0, x]) for x in curves])
        return _corrected(self.apparent.net_benefit(boundary, risk), optimism)


@dataclass(eq=False)
class _Resampling:
    """It finds each resample's optimism, and gathers the predictions for the rows left out."""

    apparent: Measured
    refit: Callable[[Cases, Mask], Floats]
    left_out: Floats = field(init=False)  # By row and class, a weighted sum of probabilities.
    benefit_optimism: list[Floats] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.left_out = 1e-9 * self.apparent.predictions.probabilities

    def __call__(self, draw: Draw) -> Floats:
        return np.array([self._optimism(drawn) for drawn in draw.counts[0]])

    def _optimism(self, drawn: Floats) -> list[float]:
        cases, keys = self.apparent.predictions.cases, self.apparent.fits
        counts, rows = self.apparent.cohort.counts[0], drawn > 0
        # As weights, the copies of a case stay together when a penalty is chosen.
        weights = drawn / counts * (1 if cases.sample_weight is None else cases.sample_weight)
        resample = replace(cases.take(rows), sample_weight=weights[rows], strata=None)
        if len(np.unique(resample.codes)) < len(cases.order):
            return [np.nan] * len(keys)
        if np.isnan(probabilities := self.refit(resample, rows)).any():
            return [np.nan] * len(keys)
        unseen = ~rows if cases.clusters is not None else (1 - 1 / counts) ** drawn
        self.left_out += unseen[:, None] * probabilities
        both = [
            _predictions(replace(own, clusters=None, strata=None), p)
            for own, p in ((resample, probabilities[rows]), (cases, probabilities))
        ]
        self.benefit_optimism.append(np.subtract(*map(_net_benefits, both)))
        inside, outside = map(values_of, both)
        return [inside.get(key, np.nan) - outside.get(key, np.nan) for key in keys]


def corrected_for_optimism(
    cases: Cases,
    probabilities: Floats,
    refit: Callable[[Cases, Mask], Floats],
    n_resamples: int,
    rng: np.random.Generator,
    *,
    confidence_level: Any,
    intervals: Intervals,
) -> Validation:
    """Validate a fit. ``refit`` fits some rows as the given cases, and predicts for all or NaN."""
    apparent, notes = Measured.of(_predictions(cases, probabilities), has_ici=False)
    resampling = _Resampling(apparent, refit)
    optimism = bootstrap(apparent.cohort, resampling, n_resamples=n_resamples, rng=rng, n_jobs=1)
    n_failed = int(np.isnan(optimism).all(axis=1).sum())
    if n_failed > _MOST_FAILURES * n_resamples:
        raise DegenerateDataError(
            f"{n_failed} of {n_resamples} resamples lack a class or cannot be fitted. Merge rare "
            "classes, or simplify the model."
        )
    corrected = {
        key: _corrected(fit, own[np.isfinite(own)])
        for (key, fit), own in zip(apparent.fits.items(), optimism.T, strict=True)
        if np.isfinite(own).mean() >= 1 - _MOST_FAILURES and not fit.obstacle
    }
    notes = [_summary(n_resamples, n_failed), _lacking(apparent.fits, corrected), *notes]
    announce(notes)

    def table(own: Mapping[Any, Linearised], names: list[str]) -> EstimateTable:
        fits = {key: corrected[key] for key in own if key in corrected}
        further = {"apparent": np.array([own[key].value for key in fits])}
        return EstimateTable(fits, names, confidence_level, further, intervals=intervals)

    left_out = resampling.left_out / resampling.left_out.sum(axis=1, keepdims=True)
    return Validation(
        confidence_level=confidence_level,
        intervals=intervals,
        **cases.record(*notes),
        _estimates={
            "overall": table(apparent.overall, ["measure"]),
            "calibration": table(apparent.calibration, ["boundary", "measure"]),
        },
        _samples=(
            _Internal(
                _predictions(cases, left_out),
                apparent.cohort,
                {},
                {},
                apparent,
                np.array(resampling.benefit_optimism),
            ),
        ),
    )


def _net_benefits(predictions: Predictions) -> Floats:
    """Return the net benefit at each boundary and default risk."""
    codes, shares, found = (
        predictions.cases.codes,
        cohort_design(predictions.cases).row_shares[0],
        [],
    )
    for k in range(1, len(predictions.cases.order)):
        passed = DEFAULT_RISKS.searchsorted(predictions.risks(k), "right")
        true, false = (
            np.bincount(passed, shares * side, len(DEFAULT_RISKS) + 1)[:0:-1].cumsum()[::-1]
            for side in (codes >= k, codes < k)
        )
        found.append(true - false * DEFAULT_RISKS / (1 - DEFAULT_RISKS))
    return np.array(found)


def _predictions(cases: Cases, probabilities: Floats) -> Predictions:
    return Predictions(
        cases, probabilities, float(np.finfo(float).eps), False, cases.positions, None
    )


def _corrected(fit: Linearised, optimism: Floats) -> Linearised:
    """Move an estimate and its limits, which must also span the optimism's own spread."""
    moved = [
        MappedLimits(
            fit.default_limits, partial(_less, by * optimism.mean(), fit.minimum, fit.maximum)
        )
        for by in (1, _FULL_OPTIMISM)
    ]
    error = max(
        optimism.std(ddof=1) * np.sqrt(1 + 1 / len(optimism)), fit.uncertainty.standard_error
    )
    uncertainty = replace(fit.uncertainty, standard_error=error)
    spread = [
        WaldLimits(
            estimate=x.estimate, uncertainty=uncertainty, minimum=fit.minimum, maximum=fit.maximum
        )
        for x in moved
    ]
    usual = fit.textbook_error if isinstance(fit, Coefficient) else fit.standard_error
    kept = ("name", "estimand", "chance", "minimum", "maximum", "is_ratio")
    return Linearised(
        **{name: getattr(fit, name) for name in kept},
        value=moved[0].estimate,
        design=KnownVariance(usual, uncertainty, own_degrees=fit.design.design_degrees),
        influence=WHOLE,
        own_limits=WidestLimits([*spread, *moved]),
        standard_scale=fit.usual_scale,
        own_description=fit.description,
    )


def _less(optimism: float, minimum: float, maximum: float, values: Any) -> Any:
    return np.clip(values - optimism, minimum, maximum)


def _summary(n_resamples: int, n_failed: int) -> Note:
    failed = f", of which {n_failed} lacked a class or could not be fitted" * bool(n_failed)
    return Note(
        "corrected_for_optimism",
        f"The optimism is from {n_resamples} resamples{failed}. The result is for new cases from "
        "the same population, and does not allow for any choice of terms that the classes guided.",
    )


def _lacking(apparent: Mapping[Any, Any], corrected: Mapping[Any, Any]) -> Note | None:
    lacking = [key for key in apparent if key not in corrected]
    finding = f"There is no {preview(lacking)}: it is infinite or undefined in too many resamples."
    return Note("no_optimism", finding, DegenerateDataWarning) if lacking else None
