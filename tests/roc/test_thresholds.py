"""The rule of thresholds: cases that sit on one, and how it prints."""

import pickle
import re
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import ordinalstats as ost
from ordinalstats import transfer
from ordinalstats._inputs import ScoreScale
from ordinalstats.errors import InputError, ThresholdWarning
from ordinalstats.roc._api import write_intervals, write_thresholds
from tests import oracles, studies

GRADES = ["a", "b", "c", "d", "e"]
# Five rising scores of each kind.
KINDS = {
    "float": [0.1, 0.2, 0.3, 0.4, 0.5],
    "adjacent": [1 + k * 2.0**-52 for k in range(5)],
    "infinite": [-np.inf, -1.0, 0.0, 1.0, np.inf],
    "huge": [-np.inf, 2**70, 2**70 + 1, 2**70 + 2, np.inf],
    "fraction": [Fraction(k, 7) for k in range(5)],
    "categorical": GRADES,
}
DIRECTIONS = ["increasing", "decreasing"]


def scores_of(kind, ranks):
    scores = [KINDS[kind][rank] for rank in ranks]
    return pd.Categorical(scores, GRADES, ordered=True) if kind == "categorical" else scores


def printed_calls(result, scores):
    """Apply a result's printed conditions, as a reader would."""
    conditions = re.findall(r"(?:\S+ <=? )?score [<>]=? \S+|never", repr(result).split("when")[1])
    conditions = conditions[: len(result.order)]
    holds = [
        [eval(text, {"score": float(x), "inf": np.inf, "never": False}) for text in conditions]
        for x in scores
    ]
    assert np.sum(holds, axis=1).tolist() == [1] * len(holds)
    return np.argmax(holds, axis=1)


def test_wfns_of_four_or_more(shared):
    data = studies.table(shared, "aSAH")
    given, order = (data.outcome, data.wfns, [4]), ["Good", "Poor"]
    meant = ost.operating_region(*given, order=order, on_threshold="higher")
    assert (meant.estimate[1], meant.notes) == (approx(26 / 41), ())
    assert "score >= 4" in repr(meant)
    with pytest.raises(InputError, match=f"^{(data.wfns == 4).sum()} case"):
        ost.operating_region(*given, order=order)
    strict = ost.operating_region(*given, order=order, on_threshold="lower")
    assert strict.estimate[1] == approx(18 / 41)


@pytest.mark.parametrize("kind", sorted(set(KINDS) - {"adjacent"}))
@given(oracles.tied_classes(2, 3), st.sampled_from(["lower", "higher"]), st.booleans(), st.data())
def test_cases_on_thresholds_go_where_they_are_sent(kind, classes, side, is_falling, data):
    size = len(classes) - 1
    cuts = np.sort(data.draw(st.lists(st.integers(0, 4), min_size=size, max_size=size)))
    y, ranks = oracles.stack(classes)
    calls = np.searchsorted(cuts, ranks, side="left" if side == "lower" else "right")
    expected = [np.mean(calls[y == k] == k) for k in range(len(classes))]
    x, thresholds = (scores_of(kind, 4 - r if is_falling else r) for r in (ranks.astype(int), cuts))
    options = {"direction": DIRECTIONS[is_falling]}
    surface = ost.roc_surface(y, x, **options)
    assert surface.operating_point(thresholds, on_threshold=side) == approx(expected)
    region = ost.operating_region(y, x, thresholds, on_threshold=side, **options)
    assert region.estimate == approx(expected)
    if kind in ("float", "infinite"):
        assert printed_calls(region, x).tolist() == calls.tolist()


def test_the_note_counts_cases_and_not_weights_or_rows():
    options = {"counts": [2, 3, 4, 1], "sample_weight": [9, 0.5, 0.1, 2]}
    y, x = [0, 1, 2, 2], [1, 1, 1, 2]
    surface = ost.roc_surface(y, x, **options)
    with pytest.warns(ThresholdWarning, match=r"^9 case.*\(9 on 1\).*\"higher\".* >= threshold"):
        surface.operating_point([1, 1])
    with pytest.warns(ThresholdWarning, match="^6 case"):
        surface.subset([0, 2]).operating_point(1)
    with pytest.raises(InputError, match="on_threshold must be one of"):
        surface.operating_point([1, 1], on_threshold="upper")


def test_models_and_classifiers_follow_the_rule_without_a_warning():
    table = ost.classifier_surface([[3, 1], [1, 1]])
    assert table.operating_point(1).tolist() == [0.75, 0.5]
    assert table.operating_point(2, on_threshold="higher").tolist() == [0.75, 0.5]
    third = Fraction(1, 3)
    exact = ost.models.Discrete([[2 * third, third], [third, 2 * third]]).surface([0, 1])
    assert exact.operating_point(1, on_threshold="higher").tolist() == [2 * third] * 2
    smooth = ost.models.Gaussian([0, 1], 1).surface([3])
    assert smooth.operating_point(1, on_threshold="higher") == approx(smooth.operating_point(1))
    truth = transfer.population(ost.models.Gaussian([[0, 0], [1, 1]], 1), lambda X: X[:, 0] > 0.5)
    assert truth.cost_error(threshold=1, on_threshold="higher") == approx(0.30854 / 2, abs=1e-3)
    with pytest.raises(InputError, match="needs a threshold"):
        truth.cost_regret(on_threshold="higher")


