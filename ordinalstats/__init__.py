"""ROC surfaces and the volume under them, for scores that should rank ordered classes."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from ordinalstats import errors
from ordinalstats.roc._curve import ROCCurve
from ordinalstats.roc._empirical import classifier_surface, roc_surface
from ordinalstats.roc._kendall import kendall_agreement
from ordinalstats.roc._metrics import concordance_score, mean_pairwise_auc_score, vus_score
from ordinalstats.roc._scorer import make_vus_scorer, vus_scorer
from ordinalstats.roc._surface import ROCSurface

if _TYPE_CHECKING:
    from ordinalstats import (
        bounds,
        models,
        planning,
        plot,
        rankers,
        report,
        tables,
        transfer,
        trinormal,
    )
    from ordinalstats.inference._bands import CurveBands, curve_bands
    from ordinalstats.inference._compare import compare, compare_independent
    from ordinalstats.inference._comparison import Comparison
    from ordinalstats.inference._cutpoint_bootstrap import CutpointBootstrap
    from ordinalstats.inference._cutpoints import Cutpoints, cutpoints
    from ordinalstats.inference._estimate import Estimate, Interval
    from ordinalstats.inference._mlr_test import MLRTest, mlr_test
    from ordinalstats.inference._operating_region import OperatingRegion, operating_region
    from ordinalstats.inference._region import ConfidenceRegion, confidence_region
    from ordinalstats.inference._vus import VUSEstimate, vus

__version__ = "0.1.0"

__all__ = [
    "Comparison",
    "ConfidenceRegion",
    "CurveBands",
    "CutpointBootstrap",
    "Cutpoints",
    "Estimate",
    "Interval",
    "MLRTest",
    "OperatingRegion",
    "ROCCurve",
    "ROCSurface",
    "VUSEstimate",
    "bounds",
    "classifier_surface",
    "compare",
    "compare_independent",
    "concordance_score",
    "confidence_region",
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
    "rankers",
    "report",
    "roc_surface",
    "tables",
    "transfer",
    "trinormal",
    "vus",
    "vus_score",
    "vus_scorer",
]

# These need more than NumPy, so they load on first use.
_SUBPACKAGES = {
    "bounds",
    "transfer",
    "models",
    "planning",
    "plot",
    "report",
    "tables",
    "rankers",
    "trinormal",
}
_INFERENCE = {
    "Estimate": "_estimate",
    "Interval": "_estimate",
    "vus": "_vus",
    "VUSEstimate": "_vus",
    "Comparison": "_comparison",
    "compare": "_compare",
    "compare_independent": "_compare",
    "Cutpoints": "_cutpoints",
    "CutpointBootstrap": "_cutpoint_bootstrap",
    "cutpoints": "_cutpoints",
    "ConfidenceRegion": "_region",
    "confidence_region": "_region",
    "CurveBands": "_bands",
    "curve_bands": "_bands",
    "OperatingRegion": "_operating_region",
    "operating_region": "_operating_region",
    "MLRTest": "_mlr_test",
    "mlr_test": "_mlr_test",
}


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


if not _TYPE_CHECKING:  # Type checkers would otherwise accept any misspelt name.

    def __getattr__(name: str) -> object:
        if name in _SUBPACKAGES:
            return _import_module(f"{__name__}.{name}")
        if name in _INFERENCE:
            return getattr(_import_module(f"{__name__}.inference.{_INFERENCE[name]}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
