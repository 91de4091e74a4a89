"""A verdict or a caption is a result: each is held to the estimates that it describes."""

import ast
import html
import json
import re
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx
from scipy.special import expit

import ordinalstats as ost
from ordinalstats.cli import main
from ordinalstats.errors import InputError
from ordinalstats.report import _document, _words
from ordinalstats.report._blocks import Picture, of_kind

RNG = np.random.default_rng(0)
Y = np.arange(180) % 3
DATA = pd.DataFrame({"y": Y, "a": RNG.normal(1.4 * Y), "b": RNG.normal(1.3 * Y)})
DATA = DATA.assign(sex=RNG.choice(["f", "m"], 180), age=RNG.normal(50, 10, 180))
RISK = RNG.normal(-0.5, 1.3, 1500)
EVENT = 1 * (RNG.random(1500) < expit(RISK))
READINGS = pd.DataFrame(
    [(r, t, c, c % 3) for r in range(4) for t in ("old", "new") for c in range(45)],
    columns=["reader", "test", "case", "y"],
)
READINGS["rating"] = RNG.normal(READINGS.y * np.where(READINGS.test == "new", 2.5, 1)).round()


@pytest.fixture(autouse=True)
def _without_drawing(monkeypatch):
    monkeypatch.setattr(_document, "render", lambda *given, **options: b"")


def analyse(data=DATA, scores=("a",), **options):
    return ost.report.analyse(data, "y", scores, n_resamples=199, **options)


def text_of(page, key="answer"):
    page = page if isinstance(page, str) else page.to_html()
    section = re.search(rf'<section id="{key}">(.*?)</section>', page, re.S)[1]
    return html.unescape(" ".join(re.sub("<[^>]+>", " ", section).split()))


def run(line, data):
    """Return a command's JSON and its page."""
    data.to_csv("study.csv", index=False)
    done = CliRunner().invoke(main, f"{line} study.csv --label y --json -o page.html")
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout), Path("page.html").read_text(encoding="utf-8")


def validated(risks, options=""):
    return run(f"validate --probability p {options}", pd.DataFrame({"y": EVENT, "p": risks}))


def test_a_calibrated_model_is_told_how_large_a_fault_could_be_missed():
    record, page = validated(expit(RISK), "--export out")
    found = ost.validate(EVENT, expit(RISK))
    assert record["calibration_test"]["pvalue"] == approx(found.calibration_test().pvalue)
    assert "No fault of calibration is shown" in text_of(page)
    most = float(re.search(r"as much as ([\d.]+) on average", text_of(page))[1])
    assert most == approx(found.calibration.high[1, "ici"], abs=5e-4)
    (useful,) = record["useful_risks"]
    assert f"of {useful['lowest']:.0%} to {useful['highest']:.0%}" in text_of(page)
    for risk in (useful["lowest"], useful["highest"]):
        gains, is_treated = EVENT - (1 - EVENT) * risk / (1 - risk), expit(RISK) >= risk
        for gain in (gains * is_treated, -gains * ~is_treated):
            assert gain.mean() > 1.64 * gain.std() / 1500**0.5
    brier = next(row for row in record["measures"] if row["measure"] == "brier")
    assert brier["baseline"] == approx(2 * EVENT.var())


def test_a_bend_that_no_intercept_or_slope_shows_is_a_fault():
    record, page = validated(expit(RISK + 0.7 * np.cos(2.2 * (RISK + 0.5))))
    slope = next(row for row in record["calibration"] if row["measure"] == "slope")
    assert "need recalibrating" in text_of(page)
    assert ("too extreme" in text_of(page)) == (slope["high"] < 1)


@pytest.mark.parametrize(
    ("log_odds", "said"),
    [
        (RISK + 0.6, "are too high on average."),
        (RISK - 0.6, "are too low on average."),
        (RISK / 2 - 0.15, "too cautious"),
        (-RISK, "The model does worse than chance"),
        (-RISK, "not in the order of the true risks"),
        (RISK[::-1] / 20 - 0.4, "is not shown to do better than chance"),
        (RISK[::-1] / 20 - 0.4, "No benefit of acting on the model is shown"),
    ],
)
def test_each_fault_of_a_model_is_named(log_odds, said):
    assert said in text_of(validated(expit(log_odds))[1])


