"""The criteria for cut-points, applied to any laws."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from ordinalstats._inputs import rescaled
from ordinalstats._typing import Floats, Indices
from ordinalstats.questions.cutpoints._floors import best_cuts_above, counted_classes
from ordinalstats.roc._api import (
    best_concave_cuts,
    cheapest_cuts,
    cut_keys,
)
from ordinalstats.sources._api import Laws

Criterion: TypeAlias = Literal["youden", "cost", "closest", "product", "constrained"]
CRITERIA = {
    "youden": "Youden's index",
    "cost": "expected cost",
    "closest": "distance to perfect",
    "product": "product of fractions",
    "constrained": "mean fraction without a floor",
}


class Search(ABC):
    """A way to choose ordered cuts from each class's cumulative masses."""

    @property
    @abstractmethod
    def n_cuts(self) -> int:
        """Return the number of cuts."""

    @abstractmethod
    def best(self, cumulative: Floats) -> Indices:
        """Return the lowest of the best cuts."""

    def highest_best(self, cumulative: Floats) -> Indices:
        """Return the highest of the best cuts."""
        return self.best(cumulative)

    def thresholds(self, laws: Laws, *, midway: bool = True) -> Floats:
        """Return the lowest of the best thresholds, as keys."""
        cuts = self.best(laws.cumulative())[0]
        return laws.to_keys(cut_keys(laws.cut_levels, cuts, midway=midway))


@dataclass(frozen=True, eq=False)
class CutSearch(Search):
    """One criterion, for any laws of so many classes."""

    n_classes: int
    criterion: str
    costs: Floats | None  # Already multiplied by the prevalences.
    floors: Floats | None = None  # For each class, the least true class fraction; 0 for none.

    @property
    def n_cuts(self) -> int:
        """Return the number of boundaries."""
        return self.n_classes - 1

    @property
    def losses(self) -> Floats | None:
        """Return what each call costs, if the criterion is a sum over cases."""
        return youden_losses(self.n_classes) if self.criterion == "youden" else self.costs

    def thresholds(self, laws: Laws, *, midway: bool = True) -> Floats:
        """Return the lowest of the best thresholds, as keys."""
        if self.losses is not None and (exact := laws.cheapest_keys(self.losses)) is not None:
            return exact
        return super().thresholds(laws, midway=midway)

    def best(self, cumulative: Floats) -> Indices:
        """Return the lowest of the best cuts."""
        return self._search(cumulative, self.costs, self.floors)

    def highest_best(self, cumulative: Floats) -> Indices:
        """Return the highest of the best cuts."""
        costs = None if self.costs is None else self.costs[::-1, ::-1]
        floors = None if self.floors is None else self.floors[::-1]
        mirrored = self._search(1 - cumulative[:, ::-1, ::-1], costs, floors)
        return cumulative.shape[2] - 1 - mirrored[:, ::-1]

    def value(self, rates: Floats) -> Floats:
        """Return the criterion, from the shares of class i called j on the last two axes."""
        if self.costs is not None:
            return (rates * self.costs).sum(axis=(-2, -1))
        right = np.diagonal(rates, axis1=-2, axis2=-1)
        if self.floors is not None:
            return right[..., counted_classes(self.floors)].mean(axis=-1)
        if self.criterion == "youden":
            return (right.sum(axis=-1) - 1) / (right.shape[-1] - 1)
        return (
            right.prod(axis=-1)
            if self.criterion == "product"
            else np.linalg.norm(1 - right, axis=-1)
        )

    @property
    def gain_below(self) -> Floats:
        """What a class (row) gains by lying below a cut (column) and not just above it.

        For a criterion that is not a sum over cases, the signs alone hold.
        """
        return np.diff(1 - np.eye(self.n_classes) if self.costs is None else self.costs)

    def _search(self, cumulative: Floats, costs: Floats | None, floors: Floats | None) -> Indices:
        if floors is not None:
            return best_cuts_above(cumulative, floors)
        if self.criterion in ("closest", "product"):
            return best_concave_cuts(cumulative, _nearness if self.criterion == "closest" else _log)
        return cheapest_cuts(
            cumulative, 1 - np.eye(cumulative.shape[1]) if costs is None else rescaled(costs)
        )


def youden_losses(n_classes: int) -> Floats:
    """Return the losses whose expectation is 1 less Youden's index."""
    return (1 - np.eye(n_classes)) / (n_classes - 1)


def _nearness(rates: Floats) -> Floats:
    return -((1 - rates) ** 2)


def _log(rates: Floats) -> Floats:
    return np.log(rates + 1e-300)  # Finite at 0, and still concave.
