import json
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from scipy import optimize, special, stats
from sklearn import metrics

import ordinalstats as ost
from ordinalstats.errors import (
    DegenerateDataError,
    DegenerateDataWarning,
    InputError,
    MissingValueError,
    ReversedScoreWarning,
)

R = json.loads((Path(__file__).parent / "r_reference.json").read_text(encoding="utf-8"))
Y, X = np.array(R["y"]), np.array(R["x"])
P = special.softmax(1.6 * np.outer(X, [0, 1, 2]) - [0, 0.5, 3], axis=1)
NAMES = np.array(["none", "mild", "severe"])
quiet = pytest.mark.filterwarnings("ignore::ordinalstats.errors.OrdinalStatsWarning")


def everything(found):
    tables = found.to_frame(), found.calibration, found.net_benefit(1, [0.2, 0.6]).iloc[:, :4]
    return np.vstack([*tables, found.calibration_curve(1, [0.3, 0.7])])


@pytest.mark.parametrize("k", [1, 2])
def test_matches_rms_and_proc(k):
    found, expected = ost.validate(Y, P), R["boundaries"][k - 1]
    for measure in ("intercept", "slope"):
        assert found.calibration.estimate[k, measure] == pytest.approx(expected[measure], abs=1e-6)
    curve = found.calibration_curve(k, [0.2, 0.5, 0.8]).estimate
    assert list(curve) == pytest.approx(expected["curve"], abs=1e-3)
    assert found.estimate("mean_pairwise_auc").estimate == pytest.approx(R["mean_pairwise_auc"])
    two = ost.validate(k <= Y, P[:, k:].sum(axis=1))
    assert two.estimate("ranked_probability_score").estimate == pytest.approx(expected["brier"])
    for measure in ("vus", "concordance", "pdi"):
        assert two.estimate(measure).estimate == pytest.approx(expected["auc"])
        assert two.estimate(measure).standard_error ** 2 == pytest.approx(expected["auc_variance"])
    rates = ost.accuracy(Y, X, [0.55, 1.55]).boundaries.estimate[k]
    assert {name: rates[name] for name in expected["rates"]} == pytest.approx(expected["rates"])


def test_scores_match_scikit_learn_and_ranks_match_vus():
    w = np.random.default_rng(0).lognormal(size=len(Y))
    found = ost.validate(Y, P, sample_weight=w)
    table = found.to_frame()
    assert table.estimate["log_loss"] == pytest.approx(metrics.log_loss(Y, P, sample_weight=w))
    brier = metrics.brier_score_loss(Y, P, sample_weight=w)
    assert table.estimate["brier"] == pytest.approx(brier)
    alone = ost.vus(Y, X, sample_weight=w).to_frame().loc[0, table.columns]
    assert list(table.loc["vus"]) == pytest.approx(list(alone))
    treated, event = P[:, 2] >= 0.25, Y == 2
    row = found.net_benefit(2, 0.25).iloc[0]
    assert row.estimate == pytest.approx(
        np.average(treated * np.where(event, 1, -1 / 3), weights=w)
    )
    assert row.treat_all == pytest.approx(np.average(np.where(event, 1, -1 / 3), weights=w))
    ratio = found.calibration.estimate[2, "observed_over_expected"]
    assert ratio == pytest.approx(w @ event / (w @ P[:, 2]))


def slow_pdi(classes):
    credits = [
        Fraction(draw[k][k] == max(column), column.count(max(column)))
        for draw in product(*classes)
        for k, column in enumerate(zip(*draw, strict=True))
    ]
    return sum(credits) / len(credits)


@quiet
@pytest.mark.parametrize(("n_classes", "seed"), list(product([2, 3, 4, 5], range(3))))
def test_pdi_and_its_error_match_enumeration_with_ties(n_classes, seed):
    y = np.repeat(range(n_classes), 3)
    votes = np.random.default_rng(seed).multinomial(4, np.full(n_classes, 1 / n_classes), len(y))
    classes = [votes[y == k].tolist() for k in range(n_classes)]
    found = ost.validate(y, votes / 4).estimate("pdi")
    assert found.estimate == pytest.approx(float(slow_pdi(classes)))
    placements = [
        [float(slow_pdi([*classes[:k], [case], *classes[k + 1 :]])) for case in cases]
        for k, cases in enumerate(classes)
    ]
    assert found.standard_error**2 == pytest.approx(np.var(placements, axis=1, ddof=1).sum() / 3)


