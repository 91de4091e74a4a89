"""The commands that write pages, and the process around them."""

import gc
import json
import os
import re
import stat
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from matplotlib.image import imread
from pytest import approx

import ordinalstats as ost
from ordinalstats.cli import _process, main
from ordinalstats.report import _build, _summary

RNG = np.random.default_rng(0)
Y = np.arange(60) % 2
DATA = pd.DataFrame(
    {"y": Y, "β-amyloid": RNG.normal(2 * Y).round(3), "血清": RNG.normal(Y).round(3)}
)
REPORT = "report study.csv --label y --n-resamples 199"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="It needs /dev/full or file modes.")


def run(line, data=DATA):
    data.to_csv("study.csv", index=False)
    return CliRunner().invoke(main, line, catch_exceptions=False)


def names_in(folder):
    return {path.name for path in Path(folder).iterdir()}


def test_an_export_stands_alone_at_journal_sizes():
    run(f"{REPORT} --export out --figure-format png --dpi 100 --column-width 88.9 --details 1")
    assert {"marker-1-β_amyloid-B.png", "marker-2-血清.png", "methods.txt"} < names_in("out")
    widths = [imread(f"out/marker-1-β_amyloid{end}.png").shape[1] for end in ("-A", "")]
    assert widths == approx([350, 720], abs=1)
    assert "(B) The ROC curve of β-amyloid" in Path("out/captions.txt").read_text(encoding="utf-8")
    for path in Path("out").glob("*.csv"):
        assert {"confidence_level", "class_order"} < set(pd.read_csv(path).columns)
    row = pd.read_csv("out/accuracy.csv").iloc[0]
    assert (row["direction"], row["thresholds"]) == ("increasing", "chosen on these data")
    assert row["rule"].startswith("0: score ≤")


def test_a_second_export_removes_its_own_files_and_no_others():
    run(f"{REPORT} --export out --details 1")
    assert ">Sensitivity</text>" in Path("out/marker-1-β_amyloid.svg").read_text(encoding="utf-8")
    before, original = names_in("out"), Path("out/comparisons.csv").read_bytes()
    Path("out/mine.svg").write_text("mine")
    Path("out/comparisons.csv").write_text("edited")
    second = f"{REPORT} --score 血清 --export out"
    assert "comparisons.csv" in run(second).stderr
    assert names_in("out") == before | {"mine.svg"}
    Path("out/comparisons.csv").write_bytes(original)
    assert run(second).exit_code == 0
    assert {name for name in names_in("out") if "amyloid" in name or "compar" in name} == set()
    run(f"{second} --figure-format pdf")
    assert {"mine.svg", "forest.svg", "forest.pdf"} < names_in("out")  # The results are the same.


@pytest.mark.parametrize(
    "option", ["-o study.csv/page.html", "--export study.csv/out", "--dpi 300"]
)
def test_outputs_are_checked_before_anything_is_computed(option, monkeypatch):
    monkeypatch.setattr(_build, "summarise", lambda *given: pytest.fail("It was computed."))
    assert run(f"{REPORT} {option}").exit_code == 2


@on_linux
def test_a_replaced_file_keeps_its_permissions():
    Path("out.csv").touch(0o640)
    run("vus study.csv --label y --csv out.csv")
    assert (stat.S_IMODE(Path("out.csv").stat().st_mode), len(pd.read_csv("out.csv"))) == (0o640, 2)


def test_the_garbage_collector_is_left_as_it_was():
    DATA.to_csv("study.csv", index=False)
    before = gc.get_threshold()
    main(["vus", "study.csv", "--label", "y"], standalone_mode=False)
    assert gc.get_threshold() == before


def in_a_process(*words, variables=(), **options):
    DATA.to_csv("study.csv", index=False)
    root = str(Path(ost.__file__).parent.parent)
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": root} | dict(variables)
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "env": environment} | options
    return subprocess.run([sys.executable, *words], check=False, **options)


@pytest.mark.parametrize("errors", ["strict", "surrogateescape"])  # The second is a Windows pipe's.
def test_a_narrow_console_prints_any_name(errors):
    line = "-m ordinalstats vus study.csv --label y"
    done = in_a_process(*line.split(), variables={"PYTHONIOENCODING": f"cp1252:{errors}"})
    assert (done.returncode, rb"\u03b2-amyloid" in done.stdout) == (0, True)


@pytest.mark.parametrize(
    "command", ["vus --score 血清", "report --score 血清", "screen", "validate --probability 血清"]
)
def test_every_command_runs_on_a_narrow_console(command):
    data = DATA.assign(y=np.array(["正常", "重度"])[Y], 血清=0.3 * Y + np.linspace(0.1, 0.6, 60))
    data.to_csv("study.csv", index=False)
    line, runner = f"{command} study.csv --label y --order 正常,重度", CliRunner(charset="cp1252")
    for option in ("", "--help", "--json"):
        done = runner.invoke(main, f"{line} {option}", catch_exceptions=False)
        assert done.exit_code == 0
    assert json.loads(done.stdout)["order"] == ["正常", "重度"]


