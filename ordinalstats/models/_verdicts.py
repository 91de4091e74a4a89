"""The results of the checks of a model."""

from dataclasses import dataclass
from typing import Any

from ordinalstats._results import Printable, Printout


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Witness(Printable):
    """Two points that two likelihood ratios put in opposite orders.

    For a pair of classes (l, k) write M = f_l(x) f_k(x') - f_k(x) f_l(x').

    Attributes
    ----------
    points : tuple
        x and x'. For a matrix or a finite space, their positions.
    rising, falling : tuple of int
        The pair of classes, numbered from 1, whose M is positive, and the one whose M is negative.

    Examples
    --------
    >>> from ordinalstats.models import check_mlr
    >>> check_mlr([[3, 2, 1], [1, 3, 2], [2, 1, 3]]).witness
    from x = 0 to x' = 2, f3/f2 rises but f2/f1 falls
    """

    points: tuple[Any, Any]
    rising: tuple[int, int]
    falling: tuple[int, int]

    def _printout(self) -> Printout:
        x, other = (point.tolist() if hasattr(point, "tolist") else point for point in self.points)
        rising, falling = (f"f{upper}/f{lower}" for lower, upper in (self.rising, self.falling))
        return Printout(f"from x = {x} to x' = {other}, {rising} rises but {falling} falls")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class MLRCheck(Printable):
    """Whether likelihood ratios are monotone together, so that an optimal ranking exists.

    It is true in an ``if`` when it holds.

    Attributes
    ----------
    holds : bool
    witness : Witness or None
        The evidence when it fails.
    proved : bool
        False when a numerical search found no violation, which is short of a proof.
    method : str
        "analytic", "exhaustive" or "search".

    Examples
    --------
    >>> from ordinalstats.models import Gaussian
    >>> Gaussian([0, 1, 2], 1).check_mlr()
    MLR holds (analytic)
    """

    witness: Witness | None
    method: str

    @property
    def holds(self) -> bool:
        """Whether no two points are ordered oppositely by two likelihood ratios."""
        return self.witness is None

    @property
    def proved(self) -> bool:
        """Whether the verdict rests on an argument, a full enumeration or a witness."""
        return self.method != "search" or not self.holds

    def __bool__(self) -> bool:
        return self.holds

    def _printout(self) -> Printout:
        if not self.holds:
            return Printout(f"MLR fails ({self.method}): {self.witness}")
        caveat = "" if self.proved else ": no violation was found"
        return Printout(f"MLR holds ({self.method}{caveat})")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class OptimalityCheck(Printable):
    """Whether a rule orders all points as the likelihood ratios do (CRV-D1).

    It is true in an ``if`` when it holds.

    Attributes
    ----------
    holds : bool
    witness : tuple or None
        Points x and x' such that some ratio rises from x to x', while the rule does not.
    method : str
        "exhaustive" or "search".

    Examples
    --------
    >>> from ordinalstats.models import Gaussian
    >>> Gaussian([0, 0, 0], [1, 2, 3]).check_optimal(abs)
    The rule is optimal (search)
    """

    witness: tuple[Any, Any] | None
    method: str

    @property
    def holds(self) -> bool:
        """Whether no misordered pair was found."""
        return self.witness is None

    def __bool__(self) -> bool:
        return self.holds

    def _printout(self) -> Printout:
        if self.witness is None:
            return Printout(f"The rule is optimal ({self.method})")
        lower, higher = self.witness
        return Printout(f"The rule is not optimal: it should score {lower} below {higher}")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class NoiseCondition(Printable):
    """The noise condition for two adjacent classes (CRV-A2), found numerically.

    Attributes
    ----------
    exponent : float
        The a of the condition.
    constant : float
        The least c with E|zeta(X) - zeta(x)|^(-a) <= c for all x; infinite if there is none.
    error : float
        An estimate of its absolute error.
    density_bound : float
        The largest density B of zeta(X); infinite if it has no bound.

    Examples
    --------
    >>> from ordinalstats.models import Discrete
    >>> Discrete([[0.75, 0.25], [0.25, 0.75]]).noise_condition(1, exponent=0.5).holds
    False
    """

    exponent: float
    constant: float
    error: float
    density_bound: float

    @property
    def holds(self) -> bool:
        """Whether the constant is finite."""
        return self.constant < float("inf")

    @property
    def constant_from_density(self) -> float:
        """The constant that CRV-P10 guarantees, (2B)^a / (1 - a)."""
        return (2 * self.density_bound) ** self.exponent / (1 - self.exponent)

    def _printout(self) -> Printout:
        fields = {
            "constant": f"{self.constant:.5g} +/- {self.error:.1g}",
            "density bound": f"{self.density_bound:.5g}",
            "constant from density": f"{self.constant_from_density:.5g}",
        }
        verdict = "holds" if self.holds else "fails"
        return Printout(f"The noise condition {verdict} for a = {self.exponent}", fields)
