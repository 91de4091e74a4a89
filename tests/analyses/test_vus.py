from math import factorial

import numpy as np
import pytest
from hypothesis import given
from pytest import approx

import ordinalstats as ost
from ordinalstats.errors import DegenerateDataError, DegenerateDataWarning, ReversedScoreWarning
from ordinalstats.roc import _two_chains
from tests import oracles, studies

quiet = pytest.mark.filterwarnings("ignore::ordinalstats.errors.OrdinalStatsWarning")


def normal_classes(sizes, shift, seed=0):
    y = np.repeat(np.arange(len(sizes)), sizes)
    return y, np.random.default_rng(seed).normal(shift * y)


@quiet
@given(oracles.tied_classes(min_size=2, top=3))
def test_placement_variance_matches_enumeration(classes):
    error = ost.vus(*oracles.stack(classes)).standard_error
    assert error**2 == approx(float(oracles.placement_variance(classes)), rel=1e-10, abs=0)


@quiet
@given(oracles.tied_classes(min_size=2, max_size=3, top=2))
def test_unbiased_variance_matches_enumeration(classes):
    result = ost.vus(*oracles.stack(classes), variance="unbiased")
    expected = oracles.unbiased_variance(classes)
    assert result.variance == ("unbiased" if expected > 0 else "placement")
    if expected > 0:
        assert result.standard_error**2 == approx(float(expected), rel=1e-9, abs=0)


def test_unbiased_variance_does_not_depend_on_the_block_size(monkeypatch):
    y, x = normal_classes([40, 50, 60], 1)
    expected = ost.vus(y, x.round(1), variance="unbiased").standard_error
    monkeypatch.setattr(_two_chains, "_CELLS_IN_A_BLOCK", 50)
    assert ost.vus(y, x.round(1), variance="unbiased").standard_error == approx(expected)


@quiet
def test_reference_variances(shared):
    for record in studies.records(shared, "vus_all_variances"):
        y, x, options, counts = studies.arguments(shared, record)
        for variance in ["placement", "unbiased"]:
            result = ost.vus(y, x, **options, counts=counts, variance=variance)
            expected = record["expected"]
            assert result.estimate == approx(expected["vus"], rel=1e-12)
            assert result.standard_error**2 == approx(expected[f"variance_{variance}"], rel=1e-10)


@quiet
def test_reference_intervals(shared):
    for record in studies.records(shared, "auc_delong", "vus_wald"):
        y, x, options, counts = studies.arguments(shared, record)
        result, expected = ost.vus(y, x, **options, counts=counts), record["expected"]
        if record["quantity"] == "auc_delong":
            assert result.estimate == approx(expected["auc"], rel=1e-12)
            assert result.standard_error**2 == approx(expected["variance"], rel=1e-10)
        for method, key in [("wald", "ci"), ("wald", "ci_normal"), ("logit", "ci_logit")]:
            if key in expected:
                interval = result.confidence_interval(method=method)
                limits = np.clip(expected[key], 0, 1)
                assert [interval.low, interval.high] == approx(limits, rel=1e-9), record["id"]


def test_interval_beyond_two_classes():
    result = ost.vus(*oracles.stack([[1, 2, 5], [3, 4, 8], [6, 7, 9]]))
    interval = result.confidence_interval(method="logit")
    assert (result.estimate, result.standard_error**2) == approx((5 / 9, 2 / 27))
    assert (interval.low, interval.high) == approx((0.1259484452, 0.9155645711))


def test_reversed_marker_keeps_its_low_value_and_gets_a_hint():
    with pytest.warns((ReversedScoreWarning, DegenerateDataWarning)) as caught:
        result = ost.vus([0, 0, 1, 1], [3, 4, 1, 2])
    assert result.estimate == 0
    assert (caught[-1].category, caught[-1].filename) == (ReversedScoreWarning, __file__)
    assert 'direction="decreasing"' in repr(result)


def test_class_with_one_case_has_an_estimate_and_a_reason():
    with pytest.warns(DegenerateDataWarning, match=r"\[1\] has one case"):
        result = ost.vus([0, 0, 0, 1], [1, 2, 4, 3])
    assert (result.estimate, result.standard_error, result.pvalue) == (approx(2 / 3), None, None)
    assert "one case" in repr(result)
    with pytest.raises(DegenerateDataError, match="one case"):
        result.confidence_interval()


