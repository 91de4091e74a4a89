"""Recognising data too few or too uniform for ordinary inference."""

from collections.abc import Hashable, Iterable, Sequence

from ordinalstats import _display
from ordinalstats._inputs.options import preview
from ordinalstats.errors import DegenerateDataWarning, ReversedScoreWarning
from ordinalstats.inference._design import Design
from ordinalstats.inference._marker import Linearised
from ordinalstats.roc._hints import REVERSAL

FEW_CLUSTERS = 10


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


def few_clusters(design: Design, order: Sequence[Hashable]) -> str | None:
    """Caution if a class rests on a handful of clusters."""
    sizes = design.effective_units
    if design.clusters is None or (design.n_units.min() >= FEW_CLUSTERS and sizes.min() >= 4):
        return None
    k = int(design.n_units.argmin() if design.n_units.min() < FEW_CLUSTERS else sizes.argmin())
    return (
        f"There are few clusters: class {order[k]!r} has {design.n_units[k]:.0f}, worth "
        f"{sizes[k]:.1f} of equal size. The standard error is rough, and methods other than the "
        "default may understate the uncertainty."
    )


def zero_variance(fit: Linearised) -> str | None:
    """Explain a standard error of 0."""
    if fit.standard_error > 0:
        return None
    if len(fit.study.table.pooled_levels) == 1:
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