def test_a_common_event_has_the_useful_risks_of_its_rare_opposite():
    rng = np.random.default_rng(0)
    risks = expit(rng.normal(-4.5, 0.9, 6000))
    y = 1 * (rng.random(6000) < risks)
    (rare,), (common,) = (
        run("validate --probability p", pd.DataFrame(columns))[0]["useful_risks"]
        for columns in ({"y": y, "p": risks}, {"y": 1 - y, "p": 1 - risks})
    )
    assert [1 - common["highest"], 1 - common["lowest"]] == approx(
        [rare["lowest"], rare["highest"]]
    )


def test_the_decision_curve_is_exported_over_the_range_drawn():
    validated(expit(RISK) / 6, "--export out")
    line = ost.plot.decision_curves(ost.validate(EVENT, expit(RISK) / 6)).lines[0]
    exported = pd.read_csv("out/net_benefit.csv")[["risk", "estimate"]]
    assert exported.to_numpy() == approx(line.get_xydata())
    assert exported.risk.max() == approx(0.495)


@pytest.mark.parametrize(
    "option", ["", "--all-decreasing", "--either-direction --confidence-level 0.999"]
)
def test_a_screen_lists_its_hits_with_their_directions(option):
    steps = {"up": 1.5, "down": -1.5, "weak": 0.9} | {f"noise{j}": 0 for j in range(20)}
    rng = np.random.default_rng(1)
    data = pd.DataFrame({name: rng.normal(step * Y) for name, step in steps.items()})
    data = data.assign(y=Y, bent=rng.normal(4 * (Y == 1)))
    record, page = run(f"screen --top 3 {option}", data)
    found = {row["name"]: row["finding"] for row in record["markers"] if row["finding"]}
    assert found == {"up": "rises", "down": "falls", "weak": "rises", "bent": "unclear"}
    assert "2 rise with the class, 1 falls with the class and 1 has no clear direction" in text_of(
        page
    )
    table = text_of(page, "markers")
    assert all(words in table for words in ("down falls", "weak rises", "has 1 more hit,"))
    assert "noise" not in table.partition("How the file was read")[0]


def test_a_marker_below_chance_is_said_to_be():
    assert "This marker does worse than chance (p < 0.0001)" in text_of(analyse(decreasing="a"))
    both = analyse(scores=["a", "b"], decreasing="b", details=1)
    assert "1 marker does better than chance, and 1 does worse" in text_of(both)


def test_a_caption_claims_only_the_intervals_that_are_drawn():
    lone = analyse(DATA[(Y < 2) | (DATA.index == 2)], ["a", "b"])
    assert "each marker. The data give no confidence interval." in text_of(lone, "ranking")
    gappy = analyse(DATA.assign(b=DATA.b.where((Y < 2) | (DATA.index == 2))), ["a", "b"], details=1)
    assert "intervals where the data give one" in text_of(gappy, "ranking")


@pytest.mark.parametrize(
    ("options", "row"),
    [
        ({"prevalences": [0.7, 0.2, 0.1]}, "as stated 0.30 0.10"),
        ({"sample_weight": "w"}, "as estimated here 0.83 0.50"),
    ],
)
def test_predictive_values_come_with_their_prevalence(options, row):
    found = analyse(DATA.assign(w=1 + Y), thresholds={"a": [0.7, 2]}, grey_zone=True, **options)
    page = found.to_html()
    assert all(row in text_of(page, key) for key in ("thresholds", "markers", "zones"))


def test_any_markers_strong_subgroup_difference_is_in_the_opening_with_the_cases_left_out():
    data = DATA.assign(b=np.where(DATA.sex == "f", DATA.b + Y, DATA.b - 1.3 * Y))
    data.loc[:4, "sex"] = None
    page = analyse(data, ["a", "b"], by="sex").to_html()
    assert "The VUS of b differs by sex" in text_of(page)
    assert "5 cases are left out here" in text_of(page)
    assert re.search(r"<details open>\s*<summary>The VUS of b differs", page)


