"""OrdinalLogistic's intervals and tests where the textbook ones fail, and its results' form."""

import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from scipy.special import expit

from ordinalstats.errors import FitWarning
from ordinalstats.fitting._api import brant_tests
from ordinalstats.fitting.hypotheses._brant import _quadratic_form, _Regressions
from ordinalstats.rankers import OrdinalLogistic

CUTS = np.array([-1.0, 1.0])


def draw(rng, n, coef):
    X = rng.normal(size=(n, len(coef)))
    return X, np.searchsorted(CUTS, X @ coef + rng.logistic(size=n))


def test_the_bias_of_two_classes_is_that_of_logistic_regression():
    X, y = draw(np.random.default_rng(0), 40, [1.5, 0, 0, 0])
    model = OrdinalLogistic().fit(X, y > 0)
    design, p = np.c_[X, -np.ones(40)], expit(X @ model.coef_ - model.thresholds_)
    leverages = p * (1 - p) * (design @ model.covariance_ * design).sum(axis=1)
    expected = model.covariance_ @ design.T @ (leverages * (p - 0.5))
    assert model.summary().to_frame().bias.to_numpy() == approx(expected)


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog"])
def test_the_jackknife_against_refitting(link):
    rng = np.random.default_rng(0)
    (X, y), weights = draw(rng, 120, [1, 0]), rng.lognormal(0, 0.7, 120)

    def fit(rows):
        return OrdinalLogistic(link).fit(X[rows], y[rows], weights[rows])

    whole = fit(slice(None)).summary()
    changes = [fit(np.arange(120) != i).summary().estimates - whole.estimates for i in range(120)]
    assert whole.to_frame().standard_error.to_numpy() == approx(
        np.linalg.norm(changes, axis=0), rel=0.04
    )


@pytest.mark.parametrize(("n", "n_features", "deviation"), [(100, 20, 0), (100, 2, 2)])
def test_intervals_cover_with_many_features_or_heavy_weights(n, n_features, deviation):
    rng, coef, found = np.random.default_rng(0), 1.5 * np.eye(n_features)[0], []
    model = OrdinalLogistic()
    for _ in range(100):
        data, weights = draw(rng, n, coef), rng.lognormal(0, deviation, n)
        table = model.fit(*data, weights if deviation else None).summary().to_frame()
        assert ((table.pvalue < 0.05) == (table.low * table.high > 0)).all()
        row = table.iloc[0]
        usual = model.summary().standard_errors[0]
        found.append([abs(row.estimate - 1.5) < 1.96 * usual, row.low < 1.5 < row.high])
    plain, default = np.mean(found, axis=0)
    assert plain < 0.91 < 0.93 < default


def test_a_level_of_one_case_is_not_taken_as_known():
    X, y = draw(np.random.default_rng(0), 200, [1])
    flag = np.arange(200) == np.flatnonzero(y == 1)[0]
    row = OrdinalLogistic().fit(np.c_[X, flag], y, np.ones(200)).summary().to_frame().iloc[1]
    assert row.standard_error > 1
    assert row.high - row.low > 6


def test_no_intervals_from_fewer_cases_than_parameters():
    summary = OrdinalLogistic().fit([[0], [2], [1]], [0, 1, 2]).summary()
    assert "too_few_cases" in summary.notes.codes
    assert summary.to_frame()[["low", "high", "pvalue"]].isna().all(axis=None)


def test_the_score_test_of_a_table_is_pearsons():
    table = np.array([[10, 0, 7, 9], [5, 8, 6, 12]])
    X, y, counts = np.repeat([[0.0], [1]], 4, axis=0), np.tile(range(4), 2), table.ravel()
    model = OrdinalLogistic()
    model.fit(X, y, counts=counts)
    expected = model.predict_proba([[0], [1]]) * table.sum(axis=1, keepdims=True)
    pearson = ((table - expected) ** 2 / expected).sum()
    test = model.proportional_odds_test(X, y, counts=counts)
    assert test.statistics[0] == approx(pearson * (1 - 2 / table.sum()), rel=1e-4)
    assert test.pvalues[0] == approx(stats.chi2.sf(test.statistics[0], 2))
    assert test.pvalues[0] > test.to_frame().standard_pvalue.item()
    assert test.notes.codes == ("sparse_data",)


def test_the_standard_brant_test_warns_of_a_small_class():
    X, y = draw(np.random.default_rng(0), 30, [1, 0, 0])
    fit, terms = OrdinalLogistic()._fit(X, y, None, None)[1], {"x0": np.array([0])}
    assert (
        "too few for Brant's test of ['(all)'"
        in brant_tests(fit, terms, "standard").notes[-1].finding
    )
    assert not any(brant_tests(fit, terms).notes)


def test_brants_score_form_is_pearsons_for_a_table():
    table = np.array([[14, 1, 7, 9], [5, 9, 6, 12]])
    X, y, counts = np.repeat([[0.0], [1]], 4, axis=0), np.tile(range(4), 2), table.ravel()
    model = OrdinalLogistic().fit(X, y, counts=counts)
    expected = model.predict_proba([[0], [1]]) * table.sum(axis=1, keepdims=True)
    fit = model._fit(X, y, None, counts)[1]
    common = _Regressions(
        fit,
        np.c_[np.ones(8), X],
        y > np.arange(3)[:, None],
        expit(-fit.predictors.ends(fit.parameters).T),
    )
    contrast, covariance = np.diff(np.eye(3), axis=0), common.covariance(is_sandwich=False)
    found = _quadratic_form(contrast, common.steps(), covariance)
    assert found == approx(((table - expected) ** 2 / expected).sum(), rel=1e-4)


def test_results_are_frozen_and_show_in_notebooks():
    X, y = draw(np.random.default_rng(0), 200, [1])
    frame = pd.DataFrame({"<b>": X[:, 0], "same": 1.0})
    with pytest.warns(FitWarning, match="constant"):
        model = OrdinalLogistic().fit(frame, y)
    with pytest.warns(FitWarning, match="constant"):
        test = model.proportional_odds_test(frame, y)
    for result in (model.summary(), test):
        assert result.order == (0, 1, 2)
        assert result.notes.codes == ("constant_columns",)
        assert "&lt;b&gt;" in result._repr_html_()
        assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
        with pytest.raises(TypeError, match="cannot be changed"):
            result.class_counts[0] = 1
