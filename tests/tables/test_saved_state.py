"""What a file shows beyond its values is used or said, and unused columns never matter."""

import gzip
import re
import struct
import tracemalloc
import zipfile
from datetime import date
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlsxwriter
import xlwt
from openpyxl.chart import BarChart
from openpyxl.styles import Font
from python_calamine import CalamineWorkbook

from ordinalstats.errors import InputError
from ordinalstats.tables import read_table

FILE = Path("file")


def patch(old, new):
    assert old in FILE.read_bytes()
    FILE.write_bytes(FILE.read_bytes().replace(old, new))


@pytest.fixture
def sheet(study):
    page = openpyxl.Workbook().active
    for row in [list(study), *study.to_numpy().tolist()]:
        page.append(row)
    return page


def write_ods(rows, styles=""):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "style")
    )
    spaces += ' xmlns:c="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"'
    with zipfile.ZipFile(FILE, "w") as archive:
        table = f'<table:table table:name="S">{rows}</table:table>'
        body = f"<office:body><office:spreadsheet>{table}</office:spreadsheet></office:body>"
        styles = f"<office:automatic-styles>{styles}</office:automatic-styles>"
        root = "office:document-content"
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("content.xml", f"<{root} {spaces}>{styles}{body}</{root}>")


def ods_row(*cells, attributes=""):
    def cell(x):
        if isinstance(x, str):
            return (
                x if x[0] == "<" else f"<table:table-cell><text:p>{x}</text:p></table:table-cell>"
            )
        return f'<table:table-cell office:value-type="float" office:value="{x}"/>'

    return f"<table:table-row {attributes}>{''.join(map(cell, cells))}</table:table-row>"


@pytest.mark.parametrize(("text", "slots"), [("a", 1), ("a" * 20, 3), ("a" * 600, 76)])
def test_a_weight_that_is_switched_on(study, vus, text, slots):
    frame = study.assign(remark=text, frequency=2, other=1)
    pyreadstat.write_sav(frame, FILE, column_labels={"m": "A"}, missing_ranges={"m": [99]})
    raw = FILE.read_bytes()
    FILE.write_bytes(raw[:76] + struct.pack("<i", 3 + slots) + raw[80:])
    assert (vus().markers, "--counts frequency" in vus().said) == ({}, True)
    assert not vus("--score", "frequency").markers
    assert vus("--counts", "FREQUENCY").markers["m"]["n"] == 24
    assert "frequency" not in vus("--counts", "FREQUENCY").said
    declined = vus("--as-is", "frequency", columns=["--label", "stage"])
    assert {name: found["n"] for name, found in declined.markers.items()} == {"m": 12, "other": 12}
    with pytest.raises(InputError, match="saved with 'frequency' as its weight"):
        read_table(FILE)
    assert read_table(FILE, columns=["frequency"]).numbers("frequency").sum() == 24


def test_a_weight_in_a_portable_file(study, vus):
    pyreadstat.write_por(study.assign(freq=2), FILE)
    text = FILE.read_text().replace("\n", "").replace("/70/", "/64/FREQ70/", 1)
    FILE.write_text("".join(f"{text[i : i + 80]:Z<80}\n" for i in range(0, len(text), 80)))
    assert vus("--counts", "FREQ").is_right
    assert "--counts FREQ" in vus().said


@pytest.mark.parametrize("matters", [True, False])
def test_a_stata_survey_design(study, vus, matters):
    design = {"w": [1.5, 2] * 6, "psu": [*range(6)] * 2} if matters else {"w": 2, "psu": range(12)}
    study.assign(**design).to_stata(FILE, version=114, write_index=False)
    raw, fields = FILE.read_bytes(), b""
    for name, text in [(b"_svy_wvar", b"w\0"), (b"_svy_su1", b"psu\0")]:
        field = b"_dta".ljust(33, b"\0") + name.ljust(33, b"\0") + text
        fields += struct.pack("<bi", 1, len(field)) + field
    at = 109 + 4 * (1 + 33 + 49 + 33 + 81) + 2 * 5  # Past the four columns' descriptions.
    FILE.write_bytes(raw[:at] + fields + raw[at:])
    if matters:
        assert "pass --weight w --cluster psu." in vus().said
        assert "pass --cluster psu." in vus("--weight", "w").said
        assert vus("--weight", "w", "--cluster", "psu").markers
    assert vus(*["--as-is", "w", "--as-is", "psu"] * matters).is_right


