"""Rounding, underflow and the rough edges of scipy's laws."""

from fractions import Fraction

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, special, stats

from ordinalstats.errors import InputError
from ordinalstats.models import Discrete, ExponentialFamily, Gaussian, Univariate
from ordinalstats.models._numerics.scipy_laws import ScipyLaw


@pytest.mark.parametrize("base", [stats.randint(0, 10001), stats.binom(10000, 0.5)])
def test_a_tilted_lattice_keeps_peaks_across_empty_valleys(base):
    x = np.arange(10001)
    model = ExponentialFamily(base, lambda x: abs(x - 5000), [0, 1])
    expected = special.logsumexp(base.logpmf(x) + abs(x - 5000))
    assert model.log_normalisers[1] == approx(expected, rel=1e-12)
    assert model.surface([1]).vus == approx(0.5, rel=1e-9)


@pytest.mark.parametrize("shift", [0.1, -1 / 3, 1e9 + 0.1])
def test_a_shifted_lattice_keeps_its_points_and_ties(shift):
    expected = ExponentialFamily.poisson([1, 4, 9]).optimal_vus()
    for model in [
        Univariate([stats.poisson(1, shift), stats.poisson(4, loc=shift), stats.poisson(9, shift)]),
        ExponentialFamily(stats.poisson(1, shift), lambda x: x, np.log([1, 4, 9])),
    ]:
        assert model.optimal_vus() == approx(expected, rel=1e-10)


def test_digits_lost_near_underflow_are_no_witness():
    assert Univariate([stats.skellam(mean, 2) for mean in (1, 2, 3)]).check_mlr().holds


def test_noise_in_far_tails_does_not_force_sampling():
    first, second = stats.wald(), stats.wald(0.86)
    volume = Univariate([first, second]).optimal_vus()
    levels = (np.arange(4000) + 0.5) / 4000
    ratios = [second.pdf(x := law.ppf(levels)) / first.pdf(x) for law in (first, second)]
    assert volume.method == "quadrature"
    assert volume == approx(np.searchsorted(np.sort(ratios[0]), ratios[1]).mean() / 4e3, abs=2e-4)


@pytest.mark.parametrize("law", [stats.exponnorm(1.5), stats.foldnorm(2), stats.argus(1)])
def test_quantiles_without_a_formula(law):
    levels = np.array([1e-6, 0.01, 0.3, 0.5, 0.8, 0.999])
    assert law.cdf(ScipyLaw(law).quantile(levels)) == approx(levels, rel=1e-8)
    assert law.sf(ScipyLaw(law).quantile(levels, upper=True)) == approx(levels, rel=1e-8)


def test_truncated_laws_whose_upper_tail_is_nan_at_the_end():
    newer = Univariate([stats.truncate(stats.Normal(mu=m), 0, 3) for m in (0, 1, 2)])
    classic = Univariate([stats.truncnorm(-m, 3 - m, m) for m in (0, 1, 2)])
    assert newer.surface([1]).vus == approx(classic.surface([1]).vus, rel=1e-10)
    law = ScipyLaw(stats.truncate(stats.Normal(mu=1), 0, 3))
    assert law.tails(np.array([3 - 4e-16]))[1] < 1e-14


def test_a_rule_need_not_be_defined_in_a_gap_of_the_support():
    model = Univariate([stats.rv_histogram((h, np.arange(4.0))) for h in ([2, 0, 1], [1, 0, 2])])
    assert model.surface(lambda x: x + 0 * np.sqrt((x - 1) * (x - 2))).vus == approx(
        2 / 3, rel=1e-9
    )
    with pytest.raises(InputError, match="NaN"):
        model.surface(lambda x: np.sqrt(x - 0.5))


@pytest.mark.parametrize("slope", [0.3, 1e-200, 1e200])
def test_linear_rules_at_any_scale_and_distance(slope):
    volume = Gaussian([0.1, 1e9, 1e9 + 1], 1).surface([slope]).vus
    assert volume == approx(special.ndtr(0.5**0.5), rel=1e-12)


