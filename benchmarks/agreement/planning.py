"""Predicted widths and power against simulated studies."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

import ordinalstats as ost
from benchmarks import _publish
from benchmarks.standard.ranking import step_of
from benchmarks.standard.readers import Readers
from ordinalstats import planning, trinormal
from ordinalstats.errors import OrdinalStatsWarning
from ordinalstats.models import Discrete, Gaussian, Univariate

RUNS = 1000
POWERS, WIDTHS = ["Predicted power", "Simulated power"], ["Predicted width", "Simulated width"]
LEVELS = [[0.4, 0.3, 0.15, 0.1, 0.05], [0.1, 0.2, 0.4, 0.2, 0.1], [0.05, 0.1, 0.15, 0.3, 0.4]]


def settings():
    """Yield a name, the plan, the null, an allocation, the model and its analysis."""

    def alone(analyse):
        def limits(X, y):
            interval = analyse(y, X[:, 0]).confidence_interval()
            return interval.low, interval.high

        return limits

    def paired(analyse):
        return lambda X, y: analyse(y, {"a": X[:, 0], "b": X[:, 1]}).pairs[["low", "high"]].iloc[0]

    for name, model, null, allocation in [
        ("Normal, K = 2", Gaussian([0, 1.5], 1), 0.7, "equal"),
        ("Normal, K = 3", Gaussian([0, 1, 2], 1), 0.3, "equal"),
        ("Normal, K = 3", Gaussian([0, 3, 6], 1), 0.85, "equal"),
        ("Normal, K = 5", Gaussian(1.5 * np.arange(5), 1), 0.3, "equal"),
        ("Exponential", Univariate([stats.expon(scale=s) for s in (1, 4, 16)]), 0.4, [10, 3, 1]),
        ("Five levels", Discrete(LEVELS), 0.3, "optimal"),
    ]:
        yield name, planning.from_model(model), null, allocation, model, alone(ost.vus)
    plan, model = planning.from_normal([0, 2, 4], 1), Gaussian([0, 2, 4], 1)
    yield "Normal model", plan, 0.7, "equal", model, alone(trinormal.fit)
    for rho in (0.5, 0.9):
        model = Gaussian([[0, 0], [1.5, 1], [3, 2]], [[1, rho], [rho, 1]])
        plan = planning.from_model(model, [1, 0], versus=[0, 1])
        yield f"Paired, correlation {rho}", plan, 0, "equal", model, paired(ost.compare)
    model = Gaussian([[0, 0], [4, 2.5], [8, 5]], [[1, 0.5], [0.5, 1]])
    plan = planning.from_model(model, [1, 0], versus=[0, 1])
    yield "Paired near 1, 0.5", plan, 0, "equal", model, paired(ost.compare)
    plan = planning.from_normal([0, 1.5, 3], 1, versus=([0, 1, 2], 1), correlation=0.5)
    model = Gaussian([[0, 0], [1.5, 1], [3, 2]], [[1, 0.5], [0.5, 1]])
    yield "Paired normal model, 0.5", plan, 0, "equal", model, paired(trinormal.compare)


def main():
    rng, rows = np.random.default_rng(0), []
    for name, plan, null, allocation, model, analyse in settings():
        needed = plan.size_for_power(0.8, null=null, allocation=allocation)
        sizes = list(needed.class_counts.values())
        low, high = np.array([analyse(*model.sample(sizes, rng)) for _ in range(RUNS)]).T
        figures = [needed.achieved, np.mean((low > null) | (high < null))]
        figures += [plan.width(sizes), np.mean(high - low)]
        rows.append([name, f"{plan.value:.3f}", null, tuple(sizes), *(f"{x:.3f}" for x in figures)])
    header = ["Setting", "Truth", "Null", "Class sizes", *POWERS, *WIDTHS]
    _publish.settings("planning-accuracy", header, rows)


def of_margins():
    """Plan for non-inferiority and equivalence, and analyse each study with `compare`."""
    rng, rows = np.random.default_rng(1), []
    areas = planning.from_vus(0.85, 2, versus=0.85, correlation=0.5)
    model = Gaussian([[0, 0], [step_of(0.85)] * 2], [[1, 0.5], [0.5, 1]])
    rates = planning.from_accuracy(sensitivity=0.9, versus=0.9, discordance=0.08)

    def of_areas(n):
        X, y = model.sample([n, n], rng)
        return ost.compare(y, {"a": X[:, 0], "b": X[:, 1]})

    def of_rates(n):
        counts = [*rng.multinomial(n, [0.86, 0.04, 0.04, 0.06]), 9]
        calls = {"a": [1, 1, 0, 0, 0], "b": [1, 0, 1, 0, 0]}
        tables = {k: ost.accuracy([1, 1, 1, 1, 0], x, counts=counts) for k, x in calls.items()}
        return ost.compare_paired({k: x.estimate("sensitivity") for k, x in tables.items()})

    for name, plan, analyse in [("AUCs", areas, of_areas), ("Sensitivities", rates, of_rates)]:
        for aim, test, upper in [
            ("Non-inferiority", {"null": -0.05, "alternative": "greater"}, 1),
            ("Equivalence", {"null": (-0.05, 0.05)}, 0.05),
        ]:
            needed = plan.size_for_power(0.8, alpha=0.025, **test)
            n = max(needed.class_counts.values())
            low, high = np.array([analyse(n).pairs[["low", "high"]].iloc[0] for _ in range(RUNS)]).T
            power = np.mean((low > -0.05) & (high < upper))
            rows.append([name, aim, n, f"{needed.achieved:.3f}", f"{power:.3f}"])
    _publish.settings("planning-margins", ["Measure", "Aim", "Cases a class", *POWERS], rows)


def of_readers():
    """Plan from a pilot so large that its own error is slight, and simulate the new study."""
    rng, rows = np.random.default_rng(2), []
    for design, n_readers in [(Readers(2, (0.85, 0.8)), 6), (Readers(3, (0.8, 0.76)), 10)]:
        pilot = replace(design, n_readers=200, size=500).analysed(rng)
        plan = planning.from_readers(pilot, n_readers, value=design.truth(0) - design.truth(1))
        needed = plan.size_for_power(0.8)
        new = replace(design, n_readers=n_readers, size=max(needed.class_counts.values()))
        pairs = pd.concat([new.analysed(rng).comparison.pairs for _ in range(RUNS)])
        figures = [needed.achieved, (pairs.pvalue < 0.05).mean()]
        figures += [plan.width(new.size), (pairs.high - pairs.low).mean()]
        rows.append([str(design), n_readers, new.size, *(f"{x:.3f}" for x in figures)])
    header = ["Setting", "Readers", "Cases a class", *POWERS, *WIDTHS]
    _publish.settings("planning-readers", header, rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore", OrdinalStatsWarning)
    main()
    of_margins()
    of_readers()
