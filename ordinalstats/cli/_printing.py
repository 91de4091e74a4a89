"""Marker summaries as a table for people, and as JSON for programs."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import click

from ordinalstats import _display
from ordinalstats.report._api import MarkerSummary, as_json, document


def print_summaries(
    markers: Sequence[MarkerSummary], wants_json: bool, left_out: Mapping[str, str] | None = None
) -> None:
    """Print results to standard output, and their notes to standard error."""
    further = {"left_out": left_out} if left_out else {}
    click.echo(as_json(document(markers) | further) if wants_json else _as_table(markers))
    print_notes(f"{m.name}: {note}" for m in markers for note in m.notes)
    print_notes(_by_the_other_method(m) for m in markers if m.verdict.is_disputed)


def print_screen(
    verdict: str, best: Sequence[Mapping[str, Any]], measure: str, level: float
) -> None:
    """Print the count of discoveries, and the markers that the page lists."""
    rows = [
        [
            "marker",
            "direction",
            measure,
            f"{_display.percent(level)} CI",
            "p",
            "adjusted p",
            "n",
            "finding",
        ]
    ]
    for row in best:
        vus, low, high = (_display.number(row[key]) for key in ("vus", "low", "high"))
        pvalues = (_display.pvalue(row[key]) for key in ("pvalue", "adjusted_pvalue"))
        figures = [vus, f"{low} to {high}", *pvalues]
        rows.append(
            [
                row["name"],
                row["direction"],
                *("-" if "nan" in x else x for x in figures),
                str(row["n"]),
                row["finding"] or "-",
            ]
        )
    click.echo(f"{verdict}\n\n{_display.columns(rows)}")


def print_notes(notes: Iterable[str]) -> None:
    """Print to standard error."""
    for note in notes:
        click.echo(f"Note: {note}", err=True)


def _by_the_other_method(marker: MarkerSummary) -> str:
    is_default = marker.intervals == "auto"
    other = marker.by_method["standard" if is_default else "auto"]
    low, high = (_display.number(other[key]) for key in ("low", "high"))
    return (
        f"{marker.name}: The {'standard' if is_default else 'default'} method reaches another "
        f"conclusion ({low} to {high}, p {_display.pvalue(other['pvalue'])}). "
        + marker.verdict.reason
    )


def _as_table(markers: Sequence[MarkerSummary]) -> str:
    """Write one table of VUS and one of the AUCs of adjacent classes."""
    first = markers[0]
    interval = f"{_display.percent(first.confidence_level)} CI"
    interval += " (standard)" * (first.intervals == "standard")
    measure = _display.measure_name(first.result.order)
    header = ["marker", "direction", measure, "chance", interval, "p", "n", "by class", "dropped"]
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
    result, figures = marker.result, marker.figures
    limits = [] if figures["low"] is None else [figures["low"], figures["high"]]
    return [
        marker.name,
        result.direction,
        _display.number(result.estimate),
        _display.number(result.chance),
        " to ".join(map(_display.number, limits)) or "-",
        _display.pvalue(figures["pvalue"]),
        str(sum(result.class_counts.values())),
        "/".join(map(str, result.class_counts.values())),
        str(result.n_dropped),
    ]
