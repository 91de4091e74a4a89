"""Cross-validation folds in which every class is on both sides."""

from collections.abc import Hashable, Sequence

import numpy as np

from ordinalstats._inputs import preview
from ordinalstats._typing import Indices, Mask
from ordinalstats.errors import DegenerateDataError


def held_out_rows(
    codes: Indices,
    units: Indices,
    order: Sequence[Hashable],
    n_splits: int,
    rng: np.random.Generator,
) -> list[Mask]:
    """Deal the units (cases or groups) into folds, keeping the class shares level.

    A fold that gets none of a rare class also holds out a unit of it from another fold.
    """
    holdings = np.zeros((units.max() + 1, len(order)))
    np.add.at(holdings, (units, codes), 1)
    lone = [label for label, n in zip(order, (holdings > 0).sum(axis=0), strict=True) if n < 2]
    if lone:
        raise DegenerateDataError(
            f"The class(es) {preview(lone)} lie in one case or group only, which cannot be both "
            "learnt from and held out. Merge them with a neighbour, or leave them out."
        )
    for _ in range(50):
        is_held = _deal(holdings, n_splits, rng) == np.arange(n_splits)[:, None]
        for held in is_held:
            for k in np.flatnonzero(held @ holdings == 0):
                members = rng.permutation(np.flatnonzero(holdings[:, k]))
                held[members[is_held[:, members].sum(axis=0).argmin()]] |= not held @ holdings[:, k]
        if (~is_held @ holdings).all():
            return list(is_held[:, units])
    raise DegenerateDataError(
        f"No {n_splits} folds were found with every class on both sides. Use fewer folds, or merge "
        "rare classes."
    )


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
