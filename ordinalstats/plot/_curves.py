"""ROC curves of pairs of classes."""

from collections.abc import Hashable, Sequence
from itertools import combinations, pairwise
from math import ceil
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes

from ordinalstats import _display
from ordinalstats._inputs import check_choice
from ordinalstats._typing import Floats
from ordinalstats.errors import InputError
from ordinalstats.plot._docstrings import shared_docs
from ordinalstats.plot._layout import size_in_points, tidied
from ordinalstats.plot._style import (
    REFERENCE_LINE,
    add_legend,
    get_axes,
    line_styles,
    literal,
    require_result,
)
from ordinalstats.plot._text import height, wrap
from ordinalstats.roc._api import ROCCurve, ROCSurface

Pairs = Literal["auto", "all", "adjacent"] | Sequence[tuple[Hashable, Hashable]]
_AXIS_LABELS: dict[str, Any] = {
    "xlabel": "1 \N{MINUS SIGN} specificity (lower class)",
    "ylabel": "Sensitivity (higher class)",
}


@tidied
@shared_docs
def pairwise_curves(roc: ROCSurface, *, pairs: Pairs = "auto", ax: Axes | None = None) -> Axes:
    r"""Draw the ROC curves of pairs of classes, with their AUCs in the legend.

    Each curve uses the cases of its two classes alone, and takes the higher class as positive. The
    dotted diagonal is the curve of a useless score.

    Parameters
    ----------
    roc : ROCSurface
        A surface of any number of classes, as from `roc_surface`.
    pairs : {"auto", "all", "adjacent"} or sequence of tuple, default "auto"
        Which pairs to draw, each as ``(lower, upper)``. "auto" draws all pairs if there are at most
        four classes, and otherwise the adjacent ones.
    %(ax)s

    Returns
    -------
    %(axes)s

    Raises
    ------
    %(input_error)s

    Warns
    -----
    %(font_warning)s

    See Also
    --------
    ordinalstats.plot.roc_curves : The curves of several markers at one boundary.
    ordinalstats.plot.bands : The same curves with simultaneous confidence bands.
    ordinalstats.ROCSurface.curve : The vertices and the AUC of one curve.

    Notes
    -----
    Let :math:`F_j` and :math:`F_k` be the distribution functions of the score in the lower and the
    higher class, with larger scores pointing to higher classes. The curve joins the points

    .. math::

        \bigl(1 - F_j(t),\; 1 - F_k(t)\bigr),

    which are 1 - specificity and sensitivity, over all thresholds :math:`t`. A score shared by
    both classes gives a sloping segment. Vertices within 1/5000 of one that is drawn are left
    out, to keep files small.

    Examples
    --------
    The data are simulated from three normal classes.

    >>> import ordinalstats as ost
    >>> X, y = ost.models.Gaussian([0, 1.5, 3], 1).sample(150, rng=0)
    >>> roc = ost.roc_surface(y, X[:, 0])
    >>> round(roc.curve(1, 2).auc, 3)
    0.816
    >>> ax = ost.plot.pairwise_curves(roc)
    """
    require_result(roc, ROCSurface, "roc_surface()")
    curves = [roc.curve(*pair) for pair in choose_pairs(roc.order, pairs)]
    axes = get_axes(ax)
    lines, labels = [], [_describe(roc, curve) for curve in curves]
    for curve, label, style in zip(curves, labels, line_styles(len(curves), axes), strict=True):
        lines += draw_curve(axes, curve, label=label, **style)
    axes.plot([0, 1], [0, 1], **REFERENCE_LINE)
    axes.set(**_AXIS_LABELS)
    add_legend(axes, lines, labels, "lower right" if roc.vus >= roc.chance else "upper left")
    return axes


