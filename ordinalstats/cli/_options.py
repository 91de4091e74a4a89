"""The options that both analysing commands take, and reading the study that they describe."""

import csv
import io
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ordinalstats._inputs import check_proportion, preview
from ordinalstats.cli._output import print_notes
from ordinalstats.errors import InputError
from ordinalstats.report._api import StudyData

if TYPE_CHECKING:
    from ordinalstats.tables._api import Table

_READING = ("sheet", "encoding", "separator", "decimal", "header_row", "missing")
_DESIGN = {"counts": "counts", "weight": "sample_weight", "cluster": "cluster"}

json_option = click.option("--json", "wants_json", is_flag=True, help="Print JSON, not a table.")


def study_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the file, the columns' parts and the reader's overrides to a command."""
    column: dict[str, Any] = {"metavar": "COLUMN"}
    options = [
        click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path)),
        click.option("--label", required=True, help="The column of classes.", **column),
        click.option(
            "--score",
            multiple=True,
            help="A marker; repeatable. By default, every other numeric column.",
            **column,
        ),
        click.option(
            "--order",
            metavar="A,B,C",
            help="Classes from lowest to highest; needed for text labels.",
        ),
        click.option(
            "--decreasing",
            multiple=True,
            help="A marker whose smaller values point to later classes; repeatable.",
            **column,
        ),
        click.option("--all-decreasing", is_flag=True, help="Every marker is decreasing."),
        click.option("--counts", help="Frequencies: how often each row occurs.", **column),
        click.option("--weight", help="Sampling weights.", **column),
        click.option("--cluster", help="Groups of dependent rows, such as patients.", **column),
        click.option(
            "--confidence-level", default=0.95, show_default=True, help="Of the intervals."
        ),
        json_option,
        click.option("--sheet", help="A workbook's sheet, by name or by number from 1."),
        click.option("--encoding", help="Of a text file, such as cp1250."),
        click.option("--separator", help='Between columns: one character, or "tab".'),
        click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
        click.option(
            "--header-row", type=click.IntRange(1), help="The number of the header's row."
        ),
        click.option(
            "--missing",
            multiple=True,
            metavar="TEXT",
            help="A further spelling of missing; repeatable.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def source_path(file: Path) -> Path:
    """Return the path that outputs must not replace; standard input may be a redirected file."""
    return Path("/dev/stdin") if str(file) == "-" else file


def read_study(given: dict[str, Any]) -> tuple[StudyData, list[str]]:
    """Read the file; return the study, and what was decided on the way."""
    from ordinalstats.tables._api import read_table

    check_proportion("--confidence-level", given["confidence_level"])
    order, roles = (
        _split_order(given["order"]),
        {key: given[flag] for flag, key in _DESIGN.items() if given[flag]},
    )
    table = read_table(
        sys.stdin.buffer if str(given["file"]) == "-" else given["file"],
        columns=[given["label"], *given["score"], *roles.values()],
        **{name: given[name] for name in _READING},
    )
    labels = table.labels(given["label"], order)
    notes: list[str] = []
    if labels.isna().all():
        raise InputError(f"Column {labels.name!r} has no labels.")
    if not labels.cat.ordered:
        print_notes(table.notes)
        listed = io.StringIO()
        csv.writer(listed, lineterminator="").writerow(labels.cat.categories[:30])
        raise InputError(
            f"Column {labels.name!r} has text labels, whose order is unknown. List them from "
            "lowest "
            f"to highest, by rearranging --order {shlex.quote(listed.getvalue())}"
        )
    design = {
        key: table.texts(name) if key == "cluster" else table.numbers(name)
        for key, name in roles.items()
    }
    names = given["score"] or _other_numeric_columns(
        table, [given["label"], *roles.values()], notes
    )
    markers = {column.name: column for column in map(table.numbers, names)}
    if labels.name in markers:
        raise InputError(f"Column {labels.name!r} is the label, so it cannot be a marker too.")
    decreasing = [table._name(table._find(name)) for name in given["decreasing"]]
    if unknown := [name for name in decreasing if name not in markers]:
        raise InputError(
            f"--decreasing names {preview(unknown)}, not among the markers {preview(markers)}."
        )
    data = StudyData(
        label=labels.name,
        labels=labels,
        markers=markers,
        decreasing=list(markers) if given["all_decreasing"] else decreasing,
        design=design,
        design_names={key: column.name for key, column in design.items()},
        interface="command_line",
    )
    return data, [*table.notes, *notes]


def command_line(context: click.Context) -> str:
    """Return the command as it could be typed again."""
    words = ["ordinalstats", str(context.command.name)]
    for parameter in context.command.params:
        value = context.params[str(parameter.name)]
        for each in value if isinstance(value, tuple) else [value]:
            if isinstance(parameter, click.Argument):
                words.append(str(each))
            elif each is not None and each is not False:
                flag = max(parameter.opts, key=len)
                words += [flag] if each is True else [flag, str(each)]
    return shlex.join(words)


def _split_order(order: str | None) -> list[str] | None:
    if order is None:
        return None
    row = next(csv.reader([order.replace("\n", " ").replace("\r", " ")], skipinitialspace=True))
    classes = [name.strip() for name in row]
    if len(classes) < 2 or "" in classes:
        raise InputError(f"--order needs two or more classes, with commas between; got {order!r}.")
    return classes


def _other_numeric_columns(table: "Table", taken: list[str], notes: list[str]) -> list[str]:
    used = {table._grid.names[table._find(name)] for name in taken}
    others = [name for name in table.columns if table._grid.names[table._find(name)] not in used]
    numeric = [name for name in others if table._is_numeric(name)]
    if not numeric:
        raise InputError("No other column holds numbers. Name the markers with --score.")
    skipped = [name for name in others if name not in numeric]
    notes.append(
        f"Every other numeric column is a marker: {preview(numeric)} (--score overrides this)."
    )
    notes += (
        [f"The columns {preview(skipped)} are not numeric, and are left out."] if skipped else []
    )
    if unnamed := table._unnamed_with_data():
        notes.append(f"The column(s) at {preview(unnamed)} have no name, and are left out.")
    return numeric
