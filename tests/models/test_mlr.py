from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from ordinalstats import models
from ordinalstats.errors import NoOptimalRuleError
from ordinalstats.models import Discrete, ExponentialFamily, Gaussian, UniformNoise, Univariate


def minor(f, x, other, pair):
    low, high = pair
    return f[x][low] * f[other][high] - f[x][high] * f[other][low]


def has_mlr(f):
    pairs = list(combinations(range(len(f[0])), 2))
    minors = [[minor(f, *points, p) for p in pairs] for points in combinations(range(len(f)), 2)]
    return not any(min(row) < 0 < max(row) for row in minors)


def assert_witness_is_real(model):
    witness = model.check_mlr().witness
    logs = model.log_density(list(witness.points))
    for (low, high), sign in [(witness.rising, 1), (witness.falling, -1)]:
        ahead, behind = logs[0, low - 1] + logs[1, high - 1], logs[0, high - 1] + logs[1, low - 1]
        assert sign * ahead > sign * behind


@st.composite
def tables(draw, max_points=5):
    """Draw points-by-classes tables: MLR with ties and zeros, perhaps with one entry changed."""
    m, k = draw(st.integers(2, max_points)), draw(st.integers(2, 5))
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    f = np.sort(rng.integers(1, 4, (m, k)), axis=0).cumprod(axis=1) * rng.integers(1, 3, (m, 1))
    if draw(st.booleans()):
        ends = np.sort(np.sort(rng.integers(0, m, (2, k)), axis=0), axis=1)
        f *= (np.arange(m)[:, None] >= ends[0]) & (np.arange(m)[:, None] <= ends[1])
    for _ in range(draw(st.integers(0, 2))):
        f[rng.integers(m), rng.integers(k)] = rng.integers(0, 9)
    f[0] += ~f.any(axis=0)
    return rng.permutation(f).tolist()


def exact_model(table):
    return Discrete([[Fraction(n, sum(row)) for n in row] for row in zip(*table, strict=True)])


@settings(max_examples=500)
@given(tables(), st.sampled_from([1, 0.1]))
def test_matrix_check_matches_all_minors(table, scale):
    check = models.check_mlr(np.array(table) * scale)
    assert check.holds == has_mlr(table)
    if witness := check.witness:
        assert minor(table, *witness.points, np.subtract(witness.rising, 1)) > 0
        assert minor(table, *witness.points, np.subtract(witness.falling, 1)) < 0


def test_tolerance_does_not_let_small_steps_add_up():
    t = np.linspace(0, 1, 100_000)
    drifting = np.exp(np.column_stack([0 * t, t, t - 1e-3 * t]))
    assert not models.check_mlr(drifting, tolerance=1e-6).holds
    assert models.check_mlr(drifting, tolerance=1e-2).holds
    assert models.check_mlr([[1, 1e-5, 1e-40], [1, 1e-5, 1e-50]]).holds


@given(tables(max_points=4), st.data())
def test_optimality_check_matches_the_definition(table, data):
    scores = data.draw(st.lists(st.integers(0, 3), min_size=len(table), max_size=len(table)))
    model, points = exact_model(table), range(len(table))
    misordered = {
        (x, other)
        for x, other, pair in product(points, points, combinations(range(len(table[0])), 2))
        if minor(table, x, other, pair) > 0 and scores[x] >= scores[other]
    }
    check = model.check_optimal(scores)
    assert check.witness in misordered if misordered else check.holds
    if has_mlr(table):
        assert model.check_optimal(model.optimal_score).holds
        assert (model.regret(scores) == 0) == check.holds or 0 in np.array(table)


@settings(max_examples=40)
@given(tables(max_points=4))
def test_best_ordering_matches_all_weak_orders(table):
    model, m = exact_model(table), len(table)
    orders = [s for s in product(range(m), repeat=m) if len(set(s)) == max(s) + 1]
    volumes = {scores: model.surface(scores).vus for scores in orders}
    assert model.best_ordering().vus == max(volumes.values())
    strict = max(volume for scores, volume in volumes.items() if max(scores) == m - 1)
    assert model.best_ordering(allow_ties=False).vus == strict


def test_the_papers_example_without_an_optimal_rule():
    model = exact_model([[4, 6, 1], [3, 3, 5], [1, 5, 5]])
    assert model.best_ordering(allow_ties=False).vus == Fraction(1007, 3696)
    with pytest.raises(NoOptimalRuleError, match="rises but") as caught:
        model.optimal_vus()
    assert caught.value.witness is model.check_mlr().witness


def two_bands():
    return stats.rv_histogram(([1, 0, 1], [0, 1, 2, 3]), density=True)


