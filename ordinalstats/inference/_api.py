"""What this subpackage offers the other ones."""

from ordinalstats.inference.comparisons._compare import compare, compare_independent
from ordinalstats.inference.comparisons._comparison import Comparison
from ordinalstats.inference.comparisons._difference import DifferenceLimits, LimitCurve
from ordinalstats.inference.comparisons._joint import JointUncertainty
from ordinalstats.inference.comparisons._tests import (
    build_comparison,
    check_options,
    hotelling_pvalue,
)
from ordinalstats.inference.cutpoints._bootstrap import CutpointBootstrap
from ordinalstats.inference.cutpoints._cutpoints import Cutpoints, cutpoints
from ordinalstats.inference.design._choice import design_of
from ordinalstats.inference.design._design import (
    Influence,
    Uncertainty,
    VarianceModel,
    welch_degrees_of_freedom,
)
from ordinalstats.inference.estimates._bootstrap_limits import require_enough_resamples
from ordinalstats.inference.estimates._estimate import Estimate, Interval
from ordinalstats.inference.estimates._limits import (
    DefaultLimits,
    Limits,
    ProportionLimits,
    critical_value,
    student_quantile,
)
from ordinalstats.inference.estimates._linearised import Linearised, influence_unit
from ordinalstats.inference.mlr._mlr_test import MLRTest, mlr_test
from ordinalstats.inference.ranks._marker import TabulatedMarker
from ordinalstats.inference.ranks._statistics import MeanAUC, Volume, partial_vus_name
from ordinalstats.inference.ranks._vus import VUSEstimate, estimate_vus, vus
from ordinalstats.inference.regions._bands import CurveBands, curve_bands
from ordinalstats.inference.regions._operating_region import OperatingRegion, operating_region
from ordinalstats.inference.regions._region import ConfidenceRegion, confidence_region

__all__ = [
    "Comparison",
    "ConfidenceRegion",
    "CurveBands",
    "CutpointBootstrap",
    "Cutpoints",
    "DefaultLimits",
    "DifferenceLimits",
    "Estimate",
    "Influence",
    "Interval",
    "JointUncertainty",
    "LimitCurve",
    "Limits",
    "Linearised",
    "MLRTest",
    "MeanAUC",
    "OperatingRegion",
    "ProportionLimits",
    "TabulatedMarker",
    "Uncertainty",
    "VUSEstimate",
    "VarianceModel",
    "Volume",
    "build_comparison",
    "check_options",
    "compare",
    "compare_independent",
    "confidence_region",
    "critical_value",
    "curve_bands",
    "cutpoints",
    "design_of",
    "estimate_vus",
    "hotelling_pvalue",
    "influence_unit",
    "mlr_test",
    "operating_region",
    "partial_vus_name",
    "require_enough_resamples",
    "student_quantile",
    "vus",
    "welch_degrees_of_freedom",
]
