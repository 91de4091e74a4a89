"""Distributions whose truth is known: exact ROC surfaces, MLR checks and samples."""

from ordinalstats.models._discrete import Discrete
from ordinalstats.models._examples import gaussian_square, nine_cells
from ordinalstats.models._exponential import ExponentialFamily
from ordinalstats.models._gaussian import Gaussian
from ordinalstats.models._latent import UniformNoise
from ordinalstats.models._mlr import check_mlr
from ordinalstats.models._model import Model
from ordinalstats.models._orderings import Ordering
from ordinalstats.models._univariate import Univariate
from ordinalstats.models._verdicts import MLRCheck, NoiseCondition, OptimalityCheck, Witness
from ordinalstats.roc._api import Approximation

__all__ = [
    "Approximation",
    "Discrete",
    "ExponentialFamily",
    "Gaussian",
    "MLRCheck",
    "Model",
    "NoiseCondition",
    "OptimalityCheck",
    "Ordering",
    "UniformNoise",
    "Univariate",
    "Witness",
    "check_mlr",
    "gaussian_square",
    "nine_cells",
]
