"""Frequencies equal repeating the rows, in every estimator."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn import config_context
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

import ordinalstats as ost
from ordinalstats import rankers
from ordinalstats.errors import ClassOrderError, InputError
from ordinalstats.rankers._labels import deal_cases, read_labels

RNG = np.random.default_rng(0)
Y = np.arange(60) % 3
X = RNG.normal(Y, size=(2, 60)).T
COUNTS, WEIGHTS = RNG.choice([0, 1, 2, 3, 9], 60), RNG.uniform(0.5, 2, 60)
ROWS = np.arange(60).repeat(COUNTS)
either_weights = pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])


def repeated(weights):
    return X[ROWS], Y[ROWS], None if weights is None else weights[ROWS]


@either_weights
@pytest.mark.parametrize(
    "ranker",
    [
        rankers.OrdinalLogistic(alpha=20),
        rankers.PairwiseLogistic(0.1),
        rankers.RankRLS(0.1),
        rankers.RankRLS(kernel="gaussian", n_components=10, random_state=0),
        rankers.RankSVM(0.1),
        rankers.VUSMaximizer(),
        rankers.RankBoost(10),
        rankers.TreeRank(prune=False, max_depth=2, min_samples_leaf=12, random_state=0),
        rankers.TreeRank(prune=False, max_depth=2, leaf_rank="svm", C=0.01, random_state=0),
        rankers.RankingForest(5, max_depth=2, min_samples_leaf=8, random_state=0),
        rankers.RankingForest(5, max_depth=2, leaf_rank="svm", C=0.01, random_state=0),
        rankers.PlugIn(DecisionTreeRegressor(min_samples_leaf=12, random_state=0)),
        rankers.PlugIn(make_pipeline(StandardScaler(), rankers.OrdinalLogistic(alpha=20))),
        rankers.KendallAggregation(rankers.RankBoost(3), pairs="all", random_state=0),
        rankers.KendallAggregation(DecisionTreeRegressor(min_samples_leaf=12), random_state=0),
    ],
    ids=lambda ranker: type(ranker).__name__,
)
def test_fit_and_score(ranker, weights):
    expected = ranker.fit(*repeated(weights)).score_samples(X)
    assert np.ptp(expected)
    assert ranker.fit(X, Y, weights, counts=COUNTS).score_samples(X) == approx(expected, abs=1e-5)
    volume = ranker.score(*repeated(weights))
    assert ranker.score(X, Y, weights, counts=COUNTS) == approx(volume)
    assert ost.vus_scorer(ranker, X, Y, weights, counts=COUNTS) == approx(volume)


@pytest.mark.parametrize(
    ("weight_type", "weights"), [("frequency", None), ("frequency", 1 + Y), ("sampling", WEIGHTS)]
)
@pytest.mark.parametrize("strength", [0, 1])
@pytest.mark.filterwarnings("ignore:The smallest class")
def test_regression_summary_and_tests(weight_type, weights, strength):
    model = rankers.OrdinalLogistic(weight_type=weight_type)
    features = X + strength * np.outer(Y, [1, 0])
    long = (features[ROWS], *repeated(weights)[1:])
    expected, found = model.fit(*long).summary(), model.fit(features, Y, weights, counts=COUNTS)
    pd.testing.assert_frame_equal(found.summary().to_frame(), expected.to_frame())
    assert found.summary().class_counts == expected.class_counts
    if not strength:
        for method in ["brant"] if weight_type == "sampling" else ["brant", "lrt"]:
            test = model.proportional_odds_test(X, Y, weights, counts=COUNTS, method=method)
            assert test.pvalues == approx(
                clone(model).proportional_odds_test(*long, method=method).pvalues
            )


def test_a_level_that_never_occurs_is_no_baseline():
    frame = pd.DataFrame({"site": np.where(COUNTS, RNG.choice(["b", "c"], 60), "a")})
    model = rankers.OrdinalLogistic().fit(frame, Y, counts=COUNTS)
    assert model.coef_names_.tolist() == ["site[c]"]


def test_kendall_median():
    rankings, counts = np.random.default_rng(0).integers(0, 3, (3, 8)), np.arange(1, 9)
    expected = rankers.kendall_median(rankings.repeat(counts, axis=1), rng=0)
    assert rankers.kendall_median(rankings, counts=counts, rng=0).repeat(counts) == approx(expected)


def test_dealing_keeps_every_case_and_levels_the_classes():
    dealt = deal_cases(read_labels(X, Y, None, None, COUNTS), 7, np.random.default_rng(0))
    assert dealt.sum(axis=0).tolist() == COUNTS.tolist()
    assert np.ptp(dealt.sum(axis=1)) <= 1
    assert np.ptp(dealt @ np.eye(3)[Y], axis=0).max() <= 1


def pruning(seed, *data, **counts):
    tree = rankers.TreeRank(max_depth=4, min_samples_leaf=2, random_state=seed).fit(*data, **counts)
    return [tree.n_leaves_]


def calibration(seed, *data, **counts):
    model = ost.transfer.CalibratedRanker(rankers.RankBoost(5), holdout=0.3, random_state=seed)
    return model.fit(*data, **counts).predict_proba(X[:2]).ravel()


def threshold(seed, features, y, weights, **counts):
    model = ost.transfer.ThresholdedRanker(DecisionTreeRegressor(), random_state=seed)
    model.fit(features, y > 0, weights, **counts)
    return [model.threshold_, model.score(features, y > 0, weights, **counts)]


def validation(seed, features, y, weights, **counts):
    options = {"sample_weight": weights, "rng": seed, "n_splits": 3, **counts}
    result = rankers.cross_validated_vus(DecisionTreeRegressor(max_depth=3), features, y, **options)
    return [result.estimate, result.standard_error, result.confidence_interval().low]


@either_weights
@pytest.mark.parametrize("outcome", [pruning, calibration, threshold, validation])
def test_random_splits_agree_in_law(outcome, weights):
    found = np.array([outcome(seed, X, Y, weights, counts=COUNTS) for seed in range(25)])
    expected = np.array([outcome(seed, *repeated(weights)) for seed in range(25)])
    error = np.sqrt((found.var(axis=0) + expected.var(axis=0)) / 25)
    assert (np.abs(found.mean(axis=0) - expected.mean(axis=0)) <= 3.5 * error + 1e-9).all()


@either_weights
def test_cross_validation_of_groups_is_the_same_for_one_seed(weights):
    groups, counts = np.arange(60) // 2, COUNTS + 1
    rows = np.arange(60).repeat(counts)

    def validate(rows, **counts):
        options = {"groups": groups[rows], "rng": 0, **counts}
        options["sample_weight"] = None if weights is None else weights[rows]
        return rankers.cross_validated_vus(LinearRegression(), X[rows], Y[rows], **options)

    found, expected = validate(slice(None), counts=counts), validate(rows)
    pd.testing.assert_frame_equal(found.to_frame(), expected.to_frame())
    assert repr(found) == repr(expected)


def test_cross_validation_lends_the_cases_of_a_rare_row():
    x, y = [[0], [1], [1], [2], [1.5]], [0, 0, 1, 1, 2]
    result = rankers.cross_validated_vus(LinearRegression(), x, y, counts=[9, 4, 5, 8, 2], rng=0)
    assert result.class_counts == {0: 13, 1: 13, 2: 2}
    assert "rare_class" in result.notes.codes


def test_housing(shared):
    table = pd.read_csv(shared / "data/studies/housing.csv")
    data = rankers.OrdinalLogistic(order=["Low", "Medium", "High"]), table.iloc[:, 1:4], table.Sat
    result = rankers.cross_validated_vus(*data, counts=table.Freq, rng=0)
    assert result.estimate == approx(0.295, abs=0.01)
    assert sum(result.class_counts.values()) == 1681


@pytest.mark.parametrize(
    "judge",
    [
        rankers.cross_validated_vus,
        partial(rankers.bootstrap_optimism, n_resamples=2),
        lambda model, *data, **given: rankers.compare_learners(
            {"a": model, "b": model}, *data, columns={"b": [0]}, **given
        ),
    ],
)
def test_a_table_with_weights_is_refused_until_counts_settle_it(judge):
    *factors, y = np.indices((8, 5, 3)).reshape(3, -1)
    data, sizes = (LinearRegression(), np.transpose(factors), y), 1 + y * sum(factors)
    with pytest.raises(InputError, match="Pass frequencies as counts"):
        judge(*data, sample_weight=sizes)
    assert sum(judge(*data, counts=sizes, rng=0).class_counts.values()) == sizes.sum()
    confirmed = judge(*data, sample_weight=sizes, counts=np.ones(120), rng=0)
    assert sum(confirmed.class_counts.values()) == 120


@pytest.mark.parametrize("features", [X, X.round()])
def test_whole_weights_on_ordinary_rows_are_no_table(features):
    result = rankers.cross_validated_vus(
        LinearRegression(), features, Y, sample_weight=1 + np.arange(60) % 2, rng=0
    )
    assert not result.notes


def test_huge_counts_are_not_expanded_or_else_refused():
    counts = 10**6 * COUNTS
    for ranker in [rankers.OrdinalLogistic(), rankers.TreeRank(max_depth=1)]:
        result = rankers.cross_validated_vus(ranker, X, Y, counts=counts, n_splits=2, rng=0)
        assert 0 < result.standard_error < 1e-3
    for ranker in [rankers.RankingForest(), rankers.PlugIn(KNeighborsRegressor())]:
        with pytest.raises(InputError, match="10,000,000 at most"):
            ranker.fit(X, Y, counts=counts)
    with pytest.raises(InputError, match="fewer than 1,000,000,000"):
        rankers.cross_validated_vus(rankers.RankRLS(), X, Y, counts=100 * counts)
    with pytest.raises(InputError, match="Use fewer repeats"):
        rankers.cross_validated_vus(rankers.RankRLS(), X, Y, counts=counts, n_repeats=30)


def test_bad_counts_are_refused():
    for counts, kind, message in [
        (WEIGHTS, InputError, "whole numbers"),
        (-COUNTS, InputError, "not negative"),
        (COUNTS[1:], InputError, "counts"),
        (COUNTS * (Y > 0), ClassOrderError, "no cases"),
    ]:
        with pytest.raises(kind, match=message):
            rankers.RankRLS(order=np.unique(Y)).fit(X, Y, counts=counts)
    with pytest.raises(InputError, match="overflows"):
        rankers.RankRLS().fit(X, Y, np.full(60, 1e308), counts=COUNTS)


def test_counts_are_routed_to_the_scorer():
    train, test = next(StratifiedKFold(2).split(X, Y))
    ranker = rankers.RankRLS().fit(X[train], Y[train], counts=COUNTS[train])
    with config_context(enable_metadata_routing=True):
        found = cross_val_score(
            rankers.RankRLS().set_fit_request(counts=True),
            X,
            Y,
            cv=[(train, test)],
            scoring=ost.vus_scorer,
            params={"counts": COUNTS},
        )
    assert found == approx([ranker.score(X[test], Y[test], counts=COUNTS[test])])
