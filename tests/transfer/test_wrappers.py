import warnings

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import check_estimator

import ordinalstats as ost
from ordinalstats import transfer

MODEL = ost.models.Gaussian([0, 2], 1)
X, Y = MODEL.sample(2000, rng=0)
ORDER = ["well", "ill"]
TEXT = np.array(ORDER)[Y - 1]
EXPECTED_FAILURES = {
    "check_classifiers_classes": "Text labels are never sorted.",
    "check_classifiers_regression_target": "Up to 100 distinct numbers are ordered classes.",
    "check_supervised_y_2d": "A single column is accepted without a warning.",
    "check_sample_weight_equivalence_on_dense_data": "Repeated rows are split differently.",
    "check_sample_weight_equivalence_on_sparse_data": "Repeated rows are split differently.",
}


@pytest.mark.parametrize("kind", [transfer.ThresholdedRanker, transfer.CalibratedRanker])
def test_scikit_learn_checks(kind):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        results = check_estimator(
            kind(LinearRegression(), random_state=0), on_fail=None, on_skip=None
        )
    failed = {
        r["check_name"]: str(r["exception"])[:150] for r in results if r["status"] == "failed"
    }
    assert {name: why for name, why in failed.items() if name not in EXPECTED_FAILURES} == {}


def test_the_transfer_uses_cases_that_the_ranker_did_not_see():
    memoriser = KNeighborsRegressor(1)
    chances = transfer.CalibratedRanker(memoriser, random_state=0).fit(X, Y).predict_proba(X)
    assert 0.15 < chances.min() < chances.max() < 0.85


@pytest.mark.parametrize("cost", [0.2, 0.8])
def test_threshold_follows_the_cost(cost):
    fitted = transfer.ThresholdedRanker(
        LinearRegression(), cost=cost, order=ORDER, random_state=0
    ).fit(X, TEXT)
    boundary = 1 + np.log(cost / (1 - cost)) / 2
    assert fitted.predict([[boundary - 0.4], [boundary + 0.4]]).tolist() == ORDER


def test_frozen_classifier_with_alphabetical_classes():
    frozen = FrozenEstimator(LogisticRegression().fit(X[:100], TEXT[:100]))
    fitted = transfer.CalibratedRanker(frozen, order=ORDER).fit(X[100:], TEXT[100:])
    assert fitted.predict_proba(X)[:, 1] == approx(
        transfer.calibrate(Y[100:], X[100:])(X), abs=1e-9
    )
    assert fitted.predict([[-1], [3]]).tolist() == ORDER


def test_frozen_ranker_in_another_order_is_refused():
    ranker = ost.rankers.KendallAggregation(LinearRegression(), order=ORDER).fit(X, TEXT)
    assert transfer.ThresholdedRanker(FrozenEstimator(ranker)).fit(X, TEXT).score(X, TEXT) > 0.8
    with pytest.raises(ost.errors.ClassOrderError, match=r"order \[.well., .ill.\], not \[.ill"):
        transfer.ThresholdedRanker(FrozenEstimator(ranker), order=ORDER[::-1]).fit(X, TEXT)


class Recorder(BaseEstimator):
    """A ranker that scores by the first column, and remembers what it was fitted on."""

    def __init__(self, order=None, random_state=None):
        self.order, self.random_state = order, random_state

    def fit(self, X, y, **options):
        self.rows_, self.codes_, self.options_ = np.ravel(X).astype(int), y, options
        self.n_features_in_ = 1
        return self

    def score_samples(self, X):
        return np.ravel(X)


KINDS = [transfer.ThresholdedRanker, transfer.CalibratedRanker]
ROWS, CODES = np.arange(30)[:, None], np.arange(30) % 3 // 2


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("options", "n_trained"),
    [
        ({}, [10, 5]),
        ({"holdout": 0.3}, [14, 7]),
        ({"holdout": 0.01}, [19, 9]),
        ({"holdout": 0.99}, [1, 1]),
    ],
)
def test_a_share_of_each_class_is_held_out(kind, options, n_trained):
    fitted = kind(Recorder(order=ORDER), random_state=0, **options).fit(
        ROWS, np.array(ORDER)[CODES]
    )
    assert np.bincount(fitted.estimator_.codes_).tolist() == n_trained
    assert (fitted.estimator_.options_, fitted.estimator_.order) == ({}, None)
    assert (fitted.classes_.tolist(), fitted.n_features_in_) == (ORDER, 1)


