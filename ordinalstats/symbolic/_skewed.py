"""Exponential, gamma and beta classes."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import sympy as sp

from ordinalstats.symbolic._docstrings import shared_docs
from ordinalstats.symbolic._formulas import Formulas, tidy
from ordinalstats.symbolic._integrals import OrderedIntegral
from ordinalstats.symbolic._parameters import Assume, Expr, by_class, direction_of, require_positive
from ordinalstats.symbolic._quantiles import BetaOddsCdf, BetaOddsQuantile, GammaCdf, GammaQuantile

_MOST_WHOLE = 60  # The sum of whole shapes up to which the closed form is worth its length.


@shared_docs
def exponential(rates: Any, *, assume: Assume = None) -> Formulas:
    r"""Derive the optimal VUS, AUCs and ROC surface of exponential classes.

    Parameters
    ----------
    rates : sequence of numbers or SymPy expressions
        The rate of each class, which is the reciprocal of its mean. The rates must all fall, which
        makes the classes "increasing", or all rise.
    %(assume)s

    Returns
    -------
    %(formulas)s

    Raises
    ------
    %(family_errors)s

    See Also
    --------
    ordinalstats.symbolic.gamma : The wider family of gamma classes.
    ordinalstats.models.ExponentialFamily.exponential : The same model in numbers, for any rule.

    Notes
    -----
    With falling rates :math:`r_k` the optimal score is :math:`x`, and for classes :math:`l < k`

    .. math::

        \mathrm{AUC}_{lk} = \frac{r_l}{r_l + r_k}, \qquad
        \mathrm{VUS} = \prod_{k=1}^K \frac{r_k}{r_k + \dots + r_K}.

    Let :math:`\alpha` and :math:`\gamma` be the true class fractions of the first and the last of
    three classes. The height of the surface is :math:`(1 - \alpha)^{r_2/r_1} - \gamma^{r_2/r_3}`,
    or 0 if that is negative.

    Examples
    --------
    >>> import sympy
    >>> from ordinalstats.symbolic import exponential
    >>> d = sympy.Symbol("d", positive=True)
    >>> exponential([1 + 2 * d, 1 + d, 1]).vus
    (2*d + 1)/(3*(d + 2))
    """
    (listed,) = by_class(rates=rates)
    return _Gamma("Exponential", [sp.S.One] * len(listed), listed, assume)


@shared_docs
def gamma(shapes: Any, rates: Any = 1, *, assume: Assume = None) -> Formulas:
    r"""Derive the optimal VUS, AUCs and ROC surface of gamma classes.

    Parameters
    ----------
    shapes : number, SymPy expression, or a sequence of them
        The shape of every class, or of each.
    rates : number, SymPy expression, or a sequence of them, default 1
        The rate of every class, or of each. This or ``shapes`` must be a sequence. If both vary,
        they must move in opposite directions.
    %(assume)s

    Returns
    -------
    %(formulas)s

    Raises
    ------
    %(family_errors)s

    See Also
    --------
    ordinalstats.symbolic.exponential : The case in which every shape is 1.
    ordinalstats.models.ExponentialFamily.gamma : The same model in numbers, for any rule.

    Notes
    -----
    With the shape :math:`a_k` and the rate :math:`r_k`, class :math:`k` has the density

    .. math::

        f_k(x) = \frac{r_k^{a_k}}{\Gamma(a_k)} x^{a_k - 1} e^{-r_k x}, \qquad x > 0.

    The optimal score is :math:`x` if the shapes rise and the rates fall. The VUS and AUCs are
    rational in the rates if the shapes are whole numbers that sum to at most 60, or are all 1.
    Otherwise they are integrals that can be evaluated and differentiated. The surface is written
    with gamma quantiles.

    Examples
    --------
    >>> import sympy
    >>> from ordinalstats.symbolic import gamma
    >>> r = sympy.Symbol("r", positive=True)
    >>> gamma(2, [r, 1], assume="increasing").vus
    r**2*(r + 3)/(r + 1)**3
    """
    first, second = by_class(shapes=shapes, rates=rates)
    return _Gamma("Gamma", first, second, assume)


@shared_docs
def beta(a: Any, b: Any, *, assume: Assume = None) -> Formulas:
    r"""Derive the optimal VUS, AUCs and ROC surface of beta classes.

    Parameters
    ----------
    a, b : number, SymPy expression, or a sequence of them
        The two shapes, each given once for all classes or once for each. At least one must be a
        sequence. If both vary, they must move in opposite directions.
    %(assume)s

    Returns
    -------
    %(formulas)s

    Raises
    ------
    %(family_errors)s

    See Also
    --------
    ordinalstats.models.ExponentialFamily.beta : The same model in numbers, for any rule.

    Notes
    -----
    Class :math:`k` has a density proportional to :math:`x^{a_k - 1} (1 - x)^{b_k - 1}` on (0, 1).
    The optimal score is :math:`x` if the :math:`a_k` rise and the :math:`b_k` fall. If every
    :math:`b_k` is also 1,

    .. math::

        \mathrm{VUS} = \prod_{k=1}^K \frac{a_k}{a_1 + \dots + a_k}.

    More generally, the VUS and AUCs are rational in one shape if the values of the other are whole
    numbers that sum to at most 60. Otherwise they are integrals that can be evaluated and
    differentiated. The surface is written with beta quantiles.

    With every :math:`b_k` at 1, classes :math:`l < k` have the AUC :math:`a_k / (a_l + a_k)`. At
    the true class fractions :math:`\alpha` and :math:`\gamma` of the first and the last of three
    classes, the height is then :math:`(1 - \gamma)^{a_2/a_3} - \alpha^{a_2/a_1}`, or 0 if that is
    negative.

    Examples
    --------
    >>> from ordinalstats.symbolic import beta
    >>> beta(1, [0.04, 0.02, 0.01]).vus
    8/21
    """
    first, second = by_class(a=a, b=b)
    return _Beta("Beta", first, second, assume)


class _TwoParameters(Formulas):
    """Classes that move up with their first parameter, and down with their second."""

    names: tuple[str, str]

    def __init__(self, name: str, first: list[Expr], second: list[Expr], assume: Assume) -> None:
        positive = [
            *require_positive(self.names[0], first),
            *require_positive(self.names[1], second),
        ]
        rising = dict(zip(self.names, (first, [-x for x in second]), strict=True))
        varying = {k: values for k, values in rising.items() if len(set(values)) > 1}
        self._direction, ordered = direction_of(varying, assume, [*first, *second])
        self._laws = list(zip(first, second, strict=True))
        super().__init__(name, len(first), [*positive, *ordered])

    def _volume(self, classes: Sequence[int]) -> Expr:
        laws = [self._laws[k] for k in classes][:: self._direction]
        return 1 / sp.factorial(len(laws)) if len(set(laws)) == 1 else self._in_order(laws)

    def _between(self, alpha: Expr, gamma: Expr) -> Expr:
        low, middle, high = self._laws[:: self._direction]
        below, above = (alpha, gamma)[:: self._direction]
        return self._share_below(middle, high, 1 - above) - self._share_below(middle, low, below)

    @abstractmethod
    def _in_order(self, laws: Sequence[tuple[Expr, Expr]]) -> Expr:
        """Return the chance that one draw from each law is in rising order."""

    @abstractmethod
    def _share_below(self, law: tuple[Expr, Expr], other: tuple[Expr, Expr], share: Expr) -> Expr:
        """Return a law's mass below a quantile of another."""


