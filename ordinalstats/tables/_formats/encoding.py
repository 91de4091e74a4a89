"""Bytes as text."""

import io
import re

import chardet

from ordinalstats._notes import Note
from ordinalstats.errors import InputError

# With cp1250 among them, French and Spanish are mistaken for it.
_LIKELY = ["ascii", "utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_LIKELY += ["cp1252", "cp1251", "cp932", "gb18030", "cp949"]
_NUMBERS = re.compile(rb"[\d\s.,;+-]{3,}")


def as_text(raw: bytes, encoding: str | None, notes: list[Note]) -> str:
    """Return the text with plain line ends. A byte that does not fit spoils its own cell alone.

    chardet is shown the words alone. Among a table's numbers it takes one "é" for Cyrillic.
    """
    words = raw if encoding or raw.isascii() else _NUMBERS.sub(b" ", raw)
    name = (
        encoding
        or chardet.detect(
            words,
            include_encodings=_LIKELY,
            max_bytes=len(words) or 1,
            prefer_superset=False,
            compat_names=False,
        )["encoding"]
    )
    if name is None:
        raise InputError("The file is not text, nor of a known format. Save it as CSV in UTF-8.")
    if name not in (encoding, "ascii", "utf-8"):
        notes.append(Note("encoding", f"The text is read as {name} (--encoding overrides this)."))
    return io.TextIOWrapper(io.BytesIO(raw), name, "replace").read().removeprefix("\ufeff")
