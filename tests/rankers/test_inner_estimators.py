"""Every wrapper gives its inner estimator settings, weights and groups in the same way."""

import numpy as np
import pytest
from pytest import approx
from sklearn import config_context, get_config
from sklearn.base import BaseEstimator
from sklearn.ensemble import BaggingRegressor, VotingClassifier
from sklearn.feature_selection import RFE
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import make_scorer, recall_score
from sklearn.model_selection import GridSearchCV, GroupKFold, StratifiedKFold, cross_validate
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import ordinalstats as ost
from ordinalstats import rankers, transfer
from ordinalstats.errors import ClassOrderError, InputError

X, Y = ost.models.Gaussian([[0, 0], [1, 2], [2, 0]], 1).sample(120, rng=0)
ORDER = ["none", "mild", "bad"]
TEXT, WEIGHTS, GROUPS = np.array(ORDER)[Y - 1], 1.0 + np.arange(120) % 4 / 3, np.arange(120) // 3
ESTIMATORS = {
    "PlugIn": rankers.PlugIn,
    "Kendall": lambda *a, **k: rankers.KendallAggregation(*a, **k, random_state=0),
    "Cumulative": lambda *a, **k: rankers.CumulativeRanker(*a, **k, cv=2, random_state=0),
    "Calibrated": lambda *a, **k: transfer.CalibratedRanker(*a, **k, random_state=0),
    "cross-fitted": lambda *a, **k: transfer.CalibratedRanker(*a, **k, cv=2, random_state=0),
    "Classifier": lambda *a, **k: rankers.OrdinalClassifier(*a, **k, random_state=0),
}
FUNCTIONS = {
    "cross_validated_vus": lambda *a, **k: rankers.cross_validated_vus(*a, **k, n_splits=2, rng=0),
    "bootstrap_optimism": lambda *a, **k: rankers.bootstrap_optimism(*a, **k, n_resamples=2, rng=0),
}


@pytest.fixture(params=[*ESTIMATORS, *FUNCTIONS])
def outcome(request):
    def run(inner, y=Y, order=None, **given):
        if request.param in FUNCTIONS:
            return FUNCTIONS[request.param](inner, X, y, order=order, **given).estimate
        return ESTIMATORS[request.param](inner, order=order).fit(X, y, **given).score_samples(X)

    return run


class Recorder(BaseEstimator):
    seen = []  # noqa: RUF012

    def fit(self, X, y, sample_weight=None, extra=None):
        self.seen.append({"X": X, "sample_weight": sample_weight, "extra": extra})
        self.is_fitted_ = True
        return self

    def predict(self, X):
        return X[:, 0]


def test_class_weights_follow_the_labels(outcome):
    class ByCode(LogisticRegression):
        def fit(self, X, y, sample_weight=None):
            is_middle = (X[:, None] == globals()["X"][Y == 2]).all(axis=2).any(axis=1)
            return super().fit(X, y, np.where(is_middle, 20.0, 1))

    expected = approx(outcome(ByCode()), abs=1e-6)
    assert outcome(LogisticRegression(class_weight={2: 20})) == expected
    piped = make_pipeline(FunctionTransformer(), LogisticRegression(class_weight={"mild": 20}))
    assert outcome(piped, TEXT, ORDER) == expected
    assert outcome(LogisticRegression()) != expected
    with pytest.raises(ClassOrderError, match=r"class_weight names \['mlid'\]"):
        outcome(LogisticRegression(class_weight={"mlid": 2}), TEXT, ORDER)


def test_a_nested_search_scores_by_the_labels(outcome):
    def search(scorer):
        grid = {"tol": [1e9, 1e-4]}  # The former stops before any step.
        return GridSearchCV(LogisticRegression(), grid, scoring=scorer, cv=StratifiedKFold(2))

    expected = outcome(search(ost.vus_scorer))
    assert outcome(search(ost.make_vus_scorer(order=ORDER)), TEXT, ORDER) == approx(expected)


def test_grids_and_scorers_that_name_classes():
    grid = {"class_weight": [{"bad": 50}, {"mild": 50}]}
    scorer = make_scorer(recall_score, labels=["mild"], average="macro")
    ranker = rankers.PlugIn(GridSearchCV(LogisticRegression(), grid, scoring=scorer), order=ORDER)
    assert ranker.fit(X, TEXT).estimator_.best_params_ == {"class_weight": {1: 50}}
    assert ranker.estimator.param_grid == {"class_weight": [{"bad": 50}, {"mild": 50}]}


@pytest.mark.filterwarnings("ignore:One or more of the test scores")
def test_a_search_that_scores_nothing_is_refused(outcome):
    search = GridSearchCV(LogisticRegression(), {"tol": [1e-4]}, scoring=lambda *_: np.nan, cv=2)
    with pytest.raises(InputError, match="every candidate as NaN"):
        outcome(search)


def test_weights_reach_the_end_of_a_pipeline(outcome):
    expected = approx(outcome(LinearRegression(), sample_weight=WEIGHTS))
    piped = make_pipeline(FunctionTransformer(), make_pipeline(LinearRegression()))
    assert outcome(piped, sample_weight=WEIGHTS) == expected
    assert outcome(GridSearchCV(piped, {}, cv=2), sample_weight=WEIGHTS) == expected
    with config_context(enable_metadata_routing=True):
        asking = make_pipeline(LinearRegression().set_fit_request(sample_weight=True))
        assert outcome(asking, sample_weight=WEIGHTS) == expected
        assert outcome(LinearRegression(), sample_weight=WEIGHTS) == expected
    with pytest.raises(InputError, match="KNeighborsRegressor takes no sample_weight"):
        outcome(KNeighborsRegressor(), sample_weight=WEIGHTS)


