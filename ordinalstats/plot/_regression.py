"""Predicted probabilities and odds ratios of an ordinal regression."""

from collections.abc import Hashable, Mapping
from textwrap import fill
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.ticker import LogLocator, NullFormatter

from ordinalstats import _display
from ordinalstats._inputs import check_proportion
from ordinalstats.errors import InputError
from ordinalstats.fitting._api import rows_along, weighted_quantiles
from ordinalstats.plot._along import draw_along, held_values
from ordinalstats.plot._docstrings import shared_docs
from ordinalstats.plot._forest import forest
from ordinalstats.plot._layout import tidied
from ordinalstats.plot._style import (
    REFERENCE_LINE,
    get_axes,
    line_styles,
    literal,
    ordered_colors,
    require_result,
)
from ordinalstats.regression import Effect, RegressionFit, RegressionModel
from ordinalstats.regression._api import PooledRegression


@tidied
@shared_docs
def predicted_probabilities(
    model: RegressionFit | PooledRegression,
    along: str,
    *,
    at: Mapping[str, Any] | None = None,
    effects: Literal["average", "zero"] = "average",
    confidence_level: float = 0.95,
    ax: Axes | None = None,
) -> Axes:
    r"""Draw each class's probability along one predictor, with pointwise confidence intervals.

    There is a line for each class, and the lines add up to 1. Each confidence interval holds for
    its own class and value of the predictor, and not for the whole curve.

    Parameters
    ----------
    model : RegressionFit or PooledRegression
        The result of `regression.fit`, or of `pool`.
    %(along)s
    effects : {"average", "zero"}, default "average"
        What to do with random intercepts. "average" integrates over them, which gives probabilities
        for the population. "zero" gives those of a median group.
    %(confidence_level, ax)s

    Returns
    -------
    %(axes)s

    Raises
    ------
    InputError
        If the model does not use ``along`` or a variable in ``at``, if ``confidence_level`` is not
        above 0.5, or if another argument has the wrong type or range.

    Warns
    -----
    %(font_warning)s

    See Also
    --------
    ordinalstats.regression.RegressionFit.predict_interval : The values that are drawn.
    ordinalstats.plot.odds_ratios : The model's effects as odds ratios.

    Notes
    -----
    For a model with location effects alone, the line of class :math:`k` is

    .. math::

        P(Y = k \mid x) = F(\theta_k - x^\top \beta) - F(\theta_{k-1} - x^\top \beta),

    where :math:`F` is the inverse link, :math:`x` holds the predictors' terms, :math:`\beta` their
    coefficients and :math:`\theta_k` the thresholds, with :math:`\theta_0 = -\infty` and
    :math:`\theta_K = \infty`. The confidence intervals come from the delta method, on the scale of
    each probability's log-odds.

    Examples
    --------
    The data are simulated from a proportional odds model.

    >>> import numpy as np
    >>> import ordinalstats as ost
    >>> rng = np.random.default_rng(0)
    >>> age, drug = rng.uniform(20, 80, 300), rng.choice(["no", "yes"], 300)
    >>> pain = np.digitize(rng.logistic(age / 20 - (drug == "yes")), [1, 3])
    >>> model = ost.regression.fit("pain ~ age + drug", {"pain": pain, "age": age, "drug": drug})
    >>> model.predict({"age": [50], "drug": ["yes"]}).round(2).to_numpy()
    array([[0.4 , 0.48, 0.12]])
    >>> ax = ost.plot.predicted_probabilities(model, "age", at={"drug": "yes"})
    """
    _require_cases(model)
    alpha = 1 - check_proportion("confidence_level", confidence_level)
    rows, is_discrete = rows_along(model._encoder, model._weights, along, at or {})
    table = model.predict_interval(rows, alpha, effects=effects)[["estimate", "low", "high"]]
    n_classes, axes, handles = len(model.order), get_axes(ax), []
    by_class = table.to_numpy().reshape(len(rows), n_classes, 3).transpose(1, 2, 0)
    for k, (color, style) in enumerate(
        zip(ordered_colors(n_classes), line_styles(n_classes), strict=True)
    ):
        style = {"color": color, "linestyle": style["linestyle"]}
        handles += draw_along(axes, rows[along], by_class[k], style, is_discrete, k, n_classes)
    held = held_values(rows, along)
    if model.random_sd:
        held.append("averaged over groups" if effects == "average" else "in a median group")
    axes.set_title(literal(fill(", ".join(held), 70)), fontsize="small")
    label = f"Probability ({_display.percent(confidence_level)} confidence interval)"
    axes.set(xlabel=literal(along), ylabel=label, ylim=(0, min(axes.get_ylim()[1], 1.02)))
    names = map(literal, _display.class_names(model.order))
    axes.legend(
        handles, names, title="Class", loc="center left", bbox_to_anchor=(1, 0.5), frameon=False
    )
    return axes


