"""Many markers, tested with an allowance for their number."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from math import isnan
from typing import Any

from ordinalstats import _display
from ordinalstats._display import counted, percent
from ordinalstats._notes import Note
from ordinalstats.analyses._api import Screen, screen
from ordinalstats.report._attempt import noting
from ordinalstats.report._blocks import Block, Cautions, Picture, Table, Text, on_reading
from ordinalstats.report._citations import cite
from ordinalstats.report._data import StudyData
from ordinalstats.report._inference import BOTH, Verdict, on_volumes
from ordinalstats.report._section import Section
from ordinalstats.report._words import (
    DEFAULT,
    REPLACED,
    cases_in_words,
    estimate,
    estimate_of,
    listed,
    meaning_of_vus,
    pvalue,
    with_intervals,
)
from ordinalstats.report.sections._forest import forest

_MOST_DRAWN = 20
_ADJUSTMENTS = {
    "fdr_bh": ("at a false discovery rate of 5%", "to control the false discovery rate"),
    "fdr_by": ("at a false discovery rate of 5%", "by the method of Benjamini and Yekutieli"),
    "holm": ("with a 5% chance of any false discovery", "by Holm's method"),
    "bonferroni": ("with a 5% chance of any false discovery", "by Bonferroni's method"),
    "none": ("at the 5% level, with no allowance for their number", ""),
}
_BY_PERMUTATION = (
    "The p-values are from permutations. That is a different test from the one that the intervals "
    "give, so the two can disagree."
)
_SOURCES = {"fdr_bh": "benjamini1995", "holm": "holm1979"}
_FINDINGS = {"increasing": "rises", "decreasing": "falls"}
_OPPOSITE = {"increasing": "decreasing", "decreasing": "increasing"}
_ONE_WAY = Note(
    "below_chance",
    "Some hits run against the declared direction, in which others like them are easily missed.",
    command_line="To seek both directions alike, pass --either-direction.",
)
_UNCLEAR = "unclear"
_ON_FINDINGS = (
    "A hit rises if larger values rank the classes better than chance, and falls if smaller "
    "values do."
)
_ON_UNCLEAR = "Its direction is unclear if neither is shown: it may be weak, or out of order."


class Screening(Section):
    """The hits of a screen, or its best markers if it has none. The export has all."""

    key = "markers"

    def __init__(self, data: StudyData, top: int, **options: Any) -> None:
        """``options`` are for `screen`."""
        self._data = data
        notes: list[Note] = []
        with data.wording_refusals():
            job = partial(screen, data.labels, data.markers, **data.shared() | options)
            self.found = found = noting(job, notes)
            # Permutations decide alike under both methods.
            others = [] if found.n_permutations else set(BOTH) - {found.intervals}
            self._others = [noting(partial(job, intervals=method), []) for method in others]
        kept = [note for note in notes if note.code != _ONE_WAY.code]
        if len(kept) < len(notes) and found.direction != "either" and len(found.order) > 2:
            kept.append(_ONE_WAY)
        self.notes = data.worded(kept)
        self.measure = _display.measure_name(found.order)
        self._rows = {row["name"]: row for row in _records(found, found.to_frame())}
        for row in self._rows.values():
            row |= {"finding": None, "reversed_vus": None}
        self._hits = self._find_directions([self._rows[x] for x in found.discoveries().index])
        best = [self._rows[name] for name in found.top(top).index]
        self.listed = self._hits[:top] or best
        self.title = "The hits" if self._hits else "The best markers, none of which is a hit"

    def remarks(self) -> Iterator[str]:
        """Say what a printed table needs beside it, and the page has in other places."""
        if len(self._hits) > len(self.listed):
            yield self._extent()
        if self.found.intervals == "standard":
            yield "The intervals are the standard ones."
        if self.found.n_permutations:
            yield _BY_PERMUTATION
        for other in self._others:
            if (count := len(other.discoveries())) != len(self.found.discoveries()):
                name = "default" if other.intervals == "auto" else "standard"
                yield f"The {name} method finds {counted(count, 'marker')}. The page has both."

    def verdict(self) -> str:
        """Count the discoveries."""
        found = self.found
        n_tested = sum(not isnan(row["pvalue"]) for row in self._rows.values())
        which = " that could be tested" * (n_tested < len(found.markers))
        return (
            f"{len(self._hits):,} of {counted(n_tested, 'marker')}{which} "
            f"{'differs' if len(self._hits) == 1 else 'differ'} from chance, "
            f"{_ADJUSTMENTS[found.adjust][0]}."
        )

    def answer(self) -> Iterator[Block]:
        """Say how many were found, in which directions, and which are the strongest."""
        counts = Counter(row["finding"] for row in self._hits)
        verbs = {"rises": "rise", "falls": "fall", _UNCLEAR: "have"}
        split = listed(
            counted(counts[key], "", verb)
            + (" no clear direction" if key == _UNCLEAR else " with the class")
            for key, verb in verbs.items()
            if counts[key]
        )
        said = f"Of these hits, {split}. " if self._hits else ""
        yield Text(f"{said}{meaning_of_vus(self.found.order)}", lead=self.verdict())
        level = percent(self.found.confidence_level)
        strongest = listed(f"{row['name']} ({row['finding']})" for row in self._hits[:3])
        said = f"The list starts with {strongest}. " if self._hits else ""
        yield Text(
            f"{said}Each estimate has a {level} confidence interval (CI). The best of many "
            "estimates tend to be too high, and their intervals do not allow for that: confirm "
            f"them in new cases. The screen has {cases_in_words(self.found._ranked.cases)}."
        )
        yield Cautions(self.notes)

    def page(self) -> Iterator[Block]:
        """Return a table and a forest plot."""
        found, rows, level = self.found, self.listed, percent(self.found.confidence_level)
        caption = f"{self._extent()} The chance level is {found.chance:.2g}."
        caption += f" {_ON_FINDINGS}" if self._hits else ""
        caption += f" {_ON_UNCLEAR}" * any(row["finding"] == _UNCLEAR for row in rows)
        caption += f" {_BY_PERMUTATION}" if found.n_permutations else ""
        columns: dict[str, Any] = {"Marker": [row["name"] for row in rows]}
        if self._hits:
            columns["Direction"] = [row["finding"] for row in rows]
        columns[f"{self.measure} ({level} CI)"] = [estimate_of(row, "vus") for row in rows]
        if any(row["reversed_vus"] is not None for row in rows):
            columns["Read the other way"] = [
                "" if row["reversed_vus"] is None else estimate(row["reversed_vus"]) for row in rows
            ]
        columns |= {
            "p": [pvalue(row["pvalue"]) for row in rows],
            "Adjusted p": [pvalue(row["adjusted_pvalue"]) for row in rows],
            "Cases": [f"{row['n']:,}" for row in rows],
        }
        yield Table.of_columns("screen", list(self._rows.values()), caption, columns)
        drawn = [
            {**row, "name": f"{row['name']} ({row['finding']})" if self._hits else row["name"]}
            for row in rows[:_MOST_DRAWN]
        ]
        which = f"the {'strongest hits' if self._hits else 'best markers'}"
        caption = f"The {self.measure} of {which}{with_intervals(drawn, level)}"
        yield Picture("forest", [forest(drawn, "name", "vus", caption, found.order)])
        yield from on_reading(self._data.reading)

    def methods(self) -> Iterator[str]:
        """Describe the tests."""
        found = self.found
        name = (
            "area under the ROC curve (AUC)"
            if self.measure == "AUC"
            else "volume under the ROC surface (VUS)"
        )
        yield f"Each marker's {name} was estimated on the cases complete for it."
        if found.direction == "either":
            yield (
                "Its direction was chosen from the data, and its test and interval allow for that."
            )
        else:
            yield "Its direction was declared, not estimated."
        yield from self._data.design_sentences("gave")
        level = percent(found.confidence_level)
        yield from on_volumes(self._data, len(found.order), level, found.intervals)
        if any(row["reversed_vus"] is not None for row in self._hits):
            yield (
                "A hit below chance was read in the other direction too, and was given that "
                "direction if its 95% interval then lay above chance."
            )
        if found.n_permutations:
            yield f"P-values come from up to {found.n_permutations} permutations of the classes."
        else:
            yield "Two-sided p-values against chance invert the intervals."
        if method := _ADJUSTMENTS[found.adjust][1]:
            work = _SOURCES.get(found.adjust)
            yield f"They were adjusted {method}{f' {cite(work)}' if work else ''}."

    def verdicts(self) -> Iterator[Verdict]:
        """Return the markers that one method alone discovers, from the best."""
        screens = {each.intervals: each for each in (self.found, *self._others)}
        discovered = [set(each.discoveries().index) for each in screens.values()]
        disputed, ranked = discovered[0] ^ discovered[-1], self.found.top(len(self.found.markers))
        names = [name for name in ranked.index if name in disputed]
        rows = (_records(each, each.to_frame().loc[names]) for each in screens.values())
        for name, *both in zip(names, *rows, strict=True):
            yield Verdict(
                f"{name} against chance", both[0]["vus"], dict(zip(screens, both, strict=True))
            )

    def add_to(self, record: dict[str, Any]) -> None:
        """Add every marker."""
        found = self.found
        record |= {
            key: getattr(found, key)
            for key in ("chance", "adjust", "n_permutations", "class_counts", "n_dropped")
        }
        record |= {
            "n_discoveries": len(found.discoveries()),
            "markers": list(self._rows.values()),
        }
        record |= {"flagged": found.flagged, "notes": [*self._data.reading, *self.notes]}

    def _find_directions(self, hits: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """Give each hit its finding. Return them by the lower limit in their own direction."""
        found, strength = self.found, {row["name"]: row["low"] for row in hits}
        for row in hits:
            row["finding"] = _FINDINGS[row["direction"]]
        if below := {row["name"]: row for row in hits if row["vus"] < found.chance}:
            options: dict[str, Any] = self._data.shared() | {"intervals": found.intervals}
            options["direction"] = {k: _OPPOSITE[row["direction"]] for k, row in below.items()}
            markers = {name: self._data.markers[name] for name in below}
            turned = noting(partial(screen, self._data.labels, markers, **options), []).to_frame()
            for row, other in zip(below.values(), turned.to_dict("records"), strict=True):
                # With two classes, below chance in one direction is above it in the other.
                is_ordered = len(found.order) == 2 or other["low"] > found.chance
                row["finding"] = _FINDINGS[other["direction"]] if is_ordered else _UNCLEAR
                row["reversed_vus"], strength[row["name"]] = other["vus"], other["low"]
        return sorted(hits, key=lambda row: -strength[row["name"]])

    def _extent(self) -> str:
        """Say which markers are listed, and how many more the export has."""
        n_listed, n_markers = len(self.listed), len(self.found.markers)
        if not self._hits:
            return (
                f"The best {n_listed:,} of {counted(n_markers, 'marker')}, by the lower limits of "
                "their intervals."
            )
        if n_more := len(self._hits) - n_listed:
            return (
                f"The strongest {n_listed:,} of the {len(self._hits):,} hits. The export has "
                f"{counted(n_more, 'more hit')}, and every other marker."
            )
        return "Every hit, from the strongest. The export has every marker."


def _records(found: Screen, table: Any) -> list[Any]:
    """Return some rows of a screen, with the methods of their intervals and p-values."""
    otherwise = DEFAULT if found.intervals == "auto" else REPLACED
    rows = table.rename_axis("name").reset_index().to_dict("records")
    for row in rows:
        method = None if isnan(row["low"]) else found._standard_names.get(row["name"], otherwise)
        if method and found.direction == "either" and len(found.order) > 2:
            method += ", for two directions"
        row["interval_method"] = method
        row["pvalue_method"] = method and ("permutation" if found.n_permutations else method)
    return list(rows)
