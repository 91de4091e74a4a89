"""Whether a marker does as well in every group."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ordinalstats._display import counted, is_significant
from ordinalstats._notes import Note, records
from ordinalstats.estimates._api import Intervals
from ordinalstats.report._attempt import attempt
from ordinalstats.report._blocks import Block, Fold, Picture, Table, Text
from ordinalstats.report._citations import cite
from ordinalstats.report._inference import Verdict, by_both, holm
from ordinalstats.report._section import Section
from ordinalstats.report._study import Study
from ordinalstats.report._words import estimate_of, listed, p_is, with_intervals
from ordinalstats.report.sections._forest import forest

_MOST_NAMED = 3
_POOLED = "Pooled within groups"


class _Grouping:
    """One marker's VUS in each group of one column."""

    def __init__(self, study: Study, name: str, by: str) -> None:
        self.name, self.by = name, by
        self.notes: list[Note] = []
        self.rows: list[dict[str, Any]] = []
        self.pvalue: float | None = None
        self.tests: dict[Intervals, dict[str, float]] = {}
        self.n_without_group = 0
        attempt("The subgroups are", partial(self._tabulate, study), self.notes)

    def _tabulate(self, study: Study) -> None:
        whole, level = study.summaries[self.name].result, study.choices.confidence_level
        found = whole.by(study.data.groups[self.by], nan_policy="omit", confidence_level=level)
        self.notes += [note for note in records(found.notes) if note not in self.notes]
        self.n_without_group = found.n_dropped - whole.n_dropped
        self.tests = {k: {"pvalue": x.pvalue} for k, x in by_both(found.comparison).items()}
        self.pvalue = self.tests[study.choices.intervals]["pvalue"]
        sizes = [x._source.sample.cases.size for x in found.estimates.values()]
        parts = [*found.estimates.items(), (_POOLED, found.pooled)]
        for (group, each), size in zip(parts, [*sizes, sum(sizes)], strict=True):
            row = {"group": group, "estimate": each.estimate, "low": None, "high": None, "n": size}
            self.rows.append(row | study.interval_of(each))

    @property
    def differs(self) -> bool:
        """Tell whether its own test finds heterogeneity."""
        return self.pvalue is not None and is_significant(self.pvalue)

    def verdict(self, measure: str) -> str:
        """Say what the test of heterogeneity found."""
        if self.pvalue is None:
            return f"The groups of {self.by} could not be compared for {self.name}."
        differs = "differs" if self.differs else "is not shown to differ"
        return f"The {measure} of {self.name} {differs} by {self.by} ({p_is(self.pvalue)})."

    def figures(self) -> str:
        """Give the groups' values, or the extreme ones of many, and count the cases in none."""
        rows = self.rows[:-1]
        ends = (f(rows, key=lambda row: row["estimate"]) for f in (min, max))
        each = [
            f"{estimate_of(row)} for {row['group']}"
            for row in (ends if len(rows) > _MOST_NAMED else rows)
        ]
        text = f"It is {listed(each)}." if rows else ""
        if len(rows) > _MOST_NAMED:
            text = f"Over {len(rows)} groups it runs from {' to '.join(each)}."
        return f"{text} {self.left_out()}".strip()

    def left_out(self) -> str:
        """Count the cases that have no group."""
        cases = counted(self.n_without_group, "case", "are")
        return f"{cases} left out here, for want of {self.by}." * bool(self.n_without_group)


class Subgroups(Section):
    """The best few markers, by each column of groups."""

    key, title = "subgroups", "Subgroups"

    def __init__(self, study: Study) -> None:
        self._study = study
        self._found = [
            _Grouping(study, name, by)
            for name in study.progress(study.best_few, "Subgroups")
            for by in study.data.groups
        ]

    def answer(self) -> Iterator[Block]:
        """Give the best marker's tests, and any other's that holds when all are allowed for."""
        study = self._study
        for each in self._in_opening():
            yield Text(each.figures(), lead=each.verdict(study.measure))
            yield study.further_cautions({each.name: study.unsaid(each.notes)})

    def page(self) -> Iterator[Block]:
        """Return a fold for each marker and column of groups, with its verdict as the title."""
        study = self._study
        for j, each in enumerate(self._found):
            blocks: list[Block] = []
            if each.rows:
                shared = {**study.identify(each.name), "by": each.by}
                tested = {"heterogeneity_pvalue": each.pvalue}
                caption = f"The {study.measure} of {each.name} by {each.by}"
                caption += with_intervals(each.rows, study.level)
                panel = forest(each.rows, "group", "estimate", caption, study.order)
                table = Table(
                    name="subgroups",
                    records=[{**shared, **row, **tested} for row in each.rows],
                    caption="The pooled value sets each case against others of its own group "
                    "alone. The p-value tests the groups' differences, which the overlap of their "
                    f"own intervals does not. {each.left_out()}".strip(),
                    header=[each.by, f"{study.measure} ({study.level} CI)", "Cases"],
                    cells=[
                        [str(row["group"]), estimate_of(row), f"{row['n']:,}"] for row in each.rows
                    ],
                )
                name = f"{study.file_name(each.name)}-subgroups-{1 + j % len(study.data.groups)}"
                blocks += [table, Picture(name, [panel])]
            blocks.append(study.cautions(each.notes, each.name))
            yield Fold(each.verdict(study.measure), blocks, is_open=each.differs or not j)

    def methods(self) -> Iterator[str]:
        """Describe the estimates and the test."""
        if columns := list(dict.fromkeys(each.by for each in self._found if each.rows)):
            yield (
                f"The {self._study.measure} was also estimated within the groups of "
                f"{listed(columns)}, and pooled with weights in proportion to their sizes."
            )
            if self._study.data.has_unverified:
                yield "The models of the correction were fitted anew within each group."
        if any(each.pvalue is not None for each in self._found):
            if self._study.is_standard:
                yield (
                    "Heterogeneity was tested by Wald's statistic, which for independent groups is "
                    f"Cochran's Q {cite('cochran1954')}."
                )
            yield "The tests of heterogeneity are not adjusted for their number."

    def verdicts(self) -> Iterator[Verdict]:
        """Return the tests of heterogeneity."""
        said = self._in_opening()
        for each in self._found:
            if each.tests:
                question, is_said = f"whether {each.name} differs by {each.by}", each in said
                yield Verdict(question, None, each.tests, is_in_opening=is_said)

    def add_to(self, record: dict[str, Any]) -> None:
        """Add each marker's subgroups to its record."""
        markers = {marker["name"]: marker for marker in record["markers"]}
        for each in self._found:
            found = {
                "by": each.by,
                "groups": each.rows[:-1],
                "pooled": each.rows[-1] if each.rows else None,
            }
            notes = self._study.cautions(each.notes, each.name).texts
            markers[each.name].setdefault("subgroups", []).append(
                {
                    **found,
                    "pvalue": each.pvalue,
                    "n_without_group": each.n_without_group,
                    "notes": notes,
                }
            )

    def _in_opening(self) -> list[_Grouping]:
        adjusted = holm({each: each.pvalue for each in self._found})
        return [
            each
            for each in self._found
            if each.name == self._study.ranked[0] or is_significant(adjusted.get(each, 1))
        ]
