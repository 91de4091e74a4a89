"""Rubin's rules, with Barnard and Rubin's degrees of freedom for small samples."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ordinalstats._notes import Note, Notes, records
from ordinalstats._results import Result
from ordinalstats._typing import Floats

_IMPUTATIONS_FOR_EACH_SHARE = 100


def between_covariance(values: Floats) -> Floats:
    """Return what the imputations (rows) add to the covariance of the estimates (columns)."""
    deviations = values - values[0]  # Exactly 0 if all are equal.
    return (1 + 1 / len(values)) * np.atleast_2d(np.cov(deviations, rowvar=False))


def missing_share(within: Any, between: Any) -> Any:
    """Return the share of the variance that is due to the missing values."""
    return between / np.maximum(within + between, np.finfo(float).tiny)


def pooled_degrees(within: Any, between: Any, complete: Any, n_imputations: float) -> Any:
    """Return the degrees of freedom, given those that complete data would have."""
    share = missing_share(within, between)
    observed = np.maximum(complete * (1 - 2 / (complete + 3)) * np.maximum(1 - share, 1e-9), 1)
    with np.errstate(divide="ignore"):
        return np.maximum(1 / (share**2 / (n_imputations - 1) + 1 / observed), 1)


def pooled_record(results: Sequence[Result], share: float, *further: Note) -> dict[str, Any]:
    """Return the fields of every result: mean counts, and the notes of all imputations."""
    first, m = results[0], len(results)
    finding = (
        f"Pooled over {m} imputations. The missing values make up as much as {share:.0%} of the "
        "variance."
    )
    if m < (needed := round(_IMPUTATIONS_FOR_EACH_SHARE * share)):
        finding += f" About {needed} imputations would make the result steadier."
    # Each imputation words a note with its own figures, so keep one of each kind.
    by_kind: dict[Any, dict[int, Note]] = {}
    for i, result in enumerate(results):
        for note in records(result.notes):
            by_kind.setdefault((note.code, note.marker), {})[i] = note
    notes = [Note("pooled", finding), *further]
    for found in by_kind.values():
        note = next(iter(found.values()))
        where = f"In {len(found)} of the imputations: " if len(found) < m else ""
        advice = "" if note.code == "separation" else note.python  # A pool has no profile.
        notes.append(replace(note, finding=where + note.finding, python=advice))
    counts = {k: round(sum(r.class_counts[k] for r in results) / m) for k in first.order}
    dropped = {k: round(sum(r.dropped_by_class.get(k, 0) for r in results) / m) for k in counts}
    unlabelled = sum(r.n_dropped - sum(r.dropped_by_class.values()) for r in results) / m
    return {
        **first._record_of(first.order),
        "class_counts": counts,
        "n_dropped": round(unlabelled) + sum(dropped.values()),
        "dropped_by_class": dropped,
        "_analysis": first._analysis,
        "notes": Notes(notes),
    }
