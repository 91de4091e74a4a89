"""Means of the AUCs of all pairs of classes."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, Self

import numpy as np

from ordinalstats import _display
from ordinalstats._inputs import as_prevalences
from ordinalstats._notes import Note
from ordinalstats._typing import Floats
from ordinalstats.estimates._api import boundary_position, positive_classes
from ordinalstats.questions.measures._measure import Measure
from ordinalstats.sources._api import Laws, SampleSource, Source


@dataclass(frozen=True, eq=False)
class MeanAUC(Measure):
    """A mean in which a pair counts by the product of its classes' sizes."""

    name: str
    sizes: Floats | None = None  # Without them, those of the laws.

    @classmethod
    def plain(cls, n_classes: int) -> Self:
        """Weigh all pairs alike."""
        return cls("Mean pairwise AUC", np.ones(n_classes))

    @classmethod
    def concordance(cls) -> Self:
        """Weigh pairs of classes by their pairs of cases."""
        return cls("C-index")

    def put_to(self, source: Source) -> tuple[Measure, Source]:
        """Take the sizes from the source, and fix them if its design does."""
        if self.sizes is not None:
            return self, source
        source = source.with_prevalences()
        is_fixed = source.has_fixed_class_sizes
        return replace(self, sizes=source.laws.sizes) if is_fixed else self, source

    def chance(self, n_classes: int) -> float:
        """Return 1/2."""
        return 0.5

    def value(self, laws: Laws) -> Floats:
        """Return the mean."""
        pairs = self._pairs(laws)
        total = sum(size * laws.select(pair).volume() for pair, size in pairs.items())
        return np.minimum(total / sum(pairs.values()), 1)

    def placements(self, laws: Laws) -> list[Floats]:
        """Add up the placements of the pairs."""
        pairs, totals = self._pairs(laws), [np.zeros(w.shape) for w in laws.signed.weights]
        whole = sum(pairs.values())
        for pair, size in pairs.items():
            for k, part in zip(pair, laws.select(pair).placements(), strict=True):
                totals[k] += np.asarray(size / whole)[..., None] * part
        return totals

    def best_placements(self, laws: Laws) -> Floats:
        """Return the share of the mean that involves each class."""
        involved = np.zeros(len(laws.sizes))
        for pair, size in self._pairs(laws).items():
            involved[list(pair)] += size
        return 2 * involved / involved.sum()

    def size_effects(self, laws: Laws) -> Floats | None:
        """Return by how much each class's pairs exceed the mean."""
        if self.sizes is not None:
            return None
        pairs, mean, effects = self._pairs(laws), self.value(laws), np.zeros(laws.sizes.shape)
        for pair, size in pairs.items():
            excess = laws.select(pair).volume() - mean
            effects[list(pair)] += size * excess * (np.abs(excess) > 1e-14)
        return effects / sum(pairs.values())

    def _pairs(self, laws: Laws) -> dict[tuple[int, int], Any]:
        sizes = laws.sizes if self.sizes is None else self.sizes
        factors = {pair: self._factor(*pair) for pair in combinations(range(len(sizes)), 2)}
        return {(i, j): sizes[i] * sizes[j] * by for (i, j), by in factors.items() if by}

    def _factor(self, lower: int, upper: int) -> float:
        return 1


@dataclass(frozen=True, eq=False)
class PredictiveAbility(MeanAUC):
    """The CPA, in which a pair also counts by how far apart its classes are."""

    name: str = "CPA"

    def _factor(self, lower: int, upper: int) -> float:
        return upper - lower


@dataclass(frozen=True, eq=False)
class BoundaryAUC(MeanAUC):
    """The AUC of the classes from one upwards, against those below."""

    lowest_positive: int = 1

    @classmethod
    def at(cls, order: Sequence[Hashable], boundary: Hashable, prevalences: Any) -> Self:
        """Check a boundary, and any prevalences."""
        position = boundary_position(order, boundary)
        shares = None if prevalences is None else as_prevalences(prevalences, order)
        return cls(f"AUC for class {positive_classes(order, order[position])}", shares, position)

    def put_to(self, source: Source) -> tuple[Measure, Source]:
        """Leave the mix of classes on each side to chance, as two-class analysis does."""
        if self.sizes is not None:
            return self, source
        if isinstance(source, SampleSource):
            return replace(self, lowest_positive=1), source.split_at(self.lowest_positive)
        return self, source.with_prevalences()

    def estimand(self, n_classes: int) -> str:
        """Return its name, with any stated prevalences."""
        return self.name if self.sizes is None else f"{self.name} at {self.sizes.round(12)}"

    def note(self, source: Source) -> Note | None:
        """Say which mix of classes it holds for."""
        if len(source.order) == 2:
            return None
        is_stated, names = self.sizes is not None, _display.class_names(source.order)
        sizes = source.with_prevalences().laws.sizes if self.sizes is None else self.sizes
        negative, positive = (
            ", ".join(f"{names[k]} ({sizes[k] / sizes[side].sum():.0%})" for k in side)
            for side in np.split(np.arange(len(sizes)), [self.lowest_positive])
        )
        mix = "the stated prevalences" if is_stated else source.prevalences_name
        return Note(
            "stated_prevalences" if is_stated else "sample_shares",
            f"This AUC holds for {mix}. The negative cases are of class {negative}, and the "
            f"positive ones of class {positive}.",
            python="" if is_stated else "Pass prevalences for another mix.",
        )

    def _factor(self, lower: int, upper: int) -> float:
        return lower < self.lowest_positive <= upper
