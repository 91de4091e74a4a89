import numpy as np
import pytest
from pytest import approx
from scipy import special, stats
from statsmodels.stats.meta_analysis import combine_effects

import ordinalstats as ost
from ordinalstats.errors import DegenerateDataError, DegenerateDataWarning, InputError

RNG, Y = np.random.default_rng(0), np.arange(1500) % 3
SITE = np.repeat(range(10), np.arange(60, 250, 20))
X = RNG.normal(Y * RNG.normal(1.2, 0.35, 10)[SITE])


def test_the_standard_summary_is_paule_and_mandels_on_log_odds():
    groups = ost.subgroups(Y, X, SITE, intervals="standard")
    found, frame = groups.random_effects(), groups.to_frame()
    logits = special.logit(frame.estimate.to_numpy())
    variances = (frame.standard_error / frame.estimate / (1 - frame.estimate)).to_numpy() ** 2
    peer = combine_effects(logits, variances, method_re="pm", atol=1e-12)
    assert found.between_sd**2 == approx(peer.tau2)
    table, mean, error = found.to_frame(), peer.mean_effect_re, peer.sd_eff_w_re_hksj
    own, new = (special.logit(table.loc[row, ["low", "high"]]) for row in ("mean", "new_group"))
    assert own.tolist() == approx(stats.t.interval(0.95, 9, mean, error))
    assert new.tolist() == approx(
        stats.t.interval(0.95, 8, mean, np.hypot(error, found.between_sd))
    )
    for limit, tail in zip(table.loc["between_sd", ["low", "high"]], (0.975, 0.025), strict=True):
        weights = 1 / (variances + limit**2)
        q = weights @ (logits - np.average(logits, weights=weights)) ** 2
        assert q == approx(stats.chi2.ppf(tail, 9))


@pytest.mark.filterwarnings("ignore::ordinalstats.errors.ReversedScoreWarning")
def test_precise_sites_give_the_prediction_interval_of_a_normal_sample():
    hits = np.array([500, 503, 498, 505, 496, 501, 499, 497]) * 10**7
    counts = np.column_stack([hits, 10**10 - hits, 10**10 - hits, hits]).ravel()
    groups = ost.subgroups([0, 0, 1, 1] * 8, [0, 1] * 16, np.arange(32) // 4, counts=counts)
    found, values = groups.random_effects(), hits / 10**10
    assert (found.mean.estimate, found.between_sd) == approx(
        (values.mean(), values.std(ddof=1)), 1e-4
    )
    margin = stats.t.ppf(0.975, 7) * values.std(ddof=1) * (1 + 1 / 8) ** 0.5
    assert found.prediction_interval.high - values.mean() == approx(margin, 0.01)


def test_any_bounded_measure_and_a_perfect_site():
    groups = ost.subgroups(Y, X, SITE)
    found = groups.random_effects(lambda result: result.boundary_auc(2))
    merged = ost.subgroups(Y == 2, X, SITE).random_effects()
    np.testing.assert_allclose(found.to_frame(), merged.to_frame())
    assert len(ost.plot.forest(found).get_yticks()) == 12
    with pytest.warns(DegenerateDataWarning):
        perfect = ost.subgroups(Y, np.where(SITE == 0, Y, X), SITE, intervals="standard")
    with pytest.warns(DegenerateDataWarning, match="default method is used"):
        assert perfect.random_effects().intervals == "auto"
    with pytest.raises(InputError, match="unbounded"):
        groups.random_effects(lambda x: x.accuracy([0.5, 0.6]).estimate("lr_positive", boundary=2))


def test_refusals():
    with pytest.raises(DegenerateDataError, match="three or more"):
        ost.subgroups(Y, X, SITE % 2).random_effects()
    with pytest.raises(InputError, match="share clusters"):
        ost.subgroups(Y, X, SITE, cluster=np.arange(1500) % 50).random_effects()
    with pytest.raises(InputError, match="must return an Estimate, not Accuracy"):
        ost.subgroups(Y, X, SITE).random_effects(lambda result: result.accuracy([0.5, 1.5]))


def test_one_sites_class_mix_is_not_given_as_that_of_all():
    site, rng = np.arange(900) // 300, np.random.default_rng(0)
    y = rng.binomial(2, 0.3 + 0.2 * site)
    found = ost.subgroups(y, rng.normal(y), site).random_effects(lambda x: x.boundary_auc(2))
    assert "with other figures, applies to [1, 2]" in str(found)
