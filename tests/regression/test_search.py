"""The search for the maximum of a mixed model, where long steps go astray."""

import numpy as np
import pandas as pd
from pytest import approx

from ordinalstats import regression
from ordinalstats.fitting.mixed._marginal import MarginalLikelihood

RNG = np.random.default_rng(0)
DATA = pd.DataFrame({"g": np.repeat(np.arange(20), 10), "x": RNG.normal(size=200)})
DATA["y"] = np.searchsorted(
    [-2, 2], DATA.x + 3 * RNG.normal(size=20)[DATA.g] + RNG.logistic(size=200)
)


def fit():
    return regression.fit("y ~ x", DATA, random="g")


def test_a_step_that_cannot_be_evaluated_is_shortened(monkeypatch):
    expected, evaluate, failed = fit(), MarginalLikelihood.evaluate, []

    def fragile(self, parameters, n_points):
        if abs(parameters[-1]) > 1.5 and not failed:
            failed.append(parameters)
            raise np.linalg.LinAlgError
        return evaluate(self, parameters, n_points)

    monkeypatch.setattr(MarginalLikelihood, "evaluate", fragile)
    found = fit()
    assert failed
    assert (found.llf, found.random_sd) == (approx(expected.llf), approx(expected.random_sd, 1e-4))