@tidied
@shared_docs
def odds_ratios(
    model: RegressionModel,
    *,
    confidence_level: float = 0.95,
    method: Literal["auto", "wald", "profile"] = "auto",
    ax: Axes | None = None,
) -> Axes:
    r"""Draw the odds ratios of an ordinal logistic regression as a forest plot.

    Each effect has a row with its odds ratio and confidence interval, on a logarithmic axis with a
    dotted line at 1. A ratio above 1 means greater odds of a higher class. A factor's level is
    named with its reference level, as in "drug (yes vs no)".

    Parameters
    ----------
    model : RegressionModel
        A model with the logit link, from `regression.fit`, `pool` or `regression.load`.
    %(confidence_level)s
    method : {"auto", "wald", "profile"}, default "auto"
        How to compute the confidence intervals. "wald" uses the standard errors and the normal
        distribution. "auto" is the same in ordinary data, and is wider for few cases, clusters or
        groups. "profile" uses the profile likelihood, and takes no weights, clusters or strata.
    %(ax)s

    Returns
    -------
    %(axes)s

    Raises
    ------
    InputError
        If the link is not the logit, if the model has no effects, if ``method`` does not apply to
        it, or if another argument has the wrong type or range.

    Warns
    -----
    %(font_warning)s

    See Also
    --------
    ordinalstats.regression.RegressionFit.odds_ratios : The values that are drawn.
    ordinalstats.plot.predicted_probabilities : The model's effects as probabilities.

    Notes
    -----
    The odds ratio of a location coefficient :math:`\beta_j` is :math:`e^{\beta_j}`. One more unit
    of that term multiplies the odds :math:`P(Y > k) / P(Y \le k)` by it, at every threshold
    :math:`k`. A nominal effect :math:`v` has the ratio :math:`e^{-v}` at its own threshold. With
    random intercepts the ratios hold within a group, and with scale effects they hold where the
    scale terms are 0. A variable that is also in the scale has no odds ratio, and is not drawn.

    Examples
    --------
    The data are simulated from a proportional odds model.

    >>> import numpy as np
    >>> import ordinalstats as ost
    >>> rng = np.random.default_rng(0)
    >>> age, drug = rng.uniform(20, 80, 300), rng.choice(["no", "yes"], 300)
    >>> pain = np.digitize(rng.logistic(age / 20 - (drug == "yes")), [1, 3])
    >>> model = ost.regression.fit("pain ~ age + drug", {"pain": pain, "age": age, "drug": drug})
    >>> model.odds_ratios().round(2)
                 estimate   low  high
    age              1.07  1.05  1.08
    drug[T.yes]      0.22  0.14  0.35
    >>> ax = ost.plot.odds_ratios(model)
    """
    require_result(model, RegressionModel, "regression.fit()")
    level = check_proportion("confidence_level", confidence_level)
    table = model.odds_ratios(1 - level, method=method)
    if table.empty:
        raise InputError("The model has no effects, and so no odds ratios to draw.")
    named = table.set_axis([model._parameters.in_words.get(name, name) for name in table.index])
    axes = forest(named, reference=1, log=True, ax=ax)
    interval = f"{_display.percent(level)} confidence interval"
    axes.set_xlabel(f"Odds ratio for a higher class{model._odds_hold} ({interval})")
    return axes