@quiet
def test_expected_classes_that_differ_by_rounding_are_tied():
    y = np.repeat(range(4), 50)
    votes = np.random.default_rng(0).multinomial(10, [0.25] * 4, len(y))
    found = ost.validate(y, votes / 10).estimate("vus").estimate
    assert found == pytest.approx(ost.vus_score(y, votes @ np.arange(4)), abs=1e-14)


def test_clustered_slope_has_the_sandwich_error():
    cluster = np.arange(len(Y)) % 30
    terms = sm.add_constant(special.logit(P[:, 2]))
    peer = sm.GLM(Y == 2, terms, sm.families.Binomial()).fit(
        cov_type="cluster", cov_kwds={"groups": cluster, "use_correction": False}
    )
    found = ost.validate(Y, P, cluster=cluster).estimate("slope", boundary=2)
    assert found.standard_error == pytest.approx(peer.bse[1] * np.sqrt(30 / 29), rel=1e-5)


def test_counts_repeat_rows_and_the_scale_of_weights_is_nothing():
    counts = np.random.default_rng(0).integers(0, 4, len(Y))
    repeated = ost.validate(Y.repeat(counts), P.repeat(counts, axis=0))
    assert everything(ost.validate(Y, P, counts=counts)) == pytest.approx(everything(repeated))
    a, b = (ost.validate(Y, P, sample_weight=c * (1 + counts)) for c in (1, 1e-9))
    assert everything(a) == pytest.approx(everything(b))


def test_extreme_log_odds_are_not_clipped():
    log_odds = 60 * (X - 0.5)
    found = ost.validate(Y > 0, special.expit(np.c_[-log_odds, log_odds])).calibration.estimate
    root = optimize.brentq(lambda a: np.sum((Y > 0) - special.expit(a + log_odds)), -99, 99)
    assert found[True, "intercept"] == pytest.approx(root)
    slope = sm.Logit(Y > 0, sm.add_constant(X)).fit(disp=0).params[1] / 60
    assert found[True, "slope"] == pytest.approx(slope)


def test_columns_are_matched_by_name():
    expected = ost.validate(Y, P).to_frame().to_numpy()
    named = {name: P[:, k] for k, name in reversed(list(enumerate(NAMES.tolist())))}
    for given in (named, pd.DataFrame(named), pl.DataFrame(named), pd.DataFrame(P), P.tolist()):
        assert (ost.validate(NAMES[Y], given, order=NAMES).to_frame().to_numpy() == expected).all()
    as_text = pd.DataFrame(P[:, ::-1], columns=["2", "1", "0"])
    assert (ost.validate(Y, as_text).to_frame().to_numpy() == expected).all()


def test_columns_out_of_order_are_noticed():
    with pytest.raises(InputError, match="scikit-learn's order"):
        ost.validate(NAMES[Y], P[:, [1, 0, 2]], order=NAMES)
    meant = pd.DataFrame(P[:, [1, 0, 2]], columns=NAMES)
    brier = ost.validate(NAMES[Y], meant, order=NAMES).estimate("brier").estimate
    assert brier == pytest.approx(metrics.brier_score_loss(Y, meant.to_numpy()))
    with pytest.warns(ReversedScoreWarning, match="against the class order"):
        ost.validate(Y > 0, P[:, 0])


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        (0.99 * P, {}, "must sum to 1, but 120 do not"),
        (P[:, :2], {}, "2 column.*3 classes"),
        (P[:, 2], {}, "1 column.*3 classes"),
        (P[1:], {}, "120 values but column 0 of probabilities has 119"),
        (2 * P - 1 / 3, {}, "between 0 and 1"),
        (pd.DataFrame(P, columns=["a", "b", "c"]), {}, "do not match the classes"),
        (pd.DataFrame(P), {"order": [2, 1, 0]}, "may be positions"),
        (0.5, {}, "a row for each case"),
    ],
)
def test_refusals(given, options, message):
    with pytest.raises(InputError, match=message):
        ost.validate(Y, given, **options)


