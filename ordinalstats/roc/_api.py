"""What this subpackage offers the other ones."""

from ordinalstats.roc._approximation import QUASI_MONTE_CARLO, Approximation, error_of, shortfall
from ordinalstats.roc._chain import (
    Alignment,
    link_classes,
    link_on_shared_levels,
    ordered_mass,
    placements,
    running_total,
    weighted_mean,
)
from ordinalstats.roc._curve import ROCCurve, unwrap
from ordinalstats.roc._cuts import best_concave_cuts, cheapest_cuts, class_rates, cut_keys
from ordinalstats.roc._empirical import classifier_surface, roc_surface, sample_surface
from ordinalstats.roc._hints import reversal_hint
from ordinalstats.roc._kendall import kendall_agreement, kendall_distance
from ordinalstats.roc._laws import ScoreLaws
from ordinalstats.roc._metrics import concordance_score, mean_pairwise_auc_score, vus_score
from ordinalstats.roc._partial import (
    partial_area,
    partial_area_placements,
    partial_credit,
    partial_placements,
)
from ordinalstats.roc._rule import OnThreshold, ThresholdRule, describe_rule, rule_table
from ordinalstats.roc._surface import ROCSurface, require_three_classes
from ordinalstats.roc._table import (
    ScoreTable,
    cumulative_mass,
    interpolate,
    levels_below,
    rate_rounding,
    tabulate_rows,
)
from ordinalstats.roc._threshold_text import write_intervals, write_thresholds
from ordinalstats.roc._two_chains import MAX_TIED_CLASSES, advance, block_width, first_states
from ordinalstats.roc._universal import UniversalCurve, mean_curve, sides_of
