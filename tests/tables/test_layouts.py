"""Rows that are no cases, and cases that are no rows."""

import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ordinalstats as ost

ORDER = ["--order", "none,mild,severe"]


@pytest.fixture(params=["csv", "xlsx"])
def save(request):
    def write(rows):
        frame = pd.DataFrame([row or [""] * len(rows[0]) for row in rows])
        if request.param == "csv":
            frame.to_csv("file", index=False, header=False)
        else:
            frame.to_excel("file.xlsx", index=False, header=False)
            Path("file.xlsx").replace("file")

    return write


@pytest.fixture
def rows(study):
    names = ORDER[1].split(",")
    return [[f"N-{i}", names[stage - 1], m] for i, stage, m in study.itertuples()]


@pytest.mark.parametrize(
    "descriptions",
    [
        [["Response ID", "How bad is it?", "Score"], ['{"ImportId":"a"}', '{"ImportId":"b"}', ""]],
        [["ResponseID", "How bad is it?", "What did you score in all?"]],
        [["", "Response", "Open-Ended Response"]],
        [["Patient", "Stage at entry", "Level in the serum"], ["", "", "mg/dL"]],
    ],
)
def test_rows_of_questions(save, rows, vus, descriptions):
    save([["id", "stage", "m"], *descriptions, *rows])
    found = vus(*ORDER)
    assert (found.is_right, found.markers["m"]["n_dropped"]) == (True, 0)
    assert "under the header are left out" in found.said


def test_a_first_case_with_a_word_is_no_description(save, rows, vus):
    save([["id", "stage", "m"], ["p", "none", "the sample was lost"], *rows])
    assert "row 2 has 'the sample was lost'" in vus(*ORDER).said


SUMMARIES = {
    "in the identifier": lambda name, x: [["Mean", name, x.mean()], ["SD", name, x.std().round(2)]],
    "unverifiable": lambda name, x: [["Mean ± SD", name, "3 ± 1"], ["n", name, ""]],
    "in the class": lambda name, x: [["", "Median", x.median()], ["", "Max", x.max()]],
    "Excel's subtotals": lambda name, x: [["", f"{name} Total", x.sum()]],
    "under an empty row": lambda name, x: [[], [f"Average ({name})", name, x.mean().round(1)], []],
    "numbered": lambda name, x: [[f"{word} {len(name)}", name, 3] for word in ("Mean", "SD")],
    "with a CV": lambda name, x: [["Mean", name, x.mean()], ["CV", name, 9]],
    "the header again": lambda name, x: [["id", "stage", "m"]],
}


@pytest.mark.parametrize("kind", SUMMARIES)
def test_summary_rows_inside_groups(save, rows, vus, kind):
    table = [["id", "stage", "m"]]
    for group in (rows[:4], rows[4:8], rows[8:]):
        table += group + SUMMARIES[kind](group[0][1], pd.Series([row[2] for row in group]))
    save(table)
    found = vus(*ORDER)
    assert (found.is_right, found.markers["m"]["n_dropped"]) == (True, 0)
    assert "left out as summaries" in found.said


@pytest.mark.parametrize("seed", range(20))
def test_cases_named_like_summaries_are_kept(vus, seed):
    rng = np.random.default_rng(seed)
    order = ["poor", "SD", "average", "good", "total", "max", "best"]
    frame = pd.DataFrame({"stage": rng.permutation(order * 3), "m": rng.integers(1, 9, 21)})
    frame["name"] = rng.permutation(["Max", "Min", "N", "SE-1", *map(str, range(17))])
    frame["remark"] = rng.choice(["average", "", "mean look"], 21)
    frame.to_csv("file", index=False)
    assert vus("--order", ",".join(order)).markers["m"]["n"] == 21