def test_missing_rows_are_refused_or_recorded():
    gappy = np.vstack([[np.nan, 0.5, 0.5], P[1:]])
    with pytest.raises(MissingValueError):
        ost.validate(Y, gappy)
    found = ost.validate(Y, gappy, nan_policy="omit")
    assert found.n_dropped == 1
    assert (everything(found) == everything(ost.validate(Y[1:], P[1:]))).all()
    with pytest.raises(InputError, match="not of the same cases"):
        found.compare(ost.validate(Y, P))


def test_certain_predictions_have_named_outcomes():
    certain = np.vstack([[0, 0, 1], [1, 0, 0], P[2:]])
    with pytest.warns(DegenerateDataWarning):
        found = ost.validate(Y, certain)
    assert {"infinite_log_loss", "certain_risks", "no_calibration"} == set(found.notes.codes)
    assert "wrong on 1" in found.notes[1]
    assert list(found.to_frame().loc["log_loss"]) == [np.inf] * 4
    assert not np.isnan(everything(found)).any()
    assert "slope" not in found.calibration.loc[2].index
    difference = found.compare(ost.validate(Y, P))
    assert "log_loss" not in difference.to_frame().index
    assert "no_difference" in difference.notes.codes


@pytest.mark.parametrize(
    ("given", "measures"),
    [
        (np.eye(3)[Y], ["observed_over_expected"]),
        (np.eye(3)[0 * Y], []),
        (np.full((120, 3), 1 / 3), ["intercept", "observed_over_expected", "ici"]),
        (0.1 + 0.7 * np.eye(3)[Y], ["intercept", "observed_over_expected", "ici"]),
    ],
)
def test_calibration_that_does_not_exist_has_no_row(given, measures):
    with pytest.warns(DegenerateDataWarning):
        found = ost.validate(Y, given)
    assert [measure for _, measure in found.calibration.index] == 2 * measures
    assert "nan" not in (repr(found) + repr(found.compare(found))).lower().split()
    with pytest.raises(DegenerateDataError, match="no slope"):
        found.estimate("slope", boundary=1)


@pytest.mark.parametrize("method", ["auto", "t"])
def test_differences_are_paired(method):
    noisy = X + np.random.default_rng(0).normal(size=len(X))
    other = special.softmax(0.5 * np.outer(noisy, [0, 1, 2]) - [0, 0.4, 1.2], axis=1)
    first, second = ost.validate(Y, P), ost.validate(Y, other)
    found = first.compare(second, method=method)
    columns = ["difference", "low", "high", "pvalue"]
    alone = ost.compare(Y, {"a": X, "b": noisy}, method=method).pairs.loc[0, columns]
    assert list(found.to_frame().loc["vus", columns]) == pytest.approx(list(alone))
    back = second.compare(first, method=method)
    for a, b in [
        (found.to_frame(), back.to_frame()),
        (found.calibration, back.calibration),
        (found.net_benefit(2, [0.1, 0.9]), back.net_benefit(2, [0.1, 0.9])),
    ]:
        assert list(a.low) == pytest.approx(list(-b.high))
        assert ((a.pvalue < 0.05) == (a.low * a.high > 0)).all()
    if method == "t":
        gaps = np.log(other / P)[np.arange(len(Y)), Y]
        limits = sm.stats.DescrStatsW(gaps).tconfint_mean()
        assert list(found.to_frame().loc["log_loss", ["low", "high"]]) == pytest.approx(limits)


def test_curves_refuse_what_the_data_cannot_say():
    found = ost.validate(Y, 0.1 + 0.7 * P)
    with pytest.raises(InputError, match="say nothing"):
        found.calibration_curve(2, [0.95])
    with pytest.raises(InputError, match="lowest positive class"):
        found.net_benefit(0, [0.5])
    with pytest.raises(InputError, match="below 1"):
        found.net_benefit(1, [1])


def test_plots_draw_the_tables():
    found = ost.validate(Y, P)
    drawn = ost.plot.calibration(found).lines[1].get_ydata()
    assert list(drawn) == list(found.calibration_curve(2).estimate)
    drawn = ost.plot.decision_curves({"$a$": found}, 2, risks=[0.4, 0.2]).lines[0].get_ydata()
    assert list(drawn) == list(found.net_benefit(2, [0.2, 0.4]).estimate)
    with pytest.raises(InputError, match="not of the same cases"):
        ost.plot.decision_curves({"a": found, "b": ost.validate(Y[1:], P[1:])}, 2)


