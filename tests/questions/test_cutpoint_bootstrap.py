import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import ordinalstats as ost
from ordinalstats.errors import DegenerateDataError, DegenerateDataWarning
from ordinalstats.questions.accuracy._counted import calls_of
from ordinalstats.questions.cutpoints import _unseen

pytestmark = pytest.mark.filterwarnings("ignore::ordinalstats.errors.OrdinalStatsWarning")
CRITERIA = ["youden", "cost", "closest", "product"]


def draw(sizes, gap, seed):
    y = np.repeat(range(len(sizes)), sizes)
    return y, np.random.default_rng(seed).normal(gap * y)


def intervals(*data, **options):
    return ost.cutpoints(*data, **options).bootstrap(n_resamples=99, rng=0)


def holds(limits, truth):
    return (limits[:, 0] <= truth) & (truth <= limits[:, 1])


def test_thresholds_beside_a_small_class_are_covered():
    # Percentile intervals alone hold the first of these in a third of samples.
    found = [intervals(*draw([5, 500, 20], 3, seed)).threshold_intervals for seed in range(40)]
    assert np.mean([holds(limits, [1.5, 4.5]) for limits in found], axis=0).min() >= 0.9


def test_the_fraction_of_a_small_middle_class_is_covered():
    held = []
    for seed in range(100):
        chosen = ost.cutpoints(*draw([100, 5, 100], 1.5, seed))
        low, high = chosen.bootstrap(n_resamples=39, rng=seed).fraction_intervals[1]
        held.append(low <= np.diff(stats.norm.cdf(chosen.thresholds, 1.5))[0] <= high)
    assert np.mean(held) >= 0.92


def test_a_threshold_reaches_as_far_as_the_unseen_share_pays_for():
    # Five cases can miss 38% of their class, which outweighs up to 38 of the 100 above them.
    low, high = intervals(np.repeat([0, 1], [5, 100]), np.arange(-4, 101)).threshold_intervals[0]
    assert low <= 0
    assert 0.84 * 38 <= high <= 39


@pytest.mark.parametrize("criterion", CRITERIA)
def test_unseen_range_matches_a_search_with_the_case_added(monkeypatch, criterion):
    monkeypatch.setattr(_unseen, "_PLACES_IN_A_DOUBLING", 50)
    monkeypatch.setattr(_unseen, "_CELLS_IN_A_BATCH", 100)
    options = {"criterion": criterion}
    if criterion == "cost":
        options |= {"costs": [[0, 1], [3, 0]], "prevalences": [0.6, 0.4]}
    y, x = draw([7, 12], 1, 3)
    x, shares, levels = np.round(4 * x), np.array([0.31, 0.23]), np.unique(np.round(4 * x))
    chosen = ost.cutpoints(y, x, **options)
    cut = levels.searchsorted(chosen.thresholds)

    def with_case(k, score):
        weights = np.append(np.ones(len(y)), (y == k).sum() * shares[k] / (1 - shares[k]))
        again = ost.cutpoints(
            np.append(y, k), np.append(x, score), sample_weight=weights, **options
        )
        return levels.searchsorted(again.thresholds[0])

    cumulative = chosen._source.laws.cumulative()
    assert np.concatenate(
        _unseen.unseen_range(chosen._search, cumulative, cut, shares)
    ).tolist() == [
        min(with_case(1, score) for score in levels[: cut[0]]),
        max(with_case(0, score) for score in levels[cut[0] :]),
    ]


def test_an_unbounded_threshold_has_a_note():
    weak, strong = (intervals(*draw([8, 8], gap, 1)) for gap in (0, 5))
    assert np.isinf(weak.threshold_intervals).any()
    assert "unbounded_threshold" in weak.notes.codes
    assert "do not bound" in repr(weak)
    assert np.isfinite(strong.threshold_intervals).all()
    assert not strong.notes


@pytest.mark.parametrize("criterion", CRITERIA)
def test_constant_scores_bound_nothing(criterion):
    found = intervals([0, 0, 1, 1, 2, 2], np.ones(6), criterion=criterion)
    assert found.threshold_intervals.tolist() == [[-np.inf, np.inf]] * 2
    assert holds(found.fraction_intervals, found.corrected_fractions).all()