@pytest.mark.parametrize("threshold", [2**53 + 1, Fraction(2**54 + 1, 2)])
def test_a_threshold_between_two_floats_has_no_case_on_it(threshold):
    surface = ost.roc_surface([0, 1], [2.0**53, 2.0**53 + 2])
    for side in (None, "lower", "higher"):
        assert surface.operating_point([threshold], on_threshold=side).tolist() == [1, 1]


@pytest.mark.parametrize("text", ["0.1", "0.3", "0.7"])
@pytest.mark.parametrize("of_scores", [np.float32, float, Decimal])
@pytest.mark.parametrize("of_threshold", [np.float32, float, Decimal])
def test_a_score_written_as_the_threshold_sits_on_it(text, of_scores, of_threshold):
    surface = ost.roc_surface([0, 1], [of_scores("0"), of_scores(text)])
    threshold = [of_threshold(text)]
    assert surface.operating_point(threshold, on_threshold="higher").tolist() == [1, 1]
    assert surface.operating_point(threshold, on_threshold="lower").tolist() == [1, 0]
    with pytest.warns(ThresholdWarning, match="^1 case sits on"):
        assert surface.operating_point(threshold).tolist() == [1, 0]


@pytest.mark.parametrize("score", [0.1 + 0.2, float(np.float32(0.3))])
def test_a_near_miss_is_compared_exactly_and_said(score):
    surface = ost.roc_surface([0, 1], [0, score])
    for side in (None, "lower"):
        with pytest.warns(ThresholdWarning, match="rounding alone .* higher side of 0.3"):
            assert surface.operating_point(0.3, on_threshold=side).tolist() == [1, 1]
    assert surface.operating_point(0.3, on_threshold="higher").tolist() == [1, 1]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("direction", DIRECTIONS)
def test_chosen_thresholds_pass_back_without_a_note(kind, direction):
    ranks = np.repeat(range(5), 5)
    y, x = np.digitize(ranks, [1, 3]), scores_of(kind, ranks[:: -1 if direction[0] == "d" else 1])
    found = pickle.loads(pickle.dumps(ost.cutpoints(y, x, direction=direction)))
    region = ost.operating_region(y, x, found.thresholds, direction=direction)
    assert (region.estimate.tolist(), region.notes) == ([1, 1, 1], ())
    assert repr(found.thresholds).startswith("array(")
    assert type(found.thresholds == found.thresholds) is np.ndarray


@pytest.mark.parametrize(
    ("centre", "spread"), [(1 - 1e-12, 1e-14), (1e6, 1e-2), (0, 1e-310), (0, 1e300), (0, 1)]
)
@pytest.mark.parametrize("sign", [1, -1])
def test_printed_rules_sort_the_cases_as_the_true_ones(centre, spread, sign):
    y = np.repeat([0, 1, 2], 30)
    x = centre + sign * spread * np.random.default_rng(0).normal(2 * y)
    options = {"direction": DIRECTIONS[sign < 0]}
    found = ost.cutpoints(y, x, **options)
    region = ost.operating_region(y, x, found.thresholds, **options)
    for result in (found, region):
        assert printed_calls(result, x).tolist() == found.predict(x).tolist()
    single = transfer.optimal_threshold(y > 0, x, **options)
    rule = re.search(r"True if (.*), else False", repr(single))[1]
    assert eval(rule, {"score": x}).tolist() == single.predict(x).tolist()
    if 1e-100 < spread < 1e100 and centre != 1 - 1e-12:
        normal = ost.trinormal.fit(y, x, **options).cutpoints()
        calls = np.searchsorted(sign * normal.thresholds, sign * x)
        assert printed_calls(normal, x).tolist() == calls.tolist()


@given(
    st.lists(st.floats(allow_nan=False), min_size=1, max_size=6),
    st.lists(st.floats(allow_nan=False), max_size=2),
    st.sampled_from(DIRECTIONS),
    st.sampled_from(["lower", "higher"]),
)
def test_written_thresholds_keep_their_order_and_that_of_any_cases(scores, others, direction, side):
    scale, values = ScoreScale(direction), np.array(scores + others)
    levels = np.unique(scale.sign * np.array(scores))
    read = np.array(write_thresholds(values, levels, scale, side), dtype=float)
    places = [
        levels.searchsorted(scale.sign * x, "right" if side == "lower" else "left").tolist()
        for x in (read, values)
    ]
    assert places[0] == places[1]
    assert np.array_equal(read[:, None] < read, values[:, None] < values)


def test_written_limits_are_short_where_they_can_be():
    levels = np.array([0.13, 1.23456789, 7, 1e6 + 0.25, 1e6 + 0.5])
    limits = np.array([[-np.inf, 0.13], [1.23456789, 7], levels[-2:]])
    assert write_intervals(limits, levels, ScoreScale()) == [
        "-inf to 0.13",
        "1.2346 to 7",
        "1000000.3 to 1000000.5",
    ]


@pytest.mark.parametrize("sign", [1, -1])
def test_printed_windows_of_the_order_test_hold_the_same_cases(sign):
    rng, y = np.random.default_rng(0), np.repeat([0, 1], 100)
    x = 1 - 1e-9 + sign * 1e-12 * rng.normal(y, 1 + 4 * y)
    test = ost.mlr_test(y, x, direction=DIRECTIONS[sign < 0], n_resamples=99, rng=0)
    ends = np.array(re.findall(r"scores (\S+) to (\S+)", repr(test)), dtype=float)
    inside = sum(((low <= x) & (x <= high)).astype(int) for low, high in ends)
    assert inside.tolist() == ((test.score_range[0] <= x) & (x <= test.score_range[1])).tolist()
