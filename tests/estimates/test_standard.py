"""The standard intervals are the published ones, and their p-values follow from them."""

import numpy as np
import pytest
from pytest import approx
from scipy import special, stats

import ordinalstats as ost
from ordinalstats.errors import DegenerateDataWarning

RNG, Y = np.random.default_rng(0), np.arange(240) % 2
A, B, C = RNG.normal([[1], [0.6], [0.9]] * Y)
WEIGHTS, CLUSTERS = RNG.lognormal(0, 0.5, 240), np.arange(240) // 10
DESIGNS = [
    ({}, np.inf),
    ({"sample_weight": WEIGHTS}, 239),
    ({"cluster": CLUSTERS}, 23),
    ({"sample_weight": WEIGHTS, "cluster": CLUSTERS, "strata": CLUSTERS % 4}, 20),
]


@pytest.mark.parametrize(("design", "degrees"), DESIGNS)
def test_a_measure_of_ranking_has_logit_limits(design, degrees):
    found = ost.vus(Y, A, **design)
    error = found.standard_error / found.estimate / (1 - found.estimate)
    law = stats.t(degrees, special.logit(found.estimate), error)
    interval = found.confidence_interval(0.9, method="standard")
    assert (interval.low, interval.high) == approx(special.expit(law.interval(0.9)))
    assert found.pvalue_against(interval.low, method="standard") == approx(0.1)


@pytest.mark.parametrize(("design", "degrees"), DESIGNS)
def test_a_difference_has_the_design_based_t_test(design, degrees):
    found = ost.compare(Y, {"a": A, "b": B}, method="standard", **design)
    pair, error = found.pairs.iloc[0], np.sqrt([1, -1] @ found.covariance.to_numpy() @ [1, -1])
    assert (pair.low, pair.high) == approx(stats.t.interval(0.95, degrees, pair.difference, error))
    assert pair.pvalue == approx(2 * stats.t.sf(abs(pair.difference) / error, degrees))
    by_default = ost.compare(Y, {"a": A, "b": B}, **design).difference("a", "b")
    assert by_default.standard_error == approx(error)
    assert by_default.pvalue_against(0, method="standard") == approx(pair.pvalue)


def test_a_difference_names_the_method_of_its_comparison():
    markers = {"a": A, "b": B}
    standard, by_t = (
        ost.compare(Y, markers, cluster=CLUSTERS, method=name).difference("a", "b")
        for name in ("standard", "t")
    )
    assert standard.confidence_interval() == by_t.confidence_interval(method="standard")
    assert "(t)" in str(by_t)


def test_replicates_leave_a_rare_exposure_few_degrees_of_freedom():
    rng, cluster, units = np.random.default_rng(0), np.arange(300) // 10, np.arange(30)
    data = {"y": rng.integers(3, size=300), "x": 1.0 * np.isin(cluster, [0, 2, 4])}
    is_own, in_stratum = cluster[:, None] == units, cluster[:, None] // 2 == units // 2
    weights = ost.ReplicateWeights(np.ones(300), np.where(in_stratum, 2.0 * ~is_own, 1), scale=0.5)
    assert ost.regression.fit("y ~ x", data, sample_weight=weights).to_frame().df["x"] < 4


def test_three_markers_have_the_chi_square_test():
    found = ost.compare(Y, {"a": A, "b": B, "c": C}, method="standard")
    assert found.pvalue == approx(stats.chi2.sf(found.statistic, 2))


def test_a_standard_interval_of_no_width_is_replaced():
    with pytest.warns(DegenerateDataWarning):
        perfect = ost.vus(Y, Y)
    with pytest.warns(DegenerateDataWarning, match="no width"):
        assert perfect.confidence_interval(method="standard").method == "auto"
    with pytest.warns(DegenerateDataWarning, match="no width"):
        assert perfect.pvalue_against(0.5, method="standard") == perfect.pvalue


def test_both_methods_are_printed_where_they_disagree():
    found = ost.vus([0, 0, 1, 1], [0, 1, 0, 1], counts=[19, 1, 160, 40])
    assert found.pvalue_against(0.5, method="standard") < 0.05 < found.pvalue
    assert "standard method" in str(found)
    assert "standard method" not in str(ost.vus(Y, A))


def test_a_class_counts_as_kish_says_unless_the_weights_follow_the_score():
    y, x = np.repeat([0, 1], 100), np.r_[np.linspace(0, 2, 100), np.linspace(1.9, 3, 100)]
    by_class, by_score = np.where(y, 1, 10), np.where(x < 1.5, 10, 1)
    plain = ost.vus(y, x).confidence_interval().low
    assert ost.vus(y, x, sample_weight=by_class).confidence_interval().low == approx(plain)
    # The higher class shows no heavy case, but would have one if it scored low.
    assert ost.vus(y, x, sample_weight=by_score).confidence_interval().low < plain - 0.1


@pytest.mark.parametrize(("design", "degrees"), DESIGNS)
def test_models_and_corrections_compare_by_the_design_based_t(design, degrees):
    markers, seen = {"a": A, "b": B}, np.where(np.arange(240) % 7 < 2, np.nan, Y)
    for found in (
        ost.trinormal.compare(Y, markers, method="standard", **design),
        ost.verification.compare(seen, markers, intervals="standard", **design),
    ):
        pair = found.pairs.iloc[0]
        law = stats.t(degrees, pair.difference, pair.standard_error)
        assert (pair.low, pair.high) == approx(law.interval(0.95))


def test_a_sensitivity_analysis_has_standard_intervals():
    fit = ost.verification.fit(np.where(np.arange(240) % 7 < 2, np.nan, Y), A)
    row = fit.sensitivity_analysis([2], intervals="standard").iloc[0]
    margin = stats.norm.ppf(0.975) * row.standard_error / row.estimate / (1 - row.estimate)
    assert row.low == approx(special.expit(special.logit(row.estimate) - margin))
