"""The reference records of ../shared/data/studies, with their data."""

import json
from functools import cache

import pandas as pd

_FORMULAS = {
    "2*(temp=='warm')+(contact=='yes')": lambda t: 2 * (t.temp == "warm") + (t.contact == "yes"),
    "Infl coded Low=1, Medium=2, High=3": lambda t: t.Infl.map({"Low": 1, "Medium": 2, "High": 3}),
    "1*(PROD=='Test')": lambda t: 1 * (t.PROD == "Test"),
}


@cache
def table(shared, name):
    return pd.read_csv(shared / f"data/studies/{name}.csv")


def records(shared, *quantities):
    everything = json.loads((shared / "data/studies/reference.json").read_text(encoding="utf-8"))
    chosen = [record for record in everything if record["quantity"] in quantities]
    assert {record["quantity"] for record in chosen} == set(quantities)
    return chosen


def arguments(shared, record):
    """Return labels, the marker or markers, keyword options, and frequencies or None."""
    data = table(shared, record["dataset"])
    formula, labels = record["marker_formula"], data[record["label_column"]]
    scores = _FORMULAS[formula](data) if formula else data[record["marker"]]
    order = pd.Series(record["class_order"]).astype(labels.dtype).tolist()
    options = {"order": order, "direction": record["direction"], "nan_policy": "omit"}
    return labels, scores, options, data["Freq"] if "Freq" in record["rows_rule"] else None
