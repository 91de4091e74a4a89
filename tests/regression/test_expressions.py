"""The boundary between a table and a formula: names, types, arithmetic, counts and limits."""

import datetime
import pickle
import warnings

import formulaic
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import ordinalstats as ost
from ordinalstats.errors import FitWarning, InputError, MissingValueError
from ordinalstats.fitting._api import rows_along
from ordinalstats.regression import fit

N = 240
rng = np.random.default_rng(0)
DATA = pd.DataFrame(rng.random((N, 3)) < 0.4, columns=["a", "b", "c"]).assign(
    x=rng.normal(size=N),
    z=rng.uniform(1, 5, N),
    k=rng.integers(1, 5, N),
    big=rng.integers(10**10, 10**12, N),
    small=rng.integers(0, 200, N).astype(np.uint8),
    dose=rng.choice([0.1, 0.2, 0.7], N).astype(np.float32),
    site=rng.choice(["b", "a", "c"], N),
    arm=rng.choice(["u", "v"], N),
    stage=pd.Categorical(rng.choice(["low", "mid", "top"], N), ["top", "no", "mid", "low"], True),
    visit=pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 1500, N), "D"),
)
DATA["y"] = np.searchsorted([0, 2], DATA.x + DATA.a + (DATA.site == "c") + rng.logistic(size=N))
F = DATA[["a", "b", "c", "x", "z", "k", "big", "small"]].astype(float)
quiet = pytest.mark.filterwarnings("ignore::ordinalstats.errors.OrdinalStatsWarning")


def matrix(terms, data=DATA, **options):
    return fit(f"y ~ {terms}", data, **options)._encoder.training.location


@quiet
@pytest.mark.parametrize(
    "terms",
    [
        "x * site + z",
        "site:arm",
        "site:arm + x:site",
        "site / x + arm",
        "x %in% site",
        "a / x + site * (z + site) + (1 + k):arm",
        "(x + site + arm)**2 - x:arm",
        "site * arm * C(k) - arm:C(k)",
        "C(site, Treatment('c')):bs(x, df=4)",
        "C(site, Sum) * arm + C(k, contr.poly) + a",
        "C(site, contr.helmert) + C(k, contr.SAS) + C(a)",
        "C(site, levels=['c', 'a', 'b']) + C(k, {'up': [0, 1, 2, 3]})",
        "bs(x, df=5, include_intercept=True) + poly(z, 2):arm",
        "cr(z, df=3, constraints='center') + scale(x) + {z + 1}:np.log(z) + Q('k')",
    ],
)
def test_ordinary_formulas_give_formulaics_own_columns(terms):
    expected = formulaic.model_matrix(terms, DATA, context={}).drop(columns="Intercept")
    model = fit(f"y ~ {terms}", DATA)
    assert model._encoder.terms["location"].names == list(expected)
    assert model._encoder.training.location == approx(expected.to_numpy(float))


TRICKY = [1, "0", "1", "CD4+", "CD4-", "BMI (kg/m²)", "µg", "μg", "C", "np", "log", "Sum", "scale"]
TRICKY += ["offset", "a:b", "a", "b", "0|1", "(1 | g)", "it's", 'say "x', "a\\", "class", "", " "]
TRICKY += ["Intercept", "f0", "_columns_", "{x}", "%", ".", "y ~ x", "a[T.v]", "score", "x\ny"]
NAMES = st.sampled_from(TRICKY) | st.text(st.characters(exclude_characters="`"), max_size=5)


