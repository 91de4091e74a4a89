"""The exact ROC surface of a rule on a finite model, and its integral, without ordinalstats."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, pairwise, product

from proofs_checks._exact import Finite, Row

ZERO, ONE = Fraction(0), Fraction(1)
Height = Callable[[Fraction, Fraction], Fraction]


def dot(first: Row, second: Row) -> Fraction:
    """Return the sum of the products of two rows."""
    return sum((a * b for a, b in zip(first, second, strict=True)), ZERO)


def lowest(law: Row, scores: Row, mass: Fraction) -> list[Fraction]:
    """Return each point's share in the smallest low-scoring set that has the given mass."""
    shares, left = {}, mass
    for level in sorted(set(scores)):
        here = dot(law, [score == level for score in scores])
        shares[level] = ZERO if left <= 0 else ONE if left >= here else left / here
        left -= here
    return [shares[score] for score in scores]


def highest(law: Row, scores: Row, mass: Fraction) -> list[Fraction]:
    """Return each point's share in the smallest high-scoring set that has the given mass."""
    return lowest(law, [-score for score in scores], mass)


def curve(negative: Row, positive: Row, scores: Row, rate: Fraction) -> Fraction:
    """Return the interpolated ROC curve at a false positive rate; the top of a vertical part."""
    return 1 - dot(positive, lowest(negative, scores, 1 - rate))


def breakpoints(law: Row, scores: Row) -> list[Fraction]:
    """Return 0 and the values of the cdf of the score."""
    masses = (dot(law, [score == level for score in scores]) for level in sorted(set(scores)))
    return sorted({ZERO, *accumulate(masses)})


def with_midpoints(rates: Sequence[Fraction]) -> list[Fraction]:
    """Return sorted rates, and those halfway between neighbours."""
    return sorted({*rates, *((a + b) / 2 for a, b in pairwise(rates))})


@dataclass(frozen=True)
class Surface:
    """The surface of a rule on a model with three classes."""

    model: Finite
    scores: Row

    @cached_property
    def alphas(self) -> list[Fraction]:
        """Return the rates of class 1 at which the surface may bend or jump."""
        return breakpoints(self.model.f[0], self.scores)

    @cached_property
    def gammas(self) -> list[Fraction]:
        """Return the rates of class 3 at which the surface may bend or jump."""
        return breakpoints(self.model.f[2], [-score for score in self.scores])

    def called_first(self, alpha: Fraction) -> Fraction:
        """Return L(alpha), the share of class 2 that is called class 1."""
        return dot(self.model.f[1], lowest(self.model.f[0], self.scores, alpha))

    def called_last(self, gamma: Fraction) -> Fraction:
        """Return U(gamma), the share of class 2 that is called class 3."""
        return dot(self.model.f[1], highest(self.model.f[2], self.scores, gamma))

    def margin(self, alpha: Fraction, gamma: Fraction) -> Fraction:
        """Return 1 - L(alpha) - U(gamma), which may be negative."""
        return 1 - self.called_first(alpha) - self.called_last(gamma)

    def height(self, alpha: Fraction, gamma: Fraction) -> Fraction:
        """Return the height with ties broken at random."""
        return max(ZERO, self.margin(alpha, gamma))

    def step_height(self, alpha: Fraction, gamma: Fraction) -> Fraction:
        """Return the height with the inverse inf{t : F(t) >= u} taken literally."""

        def middle_cdf_at_quantile(k: int, order: Fraction) -> Fraction:
            whole_levels = [share > 0 for share in lowest(self.model.f[k], self.scores, order)]
            return dot(self.model.f[1], whole_levels)

        return max(ZERO, middle_cdf_at_quantile(2, 1 - gamma) - middle_cdf_at_quantile(0, alpha))

    def curve(self, lower: int, upper: int, rate: Fraction) -> Fraction:
        """Return the ROC curve of two classes, counted from 0."""
        return curve(self.model.f[lower], self.model.f[upper], self.scores, rate)

    def volume(self, margin: Height | None = None) -> Fraction:
        """Integrate the positive part of `margin`, which must be affine inside each cell."""
        at, total = margin or self.margin, ZERO
        for (a, next_a), (g, next_g) in product(pairwise(self.alphas), pairwise(self.gammas)):
            # The surface may jump on a cell's edges, so its plane is read off inner points.
            width, depth = next_a - a, next_g - g
            inner = at(a + width / 3, g + depth / 3)
            along = 3 * (at(a + 2 * width / 3, g + depth / 3) - inner)
            across = 3 * (at(a + width / 3, g + 2 * depth / 3) - inner)
            corner = inner - (along + across) / 3
            for apex in (corner, corner + along + across):
                total += width * depth / 2 * _positive_mean(apex, corner + along, corner + across)
        return total


def _positive_mean(*corners: Fraction) -> Fraction:
    """Return the mean over a triangle of the positive part of an affine function."""
    low, middle, high = sorted(corners)
    if high <= 0:
        return ZERO
    if middle <= 0:
        return high**3 / (3 * (high - middle) * (high - low))
    return (low + middle + high) / 3 + _positive_mean(-low, -middle, -high)
