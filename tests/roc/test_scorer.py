import pickle
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import sklearn
from pytest import approx
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import ordinalstats as ost
from ordinalstats.rankers._scorer import ranking_scores

ORDER = ["low", "mid", "high"]
CODES = np.arange(90) % 3
X = np.random.default_rng(0).normal(CODES)[:, None]
TEXT = np.array(ORDER)[CODES]


def test_probability_columns_follow_the_class_order_not_the_alphabet():
    model = make_pipeline(StandardScaler(), LogisticRegression())
    expected = cross_val_score(model, X, CODES, scoring=ost.vus_scorer)
    assert expected.mean() > 0.4
    categorical = pd.Series(pd.Categorical(TEXT, ORDER, ordered=True))
    assert cross_val_score(model, X, categorical, scoring=ost.vus_scorer) == approx(expected)
    scorer = pickle.loads(pickle.dumps(ost.make_vus_scorer(order=ORDER)))
    assert cross_val_score(model, X, TEXT, scoring=scorer) == approx(expected)


def test_regressors_and_margins_are_oriented_by_the_order():
    expected = ost.vus_score(CODES, X)
    falling = ost.make_vus_scorer(order=[0, -1, -2])
    assert ost.vus_scorer(LinearRegression().fit(X, CODES), X, CODES) == expected
    assert falling(LinearRegression().fit(X, -CODES), X, -CODES) == expected
    two = np.where(CODES == 2, "high", "low")
    scorer = ost.make_vus_scorer(order=["low", "high"])
    assert scorer(LinearSVC().fit(X, two), X, two) == ost.vus_score(CODES == 2, X)


def test_weights_reach_the_scorer():
    weights, everything = np.linspace(1, 9, 90), [(np.arange(90), np.arange(90))]
    expected = ost.vus_score(CODES, X, sample_weight=weights)
    scoring = {"vus": ost.vus_scorer}
    search = GridSearchCV(LinearRegression(), {}, scoring=scoring, refit="vus", cv=everything)
    assert search.fit(X, CODES, sample_weight=weights).best_score_ == expected
    with sklearn.config_context(enable_metadata_routing=True):
        model = LinearRegression().set_fit_request(sample_weight=False)
        params = {"sample_weight": weights}
        routed = cross_validate(model, X, CODES, scoring=scoring, cv=everything, params=params)
    assert routed["test_vus"][0] == expected


def test_scorers_print_as_they_are_made():
    assert repr(ost.vus_scorer) == "vus_scorer"
    assert repr(ost.make_vus_scorer(order=(2, 1))) == "make_vus_scorer(order=[2, 1])"


def test_a_rankers_own_order_is_found_inside_pipelines_and_searches():
    ranker = SimpleNamespace(order=ORDER, score_samples=np.ravel)
    pipeline = SimpleNamespace(
        steps=[("a", None), ("b", None), ("c", ranker)], score_samples=np.ravel
    )
    search = SimpleNamespace(estimator=pipeline, refit=True, score_samples=np.ravel)
    wrapper = SimpleNamespace(estimator=None, order=ORDER, score_samples=np.ravel)
    for estimator in (ranker, pipeline, search, wrapper):
        assert ost.vus_scorer(estimator, X, TEXT) == ost.vus_score(CODES, X)
    assert ost.make_vus_scorer(order=ORDER[::-1])(ranker, X, TEXT) == ost.vus_score(-CODES, X)


def test_each_kind_of_estimator_is_scored_by_its_best_output():
    chances = np.array([[0.5, 0.1, 0.4], [0.2, 0.7, 0.1]])
    classifier = SimpleNamespace(classes_=sorted(ORDER), predict_proba=np.array)
    assert ranking_scores(classifier, chances, tuple(ORDER)) == approx([1.4, 0.5])
    margin = SimpleNamespace(classes_=[0, 1], decision_function=np.array, predict_proba=None)
    assert ranking_scores(margin, [2, -3], (0, 1)).tolist() == [2, -3]
    assert ranking_scores(margin, [2, -3], (1, 0)).tolist() == [-2, 3]
    regressor = SimpleNamespace(predict=np.array)
    for order, sign in [
        (("b", "a", "c"), 1),
        ((1, 2, 5), 1),
        ((5.5, 4, 2, 1), -1),
        ((True, False), -1),
    ]:
        assert ranking_scores(regressor, [2], order) == [2 * sign]


@pytest.mark.parametrize(
    ("use", "error", "message"),
    [
        (
            lambda: ost.vus_scorer(LogisticRegression().fit(X, TEXT), X, TEXT),
            ost.errors.ClassOrderError,
            "^y_true .*never sorted",
        ),
        (
            lambda: ost.vus_scorer(LinearRegression(), X[:3], [0, 1, None]),
            ost.errors.MissingValueError,
            "1 in y_true",
        ),
        (
            lambda: ost.vus_scorer(LogisticRegression().fit(X, CODES), X[:2], CODES[:2]),
            ost.errors.ClassOrderError,
            r"\[2\], with no cases here, and a VUS .* Use stratified or fewer folds\.$",
        ),
        (
            lambda: ost.vus_scorer(make_pipeline(LinearSVC()).fit(X, CODES), X, CODES),
            ost.errors.InputError,
            r"^LinearSVC gives no single ranking score for 3 classes\. Give .*ClassifierCV\.$",
        ),
        (
            lambda: ost.make_vus_scorer(order=[0, 2, 1])(
                LinearRegression().fit(X, CODES), X, CODES
            ),
            ost.errors.ClassOrderError,
            r"the order \[0, 2, 1\]\. Recode the labels as 1\.\.K before fitting\.$",
        ),
    ],
)
def test_refusals(use, error, message):
    with pytest.raises(error, match=message):
        use()
