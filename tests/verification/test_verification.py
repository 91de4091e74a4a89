import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import special

import ordinalstats as ost
from ordinalstats import verification
from ordinalstats.errors import (
    ClassOrderError,
    DegenerateDataError,
    DegenerateDataWarning,
    FitWarning,
    InputError,
    MissingValueError,
    ReversedScoreWarning,
)
from tests import studies

METHODS = ["full-imputation", "mean-score", "weighting", "doubly-robust"]
each_method = pytest.mark.parametrize("method", METHODS)
with_wrong_models = pytest.mark.filterwarnings("ignore:The .* model does not fit")


def study(n=240, seed=0, n_classes=3, odds_ratio=1):
    rng = np.random.default_rng(seed)
    y = rng.integers(0, n_classes, n)
    score, age = rng.normal([0.9 * y, 0.5 * y]).round(1)
    chance = special.expit(0.5 * (score + age) - 0.5 + np.log(odds_ratio) * (y - 1))
    seen = np.where(rng.random(n) < chance, y, np.nan)
    return pd.DataFrame({"y": y, "seen": seen, "score": score, "age": age, "chance": chance})


DATA = study()


def fit(data=DATA, **options):
    return verification.fit(data.seen, data.score, **{"covariates": data[["age"]], **options})


def figures(result):
    return result.to_frame().iloc[0, 1:].tolist()


def test_reference_records(shared):
    names = [f"vus_verification_{name}" for name in ("fi", "msi", "ipw", "spe")]
    data = studies.table(shared, "EOC")
    jackknife = [0.0415, 0.0421, 0.0470, 0.0454]
    for record, method, error in zip(
        studies.records(shared, *names), METHODS, jackknife, strict=True
    ):
        found = verification.fit(
            data.D, data.CA125, covariates=data[["CA153", "Age"]], method=method
        )
        assert found.estimate == approx(record["value"]["vus"], abs=2e-6)
        assert found._fit.uncertainty.standard_error == approx(error, rel=0.025)
        assert found.complete_case.estimate == approx(0.5114692515558467)
        if method != "weighting":  # There the peer's is 12% below the jackknife's.
            assert found.standard_error == approx(record["value"]["se"], rel=0.015)


@each_method
def test_weights_and_accuracy_follow_from_the_models_of_statsmodels(method):
    terms, v = sm.add_constant(DATA[["score", "age"]].to_numpy()), DATA.seen.notna().to_numpy()
    p = sm.MNLogit(DATA.y[v].to_numpy(), terms[v]).fit(disp=0).predict(terms).T
    a, d = v / sm.Logit(1 * v, terms).fit(disp=0).predict(), np.eye(3)[DATA.y].T
    weights = dict(zip(METHODS, [p, v * d + ~v * p, a * d, a * d - (a - 1) * p], strict=True))
    found = fit(method=method)
    np.testing.assert_allclose(found._correction.weights, weights[method], atol=1e-8)
    cells = weights[method] @ np.eye(3)[np.digitize(DATA.score, [0.45, 1.35])]
    table = found.accuracy([0.45, 1.35], prevalences=[0.8, 0.15, 0.05])
    np.testing.assert_allclose(table.confusion, cells, atol=1e-6)
    assert table.estimate("sensitivity", boundary=1).estimate == approx(
        cells[1:, 1:].sum() / cells[1:].sum()
    )
    called_top = [0.8, 0.15, 0.05] * cells[:, 2] / cells.sum(axis=1)
    assert table.estimate("ppv", label=2).estimate == approx(called_top[2] / called_top.sum())
    assert found.prevalences == approx(cells.sum(axis=1) / cells.sum())