@on_linux
def test_a_file_name_that_is_no_text_is_quoted_on_the_page():
    name = os.fsdecode(b"\xe9tude.csv")
    DATA.to_csv(name, index=False)
    assert run(["report", name, "--label", "y", "--score", "血清", "--export", "o"]).exit_code == 0
    assert "tude.csv" in Path("report.html").read_text(encoding="utf-8")


@on_linux
def test_a_name_that_the_locale_cannot_give_a_file_is_refused_with_a_way_out():
    line = f"-m ordinalstats {REPORT} --details 1 --export out".split()
    locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0"}
    refused = in_a_process(*line, variables=locale | {"PYTHONUTF8": "0"})
    assert (refused.returncode, b"PYTHONUTF8 to 1" in refused.stderr) == (2, True)
    assert in_a_process(*line, variables=locale | {"PYTHONUTF8": "1"}).returncode == 0


@on_linux
def test_a_full_disk_gives_one_message():
    with Path("/dev/full").open("w") as full:
        done = in_a_process("-m", "ordinalstats", "vus", "study.csv", "--label", "y", stdout=full)
    assert done.returncode == 2
    assert (
        done.stderr.splitlines()[-1] == b"Error: Cannot write the results: No space left on device."
    )


def test_ctrl_c_while_loading_gives_no_traceback():
    script = """
import sys, _ordinalstats_command
class Interrupting:
    def find_spec(self, name, *rest):
        if name == "numpy":
            raise KeyboardInterrupt
sys.meta_path.insert(0, Interrupting())
_ordinalstats_command.run()"""
    done = in_a_process("-c", script)
    assert (done.returncode, done.stderr.strip()) == (1, b"Aborted!")


def test_slow_work_shows_progress(monkeypatch):
    monkeypatch.setattr(_process, "_PATIENCE", -1)
    assert "Estimating: 1 of 2" in run("vus study.csv --label y").stderr


def test_identifiers_are_no_markers_by_default():
    data = DATA.assign(
        PatientID=RNG.permutation(60) + 100, line=range(1, 61), lipid=RNG.integers(0, 9, 60)
    )
    done = run("vus study.csv --label y --json", data)
    assert [m["name"] for m in json.loads(done.stdout)["markers"]] == ["β-amyloid", "血清", "lipid"]
    assert "['PatientID', 'line'] look like identifiers" in done.stderr


def test_stated_thresholds_and_prevalences_from_the_command_line():
    line = f"{REPORT} --score 血清 --json --prevalences 0.1 --thresholds 血清={DATA['血清'][0]}"
    assert "--on-threshold higher" in run(line).stderr
    found = json.loads(run(f"{line} --on-threshold higher").stdout)["markers"][0]["stated_accuracy"]
    assert (found["rule"][1], found["prevalences"]) == (
        f"score >= {DATA['血清'][0]}",
        approx([0.9, 0.1]),
    )


def test_many_columns_get_the_same_results_in_batches(monkeypatch):
    values = RNG.normal(np.outer(Y, np.linspace(-1, 1, 60))).round(1)
    data = pd.DataFrame(np.where(RNG.random(values.shape) < 0.05, np.nan, values)).add_prefix("g")
    data = data.assign(
        y=np.arange(60) % 3, flat=1, lone=np.where(np.arange(60) % 3 * np.arange(60) > 4, np.nan, 2)
    )
    line = "vus study.csv --label y --decreasing g3 --json"
    batched = json.loads(run(line, data).stdout)["markers"]
    monkeypatch.setattr(_summary, "_MANY_MARKERS", 1000)
    for fast, slow in zip(batched, json.loads(run(line, data).stdout)["markers"], strict=True):
        figures = {
            key: slow[key] and approx(slow[key], rel=1e-6) for key in ("low", "high", "pvalue")
        }
        assert fast == slow | figures


@pytest.mark.parametrize(
    ("command", "n_cases"),
    [("report", 60), ("report", 2), ("screen", 60), ("validate --probability p", 60)],
)
def test_a_page_spells_out_ci_once_before_using_it(command, n_cases):
    data = pd.DataFrame({"y": Y, "p": 0.3 * Y + np.linspace(0.1, 0.6, 60)}).head(n_cases)
    run(f"{command} study.csv --label y -o page.html", data)
    page = Path("page.html").read_text(encoding="utf-8")
    before, *after = re.split(r"confidence interval(?:, or CI,| \(CI\))", page)
    assert len(after) == 1
    assert "% CI" not in before


