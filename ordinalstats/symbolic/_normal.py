"""Normal classes."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import sympy as sp

from ordinalstats.errors import InputError
from ordinalstats.symbolic._docstrings import shared_docs
from ordinalstats.symbolic._formulas import Formulas
from ordinalstats.symbolic._integrals import OrderedIntegral, OrderedNormals, normal_cdf
from ordinalstats.symbolic._parameters import (
    Assume,
    Expr,
    by_class,
    direction_of,
    require_positive,
    weak_sign,
)


@shared_docs
def normal(means: Any, sd: Any = 1, *, assume: Assume = None) -> Formulas:
    r"""Derive the optimal VUS, AUCs and ROC surface of normal classes.

    The classes may differ in their means or in their standard deviations, but not in both.

    Parameters
    ----------
    means : number, SymPy expression, or a sequence of them
        The mean of every class, or of each.
    sd : number, SymPy expression, or a sequence of them, default 1
        The standard deviation of every class, or of each. This or ``means`` must be a sequence.
    assume : {"increasing", "decreasing"}, optional
        Whether the parameter that varies rises or falls with the classes. It is needed if the
        symbols do not show which.

    Returns
    -------
    %(formulas)s

    Raises
    ------
    InputError
        If both parameters vary, a standard deviation is not positive, or the order of the classes
        is undecided or contradicts ``assume``.
    NoOptimalRuleError
        If the parameter that varies both rises and falls over the classes.

    See Also
    --------
    ordinalstats.models.Gaussian : Any normal classes, in numbers.

    Notes
    -----
    With rising means :math:`\mu_k` and one standard deviation :math:`\sigma`, the optimal score is
    :math:`x`. Let :math:`\Phi` be the standard normal distribution function, which the results
    write by ``erfc``. For classes :math:`l < k`,

    .. math::

        \mathrm{AUC}_{lk} = \Phi\left(\frac{\mu_k - \mu_l}{\sigma \sqrt{2}}\right).

    The VUS of three or more classes is an orthant probability: that the gaps between one draw from
    each class are all positive. It prints as ``OrderedNormals``, with the standardised means and
    then the variances, and can be evaluated. Its derivatives are such probabilities for fewer
    classes, so for three classes they have closed forms.

    With one mean :math:`\mu` and rising standard deviations :math:`\sigma_k`, the optimal score is
    :math:`\lvert x - \mu \rvert`, and

    .. math::

        \mathrm{AUC}_{lk} = \frac{2}{\pi} \arctan \frac{\sigma_k}{\sigma_l}.

    The VUS then has a closed form for three classes. For more it is an integral that can be
    evaluated. If the parameter falls with the classes, the optimal score changes sign.

    For three classes with one mean,

    .. math::

        \mathrm{VUS} = 1 - \frac{2}{\pi} \arctan \frac{\sigma_1}{\sigma_2} - \frac{2}{\pi} \arcsin
        \frac{\sigma_2^2}{\sqrt{(\sigma_1^2 + \sigma_2^2)(\sigma_2^2 + \sigma_3^2)}}.

    Let :math:`\alpha` and :math:`\gamma` be the true class fractions of the first and the last of
    three classes. Unless it is negative, the height of the surface is, with one standard deviation
    and with one mean,

    .. math::

        \Phi\Bigl(\frac{\mu_3 - \mu_2}{\sigma} - \Phi^{-1}(\gamma)\Bigr)
        - \Phi\Bigl(\Phi^{-1}(\alpha) - \frac{\mu_2 - \mu_1}{\sigma}\Bigr),

    .. math::

        \mathrm{erf}\Bigl(\frac{\sigma_3}{\sigma_2} \mathrm{erf}^{-1}(1 - \gamma)\Bigr)
        - \mathrm{erf}\Bigl(\frac{\sigma_1}{\sigma_2} \mathrm{erf}^{-1}(\alpha)\Bigr).

    Examples
    --------
    >>> from ordinalstats.symbolic import normal
    >>> (1 - normal([0, 14, 28]).vus).evalf(5)
    4.1838e-23
    """
    centres, spreads = by_class(means=means, sd=sd)
    positive = require_positive("sd", spreads)
    if _are_equal(spreads):
        direction, ordered = direction_of({"means": centres}, assume, spreads)
        return _Shifted([direction * m for m in centres], spreads[0], [*positive, *ordered])
    if not _are_equal(centres):
        raise InputError(
            "The classes may differ in means or in sd, but not in both: then the likelihood ratios "
            "are quadratic, and rarely monotone. ordinalstats.models.Gaussian takes any."
        )
    direction, ordered = direction_of({"standard deviations": spreads}, assume, spreads)
    return _Spreading(spreads, direction, [*positive, *ordered])


class _Shifted(Formulas):
    def __init__(self, means: list[Expr], spread: Expr, assumptions: list[Expr]) -> None:
        super().__init__("Normal", len(means), assumptions)
        self._means, self._spread = means, spread

    def _volume(self, classes: Sequence[int]) -> Expr:
        means = [
            sp.cancel((self._means[k] - self._means[classes[0]]) / self._spread) for k in classes
        ]
        return OrderedNormals(*means, *[1] * len(means))

    def _between(self, alpha: Expr, gamma: Expr) -> Expr:
        low, middle, high = (mean / self._spread for mean in self._means)
        upper = normal_cdf(sp.cancel(high - middle) - _normal_quantile(gamma))
        return upper - normal_cdf(_normal_quantile(alpha) - sp.cancel(middle - low))


class _Spreading(Formulas):
    def __init__(self, spreads: list[Expr], direction: int, assumptions: list[Expr]) -> None:
        super().__init__("Normal", len(spreads), assumptions)
        self._spreads, self._direction = spreads, direction

    def _volume(self, classes: Sequence[int]) -> Expr:
        spreads = [self._spreads[k] for k in classes][:: self._direction]
        if len(spreads) == 2:
            return 2 * sp.atan(sp.cancel(spreads[1] / spreads[0])) / sp.pi
        if len(spreads) > 3:
            return OrderedIntegral.of([partial(_half_normal_density, each) for each in spreads])
        # Eight times the orthant probability of X1, X2 - X1 and X3 - X2.
        u, v, w = (each**2 for each in spreads)
        angles = sp.atan(spreads[0] / spreads[1]) + sp.asin(v / sp.sqrt((u + v) * (v + w)))
        return 1 - 2 * angles / sp.pi

    def _between(self, alpha: Expr, gamma: Expr) -> Expr:
        low, middle, high = self._spreads[:: self._direction]
        below, above = (alpha, gamma)[:: self._direction]
        return sp.erf(high / middle * sp.erfinv(1 - above)) - sp.erf(
            low / middle * sp.erfinv(below)
        )


def _are_equal(values: Sequence[Expr]) -> bool:
    return all(weak_sign(value - values[0]) == 0 for value in values)


def _normal_quantile(share: Expr) -> Expr:
    return sp.sqrt(2) * sp.erfinv(2 * share - 1)


def _half_normal_density(spread: Expr, x: Expr) -> Expr:
    return sp.sqrt(2 / sp.pi) * sp.exp(-(x**2) / (2 * spread**2)) / spread
