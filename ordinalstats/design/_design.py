"""What turns each unit's influence on an estimate into its uncertainty.

A *unit* is what was drawn independently: a case, or a cluster. An *influence* has one array for
each class, with an entry for each of its rows: the change in the estimate as the class's
distribution shifts towards that row. Its mean in each class is 0. Class sizes count as fixed, but
for strata: there the mean is the change in the estimate with the logarithm of the class's size.

A design from `Design.batch` serves many markers at once, for `covariance`, `uncertainty` and the
counts of units. Its arrays, influences and answers have a leading axis, one row for each marker.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from ordinalstats._inputs import Cases, mention
from ordinalstats._notes import Note
from ordinalstats._typing import Array, Floats, Indices, Mask
from ordinalstats.errors import DegenerateDataError, DegenerateDataWarning, InputError

Influence: TypeAlias = Sequence[Floats]
PerEstimate: TypeAlias = Any  # A float, or for a batch an array with one for each estimate.
FEW_EFFECTIVE_UNITS = 4


@dataclass(frozen=True, kw_only=True)
class Uncertainty:
    """A standard error corrected for small and uneven samples, and how well it is known."""

    standard_error: PerEstimate
    degrees_of_freedom: PerEstimate
    effective_sizes: Floats  # For each class, a number of equal cases that could miss as much.
    # For each class: its share of the variance, and how the variance would follow the true value
    # if that class alone moved it. Without them, no limit follows the skew.
    variance_shares: Floats | None = None
    variance_slopes: Floats | None = None


class CaseTerms(NamedTuple):
    """What one case of each of some rows adds to an estimate's error."""

    cases: Cases
    rows: Indices
    terms: Floats


class VarianceModel(ABC):
    """A source of covariances: a sampling `Design`, or the theory of a fitted model."""

    is_simple = True  # Whether the cases are independent and of equal weight.
    has_independent_classes = True

    @abstractmethod
    def covariance(self, first: Influence, second: Influence) -> PerEstimate:
        """Return the usual linearised covariance of two estimates."""

    @abstractmethod
    def uncertainty(self, influence: Influence) -> Uncertainty:
        """Return what the default intervals and tests rest on."""

    def covariances(self, first: Influence, others: Influence) -> Floats:
        """Return one estimate's covariance with several, which each have a row of influences."""
        return np.array([self.covariance(first, each) for each in zip(*others, strict=True)])

    def uncertainties(self, influences: Influence) -> tuple[Floats, Floats]:
        """Return the corrected standard errors of several estimates, and their degrees."""
        found = [self.uncertainty(each) for each in zip(*influences, strict=True)]
        errors, degrees = np.array([(x.standard_error, x.degrees_of_freedom) for x in found]).T
        return errors, degrees

    @property
    def design_degrees(self) -> PerEstimate:
        """Return the standard method's degrees of freedom: in a survey, units less strata."""
        return np.inf

    def skewness(self, influence: Influence) -> float:
        """Return the skewness of the linearised estimate, which is 0 by normal theory."""
        return 0.0

    @property
    def description(self) -> Mapping[str, object]:
        """Return the lines that a printed result gives to it."""
        return {}

    def with_sizes(self, effective_sizes: Floats) -> "VarianceModel":
        """Say how many equal cases could miss as much as an estimate's own."""
        return self

    def case_terms(self, influence: Influence) -> list[CaseTerms]:
        """Trace an estimate to the cases, to pair it with any other. Empty if they are gone."""
        return []

    def unmerged(self, influence: Influence) -> tuple["VarianceModel", Influence]:
        """Give each row its own influence, where rows that the estimate treats alike share one."""
        return self, influence

    def joined(
        self, models: Sequence["VarianceModel"], influences: Sequence[Influence]
    ) -> tuple["VarianceModel", Sequence[Influence]] | None:
        """Put estimates under one model, if theirs differ in nothing but the marker."""
        return (self, influences) if all(m is self or self.is_like(m) for m in models) else None

    def is_like(self, other: "VarianceModel") -> bool:
        """Tell whether both describe the same rows in the same way."""
        return False


