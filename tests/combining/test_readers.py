import json
import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import ordinalstats as ost
from ordinalstats.errors import DegenerateDataError, DegenerateDataWarning, InputError

ROLES = {"reader": "reader", "case": "case", "test": "test"}


def readings(n_tests=2, n_readers=4, n_cases=45, n_classes=3):
    rng = np.random.default_rng(0)
    test, reader, case = np.indices((n_tests, n_readers, n_cases)).reshape(3, -1)
    skill = rng.normal(1.3, 0.4, (n_tests, n_readers))[test, reader]
    noise = rng.normal(size=n_cases)[case] + rng.normal(size=(n_tests, n_cases))[test, case] / 2
    rating = rng.normal(skill * (case % n_classes) + noise, 0.7).round()
    columns = {"test": test, "reader": reader, "case": case, "y": case % n_classes}
    return pd.DataFrame({**columns, "rating": rating, "n": 1 + case % 4, "site": case // 3})


def study(table, **options):
    return ost.reader_study("y", "rating", data=table, **ROLES | options)


def figures(found):
    errors = [each.standard_error for each in found.estimates.values()]
    return [*errors, *found.comparison.pairs.iloc[:, 2:].to_numpy().ravel()]


def covariance_over_cases(table):
    wide = table.pivot(index=["case", "y"], columns=["test", "reader"], values="rating")
    markers = {f"{key}": wide[key].to_numpy() for key in wide}
    found = ost.compare(wide.index.get_level_values("y"), markers, method="standard")
    return found.estimates.to_numpy(), found.covariance.to_numpy()


TABLE = readings()


@pytest.mark.filterwarnings("ignore:The analysis of variance gives all pairs")
@pytest.mark.parametrize("number", range(6))
def test_the_records_of_mrmcaov(shared, number):
    record = json.loads((shared / "data/studies/beyond.json").read_text(encoding="utf-8"))[number]
    found = ost.reader_study(
        "truth",
        "rating",
        data=pd.read_csv(shared / "data" / record["file"]),
        reader="reader",
        case=record["case"],
        test="treatment",
        fixed_readers=record["readers"] == "fixed",
        measure="vus"
        if record["measure"] == "auc"
        else lambda result: result.accuracy(2.5).estimate("sensitivity"),
    )
    close = 1e-10 if record["covariance"] == "DeLong" else 0.02
    means, wanted = found.estimates.values(), pd.DataFrame(record["differences"])
    assert [each.estimate for each in means] == approx(record["means"], 1e-12)
    assert [each.standard_error for each in means] == approx(record["standard_errors"], close)
    assert found.comparison.pvalue == approx(record["pvalue"], close)
    pairs = found.comparison.pairs
    assert pairs.standard_error.tolist() == approx(wanted.standard_error.tolist(), close)
    assert (pairs.high - pairs.low).tolist() == approx((wanted.high - wanted.low).tolist(), close)
    assert pairs.df.tolist() == approx(wanted.df.astype(float).fillna(np.inf).tolist(), 2 * close)


@pytest.mark.parametrize("t", [2, 3])
def test_a_crossed_study_is_the_textbook_analysis_of_variance(t):
    table, r = readings(t), 4
    found, (values, covariance) = study(table), covariance_over_cases(table)
    values, (test, reader) = values.reshape(t, r), np.indices((t, r)).reshape(2, -1)
    same_test, same_reader = test[:, None] == test, reader[:, None] == reader
    error, c1 = covariance.diagonal().mean(), covariance[same_reader & ~same_test].mean()
    c2, c3 = (covariance[~same_reader & x].mean() for x in (same_test, ~same_test))
    residuals = values - values.mean(0) - values.mean(1)[:, None] + values.mean()
    interaction = (residuals**2).sum() / (t - 1) / (r - 1)
    denominator = interaction + r * max(c2 - c3, 0)
    degrees = (t - 1) * (r - 1) * (denominator / interaction) ** 2
    ratio = r * values.mean(1).var(ddof=1) / denominator
    assert found.comparison.pvalue == approx(stats.f.sf(ratio, t - 1, degrees))
    gap = found.comparison.difference(0, 1)
    assert gap.standard_error**2 == approx(2 * denominator / r)
    assert gap.pvalue_against(0, method="standard") == approx(found.comparison.pairs.pvalue[0])
    of_readers = values.mean(0).var(ddof=1) - interaction / t - c1 + c3
    components = [of_readers, interaction - error + c1 + c2 - c3, error, c1, c2, c3]
    assert found.variance_components.tolist() == approx(components)


def test_a_stand_alone_model_is_compared_with_each_reader():
    table = TABLE[(TABLE.test == 0) | (TABLE.reader == 0)]
    table = table.assign(reader=table.reader + 9 * table.test)
    found, (values, covariance) = study(table), covariance_over_cases(table)
    contrasts = np.column_stack([np.eye(4), -np.ones(4)])
    shared = (contrasts @ covariance @ contrasts.T)[np.triu_indices(4, 1)].mean()
    between = (contrasts @ values).var(ddof=1) / 4
    pair = found.comparison.pairs.iloc[0]
    assert pair.standard_error**2 == approx(between + shared)
    assert pair.df == approx(3 * (1 + shared / between) ** 2)
    assert found.estimates[1].standard_error == approx(found.results[9, 1].standard_error)
    assert found.notes.codes == ("stand_alone",)
    copies = pd.concat([table[table.test == 1].assign(reader=j) for j in range(4)])
    assert figures(study(pd.concat([table[table.test == 0], copies]))) == approx(figures(found))


def test_readers_and_cases_of_their_own_give_students_test():
    own = TABLE.reader + 4 * TABLE.test
    found = study(TABLE.assign(reader=own, case=TABLE.case + 100 * own))
    values = found.to_frame().estimate.to_numpy().reshape(2, 4)
    assert found.comparison.pvalue == approx(stats.ttest_ind(*values).pvalue)


def test_fixed_readers_of_their_own_cases_are_independent():
    found = study(TABLE.assign(case=TABLE.case + 100 * TABLE.reader), fixed_readers=True)
    errors = found.to_frame().xs(0, level="test").standard_error
    assert found.estimates[0].standard_error == approx(np.linalg.norm(errors) / 4)


def test_counts_repeat_the_cases_and_the_order_of_rows_is_nothing():
    copies = TABLE.loc[TABLE.index.repeat(TABLE.n)]
    copies = copies.assign(case=copies.case + 100 * copies.groupby(level=0).cumcount())
    assert figures(study(TABLE, counts="n")) == approx(figures(study(copies.sample(frac=1))))


@pytest.mark.parametrize(
    "design",
    [
        {"sample_weight": "n"},
        {"cluster": "site"},
        {"strata": "half"},
        {"strata": "half", "sample_weight": "part"},
        {"strata": "half", "cluster": "site", "sample_weight": "n"},
    ],
    ids=str,
)
def test_a_design_belongs_to_the_cases(design):
    table = TABLE.assign(half=TABLE.site % 2, part=1.0 * (TABLE.case % 7 > 0))
    table = table.sample(frac=1, random_state=0)
    found = study(table, **design).results[1, 0]
    alone = ost.vus("y", "rating", data=table.query("reader == 1 and test == 0"), **design)
    assert found.to_frame().iloc[0, 1:].tolist() == approx(alone.to_frame().iloc[0, 1:].tolist())


def test_copies_of_a_case_in_one_cluster_add_nothing():
    twice = pd.concat([TABLE, TABLE.assign(case=TABLE.case + 100)], ignore_index=True)
    found, once = study(twice.assign(site=twice.case % 100), cluster="site"), study(TABLE)
    assert figures(found)[:4] == approx(figures(once)[:4])
    assert found.comparison.pairs.df[0] < once.comparison.pairs.df[0]


def test_any_measure_and_the_average_curve():
    found = study(TABLE, measure=lambda result: result.boundary_auc(2))
    merged = study(TABLE.assign(y=TABLE.y == 2))
    assert figures(found) == approx(figures(merged))
    curve = found.average_curve(1, boundary=2)
    area = np.trapezoid(curve.true_positive_rate, curve.false_positive_rate)
    assert area == approx(merged.estimates[1].estimate)
    assert found.notes.codes == ("sample_shares",)
    graded = study(
        TABLE.assign(rating=TABLE.rating.clip(0, 2)),
        measure=lambda result: result.accuracy().estimate("weighted_kappa"),
    )
    mean = pickle.loads(pickle.dumps(graded)).estimates[0]
    assert mean.estimate == approx(graded.to_frame().estimate[::2].mean())
    assert -1 < mean.confidence_interval().low < mean.estimate


def test_each_test_has_its_own_direction_and_missing_readings_are_counted():
    turned = TABLE.assign(rating=TABLE.rating * (1 - 2 * TABLE.test))
    assert figures(study(turned, direction={1: "decreasing"})) == approx(figures(study(TABLE)))
    gappy = TABLE.assign(rating=TABLE.rating.mask(TABLE.index % 17 == 0))
    found = study(gappy, nan_policy="omit")
    assert figures(found) == approx(figures(study(gappy.dropna())))
    assert (found.n_dropped, sum(found.class_counts.values())) == (22, 45)
    assert "readings dropped" in str(found)


def test_pairs_of_unequal_variance_get_their_own_intervals_in_a_warning():
    table = readings(3)
    table = table.assign(case=table.case + 100 * (table.test == 0))
    with pytest.warns(DegenerateDataWarning, match="one standard error") as caught:
        study(table)
    for a, b in combinations(range(3), 2):
        pair = study(table[table.test.isin([a, b])]).comparison.pairs.iloc[0]
        assert f"{a} - {b}: {pair.low:.4f} to {pair.high:.4f}" in str(caught[0].message)


@pytest.mark.parametrize(
    ("table", "error", "message"),
    [
        (TABLE[TABLE.reader == 0], DegenerateDataError, "one reader only"),
        (pd.concat([TABLE, TABLE[:1]]), InputError, "Reader 0 under the test 0 has several rows"),
        (TABLE.assign(y=TABLE.y.mask(TABLE.index == 0, 1)), InputError, r"their class: \[0\]"),
        (TABLE.query("reader != 2 or y != 1"), DegenerateDataError, "no case of class 1"),
        (TABLE.assign(n=TABLE.reader + 1), InputError, "differ in their counts"),
    ],
)
def test_refusals(table, error, message):
    with pytest.raises(error, match=message):
        study(table, counts="n")


def test_one_test_or_one_fixed_reader():
    found = study(TABLE[TABLE.test == 0], test=None)
    assert found.estimates["all"].standard_error == approx(study(TABLE).estimates[0].standard_error)
    with pytest.raises(InputError, match="one test only"):
        found.comparison  # noqa: B018
    with pytest.raises(InputError, match="name the test too"):
        study(TABLE, test=None)
    alone = study(TABLE[TABLE.reader == 0], fixed_readers=True)
    both = {test: alone.results[0, test] for test in (0, 1)}
    assert alone.comparison.pvalue == approx(ost.compare_paired(both, method="standard").pvalue)


@pytest.mark.parametrize("is_fixed", [False, True])
def test_a_plan_predicts_its_own_pilot(is_fixed):
    pilot = study(readings(n_readers=6, n_cases=150), fixed_readers=is_fixed)
    plan, pair = ost.planning.from_readers(pilot, 6), pilot.comparison.pairs.iloc[0]
    assert (plan.value, plan.standard_error(50)) == approx((pair.difference, pair.standard_error))
    mean = ost.planning.from_readers(pilot, 6, tests=[1])
    assert mean.standard_error(50) == approx(pilot.estimates[1].standard_error)
    if not is_fixed:
        with pytest.raises(InputError, match="plan for more of them"):
            ost.planning.from_readers(pilot, 3, value=0.01).size_for_power()
    with pytest.raises(InputError, match="different cases"):
        ost.planning.from_readers(study(TABLE.assign(case=TABLE.case + 100 * TABLE.reader)), 5)


def test_the_power_from_van_dykes_study_is_that_published_for_rjafroc(shared):
    table = pd.read_csv(shared / "data/studies/VanDyke.csv")
    pilot = ost.reader_study("truth", "rating", data=table, **ROLES | {"test": "treatment"})
    sizes = np.array([69, 45]) * 112 / 114
    assert ost.planning.from_readers(pilot, 6).power(sizes) == approx(0.556, abs=0.005)


def test_a_pilot_with_unequal_panels_is_refused():
    fewer = TABLE[(TABLE.test == 0) | (TABLE.reader < 2)]
    for table in (fewer, fewer.assign(reader=fewer.reader + 10 * fewer.test)):
        with pytest.raises(InputError, match="4 and 2 readers"):
            ost.planning.from_readers(study(table), 10)


def test_a_measure_may_not_choose_thresholds():
    def undecided(result):
        return result.grey_zone(boundary=2, n_resamples=19, rng=0).estimate("undecided")

    with pytest.raises(InputError, match="must not choose thresholds"):
        study(TABLE, measure=undecided)


def test_one_studys_means_are_not_taken_as_independent():
    with pytest.warns(DegenerateDataWarning, match="same cases"):
        ost.compare_independent(study(TABLE).estimates)


def test_a_reader_with_nothing_left_is_named():
    table = TABLE.assign(rating=TABLE.rating.where(TABLE.reader != 2))
    assert "Nothing is left of the reader [2]" in str(study(table, nan_policy="omit"))
