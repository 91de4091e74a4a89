"""The recorded benchmark runs are those that the manual's tables show."""

import json
from pathlib import Path

import numpy as np
import pytest

from benchmarks._headlines import read

ROOT = Path(__file__).resolve().parents[2]


def series(name):
    record = json.loads((ROOT / f"proofs_checks/recorded/{name}.json").read_text(encoding="utf-8"))
    return {tuple(key.split(" | ")): np.array(runs) for key, runs in record.items()}


def cells(name):
    rows = [list(row.items()) for row in read(name)]
    return {(label, column): cell for (_, label), *rest in rows for column, cell in rest}


def cells_in_page(page, name):
    text = (ROOT / "docs/evidence" / page).read_text(encoding="utf-8")
    block = text.split(f"<!-- {name} -->")[1].split(f"<!-- /{name} -->")[0]
    header, _, *rows = (
        [cell.strip() for cell in line.split("|")[1:-1]] for line in block.strip().splitlines()
    )
    return {
        (row[0], column): cell
        for row in rows
        for column, cell in zip(header[1:], row[1:], strict=True)
    }


def assert_rounds_to(value, shown):
    assert value == pytest.approx(float(shown), abs=0.502 * 10.0 ** -len(shown.split(".")[1]))


def assert_mean_or_deviation(runs, column, cell):
    assert_rounds_to(runs.std(ddof=1) if column.endswith(": SD") else runs.mean(), cell)


def test_simulations():
    record, table = series("published-simulated"), cells("published-simulated")
    assert 2 * len(record) == len(table)
    for (learner, column), cell in table.items():
        measure = "true_vus" if "true" in column else "vus"
        runs = record[measure, column.split(",")[0], learner]
        assert len(runs) == 50
        assert_mean_or_deviation(runs, column, cell)


def test_cardiotocography():
    record, table = series("published-real"), cells("published-ctg")
    assert 2 * sum(data == "CTG" for _, data, _ in record) == len(table)
    for (learner, column), cell in table.items():
        measure = "vus" if column.startswith("VUS") else "auc_1_2"
        assert_mean_or_deviation(record[measure, "CTG", learner], column, cell)


@pytest.mark.parametrize("measure", ["vus", "c_index", "mean_pairwise_auc"])
def test_ratings(measure):
    record, table = series("published-real"), cells(f"published-{measure}")
    assert sum(data != "CTG" for _, data, _ in record) == 3 * len(table)
    for (learner, data), cell in table.items():
        assert len(record[measure, data, learner]) == 5 * 5
        assert_rounds_to(record[measure, data, learner].mean(), cell)


def test_transfer_as_published():
    record, table = series("published-transfer"), cells("published-transfer")
    assert len(record) == len(table)
    for (row, share), cell in table.items():
        assert_rounds_to(record[(*row.split(", "), share)].mean(), cell)


def test_transfer():
    record, table = series("transfer-gaussians"), cells_in_page("transfer.md", "transfer-gaussians")
    for kind in ("0-1", "Squared"):
        assert_rounds_to(record[kind, "regret", "100"].mean(), table[kind, "n = 100"])
        assert_rounds_to(record[kind, "regret", "100000"].mean(), table[kind, "n = 10⁵"])
    record = series("transfer-real")
    for (row, size), cell in cells("transfer-real").items():
        assert_rounds_to(record[(*row.split(", "), size.removesuffix(" cases"))].mean(), cell)