@pytest.mark.parametrize("kind", KINDS)
def test_the_seed_fixes_the_split_and_the_ranker(kind):
    a, b, c = (
        kind(Recorder(), random_state=seed).fit(ROWS, CODES).estimator_ for seed in (0, 0, 1)
    )
    assert a.rows_.tolist() == b.rows_.tolist() != c.rows_.tolist()
    assert a.random_state == b.random_state != c.random_state
    seeds = [
        kind(Recorder(), random_state=s).fit(ROWS, CODES).estimator_.random_state for s in range(5)
    ]
    assert max(seeds) < 2**31  # Compiled solvers take a signed 32-bit seed.


def test_weights_reach_the_ranker_and_the_transfer():
    weights = np.where(CODES, 8.0, 0.5) * (np.arange(30) >= 6)
    thresholded, calibrated = (
        k(Recorder(), random_state=0).fit(ROWS, CODES, weights) for k in KINDS
    )
    trained = calibrated.estimator_.rows_
    assert calibrated.estimator_.options_["sample_weight"].tolist() == weights[trained].tolist()
    held = np.setdiff1d(ROWS[6:], trained)
    assert (len(held), len(trained), trained.min() >= 6) == (12, 12, True)
    sample = {"y_true": CODES[held], "y_score": held, "sample_weight": weights[held]}
    assert thresholded.threshold_ == transfer.optimal_threshold(**sample).threshold
    assert calibrated.predict_proba(ROWS) == approx(transfer.calibrate_ordinal(**sample)(ROWS))


def test_a_case_on_the_boundary_goes_to_the_lower_class():
    frozen, rows = FrozenEstimator(Recorder().fit(ROWS, CODES)), [[0], [2], [4]]
    thresholded = transfer.ThresholdedRanker(frozen).fit(rows, [5, 7, 7])
    assert thresholded.predict([[1], [1.01]]).tolist() == [5, 7]
    calibrated = transfer.CalibratedRanker(frozen).fit(rows, [5, 7, 9])
    assert calibrated.predict([[1], [1.01], [3], [3.01]]).tolist() == [5, 7, 7, 9]


@pytest.mark.parametrize("kind", KINDS)
def test_tags_follow_the_ranker(kind):
    for inner, is_lenient in [(Recorder(), False), (DecisionTreeRegressor(), True)]:
        tags = get_tags(kind(inner))
        assert (tags.input_tags.sparse, tags.input_tags.allow_nan) == (is_lenient, is_lenient)
        assert tags.classifier_tags.poor_score is True
        assert tags.classifier_tags.multi_class is (kind is transfer.CalibratedRanker)
    with pytest.raises(NotFittedError):
        kind(Recorder()).predict(ROWS)


@pytest.mark.parametrize(
    ("options", "y", "message"),
    [
        ({"cost": 1}, [0, 0, 0, 1], "^cost must be"),
        ({"holdout": 1}, [0, 0, 1, 1], "^holdout must be"),
        ({}, [5, 5, 5, 7], "^Class 7 has 1 sample"),
        ({}, [5, 5, 6, 7], r"there are 3: \[5, 6, 7\]"),
    ],
)
def test_refusals(options, y, message):
    with pytest.raises(ost.errors.InputError, match=message):
        transfer.ThresholdedRanker(Recorder(), **options).fit(ROWS[:4], y)


def test_an_unfitted_classifier_ranks_by_its_expected_class():
    X, y = ost.models.Gaussian([0, 2, 4], 1).sample(300, rng=0)
    fitted = transfer.CalibratedRanker(LogisticRegression(), order=[3, 2, 1], random_state=0).fit(
        X, y
    )
    assert fitted.score_samples(X) == approx(fitted.estimator_.predict_proba(X) @ [0, 1, 2])
    assert fitted.predict([[-1], [2], [5]]).tolist() == [1, 2, 3]


def test_tools_that_sort_the_labels_are_refused():
    model, labels = (
        transfer.CalibratedRanker(LinearRegression()),
        pd.Categorical(TEXT, ORDER, ordered=True),
    )
    with pytest.raises(ost.errors.ClassOrderError, match="sorted positions"):
        cross_val_predict(model, X, pd.Series(labels), method="predict_proba")
    with pytest.raises(ost.errors.ClassOrderError, match="sorted order"):
        get_scorer("neg_log_loss")(model.fit(X, labels), X, labels)
    assert cross_val_predict(model, X, labels.codes, method="predict_proba")[Y == 2, 1].mean() > 0.7
