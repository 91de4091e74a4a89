"""Coverage of `validate`'s measures of discrimination, and of its calibration regressions."""

import sys
from itertools import product

import numpy as np
from scipy import special, stats

import ordinalstats as ost
from benchmarks import _publish
from benchmarks._designs import Clustered, Cohort, Weighted, class_shares
from benchmarks._settings import repeat, simulate
from ordinalstats._inputs import as_predictions
from ordinalstats.design._api import cohort_design
from ordinalstats.validation._calibration import Calibration

DESIGNS = [
    Cohort((20, 20)),
    Cohort((300, 20)),
    Cohort((20, 20, 20)),
    Cohort((300, 100, 50)),
    Cohort((20,) * 5),
    Clustered("equal", 30, 0.5),
    Weighted(100, 0.7, 0.7),
]
# The step between classes, the factor on the model's log-odds, and the noise that it takes for
# normal. Each is set against a calibrated model of a marker with two thirds of the step.
MODELS = [
    (0.4, 1, "normal"),
    (1.2, 1, "normal"),
    (1.2, 2.5, "normal"),
    (1.2, 0.5, "rounded"),
    (3, 1, "normal"),
    (1.5, 1, "heavy-tailed"),
]
KINDS = {"Ranking": ["vus", "concordance", "mean_pairwise_auc"], "PDI": ["pdi"]}
POINTS = 30_000
Z = special.ndtri(0.975)


def predict(y, noise, shares, step, factor=1, shape="normal"):
    x = step * y + (stats.t(5, scale=0.8).ppf(special.ndtr(noise)) if "heavy" in shape else noise)
    x = x.round() if shape == "rounded" else x
    log_odds = np.log(shares) - (x[:, None] - step * np.arange(len(shares))) ** 2 / 2
    return special.softmax(factor * log_odds, axis=1)


def all_rows(result):
    return result.to_frame().reindex([*KINDS["Ranking"], "pdi"])


def population(shares, *model):
    """Validate on a fine grid of each class's quantiles."""
    y = np.repeat(range(len(shares)), POINTS)
    noise = np.tile(special.ndtri((np.arange(POINTS) + 0.5) / POINTS), len(shares))
    probabilities = predict(y, noise, shares, *model)
    return ost.validate(y, probabilities, sample_weight=shares[y]), probabilities[:, 1:].sum(axis=1)


def inside(rows, values):
    return ((rows.low <= values + 1e-12) & (values - 1e-12 <= rows.high)).where(rows.low.notna())


def coverage(design, model, rng):
    shares, rival = class_shares(design), model[0] * 2 / 3
    (exact, _), (other, _) = population(shares, *model), population(shares, rival)
    truth = all_rows(exact).estimate
    gaps = truth - all_rows(other).estimate

    def run():
        y, (a, b), given = design.draw(rng, 2)
        probabilities = predict(y, a, shares, *model)
        found = ost.validate(y, probabilities, **given)
        second = ost.validate(y, predict(y, 0.6 * a + 0.8 * b, shares, rival), **given)
        return np.r_[
            inside(all_rows(found).reindex(truth.index), truth),
            inside(all_rows(found.compare(second)).reindex(truth.index), gaps),
        ]

    halves = np.split(repeat(run, 500, 0.93, margin=1)[0], 2)
    least = [x[truth.index.isin(kind)].min() for x in halves for kind in KINDS.values()]
    return np.round(least, 4).tolist()


def calibration_coverage(design, model, rng):
    """Fit the regressions alone, as the other measures take longer and have their own table."""
    shares = class_shares(design)
    exact, risks = population(shares, *model)
    truth = exact.calibration.estimate.xs("intercept", level=1).to_numpy()
    # The curve's truth is the true chance of the event, not the best spline.
    points = np.quantile(risks, [0.15, 0.3, 0.5], method="lower")
    by_risk = np.argsort(risks, kind="stable")
    weights = shares.repeat(POINTS)[by_risk]
    chances = []
    for point in points:
        first, past = (risks[by_risk].searchsorted(point, side) for side in ("left", "right"))
        near = slice(first, past) if past - first > 500 else slice(first - 500, past + 500)
        chances.append(np.average(by_risk[near] >= POINTS, weights=weights[near]))
    # The grid cannot tell a chance next to 0 or 1 from those values, which no band reaches.
    points = np.where(np.isin(chances, [0, 1]), np.nan, points)

    def boundaries(y, probabilities, given):
        found = as_predictions(y, probabilities, order=None, nan_policy="raise", **given)
        cohort = cohort_design(found.cases)
        return [Calibration(found, cohort, k) for k in range(1, len(shares))]

    def run():
        y, (a, _), given = design.draw(rng, 2)
        probabilities = predict(y, a, shares, *model)
        own = boundaries(y, probabilities, given)
        fits = [each.measures(has_ici=False).get("intercept") for each in own]
        limits = [fit.default_limits(Z) if fit else (np.nan, np.nan) for fit in fits]
        seen = probabilities[:, 1:].sum(axis=1)
        is_seen = ((seen.min() < points) & (points < seen.max()))[:, None]
        low, high = np.vstack(
            [
                limits,
                np.where(is_seen, own[0].curve(np.nan_to_num(points, nan=0.5), Z)[:, 2:], np.nan),
            ]
        ).T
        values = np.r_[truth, chances]
        return np.where(np.isnan(low), np.nan, (low <= values) & (values <= high))

    found = repeat(run, 500, 0.93, margin=1)[0]
    return np.round([found[:-3].min(), np.fmin.reduce(found[-3:])], 4).tolist()


def least_by_design(job):
    found = simulate(job, list(product(DESIGNS, MODELS)))
    return np.nanmin(np.reshape(found, (len(DESIGNS), len(MODELS), -1)), axis=1)


def publish(name, header, figures):
    rows = [[d, *(f"{x:.3f}" for x in row)] for d, row in zip(DESIGNS, figures, strict=True)]
    _publish.settings(name, ["Design", *(f"Coverage: {name}" for name in header)], rows)


if __name__ == "__main__":
    header = ["Intercept", "Curve"]
    publish("calibration-coverage", header, least_by_design(calibration_coverage))
    if "--calibration" not in sys.argv:
        own, paired = np.split(least_by_design(coverage), 2, axis=1)
        publish("validation-coverage", KINDS, own)
        publish("validation-differences", KINDS, paired)
