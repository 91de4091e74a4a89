"""Running an analysis that the data may not support. It then leaves its reason, not an error."""

import warnings
from collections.abc import Callable
from typing import TypeVar

from ordinalstats._notes import Note, note_of, notes_in, records
from ordinalstats._results import Result
from ordinalstats.errors import InputError, OrdinalStatsWarning

T = TypeVar("T")


def attempt(
    what: str,
    analysis: Callable[[], T],
    notes: list[Note],
    tolerated: type[InputError] = InputError,
) -> T | None:
    """Run an analysis, adding its warnings, its own notes and any refusal to the notes."""
    try:
        return noting(analysis, notes)
    except tolerated as error:
        refusal = note_of(error)
        notes[:] = [
            *(note for note in notes if note != refusal),
            refusal.after(f"{what} left out. "),
        ]
        return None


def noting(analysis: Callable[[], T], notes: list[Note]) -> T:
    """Run an analysis, adding its warnings and its own notes to the notes."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", OrdinalStatsWarning)
        result = analysis()
    found = notes_in(caught)
    if isinstance(result, Result):
        found += records(result.notes)
    notes += [note for note in dict.fromkeys(found) if note not in notes]
    return result
