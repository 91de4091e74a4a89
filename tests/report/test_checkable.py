"""Every interval and p-value of a page follows from the figures beside it, or names its method."""

import html
import io
import json
import re
from math import factorial

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx
from scipy import special, stats

import ordinalstats as ost
from ordinalstats._literature import LITERATURE
from ordinalstats.cli import main
from ordinalstats.report import _document
from ordinalstats.report._drawing import FigureOptions

RNG = np.random.default_rng(0)
Y = np.arange(150) % 3
DATA = pd.DataFrame({"y": Y, "age": RNG.normal(50, 10, 150), "sex": RNG.choice(["f", "m"], 150)})
DATA = DATA.assign(a=RNG.normal(Y), b=RNG.normal(0.6 * Y), c=RNG.normal(0.2 * Y))
DATA = DATA.assign(w=RNG.lognormal(0, 0.4, 150), centre=RNG.permutation(150) % 15)
WHOLE = {"by": ["sex"], "covariates": ["age"], "combine": True, "thresholds": {"a": [0.5, 1.5]}}
STUDIES = {
    "plain": (DATA, WHOLE),
    "two classes": (DATA[Y < 2], {"combine": True, "prevalences": [0.9, 0.1]}),
    "survey": (DATA, WHOLE | {"sample_weight": "w", "cluster": "centre"}),
    "unverified": (DATA.assign(y=DATA.y.where(RNG.logistic(DATA.a) > -1)), {"unverified": True}),
}
SCALES = {  # Each with its inverse and its slope.
    "logit": (special.logit, special.expit, lambda x: 1 / (x * (1 - x))),
    "log": (np.log, np.exp, lambda x: 1 / x),
    "Wald": (lambda x: x, lambda x: x, lambda x: 1),
}
ESTIMATES = ["coefficient", "difference", "vus", "auc", "adjusted", "cross_validated_vus"]
# The files whose intervals are percentiles or Wilson's, or are repeated from another file.
WITHOUT_ERRORS = {"cutpoints.csv", "verification.csv", "disagreements.csv"}
# Eight cases, of which three score low: the standard method alone finds it better than chance.
SMALL = pd.DataFrame({"y": np.repeat([0, 1], [60, 8])})
SMALL["x"] = np.r_[np.arange(60), 20.5, 25.5, 30.5, 50.5, 52.5, 55.5, 57.5, 58.5]


@pytest.fixture(autouse=True)
def _without_drawing(monkeypatch):
    monkeypatch.setattr(_document, "render", lambda *given, **options: b"")


def analyse(data, scores, **options):
    return ost.report.analyse(data, "y", scores, n_resamples=199, details=2, **options)


def text_of(page, key):
    section = re.search(rf'<section id="{key}">(.*?)</section>', page, re.S)[1]
    return html.unescape(" ".join(re.sub("<[^>]+>", " ", section).split()))


def records_in(value):
    """Yield every record with limits, at any depth of the JSON."""
    if isinstance(value, dict):
        yield from [value] * (value.get("low") is not None)
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from records_in(item)


def check(row, n_classes):
    """Work out a row's limits and p-value again. Return the scale of its method."""
    key = next((key for key in ESTIMATES if key in row), "estimate")
    value, null = row[key], 1 / factorial(n_classes) if key == "vus" else 0
    limits = np.array([row["low"], row["high"]], dtype=float)
    limits = np.log(limits) if key == "coefficient" else limits
    pvalue = row.get("gain_pvalue", row.get("pvalue"))
    if pvalue is not None:
        assert (pvalue < 0.05) == (not limits[0] <= null <= limits[1]), row
    scale, degrees = re.fullmatch(
        r"(\w+)(?:, t on (.+) df|, for.*)?", row["interval_method"]
    ).groups()
    if scale == "Wilson":  # Both limits are where the score statistic is 1.96, for one size.
        sizes = [x * (1 - x) / (x - value) ** 2 for x in limits if 1e-9 < x < 1 - 1e-9]
        assert min(sizes) == approx(max(sizes)), row
    elif scale != "auto":
        forward, backward, slope = SCALES[scale]
        law, error = stats.t(float(degrees or "inf")), row["standard_error"] * slope(value)
        expected = backward(forward(value) + law.ppf([0.025, 0.975]) * error)
        assert limits == approx(expected, rel=1e-5, abs=1e-6), row
        if pvalue is not None:
            assert pvalue == approx(2 * law.sf(abs(forward(value) - forward(null)) / error), 1e-3)
    return scale


def check_all(files, intervals):
    """Check every table of an export, and its JSON."""
    record = json.loads(files["results.json"])
    rows = list(records_in(record))
    for name, content in files.items():
        if name.endswith(".csv"):
            table = pd.read_csv(io.BytesIO(content))
            assert set(table.intervals) == {intervals}
            if "low" in table and name not in WITHOUT_ERRORS:
                rows += table.dropna(subset="low").to_dict("records")
    scales = {check(row, len(record["order"])) for row in rows}
    assert record["intervals"] == intervals
    if intervals == "standard":
        assert "logit" in scales
        assert all(row["interval_method"] != "auto" for row in rows)
        assert "outermost" not in record["methods"]
    else:
        assert all(row["interval_method"] == "auto" or "coefficient" in row for row in rows)
    return record


