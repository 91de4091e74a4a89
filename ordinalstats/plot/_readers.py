"""Each reader's values in a reader study."""

from itertools import cycle
from typing import get_args

import numpy as np
from matplotlib.axes import Axes

from ordinalstats import _display
from ordinalstats._inputs import check_choice
from ordinalstats.combining._api import ReaderStudy
from ordinalstats.errors import InputError
from ordinalstats.estimates._api import Intervals, estimate_frame
from ordinalstats.plot._docstrings import shared_docs
from ordinalstats.plot._layout import tidied
from ordinalstats.plot._style import (
    MARKERS,
    add_legend,
    get_axes,
    line_styles,
    literal,
    require_result,
)

_MOST_READERS = 200


@tidied
@shared_docs
def readers(study: ReaderStudy, *, intervals: Intervals = "auto", ax: Axes | None = None) -> Axes:
    """Draw each reader's estimate under each test, above the means over readers.

    The bars are confidence intervals. A reader's own holds for that reader, and that of a mean
    allows for readers and cases as the study does. Tests differ in colour and in shape.

    Parameters
    ----------
    study : ReaderStudy
        The result of `reader_study`, with up to 200 readers.
    intervals : {"auto", "standard"}, default "auto"
        The method of the intervals.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default a new figure is made, as tall as the rows need.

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
    ordinalstats.plot.roc_curves : The average curve of each test.
    ordinalstats.ReaderStudy.to_frame : The same figures as a table.

    Examples
    --------
    Four simulated readers rate 60 cases, unaided and aided.

    >>> import numpy as np
    >>> import ordinalstats as ost
    >>> rng, (aided, reader, case) = np.random.default_rng(0), np.indices((2, 4, 60)).reshape(3, -1)
    >>> truth = case % 2
    >>> rating = rng.normal(truth * (1 + aided) + rng.normal(size=60)[case]).round()
    >>> study = ost.reader_study(truth, rating, reader=reader, case=case, test=aided)
    >>> ax = ost.plot.readers(study)
    """
    require_result(study, ReaderStudy, "reader_study()")
    check_choice("intervals", intervals, get_args(Intervals))
    n_tests, level = len(study.estimates), study.confidence_level
    frame = estimate_frame([each._fit for each in study._answers.values()], None, level, intervals)
    rows = {name: j for j, name in enumerate(dict.fromkeys(name for name, _ in study.results))}
    if len(rows) > _MOST_READERS:
        raise InputError(f"This plot takes up to {_MOST_READERS} readers, not {len(rows)}.")
    axes, handles, last = get_axes(ax), [], len(rows) + 0.3
    if ax is None:
        axes.figure.set_size_inches(6.4, 1.3 + (0.12 + 0.13 * n_tests) * (len(rows) + 1))
    offsets = (np.arange(n_tests) - (n_tests - 1) / 2) * 0.6 / n_tests
    looks = zip(offsets, line_styles(n_tests), cycle(MARKERS))
    for (test, mean), (offset, style, shape) in zip(study.estimates.items(), looks, strict=True):
        is_own = [own == test for _, own in study.results]
        places = [rows[name] for name, own in study.results if own == test]
        for table, at, size in [
            (frame[is_own], np.add(places, offset), 1.0),
            (estimate_frame([mean._fit], None, level, intervals), [last + offset], 1.6),
        ]:
            axes.hlines(at, table["low"], table["high"], color=style["color"], linewidth=size**2)
            points = axes.plot(table["estimate"], at, shape, color=style["color"], ms=5 * size)
        handles += points
    for row in range(0, len(rows), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="0.95", zorder=0)
    axes.axhline(len(rows) - 0.35, color="0.8", linewidth=0.8)
    axes.set_yticks([*rows.values(), last], [*map(literal, rows), "Mean"])
    measure = _display.measure_name(study.order, next(iter(study._answers.values())).measure)
    xlabel = f"{literal(measure)} ({_display.percent(level)} CI)"
    axes.set(ylim=(last + 0.6, -0.6), xlabel=xlabel, ylabel="Reader")
    axes.grid(axis="x", color="0.88")
    axes.set_axisbelow(True)
    if n_tests > 1:
        add_legend(axes, handles, list(map(literal, study.estimates)), "upper left")
    return axes
