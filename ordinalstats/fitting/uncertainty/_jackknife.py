"""Errors from leaving out each case or cluster in turn, by one Newton step.

A sandwich is too small when few units carry much of the information, as each pulls the fit towards
itself. The work is done in coordinates in which the information is the identity.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ordinalstats._inputs import Cases, Replicates
from ordinalstats._typing import Array, Floats, Indices, Mask
from ordinalstats.design._api import (
    StratifiedUnits,
    cohort_design,
    degrees_of_shares,
    settled_by_one_unit,
    sum_by_group,
)
from ordinalstats.fitting.engine._fit import LinkFit
from ordinalstats.fitting.uncertainty._errors import Errors, flat_directions, root_of

_LEADING_UNITS = 2000  # The others are too many and too alike to limit the degrees of freedom.
_CELLS_IN_A_BATCH = 2**20
_SMALL_LEVERAGE = 1e-3
_LEAST_LOG = -30  # For a case whose thresholds one step would put out of order.


@dataclass(frozen=True, eq=False)
class JackknifeErrors(Errors):
    """The steps of the leading units, and a root of what the others add."""

    steps: Floats
    counts: Floats
    repeats: Floats  # How many units show the same: a stratum's two deviations are one.
    rest: Floats
    alone: Floats  # For the first units, a root of the variance that the model expects of each.
    most_degrees: float
    # With replicates: a map from a contrast to its parts, in each parameter's standard errors,
    # and the degrees of freedom that the pattern of the replicates leaves each parameter.
    by_parameter: tuple[Floats, Floats] | None = None

    def _of_units(self, contrasts: Floats) -> tuple[Floats, Floats]:
        variances, fourth = ((contrasts @ self.rest) ** 2).sum(axis=1), np.zeros(len(contrasts))
        batch = max(_CELLS_IN_A_BATCH // len(self.steps), 1)
        for start in range(0, len(contrasts), batch):
            rows = slice(start, start + batch)
            squares = (self.steps @ contrasts[rows].T) ** 2
            expected = ((self.alone @ contrasts[rows].T) ** 2).sum(axis=1)
            squares[: len(expected)] = np.maximum(squares[: len(expected)], expected)
            variances[rows] += self.counts @ squares
            shares = squares / np.maximum(variances[rows], 1e-300)
            fourth[rows] = (self.counts * self.repeats) @ shares**2
        # Satterthwaite's formula. Fourth powers overstate squared variances, hence the 2.
        degrees = np.minimum(2 / np.maximum(fourth, 1e-300), self.most_degrees)
        if self.by_parameter:  # Replicates are no independent units, and hide the dominant ones.
            to_parts, own = self.by_parameter
            parts = (contrasts @ to_parts) ** 2 + 1e-300
            degrees = np.minimum(degrees, parts.sum(axis=1) / (parts @ (1 / own)))
        return variances, degrees


@dataclass(frozen=True, kw_only=True, eq=False)
class Expansion:
    """Each row's log-likelihood near the maximum, as a parabola in its one or two ends."""

    cases: Cases
    rows: Indices  # The place of each among the cases.
    counts: Floats
    shares: Floats  # Of the weight.
    root: Floats  # Of the inverse information,
    to_raw: Floats  # and the map from its coordinates to the parameters.
    directions: Floats  # By row, end and column of the root: how the end moves.
    gradients: Floats  # By the ends, for all of a row's cases together,
    curvatures: Floats  # and so are these.
    unknown: Floats

    @classmethod
    def of(cls, fit: LinkFit) -> Self:
        """Expand a cumulative-link model."""
        likelihood, root = fit.likelihood, fit.maximum.inverse_root
        ends = likelihood.ends(fit.maximum.parameters)
        _, by_lower, by_upper = fit.link.interval(ends.lower, ends.upper)
        lower, mixed, upper = likelihood.curvature(ends, by_lower, by_upper)
        one, zero = np.ones(len(lower)), np.zeros(len(lower))
        directions = np.empty((len(lower), 2, likelihood.size))
        directions[:, 0] = likelihood.row_gradients(ends, one, zero) @ root
        directions[:, 1] = likelihood.row_gradients(ends, zero, one) @ root
        return cls(
            cases=fit.cases,
            rows=likelihood.rows,
            counts=fit.counts[likelihood.rows],
            shares=likelihood.weights,
            root=root,
            to_raw=fit.to_raw,
            directions=directions,
            gradients=likelihood.weights[:, None] * np.column_stack([by_lower, by_upper]),
            curvatures=(likelihood.weights * np.array([[lower, mixed], [mixed, upper]])).T,
            unknown=flat_directions(fit),
        )


