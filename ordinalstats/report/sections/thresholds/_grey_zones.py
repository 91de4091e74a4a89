"""A threshold that rules cases out, another that rules them in, and the cases between."""

from collections.abc import Hashable, Iterator
from functools import partial
from typing import Any

from ordinalstats._notes import Note
from ordinalstats.estimates._api import positive_classes
from ordinalstats.questions._api import GreyZone
from ordinalstats.report._attempt import attempt
from ordinalstats.report._blocks import Block, Fold, Table, Text
from ordinalstats.report._inference import records_of
from ordinalstats.report._section import Section
from ordinalstats.report._study import Study
from ordinalstats.report._words import estimate_of
from ordinalstats.report.sections.thresholds import _accuracy

_MEASURES = {
    "undecided": "Proportion undecided",
    "rule_out_sensitivity": "Sensitivity of ruling out",
    "rule_out_npv": "Negative predictive value of ruling out",
    "rule_in_specificity": "Specificity of ruling in",
    "rule_in_ppv": "Positive predictive value of ruling in",
    "decided_accuracy": "Accuracy among the decided cases",
}
_IN_BRIEF = ("ruled out", "ruled in")


class GreyZones(Section):
    """The best few markers, at every boundary."""

    key, title = "zones", "Grey zones"

    def __init__(self, study: Study) -> None:
        self._study = study
        self._notes: dict[str, list[Note]] = {name: [] for name in study.best_few}
        self._found = {n: self._choose(n) for n in study.progress(study.best_few, "Grey zones")}

    def answer(self) -> Iterator[Block]:
        """Give the best marker's thresholds, if it is shown to be of use."""
        study, best = self._study, self._study.ranked[0]
        if (zones := self._found[best]) and best in study.better_than_chance:
            yield Text(
                "They aim at 90% sensitivity in ruling out, and 90% specificity in ruling in.",
                lead=f"Grey zones for {best}.",
            )
            yield Table(
                header=[
                    "Class",
                    "Ruled out when",
                    "Ruled in when",
                    f"Undecided ({study.level} CI)",
                ],
                cells=[
                    [
                        positive_classes(study.order, k),
                        *(_accuracy.naming(best, self._when(best, zone, x)) for x in _IN_BRIEF),
                        estimate_of(_rows(zone)["undecided"]),
                    ]
                    for k, zone in zones.items()
                ],
            )
        elif not zones:
            yield study.further_cautions({best: self._notes[best]})

    def page(self) -> Iterator[Block]:
        """Return a fold for each marker."""
        study = self._study
        for name, zones in self._found.items():
            blocks: list[Block] = [self._table(name, zones)] if zones else []
            blocks.append(study.cautions(self._notes[name], name))
            yield Fold(name, blocks, is_open=name == study.ranked[0])

    def methods(self) -> Iterator[str]:
        """Describe the choice of thresholds."""
        if any(self._found.values()):
            yield (
                "At each boundary, the rule-out threshold was chosen for a sensitivity of 90% and "
                "the rule-in threshold for a specificity of 90%. Their accuracy was corrected for "
                f"optimism with {self._study.choices.n_resamples} bootstrap resamples."
            )

    def add_to(self, record: dict[str, Any]) -> None:
        """Add each marker's zones."""
        for marker in record["markers"]:
            if (name := marker["name"]) in self._found:
                marker["grey_zones"] = [
                    {"boundary": k, "thresholds": zone.thresholds.tolist(), "rule": dict(zone.rule)}
                    | {"measures": list(_rows(zone).values())}
                    for k, zone in self._found[name].items()
                ]
                marker["notes"] += self._study.cautions(self._notes[name], name).texts

    def _choose(self, name: str) -> dict[Hashable, GreyZone]:
        study, choices = self._study, self._study.choices
        choose = partial(
            study.summaries[name].result.grey_zone,
            prevalences=choices.prevalences,
            confidence_level=choices.confidence_level,
            intervals=choices.intervals,
            **study.resampling,
        )
        zones = {}
        for k in study.order[1:]:
            notes: list[Note] = []
            if zone := attempt("The grey zone is", partial(choose, boundary=k), notes):
                zones[k] = zone
            place = f"For class {positive_classes(study.order, k)}: "
            self._notes[name] += [
                note.after(place) if note.code in ("no_grey_zone", "never_decided") else note
                for note in _accuracy.beside_prevalences(notes)
                if note.code != "floors_in_sample"  # The caption says it.
            ]
        return zones

    def _when(self, name: str, zone: GreyZone, call: str) -> str:
        return _accuracy.condition(self._study, name, zone.rule[call])

    def _table(self, name: str, zones: dict[Hashable, GreyZone]) -> Table:
        study, rows = self._study, {k: _rows(zone) for k, zone in zones.items()}
        rules = {
            k: {f"{x.replace(' ', '_')}_when": self._when(name, zone, x) for x in _IN_BRIEF}
            for k, zone in zones.items()
        }
        prevalence, shares = _accuracy.prevalence_row(study, name, zones)
        return Table(
            name="grey_zones",
            records=[
                {**study.identify(name), "boundary": k, **rules[k], "prevalence": shares[k], **row}
                for k, own in rows.items()
                for row in own.values()
            ],
            caption=f"Each column names the classes to rule out or in. The measures ({study.level} "
            "CI) are corrected for having chosen the thresholds on these data, and so may "
            "fall short of the 90% aimed at. Predictive values and the proportion undecided "
            "hold for the prevalence shown.",
            header=["Measure", *(positive_classes(study.order, k) for k in zones)],
            cells=[
                *(
                    [f"{x.capitalize()} when", *(self._when(name, z, x) for z in zones.values())]
                    for x in _IN_BRIEF
                ),
                *(
                    [title, *(estimate_of(own[key]) for own in rows.values())]
                    for key, title in _MEASURES.items()
                ),
                prevalence,
            ],
        )


def _rows(zone: GreyZone) -> dict[str, Any]:
    rows = records_of(zone.to_frame().reset_index(), zone._estimates.fits.values(), zone.intervals)
    return {row["measure"]: row for row in rows}
