"""Marker summaries as a table for people, and as JSON for programs."""

from collections.abc import Iterable, Sequence

import click

from ordinalstats import _display
from ordinalstats.report._api import MarkerSummary, as_json, document


def print_summaries(markers: Sequence[MarkerSummary], wants_json: bool) -> None:
    """Print results to standard output, and their notes to standard error."""
    click.echo(as_json(document(markers)) if wants_json else _as_table(markers))
    print_notes(f"{m.name}: {note}" for m in markers for note in m.notes)


def print_notes(notes: Iterable[str]) -> None:
    """Print to standard error."""
    for note in notes:
        click.echo(f"Note: {note}", err=True)


def _as_table(markers: Sequence[MarkerSummary]) -> str:
    """Write one table of VUS and one of the AUCs of adjacent classes."""
    first = markers[0]
    interval = f"{_display.percent(first.confidence_level)} interval"
    header = ["marker", "direction", "VUS", "chance", interval, "p", "n", "by class", "dropped"]
    pairs = [f"{lower} vs {upper}" for lower, upper in first.adjacent_aucs]
    aucs = [[m.name, *map(_display.number, m.adjacent_aucs.values())] for m in markers]
    return "\n\n".join(
        [
            f"Classes: {_display.chain(first.result.order)}",
            _display.columns([header, *map(_row, markers)]),
            _display.columns([["adjacent AUCs", *pairs], *aucs]),
        ]
    )


def _row(marker: MarkerSummary) -> list[str]:
    result, interval = marker.result, marker.interval
    limits = [] if interval is None else [interval.low, interval.high]
    return [
        marker.name,
        result.direction,
        _display.number(result.estimate),
        _display.number(result.chance),
        " to ".join(map(_display.number, limits)) or "-",
        _display.pvalue(result.pvalue),
        str(sum(result.class_counts.values())),
        "/".join(map(str, result.class_counts.values())),
        str(result.n_dropped),
    ]
