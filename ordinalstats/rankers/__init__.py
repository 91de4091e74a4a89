"""scikit-learn estimators that learn a score for ordered classes."""

from ordinalstats.rankers._aggregation import KendallAggregation
from ordinalstats.rankers._cross_validation import CrossValidatedVUS, cross_validated_vus
from ordinalstats.rankers._median import kendall_median
from ordinalstats.rankers._ordinal_logistic import OrdinalLogistic
from ordinalstats.rankers._ordinal_summary import OrdinalSummary
from ordinalstats.rankers._pairwise_logistic import PairwiseLogistic
from ordinalstats.rankers._plug_in import PlugIn
from ordinalstats.rankers._proportional_odds import ProportionalOddsTest
from ordinalstats.rankers._rank_boost import RankBoost
from ordinalstats.rankers._rank_rls import RankRLS
from ordinalstats.rankers._rank_svm import RankSVM
from ordinalstats.rankers._ranking_forest import RankingForest
from ordinalstats.rankers._tree_rank import TreeRank
from ordinalstats.rankers._vus_maximizer import VUSMaximizer

__all__ = [
    "CrossValidatedVUS",
    "KendallAggregation",
    "OrdinalLogistic",
    "OrdinalSummary",
    "PairwiseLogistic",
    "PlugIn",
    "ProportionalOddsTest",
    "RankBoost",
    "RankRLS",
    "RankSVM",
    "RankingForest",
    "TreeRank",
    "VUSMaximizer",
    "cross_validated_vus",
    "kendall_median",
]