@pytest.mark.parametrize("intervals", ["auto", "standard"])
def test_boundaries_zones_and_margins_are_those_of_the_library(intervals):
    found = analyse(scores=["a", "b"], grey_zone=True, margin=0.2, intervals=intervals)
    record, result = json.loads(found.to_json()), ost.vus(Y, DATA.a)
    marker = record["markers"][0]
    limits = result.boundary_auc(2).confidence_interval(method=intervals)
    assert marker["boundary_aucs"][1]["low"] == limits.low
    zone = result.grey_zone(boundary=1, n_resamples=199, rng=0, intervals=intervals)
    assert marker["grey_zones"][0]["thresholds"] == zone.thresholds.tolist()
    assert [x["low"] for x in marker["grey_zones"][0]["measures"]] == zone.to_frame().low.tolist()
    compared = ost.compare(Y, DATA[["a", "b"]], method=intervals)
    for row in record["non_inferiority"]:
        gap = compared.difference(row["first"], row["second"])
        expected = gap.pvalue_against(-0.2, alternative="greater", method=intervals)
        assert row["margin_pvalue"] == approx(expected)
        assert row["is_non_inferior"] == (row["low"] > -0.2)
    last = record["non_inferiority"][-1]
    verdict = "is shown" if last["is_non_inferior"] else "is not shown"
    assert f"{last['first']} {verdict} to be non-inferior to {last['second']}" in text_of(found)


@pytest.mark.parametrize("fixed", [False, True])
def test_a_reader_study_is_that_of_the_library(fixed):
    line = "report --reader reader --case case --test test --levels test=old,new --margin 0.1"
    record, page = run(line + " --fixed-readers" * fixed, READINGS)
    roles = {"reader": "reader", "case": "case", "test": "test", "fixed_readers": fixed}
    study = ost.reader_study("y", "rating", data=READINGS, **roles)
    assert [row["test"] for row in record["tests"]] == ["old", "new"]
    assert record["tests"][1]["low"] == approx(study.estimates["new"].confidence_interval().low)
    assert record["comparison"]["pvalue"] == approx(study.comparison.pvalue)
    assert "test new is shown to be better than test old" in text_of(page)
    assert "4 readers and 45 cases" in text_of(page)
    assert ("these readers alone" in text_of(page)) == fixed
    frame = analyse(READINGS, ["rating"], **roles).to_frame().set_index("test")
    assert frame.vus["old"] == study.estimates["old"].estimate


def test_unequal_pairs_of_tests_each_have_their_own_variance():
    old = READINGS[READINGS.test == "old"]
    data = pd.concat([READINGS, old.assign(test="copy", rating=old.rating + 0.01 * old.case)])
    data.loc[data.test == "new", "rating"] = np.random.default_rng(0).normal(size=45)[old.case]
    roles = {"reader": "reader", "case": "case", "test": "test"}
    with pytest.warns(ost.errors.DegenerateDataWarning, match="each pair's own"):
        ost.reader_study("y", "rating", data=data, **roles)
    found = analyse(data, ["rating"], **roles)
    pair = json.loads(found.to_json())["comparison"]["pairs"][0]
    own = ost.reader_study("y", "rating", data=data[data.test != "old"], **roles).comparison.pairs
    assert [pair["low"], pair["pvalue"]] == approx(own.loc[0, ["low", "pvalue"]].tolist())
    assert "too narrow" not in found.to_html()


def test_reversed_ratings_get_advice_that_can_be_typed():
    line = "report --reader reader --case case --test test"
    answer = text_of(run(line, READINGS.assign(rating=-READINGS.rating))[1])
    assert all(words in answer for words in ("--decreasing rating", "does worse than chance"))


def test_a_margin_that_the_methods_decide_differently_is_a_disagreement():
    gaps = [ost.compare(Y, DATA[["b", "a"]], method=m).pairs.low[0] for m in ("auto", "standard")]
    found = analyse(scores=["a", "b"], margin=-np.mean(gaps), details=1)
    questions = [row["question"] for row in json.loads(found.to_json())["disagreements"]]
    assert "whether b is non-inferior to a" in questions


def test_a_marker_whose_gaps_cost_the_others_their_cases_is_named():
    data = DATA.assign(y=DATA.y.where(DATA.index % 5 > 0), b=DATA.b.where(DATA.index > 40))
    found = analyse(data, ["a", "b"], unverified=True, details=1)
    assert "a case that lacks b is dropped for every one" in text_of(found)


