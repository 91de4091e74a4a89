"""Whether the markers can be told apart."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ordinalstats import verification
from ordinalstats._display import is_significant
from ordinalstats._notes import Note
from ordinalstats.analyses._api import compare
from ordinalstats.report._attempt import attempt
from ordinalstats.report._blocks import Block, Cautions, Fold, Table, Text
from ordinalstats.report._citations import cite
from ordinalstats.report._inference import Verdict, by_both, pairs_of
from ordinalstats.report._section import Section
from ordinalstats.report._study import Study
from ordinalstats.report._words import counted, estimate_of, listed, p_is, pvalue

_MOST_OTHER_PAIRS = 30


class Comparisons(Section):
    """All pairs of markers, on the cases that are complete for all."""

    key, title = "comparisons", "Can the markers be told apart?"

    def __init__(self, study: Study) -> None:
        data, self._study = study.data, study
        self._notes: list[Note] = []
        options = {**data.shared(), "confidence_level": study.choices.confidence_level}
        job = partial(compare, data.labels, data.markers, **options)
        if data.has_unverified:
            covariates = data.covariates_beside(data.markers)
            job = partial(verification.compare, *job.args, **options, covariates=covariates)
        default = attempt("The comparisons are", job, self._notes)
        # The section of disagreements has that in full.
        self._notes = [note for note in self._notes if note.code != "standard_method_differs"]
        self._both = by_both(default) if default else {}
        self._records = {method: pairs_of(found) for method, found in self._both.items()}
        self._found = self._both.get(study.choices.intervals)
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
        if self._found:
            best, *others = self._study.ranked
            against = {
                p["second"]: p for p in self._from_the_better(self._pairs) if p["first"] == best
            }
            differing = [n for n in others if is_significant(against[n]["adjusted_pvalue"])]
            beaten = [n for n in differing if against[n]["difference"] > 0]
            alike = [n for n in others if n not in differing]
            ahead = [n for n in differing if n not in beaten]
            said = []
            if ahead:
                said.append(
                    f"On the cases that have every marker, {best} is worse than {listed(ahead)}."
                )
            if alike:
                said.append(f"The data cannot tell {best} apart from {listed(alike, 'or')}.")
                said.append("That does not show them to be equally good.")
            if beaten:
                rest = "every other marker" if beaten == others and others[1:] else listed(beaten)
                said.append(f"{best} is shown to be better than {rest}.")
            said += ["This allows for the number of comparisons."] if len(others) > 1 else []
            fewer = self._study.fewer_cases(sum(self._found.class_counts.values()), best)
            yield Text((" ".join(said[1:]) + fewer).strip(), lead=said[0])
        yield self._cautions()

    def page(self) -> Iterator[Block]:
        """Return the pairs of the best few, and then the other pairs that differ most."""
        if self._found:
            study, found, pairs = self._study, self._found, self._from_the_better(self._pairs)
            n_differing = sum(is_significant(pair["adjusted_pvalue"]) for pair in pairs)
            size = sum(found.class_counts.values())
            others = ", and the unverified ones" if study.data.has_unverified else ""
            text = (
                f"The comparisons use the {counted(size, 'case')} with a class and every "
                f"marker{others}."
            )
            if study.data.has_unverified:
                text += " Their models hold all markers, which those of the ranking may not."
            if len(pairs) > 1:
                text += (
                    f" The test that all markers have the same {study.measure} gives "
                    f"{p_is(found.pvalue)}. After Holm's adjustment, {n_differing} of the "
                    f"{len(pairs):,} pairs differ at the 5% level."
                )
            yield Text(text)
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
        yield self._cautions()

    def exports(self) -> Iterator[Block]:
        """Return all pairs."""
        yield Table(name="comparisons", records=self._pairs)

    def methods(self) -> Iterator[str]:
        """Describe the test."""
        if self._found:
            adjusted = ", and have Holm's adjustment over all pairs" if len(self._pairs) > 1 else ""
            how = "by combining their own intervals at the correlation of their estimates"
            if self._study.is_standard:
                how = f"by Wald's test on the covariance of their estimates {cite('delong1988')}"
                adjusted += f" {cite('holm1979')}" if adjusted else ""
            yield (
                f"Markers were compared on the cases complete for all, {how}; the p-values invert "
                f"the differences' intervals{adjusted}."
            )
            if self._study.data.has_unverified:
                yield "For the comparisons, both models of the correction held all markers."
        if self._shows_delong:
            yield "DeLong's test is given beside them."

    def verdicts(self) -> Iterator[Verdict]:
        """Return the test that all markers are equal, and that of each pair."""
        if len(self._pairs) > 1:
            overall = {method: {"pvalue": found.pvalue} for method, found in self._both.items()}
            yield Verdict("whether all markers are equal", None, overall)
        turned = (self._from_the_better(pairs) for pairs in self._records.values())
        for both in zip(*turned, strict=True):
            first, second, difference = (both[0][key] for key in ("first", "second", "difference"))
            by_method = dict(zip(self._records, both, strict=True))
            yield Verdict(f"{first} against {second}", difference, by_method)

    def add_to(self, record: dict[str, Any]) -> None:
        """Add the overall test and all pairs."""
        found = self._found
        record["comparison"] = found and {
            "n": sum(found.class_counts.values()),
            "pvalue": found.pvalue,
            "pairs": self._pairs,
        }
        record["notes"] += self._study.data.worded(self._notes)

    def _cautions(self) -> Cautions:
        """Leave out what has been said under the ranking."""
        summaries = self._study.summaries
        said = {(name, note.code) for name, each in summaries.items() for note in each.cautions}
        notes = [
            note
            for note in self._notes
            if (note.marker, note.code) not in said and note.code != "complete_case"
            if note not in summaries[self._study.ranked[0]].cautions
        ]
        return Cautions([f"In the comparisons: {text}" for text in self._study.data.worded(notes)])

    def _from_the_better(self, pairs: list[dict[str, Any]]) -> list[dict[str, Any]]:
        rank, turned = {name: j for j, name in enumerate(self._study.ranked)}, []
        for pair in pairs:
            flipped = {"first": pair["second"], "second": pair["first"]}
            flipped |= {
                "difference": -pair["difference"],
                "low": -pair["high"],
                "high": -pair["low"],
            }
            turned.append(pair if rank[pair["first"]] < rank[pair["second"]] else pair | flipped)
        return sorted(turned, key=lambda pair: (rank[pair["first"]], rank[pair["second"]]))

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
