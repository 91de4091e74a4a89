import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.isotonic import IsotonicRegression

import ordinalstats as ost
from ordinalstats import transfer
from tests import oracles

GRID = np.arange(-1, 9, 0.25)


@st.composite
def weighted(draw, max_classes=2):
    y, x = oracles.stack(draw(oracles.tied_classes(2, max_classes, max_size=10, top=7)))
    return y, x, np.array(draw(st.lists(st.integers(1, 5), min_size=len(y), max_size=len(y))))


def error(y, called, w, cost):
    return np.average(np.where(y == 1, (1 - cost) * ~called, cost * called), weights=w)


@given(weighted(), st.sampled_from([0.1, 1 / 3, 0.5, 0.8]))
def test_threshold_and_cost_curve_match_exhaustive_search(sample, cost):
    y, x, w = sample
    least = min(error(y, x > t, w, cost) for t in GRID)
    found = transfer.optimal_threshold(y, x, cost=cost, sample_weight=w)
    assert (found.error, error(y, x > found.threshold, w, cost)) == approx((least, least))
    assert found.threshold not in x
    falling = transfer.optimal_threshold(y, -x, cost=cost, sample_weight=w, direction="decreasing")
    assert falling.threshold == -found.threshold
    assert falling.predict(-GRID).tolist() == (found.threshold < GRID).tolist()
    assert transfer.cost_curve(y, x, sample_weight=w).height(cost) == approx(least)


@given(weighted())
def test_calibration_matches_scikit_learn(sample):
    y, x, w = sample
    expected = IsotonicRegression(out_of_bounds="clip").fit(x.astype(float), y, w)
    assert transfer.calibrate(y, x, sample_weight=w)(GRID) == approx(expected.predict(GRID))
    curve = transfer.cost_curve(y, x, sample_weight=w)
    assert curve.area == approx(np.trapezoid(curve.errors, curve.costs))
    assert 2 * curve.area == approx(np.average((expected.predict(x) - y) ** 2, weights=w))
    assert curve.prevalence == approx(np.average(y, weights=w))


@given(weighted(max_classes=5))
def test_ordinal_calibration_is_a_stochastically_increasing_law(sample):
    y, x, w = sample
    chances = transfer.calibrate_ordinal(y, x, sample_weight=w)(GRID)
    assert chances.min() >= 0
    assert chances.sum(axis=1) == approx(1)
    assert np.diff(chances.cumsum(axis=1), axis=0).max() < 1e-14
    for k in range(y.max()):
        assert chances[:, k + 1 :].sum(axis=1) == approx(
            transfer.calibrate(y > k, x, sample_weight=w)(GRID)
        )


def test_infinite_and_categorical_scores():
    fitted = transfer.calibrate([0, 0, 1, 0, 1, 1], [-np.inf, 1, 1, 2, 2, np.inf])
    assert fitted([-np.inf, -5, 1.5, 9, np.inf]).tolist() == [0, 0.5, 0.5, 0.5, 1]
    assert transfer.calibrate([0, 1], [-np.inf, np.inf])([-np.inf, 0, np.inf]).tolist() == [
        0,
        0.5,
        1,
    ]
    levels = pd.Categorical(["lo", "hi"], ["lo", "hi"], ordered=True)
    found = transfer.optimal_threshold(["no", "yes"], levels, order=["no", "yes"])
    assert (found.threshold, found.predict("hi").tolist()) == ("lo", ["yes"])


def test_results_record_their_data():
    options = {"order": ["no", "yes"], "nan_policy": "omit", "direction": "decreasing"}
    for function in [
        transfer.optimal_threshold,
        transfer.calibrate,
        transfer.calibrate_ordinal,
        transfer.cost_curve,
    ]:
        text = " ".join(repr(function(["no", "yes", "yes"], [3, 1, None], **options)).split())
        assert "no (n = 1) < yes (n = 1) direction decreasing" in text
        assert "cases dropped 1" in text
    table = transfer.calibrate(["no", "yes"], [3, 1], **options).to_frame()
    assert table["yes"].to_dict() == {3: 0, 1: 1}
    assert transfer.cost_curve([0, 1], [1, 1]).to_frame().to_numpy().tolist() == [
        [0, 0],
        [0.5, 0.25],
        [1, 0],
    ]


def test_plots_show_the_computed_values():
    ax = ost.plot.reliability([0, 1, 0, 1, 1, 1], [0.2, 0.2, 0.4, 0.8, 0.8, 0.8], n_bins=2)
    assert ax.lines[-1].get_xydata() == approx(np.array([[0.8 / 3, 1 / 3], [0.8, 1]]))
    ax = ost.plot.cost_curve(transfer.cost_curve([0, 1], [1, 1]))
    assert (
        ost.plot.cost_curve(transfer.cost_curve([0, 1], [1, 2]), ax=ax).lines[-1].get_ydata().max()
        == 0
    )


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (
            lambda: transfer.optimal_threshold([0, 1], [0, 1], cost=1),
            "cost must be .* between 0 and 1",
        ),
        (lambda: transfer.optimal_threshold([1, 1], [0, 1]), "one class only"),
        (lambda: transfer.optimal_threshold([0, 1, 2], [0, 1, 2]), "needs two classes"),
        (lambda: transfer.calibrate([0, 1, 2], [0, 1, 2]), "calibrate_ordinal"),
        (lambda: transfer.calibrate([0, 1], [0, 1])([np.nan]), "missing"),
        (lambda: ost.plot.reliability([0, 1], [0, 2]), "between 0 and 1"),
    ],
)
def test_refusals(use, message):
    with pytest.raises(ost.errors.InputError, match=message):
        use()
