"""ROC surfaces and the volume under them, for scores that should rank ordered classes."""

from typing import TYPE_CHECKING as _TYPE_CHECKING

from ordinalstats import errors
from ordinalstats._inputs import ReplicateWeights
from ordinalstats._lazy import lazy_attributes as _lazy_attributes
from ordinalstats.roc._api import (
    ROCCurve,
    ROCSurface,
    UniversalCurve,
    classifier_surface,
    concordance_score,
    kendall_agreement,
    mean_pairwise_auc_score,
    roc_surface,
    vus_score,
)

if _TYPE_CHECKING:
    from ordinalstats import (
        bounds,
        covariates,
        models,
        planning,
        plot,
        rankers,
        regression,
        report,
        symbolic,
        tables,
        transfer,
        trinormal,
        verification,
    )
    from ordinalstats.analyses._api import (
        ConfidenceRegion,
        CurveBands,
        MLRTest,
        OperatingRegion,
        Screen,
        VUSEstimate,
        accuracy,
        compare,
        confidence_region,
        curve_bands,
        cutpoints,
        mlr_test,
        operating_region,
        reader_study,
        screen,
        subgroups,
        vus,
    )
    from ordinalstats.combining._api import (
        Comparison,
        RandomEffects,
        ReaderStudy,
        Subgroups,
        compare_independent,
        compare_paired,
    )
    from ordinalstats.combining.pooling._api import pool
    from ordinalstats.estimates._api import Estimate, Interval
    from ordinalstats.questions._api import Accuracy, CutpointBootstrap, Cutpoints, GreyZone
    from ordinalstats.rankers._api import make_vus_scorer, vus_scorer
    from ordinalstats.regression._api import PooledRegression
    from ordinalstats.validation._api import Validation, ValidationComparison, validate

__version__ = "0.2.0"

__all__ = [
    "Accuracy",
    "Comparison",
    "ConfidenceRegion",
    "CurveBands",
    "CutpointBootstrap",
    "Cutpoints",
    "Estimate",
    "GreyZone",
    "Interval",
    "MLRTest",
    "OperatingRegion",
    "PooledRegression",
    "ROCCurve",
    "ROCSurface",
    "RandomEffects",
    "ReaderStudy",
    "ReplicateWeights",
    "Screen",
    "Subgroups",
    "UniversalCurve",
    "VUSEstimate",
    "Validation",
    "ValidationComparison",
    "accuracy",
    "bounds",
    "classifier_surface",
    "compare",
    "compare_independent",
    "compare_paired",
    "concordance_score",
    "confidence_region",
    "covariates",
    "curve_bands",
    "cutpoints",
    "errors",
    "kendall_agreement",
    "make_vus_scorer",
    "mean_pairwise_auc_score",
    "mlr_test",
    "models",
    "operating_region",
    "planning",
    "plot",
    "pool",
    "rankers",
    "reader_study",
    "regression",
    "report",
    "roc_surface",
    "screen",
    "subgroups",
    "symbolic",
    "tables",
    "transfer",
    "trinormal",
    "validate",
    "verification",
    "vus",
    "vus_score",
    "vus_scorer",
]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


if not _TYPE_CHECKING:  # All that is not imported above needs more than NumPy.
    __getattr__ = _lazy_attributes(
        __name__,
        {
            "ordinalstats.combining.pooling._api": ["pool"],
            "ordinalstats.regression._api": ["PooledRegression"],
            "ordinalstats.rankers._api": ["make_vus_scorer", "vus_scorer"],
            "ordinalstats.validation._api": ["Validation", "ValidationComparison", "validate"],
            "ordinalstats.estimates._api": ["Estimate", "Interval"],
            "ordinalstats.questions._api": [
                "Accuracy",
                "CutpointBootstrap",
                "Cutpoints",
                "GreyZone",
            ],
            "ordinalstats.combining._api": [
                "Comparison",
                "RandomEffects",
                "ReaderStudy",
                "Subgroups",
                "compare_independent",
                "compare_paired",
            ],
            "ordinalstats.analyses._api": __all__,
        },
        subpackages=[
            "bounds",
            "covariates",
            "models",
            "planning",
            "plot",
            "rankers",
            "regression",
            "report",
            "symbolic",
            "tables",
            "transfer",
            "trinormal",
            "verification",
        ],
    )