@quiet
def test_single_precision_ties_and_meets_thresholds_as_written():
    alike = np.float32([[0.5, 0.4, 0.1], [0.6, 0.2, 0.2], [0.7, 0, 0.3]])
    assert ost.validate([0, 1, 2], alike, counts=[30] * 3).estimate("vus").estimate == 1 / 6
    found = ost.validate([0, 0, 1, 1], np.float32([0.2, 0.7] * 2), counts=[40, 10, 10, 40])
    assert found.net_benefit(1, 0.7).estimate.iloc[0] == pytest.approx(1 / 6)
    assert list(found.calibration_curve(1, [0.2, 0.7]).estimate) == pytest.approx(
        [0.2, 0.8], abs=1e-3
    )


def test_tiny_risks_keep_their_order_and_fill_the_plots():
    found = ost.validate([0, 0, 1, 1], [1e-20, 1e-18] * 2, counts=[40, 10, 10, 40])
    assert found.estimate("pdi").estimate == pytest.approx(0.8)
    rare = ost.validate([0, 0, 1, 1], [0.001, 0.004] * 2, counts=[5000, 5000, 10, 40])
    assert ost.plot.calibration(rare).get_xlim()[1] < 0.02
    assert ost.plot.decision_curves(rare).get_xlim()[1] < 0.02


def test_rounding_below_zero_is_no_error():
    assert ost.validate(Y > 0, np.r_[-1e-17, 1 - P[1:, 0]]).notes.codes == ("certain_risks",)


def test_a_recalibration_has_a_note_on_its_ranking():
    a, b = (ost.validate(Y > 0, special.expit(c * (X - 0.5))) for c in (1, 2))
    assert "difference_without_variance" in a.compare(b).notes.codes


@quiet
def test_what_floats_cannot_settle_has_no_row():
    y = np.repeat([0, 1], [38, 22])
    for risks, left in [
        (y.clip(1e-15, 1 - 1e-15), "observed_over_expected"),
        ([1e-160] * 60, "intercept"),
    ]:
        assert [measure for _, measure in ost.validate(y, risks).calibration.index] == [left, "ici"]


@quiet
@pytest.mark.parametrize(("wrong_zeros", "wrong_ones"), [(0, 0), (6, 0), (0, 4), (5, 2)])
def test_certain_risks_count_as_the_limit_of_extreme_ones(wrong_zeros, wrong_ones):
    y = np.r_[Y > 0, np.arange(20) < wrong_zeros, np.arange(10) >= wrong_ones]
    risks = np.r_[1 - P[:, 0], np.zeros(20), np.ones(10)]
    found, near = ost.validate(y, risks), ost.validate(y, risks.clip(1e-13, 1 - 1e-13))
    assert len(found.calibration) == (3 if wrong_zeros + wrong_ones else 4)
    for key, row in found.calibration[:-1].iterrows():
        assert list(row) == pytest.approx(list(near.calibration.loc[key]), abs=5e-3)
        assert row.estimate == pytest.approx(near.calibration.estimate[key])
    ends = found.calibration_curve().loc[[0, 1]]
    assert list(ends.estimate) == pytest.approx([wrong_zeros / 20, 1 - wrong_ones / 10])
    exact = stats.binomtest(wrong_zeros, 20).proportion_ci()
    assert [ends.low[0], ends.high[0]] == pytest.approx(list(exact))
    assert found.calibration_curve(risks=[0, 0.5, 1]).loc[[0, 1]].equals(ends)
    assert list(ost.plot.calibration(found).lines[0].get_ydata()) == list(ends.estimate)


@quiet
def test_no_shift_makes_up_for_too_many_events_at_a_risk_of_0():
    found = ost.validate([0, 1, 0, 1], [0.5, 0.5, 0, 0], counts=[10, 10, 50, 10])
    assert found.calibration.estimate.to_dict() == pytest.approx(
        {(1, "observed_over_expected"): 2, (1, "ici"): 10 / 80}
    )