def test_a_filter_left_behind(study, vus):
    pyreadstat.write_sav(study.assign(**{"filter_$": [0] + [1] * 11}), FILE)
    found = vus(columns=["--label", "stage"])
    assert found.is_right
    assert "leaves out 1 row" in found.said


@pytest.mark.parametrize(
    "name",
    [
        *["Imputation_", "X_Imputation_", "_IMPUTAT", ".imp", "_mi_m", "X_mi_m", "mi_m", "imp"],
        *["Imputation Number", "imp_num", "imputation_id", "implicate"],
    ],
)
def test_stacked_imputations(study, vus, name):
    pd.concat(study.assign(**{name: m}) for m in range(3)).to_csv(FILE, index=False)
    assert (vus().markers, "--imputation 0" in vus().said) == ({}, True)
    assert vus("--imputation", "0").markers["m"]["n"] == 12
    assert vus("--as-is", name).markers["m"]["n"] == 36
    assert read_table(FILE, imputation=2).numbers("m").index[0] == 26
    with pytest.raises(InputError, match="stacked imputations"):
        read_table(FILE)


@pytest.mark.parametrize("name", ["imp", ".imp"])
def test_copies_may_differ_a_little_in_size(study, vus, name):
    copies = [study[first:].assign(**{name: m}) for m, first in enumerate([0, 1, 1, 2], start=1)]
    pd.concat(copies).to_csv(FILE, index=False)
    assert "marks 4 stacked imputations" in vus().said
    found = vus("--imputation", "2", columns=["--label", "stage"])
    assert {name: marker["n"] for name, marker in found.markers.items()} == {"m": 11}


def test_copies_of_the_imputed_rows_alone_are_not_whole(study, vus):
    copies = [study[min(m, 1) :].assign(_mi_m=m) for m in range(3)]
    pd.concat(copies).to_csv(FILE, index=False)
    assert "Imputation 1 is not whole" in vus("--imputation", "1").said


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (rb"<fill><patternFill ?/></fill>", b"<fill/>"),
        (rb'family val="2"', b'family val="34"'),
        (rb'color theme="1"', b'color rgb="000"'),
        (rb'<c r="B3"', b'<c r="B3" s="7"'),
        (rb"<sheetPr>", b'<sheetPr synchVertical="1">'),
        (rb"<workbookView ", b'<workbookView WindowWidth="100" '),
        (rb"<v>12345</v>", b"<v>NaN</v>"),
    ],
)
def test_a_flaw_beside_the_data_does_no_harm(sheet, vus, old, new):
    sheet["C1"], sheet["C2"] = "unused", 12345
    sheet.parent.save("sound")
    with zipfile.ZipFile("sound") as sound, zipfile.ZipFile(FILE, "w") as flawed:
        assert any(re.search(old, sound.read(part)) for part in sound.namelist())
        for part in sound.namelist():
            flawed.writestr(part, re.sub(old, new, sound.read(part)))
    assert vus().is_right


def test_a_number_too_large_for_its_date_format_is_kept(sheet):
    sheet["B3"], sheet["B3"].number_format = 12345678, "yyyy-mm-dd"
    sheet.parent.save(FILE)
    assert read_table(FILE).numbers("m")[3] == 12345678


def test_imputations_that_are_none_or_not_whole(study, vus):
    study.assign(imp=[0] * 9 + [1] * 3).to_csv(FILE, index=False)
    assert vus().is_right
    study.assign(_mi_m=[0] * 9 + [1] * 3).to_csv(FILE, index=False)
    assert "Imputation 1 is not whole" in vus("--imputation", "1").said
    study.to_csv(FILE, index=False)
    assert "needs a column" in vus("--imputation", "1").said


def test_struck_cells_are_refused_where_they_are_used(sheet, vus):
    sheet["C1"], sheet["C2"] = "unused", 1
    sheet["C2"].font = Font(strike=True)
    sheet.parent.save(FILE)
    assert vus().is_right
    sheet["B5"].font = Font(strike=True)
    sheet.parent.save(FILE)
    assert "Error: In column 'm', from row 5, 1 cell is struck" in vus().said
    assert vus("--as-is", "m").is_right


