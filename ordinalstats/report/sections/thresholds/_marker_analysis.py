"""One marker's cut-points and confidence regions."""

from dataclasses import replace
from functools import partial
from typing import Any

from ordinalstats._notes import Note
from ordinalstats.analyses._api import ConfidenceRegion, CurveBands, confidence_region, curve_bands
from ordinalstats.questions._api import Accuracy, CutpointBootstrap, Cutpoints
from ordinalstats.report._attempt import attempt
from ordinalstats.report._blocks import Cautions, Cell
from ordinalstats.report._study import Study
from ordinalstats.report._words import threshold_range
from ordinalstats.report.sections.thresholds._accuracy import beside_prevalences
from ordinalstats.roc._api import write_thresholds

LEAST_DIGITS = 3  # Of a threshold. It gets more where fewer would move a case.
_MOST_CLASSES_WITH_BANDS = 10  # More panels would be too small to read.


class MarkerAnalysis:
    """The best cut-points, what resampling says of them, and a confidence region or bands.

    What was not possible is None, and the notes say why.
    """

    resampled: CutpointBootstrap | None = None
    accuracy: Accuracy | None = None
    region: ConfidenceRegion | None = None  # For the surface of three classes,
    bands: CurveBands | None = None  # or else for the curves.

    def __init__(self, study: Study, name: str) -> None:
        self.study, self.name, self.result = study, name, study.summaries[name].result
        self.cut_notes: list[Note] = []
        self.region_notes: list[Note] = []
        cuts = attempt("Cut-points are", self.result.cutpoints, self.cut_notes)
        self.cuts: Cutpoints | None = cuts and _with_short_texts(cuts)
        if self.result.standard_error is None:
            return
        options = {**study.resampling, "confidence_level": study.choices.confidence_level}
        if self.cuts:
            self._resample_cuts(self.cuts, options | {"intervals": study.choices.intervals})
        if not study.data.has_unverified and len(study.order) <= _MOST_CLASSES_WITH_BANDS:
            self._find_region(study.data.arguments(name) | options)

    @property
    def cautions(self) -> Cautions:
        """Word the notes on the cut-points and on the region."""
        notes = [*beside_prevalences(self.cut_notes), *self.region_notes]
        return self.study.cautions(notes, self.name)

    def threshold_column(self) -> dict[str, list[Any]]:
        """Return each cut-point with its interval, beside the class below it."""
        if not (self.cuts and self.resampled):
            return {}
        levels, scale = self.cuts._source.seen_keys, self.cuts._rule.scale
        limits = (
            write_thresholds(x, levels, scale, least_digits=LEAST_DIGITS)
            for x in self.resampled.threshold_intervals
        )
        texts = ["none" if x in ("inf", "-inf") else x for x in self.cuts._rule.texts]
        cells = [Cell(x, threshold_range(*ends)) for x, ends in zip(texts, limits, strict=True)]
        return {f"Next cut-point ({self.study.level} CI)": [*cells, ""]}

    def _resample_cuts(self, cuts: Cutpoints, options: dict[str, Any]) -> None:
        notes = self.cut_notes
        self.resampled = attempt(
            "The intervals and accuracy of the cut-points are",
            partial(cuts.bootstrap, **options),
            notes,
        )
        if self.resampled:
            job = partial(cuts.accuracy, prevalences=self.study.choices.prevalences, **options)
            self.accuracy = attempt("The accuracy of the cut-points is", job, notes)

    def _find_region(self, arguments: dict[str, Any]) -> None:
        if len(self.study.order) == 3:
            find_region = partial(confidence_region, **arguments)
            self.region = attempt("The confidence region is", find_region, self.region_notes)
        else:
            find_bands = partial(curve_bands, pairs="adjacent", **arguments)
            self.bands = attempt("The bands are", find_bands, self.region_notes)


def _with_short_texts(cuts: Cutpoints) -> Cutpoints:
    levels = cuts._source.seen_keys
    texts = write_thresholds(cuts.thresholds, levels, cuts._rule.scale, least_digits=LEAST_DIGITS)
    return replace(cuts, _rule=replace(cuts._rule, texts=texts))
