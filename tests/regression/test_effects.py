import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import ordinalstats as ost
from ordinalstats.errors import DegenerateDataError, InputError
from ordinalstats.regression import anova, fit

R = json.loads(Path(__file__).with_name("r_effects.json").read_text())
DATA = pd.DataFrame(R["data"])
SLOPES = {"random": ["g"], "random_slopes": {"g": "x"}}


def records(shared, kind):
    listed = json.loads((shared / "data/studies/beyond.json").read_text())
    return [(x, pd.read_csv(shared / "data" / x["file"])) for x in listed if x["kind"] == kind]


def test_the_effect_records(shared):
    for record, data in records(shared, "effect"):
        model, (a, b) = fit(record["formula"], data), record["values"]
        found = model.effect(record["term"], [a, b])
        tables = [found.probabilities.loc[a], found.probabilities.loc[b], found.differences]
        for table, wanted in zip(
            tables, [*record["probabilities"], record["differences"]], strict=True
        ):
            for column in ("estimate", "standard_error"):
                assert table[column].tolist() == approx(wanted[column], abs=1e-8)
        estimates = [(found.win_probability, record["win_probability"])]
        for wanted in record["log_odds_ratios"]:
            settings = ({record["term"]: x, record["by"]: wanted["level"]} for x in (b, a))
            estimates.append((model.contrast(*settings), wanted))
        for own, wanted in estimates:
            assert (own.estimate, own.standard_error) == approx(
                (wanted["estimate"], wanted["standard_error"])
            )


def test_the_random_slope_record(shared):
    ((record, data),) = records(shared, "random slope")
    model = fit(record["formula"], data, random=["RESP"], random_slopes={"RESP": "PROD"})
    names = [name.replace("[T.", "").rstrip("]") for name in model.params.index]
    assert model.params.tolist() == approx([record["estimates"][x] for x in names], abs=1e-4)
    assert model.bse.tolist() == approx([record["standard_errors"][x] for x in names], rel=1e-3)
    matrix = model.random_covariance["RESP"].to_numpy()
    deviations = np.sqrt(np.diag(matrix))
    assert deviations == approx(record["random_sd"], abs=1e-3)
    assert matrix[0, 1] / deviations.prod() == approx(record["correlation"], abs=1e-3)


@pytest.mark.parametrize("name", ["x", "arm", "crossed"])
def test_random_slopes_agree_with_clmm(name):
    random, slopes = (["g", "item"], "x") if name == "crossed" else (["g"], name)
    model, wanted = (
        fit("y ~ x + arm", DATA, random=random, random_slopes={"g": slopes}),
        R["slopes"][name],
    )
    assert model.llf == approx(wanted["loglik"], abs=1e-4)
    params, errors = (x.iloc[[0, 1, 2, 3, 4, 5]].tolist() for x in (model.params, model.bse))
    assert params == approx(wanted["estimates"], abs=1e-3)
    assert errors == approx(wanted["errors"], rel=0.01)
    assert model.random_covariance["g"].to_numpy() == approx(
        np.array(wanted["covariance"]), abs=3e-3
    )
    assert model.random_effects["g"].to_numpy()[:, ::2] == approx(
        np.array(wanted["modes"]), abs=3e-3
    )


def test_a_groups_conditional_deviations_are_those_of_its_own_curvature():
    model, own = fit("y ~ x", DATA, **SLOPES), DATA[DATA.g == 3]
    cuts, (a, _, b, _) = np.r_[-np.inf, model.params[1:], np.inf], model.random_effects["g"].loc[3]
    shifts = (a + (b + model.params["x"]) * own.x).to_numpy()
    densities = sum(0.25 / np.cosh((cuts[own.y + j] - shifts) / 2) ** 2 for j in (0, 1))
    z = np.column_stack([np.ones(9), own.x])
    precision = z.T * densities @ z + np.linalg.inv(model.random_covariance["g"])
    assert model.random_effects["g"].loc[3][1::2].tolist() == approx(
        np.diag(np.linalg.inv(precision)) ** 0.5
    )
    conditional = model.predict(own, effects="conditional").iloc[:, 0]
    assert conditional.tolist() == approx(1 / (1 + np.exp(shifts - cuts[1])))


