"""What the opening of a validation says: on chance, on calibration and on net benefit."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import groupby
from math import isnan
from typing import Any

from ordinalstats._display import class_names, counted, is_significant, percent
from ordinalstats._notes import Notes
from ordinalstats.estimates._api import pvalue_from
from ordinalstats.report._blocks import Text
from ordinalstats.report._inference import holm, standing, tested
from ordinalstats.report._words import (
    estimate,
    estimate_of,
    in_full,
    listed,
    meaning_of_vus,
    p_is,
    with_article,
)
from ordinalstats.validation._api import Validation

IDEALS = {"intercept": 0, "slope": 1, "observed_over_expected": 1}
_FAULTS = {  # Below the ideal, and above it.
    "intercept": ("too high on average", "too low on average"),
    "slope": ("too extreme", "too cautious"),
    "observed_over_expected": ("too high on average", "too low on average"),
}
_TESTED = slice(4, None, 5)  # Of the 99 thresholds that are drawn.


def on_chance(found: Validation) -> Iterator[Text]:
    """Say whether the model ranks the cases better than chance."""
    measures = found._estimates["overall"].fits
    names = zip(class_names(found.order), found.class_counts.values(), strict=True)
    absent = listed(f"class {name}" for name, n in names if not n)
    if "concordance" not in measures:
        yield Text(f"The sample has no case of {absent}.", lead="The model's ranking is unknown.")
        return
    result = found.estimate("concordance" if absent else "vus")
    figures = tested(result, found.confidence_level, found.intervals)
    value = in_full(estimate_of({**figures, "estimate": result.estimate}), found.confidence_level)
    if absent:
        text = (
            f"It has a C-index of {value}, where chance gives 0.5. The sample has no case of "
            f"{absent}, so the measures that need every class are left out."
        )
    else:
        measure = with_article("AUC" if len(found.order) == 2 else "VUS")
        text = f"It has {measure} of {value}. {meaning_of_vus(found.order)}"
    yield Text(text, lead=f"The model {standing(result, figures['pvalue'])}.")
    if "columns_out_of_order" in Notes(found.notes).codes:
        yield Text(
            "Check the order of the columns and of the classes.",
            lead="The probabilities run against the classes.",
        )


def on_calibration(
    found: Validation, events: Mapping[Hashable, str], records: Sequence[Mapping[str, Any]]
) -> Iterator[Text]:
    """Give the joint test's verdict, with the faults or with how large one could be."""
    pvalue = found.calibration_test().pvalue
    refuted = {event: found._measured.calibration_at(k).n_refuted for k, event in events.items()}
    errors = [row for row in records if row["measure"] == "ici"]
    if any(refuted.values()):
        cases = (f"{counted(n, 'case')} ({event})" for event, n in refuted.items() if n)
        yield Text(
            f"A risk was exactly 0 or 1, and wrong, for {listed(cases)}.",
            lead="The model ruled out something that happened.",
        )
    if isnan(pvalue):
        yield Text(
            "The cases or clusters are too few for it, or every prediction is a certainty.",
            lead="Calibration could not be tested.",
        )
    elif is_significant(pvalue):
        said = _faults(found, events)
        if worst := max(errors, key=lambda row: row["estimate"], default=None):
            said.append(
                f"The risks of {events[worst['boundary']]} are off by {estimate_of(worst)} on "
                "average; the calibration curve shows where."
            )
        yield Text(" ".join(said), lead=f"Its probabilities need recalibrating ({p_is(pvalue)}).")
    elif not any(refuted.values()):
        said = []
        if worst := max(errors, key=lambda row: row["high"], default=None):
            most = estimate(worst["estimate"], worst["low"], worst["high"]).aside.split()[-1]
            said.append(
                f"A fault could have been missed: the risks of {events[worst['boundary']]} could "
                f"be off by as much as {most} on average."
            )
        if unknown := [events[k] for k in events if all(x["boundary"] != k for x in errors)]:
            said.append(f"The data cannot say how far the risks of {listed(unknown)} are off.")
        yield Text(" ".join(said), lead=f"No fault of calibration is shown ({p_is(pvalue)}).")


def useful_risks(found: Validation, boundary: Hashable) -> list[tuple[float, float]]:
    """Return the ranges of thresholds at which the model beats both treating all and none."""
    measured, pvalues = found._measured, {}
    for risk in measured.decision_risks(boundary)[_TESTED].tolist():
        gains = measured.net_benefit(boundary, risk), measured.gain_over_all(boundary, risk)
        least = min(gain.limits_by(found.intervals).deviate(0.0) for gain in gains)
        pvalues[risk] = pvalue_from(least, "greater")
    adjusted = holm(pvalues)
    runs = groupby(pvalues, lambda risk: is_significant(adjusted.get(risk, 1)))
    return [(risks[0], risks[-1]) for risks in (list(run) for is_shown, run in runs if is_shown)]


def on_net_benefit(
    ranges: Mapping[Hashable, Sequence[tuple[float, float]]], events: Mapping[Hashable, str]
) -> Text:
    """Say in words where acting on the model is shown to pay."""
    said = [
        f"For {events[k]}, that is at risk thresholds {listed(map(_range, own), most=10)}."
        for k, own in ranges.items()
        if own
    ]
    if not said:
        return Text(
            "At no risk threshold is it shown to beat both treating all and treating none.",
            lead="Acting on the model has no benefit that these data can show.",
        )
    if lacking := [events[k] for k, own in ranges.items() if not own]:
        said.append(f"For {listed(lacking, 'or')}, it is shown at no threshold.")
    return Text(" ".join(said), lead="Acting on the model beats both treating all and none.")


def _faults(found: Validation, events: Mapping[Hashable, str]) -> list[str]:
    """Name what is shown to be off, allowing for the number of intercepts and slopes."""
    fits = found._estimates["calibration"].fits
    pvalues = {
        (k, name): pvalue_from(fit.limits_by(found.intervals).deviate(IDEALS[name]), "two-sided")
        for (k, name), fit in fits.items()
        if name in IDEALS and not (name == "observed_over_expected" and (k, "intercept") in fits)
    }
    faults: dict[Hashable, list[str]] = {}
    for (k, name), pvalue in holm(pvalues).items():
        if is_significant(pvalue):
            faults.setdefault(k, []).append(_FAULTS[name][int(fits[k, name].value > IDEALS[name])])
    return [f"The risks of {events[k]} are {listed(own)}." for k, own in faults.items()]


def _range(ends: tuple[float, float]) -> str:
    low, high = map(percent, ends)
    return f"of {low}" if low == high else f"from {low} to {high}"
