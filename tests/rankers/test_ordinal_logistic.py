import numpy as np
import pandas as pd
import polars as pl
import pytest
from joblib import parallel_config
from scipy import stats
from sklearn.metrics import get_scorer
from sklearn.model_selection import KFold, cross_val_predict

from ordinalstats import regression
from ordinalstats.errors import ClassOrderError, FitWarning, InputError
from ordinalstats.rankers import OrdinalLogistic
from tests.rankers.contract import ORDER, TEXT, RankerContract, X, Y

LAWS = {"logit": stats.logistic, "probit": stats.norm, "cloglog": stats.gumbel_l}
every_link = pytest.mark.parametrize("link", LAWS)
FRAME = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "site": np.resize(["v", "u", "w"], len(Y))})


class TestContract(RankerContract):
    expected_failures = {  # noqa: RUF012
        "check_estimators_empty_data_messages": "A model without features is allowed.",
    }

    def make(self):
        return OrdinalLogistic()


@pytest.mark.parametrize("empty", [np.empty((4, 0)), pd.DataFrame(index=range(4))])
def test_printed_thresholds_are_the_thresholds(empty):
    model = OrdinalLogistic().fit(empty, [0, 1, 1, 2])
    table = model.summary().to_frame()
    assert table.estimate.to_dict() == pytest.approx({"0|1": -np.log(3), "1|2": np.log(3)})
    variance = (1 / 1 + 1 / 3) * 4 / (4 - 2)  # Corrected for two parameters among four cases.
    assert table.standard_error.tolist() == pytest.approx([np.sqrt(variance)] * 2)
    assert " 1.0986" in str(model.summary())
    assert model.predict_proba(empty)[0] == pytest.approx([0.25, 0.5, 0.25])


@every_link
def test_probabilities_are_valid_with_a_class_of_one_and_far_rows(link):
    rng = np.random.default_rng(0)
    for _ in range(20):
        noise = rng.normal(size=(30, 2))
        model = OrdinalLogistic(link).fit(noise, np.repeat([1, 3, 5], [14, 1, 15]))
        probabilities = model.predict_proba(np.vstack([noise, 1e3 * noise, 1e20 * noise]))
        assert model.thresholds_[0] < model.thresholds_[1]
        assert probabilities.min() >= 0
        assert probabilities.sum(axis=1) == pytest.approx(1)


@every_link
def test_predictions_follow_the_definition(link):
    model = OrdinalLogistic(link, order=ORDER).fit(X, TEXT)
    below = LAWS[link].cdf(np.r_[model.thresholds_, np.inf] - (X @ model.coef_)[:, None])
    assert model.predict_proba(X).cumsum(axis=1) == pytest.approx(below)
    assert model.predict_expected(X) == pytest.approx(1 + (1 - below).sum(axis=1))
    assert model.predict(X).tolist() == [ORDER[k] for k in (below >= 0.5).argmax(axis=1)]


@every_link
def test_units_change_nothing(link):
    plain, units = OrdinalLogistic(link).fit(X, Y), np.array([1e-12, 1e12])
    scaled = OrdinalLogistic(link).fit((X + np.array([1e6, 0])) * units, Y)
    assert scaled.coef_ * units == pytest.approx(plain.coef_)
    assert scaled.coef_se_ * units == pytest.approx(plain.coef_se_)


@every_link
def test_a_far_row_on_its_own_side_is_no_separation(link):
    model = OrdinalLogistic(link).fit(np.vstack([X, [1e6, 0]]), np.r_[Y, 3])
    assert model.coef_ == pytest.approx(OrdinalLogistic(link).fit(X, Y).coef_)


@every_link
def test_complete_separation_is_named_and_still_ranks(link):
    x, y = np.arange(9.0)[:, None], np.repeat([0, 1, 2], 3)
    with pytest.warns(FitWarning, match=r"Separation.*'x0'"):
        model = OrdinalLogistic(link).fit(x, y)
    assert model.score(x, y) == 1
    assert not model.converged_
    assert np.isnan(model.covariance_).all()
    assert OrdinalLogistic(link, alpha=1).fit(x, y).converged_