def test_a_slopes_origin_and_unit_change_nothing():
    model, moved = (
        fit("y ~ x + arm", x, **SLOPES) for x in (DATA, DATA.assign(x=2020 + 10 * DATA.x))
    )
    assert moved.predict_interval().to_numpy() == approx(
        model.predict_interval().to_numpy(), rel=1e-3
    )


def test_a_boundary_is_named_and_slopes_are_tested():
    assert (
        "boundary_covariance"
        in fit("y ~ x + z", DATA, random=["item"], random_slopes={"item": "x + z"}).notes.codes
    )
    model, plain = (
        fit("y ~ x", DATA, **SLOPES),
        fit("y ~ x", DATA, random=["g"], quadrature_points=1),
    )
    assert "boundary_covariance" not in model.notes.codes
    row = anova(plain, model).iloc[1]
    assert (row.statistic, row.df) == approx((2 * (model.llf - plain.llf), 2))
    with pytest.raises(InputError, match="no slopes like"):
        anova(model, fit("y ~ x + arm", DATA, random=["g"], random_slopes={"g": "arm"}))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"random_slopes": {"g": "x"}}, "List that in random"),
        ({"random": ["g"], "random_slopes": {"g": "z"}}, "in the formula too"),
        ({"random": ["g"], "random_slopes": "x"}, "must map"),
        ({"random": ["item"], "random_slopes": {"item": "arm"}}, "varies within"),
        ({**SLOPES, "quadrature_points": 9}, "Laplace"),
    ],
)
def test_doubtful_slopes_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        fit("y ~ x + arm", DATA, **options)


def test_pairs_agree_with_emmeans():
    pairs = fit("y ~ x * arm", DATA).pairwise_contrasts("arm", at={"x": 1}).pairs
    found = pairs[["difference", "standard_error", "adjusted_pvalue"]].to_numpy().T
    assert found == approx(np.array(list(R["pairs"].values())), abs=1e-5)


@pytest.mark.parametrize(
    "options",
    [
        {"sample_weight": np.exp(DATA.w), "cluster": "g"},
        {"nominal": "z", "scale": "arm", "link": "cloglog"},
        {**SLOPES, "scale": "w"},
    ],
)
def test_effects_are_means_of_predictions_with_the_delta_methods_errors(options):
    model, weights = (
        fit("y ~ x * arm", DATA, **options),
        options.get("sample_weight", 1 + 0 * DATA.w),
    )
    rows, law = DATA.arm == "b", model._law

    def averaged(x):
        return np.average(model.predict(DATA[rows].assign(x=x)), axis=0, weights=weights[rows])

    def measures():
        low, high = averaged(-1), averaged(1)
        wins = sum(low[j] * high[k] * ((k > j) + (k == j) / 2) for j in range(4) for k in range(4))
        slope = (averaged(DATA.x + 1e-4) - averaged(DATA.x - 1e-4)) / 2e-4
        return np.array([wins, high[2:].sum() / low[2:].sum(), (high - low) @ range(4), slope[1]])

    effect = model.effect("x", [-1, 1], by="arm")
    found = [
        effect.win_probability["b"],
        effect.estimate("cumulative_ratio", 2, by="b"),
        effect.mean_difference["b"],
        model.average_slopes("x", by="arm").estimate("slope", 1, by="b"),
    ]
    assert [x.estimate for x in found] == approx(measures(), rel=1e-5)
    start, changes = law.values.copy(), []
    for direction in model._variance.usual.root.T:
        law.values[:] = start + 1e-3 * direction
        above = measures()
        law.values[:] = start - 1e-3 * direction
        changes.append((above - measures()) / 2e-3)
    assert [x.standard_error for x in found] == approx(np.linalg.norm(changes, axis=0), rel=1e-3)


