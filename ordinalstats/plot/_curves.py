"""ROC curves of pairs of classes."""

from collections.abc import Hashable, Sequence
from itertools import combinations, pairwise
from typing import Literal

import numpy as np
from matplotlib.axes import Axes

from ordinalstats import _display
from ordinalstats._inputs import check_choice
from ordinalstats._typing import Floats
from ordinalstats.errors import InputError
from ordinalstats.plot._style import (
    REFERENCE_LINE,
    add_legend,
    get_axes,
    line_styles,
    literal,
    require_result,
)
from ordinalstats.roc._api import ROCCurve, ROCSurface

Pairs = Literal["auto", "all", "adjacent"] | Sequence[tuple[Hashable, Hashable]]


def pairwise_curves(roc: ROCSurface, *, pairs: Pairs = "auto", ax: Axes | None = None) -> Axes:
    """Draw the ROC curves of pairs of classes, with their AUCs in the legend.

    Parameters
    ----------
    roc : ROCSurface
        Of any number of classes.
    pairs : {"auto", "all", "adjacent"} or sequence of (lower, upper)
        "auto" is all pairs up to four classes, and adjacent ones beyond.
    ax : Axes, optional
        A new figure by default.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import ordinalstats as ost
    >>> ax = pairwise_curves(ost.roc_surface([1, 1, 2, 2, 3, 3], [1, 3, 2, 4, 5, 6]))
    >>> ax.get_legend().get_texts()[0].get_text()
    '1 vs 2 (AUC 0.750)'
    """
    require_result(roc, ROCSurface, "roc_surface()")
    curves = [roc.curve(*pair) for pair in choose_pairs(roc.order, pairs)]
    axes = get_axes(ax)
    names = dict(zip(roc.order, _display.class_names(roc.order), strict=True))
    lines, labels = [], []
    for curve, style in zip(curves, line_styles(len(curves)), strict=True):
        lower, upper = (names[label] for label in curve.order)
        labels.append(literal(f"{lower} vs {upper} (AUC {_display.number(curve.auc, 3)})"))
        lines += axes.plot(*_visible_vertices(curve), label=labels[-1], **style)
    axes.plot([0, 1], [0, 1], **REFERENCE_LINE)
    axes.set(
        xlim=(-0.02, 1.02),
        ylim=(-0.02, 1.02),
        aspect="equal",
        xlabel="Lower class called higher (1 \N{MINUS SIGN} specificity)",
        ylabel="Higher class called higher (sensitivity)",
    )
    add_legend(axes, lines, labels, "lower right" if roc.vus >= roc.chance else "upper left")
    return axes


def choose_pairs(order: Sequence[Hashable], pairs: Pairs) -> list[tuple[Hashable, Hashable]]:
    """Spell out which pairs of classes to draw."""
    if isinstance(pairs, str):
        check_choice("pairs", pairs, ("auto", "all", "adjacent"))
        every = pairs == "all" or (pairs == "auto" and len(order) <= 4)
        return list(combinations(order, 2) if every else pairwise(order))
    if not len(pairs) or not all(isinstance(p, tuple | list) and len(p) == 2 for p in pairs):
        raise InputError(f"pairs must be a list of (lower, upper) classes, not {pairs!r}.")
    return list(pairs)


def _visible_vertices(curve: ROCCurve) -> tuple[Floats, Floats]:
    """Leave out vertices within 1/5000 of a kept one, which would only bloat the file."""
    x, y = curve.false_positive_rate, curve.true_positive_rate
    jumps = np.diff(np.floor((x + y) * 5000)) != 0
    keep = np.append(True, jumps) | np.append(jumps, True)
    return x[keep], y[keep]
