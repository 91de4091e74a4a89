"""The right-hand sides of the inequalities of Clémençon, Robbiano and Vayatis (2013).

A name that ends in ``_sharper`` is this project's improvement, not the paper's statement.
"""

from math import sqrt

import numpy as np
from numpy.typing import ArrayLike

from ordinalstats._inputs import as_priors, as_rate, as_rates, check_proportion
from ordinalstats._typing import Floats
from ordinalstats.bounds._checks import non_negative
from ordinalstats.errors import InputError


def vus_regret_from_auc(auc_regrets: ArrayLike) -> float:
    """Bound the VUS regret by the sum of the adjacent pairs' AUC regrets, under MLR (CRV-T2).

    The paper has three classes; it holds for any number. It is also the "if" of CRV-C1.

    Examples
    --------
    >>> vus_regret_from_auc([0.125, 0.25])
    0.375
    """
    return float(_some_rates("auc_regrets", auc_regrets).sum())


def auc_regret_from_vus_sharper(vus_regret: float) -> float:
    """Bound each adjacent AUC regret by sqrt(2 vus_regret), for three classes under MLR.

    This gives a rate to the "only if" of CRV-C1, for which the paper has no constant.

    Examples
    --------
    >>> auc_regret_from_vus_sharper(0.02)
    0.2
    """
    return sqrt(2 * as_rate("vus_regret", vus_regret))


def auc_gap_from_kendall(distance: float, share: float) -> float:
    """Bound the gap between two rules' AUCs by distance / (2 share (1 - share)) (CRV-P11).

    ``distance`` is (1 - tau) / 2 when X comes from the two classes, the higher with that ``share``.

    Examples
    --------
    >>> auc_gap_from_kendall(0.1, 0.5)
    0.2
    """
    q = check_proportion("share", share)
    return as_rate("distance", distance) / (2 * q * (1 - q))


def kendall_gap_from_auc(
    auc_regret: float, share: float, constant: float, exponent: float
) -> float:
    """Bound 1 - tau between a rule and the pair's likelihood ratio (CRV-P12, corrected).

    It is 3 c^(1 - t) (2 q (1 - q) auc_regret)^t, with t = a / (1 + a). Tau, the higher class's
    ``share`` q, and the noise condition's ``constant`` c at ``exponent`` a are all for X drawn from
    the two classes alone. As printed, with the priors of all classes, it is false.

    Examples
    --------
    >>> round(kendall_gap_from_auc(0.002, 0.5, constant=8, exponent=0.5), 10)
    1.2
    """
    return 1.5 * kendall_gap_from_auc_sharper(auc_regret, share, constant, exponent)


def kendall_gap_from_auc_sharper(
    auc_regret: float, share: float, constant: float, exponent: float
) -> float:
    """Return `kendall_gap_from_auc` with 2 in place of 3.

    Examples
    --------
    >>> round(kendall_gap_from_auc_sharper(0.002, 0.5, constant=8, exponent=0.5), 10)
    0.8
    """
    q, a = check_proportion("share", share), check_proportion("exponent", exponent)
    if not 1 <= non_negative("constant", constant) < np.inf:
        raise InputError(f"A noise constant is finite and at least 1, not {constant}.")
    power = a / (1 + a)
    return (
        2 * constant ** (1 - power) * (2 * q * (1 - q) * as_rate("auc_regret", auc_regret)) ** power
    )


def median_vus_regret(distances: ArrayLike, priors: ArrayLike) -> float:
    """Bound the VUS regret of a Kendall median, under MLR (the finite form of CRV-T3).

    It is the sum of 1 / (p_k p_(k+1)), times the mean of the aggregated rules' Kendall
    ``distances`` (1 - tau) / 2 to one optimal rule.

    Examples
    --------
    >>> median_vus_regret([0.01, 0.03], [0.25, 0.5, 0.25])
    0.32
    """
    gaps = _some_rates("distances", distances)
    return float((1 / _adjacent_products(priors)).sum() * gaps.mean())


def plug_in_vus_regret(absolute_error: float, priors: ArrayLike) -> float:
    """Bound the VUS regret of an estimate of E[Y | x] by its mean absolute error (CRV-P13).

    The factor is (p1 + p3) / (p1 p2 p3). It needs three classes, MLR, a common support, and no
    atoms in the estimate or in E[Y | x].

    Examples
    --------
    >>> plug_in_vus_regret(0.01, [0.25, 0.5, 0.25])
    0.16
    """
    if np.size(priors) != 3:
        raise InputError(
            "CRV-P13 is for three classes; plug_in_vus_regret_sharper takes any number."
        )
    return non_negative("absolute_error", absolute_error) * float(
        (1 / _adjacent_products(priors)).sum()
    )


def plug_in_vus_regret_sharper(absolute_error: float, priors: ArrayLike) -> float:
    """Return the mean absolute error over the least p_k p_(k+1); it needs MLR alone.

    Examples
    --------
    >>> plug_in_vus_regret_sharper(0.01, [0.25, 0.5, 0.25])
    0.08
    """
    return non_negative("absolute_error", absolute_error) / float(_adjacent_products(priors).min())


def _some_rates(name: str, values: ArrayLike) -> Floats:
    rates = as_rates(name, values)
    if not rates.size:
        raise InputError(f"{name} is empty.")
    return rates


def _adjacent_products(priors: ArrayLike) -> Floats:
    shares = as_priors("priors", priors, max(np.size(priors), 2))
    return shares[:-1] * shares[1:]
