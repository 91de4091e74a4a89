"""A forest plot: any set of estimates with their intervals, one to a row."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes

from ordinalstats import _display
from ordinalstats._inputs import check_choice, check_integer, check_proportion, mention, preview
from ordinalstats._typing import Floats
from ordinalstats.analyses._api import Screen
from ordinalstats.combining._api import RandomEffects, Subgroups
from ordinalstats.errors import InputError
from ordinalstats.estimates._api import Estimate, Intervals
from ordinalstats.plot._docstrings import shared_docs
from ordinalstats.plot._layout import tidied
from ordinalstats.plot._style import REFERENCE_LINE, get_axes, line_styles, literal

_COLUMNS = ["estimate", "low", "high"]
_TOP_OF_A_SCREEN = 20
_MAX_ROWS = 200
_LONGEST_LINE = 40  # Characters of a name.
_INCHES_FOR_A_ROW = 0.27


@dataclass(frozen=True, eq=False)
class _Rows:
    names: list[str]
    figures: Floats  # For each row its estimate, low and high.
    label: str = "Estimate"
    level: float | None = None
    chance: float | None = None


@tidied
@shared_docs
def forest(
    estimates: Any,
    *,
    reference: float | Literal["chance"] | None = "chance",
    log: bool = False,
    top: int | None = None,
    confidence_level: float | None = None,
    intervals: Intervals | None = None,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a forest plot of estimates and their confidence intervals.

    Each row has a square at the estimate, a line for the interval, and the numbers beside them. A
    value that lies off the axis, such as an infinite limit or 0 on a logarithmic scale, is drawn
    as an arrow. A row that has no estimate or no interval keeps its name, and says so.

    Parameters
    ----------
    estimates : mapping, Screen, Subgroups, RandomEffects or pandas.DataFrame
        What to draw, in at most 200 rows. A mapping takes names to `Estimate` objects. A `Screen`
        gives its best markers, by the lower limits of their intervals. `Subgroups` gives each
        group and then the pooled estimate, and `RandomEffects` each group, the mean and the
        prediction interval. A table needs the columns estimate, low and high. Its index names the
        rows, unless that merely counts them and there are columns of text.
    reference : float, "chance" or None, default "chance"
        Where to draw a dotted vertical line, such as 1 for ratios. "chance" draws it at the chance
        level if all the estimates have the same one, and None draws no line.
    log : bool, default False
        Whether the axis is logarithmic, as suits odds ratios and likelihood ratios.
    top : int, optional
        Draw only this many rows, from the first. By default all are drawn, or 20 of a `Screen`.
    confidence_level : float, optional
        The confidence level: by default 0.95 for a mapping, and its own for `Subgroups`. It cannot
        be given with a screen or a table, whose intervals are already computed.
    intervals : {"auto", "standard"}, optional
        The method of the intervals: by default "auto" for a mapping, and its own for `Subgroups`.
        It cannot be given with a screen or a table either.
    label : str, optional
        The name of the quantity, for the axis. By default it is the estimates' common measure, or
        else "Estimate".
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default a new figure is made, as tall as the rows need.

    Returns
    -------
    %(axes)s

    Raises
    ------
    InputError
        If there are no rows or over 200, if a lower limit is above its upper limit, if ``log`` is
        true and a value is negative, or if an argument has the wrong type.

    Warns
    -----
    %(font_warning)s

    See Also
    --------
    ordinalstats.plot.odds_ratios : A forest plot of a regression's odds ratios.
    ordinalstats.compare : Test the differences between markers measured on the same cases.

    Examples
    --------
    The data are simulated, with three markers of falling strength.

    >>> import numpy as np
    >>> import ordinalstats as ost
    >>> rng, y = np.random.default_rng(0), np.repeat([1, 2, 3], 40)
    >>> shifts = {"strong": 1.5, "moderate": 0.8, "weak": 0.3}
    >>> found = {name: ost.vus(y, rng.normal(shift * y)) for name, shift in shifts.items()}
    >>> [round(result.estimate, 2) for result in found.values()]
    [0.7, 0.43, 0.3]
    >>> ax = ost.plot.forest(found)
    """
    top = None if top is None else check_integer("top", top, 1)
    rows = _read(estimates, top, confidence_level, intervals)
    line = rows.chance if isinstance(reference, str) and reference == "chance" else reference
    _check(rows, line, log)
    n_rows, is_new = len(rows.names), ax is None
    axes = get_axes(ax)
    if is_new:
        longest = max(map(len, rows.names))
        lines = 1 + longest // _LONGEST_LINE
        across, up = 0.08 * min(longest, _LONGEST_LINE), _INCHES_FOR_A_ROW * lines * n_rows
        axes.figure.set_size_inches(5.8 + across, 0.9 + up)
    if log:
        _use_log_scale(axes)
    left, right = _span(np.append(rows.figures, np.nan if line is None else line), log)
    if line is not None:
        axes.axvline(line, **REFERENCE_LINE)
    _draw(axes, rows.figures, left, right)

    axes.set(xlim=(left, right), ylim=(n_rows - 0.4, -0.6))
    axes.set_yticks(range(n_rows), [literal(name) for name in rows.names])
    axes.tick_params(axis="y", length=0, pad=9)
    axes.spines[["left", "right", "top"]].set_visible(False)
    interval = "CI" if rows.level is None else f"{_display.percent(rows.level)} CI"
    axes.set_xlabel(f"{literal(rows.label if label is None else label)} ({interval})")
    for place, figures in enumerate(rows.figures):
        axes.annotate(
            _describe(figures),
            (1, place),
            xycoords=axes.get_yaxis_transform(),
            xytext=(10, 0),
            textcoords="offset points",
            va="center",
            fontsize="small",
        )
    return axes


