"""scikit-learn's tools sort the labels. The classifier is right in them, and the others refuse."""

import warnings

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from pytest import approx
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import BaggingClassifier, StackingClassifier, VotingClassifier
from sklearn.linear_model import LinearRegression
from sklearn.metrics import get_scorer, make_scorer
from sklearn.model_selection import cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import ordinalstats as ost
from ordinalstats import rankers, transfer
from ordinalstats.errors import ClassOrderError

X, Y = ost.models.Gaussian([0, 2, 4], 1).sample(150, rng=0)
ORDERS = [["low", "mid", "high"], [3, 1, 2], [2, 0, 1], [5, 6, 7]]
TEXT = pd.Series(pd.Categorical.from_codes(Y - 1, ORDERS[0], ordered=True))
TOOLS = {
    "bagging": lambda model: BaggingClassifier(model, n_estimators=3, random_state=0),
    "voting": lambda model: VotingClassifier([("a", model)], voting="soft"),
    "stacking": lambda model: StackingClassifier([("a", model)], cv=2),
    "calibration": lambda model: CalibratedClassifierCV(model, cv=2),
}


def classifier(order, **options):
    return rankers.OrdinalClassifier(rankers.OrdinalLogistic(), order=order, **options)


def test_scikit_learn_checks():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        results = check_estimator(classifier(None), on_fail=None, on_skip=None)
    assert {r["check_name"] for r in results if r["status"] == "failed"} == {
        "check_classifiers_classes",  # Text labels are never sorted.
        "check_classifiers_regression_target",  # Up to 100 distinct numbers are ordered classes.
        "check_supervised_y_2d",  # A single column is accepted without a warning.
        "check_estimators_empty_data_messages",  # The inner model takes X with no columns.
    }


@pytest.mark.parametrize("order", ORDERS, ids=str)
@pytest.mark.parametrize("tool", TOOLS)
def test_it_is_right_inside_the_tools(tool, order):
    y = np.array(order)[Y - 1]
    fitted = TOOLS[tool](classifier(order)).fit(X, y)
    assert fitted.predict([[-1], [2], [5]]).tolist() == order
    assert ost.make_vus_scorer(order=order)(fitted, X, y) == approx(ost.vus_score(Y, X), abs=0.02)


@pytest.mark.parametrize("order", ORDERS, ids=str)
def test_scorers_and_predictions_are_those_of_the_codes(order):
    y, rows = np.array(order)[Y - 1], np.arange(150)
    cv = [(rows[::2], rows[1::2]), (rows[1::2], rows[::2])]
    for name in ("accuracy", "neg_log_loss", "roc_auc_ovr", "f1_macro", ost.vus_scorer):
        expected = cross_val_score(classifier(None), X, Y, scoring=name, cv=cv)
        assert cross_val_score(classifier(order), X, y, scoring=name, cv=cv) == approx(expected)
    options = {"method": "predict_proba", "cv": cv}
    expected = cross_val_predict(rankers.OrdinalLogistic(), X, Y, **options)[:, np.argsort(order)]
    assert cross_val_predict(classifier(order), X, y, **options) == approx(expected)


def test_a_class_without_weight_a_plain_ranker_and_costs():
    chances = classifier(None).fit(X, TEXT, (Y != 3) * 1.0).predict_proba(X)
    assert (chances.shape, chances[:, 0].max()) == ((150, 3), 0)
    costs = pd.DataFrame(1 - np.eye(3), ORDERS[0], ORDERS[0])
    costs.loc["high"] *= 1000
    plain, wary = (
        rankers.OrdinalClassifier(rankers.RankRLS(), costs=c, random_state=0).fit(X, TEXT)
        for c in (None, costs)
    )
    assert plain.score(X, TEXT) > 0.7
    assert (wary.predict(X)[Y == 3] == "high").all()


def test_codes_with_an_order_of_labels_are_refused():
    for model in (classifier(ORDERS[0]), make_pipeline(classifier(ORDERS[0]))):
        with pytest.raises(ClassOrderError, match=r"order=\[0, 1, 2\].*order=\[1, 2, 0\]"):
            model.fit(X, Y - 1)


def test_parallel_bagging_of_text_labels_is_refused():
    bag = BaggingClassifier(rankers.OrdinalLogistic(), n_estimators=2, n_jobs=2)
    with parallel_config("threading"), pytest.raises(ClassOrderError, match="sorted positions"):
        bag.fit(X, TEXT)


@pytest.mark.parametrize("tool", ["bagging", "voting"])
def test_a_lost_order_is_refused_and_a_kept_one_is_not(tool):
    model = transfer.CalibratedRanker(LinearRegression(), random_state=0)
    for inner in [model, classifier(None), *[rankers.OrdinalLogistic()] * (tool == "bagging")]:
        with pytest.raises(ClassOrderError, match="Use OrdinalClassifier"):
            TOOLS[tool](inner).fit(X, TEXT)
        for y in (Y, TEXT.cat.rename_categories(["a", "b", "c"])):
            assert TOOLS[tool](inner).fit(X, y).score(X, y) > 0.7
        assert rankers.PlugIn(TOOLS[tool](inner)).fit(X, TEXT).score(X, TEXT) > 0.7


def test_valid_scorers_are_not_refused():
    model = transfer.CalibratedRanker(LinearRegression(), random_state=0).fit(X, TEXT)
    assert get_scorer("accuracy")(model, X, TEXT) == model.score(X, TEXT)
    own = make_scorer(lambda y, p: p[y == "high", 2].mean(), response_method="predict_proba")
    assert own(model, X, TEXT) > 0.6
    assert (
        CalibratedClassifierCV(model.set_params(order=ORDERS[0])).fit(X, TEXT).score(X, TEXT) > 0.7
    )


def test_positions_that_do_not_cover_the_order_are_refused():
    with pytest.raises(ClassOrderError, match="just the classes that occur"):
        TOOLS["bagging"](classifier([*ORDERS[0], "fatal"])).fit(X, TEXT)
