import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import optimize, special

import ordinalstats as ost
from ordinalstats.errors import DegenerateDataError, FitWarning, InputError
from ordinalstats.fitting.uncertainty._jackknife import left_out_loglik
from ordinalstats.regression import fit, load
from tests.regression.test_effects import DATA, SLOPES, R

SAVED = Path(__file__).with_name("model_version_1.json")
NEW = pd.DataFrame(
    {"x": [-1.0, 0.3, np.nan], "arm": list("abc"), "z": [0.5, -1, 0], "w": [0, 1, 2]}
)
SEPARATED = DATA.assign(y=DATA.y.where(DATA.arm != "c", 3))


def reloaded(model, folder):
    model.save(folder / "model.json")
    return load(folder / "model.json")


def test_the_penalty_is_on_each_terms_variance():
    model, X = fit("event ~ x + arm", DATA, penalty=30), pd.get_dummies(DATA.arm).to_numpy(float)

    def loss(p):
        terms = p[0] * DATA.x.to_numpy(), X[:, 1:] @ p[1:3]
        margins = (2 * DATA.event.to_numpy() - 1) * (sum(terms) - p[3])
        return 15 * sum(map(np.var, terms)) - special.log_expit(margins).sum()

    assert model.params.tolist() == approx(optimize.minimize(loss, np.zeros(4)).x, abs=1e-4)
    recoded = fit("event ~ I(100 * x) + C(arm, Treatment('c'))", DATA, penalty=30)
    assert recoded.predict().to_numpy() == approx(model.predict().to_numpy())


def test_a_penalised_fit_has_the_intervals_of_the_plain_one():
    shrunk, plain = fit("y ~ x + arm", DATA, penalty=500), fit("y ~ x + arm", DATA)
    assert shrunk.pvalues.tolist() == approx(plain.pvalues.tolist())
    for own, other in [
        (f(shrunk), f(plain)) for f in (lambda m: m.to_frame(), lambda m: m.predict_interval())
    ]:
        assert own.low.tolist() == approx(np.minimum(other.low, own.estimate).tolist())
        assert own.high.tolist() == approx(np.maximum(other.high, own.estimate).tolist())


@pytest.mark.parametrize("cluster", [None, "g"])
def test_one_step_stands_for_leaving_out(cluster):
    data = DATA[:180:2]
    model, found = fit("y ~ x + z + w", data, penalty=5, cluster=cluster), []
    for _, left in data.groupby(cluster or data.index):
        rest = fit("y ~ x + z + w", data.drop(left.index), penalty=5).predict(left).to_numpy()
        found += np.log(rest[range(len(left)), left.y]).tolist()
    assert left_out_loglik(model._shrunk) - model.llf / 90 == approx(
        np.mean(found) - model.llf / 90, rel=0.1
    )


def test_the_chosen_penalty_is_the_best_and_survives_separation(tmp_path):
    chosen = fit("y ~ x + arm + z + w", DATA, penalty="cv")
    for factor in (0.5, 2):
        other = fit("y ~ x + arm + z + w", DATA, penalty=factor * chosen.penalty)
        assert left_out_loglik(other._shrunk) < left_out_loglik(chosen._shrunk)
    model = fit("y ~ x + arm", SEPARATED, penalty="cv")
    assert model.converged
    wanted, found = (
        x.predict_interval(NEW.fillna(0)).to_numpy()[:, :4]
        for x in (model, reloaded(model, tmp_path))
    )
    assert found == approx(wanted, nan_ok=True)
    assert np.isnan(found[:, 2]).tolist() == [False] * 8 + [True] * 4
    with pytest.warns(FitWarning), pytest.raises(DegenerateDataError, match="separates"):
        fit("y ~ x + arm", SEPARATED).save(tmp_path / "other.json")


@pytest.mark.parametrize(
    "options", [{"penalty": -1}, {"penalty": "aic"}, {"penalty": 1, "scale": "x"}]
)
def test_a_doubtful_penalty_is_refused(options):
    with pytest.raises(InputError, match="penalty"):
        fit("y ~ x", DATA, **options)


def test_a_pooled_term_test_is_mices():
    pooled = ost.pool([fit("event ~ x + arm", DATA.assign(arm=arm)) for arm in R["imputed"]])
    tests, (statistic, df, _, pvalue) = pooled.term_tests(), R["pooled"]
    assert (tests.statistic["arm"] / df, tests.df["arm"]) == approx((statistic, df), rel=1e-4)
    assert tests.pvalue["arm"] == approx(pvalue, rel=0.1)
    assert tests.pvalue["x"] == approx(pooled.pvalues["x"])


