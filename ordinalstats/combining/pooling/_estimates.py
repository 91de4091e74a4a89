"""Estimates, and all that is made of them, pooled over imputations."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from ordinalstats._inputs import mention, preview
from ordinalstats._notes import Note
from ordinalstats._results import Result
from ordinalstats.combining.comparisons._build import build_comparison
from ordinalstats.combining.comparisons._comparison import Comparison
from ordinalstats.combining.comparisons._joint import JointUncertainty, difference_variances
from ordinalstats.combining.comparisons._tests import PairTests
from ordinalstats.combining.pooling._rubin import (
    between_covariance,
    missing_share,
    pooled_degrees,
    pooled_record,
)
from ordinalstats.design._api import Uncertainty
from ordinalstats.errors import DegenerateDataError
from ordinalstats.estimates._api import (
    WHOLE,
    DefaultLimits,
    Estimate,
    EstimateTable,
    KnownVariance,
    Limits,
    Linearised,
    MappedLimits,
    WholeRange,
    student_quantile,
)


class Pooling:
    """It combines one part of each imputation's result, and remembers what a note must say."""

    def __init__(self) -> None:
        self.missing_share = 0.0  # The largest share of any variance.
        self.without_mean: list[Any] = []  # The rows of tables that could not be pooled.

    def parts(self, parts: Sequence[Any]) -> Any:
        """Pool estimates, tables or mappings of them. Plain figures get their mean."""
        first = parts[0]
        if isinstance(first, Estimate):
            return pool_estimates(parts)
        if isinstance(first, EstimateTable):
            return self.tables(parts)
        if isinstance(first, PairTests):
            return self.pair_tests(parts)
        if isinstance(first, tuple):  # What each imputation keeps for itself.
            return sum(parts, ())
        if not isinstance(first, Mapping):
            return sum(parts) / len(parts)
        if differing := {key for part in parts for key in set(part) ^ set(first)}:
            raise DegenerateDataError(
                f"The {mention('group', differing)} could be estimated in some imputations alone. "
                "Merge small groups."
            )
        return {key: self.parts([part[key] for part in parts]) for key in first}

    def tables(self, tables: Sequence[EstimateTable]) -> EstimateTable:
        """Pool each row. One that some imputation lacks or cannot estimate has no value."""
        fits = {}
        for key in dict.fromkeys(key for table in tables for key in table.fits):
            found = [table.fits[key] for table in tables if key in table.fits]
            if len(found) == len(tables) and all(map(has_mean, found)):
                fits[key] = self.fits(found)
                continue
            self.without_mean.append(key)
            unknown = WholeRange(found[0].minimum, found[0].maximum)
            fits[key] = replace(
                found[0],
                value=np.nan,
                own_limits=unknown,
                standard_scale="logit",  # On which it has no standard interval either.
                recomputation=None,
            )
        further = self.parts([table.further for table in tables])
        return replace(tables[0], fits=fits, further=further, variance="Rubin's rules")

    def fits(self, fits: Sequence[Linearised], errors: Any = None) -> Linearised:
        """Pool one measure; a ratio by its logarithm."""
        errors = np.array([fit.standard_error for fit in fits] if errors is None else errors)
        if is_ratio := fits[0].is_ratio:
            errors /= [fit.value for fit in fits]
            fits = [_mapped(fit, _log, 1 / fit.value) for fit in fits]
        within = float(np.mean(errors**2))
        between = between_covariance(np.array([[fit.value] for fit in fits])).item()
        self.missing_share = max(self.missing_share, missing_share(within, between))
        pooled = _pooled_fit(fits, within, between)
        return _mapped(pooled, _exp, np.exp(pooled.value)) if is_ratio else pooled

    def pair_tests(self, tests: Sequence[PairTests]) -> PairTests:
        """Pool each estimate and the covariance of all."""
        all_fits, joints = [each.fits for each in tests], [each.joint for each in tests]
        between = between_covariance(np.array([each.values for each in tests]))
        within = np.mean([x.covariance * x.unit * x.unit for x in joints], axis=0)
        fits = [
            _pooled_fit(own, within[a, a], between[a, a])
            for a, own in enumerate(zip(*all_fits, strict=True))
        ]
        # For each pair's difference, and with the corrections for small samples.
        added = np.maximum(difference_variances(between), 0)
        usual = np.mean([joint.difference_errors() ** 2 for joint in joints], axis=0)
        corrected = np.mean([(x.difference_errors() * x.inflation) ** 2 for x in joints], axis=0)
        with np.errstate(divide="ignore"):
            complete = 1 / np.mean([1 / joint.degrees_of_freedom for joint in joints], axis=0)
        if tests[0].rule == "standard":
            corrected = usual
            complete = np.array(
                [
                    min(x.standard_degrees(a, b) for x in tests)
                    for a, b in combinations(range(len(fits)), 2)
                ]
            )
        errors = np.array([[fit.uncertainty.standard_error for fit in x] for x in all_fits])
        pairs = zip(joints, errors, strict=True)
        total = between + np.mean(
            [joint.correlations * np.outer(e, e) for joint, e in pairs], axis=0
        )
        deviations = np.sqrt(np.diag(total))
        correlations = (total / np.maximum(np.outer(deviations, deviations), 1e-300)).clip(-1, 1)
        np.fill_diagonal(correlations, 1)
        joint = JointUncertainty(
            covariance=within + between,
            unit=1.0,
            correlations=correlations,
            inflation=np.sqrt((corrected + added + 1e-300) / (usual + added + 1e-300)),
            degrees_of_freedom=pooled_degrees(corrected, added, complete, len(tests)),
        )
        self.missing_share = max(self.missing_share, float(missing_share(usual, added).max()))
        # The imputations' variance is always estimated, so the normal quantile will not do.
        return PairTests(fits, joint, "auto" if tests[0].rule == "auto" else "t")

    def record(self, results: Sequence[Result]) -> dict[str, Any]:
        """Return the fields of every `Result`, once all of its parts are pooled."""
        finding = (
            f"In some imputation {preview(self.without_mean, 6)} is undefined, infinite, a ratio "
            "of 0 or without a standard error. So it has no pooled estimate, and its interval is "
            "the whole range."
        )
        notes = [Note("no_pooled_estimate", finding)] if self.without_mean else []
        return pooled_record(results, self.missing_share, *notes)