def analyses(names):
    x, z, arm, y = (f"`{name}`" for name in names)
    data = DATA[["x", "z", "arm", "y"]].set_axis(names, axis=1)
    terms = f"scale({x}) + scale({z}):C({arm}, Sum) + {x}:{arm} + np.log({z}) + {z} + {arm}"
    model = pickle.loads(pickle.dumps(fit(f"{y} ~ {terms}", data, scale=z)))
    assert model.params.index.is_unique
    columns, marker = data.iloc[:, :3], DATA.y + DATA.x + np.sin(np.arange(N))
    adjusted = ost.covariates.fit(DATA.y, marker, columns)
    corrected = ost.verification.fit(DATA.y.mask(DATA.c), marker, covariates=columns)
    return [
        *model.params,
        *model.term_tests().pvalue,
        *model.predict(data[:2]).to_numpy().ravel(),
        *adjusted.at(columns[:1]).estimate,
        corrected.estimate,
    ]


@quiet
@settings(max_examples=20)
@given(st.lists(NAMES, min_size=4, max_size=4, unique_by=str))
def test_names_never_matter(names):
    assert analyses(names) == approx(analyses(["x", "z", "arm", "y"]), nan_ok=True)


def test_unused_columns_never_matter():
    terms = "np.log(z) + C(site, Sum) + I(a.astype(int)) + C(k, contr.sum) + offset(x)"
    crowded = DATA.assign(**dict.fromkeys(["np", "C", "I", "Sum", "int", "contr", "offset"], 0))
    assert np.array_equal(matrix(terms, crowded), matrix(terms))


@quiet
def test_a_covariate_may_have_the_name_that_formulas_give_the_marker():
    first, second = (
        ost.verification.fit(DATA.y.mask(DATA.c), DATA.x, covariates={name: DATA.z}).estimate
        for name in ("score", "z")
    )
    assert first == second


def test_a_name_that_reads_as_another_parameter_gets_backticks():
    data = DATA.assign(**{"x:z": DATA.k, "np.log(z)": DATA.a, "0|1": DATA.b, "µg": DATA.c})
    model = fit("y ~ `x:z` + x:z + `np.log(z)` + np.log(z) + `0|1` + I(µg)", data)
    expected = ["`x:z`", "`np.log(z)`", "np.log(z)", "`0|1`", "I(µg)", "x:z"]
    assert list(model.term_tests().index) == list(model.params.index[:-2]) == expected


def test_names_with_dots_and_numbers():
    data = DATA.assign(**{"x.size": DATA.z})
    assert np.array_equal(matrix("I(x * x.size)", data), matrix("I(x * z)"))
    with pytest.raises(InputError, match="For columns write `0` and `1`"):
        fit("y ~ 0 + 1", {"y": DATA.y, 0: DATA.x, 1: DATA.z})


@quiet
def test_a_graded_marker_has_its_own_numbers_in_a_formula():
    first, second = (
        ost.verification.fit(DATA.y.mask(DATA.c), k, class_terms="I(score > 2)").estimate
        for k in (pd.Categorical(DATA.k, ordered=True), DATA.k)
    )
    assert first == second


def test_a_levels_text_never_matters():
    odd = DATA.assign(site=DATA.site.map({"a": "A", "b": "__missing__", "c": "{c}]:`"}))
    assert np.array_equal(matrix("site * x", odd), matrix("site * x"))
    assert np.array_equal(matrix("I(site == '{c}]:`')", odd), matrix("I(site == 'c')"))


