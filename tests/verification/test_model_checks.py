"""What a correction says of its own models and data."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

import ordinalstats as ost
from ordinalstats import verification
from ordinalstats.errors import (
    DegenerateDataError,
    DegenerateDataWarning,
    ExtrapolationWarning,
    FitWarning,
    InputError,
    MissingValueError,
)


def study(size=2000):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 3, size)
    marker = rng.normal(y)
    chance = 1 / (1 + np.exp(0.5 - 0.7 * marker))
    return y, marker, chance, np.where(rng.random(size) < chance, y, np.nan)


def test_the_check_is_the_score_test_of_statsmodels():
    _, marker, _, seen = study(20_000)
    marker = (marker + 0.012 * marker**2).round(1)
    ranks = stats.rankdata(marker) / len(marker)
    plain = sm.GLM(~np.isnan(seen), sm.add_constant(marker), sm.families.Binomial()).fit()
    expected = plain.score_test(exog_extra=np.c_[ranks, ranks**2])[1].item()  # The p-value.
    found = verification.fit(seen, marker, method="weighting").model_checks
    assert expected - 1e-6 <= found.verification["score"] < 1.1 * expected


@pytest.mark.parametrize("method", ["mean-score", "weighting", "doubly-robust"])
def test_a_marker_on_the_wrong_scale_is_named_and_mended(method):
    _, marker, _, seen = study()
    with pytest.warns(FitWarning, match="does not fit .*score"):
        verification.fit(seen, np.exp(marker), method=method)
    assert not verification.fit(seen, marker, method=method).notes


def test_one_sound_model_is_enough_and_a_marker_left_out_is_checked():
    _, marker, _, seen = study()
    found = verification.fit(seen, marker, class_terms="1")
    assert "rests on the other model" in found.notes[0]
    with pytest.warns(FitWarning, match="class model does not fit"):
        found.assuming(2)


def test_known_chances_are_held_against_who_was_verified():
    _, marker, chance, seen = study()
    assert not verification.fit(seen, marker, verification_probability=chance).notes
    with pytest.warns(FitWarning, match="do not agree with verification_probability"):
        verification.fit(seen, marker, verification_probability=chance**1.3)


def test_imputing_where_none_was_verified_is_named():
    y, marker, _, _ = study()
    with pytest.warns(ExtrapolationWarning, match="beyond that of every verified case"):
        verification.fit(np.where(marker > 0.5, y, np.nan), marker, method="mean-score")


def test_a_covariate_that_is_missing_for_unverified_cases_is_named():
    _, marker, _, seen = study()
    age = np.random.default_rng(1).normal(size=len(seen))
    age[np.isnan(seen) & (age > -0.5)] = np.nan
    with pytest.warns((DegenerateDataWarning, FitWarning)) as caught:
        verification.fit(seen, marker, covariates={"age": age}, nan_policy="omit")
    assert any("unverified cases, against 0 of" in str(w.message) for w in caught)


def test_a_reference_level_with_no_verified_case_is_named():
    _, marker, _, seen = study()
    site = np.array(["b", "c"] * 1000)
    site[np.flatnonzero(np.isnan(seen))[:20]] = "a"
    with pytest.raises(DegenerateDataError, match="site = a"):
        verification.fit(seen, marker, covariates={"site": site})


def test_a_corrected_surface_gives_its_pairs():
    _, marker, _, seen = study()
    found = verification.fit(seen, marker)
    assert found.surface.subset([1, 2]).vus == pytest.approx(found.auc(1, 2).estimate, abs=2e-3)
    assert found.surface.curve(0, 2).auc == pytest.approx(found.auc(0, 2).estimate, abs=2e-3)


def test_the_refusal_of_missing_labels_points_to_the_correction():
    _, marker, _, seen = study()
    with pytest.raises(MissingValueError, match=r"verification\.fit"):
        ost.vus(seen, marker)


def test_different_corrections_are_not_pooled():
    _, marker, _, seen = study()
    with pytest.raises(InputError, match="method"):
        ost.pool([verification.fit(seen, marker, method=m) for m in ("weighting", "mean-score")])
