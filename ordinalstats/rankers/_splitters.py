"""The folds that a ``cv=`` argument asks for."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import PredefinedSplit
from sklearn.utils.metadata_routing import get_routing_for_object

from ordinalstats._inputs import check_integer, mention
from ordinalstats._typing import Mask
from ordinalstats.errors import DegenerateDataError, InputError
from ordinalstats.rankers._folds import Folds, RowParts, deal_folds
from ordinalstats.rankers._labels import Labels
from ordinalstats.rankers._rows import take_rows


def folds_for(cv: Any, X: Any, labels: Labels, rng: np.random.Generator) -> Folds:
    """Deal so many stratified folds, or follow a splitter or a list of splits."""
    if isinstance(cv, Integral):
        return deal_folds(labels, check_integer("cv", cv, 2), 1, rng)
    if isinstance(cv, str) or not (hasattr(cv, "split") or np.iterable(cv)):
        raise InputError(
            f"cv must be a number of folds, a splitter or a list of splits, not {cv!r:.60}."
        )
    parts = RowParts(np.arange(len(labels.codes)), labels.counts)
    names_rows = not hasattr(cv, "split") or isinstance(cv, PredefinedSplit)
    if labels.groups is None and labels.has_repeats and not names_rows:
        rows = labels.case_rows("A splitter")  # Otherwise a row's cases would stay together.
        parts, X = RowParts(rows, np.ones(len(rows))), take_rows(X, rows)
    cases, splits = parts.labels(labels), cv
    if hasattr(cv, "split"):
        is_ours = type(cv).__module__.startswith("sklearn.")
        takes_groups = not is_ours or get_routing_for_object(cv).consumes("split", ["groups"])
        splits = cv.split(X, cases.codes, cases.groups if takes_groups else None)
    marks = [[_marked(side, len(parts.rows)) for side in split] for split in splits]
    if not marks or any(len(split) != 2 for split in marks):
        raise InputError("cv must give one or more pairs of training and test rows.")
    is_trained, is_held = np.moveaxis(np.array(marks)[:, :, parts.counts > 0], 1, 0)
    parts = RowParts(parts.rows[parts.counts > 0], parts.counts[parts.counts > 0])
    cases = parts.labels(labels)
    groups = None if cases.groups is None else np.unique(cases.groups, return_inverse=True)[1]
    for trained, held in zip(is_trained, is_held, strict=True):
        if (trained & held).any():
            raise InputError("cv trains on rows that it also holds out.")
        if groups is not None and np.isin(groups[held], groups[trained]).any():
            raise InputError(
                "cv puts rows of one group on both sides. Use StratifiedGroupKFold, or a number "
                "of folds."
            )
    require_every_class(cases, is_trained, "training")
    return Folds(parts, groups, is_held, is_trained, _folds_in_a_repeat(is_held))


def require_every_class(cases: Labels, sides: Mask, kind: str) -> None:
    """Refuse folds of which one lacks a class."""
    for fold, side in enumerate(sides):
        if absent := set(range(len(cases.classes))) - set(cases.codes[side].tolist()):
            raise DegenerateDataError(
                f"The {kind} rows of fold {fold} lack the "
                f"{mention('class', (cases.classes[k] for k in sorted(absent)))}. Use a "
                "stratified splitter, or a number of folds."
            )


def _marked(rows: Any, size: int) -> Mask:
    marks = np.zeros(size, bool)
    try:
        marks[np.asarray(rows)] = True
    except IndexError:
        raise InputError(f"cv must name rows by their positions, from 0 to {size - 1}.") from None
    return marks


def _folds_in_a_repeat(is_held: Mask) -> int:
    """Count the folds of each partition; if they are no partitions, all are one repeat."""
    size = int(np.argmax(np.logical_or.accumulate(is_held).all(axis=1))) + 1
    if len(is_held) % size == 0 and (is_held.reshape(-1, size, is_held.shape[1]).sum(1) == 1).all():
        return size
    return len(is_held)