def has_mean(fit: Linearised) -> bool:
    """Tell whether an estimate can be averaged, on the scale on which it is pooled."""
    return bool(np.isfinite(fit.value) and not fit.obstacle and (fit.value or not fit.is_ratio))


def pool_estimates(estimates: Sequence[Estimate]) -> Estimate:
    """Pool estimates of one measure."""
    pooling, errors = Pooling(), [each._require_standard_error() for each in estimates]
    if not all(has_mean(each._fit) for each in estimates):
        raise DegenerateDataError("An estimate or its logarithm is infinite, so there is no mean.")
    fit, direction = pooling.fits([each._fit for each in estimates], errors), estimates[0].direction
    return Estimate._of(
        fit, variance="Rubin's rules", direction=direction, **pooling.record(estimates)
    )


def pool_comparisons(comparisons: Sequence[Comparison]) -> Comparison:
    """Pool the estimates, and compare them again."""
    pooling, first = Pooling(), comparisons[0]
    tests = pooling.pair_tests([each._tests for each in comparisons])
    kept = ["alternative", "adjust", "confidence_level", "measure", "directions"]
    kept += ["_subject", "_is_mixed"]
    how = "; pooled by Rubin's rules" + " with Student's t" * (tests.rule != "auto")
    return build_comparison(
        list(first.directions),
        tests,
        method=first.method + how,
        **{name: getattr(first, name) for name in kept},
        **pooling.record(comparisons),
    )


def pool_tables(results: Sequence[Result]) -> Result:
    """Pool a result that holds tables of estimates, field by field."""
    pooling, first = Pooling(), results[0]
    parts = {name: pooling.parts([getattr(x, name) for x in results]) for name in first._poolable}
    return replace(first, **parts, **pooling.record(results))


