"""One question put to several results, and their notes said once."""

import warnings
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from ordinalstats._inputs import preview
from ordinalstats._notes import Note, records
from ordinalstats.errors import DegenerateDataError, InputError, OrdinalStatsWarning
from ordinalstats.estimates._api import Estimate

Question: TypeAlias = str | Callable[[Any], Estimate]
WHOLE_MEASURES = ("vus", "mean_pairwise_auc", "concordance", "cpa")


def ask_each(results: Mapping[Any, Estimate], measure: Question) -> dict[Any, Estimate]:
    """Return each result's answer, with a standard error. Cautions are in its notes alone."""
    if not callable(measure) and not (isinstance(measure, str) and measure in WHOLE_MEASURES):
        raise InputError(
            f"measure must be one of {preview(WHOLE_MEASURES)}, or a function such as "
            f"lambda result: result.boundary_auc(3); not {measure!r}."
        )
    answers = {}
    for name, result in results.items():
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", OrdinalStatsWarning)
            try:
                answers[name] = _checked(_ask(result, measure))
            except DegenerateDataError as error:
                raise DegenerateDataError(f"For {name!r}: {error}") from None
    if len(kinds := {(each._fit.estimand, each.order) for each in answers.values()}) > 1:
        raise InputError(f"measure must give one kind of estimate, not {preview(kinds, 3)}.")
    return answers


def notes_by_kind(estimates: Mapping[Any, Estimate]) -> list[Note]:
    """Give each kind of note once, in the words of the first to have it, and name the others."""
    by_code: dict[str, dict[Hashable, Note]] = {}
    for name, each in estimates.items():
        for note in records(each.notes):
            by_code.setdefault(note.code, {})[name] = note
    notes = []
    for found in by_code.values():
        (name, note), *others = found.items()
        is_same = all(other.finding == note.finding for _, other in others)
        what = "The same" if is_same else "Such a note, with other figures,"
        also = f" {what} applies to {preview(other for other, _ in others)}." if others else ""
        notes.append(replace(note, finding=note.finding + also).about(name))
    return notes


def _ask(result: Estimate, measure: Question) -> object:
    if callable(measure):
        return measure(result)
    return result if measure == "vus" else getattr(result, measure)()


def _checked(answer: object) -> Estimate:
    if not isinstance(answer, Estimate):
        raise InputError(
            f"measure must return an Estimate, not {type(answer).__name__}. Of an accuracy table, "
            'take one row, as with .estimate("sensitivity").'
        )
    if any(note.code == "chosen_thresholds" for note in records(answer.notes)):
        raise InputError(
            "measure must not choose thresholds, as their variation would pass for a difference. "
            "State them, or take a partial_auc."
        )
    if not np.isfinite(answer.estimate):
        raise DegenerateDataError(f"{answer.measure} is infinite. Choose another measure.")
    answer._require_standard_error()
    return answer
