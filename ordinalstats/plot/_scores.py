"""The scores themselves, class by class."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ordinalstats import _display
from ordinalstats._inputs import Cases, Sample, ScoreScale, as_sample, is_name, looked_up
from ordinalstats._typing import Array, Floats, Indices, NanPolicy, Order
from ordinalstats.plot._docstrings import shared_docs
from ordinalstats.plot._layout import tidied
from ordinalstats.plot._style import get_axes, literal, ordered_colors
from ordinalstats.roc._api import cumulative_mass, rate_rounding

_MOST_GRADES = 8
_GOLDEN_RATIO = (5**0.5 - 1) / 2


@tidied
@shared_docs
def scores_by_class(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    data: Any = None,
    order: Order = None,
    nan_policy: NanPolicy = "raise",
    counts: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    ax: Axes | None = None,
) -> Axes:
    r"""Draw the scores of each class, with their median and quartiles.

    Each row of the data is a point, spread sideways to limit overlap. The box runs from the first
    to the third quartile, and the thick line is the median. Infinite scores are drawn as triangles
    beyond the finite ones. The axes take their labels from the columns' names.

    Parameters
    ----------
    %(y_true, y_score, data, order, nan_policy)s
    counts : array_like of shape (n,), optional
        Frequencies: how many cases each row stands for. A row is still one point, whose area is
        proportional to its count.
    sample_weight : array_like of shape (n,), optional
        Sampling weights, finite and not negative. They weight the quartiles, and the area of each
        point is proportional to its weight.
    %(ax)s

    Returns
    -------
    %(axes)s

    Raises
    ------
    %(sample_errors, input_error)s

    Warns
    -----
    %(font_warning)s

    See Also
    --------
    ordinalstats.plot.pairwise_curves : How well the scores separate each pair of classes.
    ordinalstats.vus : How well they order all the classes.

    Notes
    -----
    With :math:`F` the weighted empirical distribution function of a class, its quantile at
    :math:`p` is

    .. math::

        \tfrac12 \bigl(\min\{x : F(x) \ge p\} + \min\{x : F(x) > p\}\bigr),

    which gives the usual median. The sideways spread uses no random numbers, so the same data
    always give the same picture.

    Examples
    --------
    The data are simulated from three normal classes.

    >>> import ordinalstats as ost
    >>> X, y = ost.models.Gaussian([0, 1.5, 3], 1).sample(150, rng=0)
    >>> round(ost.vus_score(y, X[:, 0]), 2)
    0.69
    >>> ax = ost.plot.scores_by_class(y, X[:, 0])
    """
    columns = looked_up(
        data, y_true=y_true, y_score=y_score, counts=counts, sample_weight=sample_weight
    )
    sample = as_sample(**columns, order=order, direction="increasing", nan_policy=nan_policy)
    axes = get_axes(ax)
    draw_scores(axes, sample)
    axes.set(xlabel=_title(y_true, "Class"), ylabel=_title(y_score, "Score"))
    label_levels(axes, sample.scale)
    return axes


def draw_scores(axes: Axes, sample: Sample, most_points: int | None = None) -> int:
    """Draw each class's points and box, and return the number of points.

    A class with more than ``most_points`` rows shows evenly chosen ones. Its box is that of all.
    """
    cases, scores = sample.cases, sample.scale.sign * sample.keys
    heights = _finite_heights(scores)
    weights = np.ones(len(heights)) if cases.weights is None else cases.weights
    drawn = [rows[:: -(-len(rows) // (most_points or len(rows)))] for rows in cases.rows_by_class]
    n_points = sum(map(len, drawn))
    areas = np.clip(4000 / n_points, 3, 16) * weights / weights.mean()
    colors = ordered_colors(len(cases.order))
    for k, (rows, whole_class) in enumerate(zip(drawn, cases.rows_by_class, strict=True)):
        # An even spread that needs no random numbers, so the picture is reproducible.
        offsets = k + 0.5 * ((0.5 + np.arange(len(rows)) * _GOLDEN_RATIO) % 1 - 0.5)
        keys = scores[rows]
        for marker, shown in {
            "o": np.isfinite(keys),
            "^": keys == np.inf,
            "v": keys == -np.inf,
        }.items():
            if shown.any():
                axes.scatter(
                    offsets[shown],
                    heights[rows][shown],
                    s=areas[rows][shown] * (1 if marker == "o" else 3),
                    marker=marker,
                    color=colors[k],
                    alpha=0.7,
                    linewidths=0,
                    rasterized=len(rows) > 2000,
                )
        _draw_quartiles(axes, k, heights[whole_class], weights[whole_class])
    _name_classes(axes, cases)
    return n_points


def has_few_values(sample: Sample) -> bool:
    """Tell whether the scores are grades, whose quartiles would mostly coincide."""
    return len(np.unique(sample.keys)) <= min(_MOST_GRADES, len(sample.keys) / 3)


def draw_proportions(axes: Axes, sample: Sample, title: str) -> None:
    """Draw a bar for each class, split by the proportion of its cases at each value."""
    cases, scale = sample.cases, sample.scale
    scores, places = np.unique(scale.sign * sample.keys, return_inverse=True)
    weights = np.zeros((len(scores), len(cases.order)))
    np.add.at(weights, (places, cases.codes), 1 if cases.weights is None else cases.weights)
    shares = weights / weights.sum(axis=0)
    layers = zip(shares, shares.cumsum(axis=0) - shares, ordered_colors(len(scores)), strict=True)
    bars = [
        axes.bar(range(len(own)), own, 0.7, below, color=color, edgecolor="white", linewidth=0.5)
        for own, below, color in layers
    ]
    names = [literal(_display.score(x)) for x in scale.to_scores(scale.sign * scores).tolist()]
    beside: dict[str, Any] = {"loc": "center left", "bbox_to_anchor": (1, 0.5), "frameon": False}
    axes.legend(bars[::-1], names[::-1], fontsize="small", handlelength=1, **beside)
    axes.set(ylim=(0, 1), ylabel=f"Proportion of the class, by {title}")
    _name_classes(axes, cases)


def _name_classes(axes: Axes, cases: Cases) -> None:
    sizes = zip(_display.class_names(cases.order), cases.class_counts.values(), strict=True)
    names = [f"{literal(name)}\n(n = {count})" for name, count in sizes]
    axes.set_xticks(range(len(names)), names)
    axes.set_xlim(-0.6, len(names) - 0.4)


def _finite_heights(keys: Floats) -> Floats:
    finite = keys[np.isfinite(keys)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0, 0)
    margin = 0.08 * (high - low) or 1
    return np.clip(keys, low - margin, high + margin)


def quantile_places(weights: Array, rates: Floats) -> tuple[Indices, Indices]:
    """Return where the quantiles lie among sorted values, from below and from above.

    Averaging the two gives the usual median of an even count.
    """
    shares = cumulative_mass(weights)[1:]
    return (
        np.searchsorted(shares, rates - rate_rounding(rates), side="left"),
        np.searchsorted(shares, rates + rate_rounding(rates), side="right"),
    )


def _draw_quartiles(axes: Axes, position: int, heights: Floats, weights: Floats) -> None:
    in_order = np.argsort(heights)
    first, last = quantile_places(weights[in_order], np.array([0.25, 0.5, 0.75]))
    low, median, high = heights[in_order[first]] / 2 + heights[in_order[last]] / 2
    left, right = position - 0.32, position + 0.32
    axes.plot([left, right, right, left, left], [low, low, high, high, low], color="0.2", lw=0.9)
    axes.plot([left, right], [median, median], color="0.1", lw=2, solid_capstyle="butt")


def label_levels(axes: Axes, scale: ScoreScale, most: int = 12) -> None:
    """Name the levels of scores that are drawn by rank."""
    if scale.values is not None:
        ticks = np.unique(np.linspace(0, len(scale.values) - 1, most).round().astype(int))
        axes.set_yticks(ticks, [literal(value) for value in scale.values[ticks]])


def _title(given: Any, default: str) -> str:
    return literal(given if is_name(given) else getattr(given, "name", None) or default)