def _mapped(fit: Linearised, function: Callable[[Any], Any], slope: float) -> Linearised:
    """Return a rising function of an estimate, given its slope there."""
    limits = MappedLimits(fit.default_limits, function)
    corrected = replace(fit.uncertainty, standard_error=slope * fit.uncertainty.standard_error)
    return replace(
        fit,
        value=limits.estimate,
        chance=float(function(fit.chance)),
        minimum=limits.minimum,
        design=KnownVariance(
            slope * fit.standard_error, corrected, own_degrees=fit.design.design_degrees
        ),
        influence=WHOLE,
        own_limits=limits,
        own_description=fit.description,
        recomputation=None,
    )


def _log(values: Any) -> Any:
    with np.errstate(divide="ignore"):
        return np.log(values)


def _exp(values: Any) -> Any:
    with np.errstate(over="ignore"):
        return np.exp(values)


def _pooled_fit(fits: Sequence[Linearised], within: float, between: float) -> Linearised:
    first, parts = fits[0], [fit.default_limits for fit in fits]
    corrected = float(np.mean([fit.uncertainty.standard_error**2 for fit in fits]))
    with np.errstate(divide="ignore"):
        complete = 1 / np.mean([1 / part.degrees_of_freedom for part in parts])
    uncertainty = Uncertainty(
        standard_error=float(np.sqrt(corrected + between)),
        degrees_of_freedom=float(pooled_degrees(corrected, between, complete, len(fits))),
        effective_sizes=first.uncertainty.effective_sizes,
    )
    of_design = min(fit.design.design_degrees for fit in fits)
    standard_degrees = float(pooled_degrees(within, between, of_design, len(fits)))
    value = first.value + float(np.mean([fit.value - first.value for fit in fits]))
    return Linearised(
        name=first.name,
        estimand=first.estimand,
        value=value,
        chance=float(np.mean([fit.chance for fit in fits])),
        minimum=first.minimum,
        maximum=first.maximum,
        is_ratio=first.is_ratio,
        has_standard=first.has_standard,
        standard_scale=first.usual_scale,
        is_difference=first.is_difference,
        design=KnownVariance(
            float(np.sqrt(within + between)), uncertainty, own_degrees=standard_degrees
        ),
        own_description=_shared_description(fits),
        influence=WHOLE,
        own_limits=_PooledLimits(value, parts, corrected, complete, uncertainty),
    )


def _shared_description(fits: Sequence[Linearised]) -> Mapping[str, object]:
    """Return the lines on the design, with the range of a number that the imputations change."""
    lines = dict(fits[0].description)
    for name in lines:
        found: set[Any] = {fit.description.get(name, lines[name]) for fit in fits}
        if len(found) > 1:
            lines[name] = f"{min(found)} to {max(found)}"
    return lines


@dataclass(eq=False)
class _PooledLimits(DefaultLimits):
    """The imputations' own margins down and up, with what Rubin's rules add to a Student margin."""

    estimate: float
    parts: Sequence[DefaultLimits]
    within: float
    complete_degrees: float
    pooled: Uncertainty

    def __post_init__(self) -> None:
        self.minimum, self.maximum = self.parts[0].minimum, self.parts[0].maximum

    @property
    def degrees_of_freedom(self) -> float:
        return self.pooled.degrees_of_freedom

    def __call__(self, z: Any) -> Limits:
        margin = self.pooled.standard_error * student_quantile(z, self.degrees_of_freedom)
        added = np.maximum(
            margin**2 - self.within * student_quantile(z, self.complete_degrees) ** 2, 0
        )
        margins = np.array([np.subtract(part(z), part.estimate) for part in self.parts])
        down, up = np.sqrt((margins**2).mean(axis=0) + added)
        return np.maximum(self.estimate - down, self.minimum), np.minimum(
            self.estimate + up, self.maximum
        )

    def unseen_margins(self, z: Any) -> Limits:
        down, up = np.mean([part.unseen_margins(z) for part in self.parts], axis=0)
        return down, up
