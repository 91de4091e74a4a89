"""Labels and legends as they are finally drawn."""

from itertools import combinations

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

import ordinalstats as ost
from ordinalstats.errors import FontWarning
from ordinalstats.plot import _fonts
from ordinalstats.plot._layout import covers_data
from ordinalstats.report._blocks import Picture, of_kind
from ordinalstats.report._drawing import _STYLE, compose, style

NAMES = {
    "likert": [
        "Strongly disagree",
        "Disagree",
        "Neither agree nor disagree",
        "Agree",
        "Strongly agree",
    ],
    "long": [f"Clinical dementia rating at the baseline visit of {x}" for x in (0, 0.5, 1)],
    "unbroken": ["NO_EVIDENCE_OF_DISEASE_AT_FOLLOWUP_A", "NO_EVIDENCE_OF_DISEASE_AT_FOLLOWUP_B"],
    "many": [f"Grade {k} of nine" for k in range(9)],
}
MARKERS = [f"Plasma phosphorylated tau 217 concentration at month {m} (pg/mL)" for m in (6, 12)]


def study(names):
    codes = np.arange(20 * len(names)) % len(names)
    noise = np.random.default_rng(0).normal(size=(2, len(codes)))
    return np.array(names)[codes], dict(zip(MARKERS, [[0.8], [0.1]] * codes + noise, strict=True))


def texts_of(axes):
    found = [axes.title, axes._left_title, *axes.texts]
    if axes.name != "3d":  # The box of a slanted label is far larger than its text.
        for axis in (axes.xaxis, axes.yaxis):
            found += [axis.label, *(tick.label1 for tick in axis._update_ticks())]
    found += axes.get_legend().get_texts() if axes.get_legend() else []
    found += [text for inner in axes.child_axes for text in texts_of(inner)]
    return [text for text in found if text.get_visible() and text.get_text()]


def assert_legible(figure):
    FigureCanvasAgg(figure).draw()
    boxes = [
        (t.get_text(), t.get_window_extent().padded(-1)) for a in figure.axes for t in texts_of(a)
    ]
    assert [(a, b) for (a, x), (b, y) in combinations(boxes, 2) if x.overlaps(y)] == []
    assert [text for text, box in boxes if figure.bbox.count_contains(box.corners()) < 4] == []
    for axes in figure.axes:
        if legend := axes.get_legend():
            box = legend.get_window_extent()
            assert not (box.overlaps(axes.bbox) and covers_data(axes, box))
    return "".join("".join(text.split()) for text, _ in boxes)


@pytest.mark.parametrize("names", NAMES.values(), ids=NAMES)
def test_the_librarys_plots_are_legible_and_cut_no_name(names):
    y, markers = study(names)
    x, options = markers[MARKERS[0]], {"order": names}
    for axes in (
        ost.plot.scores_by_class(y, x, **options),
        ost.plot.pairwise_curves(ost.roc_surface(y, x, **options)),
        ost.plot.universal_curve(ost.roc_surface(y, x, **options)),
        ost.plot.bands(ost.curve_bands(y, x, pairs="adjacent", n_resamples=199, rng=0, **options)),
    ):
        written = assert_legible(axes.figure)
        assert all(name.replace(" ", "") in written for name in names)
    axes = ost.plot.forest({name: ost.vus(y, x, **options) for name, x in markers.items()})
    assert all(name.replace(" ", "") in assert_legible(axes.figure) for name in MARKERS)


@pytest.mark.parametrize("names", NAMES.values(), ids=NAMES)
def test_a_reports_panels_and_composites_are_legible(names):
    y, markers = study(names)
    found = ost.report.analyse(
        {"y": y, **markers}, "y", MARKERS, order=names, details=1, n_resamples=199
    )
    blocks = (block for section in found._document.sections for block in section.page())
    forest, curves, marker = (picture.panels for picture in of_kind(Picture, blocks))
    with style.context(["default", _STYLE]):
        for panels in (forest, curves, marker, *([panel] for panel in [*marker, curves[0]])):
            assert_legible(compose(panels, 85))


def test_the_check_sees_labels_that_overprint():
    axes = ost.plot.scores_by_class([0, 0, 1, 1], [1, 2, 3, 4])
    axes.set_xticks([0, 1], MARKERS)
    with pytest.raises(AssertionError):
        assert_legible(axes.figure)


def test_many_bands_get_a_panel_each():
    y, markers = study(NAMES["likert"])
    found = ost.curve_bands(y, markers[MARKERS[0]], order=NAMES["likert"], n_resamples=199, rng=0)
    assert [len(panel.collections) for panel in ost.plot.bands(found).child_axes] == [1] * 4


def named(name):
    return ost.plot.scores_by_class(["a", "a", name, name], [1, 2, 3, 4], order=["a", name])


def test_a_name_that_its_font_lacks_is_drawn_with_another():
    with style.context({"font.family": "DejaVu Sans Mono"}):  # It has no Tifinagh; DejaVu Sans has.
        axes = named("ⴰⴱ")
        axes.figure.canvas.draw()  # A missing glyph would warn.
    own, other = (label.get_fontfamily() for label in axes.get_xticklabels())
    assert own == ["DejaVu Sans Mono"] == other[:1] != other


@pytest.mark.filterwarnings("ignore:Glyph")
def test_characters_without_a_font_are_named_each_time(monkeypatch):
    monkeypatch.setattr(_fonts, "_installed_families", set)
    for _ in range(2):
        with pytest.warns(FontWarning, match="characters 清 血, so.*Install the Noto fonts"):
            named("β 血清")
