"""A model's score laws as fine tables, with coarser ones to show the numerical error."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ordinalstats._typing import Floats
from ordinalstats.models._api import SampledLaws, panels
from ordinalstats.roc._api import (
    QUASI_MONTE_CARLO,
    Approximation,
    ROCSurface,
    ScoreLaws,
    ScoreTable,
)
from ordinalstats.transfer._masses import JointMasses

_CELL_MASS = 1e-4


@dataclass(frozen=True, eq=False)
class Discretised:
    """The joint law of a score and the class."""

    fine: JointMasses
    rough: list[JointMasses]
    method: str

    @classmethod
    def of(cls, surface: ROCSurface) -> "Discretised":
        """Tabulate a model's surface."""
        laws = surface._laws

        def tabulate(keys: Floats, cumulative: Floats) -> JointMasses:
            weights = np.diff(cumulative, prepend=0).clip(0) * surface.priors[:, None]
            used = weights.any(axis=0)
            return JointMasses(keys=keys[used], weights=weights[:, used], order=surface.order)

        if isinstance(laws, ScoreTable):
            others = laws.replicates if isinstance(laws, SampledLaws) else ()
            return cls(tabulate(*laws.path()), [tabulate(*t.path()) for t in others], laws.method)
        keys, cumulative = _refine(laws)
        # Three ways of keeping every third edge, so that one errs wherever the fine grid does.
        edges = np.arange(len(keys))
        grids = [edges, *(np.union1d(edges[start::3], edges[[0, -1]]) for start in range(3))]
        fine, *rough = (tabulate(_centres(keys[at]), cumulative[:, at]) for at in grids)
        return cls(fine, rough, laws.method)

    def evaluate(self, quantity: Callable[[JointMasses], float]) -> Approximation:
        """Return a quantity, with how far the rough tables stray from it as its error."""
        value = quantity(self.fine)
        gaps = np.array([quantity(table) - value for table in self.rough] or [0.0])
        error = (
            np.abs(gaps).max()
            if self.method != QUASI_MONTE_CARLO
            else abs(gaps.mean()) + 3 * gaps.std(ddof=1) / len(gaps) ** 0.5
        )
        return Approximation(value, error + 1e-14, self.method)


def _refine(laws: ScoreLaws) -> tuple[Floats, Floats]:
    """Cut until every cell is light, or is one float wide."""
    keys = laws.path()[0]
    keys = np.unique(np.r_[-np.inf, keys, np.nextafter(keys, -np.inf), np.inf])
    cumulative = laws.cdf(keys)
    while True:
        low, high, masses = keys[:-1], keys[1:], np.diff(cumulative).max(axis=0)
        # Light cells far out in a tail are cut too, while they span a wide range of ratios.
        tail = np.minimum(cumulative[:, 1:], 1 - cumulative[:, :-1])
        is_heavy = (masses > _CELL_MASS) | (np.diff(cumulative) > 0.02 * tail + 1e-9).any(axis=0)
        cut = is_heavy & panels.can_split(low, high)
        if not cut.any():
            return keys, np.maximum.accumulate(cumulative, axis=1)
        new = np.setdiff1d(panels.split(low[cut], high[cut])[0], low[cut])
        keys, in_order = np.unique(np.append(keys, new), return_index=True)
        cumulative = np.hstack([cumulative, laws.cdf(new)])[:, in_order]


def _centres(edges: Floats) -> Floats:
    """Return a key inside each cell (previous edge, edge]."""
    with np.errstate(invalid="ignore"):
        middles = edges[:-1] / 2 + edges[1:] / 2
    return np.append(edges[0], np.where(middles > edges[:-1], middles, edges[1:]))