CONTEXT = {"fifth": lambda v: np.log(v**5), "table": np.array([0, 3.0, 1, 4, 9]), "pd": pd}
CONTEXT["bound"] = DATA.z[::-1]


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ("I(a + b + c)", F.a + F.b + F.c),
        ("I(a - b)", F.a - F.b),
        ("I(-a)", -F.a),
        ("I(~a & (k > 1) | b)", ~DATA.a & (F.k > 1) | DATA.b),
        ("I(~(k % 2))", F.k % 2 == 0),
        ("I((center(x) > 0) + (center(z) > 0))", 1.0 * (F.x > F.x.mean()) + (F.z > F.z.mean())),
        ("I(a.values + b.to_numpy())", F.a + F.b),
        ("np.add(a, b)", F.a + F.b),
        ("a.add(b)", F.a + F.b),
        ("np.exp(a)", np.exp(F.a)),
        ("exp10(x)", 10**F.x),
        ("big:I(big + k)", F.big * (F.big + F.k)),
        ("I(big * big)", F.big**2),
        ("np.square(big)", F.big**2),
        ("np.prod([big, big], axis=0)", F.big**2),
        ("big.pow(3)", F.big**3),
        ("fifth(big)", 5 * np.log(F.big)),
        ("I(k ** -1)", 1 / F.k),
        ("I(small - 250)", F.small - 250),
        ("I((big * 100000 + k) % 10)", F.k),
        ("I(k.astype(str) == '2')", F.k == 2),
        ("I(k & 1)", F.k % 2),
        ("I(1.0 * a & b / 1)", F.a * F.b),
        ("np.multiply.reduce([big, big])", F.big**2),
        ("x.apply(lambda x: 2 * x)", 2 * F.x),
        ("I(np.abs(dose) <= 0.1)", DATA.dose < 0.15),
        ("C(dose, Treatment(0.2))", DATA.dose < 0.15),
        ("I(table[k])", CONTEXT["table"][DATA.k]),
        ("I(dose == 0.1)", DATA.dose < 0.15),
        ("I(stage > 'no')", DATA.stage != "top"),
        ("I(site + arm == 'au')", (DATA.site == "a") & (DATA.arm == "u")),
        ("I(site < 'b')", DATA.site == "a"),
        ("np.where(x > 0, 'up', 'down')", F.x > 0),
        ("z.apply(lambda v: v if v > 2 else 0)", F.z * (F.z > 2)),
        ("I(center(x) * center(x))", (F.x - F.x.mean()) ** 2),
        ("I(visit.dt.year)", DATA.visit.dt.year),
        ("I(visit > '2022-01-01')", DATA.visit > pd.Timestamp(2022, 1, 1)),
    ],
)
def test_an_expression_means_what_it_says(terms, expected):
    model = fit(f"y ~ {terms}", DATA, context=CONTEXT)
    assert model._encoder.training.location[:, 0] == approx(np.asarray(expected, float), rel=1e-12)
    assert model.score_samples(DATA[:9]).to_numpy() == approx(model.score_samples()[:9].to_numpy())


@pytest.mark.parametrize("library", [pl.DataFrame, pa.table, dict, pd.DataFrame])
def test_every_library_keeps_its_types_around_gaps(library):
    columns = {name: DATA[name].tolist() for name in ("y", "a", "b", "k")}
    columns["visit"] = [day.date() for day in DATA.visit]
    columns["a"][0] = columns["visit"][0] = None
    terms = "I(a + b) + I(~a & b) + C(k) + I(k**2 * a) + I(visit.dt.month)"
    model = fit(f"y ~ {terms}", library(columns), nan_policy="omit")
    assert model.params.to_dict() == approx(fit(f"y ~ {terms}", DATA[1:]).params.to_dict())
    new = {"a": [1], "b": [0], "k": [2.0], "visit": [datetime.date(2021, 5, 1)]}
    assert model.predict(new).notna().all(axis=None)


@pytest.mark.parametrize(
    "terms",
    [
        "I(k < k.median())",
        "I(z - z.mean())",
        "z.rank()",
        "pd.qcut(z, 3)",
        "scale(z) * C(k > k.mean())",
        "poly(z, 2)",
    ],
)
def test_counts_repeat_rows_inside_expressions(terms):
    counts = np.where(DATA.k == 4, 9, 1) * (DATA.z > 1.5)
    counted = fit(f"y ~ {terms}", DATA, counts=counts, context=CONTEXT)
    repeated = fit(f"y ~ {terms}", DATA.loc[DATA.index.repeat(counts)], context=CONTEXT)
    assert counted.params.to_dict() == approx(repeated.params.to_dict(), rel=1e-6)


