"""Notes: what the package has to say beside its numbers, as data.

Logic decides from a note's code. Its text is put together last, for whoever will read it.
"""

import inspect
import shlex
import warnings
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, replace
from typing import Literal, Self, TypeAlias, TypeVar

from ordinalstats.errors import OrdinalStatsWarning

Interface: TypeAlias = Literal["python", "analyse", "command_line"]
Raised = TypeVar("Raised", bound=BaseException)


@dataclass(frozen=True)
class Note:
    """A finding, and what to do about it in each interface.

    Advice may hold ``{marker}``, and must hold no text of the user's: that goes in the finding.
    """

    code: str
    finding: str
    category: type[OrdinalStatsWarning] | None = None  # Without one it is never a warning.
    _: KW_ONLY
    python: str = ""
    analyse: str = ""  # For callers of report.analyse, whose arguments name columns.
    command_line: str = ""
    marker: str | None = None

    def about(self, marker: object) -> Self:
        """Say which of several markers it concerns."""
        return replace(self, marker=str(marker))

    def after(self, opening: str) -> Self:
        """Put words before the finding."""
        return replace(self, finding=opening + self.finding)

    def text(self, interface: Interface = "python", *, with_marker: bool = True) -> str:
        """Write it out for one interface."""
        quote = shlex.quote if interface == "command_line" else repr
        advice = getattr(self, interface).replace("{marker}", quote(self.marker or ""))
        subject = f"{self.marker}: " if with_marker and self.marker is not None else ""
        return f"{subject}{self.finding} {advice}".rstrip()

    def as_exception(self, kind: type[Raised]) -> Raised:
        """Return an error or warning with its text, from which `note_of` recovers it."""
        exception = kind(self.text())
        vars(exception)["_note"] = self
        return exception


class Notes(tuple[str, ...]):
    """A result's notes: plain strings, with a code for each in `codes`."""

    _records: tuple[Note, ...]

    def __new__(cls, notes: Iterable[Note | str | None] = ()) -> Self:
        """Gather notes, leaving out repeats and None."""
        given = notes._records if isinstance(notes, Notes) else notes
        records = dict.fromkeys(Note("other", n) if isinstance(n, str) else n for n in given if n)
        self = super().__new__(cls, [record.text() for record in records])
        self._records = tuple(records)
        return self

    def __reduce__(self) -> tuple[type[Self], tuple[tuple[Note, ...]]]:
        return type(self), (self._records,)

    @property
    def codes(self) -> tuple[str, ...]:
        """The kind of each note, which stays the same when its wording changes."""
        return tuple(record.code for record in self._records)


def records(notes: Iterable[Note | str | None]) -> tuple[Note, ...]:
    """Return the data behind notes, such as a result's."""
    return Notes(notes)._records


def note_of(exception: BaseException) -> Note:
    """Return the note behind an error or a warning."""
    return vars(exception).get("_note") or Note("other", str(exception))


def notes_in(caught: Iterable[warnings.WarningMessage]) -> list[Note]:
    """Return the notes behind warnings. A library's notice of a coming change is none."""
    notices = (DeprecationWarning, PendingDeprecationWarning, FutureWarning)
    messages = [each.message for each in caught if not issubclass(each.category, notices)]
    return [note_of(message) for message in messages if isinstance(message, Warning)]


def announce(notes: Iterable[Note | str | None]) -> None:
    """Raise the notes that have a category as warnings, for callers who never print a result."""
    for note in records(notes):
        warn(note)


def warn(note: Note) -> None:
    """Warn at the caller's line, however deep in the package the cause was found."""
    if note.category is None:
        return
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("ordinalstats."):
        frame, level = frame.f_back, level + 1
    warnings.warn(note.as_exception(note.category), stacklevel=level)
