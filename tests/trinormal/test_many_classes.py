from math import factorial

import numpy as np
import pytest
from pytest import approx

import ordinalstats as ost


@pytest.mark.parametrize("n_classes", [20, 50, 100])
def test_equal_classes_are_at_chance(n_classes):
    result = ost.trinormal.fit(np.repeat(range(n_classes), 5), np.tile([1, 2, 3, 5, 8], n_classes))
    assert result.estimate * factorial(n_classes) == approx(1, rel=1e-9)
    assert 1 < result.standard_error / result.estimate < 10
    assert result.pvalue > 0.99


def test_noise_in_a_hundred_classes_is_no_finding():
    y = np.repeat(range(100), 10)
    result = ost.trinormal.fit(y, np.random.default_rng(0).normal(size=len(y)))
    exact = ost.models.Gaussian(result.means, result.standard_deviations**2).surface([1]).vus
    assert result.estimate / exact == approx(1, rel=1e-9)
    assert result.standard_error > 0
    assert result.pvalue > 0.05
    assert result.notes.codes == ("biased_volume",)


def test_level_with_twenty_classes():
    y, rng = np.repeat(range(20), 10), np.random.default_rng(0)
    pvalues = [ost.trinormal.fit(y, rng.normal(size=len(y))).pvalue for _ in range(200)]
    assert np.mean(np.less(pvalues, 0.05)) <= 0.065
