import gzip
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ordinalstats.errors import InputError
from ordinalstats.tables import _source, read_table

ORDER = ["None", "léger", "severe"]
LABELS, VALUES = ["None", "léger", "severe", "None", "severe"], [0.5, -2.25, 1234.5, np.nan, 7]
CLEAN = "id,stage,x\n1,None,0.5\n2,léger,-2.25\n3,severe,1234.5\n4,None,\n5,severe,7\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
FRAME = pd.DataFrame({"stage": LABELS, "x": VALUES})


def read(content, **options):
    return read_table(
        io.BytesIO(content.encode() if isinstance(content, str) else content), **options
    )


def assert_is_clean(table, order=ORDER):
    labels = table.labels("stage", order)
    assert (labels.tolist(), list(labels.cat.categories), labels.cat.ordered) == (
        LABELS,
        ORDER,
        True,
    )
    np.testing.assert_array_equal(table.numbers("x"), VALUES)


@pytest.mark.parametrize("columns", [(), ("stage", "x")])
@pytest.mark.parametrize(
    ("content", "note"),
    [
        (CLEAN, None),
        (CLEAN.encode("utf-8-sig"), None),
        (gzip.compress(CLEAN.encode(), mtime=0), None),
        (CLEAN.replace("\n", "\r"), None),
        (CLEAN.replace("\n", "\r\r\n"), None),
        (CLEAN.replace("\n", ",,\n") + ",,,,\n\n", None),
        ("".join(f",{line}\n\n" for line in CLEAN.splitlines()), None),
        (CLEAN.replace(",", " ,\N{NO-BREAK SPACE}").replace("-", "\N{MINUS SIGN}"), None),
        (CLEAN.replace("1234.5", '"1,234.5"').replace("stage,x", " STAGE,X"), None),
        (CLEAN.encode("utf-16"), "utf-16"),
        (CLEAN.encode("utf-16-le"), "utf-16"),
        (CLEAN.replace("\n", "\r\n").encode("cp1252"), "cp1252"),
        (CLEAN.replace(",", "\t"), "tabs"),
        (CLEAN.replace(",", ";"), "semicolons"),
        (EUROPEAN, "decimal commas"),
        ("sep=;\n" + EUROPEAN.replace("1234", "1.234"), "decimal commas"),
        (EUROPEAN.replace("1234", "1\N{NARROW NO-BREAK SPACE}234"), "decimal commas"),
        ("Trial 7, final\n\n".replace(", ", " ") + CLEAN, "row 3"),
        (CLEAN + "Total,,1239.75\n\nSource: our own files\n", "Below the data, 2 rows"),
        (CLEAN.replace("5,severe", "5,SEVERE"), "letter case"),
        *(
            (CLEAN.replace("None,\n", f"None,{gap}\n"), "missing")
            for gap in ["n/a", ".", "-", "?", "None", "#DIV/0!"]
        ),
    ],
    ids=lambda value: repr(value)[:25],
)
def test_messy_text_reads_as_the_clean_file(content, note, columns):
    table = read(content, columns=columns)
    assert_is_clean(table)
    assert note is None or note in " ".join(table.notes)


def test_overrides():
    content = (
        CLEAN.replace(",", ":")
        .replace("None:\n", "None:-999.0\n")
        .replace("id", "č")
        .encode("cp1250")
    )
    options = {"separator": ":", "encoding": "cp1250", "decimal": ".", "header_row": 2}
    assert_is_clean(read(b"a:b:c\n" + content, **options, missing=["-999"]))
    with pytest.raises(InputError, match="--missing=-999"):
        read(b"a:b:c\n" + content, **options).numbers("x")
    assert read("g;x\n1;987\n2;1.234\n", decimal=",").numbers("x").tolist() == [987, 1234]


def test_classes_that_look_missing_or_alike():
    assert read("g,x\nNA,1\nEU,2\n").labels("g", ["NA", "EU"]).tolist() == ["NA", "EU"]
    assert read("g,x\n-,1\n+,2\n++,3\n").labels("g").tolist() == ["-", "+", "++"]
    assert read("g,x\na,1\nA,2\n").labels("g", ["A", "a"]).cat.codes.tolist() == [1, 0]
    assert list(read("g;x\n10;1\n0,5;2\n9;3\n").labels("g").cat.categories) == [0.5, 9, 10]
    assert read("g,x\n007,1\n7,2\n").texts("g").tolist() == ["007", "7"]
    assert len(read("g,x\n1,1\nNA,NA\n,\n2,2\n")) == 3


def test_a_last_group_after_an_empty_row_is_data():
    assert len(read("g,x,y\n1,1,1\n1,2,2\n1,3,3\n\naverage,4,\n2,5,5\n")) == 5


@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=8), st.booleans())
def test_floats_come_back_exactly(values, is_european):
    text = "g,x\n" + "".join(f"1,{value!r}\n" for value in [0.5, *values])
    table = read(text.replace(",", ";").replace(".", ",") if is_european else text)
    assert list(map(float, table.numbers("x")))[1:] == values


