"""A labelled column is judged on its codes and its labels together, whatever its part."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from ordinalstats.errors import InputError
from ordinalstats.tables import read_table

NAN = np.nan


@pytest.fixture(params=["sav", "dta"])
def save(request):
    def write(frame, **labels):
        getattr(pyreadstat, f"write_{request.param}")(frame, "file", variable_value_labels=labels)
        return read_table("file")

    return write


def encoded(values):
    """Number texts by the alphabet, as Stata's encode does."""
    texts = sorted(set(map(str, values)))
    return [texts.index(str(value)) + 1 for value in values], dict(enumerate(texts, start=1))


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["10", "2", "9"], [10, 2, 9]),
        (["1,5", "10,5", "2,5"], [1.5, 10.5, 2.5]),
        (["10", "2", ".", "NA", "n/a"], [10, 2, NAN, NAN, NAN]),
        (["10.5", "3.5", "<2.6"], [10.5, 3.5, 2.55]),
        (["-1", "-2", "0"], [-1, -2, 0]),
    ],
)
def test_labels_that_are_numbers_are_the_values(save, texts, numbers):
    codes, labels = encoded(texts)
    table = save(pd.DataFrame({"x": codes}), x=labels)
    np.testing.assert_array_equal(table.numbers("x"), numbers)
    np.testing.assert_array_equal(table.to_frame()["x"], numbers)
    assert "labels_as_values" in table.notes.codes


def test_a_word_among_encoded_numbers_is_refused_and_its_advice_works(save):
    codes, labels = encoded(["1.5", "2.5", "3", "clotted"])
    with pytest.raises(InputError, match=r"row 4 has 'clotted'.*--missing=x=clotted"):
        save(pd.DataFrame({"x": codes}), x=labels).numbers("x")
    # 3 is the code of "3" and 2 that of "2.5": only the label counts.
    found = read_table("file", missing=["clotted", "2"]).numbers("x")
    np.testing.assert_array_equal(found, [1.5, 2.5, 3, NAN])


def test_encoded_counts_and_classes(save, study, vus):
    counts = [10, 2, 9] * 4
    study.assign(n=counts).to_csv("plain", index=False)
    (n, n_labels), (stage, stage_labels) = encoded(counts), encoded(study.stage * 5)
    save(study.assign(n=n, stage=stage), n=n_labels, stage=stage_labels)
    assert vus("--counts", "n").vus == vus("--counts", "n", file="plain").vus
    for options, order in [
        ([], [5, 10, 15]),
        (["--order", "5,10,15"], [5, 10, 15]),
        (["--order", "3,1,2"], [3, 1, 2]),
    ]:
        assert (vus(*options).is_right, vus(*options).order) == (True, order)


@pytest.mark.parametrize(
    "labels",
    [
        {1: "none", 2: ".", 3: "severe"},
        {1: "none", 2: "-", 3: "severe"},
        {1: "none", 2: "?", 3: "severe"},
        {1: "none", 2: ".", 3: "."},
        {1: "-", 2: "+", 3: "++"},
        {1: "no", 2: "Don't know", 3: "yes"},
        {1: "no teeth missing", 2: "missing tooth", 3: "missing teeth"},
        {1: "improved", 2: "stable", 3: "declined"},
        {1: "none", 2: "2", 3: "severe"},
        {1: "mild", 2: "mild", 3: "severe"},
        {1: "<5", 2: "5-10", 3: ">10"},
        {1: "0", 2: "0.5", 3: "2 or more"},
        {1: "None", 2: "0.5", 3: "1.5"},
        {1: "<7", 2: "7", 3: ">7"},
        {1: "0%", 2: "<25%", 3: "<50%"},
        {1: "NC", 2: "MCI", 3: "AD"},
        {1: "No response", 2: "Partial", 3: "Complete"},
    ],
    ids=str,
)
def test_points_of_a_scale_are_kept(save, study, vus, labels):
    table = save(study, stage=labels)
    assert vus().is_right
    assert table.numbers("stage").tolist() == study.stage.tolist()
    assert table.texts("stage").nunique() == 3


@pytest.mark.parametrize("code", [-1, 0, 4, 8, 99])
@pytest.mark.parametrize(
    "label",
    ["Missing", "DON\u2019T KNOW", "8. Refused", "DK/NA", "n/a", "Not applicable (skipped)"],
)
def test_no_answer_is_missing_in_every_part(save, code, label):
    table = save(pd.DataFrame({"x": [1, 2, 3, code]}), x={1: "never", 3: "always", code: label})
    np.testing.assert_array_equal(table.numbers("x"), [1, 2, 3, NAN])
    assert table.labels("x").cat.codes.tolist() == [0, 1, 2, -1]
    assert table.texts("x").tolist() == ["1", "2", "3", None]
    assert f"{code} ({label!r})" in " ".join(table.notes)
    assert table.labels("x", ["never", 2, "always", label]).cat.codes.tolist() == [0, 1, 2, 3]


def test_a_code_set_apart_is_refused_in_any_language(save):
    labels = {1: "mai", 4: "sempre", 8: "non so"}
    table = save(pd.DataFrame({"x": [1, 2, 3, 4, 8], "age": [8, 9, 7, 6, 5]}), x=labels)
    for read in (table.numbers, table.labels):
        with pytest.raises(InputError, match=r"8 \('non so'\).*--missing=x=8"):
            read("x")
    followed = read_table("file", missing=["x=8"])
    assert (followed.numbers("x").count(), followed.numbers("age").count()) == (4, 5)