@each_method
@pytest.mark.parametrize("odds_ratio", [1, 2.5])
@with_wrong_models
def test_influences_are_derivatives_by_the_weights(method, odds_ratio):
    """With large counts, distinct cases and all cases are alike."""
    data = DATA[:90]

    def estimates(weights):
        found = fit(data, method=method, counts=[10**6] * 90, sample_weight=weights)
        found = found.assuming(odds_ratio)
        table = found.accuracy([0.45, 1.35])
        others = [table.estimate("lr_positive", boundary=1), table.estimate("weighted_kappa")]
        return [found, found.auc(1, 2), table.estimate("npv", boundary=2), *others]

    weights = 1 + np.arange(90) % 3 / 2
    base = estimates(weights)
    for row in (np.flatnonzero(data.seen.isna())[0], *np.flatnonzero(data.seen.notna())[:2]):
        moved = estimates(weights + 1e-4 * (np.arange(90) == row))
        for before, after in zip(base, moved, strict=True):
            slope = (after.estimate - before.estimate) / 1e-4 * weights.sum()
            assert before._fit.influence[0][row] == approx(slope, rel=2e-3, abs=1e-4)


@each_method
def test_with_clusters_the_error_is_near_the_jackknifes(method):
    cluster = np.arange(len(DATA)) % 20
    left = [fit(DATA[cluster != c], method=method).estimate for c in range(20)]
    found = fit(method=method, cluster=cluster)._fit.uncertainty.standard_error
    assert found == approx(np.std(left) * 19**0.5, rel=0.12)


@each_method
def test_counts_equal_repeated_rows(method):
    counts = np.random.default_rng(1).integers(0, 4, len(DATA))
    long = DATA.loc[DATA.index.repeat(counts)].reset_index(drop=True)
    a, b = fit(method=method, counts=counts), fit(long, method=method)
    assert figures(a) == approx(figures(b))
    assert (a.n_unverified, a.class_counts) == (b.n_unverified, b.class_counts)
    pd.testing.assert_frame_equal(*(x.accuracy([0.45, 1.35]).to_frame() for x in (a, b)))


@each_method
def test_units_directions_and_containers_change_nothing(method):
    expected, names = figures(fit(method=method)), np.array(["low", "mid", "high"], object)
    labels = np.where(DATA.seen.notna(), names[DATA.y], None)
    found = verification.fit(
        labels,
        1e6 - 1e3 * DATA.score,
        order=names,
        direction="decreasing",
        covariates=np.c_[DATA.age * 1e-9],
        method=method,
    )
    assert figures(found) == approx(expected)
    assert figures(pickle.loads(pickle.dumps(found))) == approx(expected)
    odd = fit(method=method, covariates={"__import__('os') `x": DATA.age})
    assert figures(odd) == approx(expected)


@pytest.mark.parametrize("method", METHODS[1:])
def test_with_every_case_verified_it_is_the_plain_vus(method):
    found, plain = fit(DATA.assign(seen=DATA.y), method=method), ost.vus(DATA.y, DATA.score)
    assert found.estimate == approx(plain.estimate, rel=1e-12)
    assert found.standard_error == approx(plain.standard_error, rel=0.01)
    assert found.notes.codes == ("all_verified",)
    assert found.cutpoints().thresholds == approx(ost.cutpoints(DATA.y, DATA.score).thresholds)


def test_known_chances_are_sampling_weights():
    found = fit(method="weighting", covariates=None, verification_probability=DATA.chance)
    seen = DATA.dropna()
    given = {"y_true": seen.y, "y_score": seen.score, "sample_weight": 1 / seen.chance}
    assert found.estimate == approx(ost.vus(**given).estimate) == approx(found.surface.vus)
    assert found.standard_error == approx(ost.vus(**given).standard_error, rel=0.02)
    for criterion in ("youden", "product"):
        expected = ost.cutpoints(**given, criterion=criterion).thresholds
        assert found.cutpoints(criterion=criterion).thresholds == approx(expected)


