"""The markers that could not be analysed."""

from collections.abc import Iterator
from typing import Any

from ordinalstats.report._blocks import Block, Cautions
from ordinalstats.report._data import StudyData
from ordinalstats.report._section import Section
from ordinalstats.report._words import listed


class LeftOut(Section):
    """Each such marker, with the reason and the remedy."""

    key, title = "omitted", "Markers left out"

    def __init__(self, data: StudyData) -> None:
        self._data = data
        self._sentence = f"No result could be given for {listed(data.left_out)}."

    def answer(self) -> Iterator[Block]:
        """Name them."""
        yield Cautions([f'{self._sentence} "{self.title}" says why.'])

    def page(self) -> Iterator[Block]:
        """Give the reasons."""
        yield Cautions(self._data.left_out_notes)

    def methods(self) -> Iterator[str]:
        """Name them."""
        yield self._sentence

    def add_to(self, record: dict[str, Any]) -> None:
        """Add the reasons by marker, and as notes."""
        record["left_out"] = dict(self._data.left_out)
        record["notes"] += self._data.left_out_notes
