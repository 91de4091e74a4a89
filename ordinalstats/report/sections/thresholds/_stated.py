"""Accuracy at thresholds that were stated in advance."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ordinalstats._notes import Note
from ordinalstats.errors import DegenerateDataError
from ordinalstats.questions._api import Accuracy
from ordinalstats.report._attempt import attempt
from ordinalstats.report._blocks import Block, Fold, Text
from ordinalstats.report._section import Section
from ordinalstats.report._study import Study
from ordinalstats.report._words import listed
from ordinalstats.report.sections.thresholds import _accuracy


class StatedThresholds(Section):
    """The table of accuracy of each marker that was given thresholds."""

    key, title = "thresholds", "Thresholds stated in advance"

    def __init__(self, study: Study) -> None:
        self._study = study
        self._notes: dict[str, list[Note]] = {
            name: [] for name in study.data.thresholds if name in study.summaries
        }
        self._found = {name: self._tabulate(name) for name in self._notes}

    def answer(self) -> Iterator[Block]:
        """Give each rule with its true class fractions."""
        for name, found in self._found.items():
            if found:
                yield Text("", lead=f"The thresholds stated in advance for {name}.")
                yield from _accuracy.in_brief(self._study, name, found)
            notes = self._study.unsaid(_accuracy.for_the_opening(self._notes[name]))
            yield self._study.further_cautions({name: notes})

    def page(self) -> Iterator[Block]:
        """Return each marker's tables."""
        study = self._study
        corrected = " It is corrected for the unverified cases." * study.data.has_unverified
        yield Text(
            "These thresholds were not chosen on the data, so their accuracy is free of optimism."
            + corrected
        )
        for name, found in self._found.items():
            blocks: list[Block] = []
            if found:
                blocks += _accuracy.in_brief(study, name, found, "The rule, as stated in advance.")
                blocks += _accuracy.tables(study, name, found, "stated_")
            blocks.append(study.cautions(_accuracy.beside_prevalences(self._notes[name]), name))
            yield Fold(name, blocks, is_open=len(self._found) == 1)

    def methods(self) -> Iterator[str]:
        """Name the markers whose stated thresholds were assessed."""
        if names := [name for name, found in self._found.items() if found]:
            yield (
                f"The accuracy of {listed(names, most=len(names))} was estimated at thresholds "
                "stated in advance, each measure with its own interval."
            )
            yield from _accuracy.methods(self._study)

    def add_to(self, record: dict[str, Any]) -> None:
        """Add the table of accuracy to each marker that was given thresholds."""
        for marker in record["markers"]:
            if (name := marker["name"]) in self._found:
                marker["stated_accuracy"] = _accuracy.record(self._found[name])
                marker["notes"] += self._study.cautions(self._notes[name], name).texts

    def _tabulate(self, name: str) -> Accuracy | None:
        """Refuse thresholds that are wrong in themselves, and bear with data that are too few."""
        data, choices = self._study.data, self._study.choices
        job = partial(
            self._study.summaries[name].result.accuracy,
            thresholds=data.thresholds[name],
            on_threshold=choices.on_threshold,
            prevalences=choices.prevalences,
            confidence_level=choices.confidence_level,
            intervals=choices.intervals,
        )
        with data.wording_refusals(name):
            return attempt("The stated thresholds are", job, self._notes[name], DegenerateDataError)