def test_a_pool_has_one_set_of_knots_and_predicts(tmp_path):
    sets = [DATA.assign(x=DATA.x.where(DATA.g > 8, DATA.z * j)) for j in (0.5, 1, 2)]
    pooled, stacked = ost.pool([fit("y ~ bs(x, df=4) + arm", x) for x in sets]), pd.concat(sets).x
    bounds = f"lower_bound={stacked.min()}, upper_bound={stacked.max()}"
    stated = f"bs(x, knots=[{stacked.median()}], {bounds})"
    fits = [fit(f"y ~ {stated} + arm", x) for x in sets]
    assert pooled.params.tolist() == approx(np.mean([x.params for x in fits], axis=0))
    each = np.array([x.predict_interval(NEW[:2]).to_numpy()[:, :2] for x in fits])
    errors = np.sqrt((each[..., 1] ** 2).mean(axis=0) + 4 / 3 * each[..., 0].var(axis=0, ddof=1))
    found = pooled.predict_interval(NEW[:2])
    assert found.standard_error.tolist() == approx(errors, rel=0.03)
    assert reloaded(pooled, tmp_path).predict_interval(NEW[:2]).to_numpy()[:, :4] == approx(
        found.to_numpy()[:, :4], rel=0.05
    )
    wins = [x.effect("arm").win_probability["b"] for x in fits]
    assert pooled.effect("arm").win_probability["b"].standard_error == approx(
        ost.pool(wins).standard_error
    )
    with pytest.raises(InputError, match="Pass new_data"):
        pooled.predict()


@pytest.mark.parametrize("response", ["event", "y"])
def test_internal_validation_agrees_with_rms(response):
    model, wanted = fit(f"{response} ~ x + arm + z + w", DATA[:120]), R["internal"][response]
    found = model.validate_internally(100, rng=0)
    assert 2 * found.estimate("concordance").estimate - 1 == approx(wanted["Dxy"], abs=0.025)
    apparent = ost.validate(DATA[response][:120], model.predict())
    assert found.to_frame().apparent.tolist() == approx(apparent.to_frame().estimate.tolist())
    if response == "event":
        assert found.estimate("slope").estimate == approx(wanted["Slope"], abs=0.07)
        assert found.estimate("brier").estimate / 2 == approx(wanted["B"], abs=0.005)
        benefits = (
            x.net_benefit(1, np.linspace(0.3, 0.6, 7)).estimate.mean() for x in (found, apparent)
        )
        assert next(benefits) < next(benefits) - 0.01
    with pytest.raises(InputError, match="no new cases"):
        found.compare(apparent)


def test_internal_validation_resamples_whole_clusters():
    noise = DATA[:60].assign(event=np.arange(60) % 2)
    copies = noise.loc[noise.index.repeat(5)].reset_index()
    model = fit("event ~ x + z + w + C(g)", copies, cluster="index")
    found = model.validate_internally(40, rng=0).to_frame().loc["vus"]
    assert found.apparent - found.estimate > 0.1


@pytest.mark.parametrize("slope", [True, False])
def test_recalibration_is_a_fit_on_the_old_score(slope, tmp_path):
    old, later = reloaded(fit("y ~ x + arm + offset(z / 5)", DATA[:180]), tmp_path), DATA[180:]
    later = later.assign(score=old.score_samples(later) - later.z / 5)
    formula = "y ~ score + offset(z / 5)" if slope else "y ~ offset(score + z / 5)"
    wanted = fit(formula, later, cluster="g").predict_interval().to_numpy()
    updated = old.recalibrate(later, slope=slope, cluster="g")
    assert updated.predict_interval(later).to_numpy() == approx(wanted)
    assert reloaded(updated, tmp_path).predict_interval(later).to_numpy()[:, :2] == approx(
        wanted[:, :2]
    )


@pytest.mark.parametrize(
    ("terms", "options"),
    [
        ("bs(x, df=5) * arm + np.log(w + 5)", {}),
        ("bs(x, df=3, degree=1, extrapolation='extend'):cr(z, df=3)", {"link": "probit"}),
        ("cr(np.exp(x), df=3, constraints='center') + poly(z, 3) + C(arm, Sum)", {"penalty": 2}),
        ("scale(x) + center(z):arm + I(w > w.median()) + offset(-w / 2)", {"counts": "item"}),
        ("C(x > 0) + I((arm == 'b') * z**2) + I(arm.isin(['a']) & ~(w < 0))", {}),
        ("I(arm.str.upper() > 'A') + np.maximum(x - 1, 0)", {"nominal": "z", "scale": "w"}),
        ("x + arm", SLOPES),
        ("bs(x, df=4, lower_bound=-4.5, upper_bound=1.2, extrapolation='zero')", {}),
        ("poly(x, 2, raw=True)", {}),
        ("1", {}),
    ],
)
@pytest.mark.filterwarnings("ignore::ordinalstats.errors.FitWarning")
def test_a_loaded_model_predicts_as_the_fit_did(terms, options, tmp_path):
    model = fit(f"y ~ {terms}", DATA, **options)
    far = (
        NEW.assign(x=4 * NEW.x, z=9 * NEW.z)
        if "df=5" not in terms and "nominal" not in options
        else NEW
    )
    loaded = reloaded(reloaded(model, tmp_path), tmp_path)
    wanted, found = (x.predict_interval(far).to_numpy() for x in (model, loaded))
    assert found[:, :2] == approx(wanted[:, :2], rel=1e-6, nan_ok=True)
    assert found[:, 2:4] == approx(wanted[:, 2:4], abs=0.015, nan_ok=True)
    pd.testing.assert_frame_equal(loaded.to_frame(), model.to_frame())
    assert loaded.equation() == model.equation()


