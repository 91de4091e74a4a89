"""The ROC curves of several markers, or of a reader study's tests, at one boundary."""

from collections.abc import Hashable, Mapping
from itertools import cycle
from typing import Any, get_args

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ordinalstats import _display
from ordinalstats._inputs import check_choice, check_proportion, preview
from ordinalstats._notes import announce
from ordinalstats._typing import Floats, Seed
from ordinalstats.analyses._api import VUSEstimate, bands_of
from ordinalstats.combining._api import ReaderStudy
from ordinalstats.errors import InputError
from ordinalstats.estimates._api import Intervals, boundary_position, positive_classes
from ordinalstats.plot._curves import draw_curve
from ordinalstats.plot._docstrings import shared_docs
from ordinalstats.plot._layout import tidied
from ordinalstats.plot._style import (
    MARKERS,
    REFERENCE_LINE,
    add_legend,
    get_axes,
    line_styles,
    literal,
)
from ordinalstats.questions._api import Cutpoints, GreyZone
from ordinalstats.roc._api import ROCCurve, ROCSurface, ThresholdRule, describe_rule
from ordinalstats.sources._api import SampleSource

_RATES = np.linspace(0, 1, 1001)
_MOST_CURVES = 35  # Beyond that, a colour and its dashes would recur.


@tidied
@shared_docs
def roc_curves(
    results: Mapping[Hashable, VUSEstimate | ROCSurface] | ReaderStudy,
    boundary: Hashable = None,
    *,
    bands: bool = False,
    cutpoints: Mapping[Hashable, Any] | None = None,
    confidence_level: float = 0.95,
    intervals: Intervals = "auto",
    rng: Seed = 0,
    ax: Axes | None = None,
) -> Axes:
    r"""Overlay the ROC curves of several markers, with their AUCs in the legend.

    The curves differ in their dashes as well as in colour, so they can be told apart in grey. A
    further call on the same axes adds to the legend, and takes new styles.

    Parameters
    ----------
    results : mapping or ReaderStudy
        Up to 35 markers by name, with the same classes. Each is a `VUSEstimate` of any source,
        whose AUC gets its confidence interval, or a `ROCSurface`. A reader study gives each test's
        average curve.
    boundary : label, optional
        The lowest class that counts as positive. With two classes it can be left out.
    bands : bool, default False
        Whether to shade the confidence band of `curve_bands` about each curve. A band holds for its
        whole curve at once. It needs the results of `vus`.
    cutpoints : mapping, optional
        Thresholds to mark on the curves of some markers, by name. Each is a `Cutpoints`, a
        `GreyZone`, or one or more values on the marker's scale. The legend gives their values.
    %(confidence_level, intervals)s
    rng : int or numpy.random.Generator, default 0
        The seed of the bands' resamples.
    %(ax)s

    Returns
    -------
    %(axes)s

    Raises
    ------
    InputError
        If the results differ in their classes, if three or more classes have no ``boundary``, if
        bands are asked of a model, or if another argument is invalid.

    Warns
    -----
    ThresholdWarning
        If a case sits on a value to be marked. It then counts as negative.
    %(font_warning)s

    See Also
    --------
    ordinalstats.VUSEstimate.boundary_auc : The area under each curve.
    ordinalstats.compare : Test the differences. Overlapping bands do not show equality.
    ordinalstats.plot.pairwise_curves : One marker's curves for pairs of classes.

    Notes
    -----
    With :math:`F` and :math:`G` the distribution functions of an increasing score below the
    boundary and from it upwards, the curve joins the points :math:`(1 - F(t),\; 1 - G(t))`. Each
    side mixes its classes as the sample does.

    Examples
    --------
    The data are simulated, with two markers of four stages.

    >>> import numpy as np
    >>> import ordinalstats as ost
    >>> rng, stage = np.random.default_rng(0), np.repeat([1, 2, 3, 4], 50)
    >>> found = {"a": ost.vus(stage, rng.normal(stage)), "b": ost.vus(stage, rng.normal(stage / 2))}
    >>> ax = ost.plot.roc_curves(found, boundary=3, cutpoints={"a": 2.5})
    """
    level, marks = check_proportion("confidence_level", confidence_level), cutpoints or {}
    check_choice("intervals", intervals, get_args(Intervals))
    order = _common_order(results, bands, marks)
    position = boundary_position(order, boundary)
    if isinstance(results, ReaderStudy):
        curves = {x: _average(results, x, order[position]) for x in results.estimates}
    else:
        curves = {k: _own(x, position, level, intervals) for k, x in results.items()}
    markers = {} if isinstance(results, ReaderStudy) else results
    rules = {name: _rules(markers[name], given, position) for name, given in marks.items()}
    axes, handles, labels = get_axes(ax), [], []
    looks = zip(line_styles(len(curves), axes), cycle(MARKERS))
    for (name, (curve, area)), (style, shape) in zip(curves.items(), looks, strict=True):
        marked = [_mark(axes, curve, *x, style["color"], shape) for x in rules.get(name, ())]
        at = f"\nmarked at {' and '.join(dict.fromkeys(marked))}" if marked else ""
        labels.append(literal(f"{name}: AUC {area}{at}"))
        handles.append(Line2D([], [], marker=shape if marked else "", **style))
        draw_curve(axes, curve, label=labels[-1], **style)
        if bands:
            _shade(axes, _band(markers[name], position, level, intervals, rng), style)
    axes.plot([0, 1], [0, 1], **REFERENCE_LINE)
    title = [f"class {literal(positive_classes(order, order[position]))}"] * (len(order) > 2)
    title += [f"{_display.percent(level)} bands"] * bands + ["averaged over readers"] * (
        not markers
    )
    text = ", ".join(title)
    axes.set(xlabel="1 \N{MINUS SIGN} specificity", ylabel="Sensitivity")
    axes.set_title(text[:1].upper() + text[1:] or axes.get_title())
    add_legend(axes, handles, labels, "lower right")
    return axes