def _read(
    estimates: Any, top: int | None, level: float | None, intervals: Intervals | None
) -> _Rows:
    import pandas as pd

    if intervals is not None:
        check_choice("intervals", intervals, get_args(Intervals))
    if isinstance(estimates, Subgroups):
        level = estimates.confidence_level if level is None else level
        intervals = intervals or estimates.intervals
        estimates = {**estimates.estimates, "Pooled within groups": estimates.pooled}
    if isinstance(estimates, Mapping):
        level = 0.95 if level is None else check_proportion("confidence_level", level)
        return _from_estimates(dict(list(estimates.items())[:top]), level, intervals or "auto")
    if not isinstance(estimates, Screen | RandomEffects | pd.DataFrame):
        raise InputError(
            "estimates must be a mapping from names to estimates, a Screen, or a pandas DataFrame "
            f"with the columns {_COLUMNS}, not {type(estimates).__name__}."
        )
    if level is not None or intervals is not None:
        name = "intervals" if level is None else "confidence_level"
        raise InputError(
            f"A screen, summary or table brings its own intervals. Pass {name} where it is made."
        )
    if isinstance(estimates, RandomEffects):
        rows = _from_estimates(estimates.estimates, estimates.confidence_level, estimates.intervals)
        summary = estimates.to_frame().loc[["mean", "new_group"], _COLUMNS]
        names = [*rows.names, "Mean (random effects)", "A new group (prediction)"]
        return replace(rows, names=names[:top], figures=np.vstack([rows.figures, summary])[:top])
    if isinstance(estimates, Screen):
        best = estimates.top(top or _TOP_OF_A_SCREEN)
        names = [
            _name(marker) + (" (decreasing)" if direction == "decreasing" else "")
            for marker, direction in best["direction"].items()
        ]
        figures = best[["vus", "low", "high"]].to_numpy()
        measure = _display.measure_name(estimates.order)
        return _Rows(names, figures, measure, estimates.confidence_level, estimates.chance)
    if any(list(estimates.columns).count(column) != 1 for column in _COLUMNS):
        raise InputError(
            f"The table needs the columns {_COLUMNS}, once each, but has "
            f"{preview(estimates.columns)}. Rename them."
        )
    table = estimates.iloc[:top]
    try:
        figures = table[_COLUMNS].astype("Float64").to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError):
        raise InputError(f"The columns {_COLUMNS} must hold numbers.") from None
    return _Rows(_row_names(table), figures)


def _row_names(table: Any) -> list[str]:
    """Name rows by the index or, if that merely counts them, by the columns of text."""
    texts = table.drop(columns=_COLUMNS).select_dtypes(exclude="number")
    if table.index.dtype.kind == "i" and table.index.name is None and texts.size:
        return [_name(tuple(row.dropna())) for _, row in texts.iterrows()]
    prefix = "class \N{GREATER-THAN OR EQUAL TO} " if table.index.names[0] == "boundary" else ""
    return [prefix + _name(key) for key in table.index]


