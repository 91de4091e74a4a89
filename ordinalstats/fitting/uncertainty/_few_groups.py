"""Errors of a mixed fit that allow for its variances being estimated from few groups.

Maximum likelihood makes a variance too small, by about one group for each effect that is estimated
between groups. One step of restricted likelihood measures that, and Satterthwaite's formula gives
the degrees of freedom.
"""

from dataclasses import dataclass

import numpy as np

from ordinalstats._typing import Floats
from ordinalstats.fitting.engine._fit import FLAT
from ordinalstats.fitting.engine._likelihood import inverse_root
from ordinalstats.fitting.mixed._fit import MixedFit
from ordinalstats.fitting.uncertainty._errors import Errors, flat_directions

_CHANGE = 1e-3


@dataclass(frozen=True, eq=False)
class FewGroupErrors(Errors):
    """Standard errors corrected for few groups; ``root`` is a root of the corrected covariance."""

    usual: Floats  # A root of the inverse information,
    changes: list[Floats]  # and of its change for one standard error of each column's variance.

    def _of_units(self, contrasts: Floats) -> tuple[Floats, Floats]:
        corrected, usual, *changes = (
            ((contrasts[:, : len(root)] @ root) ** 2).sum(axis=1) + 1e-300
            for root in (self.root, self.usual, *self.changes)
        )
        inverse_df = sum((change / usual) ** 2 for change in changes) * corrected / usual / 2
        with np.errstate(divide="ignore", over="ignore"):
            return corrected, np.maximum(1 / inverse_df, 1)


def few_group_errors(fit: MixedFit) -> FewGroupErrors:
    """Return the standard errors of a converged fit, corrected for few groups."""
    size, marginal, random = fit.likelihood.size, fit.marginal, fit.random
    usual = np.vstack([fit.maximum.inverse_root, fit.entry_root]) / np.sqrt(marginal.total)
    information, of_variances = marginal.working_information(fit.all_parameters)
    axes = inverse_root(information)
    axes = axes[:, (axes**2).sum(axis=0) * marginal.total < FLAT]

    def change_by(own: slice, n_groups: int, axis: Floats) -> Floats:
        root, by_entry = random.root(fit.entries)[own, own], np.zeros(random.to_raw.shape)
        by_entry[own, own] = 2 * np.outer(axis, axis @ root)
        # Along another axis than the intercept's, the working error changes with the variance.
        excess = np.sum((axis @ root) ** 2) - root[0, 0] ** 2
        working = of_variances[own.start] ** -0.5 + excess * np.sqrt(2 / n_groups)
        error = max(np.linalg.norm(by_entry[random.places] @ usual[size:]), working)
        entries = random.with_more_variance(fit.entries, own, axis * np.sqrt(_CHANGE * error))
        moved = marginal.working_information(np.r_[fit.maximum.parameters, entries])[0]
        values, vectors = np.linalg.eigh(axes.T @ moved @ axes)
        return np.sqrt(np.maximum(1 / values - 1, 0) / _CHANGE) * vectors

    changes, additions = [], []
    for own, term in zip(random.effects, random.terms, strict=True):
        if (root := random.root(fit.entries)[own, own]).any():
            parts = [change_by(own, term.codes.max() + 1, x) for x in np.linalg.svd(root)[0].T]
            # Along principal axes the variances' errors add up, as for a sample's covariance.
            changes.append(axes @ np.hstack(parts))
            # The shortfall of a variance, in its standard errors, is half the trace of its change.
            additions += [axes @ part * np.sqrt(np.sum(part**2) / 2) for part in parts]
    added = np.pad(np.hstack(additions), [(0, len(usual) - size), (0, 0)])
    return FewGroupErrors(np.hstack([usual, added]), flat_directions(fit), usual, changes)