def test_posteriors_far_from_every_class():
    assert Gaussian([0, 1e-9], 1).posterior([1e9])[0, 1] == approx(special.expit(1), rel=1e-12)
    assert Gaussian([0, 1], 1).posterior([1e17, -1e17]).tolist() == [[0, 1], [1, 0]]
    model = Gaussian([[0, 0], [0.1, 0]], [[[1, 0.5], [0.5, 2]], [[1.01, 0.5], [0.5, 2]]])
    expected = np.exp(np.diff(model.log_density([60, 5]))[0])
    assert model.likelihood_ratio([60, 5], 1, 2) == approx(expected, rel=1e-10)


def test_rounded_parameters_do_not_break_mlr():
    thin = np.array([[1, 0.999999], [0.999999, 1]])
    volume = Gaussian(np.zeros((3, 2)), [thin, 2 * thin, 3 * thin]).optimal_vus()
    assert volume == approx(6 / 11 * 3 / 5, rel=1e-9)  # A race at rates 1, 1/2 and 1/3.
    shape = np.array([[1, 0.3], [0.3, 2]])
    assert Gaussian(np.zeros((3, 2)), [shape * (1 + k * 1e-6) for k in range(3)]).check_mlr()
    assert Gaussian([0, 0.1 + 0.2, 0.3, 1], 1).check_mlr()
    for offset in (1e5, 1e9):
        assert Gaussian(np.outer([0, 1, 3], [0.1, 0.3]) + offset, 1).check_mlr()
        assert not Gaussian(np.add([[0, 0], [1, 0], [2, 1e-4]], offset), 1).check_mlr()
        assert not Gaussian(np.arange(3) + offset, [1, 1, 1 + 1e-8]).check_mlr()
    assert not Gaussian([0, -1e-170, 1e-170], 1).check_mlr()


def test_optimality_is_checked_where_posteriors_saturate():
    apart = Gaussian([0, 30, 60], 1)
    first, second = apart.check_optimal(lambda X: np.round(X / 30) - X / 100).witness
    assert first < second
    assert apart.check_optimal(apart.regression).holds
    finite = Discrete([[0.5, 0.5 - 3e-12, 1e-12, 2e-12], [1e-12, 2e-12, 0.5, 0.5 - 3e-12]])
    assert finite.check_optimal([1, 0, 3, 2]).witness == (0, 1)
    assert finite.check_optimal([0, 1, 3, 2]).holds


def test_fractions_of_numpy_integers_do_not_overflow():
    counts = np.random.default_rng(0).integers(1, 10**12, (4, 5))
    numpy, plain = (
        Discrete([[Fraction(n, sum(row)) for n in row] for row in rows])
        for rows in (counts, counts.tolist())
    )
    assert numpy.surface(range(5)).vus == plain.surface(range(5)).vus
    assert (numpy.posterior([0]) == plain.posterior([0])).all()


@pytest.mark.parametrize("a", [0.4, 0.48])
def test_noise_constant_at_a_pole(a):
    def smooth_part(x):
        z, growth = 1 / (1 + 2**0.5), x * x / 4
        gap = z * (1 - z) * special.exprel(growth) / 4 / (1 + z * np.expm1(growth))
        return gap**-a * (stats.norm.pdf(x) + stats.norm.pdf(x, 0, 2**0.5))

    expected = integrate.quad(smooth_part, 0, 12, weight="alg", wvar=(-2 * a, 0))[0]
    found = Gaussian([0, 0], [1, 2]).noise_condition(1, exponent=a)
    assert found.constant == approx(expected, rel=1e-3)
    assert abs(found.constant - expected) <= found.error


def test_noise_constant_of_nearly_equal_classes():
    expected = special.gamma(0.25) / 2**0.25 / np.sqrt(np.pi * 1e-7 / 4)
    found = Gaussian([0, 1e-7], 1).noise_condition(1, exponent=0.5)
    assert found.constant == approx(expected, rel=1e-4)
    with pytest.raises(InputError, match="too nearly equal"):
        Gaussian([0, 1e-10], 1).noise_condition(1, exponent=0.5)