class _Gamma(_TwoParameters):
    names = ("shapes", "rates")

    def _in_order(self, laws: Sequence[tuple[Expr, Expr]]) -> Expr:
        if not _are_whole(shape for shape, _ in laws):
            return OrderedIntegral.of([partial(_gamma_density, *law) for law in laws])
        # The later classes are in order above t with the chance exp(-total t) Σ terms[j] t^j.
        terms, total = {0: sp.S.One}, sp.S.Zero
        for shape, rate in reversed(laws):
            total += rate
            integrated: dict[int, Expr] = defaultdict(int)
            for j, term in terms.items():
                n = j + int(shape) - 1
                for i in range(n + 1):
                    integrated[i] += term * sp.ff(n, n - i) / total ** (n + 1 - i)
            terms = {i: x * rate**shape / sp.gamma(shape) for i, x in integrated.items()}
        return tidy(terms[0])

    def _share_below(self, law: tuple[Expr, Expr], other: tuple[Expr, Expr], share: Expr) -> Expr:
        if law == other:
            return share
        if law[0] == other[0] == 1:
            return 1 - (1 - share) ** sp.cancel(law[1] / other[1])
        return GammaCdf(GammaQuantile(share, other[0]) * sp.cancel(law[1] / other[1]), law[0])


class _Beta(_TwoParameters):
    names = ("a", "b")

    def _in_order(self, laws: Sequence[tuple[Expr, Expr]]) -> Expr:
        mirrored = [(b, a) for a, b in reversed(laws)]
        whole = [each for each in (laws, mirrored) if _are_whole(b for _, b in each)]
        if not whole:
            return OrderedIntegral.of([partial(_odds_density, *law) for law in laws])
        # The earlier classes are in order below t with the chance Σ terms[j] t^(total + j).
        terms, total = {0: sp.S.One}, sp.S.Zero
        for a, b in min(whole, key=lambda each: sum(b for _, b in each)):
            total += a
            integrated: dict[int, Expr] = defaultdict(int)
            for j, term in terms.items():
                for i in range(b):
                    integrated[i + j] += term * (-1) ** i * sp.binomial(b - 1, i)
            scale = sp.rf(a, b) / sp.gamma(b)
            terms = {j: x * scale / (total + j) for j, x in integrated.items()}
        return tidy(sum(terms.values()))

    def _share_below(self, law: tuple[Expr, Expr], other: tuple[Expr, Expr], share: Expr) -> Expr:
        if law == other:
            return share
        if law[1] == other[1] == 1:
            return share ** sp.cancel(law[0] / other[0])
        if law[0] == other[0] == 1:
            return 1 - (1 - share) ** sp.cancel(law[1] / other[1])
        return BetaOddsCdf(BetaOddsQuantile(share, *other), *law)


def _are_whole(shapes: Iterable[Expr]) -> bool:
    shapes = list(shapes)
    return all(x.is_Integer for x in shapes) and (sum(shapes) <= _MOST_WHOLE or set(shapes) == {1})


def _gamma_density(shape: Expr, rate: Expr, x: Expr) -> Expr:
    is_long = shape.is_number and shape > _MOST_WHOLE
    scale = sp.gamma(shape, evaluate=not is_long)
    return rate**shape * x ** (shape - 1) * sp.exp(-rate * x) / scale


def _odds_density(a: Expr, b: Expr, x: Expr) -> Expr:
    return BetaOddsCdf.density(x, a, b)
