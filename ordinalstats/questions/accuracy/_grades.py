"""Scores that are predicted classes, and so need no thresholds."""

from dataclasses import replace

import numpy as np

from ordinalstats._inputs import preview
from ordinalstats.errors import InputError
from ordinalstats.roc._api import OnThreshold, ThresholdRule
from ordinalstats.sources._api import Source


def grade_rule(source: Source, on_threshold: OnThreshold) -> ThresholdRule:
    """Return the rule that calls each case the class that its score names."""
    scale, order = source.sample.scale, source.order
    if on_threshold is not None or source.observed is None:
        cause = "A model of the scores" if on_threshold is None else "on_threshold"
        raise InputError(
            f"{cause} needs thresholds. Without them, the scores are predicted classes."
        )
    grades = scale.to_scores(source.seen_keys).tolist()
    if others := [grade for grade in grades if grade not in order]:
        raise InputError(
            f"Without thresholds, the scores are predicted classes, but {preview(others)} are not "
            f"among the classes {preview(order)}. For a marker or a rating, pass thresholds."
        )
    called = np.array([order.index(grade) for grade in grades])
    if (np.diff(called) < 0).any():
        raise InputError(
            f"As {scale.direction} scores, the predicted classes run {preview(grades)}, but the "
            f"classes run {preview(order)}. Give both the same order."
        )
    keys = np.r_[-np.inf, source.seen_keys][called.searchsorted(range(len(order) - 1), "right")]
    return replace(ThresholdRule.chosen(keys, scale, source.seen_keys), is_of_grades=True)
