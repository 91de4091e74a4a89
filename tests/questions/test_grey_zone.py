import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

import ordinalstats as ost
from ordinalstats.errors import DegenerateDataWarning, InputError

Y = np.repeat([1, 2, 3], [80, 50, 40])
X = np.random.default_rng(0).normal(2 * Y, 2).round()
QUICK = {"n_resamples": 19, "rng": 0}
SCORES = st.lists(st.integers(0, 6), min_size=2, max_size=12)
FLOORS = st.sampled_from([0.3, 0.5, 0.75, 0.9])


@pytest.mark.filterwarnings("ignore::ordinalstats.errors.OrdinalStatsWarning")
@given(SCORES, SCORES, FLOORS, FLOORS)
def test_chosen_thresholds_are_the_best_under_each_floor(negative, positive, se, sp):
    def rates(t):
        return np.mean(np.array(positive) > t), np.mean(np.array(negative) <= t)

    result = ost.vus([0] * len(negative) + [1] * len(positive), negative + positive)
    zone = result.grey_zone(min_sensitivity=se, min_specificity=sp, **QUICK)
    out, into = map(rates, zone.thresholds)
    options = [rates(t) for t in range(-1, 7)]
    both = [x for x in options if x[0] >= se and x[1] >= sp]
    assert ("no_grey_zone" in zone.notes.codes) == bool(both)
    if both:
        assert out == into
        assert out in both
        assert sum(out) == approx(max(map(sum, both)))
    else:
        assert out[::-1] == max(x[::-1] for x in options if x[0] >= se)
        assert into == max(x for x in options if x[1] >= sp)


def test_stated_thresholds_give_exact_shares():
    zone = ost.vus(Y, X).grey_zone(thresholds=(3, 6), boundary=3, on_threshold=("higher", "lower"))
    out, into, sick = X < 3, X > 6, Y == 3
    undecided = ~out & ~into
    assert list(zone.rule.values()) == ["score < 3", "otherwise", "score > 6"]
    for name, hits in {
        "undecided": undecided,
        "undecided_negative": undecided[~sick],
        "undecided_positive": undecided[sick],
        "rule_out_sensitivity": ~out[sick],
        "rule_out_npv": ~sick[out],
        "rule_in_specificity": ~into[~sick],
        "rule_in_ppv": sick[into],
        "decided_accuracy": (into == sick)[~undecided],
        "decided_sensitivity": into[sick & ~undecided],
        "decided_specificity": out[~sick & ~undecided],
    }.items():
        exact = stats.binomtest(int(hits.sum()), len(hits)).proportion_ci()
        row = zone.to_frame().loc[name]
        assert (row.estimate, row.low, row.high) == approx((hits.mean(), *exact)), name


def test_a_falling_marker_takes_its_thresholds_in_either_order():
    rising = ost.vus(Y, X).grey_zone(
        thresholds=(3, 6), boundary=2, on_threshold=("higher", "lower")
    )
    falling = ost.vus(Y, -X, direction="decreasing")
    for values, sides in [((-3, -6), ("higher", "lower")), ((-6, -3), ("lower", "higher"))]:
        zone = falling.grey_zone(thresholds=values, boundary=2, on_threshold=sides)
        assert zone.thresholds.tolist() == [-3, -6]
        assert zone.to_frame().equals(rising.to_frame())


@pytest.mark.parametrize("fit", [ost.vus, ost.trinormal.fit])
def test_prevalences_weigh_the_classes(fit):
    shares, options = np.array([0.7, 0.2, 0.1]), {"thresholds": (2.5, 6.5), "boundary": 2}
    weights = (shares / np.bincount(Y)[1:])[Y - 1]
    stated = fit(Y, X).grey_zone(prevalences=shares, **options).to_frame()
    weighted = fit(Y, X, sample_weight=weights).grey_zone(**options).to_frame()
    assert stated.estimate.tolist() == approx(weighted.estimate.tolist())


def test_optimism_is_that_of_choosing_again_on_resamples():
    rng, y = np.random.default_rng(1), np.repeat([0, 1], 30)
    x, gains = rng.normal(y), []
    for _ in range(3000):
        negative, positive = (np.sort(rng.choice(x[y == k], 30)) for k in (0, 1))
        threshold = negative[negative < positive[3]].max(initial=-np.inf)
        gains.append(np.mean(positive > threshold) - np.mean(x[y == 1] > threshold))
    row = ost.vus(y, x).grey_zone(rng=0).to_frame().loc["rule_out_sensitivity"]
    assert row.apparent - row.estimate == approx(np.mean(gains), abs=0.005)
    assert row.apparent - row.estimate > 0.02


def test_zones_are_pooled_and_compared():
    zones = [ost.vus(Y, X + d).grey_zone(thresholds=(2.5, 6.5), boundary=2) for d in (0, 1)]
    shares = {d: zone.estimate("undecided") for d, zone in enumerate(zones)}
    values = [each.estimate for each in shares.values()]
    assert ost.pool(zones).estimate("undecided").estimate == approx(np.mean(values))
    assert ost.compare_paired(shares).pairs.difference[0] == approx(values[0] - values[1])


def test_a_floor_that_rules_nobody_out_warns():
    with pytest.warns(DegenerateDataWarning, match="No case can be ruled out"):
        ost.vus([0, 0, 1, 1], [0, 1] * 2, counts=[95, 5, 40, 60]).grey_zone(**QUICK)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"boundary": None}, "lowest positive class"),
        ({"thresholds": (6.5, 2.5)}, "both out and in"),
        ({"thresholds": (3, 3), "on_threshold": ("lower", "higher")}, "both out and in"),
        ({"thresholds": (3, 6)}, "sit on a threshold"),
        ({"thresholds": 3}, "two thresholds"),
        ({"thresholds": (2.5, 6.5), "min_sensitivity": 0.8}, "either thresholds"),
        ({"on_threshold": "lower"}, "for stated thresholds"),
        ({"min_specificity": 90}, "min_specificity must be"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        ost.vus(Y, X).grey_zone(**{"boundary": 2} | options)


def test_stated_thresholds_are_numbers_and_take_no_floors():
    marker = ost.vus([0, 0, 0, 1, 1, 1], [1, 2, 3] * 2, counts=[70, 25, 5, 4, 16, 30])
    assert marker.grey_zone(thresholds=(1.5, 2.5)).thresholds.dtype == float
    with pytest.raises(InputError, match="either thresholds"):
        marker.grey_zone(thresholds=(1.5, 2.5), min_sensitivity=0.9)


def test_a_comparison_of_chosen_rules_says_that_it_is_not_of_the_markers():
    y, rng = np.arange(200) % 2, np.random.default_rng(0)
    zones = {k: ost.vus(y, rng.normal(y)).grey_zone(n_resamples=19, rng=0) for k in "ab"}
    found = ost.compare_paired({k: zone.estimate("undecided") for k, zone in zones.items()})
    assert "does not show that one marker is better" in str(found)
