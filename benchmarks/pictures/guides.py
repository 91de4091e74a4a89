"""The pictures of the README and the guides."""

import re

import matplotlib.pyplot as plt
import numpy as np
from scipy import stats
from sklearn.linear_model import LogisticRegression

import ordinalstats as ost
from benchmarks import _publish


def readme():
    order = ["none", "mild", "severe"]
    marker = np.random.default_rng(0).normal(np.repeat([0, 1.5, 3], 50))
    roc = ost.roc_surface(np.repeat(order, 50), marker, order=order)
    figure = plt.figure(figsize=(10, 4.4), layout="constrained")
    ost.plot.surface(roc, ax=figure.add_subplot(1, 2, 1, projection="3d"))
    ost.plot.pairwise_curves(roc, ax=figure.add_subplot(1, 2, 2))
    return figure


def ratios():
    shown = {
        "Growing variances: MLR": ost.models.Gaussian([0, 0, 0], [1, 2, 4]),
        "Uniform noise: MLR": ost.models.UniformNoise(stats.norm(), [-0.5, 0.5], (-1, 1)),
        "Variances 1, 1, 4: no MLR": ost.models.Gaussian([0, 1, 2], [1, 1, 4]),
    }
    figure, axes = plt.subplots(1, 3, figsize=(11, 3.5), layout="constrained")
    for ax, (title, model) in zip(axes, shown.items(), strict=True):
        ost.plot.likelihood_ratios(model, ax=ax).set_title(title)
    return figure


def examples():
    figure, axes = plt.subplots(1, 3, figsize=(12, 3.5), layout="constrained")
    for ax, make in zip(axes, [ost.models.gaussian_square, ost.models.nine_cells], strict=False):
        ost.plot.level_sets(make().optimal_score, ax=ax).set_title(f"{make.__name__}()")
    ost.plot.contour(ost.models.gaussian_square().optimal_surface(), ax=axes[2])
    return figure


def calibration():
    X, y = ost.models.Gaussian([0, 1.5], 1, priors=[0.7, 0.3]).sample(4000, rng=0)
    chances = ost.transfer.calibrate(y[:2000], X[:2000])(X[2000:])
    figure, axes = plt.subplots(1, 2, figsize=(9, 3.8), layout="constrained")
    ost.plot.cost_curve(ost.transfer.cost_curve(y, X), ax=axes[0])
    ost.plot.reliability(y[2000:], chances, ax=axes[1])
    return figure


def validation():
    population = ost.models.Gaussian([[0, 0], [1, 0.8], [2, 1.6]], np.eye(2))
    (X, y), (X_new, y_new) = population.sample(90, rng=0), population.sample(600, rng=1)
    found = {
        name: ost.validate(y_new, LogisticRegression().fit(X[:, :d], y).predict_proba(X_new[:, :d]))
        for name, d in [("Both features", 2), ("One feature", 1)]
    }
    figure, axes = plt.subplots(1, 2, figsize=(10, 4.4), layout="constrained")
    ost.plot.calibration(found["Both features"], ax=axes[0])
    ost.plot.decision_curves(found, 3, ax=axes[1])
    return figure


def regression():
    page, names = (_publish.DOCS / "modelling/regression.md").read_text(encoding="utf-8"), {}
    exec(page.split("```python")[1].split("```")[0], names)  # The page's own simulated trial.
    model = ost.regression.fit(names["formula"], names["trial"], random=["clinic"])
    figure = plt.figure(figsize=(7.5, 6), layout="constrained")
    axes = [part.subplots() for part in figure.subfigures(2, height_ratios=[5, 2])]
    ost.plot.predicted_probabilities(model, "age", at={"arm": "drug"}, ax=axes[0])
    ost.plot.odds_ratios(model, ax=axes[1])
    return figure


def effects():
    page, names = (_publish.DOCS / "modelling/effects.md").read_text(encoding="utf-8"), {}
    exec("\n".join(re.findall(r"^[>.]{3} (.*)", page.split("```")[1], re.M)), names)
    figure, axes = plt.subplots(1, 2, figsize=(11, 3.6), layout="constrained")
    ost.plot.effect(names["model"].effect("arm"), ax=axes[0])
    ost.plot.odds_ratio_curve(names["model"], "age", ax=axes[1])
    return figure


if __name__ == "__main__":
    for draw in [readme, ratios, examples, calibration, validation, regression, effects]:
        _publish.figure(draw.__name__, draw())
