import numpy as np
import pytest
from pytest import approx

import ordinalstats as ost
from ordinalstats.errors import InputError

RNG, Y = np.random.default_rng(0), np.repeat([1, 2, 3], 40)
A, B = RNG.normal([[1.5], [0.6]] * Y)
RESULTS = {"_a $1$": ost.vus(Y, A), "b": ost.vus(Y, -B, direction="decreasing")}


def legend(axes):
    return [" ".join(text.get_text().split()) for text in axes.get_legend().get_texts()]


def curves(axes):
    return [line for line in axes.lines if "AUC" in line.get_label()]


def test_each_curve_has_its_area_and_its_own_dashes():
    axes = ost.plot.roc_curves(RESULTS, 3)
    for line, text, result in zip(curves(axes), legend(axes), RESULTS.values(), strict=True):
        area = result.boundary_auc(3)
        assert np.trapezoid(line.get_ydata(), line.get_xdata()) == approx(area.estimate)
        assert f"AUC {area.estimate:.3f} (95% CI {area.confidence_interval().low:.3f}" in text
    assert len({line.get_linestyle() for line in curves(axes)}) == 2
    assert legend(axes)[0].startswith(r"_a \$1\$")


def test_a_second_call_adds_to_the_legend_in_new_styles():
    axes = ost.plot.roc_curves({"a": RESULTS["b"].surface}, 2)
    ost.plot.pairwise_curves(RESULTS["b"].surface, pairs=[(1, 2)], ax=axes)
    ost.plot.roc_curves(RESULTS, 2, ax=axes)
    assert len(legend(axes)) == len({line.get_color() for line in curves(axes)}) == 4


def test_marks_lie_at_their_rates_and_bands_are_those_of_merged_classes():
    zone = RESULTS["b"].grey_zone(boundary=2, rng=0, n_resamples=19)
    axes = ost.plot.roc_curves(RESULTS, 2, bands=True, cutpoints={"_a $1$": 2.0, "b": zone})
    points = [line.get_xydata()[0] for line in axes.lines if len(line.get_xydata()) == 1]
    positive = [A > 2, *(threshold > -B for threshold in zone.thresholds)]
    np.testing.assert_allclose(points, [(x[Y == 1].mean(), x[Y > 1].mean()) for x in positive])
    band = ost.curve_bands(Y > 1, A, rng=0)
    edge = next(line for line in axes.lines if line.get_linewidth() == 0.5)
    np.testing.assert_allclose(edge.get_ydata(), band.lower((False, True), edge.get_xdata()))


def test_a_reader_study():
    test, reader, case = np.indices((2, 3, 40)).reshape(3, -1)
    rating = RNG.normal(case % 2 * (1 + test)).round()
    study = ost.reader_study(case % 2, rating, reader=reader, case=case, test=test)
    means = [each.estimate for each in study.estimates.values()]
    assert legend(ost.plot.roc_curves(study)) == [f"{j}: AUC {x:.3f}" for j, x in enumerate(means)]
    lines = ost.plot.readers(study).lines
    assert lines[2].get_xdata().tolist() == study.to_frame().estimate[1::2].tolist()
    assert [lines[j].get_xdata()[0] for j in (1, 3)] == means


@pytest.mark.parametrize(
    ("results", "options", "message"),
    [
        (RESULTS, {"boundary": None}, "lowest positive class"),
        ({"a": RESULTS["b"].auc(1, 2)}, {}, "must map"),
        ({**RESULTS, "c": ost.vus(Y > 1, A)}, {}, "differ in their classes"),
        ({"a": ost.trinormal.fit(Y, A)}, {"bands": True}, "results of vus"),
        (RESULTS, {"cutpoints": {"c": 1}}, "some of the names"),
    ],
)
def test_refusals(results, options, message):
    with pytest.raises(InputError, match=message):
        ost.plot.roc_curves(results, **{"boundary": 2} | options)
