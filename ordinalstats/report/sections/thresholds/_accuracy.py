"""The tables and sentences of a rule's accuracy, for chosen and for stated thresholds."""

import re
from collections.abc import Hashable, Iterable, Iterator
from typing import Any

import numpy as np

from ordinalstats._notes import Note
from ordinalstats.estimates._api import positive_classes
from ordinalstats.questions._api import Accuracy
from ordinalstats.report._blocks import Block, Table
from ordinalstats.report._citations import cite
from ordinalstats.report._inference import records_of
from ordinalstats.report._study import Study
from ordinalstats.report._words import MEASURES, estimate, estimate_of, rule

_SUBJECT = re.compile(r"(^|(?<=[<≤] ))score(?= [<>≤≥] )")  # A level may be named "low score".
_LONGEST_SUBJECT = 24
_NOT_IN_OPENING = ("tied_thresholds", "undefined_measure")
_ON_PREVALENCES = ("sample_shares", "stated_prevalences")


def condition(study: Study, name: str, text: str) -> str:
    """Word the scores that get one call."""
    is_infinite = bool(np.isinf(study.summaries[name].result._source.sample.keys).any())
    return rule(text.replace(" <= ", " ≤ ").replace(" >= ", " ≥ "), has_infinite_scores=is_infinite)


def naming(name: str, text: str) -> str:
    """Put the marker's name in such a condition, unless it would crowd out the thresholds."""
    return text if len(name) > _LONGEST_SUBJECT else _SUBJECT.sub(lambda _: name, text, count=1)


def beside_prevalences(notes: list[Note]) -> list[Note]:
    """Leave out what a table that shows its prevalences says already."""
    return [note for note in notes if note.code not in _ON_PREVALENCES]


def for_the_opening(notes: list[Note]) -> list[Note]:
    """Keep the notes that bear on sensitivities and specificities."""
    return [note for note in beside_prevalences(notes) if note.code not in _NOT_IN_OPENING]


def prevalence_row(
    study: Study, name: str, boundaries: Iterable[Hashable]
) -> tuple[list[object], dict[Hashable, float]]:
    """Return the prevalence behind each boundary's predictive values: as cells, and by boundary."""
    stated = study.choices.prevalences
    shares = study.summaries[name].result.surface.priors if stated is None else stated
    found = {k: float(np.sum(shares[study.order.index(k) :])) for k in boundaries}
    title = "Prevalence, as estimated here" if stated is None else "Prevalence, as stated"
    return [title, *map(estimate, found.values())], found


def in_brief(study: Study, name: str, found: Accuracy, caption: str = "") -> Iterator[Block]:
    """Return the rule with each class's true fraction, as a small table."""
    columns = rule_columns(study, name, found.rule.values()) | fraction_column(study, found)
    yield Table.of_columns("", (), caption, columns)


def rule_columns(study: Study, name: str, conditions: Iterable[str]) -> dict[str, list[Any]]:
    """Return the classes, and the scores that are classified as each."""
    called = [naming(name, condition(study, name, text)) for text in conditions]
    meanings = [" (specificity)", " (sensitivity)"] if len(called) == 2 else [""] * len(called)
    labels = [label + meaning for label, meaning in zip(study.classes, meanings, strict=True)]
    return {"Class": labels, "Classified so when": called}


def fraction_column(study: Study, found: Accuracy) -> dict[str, list[Any]]:
    """Return the proportion of each class that is classified correctly."""
    return {f"Proportion correct ({study.level} CI)": list(map(estimate_of, fractions(found)))}


def fractions(found: Accuracy) -> list[Any]:
    """Return the record of each class's true fraction."""
    return [x for x in _rows(found) if (x["table"], x["measure"]) == ("classes", "sensitivity")]


