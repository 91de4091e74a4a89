"""Plots of computed results. Each takes matplotlib axes as ``ax``, and returns them."""

from ordinalstats.plot._covariates import cutpoints_along, vus_along
from ordinalstats.plot._curves import pairwise_curves, universal_curve
from ordinalstats.plot._forest import forest
from ordinalstats.plot._models import level_sets, likelihood_ratios
from ordinalstats.plot._overlay import roc_curves
from ordinalstats.plot._readers import readers
from ordinalstats.plot._regions import bands, operating_region, region
from ordinalstats.plot._regression import (
    effect,
    odds_ratio_curve,
    odds_ratios,
    predicted_probabilities,
)
from ordinalstats.plot._scores import scores_by_class
from ordinalstats.plot._surface import contour, surface, surface_slice
from ordinalstats.plot._transfer import cost_curve, reliability
from ordinalstats.plot._validation import calibration, decision_curves

__all__ = [
    "bands",
    "calibration",
    "contour",
    "cost_curve",
    "cutpoints_along",
    "decision_curves",
    "effect",
    "forest",
    "level_sets",
    "likelihood_ratios",
    "odds_ratio_curve",
    "odds_ratios",
    "operating_region",
    "pairwise_curves",
    "predicted_probabilities",
    "readers",
    "region",
    "reliability",
    "roc_curves",
    "scores_by_class",
    "surface",
    "surface_slice",
    "universal_curve",
    "vus_along",
]
