"""What the sections of a study's report share: the data, the choices, and each marker's VUS."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ordinalstats import _display
from ordinalstats._inputs import as_column
from ordinalstats._notes import Note
from ordinalstats.estimates._api import Estimate, Intervals
from ordinalstats.report._blocks import Cautions
from ordinalstats.report._choices import Choices
from ordinalstats.report._data import StudyData
from ordinalstats.report._inference import holm, interval_of
from ordinalstats.report._section import Progress, silently
from ordinalstats.report._summary import MarkerSummary
from ordinalstats.report._words import listed

_KEPT_OF_A_NAME = 24  # At each end. At four bytes a letter, a file's name stays within 255.
_HARMLESS = {"all_verified", "always_verified", "negative_cells"}
_UNEVEN = Note(
    "missing_by_class",
    "Missing values depend on the class, as the table of cases shows. If they also depend on the "
    "score, the cases that remain give a biased result.",
)


@dataclass(frozen=True, eq=False)
class Study:
    """A study whose markers have been estimated."""

    data: StudyData
    choices: Choices
    summaries: Mapping[str, MarkerSummary]  # In the order given.
    progress: Progress = silently

    @cached_property
    def ranked(self) -> list[str]:
        """Return the markers from the best."""
        return sorted(self.summaries, key=lambda name: -self.summaries[name].result.estimate)

    @cached_property
    def better_than_chance(self) -> list[str]:
        """Return the markers that are shown to beat chance, by Holm's method."""
        return [name for name, is_better in self.apart_from_chance.items() if is_better]

    @cached_property
    def apart_from_chance(self) -> dict[str, bool]:
        """Tell of each marker that is shown to differ from chance whether it is better."""
        results = {name: summary.result for name, summary in self.summaries.items()}
        return {
            name: results[name].estimate > results[name].chance
            for name, pvalue in self.adjusted_pvalues(self.choices.intervals).items()
            if _display.is_significant(pvalue)
        }

    def adjusted_pvalues(self, intervals: Intervals) -> dict[str, float]:
        """Return Holm's p-value against chance of each marker that can be tested."""
        return holm({name: x.by_method[intervals]["pvalue"] for name, x in self.summaries.items()})

    def interval_of(self, found: Estimate) -> dict[str, Any]:
        """Return an estimate's limits by the chosen method, with what is needed to check them."""
        return interval_of(found, self.choices.confidence_level, self.choices.intervals)

    @property
    def is_standard(self) -> bool:
        """Tell whether the standard methods were asked for."""
        return self.choices.intervals == "standard"

    @property
    def best_few(self) -> list[str]:
        """Return the markers that get full sections."""
        return self.ranked[: self.choices.details]

    @property
    def order(self) -> tuple[Any, ...]:
        """Return the classes."""
        return tuple(self.summaries[self.ranked[0]].result.order)

    @property
    def classes(self) -> list[str]:
        """Return the names of the classes."""
        return _display.class_names(self.order)

    @property
    def measure(self) -> str:
        """Name the VUS, which for two classes is the AUC."""
        return _display.measure_name(self.order)

    @property
    def level(self) -> str:
        """Write the confidence level."""
        return _display.percent(self.choices.confidence_level)

    @property
    def resampling(self) -> dict[str, Any]:
        """Return the options for resampling. Each analysis starts afresh from the seed."""
        return {"n_resamples": self.choices.n_resamples, "rng": self.choices.seed}

    def among(self, names: Sequence[str]) -> "Study":
        """Return the study of some of the markers."""
        data = replace(self.data, markers={name: self.data.markers[name] for name in names})
        return replace(self, data=data, summaries={name: self.summaries[name] for name in names})

    def jointly_measured(self) -> list[str]:
        """Leave out the markers with most gaps, until the others share cases in every class."""
        data, labels = self.data, as_column(self.data.labels, "label")
        gaps = {name: as_column(values, name).missing for name, values in data.markers.items()}
        fewest = 1 if "counts" in data.design else 2
        while len(gaps) > 1:
            is_complete = ~np.any([labels.missing, *gaps.values()], axis=0)
            sizes = pd.Series(labels.values[is_complete]).value_counts()
            if (sizes >= fewest).sum() >= len(self.order):
                return list(gaps)
            del gaps[max(reversed(gaps), key=lambda name: gaps[name].sum())]
        return list(data.markers)  # No two do, as the analyses will say.

    def identify(self, name: str) -> dict[str, Any]:
        """Return the columns with which a marker's row of a CSV file starts."""
        return {"name": name, "direction": self.data.direction(name)}

    def anchor(self, name: str) -> str:
        """Name a marker's place on the page."""
        return f"marker-{list(self.summaries).index(name) + 1}"

    def file_name(self, name: str) -> str:
        """Name a marker's figure, with the letters of any script and both ends of a long name."""
        letters = (c if unicodedata.category(c)[0] in "LMN" else "_" for c in name)
        safe = re.sub("_+", "_", "".join(letters))
        if len(safe) > 2 * _KEPT_OF_A_NAME:
            safe = f"{safe[:_KEPT_OF_A_NAME]}--{safe[-_KEPT_OF_A_NAME:]}"
        return f"{self.anchor(name)}-{safe}"

    def cautions(self, notes: Iterable[Note], name: str) -> Cautions:
        """Word a marker's notes for a place that is about it, leaving out those of its VUS."""
        texts = self.data.worded(self._beyond_its_own(notes, name), name)
        return Cautions(list(dict.fromkeys(texts)))

    def further_cautions(self, notes: Mapping[str, Sequence[Note]]) -> Cautions:
        """Word several markers' notes, leaving out those already given with their VUS."""
        return self.named_cautions({k: self._beyond_its_own(own, k) for k, own in notes.items()})

    def unsaid(self, notes: Iterable[Note]) -> list[Note]:
        """Leave out of the opening the harmless notes, and the kinds that the best marker has."""
        said = self.summaries[self.ranked[0]].cautions
        kinds = {note.code for note in said} - {"other"} | _HARMLESS
        return [note for note in notes if note.code not in kinds and note not in said]

    def _beyond_its_own(self, notes: Iterable[Note], name: str) -> list[Note]:
        return [note for note in notes if note not in self.summaries[name].cautions]

    def fewer_cases(self, size: int, name: str) -> str:
        """Return a sentence if an analysis has fewer cases than a marker's own VUS."""
        whole = sum(self.summaries[name].result.class_counts.values())
        return (
            f" Missing values leave {size:,} of the {whole:,} cases for this."
            if size < whole
            else ""
        )

    def named_cautions(self, notes: Mapping[str, Sequence[Note]]) -> Cautions:
        """Word several markers' notes, saying each once with the markers that it concerns."""
        uneven = [n for n, own in notes.items() if any(x.code == _UNEVEN.code for x in own)]
        concerned: dict[str, list[str]] = {}
        for name, own in notes.items():
            shared = (_UNEVEN if x.code == _UNEVEN.code and uneven[1:] else x for x in own)
            for text in dict.fromkeys(self.data.worded(shared, name)):
                concerned.setdefault(text, []).append(name)
        return Cautions(
            [f"{listed(names, most=len(names))}: {text}" for text, names in concerned.items()]
        )
