"""The largest ratio of the two sides of each bound that `sharp_constant` finds by default.

The right side includes the bound's constant. So the ratio reaches 1 if the bound is sharp, and
exceeds 1 if it is false.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from math import sqrt

from benchmarks import _publish
from benchmarks.constants import _sides as s
from ordinalstats import bounds, transfer
from proofs_checks import sharp_constant

SEEDS = (0, 1, 2)


@dataclass(frozen=True)
class Bound:
    name: str
    n_classes: int
    left: Callable
    right: Callable
    squared: bool = False  # Both sides are squared to stay rational; the table has the root.


def vus_regret(model, rule):
    return model.regret(rule)


def auc_regrets(model, rule):
    return sum(s.auc_regret(model, rule, k) for k in range(model.n_classes - 1))


def auc_gap(model, rule, other_rule):
    return abs(s.auc(model, rule) - s.auc(model, other_rule))


def kendall_bound(model, rule, other_rule):
    return s.kendall(model, rule, other_rule) / (2 * s.prior_products(model)[0])


def median_bound(model, rule, other_rule):
    """Either of two rules is a median of the two, by the triangle inequality."""
    distances = (s.kendall(model, each, s.mean_class(model)) for each in (rule, other_rule))
    return sum(1 / product for product in s.prior_products(model)) * sum(distances) / 2


def plug_in_printed(model, rule):
    factor = sum(1 / product for product in s.prior_products(model))
    return factor * s.absolute_error(model, rule, s.mean_class(model))


def plug_in_sharper(model, rule):
    return s.absolute_error(model, rule, s.mean_class(model)) / min(s.prior_products(model))


def regret_under_printed_hypotheses(model, rule):
    """Keep to a common support, and to no ties, which stands for no atoms."""
    has_ties = any(len(set(each)) < len(rule) for each in (rule, s.mean_class(model)))
    return None if has_ties or not model.class_probabilities.all() else model.regret(rule)


def cost_regret(model, rule, probability, cost):
    return s.cost_regret(model, [q > cost for q in probability], cost)


def ranking_regret(model, rule, probability):
    """Return p (1 - p) times the ranking regret."""
    return s.scaled_regret(model, probability) / 2


def absolute_error(model, rule, probability):
    return s.absolute_error(model, probability, s.eta(model))


def squared_regret(model, rule, probability):
    return s.squared_regret(model, probability)


def squared_cost_regret(model, rule, probability, cost):
    return cost_regret(model, rule, probability, cost) ** 2


def squared_ranking_regret(model, rule, probability):
    return ranking_regret(model, rule, probability) ** 2


def squared_threshold_regret(model, rule, cost):
    return s.threshold_regret(model, rule, cost) ** 2


def calibrated(times):
    """Return the squares of the sides of NA-L11, whose right side is the root of times * R."""
    return (
        lambda model, rule: s.squared_regret(model, s.conditioned(model, rule)) ** 2,
        lambda model, rule: times * s.scaled_regret(model, s.conditioned(model, rule)),
    )


def recalibrated(times):
    """Return the same for NA-T14."""
    return (
        lambda model, rule: s.calibration_regret(model, rule) ** 2,
        lambda model, rule: times * s.scaled_regret(model, rule),
    )


SHARP = [
    Bound("CRV-T2", 3, vus_regret, auc_regrets),
    Bound(
        "CRV-C1 sharper",
        3,
        lambda model, rule: s.auc_regret(model, rule) ** 2,
        lambda model, rule: 2 * model.regret(rule),
        squared=True,
    ),
    Bound("CRV-P11", 2, auc_gap, kendall_bound),
    Bound("CRV-P13", 3, regret_under_printed_hypotheses, plug_in_printed),
    Bound("CRV-P13 sharper", 3, vus_regret, plug_in_sharper),
    Bound("NA-T1, absolute error", 2, cost_regret, absolute_error),
    Bound("NA-T1, end to end", 2, squared_cost_regret, squared_regret, squared=True),
    Bound("NA-T2, absolute error", 2, ranking_regret, absolute_error),
    Bound(
        "NA-T2 sharper",
        2,
        squared_ranking_regret,
        lambda model, rule, probability: s.squared_regret(model, probability) / 3,
        squared=True,
    ),
    Bound(
        "NA-T4 sharper",
        2,
        squared_threshold_regret,
        lambda model, rule, cost: cost * (1 - cost) * s.scaled_regret(model, rule),
        squared=True,
    ),
    Bound("NA-L11 sharper", 2, *calibrated(Fraction(1, 3)), squared=True),
    Bound("NA-T14 sharper", 2, *recalibrated(Fraction(1, 3)), squared=True),
]
OTHERS = [
    Bound("CRV-T2", 4, vus_regret, auc_regrets),
    Bound("CRV-P11, under all classes", 3, auc_gap, kendall_bound),
    Bound("CRV-T3, finite form", 2, vus_regret, median_bound),
    Bound("CRV-T3, finite form", 3, vus_regret, median_bound),
    Bound("CRV-P13 sharper", 4, vus_regret, plug_in_sharper),
    Bound("NA-T2, end to end", 2, squared_ranking_regret, squared_regret, squared=True),
    Bound("NA-T4", 2, squared_threshold_regret, s.scaled_regret, squared=True),
    Bound("NA-L11", 2, *calibrated(4), squared=True),
    Bound("NA-T14", 2, *recalibrated(4), squared=True),
]
IN_FLOATS = [
    Bound(
        "NA-T4 sharper",
        2,
        lambda model, rule, cost: transfer.population(model, rule).cost_regret(float(cost)),
        lambda model, rule, cost: bounds.threshold_regret_sharper(
            float(model.regret(rule)), float(model.priors[1]), cost=float(cost)
        ),
    ),
    Bound(
        "NA-T14 sharper",
        2,
        lambda model, rule: transfer.population(model, rule).squared_regret(),
        lambda model, rule: bounds.calibration_regret_sharper(
            float(model.regret(rule)), float(model.priors[1])
        ),
    ),
]


def row(bound, seeds=SEEDS):
    start = time.process_time()
    found = [
        sharp_constant(bound.left, bound.right, n_classes=bound.n_classes, rng=seed)
        for seed in seeds
    ]
    seconds = (time.process_time() - start) / len(seeds)
    ratios = [
        f"{sqrt(each.value) if bound.squared else float(each.value):.4f}"
        + (", unbounded" if each.seems_unbounded else "")
        for each in found
    ]
    best = max(found, key=lambda each: each.value)
    excess = best.value - 1
    if bound.squared:
        excess /= sqrt(best.value) + 1
    excess = f"{float(excess):+.0e}" if excess else "0"
    cells = [bound.name, bound.n_classes, *ratios, excess, len(best.rule), f"{seconds:.0f} s"]
    print(*cells, sep=" | ", flush=True)
    return cells


if __name__ == "__main__":
    seeds = [f"Seed {seed}" for seed in SEEDS]
    header = ["Bound", "Classes", *seeds, "Best less 1", "Points", "Time"]
    _publish.settings("constants-sharp", header, [row(bound) for bound in SHARP])
    _publish.settings("constants-others", header, [row(bound) for bound in OTHERS])
    _publish.settings("constants-floats", header, [row(bound) for bound in IN_FLOATS])
