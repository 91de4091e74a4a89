"""What a section puts on the page. Its tables and pictures are also its exports."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeAlias

MOST_BOUNDARIES = 6  # That get figures.
_MOST_COLUMNS = 6  # Beside the first. More would run off the paper.


class Cell(NamedTuple):
    """A table's cell that is more than text: with an interval, or with a link."""

    text: str
    aside: str = ""
    link: str = ""

    def __str__(self) -> str:
        return f"{self.text} ({self.aside})" if self.aside else self.text


@dataclass(frozen=True)
class Text:
    """A paragraph, perhaps with opening words in bold."""

    text: str
    lead: str = ""


@dataclass(frozen=True)
class Cautions:
    """Notes, set off from the text."""

    texts: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class Table:
    """Rounded cells for the page, and whole records for a CSV file.

    Tables of one name share a file. One without cells is for the export alone, and one without
    records for the page alone.
    """

    name: str = ""
    records: Sequence[Mapping[str, Any]] = ()
    caption: str = ""
    header: Sequence[str] = ()
    cells: Sequence[Sequence[object]] = ()  # Each a Cell, or else written as text.

    @classmethod
    def of_columns(
        cls, name: str, records: Sequence[Any], caption: str, columns: Mapping[str, Iterable[Any]]
    ) -> Self:
        """Make a table from each column's cells, by its heading."""
        cells = list(zip(*columns.values(), strict=True))
        return cls(name=name, records=records, caption=caption, header=list(columns), cells=cells)

    def slices(self) -> Iterator[tuple[list[str], list[list[Cell]]]]:
        """Split a wide table into several that fit the paper, each with the first column."""
        rows = [[c if isinstance(c, Cell) else Cell(str(c)) for c in row] for row in self.cells]
        for j in range(1, len(self.header) if rows else 0, _MOST_COLUMNS):
            kept = [0, *range(j, min(j + _MOST_COLUMNS, len(self.header)))]
            yield [self.header[k] for k in kept], [[row[k] for k in kept] for row in rows]


@dataclass(frozen=True)
class Panel:
    """One plot. ``draw`` is called with its axes as ``ax``."""

    draw: Callable[..., Any]
    caption: str
    is_3d: bool = False
    lines: int = 0  # For a forest plot, which is wider, and as tall as its lines of names need.


@dataclass(frozen=True)
class Picture:
    """Panels that belong together, and are exported both alone and as one lettered figure."""

    name: str
    panels: Sequence[Panel]
    exports_panels: bool = True


@dataclass(frozen=True)
class Rotatable:
    """A surface that can be turned, if the page is to be interactive."""

    surface: Any
    region: Any
    caption: str


@dataclass(frozen=True)
class Fold:
    """Details that are folded on screen and open in print."""

    title: str
    blocks: Sequence["Block"]
    anchor: str = ""
    is_open: bool = False


Block: TypeAlias = Text | Cautions | Table | Picture | Rotatable | Fold


def of_kind(kind: type[Any], blocks: Iterable[Block]) -> Iterator[Any]:
    """Yield the blocks of one kind, including those inside folds."""
    for block in blocks:
        if isinstance(block, Fold):
            yield from of_kind(kind, block.blocks)
        elif isinstance(block, kind):
            yield block


def boundaries_not_drawn(order: Sequence[object]) -> Iterator[Block]:
    """Say so if the classes have more boundaries than get figures."""
    if len(order) - 1 > MOST_BOUNDARIES:
        yield Text(f"The lowest {MOST_BOUNDARIES} of the {len(order) - 1} boundaries are drawn.")


def on_reading(notes: Sequence[str], *, is_open: bool = False) -> Iterator[Block]:
    """Say what was decided in reading the file, if anything was."""
    if notes:
        yield Fold("How the file was read", [Cautions(notes)], is_open=is_open)
