import inspect

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, PolynomialFeatures

import ordinalstats as ost
from ordinalstats.errors import DegenerateDataWarning, InputError


def imputations(size, m=6):
    rng, y = np.random.default_rng(0), np.repeat([0, 1, 2], size)
    x, other = rng.normal(y, size=(2, len(y)))
    return y, other, [np.where(np.arange(len(y)) % 3, x, rng.normal(y)) for _ in range(m)]


def rubin(values, errors, complete=1e12):
    m = len(values)
    between = (1 + 1 / m) * np.var(values, ddof=1)
    total = np.mean(np.square(errors)) + between
    old, observed = (m - 1) * (total / between) ** 2, complete * (1 - between / total)
    observed *= (complete + 1) / (complete + 3)
    margin = stats.t.isf(0.025, old * observed / (old + observed)) * np.sqrt(total)
    return np.mean(values), np.sqrt(total), np.mean(values) - margin, np.mean(values) + margin


def test_large_samples_get_rubins_interval():
    y, other, filled = imputations(5000)
    parts = [ost.vus(y, x) for x in filled]
    expected = rubin([p.estimate for p in parts], [p.standard_error for p in parts])
    found = ost.pool(iter(parts)).to_frame().loc[0, ["estimate", "standard_error", "low", "high"]]
    assert list(found[:2]) == approx(expected[:2])
    assert list(found[2:]) == approx(expected[2:], abs=2e-4)
    parts = [ost.compare(y, {"a": x, "b": other}) for x in filled]
    expected = rubin(
        *np.array([p.pairs.loc[0, ["difference", "standard_error"]] for p in parts], float).T
    )
    found = ost.pool(parts).pairs.loc[0, ["difference", "standard_error", "low", "high"]]
    assert list(found[:2]) == approx(expected[:2])
    assert list(found[2:]) == approx(expected[2:], abs=5e-4)


def test_regressions_have_barnard_and_rubins_degrees_of_freedom():
    y, _, filled = imputations(30)
    fits = [ost.regression.fit("y ~ x", {"y": y, "x": x}) for x in filled]
    pooled = ost.pool(fits)
    expected = rubin([f.params["x"] for f in fits], [f.bse["x"] for f in fits], 87)
    assert [pooled.params["x"], pooled.bse["x"], *pooled.conf_int().loc["x"]] == approx(expected)
    assert pooled.odds_ratios().low["x"] == approx(np.exp(expected[2]))
    assert "6 imputations" in repr(pooled)


def test_limits_stay_in_range_and_agree_with_the_test():
    y, _, filled = imputations(12)
    for shift in (0, 3):
        tables = [
            ost.accuracy(y, x + shift * y, np.array([0.5, 1.5]) * (1 + shift)) for x in filled
        ]
        for parts in (
            [ost.vus(y, x + shift * y / 2) for x in filled],
            [table.estimate("sensitivity", boundary=1) for table in tables],
            [table.estimate("weighted_kappa") for table in tables],
        ):
            pooled = ost.pool(parts)
            interval = pooled.confidence_interval()
            assert 0 < interval.low < pooled.estimate <= interval.high <= 1
            assert pooled.pvalue_against(interval.low) == approx(0.05)


def test_nothing_missing_changes_next_to_nothing():
    y, _, (x, *_) = imputations(30)
    alone = ost.vus(y, x)
    pooled = ost.pool([alone] * 5)
    assert (pooled.estimate, pooled.standard_error) == (
        alone.estimate,
        approx(alone.standard_error),
    )
    assert pooled.confidence_interval().low == approx(alone.confidence_interval().low, abs=1e-3)
    with pytest.warns(DegenerateDataWarning, match="same cases"):
        assert ost.compare_independent({"a": pooled, "b": alone}).pvalue == 1


