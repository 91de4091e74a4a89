"""Random tables come back from every format that can be written here."""

import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from ordinalstats.tables import read_table

NAMES = ["None", "mild", "it's bad", 'a "b"', "a, b", "average", "SD", "50%", "{x}", "N"]


def labelled(write):
    def save(frame):
        codes = frame.STAGE.cat.codes
        labels = {"STAGE": dict(enumerate(frame.STAGE.cat.categories))}
        write(frame.assign(STAGE=codes.mask(codes < 0)), "file", variable_value_labels=labels)

    return save


def as_text(frame):
    return frame.assign(STAGE=frame.STAGE.astype(object).fillna(""))


def excel(engine):
    def save(frame):
        content = io.BytesIO()
        as_text(frame).to_excel(content, engine=engine, index=False)
        Path("file").write_bytes(content.getvalue())

    return save


def xls(frame):
    book = xlwt.Workbook()
    page = book.add_sheet("S")
    for i, row in enumerate([list(frame), *frame.to_numpy().tolist()]):
        for j, value in enumerate(row):
            page.write(i, j, None if pd.isna(value) else value)
    book.save("file")


def arff(frame):
    def cells(row):
        return ",".join("?" if pd.isna(value) else repr(value) for value in row)

    head = "@relation r\n@attribute ID string\n@attribute STAGE {%s}\n@attribute X real\n@data\n"
    body = "\n".join(map(cells, frame.to_numpy().tolist()))
    Path("file").write_text(head % cells(frame.STAGE.cat.categories) + body)


def zipped(frame):
    with zipfile.ZipFile("file", "w") as archive:
        archive.writestr("a.csv", frame.to_csv(index=False))


WRITERS = {
    "csv": lambda frame: frame.to_csv("file", index=False),
    "European csv": lambda frame: frame.to_csv("file", index=False, sep=";", decimal=","),
    "write.table": lambda frame: frame.to_csv(
        "file", sep=" ", index_label=False, na_rep="NA", quoting=2
    ),
    "zip": zipped,
    "openpyxl": excel("openpyxl"),
    "xlsxwriter": excel("xlsxwriter"),
    "ods": excel("odf"),
    "xls": xls,
    "sav": labelled(pyreadstat.write_sav),
    "dta": labelled(pyreadstat.write_dta),
    "por": lambda frame: pyreadstat.write_por(as_text(frame), "file"),
    "xpt": lambda frame: pyreadstat.write_xport(as_text(frame), "file"),
    "parquet": lambda frame: frame.to_parquet("file"),
    "arff": arff,
}


@st.composite
def tables(draw):
    order = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=5, unique=True))
    further = draw(st.lists(st.integers(-1, len(order) - 1), max_size=12))
    codes = draw(st.permutations([*range(len(order)), *further]))
    number = st.integers(-(10**6), 10**6).map(lambda k: k / 16) | st.sampled_from([0.5, np.nan])
    x = draw(st.lists(number, min_size=len(codes), max_size=len(codes)))
    stage = pd.Categorical.from_codes(codes, order, ordered=True)
    return pd.DataFrame({"ID": [f"p{i}" for i in range(len(x))], "STAGE": stage, "X": x})


@pytest.mark.parametrize("kind", WRITERS)
@settings(max_examples=25)
@given(frame=tables())
def test_a_table_comes_back(kind, frame):
    WRITERS[kind](frame)
    table = read_table("file", columns=["stage", "x"], as_is="*")
    has_order = kind in ("sav", "dta", "parquet", "arff")
    labels = table.labels("stage", None if has_order else list(frame.STAGE.cat.categories))
    assert list(labels.cat.categories) == list(frame.STAGE.cat.categories)
    assert labels.cat.codes.tolist() == frame.STAGE.cat.codes.tolist()
    assert table.texts("id").tolist() == frame.ID.tolist()
    np.testing.assert_allclose(table.numbers("x"), frame.X, rtol=1e-12 if kind == "por" else 0)
