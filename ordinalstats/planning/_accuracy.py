"""Plans for a sensitivity or a specificity at a stated threshold."""

from dataclasses import replace

import numpy as np
from scipy import special, stats

from ordinalstats._inputs import check_proportion
from ordinalstats._typing import Floats, Indices
from ordinalstats.errors import InputError
from ordinalstats.estimates._api import DiscordantLimits
from ordinalstats.planning._docstrings import shared_docs
from ordinalstats.planning._forecasts import Forecast
from ordinalstats.planning._plan import Plan

_MOST_OUTCOMES = 200  # Of a large class, about so many stand for all that could happen.


@shared_docs
def from_accuracy(
    *,
    sensitivity: float | None = None,
    specificity: float | None = None,
    versus: float | None = None,
    discordance: float | None = None,
    prevalence: float | None = None,
) -> Plan:
    r"""Plan a study of a sensitivity or a specificity at a stated threshold.

    The plan is for the Clopper-Pearson interval that `accuracy` gives, and for the exact test that
    goes with it. For two tests on the same cases, it is for Tango's interval of their difference,
    which `compare_paired` gives.

    Parameters
    ----------
    sensitivity : float, optional
        The assumed sensitivity, strictly between 0 and 1. Give either this or ``specificity``. To
        plan for both, make two plans and take the larger study.
    specificity : float, optional
        The assumed specificity, strictly between 0 and 1.
    versus : float, optional
        The same rate of a second test on the same cases. The plan is then for the first less this.
    discordance : float, optional
        The share of the class's cases on which the two tests disagree. It is needed with
        ``versus``. For independent tests of the rates p and q it is p (1 - q) + q (1 - p), which is
        a cautious choice.
    prevalence : float, optional
        The proportion of positive cases among the people enrolled. With it, a
        `planning.SampleSize` also says how many people to enrol.

    Returns
    -------
    Plan
        A plan for one class, "positive" or "negative". The power for one rate needs a ``null``.

    Raises
    ------
    InputError
        Unless exactly one of ``sensitivity`` and ``specificity`` is given, or if a value is out of
        range.

    See Also
    --------
    ordinalstats.accuracy : The analysis that is planned.
    ordinalstats.planning.from_vus : Plan for an AUC or a VUS.

    Notes
    -----
    Of :math:`n` cases, the number :math:`X` classified correctly is binomial with the assumed
    probability. If :math:`L(x)` and :math:`U(x)` are the confidence limits, the mean width and the
    two-sided power against :math:`p_0` are

    .. math::

        \sum_x P(X = x) \, (U(x) - L(x)) \quad \text{and} \quad P(L(X) > p_0) + P(U(X) < p_0).

    For a large class the width is averaged over an even grid of at most about 200 outcomes. One
    case more can lose power, so a sample size is the least from which larger ones meet the goal
    too. For two tests, the sums run over the numbers of discordant cases of each kind, and the size
    is one at which the goal is met.

    References
    ----------
    %(clopper1934, tango1998)s

    Examples
    --------
    >>> from ordinalstats.planning import from_accuracy
    >>> needed = from_accuracy(sensitivity=0.9, prevalence=0.2).size_for_width(0.1)
    >>> needed.total, needed.recruits
    (155, 775)

    To show that a test is no more than 0.05 less sensitive than an equal one:

    >>> paired = from_accuracy(sensitivity=0.9, versus=0.9, discordance=0.08)
    >>> paired.size_for_power(0.8, null=-0.05, alternative="greater", alpha=0.025).total
    283
    """
    if (sensitivity is None) == (specificity is None):
        raise InputError(
            "Give either sensitivity or specificity. For both, make two plans and take the larger "
            "study."
        )
    is_positive = specificity is None
    quantity = "sensitivity" if is_positive else "specificity"
    rate = check_proportion(quantity, sensitivity if is_positive else specificity)
    share = None if prevalence is None else check_proportion("prevalence", prevalence)
    plan = Plan(
        quantity=quantity,
        method="Clopper-Pearson",
        null=None,
        order=("positive" if is_positive else "negative",),
        _prevalence=share if is_positive or share is None else 1 - share,
        _forecast=_Binomial(rate, np.array([rate * (1 - rate)])),
        _range=(0, 1),
    )
    if versus is None and discordance is None:
        return plan
    if versus is None or discordance is None:
        raise InputError("versus and discordance need each other.")
    other, apart = check_proportion("versus", versus), check_proportion("discordance", discordance)
    gap, most = round(rate - other, 15), min(rate + other, 2 - rate - other)
    if not abs(gap) - 1e-12 <= apart <= most + 1e-12:
        raise InputError(
            f"Tests of the rates {rate:g} and {other:g} disagree on {abs(gap):g} to {most:g} of "
            f"the cases, so discordance cannot be {apart:g}."
        )
    forecast = _Discordant(gap, np.array([apart - gap * gap]))
    quantity = f"paired difference in {quantity}"
    return replace(
        plan, quantity=quantity, method="Tango", null=0.0, _forecast=forecast, _range=(-1, 1)
    )


class _Binomial(Forecast):
    """Clopper and Pearson's interval, on a whole number of cases."""

    is_stepwise = True

    def width(self, sizes: Floats, z: float) -> float:
        n, tail = _whole(sizes), special.ndtr(-z)
        hits = _likely_counts(n, self.value)
        low = np.where(hits > 0, special.betaincinv(hits, n - hits + 1, tail), 0)
        high = np.where(hits < n, special.betainccinv(hits + 1, n - hits, tail), 1)
        return float(np.average(high - low, weights=stats.binom.pmf(hits, n, self.value)))

    def exclusion(self, sizes: Floats, z: float, null: float, side: int) -> float:
        n = _whole(sizes)
        rate, tested = (self.value, null) if side > 0 else (1 - self.value, 1 - null)
        return float(stats.binom.sf(stats.binom.isf(special.ndtr(-z), n, tested), n, rate))


class _Discordant(Forecast):
    """Tango's interval, over the numbers of cases that favour each test."""

    def width(self, sizes: Floats, z: float) -> float:
        limits, chances = self._outcomes(sizes)
        low, high = limits(z)
        return float(np.average(high - low, weights=chances))

    def exclusion(self, sizes: Floats, z: float, null: float, side: int) -> float:
        limits, chances = self._outcomes(sizes)
        return float(np.average(side * limits.score(null) > z, weights=chances))

    def _outcomes(self, sizes: Floats) -> tuple[DiscordantLimits, Floats]:
        n, discordance = _whole(sizes), self.class_variances[0] + self.value**2
        p, q = (max(discordance + sign * self.value, 0) / 2 for sign in (1, -1))
        first, second = np.meshgrid(_likely_counts(n, p), _likely_counts(n, q))
        chances = stats.binom.pmf(first, n, p) * stats.binom.pmf(second, n - first, q / (1 - p))
        first, second, chances = (x[chances > 1e-14] for x in (first, second, chances))
        return DiscordantLimits(first_alone=first / n, second_alone=second / n, n_cases=n), chances


def _likely_counts(n: int, chance: float) -> Indices:
    margin = 8 * np.sqrt(n * chance * (1 - chance)) + 8
    first, last = max(int(n * chance - margin), 0), min(int(n * chance + margin), n)
    return np.arange(first, last + 1, 1 + (last - first) // _MOST_OUTCOMES)


def _whole(sizes: Floats) -> int:
    return int(sizes[0] * (1 + 1e-12))
