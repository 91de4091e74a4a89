"""How the cases were sampled, and the variance of a mean of placements that follows from it.

A *unit* is what was drawn independently: a case, or a cluster. Class sizes count as fixed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ordinalstats._inputs import Cases
from ordinalstats._typing import Array, Floats, Indices

_ROUNDING = 1e-13


@dataclass(frozen=True, kw_only=True)
class Uncertainty:
    """The uncertainty of an estimate, corrected for small and uneven samples."""

    deviation: float
    degrees_of_freedom: float
    sizes: Floats  # For each class, how many independent cases its data are worth.


@dataclass(frozen=True, eq=False)
class Design:
    """For each class, its rows' frequencies, sampling weights and clusters."""

    counts: Sequence[Floats]
    weights: Sequence[Floats] | None = None
    clusters: Sequence[Indices] | None = None

    @classmethod
    def from_cases(cls, cases: Cases) -> "Design":
        """Split the rows by class."""
        counts = np.ones(len(cases.codes)) if cases.counts is None else cases.counts
        weights, clusters, by_class = cases.sample_weight, cases.clusters, cases.rows_by_class
        return cls(
            [counts[rows] for rows in by_class],
            None if weights is None else [weights[rows] for rows in by_class],
            None if clusters is None else [clusters[rows] for rows in by_class],
        )

    @cached_property
    def n_clusters(self) -> int:
        """Return the number of clusters, or 0."""
        return 0 if self.clusters is None else 1 + max(int(c.max()) for c in self.clusters)

    @cached_property
    def class_clusters(self) -> list[Indices]:
        """Return the clusters that have cases of each class."""
        return [np.unique(clusters) for clusters in self.clusters or ()]

    def select(self, classes: Sequence[int]) -> "Design":
        """Keep the given classes."""
        parts: list[Any] = [self.counts, self.weights, self.clusters]
        counts, weights, clusters = (part and [part[k] for k in classes] for part in parts)
        if clusters is not None:
            present = np.unique(np.concatenate(clusters))
            clusters = [np.searchsorted(present, codes) for codes in clusters]
        return Design(counts, weights, clusters)

    @cached_property
    def n_units(self) -> Floats:
        """Return the number of units in each class."""
        if self.clusters is None:
            return np.array([counts.sum() for counts in self.counts])
        return np.array(list(map(len, self.class_clusters)), dtype=float)

    @cached_property
    def effective_units(self) -> Floats:
        """Return how many equal units each class is worth (Kish)."""
        if self.clusters is not None:
            return np.array([1 / (shares**2).sum() for shares in self._unit_shares])
        if self.weights is None:
            return self.n_units
        pairs = zip(self.counts, self.case_shares, strict=True)
        return np.array([1 / (counts * shares**2).sum() for counts, shares in pairs])

    @cached_property
    def case_shares(self) -> list[Floats]:
        """Return one case's share of its class's weight, for each row or for all alike."""
        if self.weights is None:
            return [1 / counts.sum() for counts in self.counts]
        return [w / (w * counts).sum() for w, counts in zip(self.weights, self.counts, strict=True)]

    def covariance(self, first: Sequence[Floats], second: Sequence[Floats]) -> float:
        """Return the usual linearised covariance, from two sets of centred row placements."""
        factors = self.n_units / (self.n_units - 1)
        a = self._unit_terms(first)
        b = a if second is first else self._unit_terms(second)
        if self.clusters is None:
            return float(factors @ self._class_products(a, b))
        scales = np.sqrt(factors)[:, None]
        return float(_over_classes(scales * a) @ _over_classes(scales * b))

    def spread(self, deviations: Sequence[Floats]) -> Uncertainty:
        """Return the same with each unit's leverage undone, and Welch's degrees of freedom."""
        terms = [
            term / np.sqrt(np.maximum(1 - shares, 1e-12))
            for term, shares in zip(self._unit_terms(deviations), self._unit_shares, strict=True)
        ]
        by_class = self._class_products(terms, terms)
        variance, sizes = by_class.sum(), self.effective_units
        class_freedom = np.maximum(sizes - 1, 1)
        if variance == 0:
            return Uncertainty(deviation=0.0, degrees_of_freedom=class_freedom.min(), sizes=sizes)
        freedom = 1 / ((by_class / variance) ** 2 / class_freedom).sum()
        if self.clusters is not None:
            variance = (_over_classes(terms) ** 2).sum()
            overall = np.mean(self._unit_shares, axis=0)
            freedom = min(freedom, max(1 / (overall**2).sum() - 1, 1))
            sizes = np.maximum(sizes, self._cases_over_design_effect(deviations, variance))
        return Uncertainty(
            deviation=float(np.sqrt(variance)), degrees_of_freedom=freedom, sizes=sizes
        )

    def skewness(self, deviations: Sequence[Floats]) -> float:
        """Return the skewness of the linearised estimate."""
        terms = self._unit_terms(deviations)
        if self.clusters is not None:
            terms = [_over_classes(terms), *(0 * term for term in terms[1:])]
        variance = self._class_products(terms, terms).sum()
        if variance == 0:
            return 0.0
        return float(self._class_products(terms, [t**2 for t in terms]).sum() / variance**1.5)

    def resampled_variance(
        self, deviations: Sequence[Floats], counts: Sequence[Floats], cluster_counts: Floats | None
    ) -> Floats:
        """Return the usual variance in each resample, given how often rows and clusters occur."""
        weights = self.weights or [np.array(1.0)] * len(counts)
        terms = [
            d * w / (c * w).sum(axis=1, keepdims=True) * np.sqrt(n / (n - 1))
            for d, w, c, n in zip(deviations, weights, counts, self.n_units, strict=True)
        ]
        if self.clusters is None:
            return np.sum(
                [(c * t**2).sum(axis=1) for c, t in zip(counts, terms, strict=True)], axis=0
            )
        parts = zip(terms, self.counts, self.clusters, strict=True)
        totals = sum(sum_by_group(t * c, at, self.n_clusters) for t, c, at in parts)
        return np.sum(np.square(totals) * np.asarray(cluster_counts), axis=1)

    def _cases_over_design_effect(self, deviations: Sequence[Floats], variance: float) -> Floats:
        unclustered = Design(self.counts, self.weights).spread(deviations)
        return unclustered.sizes / max(1, variance / (unclustered.deviation**2 or variance or 1))

    @cached_property
    def _unit_shares(self) -> list[Floats]:
        return self._unit_terms([np.array(1.0)] * len(self.counts))

    def _unit_terms(self, deviations: Sequence[Floats]) -> list[Array]:
        """Return what each unit adds to each class's mean."""
        terms = [d * shares for d, shares in zip(deviations, self.case_shares, strict=True)]
        if self.clusters is None:
            return terms
        return [
            _without_rounding(
                np.bincount(clusters, term * counts, self.n_clusters),
                np.bincount(clusters, np.abs(term) * counts, self.n_clusters),
            )
            for term, counts, clusters in zip(terms, self.counts, self.clusters, strict=True)
        ]

    def _class_products(self, first: Sequence[Floats], second: Sequence[Floats]) -> Floats:
        repeats = self.counts if self.clusters is None else [np.array(1.0)] * len(self.counts)
        return np.array([(a * b * r).sum() for a, b, r in zip(first, second, repeats, strict=True)])


def _over_classes(terms: Sequence[Floats] | Floats) -> Floats:
    """Add up what each cluster contributes through its classes."""
    return _without_rounding(np.sum(terms, axis=0), np.abs(terms).sum(axis=0))


def _without_rounding(totals: Array, magnitudes: Array) -> Floats:
    """Return zeros if every cluster's terms cancel, so that rounding cannot pass for a variance."""
    return totals * (np.abs(totals).max() > _ROUNDING * magnitudes.max())


def sum_by_group(values: Floats, groups: Indices, n_groups: int) -> Array:
    """Add up each row of a matrix within groups of columns."""
    cells = groups + n_groups * np.arange(len(values))[:, None]
    return np.bincount(cells.ravel(), values.ravel(), len(values) * n_groups).reshape(-1, n_groups)