@every_link
@pytest.mark.parametrize("end", [1, 3])
def test_partial_separation_spares_the_other_columns(link, end):
    rare = (end == Y) & (np.arange(len(Y)) % 7 == 0)
    with pytest.warns(FitWarning, match=r"Separation: the column \['rare'\]"):
        model = OrdinalLogistic(link).fit(FRAME.assign(rare=rare), Y)
    rest = OrdinalLogistic(link).fit(FRAME[~rare], Y[~rare])
    assert model.coef_se_ == pytest.approx([*rest.coef_se_, np.nan], rel=1e-7, nan_ok=True)


def test_useless_columns_and_unfinished_fits_are_named():
    plain = OrdinalLogistic().fit(FRAME, Y)
    for extra, message in [
        (0.1, r"\['c'\] is constant"),
        (FRAME.a - 2 * FRAME.b + 1, r"'c' with \['a', 'b'\]"),
    ]:
        with pytest.warns(FitWarning, match=message):
            model = OrdinalLogistic().fit(FRAME.assign(c=extra), Y)
        assert model.coef_ == pytest.approx([*plain.coef_, 0])
        assert model.coef_se_ == pytest.approx([*plain.coef_se_, np.nan], nan_ok=True)
    with pytest.warns(FitWarning, match="did not converge in 1"):
        assert np.isnan(OrdinalLogistic(max_iter=1).fit(X, Y).coef_se_).all()


