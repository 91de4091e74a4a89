"""What every ranker must do, as a mixin: subclass it with ``make`` set to a quick factory."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_regressor
from sklearn.ensemble import StackingRegressor
from sklearn.inspection import partial_dependence
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import ordinalstats as ost

ORDER = ["low", "mid", "high"]
X, Y = ost.models.Gaussian([[0, 0], [2, 0], [4, 0]], 1).sample(150, rng=0)
TEXT = np.array(ORDER)[Y - 1]
AS_REGRESSORS = {
    "check_regressors_train": "The target has over 100 distinct values.",
    "check_regressor_data_not_an_array": "The target has over 100 distinct values.",
    "check_supervised_y_2d": "A single column is accepted without a warning.",
}


class RankerContract:
    expected_failures = {}  # noqa: RUF012 - names of scikit-learn's checks, each with its reason.

    def make(self):
        raise NotImplementedError

    def checked(self):
        return self.seeded()

    def seeded(self, **parameters):
        ranker = self.make().set_params(**parameters)
        return (
            ranker.set_params(random_state=0) if "random_state" in ranker.get_params() else ranker
        )

    def test_scikit_learn_checks(self):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            results = check_estimator(self.checked(), on_fail=None, on_skip=None)
        failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
        expected = self.expected_failures | (AS_REGRESSORS if is_regressor(self.make()) else {})
        assert failed.keys() == expected.keys(), failed

    def test_tools_that_call_predict(self):
        ranker, folds = self.seeded(), StratifiedKFold(2)
        assert ost.vus_score(Y, cross_val_predict(ranker, X, Y, cv=folds)) > 0.5
        if is_regressor(ranker):
            stack = StackingRegressor([("ranker", ranker)], cv=folds).fit(X, Y)
            assert ost.vus_scorer(stack, X, Y) > 0.6
            (curve,) = partial_dependence(ranker.fit(X, Y), X, [0], grid_resolution=2)["average"]
            assert curve[0] < curve[1]
            assert ranker.predict(X).tolist() == ranker.score_samples(X).tolist()

    def test_class_order_follows_the_input_rules(self):
        expected = self.seeded().fit(X, Y).score_samples(X)
        assert ost.vus_score(Y, expected) > 0.7
        categorical = pd.Series(pd.Categorical(TEXT, ORDER, ordered=True))
        for ranker in [self.seeded(order=ORDER).fit(X, TEXT), self.seeded().fit(X, categorical)]:
            assert list(ranker.classes_) == ORDER
            assert ranker.score_samples(X) == pytest.approx(expected)
        with pytest.raises(ost.errors.ClassOrderError, match="never sorted"):
            self.seeded().fit(X, TEXT)

    def test_rows_are_scored_one_by_one_and_equal_rows_tie(self):
        ranker = pickle.loads(pickle.dumps(clone(self.seeded()).fit(X[:100], Y[:100])))
        together = ranker.score_samples(X[90:120])
        assert [ranker.score_samples(row[None])[0] for row in X[90:120]] == pytest.approx(together)
        assert np.ptp(ranker.score_samples(np.tile(X[7], (37, 1)))) == 0

    def test_numbered_columns_must_come_as_in_training(self):
        frame = pd.DataFrame(X)
        ranker = self.seeded().fit(frame, Y)
        assert ranker.score_samples(frame) == pytest.approx(ranker.score_samples(X))
        with pytest.raises(ost.errors.InputError, match="same order"):
            ranker.score_samples(frame[[1, 0]])

    def test_search_over_a_pipeline(self):
        pipeline = make_pipeline(StandardScaler(), self.seeded(order=ORDER))
        grid = {"standardscaler__with_mean": [True, False]}
        search = GridSearchCV(
            pipeline, grid, scoring=ost.vus_scorer, cv=StratifiedKFold(2), error_score="raise"
        )
        assert search.fit(X, TEXT).best_score_ > 0.55

    def test_global_random_state_is_untouched(self):
        before = pickle.dumps(np.random.get_state())  # noqa: NPY002
        self.make().fit(X, Y)
        assert pickle.dumps(np.random.get_state()) == before  # noqa: NPY002
