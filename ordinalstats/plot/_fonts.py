"""Names in any script, drawn by matplotlib's font fallback."""

import re
import unicodedata
import warnings
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from ordinalstats._notes import Note, warn
from ordinalstats.errors import FontWarning

# Matplotlib falls back only on families that it is given by name.
_FALLBACKS = (
    *(f"Noto Sans{cjk} {region}" for cjk in (" CJK", "") for region in ("JP", "SC", "TC", "KR")),
    *("Noto Sans", "Noto Sans Math", "Noto Sans Symbols", "Noto Sans Symbols2"),
    *("IPAGothic", "IPAexGothic", "WenQuanYi Zen Hei", "WenQuanYi Micro Hei", "NanumGothic"),
    *("Yu Gothic", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI", "Leelawadee UI"),  # Windows
    *("Ebrima", "Myanmar Text", "Segoe UI", "Segoe UI Symbol"),
    *("Arial Unicode MS", "Hiragino Sans", "Apple SD Gothic Neo"),  # macOS
    *("DejaVu Sans", "Droid Sans Fallback", "FreeSerif"),
)


def choose_fonts(texts: Iterable[Text]) -> None:
    """Give fallback families to each text that needs them, and say what to install if they fail."""
    lacking: set[str] = set()
    for text in texts:
        if missing := _missing_characters(text):
            noto = [
                f"Noto {cut} {x}" for cut in ("Sans", "Serif") for x in sorted(_scripts(missing))
            ]
            fallbacks = [name for name in (*noto, *_FALLBACKS) if name in _installed_families()]
            text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *fallbacks])))
            lacking |= set(_missing_characters(text))
    if lacking:
        finding = (
            f"No font was found for the characters {' '.join(sorted(lacking)[:8])}, so a PNG or "
            "PDF figure shows boxes. Install the Noto fonts for their script: on Debian or Ubuntu, "
            "the packages fonts-noto-core and fonts-noto-cjk."
        )
        warn(Note("missing_font", finding, FontWarning))


def _scripts(characters: str) -> set[str]:
    """Return the first words of their Unicode names, such as Thai, as Noto names its families."""
    return {unicodedata.name(c, "").partition(" ")[0].title() for c in characters}


def _missing_characters(text: Text) -> str:
    """Return the characters that matplotlib warns of when it sets the text."""
    if text.get_text().isascii():
        return ""
    printable = "".join(filter(str.isprintable, text.get_text()))
    with warnings.catch_warnings(record=True, action="always") as caught:
        text_to_path.get_text_width_height_descent(printable, text.get_fontproperties(), False)
    codes = re.findall(r"Glyph (\d+)", " ".join(str(warning.message) for warning in caught))
    return "".join(chr(int(code)) for code in codes)


@cache
def _installed_families() -> set[str]:
    """Return the names of the installed families.

    Matplotlib lists the fonts once and keeps that list on disk. It would go on drawing boxes for
    a user who has since installed the fonts that our warning names, so newer ones are added.
    """
    manager = font_manager.fontManager
    for path in set(font_manager.findSystemFonts()) - {entry.fname for entry in manager.ttflist}:
        with suppress(OSError, RuntimeError, ValueError):  # Such as a font of bitmaps.
            manager.addfont(path)
    return set(manager.get_font_names())
