"""The grouping columns of random effects: reading them, and what is doubtful about them."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Self

import numpy as np
import pandas as pd

from ordinalstats._display import counted
from ordinalstats._inputs import Cases, Column, factorize, mention, preview
from ordinalstats._notes import Note
from ordinalstats._typing import Indices
from ordinalstats.errors import DegenerateDataError, FitWarning, InputError
from ordinalstats.fitting.engine._basis import whiten
from ordinalstats.fitting.engine._fit import LinkFit
from ordinalstats.fitting.mixed._fit import MixedFit
from ordinalstats.fitting.mixed._random_terms import RandomTerm

_FEWEST_GROUPS, _FEW_GROUPS = 3, 5
_FAR = 1e5  # In standard deviations. Its square is the factor by which rounding grows.


@dataclass(frozen=True, eq=False)
class Groups:
    """One entry of ``random``: a column, or the combinations of several."""

    columns: tuple[Hashable, ...]
    labels: pd.Index
    codes: Indices
    slopes: Mapping[str, int]  # By name, their places among the nominal and location columns.

    @classmethod
    def of(
        cls, names: tuple[Hashable, ...], columns: Sequence[Column], slopes: Mapping[str, int]
    ) -> Self:
        """Number the groups of the training rows."""
        codes, labels = _labels(columns).factorize()
        return cls(names, labels.set_names(list(names)), codes, slopes)

    def random_term(self, fit: LinkFit) -> RandomTerm:
        """Return the groups' effects, refusing slopes that the data cannot show."""
        columns = fit.predictors.both[:, list(self.slopes.values())]
        basis = whiten(columns, fit.weights / fit.weights.sum())
        if (np.abs(basis.center) > _FAR * basis.deviations).any():
            raise InputError(
                f"The values of {preview(self.slopes)} differ too little for their distance from 0 "
                "to have a random slope. Subtract a typical value first."
            )
        within = (
            basis.values - basis.values[np.unique(self.codes, return_index=True)[1]][self.codes]
        )
        if self.slopes and np.linalg.matrix_rank(within, 1e-7) < len(self.slopes):
            raise DegenerateDataError(
                f"A random slope needs a column that varies within the groups of {self.name!r}, "
                f"and apart from the other slopes' columns. Not all of {preview(self.slopes)} do."
            )
        if fit.counts.sum() <= len(self.labels) * (1 + len(self.slopes)) and self.slopes:
            raise DegenerateDataError(
                f"The groups of {self.name!r} have as many effects as cases, so their slopes "
                "cannot be told from the cases' own noise. Keep the random intercepts alone."
            )
        return RandomTerm.of(self.codes, basis)

    @property
    def name(self) -> Any:
        """Return the column's name, or the names joined by colons."""
        return self.columns[0] if len(self.columns) == 1 else ":".join(map(str, self.columns))

    def positions(self, columns: Sequence[Column]) -> Indices:
        """Return the group of each new row, refusing groups that the model has not seen."""
        labels = _labels(columns)
        positions = self.labels.get_indexer(labels)
        if (positions < 0).any():
            raise InputError(
                f"In {self.name!r}, the "
                f"{mention('group', labels[positions < 0].unique(), 'are', 5)} new, and nothing "
                'is known of new groups. Use effects="average" for them.'
            )
        return positions


def as_entries(random: Any) -> list[tuple[Hashable, ...]]:
    """Return the columns of each entry of ``random``."""
    listed = [] if random is None else [random] if isinstance(random, str) else random
    if not isinstance(listed, list) or not all(isinstance(e, Hashable) and e != () for e in listed):
        raise InputError(
            'random must be a list of columns, such as ["site", ("site", "patient")]; not '
            f"{random!r:.60}."
        )
    return [entry if isinstance(entry, tuple) else (entry,) for entry in listed]


