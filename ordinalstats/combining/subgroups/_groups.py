"""One source's VUS in each subgroup, whether it differs between them, and its mean within them."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any, get_args

import numpy as np

from ordinalstats._display import counted
from ordinalstats._inputs import (
    INPUT_NOTES,
    Cases,
    Column,
    check_choice,
    check_proportion,
    declares_levels,
    preview,
    sorted_levels,
)
from ordinalstats._notes import Note, Notes, announce, note_of, records
from ordinalstats._typing import Indices
from ordinalstats.combining._asking import notes_by_kind
from ordinalstats.combining.comparisons._dependence import Dependence
from ordinalstats.combining.comparisons._joint import JointUncertainty
from ordinalstats.combining.comparisons._tests import PairTests
from ordinalstats.combining.subgroups._result import Subgroups
from ordinalstats.design._api import Uncertainty, design_of
from ordinalstats.errors import DegenerateDataError, DegenerateDataWarning, InputError
from ordinalstats.estimates._api import (
    WHOLE,
    Estimate,
    Intervals,
    KnownVariance,
    Linearised,
    mean_fields,
)
from ordinalstats.sources._api import Source

MAX_GROUPS = 100


def by_groups(
    source: Source,
    labels: Column,
    given: Any,
    estimate: Callable[[Source], Estimate],
    confidence_level: float,
    intervals: Intervals,
) -> Subgroups:
    """Split the cases by a column of the given rows, read from ``given``, and ask each group."""
    check_choice("intervals", intervals, get_args(Intervals))
    level, cases = check_proportion("confidence_level", confidence_level), source.sample.cases
    rows = _rows_by_group(labels, cases, declares_levels(labels, getattr(given, "dtype", None)))
    estimates, left_out = {}, {}
    for name, own in rows.items():
        try:
            _require_two_of_each(cases.take(own))
            estimates[name] = result = estimate(source.within(own))
            result._require_standard_error()
        except DegenerateDataError as error:
            estimates.pop(name, None)
            left_out[name] = note_of(error).finding
    listed = "; ".join(_with_reason(name, why) for name, why in list(left_out.items())[:12])
    if len(estimates) < 2:
        raise DegenerateDataError(
            f"{counted(len(estimates), 'group')} can be estimated, and two are needed. "
            + (f"Left out: {listed}." if listed else "")
        )
    notes = notes_by_kind(estimates)
    if left_out:
        finding = f"{counted(len(left_out), 'group', 'were')} left out of everything: {listed}."
        notes.insert(0, Note("groups_left_out", finding, DegenerateDataWarning))
    if intervals == "standard" and (
        flat := [name for name, each in estimates.items() if not each._fit.standard_limits]
    ):
        finding = (
            f"The standard interval would have no width in {preview(flat)}, so the default one "
            "is given."
        )
        notes.append(Note("interval_replaced", finding, DegenerateDataWarning))
    announce(notes)

    fits, rows = (
        [each._fit for each in estimates.values()],
        {name: rows[name] for name in estimates},
    )
    weights = np.ones(len(cases.codes)) if cases.weights is None else cases.weights
    shares = np.array([weights[own].sum() for own in rows.values()])
    shares /= shares.sum()
    is_grouped = ~labels.missing[cases.positions]
    cases_used = cases if is_grouped.all() else cases.without(~is_grouped)
    record, first = cases_used.record(*notes), next(iter(estimates.values()))
    record["class_counts"] = {
        k: sum(each.class_counts[k] for each in estimates.values()) for k in cases.order
    }
    parts = list(zip(shares, fits, strict=True))
    if cases.is_survey:  # The shares of the groups are estimates too.
        parts.append((1.0, _by_shares(cases, list(rows.values()), fits)))
    is_apart = cases.clusters is None and not cases.is_survey
    dependence = Dependence.none(len(parts)) if is_apart else Dependence.of([x for _, x in parts])
    of_groups = Dependence(*(x[: len(fits), : len(fits)] for x in vars(dependence).values()))
    degrees = design_of(cases, [np.concatenate(list(rows.values()))]).design_degrees
    pooled = _within_groups(source, parts, len(fits), dependence, float(degrees))
    inherited = [note for note in records(cases.record()["notes"]) if note.code in INPUT_NOTES]
    return Subgroups(
        estimates={
            name: replace(each, notes=Notes([*inherited, *records(each.notes)]))
            for name, each in estimates.items()
        },
        pooled=Estimate._of(pooled, variance=first.variance, direction=first.direction, **record),
        shares=dict(zip(estimates, shares.tolist(), strict=True)),
        left_out=left_out,
        confidence_level=level,
        intervals=intervals,
        **record,
        _tests=PairTests(fits, JointUncertainty.correlated(fits, of_groups), intervals),
    )


def _rows_by_group(labels: Column, cases: Cases, is_declared: bool) -> dict[Hashable, Indices]:
    """Return the rows of each group that had any, in declared or else in sorted order."""
    assert cases.given
    codes, is_named = (
        np.full(len(labels), -1),
        ~labels.missing & (np.asarray(cases.given.frequencies) > 0),
    )
    names, codes[is_named] = sorted_levels(labels.select(is_named), is_declared)
    if len(names) > MAX_GROUPS:
        raise InputError(
            f"{labels.name} has {len(names)} distinct values, such as {preview(names, 3)}; the "
            f"limit is {MAX_GROUPS}. Cut a measurement into bands first."
        )
    codes = codes[cases.positions]
    return {name: np.flatnonzero(codes == j) for j, name in enumerate(names)}


def _require_two_of_each(cases: Cases) -> None:
    if absent := [label for label, n in cases.class_counts.items() if not n]:
        raise DegenerateDataError(f"no case of {preview(absent)}")
    design = design_of(cases.take(cases.codes < len(cases.order)))
    if lone := list(compress(cases.order, design.n_units < 2)):
        raise DegenerateDataError(f"one {design.unit_name} of {preview(lone)}")


def _with_reason(name: Hashable, reason: str) -> str:
    """Join a group to what it lacks, or to a whole sentence from a model."""
    return f"{name!r}: {reason.rstrip('.')}" if reason.endswith(".") else f"{name!r} has {reason}"


def _by_shares(cases: Cases, rows: Sequence[Indices], fits: Sequence[Linearised]) -> Linearised:
    """Return the mean of the groups' values, taken as known, over the cases."""
    values = np.repeat([fit.value for fit in fits], list(map(len, rows)))
    fields = mean_fields(values, design_of(cases, [np.concatenate(rows)]))
    return Linearised(name="", estimand="", **fields)


