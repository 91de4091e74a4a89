"""Numbers as people write them."""

import csv
import io
import re
from collections.abc import Iterable
from numbers import Real
from typing import Any

_GROUPING = re.compile(r"(?<=\d)[ '\u2019](?=\d{3}(?!\d))")
_PLAIN = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d{1,4})?|inf|infinity)", re.I | re.A)
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{other}\d{{3}})+(\{mark}\d*)?", re.A)
    for mark, other in (".,", ",.")
}

# "None" is left out: it is a common name for the lowest class.
MISSING = {"", ".", "?", "na", "n/a", "n.a.", "<na>", "nan", "null", "missing", "\\n"}
MISSING |= {"#n/a", "#na", "#div/0!", "#value!", "#null!", "#num!", "#ref!", "#name?", "#spill!"}
MISSING |= {"#calc!", "#nv", "#wert!", "#zahl!", "#bezug!", "#valeur!", "#n/d", "#¡valor!"}
MISSING |= {"#¡div/0!"}
TRUTHS = ("false", "true")
DASHES = {"-", "--", "\N{EN DASH}", "\N{EM DASH}"}


def respell(text: str, decimal: str) -> str | None:
    """Return tidy text as Python writes numbers, or None if it is no number with that mark."""
    if decimal == "." and _PLAIN.fullmatch(text):
        return text
    text = _GROUPING.sub("", text.replace("\N{MINUS SIGN}", "-"))
    other = "," if decimal == "." else "."
    if other in text and not _GROUPED[decimal].fullmatch(text):
        return None
    text = text.replace(other, "").replace(decimal, ".")
    return text if _PLAIN.fullmatch(text) else None


def is_number(text: str) -> bool:
    """Tell whether tidy text is a number with either mark."""
    return bool(respell(text, ".") or respell(text, ","))


def as_float(value: Any) -> float | None:
    """Return a number, or text that is one with either mark, as a float."""
    if isinstance(value, str):
        number = respell(value, ".") or respell(value, ",")
        return float(number) if number else None
    return float(value) if isinstance(value, Real) and value == value else None


def as_list_option(values: Iterable[Any]) -> str:
    """Write values as --order takes them."""
    listed = io.StringIO()
    csv.writer(listed, lineterminator="").writerow(values)
    return listed.getvalue()


def decimal_evidence(texts: Iterable[str]) -> dict[str, str]:
    """Return, for each mark, a text that is a number with that mark alone."""
    evidence: dict[str, str] = {}
    for text in texts:
        if "," in text or ("." in text and "." not in evidence):
            marks = [mark for mark in ".," if respell(text, mark)]
            if len(marks) == 1:
                evidence.setdefault(marks[0], text)
    return evidence