@dataclass(frozen=True, kw_only=True, eq=False)
class Draw:
    """A batch of resamples, one in each row of every array."""

    design: "Design"
    counts: Sequence[Floats]  # For each class, how often each of its rows was drawn.
    unit_counts: Floats | None = None  # The same for clusters, or for the units of strata.
    rng: np.random.Generator  # For any further randomness that belongs to this batch.
    _refits: dict[object, Any] = field(default_factory=dict)

    @property
    def weights(self) -> Sequence[Floats]:
        """Return each class's counts times their sampling weights."""
        return self.design.weigh(self.counts)

    def refitted(self, refit: Callable[["Draw"], Any]) -> Any:
        """Fit a model to these resamples, once for all the estimates that rest on it."""
        if refit not in self._refits:
            self._refits[refit] = refit(self)
        return self._refits[refit]

    def each_fit(self, fit: Callable[[Floats], Any], failure: str) -> list[Any]:
        """Fit a model to each resample's `row_weights`, drawing again where it returns None."""
        found = []
        for weights in self.row_weights():
            for _ in range(100):
                if (model := fit(weights)) is not None:
                    break
                weights = self.design.draw(1, self.rng).row_weights()[0]
            else:
                raise DegenerateDataError(failure)
            found.append(model)
        return found

    def row_weights(self) -> Floats:
        """Return each row's weight in each resample, in the rows' original order."""
        rows = self.design.rows
        if rows is None:
            raise ValueError("This design has merged its rows. Make it with design_of(cases).")
        return np.hstack(self.weights)[:, np.argsort(np.concatenate(rows))]


class Design(VarianceModel):
    """How the cases were sampled: it also draws the resamples, and knows when it is too thin."""

    counts: Sequence[Floats]  # For each class, the frequency of each of its rows.
    rows: Sequence[Indices] | None  # Their places among the cases, unless they were merged.
    origin: Cases | None  # Those cases.
    unit_name = "case"
    has_fixed_class_sizes = True

    @property
    @abstractmethod
    def n_units(self) -> Floats:
        """Return the number of units in each class."""

    @property
    @abstractmethod
    def effective_units(self) -> Floats:
        """Return how many equal units each class is worth (Kish)."""

    @property
    def effective_cases(self) -> Floats:
        """Return how many equal cases each class would be worth, were they independent."""
        return self.effective_units

    @property
    @abstractmethod
    def row_shares(self) -> list[Floats]:
        """Return each row's share of its class's weight."""

    @property
    @abstractmethod
    def is_scarce(self) -> Mask:
        """Mark the classes that rest on a handful of clusters, or of heavy cases."""

    @abstractmethod
    def batch(self, present: Sequence[Mask]) -> "Design":
        """Serve many markers, given for each class which rows each has: at least one."""

    def covariances(self, first: Influence, others: Influence) -> Floats:
        """Take them as a batch."""
        return self.covariance(first, others)

    def uncertainties(self, influences: Influence) -> tuple[Floats, Floats]:
        """Take them as a batch."""
        found = self.uncertainty(influences)
        return found.standard_error, found.degrees_of_freedom

    def with_scores(self, scores: Sequence[Array]) -> Self:
        """Give each class's scores, which tell whether missed cases may be heavy ones.

        Without them, each estimate's influences stand in.
        """
        return self

    def recomputed(
        self, influence: Influence, values: Callable[[Draw], Floats], unit: PerEstimate
    ) -> tuple[Self, Influence]:
        """Offer a way to find an estimate under other weights, which replicate weights take up."""
        return self, influence

    @abstractmethod
    def select(self, classes: Sequence[int]) -> "Design":
        """Keep the given classes."""

    @abstractmethod
    def covariance_matrix(self, influences: Influence) -> Floats:
        """Return the usual covariance of several estimates, which each have a row of influences."""

    def case_terms(self, influence: Influence) -> list[CaseTerms]:
        """Return the terms, scaled so that their squares give the usual variance."""
        if self.origin is None or self.rows is None:
            return []
        units = np.maximum(self.n_units, 2)
        scales = np.sqrt(units / (units - self.has_fixed_class_sizes))
        parts = zip(self.rows, influence, self.row_shares, self.counts, scales, strict=True)
        return [CaseTerms(self.origin, at, x * share / n * by) for at, x, share, n, by in parts]

    def is_like(self, other: VarianceModel) -> bool:
        """Tell whether both have the same rows in each class, with the same weights and units."""
        if not (isinstance(other, Design) and self.origin and other.origin):
            return False
        return (
            type(self) is type(other)
            and self.origin.has_rows_of(other.origin)
            and len(self.counts) == len(other.counts)
            and all(map(np.array_equal, self.rows or (), other.rows or ()))
            and all(map(np.array_equal, self.row_shares, other.row_shares))
        )

    @abstractmethod
    def skewness(self, influence: Influence) -> float:
        """Return the skewness of the linearised estimate."""

    @abstractmethod
    def weigh(self, counts: Sequence[Floats]) -> Sequence[Floats]:
        """Multiply each class's counts by their sampling weights."""

    @abstractmethod
    def draw(self, size: int, rng: np.random.Generator) -> Draw:
        """Return that many bootstrap resamples."""

    @abstractmethod
    def resampled_variance(self, influence: Influence, draw: Draw) -> Floats:
        """Return the usual variance within each resample, from its own row of influences."""

    @abstractmethod
    def scarcity(self, order: Sequence[Hashable]) -> str | None:
        """Name the class that rests on a handful of units, if there is one."""

    def obstacle(self, order: Sequence[Hashable]) -> Note | None:
        """Give the reason why no variance can be estimated, if there is one."""
        lone = [label for label, size in zip(order, self.n_units, strict=True) if size < 2]
        if not lone:
            return None
        return Note(
            "no_standard_error",
            f"There is no standard error: the {mention('class', lone, 'have')} one "
            f"{self.unit_name} only, which shows nothing of how its cases vary.",
            DegenerateDataWarning,
        )

    def caution(self, order: Sequence[Hashable]) -> Note | None:
        """Warn if a class rests on a handful of clusters, or its weight on a handful of cases."""
        cause = self.scarcity(order)
        if cause is None:
            return None
        return Note(
            "few_units",
            f"{cause}. The standard error is rough. The default interval is widened for that, "
            "but it too can fall short if those few differ from the rest in kind.",
            DegenerateDataWarning,
            python="Other methods are not widened, and understate the uncertainty.",
        )

    def require_simple(self, what: str, advice: str) -> None:
        """Refuse a method that holds for independent cases of equal weight alone."""
        if not self.is_simple:
            raise InputError(
                f"{what} assumes independent cases of equal weight, so it cannot take "
                f"sample_weight, cluster or strata. {advice}"
            )