def _within_groups(
    source: Source,
    parts: Sequence[tuple[float, Linearised]],
    n_groups: int,
    dependence: Dependence,
    design_degrees: float,
) -> Linearised:
    """Return the weighted mean of the groups, whose estimates are the first of the parts."""
    groups, (_, first) = parts[:n_groups], parts[0]
    usual = np.array([share * fit.standard_error for share, fit in parts])
    corrected = np.array([share * fit.uncertainty.standard_error for share, fit in parts])
    own = np.array([fit.uncertainty.degrees_of_freedom for _, fit in parts])
    error, widened = (np.sqrt(max(x @ dependence.correlations @ x, 0)) for x in (usual, corrected))
    by_class = np.hstack(
        [
            np.broadcast_arrays(
                x.uncertainty.effective_sizes, share * x.largest_loss, share * x.largest_gain
            )
            for share, x in ((share, fit.proportion_limits) for share, fit in groups)
        ]
    )
    uncertainty = Uncertainty(
        standard_error=float(widened),
        degrees_of_freedom=dependence.degrees_of_freedom(corrected**2, own),
        effective_sizes=by_class[0],
    )
    mean = Linearised(
        name=f"{first.name} within groups",
        estimand=first.estimand,
        value=float(np.average([x.value for _, x in groups], weights=[w for w, _ in groups])),
        chance=first.chance,
        design=KnownVariance(float(error), uncertainty, parts, design_degrees),
        influence=WHOLE,
        is_product=first.is_product,
        n_factors=first.n_factors,
        largest_loss=by_class[1],
        largest_gain=by_class[2],
        own_description={**source.description, **source.design.description},
    )
    return replace(mean, own_limits=source.limits(mean))
