"""Whether the markers can be told apart."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from ordinalstats._display import counted, is_significant
from ordinalstats._notes import Note
from ordinalstats.analyses._api import compare
from ordinalstats.combining._api import compare_paired
from ordinalstats.report._attempt import attempt
from ordinalstats.report._blocks import Block, Cautions, Fold, Table, Text
from ordinalstats.report._citations import cite
from ordinalstats.report._inference import Verdict, by_both, pairs_of
from ordinalstats.report._section import Section
from ordinalstats.report._study import Study
from ordinalstats.report._words import estimate_of, p_is, pvalue
from ordinalstats.report.sections._pairs import against_the_best, from_the_better

_MOST_OTHER_PAIRS = 30


class Comparisons(Section):
    """All pairs of markers, on the cases that are complete for all."""

    key, title = "comparisons", "Can the markers be told apart?"

    def __init__(self, study: Study) -> None:
        data, self._study = study.data, study
        self._notes: list[Note] = []
        options = {**data.shared(), "confidence_level": study.choices.confidence_level}
        job = partial(compare, data.labels, data.markers, **options)
        if data.has_unverified:  # Their one correction has left them the same cases.
            results: Any = {name: each.result for name, each in study.summaries.items()}
            job = partial(compare_paired, results, confidence_level=options["confidence_level"])
        margins = " and the tests of non-inferiority" * (study.choices.margin is not None)
        default = attempt(f"The comparisons{margins} are", job, self._notes)
        # The section of disagreements has that in full.
        self._notes = [note for note in self._notes if note.code != "standard_method_differs"]
        self.by_method = by_both(default) if default else {}
        self._records = {method: pairs_of(found) for method, found in self.by_method.items()}
        self.found = self.by_method.get(study.choices.intervals)
        self._pairs = self._records.get(study.choices.intervals, [])
        is_delong = default is not None and len(study.order) == 2 and data.is_simple
        self._shows_delong = is_delong and not study.is_standard
        if is_delong:
            for pair, own in zip(self._pairs, self._records["standard"], strict=True):
                pair["delong_pvalue"] = own["pvalue"] if own["standard_error"] else None
        for pair in self._pairs:
            pair |= {
                f"{side}_direction": data.direction(pair[side]) for side in ("first", "second")
            }
            pair["interval_method"] = pair.pop("interval_method")  # The last column.

    def answer(self) -> Iterator[Block]:
        """Say from which of the other markers the best one differs."""
        if self.found:
            said = against_the_best(self._from_the_better(self._pairs), self._study.ranked[0])
            if len(self._pairs) == 1 and self._n_cases_if_fewer:
                cases = counted(self._n_cases_if_fewer, "case")
                said = replace(said, text=f"{said.text} That is in the {cases} with both.")
            yield said
        yield self._cautions(self._study.unsaid(self._notes))

    def page(self) -> Iterator[Block]:
        """Return the pairs of the best few, and then the other pairs that differ most."""
        if self.found:
            study, found, pairs = self._study, self.found, self._from_the_better(self._pairs)
            n_differing = sum(is_significant(pair["adjusted_pvalue"]) for pair in pairs)
            text = ""
            if size := self._n_cases_if_fewer:
                text = (
                    f"The comparisons use the {counted(size, 'case')} with a class and every "
                    "marker, so a difference need not be that of the estimates in the ranking."
                )
            if len(pairs) > 1:
                text += (
                    f" The test that all markers have the same {study.measure} gives "
                    f"{p_is(found.pvalue)}. After Holm's adjustment, "
                    f"{counted(n_differing, 'pair', 'differ')} at the 5% level, of {len(pairs):,}."
                )
            if n_differing < len(pairs):
                text += " Markers that are not shown to differ may still do so."
            yield from [Text(text.strip())] if text else ()
            few = study.ranked[: max(study.choices.details, 3)]
            among = [pair for pair in pairs if pair["second"] in few]
            yield self._table(
                among, f"Pairs of the best {len(few)} markers." if len(among) < len(pairs) else ""
            )
            if rest := sorted(
                (p for p in pairs if p["second"] not in few), key=lambda p: p["pvalue"]
            ):
                some = f"The {_MOST_OTHER_PAIRS} with the smallest p-values; the export has all."
                table = self._table(
                    rest[:_MOST_OTHER_PAIRS], some * (len(rest) > _MOST_OTHER_PAIRS)
                )
                yield Fold("Other pairs", [table])
        yield self._cautions(self._notes)

    def exports(self) -> Iterator[Block]:
        """Return all pairs."""
        yield Table(name="comparisons", records=self._pairs)

    def methods(self) -> Iterator[str]:
        """Describe the test."""
        if self.found:
            adjusted = ", and have Holm's adjustment over all pairs" if len(self._pairs) > 1 else ""
            how = "by combining their own intervals at the correlation of their estimates"
            if self._study.is_standard:
                how = f"by Wald's test on the covariance of their estimates {cite('delong1988')}"
                adjusted += f" {cite('holm1979')}" if adjusted else ""
            yield (
                f"Markers were compared on the cases complete for all, {how}; the p-values invert "
                f"the differences' intervals{adjusted}."
            )
        if self._shows_delong:
            yield "DeLong's test is given beside them."

    def verdicts(self) -> Iterator[Verdict]:
        """Return the test that all markers are equal, and that of each pair."""
        if len(self._pairs) > 1:
            overall = {method: {"pvalue": found.pvalue} for method, found in self.by_method.items()}
            yield Verdict("whether all markers are equal", None, overall, is_in_opening=False)
        turned = (self._from_the_better(pairs) for pairs in self._records.values())
        for both in zip(*turned, strict=True):
            first, second, difference = (both[0][key] for key in ("first", "second", "difference"))
            by_method = dict(zip(self._records, both, strict=True))
            is_said = first == self._study.ranked[0]
            yield Verdict(f"{first} against {second}", difference, by_method, is_in_opening=is_said)

    def add_to(self, record: dict[str, Any]) -> None:
        """Add the overall test and all pairs."""
        found = self.found
        record["comparison"] = found and {
            "n": sum(found.class_counts.values()),
            "pvalue": found.pvalue,
            "pairs": self._pairs,
        }
        record["notes"] += self._study.data.worded(self._notes)

    @property
    def _n_cases_if_fewer(self) -> int | None:
        """Count the cases that are compared, if some marker's own estimate has more."""
        size = sum(self.found.class_counts.values()) if self.found else 0
        own = (sum(x.result.class_counts.values()) for x in self._study.summaries.values())
        return size if size < max(own) else None

    def _cautions(self, given: list[Note]) -> Cautions:
        """Leave out what has been said under the ranking."""
        summaries = self._study.summaries
        said = {(name, note.code) for name, each in summaries.items() for note in each.cautions}
        notes = [
            note
            for note in given
            if (note.marker, note.code) not in said
            if note not in summaries[self._study.ranked[0]].cautions
        ]
        return Cautions([f"In the comparisons: {text}" for text in self._study.data.worded(notes)])

    def _from_the_better(self, pairs: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return from_the_better(pairs, self._study.ranked)

    def _table(self, pairs: list[dict[str, Any]], caption: str) -> Table:
        study = self._study
        difference = f"Difference in {study.measure} ({study.level} CI)"
        columns = {
            "Marker": [pair["first"] for pair in pairs],
            "Against": [pair["second"] for pair in pairs],
            difference: [estimate_of(pair, "difference") for pair in pairs],
            "p": [pvalue(pair["pvalue"]) for pair in pairs],
        }
        if len(self._pairs) > 1:
            columns["Adjusted p"] = [pvalue(pair["adjusted_pvalue"]) for pair in pairs]
        caption = f"{caption} Each interval holds for its own pair.".strip()
        if self._shows_delong:
            columns["DeLong's p"] = [pvalue(pair["delong_pvalue"]) for pair in pairs]
            caption += " DeLong's test is a different one, to which the interval does not belong."
        return Table.of_columns("comparisons", (), caption, columns)
