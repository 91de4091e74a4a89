"""The tables behind `population`, and the numerical errors that it reports."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from ordinalstats import transfer
from ordinalstats.models import Discrete, Gaussian
from ordinalstats.transfer._discretise import Discretised, _centres

PLANE = Gaussian([[0, 0], [1, 1]], 1, priors=[0.7, 0.3])


def first(X):
    return X[:, 0]


def test_cells_are_light_but_not_needlessly_so():
    law = Discretised.of(PLANE.surface([1, 0]))
    masses = law.fine.weights / [[0.7], [0.3]]
    tails = np.minimum(masses.cumsum(axis=1), masses[:, ::-1].cumsum(axis=1)[:, ::-1])
    assert masses.max() <= 1e-4
    assert (masses <= 0.02 * tails + 1.01e-9).all()
    assert len(law.fine.keys) < 60_000
    assert len(law.rough) == 3
    assert len({table.keys[1000] for table in law.rough}) == 3
    for table in (law.fine, *law.rough):
        assert table.weights.sum(axis=1) == approx([0.7, 0.3], abs=1e-12)
        assert (np.diff(table.keys) > 0).all()
    assert [len(t.keys) for t in law.rough] == approx([len(law.fine.keys) / 3] * 3, rel=0.05)
    assert law.fine.weights @ law.fine.keys.clip(-9, 9) == approx([0, 0.3], abs=1e-7)


def test_a_cell_is_represented_by_a_key_inside_it():
    edges = np.array([-np.inf, 2, 6, np.nextafter(6, 7), np.inf])
    assert _centres(edges).tolist() == [-np.inf, 2, 4, edges[3], np.inf]
    assert _centres(edges[[0, -1]]).tolist() == [-np.inf, np.inf]


@pytest.mark.parametrize(
    ("method", "rough", "error"),
    [
        ("exact sum", [], 1e-14),
        ("quadrature", [11, 7, 10], 3),
        ("quasi-Monte Carlo", [6, 8, 8, 10], 2 + 3 * stats.sem([6, 8, 8, 10])),
    ],
)
def test_error_is_how_far_the_rough_tables_stray(method, rough, error):
    found = Discretised(10, rough, method).evaluate(float)
    assert (found, found.error, found.method) == (10, approx(error, rel=1e-9, abs=0), method)


def test_sampling_follows_its_options():
    truth = transfer.population(PLANE, first, n_points=1024, rng=3)
    assert truth.surface.vus == PLANE.surface(first, n_points=1024, rng=3).vus
    default = transfer.population(PLANE, first, n_points=1024)
    assert default.surface.vus == PLANE.surface(first, n_points=1024).vus != truth.surface.vus
    assert truth.prevalence == 0.3


def test_error_of_a_given_threshold_sends_ties_to_the_lower_class():
    expected = 0.2 * 0.7 * stats.norm.sf(1.5) + 0.8 * 0.3 * stats.norm.cdf(0.5)
    exact = transfer.population(PLANE, [1, 0]).cost_error(0.2, threshold=1.5)
    assert (exact, exact.method) == (approx(expected), "quadrature")
    assert 0 < exact.error < 1e-11
    rounded = transfer.population(PLANE, lambda X: X[:, 0].round(), n_points=4096)
    sampled = rounded.cost_error(0.2, threshold=1)
    assert abs(sampled - expected) <= sampled.error < 2e-3
    assert (sampled.method, sampled.error > 1e-9) == ("quasi-Monte Carlo", True)


def test_finite_model_by_hand():
    model = Discrete([[0.5, 0.25, 0.25, 0], [0.25, 0.25, 0.5, 0]], priors=[0.4, 0.6])
    truth = transfer.population(model, [0, 1, 0.5, 7])
    found = truth.threshold(0.45)
    assert (found.threshold, found.cost, found.error) == (0.25, 0.45, approx(0.1725))
    assert found.error.method == "exact sum"
    assert truth.cost_regret(0.45, threshold=0.5) == approx(0.045 + 0.55 * 0.45 - 0.1725)
    assert truth.calibration()([0, 0.5, 1]) == approx([3 / 7, 9 / 13, 9 / 13])
    assert truth.squared_error(lambda s: s) == approx(0.15 + 0.1 + 0.4 / 4)
    assert truth.squared_error(lambda s: 0 * s + 1 + 1e-13) == approx(0.4, abs=1e-15)
    assert truth.squared_error(lambda s: 0 * s - 1e-13) == approx(0.6, abs=1e-15)
