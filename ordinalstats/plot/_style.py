"""Colours, labels and axes shared by the plots."""

import re
from itertools import cycle, islice
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes

from ordinalstats._display import RIGHT_TO_LEFT
from ordinalstats.errors import InputError

# Okabe and Ito's palette, without its yellow, which is too faint for lines on white.
_PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
_DASHES = ["-", "--", "-.", (0, (1, 1)), (0, (5, 1, 1, 1, 1, 1))]
MARKERS = "os^Dv<>Ph*"
COLORMAP = "viridis"
REFERENCE_LINE: dict[str, Any] = {"color": "0.6", "linewidth": 0.8, "linestyle": ":", "zorder": 1}


def literal(text: object) -> str:
    """Keep users' text from being read as a formula, or from reordering the figures beside it."""
    escaped, mark = str(text).replace("$", r"\$"), "\N{LEFT-TO-RIGHT MARK}"
    return f"{mark}{escaped}{mark}" if re.search(RIGHT_TO_LEFT, escaped) else escaped


def line_styles(count: int, beside: Axes | None = None) -> list[dict[str, Any]]:
    """Return styles that differ in colour and in dashes, so they survive printing in grey.

    They follow those of the lines that the legend of some axes already has.
    """
    legend = beside and beside.get_legend()
    used = len(legend.get_texts()) if legend else 0
    pairs = islice(zip(cycle(_PALETTE), cycle(_DASHES)), used, used + count)
    return [{"color": color, "linestyle": dashes} for color, dashes in pairs]


def ordered_colors(count: int) -> list[Any]:
    """Return colours that get lighter with the class order."""
    return list(mpl.colormaps[COLORMAP](np.linspace(0.1, 0.85, count)))


def get_axes(ax: Axes | None, *, three_d: bool = False) -> Any:
    """Return the given axes if they are of the right kind, or those of a new figure."""
    if ax is None:
        import matplotlib.pyplot as plt

        figure = plt.figure(figsize=(5.6, 4.8), layout="constrained")
        return figure.add_subplot(projection="3d" if three_d else None)
    if not isinstance(ax, Axes) or (ax.name == "3d") != three_d:
        how = 'figure.add_subplot(projection="3d")' if three_d else "figure.add_subplot()"
        raise InputError(f"ax must be {3 if three_d else 2}-D matplotlib axes, as from {how}.")
    return ax


def require_result(value: object, kind: type, source: str) -> None:
    """Refuse to draw anything but the expected kind of result."""
    if not isinstance(value, kind):
        raise InputError(
            f"This plot needs a {kind.__name__}, as from {source}, not {type(value).__name__}."
        )


def rate_label(label: object, *, two_lines: bool = False) -> str:
    """Name the axis of one class's true class fraction."""
    gap = "\n" if two_lines else " "
    return f"True class fraction{gap}of {literal(label)}"


def add_legend(ax: Axes, handles: list[Any], labels: list[str], location: Any) -> None:
    """Put a short legend inside the axes, and a long one beside them. Earlier entries stay."""
    if earlier := ax.get_legend():
        handles = [*earlier.legend_handles, *handles]
        labels = [*(text.get_text() for text in earlier.get_texts()), *labels]
    if len(handles) <= 6:
        ax.legend(handles, labels, loc=location, frameon=False, fontsize="small")
    else:
        ax.legend(
            handles,
            labels,
            loc="center left",
            bbox_to_anchor=(1, 0.5),
            frameon=False,
            fontsize="small",
            ncols=1 + len(handles) // 22,
        )
