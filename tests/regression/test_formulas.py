"""What users meet: formulas, new rows, tests, and doubtful fits."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx
from scipy import stats

import ordinalstats as ost
from ordinalstats.errors import (
    ClassOrderError,
    DegenerateDataError,
    DegenerateDataWarning,
    FitWarning,
    InputError,
    MissingValueError,
)
from ordinalstats.rankers import OrdinalLogistic
from ordinalstats.regression import anova, fit

rng = np.random.default_rng(0)
DATA = pd.DataFrame({"x": rng.normal(size=600), "site": rng.choice(["b", "a", "c"], 600)})
DATA = DATA.assign(g=np.arange(600) % 30, k=rng.integers(1, 4, 600), w=rng.lognormal(0, 0.5, 600))
LATENT = DATA.x + (DATA.site == "c") + rng.normal(size=30)[DATA.g] + rng.logistic(size=600)
DATA["y"] = np.searchsorted([-1, 0.5, 2], LATENT)


def test_agrees_with_the_estimator_and_feeds_vus_and_validate():
    model = fit("y ~ x + site", pl.from_pandas(DATA))
    other = OrdinalLogistic().fit(DATA[["x", "site"]], DATA.y)
    assert model.to_frame().to_numpy()[:, :6] == approx(
        other.summary().to_frame().to_numpy()[:, :6]
    )
    volume = ost.vus(DATA.y, model.score_samples(DATA)).estimate
    assert volume == other.score(DATA[["x", "site"]], DATA.y)
    found = ost.validate(DATA.y, model.predict(DATA)).to_frame().estimate
    assert [found["vus"], -600 * found["log_loss"]] == approx([volume, model.llf])


def test_reference_levels():
    plain, chosen = fit("y ~ 0 + site", DATA), fit("y ~ C(site, Treatment('c'))", DATA)
    assert [*plain.reference_levels.values(), *chosen.reference_levels.values()] == ["a", "c"]
    assert chosen.params.iloc[0] == approx(-plain.params["site[T.c]"])
    assert "site = a" in str(plain.summary())


@pytest.mark.parametrize(
    "terms",
    [
        "bs(x, df=4) * site",
        "scale(x) + C(k)",
        "np.minimum(x, x.quantile(0.95)) + I(w > np.median(w))",
        "I(x - site.map(x.groupby(site).mean()))",
        "poly(x, 2) + np.log(w)",
        "cr(x, df=3, constraints='center')",
    ],
)
def test_new_rows_are_transformed_as_the_training_rows(terms):
    model = pickle.loads(pickle.dumps(fit(f"y ~ {terms}", DATA)))
    rows = DATA.iloc[[7, 3]]
    pd.testing.assert_frame_equal(model.predict(rows), model.predict().iloc[[7, 3]])


def test_counts_repeat_rows_even_for_knots():
    counts = np.where(DATA.x > 0.5, 5, DATA.k - 1)
    counted = fit("y ~ bs(x, df=5)", DATA, counts=counts, random=["g"])
    repeated = fit("y ~ bs(x, df=5)", DATA.loc[DATA.index.repeat(counts)], random=["g"])
    assert counted.to_frame().to_numpy() == approx(repeated.to_frame().to_numpy(), 1e-6, 2e-3)
    assert counted.bic == approx(repeated.bic)


def test_odd_names_context_and_small_integers():
    data = {"my y": DATA.y, "scale": DATA.x, "a b": (DATA.k * 40).astype(np.int8)}
    model = fit("`my y` ~ half(scale) + I(`a b`**2)", data, context={"half": lambda v: v / 2})
    expected = fit("y ~ x + I(k**2)", DATA).params.to_numpy()[:2] * [2, 1 / 1600]
    assert list(model.params[:2]) == approx(expected)


@pytest.mark.parametrize(
    ("terms", "new", "message"),
    [
        ("site", {"site": ["z"]}, r"level \['z'\]"),
        ("C(k)", {"k": [9]}, r"level \[9\]"),
        ("x", {"z": [1]}, "no column 'x'"),
        ("x", {"x": ["1"]}, "must hold numbers"),
        ("x", {"x": [np.nan]}, "missing values"),
        ("bs(x, df=4)", {"x": [9.0]}, "cannot be applied"),
        ("x.rank()", {"x": [0.0, 9.0]}, "depends on the other rows"),
        ("I(site == 'c')", {"site": ["C"]}, r"level \['C'\]"),
    ],
)
def test_rows_that_cannot_be_predicted(terms, new, message):
    with pytest.raises(InputError, match=message):
        fit(f"y ~ {terms}", DATA).predict(new)


@pytest.mark.parametrize(
    ("formula", "options", "error", "message"),
    [
        ("y ~ dose", {}, InputError, "no column 'dose'"),
        ("y ~ np.log(dose)", {}, InputError, "no column 'dose'"),
        ("y ~ x", {"cluster": "who"}, InputError, "no column 'who'"),
        ("y ~ np.log(x)", {}, InputError, "infinite or undefined"),
        ("y ~ x +* k", {}, InputError, "cannot be read"),
        ("x + k", {}, InputError, "one column before"),
        ("y ~ x + (1 | g)", {}, InputError, "random="),
        ("site ~ x", {}, ClassOrderError, "never sorted"),
        ("y ~ x", {"random": ["g"], "sample_weight": "w"}, InputError, "cannot be combined"),
        ("y ~ x", {"random": ["g", "k"], "quadrature_points": 5}, InputError, "Laplace"),
        ("y ~ x", {"quadrature_points": 5}, InputError, "needs a grouping column"),
        ("y ~ x", {"random": ["x"]}, DegenerateDataError, "has one case"),
        ("y ~ x", {"random": ["g", ("g",)]}, InputError, "same groups"),
        ("y ~ x", {"cluster": np.zeros(600)}, DegenerateDataError, "one cluster"),
        ("y ~ x - offset(k)", {}, InputError, "minus removes"),
        ("y ~ C(site, levels=['q', 'a', 'b', 'c'])", {}, InputError, "has no cases"),
        ("y ~ 1", {"nominal": "site", "scale": "site"}, DegenerateDataError, "not identified"),
        ("y ~ x", {"nominal": "offset(k)"}, InputError, "same at all thresholds"),
    ],
)
def test_refusals(formula, options, error, message):
    with pytest.raises(error, match=message):
        fit(formula, DATA, **options)


def test_missing_values_and_anova_on_different_rows():
    gappy = DATA.assign(x=DATA.x.mask(DATA.index < 5), unused=np.nan)
    with pytest.raises(MissingValueError, match="5 in x"):
        fit("y ~ x", gappy)
    model = fit("y ~ x + site", gappy, nan_policy="omit")
    assert (model.n_dropped, model.predict().index[0]) == (5, 5)
    with pytest.raises(InputError, match="different rows"):
        anova(fit("y ~ site", gappy), model)
    assert anova(fit("y ~ site", gappy[5:]), model).df.iloc[1] == 1


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (lambda: fit("y ~ k + site", DATA), "not a special case"),
        (lambda: fit("y ~ x + k", DATA.assign(x=DATA.x.to_numpy()[::-1])), "not a special case"),
        (lambda: fit("y ~ x + k", DATA, link="probit"), "different links"),
        (lambda: fit("y ~ x + k", DATA, cluster="g"), "classes or designs"),
        (lambda: fit("y ~ I(2 * x)", DATA), "the same"),
    ],
)
def test_anova_refuses_what_is_not_nested(other, message):
    with pytest.raises(InputError, match=message):
        anova(fit("y ~ x", DATA), other())


def test_term_tests_are_of_type_two():
    tests = fit("y ~ x * site", DATA, scale="k").term_tests()
    assert tests.df.to_dict() == {"x": 1, "site": 2, "x:site": 2, "scale: k": 1}
    small, large = (fit(f"y ~ {terms}", DATA, scale="k") for terms in ("x", "x + site"))
    assert tests.statistic["site"] == approx(2 * (large.llf - small.llf))
    assert list(tests.loc["site"]) == approx(list(anova(large, small).iloc[1, 4:]))


@pytest.mark.parametrize("options", [{}, {"cluster": "g"}, {"sample_weight": "w"}, {"random": "g"}])
def test_tests_agree_with_each_other(options):
    model = fit("y ~ x + site + k", DATA, **options)
    freed = fit("y ~ x + k", DATA, nominal="site", **options)
    row = model.proportional_odds_test().to_frame().loc["site"]
    assert list(row[:4]) == approx(list(anova(model, freed).iloc[1, 4:8]), rel=2e-3)
    exact = {"cluster", "sample_weight"} & set(options)
    assert model.term_tests().pvalue["k"] == approx(model.pvalues["k"], abs=1e-9 if exact else 0.01)
    limits = model.conf_int(
        model.pvalues["k"] / 2 if model.pvalues["k"] > 0.5 else model.pvalues["k"]
    )
    assert (abs(limits.loc["k"]).min() < 1e-9) == (model.pvalues["k"] <= 0.5)


def test_an_offset_is_a_tested_value():
    model, held = (fit(f"y ~ {x} + site", DATA, cluster="g") for x in ("x", "offset(0.7 * x)"))
    statistic = ((model.params["x"] - 0.7) / model._parameters.inference.errors[0]) ** 2
    assert anova(held, model).statistic.iloc[1] == approx(statistic)


def test_profile_limits_lower_the_likelihood_by_the_quantile():
    model = fit("y ~ x", DATA, scale="k")
    limits = model.conf_int(0.1, method="profile")
    held = [fit(f"y ~ offset({b} * x)", DATA, scale="k") for b in limits.loc["x"]]
    held += [fit("y ~ x", DATA, scale=f"offset({g} * k)") for g in limits.loc["scale: k"]]
    assert [2 * (model.llf - each.llf) for each in held] == approx(
        [stats.chi2.isf(0.1, 1)] * 4, rel=1e-4
    )


def test_random_intercepts():
    plain, mixed = fit("y ~ x", DATA), fit("y ~ x", DATA, random=["g"])
    sd = mixed.random_sd["g"]
    assert mixed.icc["g"] == approx(sd**2 / (sd**2 + np.pi**2 / 3))
    statistic, _, pvalue = anova(plain, mixed).iloc[1, 4:7]
    assert pvalue == approx(stats.chi2.sf(statistic, 1) / 2, rel=1e-6, abs=0)
    low, high = mixed.conf_int(method="profile").loc["sd: g"]
    assert 0.5 * sd < low < sd < high < 1.6 * sd
    with pytest.raises(InputError, match="is new"):
        mixed.predict({"x": [0], "g": [99]}, effects="conditional")
    nested = DATA.assign(ward=DATA.g // 3, bed=DATA.g % 3)
    a, b = (fit("y ~ x", nested, random=["ward", inner]) for inner in (("ward", "bed"), "g"))
    assert a.random_sd["ward:bed"] == approx(b.random_sd["g"])


def test_a_variance_at_zero():
    copies = pd.concat([DATA[:40].assign(g=g) for g in range(8)])
    model, plain = fit("y ~ x", copies, random=["g"]), fit("y ~ x", copies)
    assert (model.random_sd["g"], model.notes.codes) == (0, ("zero_variance",))
    assert model.to_frame().to_numpy() == approx(plain.to_frame().to_numpy(), abs=2e-3)
    assert anova(plain, model).pvalue.iloc[1] == 1


def test_few_groups():
    with pytest.warns(FitWarning, match="has 3 groups"):
        fit("y ~ x", DATA, random=["site"])
    with pytest.raises(DegenerateDataError, match="too few"):
        fit("y ~ x", DATA.assign(g=DATA.g % 2), random=["g"])
    with pytest.warns(DegenerateDataWarning, match="few clusters"):
        fit("y ~ x", DATA, cluster=DATA.g % 5)


def test_groups_that_never_vary_do_not_converge():
    with pytest.warns(FitWarning) as caught:
        model = fit("y ~ x", DATA.assign(y=DATA.g % 3), random=["g"])
    assert not model.converged
    assert model.bse.isna().all()
    assert "did not converge" in str(caught[0].message)


def test_a_variance_that_depends_on_the_quadrature_has_not_converged():
    rng, g = np.random.default_rng(0), np.arange(120) // 4
    x = rng.normal(size=120)
    y = x + 40 * rng.normal(size=30)[g] + rng.logistic(size=120) > 0
    with pytest.warns(FitWarning):
        model = fit("y ~ x", {"y": y, "x": x, "g": g}, random=["g"])
    assert not model.converged
    assert model.bse.isna().all()


def test_a_parameter_of_one_cluster_has_no_error():
    with pytest.warns(DegenerateDataWarning, match="single cluster"):
        model = fit("y ~ x + I(g == 0)", DATA, cluster="g")
    assert model.bse.isna().tolist() == [False, True, False, False, False]


@pytest.mark.parametrize("options", [{}, {"random": "g"}, {"cluster": "g"}])
def test_separation_spoils_its_own_column_alone(options):
    data = DATA.assign(flag=(DATA.y == 3) & (DATA.index < 100))
    with pytest.warns(FitWarning, match=r"Separation: the column \['flag'\]"):
        model = fit("y ~ x + flag", data, **options)
    rest = fit("y ~ x", data[~data.flag], **options)
    assert model.to_frame().drop("flag").to_numpy() == approx(
        rest.to_frame().to_numpy(), rel=0.02, abs=1e-3
    )
    assert model.odds_ratios().loc["flag"].isna().all()
    found = model.predict_interval({"x": [0, 0], "flag": [False, True]})
    assert found.low.isna().tolist() == [False] * 4 + [True] * 4
    if not options:
        low, high = model.conf_int(method="profile").loc["flag"]
        assert 0 < low < high == np.inf


def test_empty_levels_and_cells_are_never_predicted():
    data = DATA.assign(site=pd.Categorical(DATA.site, ["none", "a", "b", "c"]))
    data = data[(data.site != "c") | (data.k != 3)]
    with pytest.warns(FitWarning) as caught:
        model = fit("y ~ site * C(k)", data)
    assert model.notes.codes == ("empty_levels", "constant_columns")
    assert "['none'] of 'site'" in str(caught[0].message)
    assert model.reference_levels["site"] == "a"
    assert model.predict(data).notna().all(axis=None)
    for site, message in {"none": "cannot predict for others", "c": "cannot predict for 1"}.items():
        with pytest.raises(InputError, match=message):
            model.predict({"site": [site], "k": [3]})


def test_collinear_columns_are_named():
    with pytest.warns(FitWarning, match="'I.2 . x.' with"):
        model = fit("y ~ I(2 * x) + k", DATA, nominal="x")
    assert model.llf == approx(fit("y ~ k", DATA, nominal="x").llf)


def test_crossing_thresholds_are_named():
    model = fit("y ~ 1", DATA, nominal="x")
    with pytest.warns(FitWarning, match="negative probability"):
        found = model.predict({"x": [0, -500, 500]})
    assert found.iloc[0].sum() == approx(1)
    assert found.isna().any(axis=None)
    assert not (found < 0).any(axis=None)
    with pytest.warns(FitWarning) as caught:
        crossed = fit("y ~ x", DATA[(DATA.site != "c") | (DATA.y != 1)], nominal="site")
    assert any("thresholds cross" in str(each.message) for each in caught)
    with pytest.warns(FitWarning, match="no test"):
        assert np.isnan(crossed.term_tests().pvalue["nominal: site"])


def test_nominal_odds_ratios_are_those_of_each_split():
    data = DATA.assign(c=DATA.site == "c")
    ratios = fit("y ~ 1", data, nominal="c").odds_ratios()
    split = fit("above ~ c", data.assign(above=data.y > 1)).odds_ratios()
    assert list(ratios.loc["1|2: c"]) == approx(list(split.loc["c"]))


@pytest.mark.parametrize(
    ("formula", "options", "withheld"),
    [
        ("y ~ x + site", {"scale": "site"}, ["site[T.b]", "site[T.c]"]),
        ("y ~ x * k + site", {"scale": "center(x)"}, ["x", "x:k"]),
        ("y ~ site", {"nominal": "I(x > 0)", "scale": "x"}, ["1|2: I(x > 0)", "2|3: I(x > 0)"]),
        ("y ~ x", {"scale": "site"}, []),
    ],
)
def test_a_variable_in_the_scale_has_no_odds_ratio(formula, options, withheld):
    model = fit(formula, DATA.assign(y=DATA.y.clip(1, 3)), **options)
    ratios = model.odds_ratios()
    assert list(ratios.index[ratios.isna().all(axis=1)]) == withheld
    assert ("no_odds_ratio" in model.notes.codes) == bool(withheld)
    assert len(ost.plot.odds_ratios(model).get_yticklabels()) == len(ratios)


def test_an_odds_ratio_at_scale_1_is_that_of_the_predictions():
    model = fit("y ~ x + site", DATA, scale="site")
    below = model.predict({"x": [0, 1], "site": ["a", "a"]}).cumsum(axis=1).to_numpy()[:, :-1]
    odds = (1 - below) / below
    assert odds[1] / odds[0] == approx(model.odds_ratios().estimate["x"])


def test_plots_draw_the_tables():
    model = fit("y ~ x + site + C(k)", DATA)
    ax = ost.plot.predicted_probabilities(model, "x", at={"site": "c", "k": 2})
    x, y = ax.lines[3].get_data()
    assert list(y) == approx(list(model.predict({"x": x, "site": ["c"] * 100, "k": [2] * 100})[3]))
    assert len(ost.plot.predicted_probabilities(model, "k").lines[0].get_xdata()) == 3
    names = [text.get_text() for text in ost.plot.odds_ratios(model).get_yticklabels()]
    assert names == ["x", "site (b vs a)", "site (c vs a)", "k (2 vs 1)", "k (3 vs 1)"]
    with pytest.raises(InputError, match="and not"):
        ost.plot.predicted_probabilities(model, "w")


def test_the_estimator_remembers_its_weights():
    X, counts = DATA[["x", "site"]], DATA.k * (1 + DATA.y * (DATA.x > 0))
    model = OrdinalLogistic().fit(X, DATA.y, counts=counts)
    expected = fit("y ~ x + site", DATA, counts=counts).proportional_odds_test().statistics
    assert model.proportional_odds_test(X, DATA.y).statistics == approx(expected)
    with pytest.raises(InputError, match="these are other rows"):
        model.proportional_odds_test(X[::-1], DATA.y[::-1])
    assert model.proportional_odds_test(X, DATA.y, counts=[1] * 600).statistics[0] < expected[0]


def test_the_estimator_drops_and_names_an_empty_first_level():
    X = pd.DataFrame({"site": pd.Categorical(DATA.site, ["none", "a", "b", "c"])})
    with pytest.warns(FitWarning, match=r"no cases .* \['none'\] of 'site'"):
        model = OrdinalLogistic().fit(X, DATA.y)
    assert model.coef_ == approx(OrdinalLogistic().fit(DATA[["site"]], DATA.y).coef_)
    with pytest.raises(InputError, match="cannot predict"):
        model.predict(pd.DataFrame({"site": ["none"]}))


def test_no_test_depends_on_a_reference_level_or_an_origin():
    a, b = (fit(f"y ~ x * C(site, Treatment('{level}'))", DATA) for level in "ac")
    assert a.proportional_odds_test().pvalues == approx(
        b.proportional_odds_test().pvalues, rel=1e-4
    )
    a, b = (fit("y ~ x + x:site", DATA.assign(x=DATA.x + c), nominal="site") for c in (0, 50))
    assert a.term_tests().values[:, :3] == approx(b.term_tests().values[:, :3], abs=1e-6)
    factors = fit("y ~ C(k) + C(k):site", DATA, nominal="site")
    assert factors.term_tests().df.to_dict() == {"C(k)": 2, "C(k):site": 4, "nominal: site": 6}
    assert factors.llf == approx(fit("y ~ C(k) * site", DATA, nominal="site").llf)
    with pytest.warns(FitWarning, match="far from 0"):
        far = fit("y ~ x", DATA, scale="I(k + 20)", cluster="g")
    near = fit("y ~ x", DATA, scale="center(k)", cluster="g")
    assert list(far.term_tests().pvalue) == approx(list(near.term_tests().pvalue), rel=1e-4)


@pytest.mark.filterwarnings("ignore:The fit did not converge")
@pytest.mark.parametrize("link", ["logit", "probit", "cloglog", "loglog", "cauchit"])
def test_separation_is_named_and_has_no_upper_limit_under_any_link(link):
    with pytest.warns(FitWarning, match="Separation"):
        model = fit("y ~ x", {"y": [1, 1, 2, 2, 3, 3] * 5, "x": [1, 2, 3, 4, 5, 6] * 5}, link=link)
    if link != "cauchit":
        low, high = model.conf_int(method="profile").loc["x"]
        assert 1 < low < high == np.inf


def test_whole_numbers_do_not_wrap_and_a_column_may_be_named_offset():
    data = DATA.assign(big=3000 * DATA.k, offset=DATA.x)
    assert fit("y ~ I(big**5) + offset(offset)", data).llf == approx(
        fit("y ~ I(k**5) + offset(x)", data).llf
    )


@pytest.mark.filterwarnings("ignore::ordinalstats.errors.FitWarning")
def test_a_wild_offset_never_gives_a_likelihood_above_one():
    assert fit("y ~ k + offset(1000 * x)", DATA).llf < 0


def test_a_variance_at_zero_has_intervals_for_predictions():
    copies = pd.concat([DATA[:40].assign(g=g) for g in range(8)])
    mixed, plain = (
        fit("y ~ x", copies, random=r).predict_interval(DATA[:2]) for r in (["g"], None)
    )
    assert mixed.to_numpy() == approx(plain.to_numpy(), abs=1e-4)


def test_a_middle_class_at_its_peak_can_still_fall():
    counts = [3000, 4000, 3000, 3, 4, 3]
    model = fit("y ~ x", {"y": [0, 1, 2] * 2, "x": [0, 0, 0, 1, 1, 1]}, counts=counts)
    at_the_limit = model.predict({"x": [0]}).iloc[0].cumsum().iloc[:2].pipe(stats.logistic.ppf)
    lowest = np.diff(stats.logistic.cdf(at_the_limit - model.conf_int().loc["x", 1]))[0]
    assert model.predict_interval({"x": [1]}).low.iloc[1] == approx(lowest, abs=0.015)
