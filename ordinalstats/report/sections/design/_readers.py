"""Tests that several readers read, averaged over the readers."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from ordinalstats import _display, plot
from ordinalstats._display import counted, measure_name, percent
from ordinalstats._notes import Note
from ordinalstats.analyses._api import reader_study
from ordinalstats.estimates._api import Estimate, positive_classes
from ordinalstats.plot._api import literal
from ordinalstats.report._attempt import noting
from ordinalstats.report._blocks import (
    MOST_BOUNDARIES,
    Block,
    Cautions,
    Fold,
    Panel,
    Picture,
    Table,
    Text,
    boundaries_not_drawn,
    on_reading,
)
from ordinalstats.report._choices import Choices
from ordinalstats.report._citations import cite
from ordinalstats.report._data import StudyData
from ordinalstats.report._drawing import untitled
from ordinalstats.report._inference import interval_of, pairs_of, standing, tested
from ordinalstats.report._section import Section
from ordinalstats.report._words import (
    cases_in_words,
    estimate_of,
    highest,
    in_full,
    meaning_of_vus,
    p_is,
    pvalue,
)
from ordinalstats.report.sections._pairs import against_the_best, from_the_better

_MOST_READERS_DRAWN = 40


class Readers(Section):
    """Each test's mean over readers, the tests' differences, and each reader's own value."""

    key, title = "readers", "Tests and readers"

    def __init__(self, data: StudyData, choices: Choices) -> None:
        (self._rating,) = data.markers
        self._data, self._choices, self._level = data, choices, percent(choices.confidence_level)
        notes: list[Note] = []
        options = {"fixed_readers": choices.fixed_readers, **data.readings}
        options["confidence_level"] = choices.confidence_level
        with data.wording_refusals():
            job = partial(reader_study, **data.arguments(self._rating), **options)
            self.found = found = noting(job, notes)
        self.comparison = found._by_pair or found._comparison
        kept = [note for note in notes if note.code != "unequal_pairs"]  # Its advice is followed.
        self.notes = [
            text for x in kept for text in data.worded([x], None if x.marker else self._rating)
        ]
        self._measure = measure_name(found.order)
        self.rows = [{"test": test, **self._figures(x)} for test, x in found.estimates.items()]
        self.ranked = sorted(found.estimates, key=lambda test: -found.estimates[test].estimate)
        self._own = [
            {"reader": reader, "test": test, **self._figures(each)}
            for (reader, test), each in found._answers.items()
        ]
        self._readers = list(dict.fromkeys(row["reader"] for row in self._own))
        self._pairs = pairs_of(self.comparison) if self.comparison else []

    def name(self, test: Hashable) -> str:
        """Name a test for a sentence, in which a bare code would pass for a figure."""
        column = self._data.design_names.get("test")
        return self._rating if column is None else f"{column} {test}"

    def printed(self) -> str:
        """Return the means and their differences as plain tables."""
        means = [[self.name(x["test"]), str(estimate_of(x, "vus"))] for x in self.rows]
        tables = [[["Test", f"{self._measure} ({self._level} CI)"], *means]]
        if self._pairs:
            table = self._differences()
            tables.append([list(map(str, row)) for row in (table.header, *table.cells)])
        return "\n\n".join(map(_display.columns, tables))

    def answer(self) -> Iterator[Block]:
        """Give the best test's mean, and say from which of the others it differs."""
        found, best = self.found, self.ranked[0]
        mean = found.estimates[best]
        figures = tested(mean, found.confidence_level, self._choices.intervals)
        value = in_full(estimate_of({**figures, "estimate": mean.estimate}), found.confidence_level)
        has, own = highest(self._measure, len(self.ranked), "tests"), figures["pvalue"]
        # The best of several tests is a choice, which Bonferroni's factor pays for.
        against = standing(mean, own and min(own * len(self.ranked), 1))
        yield Text(
            f"{meaning_of_vus(found.order)} This test {against}.",
            lead=f"Averaged over readers, {self.name(best)} has {has} {value}.",
        )
        scope = "these readers alone" if found.fixed_readers else "other readers like these too"
        yield Text(
            f"This is from {counted(len(self._readers), 'reader')} and "
            f"{cases_in_words(replace(found._cases, n_dropped=0))}. The intervals hold for {scope}."
        )
        if self._pairs:
            pairs = [self._named(x) for x in from_the_better(self._pairs, self.ranked)]
            yield against_the_best(pairs, self.name(best))
        yield Cautions(self.notes)

    def page(self) -> Iterator[Block]:
        """Return the means, their differences, the figures, and each reader's values."""
        heading = f"{self._measure} ({self._level} CI)"
        columns: dict[str, Any] = {
            "Test": [self.name(row["test"]) for row in self.rows],
            heading: [estimate_of(row, "vus") for row in self.rows],
            "Readers": [sum(x["test"] == row["test"] for x in self._own) for row in self.rows],
        }
        yield Table.of_columns("tests", self.rows, "Each test's mean over its readers.", columns)
        if self._pairs:
            yield self._differences()
        yield from self._pictures()
        by_cell = {(row["reader"], row["test"]): estimate_of(row, "vus") for row in self._own}
        tests = list(self.found.estimates)
        table = Table(
            name="readers",
            records=self._own,
            caption=f"The {heading} of each reader. An interval holds for that reader alone.",
            header=["Reader", *map(self.name, tests)],
            cells=[[x, *(by_cell.get((x, test), "") for test in tests)] for x in self._readers],
        )
        yield Fold("Each reader", [table], is_open=True)
        yield Table(name="variance_components", records=[self._components()])
        yield from on_reading(self._data.reading)

    def methods(self) -> Iterator[str]:
        """Describe the analysis."""
        how = (
            "the cases and the readers as random, with Hillis's degrees of freedom "
            f"{cite('hillis2007')}"
        )
        if self.found.fixed_readers:
            how = "the cases as random and the readers as fixed"
        yield (
            f"Each reader's {self._measure} was estimated under each test, and averaged over "
            f"readers. The analysis of variance {cite('obuchowski1995')} took {how}. The "
            "covariances over cases come from placement values."
        )
        if self._choices.intervals == "auto":
            yield (
                "The means and the single readers have the default intervals of ordinalstats, "
                "which allow for skew and for cases that the sample may have missed."
            )
        else:
            yield "The means have symmetric intervals, and the single readers have logit limits."
        if self.found._by_pair:
            yield (
                "The pairs of tests differed in variance, so each pair has its own, and none is "
                "pooled."
            )
        if self._pairs:
            adjusted = ", with Holm's adjustment over all pairs" * (len(self._pairs) > 1)
            yield f"Differences have symmetric intervals and two-sided tests{adjusted}."
        yield from self._data.design_sentences("gave")

    def add_to(self, record: dict[str, Any]) -> None:
        """Add the tests, their comparison, and the readers."""
        found = self.found
        record |= {"class_counts": found.class_counts, "n_dropped": found.n_dropped}
        record |= {"fixed_readers": found.fixed_readers, "tests": self.rows, "readers": self._own}
        record["comparison"] = self.comparison and {
            "pvalue": self.comparison.pvalue,
            "pairs": self._pairs,
        }
        record["variance_components"] = self._components()
        record["notes"] = [*self._data.reading, *self.notes]

    def _figures(self, found: Estimate) -> dict[str, Any]:
        limits = interval_of(found, self._choices.confidence_level, self._choices.intervals)
        return {"vus": found.estimate, **limits}

    def _components(self) -> dict[Any, float]:
        return self.found.variance_components.to_dict()

    def _named(self, pair: Mapping[str, Any]) -> dict[str, Any]:
        return {**pair, **{side: self.name(pair[side]) for side in ("first", "second")}}

    def _differences(self) -> Table:
        pairs = [self._named(pair) for pair in from_the_better(self._pairs, self.ranked)]
        columns = {
            "Test": [pair["first"] for pair in pairs],
            "Against": [pair["second"] for pair in pairs],
            f"Difference ({self._level} CI)": [estimate_of(pair, "difference") for pair in pairs],
            "p": [pvalue(pair["pvalue"]) for pair in pairs],
        }
        caption = f"The difference in the mean {self._measure}."
        if self.comparison and len(pairs) > 1:
            columns["Adjusted p"] = [pvalue(pair["adjusted_pvalue"]) for pair in pairs]
            caption += f" The test that all are equal gives {p_is(self.comparison.pvalue)}."
        return Table.of_columns("comparisons", self._pairs, caption, columns)

    def _pictures(self) -> Iterator[Block]:
        found = self.found
        if len(self._readers) <= _MOST_READERS_DRAWN:
            caption = (
                f"The {self._measure} of each reader and the mean over readers, with {self._level} "
                "confidence intervals."
            )
            draw = partial(self._draw, plot.readers, intervals=self._choices.intervals)
            lines = (len(self._readers) + 2) * (1 + len(self.ranked) // 2)
            yield Picture("readers", [Panel(draw, caption, lines=lines)])
        panels = [
            Panel(
                partial(self._draw, plot.roc_curves, boundary=k),
                "ROC curves averaged over readers, with class "
                f"{positive_classes(found.order, k)} as positive.",
            )
            for k in found.order[1 : 1 + MOST_BOUNDARIES]
        ]
        yield from boundaries_not_drawn(found.order)
        yield Picture("roc-curves", panels)

    def _draw(self, draw: Callable[..., Any], ax: Any, **options: Any) -> None:
        untitled(draw, self.found, ax=ax, **options)
        if legend := ax.get_legend():
            legend.set_title(literal(self._data.design_names.get("test", "")), {"size": "small"})
