"""Breaking text into lines that fit. Nothing is ever cut off, so long names stay distinct."""

import re
import unicodedata
from collections.abc import Iterator

LINE_HEIGHT = 1.25  # In font sizes.


def width(text: str, size: float) -> float:
    """Estimate the widest line in points, erring upwards."""
    return size * max(sum(map(_character_width, line)) for line in text.split("\n"))


def height(text: str, size: float) -> float:
    """Return the height of all the text's lines together, in points."""
    return size * LINE_HEIGHT * (text.count("\n") + 1)


def wrap(text: str, room: float, size: float, *, splits_words: bool = True) -> str:
    """Break lines wider than ``room`` points at spaces, and else within a word."""
    if width(text, size) <= room or re.search(r"(?<!\\)\$", text):  # A formula stays whole.
        return text
    lines = []
    for paragraph in text.split("\n"):
        lines.append("")
        # A bracket such as (n = 30) reads best on one line.
        for word in re.findall(r"\((?:\d\d% CI )?[^()]{0,16}\)\S*|\S+", paragraph):
            for j, piece in enumerate(_pieces(word, room, size, splits_words)):
                longer = lines[-1] + (" " if bool(lines[-1]) and not j else "") + piece
                if lines[-1] and width(longer, size) > room:
                    lines.append(piece)
                else:
                    lines[-1] = longer
    return "\n".join(lines)


def _pieces(word: str, room: float, size: float, splits_words: bool) -> Iterator[str]:
    """Split a word that is too wide after its hyphens, and if need be into characters."""
    for part in re.split(r"(?<=\w[-_/])", word) if width(word, size) > room else [word]:
        is_split = splits_words and width(part, size) > room
        yield from re.findall(r"\\\$|.", part) if is_split else [part]


def _character_width(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF" or character in "mwMW%@":
        return 1.0
    if unicodedata.category(character) == "Mn":
        return 0.0
    if character in " iljtfrI.,:;'()/-\\":
        return 0.36
    return 0.72 if character.isupper() or character in "<>=+&" else 0.64
