"""A grey zone of any source, at thresholds that are stated or chosen."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ordinalstats import _display
from ordinalstats._analysis import as_setting
from ordinalstats._inputs import as_prevalences, check_proportion, preview
from ordinalstats._notes import Note, announce
from ordinalstats._typing import Floats, Mask
from ordinalstats.errors import DegenerateDataWarning, InputError
from ordinalstats.estimates._api import Intervals, boundary_position
from ordinalstats.questions.accuracy._calls import Calls
from ordinalstats.questions.accuracy._counted import calls_of
from ordinalstats.questions.accuracy._measures import share_of, two_class_measures
from ordinalstats.questions.accuracy._rows import methods_of, replacement_note
from ordinalstats.questions.accuracy._tables import RowsByTable, tables_of
from ordinalstats.questions.cutpoints._floors import floors_note
from ordinalstats.questions.cutpoints._repeat import FULL_OPTIMISM, repeat_search
from ordinalstats.questions.grey_zone._result import GreyZone
from ordinalstats.questions.grey_zone._search import ZoneSearch
from ordinalstats.roc._api import ThresholdRule, describe_rule, sides_of
from ordinalstats.sources._api import Source

_CALLS = ("ruled out", "undecided", "ruled in")
_USUAL_FLOOR = 0.9
_OF_THRESHOLDS = {
    "rule_out": ([False, True, True], ["sensitivity", "specificity", "npv", "lr_negative"]),
    "rule_in": ([False, False, True], ["sensitivity", "specificity", "ppv", "lr_positive"]),
}


def grey_zone_of(
    source: Source,
    *,
    floors: Mapping[str, float | None],
    thresholds: Any,
    boundary: Hashable,
    on_threshold: Any,
    prevalences: Any,
    confidence_level: float,
    intervals: Intervals,
    **resampling: Any,
) -> GreyZone:
    """Take the thresholds, or choose them under the floors, and tabulate their calls."""
    import pandas as pd

    order, scale = source.order, source.sample.scale
    position = boundary_position(order, boundary)
    stated = None if prevalences is None else as_prevalences(prevalences, order)
    sizes = source.with_prevalences().laws.sizes if stated is None else stated
    least = {
        name: _USUAL_FLOOR if x is None else check_proportion(f"min_{name}", x)
        for name, x in floors.items()
    }
    optimism = []
    if thresholds is not None:
        if any(x is not None for x in floors.values()):
            raise InputError("Give either thresholds, or the floors by which to choose them.")
        rule, conditions = _stated_rule(source, thresholds, on_threshold)
    elif on_threshold is not None:
        raise InputError("on_threshold is for stated thresholds. Chosen ones come with their rule.")
    else:
        search = ZoneSearch(np.array(sides_of(sizes, position)), *least.values())
        keys = search.thresholds(source.laws, midway=scale.values is None)
        rule = ThresholdRule.chosen(keys, scale, source.seen_keys)
        conditions, (repeats,) = rule.conditions(), repeat_search([source], search, **resampling)
        optimism = [repeats.optimism, FULL_OPTIMISM * repeats.optimism]
    is_positive = np.arange(len(order)) >= position
    calls = calls_of(source, rule, _CALLS, np.arange(3) == 2 * is_positive[:, None])
    measures, names = partial(_measures, is_positive, stated), {"zone": ["measure"]}
    table = tables_of(calls, measures, names, optimism, confidence_level, intervals)["zone"]
    notes = [*rule.notes, source.scarcity, source.reversal(), calls.note]
    if optimism:
        notes += [_no_zone(rule), _never_decided(calls), floors_note()]
    if intervals == "standard":
        notes.append(replacement_note(list(table.fits), methods_of(table)))
    announce(note for note in notes if note not in source.notes)
    true = pd.Index(order, name="true", tupleize_cols=False)
    return GreyZone(
        thresholds=rule.thresholds,
        rule=dict(zip(_CALLS, conditions, strict=True)),
        boundary=order[position],
        confusion=pd.DataFrame(calls.counts, true, pd.Index(_CALLS, name="called")),
        floors=least if optimism else None,
        prevalences=stated,
        confidence_level=table.confidence_level,
        intervals=intervals,
        direction=scale.direction,
        **source.sample.cases.record(
            *source.notes, *notes, _about_shares(source, sizes) if stated is None else None
        ),
        _analysis={"thresholds": as_setting(rule.thresholds)},  # The data may have chosen them.
        _rule=rule,
        _estimates=table,
        _design={**source.description, **source.design.description},
    )


def _stated_rule(source: Source, given: Any, sides: Any) -> tuple[ThresholdRule, Sequence[str]]:
    """Check two thresholds, each with its own side for a case that sits on it."""
    scale, sides = source.sample.scale, sides if isinstance(sides, list | tuple) else [sides] * 2
    if np.shape(given) != (2,) or len(sides) != 2:
        raise InputError(
            f"A grey zone has two thresholds, and one on_threshold or two; not {given!r:.60} and "
            f"{preview(sides)}."
        )
    given = given if isinstance(given, np.ndarray) else np.fromiter(given, object)
    if scale.direction == "decreasing" and np.diff(scale.to_keys(given, "thresholds")) < 0:
        given, sides = given[::-1], sides[::-1]  # They were written as (low, high).
    out, into = (
        ThresholdRule.given([given[j]], side, scale, 2, source.observed, must_state=True)
        for j, side in enumerate(sides)
    )
    places = [(each.keys[0], not each.sends_higher[0]) for each in (out, into)]
    if places[0] > places[1]:
        raise InputError(
            f"The thresholds {preview(given)} would rule some scores both out and in. The rule-out "
            "one comes first. If it lies beyond the other, there is no grey zone: use accuracy."
        )
    joined: dict[str, Any] = {
        name: np.concatenate([getattr(out, name), getattr(into, name)])
        for name in ("thresholds", "keys", "sends_higher")
    }
    rule = replace(out, **joined, texts=[*out.texts, *into.texts], notes=out.notes + into.notes)
    between = "otherwise"
    if out.on_threshold == into.on_threshold:
        between = describe_rule(rule.texts, scale.direction, out.on_threshold)[1]
    return rule, [out.conditions()[0], between, into.conditions()[1]]


def _measures(is_positive: Mask, prevalences: Floats | None, calls: Calls) -> RowsByTable:
    calls = calls if prevalences is None else calls.at_prevalences(prevalences)
    undecided, positive = np.meshgrid([False, True, False], is_positive)
    rows = {
        "undecided": share_of(calls, undecided, among=positive | ~positive),
        "undecided_negative": share_of(calls, undecided, among=~positive),
        "undecided_positive": share_of(calls, undecided, among=positive),
    }
    for threshold, (is_called, names) in _OF_THRESHOLDS.items():
        found = two_class_measures(calls, is_positive, np.array(is_called), prevalences)
        rows |= {f"{threshold}_{name}": found[name] for name in names}
    for name, side in {"accuracy": True, "sensitivity": positive, "specificity": ~positive}.items():
        rows[f"decided_{name}"] = share_of(calls, calls.is_right, among=~undecided & side)
    return {"zone": rows}


def _no_zone(rule: ThresholdRule) -> Note | None:
    finding = (
        "The floors leave no grey zone: one threshold reaches both in this sample, so it is given "
        "twice and no case is undecided."
    )
    return (
        Note("no_grey_zone", finding, python="Raise the floors for a zone.")
        if rule.keys[0] == rule.keys[1]
        else None
    )


def _never_decided(calls: Calls) -> Note | None:
    never = [_CALLS[j] for j in (0, 2) if not calls.counts[:, j].any()]
    finding = f"No case can be {' or '.join(never)} under these floors."
    return (
        Note("never_decided", finding, DegenerateDataWarning, python="Lower them.")
        if never
        else None
    )


def _about_shares(source: Source, sizes: Floats) -> Note:
    shares = ", ".join(_display.number(each, 3) for each in sizes / sizes.sum())
    return Note(
        "sample_shares",
        "The share undecided, the predictive values and any measure that pools classes hold only "
        f"for {source.prevalences_name} ({shares}).",
        python="Pass prevalences for another population's.",
    )
