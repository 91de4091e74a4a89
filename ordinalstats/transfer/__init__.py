"""From a ranking to decisions and to probabilities (Narasimhan and Agarwal, 2013)."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from ordinalstats.transfer._calibration import Calibration, calibrate, calibrate_ordinal
from ordinalstats.transfer._cost_curve import CostCurve, cost_curve
from ordinalstats.transfer._threshold import Threshold, optimal_threshold

if _TYPE_CHECKING:
    from ordinalstats.transfer._population import Population, population
    from ordinalstats.transfer._wrappers import CalibratedRanker, ThresholdedRanker

__all__ = [
    "CalibratedRanker",
    "Calibration",
    "CostCurve",
    "Population",
    "Threshold",
    "ThresholdedRanker",
    "calibrate",
    "calibrate_ordinal",
    "cost_curve",
    "optimal_threshold",
    "population",
]

# These need scipy.stats or scikit-learn, so they load on first use.
_HOMES = {
    "CalibratedRanker": "_wrappers",
    "Population": "_population",
    "ThresholdedRanker": "_wrappers",
    "population": "_population",
}

if not _TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(_import_module(f"{__name__}.{_HOMES[name]}"), name)
