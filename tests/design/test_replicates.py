"""Replicate weights, against R's survey package and against the designs that they come from."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import ordinalstats as ost
from ordinalstats.errors import DegenerateDataWarning, InputError

FOLDER = Path(__file__).parent / "survey"
DATA = pd.read_csv(FOLDER / "simulated.csv")
DATA["z"] = DATA.x + DATA.old
IN_R = json.loads((FOLDER / "replicates.json").read_text(encoding="utf-8"))
CELL = DATA.groupby(["stratum", "psu", "old"], sort=False).ngroup().to_numpy()
UNIT = DATA.groupby(["stratum", "psu"]).ngroup().to_numpy()
BY_DESIGN = {"sample_weight": DATA.weight, "strata": DATA.stratum, "cluster": UNIT}
CHANCES = special.softmax(-((DATA.x.to_numpy()[:, None] - [0, 1, 2]) ** 2) / 2, axis=1)
VERIFIED = DATA.y.where(np.arange(len(DATA)) % 4 > 0)


def parts(kind):
    own = IN_R[kind]
    weights = DATA.weight.to_numpy() * np.array(own["weights"])[CELL]
    return weights, weights[:, None] * np.array(own["factors"])[CELL], np.array(own["scale"])


def survey(kind="JKn", inside=1, times=1, **options):
    weights, replicates, scale = parts(kind)
    return ost.ReplicateWeights(weights * inside, replicates, scale=times * scale, **options)


def pair(result):
    return [result.estimate, result.standard_error]


def test_the_record_of_calibrated_schools(shared):
    records = json.loads((shared / "data/studies/beyond.json").read_text(encoding="utf-8"))
    (record,) = [each for each in records if each["kind"] == "replicate weights"]
    schools, names = pd.read_csv(shared / "data" / record["file"]), range(1, 16)
    weights = ost.ReplicateWeights("pw", [f"rep{r}" for r in names], scale=record["scale"])
    found = ost.vus("awards", "api00", data=schools, order=record["order"], sample_weight=weights)
    assert pair(found) == pytest.approx([record["auc"], record["standard_error"]], rel=1e-10)


@pytest.mark.filterwarnings("ignore:.*With this scale")
@pytest.mark.parametrize("kind", IN_R)
def test_estimates_match_r(kind):
    given, expected = {"sample_weight": survey(kind)}, IN_R[kind]
    whole = ost.vus(DATA.y, DATA.x, **given)
    groups = ost.subgroups(DATA.y, DATA.x, DATA.old, **given)
    table = ost.accuracy(DATA.y, DATA.x, [0.95, 1.95], **given)
    exact = {
        "vus": whole,
        "concordance": whole.concordance(),
        "vus_of_old": groups.estimates[1],
        "difference": ost.compare(DATA.y, DATA[["x", "z"]], **given).difference("x", "z"),
        "sensitivity": table.estimate("sensitivity", boundary=1),
        "ppv": table.estimate("ppv", boundary=2),
    }
    for name, result in exact.items():
        assert pair(result) == pytest.approx(expected[name], rel=1e-7), name
    assert pair(groups.pooled) == pytest.approx(expected["within_groups"], rel=0.02)
    model = ost.regression.fit("y ~ x", DATA, **given)
    assert [model.params["x"], model.bse["x"]] == pytest.approx(expected["slope"], rel=0.03)


@pytest.mark.parametrize(("kind", "stated"), [("JK1", None), ("BRR", None), ("bootstrap", 9)])
def test_the_standard_interval_is_the_design_based_t(kind, stated):
    found = ost.vus(DATA.y, DATA.x, sample_weight=survey(kind, degrees_of_freedom=stated))
    value, error = IN_R[kind]["vus"]
    degrees = stated or IN_R[kind]["degrees_of_freedom"]
    margin = stats.t.ppf(0.975, degrees) * error / value / (1 - value)
    limits = found.confidence_interval(method="standard")
    expected = special.expit(special.logit(value) + np.array([-margin, margin]))
    assert [limits.low, limits.high] == pytest.approx(expected)
    assert found._fit.uncertainty.degrees_of_freedom <= degrees


def test_the_default_sees_through_a_rank_that_calibration_raises():
    fit = ost.vus(DATA.y, DATA.x, sample_weight=survey("calibrated"))._fit
    assert fit.design.design_degrees == IN_R["calibrated"]["degrees_of_freedom"] > 12
    assert 8 < fit.uncertainty.degrees_of_freedom < 12  # Twelve uneven strata of two units.


def fitted(**design):
    return ost.covariates.fit(DATA.y, DATA.x, DATA[["old"]], **design)


QUESTIONS = {
    "partial VUS": lambda **d: ost.vus(DATA.y, DATA.x, **d).partial_vus(0.3, 0.3),
    "AUC": lambda **d: ost.vus(DATA.y, DATA.x, **d).auc(0, 2),
    "kappa": lambda **d: ost.accuracy(DATA.y, DATA.x, [0.95, 1.95], **d).estimate("weighted_kappa"),
    "at prevalences": lambda **d: ost.accuracy(
        DATA.y, DATA.x, [0.95, 1.95], prevalences=[0.7, 0.2, 0.1], **d
    ).estimate("ppv", boundary=1),
    "subgroups": lambda **d: ost.subgroups(DATA.y, DATA.x, DATA.old, **d).comparison.difference(
        0, 1
    ),
    "validate": lambda **d: ost.validate(DATA.y, CHANCES, **d).estimate("log_loss"),
    "calibration": lambda **d: ost.validate(DATA.y, CHANCES, **d).estimate("slope", boundary=1),
    "trinormal": lambda **d: ost.trinormal.fit(DATA.y, DATA.x, **d),
    "trinormal pair": lambda **d: ost.trinormal.compare(DATA.y, DATA[["x", "z"]], **d).difference(
        "x", "z"
    ),
    "verification": lambda **d: ost.verification.fit(VERIFIED, DATA.x, **d),
    "covariates": lambda **d: fitted(**d).adjusted,
    "at covariates": lambda **d: fitted(**d).estimate_at({"old": 1}),
    "two sources": lambda **d: ost.compare_paired(
        {"a": ost.vus(DATA.y, DATA.x, **d), "b": ost.trinormal.fit(DATA.y, DATA.z, **d)}
    ).difference("a", "b"),
    "pool": lambda **d: ost.pool([ost.vus(DATA.y, DATA.x, **d)] * 3),
}


@pytest.mark.filterwarnings("ignore::ordinalstats.errors.OrdinalStatsWarning")
@pytest.mark.parametrize("name", QUESTIONS)
def test_every_question_follows_the_replicates(name):
    found, wider = (QUESTIONS[name](sample_weight=survey(times=times)) for times in (1, 4))
    by_design = QUESTIONS[name](**BY_DESIGN)
    assert found.estimate == pytest.approx(by_design.estimate)
    assert found.standard_error == pytest.approx(by_design.standard_error, rel=0.06)
    assert wider.standard_error == pytest.approx(2 * found.standard_error)
    own, other, wide = (x.confidence_interval() for x in (found, by_design, wider))
    assert own.high - own.low == pytest.approx(other.high - other.low, rel=0.3)
    assert wide.high - wide.low > 1.3 * (own.high - own.low)


def test_a_screen_agrees_with_each_marker_alone():
    markers = pd.DataFrame({"all": DATA.x, "gaps": DATA.x.where(DATA.old == 1), "z": DATA.z})
    given = {"nan_policy": "omit", "sample_weight": survey("calibrated")}
    found, columns = (
        ost.screen(DATA.y, markers, **given).to_frame(),
        ["standard_error", "low", "high", "pvalue"],
    )
    for name, row in zip(markers, found[columns].to_numpy(), strict=True):
        alone = ost.vus(DATA.y, markers[name], **given).to_frame()
        np.testing.assert_allclose(row, alone[columns].iloc[0], rtol=1e-6)


def test_rows_of_weight_zero_and_dropped_rows_are_a_subpopulation():
    weights, replicates, scale = parts("Fay")
    replicates[DATA.old == 0] = np.nan
    by_weight = ost.ReplicateWeights(weights * DATA.old, replicates, scale=scale)
    gaps = DATA.x.where(DATA.old == 1)
    for found in (
        ost.vus(DATA.y, DATA.x, sample_weight=by_weight),
        ost.vus(DATA.y, gaps, nan_policy="omit", sample_weight=survey("Fay")),
    ):
        assert pair(found) == pytest.approx(IN_R["Fay"]["vus_of_old"])


def test_estimates_on_different_rows_are_paired_through_the_replicates():
    def gap(weights):
        return ost.vus_score(DATA.y, DATA.x, sample_weight=weights * DATA.old) - ost.vus_score(
            DATA.y, DATA.z, sample_weight=weights
        )

    weights, replicates, scale = parts("BRR")
    expected = np.sqrt(scale @ np.square([gap(each) - gap(weights) for each in replicates.T]))
    both = {
        "old": ost.vus(DATA.y, DATA.x, sample_weight=survey("BRR", DATA.old)),
        "all": ost.vus(DATA.y, DATA.z, sample_weight=survey("BRR")),
    }
    assert pair(ost.compare_paired(both).difference("old", "all")) == pytest.approx(
        [gap(weights), expected]
    )
    with pytest.warns(DegenerateDataWarning, match="same cases"):
        ost.compare_independent(both)
    shuffled = ost.ReplicateWeights(weights, replicates[:, ::-1], scale=scale)
    for other in (survey("Fay"), shuffled, weights):
        with pytest.raises(InputError, match="replicate weights"):
            ost.compare_paired({**both, "all": ost.vus(DATA.y, DATA.z, sample_weight=other)})


def test_every_way_to_give_the_columns():
    weights, replicates, scale = parts("BRR")
    frame = pd.DataFrame(replicates).add_prefix("r")
    named, table = ost.ReplicateWeights("weight", list(frame), scale=scale[0]), DATA.join(frame)
    for given in (
        named,
        ost.ReplicateWeights(weights, frame, scale=scale),
        ost.ReplicateWeights(list(weights), replicates.tolist(), scale=list(scale)),
        ost.ReplicateWeights(weights, replicates / weights[:, None], scale=scale, combined=False),
    ):
        found = ost.vus("y", "x", data=table, sample_weight=given)
        assert pair(found) == pytest.approx(IN_R["BRR"]["vus"])
    assert "replicates        16" in repr(pickle.loads(pickle.dumps(found)))
    by_name, by_value = (
        ost.regression.fit("y ~ x", table, sample_weight=w) for w in (named, given)
    )
    np.testing.assert_allclose(by_name.conf_int(), by_value.conf_int())
    assert ost.vus_score("y", "x", data=table, sample_weight=named) == pytest.approx(found.estimate)


def test_negative_replicate_weights_are_used_as_they_are():
    weights, replicates, scale = parts("BRR")
    stretched = weights[:, None] + 1.1 * (replicates - weights[:, None])
    given = ost.ReplicateWeights(weights, stretched, scale=scale / 1.21)
    y, is_high = DATA.y > 0, (DATA.x > 1).to_numpy()

    def auc(w):
        return (
            0.5
            + (np.average(is_high[y], weights=w[y]) - np.average(is_high[~y], weights=w[~y])) / 2
        )

    variance = given.scale @ np.square([auc(w) - auc(weights) for w in stretched.T])
    assert ost.vus(y, is_high, sample_weight=given).standard_error == pytest.approx(variance**0.5)


def test_separated_classes_keep_the_allowance_for_unseen_cases():
    with pytest.warns(DegenerateDataWarning, match="perfectly separated"):
        found = ost.vus(DATA.y, DATA.y + DATA.x / 100, sample_weight=survey("calibrated"))
    assert found.standard_error == 0
    assert 0.6 < found.confidence_interval().low < 0.95


@pytest.mark.parametrize("kind", ["JK1", "BRR", "Fay", "bootstrap", "calibrated"])
def test_what_rests_on_one_cluster_has_no_standard_error(kind):
    given = {"sample_weight": survey(kind)}
    with pytest.warns(DegenerateDataWarning, match="no standard error"):
        assert ost.vus(UNIT == 4, DATA.x, **given).standard_error is None
    table = DATA.assign(one=UNIT == 4, two=np.isin(UNIT, [3, 8]))
    with pytest.warns(DegenerateDataWarning, match=r"\['one.*'\] rests on a single cluster"):
        model = ost.regression.fit("y ~ x + one + two", table, **given)
    assert model.bse.isna().sum() == 1


def test_a_paired_jackknife_shows_the_error_of_units_that_it_only_doubles():
    is_doubled, stratum = DATA.psu == 2, DATA.stratum.to_numpy()
    factors = np.where(
        stratum[:, None] == np.unique(stratum), 2 * is_doubled.to_numpy()[:, None], 1
    )
    given = ost.ReplicateWeights(DATA.weight, factors, scale=1, combined=False)
    table = DATA.assign(two=is_doubled & DATA.stratum.isin([2, 3]), whole=DATA.stratum == 4)
    assert (ost.regression.fit("y ~ x + two + whole", table, sample_weight=given).bse > 0).all()


def test_the_tests_of_a_regression_and_its_pooling_follow_the_replicates():
    def pvalues(weights):
        model = ost.regression.fit("y ~ z + old", DATA, sample_weight=weights)
        return np.array(
            [
                model.pvalues["old"],
                ost.pool([model] * 3).pvalues["old"],
                model.term_tests().pvalue["old"],
            ]
        )

    assert (pvalues(survey(times=4)) > 2 * pvalues(survey())).all()


@pytest.mark.filterwarnings("ignore:With this scale")
def test_the_checks_of_a_model_follow_the_replicates():
    own, wider, by_design = (
        ost.verification.fit(VERIFIED, DATA.x, **given).model_checks.loc["score", "class"]
        for given in ({"sample_weight": survey()}, {"sample_weight": survey(times=4)}, BY_DESIGN)
    )
    assert by_design / 2 < own < 2 * by_design < wider


def test_a_covariate_level_in_one_cluster_has_no_standard_error():
    model = ost.covariates.fit(DATA.y, DATA.x, {"one": UNIT == 4}, sample_weight=survey("Fay"))
    with pytest.warns(DegenerateDataWarning, match="cluster"):
        assert model.estimate_at({"one": True}).standard_error is None


def test_a_class_that_some_replicates_lack_is_flagged():
    with pytest.warns(DegenerateDataWarning, match="no weight in 4 replicate"):
        found = ost.vus(np.isin(UNIT, [3, 8]), DATA.x, sample_weight=survey("BRR"))
    assert 0 < found.standard_error < 0.2


@pytest.mark.parametrize("times", [0.49, 2])
def test_a_scale_that_does_not_fit_is_flagged(times):
    with pytest.warns(DegenerateDataWarning, match=f"about {times} times"):
        ost.vus(DATA.y, DATA.x, sample_weight=survey("Fay", times=times))


def test_bad_replicates_are_refused():
    weights, replicates, scale = parts("JKn")
    for columns, options, message in [
        (replicates / weights[:, None], {}, "combined=False"),
        (replicates, {"combined": False}, "combined=True"),
        (replicates[::-1], {}, "same order of rows"),
        (replicates[:-1], {}, "same length"),
        (replicates[:, :-1], {}, "scale has 27 values, but there are 26"),
        (replicates[:, :1], {}, "two or more"),
        (np.where(replicates > 0, replicates, np.nan), {}, "replicate 0 has .* missing"),
        (np.where(replicates > 0, replicates, np.inf), {}, "finite"),
        (np.tile(weights[:, None], 27), {}, "no variance"),
        (["r1", "r2"], {}, "data="),
        (pd.DataFrame(replicates, DATA.index[::-1]), {}, "indexes"),
        (replicates, {"scale": -1}, "positive"),
        (replicates, {"degrees_of_freedom": 0}, "at least 1"),
        (replicates, {"combined": "no"}, "True or False"),
    ]:
        with pytest.raises(InputError, match=message):
            ost.vus(
                DATA.y,
                DATA.x,
                sample_weight=ost.ReplicateWeights(weights, columns, **{"scale": scale} | options),
            )
    for name in ("cluster", "strata", "counts"):
        with pytest.raises(InputError, match=f"Replicate weights cannot be combined with .'{name}"):
            ost.vus(DATA.y, DATA.x, sample_weight=survey(), **{name: DATA.psu})


def test_what_cannot_use_the_replicates_refuses_them():
    given, X, learner = {"sample_weight": survey()}, DATA[["x"]], ost.rankers.OrdinalLogistic()
    for refused in (
        lambda: ost.vus(DATA.y, DATA.x, **given).confidence_interval(method="bca"),
        lambda: ost.compare(DATA.y, DATA[["x", "z"]], method="bootstrap", **given),
        lambda: ost.cutpoints(DATA.y, DATA.x, **given).bootstrap(),
        lambda: ost.curve_bands(DATA.y, DATA.x, **given),
        lambda: ost.confidence_region(DATA.y, DATA.x, **given),
        lambda: ost.trinormal.fit(DATA.y, DATA.x, **given).confidence_interval(method="percentile"),
        lambda: fitted(**given).cutpoint_intervals({"old": [0, 1]}),
        lambda: learner.fit(X, DATA.y, **given),
        lambda: ost.rankers.cross_validated_vus(learner, X, DATA.y, **given),
        lambda: ost.rankers.bootstrap_optimism(learner, X, DATA.y, **given),
    ):
        with pytest.raises(InputError, match="Replicate weights cannot"):
            refused()