def per_estimate(values: Any) -> PerEstimate:
    """Return a batch's array as it is, and a single value as a plain float."""
    return values if values.ndim else float(values)


def by_class(values: Sequence[Any]) -> Floats:
    """Gather a number for each class, or a batch of them, with the classes on the last axis."""
    return np.array(values).T


def shares_of_variance(variances: Floats) -> Floats:
    """Return each variance's share of their sum along the last axis; 0 if all are 0."""
    total = variances.sum(axis=-1, keepdims=True)
    return variances / (total + (total == 0))


def welch_degrees_of_freedom(variances: Floats, degrees_of_freedom: Floats) -> PerEstimate:
    """Return the degrees of freedom of a sum of independent variances; the least if all are 0."""
    scarcity = (shares_of_variance(variances) ** 2 / degrees_of_freedom).sum(axis=-1)
    is_zero = variances.sum(axis=-1) == 0
    if is_zero.any():
        scarcity = np.where(is_zero, 1 / degrees_of_freedom.min(axis=-1), scarcity)
    return per_estimate(1 / scarcity)


def jackknife_terms(terms: Floats, shares: Floats, n_units: Floats | float) -> Floats:
    """Return the change in the estimate on leaving each unit out, scaled to add up in squares.

    A heavy unit draws the estimate towards itself, so its own term understates how it differs.
    """
    return terms / np.maximum(1 - shares, 1e-12) * np.sqrt((n_units - 1) / n_units)


def redraw(counts: Floats, size: int, rng: np.random.Generator, *, fewer: int = 0) -> Floats:
    """Draw as many units again, or a few less, with replacement, ``size`` times over."""
    n_cases, n_rows = int(counts.sum()), len(counts)
    if n_cases > 8 * n_rows:
        return rng.multinomial(n_cases - fewer, counts / n_cases, size).astype(float)
    fewest_bits = np.uint16 if 1000 < n_cases < 2**13 else np.intp  # Drawn twice as fast.
    rows = rng.integers(0, n_cases, (size, n_cases - fewer), dtype=fewest_bits)
    if (counts != 1).any():
        rows = np.repeat(np.arange(n_rows), counts.astype(np.intp)).take(rows)
    rows = rows + n_rows * np.arange(size)[:, None]
    return np.bincount(rows.ravel(), minlength=size * n_rows).reshape(size, n_rows).astype(float)


def sum_by_group(values: Floats, groups: Indices, n_groups: int) -> Array:
    """Add up a vector, or each row of a matrix, within groups of columns."""
    if values.ndim == 1:
        return np.bincount(groups, values, n_groups)
    cells = groups + n_groups * np.arange(len(values))[:, None]
    return np.bincount(cells.ravel(), values.ravel(), len(values) * n_groups).reshape(-1, n_groups)