def tables(study: Study, name: str, found: Accuracy, prefix: str) -> Iterator[Block]:
    """Return the measures at each boundary, the overall ones, and the cross-tabulation."""
    classes, texts = study.classes, [condition(study, name, x) for x in found.rule.values()]
    prevalence, by_boundary = prevalence_row(study, name, study.order[1:])
    shares = (
        "those of the sample"
        if found.prevalences is None
        else ", ".join(f"{p:g}" for p in found.prevalences)
    )
    shared = {
        **study.identify(name),
        "thresholds": "stated in advance" if prefix == "stated_" else "chosen on these data",
        "rule": "; ".join(f"{label}: {text}" for label, text in zip(classes, texts, strict=True)),
    }
    rows = _rows(found)
    records = [{**shared, **row, "prevalences": shares} for row in rows]
    for row in records:
        row["prevalence"] = by_boundary[row["class"]] if row["table"] == "boundaries" else None
    positive = [positive_classes(study.order, boundary) for boundary in study.order[1:]]
    by_measure: dict[str, list[Any]] = {}
    for row in rows:
        if row["table"] == "boundaries":
            by_measure.setdefault(MEASURES[row["measure"]], []).append(estimate_of(row))
    corrected = (
        ""
        if prefix == "stated_"
        else " All are corrected for having chosen the cut-points on these data."
    )
    yield Table(
        name=f"{prefix}accuracy",
        records=records,
        caption=f"Accuracy, with {study.level} confidence intervals. Each column names the cases "
        f"that count as positive.{corrected} Predictive values hold for the prevalence shown."
        + " The other measures hold for the sample's mix of the classes that they pool."
        * (len(classes) > 2),
        header=["Measure", *positive],
        cells=[*([measure, *cells] for measure, cells in by_measure.items()), prevalence],
    )
    overall = [row for row in rows if row["table"] == "overall"][: 1 if len(classes) == 2 else None]
    yield Table(
        caption="Over all classes, at the sample's prevalences.",
        header=["Measure", f"Estimate ({study.level} CI)"],
        cells=[[MEASURES[row["measure"]], estimate_of(row)] for row in overall],
    )
    unweighted = (
        " It takes no account of the sampling weights."
        if "sample_weight" in study.data.design
        else ""
    )
    counts, is_estimated = found.confusion.to_numpy().tolist(), study.data.has_unverified
    yield Table(
        name=f"{prefix}confusion",
        records=[
            {**shared, "true_class": true, "called_class": called, "cases": n}
            for true, row in zip(study.order, counts, strict=True)
            for called, n in zip(study.order, row, strict=True)
        ],
        caption=f"The {'estimated ' if is_estimated else ''}number of cases, by true class and by "
        f"the class assigned.{unweighted}",
        header=["True class", *(f"Classified as {label}" for label in classes)],
        cells=[
            [label, *(f"{n:,.{int(is_estimated)}f}" for n in row)]
            for label, row in zip(classes, counts, strict=True)
        ],
    )


def record(found: Accuracy | None) -> dict[str, Any] | None:
    """Return a rule and its accuracy for the JSON."""
    if found is None:
        return None
    return {
        "thresholds": None if found.thresholds is None else found.thresholds.tolist(),
        "rule": list(found.rule.values()),
        "prevalences": None if found.prevalences is None else found.prevalences.tolist(),
        "confusion": found.confusion.to_numpy().tolist(),
        "measures": _rows(found),
    }


def methods(study: Study) -> Iterator[str]:
    """Say for which prevalences the predictive values hold, and name any standard intervals."""
    yield _on_predictive_values(study)
    if not study.is_standard:
        return
    shares = "logit limits"
    if study.data.is_simple:
        shares = f"Wilson's interval {cite('wilson1927')}"
        if study.choices.prevalences is not None:
            shares += ", predictive values at the stated prevalences have logit limits"
    yield (
        f"Proportions have {shares}, likelihood ratios have limits for the logarithm "
        f"{cite('simel1991')}, and the mean error and kappa have Wald's limits."
    )


def _rows(found: Accuracy) -> list[Any]:
    fits = (fit for table in found._estimates.values() for fit in table.fits.values())
    return records_of(found.to_frame(), fits, found.intervals)


def _on_predictive_values(study: Study) -> str:
    if study.choices.prevalences is None:
        return "Predictive values hold for the sample's prevalences."
    shares = ", ".join(
        f"{p:g} for {k}" for p, k in zip(study.choices.prevalences, study.classes, strict=True)
    )
    return f"Predictive values hold for the stated prevalences ({shares})."