@pytest.mark.parametrize(("cell", "options"), [("A3", []), ("B3", []), ("C3", ["--cluster", "c"])])
def test_a_formula_with_no_result_is_refused_where_it_is_used(sheet, vus, cell, options):
    sheet["C1"], sheet["D1"], sheet["D2"], sheet[cell] = "c", "unused", "=1+1", "=1+1"
    sheet.parent.save(FILE)
    assert "row 3 has a formula with no stored result" in vus(*options).said
    assert cell != "C3" or vus().is_right


@pytest.mark.parametrize("has_results", [False, True])
def test_formulas_whose_stored_zero_is_a_placeholder(study, vus, has_results):
    with xlsxwriter.Workbook("file") as book:
        page = book.add_worksheet()
        page.write_row(0, 0, list(study))
        for i, (stage, m) in enumerate(study.to_numpy(), start=1):
            page.write(i, 0, stage)
            page.write_formula(i, 1, f"={m}-1.5", None, (m - 1.5) * has_results)
    assert vus().is_right if has_results else "no stored result" in vus().said


def test_what_shows_in_an_xlsx_sheet(sheet, vus):
    sheet.append([2, "#DIV/0!"])
    sheet.append(["#FIELD!", 4])
    sheet["A15"].data_type = "e"
    sheet.row_dimensions[4].hidden = True
    sheet["B2"].number_format, sheet["B6"].number_format = '"<"0.0', "0%"
    sheet["A7"].number_format = '[=2]"mild";0'
    sheet.parent.copy_worksheet(sheet).sheet_state = "hidden"
    sheet.parent.save(FILE)
    found = vus()
    assert found.is_right
    for words in [
        "'m', from row 14, 1 cell shows an error",
        "'stage', from row 15, 1 cell shows an error",
        "hidden or filtered out, but read all the same: [4]",
        "row 2 has '<1.5'",
        "from row 6, 1 cell shows as a percentage",
        "from row 7, 1 cell has a number format",
    ]:
        assert words in found.said


def test_what_shows_in_an_xls_sheet(study, vus):
    book = xlwt.Workbook()
    page = book.add_sheet("S")
    for i, row in enumerate([list(study), *study.to_numpy().tolist(), [1]]):
        for j, value in enumerate(row):
            page.write(i, j, value)
    page.row(13).set_cell_error(1, "#DIV/0!")
    page.row(3).hidden = True
    book.save("file")
    assert vus().is_right
    assert "from row 14, 1 cell shows an error" in vus().said
    assert "all the same: [4]" in vus().said


def test_what_shows_in_an_ods_sheet(study, vus):
    error = '<table:table-cell c:value-type="error"><text:p>Fehler</text:p></table:table-cell>'
    rows = [ods_row(*study), *(ods_row(*row) for row in study.to_numpy())]
    write_ods("".join([*rows, ods_row(1, error, attributes='table:visibility="filter"')]))
    assert vus().is_right
    assert "from row 14, 1 cell shows an error" in vus().said
    assert "all the same: [14]" in vus().said
    write_ods("".join([*rows, ods_row(1, '<table:table-cell table:formula="of:=1"/>')]))
    assert "row 14 has a formula" in vus().said
    line = '<style:text-properties style:text-line-through-style="solid"/>'
    cell = '<table:table-cell table:style-name="s" office:value-type="float" office:value="4"/>'
    style = f'<style:style style:name="s">{line}</style:style>'
    write_ods("".join([*rows, ods_row(1, cell)]), style)
    assert "from row 14, 1 cell is struck" in vus().said


@pytest.mark.parametrize("stray", [" ", "x", 7])
@pytest.mark.parametrize("kind", ["xlsx", "ods"])
def test_memory_follows_the_filled_cells(sheet, study, vus, kind, stray):
    if kind == "xlsx":
        sheet["XFD1048576"] = stray
        sheet.parent.save(FILE)
    else:
        gap = '<table:table-cell table:number-columns-repeated="16000"/>'
        rows = [ods_row(*study), *(ods_row(*row) for row in study.to_numpy())]
        rows += [ods_row(gap, attributes='table:number-rows-repeated="1000000"')]
        write_ods("".join([*rows, ods_row(gap, stray)]))
    tracemalloc.start()
    size = len(read_table(FILE))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (size, vus().is_right) == (12, True)
    assert peak < 10**7


