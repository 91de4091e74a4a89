"""The design of a survey that is known through its replicate weights alone.

An estimate's *deviations* are its changes under the replicates. They are the means of its
influences under their weights, unless it was `recomputed`: then they follow its influences as one
more array, so that sums and differences of estimates keep them.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import NoReturn, Self

import numpy as np

from ordinalstats._display import counted
from ordinalstats._inputs import Replicates, mention
from ordinalstats._notes import Note
from ordinalstats._typing import Floats, Mask
from ordinalstats.design._cases import WeightedCases
from ordinalstats.design._clusters import without_rounding
from ordinalstats.design._design import (
    FEW_EFFECTIVE_UNITS,
    CaseTerms,
    Design,
    Draw,
    Influence,
    PerEstimate,
    Uncertainty,
    VarianceModel,
    by_class,
    per_estimate,
    welch_degrees_of_freedom,
)
from ordinalstats.design._missed import clustered_sizes
from ordinalstats.errors import DegenerateDataWarning, InputError

_FEW_DEGREES = 9  # Those of ten clusters.
_LONE_DEGREES = 0.05  # A class with fewer lies all but wholly in one unit.
_NO_WEIGHT = 1e-12
_CELLS_IN_A_STEP = 2**18
_NO_RESAMPLES = Note(
    "replicates_are_no_resamples",
    "Replicate weights cannot be resampled: they give a variance, but do not name the units that "
    "were drawn. That rules out bootstrap intervals and tests, bands, confidence regions and the "
    "limits of chosen thresholds.",
    python="Keep the default method, or pass the full weights with cluster and strata.",
)


@dataclass(eq=False)
class Replicated(Design):
    """Weighted cases, and the replicates of all the cases that they come from."""

    within: WeightedCases
    replicates: Replicates
    is_recomputed: bool = False
    is_simple = False
    has_independent_classes = False
    has_fixed_class_sizes = False
    unit_name = "independent unit"

    def __post_init__(self) -> None:
        within = self.within
        self.counts, self.rows, self.origin = within.counts, within.rows, within.origin

    @property
    def description(self) -> Mapping[str, object]:
        """Give the number of replicates."""
        return {**self.within.description, "replicates": len(self.replicates.scales)}

    @property
    def design_degrees(self) -> float:
        """Return those that were stated, or else the rank of the replicates less 1."""
        return self.replicates.degrees_of_freedom

    @property
    def n_units(self) -> Floats:
        """Return the most independent units that the replicates may show in each class."""
        most = np.minimum(self.within.n_units, self.design_degrees + 1)
        return np.where(self._degrees[..., :-1] < _LONE_DEGREES, 1, most)

    @property
    def effective_units(self) -> Floats:
        """Return how many equal units, without strata, would give each class's degrees."""
        return np.minimum(self._degrees[..., :-1] + 1, self.within.effective_units)

    @property
    def effective_cases(self) -> Floats:
        """Return how many equal cases each class would be worth, were they independent."""
        return self.within.effective_cases

    @property
    def row_shares(self) -> list[Floats]:
        """Return each row's share of its class's weight."""
        return self.within.row_shares

    @property
    def is_scarce(self) -> Mask:
        """Mark the classes that have few degrees of freedom, or that some replicate lacks."""
        is_lost = by_class([growth.min(axis=-1) for growth in self._growths]) <= _NO_WEIGHT
        is_few = (self.effective_units < FEW_EFFECTIVE_UNITS) | (self.design_degrees < _FEW_DEGREES)
        return is_lost | is_few

    def batch(self, present: Sequence[Mask]) -> Self:
        """Give a marker's missing rows no weight in any replicate."""
        return replace(self, within=self.within.batch(present))

    def with_scores(self, scores: Sequence[Floats]) -> Self:
        """Hand the scores to the cases."""
        return replace(self, within=self.within.with_scores(scores))

    def select(self, classes: Sequence[int]) -> Self:
        """Keep the given classes, as a subpopulation."""
        return replace(self, within=self.within.select(classes))

    def recomputed(
        self, influence: Influence, values: Callable[[Draw], Floats], unit: PerEstimate
    ) -> tuple[Self, Influence]:
        """Find an estimate again under each replicate, and append its deviations."""
        full, *others = np.concatenate([values(draw) for draw in self._as_draws()])
        deviations = without_rounding(np.transpose(others - full), np.abs(full)[..., None])
        design = replace(self, is_recomputed=True)
        vars(design).update(_degrees=self._degrees, _factors=self._factors)  # They are costly.
        return design, [*influence, deviations / np.asarray(unit)[..., None]]

    def covariance(self, first: Influence, second: Influence) -> PerEstimate:
        """Return the scaled sum of products of the deviations from the full estimates."""
        a = self._deviations(first)
        b = a if second is first else self._deviations(second)
        return per_estimate((a * b) @ self.replicates.scales)

    def uncertainty(self, influence: Influence) -> Uncertainty:
        """Return the replicates' standard error, with degrees of freedom from their pattern."""
        variance, own = np.asarray(self.covariance(influence, influence)), self._of_rows(influence)
        of_classes = welch_degrees_of_freedom(
            by_class([part**2 @ self.replicates.scales for part in self._parts(own)]),
            np.maximum(self.effective_units - 1, 1),
        )
        overall = np.clip(self._degrees[..., -1], 1, self.design_degrees)
        degrees, apart = np.minimum(of_classes, overall), self.within.uncertainty(own)
        return replace(
            apart,
            standard_error=per_estimate(np.sqrt(variance)),
            degrees_of_freedom=per_estimate(degrees),
            effective_sizes=clustered_sizes(apart, variance, degrees, self.effective_units),
        )

    def covariance_matrix(self, influences: Influence) -> Floats:
        """Return the covariance of each two of several estimates."""
        deviations = self._deviations(influences)
        return deviations * self.replicates.scales @ deviations.T

    def case_terms(self, influence: Influence) -> list[CaseTerms]:
        """Return a term for each replicate, in place of one for each row."""
        assert self.origin
        terms = self._deviations(influence) * np.sqrt(self.replicates.scales)
        return [CaseTerms(self.origin, np.arange(len(terms)), terms)]

    def is_like(self, other: VarianceModel) -> bool:
        """Tell whether both have the same rows and replicates, and influences of one form."""
        is_same_form = isinstance(other, Replicated) and other.is_recomputed == self.is_recomputed
        return is_same_form and super().is_like(other)

    def skewness(self, influence: Influence) -> float:
        """Return the skewness that independent cases would give, as replicates keep none."""
        return self.within.skewness(self._of_rows(influence))

    def weigh(self, counts: Sequence[Floats]) -> Sequence[Floats]:
        """Multiply each class's counts by their full weights."""
        return self.within.weigh(counts)

    def draw(self, size: int, rng: np.random.Generator) -> NoReturn:
        """Refuse, as a jackknife's or a half-sample's quantiles are not the estimate's."""
        raise _NO_RESAMPLES.as_exception(InputError)

    def resampled_variance(self, influence: Influence, draw: Draw) -> NoReturn:
        """Refuse, as there are no resamples."""
        raise _NO_RESAMPLES.as_exception(InputError)

    def scarcity(self, order: Sequence[Hashable]) -> str | None:
        """Name the class that the replicates show least of, if that is little."""
        if not (is_scarce := self.is_scarce).any():
            return None
        k = int(np.where(is_scarce, self.effective_units, np.inf).argmin())
        degrees = min(self.effective_units[k] - 1, self.design_degrees)
        n_lost = (self._growths[k] <= _NO_WEIGHT).sum()
        return (
            f"The replicate weights show few independent units: class {order[k]!r} has about "
            f"{degrees:.1f} degrees of freedom"
            + (f", and no weight in {counted(n_lost, 'replicate')}" if n_lost else "")
        )

    def obstacle(self, order: Sequence[Hashable]) -> Note | None:
        """Give the reason why no variance can be estimated, if there is one."""
        if not (lone := list(compress(order, self.n_units < 2))):
            return None
        return Note(
            "no_standard_error",
            "There is no standard error: the replicates weigh the cases of the "
            f"{mention('class', lone)} alike, as when they lie in one cluster.",
            DegenerateDataWarning,
        )

    @cached_property
    def _factors(self) -> list[Floats]:
        return [self.replicates.factors[rows] for rows in self.rows or ()]

    @cached_property
    def _growths(self) -> list[Floats]:
        """Return each class's weight in each replicate, over its full weight."""
        return [shares @ own for shares, own in zip(self.row_shares, self._factors, strict=True)]

    @cached_property
    def _degrees(self) -> Floats:
        """Return the degrees of freedom of each class, and last those of all together."""
        scales, shares = self.replicates.scales, self.row_shares
        if shares[0].ndim == 1:
            return _degrees_of_classes(shares, self._factors, scales)
        patterns = [has.tobytes() for has in np.hstack(shares) > 0]  # Markers differ in gaps alone.
        found = {
            pattern: _degrees_of_classes([each[j] for each in shares], self._factors, scales)
            for pattern, j in dict(zip(patterns, range(len(patterns)), strict=True)).items()
        }
        return np.array([found[pattern] for pattern in patterns])

    def _of_rows(self, influence: Influence) -> Influence:
        return influence[:-1] if self.is_recomputed else influence

    def _parts(self, influence: Influence) -> Iterator[Floats]:
        """Yield the deviations through each class: from its distribution, and from its size."""
        classes = zip(influence, self.row_shares, self._factors, self._growths, strict=True)
        for x, shares, factors, growth in classes:
            mean = (x * shares).sum(axis=-1, keepdims=True)
            # A replicate that lacks the class says nothing of its distribution.
            divisor = np.where(growth > _NO_WEIGHT, growth, np.inf)
            yield ((x - mean) * shares) @ factors / divisor + mean * (growth - 1)

    def _deviations(self, influence: Influence) -> Floats:
        if self.is_recomputed:
            return influence[-1]
        pairs = zip(influence, self.row_shares, strict=True)
        magnitudes = sum(np.abs(x * shares).sum(axis=-1, keepdims=True) for x, shares in pairs)
        return without_rounding(np.asarray(sum(self._parts(influence))), np.asarray(magnitudes))

    def _as_draws(self) -> Iterator[Draw]:
        """Yield the full sample and then the replicates, a few at a time."""
        rng = np.random.default_rng(0)  # Nothing is drawn from it.
        yield Draw(design=self, counts=[counts[None] for counts in self.counts], rng=rng)
        step = max(_CELLS_IN_A_STEP // sum(counts.size for counts in self.counts), 1)
        for start in range(0, len(self.replicates.scales), step):
            some, drawn = slice(start, start + step), []
            for counts, factors, growth in zip(
                self.counts, self._factors, self._growths, strict=True
            ):
                # A class that a replicate lacks keeps its distribution, and loses its size.
                own = np.where(growth[..., None, some] > _NO_WEIGHT, factors[:, some], _NO_WEIGHT)
                drawn.append(counts * np.moveaxis(own, -1, 0))
            yield Draw(design=self, counts=drawn, rng=rng)


def _degrees_of_classes(
    shares: Sequence[Floats], factors: Sequence[Floats], scales: Floats
) -> Floats:
    """Return Kish's number of units less 1, from the pattern of the factors alone.

    The scaled changes in the weights of different units are nearly orthogonal, and of length 1. So
    the eigenvalues of their mean outer product are the units' shares, or with strata the shares of
    the contrasts between units. Calibration and few replicates change those as they should.
    """
    found, all_products, all_means = [], np.zeros((len(scales),) * 2), np.zeros(len(scales))
    for own, by_row in zip(shares, factors, strict=True):
        changes, is_left_out = (by_row - 1) * np.sqrt(scales), by_row[own > 0] == 0
        products, mean = changes.T * own @ changes, own @ changes
        is_one_unit = is_left_out.any() and (is_left_out == is_left_out[0]).all()
        found.append(0.0 if is_one_unit else _satterthwaite(products, mean))
        all_products += products / len(shares)
        all_means += mean / len(shares)
    return np.array([*found, _satterthwaite(all_products, all_means)])


def degrees_of_shares(replicates: Replicates, shares: Floats) -> float:
    """Return the degrees of freedom of a variance to which the rows give these shares."""
    return max(float(_degrees_of_classes([shares], [replicates.factors], replicates.scales)[0]), 1)


def _satterthwaite(products: Floats, mean: Floats) -> float:
    total, squares = np.trace(products), np.square(products).sum()
    return float(total * max(total - mean @ mean, 0) / squares) if squares else 0.0


def settled_by_one_unit(replicates: Replicates, information: Callable[[Mask], Floats]) -> Floats:
    """Return as columns the directions of a fit whose information no replicate divides.

    The function gives the information of some rows, in coordinates where all rows give the
    identity. One unit settles such a direction alone, so the replicates show none of its error.
    """
    changes = replicates.factors - 1
    least, most = changes.min(axis=1, keepdims=True), changes.max(axis=1, keepdims=True)
    is_left_out = changes < np.minimum(least, 0) / 2
    # A paired jackknife has units that it doubles, and never leaves out.
    is_doubled = (changes > most / 2) & (least > -most.clip(0, 1) / 2)
    parts = (information(rows) for rows in (*is_left_out.T, *is_doubled.T) if rows.any())
    values, vectors = np.linalg.eigh(sum(part - part @ part for part in parts))
    return vectors[:, np.abs(values) < 1e-6]
