"""The right-hand sides of the inequalities of Narasimhan and Agarwal (2013).

Below, p is the prevalence and R = 2 p (1 - p) times the ranking regret. A name that ends in
``_sharper`` is this project's improvement, not the paper's statement.
"""

from collections.abc import Callable
from math import log, sqrt
from typing import Any

from ordinalstats._inputs import as_rate, check_proportion
from ordinalstats.bounds._checks import scaled_regret, size_and_risk
from ordinalstats.errors import InputError


def cost_regret_from_probability(squared_regret: float) -> float:
    """Bound the regret of thresholding a probability at the cost: sqrt(squared_regret) (NA-T1).

    The mean absolute error of the probability lies between the two.

    Examples
    --------
    >>> cost_regret_from_probability(0.04)
    0.2
    """
    return sqrt(as_rate("squared_regret", squared_regret))


def ranking_regret_from_probability(squared_regret: float, prevalence: float) -> float:
    """Bound a probability's ranking regret by sqrt(squared_regret) / (p (1 - p)) (NA-T2).

    Examples
    --------
    >>> ranking_regret_from_probability(0.04, 0.5)
    0.8
    """
    p = check_proportion("prevalence", prevalence)
    return cost_regret_from_probability(squared_regret) / (p * (1 - p))


def ranking_regret_from_probability_sharper(squared_regret: float, prevalence: float) -> float:
    """Return `ranking_regret_from_probability` over sqrt(3).

    Examples
    --------
    >>> round(ranking_regret_from_probability_sharper(0.03, 0.5), 10)
    0.4
    """
    return ranking_regret_from_probability(squared_regret, prevalence) / sqrt(3)


def threshold_regret(ranking_regret: float, prevalence: float) -> float:
    """Bound the cost-sensitive regret of a ranker's best threshold by sqrt(R) (NA-T4).

    Examples
    --------
    >>> threshold_regret(0.08, 0.5)
    0.2
    """
    return sqrt(scaled_regret(ranking_regret, prevalence))


def threshold_regret_sharper(
    ranking_regret: float, prevalence: float, *, cost: float = 0.5
) -> float:
    """Return sqrt(cost (1 - cost) R), which a constant score can attain.

    Examples
    --------
    >>> threshold_regret_sharper(0.08, 0.5)
    0.1
    """
    c = check_proportion("cost", cost)
    return sqrt(c * (1 - c) * scaled_regret(ranking_regret, prevalence))


def sample_threshold_regret(
    ranking_regret: float, prevalence: float, n: int, *, delta: float = 0.05
) -> float:
    """Bound, with chance 1 - delta, the regret of a threshold chosen on n new cases (NA-T6).

    It is sqrt(R) + sqrt(32 (2 (ln(2n) + 1) + ln(4 / delta)) / n).

    Examples
    --------
    >>> round(sample_threshold_regret(0, 0.5, 665), 3)
    1.0
    """
    n, delta = size_and_risk(n, delta)
    sampling = sqrt(32 * (2 * (log(2 * n) + 1) + log(4 / delta)) / n)
    return threshold_regret(ranking_regret, prevalence) + sampling


def sample_threshold_regret_sharper(
    ranking_regret: float, prevalence: float, n: int, *, delta: float = 0.05, cost: float = 0.5
) -> float:
    """Return sqrt(cost (1 - cost) R) + sqrt(2 ln(2 / delta) / n).

    Examples
    --------
    >>> round(sample_threshold_regret_sharper(0, 0.5, 738), 3)
    0.1
    """
    n, delta = size_and_risk(n, delta)
    return threshold_regret_sharper(ranking_regret, prevalence, cost=cost) + sqrt(
        2 * log(2 / delta) / n
    )


def calibrated_squared_regret(ranking_regret: float, prevalence: float) -> float:
    """Bound the squared regret of a calibrated probability by sqrt(4 R) (NA-L11).

    Examples
    --------
    >>> calibrated_squared_regret(0.08, 0.5)
    0.4
    """
    return sqrt(4 * scaled_regret(ranking_regret, prevalence))