@pytest.mark.parametrize(
    ("model", "holds", "method"),
    [
        (Gaussian([2, 1, 1, 0], 3), True, "analytic"),
        (Gaussian([0, 2, 1], 1), False, "analytic"),
        (Gaussian([0, 1, 2], [1, 1, 4]), False, "analytic"),
        (Gaussian([0, 1, 2], [1, 1, 1.000001]), False, "analytic"),
        (Gaussian([0, 1, 3], [1, 2, 4]), True, "analytic"),  # All ratios turn at x = -1.
        (Gaussian([[0.1, 0.2], [0.3, 0.6], [0.7, 1.4]], [[2, 1], [1, 2]]), True, "analytic"),
        (Gaussian([[0, 0], [1, 0], [2, 0.01]], 1), False, "analytic"),
        (
            Gaussian(np.zeros((3, 2)), [np.eye(2), 2 * np.eye(2), np.diag([3, 4])]),
            False,
            "analytic",
        ),
        (ExponentialFamily(stats.norm(), np.cos, [2, 1, 0]), True, "analytic"),
        (ExponentialFamily(stats.norm(), np.cos, [0, 2, 1]), False, "analytic"),
        (ExponentialFamily.poisson([1, 3, 2]), False, "analytic"),
        (UniformNoise(stats.norm(), [-1, 0, 1]), True, "analytic"),
        (UniformNoise(stats.norm(), [-1, 1], stats.gamma(3)), True, "search"),
        (UniformNoise(stats.norm(), [-1, 1], stats.cauchy()), False, "search"),
        (UniformNoise(stats.uniform(-2, 4), [1, 1.5], two_bands()), False, "search"),
        (Univariate([stats.norm(k, 1 + k) for k in range(3)]), False, "analytic"),
        (Univariate([stats.uniform(k, 2) for k in range(3)]), True, "search"),
        (Univariate([stats.uniform(2 * k, 1) for k in (0, 2, 1)]), True, "search"),
        (Univariate([stats.uniform(-k, 2 * k) for k in (1, 3, 2)]), False, "search"),
        (Univariate([stats.laplace(k) for k in range(3)]), True, "search"),
        (Univariate([stats.logistic(k) for k in range(3)]), True, "search"),
        (Univariate([stats.t(30, k) for k in range(3)]), False, "search"),
        (
            Univariate([stats.lognorm(s, scale=np.exp(s > 1)) for s in (1, 1.01, 1.02)]),
            False,
            "search",
        ),
        (Univariate([stats.binom(n, 0.5) for n in (2, 3, 5)]), True, "exhaustive"),
        (Univariate([stats.poisson(m) for m in (1, 50, 2000)]), True, "search"),
        (Univariate([stats.poisson(1), stats.geom(0.3), stats.poisson(5)]), False, "search"),
    ],
)
def test_verdicts(model, holds, method):
    check = model.check_mlr()
    assert (check.holds, check.method) == (holds, method)
    assert check.proved == (method != "search" or not holds)
    if holds:
        assert model.check_optimal(model.optimal_score).holds
        assert not model.check_optimal(lambda X: -model.optimal_score(X)).holds
    else:
        assert_witness_is_real(model)


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(-1, 1), st.integers(1, 3)), min_size=3, max_size=4))
def test_gaussian_criterion_agrees_with_the_search(classes):
    means, deviations = zip(*classes, strict=True)
    model = Gaussian(means, np.square(deviations))
    # The same laws under a name that the analytic shortcut does not know.
    searched = Univariate([stats.gennorm(2, mean, sd * 2**0.5) for mean, sd in classes])
    assert searched.check_mlr().method == "search"
    assert model.check_mlr().holds == searched.check_mlr().holds
    if not model.check_mlr():
        assert_witness_is_real(model)


@pytest.mark.parametrize("a", [0.2, 0.5, 0.9])
def test_noise_constant_of_a_uniform_posterior(a):
    found = Univariate([stats.beta(1, 2), stats.beta(2, 1)]).noise_condition(1, exponent=a)
    assert found.constant == pytest.approx(2**a / (1 - a), abs=found.error + 1e-6)
    assert found.constant == pytest.approx(found.constant_from_density, rel=1e-3)


def test_noise_constant_of_normal_classes_matches_sampling():
    model = Gaussian([0, 1, 3], 1, priors=[0.2, 0.3, 0.5])
    levels = stats.norm.ppf((np.arange(100_000) + 0.5) / 100_000)
    posterior = model.posterior(np.append(levels, levels + 1))
    zeta = posterior[:, 1] / posterior[:, :2].sum(axis=1)
    weights = np.repeat([2, 3], len(levels))
    moments = [np.average(abs(zeta - z) ** -0.25, weights=weights) for z in np.linspace(0, 1, 80)]
    found = model.noise_condition(1, exponent=0.25, given_pair=True)
    assert found.constant == pytest.approx(max(moments), rel=1e-3)
    assert found.constant < found.constant_from_density


def test_noise_condition_fails_at_atoms_and_strong_poles():
    assert not UniformNoise(stats.norm(), [0]).noise_condition(1, exponent=0.5).holds
    scale_family = Gaussian([0, 0], [1, 2])  # zeta has a pole of order 1/2 at its minimum.
    assert not scale_family.noise_condition(1, exponent=0.6).holds
    mild = scale_family.noise_condition(1, exponent=0.3)
    assert (mild.holds, mild.density_bound) == (True, np.inf)