def test_replicate_weights_reach_every_estimate():
    names, units = [f"w{r}" for r in range(12)], DATA.index // 3 % 12
    data = DATA.assign(w=1.0 + DATA.index % 4)
    data = data.assign(**{x: data.w * (units != r) * 12 / 11 for r, x in enumerate(names)})
    weights = ost.ReplicateWeights("w", names, scale=11 / 12)
    result = ost.vus("y", "a", data=data, sample_weight=weights)
    line = "report --weight w --replicates w* --replicate-scale 11/12 --by sex --covariate age"
    record, page = run(f"{line} --n-resamples 199", data)
    marker = record["markers"][0]
    assert [row["name"] for row in record["markers"]] == ["a", "b"]
    assert marker["standard_error"] == approx(result.standard_error)
    assert marker["subgroups"][0]["pvalue"] == approx(result.by("sex").pvalue)
    assert marker["cutpoints"][0]["threshold_low"] is None
    assert "placement values" not in text_of(page, "methods")
    assert "bootstrap" not in text_of(page, "methods")
    found = analyse(data, sample_weight=weights)
    assert found.to_frame().standard_error[0] == approx(result.standard_error)
    assert "replicates=['w0', " in json.loads(found.to_json())["command"]
    data.rename(columns={"age": "Waist"}).to_csv("study.csv", index=False)
    stray = "vus study.csv --label y --weight w --replicates W* --replicate-scale 11/12"
    assert "matches ['Waist', 'w11']" in CliRunner().invoke(main, stray).stderr
    with pytest.raises(InputError, match="cannot go with combine"):
        analyse(data, sample_weight=weights, combine=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"margin": 0.1}, "two or more markers"),
        ({"margin": 5}, "between 0 and 1"),
        ({"reader": "sex"}, "needs both reader and case"),
        ({"fixed_readers": True}, "needs both reader and case"),
        ({"reader": "sex", "case": "age", "grey_zone": True}, "cannot go with grey_zone"),
        ({"reader": "sex", "case": "age", "scores": ["a", "b"]}, "one column of ratings"),
    ],
)
def test_what_cannot_be_given_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        analyse(**options)


def test_a_factors_levels_can_be_ordered():
    line = "report --score a --by sex --covariate sex --levels sex=m,f --combine --n-resamples 199"
    record, _ = run(line, DATA)
    marker = record["markers"][0]
    assert [row["group"] for row in marker["subgroups"][0]["groups"]] == ["m", "f"]
    assert [row["value"] for row in marker["covariates"]["at"]] == ["m", "f"]
    assert record["combination"]["coefficients"][1]["reference_level"] == "m"


@pytest.mark.parametrize("sign", [1, -1])
def test_a_grade_is_drawn_as_proportions(sign):
    data = DATA.assign(a=sign * DATA.a.round().clip(0, 3), w=1 + DATA.index % 4)
    found = analyse(data, decreasing=["a"] * (sign < 0), sample_weight="w")
    section = next(each for each in found._document.sections if each.key == "markers")
    panel, ax = next(of_kind(Picture, section.page())).panels[0], plt.figure().add_subplot()
    panel.draw(ax=ax)
    shares = pd.crosstab(data.a, Y, data.w, aggfunc="sum", normalize="columns")
    assert [bar.get_height() for bar in ax.patches] == approx(shares.to_numpy().ravel())
    assert [float(x.get_text()) for x in ax.get_legend().get_texts()] == list(shares.index[::-1])
    assert "proportion" in panel.caption


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("-0.69 < سكر الدم ≤ 0.611", "-0.69 &lt; <bdi>سكر الدم</bdi> ≤ 0.611"),
        ("מדד 2 <b>", "<bdi>מדד 2</bdi> &lt;b&gt;"),
        ("give מדד 0.51", "give <bdi>מדד</bdi> 0.51"),
    ],
)
def test_right_to_left_names_are_isolated(text, shown):
    assert _words.isolated(text) == shown


def test_export_names_keep_their_script_and_their_end():
    start = "Гемоглобин β " + "𠀀" * 70
    data = DATA.rename(columns={"a": f"{start} baseline", "b": f"{start} month 12"})
    names = [path.name for path in analyse(data, list(data)[1:3], details=1).export("out")]
    assert any(re.fullmatch("marker-2-Гемоглобин_β_.*_month_12.svg", name) for name in names)


def test_no_message_leaves_a_plural_to_the_reader():
    found = [
        f"{path.name}: {node.value}"
        for path in Path(ost.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Constant) and re.search(r"[a-z]{3}\(e?s\)", str(node.value))
    ]
    assert found == []


def test_the_opening_of_the_alzheimer_study_is_short(shared):
    data = pd.read_csv(shared / "data/studies/AL.csv").rename(columns={"group": "y"})
    names, order = list(data)[1:], ["D-", "D0", "D+"]
    page = analyse(data, names, order=order, decreasing=names, combine=True, details=1).to_html()
    answer = text_of(page)
    assert len(answer.split()) < 230
    assert (answer.count("Missing values depend"), answer.count("In the combination")) == (1, 0)
    assert "NaN" not in page
