"""Coverage and width of every 95% interval for the VUS, against exact models."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import special

import ordinalstats as ost
from benchmarks import _publish
from benchmarks._settings import SHAPES, model_with_vus, samples, simulate
from ordinalstats.estimates.limits import _default as _limits

RUNS, BOOTSTRAP_RUNS, RESAMPLES, Z = 3000, 150, 399, special.ndtri(0.975)
SIZES = [(10,) * 2, (40,) * 2, (200,) * 2, (10,) * 3, (30,) * 3, (200,) * 3, (100, 30, 10)]
SIZES += [(10,) * 5, (50,) * 5, (200,) * 5]
SETTINGS = [
    (shape, sizes, target)
    for shape in SHAPES
    for sizes in SIZES
    for target in [None, 0.4, 0.7, 0.9, 0.97, 0.995]
    # At chance all continuous shapes are one setting.
    if (target or shape in ("normal", "five levels")) and (target != 0.4 or len(sizes) > 2)
]


def logit_t(estimate, squares, sizes, shrink):
    """Return the logit interval with Welch's t, or Wilson's where that is undefined."""
    parts = squares / (sizes * (sizes - 1))
    if shrink:
        parts = (squares + estimate * (1 - estimate) / 2) / (sizes * (sizes - 0.5))
    if not parts.any() or estimate in (0, 1):
        return _limits.wilson(estimate, sizes.min(), Z)
    freedom = parts.sum() ** 2 / (parts**2 / (sizes - 1)).sum()
    return _limits.logit(estimate, special.stdtrit(freedom, 0.975) * parts.sum() ** 0.5)


def intervals(result, sizes, rng):
    """Return each method's limits; the bootstrap ones if given a generator."""
    fit, estimate, margin = result._fit, result.estimate, Z * result.standard_error
    squares = np.array(
        [w @ d**2 for w, d in zip(fit.source.table.weights, fit.influence, strict=True)]
    )
    found = {
        "logit-t": logit_t(estimate, squares, sizes, False),
        "shrunk logit-t": logit_t(estimate, squares, sizes, True),
        "plain Wald": _limits.wald(estimate, margin),
    }
    auto = result.confidence_interval()
    for method in ["auto", "wald", "logit"] + [
        "finite-sample",
        "percentile",
        "bca",
        "studentized",
    ] * bool(rng):
        interval = auto
        if method == "finite-sample" or (margin and method != "auto"):
            interval = result.confidence_interval(method=method, n_resamples=RESAMPLES, rng=rng)
        found[f'`"{method}"`'] = (interval.low, interval.high)
    return found


def run(shape, sizes, target, rng):
    model = model_with_vus(shape, len(sizes), target)
    truth, (y, scores), limits = model.surface([1]).vus, samples(model, sizes, RUNS, rng), {}
    for i, x in enumerate(scores):
        found = intervals(ost.vus(y, x), np.array(sizes), rng if i < BOOTSTRAP_RUNS else None)
        for method, pair in found.items():
            limits.setdefault(method, []).append(pair)
    setting = {"shape": shape, "sizes": sizes, "vus": float(truth)}
    return [
        {
            "method": method,
            "runs": len(low),
            "coverage": np.mean((low <= truth) & (truth <= high)),
            "width": np.mean(high - low),
            **setting,
        }
        for method, pairs in limits.items()
        for low, high in [np.transpose(pairs)]
    ]


def summary(rows):
    widths = rows["width"].sum() / rows["reference"].sum()
    figures = [rows["coverage"].min(), rows["coverage"].mean()]
    ratios = [(rows["width"] / rows["reference"]).mean(), widths]
    return [*(f"{x:.3f}" for x in figures), *(f"{x:.2f}" for x in ratios)]


def draw(results):
    shown = ['`"auto"`', "shrunk logit-t", '`"logit"`', "plain Wald"]
    figure, axes = plt.subplots(1, 4, figsize=(12, 3.6), sharey=True, layout="constrained")
    for ax, method in zip(axes, shown, strict=True):
        for shape, marker in zip(SHAPES, "os^x", strict=True):
            rows = results[(results["method"] == method) & (results["shape"] == shape)]
            ax.plot(
                rows["vus"], rows["coverage"], marker, label=shape, markersize=4, fillstyle="none"
            )
        ax.axhline(0.95, color="0.4", linewidth=0.8)
        ax.set(xscale="logit", xlabel="True VUS", title=method.strip("`"))
        ax.set_xticks([0.01, 0.17, 0.7, 0.97, 0.995], ["0.01", "0.17", "0.7", "0.97", "0.995"])
        ax.minorticks_off()
    axes[0].set_ylabel("Coverage of the 95% interval")
    axes[0].legend(loc="lower left", frameon=False)
    return figure


def large_sample_ratio(size):
    X, y = model_with_vus("normal", 3, 0.9).sample([size] * 3, rng=0)
    auto, wald = (ost.vus(y, X).confidence_interval(method=m) for m in ("auto", "wald"))
    return f"{(auto.high - auto.low) / (wald.high - wald.low):.3f}"


if __name__ == "__main__":
    results = pd.DataFrame([row for rows in simulate(run, SETTINGS) for row in rows])
    is_reference = results["method"] == "logit-t"
    results["reference"] = results["width"].where(is_reference).ffill()
    columns = ["Worst coverage", "Mean coverage", "Mean width ratio", "Total width ratio"]
    _publish.settings(
        "coverage",
        [f"Interval ({len(SETTINGS)} settings)", "Runs each", *columns],
        [
            [method, rows["runs"].iloc[0], *summary(rows)]
            for method, rows in results.groupby("method")
        ],
    )
    auto = results[results["method"] == '`"auto"`']
    _publish.settings(
        "coverage-auto",
        ["Class sizes", "Coverage", *columns[1:]],
        [
            [", ".join(map(str, sizes)), *summary(rows)]
            for sizes, rows in auto.groupby("sizes", sort=False)
        ],
    )
    sizes = [100, 1000, 10_000]
    _publish.settings(
        "coverage-wald",
        ["Cases a class", *sizes],
        [["Width ÷ Wald's", *map(large_sample_ratio, sizes)]],
    )
    _publish.figure("coverage", draw(results))
    print(auto.nsmallest(5, "coverage").to_string())