def test_counts_equal_repeated_rows():
    table = DATA.assign(n=1 + DATA.item % 3)
    fits = (
        fit("y ~ x + arm", table, counts="n"),
        fit("y ~ x + arm", table.loc[table.index.repeat(table.n)]),
    )
    first, second = (x.effect("x", by="arm").to_frame().iloc[:, 4:].to_numpy() for x in fits)
    assert first == approx(second)


def test_an_unadjusted_win_probability_is_the_auc():
    two = DATA[DATA.arm != "c"]
    found = fit("y ~ 1", two, nominal="arm").effect("arm").win_probability
    area = ost.vus(two.arm, two.y, order=["a", "b"])
    assert found.estimate == approx(area.estimate)
    assert found.standard_error == approx(area.standard_error, rel=0.01)


@pytest.mark.parametrize("options", [{}, {"cluster": "g"}, {"random": ["g"]}])
def test_a_coefficient_is_its_own_contrast_and_contrasts_compare(options):
    model = fit("y ~ x * arm", DATA[DATA.g <= 12].iloc[::2], **options)
    found = model.contrast({"x": 1, "arm": "a"}, {"x": 0, "arm": "a"})
    interval = found.confidence_interval()
    row = model.to_frame().loc["x", ["estimate", "low", "high", "pvalue"]]
    assert [found.estimate, interval.low, interval.high, found.pvalue] == approx(row.tolist())
    ratio = pickle.loads(pickle.dumps(model.odds_ratio("x", [0, 1], at={"arm": "a"})))
    assert ratio.confidence_interval().low == approx(model.odds_ratios().low["x"])
    other = model.contrast({"x": 1, "arm": "b"}, {"x": 0, "arm": "b"})
    pair = ost.compare_paired({"b": other, "a": found}, method="standard").pairs.iloc[0]
    assert (pair.difference, pair.standard_error) == approx(
        (model.params["x:arm[T.b]"], model.bse["x:arm[T.b]"])
    )


def test_two_models_effects_pair_by_their_cases():
    found = {
        f: fit(f"y ~ {f}", DATA).effect("arm", ["a", "b"]).win_probability
        for f in ("arm", "arm + z")
    }
    assert ost.compare_paired(found).pairs.standard_error[0] < 0.2 * found["arm"].standard_error


def test_a_nominal_contrast_is_at_a_boundary():
    model = fit("y ~ x", DATA, nominal="arm")
    assert model.odds_ratio("arm", ["a", "b"], boundary=2).estimate == approx(
        model.odds_ratios().estimate["1|2: arm[T.b]"]
    )


def test_a_spline_is_one_row_with_two_tests():
    model = fit("y ~ bs(x, df=5) + arm", DATA)
    assert model.term_tests().statistic["bs(x, df=5) (nonlinear)"] == approx(R["curved"])
    assert "bs(x, df=5)[" not in str(model)
    assert max(map(len, str(model).split("\n"))) < 100
    low, high = np.quantile(DATA.x, [0.25, 0.75], method="inverted_cdf")
    scores = model.score_samples({"x": [low, high], "arm": ["a", "a"]})
    assert model.odds_ratios().estimate.iloc[2:].tolist() == approx([np.exp(scores[1] - scores[0])])
    tests = fit("y ~ cr(x, df=3, constraints='center') * arm", DATA).term_tests()
    assert tests.df.tolist() == [3, 2, 2, 6, 4]


