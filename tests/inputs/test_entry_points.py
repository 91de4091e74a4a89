"""The rules on rows of weight 0 and on unlabelled rows hold at every entry point."""

import inspect

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import softmax

import ordinalstats as ost
from ordinalstats import transfer
from ordinalstats.errors import (
    ClassOrderError,
    DegenerateDataWarning,
    InputError,
    MissingValueError,
)

N = 360
ROW = np.arange(N)
Y = ROW % 3
X, AGE = np.random.default_rng(0).normal([Y, 0 * Y])
REGION, VILLAGE = ROW // 90, ROW // 9
INSIDE = VILLAGE % 5 < 3
QUICK = {"n_resamples": 99, "rng": 0}
CUTS = [0.5, 1.5]


def like(x, values):
    """Return another column, with the junk that x has outside the subpopulation."""
    return values if x.dtype != object else np.where(INSIDE, values.astype(object), x)


def two(y):
    return np.where(y == 2, 1, y)


def probabilities(x):
    p = softmax(np.outer(X, [0, 1, 2]) - [0, 0.5, 2], axis=1)
    return {k: like(x, p[:, k]) for k in range(3)}


RESULTS = {
    ost.vus: lambda y, x: (y, x),
    ost.roc_surface: lambda y, x: (y, x),
    ost.compare: lambda y, x: (y, {"a": x, "b": like(x, X + AGE)}),
    ost.accuracy: lambda y, x: (y, x, CUTS),
    ost.cutpoints: lambda y, x: (y, x),
    ost.screen: lambda y, x: (y, {"a": x, "b": like(x, X + AGE)}),
    ost.subgroups: lambda y, x: (y, x, like(x, ROW % 2)),
    ost.validate: lambda y, x: (y, probabilities(x)),
    ost.mlr_test: lambda y, x: (y, x),
    ost.confidence_region: lambda y, x: (y, x),
    ost.curve_bands: lambda y, x: (y, x),
    ost.operating_region: lambda y, x: (y, x, CUTS),
    ost.trinormal.fit: lambda y, x: (y, x),
    ost.trinormal.compare: lambda y, x: (y, {"a": x, "b": X + AGE}),
    ost.trinormal.compare_surfaces: lambda y, x: (y, {"a": x, "b": X + AGE}),
    ost.covariates.fit: lambda y, x: (y, x, {"age": like(x, AGE)}),
    ost.regression.fit: lambda y, x: ("y ~ x", {"y": y, "x": x}),
    transfer.optimal_threshold: lambda y, x: (two(y), x),
    transfer.calibrate: lambda y, x: (two(y), x),
    transfer.calibrate_ordinal: lambda y, x: (y, x),
    transfer.cost_curve: lambda y, x: (two(y), x),
}
OTHERS = {
    ost.vus_score: lambda y, x: (y, x),
    ost.concordance_score: lambda y, x: (y, x),
    ost.mean_pairwise_auc_score: lambda y, x: (y, x),
    ost.kendall_agreement: lambda y, x: (y, x),
    ost.verification.fit: lambda y, x: (np.where(INSIDE & (ROW % 7 == 0), None, y), x),
}
DERIVED = {
    ost.vus: lambda found: found.auc(0, 2),
    ost.roc_surface: lambda found: found.subset([0, 1]),
    ost.screen: lambda found: found.estimate("a"),
    ost.cutpoints: lambda found: found.bootstrap(**QUICK),
    ost.subgroups: lambda found: found.comparison,
    ost.validate: lambda found: found.compare(found),
    ost.covariates.fit: lambda found: found.unadjusted,
    ost.trinormal.fit: lambda found: found.cutpoints(),
}


def takes(function, name):
    return name in inspect.signature(function).parameters


def run(function, y, x, **options):
    options = {k: v for k, v in (options | QUICK).items() if takes(function, k)}
    return function(*(RESULTS | OTHERS)[function](y, x), **options)


def name_of(function):
    return f"{function.__module__.split('.')[1]}.{function.__name__}"


@pytest.mark.filterwarnings("ignore::ordinalstats.errors.OrdinalStatsWarning")
@pytest.mark.parametrize("function", RESULTS, ids=name_of)
def test_every_entry_point_says_once_that_cases_were_unverified(function):
    found = run(function, np.where(ROW % 5 == 0, np.nan, Y), X, nan_policy="omit")
    for result in (found, DERIVED.get(function, lambda same: same)(found)):
        assert result.notes.codes.count("many_unverified") == 1
        assert "72 of 360 cases have no class" in repr(result)


def test_a_correction_does_not_say_that_it_dropped_the_unverified():
    y, x = np.where(ROW % 2, np.nan, Y), np.where(ROW % 4 == 1, np.nan, X)
    with pytest.warns(DegenerateDataWarning, match="90 of 180 unverified"):
        found = ost.verification.fit(y, x, nan_policy="omit")
    assert "many_unverified" not in found.notes.codes


