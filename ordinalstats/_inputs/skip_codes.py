"""Labels that occur on rows of weight 0 alone: skip codes, or classes that lost their weight."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from ordinalstats._inputs.column import Column
from ordinalstats._inputs.options import mention, preview
from ordinalstats._notes import Note
from ordinalstats._typing import Mask
from ordinalstats.errors import ClassOrderError, DegenerateDataWarning


def other_numbers(labels: Column, rows: Mask, classes: Sequence[Any]) -> list[Any]:
    """Return the numbers among the labels of these rows that are no class, in rising order."""
    values = labels.select(rows & ~labels.missing).decoded().tolist()
    return sorted({x for x in values if isinstance(x, Real)} - set(classes))


def on_scale(numbers: Sequence[Any], classes: Sequence[Any]) -> list[Any]:
    """Return the numbers that fill or continue the scale of the classes.

    A skip code lies apart from the scale, as 9 does from 1 to 5, or is its only negative value.
    """
    widest_step = np.diff(np.array(classes, float)).max()
    scale = sorted([*classes, *(x for x in numbers if x >= 0 or classes[0] < 0)])
    stretch = np.cumsum([0, *(np.diff(np.array(scale, float)) > widest_step * (1 + 1e-9))])
    own = stretch[scale.index(classes[0])]
    return [x for x, at in zip(scale, stretch, strict=True) if at == own and x not in classes]


def weightless_labels_note(labels: Column, rows: Mask, classes: Sequence[Any]) -> Note | None:
    """Name the numbers that would have been classes, but for the weights of 0 on these rows.

    A whole number between two classes is refused. Where no result holds the note, it is a warning
    if one of the numbers may be a class.
    """
    others = other_numbers(labels, rows, classes)
    if not others:
        return None
    advice = f"To analyse the other classes, give their order as {preview(classes)}."
    if lost := [x for x in others if classes[0] < x < classes[-1] and x % 1 == 0]:
        raise ClassOrderError(
            f"The {mention('class', lost, 'have')} no cases left: every such row has weight 0. "
            + advice
        )
    finding = (
        f"The {mention('label', others, 'occur', limit=5)} on rows of weight 0 alone, and so not "
        "among the classes."
    )
    if not on_scale(others, classes):
        return Note("labels_without_weight", finding)
    python = "If that is meant, list the classes in order."
    return Note("labels_without_weight", finding, DegenerateDataWarning, python=python)
