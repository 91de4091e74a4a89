"""What the results of a transfer record."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

from ordinalstats import _display
from ordinalstats._typing import Direction


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class TransferResult:
    """The classes, lowest first; their sizes, or None for a model; and the cases dropped."""

    order: tuple[Hashable, ...]
    direction: Direction
    class_counts: Mapping[Hashable, int] | None
    n_dropped: int

    def _report(self, title: str, fields: Mapping[str, object]) -> str:
        counts = self.class_counts
        classes = _display.counted_chain(counts) if counts else _display.chain(self.order)
        dropped = {"cases dropped": self.n_dropped} if self.n_dropped else {}
        return _display.report(
            title, {"classes": classes, "direction": self.direction, **fields, **dropped}
        )
