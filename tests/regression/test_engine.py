"""The likelihoods and their derivatives, against slow and obvious versions."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import integrate, optimize, stats
from statsmodels.tools.numdiff import approx_fprime, approx_hess

from ordinalstats import regression

LAWS = {
    "logit": stats.logistic,
    "probit": stats.norm,
    "cloglog": stats.gumbel_l,
    "loglog": stats.gumbel_r,
    "cauchit": stats.cauchy,
}
EVERYTHING = {"nominal": "w", "scale": "s", "counts": "n"}


def draw(seed, n=240, deviation=1.0):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.integers(0, 2, (n, 2)), columns=["w", "s"])
    data = data.assign(x=rng.normal(size=n).round(), o=rng.integers(0, 3, n) / 4)
    data = data.assign(a=np.arange(n) % 12, b=rng.integers(0, 5, n), n=rng.integers(1, 3, n))
    data["c"] = data.a // 3
    shared = deviation * (rng.normal(size=12)[data.a] + rng.normal(size=5)[data.b])
    latent = 0.8 * data.x + data.o + shared + rng.logistic(size=n) * np.exp(0.3 * data.s)
    return data.assign(y=np.searchsorted([-1, 0.5, 2], latent + 0.4 * data.w))


def row_logliks(data, link, p, shift=0.0):
    """For y ~ x + offset(o), with w nominal and s in the scale; p is in the order of params."""
    cuts = np.pad(
        p[1:4] + np.outer(data.w, p[4:7]), [(0, 0), (1, 1)], constant_values=(-np.inf, np.inf)
    )
    rows, y, scales = np.arange(len(data)), data.y.to_numpy(), np.exp(p[7] * data.s.to_numpy())
    location = p[0] * data.x.to_numpy() + data.o.to_numpy() + shift
    lower, upper = (LAWS[link].cdf((cuts[rows, y + j] - location) / scales) for j in (0, 1))
    return data.n.to_numpy() * np.log(np.maximum(upper - lower, 1e-300))


@pytest.mark.parametrize("link", LAWS)
def test_fixed_effects_maximise_the_plain_likelihood(link):
    data = draw(0)
    model = regression.fit("y ~ x + offset(o)", data, link=link, **EVERYTHING)
    p = model.params.to_numpy()

    def loglik(p):
        return row_logliks(data, link, p).sum()

    assert model.llf == approx(loglik(p))
    assert approx_fprime(p, loglik, centered=True) == approx(0, abs=1e-5)
    assert model.cov_params().to_numpy() == approx(np.linalg.inv(-approx_hess(p, loglik)), abs=1e-5)
    own = model.predict(data).to_numpy()[np.arange(len(data)), data.y]
    assert data.n @ np.log(own) == approx(model.llf)


def test_sandwich_and_jackknife_of_clusters():
    data = draw(1).assign(n=lambda d: d.n / 3 + d.w, cluster=np.arange(240) % 40)
    options = {"nominal": "w", "scale": "s", "sample_weight": "n", "cluster": "cluster"}
    model = regression.fit("y ~ x + offset(o)", data, **options)
    p = model.params.to_numpy()
    scores = approx_fprime(p, lambda p: row_logliks(data, "logit", p), centered=True)
    totals = pd.DataFrame(scores).groupby(data.cluster).sum().to_numpy()
    bread = np.linalg.inv(approx_hess(p, lambda p: row_logliks(data, "logit", p).sum()))
    sandwich = bread @ totals.T @ totals @ bread * 40 / 39
    assert model.cov_params().to_numpy() == approx(sandwich, abs=1e-5)
    rests = [data[data.cluster != j] for j in range(40)]
    changes = [regression.fit("y ~ x + offset(o)", rest, **options).params - p for rest in rests]
    assert model._parameters.inference.errors == approx(np.linalg.norm(changes, axis=0), rel=0.05)


@pytest.mark.parametrize("link", LAWS)
def test_one_random_intercept_maximises_the_integral(link):
    data, grid = draw(2), np.linspace(-7, 7, 281)
    model = regression.fit("y ~ x + offset(o)", data, link=link, random=["a"], **EVERYTHING)
    members = np.eye(12)[data.a]

    def loglik(p):
        by_group = row_logliks(data, link, p, p[8] * grid[:, None]) @ members
        masses = np.exp(by_group) * stats.norm.pdf(grid)[:, None]
        return np.log(integrate.trapezoid(masses, grid, axis=0)).sum()

    p = np.r_[model.params, model.random_sd["a"]]
    assert model.llf == approx(loglik(p), abs=2e-3)
    covariance = np.linalg.inv(-approx_hess(p, loglik)) if link == "logit" else np.eye(9) / 10
    assert covariance @ approx_fprime(p, loglik, centered=True) == approx(0, abs=1e-3)
    if link == "logit":
        assert list(model.bse) == approx(np.sqrt(np.diag(covariance))[:8], rel=2e-3)


@pytest.mark.filterwarnings("ignore:.*has 4 groups")
@pytest.mark.parametrize("columns", [["a"], ["b", "a"], ["a", "c"], ["c", "a", "b"]])
def test_laplace_matches_dense_algebra(columns):
    data = draw(3).assign(o=lambda d: d.o - (d.c - 1.5) * ("c" in columns))
    options = {"random": columns, "quadrature_points": 1, **EVERYTHING}
    model = regression.fit("y ~ x + offset(o)", data, **options)
    assert min(model.random_sd.values()) > 0
    p = model.params.to_numpy()
    loadings = np.hstack([sd * pd.get_dummies(data[c]) for c, sd in model.random_sd.items()])

    def loss(u):
        return u @ u / 2 - row_logliks(data, "logit", p, loadings @ u).sum()

    mode = optimize.minimize(loss, np.zeros(loadings.shape[1]), jac="3-point", tol=1e-7)
    precision = approx_hess(mode.x, loss, 1e-3)
    assert model.llf == approx(-mode.fun - np.linalg.slogdet(precision)[1] / 2, abs=1e-4)
    found = pd.concat(
        [x.sort_index() / model.random_sd[c] for c, x in model.random_effects.items()]
    )
    assert list(found["mode"]) == approx(mode.x, abs=1e-4)
    deviations = np.sqrt(np.diag(np.linalg.inv(precision)))
    assert list(found.standard_deviation) == approx(deviations, rel=1e-3)


@pytest.mark.parametrize(
    ("link", "rule"), list(product(LAWS, [(["a"], 1), (["a"], 2), (["a"], 6), (["b", "a"], 1)]))
)
def test_the_marginal_gradient_is_exact(link, rule):
    options = {"link": link, "random": rule[0], "quadrature_points": rule[1], **EVERYTHING}
    fit = regression.fit("y ~ x", draw(4), **options)._fit
    p = fit.all_parameters * 1.05
    expected = approx_fprime(p, lambda p: fit.marginal.evaluate(p, rule[1])[0], 1e-4, centered=True)
    assert fit.marginal.evaluate(p, rule[1])[1] == approx(expected, abs=1e-4)


def test_the_default_rule_is_accurate_for_large_variances_in_small_groups():
    rng = np.random.default_rng(0)
    x, group = rng.normal(size=600), np.arange(600) // 2
    y = np.searchsorted([-1, 1], x + 5 * rng.normal(size=300)[group] + rng.logistic(size=600))
    default, fine, rough = (
        regression.fit("y ~ x", {"y": y, "x": x, "g": group}, random="g", quadrature_points=n)
        for n in (None, 201, 9)
    )
    assert list(default.params) == approx(list(fine.params), abs=3e-4)
    assert default.random_sd["g"] == approx(fine.random_sd["g"], abs=3e-4)
    assert abs(rough.random_sd["g"] - fine.random_sd["g"]) > 0.01


def test_averaged_predictions_and_their_errors():
    data = draw(5)
    model = regression.fit("y ~ x + offset(o)", data, random=["a"], **EVERYTHING)
    rows = data.iloc[[0] * 4].assign(y=range(4), n=1, s=1, w=1)

    def chances(p):
        def at(u):
            return np.exp(row_logliks(rows, "logit", p, p[8] * u)) * stats.norm.pdf(u)

        return integrate.quad_vec(at, -9, 9)[0]

    p, found = np.r_[model.params, model.random_sd["a"]], model.predict_interval(rows.iloc[:1])
    assert list(found.estimate) == approx(chances(p), abs=1e-8)
    fit, root = model._fit, model._law.errors.errors.root
    root = np.vstack([(fit.to_raw @ root[:-1])[model._parameters.places], root[-1]])
    errors = np.linalg.norm(approx_fprime(p, chances, 1e-5) @ root, axis=1)
    assert list(found.standard_error) == approx(errors, rel=1e-3)
    mode = model.random_effects["a"]["mode"][rows.a.iloc[0]]
    for effects, shift in {"zero": 0, "conditional": mode}.items():
        expected = np.exp(row_logliks(rows, "logit", p, shift))
        assert list(model.predict(rows, effects=effects).iloc[0]) == approx(expected)
