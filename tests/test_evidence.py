"""The headline tables of the evidence pages are those that their CSV files give."""

import re

import pytest

from benchmarks import _headlines, _publish
from benchmarks._headlines import HEADLINES, TABLES, Rates

TEXT = "\n".join(page.read_text(encoding="utf-8") for page in TABLES.parent.glob("*.md"))


@pytest.mark.parametrize("name", HEADLINES)
def test_a_headline_agrees_with_its_files(name):
    (shown,) = re.findall(f"<!-- {name} -->(.*?)<!-- /{name} -->", TEXT, re.S)
    expected = _publish.markdown(*HEADLINES[name].table())
    assert shown.strip() == expected, "Run: python -m benchmarks._publish --write"


def test_every_file_is_linked():
    linked = set(re.findall(r"\]\(tables/([\w.-]+)\)", TEXT))
    assert {file.name for file in TABLES.iterdir()} == linked


def test_writing_settings_gives_plain_cells_and_renews_the_headline(tmp_path, monkeypatch):
    (tmp_path / "evidence").mkdir()
    page = tmp_path / "evidence/topic.md"
    page.write_text("<!-- topic -->\n<!-- /topic -->", encoding="utf-8")
    monkeypatch.setattr("sys.argv", ["benchmark", "--write"])
    monkeypatch.setattr(_publish, "DOCS", tmp_path)
    monkeypatch.setattr(_publish, "HEADLINES", {"topic": Rates(("All", "study"))})
    for module in (_publish, _headlines):
        monkeypatch.setattr(module, "TABLES", tmp_path)
    _publish.settings(
        "study",
        ["Call", "Rows", "Time", "Coverage: VUS", "Level", "Wald coverage"],
        [
            ["`vus`", "1,000", "2 s", "0.930", "0.065", "0.800"],
            ["a, b", "20", "0.5 s", "0.929", "-", "0.900"],
            ["c", "30", "1 s", "0.990", "0.066", "-"],
        ],
    )
    assert (tmp_path / "study.csv").read_text(encoding="utf-8").splitlines() == [
        'Call,Rows,"Time, s",Coverage: VUS,Level,Wald coverage,Missed',
        "vus,1000,2,0.930,0.065,0.800,",
        '"a, b",20,0.5,0.929,,0.900,Coverage: VUS',
        "c,30,1,0.990,0.066,,Level",
    ]
    row = "| [All](tables/study.csv) | 0.929 | 0.066 | 2 | Wald | 0.800 |"
    assert row in page.read_text(encoding="utf-8")
