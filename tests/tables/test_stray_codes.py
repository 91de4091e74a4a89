"""An undeclared code for missing is refused, and either answer settles it."""

import io
import re
import shlex

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import ordinalstats as ost
from ordinalstats.errors import InputError
from ordinalstats.tables import read_table
from ordinalstats.tables._stray_codes import stray_codes

RATING = [1, 2, 3, 4, 5] * 8
MEASURED = np.linspace(0.35, 61.3, 40).tolist()


def column(values, **options):
    return read_table(io.StringIO(pd.DataFrame({"g": "a", "x": values}).to_csv()), **options)


@pytest.mark.parametrize(
    ("real", "codes"),
    [
        (RATING, [8]),
        (RATING, [7, 8, 9]),
        (RATING, [9] * 30),
        (RATING, [-1]),
        (RATING, [-9, -8]),
        (RATING, [88, 99]),
        ([1, 2, 3] * 4, [9]),
        ([0, 1] * 20, [9]),
        ([1, 3, 4, 5] * 8, [9]),
        ([*range(1, 8)] * 12, [9]),
        ([*range(11)] * 4, [99]),
        ([-2, -1, 0, 1, 2] * 8, [9]),
        (MEASURED, [-999]),
        (MEASURED, [-99, 9999]),
        (MEASURED, [999.9]),
        (MEASURED, [-1, -1]),
        ([x - 30 for x in MEASURED], [-999]),
        ([x * 50 for x in MEASURED], [999] * 5),
        (MEASURED, [-999, -996]),
        (MEASURED, [-99, -95]),
        (MEASURED, [-999, -999, -1000]),
        ([*range(11)] * 4, [-9, -1] * 4),
        (RATING, [96, 97, 98, 99]),
        (RATING, [8, -1]),
        ([0, 1, 2, 3] * 20, [-9, -8, -1] * 5),
        (np.repeat(range(5), [110, 80, 52, 20, 8]).tolist(), [9] * 30),
        ([2, 3, 4] * 9, [9]),
        ([0, 0.5, 1] * 9, [9]),
        ([1, 2, 4] * 9, [9]),
        ([1, 2, 4, 5] * 9, [8]),
        ([2, 3, 4, 5] * 9, [9]),
        ([-2, -1, 0, 1, 2] * 8, [-9]),
        ([x / 10 - 3 for x in MEASURED], [-9] * 3),
        (MEASURED, [-9]),
        (MEASURED, [9999.9, -9999.9]),
        (MEASURED, [9999.99]),
        (MEASURED, [88888, 99998]),
        ([*range(18, 81)] * 2, [99] * 8),
    ],
    ids=lambda values: str(values[:5]),
)
@pytest.mark.parametrize("how", ["numbers", "labels"])
def test_a_code_is_refused_until_it_is_settled(real, codes, how):
    with pytest.raises(InputError, match="--as-is x") as refusal:
        getattr(column(real + codes), how)("x")
    missing = re.findall(r"--missing=(\S+?)\.?(?=\s)", str(refusal.value))
    found = getattr(column(real + codes, missing=missing), how)("x")
    assert found.dropna().tolist() == real
    assert getattr(column(real + codes, as_is=["X"]), how)("x").tolist() == real + codes


@pytest.mark.parametrize(
    "points",
    [
        [6, 7, 9],
        [0, 6, 7, 8, 9],
        [0, 1, 2, 5, 10],
        [1, 2, 3, 5, 8],
        [0, 1, 2, 4, 8],
        [1, 3, 5, 7, 9],
        [0, 3, 6, 9],
        [1, 3, 4, 5],
        [*range(1, 10)],
        [-1, 1],
        [-1, 0, 1, 2],
        [-2, -1, 1, 2],
        [-3, 0, 3],
        [-5, 0, 5],
        [-3, -1, 1, 3],
        [0, 1, 7],
        [0, 1, 3, 9],
        [0, 1, 2, 7, 14],
        [*range(-9, 30)],
        [*range(18, 100)],
        [1, 5, 10, 25, 50, 75, 90, 95, 99],
        [0, 33, 66, 99],
        [*range(60, 100, 3)],
    ],
    ids=str,
)
def test_a_scale_may_have_gaps(points):
    table = column(points * 20)
    assert table.numbers("x").tolist() == table.labels("x").tolist() == points * 20