def test_refusals():
    y, other, (a, b, *_) = imputations(30)
    for results, message in [
        ([ost.vus(y, a)], "two or more"),
        ([ost.vus(y, a), ost.compare(y, {"a": a, "b": b})], "of one kind"),
        ([ost.vus(y, a), ost.vus(y, b).concordance()], "their measure"),
        ([ost.vus(y, a), ost.vus(y, b, cluster=np.arange(90) % 30)], "their design"),
        ([ost.vus(y, a), ost.vus(y[1:], b[1:])], "number of cases"),
        ([ost.compare(y, {name: a, "o": other}) for name in "ab"], "their markers"),
        ([ost.regression.fit("y ~ I(x.rank())", {"y": y, "x": x}) for x in (a, b)], "other rows"),
    ]:
        with pytest.raises(InputError, match=message):
            ost.pool(results)


def test_ratios_are_pooled_by_their_logarithms():
    tables = [
        ost.accuracy([0, 0, 1, 1], [0, 1, 0, 1], 0.5, counts=[100 - k, k, 40, 60])
        for k in range(3, 8)
    ]
    parts = [table.estimate("lr_positive") for table in tables]
    pooled, values = ost.pool(parts), np.array([part.estimate for part in parts])
    centre, error, low, _ = rubin(np.log(values), [p.standard_error for p in parts] / values)
    assert [pooled.estimate, pooled.standard_error] == approx(np.exp(centre) * np.array([1, error]))
    assert pooled.confidence_interval().low == approx(np.exp(low), rel=0.15)
    assert pooled.pvalue < 0.01


Y, OTHER, (A, B, *_) = imputations(60)
Z = np.random.default_rng(1).normal(size=len(Y))
HALF = np.arange(len(Y)) % 2


def sensitivity(x, thresholds=(0.5, 1.5), **options):
    return ost.accuracy(Y, x, thresholds, **options).estimate("sensitivity", boundary=1)


def ppv(x, prevalences):
    return ost.accuracy(Y, x, [0.5, 1.5], prevalences=prevalences).estimate("ppv", boundary=1)


def between_halves(x, thresholds):
    parts = {h: sensitivity(x, thresholds, sample_weight=h == HALF) for h in (0, 1)}
    return ost.compare_independent(parts)


def paired(x, **options):
    return ost.compare(Y, {"a": x, "b": OTHER}, **options)


def corrected(x, **options):
    return ost.verification.fit(np.where(np.arange(180) % 4, Y, None), x, **options)


def modelled(x, **options):
    return ost.covariates.fit(Y, x, {"z": Z}, **options)


# An analysis of a marker under a setting, and two settings.
ANALYSES = {
    "thresholds": (sensitivity, [0.5, 1.5], [0.6, 1.5]),
    "side": (lambda x, s: sensitivity(x.round(), [0, 1], on_threshold=s), "lower", "higher"),
    "prevalences": (ppv, [0.8, 0.1, 0.1], [0.4, 0.3, 0.3]),
    "boundary": (lambda x, s: ost.accuracy(Y, x, [0, 1]).estimate("npv", boundary=s), 1, 2),
    "floor": (lambda x, s: ost.vus(Y, x).partial_auc(0, 1, min_specificity=s), 0.5, 0.5000001),
    "variance": (lambda x, s: ost.vus(Y, x, variance=s), "placement", "unbiased"),
    "ddof": (lambda x, s: ost.trinormal.fit(Y, x, ddof=s).partial_vus(0.1), 0, 1),
    "equal variances": (lambda x, s: ost.trinormal.fit(Y, x, equal_variances=s), True, False),
    "power": (lambda x, s: ost.trinormal.fit(Y, x + 10, box_cox=s), True, [1]),
    "shift": (
        lambda x, s: ost.trinormal.compare(Y, {"a": x, "b": OTHER}, box_cox=[1], shift=s),
        10,
        20,
    ),
    "weights": (lambda x, s: paired(x, sample_weight=s), None, 1 + HALF),
    "clusters": (lambda x, s: paired(x, cluster=np.arange(180) % s), 20, 30),
    "screened marker": (lambda x, s: ost.screen(Y, {"a": x, "b": OTHER}).estimate(s), "a", "b"),
    "group": (lambda x, s: ost.subgroups(Y, x, HALF).estimates[s], 0, 1),
    "disjoint groups": (lambda x, s: ost.vus(Y, x, sample_weight=s == HALF), 0, 1),
    "compared estimates": (between_halves, [0.5, 1.5], [0.6, 1.5]),
    "assumption": (lambda x, s: corrected(x).assuming(s).auc(0, 1), 2, 4),
    "correction": (lambda x, s: corrected(x, method=s).auc(0, 1), "mean-score", "weighting"),
    "corrected accuracy": (
        lambda x, s: corrected(x).assuming(s).accuracy([0, 1]).estimate("ppv", boundary=1),
        2,
        4,
    ),
    "covariates": (lambda x, s: corrected(x, covariates=s), None, {"z": Z}),
    "terms": (lambda x, s: modelled(x, terms=s).adjusted, "z", "z + I(z**2)"),
    "model": (lambda x, s: modelled(x, method=s).test_change("z"), "normal", "residual"),
    "covariate value": (lambda x, s: modelled(x).estimate_at({"z": s}), 0.5, 0.5000001),
    "learner": (
        lambda x, s: ost.rankers.cross_validated_vus(ost.rankers.RankRLS(alpha=s), x[:, None], Y),
        1,
        2,
    ),
    "formula": (
        lambda x, s: ost.regression.fit(s, {"y": Y, "x": x, "z": OTHER}),
        "y ~ x",
        "y ~ x + z",
    ),
}