def test_new_rows_meet_the_median_of_the_training_cases():
    data = {"d": [0, 0, 0, 10, 10, 10], "y": [0, 1, 2] * 2, "n": [300, 200, 100, 10, 20, 30]}
    model = fit("y ~ I(d > d.median())", data, counts="n")
    assert model.score_samples({"d": [3]}).iloc[0] == model.params.iloc[0] > 1


def test_counts_too_many_to_repeat(monkeypatch):
    monkeypatch.setattr("ordinalstats.fitting.terms._factors._MOST_REPEATED_ROWS", 10**4)
    counts = np.where(DATA.k == 4, 10**9, 10**7)
    found = matrix("I(k >= k.median()) + np.log(z)", counts=counts)
    assert found == approx(np.column_stack([DATA.k == 4, np.log(DATA.z)]))
    with pytest.raises(InputError, match="too many to repeat"):
        matrix("scale(k)", counts=np.where(DATA.k == 4, 10**9, 1))
    with pytest.raises(InputError, match="differs between the cases of one row"):
        matrix("z.cumsum()", counts=DATA.k)


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ("x + x**2", r"I\(x\*\*2\)"),
        ("x + x^3", r"I\(x\*\*3\)"),
        ("np.log(z)**2", r"I\(np.log\(z\)\*\*2\)"),
        ("x + I(k^2)", r'Write "\*\*"'),
        ("x + x:x", "x interacts with itself"),
        ("x * z * x", "x interacts with itself"),
        ("x - z", "no z before it"),
        ("-x", "no x before it"),
        ("x / z", "For a ratio"),
        ("2:x", "2 is not a term"),
        ("x:0", "a term on each side"),
        (".", "Name each column"),
        ("x > 1", "inside I"),
        ("x | z", r'cannot use "\|"'),
        ("I(a & k > 2)", "before the comparison"),
        ("I(k > 2 | a)", "before the comparison"),
        ("I(a and b)", "Write &"),
        ("I(~k)", "need True and False"),
        ("I(a & k)", "need True and False"),
        ("I(k == (2 | 3))", "isin"),
        ("I(site == ('a' or 'b'))", "isin"),
        ("I(np.log(x) > 0)", "undefined in"),
        ("I(sum(scale(v) for v in [x, z]))", "in a lambda or a loop"),
        ("x.clip(upper=bound)", "Make it a column"),
        ("C(site, levels=3)", "cannot be applied"),
        ("x + (z]", "cannot be read"),
        ("np.log(z, x)", "takes 1 argument"),
        ("I(offset(x))", "offset must stand on its own"),
        ("offset(x):z", "offset must stand on its own"),
        ("offset(site)", "one number a row"),
        ("x.mean()", "one value for each row"),
        ("x.sort_values()", "one value for each row"),
        ("pd.cut(z, [2, 3, 5])", "undefined in"),
        ("site.map({'a': 'A', 'b': 'B'})", "undefined in"),
        ("C(site, levels=['a', 'b'])", r"does not list the level \['c'\]"),
        ("C(site, 'b')", r"Treatment\('b'\)"),
        ("C(site, Treatment('d'))", "do not suit its levels"),
        ("visit", "For dates write a number"),
        ("np.log(µ)", "no column 'µ'"),
    ],
)
def test_what_would_not_be_in_the_model_is_refused(terms, message):
    with pytest.raises(InputError, match=message):
        fit(f"y ~ {terms}", DATA, context=CONTEXT)


def test_a_constant_may_not_hide_behind_a_column():
    with pytest.raises(InputError, match="both a column and a constant"):
        fit("y ~ I(x > k)", DATA, context={"k": 0.5})


def test_a_factor_of_one_level_is_named():
    with pytest.warns(FitWarning, match=r"\['arm\[u\]'\] is constant"):
        model = fit("y ~ x + arm", DATA.assign(arm="u"))
    assert model.llf == approx(fit("y ~ x", DATA).llf)