def test_a_rare_class_of_minus_one_is_a_code():
    with pytest.raises(InputError, match="has -1 apart"):
        column([0, 1, 2] * 9 + [-1] * 3).labels("x")


def test_real_values_beyond_a_code_do_not_hide_it():
    with pytest.raises(InputError, match="has 999 apart"):
        column([*MEASURED, 999, 999, 999, 1500]).numbers("x")


@pytest.mark.parametrize(
    ("limit", "code"), [("<LOD", -999), ("<0.3", -999), (">70", 999), (">ULOQ", 999)]
)
def test_a_code_beside_a_detection_limit(limit, code):
    with pytest.raises(InputError, match=f"has {code} apart"):
        column([limit, *MEASURED, code]).numbers("x")
    found = column([limit, *MEASURED, code], missing=[str(code)]).numbers("x")
    assert found.rank().iloc[0] == (1 if code < 0 else 41)
    assert found.abs().max() < 71


@pytest.mark.parametrize("n_nines", [0, 1, 15])
def test_a_frequency_table_is_judged_as_its_rows(vus, n_nines):
    counts = [55, 40, 26, 10, 1, n_nines, 55, 40, 26, 10, 1, 0]
    table = pd.DataFrame({"stage": [1] * 6 + [2] * 6, "m": [0, 1, 2, 3, 4, 9] * 2, "n": counts})
    table.loc[table.index.repeat(table.n)].to_csv("rows", index=False)
    table.to_csv("file", index=False)
    for found in (vus(file="rows"), vus("--counts", "n")):
        assert ("has 9 apart" in found.said) == (n_nines == 15) == (not found.markers)
    if n_nines == 15:
        with pytest.raises(InputError, match="has 9 apart"):
            ost.report.analyse(table, "stage", ["m"], counts="n")


@pytest.mark.parametrize(("flag", "code"), [("--weight", 99), ("--weight", 999), ("--counts", 999)])
def test_a_code_among_weights_must_be_replaced(study, vus, flag, code):
    study.assign(w=[1, 2] * 5 + [1, code]).to_csv("file", index=False)
    said = vus(flag, "w").said
    assert "write the true weight there, or 0" in said
    assert "--missing" not in said
    assert vus(flag, "w", "--as-is", "w").markers