def jackknife(at: Expansion) -> JackknifeErrors:
    """Leave out each case or cluster of a fit; or replicate it."""
    cases, counts, root, unknown = at.cases, at.counts, at.root, at.unknown
    directions, gradients, curvatures = at.directions, at.gradients, at.curvatures
    alone = np.empty((0, *directions.shape[1:]))
    by_parameter = None
    if (replicates := cases.replicates) is not None:
        own = replicates.take(at.rows)
        steps, settled = _under_each_replicate(directions, gradients, curvatures, own)
        settled = root @ settled
        unknown = np.hstack([unknown, settled / np.linalg.norm(settled, axis=0)])
        counts, is_alone = np.ones(len(steps)), np.zeros(len(steps), bool)
        most_degrees = (
            cohort_design(cases).uncertainty([np.zeros(len(directions))]).degrees_of_freedom
        )
        by_parameter = _degrees_by_parameter(at, own)
    elif cases.clusters is None:
        per_case = gradients / counts[:, None], curvatures / counts[:, None, None]
        steps, is_alone = _without_each_case(directions, *per_case)
        # A case that settles a parameter alone is fitted exactly. The model must speak for it.
        values, vectors = np.linalg.eigh(per_case[1][is_alone])
        shares = (at.shares / counts)[is_alone, None]
        roots = vectors * np.sqrt(shares * np.maximum(values, 0))[:, None]
        alone, most_degrees = roots.swapaxes(1, 2) @ directions[is_alone], counts.sum() - len(root)
    else:
        clusters = cases.clusters[at.rows]
        steps, settled = _without_each_cluster(directions, gradients, curvatures, clusters)
        settled = root @ settled
        unknown = np.hstack([unknown, settled / np.linalg.norm(settled, axis=0)])
        counts, is_alone = np.ones(len(steps)), np.zeros(len(steps), bool)
        most_degrees = len(steps) - 1
    repeats = np.ones(len(steps))
    if (strata := cases.strata) is not None:
        of_units = strata.codes[at.rows]
        if cases.clusters is not None:
            of_units = of_units[np.unique(clusters, return_index=True)[1]]
        units = StratifiedUnits.of(of_units, counts, strata.sizes)
        counts, repeats = units.counts, units.inflation
        steps = (units.deviations(steps.T) * np.sqrt(repeats)).T
        is_alone = np.pad(is_alone, (0, len(units.sizes)))
        most_degrees = min(most_degrees, units.degrees.sum())
    squares = steps**2
    sizes = np.where(is_alone, np.inf, squares @ (1 / np.maximum(counts @ squares, 1e-300)))
    n_leading = min(max(_LEADING_UNITS, len(alone)), len(steps))
    leading = np.argpartition(-sizes, n_leading - 1)[:n_leading]
    leading = leading[np.lexsort((leading, -sizes[leading]))]
    of_others, expected = counts.copy(), alone.reshape(-1, len(root))
    of_others[leading] = 0
    others = steps.T * of_others @ steps
    every = others + steps[leading].T * counts[leading] @ steps[leading] + expected.T @ expected
    rest, whole = root @ root_of(others), root @ root_of(every)
    return JackknifeErrors(
        whole,
        unknown,
        steps[leading] @ root.T,
        counts[leading],
        repeats[leading],
        rest,
        alone @ root.T,
        most_degrees,
        by_parameter,
    )


