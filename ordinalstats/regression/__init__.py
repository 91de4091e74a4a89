"""Ordinal regression from a formula: its effects, its validation, and a file to hand over."""

from ordinalstats.fitting._api import ProportionalOddsTest
from ordinalstats.regression._anova import anova
from ordinalstats.regression._fit import fit
from ordinalstats.regression._model import RegressionModel, load
from ordinalstats.regression._pooled import PooledRegression as PooledRegression
from ordinalstats.regression._result import RegressionFit
from ordinalstats.regression._summary import RegressionSummary
from ordinalstats.regression.effects._results import AverageSlopes, Effect

__all__ = [
    "AverageSlopes",
    "Effect",
    "ProportionalOddsTest",
    "RegressionFit",
    "RegressionModel",
    "RegressionSummary",
    "anova",
    "fit",
    "load",
]
