"""The conclusions on which the default and the standard method disagree."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ordinalstats._display import percent
from ordinalstats.estimates._api import Intervals
from ordinalstats.report._blocks import Block, Cautions, Cell, Table
from ordinalstats.report._inference import BOTH, Verdict
from ordinalstats.report._section import Section
from ordinalstats.report._words import estimate, listed, pvalue

_MOST_SHOWN = 20
_NAMES = {"auto": "default", "standard": "standard"}
_KEYS = ("low", "high", "pvalue", "adjusted_pvalue", "interval_method")


class Disagreements(Section):
    """Each such question with both methods' figures. A page without any has no such section."""

    key, title = "disagreements", "Where the default and the standard method disagree"

    def __init__(self, verdicts: Sequence[Verdict], level: float, intervals: Intervals) -> None:
        self._verdicts, self._level, self._intervals = verdicts, percent(level), intervals
        self._reasons = " ".join(dict.fromkeys(verdict.reason for verdict in verdicts))

    def answer(self) -> Iterator[Block]:
        """Name the questions on which the opening would read otherwise."""
        other = "standard" if self._intervals == "auto" else "default"
        if said := [x.question for x in self._verdicts if x.is_in_opening and x.changes_conclusion]:
            finding = f"The {other} method reaches another conclusion on {listed(said, most=2)}"
            yield Cautions([f"{finding}: see Disagreements."])

    def page(self) -> Iterator[Block]:
        """Return the two methods side by side."""
        shown = self._verdicts[:_MOST_SHOWN]
        columns: dict[str, list[Any]] = {"Question": [verdict.question for verdict in shown]}
        for method in BOTH:
            name, figures = _NAMES[method], [verdict.by_method[method] for verdict in shown]
            columns[f"{name.capitalize()} ({self._level} CI)"] = [
                "" if verdict.estimate is None else estimate(verdict.estimate, x["low"], x["high"])
                for verdict, x in zip(shown, figures, strict=True)
            ]
            columns[f"{name.capitalize()} p"] = list(map(_pvalues, figures))
        caption = f"The rest of the page uses the {_NAMES[self._intervals]} method. {self._reasons}"
        if len(shown) < len(self._verdicts):
            caption += f" These are {len(shown)} of {len(self._verdicts):,}; the export has all."
        yield Table.of_columns("disagreements", self._records(), caption, columns)

    def methods(self) -> Iterator[str]:
        """Say what the other method is."""
        other = (
            "the standard methods (Wald's, on the logit scale for a measure of ranking)"
            if self._intervals == "auto"
            else "the default methods of ordinalstats"
        )
        yield f"Where they decide a test otherwise, the results of {other} are given too."

    def add_to(self, record: dict[str, Any]) -> None:
        """Add every such question."""
        record["disagreements"] = self._records()

    def _records(self) -> list[dict[str, Any]]:
        return [
            {"question": verdict.question, "estimate": verdict.estimate}
            | {f"{_NAMES[m]}_{key}": verdict.by_method[m].get(key) for m in BOTH for key in _KEYS}
            | {"reason": verdict.reason}
            for verdict in self._verdicts
        ]


def _pvalues(figures: Mapping[str, Any]) -> Cell:
    own, adjusted = figures["pvalue"], figures.get("adjusted_pvalue")
    return Cell(pvalue(own), "" if adjusted in (None, own) else f"adjusted {pvalue(adjusted)}")