def test_rows_of_weight_0_may_hold_skip_codes(vus):
    i = np.arange(60)
    data = pd.DataFrame({"stage": 1 + i % 3, "m": np.sin(i) + i % 3, "c": 1 + i // 5, "w": i % 7})
    real = data[data.w > 0]
    expected = ost.vus(real.stage, real.m, sample_weight=real.w, cluster=real.c).standard_error
    data.loc[data.w == 0, ["stage", "m", "c"]] = [-1, -999, -9]
    data.to_csv("file", index=False)
    found = vus("--weight", "w", "--cluster", "c").markers["m"]
    assert found["standard_error"] == pytest.approx(expected)
    found = ost.report.analyse(data, "stage", ["m"], sample_weight="w", cluster="c").to_frame()
    assert found["standard_error"].item() == pytest.approx(expected)
    data.loc[1, "c"] = -9
    with pytest.raises(InputError, match="'c' has -9"):
        ost.report.analyse(data, "stage", ["m"], sample_weight="w", cluster="c")


@pytest.mark.parametrize("counts", [[1, 2, 3, 1], [0, 2, 3, 1]])
def test_a_column_for_each_class_takes_weights(vus, counts):
    a, b = [1.5, 4.5, 2.5, 3.5], [0.5, 3.0, 5.0, 2.0]
    pd.DataFrame({"a": a, "b": b, "n": counts}).to_csv("file", index=False)
    expected = ost.vus_score([0] * 4 + [1] * 4, a + b, counts=counts * 2)
    assert vus("--counts", "n", columns=["--wide", "--order", "a,b"]).vus == pytest.approx(expected)


def test_the_tail_of_a_count_is_no_code():
    children = np.repeat([0, 1, 2, 3, 4, 5, 8], [50, 40, 30, 12, 5, 2, 1])
    assert column(children).numbers("x").max() == 8


@pytest.mark.parametrize(
    ("values", "labels", "is_refused"),
    [
        ([*range(1, 9)], dict(zip(range(1, 8), "gfedcba", strict=True)), True),
        ([*range(60, 90)], {77: "non fatto"}, True),
        ([1, 2, 3, 8], {8: "8. Non so"}, True),
        ([0, 1, 2, 7], {0: "never", 7: "7 days a week"}, False),
        ([*range(60, 100)], {99: "99 or over"}, False),
        ([0, 1, 2, 5, 10], dict(zip([0, 1, 2, 5, 10], "edcba", strict=True)), False),
    ],
)
def test_value_labels_bear_on_it(values, labels, is_refused, vus):
    frame = pd.DataFrame({"m": values * 10, "stage": [1, 2] * 5 * len(values)})
    pyreadstat.write_sav(frame, "file", variable_value_labels={"m": labels})
    assert ("code for missing" in vus().said) == is_refused == (not vus().markers)


@pytest.mark.parametrize("flag", ["--label", "--score", "--cluster", "--strata"])
def test_every_column_in_use_is_checked(study, vus, flag):
    study.assign(x=[1, 2] * 5 + [-999] * 2).to_csv("file", index=False)
    assert vus().is_right
    used = {"--label": "stage", "--score": "m", flag: "x"}
    columns = [word for pair in used.items() for word in pair]
    refused = vus(columns=columns)
    assert not refused.markers
    for pattern, size in [(r"--missing\S+(?=\.)", 10), (r"--as-is \w+", 12)]:
        advice = shlex.split(re.search(pattern, refused.said)[0])
        (found,) = vus(*advice, columns=columns).markers.values()
        assert found["n"] == size


def test_a_class_in_the_order_is_real(study, vus):
    study.replace({"stage": {3: 9}}).to_csv("file", index=False)
    assert not vus().markers
    assert vus("--order", "1,2,9").is_right


def test_clusters_that_differ_in_letter_case_alone(study, vus):
    study.assign(site=["a", "A", "b", "c"] * 3).to_csv("file", index=False)
    assert "Error: Column 'site' has both 'a' and 'A'" in vus("--cluster", "site").said
    assert vus("--cluster", "site", "--as-is", "site").is_right


@pytest.mark.parametrize("container", [list, np.array, pd.Series, pd.Categorical])
def test_analyse_refuses_a_stray_class(container):
    data = {"y": container([*RATING, 8]), "x": [*MEASURED, 3.0]}
    with pytest.raises(InputError, match=r"missing=\{'y': \[8\]\}.*as_is=\['y'\]"):
        ost.report.analyse(data, "y", ["x"])
    found = ost.report.analyse(data, "y", ["x"], missing={"y": [8]}, order=range(1, 6)).to_frame()
    assert found["vus"].item() == pytest.approx(ost.vus_score(RATING, MEASURED))
    assert (found["n_dropped"].item(), found["n 5"].item()) == (1, 8)


def test_analyse_refuses_stray_values_and_imputations():
    data = pd.DataFrame({"y": [0, 1] * 20, "x": MEASURED, "z": [-999, *MEASURED[1:]]})
    for options in ({"scores": ["z"]}, {"scores": ["x"], "covariates": ["z"]}):
        with pytest.raises(InputError, match="'z' has -999"):
            ost.report.analyse(data, "y", **options)
    for options, size in [({"missing": {"z": -999}}, 39), ({"as_is": ["z"]}, 40)]:
        assert ost.report.analyse(data, "y", ["z"], **options).to_frame()["n"].item() == size
    with pytest.raises(InputError, match="stacked imputations"):
        ost.report.analyse(pd.concat(data.assign(_mj=m) for m in (1, 2)), "y", ["x"])


def test_real_data_are_not_refused(shared):
    for folder in ("studies", "ranking"):
        for path in (shared / "data" / folder).glob("*.csv"):
            table, frame = read_table(path), pd.read_csv(path)
            for name in frame.select_dtypes("number"):
                assert table.numbers(name).count() == frame[name].count(), (path, name)


def test_any_numbers_are_judged_as_their_frequency_table():
    rng, n_refused = np.random.default_rng(0), 0
    pool = [*range(-9, 12), 0.5, 99, -99, 999, -999, 99.9, 1e308, -1e308, 1e-310, np.inf, np.nan]
    for _ in range(300):
        values = rng.choice(pool, rng.integers(0, 16))
        counts = rng.integers(0, 9, len(values))
        for part in ("class", "measurement", "design"):
            found = stray_codes(values, part, counts)
            assert found == stray_codes(values.repeat(counts), part)
            assert set(found) <= set(values[counts > 0])
            n_refused += bool(found)
    assert n_refused > 100
