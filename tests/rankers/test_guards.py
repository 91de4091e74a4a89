"""Seeds, and doubtful input to the median and to cross-validation."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from ordinalstats import rankers
from ordinalstats.errors import DegenerateDataWarning, InputError, MissingValueError

Y = np.repeat([0, 1, 2], 21)
X = np.random.default_rng(0).normal(Y, size=(2, 63)).T


@pytest.mark.parametrize(
    "make",
    [
        rankers.TreeRank,
        lambda **seed: rankers.RankingForest(n_estimators=2, **seed),
        lambda **seed: rankers.RankRLS(kernel="gaussian", n_components=10, **seed),
        lambda **seed: rankers.KendallAggregation(LinearRegression(), pairs="all", **seed),
    ],
)
def test_rankers_take_the_same_kinds_of_seed(make):
    def scores(seed):
        return make(random_state=seed).fit(X, Y).score_samples(X).tolist()

    assert scores(3) == scores(np.random.RandomState(3))
    assert scores(np.random.default_rng(3)) == scores(np.random.default_rng(3))
    with pytest.raises(InputError, match="random_state must be"):
        scores(0.5)


@pytest.mark.parametrize(("feature", "expected"), [(Y, 1), (0 * Y, 1 / 6)])
def test_cross_validation_explains_a_standard_error_of_zero(feature, expected):
    with pytest.warns(DegenerateDataWarning, match="standard error is 0"):
        result = rankers.cross_validated_vus(LinearRegression(), feature[:, None], Y, rng=0)
    assert (result.estimate, result.standard_error) == (pytest.approx(expected), 0)
    assert result.confidence_interval().low < expected - 0.01


def test_groups_must_match_the_index_of_the_features():
    groups = pd.Series(np.arange(63) % 21)[::-1]
    with pytest.raises(InputError, match="X and groups have different pandas indexes"):
        rankers.cross_validated_vus(LinearRegression(), pd.DataFrame(X), Y, groups=groups)


def test_refusals_name_the_argument_and_no_option_that_is_absent():
    with pytest.raises(InputError, match="list of rankings"):
        rankers.kendall_median(None)
    with pytest.raises(MissingValueError, match=r"rankings\[1\] .* every case\.$"):
        rankers.kendall_median([[1, 2], [1, None]])
    with pytest.raises(MissingValueError, match=r"groups has 1 missing value\. Drop"):
        rankers.cross_validated_vus(LinearRegression(), X, Y, groups=[None, *range(62)])
    with pytest.raises(InputError, match="n_jobs must be"):
        rankers.cross_validated_vus(LinearRegression(), X, Y, n_jobs=0)


def test_the_median_refuses_weights_that_would_tie_distinct_cases():
    with pytest.raises(InputError, match="less than 1e-12 of the total"):
        rankers.kendall_median([[1, 2, 3]] * 3, sample_weight=[1e17, 1, 1])
    ranks = rankers.kendall_median([[1, 2, 3]] * 3, sample_weight=[1e11, 1, 1])
    assert ranks[0] < ranks[1] < ranks[2] < 1


@pytest.mark.parametrize("scale", [2.0**-900, 2.0**900])
def test_the_scale_of_weights_does_not_move_the_aggregate(scale):
    ranker = rankers.KendallAggregation(rankers.RankRLS(), pairs="all", random_state=0)
    expected = ranker.fit(X, Y, np.ones(63)).score_samples(X)
    assert ranker.fit(X, Y, np.full(63, scale)).score_samples(X) == pytest.approx(expected)


@pytest.mark.parametrize("junk", [-1, np.nan])
def test_a_row_of_weight_0_may_hold_a_skip_code(junk):
    y, weights = np.arange(90) % 3, np.arange(90) % 5
    features = np.random.default_rng(0).normal(y[:, None], size=(90, 2))
    found, expected = (
        rankers.RankRLS().fit(features, labels, sample_weight=weights).score_samples(features)
        for labels in (np.where(weights, y, junk), y)
    )
    assert found == pytest.approx(expected)
