"""Exact VUS against closed forms, mpmath and an ODE solver."""

from itertools import pairwise
from math import comb, factorial, pi, prod, sqrt

import mpmath as mp
import numpy as np
import pytest
from pytest import approx
from scipy import integrate, stats

from ordinalstats import models
from ordinalstats.errors import AccuracyWarning, InputError
from ordinalstats.models import ExponentialFamily, Gaussian, UniformNoise, Univariate


def assert_exact(value, expected):
    assert value == approx(float(expected), rel=1e-10, abs=0)
    assert abs(value - float(expected)) <= value.error + 1e-13 * value <= 1e-9 * value


def race(rates):
    """Return the chance that exponential clocks ring in the given order."""
    return prod(rate / sum(rates[k:]) for k, rate in enumerate(rates))


def by_mpmath(densities, edges):
    """Return the VUS of three unnormalised densities, on panels where they are smooth."""
    total, below = mp.mpf(0), [mp.mpf(0), mp.mpf(0)]
    quad = lambda f, *ends: mp.quad(f, ends, method="gauss-legendre", maxdegree=3)  # noqa: E731
    first, middle, last = densities
    masses = [quad(density, *edges) for density in densities]
    for a, b in pairwise(edges):

        def integrand(t, a=a, below=below):
            under, over = below[0] + quad(first, a, t), masses[2] - below[1] - quad(last, a, t)
            return under * middle(t) * over

        total += quad(integrand, a, b)
        below = [below[0] + quad(first, a, b), below[1] + quad(last, a, b)]
    return total / mp.fprod(masses)


def on_atoms(masses):
    """Return the VUS of three unnormalised lists of masses on the same rising points."""
    a, b, c = ([mass / mp.fsum(row) for mass in row] for row in masses)
    under, over = np.cumsum(a) - a, np.cumsum(c[::-1])[::-1] - c
    return mp.fsum(b * (under * over + (under * c + a * over) / 2 + np.multiply(a, c) / 6))


RATES = [[3, 2, 1], [1e9, 1, 1e-9], list(1.5 ** -np.arange(10)), [1, 1e3, 1e6], [1, 1, 1, 1]]


@pytest.mark.parametrize("rates", RATES)
@pytest.mark.parametrize(
    "law",
    [
        lambda rate: stats.expon(scale=1 / rate),
        lambda rate: stats.weibull_min(0.3, scale=rate ** (-1 / 0.3)),
        lambda rate: stats.gumbel_l(loc=-np.log(rate)),
    ],
)
def test_rescaled_exponentials(law, rates):
    assert_exact(Univariate([law(rate) for rate in rates]).surface([1]).vus, race(rates))


@pytest.mark.parametrize("rates", [[2, 1, 0.5], [0.9, 0.3, 0.1], list(np.linspace(3, 0.3, 10))])
def test_families_that_are_races_in_disguise(rates):
    expected, rates = race(rates), np.array(rates)
    for model in [
        ExponentialFamily.exponential(rates),
        ExponentialFamily.beta(rates[::-1], 1),
        ExponentialFamily(stats.expon(), lambda x: x, 1 - rates),
        ExponentialFamily(stats.pareto(1), np.log, 1 - rates),
        ExponentialFamily(stats.laplace(), np.abs, 1 - rates),
        Univariate([stats.pareto(rate) for rate in rates]),
        Univariate([stats.laplace(scale=1 / rate) for rate in rates]),
        Gaussian(np.zeros((len(rates), 2)), 1 / rates),
    ]:
        assert_exact(model.optimal_vus(), expected)


@pytest.mark.parametrize("offset", [0, 1e6, 2.0**30])
@pytest.mark.parametrize("means", [[0, 1, 2], np.arange(10) / 2])
def test_normal_classes_at_any_offset(means, offset):
    def slopes(t, chances):
        return np.append(1, chances[:-1]) * stats.norm.pdf(t, means)

    options = {"method": "DOP853", "rtol": 1e-13, "atol": 1e-25}
    expected = integrate.solve_ivp(slopes, (-12, 17), np.zeros(len(means)), **options).y[-1, -1]
    shifted = np.add(means, offset)
    for model in [
        Gaussian(shifted, 1),
        Gaussian(-shifted, 1),
        Gaussian(np.column_stack([shifted, shifted]), 2),
        ExponentialFamily.normal(shifted),
        ExponentialFamily(stats.norm(offset), lambda x: x, means),
        Univariate([stats.Normal(mu=mean, sigma=1) for mean in shifted]),
    ]:
        assert_exact(model.optimal_vus(), expected)