def _common_order(results: Any, bands: bool, marks: Any) -> tuple[Hashable, ...]:
    if isinstance(results, ReaderStudy):
        if bands or marks:
            raise InputError("Curves that are averaged over readers have no bands or cut-points.")
        return next(iter(results.results.values())).order
    is_valid = isinstance(results, Mapping) and 0 < len(results) <= _MOST_CURVES
    if not (is_valid and all(isinstance(x, VUSEstimate | ROCSurface) for x in results.values())):
        raise InputError(
            f"results must map 1 to {_MOST_CURVES} names to results of vus() or roc_surface(), or "
            "be a reader study. For a boundary, pass the marker's own result and boundary=."
        )
    if len(orders := {each.order for each in results.values()}) > 1:
        raise InputError(f"The results differ in their classes: {preview(orders, 3)}.")
    if not isinstance(marks, Mapping) or any(name not in results for name in marks):
        raise InputError(f"cutpoints must map some of the names {preview(results)} to thresholds.")
    sources = [getattr(each, "_source", None) for each in results.values()]
    if bands and not all(isinstance(source, SampleSource) for source in sources):
        raise InputError("Bands rest on the cases themselves, so they need the results of vus().")
    return orders.pop()


def _surface(result: Any) -> ROCSurface:
    return result if isinstance(result, ROCSurface) else result.surface


def _own(result: Any, position: int, level: float, intervals: Intervals) -> tuple[Any, str]:
    """Return a marker's curve, and its area in words."""
    curve = _surface(result).pooled_curve(result.order[position - 1])
    if isinstance(result, ROCSurface):
        return curve, _display.number(curve.auc, 3)
    area = result.boundary_auc(result.order[position])
    if area.standard_error is None:
        return curve, _display.number(area.estimate, 3)
    limits = area.confidence_interval(level, method=intervals)
    value, low, high = (_display.number(x, 3) for x in (area.estimate, limits.low, limits.high))
    return curve, f"{value} ({_display.percent(level)} CI {low} to {high})"


def _average(study: ReaderStudy, test: Hashable, boundary: Hashable) -> tuple[Any, str]:
    curve = study.average_curve(test, boundary=boundary)
    area = np.trapezoid(curve.true_positive_rate, curve.false_positive_rate)
    return curve, _display.number(float(area), 3)


def _band(
    result: Any, position: int, level: float, intervals: Intervals, rng: Seed
) -> list[Floats]:
    method, sample = "bootstrap" if intervals == "auto" else intervals, result._source.sample
    options = {"confidence_level": level, "method": method, "n_resamples": 999, "n_jobs": None}
    found = bands_of(sample.split_at(position), "all", rng=rng, **options)
    return [limit(found.pairs[0], _RATES) for limit in (found.lower, found.upper)]


def _shade(axes: Axes, limits: list[Floats], style: Mapping[str, Any]) -> None:
    axes.fill_between(_RATES, limits[0], limits[1], color=style["color"], alpha=0.1, linewidth=0)
    for limit in limits:  # In grey, the dashes say whose band it is.
        axes.plot(_RATES, limit, linewidth=0.5, alpha=0.8, **style)


def _rules(result: Any, given: Any, position: int) -> list[tuple[ThresholdRule, int]]:
    """Return each threshold to mark, as a rule and a place in it."""
    surface = _surface(result)
    if isinstance(given, Cutpoints | GreyZone):
        if given.order != surface.order or given.direction != surface.direction:
            raise InputError("The cut-points differ from their marker in its classes or direction.")
        if isinstance(given, GreyZone) and given.boundary != surface.order[position]:
            raise InputError(f"The grey zone is for another boundary, {given.boundary!r}.")
        return [
            (given._rule, j) for j in ([0, 1] if isinstance(given, GreyZone) else [position - 1])
        ]
    values = [given] if np.isscalar(given) else given
    rules = [ThresholdRule.given([x], None, surface._scale, 2, surface._cases) for x in values]
    announce(note for rule in rules for note in rule.notes)
    return [(rule, 0) for rule in rules]


def _mark(axes: Axes, curve: ROCCurve, rule: ThresholdRule, j: int, color: str, shape: str) -> str:
    """Mark one threshold of a rule, and say which scores it calls positive."""
    x, y = 1 - np.array(curve._mixtures) @ rule.mass_called_lower(curve._laws)[:, j].astype(float)
    axes.plot(x, y, shape, color=color, markeredgecolor="white", markersize=8, zorder=4)
    side: Any = "higher" if rule.sends_higher[j] else "lower"
    positive = describe_rule([rule.texts[j]], curve.direction, side, symbols=True)[1]
    return positive.removeprefix("score ").replace(" ", "")
