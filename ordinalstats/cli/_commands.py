"""Commands and their options."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

import ordinalstats
from ordinalstats._inputs.options import check_proportion, preview
from ordinalstats.cli._analysis import MarkerSummary, summarise
from ordinalstats.cli._output import as_json, as_table
from ordinalstats.errors import InputError
from ordinalstats.tables._cells import parse_labels, parse_scores
from ordinalstats.tables._csv import read_columns


class _Mistake(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise _Mistake(str(error)) from None


_json_option = click.option("--json", "wants_json", is_flag=True, help="Print JSON, not a table.")


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(ordinalstats.__version__, prog_name="ordinalstats")
def main() -> None:
    """Judge scores that should rank ordered classes, by the volume under the ROC surface (VUS)."""


@main.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--label", required=True, metavar="COLUMN", help="The column of classes.")
@click.option(
    "--score",
    "scores",
    required=True,
    multiple=True,
    metavar="COLUMN",
    help="A marker; repeatable.",
)
@click.option(
    "--order", metavar="A,B,C", help="Classes from lowest to highest; needed for text labels."
)
@click.option(
    "--decreasing",
    multiple=True,
    metavar="COLUMN",
    help="A marker whose smaller values point to later classes; repeatable.",
)
@click.option("--confidence-level", default=0.95, show_default=True, help="Of the intervals.")
@_json_option
def vus(
    file: Path,
    label: str,
    scores: tuple[str, ...],
    order: str | None,
    decreasing: tuple[str, ...],
    confidence_level: float,
    wants_json: bool,
) -> None:
    """Estimate each marker's VUS from a CSV file, with a confidence interval.

    Rows that lack the label or the marker are dropped for that marker, and counted.
    """
    check_proportion("--confidence-level", confidence_level)
    unknown = [name for name in decreasing if name not in scores]
    if unknown:
        raise InputError(
            f"--decreasing names {preview(unknown)}, not among the --score columns "
            f"{preview(scores)}."
        )
    table = read_columns(file, [label, *scores])
    labels, classes = parse_labels(table, label, _split_order(order))
    markers = {name: parse_scores(table, name) for name in scores}
    _print_notes(table.notes)
    _print_results(
        summarise(label, labels, markers, classes, decreasing, confidence_level), wants_json
    )


@main.command()
@_json_option
def demo(wants_json: bool) -> None:
    """Run the same analysis on real survey data, with no download."""
    from statsmodels.datasets import anes96

    survey = anes96.load_pandas().data
    order = ["Democrat", "Independent", "Republican"]
    party = [order[(code >= 2) + (code >= 5)] for code in survey["PID"]]
    click.echo(
        "1996 American National Election Study (public domain, shipped with statsmodels).\n"
        "How well does self-placement from left to right (selfLR) rank party identification?\n",
        err=True,
    )
    _print_results(
        summarise("party", party, {"selfLR": survey["selfLR"]}, order, (), 0.95), wants_json
    )


def _split_order(order: str | None) -> list[str] | None:
    if order is None:
        return None
    row = next(csv.reader([order.replace("\n", " ").replace("\r", " ")], skipinitialspace=True))
    classes = [name.strip() for name in row]
    if len(classes) < 2 or "" in classes:
        raise InputError(f"--order needs two or more classes, with commas between; got {order!r}.")
    return classes


def _print_results(summaries: list[MarkerSummary], wants_json: bool) -> None:
    click.echo(as_json(summaries) if wants_json else as_table(summaries))
    _print_notes(f"{marker.name}: {note}" for marker in summaries for note in marker.notes)


def _print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        click.echo(f"Note: {note}", err=True)
