import matplotlib.pyplot as plt
import numpy as np
import pytest

import ordinalstats as ost
from ordinalstats.report._blocks import Picture, of_kind
from ordinalstats.report.sections.thresholds import _marker_panels

ORDER = ["_none", r"$\bad{$", "severe"]
Y, X = np.repeat(ORDER, 4), [1, 2, 3, 5, 3, 4, 6, 8, 6, 7, 9, np.inf]
SURFACE = ost.roc_surface(Y, X, order=ORDER)


@pytest.mark.parametrize(
    ("draw", "projection"),
    [
        (lambda ax: ost.plot.surface(SURFACE, ax=ax, resolution=11), "3d"),
        (lambda ax: ost.plot.contour(SURFACE, ax=ax), None),
        (lambda ax: ost.plot.pairwise_curves(SURFACE, ax=ax), None),
        (lambda ax: ost.plot.universal_curve(SURFACE, ax=ax), None),
        (lambda ax: ost.plot.scores_by_class(Y, X, order=ORDER, ax=ax), None),
    ],
)
def test_plots_use_the_given_axes_and_show_class_names_as_text(draw, projection, tmp_path):
    ax = plt.figure().add_subplot(projection=projection)
    assert draw(ax) is ax
    with plt.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(tmp_path / "plot.svg")
    drawing = (tmp_path / "plot.svg").read_text(encoding="utf-8")
    assert all(name in drawing for name in ORDER)
    with pytest.raises(ost.errors.InputError, match="ax must be"):
        draw(plt.figure().add_subplot(projection=None if projection else "3d"))


def test_contour_puts_the_first_class_on_the_horizontal_axis():
    surface = ost.roc_surface([1, 1, 2, 3], [1, 3, 2, 4])  # Height 1 up to alpha = 1/2, then 0.
    top_band = ost.plot.contour(surface).collections[0].get_paths()[-1].vertices
    assert top_band.max(axis=0) == pytest.approx([0.5, 1], abs=0.01)


def test_drawn_curves_enclose_their_aucs():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 6, 60_000)
    surface = ost.roc_surface(y, rng.normal(y))
    lines = ost.plot.pairwise_curves(surface).lines[:-1]
    areas = [-np.trapezoid(line.get_ydata()[::-1], line.get_xdata()[::-1]) for line in lines]
    assert areas == pytest.approx([surface.auc(k, k + 1) for k in range(5)], abs=1e-4)


def test_every_score_is_drawn_with_the_usual_median():
    ax = ost.plot.scores_by_class(Y, X, order=ORDER)
    assert sum(len(points.get_offsets()) for points in ax.collections) == len(X)
    assert ax.lines[1].get_ydata()[0] == 2.5


def test_surface_plots_need_three_classes():
    with pytest.raises(ost.errors.InputError, match="pairwise_curves"):
        ost.plot.surface(ost.roc_surface([0, 1], [0, 1]))
    with pytest.raises(ost.errors.InputError, match="needs a ROCSurface"):
        ost.plot.contour(0.75)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_reports_boxes_are_those_of_all_rows_though_few_are_drawn(sign, monkeypatch):
    monkeypatch.setattr(_marker_panels, "_MOST_POINTS", 10)
    y, visit = np.repeat([0, 1], 20), np.arange(40) % 2  # Every other row is a second visit.
    x = sign * (3 * y + 2 * visit + np.arange(40) / 100)
    options = {"decreasing": ["x"] * (sign < 0), "n_resamples": 199}
    found = ost.report.analyse({"y": y, "x": x}, "y", ["x"], **options)
    blocks = (block for section in found._document.sections for block in section.page())
    ax = plt.figure().add_subplot()
    next(of_kind(Picture, blocks)).panels[0].draw(ax=ax)
    assert [len(points.get_offsets()) for points in ax.collections] == [10, 10]
    medians = [line.get_ydata()[0] for line in ax.lines[1:4:2]]
    assert medians == pytest.approx([np.median(x[y == k]) for k in (0, 1)])
