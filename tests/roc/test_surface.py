from fractions import Fraction
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.spatial import ConvexHull
from sklearn.metrics import roc_auc_score, roc_curve

import ordinalstats as ost
from tests import oracles

three_classes = oracles.tied_classes(3, 3, max_size=6)
rates = st.integers(0, 60).map(lambda i: Fraction(i, 60))  # Includes every breakpoint.


@given(three_classes, rates, rates)
def test_height_matches_the_definition_also_at_breakpoints(classes, alpha, gamma):
    height = ost.roc_surface(*oracles.stack(classes)).height(float(alpha), float(gamma))
    assert height == approx(float(oracles.height(classes, alpha, gamma)), abs=1e-14)


@given(three_classes, rates, rates)
def test_partial_vus_is_the_integral_of_the_height(classes, min_alpha, min_gamma):
    surface = ost.roc_surface(*oracles.stack(classes))
    midpoints = (np.arange(600) + 0.5) / 600
    heights = surface.height(midpoints[:, None], midpoints)
    inside = heights[int(600 * min_alpha) :, int(600 * min_gamma) :]
    assert surface.partial_vus(min_alpha, min_gamma) == approx(inside.sum() / 600**2, abs=1e-5)
    assert surface.partial_vus() == approx(surface.vus, abs=1e-14)


@given(oracles.tied_classes(), st.data())
def test_operating_point_counts_the_cases(classes, data):
    size = len(classes) - 1
    cuts = sorted(data.draw(st.lists(st.integers(-1, 5), min_size=size, max_size=size)))
    edges = [-np.inf, *cuts, np.inf]
    expected = [np.mean([edges[k] < s <= edges[k + 1] for s in c]) for k, c in enumerate(classes)]
    y, x = oracles.stack(classes)
    assert ost.roc_surface(y, x).operating_point(cuts, on_threshold="lower") == approx(expected)
    falling = ost.roc_surface(y, -x, direction="decreasing")
    assert falling.operating_point(-np.array(cuts), on_threshold="lower") == approx(expected)


@pytest.mark.parametrize("last_lower", [0, 1, 2])
def test_pooled_curves_match_scikit_learn(last_lower):
    rng = np.random.default_rng(0)
    y, w = rng.integers(0, 4, 300), rng.exponential(size=300)
    x = np.round(rng.normal(y))
    curve = ost.roc_surface(y, x, sample_weight=w).pooled_curve(last_lower)
    fpr, tpr, _ = roc_curve(y > last_lower, x, sample_weight=w, drop_intermediate=False)
    assert curve.false_positive_rate == approx(fpr)
    assert curve.true_positive_rate == approx(tpr)
    assert curve.auc == approx(roc_auc_score(y > last_lower, x, sample_weight=w))
    assert curve.height([0.137, 0.5]) == approx(np.interp([0.137, 0.5], fpr, tpr))


def test_pooled_curve_takes_other_priors():
    surface = ost.roc_surface([1, 2, 3], [2, 3, 1])
    assert surface.pooled_curve(1, priors=[0.5, 0.4, 0.1]).auc == approx(0.8)


def test_curve_thresholds_are_on_the_markers_scale():
    curve = ost.roc_surface([0, 0, 1, 1], [9, 7, 8, 5], direction="decreasing").curve(0, 1)
    assert curve.thresholds.tolist() == [5, 7, 8, 9, np.inf]
    assert curve.true_positive_rate.tolist() == [0, 0.5, 0.5, 1, 1]
    assert curve.height([0, 0.5, 1]).tolist() == [0.5, 1, 1]


def test_thresholds_are_compared_exactly():
    big = 2**62
    surface = ost.roc_surface([0, 1, 2], [big, big + 1, big + 3])
    assert surface.operating_point([big, big + 2], on_threshold="lower").tolist() == [1, 1, 1]
    assert surface.curve(0, 1).thresholds[0] == big + 1
    levels = pd.Categorical(["lo", "mid", "hi"], ["lo", "mid", "hi"], ordered=True)
    assert ost.roc_surface([0, 1, 2], levels).operating_point(
        ["lo", "hi"], on_threshold="lower"
    ).tolist() == [1, 1, 0]


def test_classifier_surface_is_the_solid_on_the_ten_vertices():
    a = np.array([[6, 3, 1], [3, 4, 3], [1, 2, 7]]) / 10
    surface = ost.classifier_surface(a)
    cuts = list(combinations_with_replacement(range(4), 2))
    vertices = [(a[0, :i].sum(), a[1, i:j].sum(), a[2, j:].sum()) for i, j in cuts]
    assert np.array([surface.operating_point(c) for c in cuts]) == approx(np.array(vertices))
    assert surface.vus == approx(ConvexHull([(0, 0, 0), *vertices]).volume)


def test_crosstab_is_matched_by_label_even_if_a_class_is_never_predicted():
    order = ["low", "mid", "high"]
    true = pd.Series(["low", "low", "mid", "high", "high"])
    predicted = pd.Series(["low", "high", "low", "high", "high"])
    surface = ost.classifier_surface(pd.crosstab(true, predicted), order=order)
    assert surface.vus == ost.vus_score(true, predicted.map(order.index), order=order)
    with pytest.raises(ost.errors.ClassOrderError, match="never sorted"):
        ost.classifier_surface(pd.crosstab(true, predicted))


def test_printed_surface_hints_at_a_reversed_marker():
    assert "decreasing" in repr(ost.roc_surface([0, 0, 1, 1], [3, 4, 1, 2]))
    assert "decreasing" not in repr(ost.roc_surface([0, 0, 1, 1], [1, 4, 2, 3]))


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda s: s.height(1.5, 0), "alpha must lie between 0 and 1"),
        (lambda s: s.height(0, np.nan), "gamma has 1 missing"),
        (lambda s: s.height([0, 1], [0, 0.5, 1]), "do not broadcast"),
        (lambda s: s.subset([1, 2]).height(0, 0), "needs three classes"),
        (lambda s: s.partial_vus([0.1, 0.2]), "one number"),
        (lambda s: s.auc(2, 1), "lowest first"),
        (lambda s: s.curve(1, 4), "4 is not one of the classes"),
        (lambda s: s.pooled_curve(3), "highest class"),
        (lambda s: s.pooled_curve(1, priors=[1, 1, 1]), "sum to 1"),
        (lambda s: s.operating_point([2, 1]), "increasing order"),
        (lambda s: s.operating_point(2), "need 2 thresholds"),
        (lambda s: ost.classifier_surface([[1, 2]]), "square"),
        (lambda s: ost.classifier_surface([[1, 2], [0, 0]]), r"\[2\] has no cases"),
        (lambda s: ost.classifier_surface([[1, 2], [-1, 2]]), "negative"),
    ],
)
def test_refusals(use, message):
    with pytest.raises(ost.errors.InputError, match=message):
        use(ost.roc_surface([1, 2, 3], [1, 2, 3]))