@tidied
@shared_docs
def odds_ratio_curve(
    model: RegressionFit | PooledRegression,
    along: str,
    *,
    at: Mapping[str, Any] | None = None,
    reference: Any = None,
    boundary: Hashable = None,
    confidence_level: float = 0.95,
    ax: Axes | None = None,
) -> Axes:
    r"""Draw the odds ratio of each value of a predictor against a reference value.

    It shows the shape of a spline. The axis is logarithmic, so a linear effect is a straight line.
    The confidence intervals are pointwise, and have no width at the reference.

    Parameters
    ----------
    model : RegressionFit or PooledRegression
        A model with the logit link.
    %(along)s
    reference : optional
        The value whose odds ratio is 1; by default the median, or a factor's reference level.
    boundary : label, optional
        The lowest class that counts as higher. It is needed for a nominal term.
    %(confidence_level, ax)s

    Returns
    -------
    %(axes)s

    Raises
    ------
    InputError
        If the model has no such odds ratio, or an argument has the wrong type or range.

    Warns
    -----
    %(font_warning)s

    See Also
    --------
    ordinalstats.regression.RegressionFit.odds_ratio : The values that are drawn.

    Notes
    -----
    At the value :math:`a`, for the reference :math:`a_0`, the curve is
    :math:`\exp\{(x(a) - x(a_0))^\top \beta\}`.

    Examples
    --------
    The data are simulated, with a risk that is lowest at 50.

    >>> import numpy as np
    >>> import ordinalstats as ost
    >>> rng = np.random.default_rng(0)
    >>> age = rng.uniform(20, 80, 300)
    >>> pain = np.digitize(rng.logistic((age - 50) ** 2 / 300), [0, 2])
    >>> model = ost.regression.fit("pain ~ bs(age, df=4)", {"pain": pain, "age": age})
    >>> ax = ost.plot.odds_ratio_curve(model, "age", reference=50)
    """
    _require_cases(model)
    encoder, level = model._encoder, check_proportion("confidence_level", confidence_level)
    rows, is_discrete = rows_along(encoder, model._weights, along, at or {})
    if reference is None:
        median = weighted_quantiles(encoder.frame[along], model._weights, [0.5])
        reference = (encoder.levels_of(along) if encoder.is_factor(along) else median)[0]
    used = [
        {name for x in term for name in x.columns}
        for f in encoder.formulas.values()
        for term in f.terms
    ]
    rows = rows[
        [name for name in rows if any({name, along} <= own for own in used) or name == along]
    ]
    held = {name: rows[name].iloc[0] for name in rows if name != along}
    values = (
        rows[along]
        if is_discrete
        else pd.Series(sorted({*rows[along][::3], rows[along].iloc[-1], reference}))
    )
    figures = np.ones((3, len(values)))
    for j, value in enumerate(values):
        if value != reference:
            found = model.odds_ratio(along, [reference, value], at=held, boundary=boundary)
            interval = found.confidence_interval(level)
            figures[:, j] = found.estimate, interval.low, interval.high
    axes = get_axes(ax)
    axes.axhline(1, **REFERENCE_LINE)
    draw_along(axes, values, figures, {"color": ordered_colors(2)[0]}, is_discrete)
    against = held_values(pd.DataFrame({along: [reference], "": [0]}), "")
    axes.set_title(
        literal(fill(", ".join([f"against {against[0]}", *held_values(rows, along)]), 70)),
        fontsize="small",
    )
    label = f"Odds ratio for a higher class{model._odds_hold} ({_display.percent(level)} CI)"
    axes.set(xlabel=literal(along), ylabel=label, yscale="log")
    axes.yaxis.set(
        major_locator=LogLocator(subs=(1, 2, 5) if np.ptp(np.log10(figures)) < 3 else (1,)),
        major_formatter="{x:g}",
        minor_formatter=NullFormatter(),
    )
    return axes


@tidied
@shared_docs
def effect(result: Effect, *, ax: Axes | None = None) -> Axes:
    """Draw the standardised class probabilities as a divided bar for each value of the predictor.

    A shift towards higher classes shows as a shift of all divisions to the left. The bars have no
    confidence intervals; `plot.forest` draws those, from any of the effect's tables.

    Parameters
    ----------
    result : Effect
        From `regression.RegressionFit.effect`.
    %(ax)s

    Returns
    -------
    %(axes)s

    Raises
    ------
    InputError
        If an argument has the wrong type.

    Warns
    -----
    %(font_warning)s

    See Also
    --------
    ordinalstats.plot.predicted_probabilities : The probabilities with other predictors held.

    Examples
    --------
    >>> import ordinalstats as ost
    >>> data = {"pain": [1, 2, 3] * 2, "drug": ["no"] * 3 + ["yes"] * 3}
    >>> model = ost.regression.fit("pain ~ drug", data, counts=[10, 20, 30, 30, 20, 10])
    >>> ax = ost.plot.effect(model.effect("drug"))
    """
    require_result(result, Effect, "a regression's effect()")
    table, n_classes, axes = result.probabilities.estimate, len(result.order), get_axes(ax)
    shares, keys = table.to_numpy().reshape(-1, n_classes), table.index[::n_classes]
    names = [
        ", ".join(f"{k} = {_display.score(x)}" for k, x in zip(keys.names, key[:-1], strict=False))
        for key in keys
    ]
    if ax is None:
        axes.figure.set_size_inches(7, 1.2 + 0.45 * len(names))
    starts, bars = shares.cumsum(axis=1) - shares, []
    for k, color in enumerate(ordered_colors(n_classes)):
        bars.append(
            axes.barh(
                range(len(names)), shares[:, k], 0.7, starts[:, k], color=color, edgecolor="white"
            )
        )
        is_dark = np.dot(to_rgb(color), [0.3, 0.59, 0.11]) < 0.55
        labels = [f"{share:.0%}" if share >= 0.06 else "" for share in shares[:, k]]
        axes.bar_label(
            bars[-1],
            labels,
            label_type="center",
            color="white" if is_dark else "black",
            fontsize="small",
        )
    axes.set_yticks(range(len(names)), [literal(fill(name, 30)) for name in names])
    axes.set(xlim=(0, 1), ylim=(len(names) - 0.5, -0.5), xlabel="Standardised probability")
    classes = map(literal, _display.class_names(result.order))
    axes.legend(
        bars, classes, title="Class", loc="center left", bbox_to_anchor=(1, 0.5), frameon=False
    )
    return axes


def _require_cases(model: Any) -> None:
    if not isinstance(model, PooledRegression):
        require_result(model, RegressionFit, "regression.fit()")
