import pickle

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


def test_refusals():
    with pytest.raises(ost.errors.ClassOrderError, match="never sorted"):
        ost.vus_scorer(LogisticRegression().fit(X, TEXT), X, TEXT)
    with pytest.raises(ost.errors.ClassOrderError, match=r"\[2\], which have no cases"):
        ost.vus_scorer(LogisticRegression().fit(X, CODES), X[:2], CODES[:2])
    with pytest.raises(ost.errors.InputError, match="no single ranking score"):
        ost.vus_scorer(LinearSVC().fit(X, CODES), X, CODES)
