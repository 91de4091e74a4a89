"""What this subpackage offers the other ones."""

from ordinalstats.transfer._calibration import calibrate, fit_calibration, interpolate_rows
from ordinalstats.transfer._cost_curve import CostCurve
from ordinalstats.transfer._masses import JointMasses
from ordinalstats.transfer._population import Population
from ordinalstats.transfer._threshold import optimal_threshold

__all__ = [
    "CostCurve",
    "JointMasses",
    "Population",
    "calibrate",
    "fit_calibration",
    "interpolate_rows",
    "optimal_threshold",
]
