"""A value and each unit's influence on it: all that intervals, tests and comparisons need."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ordinalstats._notes import Note
from ordinalstats._typing import Floats
from ordinalstats.design._api import Design, Draw, Influence, Uncertainty, VarianceModel
from ordinalstats.errors import InputError
from ordinalstats.estimates.limits._default import (
    DefaultLimits,
    Limits,
    ProportionLimits,
    gain_from_zero,
)
from ordinalstats.estimates.limits._discordant import DiscordantLimits
from ordinalstats.estimates.limits._fraction import FractionLimits
from ordinalstats.estimates.limits._standard import (
    Intervals,
    PublishedLimits,
    Scale,
    StandardLimits,
    WilsonLimits,
)
from ordinalstats.estimates.limits._student import StudentLimits


def influence_unit(value: float) -> float:
    """Return a unit in which the influences on a tiny estimate do not underflow when squared."""
    return value if 0 < value < 1e-50 else 1.0


@dataclass(frozen=True, eq=False)
class Recomputation:
    """How to find an estimate again on each of a batch of resamples."""

    design: Design
    values: Callable[[Draw], Floats]
    influences: Callable[[Draw], Influence] | None = None  # For studentized intervals.


@dataclass(frozen=True, kw_only=True, eq=False)
class Linearised:
    """An estimate within a range. A new estimator fills these fields and gets the rest."""

    name: str
    estimand: str  # What is estimated, whatever the method. Equal ones alone can be compared.
    value: float
    chance: float = np.nan  # The value for a useless score, if there is just one.
    minimum: float = 0.0
    maximum: float = 1.0
    design: VarianceModel
    influence: Influence
    unit: float = 1.0  # Of the influence; see influence_unit.
    is_product: bool = False  # A product of uncertain factors skews further than a proportion.
    n_factors: int = 0  # Of a single product; with many, its logarithm is biased.
    is_ratio: bool = False  # Of two estimates, so that its logarithm is the more nearly normal.
    is_difference: bool = False  # Then `chance` is 0, the value for no difference.
    can_vanish: bool = False  # Unlike a proportion, it may be truly 0 where a sample's is not.
    # For each class, the change if all of it were placed worst or best; by default to the ends.
    largest_loss: Floats | None = None
    largest_gain: Floats | None = None
    adjacent_aucs: Floats | None = None  # Given for a VUS of 0, to bound what it could gain.
    own_limits: DefaultLimits | None = None  # In place of those of a proportion.
    method: str = "auto"  # The name of those limits, where the user chose them.
    own_standard_limits: DiscordantLimits | None = None
    has_standard: bool = True  # False if no interval is published, and Wald's would mislead.
    standard_scale: Scale | None = None  # Of the standard interval, if not the usual one.
    # In place of the design's, which may have weights or rows that the study did not.
    own_description: Mapping[str, object] | None = None
    recomputation: Recomputation | None = None
    obstacle: Note | None = None  # Why there is no standard error, if there is none.

    @cached_property
    def standard_error(self) -> float:
        """Return the usual standard error. There must be no `obstacle`."""
        if np.isinf(self.value):
            return np.inf
        if not self.uncertainty.standard_error:
            return 0.0
        return self.unit * float(np.sqrt(self.design.covariance(self.influence, self.influence)))

    @cached_property
    def uncertainty(self) -> Uncertainty:
        """Return the standard error corrected for small samples, with its degrees of freedom."""
        found = self.design.uncertainty(self.influence)
        slopes = None if found.variance_slopes is None else self.unit * found.variance_slopes
        return replace(
            found, standard_error=self.unit * found.standard_error, variance_slopes=slopes
        )

    @property
    def description(self) -> Mapping[str, object]:
        """Return the printed lines on how the cases were sampled."""
        return self.design.description if self.own_description is None else self.own_description

    @property
    def is_degenerate(self) -> bool:
        """Tell whether intervals made from the standard error alone would have no width."""
        is_inside = self.minimum < self.value < self.maximum
        return self.standard_error == 0 or not is_inside or self.default_limits.is_extreme

    @cached_property
    def default_limits(self) -> DefaultLimits:
        """Return the "auto" interval at every level."""
        return self.own_limits or self.proportion_limits

    @cached_property
    def standard_limits(self) -> PublishedLimits | None:
        """Return the published interval at every level; None where it would have no width."""
        if self.own_standard_limits:
            return self.own_standard_limits
        own = self.own_limits
        if isinstance(own, FractionLimits) and self.design.is_simple:
            return WilsonLimits(self.value, own.fraction.n_cases)
        if self.obstacle or not (self.has_standard and 0 < self.standard_error < np.inf):
            return None
        if (scale := self.usual_scale) != "Wald" and not self.minimum < self.value < self.maximum:
            return None
        return StandardLimits(
            estimate=self.value,
            standard_error=self.standard_error,
            scale=scale,
            design_degrees=self.design.design_degrees,
            minimum=self.minimum,
            maximum=self.maximum,
        )

    @property
    def usual_scale(self) -> Scale:
        """Return the scale of the standard interval: log-odds for a share, and logs for a ratio."""
        is_share = self.minimum == 0 and self.maximum <= 1
        is_share &= not isinstance(self.own_limits, StudentLimits)
        return self.standard_scale or ("log" if self.is_ratio else "logit" if is_share else "Wald")

    def limits_by(self, intervals: Intervals) -> DefaultLimits:
        """Return the limits that were asked for, or the default where there is no standard one."""
        return (intervals == "standard" and self.standard_limits) or self.default_limits

    @property
    def proportion_limits(self) -> ProportionLimits:
        """Return the limits that suit a share of cases or of tuples."""
        loss, gain = self.largest_loss, self.largest_gain
        if self.is_product and not (self.uncertainty.standard_error and self.value):
            gain = None  # At 0, or with all placed alike, the best seen is no guide to the best.
        if self.adjacent_aucs is not None:
            gain = gain_from_zero(self.adjacent_aucs, self.uncertainty.effective_sizes)
        return ProportionLimits(
            estimate=self.value,
            maximum=self.maximum,
            uncertainty=self.uncertainty,
            is_product=self.is_product,
            n_factors=self.n_factors,
            can_vanish=self.can_vanish,
            largest_loss=np.array(self.value) if loss is None else loss,
            largest_gain=np.array(self.maximum - self.value) if gain is None else gain,
            chance=self.chance if self.is_product else 0.0,
        )

    def for_bootstrap(self) -> Recomputation:
        """Return the way to recompute it alone, which may be quicker than `recomputation`."""
        if self.recomputation is None:
            raise InputError(
                f"{self.name} cannot be resampled: it is combined from other estimates, and has "
                'their limits. Use method="auto".'
            )
        return self.recomputation

    def finite_sample_limits(self, tail: float) -> Limits:
        """Return limits that are proved for every distribution and sample size."""
        raise InputError(
            f'{self.name} has no "finite-sample" interval, whose proof holds for the measures of '
            'ranking of a plain sample alone. Use method="auto".'
        )