def left_out_loglik(fit: LinkFit) -> float:
    """Return the mean log-likelihood of the cases, each under the fit without it or its cluster."""
    at = Expansion.of(fit)
    if fit.cases.clusters is None:
        counts = at.counts[:, None]
        per_case = at.gradients / counts, at.curvatures / counts[:, None]
        steps = _without_each_case(at.directions, *per_case)[0]
    else:
        clusters = fit.cases.clusters[at.rows]
        steps = _without_each_cluster(at.directions, at.gradients, at.curvatures, clusters)[0][
            clusters
        ]
    moves = np.einsum("nep,np->en", at.directions, steps)
    ends = np.array(fit.likelihood.ends(fit.maximum.parameters)[:2]) - moves
    return float(at.shares @ np.fmax(fit.link.log_between(*ends), _LEAST_LOG))


def _degrees_by_parameter(at: Expansion, replicates: Replicates) -> tuple[Floats, Floats]:
    """Share each parameter's variance among the rows, as the model expects it."""
    parameters = at.to_raw / np.maximum(np.abs(at.to_raw).max(axis=1, keepdims=True), 1e-300)
    axes, degrees = parameters @ at.root, []
    for axis in axes:
        along = at.directions @ axis
        parts = np.abs(np.einsum("na,nab,nb->n", along, at.curvatures, along))
        degrees.append(degrees_of_shares(replicates, parts / (parts.sum() or 1)))
    return np.linalg.pinv(parameters) * np.linalg.norm(axes, axis=1), np.array(degrees)


def _without_each_case(
    directions: Floats, gradients: Floats, curvatures: Floats
) -> tuple[Floats, Mask]:
    """Return the steps, and mark the cases that settle some parameter alone."""
    products = np.einsum("nep,nfp->efn", directions, directions)
    leverages, one = np.einsum("nde,efn->dfn", curvatures, products), 1 + 1e-9
    if len(leverages) == 1:  # The excess over 1 keeps a leverage of 1 solvable.
        moves = gradients.T / (one - leverages[0])
    else:
        (a, b), (c, d) = one * np.eye(2)[..., None] - leverages
        lower, upper = gradients.T
        moves = np.array([d * lower - b * upper, a * upper - c * lower]) / (a * d - b * c)
    return np.einsum("en,nep->np", moves, directions), np.trace(leverages) > 0.9


def _without_each_cluster(
    directions: Floats, gradients: Floats, curvatures: Floats, clusters: Indices
) -> tuple[Floats, Floats]:
    """Return the steps, and as columns the directions that one cluster settles alone."""
    sizes, settled = np.bincount(clusters), [np.empty((directions.shape[2], 0))]
    steps = sum_by_group(np.einsum("ne,nep->pn", gradients, directions), clusters, len(sizes)).T
    leverages = np.bincount(
        clusters, np.einsum("nef,nep,nfp->n", curvatures, directions, directions)
    )
    by_cluster, stops = np.argsort(clusters, kind="stable"), sizes.cumsum()
    for cluster in np.flatnonzero(leverages > _SMALL_LEVERAGE):
        rows = by_cluster[stops[cluster] - sizes[cluster] : stops[cluster]]
        own = np.tensordot(directions[rows], curvatures[rows] @ directions[rows], ([0, 1], [0, 1]))
        values, vectors = np.linalg.eigh(own)
        is_left = values < 1 - 1e-6
        left = vectors[:, is_left]
        steps[cluster] = left @ (steps[cluster] @ left / (1 - values[is_left]))
        settled.append(vectors[:, ~is_left])
    return steps, np.hstack(settled)


def _under_each_replicate(
    directions: Floats, gradients: Floats, curvatures: Floats, replicates: Replicates
) -> tuple[Floats, Floats]:
    """Return the scaled steps, and as columns the directions that one unit settles alone."""
    bent = curvatures @ directions

    def information(factors: Array) -> Floats:
        return np.tensordot(directions * factors[:, None, None], bent, ([0, 1], [0, 1]))

    steps = (replicates.factors.T - 1) @ np.einsum("ne,nep->np", gradients, directions)
    for step, factors in zip(steps, replicates.factors.T, strict=True):
        own = np.eye(len(step)) + information(factors - 1)
        step[:] = np.linalg.pinv(own, 1e-6, hermitian=True) @ step
    return steps * np.sqrt(replicates.scales)[:, None], settled_by_one_unit(replicates, information)
