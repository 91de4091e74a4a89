"""A table with a row for each reading, as a sample for each reader and test."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ordinalstats._display import counted
from ordinalstats._inputs.column import Column, as_column, declares_levels
from ordinalstats._inputs.labels import factorize, sorted_levels
from ordinalstats._inputs.markers import Directions, marker_directions
from ordinalstats._inputs.options import check_choice, preview
from ordinalstats._inputs.sample import Cases, Sample, as_cases
from ordinalstats._inputs.scores import encode_scores
from ordinalstats._inputs.strata import Strata, as_strata
from ordinalstats._inputs.weights import as_row_weights
from ordinalstats._typing import Indices, Mask
from ordinalstats.errors import DegenerateDataError, InputError

MAX_SAMPLES, MAX_TESTS = 2000, 20
_NO_TEST = "all"


@dataclass(frozen=True, eq=False)
class Readings:
    """Each reader's sample under each test. All are parts of one set of cases."""

    rows: Cases  # The readings, as if each were a case.
    cases: Cases
    tests: Sequence[Hashable]
    samples: Mapping[tuple[Hashable, Hashable], Sample]  # By reader and test.
    lost: Mapping[str, Sequence[Hashable]]  # The readers and tests with no reading left.


def as_readings(
    y_true: Any, y_score: Any, roles: Mapping[str, Any], direction: Directions, **options: Any
) -> Readings:
    """Check readings, given their "reader", "case" and "test"; ``options`` are for `as_cases`."""
    labels, scores = as_column(y_true, "y_true"), as_column(y_score, "y_score")
    columns = {
        role: as_column(x, role) for role, x in roles.items() if x is not None or role != "test"
    }
    rows, keep = as_cases(labels, [scores, *columns.values()], **options)
    levels = {
        role: sorted_levels(x.select(keep), declares_levels(x, getattr(roles[role], "dtype", None)))
        for role, x in columns.items()
    }
    (readers, by_reader), (names, by_case) = levels["reader"], levels["case"]
    tests, by_test = levels.get("test", ([_NO_TEST], 0))
    cells = by_reader.astype(np.intp) * len(tests) + by_test
    in_order = np.argsort(cells * len(names) + by_case, kind="stable")
    used, starts = np.unique(cells[in_order], return_index=True)
    if len(used) > MAX_SAMPLES or len(tests) > MAX_TESTS:
        raise InputError(
            f"There are {len(readers)} readers and {len(tests)} tests. The limits are {MAX_TESTS} "
            f"tests, and {MAX_SAMPLES} pairs of a reader and a test. Were two columns swapped?"
        )
    first = np.unique(by_case, return_index=True)[1]
    _require_one_value_a_case(rows, first[by_case], names, by_case)
    cases = replace(rows.take(first), note=rows.note)
    if cases.strata and cases.clusters is None:
        cases = replace(cases, strata=_strata_of(cases, columns["case"], keep, options))
    keys, scale = encode_scores(scores.select(keep), "increasing")
    directions, samples = marker_directions(tests, direction), {}
    for cell, own in zip(used, np.split(in_order, starts[1:]), strict=True):
        reader, test = readers[cell // len(tests)], tests[cell % len(tests)]
        who = f"Reader {reader!r}" + (f" under the test {test!r}" if "test" in columns else "")
        _require_one_reading_a_case(who, names, by_case[own], "test" in columns)
        check_choice("direction", directions[test], ("increasing", "decreasing"))
        own_scale = replace(scale, direction=directions[test])
        sample = Sample(cases.take(by_case[own]), own_scale.sign * keys[own], own_scale)
        _require_every_class(who, sample.cases)
        samples[reader, test] = sample
    lost = {
        role: [x for x in factorize(column.select(~column.missing))[0] if x not in levels[role][0]]
        for role, column in columns.items()
        if role != "case" and not keep.all()
    }
    return Readings(rows, cases, tests, samples, lost)


def _require_one_value_a_case(
    rows: Cases, first: Indices, names: Sequence[Hashable], by_case: Indices
) -> None:
    facts: dict[str, Any] = {
        "class": rows.codes,
        "counts": rows.counts,
        "sample_weight": rows.sample_weight,
        "stratum": rows.strata and rows.strata.codes,
        "cluster": rows.clusters,
        "replicate weights": rows.replicates and rows.replicates.factors,
    }
    for fact, values in facts.items():
        if values is None:
            continue
        differs = (values != values[first]).reshape(len(first), -1).any(axis=1)
        if differs.any():
            found = np.unique(by_case[differs])
            raise InputError(
                f"The rows of {counted(len(found), 'case')} differ in their {fact}: "
                f"{preview((names[j] for j in found), 6)}. That belongs to a case, whoever reads "
                "it. Correct the rows or, if readers or tests number their own cases, give each "
                "case a label of its own."
            )


def _require_one_reading_a_case(
    who: str, names: Sequence[Hashable], read: Indices, has_tests: bool
) -> None:
    if len(repeated := np.unique(read[1:][read[1:] == read[:-1]])):
        raise InputError(
            f"{who} has several rows for {counted(len(repeated), 'case')}: "
            f"{preview((names[j] for j in repeated), 6)}. "
            + ("" if has_tests else "If they are under different tests, name the test too. ")
            + "If they are parts of one patient, such as lesions, make each a case and pass the "
            "patient as cluster. Otherwise keep one row for each reading."
        )


def _require_every_class(who: str, cases: Cases) -> None:
    if few := {label: n for label, n in cases.class_counts.items() if n < 2}:
        seen = ", ".join(f"{'one' if n else 'no'} case of class {k!r}" for k, n in few.items())
        raise DegenerateDataError(
            f"{who} read {seen}, and an estimate needs two of every class. Remove those readings, "
            "or merge classes."
        )


def _strata_of(cases: Cases, case: Column, keep: Mask, options: Mapping[str, Any]) -> Strata:
    """Count each case once in its stratum, as also those of which no reading is used."""
    named = np.flatnonzero(~case.missing)
    codes, is_first = factorize(case.select(~case.missing))[1], np.zeros(len(case), dtype=bool)
    is_first[cases.positions] = True
    unused = ~np.isin(codes, codes[keep[named]])
    is_first[named[unused][np.unique(codes[unused], return_index=True)[1]]] = True
    counts = as_row_weights([case], options["counts"], None).counts
    frequencies = is_first * (1.0 if counts is None else counts)
    found = as_strata(as_column(options["strata"], "strata"), None, frequencies, keep & is_first)[0]
    return found.take(cases.positions.argsort().argsort())