def test_equivalent_inputs_give_the_same_intervals():
    y, x = draw([6, 60, 20], 2, 0)
    x = x.round()
    expected = intervals(y, x)
    rows, counts = np.unique(np.c_[y, x], axis=0, return_counts=True)
    counted, mirrored = intervals(*rows.T, counts=counts), intervals(y, -x, direction="decreasing")
    named = intervals(y, pd.Categorical(x, ordered=True))
    assert (-mirrored.threshold_intervals[:, ::-1] == expected.threshold_intervals).all()
    assert (counted.threshold_intervals == expected.threshold_intervals).all()
    assert (named.threshold_intervals == np.floor(expected.threshold_intervals)).all()
    for same in (counted, mirrored, named):
        assert same.fraction_intervals == approx(expected.fraction_intervals)


@pytest.mark.parametrize("gap", [1, 9])
def test_without_optimism_fractions_have_exact_binomial_limits(gap):
    chosen = ost.cutpoints(*draw([12, 30], gap, 0))
    true, called = np.indices((2, 2))
    calls = calls_of(chosen._source, chosen._rule)
    for k, (rate, n) in enumerate(zip(chosen.true_class_fractions, [12, 30], strict=True)):
        limits = calls.share(called == k, true == k, rate).default_limits
        exact = stats.binomtest(round(rate * n), n).proportion_ci()
        assert limits(stats.norm.isf(0.025)) == approx(tuple(exact))


def test_clusters_count_by_how_alike_their_cases_are():
    y, x = draw([400, 400], 1.5, 0)
    cluster = np.arange(800) // 20
    unrelated, copies = (
        np.diff(intervals(y, scores, cluster=cluster).fraction_intervals).mean()
        for scores in (x, x[20 * cluster])
    )
    assert unrelated < 0.6 * copies


def test_few_clusters_are_noted_and_one_is_refused():
    y, x = draw([30, 30], 2, 0)
    with pytest.warns(DegenerateDataWarning, match="few clusters"):
        assert "few_units" in intervals(y, x, cluster=np.arange(60) % 4).notes.codes
    with pytest.raises(DegenerateDataError, match="one cluster"):
        intervals(y, x, cluster=y)


def test_the_data_are_recorded():
    y, x = draw([30, 30], 2, 0)
    x[:12] = np.nan
    found = intervals(y, x, nan_policy="omit")
    assert (found.order, found.class_counts, found.n_dropped) == ((0, 1), {0: 18, 1: 30}, 12)
    assert found.notes.codes[0] == "missing_by_class"
    assert "12 of class 0" in found._repr_html_()


def test_an_infinite_score_is_no_unbounded_threshold():
    found = ost.cutpoints([0] * 30 + [1] * 30, [0.0] * 30 + [np.inf] * 30).bootstrap(rng=0)
    assert "unbounded_threshold" not in found.notes.codes


def test_standard_intervals_are_the_percentiles_of_the_thresholds_of_resamples():
    y, x = draw([15, 12], 4, 0)
    chosen, rng = ost.cutpoints(y, x), np.random.default_rng(0)
    resamples = (np.r_[rng.choice(x[:15], 15), rng.choice(x[15:], 12)] for _ in range(999))
    again = [ost.cutpoints(y, each).thresholds[0] for each in resamples]
    found = chosen.bootstrap(0.8, intervals="standard", rng=0)
    assert found.threshold_intervals[0] == approx(np.quantile(again, [0.1, 0.9]), abs=0.03)
    assert list(found.to_frame().method) == ["percentile", "Wilson", "Wilson"]


def test_a_percentile_interval_without_width_is_replaced():
    chosen = ost.cutpoints([0, 0, 1, 1], [0, 1, 0, 1], counts=[90, 10, 10, 90])
    found = chosen.bootstrap(intervals="standard", n_resamples=99, rng=0)
    assert found.threshold_intervals.tolist() == [[0, 1]]
    assert found.to_frame().method[0] == "auto"
    assert "interval_replaced" in found.notes.codes


def test_the_bins_of_a_large_sample_lose_little_of_the_optimism(monkeypatch):
    y = np.repeat([0, 1], 11_000)
    x = np.random.default_rng(0).normal(y)
    chosen = ost.cutpoints(y, x, sample_weight=np.ones(len(y)))  # Both then draw the same rows.
    binned = chosen.bootstrap(n_resamples=99, rng=0)
    monkeypatch.setattr("ordinalstats.questions.cutpoints._repeat._BIN_FROM_LEVELS", np.inf)
    exact = chosen.bootstrap(n_resamples=99, rng=0)
    optimisms = [chosen.value - each.corrected_value for each in (binned, exact)]
    assert optimisms[0] == pytest.approx(optimisms[1], rel=0.15)
    assert binned.threshold_intervals == pytest.approx(exact.threshold_intervals, abs=0.03)