@pytest.mark.filterwarnings("ignore::ordinalstats.errors.FitWarning")
@pytest.mark.parametrize(
    ("formula", "options", "question", "message"),
    [
        ("x * arm", {}, lambda m: m.odds_ratio("x"), r"depends on \['arm'\]"),
        ("x + arm", {}, lambda m: m.contrast({"x": 1}, {"x": 0, "arm": "a"}), "both settings"),
        ("x", {}, lambda m: m.contrast({"x": 1}, {"x": 1}), "are the same"),
        ("x", {}, lambda m: m.effect("z"), "uses the columns"),
        ("x", {}, lambda m: m.effect("x", [1, np.nan]), "one value"),
        ("arm", {}, lambda m: m.effect("arm", ["a", "d"]), "level"),
        ("arm", {}, lambda m: m.odds_ratio("arm"), "State them"),
        ("x", {"scale": "x"}, lambda m: m.odds_ratio("x"), "changes the scale"),
        ("x", {"nominal": "arm"}, lambda m: m.pairwise_contrasts("arm"), "as boundary"),
        ("x", {"penalty": 1}, lambda m: m.effect("x"), "without it"),
        ("I(x > 0)", {}, lambda m: m.average_slopes("x"), "in steps"),
        ("I(x + (x > 0))", {}, lambda m: m.average_slopes("x"), "in steps"),
        ("x + np.floor(x):arm", {}, lambda m: m.average_slopes("x"), "in steps"),
        ("arm + C(item)", {}, lambda m: m.effect("arm"), "collinear"),
        ("arm + C(item)", {}, lambda m: m.pairwise_contrasts("arm"), "collinear"),
        ("x + arm", {}, lambda m: m.effect("arm").estimate("difference", 1), "value must be"),
    ],
)
def test_what_has_no_one_answer_is_refused(formula, options, question, message):
    with pytest.raises(InputError, match=message):
        question(fit(f"y ~ {formula}", DATA, **options))


@pytest.mark.filterwarnings("ignore::ordinalstats.errors.FitWarning")
def test_a_separated_effect_has_no_interval():
    model = fit("y ~ arm", DATA.assign(y=DATA.y.where(DATA.arm != "c", 3)))
    with pytest.raises(DegenerateDataError, match="no standard error"):
        model.odds_ratio("arm", ["a", "c"]).confidence_interval()


def test_the_plots_draw_the_tables():
    model = fit("y ~ bs(x, df=4) * arm", DATA)
    line = ost.plot.odds_ratio_curve(model, "x", reference=0, at={"arm": "b"}).lines[-1]
    x, y = line.get_xydata()[5]
    assert y == approx(model.odds_ratio("x", [0, x], at={"arm": "b"}).estimate)
    effect = model.effect("arm")
    widths = [bar.get_width() for bar in ost.plot.effect(effect).patches]
    assert widths == approx(effect.probabilities.estimate.to_numpy().reshape(3, 4).T.ravel())


@pytest.mark.filterwarnings("ignore::ordinalstats.errors.FitWarning")
def test_an_effect_on_a_separated_arm_has_no_interval():
    data = {"arm": list("aaabbbc"), "y": [0, 1, 2, 0, 1, 2, 2]}
    found = fit("y ~ arm", data, counts=[120, 100, 60] + [100] * 3 + [1]).effect("arm")
    assert found.differences.low["c"].isna().all()
    assert found.differences.low["b"].notna().all()
    assert found.win_probability["c"].standard_error is None


def test_slopes_far_from_zero_and_of_a_logarithm():
    near, far = (
        fit("y ~ x", DATA.assign(x=DATA.x + shift)).average_slopes("x").slopes
        for shift in (0, 1e10)
    )
    assert far.to_numpy() == approx(near.to_numpy(), abs=2e-4)
    data = DATA.assign(z=np.exp(3 * DATA.x))
    model = fit("event ~ log(z)", data)
    wanted = np.mean(model.predict().prod(axis=1) * model.params.iloc[0] / data.z)
    assert model.average_slopes("z").mean_slope.estimate == approx(wanted, rel=1e-4)


def test_effects_at_different_quartiles_are_not_pooled():
    with pytest.raises(InputError, match="their values"):
        ost.pool([fit("y ~ x", DATA.assign(x=DATA.x * k)).effect("x") for k in (1, 2)])
