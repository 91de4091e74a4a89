"""The columns of a study, and the part that each plays."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from ordinalstats._inputs import ReplicateWeights, Sample, as_column, as_samples, named_columns
from ordinalstats._notes import Interface, Note, note_of
from ordinalstats._typing import Direction, Order
from ordinalstats.errors import InputError
from ordinalstats.report._words import listed

T = TypeVar("T")

_DESIGN_WORDS = {
    "counts": "frequencies",
    "sample_weight": "sampling weights",
    "cluster": "clusters",
    "strata": "strata",
    "reader": "readers",
    "case": "cases",
    "test": "tests",
}


@dataclass(frozen=True, kw_only=True, eq=False)
class StudyData:
    """Labels, and other columns by name. ``design`` has the weights, clusters and strata."""

    label: str
    labels: Any
    markers: Mapping[str, Any]
    left_out: Mapping[str, str] = field(default_factory=dict)  # Unusable markers, with reasons.
    order: Order = None
    decreasing: Collection[str] = ()
    thresholds: Mapping[str, Any] = field(default_factory=dict)  # Stated in advance, by marker.
    design: Mapping[str, Any] = field(default_factory=dict)
    design_names: Mapping[str, str] = field(default_factory=dict)
    groups: Mapping[str, Any] = field(default_factory=dict)
    covariates: Mapping[str, Any] = field(default_factory=dict)
    readings: Mapping[str, Any] = field(default_factory=dict)  # A reader, case and test a row.
    has_unverified: bool = False  # Whether a missing label marks a case that was not verified.
    interface: Interface = "analyse"
    reading: Sequence[str] = ()  # What was decided in reading the file.

    def worded(self, notes: Iterable[Note], marker: str | None = None) -> list[str]:
        """Write notes with advice that this user can type; ``marker`` is their heading, if any."""
        if marker is None:
            return [note.text(self.interface) for note in notes]
        return [note.about(marker).text(self.interface, with_marker=False) for note in notes]

    @contextmanager
    def wording_refusals(self, marker: str | None = None) -> Iterator[None]:
        """Raise an `InputError` again, with advice that this user can type."""
        try:
            yield
        except InputError as error:
            note = note_of(error) if marker is None else note_of(error).about(marker)
            raise type(error)(note.text(self.interface)) from None

    def analysed(self, analysis: Callable[["StudyData"], list[T]]) -> tuple["StudyData", list[T]]:
        """Return the study without the markers that the analysis refuses, and the others' results.

        If it refuses them all, the fault is the study's, and is raised.
        """
        try:
            return self, analysis(self)
        except InputError:
            if len(self.markers) == 1:
                raise
        results, markers, refusals = [], {}, {}
        for name, values in self.markers.items():
            try:
                results += analysis(replace(self, markers={name: values}))
                markers[name] = values
            except InputError as error:
                refusals[name] = error
        if not markers:
            raise next(iter(refusals.values()))
        reasons = {name: str(error) for name, error in refusals.items()}
        usable = replace(self, markers=markers, left_out={**self.left_out, **reasons})
        return usable._analysed_together(analysis) if self.has_unverified else (usable, results)

    def _analysed_together(
        self, analysis: Callable[["StudyData"], list[T]]
    ) -> tuple["StudyData", list[T]]:
        """Leave out the marker with most gaps, until the others can share one correction."""
        try:
            return self, analysis(self)
        except InputError as error:
            reason = f"It cannot share the other markers' correction for unverified cases. {error}"
        gaps = {name: as_column(x, name).missing.sum() for name, x in self.markers.items()}
        worst = max(reversed(gaps), key=gaps.__getitem__)
        markers = {name: values for name, values in self.markers.items() if name != worst}
        rest = replace(self, markers=markers, left_out={**self.left_out, worst: reason})
        return rest._analysed_together(analysis)

    @property
    def replicates(self) -> ReplicateWeights | None:
        """Return the replicate weights, if the design has them."""
        weights = self.design.get("sample_weight")
        return weights if isinstance(weights, ReplicateWeights) else None

    @property
    def left_out_notes(self) -> list[str]:
        """Say why each unusable marker is left out."""
        return [f"The marker {name!r} is left out. {why}" for name, why in self.left_out.items()]

    @property
    def is_simple(self) -> bool:
        """Tell whether the cases are independent, of equal weight and all verified."""
        return set(self.design) <= {"counts"} and not self.has_unverified

    def design_sentences(self, verb: str) -> list[str]:
        """Say which column plays which part in the sampling design."""
        parts = self.design_names.items()
        said = [f"The column {name} {verb} the {_DESIGN_WORDS[key]}." for key, name in parts]
        if self.replicates:
            names = list(named_columns(self.replicates.replicates, "replicates"))
            said.append(f"The columns {listed(names, most=3)} {verb.rstrip('s')} the replicates.")
        return said

    def covariates_beside(self, names: Collection[str]) -> dict[str, Any]:
        """Return the covariates that are not these markers themselves."""
        return {name: values for name, values in self.covariates.items() if name not in names}

    def direction(self, name: str) -> Direction:
        """Return a marker's declared direction."""
        return "decreasing" if name in self.decreasing else "increasing"

    def arguments(self, name: str) -> dict[str, Any]:
        """Return the arguments that analyse one marker on the rows that are complete for it."""
        options = {"order": self.order, "direction": self.direction(name), "nan_policy": "omit"}
        return {"y_true": self.labels, "y_score": self.markers[name], **options, **self.design}

    def shared(self) -> dict[str, Any]:
        """Return the options that analyse all markers together."""
        directions = {name: self.direction(name) for name in self.markers}
        return {"order": self.order, "direction": directions, "nan_policy": "omit", **self.design}

    def sample(self, name: str, *, allows_absent: bool = False) -> Sample:
        """Check one marker, naming columns and not arguments in a refusal."""
        marker = {f"column {name!r}": (self.markers[name], self.direction(name))}
        columns = {"y_true": self.label, **self.design_names}
        names = {argument: f"column {column!r}" for argument, column in columns.items()}
        try:
            return as_samples(
                self.labels,
                marker,
                order=self.order,
                nan_policy="omit",
                names=names,
                allows_absent=allows_absent,
                **self.design,
            )[0]
        except InputError as error:
            note = note_of(error)
            if note.code == "class_emptied":
                note = replace(note, finding=f"For {name!r}: {note.finding}")
            message = note.text(self.interface)
            raise type(error)(message[0].upper() + message[1:]) from None
