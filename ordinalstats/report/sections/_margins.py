"""Whether one marker or test falls short of another by less than a margin."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from itertools import permutations
from typing import Any

from ordinalstats._display import measure_name, percent
from ordinalstats.combining._api import Comparison
from ordinalstats.estimates._api import Intervals, pvalue_from
from ordinalstats.report._attempt import noting
from ordinalstats.report._blocks import Block, Table, Text
from ordinalstats.report._inference import BOTH, Verdict, interval_of
from ordinalstats.report._section import Section
from ordinalstats.report._words import estimate_of, listed, pvalue


class Margins(Section):
    """Tests of non-inferiority, both ways round, since no reference was declared."""

    key, title = "margin", "Non-inferiority"

    def __init__(
        self,
        compared: Mapping[Intervals, Comparison],
        ranked: Sequence[Hashable],
        margin: float,
        intervals: Intervals,
        name: Callable[[Hashable], str] = str,
    ) -> None:
        """``ranked`` has some of the compared names, from the best."""
        self._compared, found = compared, compared[intervals]
        self._found, self._ranked, self._margin, self._name = found, ranked, margin, name
        self._tail, self._measure = (1 - found.confidence_level) / 2, measure_name(found.order)
        self._both = {m: [self._test(*pair, m) for pair in permutations(ranked, 2)] for m in BOTH}
        self._rows = self._both[intervals]

    def answer(self) -> Iterator[Block]:
        """Say which are shown to come within the margin of the best."""
        best, *others = map(self._name, self._ranked)
        shown = {self._names(row) for row in self._rows if row["is_non_inferior"]}
        near = [name for name in others if (name, best) in shown]
        far = [name for name in others if name not in near]
        said = [f"{_are(near)} shown to be non-inferior to {best}."] if near else []
        said += [f"{_are(far)} not shown to be non-inferior to {best}."] if far else []
        if not near and (matched := [name for name in others if (best, name) in shown]):
            said.append(f"{best} is shown to be non-inferior to {listed(matched)}.")
        yield Text(" ".join(said), lead=f"At a margin of {self._margin:g}:")

    def page(self) -> Iterator[Block]:
        """Return a row for each pair, each way round."""
        rows, level = self._rows, percent(self._found.confidence_level)
        columns: dict[str, Any] = {
            "Is": [self._name(row["first"]) for row in rows],
            "Non-inferior to": [self._name(row["second"]) for row in rows],
            "Answer": ["shown" if row["is_non_inferior"] else "not shown" for row in rows],
            f"Difference ({level} CI)": [estimate_of(row, "difference") for row in rows],
            "One-sided p": [pvalue(row["margin_pvalue"]) for row in rows],
        }
        if len(self._found.pairs) > 1:
            columns["Adjusted p"] = [pvalue(row["adjusted_margin_pvalue"]) for row in rows]
        caption = (
            f"One is non-inferior to another if its {self._measure} falls short by less than "
            f"{self._margin:g}. That is shown where the last p-value is at most {self._tail:.3g}. "
            "Two are equivalent if it is shown both ways."
        )
        if len(self._ranked) < len(self._found.estimates):
            caption += f" These are the pairs of the best {len(self._ranked)}."
        yield Table.of_columns("non_inferiority", rows, caption, columns)

    def methods(self) -> Iterator[str]:
        """Describe the tests."""
        adjusted = ", with Bonferroni's adjustment over all pairs" * (len(self._found.pairs) > 1)
        yield (
            f"Non-inferiority at a margin of {self._margin:g} in the {self._measure} was tested "
            f"one-sidedly at the {percent(round(self._tail, 12))} level, by inverting the "
            f"difference's interval{adjusted}."
        )

    def verdicts(self) -> Iterator[Verdict]:
        """Return each one-sided test."""
        for both in zip(*self._both.values(), strict=True):
            by_method = {
                method: row
                | {"pvalue": row["margin_pvalue"], "adjusted_pvalue": row["adjusted_margin_pvalue"]}
                for method, row in zip(BOTH, both, strict=True)
            }
            first, second = self._names(both[0])
            yield Verdict(
                f"whether {first} is non-inferior to {second}",
                both[0]["difference"],
                by_method,
                is_in_opening=self._name(self._ranked[0]) in (first, second),
                level=self._tail,
            )

    def add_to(self, record: dict[str, Any]) -> None:
        """Add the tests."""
        record["non_inferiority"] = self._rows

    def _names(self, row: dict[str, Any]) -> tuple[str, str]:
        return self._name(row["first"]), self._name(row["second"])

    def _test(self, first: Hashable, second: Hashable, intervals: Intervals) -> dict[str, Any]:
        gap = noting(partial(self._compared[intervals].difference, first, second), [])
        own = pvalue_from(gap._fit.limits_by(intervals).deviate(-self._margin), "greater")
        # Of a pair's two hypotheses at most one is true, so a pair counts once.
        adjusted = min(own * len(self._found.pairs), 1.0)
        return {
            "first": first,
            "second": second,
            "margin": self._margin,
            "difference": gap.estimate,
            "margin_pvalue": own,
            "adjusted_margin_pvalue": adjusted,
            "is_non_inferior": bool(adjusted <= self._tail),
            **interval_of(gap, self._found.confidence_level, intervals),
        }


def _are(names: Sequence[Hashable]) -> str:
    return f"{listed(names)} {'are' if names[1:] else 'is'}"
