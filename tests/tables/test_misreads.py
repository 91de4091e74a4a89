"""Files that could be read wrongly without anyone noticing."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from ordinalstats.errors import InputError
from ordinalstats.tables import read_table

ROWS = [[i + 1, i % 3, i / 4] for i in range(30)]
VALUES = [row[2] for row in ROWS]


def text(rows=ROWS, header="id,g,x"):
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def read(content, **options):
    return read_table(io.StringIO(content), columns=["g", "x"], **options)


def workbook(rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save("book.xlsx")
    return read_table("book.xlsx", columns=["g"])


@pytest.mark.parametrize(
    "footer",
    ["Mean,1,2\nSD,0.8,1\n", "Average,1,2\n", "\nMedian,1,2\nMax,2,4\n", "Total (n=30),30,66\n"],
)
def test_summary_rows_are_no_cases(footer):
    table = read(text() + footer)
    assert table.numbers("x").tolist() == VALUES
    assert "Below the data" in table.notes[0]


def test_last_cases_are_no_footer():
    sparse = text([[*row, 1, 2, 3, 4] for row in ROWS], "id,g,x,a,b,c,d") + "\n31,2,9,,,,\n"
    assert read(sparse).numbers("x").tolist() == [*VALUES, 9]
    assert len(read(text([[f"p{i}", g, x] for i, g, x in ROWS]) + "Max,1,2\n")) == 31
    resection = text([["partial", 1]] * 300 + [["total", 2]] * 20, "g,x")
    assert read(resection).labels("g").value_counts().to_dict() == {"partial": 300, "total": 20}


@pytest.mark.parametrize(
    ("first", "is_data"),
    [
        (",,mg/dL", False),
        (",-,mg", False),
        (",-,-", False),
        ("(no.),[grade],", False),
        (",,<0.5", True),
        (",1,n/a", True),
    ],
)
def test_a_row_of_units(first, is_data):
    table = read(text(header=f"id,g,x\n{first}"))
    assert len(table) == 30 + is_data
    assert table.labels("g").index[-1] == 32


def test_a_stray_quote_does_not_swallow_rows():
    dittos = [[*row, '"' if row[0] in (4, 9) else "a"] for row in ROWS]
    with pytest.raises(InputError, match="row 5 swallows the next 5"):
        read(text(dittos, "id,g,x,remark"))
    remarks = text([[*row, '"a\nb, c, d, 1"'] for row in ROWS], "id,g,x,remark")
    assert read(remarks + ",,,\nNA,NA,NA,NA\n").numbers("x").isna().tolist() == [0] * 30 + [1]


def test_a_list_in_another_column_does_not_make_thousands():
    with pytest.raises(InputError, match="--decimal"):
        read(text([['"1,2"', 0, 2], ['"1,3"', 1, 1.234]])).numbers("x")
    table = read("z;g;x\n0,5;0;987\n1,5;1;1.234\n")
    assert table.numbers("x").tolist() == [987, 1234]
    assert "'1.234' is read as 1234" in table.notes[-1]


@pytest.mark.parametrize(
    ("last", "note"),
    [
        ("31,99,1", "has 99 apart"),
        ("31,1,999", "has 999 apart"),
        (f",1,{sum(VALUES)}", "sum of the rows above in row 32"),
        ("id,g,1", "mostly numbers, but row 32 has 'g'"),
        ("31,1.1,1\n32,1.10,1", "'1.1' and '1.10' are one number"),
        ("31,1,80\n32,1,99", None),
    ],
)
def test_doubtful_values_are_pointed_out(last, note):
    table = read(text() + last, as_is="*")
    table.labels("g"), table.numbers("x"), table.texts("id")
    assert note in " ".join(table.notes) if note else table.notes == ()


def test_a_total_is_refused_only_if_it_would_count():
    with pytest.raises(InputError, match=r"row 32.*--as-is x"):
        read(text() + f",1,{sum(VALUES)}").numbers("x")
    assert read(text() + f"31,,{sum(VALUES)}").numbers("x").count() == 31


def test_words_that_appear_late_in_a_long_file():
    table = read(text([[1, "mild", "TRUE"]] * 400 + [[1, "NA", ""], [1, "severe", "FALSE"]]))
    assert table.labels("g", ["mild", "severe"]).cat.codes.tolist() == [0] * 400 + [-1, 1]
    np.testing.assert_array_equal(table.numbers("x"), [1] * 400 + [np.nan, 0])


def test_merged_cells_and_a_header_of_two_rows():
    rows = [["g", "x", None], [None, "pre", "post"], [0, 1, 2], [None, 3, 4], [1, 5, 6]]
    table = workbook(rows, ["A1:A2", "B1:C1", "A3:A4"])
    assert table.to_frame().to_dict("list") == {"g": [0, 0, 1], "pre": [1, 3, 5], "post": [2, 4, 6]}


def test_cell_types_in_a_workbook():
    table = workbook([["id", "g", "x"], [7, 0, 1], ["7", 1, True]])
    assert table.texts("id").tolist() == ["7", "7"]
    with pytest.raises(InputError, match="row 3 has 'True'"):
        table.numbers("x")


def test_value_labels_that_mean_missing():
    frame = pd.DataFrame({"g": [0, 1, 8, 9] * 2, "x": [1, 2, 3, 4, 5, 6, 7, 77]})
    names = {"g": {0: "low", 1: "high", 8: "Refused", 9: "Missing"}, "x": {77: "not done"}}
    pyreadstat.write_sav(frame, "file", variable_value_labels=names)
    table = read_table("file", missing=["refused"])
    assert table.labels("g").cat.codes.tolist() == [0, 1, -1, -1] * 2
    table.numbers("x")
    assert "77 ('not done')" in table.notes[-1]


def test_what_is_no_table_of_cells():
    pd.DataFrame({"g": [0, 1], "x": [[1], [2]]}).to_parquet("file")
    with pytest.raises(InputError, match="must hold numbers, but row 1"):
        read_table("file").numbers("x")
    with pytest.raises(InputError, match="holds HTML"):
        read("<html>\n<table>")