@tidied
@shared_docs
def universal_curve(roc: ROCSurface, *, ax: Axes | None = None) -> Axes:
    r"""Draw the universal ROC curve, over the curves at the boundaries that it averages.

    Parameters
    ----------
    roc : ROCSurface
        A surface of any number of classes, as from `roc_surface`.
    %(ax)s

    Returns
    -------
    %(axes)s

    Raises
    ------
    %(input_error)s

    Warns
    -----
    %(font_warning)s

    See Also
    --------
    ordinalstats.ROCSurface.universal_curve : The curve's vertices, weights and area.
    ordinalstats.plot.pairwise_curves : The curves of pairs of classes.

    Notes
    -----
    The thin lines are the ROC curves :math:`R_c` of the classes up to :math:`c` against those
    above. The thick one is :math:`\sum_c w_c R_c`, with :math:`w_c \propto P(Y \le c) P(Y > c)`,
    and its area is the coefficient of predictive ability (CPA).

    Examples
    --------
    The data are simulated from three normal classes.

    >>> import ordinalstats as ost
    >>> X, y = ost.models.Gaussian([0, 1, 3], 1).sample(150, rng=0)
    >>> ax = ost.plot.universal_curve(ost.roc_surface(y, X[:, 0]))
    """
    require_result(roc, ROCSurface, "roc_surface()")
    universal, axes = roc.universal_curve(), get_axes(ax)
    names, styles = _display.class_names(roc.order), line_styles(len(roc.order) - 1, axes)
    labels = [f"Universal curve (CPA {_display.number(universal.cpa, 3)})"]
    lines = draw_curve(axes, universal.to_frame(), color="black", linewidth=2.5, zorder=3)
    for label, (below, above), style in zip(roc.order[:-1], pairwise(names), styles, strict=True):
        curve = roc.pooled_curve(label)
        lines += draw_curve(axes, curve, **{**style, "linewidth": 1})
        area = _display.number(curve.auc, 3)
        labels.append(literal(f"Boundary {below} | {above} (AUC {area})"))
    axes.plot([0, 1], [0, 1], **REFERENCE_LINE)
    axes.set(**_AXIS_LABELS)
    add_legend(axes, lines, labels, "lower right" if universal.cpa >= 0.5 else "upper left")
    return axes


def curves_in_panels(
    axes: Axes, roc: ROCSurface, pairs: Sequence[tuple[Hashable, Hashable]]
) -> list[Axes]:
    """Draw each pair's curve in a small panel of its own, within the axes, and return those."""
    curves, (across, up) = [roc.curve(*pair) for pair in pairs], size_in_points(axes)
    n_columns = ceil(len(curves) ** 0.5)
    n_rows, usual = ceil(len(curves) / n_columns), float(axes.xaxis.label.get_fontsize())
    room, cell = 0.9 * across / n_columns, up / n_rows
    for size in usual * 0.85 ** np.arange(1, 8):
        titles = [wrap(_describe(roc, curve), room, size) for curve in curves]
        if (head := max(height(title, size) for title in titles) + 2 * size) <= 0.55 * cell:
            break
    panels = []
    for j, (curve, style) in enumerate(zip(curves, line_styles(len(curves)), strict=True)):
        row, column = divmod(j, n_columns)
        corner = (column + 0.08) / n_columns, 1 - (row + 1) / n_rows
        panel = axes.inset_axes((*corner, 0.84 / n_columns, max(cell - head, 0.3 * cell) / up))
        draw_curve(panel, curve, color=style["color"])
        panel.plot([0, 1], [0, 1], **REFERENCE_LINE)
        panel.set(xticks=[0, 1], yticks=[0, 1], anchor="S")
        panel.set_title(titles[j], size=size, pad=0.7 * size)
        is_lowest = j + n_columns >= len(curves)
        panel.tick_params(
            labelsize=size, length=2, pad=2, labelleft=not column, labelbottom=is_lowest
        )
        panels.append(panel)
    axes.set(xticks=[], yticks=[], frame_on=False, **_AXIS_LABELS)
    axes.xaxis.labelpad = axes.yaxis.labelpad = 1.6 * usual
    return panels


def _describe(roc: ROCSurface, curve: ROCCurve) -> str:
    names = dict(zip(roc.order, _display.class_names(roc.order), strict=True))
    lower, upper = (names[label] for label in curve.order)
    return literal(f"{lower} vs {upper} (AUC {_display.number(curve.auc, 3)})")


def draw_curve(axes: Axes, curve: Any, **style: Any) -> list[Any]:
    """Draw the vertices of a `ROCCurve`, or of a table like it, on square axes."""
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal")
    return axes.plot(*_visible_vertices(curve), **style)


def choose_pairs(order: Sequence[Hashable], pairs: Pairs) -> list[tuple[Hashable, Hashable]]:
    """Spell out which pairs of classes to draw."""
    if isinstance(pairs, str):
        check_choice("pairs", pairs, ("auto", "all", "adjacent"))
        every = pairs == "all" or (pairs == "auto" and len(order) <= 4)
        return list(combinations(order, 2) if every else pairwise(order))
    if not len(pairs) or not all(isinstance(p, tuple | list) and len(p) == 2 for p in pairs):
        raise InputError(f"pairs must be a list of (lower, upper) classes, not {pairs!r}.")
    return list(pairs)


def _visible_vertices(curve: Any) -> tuple[Floats, Floats]:
    """Leave out vertices within 1/5000 of a kept one, which would only bloat the file."""
    x, y = np.asarray(curve.false_positive_rate), np.asarray(curve.true_positive_rate)
    jumps = np.diff(np.floor((x + y) * 5000)) != 0
    keep = np.append(True, jumps) | np.append(jumps, True)
    return x[keep], y[keep]
