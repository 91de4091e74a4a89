"""Reading the study that a command's options describe."""

import csv
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ordinalstats._inputs import check_proportion, preview
from ordinalstats.cli._printing import print_notes
from ordinalstats.cli._replicates import replicate_columns, replicate_weights
from ordinalstats.errors import InputError
from ordinalstats.report._api import StudyData
from ordinalstats.tables._api import (
    Table,
    column_name,
    read_classes,
    read_covariate,
    read_design,
    read_groups,
    read_markers,
    read_table,
    read_weights,
    split_column,
    wide_hint,
)

_READING = (
    "sheet",
    "encoding",
    "separator",
    "decimal",
    "header_row",
    "missing",
    "as_is",
    "imputation",
)
_DESIGN = {"counts": "counts", "weight": "sample_weight", "cluster": "cluster", "strata": "strata"}
_READINGS = ("reader", "case", "test")
# The values of options that a command does not have.
_UNSET = dict.fromkeys(
    ("by", "covariate", "thresholds", "levels", "decreasing"), ()
) | dict.fromkeys(("wide", "all_decreasing", "unverified", *_READINGS), False)


def read_study(given: dict[str, Any]) -> StudyData:
    """Read the file, and print what was decided on the way."""
    given = _UNSET | given
    check_proportion("--confidence-level", given["confidence_level"])
    order = None if given["order"] is None else _split("--order", given["order"])
    roles = {key: given[flag] for flag, key in _DESIGN.items() if given[flag]}
    roles |= {key: given[key] for key in ("reader", "case") if given[key]}
    label, scores = given["label"], given["score"]
    if given["wide"] and (label or scores):
        raise InputError("--wide takes the place of --label and --score. Leave those out.")
    named = (order or []) if given["wide"] else [label, *scores]
    table = read_table(
        sys.stdin.buffer if str(given["file"]) == "-" else given["file"],
        columns=[name for name in [*named, *roles.values(), *_factors(given)] if name],
        **{name: given[name] for name in _READING},
    )
    if given["wide"] and order:
        table, label, scores = table.stack(order), "class", ["value"]
    elif given["wide"]:
        hint = wide_hint(table, None, None)
        raise InputError(f"--wide needs --order, with the names of the classes' columns. {hint}")
    elif label is None:
        hint = wide_hint(table, order, None)
        raise InputError(f"Missing option '--label', the column of classes. {hint}".rstrip())
    try:
        data = _study(table, label, scores, order, roles, given)
        stated = [_thresholds(table, data, text) for text in given["thresholds"]]
        if len(dict(stated)) < len(stated):
            raise InputError("--thresholds names a marker twice. A report takes one rule for each.")
        return replace(data, thresholds=dict(stated), reading=list(table.notes))
    finally:  # They may explain a refusal too.
        print_notes(table.notes)


def read_predictions(given: dict[str, Any]) -> StudyData:
    """Read columns of probabilities as the markers."""
    data = read_study({**given, "score": given["probability"]})
    names = list(data.markers)
    order = data.sample(names[0], allows_absent=True).cases.order
    if len(names) != len(given["probability"]) or not (
        len(names) == len(order) or (len(names), len(order)) == (1, 2)
    ):
        raise InputError(
            f"Give --probability once for each of the classes {preview(order)}, in that order and "
            f"each with its own column; got {preview(given['probability'])}. If a class has no "
            "cases in this file, list all the classes with --order."
        )
    expected = list(map(str, order))[-len(names) :]
    if set(names) <= set(map(str, order)) and names != expected:
        raise InputError(
            f"The columns are named after classes, so they must be {preview(expected)}."
        )
    pairs = ", ".join(f"{name} for {label}" for name, label in zip(names, expected, strict=True))
    note = f"The probabilities are read as {pairs}."
    print_notes([note])
    return replace(data, reading=[*data.reading, note])


def read_prevalences(text: str | None) -> list[float] | None:
    """Read class shares. One alone is the second of two."""
    if text is None:
        return None
    try:
        shares = [float(share) for share in text.split(",")]
    except ValueError:
        raise InputError(f"--prevalences needs shares such as 0.7,0.2,0.1; got {text!r}.") from None
    if not all(0 < share < 1 for share in shares):
        raise InputError(
            f"--prevalences needs shares between 0 and 1, not percentages; got {text!r}."
        )
    return [1 - shares[0], shares[0]] if len(shares) == 1 else shares


