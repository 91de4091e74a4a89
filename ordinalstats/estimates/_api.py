"""What this subpackage offers the other ones."""

from ordinalstats.estimates._adjustment import ADJUSTMENTS, adjusted_pvalues
from ordinalstats.estimates._estimate import Estimate, Interval
from ordinalstats.estimates._known_variance import WHOLE, KnownVariance
from ordinalstats.estimates._linearised import Linearised, Recomputation, influence_unit
from ordinalstats.estimates._means import bounded_limits, mean_fields
from ordinalstats.estimates._table import (
    COLUMNS,
    EstimateTable,
    boundary_position,
    estimate_frame,
    named_rows,
    positive_classes,
    printed_table,
    row_names,
    stacked,
    table_index,
)
from ordinalstats.estimates.limits._bootstrap import require_enough_resamples
from ordinalstats.estimates.limits._default import (
    LARGEST_Z,
    SMALLEST_Z,
    DefaultLimits,
    Limits,
    ProportionLimits,
    critical_value,
    gain_from_zero,
    hotelling_pvalue,
    pvalue_from,
    student_quantile,
    unseen_share,
)
from ordinalstats.estimates.limits._derived import (
    MappedLimits,
    RatioLimits,
    WholeRange,
    WidestLimits,
)
from ordinalstats.estimates.limits._discordant import DiscordantLimits
from ordinalstats.estimates.limits._fraction import ClassFraction, FractionLimits
from ordinalstats.estimates.limits._standard import (
    Intervals,
    PublishedLimits,
    StandardLimits,
    WilsonLimits,
    why_methods_differ,
)
from ordinalstats.estimates.limits._student import StudentLimits, WaldLimits
