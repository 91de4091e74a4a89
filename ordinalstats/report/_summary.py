"""Each marker's VUS, interval and adjacent AUCs: the core of both commands."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ordinalstats._inputs import Sample
from ordinalstats._notes import Note, records
from ordinalstats.inference._api import Interval, VUSEstimate, estimate_vus
from ordinalstats.report._data import StudyData


@dataclass(frozen=True, kw_only=True)
class MarkerSummary:
    """What is reported of one marker."""

    name: str
    result: VUSEstimate
    confidence_level: float
    interval: Interval | None
    adjacent_aucs: dict[tuple[Hashable, Hashable], float]
    notes: list[str]

    @property
    def record(self) -> dict[str, Any]:
        """Return it as plain values, with None for what is undefined."""
        result, interval = self.result, self.interval
        return {
            "name": self.name,
            "direction": result.direction,
            "n": sum(result.class_counts.values()),
            "n_dropped": result.n_dropped,
            "dropped_by_class": dict(result.dropped_by_class),
            "class_counts": dict(result.class_counts),
            "vus": result.estimate,
            "standard_error": result.standard_error,
            "low": interval and interval.low,
            "high": interval and interval.high,
            "pvalue": result.pvalue,
            "adjacent_aucs": list(self.adjacent_aucs.values()),
            "notes": self.notes,
        }

    @property
    def flat_record(self) -> dict[str, Any]:
        """Return it as one row of a table."""
        row = {
            key: value for key, value in self.record.items() if not isinstance(value, dict | list)
        }
        row |= {"chance": self.result.chance, "confidence_level": self.confidence_level}
        row |= {f"n {label}": count for label, count in self.result.class_counts.items()}
        return row | {f"auc {a} vs {b}": auc for (a, b), auc in self.adjacent_aucs.items()}


def summarise(data: StudyData, confidence_level: float) -> list[MarkerSummary]:
    """Analyse each marker on the rows that are complete for it."""
    return [summarise_marker(data, n, data.sample(n), confidence_level) for n in data.markers]


def summarise_marker(
    data: StudyData, name: str, sample: Sample, confidence_level: float
) -> MarkerSummary:
    """Analyse one checked marker."""
    result = estimate_vus(sample)
    table, notes = result._fit.marker.table, list(records(result.notes))
    if result.n_dropped:
        unit = "case" if "counts" in data.design else "row"
        rows = f"1 {unit} was" if result.n_dropped == 1 else f"{result.n_dropped} {unit}s were"
        notes.insert(0, Note("cases_dropped", f"{rows} dropped for a missing value."))
    has_error = result.standard_error is not None
    return MarkerSummary(
        name=name,
        result=result,
        confidence_level=confidence_level,
        interval=result.confidence_interval(confidence_level) if has_error else None,
        adjacent_aucs={
            pair: table.select([k, k + 1]).volume() for k, pair in enumerate(pairwise(result.order))
        },
        notes=data.worded(notes, name),
    )


def document(summaries: Sequence[MarkerSummary]) -> dict[str, Any]:
    """Return the keys that the JSON of both commands share."""
    first = summaries[0]
    return {
        "order": list(first.result.order),
        "chance": first.result.chance,
        "confidence_level": first.confidence_level,
        "markers": [summary.record for summary in summaries],
    }
