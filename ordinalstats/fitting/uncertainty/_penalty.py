"""A ridge penalty on each term's variance over the cases, of a stated or a chosen strength."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from scipy.optimize import minimize_scalar

from ordinalstats._inputs import Cases
from ordinalstats._typing import Floats, Indices
from ordinalstats.fitting.engine._fit import LinkFit, case_weights, fit_link
from ordinalstats.fitting.engine._links import Link
from ordinalstats.fitting.engine._predictors import Predictors
from ordinalstats.fitting.uncertainty._jackknife import left_out_loglik

_LEAST, _MOST_FOR_A_CASE = 0.01, 10


def fit_penalised(
    link: Link,
    predictors: Predictors,
    cases: Cases,
    terms: Sequence[Indices],
    penalty: float | str,
    n_cases: float,
) -> tuple[LinkFit, float]:
    """Return the fit and its penalty, which is set against the log-likelihood of so many cases."""
    root = _root_of_variances(predictors.location, case_weights(cases), terms)

    @cache
    def at(log_penalty: float) -> LinkFit:
        ridge = np.sqrt(np.exp(log_penalty) / n_cases) * root
        return fit_link(link, predictors, cases, ridge=ridge)

    if isinstance(penalty, str):
        chosen = _best(lambda x: left_out_loglik(at(x)), n_cases)
        return at(chosen), float(np.exp(chosen))
    return at(np.log(penalty)), penalty


def _best(gain: Callable[[float], float], n_cases: float) -> float:
    """Search the logarithm on a coarse grid, as the gain is flat at both ends, and then finely."""
    grid = np.linspace(np.log(_LEAST), np.log(_MOST_FOR_A_CASE * n_cases), 6)
    best = int(np.argmax([gain(x) for x in grid]))
    bounds = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
    found = minimize_scalar(lambda x: -gain(x), bounds=bounds, options={"xatol": 0.1})
    return float(found.x)


def _root_of_variances(columns: Floats, weights: Floats, terms: Sequence[Indices]) -> Floats:
    """Return R with |R b|² the sum of the terms' variances, which no coding or unit changes."""
    shares, root = weights / weights.sum(), np.zeros((columns.shape[1],) * 2)
    scaled = np.sqrt(shares)[:, None] * (columns - shares @ columns)
    for own in terms:
        triangle = np.linalg.qr(scaled[:, own], mode="r")
        root[np.ix_(own[: len(triangle)], own)] = triangle
    return root
