"""A marker that cannot be analysed stops no other."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import ordinalstats as ost
from ordinalstats.cli import main
from ordinalstats.errors import InputError

Y = np.repeat([0, 1], 30)
X = np.random.default_rng(0).normal(Y).round(3)
UNUSABLE = {
    "one_class": np.where(Y, X, np.nan),
    "empty": np.nan,
    "word": ["clotted", *X[1:]],
    "text": ["low", "high"] * 30,
    "limits": ["<0.5", *X[1:]],
    "coded": [-999, *X[1:]],
}
NAMED = [word for name in [*UNUSABLE, "good"] for word in ("--score", name)]


def run(command, *options, labels=Y):
    pd.DataFrame({"y": labels, **UNUSABLE, "good": X}).to_csv("a.csv", index=False)
    words = [command, "a.csv", "--label", "y", "--json", *options]
    return CliRunner().invoke(main, words, catch_exceptions=False)


@pytest.mark.parametrize("command", ["vus", "report", "screen"])
@pytest.mark.parametrize("options", [[], NAMED], ids=["default", "named"])
def test_the_others_are_analysed(command, options):
    result = run(command, *options)
    found = json.loads(result.stdout)
    volumes = {m["name"]: m["vus"] for m in found["markers"] if m["vus"] is not None}
    assert volumes == {"good": pytest.approx(ost.vus_score(Y, X))}
    assert "--missing=-999" in found["left_out"]["coded"]
    assert all(repr(name) in result.stderr for name in UNUSABLE)
    if command != "vus":
        assert "Markers left out" in Path(f"{command}.html").read_text(encoding="utf-8")


def test_options_for_a_marker_go_with_it():
    stated = ["--thresholds", "one_class=0", "--thresholds", "word=0", "--decreasing", "coded"]
    assert run("report", *stated).exit_code == 0


def test_a_marker_that_the_correction_refuses():
    result = run("report", "--unverified", labels=np.where(np.arange(60) % 4, Y, np.nan))
    assert [marker["name"] for marker in json.loads(result.stdout)["markers"]] == ["good"]


@pytest.mark.parametrize(
    "options",
    [
        ["vus", "--score", "one_class", "--score", "word"],
        ["vus", "--order", "0,1,2"],
        ["vus", "--score", "good", "--score", "absent"],
        ["validate", "--probability", "good", "--probability", "word"],
    ],
)
def test_a_fault_of_the_whole_study_is_refused(options):
    assert run(*options).exit_code == 2


def test_analyse():
    data = pd.DataFrame({"y": Y, **UNUSABLE, "good": X})
    report = ost.report.analyse(data, "y", [*UNUSABLE, "good"])
    assert report.to_frame()["name"].tolist() == ["good"]
    assert set(json.loads(report.to_json())["left_out"]) == set(UNUSABLE)
    assert "'one_class' is left out" in str(report)
    with pytest.raises(InputError, match="one_class"):
        ost.report.analyse(data, "y", ["one_class", "empty"])


def test_a_marker_stops_no_joint_analysis():
    rows, other = np.arange(60), np.random.default_rng(1).normal(Y)
    data = {"y": Y, "rare": np.where(rows % 30, np.nan, X), "a": X, "b": other}
    data["infinite"] = np.where(rows == 3, np.inf, X + other)
    report = ost.report.analyse(data, "y", list(data)[1:], combine=True, n_resamples=199)
    found = json.loads(report.to_json())
    assert (len(found["markers"]), len(found["comparison"]["pairs"])) == (4, 3)
    assert found["comparison"]["n"] == found["combination"]["n"] == 60
    assert "leave out rare, with which" in found["methods"]
    assert "leaves out infinite" in found["methods"]
