"""Splitters, repeats, paired comparisons and optimism."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.base import BaseEstimator
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import (
    KFold,
    LeaveOneOut,
    RepeatedStratifiedKFold,
    StratifiedGroupKFold,
    StratifiedShuffleSplit,
    TimeSeriesSplit,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsRegressor

import ordinalstats as ost
from ordinalstats import rankers
from ordinalstats.errors import InputError

X, Y = ost.models.Gaussian([[0, 0, 0], [1, 1, 0], [2, 2, 0]], 1).sample(150, rng=0)
LINEAR, GROUPS = LinearRegression(), np.arange(150) // 3


class Fixed(BaseEstimator):
    def fit(self, X, y):
        return self

    def score_samples(self, X):
        return X[:, 0]


@pytest.mark.parametrize(
    ("cv", "shape"),
    [
        (RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0), (2, 3)),
        (StratifiedShuffleSplit(4, test_size=0.3, random_state=0), (1, 4)),
        (TimeSeriesSplit(3), (1, 3)),
        (StratifiedGroupKFold(4), (1, 4)),
        (list(KFold(2).split(X)), (1, 2)),
    ],
)
def test_any_splitter_gives_scikit_learns_folds(cv, shape):
    groups = GROUPS if isinstance(cv, StratifiedGroupKFold) else None
    expected = cross_val_score(LINEAR, X, Y, cv=cv, groups=groups, scoring=ost.vus_scorer)
    found = rankers.cross_validated_vus(LINEAR, X, Y, cv=cv, groups=groups)
    assert found.to_frame()["vus"].tolist() == approx(expected)
    assert (found.n_repeats, found.n_splits) == shape
    assert found.confidence_interval().low < found.estimate == approx(expected.mean())


def test_a_splitter_splits_the_cases_of_counts():
    counts, cv = 1 + np.arange(150) % 3, KFold(3, shuffle=True, random_state=0)
    found = rankers.cross_validated_vus(LINEAR, X, Y, counts=counts, cv=cv)
    long = rankers.cross_validated_vus(LINEAR, X.repeat(counts, axis=0), Y.repeat(counts), cv=cv)
    assert (found.estimate, found.standard_error) == approx((long.estimate, long.standard_error))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cv": LeaveOneOut()}, "test rows of fold 0 lack"),
        ({"cv": KFold(4), "groups": GROUPS}, "one group on both sides"),
        ({"cv": [(range(150), range(50))]}, "also holds out"),
        ({"cv": KFold(), "n_repeats": 3}, "takes the place"),
        ({"cv": "five"}, "cv must be"),
    ],
)
def test_unsound_splits_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        rankers.cross_validated_vus(LINEAR, X, Y, **options)


def test_repeats_go_on_until_the_seed_hardly_matters():
    options = {"estimator": KNeighborsRegressor(3), "X": X[:60], "y": Y[:60], "n_repeats": "auto"}
    runs = [rankers.cross_validated_vus(**options, rng=seed) for seed in range(6)]
    assert all(run.seed_error < run.standard_error / 5 for run in runs)
    assert np.std([run.estimate for run in runs]) < runs[0].standard_error / 5
    short = rankers.cross_validated_vus(**options, max_repeats=2, rng=0)
    assert (short.n_repeats, short.notes.codes) == (2, ("seed_matters",))


def test_learners_share_their_folds():
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    learners = dict.fromkeys(["base", "full", "noise"], LINEAR)
    columns = {"base": ["a"], "noise": ["a", "c"]}
    found = rankers.compare_learners(learners, frame, Y, columns=columns, groups=GROUPS, rng=3)
    alone = rankers.cross_validated_vus(LINEAR, X[:, :1], Y, groups=GROUPS, rng=3)
    assert found.estimates["base"] == alone.estimate
    assert (found.pairs["pvalue"] < 0.05).tolist() == [True, False, True]


@pytest.mark.parametrize(
    "names",
    [[1, 2, 0], [7, 0, 1], [2.0, 0.0, 1.0], [("a", 1), ("a", 0), ("b", 0)], ["1", "0", "2"]],
)
def test_the_names_of_columns_change_nothing(names):
    def compare(features, columns):
        learners = {"full": LINEAR, "base": LINEAR}
        return rankers.compare_learners(learners, features, Y, columns={"base": columns}, rng=0)

    frame, expected = pd.DataFrame(X, columns=names), compare(X, [0, 2]).estimates
    for columns in [names[::2], frame.columns[::2], [True, False, True]]:
        assert compare(frame, columns).estimates.equals(expected)
    with pytest.raises(InputError, match="no such columns"):
        compare(frame, [5])


def test_a_position_among_numbered_columns_is_refused():
    frame, learners = pd.DataFrame(X, columns=[1, 2, 3]), {"a": LINEAR, "b": LINEAR}
    with pytest.raises(InputError, match="not by position"):
        rankers.compare_learners(learners, frame, Y, columns={"a": [0]})


def test_fixed_rules_are_compared_as_markers_are():
    many, y = ost.models.Gaussian([[0, 0], [1, 1], [2, 2]], 1).sample(3000, rng=0)
    learners, columns = {"a": Fixed(), "b": Fixed()}, {"a": [0], "b": [1]}
    found = rankers.compare_learners(learners, many, y, columns=columns, rng=0).pairs
    expected = ost.compare(y, {"a": many[:, 0], "b": many[:, 1]}).pairs
    assert found["standard_error"][0] == approx(expected["standard_error"][0], rel=0.03)


def test_optimism():
    noise = np.random.default_rng(0).normal(size=(150, 12))
    found = rankers.bootstrap_optimism(LINEAR, noise, Y, n_resamples=60, rng=0)
    assert found.apparent == approx(
        ost.vus_score(Y, LinearRegression().fit(noise, Y).predict(noise))
    )
    assert found.estimate == approx(1 / 6, abs=0.06)
    assert found.apparent > 0.25
    for groups in (None, GROUPS):
        fixed = rankers.bootstrap_optimism(Fixed(), X, Y, groups=groups, rng=0)
        assert abs(fixed.optimism) < 3 * fixed.seed_error
    with pytest.raises(InputError, match="corrects too little"):
        rankers.bootstrap_optimism(KNeighborsRegressor(1), noise, Y, n_resamples=10, rng=0)


def test_a_slice_of_numbered_columns_must_have_one_meaning():
    y = np.arange(90) % 3
    features = np.random.default_rng(0).normal(np.outer(y, [1, 0]))

    def difference(names, columns):
        learners, frame = (
            {"all": rankers.RankRLS(), "some": rankers.RankRLS()},
            pd.DataFrame(features, columns=names),
        )
        found = rankers.compare_learners(learners, frame, y, columns={"some": columns}, rng=0)
        return found.pairs["difference"].item()

    assert difference([0, 1], slice(1, 2)) == approx(difference([1, 2], [2]))
    with pytest.raises(InputError, match="names or positions"):
        difference([1, 2], slice(1, 2))
