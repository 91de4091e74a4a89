"""How estimates depend on each other through the units, strata or replicates that they share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ordinalstats._typing import Array, Floats
from ordinalstats.design._api import CaseTerms
from ordinalstats.estimates._api import Linearised


@dataclass(frozen=True, eq=False)
class Dependence:
    """The correlations of some estimates, and how far the same units give their variances."""

    correlations: Floats
    overlap: Floats  # From 0 for no unit in common, to 1 for all.

    @classmethod
    def none(cls, n_estimates: int) -> Self:
        """Describe independent samples."""
        return cls(np.eye(n_estimates), np.eye(n_estimates))

    @classmethod
    def of(cls, fits: Sequence[Linearised]) -> Self:
        """Find the dependence from each unit's part in each estimate, whichever rows it used."""
        from scipy import sparse

        units, estimates, values, by_stratum = [], [], [], []
        for j, fit in enumerate(fits):
            traced = fit.design.case_terms(fit.influence)
            scale = max(np.abs(each.terms).max() for each in traced) or 1.0
            found = [_by_unit(each._replace(terms=each.terms / scale)) for each in traced]
            for own, totals, _ in found:
                units.append(own)
                values.append(totals)
                estimates.append(np.full(len(own), j))
            by_stratum.append(sum(centres for _, _, centres in found))
        places = np.concatenate(estimates), np.unique(np.concatenate(units), return_inverse=True)[1]
        terms = sparse.csr_array((np.concatenate(values), places))
        touched = sparse.csr_array((np.ones(len(places[0])), places)).sign()
        means = np.array(by_stratum)
        covariance = _products(terms) - means @ means.T
        has_variance = np.array([fit.standard_error > 0 for fit in fits])
        covariance *= np.outer(has_variance, has_variance)
        return cls(_cosines(covariance), _cosines(_products(touched)))

    def degrees_of_freedom(self, variances: Floats, own: Floats, among: Any = slice(None)) -> float:
        """Return the degrees of freedom of a sum or difference: Welch's, with no shared unit."""
        variances, own = variances[among], own[among]
        if not variances.any():
            return float(own.min())
        parts = variances / variances.sum() / np.sqrt(own)
        with np.errstate(divide="ignore"):
            return float(1 / (parts @ self.overlap[among][:, among] @ parts))


def _by_unit(traced: CaseTerms) -> tuple[Array, Floats, Floats]:
    """Return each row's unit and its part in the unit's total, and the strata's totals.

    They are scaled so that a covariance is the products of the first, less those of the second.
    """
    cases, rows, terms = traced
    assert cases.given
    if cases.replicates:  # The terms are those of the replicates, which stand for the units.
        return rows, terms, np.zeros(1)
    units, clusters = cases.positions[rows], cases.given.clusters
    counts = np.ones(len(rows)) if cases.counts is None else cases.counts[rows]
    centres: Array = np.zeros(1)
    if cases.strata:
        strata, sizes = cases.strata.codes[rows], cases.strata.sizes
        terms = terms * np.sqrt(sizes / np.maximum(sizes - 1, 1))[strata]
        centres = (
            np.bincount(strata, counts * terms, len(sizes)) * (sizes > 1) / np.sqrt(sizes.clip(1))
        )
    if clusters is None:
        return units, np.sqrt(counts) * terms, centres
    # A cluster's label holds within its stratum.
    return (
        clusters[units] + (len(clusters) * strata if cases.strata else 0),
        counts * terms,
        centres,
    )


def _products(rows: Any) -> Floats:
    """Return those of a sparse matrix's rows. Where most share their units, dense is far faster."""
    if 4 * rows.nnz > np.prod(rows.shape):
        return (dense := rows.toarray()) @ dense.T
    return (rows @ rows.T).toarray()


def _cosines(products: Floats) -> Floats:
    lengths = np.sqrt(np.diag(products).clip(0))
    found = (products / np.maximum(np.outer(lengths, lengths), 1e-300)).clip(-1, 1)
    np.fill_diagonal(found, 1)
    return found