@pytest.mark.parametrize("is_routed", [False, True])
def test_groups_reach_an_inner_search(outcome, is_routed):
    class Checked(GroupKFold):
        def split(self, rows, y, groups):
            own = GROUPS[(rows[:, None] == X).all(axis=2).argmax(axis=1)]
            seen.append(groups.tolist() == own.tolist())
            return super().split(rows, y, groups)

    seen = []
    search = GridSearchCV(LinearRegression(), {}, cv=Checked(2))
    with config_context(enable_metadata_routing=is_routed):
        outcome(search, groups=GROUPS)
        outcome(make_pipeline(FunctionTransformer(), search), groups=GROUPS)
    assert set(seen) == {True}


@pytest.mark.parametrize("name", ESTIMATORS)
def test_metadata_is_routed_through_a_wrapper(name):
    def fitted(inner, **params):
        Recorder.seen.clear()
        scorer = ost.vus_scorer.set_score_request(sample_weight=False)
        wrapper = ESTIMATORS[name](inner)
        params["groups"] = GROUPS
        cross_validate(wrapper, X, Y, params=params, scoring=scorer, cv=GroupKFold(2))
        return Recorder.seen[0]

    with config_context(enable_metadata_routing=True):
        inner = Recorder().set_fit_request(sample_weight=True, extra="other")
        seen = fitted(inner, sample_weight=WEIGHTS, other=X[:, 1])
        assert seen["extra"].tolist() == seen["X"][:, 1].tolist()
        assert seen["sample_weight"] is not None
        seen = fitted(Recorder().set_fit_request(sample_weight="w"), w=np.exp(X[:, 0]))
        assert seen["sample_weight"] == approx(np.exp(seen["X"][:, 0]))
        Recorder.seen.clear()
        ESTIMATORS[name](Recorder().set_fit_request(sample_weight=False)).fit(X, Y, WEIGHTS)
        assert Recorder.seen[0]["sample_weight"] is None


def test_the_scorer_takes_the_weights_that_it_requests():
    rows, model = np.arange(120), LinearRegression()
    scores = model.fit(X, Y).predict(X)
    with config_context(enable_metadata_routing=True):
        scorer = ost.make_vus_scorer().set_score_request(sample_weight="w")
        found = cross_validate(
            model, X, Y, cv=[(rows, rows)], scoring=scorer, params={"w": WEIGHTS}
        )
    assert found["test_score"] == approx(ost.vus_score(Y, scores, sample_weight=WEIGHTS))
    assert ost.vus_scorer.get_metadata_routing().score.requests["sample_weight"] is True


class Configured(LinearRegression):
    def fit(self, X, y):
        assert get_config()["working_memory"] == 7
        return super().fit(X, y)


def test_workers_keep_the_configuration():
    from joblib import parallel_config

    with config_context(working_memory=7), parallel_config("threading"):
        assert rankers.cross_validated_vus(Configured(), X, Y, n_jobs=2).estimate > 0.3
        for kind in (rankers.KendallAggregation, rankers.CumulativeRanker):
            assert kind(Configured(), n_jobs=2).fit(X, Y).score(X, Y) > 0.2


def test_a_frozen_classifier_keeps_its_own_labels():
    frozen = FrozenEstimator(LogisticRegression().fit(X, Y - 1))
    up = rankers.cross_validated_vus(frozen, X, Y - 1, rng=0).estimate
    assert rankers.cross_validated_vus(frozen, X, Y - 1, order=[2, 1, 0], rng=0).estimate == approx(
        up, abs=0.05
    )


@pytest.mark.parametrize("name", ESTIMATORS)
def test_frozen_models_keep_their_labels_at_any_depth(name):
    for y, order in [(TEXT, ORDER), (3 - Y, [2, 1, 0]), (Y, None)]:
        wrapper = ESTIMATORS[name](FrozenEstimator(LogisticRegression().fit(X, y)), order=order)
        assert ost.vus_score(Y, wrapper.fit(X, y).score_samples(X)) > 0.4
        assert rankers.cross_validated_vus(wrapper, X, y, rng=0).estimate > 0.4


def test_what_cannot_be_passed_on_is_refused():
    members = [("a", LogisticRegression(class_weight={3: 50})), ("b", LogisticRegression())]
    with pytest.raises(ClassOrderError, match="pooled here"):
        rankers.CumulativeRanker(VotingClassifier(members, voting="soft")).fit(X, Y)
    with pytest.raises(InputError, match="eval_set holds labels"):
        rankers.PlugIn(LinearRegression()).fit(X, Y, eval_set=[(X, Y)])
    with pytest.raises(InputError, match="Pass groups as an argument"):
        rankers.cross_validated_vus(LinearRegression(), X, Y, params={"groups": GROUPS})
    with config_context(enable_metadata_routing=True), pytest.raises(InputError, match="wieght"):
        rankers.PlugIn(LinearRegression()).fit(X, Y, wieght=WEIGHTS)


@pytest.mark.parametrize("order", [[1, 2, 3], [3, 2, 1]])
def test_the_scorer_reads_ensembles_of_rankers(order):
    ranker = rankers.RankBoost(5, order=order)
    for model in (BaggingRegressor(ranker, random_state=0), RFE(ranker, n_features_to_select=1)):
        assert ost.vus_scorer(model.fit(X, Y), X, Y) > 0.4


@pytest.mark.parametrize("share", [0.4, 0.7])
def test_the_share_held_out_is_kept_with_groups(share):
    transfer.CalibratedRanker(Recorder(), holdout=share).fit(X, Y, groups=np.arange(120))
    assert len(Recorder.seen[-1]["X"]) == approx(120 * (1 - share), abs=3)
