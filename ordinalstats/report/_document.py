"""Sections put together as a page, as JSON, and as a folder of files."""

import platform
import warnings
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Any

import jinja2

from ordinalstats import _display
from ordinalstats.errors import FontWarning
from ordinalstats.estimates._api import Intervals
from ordinalstats.report import _rotatable
from ordinalstats.report._blocks import Block, Cautions, Panel, Picture, Table, of_kind
from ordinalstats.report._citations import works_cited
from ordinalstats.report._drawing import FigureOptions, letter, render
from ordinalstats.report._formats import as_csv, as_json
from ordinalstats.report._section import Progress, Section, silently
from ordinalstats.report._words import in_prose, isolated

_ON_THE_PAGE = FigureOptions(dpi=160)


@dataclass(frozen=True, kw_only=True, eq=False)
class Document:
    """The sections, with what all of them share."""

    title: str
    sections: Sequence[Section]
    order: tuple[Any, ...]
    confidence_level: float
    intervals: Intervals
    command: str
    seed: int | None = None  # None if nothing was drawn at random.
    progress: Progress = silently

    @property
    def methods(self) -> list[str]:
        """Return paragraphs that a paper can adapt: one a section, and then the works cited."""
        said: list[str] = []
        paragraphs = []
        for section in self.sections:
            own = [sentence for sentence in section.methods() if sentence not in said]
            said += own
            paragraphs += [" ".join(own)] if own else []
        seed = [] if self.seed is None else [f"The seed was {self.seed}."]
        software = ", ".join(f"{name} {number}" for name, number in _versions().items())
        closing = " ".join([*seed, f"Software: {software}."])
        return [*paragraphs, closing, *works_cited(" ".join(paragraphs))]

    def to_json(self) -> str:
        """Return every section's keys."""
        record: dict[str, Any] = {"order": list(self.order)}
        record |= {"confidence_level": self.confidence_level, "intervals": self.intervals}
        record["disagreements"] = []  # Unless their section follows.
        for section in self.sections:
            section.add_to(record)
        closing = {"seed": self.seed, "command": self.command, "versions": _versions()}
        return as_json({**record, "methods": " ".join(self.methods), **closing})

    def to_html(self, *, interactive: bool = False) -> str:
        """Return one page that needs no other file."""
        plotly = _rotatable.library(self.order) if interactive else None
        pages = [(section, list(section.page())) for section in self.sections]
        pictures = of_kind(Picture, (block for _, blocks in pages for block in blocks))
        panels = [panel for picture in pictures for panel in picture.panels]
        images = {id(panel): _image(panel) for panel in self.progress(panels, "Drawing")}
        templates = jinja2.Environment(
            loader=jinja2.PackageLoader("ordinalstats.report"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        templates.filters |= {
            "kind": lambda block: type(block).__name__,
            "image": lambda panel: images[id(panel)],
            "in_prose": in_prose,
            "isolated": isolated,
            "as_plotly": _rotatable.as_plotly,
        }
        templates.globals["plotly"] = plotly
        return templates.get_template("page.html").render(
            document=self, answer=self._answer(), pages=pages, classes=_display.chain(self.order)
        )

    def exports(self, options: FigureOptions) -> dict[str, bytes]:
        """Return the files of an export, by name."""
        blocks = [block for section in self.sections for block in section.exports()]
        shared = {
            "confidence_level": self.confidence_level,
            "class_order": _display.chain(self.order),
            "intervals": self.intervals,
        }
        rows: dict[str, list[dict[str, Any]]] = {}
        for table in of_kind(Table, blocks):
            rows.setdefault(table.name, []).extend({**row, **shared} for row in table.records)
        files = {f"{name}.csv": as_csv(records) for name, records in rows.items() if records}
        files["results.json"] = self.to_json().encode()
        files["methods.txt"] = ("\n\n".join(self.methods) + "\n").encode()
        figures: dict[str, Sequence[Panel]] = {}
        for picture in of_kind(Picture, blocks):
            figures[picture.name] = picture.panels
            if picture.exports_panels and len(picture.panels) > 1:
                figures |= {
                    f"{picture.name}-{letter(j)}": [p] for j, p in enumerate(picture.panels)
                }
        for name in self.progress(list(figures), "Exporting figures"):
            files[f"{name}.{options.figure_format}"] = render(figures[name], options)
        captions = (f"{name}\n{_caption(panels)}\n" for name, panels in figures.items())
        return {**files, "captions.txt": "\n".join(captions).encode()}

    def _answer(self) -> list[Block]:
        """Gather the opening, with each caution at the first place where it bears."""
        found: list[Block] = []
        said: set[str] = set()
        for block in (block for section in self.sections for block in section.answer()):
            if isinstance(block, Cautions):
                found.append(replace(block, texts=[t for t in block.texts if t not in said]))
                said.update(block.texts)
            else:
                found.append(block)
        return found


def _image(panel: Panel) -> str:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FontWarning)  # The reader's browser draws the text.
        svg = render([panel], _ON_THE_PAGE, is_for_page=True)
    return f"data:image/svg+xml;base64,{b64encode(svg).decode()}"


def _caption(panels: Sequence[Panel]) -> str:
    if len(panels) == 1:
        return panels[0].caption
    return " ".join(f"({letter(j)}) {panel.caption}" for j, panel in enumerate(panels))


def _versions() -> dict[str, str]:
    """Return the versions on which the numbers depend."""
    names = ("numpy", "scipy", "pandas", "statsmodels", "scikit-learn")
    libraries = {name: version(name) for name in names}
    own = {"ordinalstats": version("ordinalstats"), "Python": platform.python_version()}
    return {**own, **libraries}