def test_a_saturated_model_gives_begg_and_greenes_rates():
    for method in METHODS:
        found = verification.fit(
            [0, 1, None, 0, 1], [0, 0, 0, 1, 1], counts=[18, 2, 80, 20, 30], method=method
        )
        table = found.accuracy(0.5)
        assert table.boundaries.estimate.iloc[:4].tolist() == approx([30 / 40, 90 / 110, 0.6, 0.9])
        # Their variance of the logit of the sensitivity, with the divisor n - 1.
        variance = 150 / (50 * 100) + 20 / (30 * 50) + 18 / (2 * 20)
        error = 0.75 * 0.25 * (variance * 150 / 149) ** 0.5
        assert table.estimate("sensitivity").standard_error == approx(error)


@with_wrong_models
def test_either_model_is_enough_for_the_doubly_robust_estimate():
    data = study(60_000)
    truth = ost.vus_score(data.y, data.score)
    for wrong in ("class_terms", "verification_terms"):
        assert fit(data, **{wrong: "1"}).estimate == approx(truth, abs=0.008)
    assert abs(fit(data, class_terms="1", verification_terms="1").estimate - truth) > 0.025


@each_method
@with_wrong_models
def test_the_right_odds_ratio_removes_the_bias(method):
    data = study(60_000, odds_ratio=4)
    truth, terms = ost.vus_score(data.y, data.score), "bs(score, df=4) + bs(age, df=3)"
    own = {"verification_terms" if method == "weighting" else "class_terms": terms}
    found = fit(data, method=method, **own)
    table = found.sensitivity_analysis([1, 4])
    assert table.loc[1].tolist() == approx(figures(found)[:4])
    assert abs(table.estimate[4] - truth) < 0.012 < abs(table.estimate[1] - truth)
    assert found.assuming({0: 2, 1: 8, 2: 32}).estimate == approx(table.estimate[4])
    assert figures(found.assuming(4).assuming(1)) == approx(figures(found))


@each_method
def test_the_bootstrap_refits_the_models(method):
    found = fit(method=method)
    interval = found.confidence_interval(method="percentile", n_resamples=599, rng=0)
    assert (interval.high - interval.low) / found.standard_error == approx(3.92, rel=0.13)
    draw = found._correction.design.cohort.draw(2, np.random.default_rng(0))
    refitted = fit(method=method, sample_weight=draw.row_weights()[1])
    assert found._source.resampled(draw)[0].volume()[1] == approx(refitted.estimate)


def test_cut_points_and_the_surface_agree():
    found = fit()
    chosen = found.cutpoints()
    assert found.surface.operating_point(chosen.thresholds) == approx(chosen.true_class_fractions)
    assert found.surface.vus == approx(found.estimate, abs=0.01)
    again = chosen.bootstrap(n_resamples=99, rng=0)
    assert again.corrected_value < chosen.value
    assert "unverified cases" in repr(chosen.accuracy(n_resamples=99, rng=0))


def test_markers_share_their_models():
    markers = {"score": DATA.score, "my age": -DATA.age}
    found = verification.compare(DATA.seen, markers, direction={"my age": "decreasing"})
    a, b = fit(), verification.fit(DATA.seen, DATA.age, covariates=DATA.score.to_numpy())
    assert found.estimates.tolist() == approx([a.estimate, b.estimate])
    apart = a._fit.influence[0] - b._fit.influence[0]
    assert found.covariance.to_numpy() @ [1, -1] @ [1, -1] == approx(apart.var(ddof=1) / len(DATA))
    assert "complete_case" in found.notes.codes


def test_separation_of_the_classes_is_named():
    data = DATA.assign(score=DATA.y + DATA.score / 10)
    with pytest.warns((FitWarning, DegenerateDataWarning)):
        imputed, robust = fit(data, method="mean-score"), fit(data)
    assert imputed.notes.codes[0] == robust.notes.codes[0] == "class_model_separation"
    assert imputed.standard_error is None
    assert robust.standard_error < 0.1
    with pytest.raises(DegenerateDataError, match="separated class model"):
        imputed.accuracy([0.55, 1.55])


