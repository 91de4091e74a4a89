"""scikit-learn estimators that learn a score for ordered classes."""

from ordinalstats.rankers._ordinal_logistic import OrdinalLogistic
from ordinalstats.rankers.decisions._classifier import OrdinalClassifier
from ordinalstats.rankers.linear._pairwise_logistic import PairwiseLogistic
from ordinalstats.rankers.linear._rank_rls import RankRLS
from ordinalstats.rankers.linear._rank_svm import RankSVM
from ordinalstats.rankers.linear._vus_maximizer import VUSMaximizer
from ordinalstats.rankers.meta._aggregation import KendallAggregation
from ordinalstats.rankers.meta._cumulative import CumulativeRanker
from ordinalstats.rankers.meta._median import kendall_median
from ordinalstats.rankers.meta._plug_in import PlugIn
from ordinalstats.rankers.trees._rank_boost import RankBoost
from ordinalstats.rankers.trees._ranking_forest import RankingForest
from ordinalstats.rankers.trees._tree_rank import TreeRank
from ordinalstats.rankers.validation._compare_learners import compare_learners
from ordinalstats.rankers.validation._cross_validated_vus import CrossValidatedVUS
from ordinalstats.rankers.validation._cross_validation import cross_validated_vus
from ordinalstats.rankers.validation._optimism import Optimism, bootstrap_optimism

__all__ = [
    "CrossValidatedVUS",
    "CumulativeRanker",
    "KendallAggregation",
    "Optimism",
    "OrdinalClassifier",
    "OrdinalLogistic",
    "PairwiseLogistic",
    "PlugIn",
    "RankBoost",
    "RankRLS",
    "RankSVM",
    "RankingForest",
    "TreeRank",
    "VUSMaximizer",
    "bootstrap_optimism",
    "compare_learners",
    "cross_validated_vus",
    "kendall_median",
]
