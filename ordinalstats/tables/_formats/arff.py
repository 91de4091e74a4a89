"""Weka's ARFF, in its dense form. SciPy's reader takes no text columns or instance weights."""

import re

import pandas as pd

from ordinalstats._notes import Note
from ordinalstats.errors import InputError
from ordinalstats.tables._formats.encoding import as_text
from ordinalstats.tables._grid import Grid, Request, StoredColumn, tidy

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_BEFORE_COMMENT = re.compile(rf"(?:(?<!\w)(?:{_QUOTED})|(?<=\d)%(?=\s*(?:,|$))|[^%])*+")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.I)
_VALUE = re.compile(rf"\s*({_QUOTED}|[^,\t]*?) *(?:\t*,|\t+)")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
_WEIGHT, _WEIGHT_NAME = re.compile(r"[,\s]+\{([^{}'\"]*)\}$"), "instance_weight"


def read(raw: bytes, request: Request) -> Grid:
    """Read the attributes, and any weights in braces after the rows as one column more."""
    notes: list[Note] = []
    text = as_text(raw, request.encoding, notes)
    lines = (
        (number, kept)
        for number, line in enumerate(text.split("\n"), start=1)
        if (kept := _without_comment(line))
    )
    names: list[str] = []
    levels = {}
    for _, line in lines:
        if line.lower().startswith("@data"):
            break
        if found := _ATTRIBUTE.match(line):
            if found[2].lower().startswith("relational"):
                raise InputError("Relational ARFF is not read. Save it with one row for each case.")
            if found[2].startswith("{"):
                listed = found[2][1:].rpartition("}")[0]
                is_spaced = not re.search(r"[,\t]", re.sub(_QUOTED, "", listed))
                levels[len(names)] = _values(_WORD.findall(listed) if is_spaced else _split(listed))
            names.append(str(_values([found[1]])[0]))
    rows, weights = {}, {}
    for number, line in lines:
        if found := _WEIGHT.search(line):
            line, weights[number] = line[: found.start()], found[1]
        cells = _split(line)
        is_cut = any(cell.startswith(("'", '"')) and cell[0] != cell[-1] for cell in cells)
        cells = _WORD.findall(line) if is_cut or len(cells) != len(names) else cells
        if line.startswith("{"):
            raise InputError(f"Row {number} is in braces. Sparse ARFF is not read: save it dense.")
        if len(cells) != len(names):
            raise InputError(
                f"Row {number} has {len(cells)} values for {len(names)} attributes. Put quotes "
                "around values that hold commas, and write ? for a missing one."
            )
        rows[number] = _values(cells)
    if weights:
        names.append(_WEIGHT_NAME)
        rows = {number: [*row, weights.get(number, "1")] for number, row in rows.items()}
    index = pd.Index(list(rows))

    def column(j: int) -> StoredColumn:
        values = pd.Series([row[j] for row in rows.values()], index, dtype=object)
        order = list(dict.fromkeys(filter(None, levels[j]))) if j in levels else None
        return StoredColumn(values=values, order=order, is_nominal=j in levels)

    design = {"weight": _WEIGHT_NAME} if weights else {}
    return Grid(names=names, rows=index, column=column, notes=notes, decimal=".", design=design)


def _without_comment(line: str) -> str:
    found = _BEFORE_COMMENT.match(line) if "%" in line else None
    return (found[0] if found else line).strip()


def _split(line: str) -> list[str]:
    return _VALUE.findall(line.strip() + ",")


def _values(cells: list[str]) -> list[str | None]:
    return [None if cell == "?" else tidy(_unquoted(cell)) for cell in cells]


def _unquoted(cell: str) -> str:
    if not re.fullmatch(_QUOTED, cell):
        return cell
    return re.sub(r"\\(.)", lambda found: " " if found[1] in "nrt" else found[1], cell[1:-1])