@pytest.mark.parametrize(
    "levels", [["low", "medium", "high"], ["2 mg", "5 mg", "10 mg"], ["<18", "18-64", "65+"]]
)
def test_codes_that_follow_the_alphabet_give_no_order(save, levels):
    codes, labels = encoded(levels)
    table = save(pd.DataFrame({"x": codes}), x=labels)
    with pytest.raises(InputError, match=r"follows the alphabet.*--levels.*--as-is x"):
        table.numbers("x")
    assert not table.labels("x").cat.ordered
    assert not table.to_frame()["x"].cat.ordered
    assert read_table("file", as_is=["x"]).labels("x").cat.ordered
    assert table.numbers("x", levels).cat.codes.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    "levels",
    [
        ["mild", "moderate", "severe"],
        ["None", "mild", "severe"],
        ["Stage I", "Stage II", "Stage III"],
        ["A", "B", "C"],
        ["Grade 1", "Grade 2", "Grade 3"],
    ],
)
def test_a_true_order_may_follow_the_alphabet(save, study, vus, levels):
    save(study, stage=dict(enumerate(levels, start=1)))
    assert vus().is_right


def test_labelled_text(study, vus):
    study.loc[12] = [4, 0.0]
    names = ["none", "mild", "severe", "Missing"]
    for codes in ("1239", "nmsx"):
        coded = study.assign(stage=[codes[int(k) - 1] for k in study.stage])
        labels = {"stage": dict(zip(codes, names, strict=True))}
        pyreadstat.write_sav(coded, "file", variable_value_labels=labels)
        assert vus("--order", "none,mild,severe").is_right
        assert vus("--order", ",".join(codes[:3])).is_right
        assert vus().is_right if codes.isdigit() else "order is unknown" in vus().said


def test_declared_missing_codes_are_named_and_keep_the_labels(study, vus):
    study.loc[12], study.loc[13] = [7, 1.0], [1, 950.0]
    labels = {"stage": {1: "none", 2: "mild", 3: "severe", 7: "lost"}}
    ranges = {"stage": [7], "m": [{"lo": 900, "hi": 990}]}
    pyreadstat.write_sav(study, "file", variable_value_labels=labels, missing_ranges=ranges)
    assert vus().is_right
    assert "[7 ('lost')] count as missing" in vus().said
    tagged = study[:13].assign(stage=[*study.stage[:12].astype(int), "a"])
    labels["stage"]["a"] = labels["stage"].pop(7)
    pyreadstat.write_dta(
        tagged, "file", variable_value_labels=labels, missing_user_values={"stage": ["a"]}
    )
    assert (vus().is_right, vus().order) == (True, ["none", "mild", "severe"])


def test_to_frame_keeps_measurements_as_numbers(save):
    frame = pd.DataFrame({"x": np.arange(2000) / 4, "age": np.arange(2000) % 9 + 82})
    frame["rating"], frame["town"] = np.arange(2000) % 5 + 1, np.arange(2000)
    labels = {"x": {77: "not done"}, "age": {90: "90 or over"}, "rating": {1: "never", 5: "always"}}
    found = save(frame, **labels, town={i: f"t{i}" for i in range(2000)}).to_frame()
    np.testing.assert_array_equal(found["x"], frame.x.mask(frame.x == 77))
    assert found["age"].tolist() == frame.age.tolist()
    assert list(found["rating"].cat.categories) == ["never", "2", "3", "4", "always"]
    assert found["town"].iloc[-1] == "t1999"


def test_a_single_precision_code_can_be_declared_missing():
    pd.DataFrame({"x": np.float32([1, -99.9])}).to_stata("file", write_index=False)
    assert read_table("file", missing=["-99.9"]).numbers("x").count() == 1


def test_declared_order(study, vus):
    def categorical(*levels):
        return pd.Categorical.from_codes(study.stage - 1, levels, ordered=True)

    study.assign(stage=categorical("z", "b", "c", "Don't know")).to_parquet("file")
    assert (vus().is_right, vus().order) == (True, ["z", "b", "c"])
    study.assign(stage=categorical(30, 20, 10), x=categorical(3, 2, 1)).to_parquet("file")
    assert "'stage' was saved as an ordered categorical" in vus().said
    followed = vus("--order", "30,20,10", "--score", "x")
    assert "'x' was saved as an ordered categorical" in followed.said
    assert list(followed.markers) == ["m"]
    assert (vus().markers, vus("--as-is", "stage").order) == ({}, [10, 20, 30])
    assert "'stage' was saved" not in followed.said
    followed = vus("--order", "30,20,10", "--score", "x", "--levels", "x=3,2,1")
    assert [m["vus"] for m in followed.markers.values()] == pytest.approx([37 / 64, 1])


def test_arff_syntax_and_order():
    Path("file").write_text(
        "@relation r % of {braces}\n"
        "@attribute\t'the class'\t{'a}b', \"it's\",\t'50%, or so'} % low to high }\n"
        "@attribute x numeric\n@data % now\n"
        "'a}b',1 % a remark, with a comma\n\"it's\"\t2\n'50%, or so' 3, {4}\n'it\\'s',?%none\n"
    )
    table = read_table("file", as_is=["instance_weight"])
    assert table.labels("the class").cat.codes.tolist() == [0, 1, 2, 1]
    np.testing.assert_array_equal(table.numbers("x"), [1, 2, 3, NAN])
    assert table.numbers("instance_weight").tolist() == [1, 1, 4, 1]
    assert table.notes.codes == ("saved_design", "nominal_order")
    with pytest.raises(InputError, match="--levels"):
        table.numbers("the class")
