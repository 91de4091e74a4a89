import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.ensemble import StackingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression, SGDClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from statsmodels.miscmodels.ordinal_model import OrderedModel

from ordinalstats.errors import ClassOrderError, InputError
from ordinalstats.rankers import OrdinalClassifier, OrdinalLogistic, PlugIn
from tests.rankers.contract import ORDER, TEXT, RankerContract, X, Y

FRAME = pd.DataFrame(X, columns=["a", "b"])
LABELS = pd.Series(pd.Categorical(TEXT, ORDER, ordered=True))


class TestClassifier(RankerContract):
    def make(self):
        return PlugIn(LogisticRegression())


class TestRegressor(RankerContract):
    def make(self):
        return PlugIn(LinearRegression())


class RoundsByPosition(LinearRegression):
    def predict(self, X):
        return super().predict(X) + 1e-12 * np.arange(X.shape[0])


def test_scores_are_expected_class_numbers():
    expected = LogisticRegression().fit(X, Y).predict_proba(X) @ [1, 2, 3]
    for estimator in [LogisticRegression(), FrozenEstimator(LogisticRegression().fit(X, TEXT))]:
        found = PlugIn(estimator).fit(X, LABELS).score_samples(X)
        assert found == pytest.approx(expected, abs=1e-6)
    found = PlugIn(OrdinalLogistic(order=ORDER)).fit(X, LABELS).score_samples(X)
    assert found == pytest.approx(OrdinalLogistic().fit(X, Y).predict_expected(X))


@pytest.mark.parametrize(
    "estimator",
    [
        StackingClassifier([("a", LogisticRegression())], cv=2),
        make_pipeline(StandardScaler(), StackingClassifier([("a", LogisticRegression())], cv=2)),
        GridSearchCV(SGDClassifier(random_state=0), {"loss": ["log_loss"]}, cv=2),
    ],
)
def test_probabilities_that_appear_in_fitting_are_used(estimator):
    assert not hasattr(estimator, "predict_proba")
    expected = clone(estimator).fit(X, Y).predict_proba(X)
    assert PlugIn(estimator).fit(X, Y).score_samples(X) == pytest.approx(expected @ [1, 2, 3])
    assert OrdinalClassifier(estimator).fit(X, Y).predict_proba(X) == pytest.approx(expected)


def test_probabilities_that_vanish_in_fitting_are_not_relied_on():
    search = GridSearchCV(SGDClassifier("log_loss", random_state=0), {"loss": ["hinge"]}, cv=2)
    with pytest.raises(InputError, match="no predict_proba"):
        PlugIn(search).fit(X, Y)
    assert OrdinalClassifier(search, random_state=0).fit(X, Y > 1).score(X, Y > 1) > 0.8


def test_weights_reach_the_estimator():
    pipeline = make_pipeline(StandardScaler(), LinearRegression())
    found = PlugIn(pipeline).fit(X, 10**Y, sample_weight=Y).score_samples(X)
    assert found == pytest.approx(LinearRegression().fit(X, Y, Y).predict(X))
    classifier = LogisticRegression(class_weight={1: 9, 2: 1, 3: 1})
    found = PlugIn(classifier).fit(X, Y).score_samples(X)
    assert found == pytest.approx(classifier.fit(X, Y).predict_proba(X) @ [1, 2, 3])


@pytest.mark.parametrize("container", [np.array, pd.DataFrame, csr_array])
def test_equal_rows_and_no_others_tie(container):
    rows = X.round()
    scores = PlugIn(RoundsByPosition()).fit(container(rows), Y).score_samples(container(rows))
    assert ((scores[:, None] == scores) == (rows[:, None] == rows).all(axis=2)).all()


def test_a_fitted_statsmodels_model():
    expected = OrdinalLogistic("probit").fit(X, Y)
    for model in [
        OrderedModel(LABELS, FRAME),
        OrderedModel.from_formula("y ~ a + b", FRAME.assign(y=LABELS)),
    ]:
        ranker = PlugIn(model.fit(method="bfgs", disp=False))
        found = ranker.score_samples(FRAME[["b", "a"]])
        assert found == pytest.approx(expected.predict_expected(X), abs=1e-3)
        assert ranker.score(FRAME, LABELS) == pytest.approx(expected.score(X, Y), abs=1e-3)
        assert ranker.fit(FRAME, LABELS).score_samples(FRAME) == pytest.approx(found)
        with pytest.raises(InputError, match="cannot be refitted"):
            ranker.fit(FRAME[:100], LABELS[:100])


def test_a_statsmodels_model_in_another_order_is_refused():
    alphabetical = pd.Series(pd.Categorical(TEXT, ordered=True))
    result = OrderedModel(alphabetical, X).fit(method="bfgs", disp=False)
    with pytest.raises(ClassOrderError, match="'high', 'low', 'mid'"):
        PlugIn(result, order=ORDER).score_samples(X)
    with pytest.raises(ClassOrderError, match="'high', 'low', 'mid'"):
        PlugIn(result).fit(X, LABELS)


@pytest.mark.parametrize(
    ("estimator", "message"), [(LinearSVC(), "no predict_proba"), (LinearSVC, "must be a scikit")]
)
def test_estimators_without_an_expectation_are_refused(estimator, message):
    with pytest.raises(InputError, match=message):
        PlugIn(estimator).fit(X, Y)
