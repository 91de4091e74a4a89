"""The analysis behind the ``vus`` command, worded for the command line."""

import csv
import io
import shlex
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ordinalstats._inputs.sample import as_samples
from ordinalstats._typing import Direction, Order
from ordinalstats.errors import ClassOrderError, InputError
from ordinalstats.inference._estimate import Estimate, Interval
from ordinalstats.inference._vus import estimate_vus


@dataclass(frozen=True, kw_only=True)
class MarkerSummary:
    """What is reported of one marker."""

    name: str
    result: Estimate
    confidence_level: float
    interval: Interval | None
    adjacent_aucs: dict[tuple[Hashable, Hashable], float]
    notes: list[str]


def summarise(
    label_name: str,
    labels: Any,
    markers: Mapping[str, Any],
    order: Order,
    decreasing: Collection[str],
    confidence_level: float,
) -> list[MarkerSummary]:
    """Analyse each marker on the rows that are complete for it."""
    summaries = []
    for name, scores in markers.items():
        direction: Direction = "decreasing" if name in decreasing else "increasing"
        try:
            (sample,) = as_samples(
                labels, {f"column {name!r}": (scores, direction)}, order=order, nan_policy="omit"
            )
        except InputError as error:
            raise InputError(_in_flags(error, label_name, name)) from None
        result = estimate_vus(sample)
        table, has_error = result._fit.study.table, result.standard_error is not None
        summaries.append(
            MarkerSummary(
                name=name,
                result=result,
                confidence_level=confidence_level,
                interval=result.confidence_interval(confidence_level) if has_error else None,
                adjacent_aucs={
                    pair: table.select([k, k + 1]).volume()
                    for k, pair in enumerate(pairwise(result.order))
                },
                notes=_notes(name, result),
            )
        )
    return summaries


def _notes(name: str, result: Estimate) -> list[str]:
    flag = f"--decreasing {shlex.quote(name)}"
    notes = [
        note.replace('pass direction="decreasing"', f"pass {flag}").replace(
            'pass direction="increasing"', f"leave out {flag}"
        )
        for note in result.notes
    ]
    if result.n_dropped:
        rows = "1 row was" if result.n_dropped == 1 else f"{result.n_dropped} rows were"
        notes.insert(0, f"{rows} dropped for a missing label or score.")
    return notes


def _in_flags(error: InputError, label_name: str, marker_name: str) -> str:
    """Reword a refusal in terms of columns and flags, not of Python arguments."""
    if isinstance(error, ClassOrderError) and error.unordered_labels:
        listed = io.StringIO()
        csv.writer(listed, lineterminator="").writerow(error.unordered_labels)
        return (
            f"Column {label_name!r} has text labels, whose order is unknown. List them from lowest "
            f"to highest, by rearranging --order {shlex.quote(listed.getvalue())}"
        )
    message = str(error).replace("y_true", f"column {label_name!r}").replace("order=", "--order ")
    message = message.replace(" The labels come first.", "")
    if "no cases left" in message:
        message = f"For {marker_name!r}: {message}"
    return message[0].upper() + message[1:]