def as_slopes(given: Any, entries: Sequence[tuple[Hashable, ...]]) -> dict[Any, Any]:
    """Return the text of the random slopes, by the entry of ``random`` that has them."""
    if given is not None and not isinstance(given, Mapping):
        raise InputError(
            'random_slopes must map a grouping column to terms, as in {"patient": "week"}; not '
            f"{given!r:.60}."
        )
    slopes = {key if isinstance(key, tuple) else (key,): x for key, x in (given or {}).items()}
    if unknown := [key for key, own in zip(given or (), slopes, strict=True) if own not in entries]:
        raise InputError(f"random_slopes names {preview(unknown)}. List that in random too.")
    return slopes


def check_groups(groups: Sequence[Groups], cases: Cases) -> None:
    """Refuse columns whose variance the data cannot show."""
    for each in groups:
        if len(each.labels) < _FEWEST_GROUPS:
            raise DegenerateDataError(
                f"{each.name!r} has {counted(len(each.labels), 'group')}, too few to estimate a "
                "variance from. Put the column in the formula instead."
            )
        if np.bincount(each.codes, cases.counts).max() == 1:
            raise DegenerateDataError(
                f"Every group of {each.name!r} has one case, so its effect cannot be told from "
                "the case's own noise. Leave it out of random."
            )
    for a, b in combinations(groups, 2):
        if np.array_equal(a.codes, b.codes):
            raise InputError(f"{a.name!r} and {b.name!r} make the same groups. Keep one in random.")


def group_notes(groups: Sequence[Groups], fit: MixedFit) -> list[Note]:
    """Name few groups, a variance at 0, and a quadrature that did not settle."""
    notes = []
    for each, own in zip(groups, fit.random.effects, strict=True):
        root = fit.random.root(fit.entries)[own, own]
        deviation = np.linalg.norm(root)
        if len(each.labels) < _FEW_GROUPS:
            finding = (
                f"{each.name!r} has {len(each.labels)} groups. A variance from so few is rough, "
                "and the intervals of effects between groups may be too narrow."
            )
            advice = "Consider putting the column in the formula instead."
            notes.append(Note("few_groups", finding, FitWarning, python=advice))
        if deviation > 10 and not fit.converged:
            finding = (
                f"The variance of {each.name!r} grows without bound: the response hardly varies "
                "within its groups."
            )
            notes.append(
                Note("unbounded_variance", finding, FitWarning, python="Use cluster instead.")
            )
        if not deviation:
            finding = (
                f"The variance of {each.name!r} is estimated as 0: its groups differ no more than "
                "chance would make them. The fit is that of the model without it."
            )
            notes.append(Note("zero_variance", finding))
        elif np.linalg.matrix_rank(root, 1e-4) < len(root):
            finding = (
                f"The covariance matrix of {each.name!r} is on its boundary: some combination of "
                "its intercept and slopes has a variance of 0, as with a correlation of 1 or -1. "
                "The data are too few to tell them apart, so do not interpret the correlations."
            )
            notes.append(Note("boundary_covariance", finding))
    if not fit.is_accurate and fit.converged:
        finding = (
            f"The fit still changed at {fit.n_points} quadrature points, the most that are used, "
            "so its last digits are not reliable."
        )
        notes.append(Note("quadrature_unsettled", finding, FitWarning))
    smallest = fit.counts.sum() / max(len(each.labels) for each in groups)
    if fit.n_points == 1 and smallest < 5:
        finding = (
            f"Laplace's approximation is rough for groups of {smallest:.1f} cases on average. It "
            "tends to make variances and effects too small."
        )
        notes.append(Note("laplace_small_groups", finding))
    return notes


def _labels(columns: Sequence[Column]) -> pd.Index:
    parts = [
        pd.Index(found, tupleize_cols=False)[codes] for found, codes in map(factorize, columns)
    ]
    return parts[0] if len(parts) == 1 else pd.MultiIndex.from_arrays(parts)
