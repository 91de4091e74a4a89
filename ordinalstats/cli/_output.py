"""Marker summaries as a table for people, and as JSON for programs."""

import json
from collections.abc import Sequence
from typing import Any

from ordinalstats import _display
from ordinalstats.cli._analysis import MarkerSummary


def as_json(markers: Sequence[MarkerSummary]) -> str:
    """Write strict JSON, with null for what is undefined."""
    first = markers[0]
    document = {
        "order": list(first.result.order),
        "chance": first.result.chance,
        "confidence_level": first.confidence_level,
        "markers": [_record(marker) for marker in markers],
    }
    return json.dumps(document, indent=2, allow_nan=False)


def as_table(markers: Sequence[MarkerSummary]) -> str:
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


def _record(marker: MarkerSummary) -> dict[str, Any]:
    result, interval = marker.result, marker.interval
    return {
        "name": marker.name,
        "direction": result.direction,
        "n": sum(result.class_counts.values()),
        "n_dropped": result.n_dropped,
        "class_counts": dict(result.class_counts),
        "vus": result.estimate,
        "standard_error": result.standard_error,
        "low": None if interval is None else interval.low,
        "high": None if interval is None else interval.high,
        "pvalue": result.pvalue,
        "adjacent_aucs": list(marker.adjacent_aucs.values()),
        "notes": marker.notes,
    }