@pytest.mark.parametrize("quoting", [csv.QUOTE_NONNUMERIC, csv.QUOTE_NONE])
@pytest.mark.parametrize("separator", " \t,;")
def test_write_table(study, vus, separator, quoting):
    named = study.set_axis([f"r{i}" for i in range(12)])
    named.to_csv("file", sep=separator, index_label=False, quoting=quoting)
    assert vus().is_right


def test_spaces_never_slide_cells(study, vus):
    Path("file").write_text(study.to_string())
    assert vus().is_right
    study.assign(stage=study.stage.mask(study.m == 3), x=1).to_csv("file", sep=" ")
    assert "cells, but the header has" in vus("--separator", "space").said
    Path("file").write_text("id,stage,m\n1,1,2,5\n2,2,3,5\n3,3,4,5\n")
    assert "Row 2 has 4 cells" in vus().said


@pytest.mark.filterwarnings("ignore:There are few clusters")
def test_one_column_for_each_class(save, vus):
    header = ["subject", "severe", "none", "mild"]
    save([header, ["a", 5, "<1", 2], ["b", "NA", 3, "<1"], ["c", 4, "", 6], ["d", 2, "", ""]])
    y, x = [2, 2, 2, 0, 0, 1, 1, 1], [5, 4, 2, 0, 3, 2, 0, 6]
    (found,) = vus(columns=["--wide", *ORDER]).markers.values()
    assert (found["vus"], found["n_dropped"]) == (pytest.approx(ost.vus_score(y, x)), 1)
    (found,) = vus("--cluster", "subject", columns=["--wide", *ORDER]).markers.values()
    expected = ost.vus(y, x, cluster=list("acdababc"))
    assert found["standard_error"] == pytest.approx(expected.standard_error)
    assert "takes the place of --label" in vus("--wide", *ORDER).said


@pytest.mark.parametrize(
    ("last", "added"),
    [
        ([[], [3.5, 5.38, 8.12], [2.16, 2.32, 2.43]], 0),
        ([[3.5, 5.38, 8.12], [1.87, 2.01, 2.1]], 0),
        ([["", "", "> 11"]], 1),
        ([[], ["", "", 11], ["", "", 12]], 2),
    ],
)
def test_the_ends_of_columns_for_each_class(save, study, vus, last, added):
    save([["none", "mild", "severe"], *study.m.to_numpy().reshape(3, 4).T.tolist(), *last])
    assert vus(columns=["--wide", *ORDER]).markers["value"]["n"] == 12 + added


def test_further_columns_of_a_class_are_not_lost(save, vus):
    save([["a", "", "b", ""], [1, 2, 3, 4], [2, 3, 4, 5]])
    assert "after 'a' has values but no name" in vus(columns=["--wide", "--order", "a,b"]).said


def test_one_case_named_total_is_refused_until_settled(save, rows, vus):
    save([["id", "stage", "m"], *rows[:2], ["Total", *rows[2][1:]], *rows[3:]])
    assert "Error: Row [4] is marked 'Total'" in vus(*ORDER).said
    assert vus(*ORDER, "--as-is", "id").is_right
    save([["id", "stage", "m"], *rows[:2], ["Total", "", 99.5], *rows[2:]])
    assert vus(*ORDER).is_right  # Without a class it can do no harm.


def test_every_known_fault(shared, vus):
    cases = json.loads((shared / "faults/files.json").read_text(encoding="utf-8"))
    for case in cases:
        options = case.get("options", [])
        columns = {"columns": []} if "--wide" in options else {}
        found = vus(*options, **columns, file=shared / "faults" / case["file"])
        if "says" in case:
            assert case["says"] in found.said, case
        else:
            assert found.vus == pytest.approx(case["vus"]), case


def test_summaries_of_long_groups(vus):
    groups = ("".join(f"p{k}{i},{k},{i % 7}\n" for i in range(12_000)) for k in range(3))
    Path("file").write_text("id,stage,m\n" + "".join(f"{rows}Mean,1,3\n" for rows in groups))
    assert vus().markers["m"]["n"] == 36_000
