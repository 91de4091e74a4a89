"""Print results, and with ``--write`` put them into the docs.

Run this module itself after changing `_headlines.py`: python -m benchmarks._publish --write
"""

import csv
import json
import re
import sys
from pathlib import Path

from benchmarks._headlines import HEADLINES, TABLES, has_role

DOCS = TABLES.parent.parent
RECORDS = DOCS.parent / "proofs_checks" / "recorded"
LEAST_COVERAGE, MOST_LEVEL = 0.93, 0.065
WITH_UNIT = re.compile(r"([\d.]+) ?(s|ms|µs|MB|GB|%)")


def markdown(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def table(name, header, rows):
    """Print a small Markdown table; the docs hold it between two comments with its name."""
    text = markdown(header, rows)
    print(f"\n{name}\n{text}", flush=True)
    if "--write" not in sys.argv:
        return
    block = re.compile(f"<!-- {name} -->.*<!-- /{name} -->", re.S)
    pages = [*DOCS.glob("*.md"), *DOCS.glob("*/*.md")]
    (page,) = [p for p in pages if block.search(p.read_text(encoding="utf-8"))]
    filled = f"<!-- {name} -->\n\n{text}\n\n<!-- /{name} -->"
    page.write_text(block.sub(lambda _: filled, page.read_text(encoding="utf-8")), encoding="utf-8")


def settings(name, header, rows):
    """Print each setting's figures; the docs hold them in a CSV file, and headlines sum them up.

    A column headed "Coverage" or "Level", alone or before a colon, is held to its target. A last
    column names those that miss, unless the caller has its own "Missed".
    """
    header, *rows = zip(*map(_plain, zip(header, *rows, strict=True)), strict=True)
    has_target = any(has_role(x, "Coverage") or has_role(x, "Level") for x in header)
    if has_target and "Missed" not in header:
        header, rows = [*header, "Missed"], [[*row, _missed(header, row)] for row in rows]
    print(f"\n{name}\n{markdown(header, rows)}", flush=True)
    if "--write" not in sys.argv:
        return
    with (TABLES / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])
    for title, headline in HEADLINES.items():
        if name in headline.files:
            table(title, *headline.table())


def _plain(column):
    """Drop backticks, dashes for "none" and commas in numbers. Move a unit into the heading."""
    heading, *cells = ("" if x == "-" else x.replace("`", "") for x in map(str, column))
    cells = [x.replace(",", "") if re.fullmatch(r"\d+(,\d{3})+", x) else x for x in cells]
    found = [WITH_UNIT.fullmatch(x) for x in cells]
    if all(found) and len({x[2] for x in found}) == 1:
        return [f"{heading}, {found[0][2]}", *(x[1] for x in found)]
    return [heading, *cells]


def _missed(header, row):
    return "; ".join(
        heading
        for heading, cell in zip(header, row, strict=True)
        if cell
        and (
            (has_role(heading, "Coverage") and float(cell) < LEAST_COVERAGE)
            or (has_role(heading, "Level") and float(cell) > MOST_LEVEL)
        )
    )


def figure(name, fig):
    """Save a picture for the docs."""
    if "--write" in sys.argv:
        fig.savefig(DOCS / "images" / f"{name}.png", dpi=110)


def record(name, series):
    """Keep every run's figure for the claims' checks; a series has a tuple of names as its key."""
    if "--write" not in sys.argv:
        return
    lines = [
        f"{json.dumps(' | '.join(map(str, key)))}: {json.dumps([float(f'{x:.6g}') for x in runs])}"
        for key, runs in series.items()
    ]
    (RECORDS / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def data_folder():
    """Return the folder named on the command line, or None with a notice."""
    named = [Path(argument) for argument in sys.argv[1:] if not argument.startswith("--")]
    if not named:
        print("\nNo data folder was named, so the experiments on real data are skipped.")
    return named[0] if named else None


if __name__ == "__main__":
    for title, headline in HEADLINES.items():
        table(title, *headline.table())