MODELS = {
    "regression": lambda terms, data: fit(f"y ~ {terms}", data).llf,
    "covariates": lambda terms, data: (
        ost.covariates.fit(data.y, data.y + data.z, data, terms=terms).adjusted.estimate
    ),
    "verification": lambda terms, data: (
        ost.verification.fit(
            data.y.mask(data.c), data.z, covariates=data, method="mean-score", class_terms=terms
        ).estimate
    ),
}


@quiet
@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
@pytest.mark.parametrize("spread", [0.03, 3, 100, 1e4])
@pytest.mark.parametrize("terms", ["t * x", "t * arm", "I(t**2) + t", "t + x + I(t * x)"])
def test_a_term_far_from_zero_is_fitted_or_refused_by_name(model, spread, terms):
    data = DATA.assign(t=1.7e9 + spread * np.sin(np.arange(N)))
    expected = model(terms, data.assign(t=data.t - 1.7e9))
    try:
        assert model(terms, data) == approx(expected, rel=1e-4)
    except InputError as error:
        assert spread < 1e4
        assert "['t']" in str(error)  # noqa: PT017
        assert model(terms.replace("t", "center(t)"), data) == approx(expected)


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_a_column_too_small_for_a_coefficient_is_refused(model):
    with pytest.raises(InputError, match="Rescale"):
        model("I(x * 1e-310)", DATA)


def test_true_collinearity_is_not_taken_for_rounding():
    data = DATA.assign(year=np.where(DATA.site == "c", 2020, 2015 + DATA.k))
    with pytest.warns(FitWarning, match="collinear"):
        fit("y ~ year * site + I(1.8 * year + 32)", data)
    with pytest.raises(InputError, match="distance from 0"):
        fit("y ~ poly(year, 4, raw=True)", data)


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_every_model_names_a_column_that_adds_nothing(model):
    with warnings.catch_warnings(record=True, action="always") as caught:
        model("x + I(2 * x)", DATA)
    assert any("'I(2 * x)' with ['x']" in str(each.message) for each in caught)


def test_a_plot_holds_a_column_that_is_also_cut_at_its_median():
    model = fit("y ~ x + z + C(z > 3)", DATA)
    rows, _ = rows_along(model._encoder, np.ones(N), "x", {})
    assert rows.z[0] == DATA.z.quantile(0.5, "lower")


def test_the_limit_is_on_the_models_columns():
    rows = np.arange(3000)
    data = {"y": rows % 3, "id": rows, "a": (rows % 300).astype(str), "b": (rows // 10).astype(str)}
    data["name"] = np.char.add("n", rows.astype(str))
    wide = " * ".join(f"I(id % {j + 2})" for j in range(30))
    for terms in ("a * b", "a:b:C(id % 7)", "C(id)", "name", "a:bs(id, df=5)", wide):
        with pytest.raises(InputError, match=r"limit"):
            fit(f"y ~ {terms}", data)
    assert len(fit("y ~ name.str.len()", data).params) == 3


@quiet
def test_new_rows_with_gaps_keep_their_places():
    new = DATA[:4].assign(x=[0, np.nan, 1, 2], site=["a", "b", None, "c"], k=[1, 2, 3, None])
    new.index = list("pqrs")
    model = fit("y ~ bs(x, df=4) + site", DATA, random=["k"])
    adjusted = ost.covariates.fit(DATA.y, DATA.y + DATA.z, DATA[["x", "site"]])
    for method in (model.predict, model.score_samples, adjusted.at, adjusted.cutpoints_at):
        assert method(new).dropna().equals(method(new.loc[["p", "s"]]))
        assert list(method(new).index) == list("pqrs")
    for method in (
        model.predict_interval,
        lambda rows: adjusted.cutpoint_intervals(rows, n_resamples=99, rng=0),
    ):
        assert method(new).dropna().equals(method(new.loc[["p", "s"]]))
    assert list(model.predict(new, effects="conditional").dropna().index) == ["p"]
    with pytest.raises(MissingValueError):
        model.predict(new.loc[["q"]])