def calibrated_squared_regret_sharper(ranking_regret: float, prevalence: float) -> float:
    """Return sqrt(R / 3).

    Examples
    --------
    >>> round(calibrated_squared_regret_sharper(0.06, 0.5), 10)
    0.1
    """
    return sqrt(scaled_regret(ranking_regret, prevalence) / 3)


def calibration_regret(ranking_regret: float, prevalence: float) -> float:
    """Bound the squared regret of any ranker's best calibration by sqrt(4 R) (NA-T14).

    Calibration never worsens the ranking, so NA-L11 applies. Half of it bounds the regret of the
    area under the cost curve (NA-R19).

    Examples
    --------
    >>> calibration_regret(0.08, 0.5)
    0.4
    """
    return calibrated_squared_regret(ranking_regret, prevalence)


def calibration_regret_sharper(ranking_regret: float, prevalence: float) -> float:
    """Return sqrt(R / 3).

    Examples
    --------
    >>> round(calibration_regret_sharper(0.06, 0.5), 10)
    0.1
    """
    return calibrated_squared_regret_sharper(ranking_regret, prevalence)


def sample_calibration_regret(
    ranking_regret: float, prevalence: float, n: int, *, delta: float = 0.05
) -> float:
    """Bound, with chance 1 - delta, the regret of a calibration fitted on n new cases (NA-T16).

    It is sqrt(4 R) + 96 sqrt(2 ln(n) / n) + 2 sqrt(2 ln(8 / delta) / n).

    Examples
    --------
    >>> round(sample_calibration_regret(0, 0.5, 234_001), 3)
    1.0
    """
    n, delta = size_and_risk(n, delta)
    sampling = 96 * sqrt(2 * log(n) / n) + 2 * sqrt(2 * log(8 / delta) / n)
    return calibration_regret(ranking_regret, prevalence) + sampling


def sample_calibration_regret_sharper(
    ranking_regret: float, prevalence: float, n: int, *, delta: float = 0.05
) -> float:
    """Return sqrt(R / 3) + sqrt(8 ln(2 / delta) / n).

    Examples
    --------
    >>> round(sample_calibration_regret_sharper(0, 0.5, 2952), 3)
    0.1
    """
    n, delta = size_and_risk(n, delta)
    return calibration_regret_sharper(ranking_regret, prevalence) + sqrt(8 * log(2 / delta) / n)


def sample_size(
    bound: Callable[..., float],
    target: float,
    *,
    ranking_regret: float = 0.0,
    prevalence: float = 0.5,
    **options: Any,
) -> int:
    """Return the least n at which a sample-based bound reaches a target regret.

    Parameters
    ----------
    bound : function
        `sample_threshold_regret`, `sample_calibration_regret`, or the sharper form of either.
    target : float
        Strictly between 0 and 1.
    ranking_regret, prevalence : float
        Of the ranker. By default it is perfect, and the sampling term alone counts.
    **options
        ``delta``, and ``cost`` where the bound takes it.

    Returns
    -------
    int

    Examples
    --------
    >>> sample_size(sample_threshold_regret, 0.1), sample_size(sample_threshold_regret_sharper, 0.1)
    (98441, 738)
    """
    if not getattr(bound, "__name__", "").startswith("sample_") or bound is sample_size:
        raise InputError(
            "bound must be one of the four functions named sample_..._regret[_sharper]."
        )
    too_few, enough = 0, 2**100
    floor = bound(ranking_regret, prevalence, enough, **options)
    if floor > check_proportion("target", target):
        raise InputError(
            f"No sample reaches {target}: the ranking regret alone contributes {floor:.4g}."
        )
    while enough - too_few > 1:
        n = (too_few + enough) // 2
        too_few, enough = (
            (too_few, n)
            if bound(ranking_regret, prevalence, n, **options) <= target
            else (n, enough)
        )
    return enough
