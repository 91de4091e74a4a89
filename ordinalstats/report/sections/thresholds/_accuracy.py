"""The tables and sentences of a rule's accuracy, for chosen and for stated thresholds."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from ordinalstats._notes import Note
from ordinalstats.estimates._api import positive_classes
from ordinalstats.questions._api import Accuracy
from ordinalstats.report._blocks import Block, Table
from ordinalstats.report._citations import cite
from ordinalstats.report._inference import records_of
from ordinalstats.report._study import Study
from ordinalstats.report._words import MEASURES, estimate_of, rule

_SUBJECT = re.compile(r"(^|(?<=[<≤] ))score(?= [<>≤≥] )")  # A level may be named "low score".
# These concern predictive values, which the opening does not quote.
_ON_PREDICTIVE_VALUES = ("sample_shares", "stated_prevalences", "undefined_measure")


def rules(study: Study, name: str, found: Accuracy) -> list[str]:
    """Say for each class which scores are called so."""
    is_infinite = bool(np.isinf(study.data.sample(name).keys).any())
    conditions = (
        text.replace(" <= ", " ≤ ").replace(" >= ", " ≥ ") for text in found.rule.values()
    )
    return [rule(text, has_infinite_scores=is_infinite) for text in conditions]


def for_the_opening(notes: list[Note]) -> list[Note]:
    """Keep the notes that bear on sensitivities and specificities."""
    return [note for note in notes if note.code not in _ON_PREDICTIVE_VALUES]


def in_brief(study: Study, name: str, found: Accuracy, caption: str = "") -> Iterator[Block]:
    """Return the rule with each class's true fraction, as a small table."""
    called = [_SUBJECT.sub(lambda _: name, text, count=1) for text in rules(study, name, found)]
    hits = [x for x in _rows(found) if (x["table"], x["measure"]) == ("classes", "sensitivity")]
    meanings = [" (specificity)", " (sensitivity)"] if len(called) == 2 else [""] * len(called)
    labels = [label + meaning for label, meaning in zip(study.classes, meanings, strict=True)]
    header = ["Class", "Classified so when", f"Proportion classified correctly ({study.level} CI)"]
    cells = list(zip(labels, called, map(estimate_of, hits), strict=True))
    yield Table(caption=caption, header=header, cells=cells)


def tables(study: Study, name: str, found: Accuracy, prefix: str) -> Iterator[Block]:
    """Return the measures at each boundary, the overall ones, and the cross-tabulation."""
    classes, texts = study.classes, rules(study, name, found)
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
        f"that count as positive.{corrected}",
        header=["Measure", *positive],
        cells=[[measure, *cells] for measure, cells in by_measure.items()],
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
