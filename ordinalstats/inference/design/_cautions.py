"""Recognising data too few or too uniform for ordinary inference."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from ordinalstats import _display
from ordinalstats._inputs import preview
from ordinalstats.errors import DegenerateDataWarning, ReversedScoreWarning
from ordinalstats.inference.design._design import Design
from ordinalstats.inference.ranks._linearised import Linearised
from ordinalstats.roc._api import REVERSAL

_FEW_CLUSTERS = 10
_FEW_EFFECTIVE_UNITS = 4


def too_few_units(design: Design, order: Sequence[Hashable]) -> str | None:
    """Give the reason why no variance can be estimated, if there is one."""
    lone = [label for label, size in zip(order, design.n_units, strict=True) if size < 2]
    if not lone:
        return None
    unit = "case" if design.clusters is None else "cluster"
    return (
        f"There is no standard error: the class(es) {preview(lone)} have one {unit} only, which "
        "shows nothing of how they vary."
    )


def few_units(design: Design, order: Sequence[Hashable]) -> str | None:
    """Caution if a class rests on a handful of clusters, or its weight on a handful of cases."""
    cause = scarcity(design, order)
    return cause and (
        f'{cause}. The standard error is rough, and methods other than the "auto" interval may '
        "understate the uncertainty."
    )


def scarcity(design: Design, order: Sequence[Hashable]) -> str | None:
    """Name the class that rests on a handful of units, if there is one."""
    units, sizes = design.n_units, design.effective_units
    if design.clusters is None:
        # A class that is merely small is no surprise: its weights must cost half its freedom.
        is_scarce = (sizes < _FEW_EFFECTIVE_UNITS) & (sizes - 1 < (units - 1) / 2)
        cause = "A few cases carry most of the weight"
        k = int(np.where(is_scarce, sizes, np.inf).argmin())
    else:
        is_scarce = (units < _FEW_CLUSTERS) | (sizes < _FEW_EFFECTIVE_UNITS)
        cause = "There are few clusters"
        k = int(units.argmin() if units.min() < _FEW_CLUSTERS else sizes.argmin())
    if not is_scarce.any():
        return None
    return f"{cause}: class {order[k]!r} has {units[k]:.0f}, worth {sizes[k]:.1f} of equal size"


def zero_variance(fit: Linearised) -> str | None:
    """Explain a standard error of 0."""
    if fit.standard_error > 0:
        return None
    if len(fit.marker.table.pooled_levels) == 1:
        cause = "All scores are equal"
    elif fit.estimate >= fit.statistic.maximum * (1 - 1e-14):
        cause = "The classes are perfectly separated"
    elif fit.estimate == 0:
        cause = "No choice of cases counts as in order"
    else:
        cause = "Within each class, all cases or clusters are placed alike"
    return (
        f"{cause}, so the standard error is 0 and understates the uncertainty. "
        'The "auto" interval allows for this.'
    )


def announce(notes: Iterable[str]) -> None:
    """Raise cautions as warnings, for callers who never print the result."""
    for note in notes:
        _display.warn(note, ReversedScoreWarning if REVERSAL in note else DegenerateDataWarning)
