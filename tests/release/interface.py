"""Describe the command line and the keys of its JSON and CSV, as programs depend on them.

To record a release: python -m tests.release.interface > tests/release/released.txt
"""

import csv
import json
import tempfile
from pathlib import Path

import click
import numpy as np
from click.testing import CliRunner

from ordinalstats.cli import main


def flags():
    for name, command in main.commands.items():
        for parameter in command.params:
            if isinstance(parameter, click.Argument):
                yield f"{name} argument {parameter.name}"
                continue
            kind = "switch" if parameter.is_flag else parameter.type.name
            for flag in parameter.opts:
                yield f"{name} {flag} is {kind}"
                if not parameter.required:
                    yield f"{name} {flag} is optional"
                if parameter.multiple:
                    yield f"{name} {flag} is repeatable"
                if isinstance(parameter.default, str | int | float) and not parameter.is_flag:
                    yield f"{name} {flag} defaults to {parameter.default}"
                for choice in getattr(parameter.type, "choices", ()):
                    yield f"{name} {flag} takes {choice}"


def json_paths(value, path):
    if isinstance(value, dict):
        for key, item in value.items():
            yield from json_paths(item, f"{path}.{key}")
    elif isinstance(value, list):
        yield f"{path} is a list"
        for item in value:
            yield from json_paths(item, f"{path}[]")
    elif value is not None:
        yield f"{path} is {'text' if isinstance(value, str) else 'a number'}"


def outputs(folder):
    rng, stage = np.random.default_rng(0), np.repeat([1, 2, 3], 30)
    # The second marker is bent, so that the test of the order has a window to report.
    columns = [stage, rng.normal(stage), rng.normal(stage, 4 - stage)]
    columns[1][0] = np.nan  # So that there is a note.
    study, page, exports = (folder / name for name in ("study.csv", "page.html", "exports"))
    np.savetxt(study, np.transpose(columns), delimiter=",", header="stage,a,b", comments="")
    given = [study, "--label", "stage", "--json"]
    commands = {
        "vus": [*given, "--csv", folder / "vus.csv"],
        "report": [*given, "--combine", "--n-resamples", 199, "-o", page, "--export", exports],
        "demo": ["--json", "-o", page],
    }
    for name, words in commands.items():
        printed = CliRunner().invoke(main, [name, *map(str, words)], catch_exceptions=False).stdout
        yield from json_paths(json.loads(printed), f"{name} JSON ")
    yield from (f"report exports {path.name}" for path in exports.iterdir())
    for path in [folder / "vus.csv", *exports.glob("*.csv")]:
        header = next(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))
        yield from (f"{path.name} has column {column}" for column in header)


def describe():
    with tempfile.TemporaryDirectory() as folder:
        return sorted({*flags(), *outputs(Path(folder))})


if __name__ == "__main__":
    print("\n".join(describe()))
