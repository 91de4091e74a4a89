"""The fit with random effects."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from ordinalstats._typing import Floats
from ordinalstats.fitting.engine._fit import LinkFit, fit_link
from ordinalstats.fitting.engine._likelihood import Maximum
from ordinalstats.fitting.engine._predictors import Predictors
from ordinalstats.fitting.mixed._marginal import MarginalLikelihood
from ordinalstats.fitting.mixed._random_terms import RandomTerms
from ordinalstats.fitting.mixed._search import POINTS, Search

_FIRST_DEVIATION = 0.4  # In units of the latent law's own.


@dataclass(frozen=True, kw_only=True, eq=False)
class MixedFit(LinkFit):
    """A `LinkFit` with normal effects for each group of each grouping column."""

    random: RandomTerms
    marginal: MarginalLikelihood
    entries: Floats
    entry_root: Floats  # Their rows in the root of the covariance, for one case.
    n_points: int
    is_accurate: bool  # False if even the finest rule changed the fit.

    @property
    def all_parameters(self) -> Floats:
        """Return the argument of `marginal` at the maximum."""
        return np.r_[self.maximum.parameters, self.entries]

    @cached_property
    def effects(self) -> list[tuple[Floats, Floats]]:
        """Return each raw effect's conditional modes and standard deviations, by group."""
        mode, groups = self.marginal.at_mode(self.all_parameters), self.marginal.grouping.effects
        assert mode is not None
        found = []
        for own, row in zip(
            groups, self.random.to_raw @ self.random.root(self.entries), strict=True
        ):
            first = np.unique(own, return_index=True)[1]  # A row of each group.
            products = mode.precision.selected_inverse(row[:, None] + 0.0 * groups)[1]
            variances = np.maximum(row @ products[:, first], 0)
            found.append((row @ mode.effects[groups[:, first]] + 0.0, np.sqrt(variances)))
        return found

    def refit(self, predictors: Predictors, held: Mapping[int, float] | None = None) -> "MixedFit":
        """Fit other predictors by the same rule; some entries may be held."""
        plain = fit_link(self.link, predictors, self.cases, self.max_iter)
        return fit_mixed(plain, self.random, self.n_points, held, self.entries)


def fit_mixed(
    plain: LinkFit,
    random: RandomTerms,
    n_points: int | None,
    held: Mapping[int, float] | None = None,
    guess: Floats | None = None,
) -> MixedFit:
    """Add random effects to a fit. With no ``n_points``, take as many as accuracy needs."""
    fixed, total, held = plain.likelihood, float(plain.weights.sum()), held or {}
    marginal, unit = MarginalLikelihood(fixed, total, random), np.sqrt(min(plain.link.variance, 4))
    entries = _FIRST_DEVIATION * unit * np.equal(*random.places)
    entries = entries if guess is None else np.where(guess, guess, entries)
    entries[list(held)] = list(held.values())
    start = plain.maximum.parameters.copy()
    # Effects within a group are larger than those averaged over groups.
    start[: fixed.slopes.stop] *= np.sqrt(1 + entries @ entries / unit**2)
    is_adaptive = n_points is None and len(entries) == 1
    is_free = ~np.isin(np.arange(len(entries)), list(held))
    n_points = POINTS[0] if is_adaptive else n_points or 1
    search = Search(
        marginal, n_points, is_adaptive, is_free, bool(plain.separating.any()), plain.max_iter
    )
    point, root = search.run(np.r_[start, entries])

    parameters, entries = np.split(point.parameters, [fixed.size])
    converged = root is not None
    root = np.sqrt(total) * (np.eye(len(point.parameters)) if root is None else root)
    maximum = Maximum(parameters, point.value / total, root[: fixed.size], search.n_iter, converged)
    shared: dict[str, Any] = {each.name: getattr(plain, each.name) for each in fields(LinkFit)}
    shared.update(maximum=maximum, loglik=point.value)
    # The sign of a column of the root is arbitrary. An entry of 0 counts as known.
    signs = np.where(np.diag(random.root(entries)) < 0, -1, 1)[random.places[1]] * (entries != 0)
    return MixedFit(
        **shared,
        random=random,
        marginal=marginal,
        entries=signs * entries + 0.0,
        entry_root=signs[:, None] * root[fixed.size :],
        n_points=search.n_points,
        is_accurate=search.is_accurate,
    )