@pytest.mark.parametrize(
    ("scores", "cause"),
    [
        (range(9), "perfectly separated"),
        ([7] * 9, "are equal"),
        ([1] * 3 + [3] * 3 + [2] * 3, "No"),
    ],
)
def test_no_interval_has_zero_width(scores, cause):
    with pytest.warns(DegenerateDataWarning, match=cause):
        result = ost.vus(np.repeat([1, 2, 3], 3), scores)
    interval = result.confidence_interval()
    assert result.standard_error == 0
    assert 0 <= interval.low <= result.estimate <= interval.high <= 1
    assert interval.high - interval.low > 0.5
    for method in ["wald", "logit"]:
        with pytest.warns(DegenerateDataWarning, match="no width"):
            assert result.confidence_interval(method=method) == interval


@quiet
@given(oracles.tied_classes(min_size=2, max_size=12, top=8))
def test_auto_intervals_nest_and_agree_with_the_test(classes):
    result = ost.vus(*oracles.stack(classes))
    inner, outer = result.confidence_interval(0.8), result.confidence_interval(0.99)
    assert 0 <= outer.low <= inner.low <= result.estimate <= inner.high <= outer.high <= 1
    assert (result.pvalue < 0.2) == (not inner.low <= result.chance <= inner.high)
    if inner.low > 1e-6:
        assert result.pvalue_against(inner.low, alternative="greater") == approx(0.1)
        assert result.pvalue_against(inner.low, alternative="less") == approx(0.9)


def test_auto_interval_of_an_auc_mirrors_when_the_marker_is_reversed():
    y, x = normal_classes([15, 40], 2)
    interval = ost.vus(y, x).confidence_interval()
    with pytest.warns(ReversedScoreWarning):
        mirrored = ost.vus(y, -x).confidence_interval()
    assert (1 - mirrored.high, 1 - mirrored.low) == approx((interval.low, interval.high))


def test_auto_interval_approaches_wald():
    result = ost.vus(*normal_classes([20_000] * 3, 1))
    auto, wald = result.confidence_interval(), result.confidence_interval(method="wald")
    assert auto.high - auto.low == approx(wald.high - wald.low, rel=0.005)


@quiet
def test_a_hundred_classes_do_not_underflow():
    y = np.repeat(np.arange(100), 8)
    result = ost.vus(y, np.random.default_rng(0).random(800) < 0.5)
    interval = result.confidence_interval()
    assert 0 < result.standard_error < 100 * result.estimate < 1e-100
    assert interval.low <= result.estimate < interval.high


@quiet
@pytest.mark.parametrize("sizes", [(8, 8), (10, 10, 10), (40, 15, 6), (10,) * 5])
def test_level_against_chance(sizes):
    results = [ost.vus(*normal_classes(sizes, 0, seed)) for seed in range(300)]
    assert results[0].chance == 1 / factorial(len(sizes))
    assert np.mean([result.pvalue < 0.05 for result in results]) < 0.07
    assert ost.vus(*normal_classes(sizes, 3)).pvalue < 0.05


@pytest.mark.parametrize("variance", ["placement", "unbiased"])
def test_counts_equal_repeated_rows(variance):
    y, x = normal_classes([10, 12, 14], 1)
    x[0], counts = np.nan, (np.arange(36) + 3) % 4
    options = {"variance": variance, "nan_policy": "omit"}
    repeated = ost.vus(y.repeat(counts), x.repeat(counts), **options)
    assert repr(ost.vus(y, x, counts=counts, **options)) == repr(repeated)
    assert repeated.n_dropped == 3


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda y, x: ost.vus(y, x, counts=np.full(20, 0.5)), "whole numbers"),
        (lambda y, x: ost.vus(y, x, variance="exact"), "variance must be one of"),
        (lambda y, x: ost.vus(y, x, variance="unbiased", cluster=y), "cannot take"),
        (lambda y, x: ost.vus(y, x).confidence_interval(95), "strictly between 0 and 1"),
        (lambda y, x: ost.vus(y, x).confidence_interval(method="t"), "method must be one of"),
        (lambda y, x: ost.vus(y, x).pvalue_against(0.5, alternative=">"), "alternative must"),
    ],
)
def test_refusals(use, message):
    with pytest.raises(ost.errors.InputError, match=message):
        use(*normal_classes([10, 10], 1))
