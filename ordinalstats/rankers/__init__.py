"""scikit-learn estimators that learn a score for ordered classes."""

from importlib import import_module as _import_module

_HOMES = {
    "CrossValidatedVUS": "_cross_validation",
    "KendallAggregation": "_aggregation",
    "OrdinalLogistic": "_ordinal_logistic",
    "PairwiseLogistic": "_pairwise_logistic",
    "PlugIn": "_plug_in",
    "RankBoost": "_rank_boost",
    "RankRLS": "_rank_rls",
    "RankSVM": "_rank_svm",
    "RankingForest": "_ranking_forest",
    "TreeRank": "_tree_rank",
    "VUSMaximizer": "_vus_maximizer",
    "cross_validated_vus": "_cross_validation",
    "kendall_median": "_median",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(_import_module(f"{__name__}.{_HOMES[name]}"), name)
