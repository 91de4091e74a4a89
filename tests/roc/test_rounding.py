"""Rounding must not decide a result."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

import ordinalstats as ost
from ordinalstats import _display, transfer
from ordinalstats.errors import ClassOrderError
from tests import oracles

SCALES = [1.1, 0.1, 1 / 3, 7e-9]
TENTHS = np.arange(11) / 10


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("size", [10, 100_000])
def test_a_curve_has_the_top_of_each_step_at_any_scale_of_weights(scale, size):
    # Each tenth of the negatives is followed by one of ten positives.
    y = np.r_[np.zeros(size), np.ones(10)]
    x = np.r_[np.arange(size), np.arange(1, 11) * size / 10 - 0.5]
    curve = ost.roc_surface(y, x, sample_weight=np.full(len(y), scale)).curve(0, 1)
    for rates in (TENTHS, 1 - TENTHS[::-1], np.linspace(0, 1, 11)):
        assert curve.height(rates) == approx(np.minimum(TENTHS + 0.1, 1))
    assert curve.height(TENTHS[1:] - 1e-12) == approx(TENTHS[1:])


@given(oracles.tied_classes(3, 3, max_size=6), st.permutations(SCALES), st.data())
def test_weights_in_proportion_to_integers_act_as_those_integers(classes, scales, data):
    y, x = oracles.stack(classes)
    counts = np.array(data.draw(st.lists(st.integers(1, 3), min_size=len(y), max_size=len(y))))
    repeated = [np.repeat(c, counts[y == k]).tolist() for k, c in enumerate(classes)]
    surface = ost.roc_surface(y, x, sample_weight=counts * np.take(scales, y))
    first, last = len(repeated[0]), len(repeated[2])
    alpha, gamma = (Fraction(data.draw(st.integers(0, n)), n) for n in (first, last))
    expected = float(oracles.height(repeated, alpha, gamma))
    assert surface.height(float(alpha), float(gamma)) == approx(expected, abs=1e-12)
    plain = ost.roc_surface(*oracles.stack(repeated))
    assert surface.partial_vus(alpha, gamma) == approx(plain.partial_vus(alpha, gamma), abs=1e-12)


@pytest.mark.parametrize("scale", [1, *SCALES])
def test_a_pooled_curve_has_the_top_of_each_step(scale):
    y = np.r_[[0] * 3, [1] * 7, [2] * 10]
    x = np.r_[np.random.default_rng(0).permutation(10), np.arange(10) + 0.5]
    curve = ost.roc_surface(y, x, sample_weight=np.full(20, scale)).pooled_curve(1)
    assert curve.height(TENTHS) == approx(np.minimum(TENTHS + 0.1, 1))


def test_vertices_of_an_unweighted_curve_are_the_round_rates():
    curve = ost.roc_surface([0, 1] * 10, range(20)).curve(0, 1)
    assert np.unique(curve.false_positive_rate).tolist() == TENTHS.tolist()


def test_models_in_floats_have_the_top_of_each_step():
    finite = ost.models.Discrete([[0.1, 0] * 10, [0, 0.1] * 10]).surface(np.arange(20))
    assert finite.curve(1, 2).height(TENTHS) == approx(np.minimum(TENTHS + 0.1, 1))
    laws = [stats.uniform(0, 1), stats.uniform(4, 1), stats.uniform(2, 1)]
    for tenths in range(1, 10):
        priors = [(10 - tenths) * 0.07, tenths * 0.07, 0.3]
        curve = ost.models.Univariate(laws, priors).surface([1]).pooled_curve(2)
        assert curve.height([tenths / 10 - 1e-9, tenths / 10]) == approx([0, 1])


def test_a_tiny_weight_still_counts_at_the_rate_zero():
    curve = ost.roc_surface([0, 1, 0], [1, 2, 3], sample_weight=[1, 1, 1e-20]).curve(0, 1)
    assert curve.height([0, 1e-20]).tolist() == [0, 1]


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("is_tied", [False, True])
def test_the_lowest_of_equally_good_cuts_is_chosen_at_any_scale(scale, is_tied):
    blocks = np.repeat(np.arange(8), 20_000)
    y, x = blocks % 2, blocks if is_tied else np.arange(len(blocks))
    weights, lowest = np.full(len(y), scale), 0.5 if is_tied else 19_999.5
    found = ost.cutpoints(y, x, sample_weight=weights)
    assert (found.thresholds[0], found.notes.codes) == (lowest, ("tied_thresholds",))
    assert transfer.optimal_threshold(y, x, sample_weight=weights).threshold == lowest


@pytest.mark.parametrize("scale", SCALES)
def test_plots_do_not_depend_on_the_scale_of_weights(scale):
    y, x, weights = [0, 1] * 20, np.arange(40) / 40, np.full(40, scale)
    box, median = ost.plot.scores_by_class(y, x, sample_weight=weights).lines[:2]
    assert [*box.get_ydata()[1:3], median.get_ydata()[0]] == approx([9 / 40, 29 / 40, 19 / 40])
    drawn = [
        ost.plot.reliability(y, x, n_bins=16, sample_weight=w).lines[-1].get_xydata()
        for w in (None, weights)
    ]
    assert drawn[1] == approx(drawn[0])


@pytest.mark.parametrize(
    ("low", "high", "between"),
    [
        (1e-320, 1e-314, 3e-315),
        (0.0, 2e-323, 5e-324),
        (-1.7e308, 1.7e308, 1e308),
        (1, 2**70 + 1, 2**68),
        (Decimal("0.1"), Decimal("0.5"), Decimal("0.2")),
    ],
)
@pytest.mark.parametrize("direction", ["increasing", "decreasing"])
def test_calibration_is_linear_between_scores_of_any_size(low, high, between, direction):
    share = float((Fraction(between) - Fraction(low)) / (Fraction(high) - Fraction(low)))
    expected = np.array([0, 0, share, 1, 1])
    is_rising = direction == "increasing"
    fitted = transfer.calibrate([not is_rising, is_rising], [low, high], direction=direction)
    found = fitted([-np.inf, low, between, high, np.inf])
    assert found == approx(expected if is_rising else 1 - expected)


@pytest.mark.parametrize("kind", [np.float32, np.float16])
def test_narrow_labels_match_the_order_as_written(kind):
    labels = np.array([0.1, 0.3, 0.2], dtype=kind)
    assert ost.roc_surface(labels, [1, 3, 2], order=[0.1, 0.2, 0.3]).auc(0.1, 0.3) == 1
    assert ost.vus_score(labels, [1, 3, 2], order=np.sort(labels)) == 1


@pytest.mark.parametrize(
    "twins", [(0.3, 0.1 + 0.2), (0.1, float(np.float32(0.1))), (0, 0.1 + 0.2 - 0.3), (3, 0.3 / 0.1)]
)
def test_labels_that_differ_by_rounding_are_two_classes_only_if_declared(twins):
    labels = [*twins, 5.0]
    with pytest.raises(ClassOrderError, match="differ by rounding"):
        ost.vus_score(labels, [1, 2, 3])
    assert ost.vus_score(labels, [1, 2, 3], order=labels) == 1


def test_close_labels_that_are_no_rounding_error_are_classes():
    for labels in ([1, 1 + 1e-9], [0, 1e-20, 2e-20], [2.0**53 - 2, 2.0**53 - 1], [0, 0.5, 1e300]):
        assert ost.vus_score(labels, range(len(labels))) == 1
    with pytest.raises(ClassOrderError, match="round the labels"):
        ost.vus_score([0.1 + 0.2, 1], [1, 2], order=[0.3, 1])


def test_labels_that_print_alike_are_quoted():
    printed = repr(ost.roc_surface([1, "1", 2], [1, 2, 3], order=[1, "1", 2]))
    assert "1 (n = 1) < '1' (n = 1) < 2" in printed
    assert "AUC '1' vs 2" in printed


def test_numbers_never_print_as_a_landmark_that_they_are_not():
    values = (-0.999996, 0.999996, -1.0, -0.0)
    assert list(map(_display.number, values)) == ["-0.999996", "0.999996", "-1.0000", "0.0000"]
    assert _display.number(0.9996, 3) == "0.9996"
    assert list(map(_display.pvalue, (0.05004, 0.04996, 0.05))) == ["0.05004", "0.04996", "0.0500"]
    assert list(map(_display.percent, (0.57, 1 - 1e-13))) == ["57%", "99.99999999999%"]
    assert _display.is_significant(np.nextafter(0.05, 1))
    assert not _display.is_significant(0.05004)
