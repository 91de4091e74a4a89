"""Time of whole commands: a million-row CSV against pandas, and the full report on a study."""

import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks import _publish

ROWS = 10**6
COMMAND = [sys.executable, "-m", "ordinalstats"]
PEER = [sys.executable, "-c", "import sys, pandas; pandas.read_csv(sys.argv[1])"]
NAMES = np.array(["none", "mild", "severe"], dtype=object)


def times(words):
    """Return the CPU time of a process, and the time on the clock."""

    def now():
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return np.array([used.ru_utime + used.ru_stime, time.perf_counter()])

    start = now()
    subprocess.run(words, check=True, capture_output=True)
    return now() - start


def file_row(name, frame, path, options=(), rounds=7, **saving):
    frame.to_csv(path, index=False, **saving)
    jobs = [
        [*COMMAND, "vus", path, "--label", "stage", "--score", "marker", *options],
        [*PEER, path],
    ]
    ours, peer = np.min([[times(job)[0] for job in jobs] for _ in range(rounds)], axis=0)
    return [name, f"{ours:.2f} s", f"{peer:.2f} s", f"{ours / peer:.2f}"]


def file_rows(path):
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 3, ROWS)
    marker = np.where(rng.random(ROWS) < 0.01, np.nan, rng.normal(codes))
    is_known = rng.random(ROWS) >= 0.01
    numeric = pd.DataFrame(
        {"stage": pd.Series(codes, dtype="Int64").where(is_known), "marker": marker}
    )
    text = numeric.assign(stage=np.where(is_known, NAMES[codes], None))
    identified = text.assign(id=[f"P{i}" for i in range(ROWS)])[["id", "stage", "marker"]]
    order = ["--order", ",".join(NAMES)]
    quoted = {"quoting": 2, "na_rep": "NA"}
    return [
        file_row("numbers", numeric, path),
        file_row("text", text, path, order),
        file_row("text in quotes", text, path, order, **quoted),
        file_row("text, after an identifier", identified, path, order),
    ]


def report_rows(study, scratch):
    """Time the report beside the vus command on the same file."""
    rng, y = np.random.default_rng(0), np.arange(120) % 3
    for n in (200, 5000):
        wide = pd.DataFrame(rng.normal(np.outer(y, rng.random(n)))).add_prefix("m").round(4)
        wide.assign(y=y).to_csv(scratch / f"{n}.csv", index=False)
    real = [study, "--label", "group", "--order", "D-,D0,D+", "--all-decreasing"]
    many, most = ([scratch / f"{n}.csv", "--label", "y"] for n in (200, 5000))
    for name, given, command in [
        ("AL.csv", real, ["report"]),
        ("AL.csv", real, ["report", "--combine"]),
        ("200 markers of 120 cases", many, ["report"]),
        ("5000 markers of 120 cases", most, ["screen"]),
    ]:
        plain = times([*COMMAND, "vus", *given])[0]
        cpu = times([*COMMAND, *command, *given, "-o", scratch / "page.html"])[0]
        yield [
            name,
            f"`{' '.join(command)}`",
            f"{cpu:.1f} s",
            f"{plain:.1f} s",
            f"{cpu / plain:.1f}",
        ]


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        if "--reports" not in sys.argv:
            header = [
                "Labels (1% of labels and scores missing)",
                "`vus`, CPU",
                "pandas, CPU",
                "Ratio",
            ]
            _publish.settings("file-speed", header, file_rows(Path(scratch, "study.csv")))
        if folder := _publish.data_folder():
            rows = list(report_rows(folder / "AL.csv", Path(scratch)))
            _publish.settings(
                "report-speed", ["File", "Command", "CPU", "`vus`, CPU", "Ratio"], rows
            )
