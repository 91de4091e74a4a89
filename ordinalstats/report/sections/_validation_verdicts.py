"""What the opening of a validation says: on chance, on calibration and on net benefit."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import isnan
from typing import Any, Self

from ordinalstats._display import class_names, counted, is_significant, percent
from ordinalstats._notes import Notes
from ordinalstats.estimates._api import Intervals, pvalue_from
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
from ordinalstats.validation._api import IDEALS, Validation

_FAULTS = {  # Below the ideal, and above it.
    "intercept": ("too high on average", "too low on average"),
    "slope": ("too extreme", "too cautious"),
    "observed_over_expected": ("too high on average", "too low on average"),
}
N_TESTED = 19  # Thresholds of net benefit.


def on_chance(found: Validation) -> Iterator[Text]:
    """Say whether the model ranks the cases better than chance."""
    measures = found._estimates["overall"].fits
    names = zip(class_names(found.order), found.class_counts.values(), strict=True)
    absent = listed((f"class {name}" for name, n in names if not n), "or")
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
    found: Validation,
    pvalue: float,
    events: Mapping[Hashable, str],
    records: Sequence[Mapping[str, Any]],
) -> Iterator[Text]:
    """Give the joint test's verdict, with the faults or with how large one could be."""
    refuted = {event: found._measured.calibration_at(k).n_refuted for k, event in events.items()}
    errors = [row for row in records if row["measure"] == "ici"]
    if any(refuted.values()):
        cases = (f"{counted(n, 'case')} ({event})" for event, n in refuted.items() if n)
        yield Text(
            f"A risk was exactly 0 or 1, and wrong, for {listed(cases)}.",
            lead="The model ruled out something that happened.",
        )
    unknown = [events[k] for k in events if all(row["boundary"] != k for row in errors)]
    lacking = [f"The data cannot say how far the risks of {listed(unknown)} are off."]
    if isnan(pvalue):
        yield Text(
            "The cases or clusters are too few for it, or every prediction is a certainty.",
            lead="Calibration could not be tested.",
        )
    elif is_significant(pvalue):
        said = _faults(found, events)
        if unknown:  # Then the largest error that was measured need not be the fault.
            said += lacking
        elif worst := max(errors, key=lambda row: row["estimate"], default=None):
            said.append(
                f"The risks of {events[worst['boundary']]} are off by {estimate_of(worst)} on "
                "average; the calibration curve shows where."
            )
        yield Text(" ".join(said), lead=f"Its probabilities need recalibrating ({p_is(pvalue)}).")
    else:
        said = lacking if unknown else []
        if worst := max(errors, key=lambda row: row["high"], default=None):
            most = estimate(worst["estimate"], worst["low"], worst["high"]).aside.split()[-1]
            said.insert(
                0,
                f"A fault could have been missed: by the {percent(found.confidence_level)} CI, "
                f"the risks of {events[worst['boundary']]} could be off by as much as {most} on "
                "average.",
            )
        other = "other " * any(refuted.values())
        yield Text(
            " ".join(said), lead=f"No {other}fault of calibration is shown ({p_is(pvalue)})."
        )


@dataclass(frozen=True)
class Benefit:
    """At some thresholds, Holm's p-value that the model beats both treating all and none."""

    pvalues: Mapping[float, float]

    @classmethod
    def of(cls, found: Validation, boundary: Hashable, intervals: Intervals) -> Self:
        """Test evenly spaced thresholds among those that are drawn."""
        measured, pvalues = found._measured, {}
        drawn = measured.decision_risks(boundary).tolist()
        step = (len(drawn) + 1) // (N_TESTED + 1)
        for risk in drawn[step - 1 :: step]:
            gains = measured.net_benefit(boundary, risk), measured.gain_over_all(boundary, risk)
            pvalues[risk] = 1.0
            if all(gain.value > 0 for gain in gains):
                least = min(gain.limits_by(intervals).deviate(0.0) for gain in gains)
                pvalues[risk] = pvalue_from(least, "greater")
        return cls(holm(pvalues))

    @property
    def ranges(self) -> list[tuple[float, float]]:
        """Return the ends of each run of thresholds at which that is shown."""
        runs = groupby(self.pvalues, lambda risk: is_significant(self.pvalues[risk]))
        return [(x[0], x[-1]) for x in (list(run) for is_shown, run in runs if is_shown)]

    def in_words(self, event: str) -> str:
        """Give those ranges, and the thresholds tested wherever a range could run beyond them."""
        ends = min(self.pvalues), max(self.pvalues)
        tested = f"those tested run from {percent(ends[0])} to {percent(ends[1])}"
        if not self.ranges:
            return f"For {event}, that is shown at no risk threshold; {tested}."
        where = [
            percent(low) if low == high else f"{percent(low)} to {percent(high)}"
            for low, high in self.ranges
        ]
        is_open = any(end in ends for own in self.ranges for end in own)
        return (
            f"For {event}, that is shown at a risk threshold of {listed(where, 'or', 10)}"
            f"{f'; {tested}' * is_open}."
        )


def on_net_benefit(benefits: Mapping[Hashable, Benefit], events: Mapping[Hashable, str]) -> Text:
    """Say in words where acting on the model is shown to pay."""
    said = " ".join(benefit.in_words(events[k]) for k, benefit in benefits.items())
    if any(benefit.ranges for benefit in benefits.values()):
        return Text(said, lead="Acting on the model can beat both treating all and none.")
    return Text(
        f"It would have to beat both treating all and treating none. {said}",
        lead="No benefit of acting on the model is shown.",
    )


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
            value = fits[k, name].value
            fault = _FAULTS[name][int(value > IDEALS[name])]
            if name == "slope" and value < 0:
                fault = "not in the order of the true risks"
            faults.setdefault(k, []).append(fault)
    return [f"The risks of {events[k]} are {listed(own)}." for k, own in faults.items()]