def test_cells_are_those_that_calamine_reads():
    values = [1.5, -2e-300, 7, "a & <b>", "two\nlines", True, date(2020, 2, 29)]
    with xlsxwriter.Workbook("file.xlsx", {"default_date_format": "d/m/yy"}) as book:
        page = book.add_worksheet()
        page.write_column(2, 27, ["x", *values])
        page.write_rich_string(10, 27, "in ", book.add_format({"bold": True}), "runs")
    pd.DataFrame({"x": values}).to_excel("file.ods", index=False)
    for file in ("file.xlsx", "file.ods"):
        page = CalamineWorkbook.from_path(file).get_sheet_by_index(0, load_merged_cells=False)
        (_, *cells) = page.to_python()
        expected = [" ".join(str(cell).removesuffix(".0").split()) for (cell,) in cells]
        assert read_table(file).texts("x").tolist() == expected


WRITERS = {
    "sav": pyreadstat.write_sav,
    "dta": pyreadstat.write_dta,
    "xpt": pyreadstat.write_xport,
    "csv": lambda frame, path: frame.to_csv(path, index=False),
}


@pytest.mark.parametrize("byte", [b"\xe9", b"\x81", b"\0"])
@pytest.mark.parametrize("kind", ["sav", "dta", "csv"])
def test_a_stray_byte_spoils_nothing_else(study, vus, kind, byte):
    named = study.assign(stage=study.stage.map({1: "néant", 2: "léger", 3: "sévère"}))
    WRITERS[kind](named.assign(remark=["caf@ noir"] + ["-"] * 11), FILE)
    patch(b"caf@", b"caf" + byte)
    order = ["--order", "néant,léger,sévère"]
    assert vus("--encoding", "utf-8", *order).is_right
    if kind == "csv" and byte != b"\0":  # The file is then no UTF-8, and declares nothing.
        assert "If its letters are garbled" in vus(*order).said
    else:
        assert vus(*order).is_right


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", ["норма", "лёгкая форма", "тяжёлая форма"]),
        ("cp932", ["正常です", "軽度の症状", "重度の症状"]),
        ("gb18030", ["正常", "轻度疾病", "重度疾病"]),
        ("cp949", ["정상", "경증 환자", "중증 환자"]),
        ("utf-16-be", ["néant", "léger", "sévère"]),
    ],
)
def test_the_encoding_of_text_is_detected(study, vus, encoding, names):
    study.assign(stage=[names[k - 1] for k in study.stage]).to_csv(FILE, encoding=encoding)
    assert vus("--order", ",".join(names)).is_right


def test_the_first_accent_may_come_late():
    FILE.write_text("g,x\n" + "a,1\n" * 100_000 + "é,2\n", encoding="utf-8")
    assert read_table(FILE).texts("g").iloc[-1] == "é"


@pytest.mark.parametrize("shown", ["#N/A", "#DIV/0!", "#WERT!", "Err:502"])
def test_an_error_that_an_ods_file_stores_as_zero(shown):
    def zero(text):
        kind = 'office:value-type="float" office:value="0"'
        return f"<table:table-cell {kind}><text:p>{text}</text:p></table:table-cell>"

    rows = [("g", "x"), (1, zero(shown)), (2, zero("0.00")), (3, zero("###"))]
    write_ods("".join(ods_row(*row) for row in rows))
    assert read_table(FILE).numbers("x").fillna(9).tolist() == [9, 0, 0]


