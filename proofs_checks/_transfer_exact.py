"""The second paper's errors and regrets in exact fractions, independent of ordinalstats."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise, product
from typing import Any

from hypothesis import strategies as st

from ordinalstats import bounds, transfer
from proofs_checks._exact import Finite, Row, credit, scaled
from proofs_checks._run import Run

HALF = Fraction(1, 2)
_INNER = [Fraction(v) for v in ("1/2", "1/4", "3/4", "1/3", "1/100", "499/1000", "51/100", "9/10")]
_CHANCES = st.sampled_from([Fraction(0), Fraction(1), *_INNER]) | st.sampled_from([0, 1])
_MASSES = st.sampled_from([1, 1, 2, 3, 5, 40, 1000, 1001])


@dataclass(frozen=True)
class Scored:
    """Two classes on m points: the law of X, eta = P(positive | x), a score f and a cost c."""

    mu: tuple[Fraction, ...]
    eta: tuple[Fraction, ...]
    f: tuple[Fraction, ...]
    c: Fraction

    @classmethod
    def of(cls, mu: Row, eta: Row, f: Row, c: Any = HALF) -> "Scored":
        """Make a case from numbers or strings; the law is given up to scale."""
        return cls(scaled(mu), tuple(map(Fraction, eta)), tuple(map(Fraction, f)), Fraction(c))

    def scored_by(self, f: Row) -> "Scored":
        """Return the same distribution and cost with another score."""
        return Scored.of(self.mu, self.eta, f, self.c)

    def mean(self, values: Iterable[Any]) -> Fraction:
        """Return the mean of a function of X."""
        return sum((m * v for m, v in zip(self.mu, values, strict=True)), Fraction(0))

    @cached_property
    def p(self) -> Fraction:
        """Return the prevalence."""
        return self.mean(self.eta)

    @cached_property
    def finite(self) -> Finite:
        """Return the same distribution by its class laws."""
        positive = [m * e for m, e in zip(self.mu, self.eta, strict=True)]
        negative = [m - mass for m, mass in zip(self.mu, positive, strict=True)]
        return Finite.of([negative, positive], [1 - self.p, self.p])

    def cost_error(self, calls: Row, c: Fraction) -> Fraction:
        """Return the cost-sensitive error of calling some points positive."""
        pairs = zip(self.eta, calls, strict=True)
        return self.mean(c * (1 - e) if call else (1 - c) * e for e, call in pairs)

    def cost_regret(self, calls: Row) -> Fraction:
        """Return that error less the least possible."""
        least = self.mean(min(self.c * (1 - e), (1 - self.c) * e) for e in self.eta)
        return self.cost_error(calls, self.c) - least

    @cached_property
    def cuts(self) -> list[list[bool]]:
        """Return the calls of every threshold."""
        return [[s > t for s in self.f] for t in [min(self.f) - 1, *sorted(set(self.f))]]

    def least_cost(self, c: Fraction) -> Fraction:
        """Return the error of the best threshold."""
        return min(self.cost_error(calls, c) for calls in self.cuts)

    @cached_property
    def threshold_regret(self) -> Fraction:
        """Return the regret of the best threshold."""
        return min(map(self.cost_regret, self.cuts))

    @cached_property
    def area(self) -> Fraction:
        """Return the area under the cost curve, which bends only at means of eta between cuts."""
        means = (mean for _, _, mean in self._stretches())
        costs = sorted({Fraction(0), Fraction(1), *means})
        vertices = pairwise((c, self.least_cost(c)) for c in costs)
        return sum(((b - a) * (u + v) / 2 for (a, u), (b, v) in vertices), Fraction(0))

    @cached_property
    def ranking_error(self) -> Fraction:
        """Return 1 - AUC."""
        (negative, positive), f = self.finite.f, self.f
        pairs = product(self.finite.points, repeat=2)
        return 1 - sum(
            (negative[x] * positive[y] * credit([f[x], f[y]]) for x, y in pairs), Fraction(0)
        )

    @cached_property
    def ranking_regret(self) -> Fraction:
        """Return the AUC of eta less that of f."""
        return self.ranking_error - self.scored_by(self.eta).ranking_error

    @property
    def scaled_regret(self) -> Fraction:
        """Return R = 2 p (1 - p) times the ranking regret."""
        return 2 * self.p * (1 - self.p) * self.ranking_regret

    @property
    def squared_error(self) -> Fraction:
        """Return the squared error of f as a probability."""
        pairs = zip(self.eta, self.f, strict=True)
        return self.mean(e * (1 - q) ** 2 + (1 - e) * q**2 for e, q in pairs)

    @property
    def squared_regret(self) -> Fraction:
        """Return that error less the least possible."""
        return self.squared_error - self.scored_by(self.eta).squared_error

    @property
    def absolute_error(self) -> Fraction:
        """Return E|f - eta|."""
        return self.mean(abs(q - e) for e, q in zip(self.eta, self.f, strict=True))

    @cached_property
    def conditioned(self) -> "Scored":
        """Return the case scored by E[eta | f]."""
        return self.scored_by([self._mean_between(s, s) for s in self.f])

    @cached_property
    def calibrated(self) -> "Scored":
        """Return the case scored by Cal(f), from the max-min formula rather than by pooling."""
        means = {(low, high): mean for low, high, mean in self._stretches()}
        levels = set(self.f)
        return self.scored_by(
            [
                max(min(means[a, b] for b in levels if b >= s) for a in levels if a <= s)
                for s in self.f
            ]
        )

    @property
    def floats(self) -> list[float]:
        """Return the scores as the library takes them."""
        return [float(s) for s in self.f]

    @property
    def weighted_sample(self) -> dict[str, Any]:
        """Return the distribution as the arguments of the library's functions of a sample."""
        rows = [
            (y, s, float(self.finite.p[y] * mass))
            for y, law in enumerate(self.finite.f)
            for s, mass in zip(self.floats, law, strict=True)
            if mass
        ]
        return dict(
            zip(("y_true", "y_score", "sample_weight"), zip(*rows, strict=True), strict=True)
        )

    def population(self) -> "transfer.Population":
        """Return the library's errors and regrets."""
        return transfer.population(self.finite.library, self._rule)

    def require_audit(self, run: Run, sides: dict[str, tuple[Any, Any]]) -> None:
        """Require that the library's audit finds these left and right sides."""
        found = bounds.audit(self.finite.library, self._rule, cost=float(self.c))
        for name, expected in sides.items():
            run.close([found[name].lhs, found[name].rhs], expected, name, self, tolerance=1e-8)
            run.require(found[name].holds, "the audit rejects", name, self)

    def _rule(self, X: Any) -> list[float]:
        # A function, because a list of one score would be read as a linear rule's coefficient.
        return [float(self.f[x]) for x in X[:, 0]]

    def _mean_between(self, low: Fraction, high: Fraction) -> Fraction:
        inside = [low <= s <= high for s in self.f]
        return self.mean(e * i for e, i in zip(self.eta, inside, strict=True)) / self.mean(inside)

    def _stretches(self) -> Iterator[tuple[Fraction, Fraction, Fraction]]:
        pairs = product(set(self.f), repeat=2)
        return ((a, b, self._mean_between(a, b)) for a, b in pairs if a <= b)


def binned(bins: int) -> Scored:
    """Return certain labels, scored by a calibrated probability uniform on some midpoints."""
    middles = [Fraction(2 * i + 1, 2 * bins) for i in range(bins)]
    return Scored.of([*middles, *(1 - q for q in middles)], [1] * bins + [0] * bins, middles * 2)


def cases(*extreme: Scored) -> st.SearchStrategy[Scored]:
    """Draw cases with scores in [0, 1], full of ties, and now and then one near equality."""
    points = st.lists(st.tuples(_MASSES, _CHANCES, _CHANCES), min_size=1, max_size=5)
    drawn = st.builds(_from_points, points, st.sampled_from(_INNER)).filter(lambda s: 0 < s.p < 1)
    return drawn | st.sampled_from(extreme) if extreme else drawn


def _from_points(points: list[tuple[Any, Any, Any]], c: Fraction) -> Scored:
    mu, eta, f = zip(*points, strict=True)
    return Scored.of(mu, eta, f, c)
