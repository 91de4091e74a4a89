"""Frequencies equal repeating the rows, wherever sampling weights are taken."""

import numpy as np
import pytest
from pytest import approx

import ordinalstats as ost
from ordinalstats import transfer

GRID = np.linspace(0, 1, 21)


def drawn(axes):
    return np.concatenate([line.get_xydata().ravel() for line in axes.lines])


# Each function's number of classes, and the numbers to compare.
FUNCTIONS = {
    ost.vus_score: (3, float),
    ost.concordance_score: (3, float),
    ost.mean_pairwise_auc_score: (3, float),
    ost.kendall_agreement: (3, float),
    ost.roc_surface: (3, lambda s: [*s.height(GRID, 0.25), *s.pooled_curve(1).height(GRID)]),
    transfer.optimal_threshold: (2, lambda found: [found.threshold, found.error]),
    transfer.calibrate: (2, lambda fitted: fitted(GRID)),
    transfer.calibrate_ordinal: (3, lambda fitted: fitted(GRID)),
    transfer.cost_curve: (2, lambda curve: [curve.area, *curve.height(GRID)]),
    ost.plot.scores_by_class: (3, drawn),
    ost.plot.reliability: (2, drawn),
}


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_counts_equal_repeated_rows(function, is_weighted, seed):
    (n_classes, numbers), rng = FUNCTIONS[function], np.random.default_rng(seed)
    y, counts = np.arange(30) % n_classes, rng.integers(0, 5, 30)
    x = (y + rng.integers(0, 4, 30)) / 5
    x[:4] = np.nan
    weights = rng.exponential(size=30) if is_weighted else None
    found = function(y, x, counts=counts, sample_weight=weights, nan_policy="omit")
    rows = np.repeat(np.arange(30), counts)
    weights = weights[rows] if is_weighted else None
    expected = function(y[rows], x[rows], sample_weight=weights, nan_policy="omit")
    assert numbers(found) == approx(numbers(expected))
    for name in ("class_counts", "n_dropped", "dropped_by_class", "notes"):
        assert getattr(found, name, None) == getattr(expected, name, None)


def test_counts_are_not_expanded_and_must_be_whole():
    assert ost.vus_score([0, 0, 1], [1, 3, 2], counts=[3e14, 1e14, 5]) == 0.75
    assert ost.kendall_agreement([1, 2], [2, 1], counts=[1e14, 1e14]) == approx(0, abs=1e-12)
    assert ost.kendall_agreement([1], [2], counts=[2]) == 1
    with pytest.raises(ost.errors.InputError, match="whole numbers"):
        ost.kendall_agreement([1, 2], [2, 1], counts=[1.5, 1])