def test_a_file_of_version_1_opens_whole():
    model = load(SAVED)
    fresh = fit(
        "y ~ cr(x, df=3, constraints='center') * arm + np.log(w + 5)", DATA, scale="z", random=["g"]
    )
    pd.testing.assert_frame_equal(model.to_frame(), fresh.to_frame(), rtol=0.01)
    assert model.predict(NEW).to_numpy() == approx(
        fresh.predict(NEW).to_numpy(), abs=1e-4, nan_ok=True
    )
    assert model.random_sd["g"] == approx(fresh.random_sd["g"], abs=1e-4)


def test_a_file_does_not_grow_with_the_cases(tmp_path):
    for name, data in {"few": DATA, "many": pd.concat([DATA] * 20)}.items():
        fit("y ~ x + arm", data.assign(g=data.g.map("patient {}".format)), cluster="g").save(
            tmp_path / name
        )
    few, many = ((tmp_path / name).read_text() for name in ("few", "many"))
    assert len(many) < 1.05 * len(few) < 4000
    assert "patient" not in many


def test_the_equation_can_be_followed_by_hand():
    model = fit("event ~ bs(x, df=4) + arm", DATA)
    lines = model.equation(12).split("\n")
    piece, distance = (
        next(x for x in reversed(lines) if x.startswith("    from")).split(": ")[1].split(", d = ")
    )
    curve = eval(piece.replace("^", "**"), {"d": eval(distance, {"x": 1.5})})
    eta = curve + model.params["arm[T.b]"]
    assert "* [arm = b]" in lines[4]
    below = special.expit(eval(lines[1].split(" = F")[1], {"eta": eta}))
    assert below == approx(model.predict({"x": [1.5], "arm": ["b"]}).iat[0, 0])


@pytest.mark.parametrize(
    "terms",
    [
        "own(x)",
        "C(g * 10 + item // 3)",
        "np.sin(x)",
        "cc(x, df=3)",
        "I(x.round())",
        "I(day.dt.day)",
        "I(name < 'p2')",
        "I((arm < 'b') * x)",
    ],
)
@pytest.mark.filterwarnings("ignore::ordinalstats.errors.FitWarning")
def test_what_a_file_cannot_hold_is_refused(terms, tmp_path):
    data = DATA.assign(
        day=pd.date_range("2020-01-01", periods=360), name=DATA.index.map("p{}".format)
    )
    with pytest.raises(InputError, match="saved"):
        fit(f"y ~ {terms}", data, penalty=1, context={"own": np.abs}).save(tmp_path / "model.json")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda x: x["factors"][0].update(of={"function": "eval", "of": ["1"]}), "not among"),
        (lambda x: x["factors"][0].update(of={"column": "other"}), "lacks 'other'"),
        (lambda x: x["factors"][0]["knots"].reverse(), "knots"),
        (lambda x: x["terms"]["location"].pop(), "do not match"),
        (lambda x: x["values"].__setitem__(0, None), "list of numbers"),
        (lambda x: x["values"].__setitem__(0, 99), "do not rise"),
        (lambda x: x.update(version=2), "Upgrade"),
        (lambda x: x["terms"]["scale"].append([]), "has none"),
        (lambda x: x["factors"][0]["knots"].__setitem__(1, None), "lacks some"),
        (lambda x: x.clear(), "no saved model"),
    ],
)
def test_a_damaged_file_is_refused(change, message, tmp_path):
    change(content := json.loads(SAVED.read_text()))
    (tmp_path / "model.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=message):
        load(tmp_path / "model.json")


def test_a_loaded_model_refuses_what_the_fit_would(tmp_path):
    with pytest.warns(FitWarning):
        model = fit("y ~ bs(x, df=4) + arm * C(w > 0)", DATA[(DATA.arm != "c") | (DATA.w > 0)])
    for row, message in [
        ({"x": 9}, "defined from"),
        ({"arm": "d"}, "level"),
        ({"arm": "c", "w": -1}, "collinear"),
    ]:
        with pytest.raises(InputError, match=message):
            reloaded(model, tmp_path).predict(NEW[:1].assign(**row))


def test_a_recalibration_does_not_reverse_the_ranking():
    with pytest.raises(DegenerateDataError, match="run against"):
        fit("y ~ x", DATA).recalibrate(DATA.assign(y=3 - DATA.y))


def test_knots_far_from_zero_are_written_apart():
    text = fit("y ~ bs(x, df=4)", DATA.assign(x=1.7e9 + 100 * DATA.x)).equation()
    assert f"from {1.7e9 + 100 * DATA.x.min():.0f}:" in text
