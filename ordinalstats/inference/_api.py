"""What this subpackage offers the other ones."""

from ordinalstats.inference.comparisons._compare import compare, compare_independent
from ordinalstats.inference.comparisons._comparison import (
    Comparison,
    build_comparison,
    check_options,
)
from ordinalstats.inference.cutpoints._bootstrap import CutpointBootstrap
from ordinalstats.inference.cutpoints._cutpoints import Cutpoints, cutpoints
from ordinalstats.inference.design import _cautions
from ordinalstats.inference.design._cautions import announce
from ordinalstats.inference.design._design import Design, Uncertainty
from ordinalstats.inference.estimates import _limits
from ordinalstats.inference.estimates._base_estimate import BaseEstimate
from ordinalstats.inference.estimates._bootstrap_limits import require_enough_resamples
from ordinalstats.inference.estimates._estimate import Estimate, Interval
from ordinalstats.inference.estimates._limits import (
    AutoLimits,
    Limits,
    critical_value,
    student_quantile,
)
from ordinalstats.inference.mlr._mlr_test import MLRTest, mlr_test
from ordinalstats.inference.ranks._marker import TabulatedMarker
from ordinalstats.inference.ranks._statistics import MeanAUC, Volume
from ordinalstats.inference.ranks._vus import VUSEstimate, estimate_vus, vus
from ordinalstats.inference.regions._bands import CurveBands, curve_bands
from ordinalstats.inference.regions._operating_region import OperatingRegion, operating_region
from ordinalstats.inference.regions._region import ConfidenceRegion, confidence_region

__all__ = [
    "AutoLimits",
    "BaseEstimate",
    "Comparison",
    "ConfidenceRegion",
    "CurveBands",
    "CutpointBootstrap",
    "Cutpoints",
    "Design",
    "Estimate",
    "Interval",
    "Limits",
    "MLRTest",
    "MeanAUC",
    "OperatingRegion",
    "TabulatedMarker",
    "Uncertainty",
    "VUSEstimate",
    "Volume",
    "_cautions",
    "_limits",
    "announce",
    "build_comparison",
    "check_options",
    "compare",
    "compare_independent",
    "confidence_region",
    "critical_value",
    "curve_bands",
    "cutpoints",
    "estimate_vus",
    "mlr_test",
    "operating_region",
    "require_enough_resamples",
    "student_quantile",
    "vus",
]