@pytest.mark.parametrize("kind", ["chart", "empty chart", "module", "lost part", "empty"])
def test_a_sheet_without_cells_stops_nothing(sheet, vus, kind):
    book = sheet.parent
    other = (book.create_chartsheet if "chart" in kind else book.create_sheet)("Other", 0)
    if kind == "chart":
        other.add_chart(BarChart())
    book.save("book.xlsx")
    with zipfile.ZipFile("book.xlsx") as old, zipfile.ZipFile(FILE, "w") as new:
        for name in old.namelist():
            part = old.read(name)
            if (kind, name) != ("lost part", "xl/worksheets/sheet1.xml"):
                new.writestr(
                    name, part.replace(b':id="rId1"', b':id=""') if kind == "module" else part
                )
    assert vus().is_right
    assert vus("--sheet", "sheet").is_right
    assert "'Other'" in vus("--sheet", "Other").said.partition("Error")[2]


def test_formulas_that_give_zero_or_empty_text_are_results(sheet):
    sheet["C1"], sheet["C2"], sheet["C3"] = "x", "=0", '=""'
    sheet.parent.calculation.fullCalcOnLoad = None
    sheet.parent.save("book.xlsx")
    with zipfile.ZipFile("book.xlsx") as old, zipfile.ZipFile(FILE, "w") as new:
        for name in old.namelist():
            part = re.sub(rb"<f>0</f><v ?/?>(</v>)?", b"<f>0</f><v>0</v>", old.read(name))
            new.writestr(name, part.replace(b'<c r="C3">', b'<c r="C3" t="str">'))
    assert read_table(FILE).numbers("x").dropna().tolist() == [0]


@pytest.mark.parametrize("kind", WRITERS)
def test_the_encoding_applies_to_names_values_and_labels(study, vus, kind):
    frame = study.assign(stage=study.stage.map({1: "@@a", 2: "@@b", 3: "@@c"}))
    labels = {"variable_value_labels": {"stage": {1: "@@a", 2: "@@b", 3: "@@c"}}}
    is_labelled = kind in ("sav", "dta")
    WRITERS[kind](study, FILE, **labels) if is_labelled else WRITERS[kind](frame, FILE)
    for letter in b"abc":
        patch(b"@@%c" % letter, "Жж".encode("cp1251") + bytes([letter]))
    order = ["--order", "Жжa,Жжb,Жжc"]
    assert vus("--encoding", "cp1251", *order).is_right
    assert "Name the right one with --encoding" in vus("--encoding", "utf-8", *order).said


def test_a_cell_that_cannot_be_converted_matters_only_where_it_is_used(study, vus):
    pyreadstat.write_sav(study.assign(born=1e17), FILE, variable_format={"born": "DATE11"})
    assert vus().is_right
    assert "Column 'born' cannot be read" in vus("--cluster", "born").said
    broken = pa.array([b"\xff"] * 12).view(pa.string())
    pq.write_table(pa.table({"born": broken, **study}), FILE)
    assert vus(columns=["--label", "stage"]).is_right
    assert "Column 'born' cannot be read" in vus("--cluster", "born").said
    study.assign(x=["1 mg", *range(11)], long="a" * 200_000).to_csv(FILE, index=False)
    found = vus(columns=["--label", "stage"])
    assert found.is_right
    assert "left out. Column 'x' must hold numbers, but row 2" in found.said


def test_sas_files(study, vus):
    # Written by R's haven: the study, and one more case whose marker is .A.
    raw = gzip.decompress((Path(__file__).parent / "data/study.sas7bdat.gz").read_bytes())
    FILE.write_bytes(raw)
    assert vus().is_right
    assert read_table(FILE).texts("site").iloc[0] == "Genève"
    pyreadstat.write_xport(study, FILE, variable_format={"stage": "STAGEF"})
    assert "the format STAGEF" in vus().said
    FILE.write_bytes(FILE.read_bytes() + FILE.read_bytes()[240:])
    assert "2 SAS data sets" in vus().said


def test_a_zip_of_one_table(sheet, study, vus):
    sheet.parent.save("book.xlsx")
    with zipfile.ZipFile(FILE, "w") as archive:
        archive.write("book.xlsx", "data/book.xlsx")
        for name in ("README.txt", "__MACOSX/data/._book.xlsx", "data/form.pdf"):
            archive.writestr(name, "About")
    assert vus().is_right
    with zipfile.ZipFile(FILE, "a") as archive:
        archive.writestr("more.csv", study.to_csv())
    assert "one table, but has ['data/book.xlsx', 'more.csv']" in vus().said