def test_screen_is_the_librarys():
    data = pd.DataFrame(RNG.normal(np.outer(Y, [2, -2, 0, 0]))).add_prefix("g").assign(y=Y)
    found = json.loads(
        run("screen study.csv --label y --either-direction --json --export out", data).stdout
    )
    expected = ost.screen(Y, data.drop(columns="y"), direction="either").to_frame()
    assert [m["adjusted_pvalue"] for m in found["markers"]] == approx(
        expected.adjusted_pvalue.tolist()
    )
    assert pd.read_csv("out/screen.csv").direction.tolist() == expected.direction.tolist()
    assert "2 of 4 markers differ from chance" in Path("screen.html").read_text(encoding="utf-8")


def test_validate_is_the_librarys_and_names_a_fault():
    model = ost.models.Gaussian([0, 1, 2], 1)
    X, y = model.sample(150, rng=0)
    data = pd.DataFrame(model.posterior(3 * X - 2), columns=["1", "2", "3"]).assign(y=y)
    line = "validate study.csv --label y --json --probability {} --probability 2 --probability {}"
    found = json.loads(run(line.format(1, 3), data).stdout)
    expected = ost.validate(y, data.iloc[:, :3].to_numpy())
    assert [row["low"] for row in found["calibration"]] == approx(expected.calibration.low.tolist())
    assert re.search(
        "of class 3 are [a-z ]*too extreme", Path("validation.html").read_text("utf-8")
    )
    assert "named after classes" in run(line.format(3, 1), data).stderr
    assert (
        "once for each of the classes"
        in run("validate study.csv --label y --probability 1", data).stderr
    )


def test_an_export_replaces_no_file_of_the_users():
    Path("out").mkdir()
    Path("out/cases.csv").write_text("mine")
    assert "cases.csv" in run(f"{REPORT} --score 血清 --export out").stderr
    assert (names_in("out"), Path("out/cases.csv").read_text()) == ({"cases.csv"}, "mine")


def test_an_edited_table_stops_the_export_and_the_page():
    line = f"{REPORT} --score 血清 --export out"
    run(line)
    page = Path("report.html").read_bytes()
    Path("out/markers.csv").write_bytes(b"edited")
    assert "holds ['markers.csv']" in run(f"{line} --seed 1").stderr
    assert Path("out/markers.csv").read_bytes() == b"edited"
    assert Path("report.html").read_bytes() == page
    Path("out/markers.csv").rename("out/my-markers.csv")
    assert run(f"{line} --seed 1").exit_code == 0


def test_calibration_that_cannot_be_assessed_is_not_called_sound():
    run(
        "validate study.csv --label y --probability p",
        DATA.assign(p=np.where(Y.cumsum() > 5, Y, 1 - Y)),
    )
    page = Path("validation.html").read_text(encoding="utf-8")
    assert "The model ruled out something that happened" in page
    assert [words for words in ("No fault", "regressed") if words in page] == []


def test_an_infinite_score_leaves_the_others_as_floats():
    data = DATA.assign(x=np.append(DATA["血清"][:-1], np.inf))
    found = json.loads(run(f"{REPORT} --score x --json", data).stdout)["markers"][0]
    assert found["cutpoints"][0]["threshold"] == ost.cutpoints(Y, data.x).thresholds[0]


def test_validate_takes_a_rounded_file_that_lacks_a_class():
    p = np.random.default_rng(0).dirichlet([8, 8, 0.01], 60).round(2)
    data = pd.DataFrame(p, columns=list("abc")).assign(y=Y)
    line = "validate study.csv --label y --json --probability a --probability b --probability c"
    assert "with --order" in run(line, data).stderr
    found = json.loads(run(f"{line} --order 0,1,2", data).stdout)["measures"]
    brier = next(row["estimate"] for row in found if row["measure"] == "brier")
    assert brier == approx(((p - np.eye(3)[Y]) ** 2).sum(axis=1).mean(), abs=2e-3)


@pytest.mark.parametrize("junk", [-1, -999, "not asked"])
def test_rows_of_weight_0_may_hold_anything(junk):
    village, x = np.arange(60) // 2, DATA["血清"]
    design = {"sample_weight": 1 * (village % 5 > 0), "cluster": village, "strata": village // 10}
    data = pd.DataFrame({"y": Y, "x": x}, dtype=object)
    data[design["sample_weight"] == 0] = junk
    line = "vus study.csv --label y --json --weight sample_weight --cluster cluster --strata strata"
    found = json.loads(run(line, data.assign(**design)).stdout)["markers"][0]
    assert found["standard_error"] == approx(ost.vus(Y, x, **design).standard_error)
