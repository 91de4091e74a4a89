import io
import json
import os
import re
import shlex
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx

import ordinalstats as ost
from ordinalstats.cli import main

ORDER = ["<b>none</b>", r"$\bad{$", "=1+1"]
SCRIPT = "</script><script>window.ran=1</script>"
CODES = np.arange(90) % 3
NOISE = np.random.default_rng(0).normal(size=(2, 90))
DATA = pd.DataFrame(
    {"stage": np.array(ORDER)[CODES], "up": 1.5 * CODES + NOISE[0], SCRIPT: NOISE[1] - CODES}
)
DATA.loc[4, "up"] = np.nan


def command(*options):
    DATA.to_csv("study.csv", index=False)
    words = [
        "report",
        "study.csv",
        "--label",
        "stage",
        "--order",
        ",".join(ORDER),
        "--n-resamples",
        "199",
    ]
    return CliRunner().invoke(main, [*words, *options], catch_exceptions=False)


@pytest.fixture(scope="module")
def report():
    options = {"order": ORDER, "decreasing": [SCRIPT], "combine": True, "n_resamples": 199}
    return ost.report.analyse(DATA, "stage", ["up", SCRIPT], **options)


@pytest.fixture
def browser(go_without):
    from selenium import webdriver

    program, driver = (
        shutil.which("chromium") or shutil.which("google-chrome"),
        shutil.which("chromedriver"),
    )
    if not (program and driver):
        go_without("Chromium and chromedriver are not on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    flags = "headless disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync"
    flags += " enable-unsafe-swiftshader" + " no-sandbox" * (
        hasattr(os, "geteuid") and os.geteuid() == 0
    )
    for flag in flags.split():
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as opened:
        yield opened


def test_results_are_those_of_the_library(report):
    found, options = json.loads(report.to_json()), {"order": ORDER, "nan_policy": "omit"}
    marker, falling = found["markers"][1], {**options, "direction": "decreasing"}
    assert marker["low"] == ost.vus(DATA.stage, DATA[SCRIPT], **falling).confidence_interval().low
    thresholds = ost.cutpoints(DATA.stage, DATA[SCRIPT], **falling).thresholds
    assert [row["threshold"] for row in marker["cutpoints"]] == [*thresholds, None]
    assert (
        marker["mlr_test"]["pvalue"]
        == ost.mlr_test(DATA.stage, DATA[SCRIPT], **falling, n_resamples=199, rng=0).pvalue
    )
    compared = ost.compare(
        DATA.stage, DATA[["up", SCRIPT]], **options, direction={SCRIPT: "decreasing"}
    )
    assert (found["comparison"]["pvalue"], found["comparison"]["n"]) == (compared.pvalue, 89)
    assert found["combination"]["low"] < found["combination"]["cross_validated_vus"] > marker["vus"]
    assert report.to_frame()["n_dropped"].tolist() == [1, 0]


def test_printed_cut_points_are_short_but_still_separate_the_cases():
    columns = {"y": [0] * 5 + [1] * 5, "a": 1e6 + np.arange(10) / 7, "b": np.arange(10) / 7}
    page = ost.report.analyse(columns, "y", ["a", "b"], n_resamples=199).to_html()
    assert "&gt; 1000000.64<" in page
    assert "&gt; 0.643<" in page


def test_columns_are_combined_by_position_and_advice_fits_the_call():
    def analyse(x):
        return ost.report.analyse({"y": CODES, "x": x}, "y", "x", combine=True, n_resamples=199)

    x = NOISE[0] - 2 * CODES
    found = analyse(pd.Series(x, index=range(90)[::-1])).to_json()
    assert found == analyse(x).to_json()
    assert "list 'x' in decreasing" in found


def test_markers_are_combined_from_counts_that_are_too_large_to_repeat():
    x, counts = np.append(np.nan, (NOISE[0] + CODES)[1:]), 10**6 * (1 + np.arange(90) % 2)
    data = {"y": CODES, "x": x, "n": counts}
    report = ost.report.analyse(data, "y", "x", counts="n", combine=True, n_resamples=199)
    found = json.loads(report.to_json())
    assert found["combination"]["n"] == counts[1:].sum()
    expected = found["markers"][0]["vus"]
    assert found["combination"]["cross_validated_vus"] == approx(expected, abs=1e-4)


def test_advice_names_flags_and_figures_survive_control_characters():
    rows = "".join(f"{i // 9},{-i},{i % 4}\n" for i in range(27))
    Path("study.csv").write_text("y,x\x01,z\n" + rows)
    line = "report study.csv --label y --n-resamples 199 --combine --export out"
    CliRunner().invoke(main, line, catch_exceptions=False)
    page = Path("report.html").read_text(encoding="utf-8")
    assert page.count("pass --decreasing &#39;x\x01&#39;") == page.count("--decreasing") > 0
    assert (page.count("Separation:"), page.count("direction=")) == (1, 0)
    assert ElementTree.parse("out/forest.svg").getroot().tag.endswith("svg")


def test_many_classes_fit_the_page():
    columns = {"y": np.arange(90) % 9, "x": NOISE[0]}
    page = ost.report.analyse(columns, "y", "x", n_resamples=199).to_html()
    assert "5 vs 6</th></tr>" in page
    assert '>Marker</th><th scope="col">6 vs 7<' in page


def test_mistaken_arguments():
    with pytest.raises(ost.errors.InputError, match="is the label"):
        ost.report.analyse(DATA, "up", ["up"])
    with pytest.raises(ost.errors.InputError, match="a path or an open file"):
        ost.tables.read_table(DATA)
    with pytest.raises(ost.errors.InputError, match="to_frame"):
        ost.report.analyse(ost.tables.read_table(io.StringIO("y,x\n1,2")), "y", ["x"])


def test_page_in_a_browser(report, browser):
    from selenium.webdriver import ActionChains
    from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
    from selenium.webdriver.support.wait import WebDriverWait

    report.write_html("page.html", interactive=True)
    browser.get(Path("page.html").resolve().as_uri())
    run = browser.execute_script
    run("dispatchEvent(new Event('beforeprint'))")  # It opens every fold.
    text = browser.find_element("tag name", "body").text
    assert all(
        words in text
        for words in [*ORDER, SCRIPT, "Weakest boundary", "cross-validated VUS", "seed was 0"]
    )
    assert f"{report.to_frame()['vus'][0]:.2f}" in text
    assert run("return [window.ran, document.querySelector('b')]") == [None, None]
    assert run("return [...document.images].map(i => i.naturalWidth > 0)") == [True] * 11
    assert run("return performance.getEntriesByType('resource').map(r => r.name)") == []
    assert run("return document.documentElement.scrollWidth <= window.innerWidth")
    plot = browser.find_element("css selector", "[data-figure]")
    run("arguments[0].scrollIntoView()", plot)
    is_drawn = "return !!arguments[0]._fullLayout?.scene?._scene"
    WebDriverWait(browser, 120).until(lambda _: run(is_drawn, plot))
    assert run("return document.querySelectorAll('.gl-container canvas').length") == 1
    eye = "return arguments[0]._fullLayout.scene._scene.getCamera().eye.x"
    before = run(eye, plot)
    ActionChains(browser, duration=0).click_and_hold(plot).move_by_offset(40, 0).move_by_offset(
        40, 0
    ).release().perform()
    assert run(eye, plot) != approx(before)
    top = run("return scrollY")
    ActionChains(browser).scroll_from_origin(ScrollOrigin.from_element(plot), 0, 60).perform()
    WebDriverWait(browser, 30).until(lambda _: run("return scrollY") > top)
    titles = run("return arguments[0]._fullLayout.scene._scene.axesOptions.labels", plot)
    assert titles[0].replace("\N{ZERO WIDTH SPACE}", "") == ORDER[0]
    browser.execute_cdp_cmd(
        "Emulation.setDeviceMetricsOverride",
        {"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": False},
    )
    WebDriverWait(browser, 30).until(
        lambda _: run("return document.documentElement.scrollWidth") <= 390
    )
    assert [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"] == []


@pytest.mark.parametrize(
    ("kind", "start"), [("svg", b"<?xml"), ("pdf", b"%PDF"), ("png", b"\x89PNG")]
)
def test_export_and_the_printed_command_reproduces_it(kind, start):
    assert command("--score", "up", "--export", "out", "--figure-format", kind).exit_code == 0
    assert all(
        Path(f"out/{name}.{kind}").read_bytes().startswith(start)
        for name in ["forest", "marker-1-up"]
    )
    assert pd.read_csv("out/cutpoints.csv")["class"].tolist() == [*ORDER[:2], "'=1+1"]
    if kind == "svg":
        page, line = (
            Path("report.html").read_bytes(),
            json.loads(Path("out/results.json").read_text())["command"],
        )
        Path("report.html").unlink()
        CliRunner().invoke(main, shlex.split(line)[1:], catch_exceptions=False)
        assert Path("report.html").read_bytes() == page


def test_output_is_whole_or_absent_and_never_the_input(monkeypatch):
    assert "is the input file" in command("-o", "./study.csv").stderr
    assert command("--score", "up", "--export", "out", "-o", "study.csv/report.html").exit_code == 2
    assert sorted(path.name for path in Path().rglob("*") if path.is_file()) == ["study.csv"]


@pytest.mark.parametrize(
    ("columns", "options", "expected"),
    [
        ({"y": [0] * 9 + [1], "a": range(10), "b": range(10)}, {}, "comparisons are left out"),
        ({"y": CODES, "a": CODES, "b": 0 * CODES}, {"combine": True}, "perfectly separated"),
        (
            {"y": np.arange(90) % 5, "a": np.append(NOISE[0, 1:], np.inf)},
            {"combine": True},
            "infinite values",
        ),
        (
            {"y": CODES, "a": NOISE[0], "w": np.arange(90) % 31},
            {"cluster": "w", "sample_weight": "w", "combine": True},
            "kept clusters whole",
        ),
        (
            {"y": [0, 0, 0, 1, 1, 1], "a": [1, 2, 3] * 2, "w": [10, 80, 10, 30, 20, 50]},
            {"counts": "w"},
            "moves the wrong way",
        ),
    ],
)
def test_awkward_studies_get_a_report_that_explains_itself(columns, options, expected):
    scores = [name for name in "ab" if name in columns]
    found = ost.report.analyse(columns, "y", scores, n_resamples=199, **options)
    assert expected in found.to_html()
    assert len(json.loads(found.to_json(), parse_constant=pytest.fail)["markers"]) == len(scores)


def test_printed_cutpoints_near_one_stay_apart(tmp_path):
    data = pd.DataFrame({"stage": CODES, "risk": 1 - 1e-12 + 1e-14 * (2 * CODES + NOISE[0])})
    ost.report.analyse(data, "stage", ["risk"], n_resamples=199).write_html(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    rule = re.search(r">([\d.]+) &lt; score ≤ ([\d.]+)<", page).groups()
    calls = np.searchsorted(np.array(rule, dtype=float), data.risk)
    assert calls.tolist() == ost.cutpoints(CODES, data.risk).predict(data.risk).tolist()
    limits = np.array(re.findall(r">\((0\.9{9}\d+) to (0\.9{9}\d+)\)<", page)[:2], dtype=float)
    assert np.less(*limits.T).tolist() == [True, True]


def test_equally_weak_boundaries_are_all_named(tmp_path):
    stage = np.repeat([0, 1, 2], 10)
    data = pd.DataFrame({"stage": stage, "x": np.tile(range(10), 3) + 2.5 * stage})
    data["w"] = np.take([1.1, 0.7, 0.3], stage)
    found = ost.report.analyse(data, "stage", ["x"], sample_weight="w", n_resamples=199)
    found.write_html(tmp_path / "page.html")
    assert "0 vs 1; 1 vs 2" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_rng_is_the_seed_that_the_report_prints():
    found = ost.report.analyse(DATA, "stage", ["up"], order=ORDER, n_resamples=199, rng=7)
    record = json.loads(found.to_json())
    assert (record["seed"], record["command"].endswith(", rng=7)")) == (7, True)
    with pytest.raises(ost.errors.InputError, match="rng must be"):
        ost.report.analyse(DATA, "stage", ["up"], order=ORDER, rng=np.random.default_rng(0))
