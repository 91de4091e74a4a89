import numpy as np
import pytest
from pytest import approx
from scipy import interpolate, special, stats

import ordinalstats as ost
from ordinalstats.validation._measured import values_of
from ordinalstats.validation._spline import natural_spline

RNG = np.random.default_rng(0)
X = RNG.normal(size=600).round(1)
P = np.diff(special.expit(np.array([-0.5, 1]) - X[:, None]), prepend=0, append=1)
Y, BENT = (np.digitize(RNG.logistic(x), [-0.5, 1]) for x in (X, X + 0.4 * (X**2 - 1)))


def test_the_basis_spans_the_natural_splines():
    knots, x = np.array([-1, 0.2, 0.5, 3]), np.linspace(-4, 6, 50)
    spline, inside = interpolate.CubicSpline(knots, [1, -2, 0, 4], bc_type="natural"), x.clip(-1, 3)
    wanted, basis = (
        spline(inside) + spline(inside, 1) * (x - inside),
        np.c_[np.ones(50), natural_spline(x, knots)],
    )
    assert basis.shape[1] == 4
    assert basis @ np.linalg.lstsq(basis, wanted)[0] == approx(wanted)


@pytest.mark.filterwarnings("ignore::ordinalstats.errors.DegenerateDataWarning")
@pytest.mark.parametrize("score", ["brier", "ranked_probability_score", "log_loss"])
def test_a_scaled_score_is_against_the_class_proportions(score):
    def scaled(weights):
        flat = np.tile(np.bincount(Y, weights) / weights.sum(), (600, 1))
        own, null = (
            ost.validate(Y, p, sample_weight=weights).estimate(score).estimate for p in (P, flat)
        )
        return 1 - own / null

    found = ost.validate(Y, P).estimate(f"scaled_{score}")
    assert found.estimate == approx(scaled(np.ones(600)))
    change = (scaled(1 + 1e-4 * (np.arange(600) == 7)) - found.estimate) * 6e6
    assert found._fit.influence[0][7] == approx(change, rel=1e-3)


def test_the_ici_is_the_curves_mean_distance():
    found, risks = ost.validate(BENT, P), P[:, 2]
    wanted = np.abs(found.calibration_curve(2, risks).estimate.to_numpy() - risks).mean()
    assert found.estimate("ici", boundary=2).estimate == approx(wanted)
    assert found.calibration.low[2, "ici"] > 0 == ost.validate(Y, P).calibration.low[2, "ici"]


def test_the_joint_test_sees_a_bend_and_follows_counts():
    assert (
        ost.validate(BENT, P).calibration_test().pvalue
        < 1e-4
        < 0.05
        < ost.validate(Y, P).calibration_test().pvalue
    )
    counts = 1 + np.arange(600) % 3
    repeated = ost.validate(Y.repeat(counts), P.repeat(counts, axis=0)).calibration_test()
    assert ost.validate(Y, P, counts=counts).calibration_test() == approx(repeated)


@pytest.mark.filterwarnings("ignore::ordinalstats.errors.DegenerateDataWarning")
def test_for_constant_probabilities_it_is_a_sum_of_binomial_tests():
    found = ost.validate([0, 1, 2], [[0.5, 0.25, 0.25]] * 3, counts=[40, 40, 20])
    statistic = (60 - 50) ** 2 / 25 + (20 - 30) ** 2 / 15
    assert found.calibration_test() == approx((statistic, 2, stats.chi2.sf(statistic, 2)))


def test_the_quick_values_are_the_measures():
    measured = ost.validate(BENT, P, sample_weight=1 + np.arange(600) % 3)._measured
    wanted = {key: fit.value for key, fit in measured.fits.items() if "ici" not in key}
    assert values_of(measured.predictions) == approx(wanted)