def test_categorical_columns_are_indicators():
    expected = OrdinalLogistic().fit(pd.get_dummies(FRAME, drop_first=True).to_numpy(float), Y)
    for frame in [pl.DataFrame(FRAME.to_dict("list")), FRAME.astype({"site": object}), FRAME]:
        model = OrdinalLogistic().fit(frame, Y)
        assert model.coef_names_.tolist() == ["a", "b", "site[v]", "site[w]"]
        assert model.coef_ == pytest.approx(expected.coef_)
        assert model.score_samples(frame[2:3]) == model.score_samples(frame)[2]
    for bad, message in [
        (FRAME.assign(site="z"), r"level \['z'\]"),
        (FRAME.assign(a=np.nan), "'a' of X has 150 missing"),
        (FRAME[["b", "a", "site"]], "same order"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.predict(bad)


def test_summary_has_odds_ratios_of_coefficients_alone():
    model = OrdinalLogistic().fit(X, Y)
    table = model.summary(0.9).to_frame()
    high = np.exp(stats.norm.ppf(0.95, model.coef_, model.coef_se_))
    assert table.odds_ratio_high.tolist() == pytest.approx([*high, np.nan, np.nan], nan_ok=True)
    assert "odds" not in str(OrdinalLogistic("probit").fit(X, Y).summary())


@pytest.mark.parametrize("method", ["lrt", "brant"])
def test_frequencies_equal_repeated_rows(method):
    counts, test = np.resize([0, 1, 4, 2], len(Y)), OrdinalLogistic().proportional_odds_test
    repeated = test(X.repeat(counts, axis=0), Y.repeat(counts), method=method)
    assert test(X, Y, counts=counts, method=method).statistics == pytest.approx(repeated.statistics)
    assert f"{repeated.statistics[0]:.4f}" in str(repeated)


@pytest.mark.parametrize("scale", [1, 1e-3, 1e4])
def test_weights_are_sampling_weights_even_if_whole(scale):
    weights = np.random.default_rng(0).integers(500, 3000, len(Y))
    expected = regression.fit("y ~ a + b", FRAME.assign(y=Y), sample_weight=weights)
    model = OrdinalLogistic().fit(X, Y, scale * weights)
    assert model.coef_se_ == pytest.approx(expected.bse[["a", "b"]].to_numpy())
    assert sum(model.summary().class_counts.values()) == len(Y)
    penalised = OrdinalLogistic(alpha=20).fit(X, Y, np.full(len(Y), scale))
    assert penalised.coef_ == pytest.approx(OrdinalLogistic(alpha=20).fit(X, Y).coef_)


def test_frequency_weights_are_counts():
    model, counts = OrdinalLogistic(weight_type="frequency"), np.resize([0, 1, 4, 2], len(Y))
    expected = OrdinalLogistic().fit(X, Y, counts=counts)
    assert model.fit(X, Y, counts).covariance_ == pytest.approx(expected.covariance_)
    with pytest.raises(InputError, match="leave weight_type unset"):
        model.fit(X, Y, counts / 3)


def test_other_rows_than_those_of_a_weighted_fit_need_their_own_weights():
    model = OrdinalLogistic().fit(X, Y, counts=Y)
    with pytest.raises(InputError, match="these are other rows"):
        model.proportional_odds_test(X[::-1], Y[::-1])
    found = model.proportional_odds_test(X[::-1], Y[::-1], counts=Y[::-1])
    assert found.statistics == pytest.approx(model.proportional_odds_test(X, Y).statistics)


def test_brant_has_no_value_for_a_separating_column():
    flag = (Y > 1) & (np.arange(len(Y)) % 3 == 0)
    with pytest.warns(FitWarning, match=r"no test for \['\(all\)', 'x2'\]"):
        result = OrdinalLogistic().proportional_odds_test(np.c_[X, flag], Y, method="brant")
    assert np.isnan(result.pvalues).tolist() == [True, False, False, True]


@pytest.mark.parametrize(
    ("options", "call", "message"),
    [
        ({"link": "log"}, {}, "link must be"),
        ({"alpha": 1}, {}, "unpenalised"),
        ({"link": "probit"}, {"method": "brant"}, "needs link='logit'"),
        ({}, {"sample_weight": Y}, "not chi-squared"),
        ({}, {"y": Y > 1}, "three or more"),
    ],
)
def test_refusals(options, call, message):
    with pytest.raises(InputError, match=message):
        OrdinalLogistic(**options).proportional_odds_test(**{"X": X, "y": Y} | call)


def test_cross_val_predict_never_loses_the_order_silently():
    folds = KFold(2, shuffle=True, random_state=0)
    options = {"cv": folds, "method": "predict_proba"}
    text = pd.Series(pd.Categorical(TEXT, ORDER, ordered=True))
    for order, y in [
        (None, text),
        (ORDER, TEXT),
        (None, TEXT),
        (None, text.cat.rename_categories([9, 1, 5])),
    ]:
        with pytest.raises(ClassOrderError, match="sorted positions"):
            cross_val_predict(OrdinalLogistic(order=order), X, y, **options)
    with parallel_config("threading"), pytest.warns(FitWarning, match="sorted positions"):
        cross_val_predict(OrdinalLogistic(), X, text, n_jobs=2, **options)
    train, test = next(folds.split(X))
    model = OrdinalLogistic().fit(X[train], text[train])
    found = cross_val_predict(OrdinalLogistic(), X, y=Y, **options)
    assert found[test] == pytest.approx(model.predict_proba(X[test]))
    labels = cross_val_predict(OrdinalLogistic(), X, text, cv=folds)
    assert (labels[test] == model.predict(X[test])).all()


def test_a_scorer_that_sorts_the_labels_is_refused():
    reason = "older versions score the probabilities of classifiers alone"
    pytest.importorskip("sklearn", minversion="1.9", reason=reason)
    scorer, model = get_scorer("neg_log_loss"), OrdinalLogistic().fit(X, Y)
    assert scorer(model, X, Y) == pytest.approx(model.loglik_ / len(Y))
    with pytest.raises(ClassOrderError, match="sorted order"):
        scorer(OrdinalLogistic(order=ORDER).fit(X, TEXT), X, TEXT)
