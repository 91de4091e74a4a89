"""Calibration curves and decision curves of predicted probabilities."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ordinalstats import _display
from ordinalstats.errors import InputError
from ordinalstats.estimates._api import positive_classes
from ordinalstats.plot._docstrings import shared_docs
from ordinalstats.plot._layout import tidied
from ordinalstats.plot._style import (
    REFERENCE_LINE,
    add_legend,
    get_axes,
    line_styles,
    literal,
    require_result,
)
from ordinalstats.validation._api import Validation, require_same_cases, round_risk

_RUG_HEIGHT = 0.05
_RUG_BARS = 50


@tidied
@shared_docs
def calibration(
    validation: Validation, *, boundaries: Sequence[Hashable] | None = None, ax: Axes | None = None
) -> Axes:
    r"""Draw smooth calibration curves, with pointwise confidence intervals.

    Each boundary between classes has a curve: the observed proportion of cases above the boundary,
    against their predicted risk of being so. A calibrated model follows the dotted diagonal, and a
    curve under it means that the risks are too high. A histogram of each boundary's predicted
    risks runs below the curves. Cases with a risk of exactly 0 or 1 are drawn as a point at that
    risk, with its confidence interval.

    If the risks are all small, the axes end before 1 so that the curves fill the plot.

    Parameters
    ----------
    validation : Validation
        The result of `validate`. Its confidence level is that of the bands.
    boundaries : sequence of labels, optional
        The boundaries to draw, each named by the lowest class above it. By default, all that have
        a curve.
    %(ax)s

    Returns
    -------
    %(axes)s

    Raises
    ------
    DegenerateDataError
        If a boundary has no curve, as when all cases lie on one side of it.
    %(input_error)s

    Warns
    -----
    %(font_warning)s

    See Also
    --------
    ordinalstats.Validation.calibration_curve : The values that are drawn.
    ordinalstats.plot.decision_curves : The net benefit of acting on the risks.
    ordinalstats.plot.reliability : An isotonic curve and bins, for two classes.

    Notes
    -----
    Let :math:`Y` be the true class, and :math:`r` the predicted risk that :math:`Y \ge k`. The
    curve is the logistic regression

    .. math::

        \mathrm{logit} \, P(Y \ge k \mid r) = g(\mathrm{logit} \, r),

    where :math:`g` is a natural cubic spline with 3 to 5 knots. It is drawn from the 1st to the
    99th percentile of the risks. The band also covers that of a spline with more knots, to allow
    for smoothing.

    Examples
    --------
    The data are simulated, and the predicted probabilities are the true ones.

    >>> import ordinalstats as ost
    >>> truth = ost.models.Gaussian([0, 1, 2], 1)
    >>> X, y = truth.sample(600, rng=0)
    >>> found = ost.validate(y, truth.posterior(X))
    >>> found.calibration_curve(3, [0.2, 0.6]).round(2)
          estimate  standard_error   low  high
    risk
    0.2       0.25            0.03  0.18  0.33
    0.6       0.60            0.05  0.46  0.69
    >>> ax = ost.plot.calibration(found)
    """
    require_result(validation, Validation, "validate()")
    measured, chosen = validation._measured, boundaries
    if chosen is None:
        each = {label: measured.calibration_at(label) for label in validation.order[1:]}
        drawable = [k for k, at in each.items() if at.certain_risks or not at.curve_obstacle]
        chosen = drawable or list(each)  # If none has a curve, the first says why.
    if isinstance(chosen, str) or not np.iterable(chosen) or not len(chosen):
        raise InputError(f"boundaries must be a list of classes, not {boundaries!r}.")
    curves = [validation.calibration_curve(boundary) for boundary in chosen]
    axes, lines = get_axes(ax), []
    right = round_risk(max(measured.high_risk(boundary) for boundary in chosen))
    if any(curve.estimate.get(1.0, 1) < 1 for curve in curves):  # A risk of 1 proved wrong.
        right = 1.0
    highest = max(
        max(curve.estimate[curve.index < 1].to_numpy().max(initial=0), curve.high.median())
        for curve in curves
    )
    top = max(right, round_risk(highest))
    height, edges = top * min(_RUG_HEIGHT, 0.3 / len(curves)), np.linspace(0, right, _RUG_BARS + 1)
    for row, style in enumerate(line_styles(len(curves))):
        is_end = curves[row].index.isin([0, 1])
        if is_end.any():
            line = _draw_points(axes, curves[row][is_end], style)
        if not is_end.all():
            line = _draw_with_band(axes, curves[row][~is_end], style)
        lines.append(line)
        shares = measured.risk_histogram(chosen[row], edges)
        floor = -0.02 * top - height * (row + 1)
        tops = floor + 0.85 * height * shares / shares.max()
        axes.stairs(tops, edges, baseline=floor, fill=True, color=style["color"], linewidth=0)
    (ideal,) = axes.plot([0, 1], [0, 1], **REFERENCE_LINE)
    axes.set(
        xlim=(-0.02 * right, 1.02 * right),
        ylim=(floor - 0.01 * top, 1.02 * top),
        yticks=np.linspace(0, top, 6),
        xlabel="Predicted risk",
        ylabel="Observed proportion "
        f"({_display.percent(validation.confidence_level)} pointwise band)",
    )
    labels = [_event(validation, boundary) for boundary in chosen]
    add_legend(axes, [*lines, ideal], [*labels, "Perfect calibration"], "upper left")
    return axes


@tidied
@shared_docs
def decision_curves(
    validations: Validation | Mapping[Any, Validation],
    boundary: Hashable = None,
    *,
    risks: ArrayLike | None = None,
    ax: Axes | None = None,
) -> Axes:
    r"""Draw the decision curves of one or more models, with pointwise confidence intervals.

    Each curve is the net benefit of treating the cases whose predicted risk reaches a threshold,
    against that threshold. Two further lines show treating everyone and treating nobody. A model
    is useful at the thresholds where its curve is the highest.

    Parameters
    ----------
    validations : Validation or mapping
        A result of `validate`, or a mapping from models' names to such results. Several must be of
        the same cases.
    boundary : label, optional
        The lowest class that should be treated. It can be left out only if there are two classes.
    risks : array_like, optional
        The risk thresholds, from 0 to below 1. By default there are 99, evenly spaced over a range
        that covers nearly all the predicted risks.
    %(ax)s

    Returns
    -------
    %(axes)s

    Raises
    ------
    InputError
        If the validations are not of the same cases, if ``boundary`` is needed and not given, or if
        another argument has the wrong type or range.

    Warns
    -----
    %(font_warning)s

    See Also
    --------
    ordinalstats.Validation.net_benefit : The values that are drawn.
    ordinalstats.plot.calibration : Whether the risks agree with what was observed.

    Notes
    -----
    Of :math:`n` cases, let :math:`\mathrm{TP}(t)` and :math:`\mathrm{FP}(t)` be the numbers with a
    risk of at least :math:`t` that should and should not be treated. The net benefit is

    .. math::

        \mathrm{NB}(t) = \frac{\mathrm{TP}(t)}{n} - \frac{\mathrm{FP}(t)}{n} \, \frac{t}{1 - t}.

    With weights, the counts are weighted. Treating nobody gives 0. Treating everyone gives
    :math:`(p - t) / (1 - t)`, where :math:`p` is the proportion that should be treated.

    References
    ----------
    %(vickers2006)s

    Examples
    --------
    The data are simulated, and the predicted probabilities are the true ones.

    >>> import ordinalstats as ost
    >>> truth = ost.models.Gaussian([0, 1, 2], 1)
    >>> X, y = truth.sample(600, rng=0)
    >>> found = ost.validate(y, truth.posterior(X))
    >>> found.net_benefit(3, [0.2, 0.5]).round(2)
          estimate  standard_error   low  high  treat_all
    risk
    0.2       0.25            0.02  0.21  0.29       0.21
    0.5       0.13            0.02  0.09  0.17      -0.27
    >>> ax = ost.plot.decision_curves(found, 3)
    """
    named = validations if isinstance(validations, Mapping) else {"Model": validations}
    for each in named.values() or [None]:
        require_result(each, Validation, "validate()")
    first, *others = named.values()
    for other in others:
        require_same_cases(first._measured, other._measured)
    if risks is None:
        risks = max(
            (each._measured.decision_risks(boundary) for each in named.values()), key=np.ptp
        )
    curves = [each.net_benefit(boundary, risks).sort_index() for each in named.values()]
    axes, styles = get_axes(ax), line_styles(len(curves))
    lines = [_draw_with_band(axes, *pair) for pair in zip(curves, styles, strict=True)]
    lines += axes.plot(curves[0].treat_all, color="0.35", linewidth=1)
    lines.append(axes.axhline(0, color="black", linewidth=1, linestyle=":"))
    top = max(max(curve.high.max() for curve in curves), 1e-9)
    event = _event(first, first.order[1] if boundary is None else boundary)
    axes.set(
        ylim=(-0.2 * top, 1.05 * top),
        xlabel=f"Risk of {event} at which to treat",
        ylabel=f"Net benefit ({_display.percent(first.confidence_level)} pointwise band)",
    )
    add_legend(axes, lines, [*map(literal, named), "Treat all", "Treat nobody"], "upper right")
    return axes


def _draw_points(axes: Axes, points: Any, style: dict[str, Any]) -> Any:
    axes.vlines(points.index, points.low, points.high, color=style["color"])
    return axes.plot(points.estimate, marker="o", linestyle="none", color=style["color"])[0]


def _draw_with_band(axes: Axes, curve: Any, style: dict[str, Any]) -> Any:
    color = style["color"]
    if len(curve) == 1:
        return _draw_points(axes, curve, style)
    axes.fill_between(curve.index, curve.low, curve.high, color=color, alpha=0.15, linewidth=0)
    return axes.plot(curve.estimate, **style)[0]


def _event(validation: Validation, boundary: Hashable) -> str:
    return literal(f"class {positive_classes(validation.order, boundary)}")