@pytest.mark.parametrize("name", ANALYSES)
def test_one_analysis_is_pooled_and_two_are_not(name):
    analyse, first, second = ANALYSES[name]
    assert ost.pool([analyse(A, first), analyse(B, first)]).notes.codes[0] == "pooled"
    with pytest.raises(InputError, match=r"differ in their|no case in common"):
        ost.pool([analyse(A, first), analyse(B, second)])


def test_whatever_leads_to_a_result_that_can_be_pooled_records_its_call():
    modules = [ost, ost.trinormal, ost.verification, ost.covariates, ost.regression, ost.rankers]
    public = [getattr(module, name) for module in modules for name in module.__all__]
    members = [x for kind in public if inspect.isclass(kind) for x in vars(kind).values()]
    functions = filter(inspect.isfunction, (getattr(x, "func", x) for x in public + members))
    kinds = ost.Estimate, ost.Comparison, ost.regression.RegressionFit, ost.Accuracy, ost.Validation
    kinds += ost.Cutpoints, ost.Screen, ost.Subgroups, ost.covariates.CovariateFit
    names = {x.__name__: x for x in public if inspect.isclass(x)}
    for function in functions:
        made = function.__annotations__.get("return")
        made = names.get(made) if isinstance(made, str) else made
        if inspect.isclass(made) and issubclass(made, kinds) and function.__name__[0] != "_":
            assert hasattr(function, "__wrapped__"), function.__qualname__


def test_spelling_and_seeds_make_no_other_analysis():
    parts = [sensitivity(A, [0, 1]), sensitivity(B, np.array([0.0, 1.0]), order=[0, 1, 2])]
    assert ost.pool(parts).estimate == approx(np.mean([part.estimate for part in parts]))
    parts = [paired(x, method="bootstrap", n_resamples=99, rng=i) for i, x in enumerate((A, B))]
    assert ost.pool(parts).notes.codes[0] == "pooled"


def test_thresholds_that_each_imputation_chose_are_refused():
    tables = [ost.cutpoints(Y, x).accuracy(n_resamples=99, rng=0) for x in (A, B)]
    with pytest.raises(InputError, match="their thresholds"):
        ost.pool([table.estimate("sensitivity", boundary=1) for table in tables])


@pytest.mark.parametrize("design", [{}, {"cluster": np.arange(180) % 90}])
def test_a_subgroup_may_depend_on_the_imputation(design):
    inside = [(OTHER - Y > -0.5) | (np.arange(180) % step == 0) for step in (4, 11)]
    assert inside[0].sum() != inside[1].sum()
    expected = np.mean([ost.vus_score(Y[rows], A[rows]) for rows in inside])
    for parts in (
        [ost.vus(Y, A, sample_weight=rows, **design) for rows in inside],
        [ost.subgroups(Y, A, rows, **design).estimates[True] for rows in inside],
    ):
        assert ost.pool(parts).estimate == approx(expected)
    with pytest.raises(InputError, match="sample_weight of 0"):
        ost.pool([ost.vus(Y[rows], A[rows]) for rows in inside])