def test_an_outlier_is_no_separation():
    top = DATA.score.where(DATA.seen == 2).idxmax()
    assert not fit(DATA.assign(score=DATA.score.mask(DATA.index == top, 1e5))).notes


def test_cases_with_no_chance_are_named_and_certain_ones_are_harmless():
    data = DATA.assign(seen=DATA.y.where(DATA.score > 0.5))
    with pytest.warns((FitWarning, DegenerateDataWarning)):
        found = fit(data, method="weighting")
    assert "verification_model_separation" in found.notes.codes
    assert found.standard_error is None
    data = DATA.assign(seen=DATA.seen.fillna(DATA.y.where(DATA.score > 1)))
    assert fit(data, verification_terms="I(score > 1) + age").notes.codes == ("always_verified",)


def test_extreme_weights_and_an_estimate_out_of_range_are_named():
    chance = DATA.chance.mask(DATA.index == DATA.seen.idxmax(), 0.02)
    with pytest.warns(DegenerateDataWarning, match="weights are extreme"):
        fit(method="weighting", covariates=None, verification_probability=chance)
    # The lowest scores have a negative weight in the higher class, and the highest in the lower.
    y, score, counts = [0, 0, None, 1, 1], [1, 2, 2.5, 3, 4], [10, 10, 10, 10, 10]
    with pytest.warns(DegenerateDataWarning, match=r"at 1\.\d+, outside"):
        found = verification.fit(
            y, score, counts=counts, class_terms="1", verification_probability=[0.7] * 5
        )
    assert found.estimate == found.confidence_interval().high == 1
    assert found.confidence_interval().low < 0.95
    assert found.surface.vus <= 1


def test_a_reversed_marker_is_noticed():
    with pytest.warns(ReversedScoreWarning):
        fit(direction="decreasing")


def test_missing_covariates_are_refused_or_recorded():
    data = DATA.assign(age=DATA.age.mask(DATA.index < 10))
    with pytest.raises(MissingValueError, match="10 in age"):
        fit(data)
    found = fit(data, nan_policy="omit")
    assert found.n_dropped == 10
    assert figures(found) == approx(figures(fit(DATA[10:])))


def test_vus_points_here():
    assert "verification.fit" in ost.vus(DATA.seen, DATA.score, nan_policy="omit").notes[0]
    assert not ost.vus(DATA.y.mask(DATA.index < 6), DATA.score, nan_policy="omit").notes


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"order": [0, 1, 2, 3]}, ClassOrderError, r"\[3\] has no cases whose class is known"),
        (
            {"covariates": np.where(DATA.seen.isna() & (DATA.age < 0), "b", "a")},
            DegenerateDataError,
            r"x0 = b",
        ),
        ({"covariates": DATA[["score"]], "class_terms": "score"}, InputError, "call a marker"),
        ({"covariates": DATA.age[1:]}, InputError, "239"),
        ({"method": "weighting", "class_terms": "age"}, InputError, "no use for"),
        ({"method": "mean-score", "verification_probability": DATA.chance}, InputError, "no use"),
        ({"verification_probability": DATA.chance - 0.5}, InputError, "above 0"),
        ({"verification_probability": np.ones(240)}, InputError, "yet no class"),
        ({"class_terms": "sex"}, InputError, "no column 'sex'"),
        ({"class_terms": "offset(age)"}, InputError, "offset"),
    ],
)
def test_refusals(options, error, message):
    with pytest.raises(error, match=message):
        fit(**options)


def test_limits_on_classes_and_labels():
    y = np.r_[np.arange(130) % 13, np.nan]
    with pytest.raises(InputError, match="limit with unverified cases is 12"):
        verification.fit(y, np.arange(131))
    with pytest.raises(MissingValueError, match="none is verified"):
        verification.fit([None] * 5, range(5))
    with pytest.raises(InputError, match="known"):
        fit(verification_probability=DATA.chance).assuming(2)
    with pytest.raises(InputError, match="positive"):
        fit().assuming(0)