def test_workbooks():
    with pd.ExcelWriter("book.xlsx") as book:
        pd.DataFrame({"About": ["a trial"]}).to_excel(book, sheet_name="Notes", index=False)
        FRAME.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
    for options in [{"sheet": "data"}, {"sheet": 2}, {"columns": ["stage", "x"]}]:
        assert_is_clean(read_table("book.xlsx", **options))
    with pytest.raises(InputError, match=r"Several sheets .*'Notes', 'Data'"):
        read_table("book.xlsx")


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_value_labels_give_the_class_order(write):
    coded = FRAME.assign(stage=[ORDER.index(label) for label in LABELS])
    write(
        coded,
        "file",
        variable_value_labels={"stage": {2: "severe", 9: "unknown", 0: "None", 1: "léger"}},
    )
    table = read_table("file")
    assert_is_clean(table, order=None)
    assert "declares ['unknown']" in table.notes[-1]
    assert table.labels("stage", [2, 1, 0]).cat.codes.tolist() == [2, 1, 0, 2, 0]


def test_parquet_and_arff():
    FRAME.assign(stage=pd.Categorical(LABELS, ORDER, ordered=True)).to_parquet("file")
    assert_is_clean(read_table("file"), order=None)
    head = "% A trial\n@RELATION t\n@attribute id string\n"
    head += "@attribute 'stage' {None, 'léger',severe}\n@attribute x real\n@data\n"
    table = read(head + CLEAN.partition("\n")[2].replace(",\n", ",?\n"))
    assert_is_clean(table, order=None)
    assert table.to_frame()["stage"].cat.ordered


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("0.5", "0.5 mg"), "'x' must hold numbers, but row 2 has '0.5 mg'"),
        (
            CLEAN.replace("id,", "X ,").replace("X ", "x"),
            "Columns 1 and 3 are both named 'x', and differ in row 2",
        ),
        (
            CLEAN.replace("3,severe", "3,very_bad").replace("5,severe", "5,Very bad"),
            "twice: row 4 .* row 6",
        ),
        (CLEAN.replace("-2.25", "-2,25"), "Row 3 has 4 cells"),
        (CLEAN.replace("2,léger", "léger"), "Row 3 has 2 cells"),
        (CLEAN.replace("3,severe", '3,"severe'), "Row 4|quote"),
        (EUROPEAN.replace("0,5", "0.5"), "mixes decimal points and commas: row 2 .* row 3"),
        ("stage;x\n1;987\n2;1.234\n", "row 3 has '1.234', whose mark"),
        ('stage,x\n1,"1,234"\n', "row 2 has '1,234', whose mark"),
        (CLEAN.replace("stage", "stages"), r"Did you mean \['stages'\]"),
        ("1,2\n3,4\n", "No header row"),
        ("a," * 20_001 + "\n", "20,000 columns"),
        (b"PK\x03\x04junk", "looks like a spreadsheet"),
        (b"$FL2junk", "looks like a SPSS"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "Cannot read"),
        ("@relation r\n@attribute x real\n@attribute y real\n@data\n{0 1}\n", "Sparse"),
    ],
    ids=lambda value: repr(value)[:25],
)
def test_ambiguity_is_refused_with_its_place(content, message):
    with pytest.raises(InputError, match=message):
        (table := read(content)).labels("stage"), table.numbers("x")


def test_options_that_cannot_apply_and_sizes_past_the_limit_are_refused(monkeypatch):
    with pytest.raises(InputError, match="--sheet does not apply"):
        read(CLEAN, sheet=1)
    monkeypatch.setattr(_source, "MAX_BYTES", 1000)
    Path("big.gz").write_bytes(gzip.compress(CLEAN.encode() * 100))
    with pytest.raises(InputError, match="more than 1,000 bytes"):
        read_table("big.gz")


@pytest.mark.parametrize(
    ("file", "options", "label", "counts", "marker"),
    [
        ("CTG.xlsx", {}, "NSP", {1: 1655, 2: 295, 3: 176}, "AC#2"),
        (
            "BaseWine_Red_e_White.csv",
            {},
            "quality",
            dict(enumerate([30, 216, 2138, 2836, 1079, 193, 5], 3)),
            "density",
        ),
        (
            "winequality-red.csv",
            {},
            "quality",
            dict(enumerate([10, 53, 681, 638, 199, 18], 3)),
            "fixed acidity",
        ),
        (
            "user_knowledge.xls",
            {"sheet": "Training_Data"},
            "UNS",
            {"very_low": 24, "High": 63, "Low": 83, "Middle": 88},
            "PEG",
        ),
        (
            "user_knowledge.xls",
            {"sheet": "Test_Data"},
            "UNS",
            {"Very Low": 26, "High": 39, "Low": 46, "Middle": 34},
            "PEG",
        ),
        (
            "gradschool.dta",
            {},
            "apply",
            {"unlikely": 220, "somewhat likely": 140, "very likely": 40},
            "gpa",
        ),
        (
            "grub-damage.arff",
            {},
            "class",
            {"low": 49, "average": 41, "high": 46, "veryhigh": 19},
            "damage_rankALL",
        ),
    ],
)
def test_files_as_people_saved_them(shared, file, options, label, counts, marker):
    table = read_table(shared / "data/as-saved" / file, **options)
    labels = table.labels(label)
    assert labels.value_counts().to_dict() == counts
    assert (
        list(labels.cat.categories) == list(counts) if labels.cat.ordered else file.endswith("xls")
    )
    assert len(table) == table.numbers(marker).count() == sum(counts.values())