def _study(
    table: Table,
    label: str,
    scores: list[str],
    order: list[str] | None,
    roles: dict[str, str],
    given: dict[str, Any],
) -> StudyData:
    replicates = replicate_columns(table, given)
    design, is_read = read_design(table, roles)

    def with_gaps(values: pd.Series) -> pd.Series:
        """Return a column with the rows of weight 0 again, which the design needs."""
        if is_read.all():
            return values
        whole = values.set_axis(np.flatnonzero(is_read)).reindex(range(len(is_read)))
        return whole.set_axis(next(iter(design.values())).index)

    labels = read_classes(table, label, order)
    levels = dict(_levels(table, text) for text in given["levels"])
    if len(levels) < len(given["levels"]):
        raise InputError("--levels names a column twice. Give each column one order.")
    names = [column_name(table, name) for name in scores]
    taken = [label, *roles.values(), *replicates, *_factors(given)]
    markers, refusals = read_markers(table, names, taken, levels)
    if refusals and (not markers or "probability" in given):  # Each probability needs the others.
        raise next(iter(refusals.values()))
    if labels.name in markers:
        raise InputError(f"Column {labels.name!r} is the label, so it cannot be a marker too.")
    decreasing = [column_name(table, name) for name in given["decreasing"]]
    if unknown := [name for name in decreasing if name not in {*markers, *refusals}]:
        raise InputError(
            f"--decreasing names {preview(unknown)}, not among the markers {preview(markers)}."
        )
    factors = [column_name(table, name) for name in _factors(given)]
    if unknown := [name for name in levels if name not in {*markers, *refusals, *factors}]:
        raise InputError(
            f"--levels names {preview(unknown)}, not among the markers {preview(markers)}, nor a "
            "column of groups, covariates or tests."
        )

    def read(names: list[str], reader: Callable[..., pd.Series]) -> dict[str, pd.Series]:
        names = [column_name(table, name) for name in names]
        return {name: with_gaps(reader(table, name, levels.get(name))) for name in names}

    design_names = {key: column.name for key, column in design.items()}
    readings = {key: design[key] for key in _READINGS if key in design}
    if given["test"]:
        ((design_names["test"], readings["test"]),) = read([given["test"]], read_groups).items()
    sampling: dict[str, Any] = {key: x for key, x in design.items() if key not in readings}
    if replicates:
        columns = {name: with_gaps(read_weights(table, name)) for name in replicates}
        sampling["sample_weight"] = replicate_weights(design["sample_weight"], columns, given)
    return StudyData(
        label=labels.name,
        labels=with_gaps(labels),
        markers={name: with_gaps(values) for name, values in markers.items()},
        left_out={name: str(error) for name, error in refusals.items()},
        decreasing=list(markers) if given["all_decreasing"] else decreasing,
        design=sampling,
        design_names=design_names,
        readings=readings,
        groups=read(given["by"], read_groups),
        covariates=read(given["covariate"], read_covariate),
        has_unverified=given["unverified"],
        interface="command_line",
    )


def _factors(given: dict[str, Any]) -> list[str]:
    """Return the columns whose levels --levels may order, beside the markers."""
    return [*given["by"], *given["covariate"], *filter(None, [given["test"]])]


def _thresholds(table: Table, data: StudyData, text: str) -> tuple[str, list[Any]]:
    if "=" not in text:
        raise InputError(f"--thresholds needs COLUMN=a,b,...; got {text!r}.")
    name, listed = split_column(table, text)
    if name in data.left_out:
        return name, []
    if name not in data.markers:
        raise InputError(
            f"--thresholds names {name!r}, not among the markers {preview(data.markers)}."
        )
    column = data.markers[name]
    values = [x.strip() for x in next(csv.reader([listed], skipinitialspace=True), [])]
    if column.dtype == "category":
        levels = {str(level): level for level in column.cat.categories}
        return name, [levels.get(value, value) for value in values]
    return name, [_number(value) for value in values]


def _number(text: str) -> int | float:
    for kind in (int, float):  # A whole number may be too long for a float.
        with suppress(ValueError):
            return kind(text)
    raise InputError(
        f"--thresholds needs numbers with a decimal point, and commas between; got {text!r}."
    )


def _levels(table: Table, text: str) -> tuple[str, list[str]]:
    if "=" not in text:
        raise InputError(f"--levels needs COLUMN=lowest,...,highest; got {text!r}.")
    name, listed = split_column(table, text)
    return name, _split("--levels", listed)


def _split(flag: str, text: str) -> list[str]:
    row = next(csv.reader([text.replace("\n", " ").replace("\r", " ")], skipinitialspace=True))
    values = [name.strip() for name in row]
    if len(values) < 2 or "" in values:
        raise InputError(f"{flag} needs two or more classes, with commas between; got {text!r}.")
    return values
