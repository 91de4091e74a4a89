import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx

import ordinalstats as ost
from ordinalstats.cli import main

CLEAN = "g,x\nNone,1.5\nNone,3.5\nmild,2.5\nmild,4.5\nsévère,5.5\nsévère,6.5\nmild,NA\n"
OPTIONS = ["--label", "g", "--score", "x", "--order", "None,mild,sévère"]


def run(content, *options):
    Path("data.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return CliRunner().invoke(main, ["vus", "data.csv", *options], catch_exceptions=False)


def test_alzheimer_study(shared):
    options = [
        "--label",
        "group",
        "--order",
        "D-,D0,D+",
        "--score",
        "FACTOR1",
        "--decreasing",
        "FACTOR1",
    ]
    content = (shared / "data/studies/AL.csv").read_bytes()
    table = run(content, *options)
    assert "0.7747" in table.stdout
    assert "9 rows were dropped" in table.stderr
    (marker,) = json.loads(run(content, *options, "--json").stdout)["markers"]
    assert (marker["vus"], marker["n"], marker["n_dropped"]) == (approx(6296 / 8127), 109, 9)
    assert marker["low"] < marker["vus"] < marker["high"]


def test_demo():
    document = json.loads(CliRunner().invoke(main, ["demo", "--json"]).stdout)
    assert document["markers"][0]["vus"] == approx(0.46078, abs=5e-6)
    assert "VUS of 0.461 (95% confidence" in Path("ordinalstats-demo.html").read_text(
        encoding="utf-8"
    )


def test_standard_input_and_default_markers():
    text = "id,g,x,y\na,0,1,4\nb,0,3,3\nc,1,2,2\nd,1,4,1\n"
    result = CliRunner().invoke(
        main, ["vus", "-", "--label", "G", "--decreasing", "Y", "--json"], input=text
    )
    assert {m["name"]: m["vus"] for m in json.loads(result.stdout)["markers"]} == {
        "x": 0.75,
        "y": 1,
    }
    assert "['id'] are not numeric" in result.stderr


@pytest.mark.parametrize(
    ("flag", "argument"),
    [("--counts", "counts"), ("--weight", "sample_weight"), ("--cluster", "cluster")],
)
def test_counts_weights_and_clusters(flag, argument):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(
        {"g": np.arange(200) % 3, "x": rng.normal(size=200), "w": rng.integers(1, 40, 200)}
    )
    (marker,) = json.loads(
        run(data.to_csv(index=False), "--label", "g", flag, "w", "--json").stdout
    )["markers"]
    expected = ost.vus(data.g, data.x, **{argument: data.w})
    assert (marker["vus"], marker["standard_error"]) == approx(
        (expected.estimate, expected.standard_error)
    )


def test_csv_export_is_inert_and_never_replaces_the_input():
    content = "g,=cmd()\n0,1\n0,3\n1,2\n1,4\n"
    run(content, "--label", "g", "--csv", "out.csv")
    assert pd.read_csv("out.csv")[["name", "vus"]].to_numpy().tolist() == [["'=cmd()", 0.75]]
    Path("link.csv").symlink_to("data.csv")
    assert run(content, "--label", "g", "--csv", "link.csv").exit_code == 2
    assert Path("data.csv").read_text() == content


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , ") + ",\n\n",
    ],
)
def test_forms_of_one_table(content):
    document = json.loads(run(content, *OPTIONS, "--json").stdout)
    (marker,) = document["markers"]
    assert document["order"] == ["None", "mild", "sévère"]
    assert (marker["vus"], marker["n_dropped"]) == (0.75, 1)
    assert marker["class_counts"] == {"None": 2, "mild": 2, "sévère": 2}


def test_undefined_values_are_null_and_explained():
    result = run("g,x\n9,1\n9.0,3\n10,2\n", *OPTIONS[:4], "--json")
    document = json.loads(result.stdout)
    assert document["order"] == [9, 10]
    assert [document["markers"][0][key] for key in ("standard_error", "low", "high")] == [None] * 3
    assert "one case" in result.stderr


def test_long_integers_are_not_rounded_together():
    result = run(f"g,x\n0,{2**60}\n1,{2**60 + 1}\n", *OPTIONS[:4], "--json")
    assert json.loads(result.stdout)["markers"][0]["vus"] == 1


def test_hint_names_the_flag():
    assert "pass --decreasing x" in run("g,x\n0,3\n0,4\n1,1\n1,2\n", *OPTIONS[:4]).stderr


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (CLEAN, OPTIONS[:4], "--order 'None,mild,sévère'"),
        (CLEAN, [*OPTIONS[:5], "None,mild"], "sévère"),
        (CLEAN, [*OPTIONS, "--score", "xx"], "Did you mean ['x']"),
        (CLEAN, [*OPTIONS, "--decreasing", "g"], "not among the markers"),
        (CLEAN, [*OPTIONS, "--confidence-level", "95"], "between 0 and 1"),
        (CLEAN.replace("2.5", "<2.5"), OPTIONS, "row 4 has '<2.5' and row 2 has '1.5'"),
        (CLEAN.replace("2.5", "2,5"), OPTIONS, "Row 4"),
        ("g,x,x\nmild,2,3\n", OPTIONS, "both named 'x', and differ in row 2"),
        ("", OPTIONS, "empty"),
        ("g,x\n", OPTIONS, "no rows"),
        (b"\x00\x81\x01", OPTIONS, "not text"),
    ],
)
def test_mistakes_exit_with_one_message(content, options, message):
    result = run(content, *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_advice_is_about_columns_and_flags():
    content = "g,x,,w\n0,1,5,0.5\n0,2,6,1\n1,3,7,1\n1,4,8,1\n"
    assert "without a name are left out: [3]" in run(content, "--label", "g").stderr
    assert "is the label" in run(content, "--label", "g", "--score", "G").stderr
    assert "weights with --weight" in run(content, "--label", "g", "--counts", "w").stderr