@pytest.mark.parametrize("deviations", [(1, 2, 3), (1e-9, 1, 1e9), (1, 1e-9, 1), (1e-9, 1e-9, 1)])
def test_normal_orthant(deviations):
    with mp.workdps(50):
        a, b, c = map(mp.mpf, np.square(deviations).tolist())
        expected = 1 / 4 + mp.asin(-b / mp.sqrt((a + b) * (b + c))) / (2 * mp.pi)
    assert_exact(Gaussian([7, 7, 7], np.square(deviations)).surface([1]).vus, expected)


def test_scale_family_is_ranked_by_the_absolute_value():
    expected = by_mpmath(
        [lambda t, s=s: mp.npdf(t, 0, s) for s in (1, 2, 3)], mp.linspace(0, 24, 13)
    )
    assert_exact(Gaussian([5, 5, 5], [1, 4, 9]).optimal_vus(), expected)
    assert_exact(Gaussian([5, 5, 5], [1, 4, 9]).surface(lambda x: abs(x - 5)).vus, expected)
    assert_exact(Univariate([stats.norm(5, s) for s in (3, 2, 1)]).optimal_vus(), expected)
    assert_exact(
        ExponentialFamily(stats.norm(), np.square, [0, 3 / 8, 4 / 9]).optimal_vus(), expected
    )
    assert_exact(Gaussian([0, 0], [1e-18, 1]).optimal_vus(), 2 / pi * np.arctan(1e9))


def test_tiny_volumes_keep_their_digits():
    assert_exact(Gaussian([0, 20], 1).surface([-1]).vus, stats.norm.sf(20 / sqrt(2)))
    assert_exact(Gaussian(np.zeros(40), 1).surface([1]).vus, 1 / factorial(40))


def test_heavy_tails():
    cauchy = Univariate([stats.cauchy(0), stats.cauchy(1), stats.cauchy(3, 1e4)]).surface([1])
    assert_exact(cauchy.auc(1, 2), 0.5 + np.arctan(1 / 2) / pi)
    assert_exact(cauchy.auc(2, 3), 0.5 + np.arctan(2 / 10001) / pi)
    tilted = ExponentialFamily(stats.cauchy(), np.arctan, [-1, 0, 2])  # arctan(x) is uniform.
    densities = [lambda t, kappa=kappa: mp.exp(kappa * t) for kappa in (-1, 0, 2)]
    assert_exact(tilted.optimal_vus(), by_mpmath(densities, mp.linspace(-mp.pi / 2, mp.pi / 2, 3)))


def test_densities_with_poles():
    shapes = [0.5, 1.5, 2.5]  # With x = sin(t)**2 the beta densities are smooth.
    densities = [lambda t, a=a: mp.sin(t) ** (2 * a - 1) for a in shapes]
    expected = by_mpmath(densities, mp.linspace(0, mp.pi / 2, 4))
    assert_exact(ExponentialFamily.beta(shapes, 0.5).optimal_vus(), expected)
    assert_exact(ExponentialFamily(stats.beta(0.5, 0.5), np.log, [0, 1, 2]).optimal_vus(), expected)
    expected = by_mpmath(
        [lambda t, a=a: t ** (2 * a - 1) * mp.exp(-t * t) for a in shapes], range(9)
    )
    assert_exact(ExponentialFamily.gamma(shapes).optimal_vus(), expected)


def test_lattices():
    poisson = on_atoms([[mp.mpf(m) ** j / mp.factorial(j) for j in range(80)] for m in (1, 2, 6)])
    assert_exact(ExponentialFamily.poisson([1, 2, 6]).optimal_vus(), poisson)
    assert_exact(
        ExponentialFamily(stats.poisson(1), lambda x: x, np.log([1, 2, 6])).optimal_vus(), poisson
    )
    assert_exact(Univariate([stats.poisson(m, loc=1e9) for m in (1, 2, 6)]).optimal_vus(), poisson)
    binomial = on_atoms([[mp.binomial(9, j) * odds**j for j in range(10)] for odds in (0.25, 1, 4)])
    assert_exact(ExponentialFamily.binomial(9, [0.8, 0.5, 0.2]).optimal_vus(), binomial)
    if hasattr(stats, "Binomial"):
        newer = [stats.Binomial(n=9, p=p) for p in (0.2, 0.5, 0.8)]
        assert_exact(Univariate(newer).optimal_vus(), binomial)