@pytest.mark.filterwarnings("ignore::ordinalstats.errors.OrdinalStatsWarning")
@pytest.mark.parametrize("junk", [-1, None, "not asked"])
@pytest.mark.parametrize(
    ("function", "weight"),
    [(f, w) for f in RESULTS | OTHERS for w in ("counts", "sample_weight") if takes(f, w)],
    ids=lambda x: x if isinstance(x, str) else name_of(x),
)
def test_rows_of_weight_0_may_hold_anything(function, weight, junk):
    design = {weight: INSIDE * (1 + ROW % 2), "cluster": VILLAGE, "strata": REGION}
    y, x = (np.where(INSIDE, column.astype(object), junk) for column in (Y, X))
    found, expected = (repr(run(function, *data, **design)) for data in ((y, x), (Y, X)))
    assert [line for line in found.split("\n") if "weight 0 alone" not in line] == expected.split(
        "\n"
    )


def test_clusters_of_weight_0_stay_in_their_strata():
    y = two(Y)
    low, high = INSIDE & (y == 0), INSIDE & (y == 1)
    wins, influence = X[high][:, None] > X[low], np.zeros(N)
    influence[high] = (wins.mean(axis=1) - wins.mean()) / high.sum()
    influence[low] = (wins.mean(axis=0) - wins.mean()) / low.sum()
    totals = np.bincount(VILLAGE, influence).reshape(4, 10)
    design = {"sample_weight": INSIDE, "strata": REGION, "cluster": VILLAGE}
    found = ost.vus(np.where(INSIDE, y, -1), X, **design)
    assert found.standard_error**2 == approx(10 * totals.var(axis=1, ddof=1).sum())
    assert (found.order, found.n_dropped) == ((0, 1), 0)
    assert found.notes.codes == ("labels_without_weight",)


def test_gaps_count_among_the_rows_of_positive_weight_alone():
    x = np.where(INSIDE & (ROW > 0), X, np.nan)
    with pytest.raises(MissingValueError, match="1 of 216 rows"):
        ost.vus(Y, x, sample_weight=INSIDE)
    assert ost.vus(Y, x, sample_weight=INSIDE, nan_policy="omit").n_dropped == 1
    gappy = {"cluster": np.where(INSIDE, VILLAGE, None), "sample_weight": np.where(INSIDE, 1, None)}
    assert ost.vus(Y, X, counts=INSIDE, **gappy).estimate == approx(
        ost.vus_score(Y[INSIDE], X[INSIDE])
    )
    with pytest.raises(InputError, match="every row has a weight of 0"):
        ost.vus(Y, X, sample_weight=0 * X)


def test_the_advice_on_an_emptied_class_keeps_the_design():
    design = {"strata": REGION, "cluster": VILLAGE}
    y = np.where(INSIDE, two(Y), 2)
    expected = ost.vus(y, X, **design).auc(0, 1).standard_error
    x = np.where(INSIDE, X, np.nan)
    with pytest.raises(ClassOrderError, match="give those rows a sampling weight of 0"):
        ost.vus(y, x, nan_policy="omit", **design)
    assert ost.vus(y, x, sample_weight=INSIDE, **design).standard_error == approx(expected)
    declared = pd.Categorical(y, ordered=True)
    with pytest.raises(ClassOrderError, match="leave them out of the order"):
        ost.vus(declared, x, sample_weight=INSIDE, **design)
    found = ost.vus(declared, x, sample_weight=INSIDE, order=[0, 1], **design)
    assert found.standard_error == approx(expected)


@pytest.mark.parametrize("nan_policy", ["raise", "omit"])
@pytest.mark.parametrize("name", ["strata", "cluster"])
def test_a_row_of_weight_0_needs_its_stratum_and_cluster(name, nan_policy):
    design = {"strata": REGION, "cluster": VILLAGE}
    design[name] = np.where(INSIDE, design[name], np.nan)
    with pytest.raises(MissingValueError, match=f"{name} is missing on 144 row.*fill in"):
        ost.vus(Y, X, sample_weight=INSIDE, nan_policy=nan_policy, **design)
    assert ost.vus(Y, X, counts=INSIDE, **design).n_dropped == 0


def test_each_subgroup_says_that_cases_were_unverified():
    found = ost.subgroups(np.where(ROW % 5 == 0, np.nan, Y), X, ROW // 180, nan_policy="omit")
    assert [each.notes.codes.count("many_unverified") for each in found.estimates.values()] == [
        1,
        1,
    ]


@pytest.mark.parametrize("score", [ost.vus_score, ost.concordance_score])
def test_a_float_warns_of_a_class_that_lost_its_weight(score):
    expected = approx(score(Y[Y < 2], X[Y < 2]))
    with pytest.warns(DegenerateDataWarning, match=r"\[2\] occurs on rows of weight 0"):
        assert score(Y, X, sample_weight=Y < 2) == expected
    assert score(Y, X, sample_weight=Y < 2, order=[0, 1]) == expected
    for skip_code in (-1, 9):
        assert score(np.where(Y < 2, Y, skip_code), X, sample_weight=Y < 2) == expected
