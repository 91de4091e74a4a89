"""A small exact implementation of the definitions, independent of ordinalstats."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations, product
from math import factorial, prod
from typing import Any

from ordinalstats.models import Discrete

Row = Sequence[Any]


def scaled(row: Row) -> tuple[Fraction, ...]:
    """Return the row divided by its sum."""
    total = sum(map(Fraction, row))
    return tuple(Fraction(value) / total for value in row)


def sign(value: Any) -> int:
    """Return -1, 0 or 1."""
    return (value > 0) - (value < 0)


def credit(scores: Row) -> Fraction:
    """Return the chance that a random breaking of ties leaves the scores in order."""
    in_order = list(scores) == sorted(scores)
    return Fraction(in_order, prod(factorial(run) for run in Counter(scores).values()))


def pair_loss(first: Row, second: Row, x: int, y: int) -> Fraction:
    """Return 1 if two rules order the points oppositely, 1/2 if one alone ties them, else 0."""
    return Fraction(abs(sign(first[x] - first[y]) - sign(second[x] - second[y])), 2)


def distance(law: Row, first: Row, second: Row) -> Fraction:
    """Return the Kendall distance of two rules under a law of X."""
    pairs = combinations(range(len(law)), 2)
    return 2 * sum(
        (law[x] * law[y] * pair_loss(first, second, x, y) for x, y in pairs), Fraction(0)
    )


def weak_orders(size: int) -> Iterator[tuple[int, ...]]:
    """Yield every ordering of some points, ties included, as ranks from 0."""
    return (s for s in product(range(size), repeat=size) if len(set(s)) == max(s) + 1)


@dataclass(frozen=True)
class Finite:
    """K classes on m points: f[k][x] = P(X = x | class k), with classes and points from 0."""

    f: tuple[tuple[Fraction, ...], ...]
    p: tuple[Fraction, ...]

    @classmethod
    def of(cls, rows: Sequence[Row], priors: Row | None = None) -> "Finite":
        """Make a model from rows and priors given up to scale, as numbers or as strings."""
        return cls(tuple(map(scaled, rows)), scaled(priors or [1] * len(rows)))

    @property
    def classes(self) -> range:
        """Return 0..K-1."""
        return range(len(self.f))

    @property
    def points(self) -> range:
        """Return 0..m-1."""
        return range(len(self.f[0]))

    @cached_property
    def library(self) -> Discrete:
        """Return the same model in ordinalstats."""
        rows: Any = self.f
        priors: Any = self.p
        return Discrete(rows, priors)

    @cached_property
    def mu(self) -> list[Fraction]:
        """Return the law of X."""
        return [
            sum((self.p[k] * self.f[k][x] for k in self.classes), Fraction(0)) for x in self.points
        ]

    @cached_property
    def posterior(self) -> list[tuple[Fraction, ...]]:
        """Return the class probabilities at each point; every point must have mass."""
        return [scaled([self.p[k] * self.f[k][x] for k in self.classes]) for x in self.points]

    @cached_property
    def eta(self) -> list[Fraction]:
        """Return E[Y | x], with Y in 1..K."""
        return [
            sum(((k + 1) * q for k, q in enumerate(row)), Fraction(0)) for row in self.posterior
        ]

    def minors(self, x: int, y: int) -> dict[tuple[int, int], Fraction]:
        """Return f_l(x) f_k(y) - f_k(x) f_l(y) for each pair of classes l < k."""
        f = self.f
        return {
            (a, b): f[a][x] * f[b][y] - f[b][x] * f[a][y] for a, b in combinations(self.classes, 2)
        }

    @cached_property
    def has_mlr(self) -> bool:
        """Tell whether no two points have minors of opposite signs."""
        signs = (
            {sign(m) for m in self.minors(*pair).values()} for pair in combinations(self.points, 2)
        )
        return not any({-1, 1} <= found for found in signs)

    def is_optimal(self, scores: Row) -> bool:
        """Tell whether the scores rise wherever some minor is positive."""
        pairs = product(self.points, repeat=2)
        return all(scores[x] < scores[y] for x, y in pairs if max(self.minors(x, y).values()) > 0)

    def vus(self, scores: Row, classes: Sequence[int] | None = None) -> Fraction:
        """Return the VUS of all classes or of some, by enumerating the tuples of points."""
        rows = [self.f[k] for k in classes or self.classes]
        draws = product(*([x for x in self.points if row[x]] for row in rows))
        total = Fraction(0)
        for draw in draws:
            if weight := credit([scores[x] for x in draw]):
                total += weight * prod(row[x] for row, x in zip(rows, draw, strict=True))
        return total

    def auc(self, scores: Row, lower: int) -> Fraction:
        """Return the AUC of a class and the next."""
        return self.vus(scores, [lower, lower + 1])
