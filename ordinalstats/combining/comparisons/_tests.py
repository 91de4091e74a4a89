"""Intervals and tests for the differences of any estimates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy import special

from ordinalstats import _display
from ordinalstats._notes import Note
from ordinalstats._typing import Alternative, Floats
from ordinalstats.combining.comparisons._difference import (
    AllDifferenceLimits,
    DifferenceLimits,
    LimitCurve,
    distance_to_equality,
)
from ordinalstats.combining.comparisons._joint import ROUNDING, JointUncertainty
from ordinalstats.combining.comparisons._shares import discordant_limits
from ordinalstats.design._api import Uncertainty
from ordinalstats.estimates._api import (
    WHOLE,
    DefaultLimits,
    FractionLimits,
    KnownVariance,
    Linearised,
    StandardLimits,
    WaldLimits,
    hotelling_pvalue,
    pvalue_from,
    why_methods_differ,
)

Rule = Literal["auto", "standard", "t", "normal"]
_FEW_PAIRS, _PAIRS_IN_A_BLOCK = 40, 10_000


class PairTest(NamedTuple):
    """One difference, with its limits and its test."""

    difference: float
    standard_error: float
    low: float
    high: float
    statistic: float
    deviate: float  # The normal deviate with the same p-value.
    standard: DefaultLimits | None = None  # Beside the default rule.
    is_flat: bool = False  # Whether it has no variance, and so limits as for independent estimates.


@dataclass(frozen=True, eq=False)
class PairTests:
    """Estimates with their joint uncertainty.

    The "auto" rule combines the estimates' own limits. "t" and "normal" are Wald's, with and
    without the corrections for small samples. "standard" is "normal" on the design's degrees of
    freedom.
    """

    fits: Sequence[Linearised]
    joint: JointUncertainty
    rule: Rule

    @cached_property
    def values(self) -> Floats:
        """Return the estimates."""
        return np.array([fit.value for fit in self.fits])

    def difference(self, i: int, j: int) -> Linearised:
        """Return one estimate less another."""
        (a, b), pair = (self.fits[i], self.fits[j]), self._position(i, j)
        error, degrees = float(self._errors[pair]), self.joint.degrees_of_freedom[pair]
        design_degrees = self.standard_degrees(i, j)
        by_rule = {"normal": np.inf, "standard": design_degrees}.get(self.rule, degrees)
        uncertainty = Uncertainty(
            standard_error=error,
            degrees_of_freedom=by_rule if error else degrees,
            effective_sizes=np.ones(1),
        )
        usual = float(self._usual_errors[pair])
        ends: dict[str, Any] = {"minimum": a.minimum - b.maximum, "maximum": a.maximum - b.minimum}
        discordant = None if self.joint.is_independent else discordant_limits(a, b)
        published = discordant if a.design.is_simple else None
        limits: DefaultLimits
        if published and self.rule == "standard":
            limits = published
        elif self.rule == "auto" or not error:
            correlation = self.joint.correlations[i, j] if error else 0.0
            limits = discordant or DifferenceLimits(
                self._curves[i], self._curves[j], correlation, degrees
            )
        else:
            limits = WaldLimits(estimate=a.value - b.value, uncertainty=uncertainty, **ends)
        return Linearised(
            name="Difference",
            estimand=f"Difference of {a.estimand} and {b.estimand}",
            value=a.value - b.value,
            chance=0.0,
            design=KnownVariance(usual, uncertainty, [(1.0, a), (-1.0, b)], design_degrees),
            influence=WHOLE,
            is_difference=True,
            own_limits=limits,
            own_standard_limits=published,
            method=self.rule if error else "auto",
            **ends,
        )

    def of_pair(self, i: int, j: int, z: float) -> PairTest:
        """Test one difference, and find its limits at the normal quantile z."""
        fit = self.difference(i, j)
        limits, error = fit.default_limits, fit.standard_error
        (low, high), deviate = limits(z), limits.deviate(0.0)
        if not isinstance(limits, WaldLimits):
            is_flat = not error and isinstance(limits, DifferenceLimits)
            standard = fit.standard_limits
            return PairTest(fit.value, error, low, high, deviate, deviate, standard, is_flat)
        error = fit.uncertainty.standard_error
        return PairTest(fit.value, error, low, high, fit.value / error, deviate)

    def of_all_pairs(self, z: float) -> list[PairTest]:
        """Test every difference. Many with default limits are solved together."""
        pairs = list(combinations(range(len(self.fits)), 2))
        has_shares = any(isinstance(fit.own_limits, FractionLimits) for fit in self.fits)
        if self.rule != "auto" or has_shares or len(pairs) <= _FEW_PAIRS:
            return [self.of_pair(i, j, z) for i, j in pairs]
        at, errors, found = np.array(pairs).T, self._usual_errors, []
        correlations = self.joint.correlations[*at] * (self._errors > 0)
        for rows in np.array_split(np.arange(len(pairs)), 1 + len(pairs) // _PAIRS_IN_A_BLOCK):
            degrees = self.joint.degrees_of_freedom[rows]
            limits = AllDifferenceLimits(self._curves, at[:, rows], correlations[rows], degrees)
            found += np.column_stack([errors[rows], *limits(z), limits.deviates()]).tolist()
        return [self._solved(*pair, *row) for pair, row in zip(pairs, found, strict=True)]

    def standard_degrees(self, *estimates: int) -> float:
        """Return the standard method's degrees of freedom for the differences among some.

        Those of separate samples add up. Estimates from the same cases share theirs.
        """
        degrees = [self._design_degrees[j] for j in estimates]
        is_summed = self.joint.is_independent and max(degrees) < np.inf
        return float(sum(degrees) if is_summed else min(degrees))

    def omnibus(self) -> tuple[float, float, bool]:
        """Return the statistic, its p-value, and whether it overlooks some of the differences."""
        inflation = 1.0 if self._is_uncorrected else self.joint.inflation.mean()
        covariance = self.joint.covariance * inflation**2
        contrasts = np.diff(np.eye(len(self.fits)), axis=0)
        variances, axes = np.linalg.eigh(contrasts @ covariance @ contrasts.T)
        differences = contrasts @ self.values @ axes / self.joint.unit
        varying = variances > ROUNDING * np.trace(covariance)
        is_blind = bool(
            (np.abs(differences[~varying]) > 1e-9 * abs(self.values).max() / self.joint.unit).any()
        )
        rank = int(varying.sum())
        statistic = float((differences[varying] ** 2 / variances[varying]).sum())
        if self.rule == "auto":
            statistic = distance_to_equality(self._curves, self.joint.correlations)
        if rank == 0:
            return statistic, 1.0, is_blind
        if self.rule == "standard":
            degrees = self.standard_degrees(*range(len(self.fits)))
            return statistic, hotelling_pvalue(statistic, rank, degrees), is_blind
        if self.joint.is_independent and np.diag(covariance).all():
            own = np.array([fit.uncertainty.degrees_of_freedom for fit in self.fits])
            return statistic, _welch_pvalue(statistic, np.diag(covariance), own), is_blind
        inverse_df = np.mean(1 / self.joint.degrees_of_freedom)
        degrees = 1 / inverse_df if inverse_df else np.inf
        return statistic, hotelling_pvalue(statistic, rank, degrees), is_blind

    def _solved(self, i: int, j: int, error: float, low: float, high: float, z: float) -> PairTest:
        a, b = self.fits[i], self.fits[j]
        standard = StandardLimits(
            estimate=a.value - b.value,
            standard_error=error,
            scale="Wald",
            design_degrees=self.standard_degrees(i, j),
            minimum=a.minimum - b.maximum,
            maximum=a.maximum - b.minimum,
        )
        beside = standard if error else None
        return PairTest(standard.estimate, error, low, high, z, z, beside, not error)

    def _position(self, i: int, j: int) -> int:
        """Return where `combinations` lists a pair."""
        low, high = sorted((i, j))
        return low * (2 * len(self.fits) - low - 3) // 2 + high - 1

    @cached_property
    def _design_degrees(self) -> list[float]:
        return [fit.design.design_degrees for fit in self.fits]

    @property
    def _is_uncorrected(self) -> bool:
        return self.rule in ("normal", "standard")

    @cached_property
    def _usual_errors(self) -> Floats:
        return self.joint.difference_errors()

    @cached_property
    def _errors(self) -> Floats:
        return self._usual_errors * (1 if self._is_uncorrected else self.joint.inflation)

    @cached_property
    def _curves(self) -> list[LimitCurve]:
        return [LimitCurve(fit.default_limits) for fit in self.fits]


def paired_difference(a: Linearised, b: Linearised, rule: Rule, z: float) -> PairTest:
    """Test one difference of estimates from the same cases, with its limits at the quantile z."""
    return PairTests([a, b], JointUncertainty.paired([a, b]), rule).of_pair(0, 1, z)


def _welch_pvalue(statistic: float, variances: Floats, degrees_of_freedom: Floats) -> float:
    """Refer it to the F of Welch's analysis of variance, for independent estimates."""
    k, weights = len(variances), variances.min() / variances
    inverse_df = ((1 - weights / weights.sum()) ** 2 / degrees_of_freedom).sum() / (k * k - 1)
    ratio = statistic / (k - 1) / (1 + 2 * (k - 2) * inverse_df)
    return float(special.fdtrc(k - 1, 1 / max(3 * inverse_df, 1e-9), ratio))


def disagreement_note(
    tests: Mapping[str, PairTest], z: float, alternative: Alternative = "two-sided"
) -> Note | None:
    """Give the standard method's result for the differences on which it decides otherwise."""
    level, found, is_default_wider = pvalue_from(z, "two-sided"), [], False
    for name, test in tests.items():
        if test.standard is None:
            continue
        own, other = (pvalue_from(x, alternative) for x in (test.deviate, test.standard.deviate(0)))
        if (own < level) != (other < level):
            low, high = map(_display.number, test.standard(z))
            found.append(f"{name}: {low} to {high}, p {_display.pvalue(other)}")
            is_default_wider |= other < own
    if not found:
        return None
    listed = "; ".join(found[:3]) + (f"; and {len(found) - 3} more" if len(found) > 3 else "")
    return Note(
        "standard_method_differs",
        f"The standard method reaches another conclusion ({listed}). "
        + why_methods_differ(is_default_wider=is_default_wider),
        python="If such cases can be ruled out, as with one score and a slight change to it, use "
        'method="standard".'
        if is_default_wider
        else "",
    )
