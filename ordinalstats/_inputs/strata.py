"""The strata of a survey, and how many units were drawn in each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ordinalstats._display import counted
from ordinalstats._inputs.column import Column
from ordinalstats._inputs.labels import factorize
from ordinalstats._inputs.options import preview
from ordinalstats._inputs.weights import RowWeights
from ordinalstats._notes import Note
from ordinalstats._typing import Array, Floats, Indices, Mask
from ordinalstats.errors import MissingValueError


@dataclass(frozen=True, eq=False)
class Strata:
    """Each row's stratum. Units whose rows take no part were drawn too, and count in the sizes."""

    codes: Indices
    sizes: Floats  # The cases or clusters that were drawn in each stratum.
    notes: Sequence[Note] = ()

    def take(self, rows: Array) -> Self:
        """Keep some of the rows, as a subpopulation of the same survey."""
        return replace(self, codes=self.codes[rows])


def require_design_outside(design: Sequence[Column], weights: RowWeights) -> None:
    """Refuse a gap in the stratum or cluster of a row that was drawn, but has weight 0."""
    is_outside = ~weights.is_positive
    if weights.counts is not None:
        is_outside &= weights.counts > 0
    for column in design:
        if n_gaps := column.missing[is_outside].sum():
            raise MissingValueError(
                f"{column.name} is missing on {counted(n_gaps, 'row')} of weight 0. The standard "
                "error depends on every unit that was drawn, so fill in their strata and "
                "clusters. Remove only rows that were never part of the sample."
            )


def as_strata(
    strata: Column, cluster: Column | None, frequencies: Floats | None, keep: Mask
) -> tuple[Strata, Indices | None]:
    """Return the kept rows' strata and clusters. A cluster's label holds within its stratum."""
    drawn = ~strata.missing if cluster is None else ~(strata.missing | cluster.missing)
    if frequencies is not None:
        drawn = drawn & (frequencies > 0)
    names, codes = factorize(strata.select(drawn))
    codes, kept = codes.astype(np.intp), keep[drawn]
    clusters, notes = None, []
    if cluster is None:
        sizes = np.bincount(codes, None if frequencies is None else frequencies[drawn])
    else:
        labels, own = factorize(cluster.select(drawn))
        units, clusters = np.unique(codes * len(labels) + own, return_inverse=True)
        sizes = np.bincount(units // len(labels))
        clusters = np.unique(clusters[kept], return_inverse=True)[1]
        if len(units) > len(np.unique(own)):
            finding = (
                f"Labels of {cluster.name} recur in several strata. They are read within each "
                f"stratum, as surveys number them, which gives {len(units)} independent clusters. "
                "If a label names the same cluster everywhere, leave out the strata."
            )
            notes.append(Note("clusters_within_strata", finding))
    if lonely := [names[h] for h in np.unique(codes[kept]) if sizes[h] < 2]:
        finding = (
            f"{strata.name} has one {'case' if cluster is None else 'cluster'} only in "
            f"{preview(lonely)}, which shows nothing of how a stratum varies. Each is compared "
            "with the whole sample instead, which errs towards a larger standard error. To analyse "
            "a part of a survey, keep all its rows and give the others a sampling weight of 0."
        )
        notes.append(Note("lone_units", finding))
    return Strata(codes[kept], sizes.astype(float), notes), clusters
