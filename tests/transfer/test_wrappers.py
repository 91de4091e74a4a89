import warnings

import numpy as np
import pytest
from pytest import approx
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsRegressor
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
    with pytest.raises(ost.errors.ClassOrderError, match="was fitted with the order"):
        transfer.ThresholdedRanker(FrozenEstimator(ranker), order=ORDER[::-1]).fit(X, TEXT)
