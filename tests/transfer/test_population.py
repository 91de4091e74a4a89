import numpy as np
import pytest
from pytest import approx
from scipy import integrate, special, stats

import ordinalstats as ost
from ordinalstats import transfer
from ordinalstats.models import Discrete, Gaussian

PLANE = Gaussian([[0, 0], [1, 1]], 1, priors=[0.7, 0.3])


def least_errors(step, cost):
    """Return the best threshold, its error and the least squared error, at that shift."""
    t = step / 2 + (special.logit(cost) - special.logit(0.3)) / step
    error = cost * 0.7 * stats.norm.sf(t) + (1 - cost) * 0.3 * stats.norm.cdf(t - step)
    squared = integrate.quad(
        lambda x: 1 / (1 / (0.7 * stats.norm.pdf(x)) + 1 / (0.3 * stats.norm.pdf(x - step))),
        -12,
        12,
    )
    return t, error, squared[0]


@pytest.mark.parametrize("cost", [0.1, 0.5])
@pytest.mark.parametrize(("rule", "accuracy"), [([1, 0], 1e-7), (lambda X: X[:, 0], 1e-3)])
def test_normal_classes_match_closed_forms(rule, accuracy, cost):
    truth = transfer.population(PLANE, rule, n_points=2**15)
    (t, error, squared), (_, best_error, best_squared) = (
        least_errors(1, cost),
        least_errors(2**0.5, cost),
    )
    aucs = stats.norm.cdf([2**-0.5, 1])
    for found, expected in [
        (truth.threshold(cost).error, error),
        (truth.cost_error(cost, threshold=t), error),
        (truth.cost_regret(cost), error - best_error),
        (truth.squared_error(), squared),
        (truth.squared_regret(), squared - best_squared),
        (
            truth.squared_regret(lambda s: special.expit(s - 0.5 + special.logit(0.3))),
            squared - best_squared,
        ),
        (truth.ranking_error(), 1 - aucs[0]),
        (truth.ranking_regret(), aucs[1] - aucs[0]),
    ]:
        assert abs(found - expected) <= found.error + 1e-12 < accuracy
    assert truth.threshold(cost).threshold == approx(t, abs=5 * accuracy**0.5)
    assert truth.cost_curve().area == approx(squared / 2, abs=accuracy)
    assert f"regret {aucs[1] - aucs[0]:.3f}"[:-1] in repr(truth)


def test_finite_space_equals_a_sample_with_those_weights():
    rows, scores = np.array([[0.4, 0.1, 0.3, 0.2], [0.1, 0.3, 0.2, 0.4]]), [0, 1, 2, 2]
    truth = transfer.population(Discrete(rows, priors=[0.25, 0.75]), scores)
    sample = {
        "y_true": np.repeat([1, 2], 4),
        "y_score": scores * 2,
        "sample_weight": (rows * [[1], [3]]).ravel(),
    }
    assert truth.calibration()([0, 1, 2]) == approx(transfer.calibrate(**sample)([0, 1, 2]))
    assert (
        truth.threshold(0.6).threshold == transfer.optimal_threshold(**sample, cost=0.6).threshold
    )


def test_reversed_rule_is_calibrated_to_the_prevalence_and_atoms_stay_whole():
    line = Gaussian([0, 1], 1, priors=[0.7, 0.3])
    assert transfer.population(line, [-1]).squared_error() == approx(0.21)
    censored = transfer.population(line, lambda x: np.maximum(x, 0))
    joint = np.array([0.7, 0.3]) * stats.norm.cdf([0, -1])
    assert censored.calibration()(0) == approx(joint[1] / joint.sum())


def test_refusals():
    with pytest.raises(ost.errors.InputError, match="needs two classes"):
        transfer.population(Gaussian([0, 1, 2], 1), [1])
    with pytest.raises(ost.errors.InputError, match="must give probabilities"):
        transfer.population(PLANE, [1, 0]).squared_error(lambda s: s)
