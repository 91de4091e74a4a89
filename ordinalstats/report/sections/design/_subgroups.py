"""Whether a marker does as well in every group."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ordinalstats._display import is_significant
from ordinalstats._notes import Note, records
from ordinalstats.analyses._api import subgroups
from ordinalstats.estimates._api import Intervals
from ordinalstats.report._attempt import attempt
from ordinalstats.report._blocks import Block, Fold, Picture, Table, Text
from ordinalstats.report._citations import cite
from ordinalstats.report._inference import Verdict, by_both
from ordinalstats.report._section import Section
from ordinalstats.report._study import Study
from ordinalstats.report._words import estimate_of, listed, p_is
from ordinalstats.report.sections._forest import forest

_POOLED = "Pooled within groups"


class _Grouping:
    """One marker's VUS in each group of one column."""

    def __init__(self, study: Study, name: str, by: str) -> None:
        self.name, self.by = name, by
        self.notes: list[Note] = []
        self.rows: list[dict[str, Any]] = []
        self.pvalue: float | None = None
        self.tests: dict[Intervals, dict[str, float]] = {}
        attempt("The subgroups are", partial(self._tabulate, study), self.notes)

    def _tabulate(self, study: Study) -> None:
        groups, level = study.data.groups[self.by], study.choices.confidence_level
        found = subgroups(**study.data.arguments(self.name), by=groups, confidence_level=level)
        self.notes += [note for note in records(found.notes) if note not in self.notes]
        self.tests = {k: {"pvalue": x.pvalue} for k, x in by_both(found.comparison).items()}
        self.pvalue = self.tests[study.choices.intervals]["pvalue"]
        for group, each in [*found.estimates.items(), (_POOLED, found.pooled)]:
            row = {"group": group, "estimate": each.estimate, "low": None, "high": None}
            self.rows.append(row | {"n": sum(each.class_counts.values())} | study.interval_of(each))

    def verdict(self, measure: str) -> str:
        """Say what the test of heterogeneity found."""
        if self.pvalue is None:
            return f"The groups of {self.by} could not be compared for {self.name}."
        differs = "differs" if is_significant(self.pvalue) else "is not shown to differ"
        return (
            f"The {measure} of {self.name} {differs} between the groups of {self.by} "
            f"({p_is(self.pvalue)})."
        )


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
        """Give the best marker's tests."""
        study = self._study
        for each in self._found[: len(study.data.groups)]:
            figures = listed(f"{estimate_of(row)} in {row['group']}" for row in each.rows[:-1])
            yield Text((f"It is {figures}." if figures else ""), lead=each.verdict(study.measure))
            yield study.further_cautions({each.name: each.notes})

    def page(self) -> Iterator[Block]:
        """Return a table and a forest plot for each marker and column of groups."""
        study = self._study
        for j, each in enumerate(self._found):
            blocks: list[Block] = [Text(each.verdict(study.measure))]
            if each.rows:
                shared = {**study.identify(each.name), "by": each.by}
                caption = (
                    f"The {study.measure} of {each.name} by {each.by}, with {study.level} "
                    "confidence intervals."
                )
                panel = forest(each.rows, "group", "estimate", caption, study.order)
                table = Table(
                    name="subgroups",
                    records=[
                        {**shared, **row, "heterogeneity_pvalue": each.pvalue} for row in each.rows
                    ],
                    caption="The pooled value sets each case against others of its own group "
                    "alone. The p-value tests the groups' differences, which the overlap of their "
                    "own intervals does not.",
                    header=[each.by, f"{study.measure} ({study.level} CI)", "Cases"],
                    cells=[
                        [str(row["group"]), estimate_of(row), f"{row['n']:,}"] for row in each.rows
                    ],
                )
                place = 1 + j % len(study.data.groups)
                blocks += [
                    table,
                    Picture(f"{study.file_name(each.name)}-subgroups-{place}", [panel]),
                ]
            blocks.append(study.cautions(each.notes, each.name))
            yield Fold(f"{each.name} by {each.by}", blocks, is_open=not j)

    def methods(self) -> Iterator[str]:
        """Describe the estimates and the test."""
        if columns := list(dict.fromkeys(each.by for each in self._found if each.rows)):
            yield (
                f"The {self._study.measure} was also estimated within the groups of "
                f"{listed(columns)}, and pooled with weights in proportion to their sizes."
            )
        if any(each.pvalue is not None for each in self._found):
            if self._study.is_standard:
                yield (
                    "Heterogeneity was tested by Wald's statistic, which for independent groups is "
                    f"Cochran's Q {cite('cochran1954')}."
                )
            yield "The tests of heterogeneity are not adjusted for their number."

    def verdicts(self) -> Iterator[Verdict]:
        """Return the tests of heterogeneity."""
        for each in self._found:
            if each.tests:
                yield Verdict(f"whether {each.name} differs by {each.by}", None, each.tests)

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
                {**found, "pvalue": each.pvalue, "notes": notes}
            )