@pytest.mark.parametrize("intervals", ["auto", "standard"])
@pytest.mark.parametrize("study", STUDIES)
def test_every_row_of_a_report_can_be_checked(study, intervals):
    data, options = STUDIES[study]
    report = analyse(data, ["a", "b", "c"], intervals=intervals, **options)
    record = check_all(report._document.exports(FigureOptions()), intervals)
    assert "left out" not in json.dumps(record)
    methods = record["methods"]
    if intervals == "standard":
        assert LITERATURE["qin2008"].replace("*", "") in methods
        assert ("Wilson, E. B." in methods) == (study in ("plain", "two classes"))
        assert ("Korn, E. L." in methods) == (study == "survey")
        assert ("have no standard form" in methods) == (study != "unverified")


def run(folder, data, command, *options):
    data.to_csv(folder / "data.csv", index=False)
    paths = [folder / "data.csv", "-o", folder / "page.html", "--export", folder / "out"]
    result = CliRunner().invoke(main, [command, *map(str, paths), "--label", "y", *options])
    assert result.exit_code == 0, result.output
    return {file.name: file.read_bytes() for file in (folder / "out").iterdir()}


@pytest.mark.parametrize("intervals", ["auto", "standard"])
@pytest.mark.parametrize("design", [[], ["--cluster", "centre"]])
def test_screens_and_validations_can_be_checked(tmp_path, design, intervals):
    options = [*design, "--intervals", intervals]
    check_all(run(tmp_path, DATA, "screen", "--score=a", "--score=c", *options), intervals)
    data = DATA[Y < 2].assign(p=special.expit(DATA.a - 0.5))
    check_all(run(tmp_path, data, "validate", "--probability", "p", *options), intervals)


def test_permutation_pvalues_are_labelled_as_another_test(tmp_path):
    files = run(tmp_path, SMALL, "screen", "--n-permutations", "99")
    assert json.loads(files["results.json"])["markers"][0]["pvalue_method"] == "permutation"
    assert "a different test" in text_of((tmp_path / "page.html").read_text("utf-8"), "markers")


def test_an_odds_ratio_has_its_own_pvalue_where_the_likelihood_ratio_decides_otherwise():
    rng, y = np.random.default_rng(27), np.arange(40) % 2
    data = {"y": y, "a": rng.normal(1.5 * y), "b": rng.normal(0.8 * y)}
    report = analyse(data, ["a", "b"], combine=True)
    found = json.loads(report.to_json())["combination"]
    ratio, test = found["coefficients"][1], found["additions"][1]
    assert test["pvalue"] < 0.05 < ratio["pvalue"]
    assert ratio["low"] < 1 < ratio["high"]
    assert "They are different tests" in text_of(report.to_html(), "combined")


@pytest.mark.parametrize(("intervals", "other"), [("auto", "standard"), ("standard", "default")])
def test_a_disagreement_is_shown_by_both_methods(intervals, other):
    report, area = analyse(SMALL, ["x"], intervals=intervals), ost.vus(SMALL.y, SMALL.x)
    (row,) = json.loads(report.to_json())["disagreements"]
    assert row["standard_pvalue"] == approx(area.pvalue_against(0.5, method="standard"))
    assert row["standard_pvalue"] < 0.05 < row["default_pvalue"] == approx(area.pvalue)
    answer, table = (text_of(report.to_html(), key) for key in ("answer", "disagreements"))
    assert f"The {other} method reaches another conclusion on x against chance" in answer
    assert ("This marker does better" in answer) == (intervals == "standard")
    assert row["reason"] in table
    assert all(f"{row[key]:.2f} to" in table for key in ("default_low", "standard_low"))


def test_a_disputed_difference_is_shown_from_the_better_marker():
    data = SMALL.assign(good=SMALL.x + 39 * SMALL.y)
    rows = json.loads(analyse(data, ["x", "good"]).to_json())["disagreements"]
    row = next(row for row in rows if row["question"] == "good against x")
    pair = ost.compare(data.y, data[["good", "x"]], method="standard").pairs.iloc[0]
    assert [row["standard_low"], row["standard_high"]] == approx([pair.low, pair.high])
    assert row["default_low"] < 0 < row["standard_low"]


def test_methods_that_agree_add_no_section():
    assert 'id="disagreements"' not in analyse(DATA, ["a"]).to_html()


def test_the_commands_show_a_disagreement(tmp_path):
    (row,) = json.loads(run(tmp_path, SMALL, "screen")["results.json"])["disagreements"]
    assert row["standard_adjusted_pvalue"] < 0.05 < row["default_adjusted_pvalue"]
    arguments = ["vus", str(tmp_path / "data.csv"), "--label", "y"]
    limits = f"{row['standard_low']:.4f} to {row['standard_high']:.4f}"
    assert limits in CliRunner().invoke(main, arguments).stderr
    assert limits in CliRunner().invoke(main, [*arguments, "--intervals", "standard"]).stdout


def test_a_default_interval_among_standard_ones_is_marked():
    report = analyse(DATA.assign(perfect=Y), ["a", "perfect"], intervals="standard")
    assert text_of(report.to_html(), "ranking").count(", default method)") == 3
    assert report.to_frame().interval_method.str.startswith("auto").tolist() == [False, True]