def test_stated_prevalences_are_not_printed_as_sampling_weights():
    parts = [ppv(x, [0.8, 0.1, 0.1]) for x in (A, B)]
    assert "sampling weights" not in repr(parts[0]) + repr(ost.pool(parts))
    parts = [sensitivity(x, sample_weight=1 + HALF) for x in (A, B)]
    assert "sampling weights" in repr(ost.pool(parts))


def test_the_clusters_of_a_predictive_value_may_depend_on_the_imputation():
    tables = [ost.accuracy(Y, x, [0.5, 1.5], cluster=np.arange(180) // 2) for x in (A, B)]
    assert "clusters        90" in repr(ost.pool([t.estimate("ppv", boundary=2) for t in tables]))


def with_gaps(x, rows, **options):
    return ost.vus(Y, np.where(rows, np.nan, x), nan_policy="omit", **options)


def test_results_must_have_dropped_the_same_cases():
    row = np.arange(180)
    for parts in (
        [with_gaps(A, row < 20), ost.vus(Y, A), ost.vus(Y, B)],
        [with_gaps(A, row < 20), with_gaps(OTHER, row > 170)],
        [with_gaps(A, row < 20, sample_weight=row > 5), ost.vus(Y, A, sample_weight=row > 9)],
    ):
        with pytest.raises(InputError, match="number of dropped cases"):
            ost.pool(parts)
    with pytest.raises(InputError, match="their design"):
        ost.pool([with_gaps(A, row == 0, cluster=row % n) for n in (30, 90)])
    parts = [with_gaps(A, row < 20, sample_weight=row >= first) for first in (6, 10)]
    assert ost.pool(parts).n_dropped == 12


def test_each_imputation_may_have_its_own_order_of_rows():
    x = np.where(np.arange(180) < 9, np.nan, A)
    parts = [ost.vus(Y[::step], x[::step], nan_policy="omit") for step in (1, -1)]
    assert ost.pool(parts).estimate == approx(parts[0].estimate)


def test_every_two_subgroups_must_share_a_case():
    with pytest.raises(InputError, match="no case in common"):
        ost.pool([ost.vus(Y, A, sample_weight=w) for w in (HALF >= 0, HALF == 0, HALF == 1)])


def validated(learner, **options):
    return ost.rankers.cross_validated_vus(learner, A[:, None], Y, rng=0, **options)


@pytest.mark.parametrize("weight", ["counts", "sample_weight"])
@pytest.mark.parametrize("groups", [None, np.arange(180) // 2])
def test_a_learner_may_be_validated_in_an_imputed_subgroup(weight, groups):
    inside = [np.arange(180) >= first for first in (20, 31)]
    parts = [validated(Ridge(), groups=groups, **{weight: rows}) for rows in inside]
    assert [sum(part.class_counts.values()) for part in parts] == [160, 149]
    assert ("sampling weights" in repr(ost.pool(parts))) == (weight == "sample_weight")
    assert ost.pool(parts).estimate == approx(np.mean([part.estimate for part in parts]))


def test_learners_and_splitters_are_told_apart_by_all_but_their_seeds():
    def learner(degree, seed):
        padding = [FunctionTransformer(np.tanh, validate=True, check_inverse=False)] * 8
        steps = SimpleImputer(), *padding, PolynomialFeatures(degree), *padding
        return make_pipeline(*steps, Ridge(random_state=seed))

    parts = [validated(learner(1, k), cv=KFold(3, shuffle=True, random_state=k)) for k in (0, 1)]
    assert ost.pool(parts).notes.codes[0] == "pooled"
    with pytest.raises(InputError, match="their estimator="):
        ost.pool([validated(learner(degree, 0), cv=2, n_repeats=1) for degree in (1, 2)])
    for folds in (int, StratifiedKFold, lambda n: list(StratifiedKFold(n).split(A, Y))):
        with pytest.raises(InputError, match="their cv="):
            ost.pool([validated(Ridge(), cv=folds(n)) for n in (2, 10)])