def _from_estimates(estimates: Mapping[Hashable, Any], level: float, intervals: Intervals) -> _Rows:
    figures = np.full((len(estimates), 3), np.nan)
    for row, (name, result) in zip(figures, estimates.items(), strict=True):
        if not isinstance(result, Estimate):
            raise InputError(
                f"estimates[{name!r}] must be an Estimate, as from vus, not "
                f"{type(result).__name__}. Pass plain numbers in a DataFrame."
            )
        row[0] = result.estimate
        if result.standard_error is not None:
            interval = result.confidence_interval(level, method=intervals)
            row[1:] = interval.low, interval.high
    measures = {
        _display.measure_name(result.order, result.measure.removesuffix(" within groups"))
        for result in estimates.values()
    }
    chances = {None if np.isnan(each.chance) else each.chance for each in estimates.values()}
    label = measures.pop() if len(measures) == 1 else "Estimate"
    chance = chances.pop() if len(chances) == 1 else None
    return _Rows([_name(key) for key in estimates], figures, label, level, chance)


def _name(key: Hashable) -> str:
    return ", ".join(map(str, key)) if isinstance(key, tuple) else str(key)


def _check(rows: _Rows, line: object, log: bool) -> None:
    if not 0 < len(rows.names) <= _MAX_ROWS:
        raise InputError(
            f"A forest plot takes 1 to {_MAX_ROWS} rows, not {len(rows.names)}. "
            "Choose some, as with top=."
        )
    if line is not None and not (isinstance(line, Real) and np.isfinite(float(line))):
        raise InputError(f'reference must be a finite number, "chance" or None, not {line!r}.')
    names = np.array(rows.names, dtype=object)
    if (backwards := rows.figures[:, 1] > rows.figures[:, 2]).any():
        raise InputError(f"low is above high in the {mention('row', names[backwards])}.")
    if log and (negative := (rows.figures < 0).any(axis=1)).any():
        raise InputError(
            f"A log scale cannot show the negative values of {preview(names[negative])}. "
            "Pass log=False."
        )
    if log and isinstance(line, Real) and float(line) <= 0:
        raise InputError(f"A log scale cannot show a line at {line}. Pass another reference.")


def _span(values: Floats, log: bool) -> tuple[float, float]:
    """Return ends for the axis that leave room for arrows beyond all that it can show."""
    shown = values[np.isfinite(values)]
    shown = np.log10(shown[shown > 0]) if log else shown
    least, most = (shown.min(), shown.max()) if len(shown) else (0.0, 0.0)
    margin = 0.08 * (most - least) or 0.1 * abs(most) or 0.5
    ends = least - margin, most + margin
    return (10 ** ends[0], 10 ** ends[1]) if log else ends


def _use_log_scale(ax: Axes) -> None:
    ax.set_xscale("log")
    # Plain numbers, with labels between the powers of ten only where there is room.
    ax.xaxis.set_major_formatter(ticker.FormatStrFormatter("%g"))
    ax.xaxis.set_minor_formatter(_PlainMinorLabels(minor_thresholds=(1.5, 0.4)))


class _PlainMinorLabels(ticker.LogFormatter):
    def __call__(self, x: float, pos: int | None = None) -> str:
        return f"{x:g}" if super().__call__(x, pos) else ""


def _draw(ax: Axes, figures: Floats, left: float, right: float) -> None:
    color, places = line_styles(1)[0]["color"], np.arange(len(figures))
    estimate, low, high = np.clip(figures, left, right).T
    has_interval = ~np.isnan(low + high)
    ax.hlines(places[has_interval], low[has_interval], high[has_interval], color=color)
    inside = (left < estimate) & (estimate < right)
    ax.plot(estimate[inside], places[inside], "s", color=color, markersize=5)
    for end, arrow, is_off in ((left, "<", figures < left), (right, ">", figures > right)):
        at = places[is_off.any(axis=1)]
        ax.plot(np.full(len(at), end), at, arrow, color=color, markersize=6, clip_on=False)


def _describe(figures: Floats) -> str:
    decimals = _display.decimals_for(*figures[1:])
    estimate, low, high = (_number(value, decimals) for value in figures)
    if np.isnan(figures[1:]).all():
        return "not estimated" if np.isnan(figures[0]) else f"{estimate} (no interval)"
    return f"{estimate} ({low} to {high})"


def _number(value: float, decimals: int) -> str:
    if np.isnan(value):
        return "undefined"
    if np.isinf(value):
        return "∞" if value > 0 else "-∞"
    if abs(value) >= 1e6:
        return f"{value:.3g}"
    if abs(value) >= 10:
        return f"{value:.1f}"
    return _display.number(value, decimals)
