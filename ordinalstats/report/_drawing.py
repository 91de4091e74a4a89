"""Pictures as files, drawn without pyplot and whatever the user's own style."""

import io
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from ordinalstats._inputs import as_finite, check_choice, check_integer
from ordinalstats.errors import InputError, OrdinalStatsWarning
from ordinalstats.plot._api import make_room, tidy
from ordinalstats.report._blocks import Panel

FORMATS = ("svg", "pdf", "png")
_MM_AN_INCH, _GUTTER = 25.4, 5
_NOT_IN_XML = bytes(set(range(32)) - set(b"\t\n\r"))
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_MARGINS = {"left": 0.14, "right": 0.98, "bottom": 0.12, "top": 0.96, "wspace": 0.1, "hspace": 0.1}
_STYLE: dict[str, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.linewidth": 1.2,
    # About where the layout will put the axes, since labels are wrapped before it runs.
    **{f"figure.subplot.{side}": at for side, at in _MARGINS.items()},
    "svg.hashsalt": "ordinalstats",
    "svg.fonttype": "none",  # These two keep the text editable.
    "pdf.fonttype": 42,
}


@dataclass(frozen=True)
class FigureOptions:
    """The format, the dots to an inch, and the width of a journal's column in millimetres."""

    figure_format: str = "svg"
    dpi: int = 300
    column_width: float = 85

    def __post_init__(self) -> None:
        check_choice("figure_format", self.figure_format, FORMATS)
        if check_integer("dpi", self.dpi, 50) > 1200:
            raise InputError(f"dpi can be at most 1200, not {self.dpi}.")
        if not 60 <= as_finite("column_width", self.column_width) <= 200:
            raise InputError(f"column_width must be 60 to 200 mm, not {self.column_width}.")


def render(panels: Sequence[Panel], options: FigureOptions, *, is_for_page: bool = False) -> bytes:
    """Return one panel, or a lettered composite of several, the same on every run."""
    buffer, kind = io.BytesIO(), options.figure_format
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        # The plots give a warning of their own for missing glyphs, which says what to install.
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not", UserWarning)
        figure = compose(panels, options.column_width, forest_columns=1.4 if is_for_page else 2)
        dpi = min(options.dpi, 60_000 / figure.get_figheight())  # The most that Agg can hold.
        figure.savefig(buffer, format=kind, dpi=dpi, metadata=_UNDATED.get(kind))
    return buffer.getvalue().translate(None, _NOT_IN_XML if kind == "svg" else b"")


def compose(panels: Sequence[Panel], column_width: float, forest_columns: float = 2) -> Figure:
    """Draw the panels two abreast. One is a column wide; a composite or a forest plot, two."""
    lines, n_columns = panels[0].lines, min(len(panels), 2)
    n_rows, spanned = -(-len(panels) // n_columns), forest_columns if lines else n_columns
    across = (spanned * column_width + (spanned - 1) * _GUTTER) / _MM_AN_INCH
    up = 0.7 + 0.19 * lines if lines else n_rows * 0.95 * column_width / _MM_AN_INCH
    figure = Figure(figsize=(across, up), layout="constrained")
    FigureCanvasAgg(figure)
    grid, drawn = figure.add_gridspec(n_rows, n_columns), []
    for j, panel in enumerate(panels):
        drawn.append(figure.add_subplot(grid[j], projection="3d" if panel.is_3d else None))
        panel.draw(ax=drawn[-1])
        tidy(drawn[-1])
        if len(panels) > 1:
            drawn[-1].set_title(letter(j), loc="left", x=-0.12, size=11, weight="bold")
    make_room([drawn[j : j + n_columns] for j in range(0, len(drawn), n_columns)])
    return figure


def untitled(draw: Callable[..., Axes], *arguments: Any, **options: Any) -> None:
    """Draw a plot whose title and cautions the page has in its own words."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", OrdinalStatsWarning)
        draw(*arguments, **options).set_title("")


def letter(position: int) -> str:
    """Name a panel."""
    return ascii_uppercase[position]
