"""Confidence regions for a surface, for its curves and for an operating point."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ordinalstats import _display
from ordinalstats._inputs import as_rates
from ordinalstats._typing import Floats
from ordinalstats.analyses._api import ConfidenceRegion, CurveBands, OperatingRegion
from ordinalstats.errors import InputError
from ordinalstats.plot._curves import Pairs, choose_pairs, curves_in_panels, pairwise_curves
from ordinalstats.plot._docstrings import shared_docs
from ordinalstats.plot._layout import tidied
from ordinalstats.plot._style import (
    add_legend,
    get_axes,
    line_styles,
    literal,
    rate_label,
    require_result,
)

_RATES = np.linspace(0, 1, 1001)
_MOST_BANDS_TOGETHER = 2
_LIMITS = (-0.02, 1.02)


@tidied
@shared_docs
def region(
    result: ConfidenceRegion, *, gamma: ArrayLike = (0.2, 0.8), ax: Axes | None = None
) -> Axes:
    """Draw slices through a ROC surface and its confidence region.

    Each slice holds the true class fraction of the last class fixed. Its line is the largest true
    class fraction of the middle class, against that of the first. The shaded band runs from the
    region's lower surface to its upper one.

    Parameters
    ----------
    result : ConfidenceRegion
        The result of `confidence_region`.
    gamma : float or sequence of float, default (0.2, 0.8)
        The true class fractions of the last class at which to slice. The region holds for all
        slices at once, so they may be chosen after seeing the data.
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
    ordinalstats.confidence_region : Compute the region.
    ordinalstats.plot.bands : Confidence bands for the ROC curves of pairs of classes.

    Notes
    -----
    %(surface_formula)s

    Examples
    --------
    The data are simulated from three normal classes.

    >>> import ordinalstats as ost
    >>> X, y = ost.models.Gaussian([0, 1.5, 3], 1).sample(150, rng=0)
    >>> found = ost.confidence_region(y, X[:, 0], rng=0)
    >>> round(found.surface.height(0.8, 0.8), 2)
    0.48
    >>> ax = ost.plot.region(found, gamma=[0.2, 0.8])
    """
    require_result(result, ConfidenceRegion, "confidence_region()")
    slices = np.atleast_1d(as_rates("gamma", gamma))
    if slices.ndim > 1 or not slices.size:
        raise InputError(f"gamma must be one rate or a list of them, not {gamma!r}.")
    axes, (first, middle, last) = get_axes(ax), result.surface.order
    lines, labels = [], []
    texts = _display.numbers_apart([0, 1, *slices], 6)[2:]
    for rate, text, style in zip(slices, texts, line_styles(len(slices)), strict=True):
        labels.append(f"{rate_label(last)}: {text}")
        lines += axes.plot(_RATES, result.surface.height(_RATES, rate), label=labels[-1], **style)
        _shade(axes, result.lower(_RATES, rate), result.upper(_RATES, rate), style["color"])
    axes.set(
        xlim=_LIMITS,
        ylim=_LIMITS,
        aspect="equal",
        xlabel=rate_label(first),
        ylabel=rate_label(middle),
        title=_title(result.confidence_level, "region for the surface", result.method),
    )
    add_legend(axes, lines, labels, "lower left" if result.surface.vus > 0.4 else "upper right")
    return axes


@tidied
@shared_docs
def bands(result: CurveBands, *, pairs: Pairs = "adjacent", ax: Axes | None = None) -> Axes:
    """Draw the ROC curves of pairs of classes with their simultaneous confidence bands.

    Each line is the sensitivity in the higher class against 1 - specificity in the lower one, and
    its band is shaded in the same colour. The bands hold for every point of every curve at once.

    More than two bands would hide each other, so each then gets a small panel within the axes.
    Those panels are in ``ax.child_axes``.

    Parameters
    ----------
    result : CurveBands
        The result of `curve_bands`.
    pairs : {"adjacent", "all", "auto"} or sequence of tuple, default "adjacent"
        Which pairs to draw, each as ``(lower, upper)``. "auto" draws all pairs if there are at most
        four classes, and otherwise the adjacent ones. ``result`` must have a band for each.
    %(ax)s

    Returns
    -------
    %(axes)s

    Raises
    ------
    InputError
        If ``result`` has no band for one of the pairs, or an argument has the wrong type.

    Warns
    -----
    %(font_warning)s

    See Also
    --------
    ordinalstats.curve_bands : Compute the bands.
    ordinalstats.plot.pairwise_curves : The curves alone.

    Examples
    --------
    The data are simulated from three normal classes.

    >>> import ordinalstats as ost
    >>> X, y = ost.models.Gaussian([0, 1.5, 3], 1).sample(150, rng=0)
    >>> found = ost.curve_bands(y, X[:, 0], rng=0)
    >>> found.pairs
    ((1, 2), (1, 3), (2, 3))
    >>> ax = ost.plot.bands(found)
    """
    require_result(result, CurveBands, "curve_bands()")
    chosen = choose_pairs(result.surface.order, pairs)
    limits = [(result.lower(pair, _RATES), result.upper(pair, _RATES)) for pair in chosen]
    axes = get_axes(ax)
    styles = line_styles(len(chosen), axes if len(chosen) <= _MOST_BANDS_TOGETHER else None)
    if len(chosen) <= _MOST_BANDS_TOGETHER:
        places = [pairwise_curves(result.surface, pairs=chosen, ax=axes)] * len(chosen)
    else:
        places = curves_in_panels(axes, result.surface, chosen)
    for place, (low, high), style in zip(places, limits, styles, strict=True):
        _shade(place, low, high, style["color"])
    axes.set_title(_title(result.confidence_level, "simultaneous bands", result.method))
    return axes


@tidied
@shared_docs
def operating_region(result: OperatingRegion, *, ax: Axes | None = None) -> Axes:
    """Draw the true class fractions at given thresholds, with their joint confidence limits.

    Each class has a row, labelled with its size and the scores that are classified as that class.
    The point is the proportion of its cases that are classified correctly. The bars hold for all
    classes at once, so each is wider than a confidence interval for its class alone.

    Parameters
    ----------
    result : OperatingRegion
        The result of `ordinalstats.operating_region`.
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
    ordinalstats.operating_region : Compute the limits.
    ordinalstats.accuracy : Separate confidence intervals, and further measures.

    Examples
    --------
    The data are simulated from three normal classes.

    >>> import ordinalstats as ost
    >>> X, y = ost.models.Gaussian([0, 1.5, 3], 1).sample(150, rng=0)
    >>> found = ost.operating_region(y, X[:, 0], [0.75, 2.25])
    >>> found.estimate.round(2)
    array([0.69, 0.48, 0.84])
    >>> ax = ost.plot.operating_region(found)
    """
    require_result(result, OperatingRegion, "operating_region()")
    axes, rows = get_axes(ax), np.arange(len(result.order))
    color = line_styles(1)[0]["color"]
    axes.hlines(rows, result.low, result.high, color=color, linewidth=2)
    axes.plot(result.estimate, rows, "o", color=color)
    names, sizes = _display.class_names(result.order), result.class_counts.values()
    parts = zip(names, sizes, result._conditions(symbols=True), strict=True)
    gap = "\n" if len(rows) <= 8 else ", "
    axes.set_yticks(rows, [literal(f"{name} (n = {n}){gap}{rule}") for name, n, rule in parts])
    axes.set(
        xlim=_LIMITS,
        ylim=(len(rows) - 0.5, -0.5),
        xlabel="True class fraction",
        title=_title(result.confidence_level, "joint region", result.method),
    )
    axes.grid(axis="x", color="0.9")
    axes.set_axisbelow(True)
    return axes


def _shade(axes: Axes, low: Floats, high: Floats, color: str) -> None:
    axes.fill_between(_RATES, low, high, color=color, alpha=0.18, linewidth=0)


def _title(level: float, what: str, method: str) -> str:
    return f"{_display.percent(level)} {what} ({method})"
