"""Each marker's VUS, interval and adjacent AUCs: the core of both commands."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

from ordinalstats._display import counted
from ordinalstats._inputs import as_column
from ordinalstats._notes import Note, records
from ordinalstats.analyses._api import answer, estimate_vus, screen
from ordinalstats.errors import InputError
from ordinalstats.estimates._api import Intervals
from ordinalstats.questions._api import Volume
from ordinalstats.report._attempt import noting
from ordinalstats.report._data import StudyData
from ordinalstats.report._inference import Verdict, tested
from ordinalstats.report._section import Progress, silently
from ordinalstats.report._words import DEFAULT, REPLACED, listed

_MANY_MARKERS = 50
_REPLACED = Note(
    "interval_replaced",
    "The standard interval would have no width, so the interval and p-value are the default ones.",
)


@dataclass(frozen=True, kw_only=True)
class MarkerSummary:
    """What is reported of one marker."""

    name: str
    result: Any  # A VUSEstimate; with unverified cases, a VerificationFit.
    confidence_level: float
    intervals: Intervals
    by_method: Mapping[Intervals, Mapping[str, Any]]  # The limits and the test against chance.
    adjacent_aucs: dict[tuple[Hashable, Hashable], float]
    cautions: list[Note]
    notes: list[str]  # The same in words.

    @property
    def figures(self) -> Mapping[str, Any]:
        """Return the limits and the test by the chosen method."""
        return self.by_method[self.intervals]

    @property
    def verdict(self) -> Verdict:
        """Return the test against chance by both methods."""
        return Verdict(f"{self.name} against chance", self.result.estimate, self.by_method)

    @property
    def record(self) -> dict[str, Any]:
        """Return the summary as plain values, with None for what is undefined."""
        result = self.result
        return {
            "name": self.name,
            "direction": result.direction,
            "n": sum(result.class_counts.values()),
            "n_dropped": result.n_dropped,
            "dropped_by_class": dict(result.dropped_by_class),
            "class_counts": dict(result.class_counts),
            "vus": result.estimate,
            "standard_error": result.standard_error,
            **{key: self.figures[key] for key in ("low", "high", "pvalue", "interval_method")},
            "adjacent_aucs": list(self.adjacent_aucs.values()),
            "notes": self.notes,
        }

    @property
    def flat_record(self) -> dict[str, Any]:
        """Return the summary as one row of a table."""
        row = {
            key: value for key, value in self.record.items() if not isinstance(value, dict | list)
        }
        row |= {"chance": self.result.chance, "confidence_level": self.confidence_level}
        row |= {f"n {label}": count for label, count in self.result.class_counts.items()}
        row |= {f"auc {a} vs {b}": auc for (a, b), auc in self.adjacent_aucs.items()}
        row["interval_method"] = row.pop("interval_method")  # The last column.
        return row


def summarise(
    data: StudyData, level: float, intervals: Intervals, progress: Progress = silently
) -> list[MarkerSummary]:
    """Analyse each marker on the rows that are complete for it."""
    if data.has_unverified:
        found = _corrected(data)
    else:
        found = {name: _estimate(data, name) for name in progress(list(data.markers), "Estimating")}
    is_batched = len(found) > _MANY_MARKERS and not data.has_unverified
    tests = _tests_in_batches(data, level) if is_batched else {}
    summaries = []
    for name, (result, aucs) in found.items():
        notes = list(records(result.notes))
        if result.n_dropped:
            unit = "case" if "counts" in data.design else "row"
            rows = counted(result.n_dropped, unit, "were")
            notes.insert(0, Note("cases_dropped", f"{rows} dropped for a missing value."))
        has_batch = is_batched and result.standard_error is not None
        by_method: dict[Intervals, Any] = {
            "auto": tests[name] if has_batch else tested(result, level, "auto"),
            "standard": tested(result, level, "standard"),
        }
        if by_method[intervals]["interval_method"] == REPLACED:
            notes.append(_REPLACED)
        summaries.append(
            MarkerSummary(
                name=name,
                result=result,
                confidence_level=level,
                intervals=intervals,
                by_method=by_method,
                adjacent_aucs=dict(zip(pairwise(result.order), aucs, strict=True)),
                cautions=notes,
                notes=data.worded(notes, name),
            )
        )
    return summaries


def _estimate(data: StudyData, name: str) -> tuple[Any, list[float]]:
    """Return a marker's VUS, and the AUCs of adjacent classes."""
    result = estimate_vus(data.sample(name))
    table = result._source.laws.table
    return result, [table.select([k, k + 1]).volume() for k in range(len(result.order) - 1)]


def _corrected(data: StudyData) -> dict[str, tuple[Any, list[float]]]:
    """Correct all markers with the same models, since any of them may have led to verification."""
    from ordinalstats.sources.corrected._api import CorrectedSource, Correction, read_study
    from ordinalstats.verification import VerificationFit

    for name in data.markers:
        data.sample(name)  # Its refusals name the columns.
    markers: Any = {k: (as_column(x, repr(k)), data.direction(k)) for k, x in data.markers.items()}
    options = {"order": data.order, "nan_policy": "omit", "context": None, **data.design}
    with data.wording_refusals():
        covariates = data.covariates_beside(markers)
        study = noting(
            partial(read_study, data.labels, markers, covariates=covariates, **options), []
        )
        if study.is_verified.all():
            raise InputError(
                f"No case that lacks its class in {data.label!r} has a value of "
                f"{listed([*markers, *covariates], 'and of')}, so none is unverified."
            )
        correction = noting(partial(Correction.of, study), [])
    found = {}
    for name in data.markers:
        result = answer(VerificationFit, Volume(), CorrectedSource.of(correction, name))
        aucs = (noting(partial(result.auc, *pair), []) for pair in pairwise(result.order))
        found[name] = result, [auc.estimate for auc in aucs]
    return found


def _tests_in_batches(data: StudyData, level: float) -> dict[str, dict[Any, Any]]:
    """Find the default limits and p-values, which take most of the time, all at once."""
    options: dict[str, Any] = {"confidence_level": level, "adjust": "none"}
    table = noting(partial(screen, data.labels, data.markers, **data.shared(), **options), [])
    rows = table.to_frame()[["low", "high", "pvalue"]].assign(interval_method=DEFAULT)
    return dict(zip(data.markers, rows.to_dict("records"), strict=True))


def document(summaries: Sequence[MarkerSummary]) -> dict[str, Any]:
    """Return the keys that the JSON of both commands share."""
    first = summaries[0]
    return {
        "order": list(first.result.order),
        "chance": first.result.chance,
        "confidence_level": first.confidence_level,
        "intervals": first.intervals,
        "markers": [summary.record for summary in summaries],
    }
