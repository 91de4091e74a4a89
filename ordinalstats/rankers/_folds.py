"""Cross-validation folds in which every class is on both sides."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from ordinalstats._display import counted
from ordinalstats._inputs import mention
from ordinalstats._typing import Array, Floats, Indices, Mask
from ordinalstats.errors import DegenerateDataError, InputError
from ordinalstats.rankers._labels import MAX_LISTED_CASES, Labels, deal_cases


@dataclass(frozen=True, eq=False)
class RowParts:
    """Sets of cases that share a row and are held out together in every repeat."""

    rows: Indices
    counts: Floats

    def counts_by_row(self, is_chosen: Mask, n_rows: int) -> Floats:
        """Count each row's cases in some of the parts."""
        return np.bincount(self.rows, self.counts * is_chosen, n_rows).astype(float)

    def labels(self, of_rows: Labels) -> Labels:
        """Return the labels with an entry for each part."""
        return of_rows.take(self.rows).with_counts(self.counts)


@dataclass(frozen=True, eq=False)
class Folds:
    """Which parts each fold holds out, with a row for each fold of each repeat in turn."""

    parts: RowParts
    groups: Indices | None  # Of the parts, numbered from 0.
    is_held: Mask
    is_trained: Mask
    n_splits: int


def deal_folds(labels: Labels, n_splits: int, n_repeats: int, rng: np.random.Generator) -> Folds:
    """Deal the groups, or else the cases, so that each fold has its share of every class."""
    _require_two_units(labels.classes, count_units(labels))
    rows, groups = np.flatnonzero(labels.counts), labels.groups
    parts = RowParts(rows, labels.counts[rows])
    if groups is None and labels.has_repeats:
        return _split_rows(labels, parts, n_splits, n_repeats, rng)
    units = np.unique(rows if groups is None else groups[rows], return_inverse=True)[1]
    holdings = _holdings(parts.labels(labels), units)
    is_held = np.vstack([_held_out_units(holdings, n_splits, rng) for _ in range(n_repeats)])
    is_held = is_held[:, units]
    return Folds(parts, None if groups is None else units, is_held, ~is_held, n_splits)


def count_units(labels: Labels) -> Array:
    """Return how many cases, or else groups, each class has."""
    if labels.groups is None:
        return np.bincount(labels.codes, labels.counts, len(labels.classes))
    return (_holdings(labels, labels.groups) > 0).sum(axis=0)


def _split_rows(
    labels: Labels, parts: RowParts, n_splits: int, n_repeats: int, rng: np.random.Generator
) -> Folds:
    """Deal the cases without listing them: each repeat cuts the parts further."""
    most_parts = np.minimum(parts.counts, min(n_splits**n_repeats, 2**53)).sum()
    if most_parts > MAX_LISTED_CASES:
        raise InputError(
            f"{counted(n_repeats, 'repeat')} of {n_splits} folds could cut these counts into "
            f"{most_parts:,.0f} parts; the limit is {MAX_LISTED_CASES:,}. Use fewer repeats."
        )
    is_held = np.empty((0, len(parts.rows)), bool)
    for _ in range(n_repeats):
        dealt = deal_cases(parts.labels(labels), n_splits, rng)
        fold, parent = np.nonzero(dealt)
        parts = RowParts(parts.rows[parent], dealt[fold, parent])
        latest = fold == np.arange(n_splits)[:, None]
        # A class that misses a fold has one case in each of its parts.
        _lend_rare_classes(latest, _holdings(parts.labels(labels), np.arange(len(fold))), rng)
        is_held = np.vstack([is_held[:, parent], latest])
    return Folds(parts, None, is_held, ~is_held, n_splits)


def _holdings(labels: Labels, units: Indices) -> Floats:
    """Return each unit's number of cases in each class."""
    holdings = np.zeros((units.max() + 1, len(labels.classes)))
    np.add.at(holdings, (units, labels.codes), labels.counts)
    return holdings


def _require_two_units(order: Sequence[Hashable], n_units: Array) -> None:
    if lone := [label for label, n in zip(order, n_units, strict=True) if n < 2]:
        raise DegenerateDataError(
            f"The {mention('class', lone, 'lie')} in one case or group only, which cannot be both "
            "learnt from and held out. Merge or leave out such a class."
        )


def _held_out_units(holdings: Floats, n_splits: int, rng: np.random.Generator) -> Mask:
    """Mark the units (cases or groups) that each fold holds out."""
    for _ in range(50):
        is_held = _deal(holdings, n_splits, rng) == np.arange(n_splits)[:, None]
        _lend_rare_classes(is_held, holdings, rng)
        if (~is_held @ holdings).all():
            return is_held
    raise DegenerateDataError(
        f"No {n_splits} folds were found with every class on both sides. Use fewer folds, or merge "
        "rare classes."
    )


def _lend_rare_classes(is_held: Mask, holdings: Floats, rng: np.random.Generator) -> None:
    """Let a fold that got none of a class also hold out a unit of it from another fold."""
    for held in is_held:
        for k in np.flatnonzero(held @ holdings == 0):
            members = rng.permutation(np.flatnonzero(holdings[:, k]))
            held[members[is_held[:, members].sum(axis=0).argmin()]] |= not held @ holdings[:, k]


def _deal(holdings: np.ndarray, n_splits: int, rng: np.random.Generator) -> Indices:
    """Return each unit's fold."""
    shares, folds = holdings / holdings.sum(axis=0), np.empty(len(holdings), dtype=np.intp)
    shuffled = rng.permutation(len(holdings))
    if holdings.sum(axis=1).max() == 1:
        by_class = shuffled[np.argsort(holdings[shuffled].argmax(axis=1), kind="stable")]
        folds[by_class] = np.arange(len(folds)) % n_splits
        return folds
    # Heavy groups go first, each where its classes are scarcest; the jitter varies the repeats.
    loads, heaviness = np.zeros((n_splits, shares.shape[1])), shares.max(axis=1)
    for unit in np.argsort(-heaviness * rng.uniform(0.3, 1, len(shares))):
        folds[unit] = (loads @ shares[unit] + 1e-12 * loads.sum(axis=1)).argmin()
        loads[folds[unit]] += shares[unit]
    return folds