def test_heavy_tailed_lattice():
    beyond = mp.nsum(lambda j: (mp.zeta(2, j) - j**-2 / 2) / j**3, [1, mp.inf])
    volume = Univariate([stats.zipf(3), stats.zipf(2)]).optimal_vus()
    assert volume == approx(float(beyond / mp.zeta(2) / mp.zeta(3)), rel=1e-10)


def test_atoms_beside_densities():
    mixed = Univariate([stats.uniform(-1, 2), stats.bernoulli(0.5), stats.bernoulli(0.75)])
    assert_exact(mixed.surface([1]).vus, 0.5 * 0.5 * (0.75 + 0.25 / 2) + 0.5 * 0.75 / 2)
    # A rule that is flat on half of the line: all tie there, and the rest is as at chance.
    censored = Gaussian(np.zeros(20), 1).surface(lambda x: np.maximum(x, 0))
    assert_exact(censored.vus, 1 / factorial(20))
    stepped = Gaussian([0, 1, 2], 1).surface(lambda x: x > 0.7)
    assert_exact(stepped.vus, on_atoms([[mp.ncdf(0.7, m), 1 - mp.ncdf(0.7, m)] for m in (0, 1, 2)]))


@pytest.mark.parametrize("offset", [0, 2.0**30])
@pytest.mark.parametrize(
    ("noise", "cdf", "edges"),
    [
        ((-1, 1), lambda u: min(max((u + 1) / 2, 0), 1), [-8, -5, -3, -1.5, 0, 0.5, 2, 4, 6, 8]),
        (stats.logistic(), lambda u: 1 / (1 + mp.exp(-u)), range(-8, 9, 2)),
    ],
)
def test_latent_model(noise, cdf, edges, offset):
    densities = [
        lambda g: mp.npdf(g) * cdf(-0.5 - g),
        lambda g: mp.npdf(g) * (cdf(1 - g) - cdf(-0.5 - g)),
        lambda g: mp.npdf(g) * (1 - cdf(1 - g)),
    ]
    model = UniformNoise(stats.norm(offset), [offset - 0.5, offset + 1], noise)
    assert model.priors == approx([float(mp.quad(f, edges)) for f in densities], rel=1e-11)
    assert_exact(model.optimal_vus(), by_mpmath(densities, edges))


def test_latent_model_with_atoms_and_with_many_classes():
    model = UniformNoise(stats.randint(0, 3), [0.5, 1.5], (-1, 1))
    assert_exact(model.optimal_vus(), on_atoms([[3, 1, 0], [1, 2, 1], [0, 1, 3]]))
    # With narrow noise, neighbours swap with chance w**2 / 24, and no class swaps twice.
    ten = UniformNoise(stats.uniform(0, 10), range(1, 10), (-0.25, 0.25))
    assert_exact(ten.optimal_vus(), sum(comb(10 - j, j) * (-(0.5**2) / 24) ** j for j in range(6)))


def test_log_normalisers():
    far = ExponentialFamily(stats.norm(), lambda x: x, [-3, 0, 200])
    assert far.log_normalisers == approx([4.5, 0, 20000], rel=1e-12, abs=1e-12)
    assert ExponentialFamily.poisson([1, 2, 6]).log_normalisers == approx([0, 1, 5])


def test_the_papers_examples():
    assert models.gaussian_square().optimal_vus() == approx(0.43701356345, abs=1e-11)
    assert models.gaussian_square().optimal_surface().auc(1, 3) == approx(0.859485, abs=1e-6)
    assert models.nine_cells().optimal_vus() == approx(0.445042, abs=1e-6)


def test_lost_digits_are_announced():
    model = models.Univariate([stats.beta(1, 0.1), stats.beta(1, 0.05)])  # Mass within 1e-16 of 1.
    with pytest.warns(AccuracyWarning, match="may be off"):
        volume = model.surface(lambda X: np.exp(X[:, 0])).vus
    assert 1e-6 < abs(volume - 2 / 3) <= volume.error


def test_a_result_that_may_be_far_off_is_refused_and_the_advice_works():
    with pytest.raises(InputError, match=r"could be off by 0\.2.*logarithm"):
        _ = models.Univariate([stats.pareto(0.002), stats.pareto(0.001)]).surface([1]).vus
    logs = models.Univariate([stats.expon(scale=500), stats.expon(scale=1000)])
    assert logs.surface([1]).vus == approx(2 / 3, abs=1e-9)