@quiet
@pytest.mark.parametrize("n_classes", [2, 3, 7])
@pytest.mark.parametrize("written", ["%.2f", "%.3f", "%.5f", "%.3g"])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_rounded_probabilities_are_accepted_and_wrong_ones_are_not(n_classes, written, dtype):
    p, y = np.random.default_rng(0).dirichlet([2] * n_classes, 210), np.arange(210) % n_classes
    saved = np.char.mod(written, p).astype(dtype)
    brier = ost.validate(y, saved).estimate("brier").estimate
    assert brier == pytest.approx(((p - np.eye(n_classes)[y]) ** 2).sum(axis=1).mean(), abs=2e-3)
    saved[5] = [0.5, 0.5 - 3 * n_classes * 10.0 ** -int(written[2]), *[0] * (n_classes - 2)]
    with pytest.raises(InputError, match=r"1 do not.*position 5"):
        ost.validate(y, saved)


def test_rounded_prevalences_are_accepted_and_wrong_ones_are_not():
    found = ost.accuracy(Y, X, [0.55, 1.55], prevalences=[0.33] * 3).prevalences
    assert found == pytest.approx([1 / 3] * 3)
    for wrong in ([0.3] * 3, [0.333, 0.333, 0.33]):
        with pytest.raises(InputError, match="sum to 1"):
            ost.accuracy(Y, X, [0.55, 1.55], prevalences=wrong)


@pytest.mark.parametrize("absent", [0, 1, 2])
@pytest.mark.parametrize("is_survey", [False, True])
def test_a_sample_that_lacks_a_class_has_the_measures_that_are_defined(absent, is_survey):
    y, p = Y[absent != Y], P[absent != Y]
    rows = np.arange(len(y))
    design = {"cluster": rows % 20, "strata": rows % 2} if is_survey else {}
    with pytest.warns(DegenerateDataWarning):
        found = ost.validate(y, p, order=[0, 1, 2], **design)
    with pytest.warns(DegenerateDataWarning):
        other = ost.validate(
            y, {k: p[:, k] / 2 + 1 / 6 for k in range(3)}, order=[0, 1, 2], **design
        )
    expected = {
        "concordance": ost.concordance_score(y, p @ [0, 1, 2]),
        "brier": metrics.brier_score_loss(y, p, labels=[0, 1, 2]),
        "ranked_probability_score": ((p - np.eye(3)[y]).cumsum(1)[:, :2] ** 2).mean(),
        "log_loss": metrics.log_loss(y, p, labels=[0, 1, 2]),
    }
    assert found.to_frame().estimate[:-3].to_dict() == pytest.approx(expected)
    assert found.compare(other).to_frame()["first"].to_dict() == pytest.approx(expected)
    for k in (1, 2):
        ratio = found.estimate("observed_over_expected", boundary=k)
        assert ratio.estimate == pytest.approx((y >= k).sum() / p[:, k:].sum())
        assert ratio.confidence_interval().low < ratio.confidence_interval().high
    assert len(found.calibration) == (8 if absent == 1 else 5)
    with pytest.raises(DegenerateDataError, match="no vus"):
        found.estimate("vus")
    assert len(ost.plot.calibration(found).lines) == (3 if absent == 1 else 2)
    assert np.isfinite(ost.plot.decision_curves(found, 2).lines[0].get_ydata()).all()


@quiet
def test_a_sample_with_no_event_or_one_has_its_prediction_errors():
    none = ost.validate([0] * 50, [0.1] * 50, order=[0, 1])
    assert none.to_frame().estimate["brier"] == pytest.approx(0.02)
    assert none.calibration.estimate.to_dict() == {(1, "observed_over_expected"): 0}
    one = ost.validate(np.arange(50) == 40, np.arange(1, 51) / 200)
    assert list(one.to_frame().loc["vus"]) == pytest.approx([40 / 49, *[np.nan] * 3], nan_ok=True)
    assert one.compare(one).to_frame().index[0] == "brier"
    assert "nan" not in repr(one).lower().split()


def test_the_names_of_columns_add_no_class():
    y, p = Y[Y < 2] + 1, P[Y < 2]
    with pytest.raises(InputError, match="list all the classes in the order"):
        ost.validate(y, pd.DataFrame(p, columns=[0, 1, 2]))
