"""The random effects of a model, and how a list of numbers stands for their covariance matrices.

A group's effects are L u, for standard normal u and a lower triangle L. The *entries* are those of
each grouping column's L in turn, row by row. For an intercept alone, it is the standard deviation.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import block_diag

from ordinalstats._typing import Floats, Indices
from ordinalstats.fitting.engine._basis import Basis


@dataclass(frozen=True, eq=False)
class RandomTerm:
    """One grouping column, with an intercept and perhaps slopes for each group."""

    codes: Indices
    values: Floats  # By effect and row: 1, and then the slopes' columns made uncorrelated.
    to_raw: Floats  # From the effects of those, to the effects of the columns as given.

    @classmethod
    def of(cls, codes: Indices, slopes: Basis) -> Self:
        """Describe groups whose slopes are on the columns of a basis."""
        to_raw = block_diag(1.0, slopes.to_coef)
        to_raw[0, 1:] = -slopes.center @ slopes.to_coef
        return cls(codes, np.vstack([np.ones(len(codes)), slopes.values.T]), to_raw)


@dataclass(frozen=True, eq=False)
class RandomTerms:
    """All grouping columns. Their effects are numbered through, and so are their entries."""

    terms: Sequence[RandomTerm]

    @cached_property
    def effects(self) -> list[slice]:
        """Return the numbers of each grouping column's effects."""
        stops = np.cumsum([len(term.values) for term in self.terms]).tolist()
        return [
            slice(stop - len(x.values), stop) for x, stop in zip(self.terms, stops, strict=True)
        ]

    @cached_property
    def places(self) -> tuple[Indices, Indices]:
        """Return the row and the column of each entry, in the matrix of `root`."""
        found = [np.add(np.tril_indices(own.stop - own.start), own.start) for own in self.effects]
        rows, columns = np.hstack(found)
        return rows, columns

    @property
    def n_entries(self) -> int:
        """Return the number of parameters."""
        return len(self.places[0])

    @cached_property
    def to_raw(self) -> Floats:
        """Return the map of all effects to those of the columns as given."""
        return block_diag(*(term.to_raw for term in self.terms))

    def root(self, entries: Floats) -> Floats:
        """Return the matrix with each grouping column's L on its diagonal."""
        root = np.zeros(self.to_raw.shape)
        root[self.places] = entries
        return root

    def covariances(self, entries: Floats) -> tuple[Floats, Floats]:
        """Return the raw effects' covariances at `places`, and their derivatives by the entries."""
        raw, (rows, columns) = self.to_raw @ self.root(entries), self.places
        halves = self.to_raw[:, None, rows] * raw[None, :, columns]
        return (raw @ raw.T)[self.places], (halves + halves.swapaxes(0, 1))[self.places]

    def with_more_variance(self, entries: Floats, own: slice, column: Floats) -> Floats:
        """Return the entries after adding a column's outer product to one covariance matrix."""
        root = self.root(entries)
        root[own, own] = np.linalg.qr(np.vstack([root[own, own].T, column])).R.T
        return root[self.places]
