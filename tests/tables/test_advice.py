"""Detection limits, and refusals whose advice must lead to the right answer."""

import io
import re
import shlex
from pathlib import Path

import numpy as np
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ordinalstats as ost
from ordinalstats.errors import InputError
from ordinalstats.tables import read_table


def numbers(*cells, **options):
    text = "g;x\n" + "".join(f"1;{cell}\n" for cell in cells)
    return read_table(io.StringIO(text), columns=["g", "x"], **options).numbers("x").tolist()


def advised(outcome, flag):
    """Return an option just as the message writes it."""
    found = re.search(rf"{flag}[ =]('[^']*'|\S+?)(?=\.?(\s|$))", outcome.said)
    return shlex.split(found[0])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["<2.6", "< 2.60", "2.6"], [2.55, 2.55, 2.6]),
        (["≤2,5", "<=2,5", "3", ">10", "10"], [2.5, 2.5, 3, 10.5, 10]),
        (["<1%", "4%"], [0.5, 4]),
        (["<-2", "-2", "≥0"], [-2.5, -2, 0]),
        (["<LOD", "0.3", "4", "> ULOQ"], [0.25, 0.3, 4, 4.5]),
        (["BLQ", "1"], [0.5, 1]),
        (["<5", ">5"], [4.5, 5.5]),
        (["<5", ">=5"], [4.5, 5]),
        (["too low to measure", "2"], [1.5, 2]),
    ],
)
def test_limits_lie_beyond_all_that_is_measured(cells, expected):
    assert numbers(*cells) == expected


@pytest.mark.parametrize(
    "cells",
    [["<2", "<5", "6"], ["<5", "4"], ["≤5", "5"], ["<5", "≤5"], [">9", "10"], ["<LOD", "<LOQ"],
     ["<LOD", "<1", "2"], ["<5", ">3"]],
    ids=str,
)  # fmt: skip
def test_limits_that_leave_the_order_unknown_are_refused(cells):
    with pytest.raises(InputError, match="order of those cases is unknown") as refusal:
        numbers(*cells)
    assert "--missing" not in str(refusal.value)


@given(st.lists(st.integers(0, 9), min_size=6, max_size=20), st.integers(0, 4), st.integers(5, 9))
def test_censored_values_rank_as_clipped_ones(values, low, high):
    cells = [f"<{low}" if x < low else f">{high}" if x > high else x for x in values]
    y = np.arange(len(values)) % 3
    clipped = np.clip(values, low - 1, high + 1)
    assert ost.vus_score(y, numbers(*cells, as_is="x")) == ost.vus_score(y, clipped)


def test_a_limit_as_a_value_label(study, vus):
    coded = study.assign(m=study.m.mask(study.m < 2.6, 888))
    pyreadstat.write_sav(coded, "file", variable_value_labels={"m": {888: "below detection limit"}})
    assert vus().is_right


def test_a_limit_is_no_weight_and_is_never_dropped_in_silence(study, vus):
    study.assign(m=["<2.6", *study.m[1:].clip(2.6)], w=["<1", *[1] * 11]).to_csv("file")
    assert "'w' must hold numbers" in vus("--weight", "w").said
    assert "the VUS is biased" in vus("--missing", "<2.6").said


@pytest.mark.parametrize("cell", ["1.5 mg", "1-2", "90+", "~1.5", "1.5*"])
def test_missing_is_not_advised_for_a_result(study, vus, cell):
    study.assign(m=[cell, *study.m[1:]]).to_csv("file")
    assert "Write a plain number" in vus().said
    assert "--missing" not in vus().said


@pytest.mark.parametrize(
    ("row", "options"),
    [("2,clotted", []), ("9,9", []), ("lost,9", ["--order", "1,2,3"]), ("1,-999", [])],
)
def test_advice_on_missing_values_spares_other_columns(study, vus, row, options):
    Path("file").write_text(study.replace(8.5, 9).to_csv(index=False) + row)
    assert vus(*options, *advised(vus(*options), "--missing")).is_right


def test_advice_on_order_and_levels(study, vus):
    levels = np.array(["none", "a, b", "high"])[np.digitize(study.m, [4, 7])]
    study.assign(stage=study.stage.map({1: "it's", 2: "b c", 3: "a"}), m=levels).to_csv("file")
    order = shlex.split(vus().said.partition("rearranging ")[2])
    assert shlex.split(vus(*order).said.partition("rearranging ")[2]) == [
        "--levels",
        'm=none,"a, b",high',
    ]
    expected = ost.vus_score(study.stage, np.digitize(study.m, [4, 7]))
    for columns in (["--label", "stage"], ["--label", "stage", "--score", "M"]):
        assert vus(*order, "--levels", 'm=none,"a, b",high', columns=columns).vus == expected


@pytest.mark.parametrize(
    "columns",
    [[], ["--wide"], ["--label", "stage"], ["--order", "a,b,c"], ["--label", "a", "--score", "b"]],
)
def test_wide_is_suggested(study, vus, columns):
    np.savetxt("file", study.m.to_numpy().reshape(3, 4).T, "%g", ",", header="a,b,c", comments="")
    assert vus(columns=["--wide", *advised(vus(columns=columns), "--wide --order")[1:]]).is_right


def test_advice_on_the_form_of_the_file(study, vus):
    study.to_csv("file", sep=":", index=False)
    assert "--separator" in vus().said
    assert vus("--separator", ":").is_right
    study.assign(m=[f"{x * 200:,.0f}" for x in study.m]).to_csv("file", sep=";", index=False)
    assert "--decimal" in vus().said
    assert vus("--decimal", ".").is_right
    study.assign(x=0).to_csv("file", index=False, header=["stage", "m", "m"])
    assert "'m#1'" in vus().said
    assert vus(columns=["--label", "stage", "--score", "m#1"]).is_right
