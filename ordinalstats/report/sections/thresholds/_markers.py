"""The best few markers in full: figures, cut-points, and the accuracy of those."""

from collections.abc import Iterator
from typing import Any

from ordinalstats.report._blocks import Block, Fold, Picture, Rotatable, Table, Text
from ordinalstats.report._citations import cite
from ordinalstats.report._inference import NO_STANDARD_FORM
from ordinalstats.report._section import Section
from ordinalstats.report._study import Study
from ordinalstats.report._words import estimate, estimate_of
from ordinalstats.report.sections.thresholds import _accuracy
from ordinalstats.report.sections.thresholds._marker_analysis import MarkerAnalysis
from ordinalstats.report.sections.thresholds._marker_panels import panels

_MORE = {"command_line": "--details", "analyse": "details=", "python": "details="}


class Markers(Section):
    """A fold for each of the best few. The JSON and the export have all."""

    key, title = "markers", "Cut-points and figures"

    def __init__(self, study: Study) -> None:
        self._study = study
        self._analysed: dict[str, MarkerAnalysis] = {}
        self._shown = [self._analysis(n) for n in study.progress(study.best_few, "Resampling")]

    def answer(self) -> Iterator[Block]:
        """Give the best marker's cut-points, if it is shown to be of use."""
        study, best, found = self._study, self._study.ranked[0], self._shown[0]
        noun = "cut-point" if len(study.order) == 2 else "cut-points"
        if best not in study.better_than_chance:
            why = "does worse than" if best in study.apart_from_chance else "is not shown to beat"
            yield Text(f"{best} {why} chance.", lead="No cut-point can be recommended.")
            return
        if found.cuts:
            columns = _accuracy.rule_columns(study, best, found.cuts._rule.conditions(symbols=True))
            columns |= found.threshold_column()
            text = "Every class counts alike."
            if found.accuracy:
                columns |= _accuracy.fraction_column(study, found.accuracy)
                marker = ", but not the marker," * (len(study.ranked) > 1)
                text = f"The proportions allow for choosing the {noun}{marker} on these data."
            yield Text(text, lead=f"The best {noun} for {best}.")
            yield Table.of_columns("", (), "", columns)
        notes = study.unsaid(_accuracy.for_the_opening(found.cut_notes))
        yield study.further_cautions({best: notes})

    def page(self) -> Iterator[Block]:
        """Return a fold for each marker, with the best one open."""
        study = self._study
        if len(study.best_few) < len(study.ranked):
            yield Text(
                f"These are the best {len(study.best_few)} of the {len(study.ranked)} markers. "
                f"For more, pass a number to {_MORE[study.data.interface]}."
            )
        for marker in self._shown:
            name, summary = marker.name, study.summaries[marker.name]
            blocks: list[Block] = [Picture(study.file_name(name), panels(marker))]
            if len(study.order) == 3:
                caption = (
                    f"The ROC surface of {name}; drag it to turn it. Each axis is the proportion "
                    "of that class that is classified correctly."
                )
                if marker.region:
                    caption += f" The grey sheets bound its {study.level} confidence region."
                blocks.append(Rotatable(marker.result.surface, marker.region, caption))
            blocks += [*self._tables(marker), marker.cautions]
            title = f"{name}: {study.measure} {estimate_of(summary.record, 'vus')}"
            yield Fold(title, blocks, study.anchor(name), is_open=name == study.ranked[0])

    def exports(self) -> Iterator[Block]:
        """Return every marker's tables and figure, and the best few's panels alone too."""
        study = self._study
        for name in study.progress(list(study.summaries), "Resampling"):
            marker = self._analysis(name)
            yield from self._tables(marker)
            yield Picture(study.file_name(name), panels(marker), name in study.best_few)

    def methods(self) -> Iterator[str]:
        """Describe the search and the resamples."""
        study, design = self._study, self._study.data.design
        unit = "by cluster" if "cluster" in design else "within classes"
        if "strata" in design:
            unit = f"by {'cluster' if 'cluster' in design else 'case'} within strata (Rao and Wu)"
        elif study.data.has_unverified and "cluster" not in design:
            unit = "from all cases"
        resamples = f"{study.choices.n_resamples} bootstrap resamples"
        if any(found.cuts for found in self._shown):
            yield "Cut-points maximise Youden's index exactly."
        if any(found.resampled for found in self._shown):
            refitted = ", each with the models refitted" * study.data.has_unverified
            how = ", and are widened for cases that the sample may have missed"
            if study.is_standard:
                how = f" {cite('efron1993')}"
            yield (
                f"Their percentile intervals come from {resamples} drawn {unit}{refitted}{how}. "
                "The same resamples corrected their accuracy for optimism."
            )
        if any(found.accuracy for found in self._shown):
            yield from _accuracy.methods(study)
        if any(found.region or found.bands for found in self._shown):
            what = (
                "regions for the surface" if len(study.order) == 3 else "bands for the ROC curves"
            )
            yield f"Simultaneous {study.level} confidence {what} come from {resamples}."
            if study.is_standard:
                yield f"They are {NO_STANDARD_FORM}."

    def add_to(self, record: dict[str, Any]) -> None:
        """Add every marker's cut-points and their accuracy."""
        for entry in self._study.progress(record["markers"], "Resampling"):
            marker = self._analysis(entry["name"])
            entry["cutpoints"] = _cut_rows(marker) or None
            entry["accuracy"] = _accuracy.record(marker.accuracy)
            entry["notes"] = list(dict.fromkeys([*entry["notes"], *marker.cautions.texts]))

    def _analysis(self, name: str) -> MarkerAnalysis:
        """Analyse a marker when it is first needed: the page needs the best few alone."""
        if name not in self._analysed:
            self._analysed[name] = MarkerAnalysis(self._study, name)
        return self._analysed[name]

    def _tables(self, found: MarkerAnalysis) -> Iterator[Block]:
        study = self._study
        if not (cuts := found.cuts):
            return
        conditions = cuts._rule.conditions(symbols=True)
        called = [_accuracy.condition(study, found.name, text) for text in conditions]
        rows = _cut_rows(found)
        columns: dict[str, Any] = {"Class": study.classes, "Classified so when": called}
        columns["Correctly classified here"] = [
            estimate(row["true_class_fraction"]) for row in rows
        ]
        caption = (
            "The cut-points that maximise Youden's index, in which every class counts alike. The "
            "proportions classified correctly here are optimistic, because the cut-points were "
            "chosen on these data."
        )
        if found.accuracy:
            columns[f"Expected in new cases ({study.level} CI)"] = [
                estimate(*(row[f"corrected_{key}"] for key in ("fraction", "low", "high")))
                for row in rows
            ]
        columns |= found.threshold_column()
        records = [
            {"name": found.name, **row, "direction": cuts.direction, "called_when": text}
            for row, text in zip(rows, called, strict=True)
        ]
        yield Table.of_columns("cutpoints", records, caption, columns)
        if found.accuracy:
            yield from _accuracy.tables(study, found.name, found.accuracy, "")


def _cut_rows(found: MarkerAnalysis) -> list[dict[str, Any]]:
    """Return a row for each class, with the threshold between it and the next."""
    cuts, again, rows = found.cuts, found.resampled, []
    hits = _accuracy.fractions(found.accuracy) if found.accuracy else []
    for k, label in enumerate(cuts.order if cuts else ()):
        assert cuts is not None
        has_next = k < len(cuts.thresholds)
        low, high = again.threshold_intervals[k] if again and has_next else (None, None)
        hit = hits[k] if hits else dict.fromkeys(("estimate", "low", "high"))
        rows.append(
            {
                "class": label,
                "threshold": cuts.thresholds[k] if has_next else None,
                "threshold_low": low,
                "threshold_high": high,
                "true_class_fraction": cuts.true_class_fractions[k],
                "corrected_fraction": hit["estimate"],
                "corrected_low": hit["low"],
                "corrected_high": hit["high"],
            }
        )
    return rows
