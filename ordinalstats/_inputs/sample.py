"""Labels, scores and weights checked together."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np

from ordinalstats._inputs.column import Column, as_column, require_aligned
from ordinalstats._inputs.data import column_of, is_name
from ordinalstats._inputs.labels import as_grades, encode_labels, factorize
from ordinalstats._inputs.missing import missing_by_class_note, unverified_note
from ordinalstats._inputs.options import check_choice, mention, preview
from ordinalstats._inputs.replicates import Replicates, ReplicateWeights, as_replicates
from ordinalstats._inputs.scores import ScoreScale, encode_scores
from ordinalstats._inputs.skip_codes import weightless_labels_note
from ordinalstats._inputs.strata import Strata, as_strata, require_design_outside
from ordinalstats._inputs.weights import as_row_weights
from ordinalstats._notes import Note, Notes
from ordinalstats._results import GivenCases
from ordinalstats._typing import Array, Direction, Floats, Indices, Mask, NanPolicy, Order
from ordinalstats.errors import ClassOrderError, InputError, MissingValueError

# The codes of the notes from `Cases.record` that hold for every marker and choice of classes.
INPUT_NOTES = (
    "labels_without_weight",
    "many_unverified",
    "clusters_within_strata",
    "lone_units",
    "replicate_scale",
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Cases:
    """The rows that take part: complete, and of positive weight.

    Unverified cases, where an analysis keeps them, have the code after the last class's.
    """

    order: tuple[Hashable, ...]
    codes: Array
    counts: Floats | None
    sample_weight: Floats | None
    clusters: Indices | None
    strata: Strata | None = None
    replicates: Replicates | None = None
    n_dropped: int
    dropped_by_class: Mapping[Hashable, int]
    given: GivenCases | None = None
    kept: Array | None = None  # Where these rows stand among the given ones, unless they are all.
    note: Note | None = None  # On how the labels were read.

    @property
    def is_simple(self) -> bool:
        """Tell whether the cases are independent, of equal weight, and from no survey's strata."""
        return self.sample_weight is None and self.clusters is None and self.strata is None

    @property
    def is_survey(self) -> bool:
        """Tell whether strata or replicates tie all cases together, and make group sizes random."""
        return self.strata is not None or self.replicates is not None

    @property
    def positions(self) -> Indices:
        """Return the place of each row among those that were given."""
        return np.arange(len(self.codes)) if self.kept is None else self.kept

    @cached_property
    def weights(self) -> Floats | None:
        """Return each row's frequency times its sampling weight, or None if all are 1."""
        if self.counts is None or self.sample_weight is None:
            return self.sample_weight if self.counts is None else self.counts
        return self.counts * self.sample_weight

    @cached_property
    def rows_by_class(self) -> list[Indices]:
        """Return the row numbers of each class."""
        return list(self.each_class_rows())

    def each_class_rows(self) -> Iterator[Indices]:
        """Yield the same without keeping them, as they take as much memory as the scores."""
        if len(self.order) <= 8:  # A pass for each class beats sorting while they are few.
            return (np.flatnonzero(self.codes == k) for k in range(len(self.order)))
        sizes = np.bincount(self.codes, minlength=len(self.order))
        return iter(np.split(np.argsort(self.codes, kind="stable"), np.cumsum(sizes)[:-1]))

    @property
    def size(self) -> int:
        """Return the number of cases, verified or not."""
        return len(self.codes) if self.counts is None else int(self.counts.sum())

    @property
    def class_counts(self) -> dict[Hashable, int]:
        """Return the number of cases in each class, lowest class first."""
        sizes: Any
        if self.counts is None and len(self.order) <= 16:  # Faster than bincount's wide copy.
            sizes = [np.count_nonzero(self.codes == k) for k in range(len(self.order))]
        else:
            sizes = np.bincount(self.codes, self.counts, len(self.order))[: len(self.order)]
        return dict(zip(self.order, map(int, sizes), strict=True))

    def is_like(self, other: "Cases") -> bool:
        """Tell whether both have the same classes and design, row by row."""
        pairs = zip(self._columns, other._columns, strict=True)
        return self.order == other.order and all(np.array_equal(a, b) for a, b in pairs)

    def has_rows_of(self, other: "Cases") -> bool:
        """Tell whether they are alike, and were kept from the same places among those given."""
        return self.is_like(other) and np.array_equal(self.positions, other.positions)

    @property
    def _columns(self) -> list[Any]:
        strata = [None, None] if self.strata is None else [self.strata.codes, self.strata.sizes]
        own = self.replicates
        replicates = [own.factors, own.scales, own.stated_degrees] if own else [None] * 3
        return [self.codes, self.counts, self.sample_weight, self.clusters, *strata, *replicates]

    def take(self, rows: Array) -> "Cases":
        """Keep some of the rows, as a sample of their own from which nothing was dropped."""
        counts, weights, clusters = self.counts, self.sample_weight, self.clusters
        return Cases(
            order=self.order,
            codes=self.codes[rows],
            counts=None if counts is None else counts[rows],
            sample_weight=None if weights is None else weights[rows],
            clusters=None
            if clusters is None
            else np.unique(clusters[rows], return_inverse=True)[1],
            strata=self.strata and self.strata.take(rows),
            replicates=self.replicates and self.replicates.take(rows),
            n_dropped=0,
            dropped_by_class=dict.fromkeys(self.order, 0),
            given=self.given,
            kept=self.positions[rows],
        )

    def without(self, missing: Mask) -> "Cases":
        """Drop the marked rows too, and record them."""
        frequencies = None if self.counts is None else self.counts[missing]
        lost = np.bincount(self.codes[missing], frequencies, len(self.order))
        dropped = zip(self.dropped_by_class.items(), lost[: len(self.order)], strict=True)
        return replace(
            self.take(~missing),
            note=self.note,
            n_dropped=self.n_dropped + int(lost.sum()),
            dropped_by_class={label: before + int(now) for (label, before), now in dropped},
        )

    def _unverified_note(self) -> Note | None:
        """Point to the correction, if many cases were dropped for having no class."""
        unlabelled = self.n_dropped - sum(self.dropped_by_class.values())
        if not unlabelled or self.codes.max() == len(self.order):  # Then the analysis keeps them.
            return None
        return unverified_note(unlabelled, self.n_dropped + sum(self.class_counts.values()))

    def record(self, *notes: Note | None, about: Sequence[Hashable] = ()) -> dict[str, Any]:
        """Return the fields that every `Result` has, with these notes after the input's own.

        It may be ``about`` some of the classes alone.
        """
        order, all_counts = tuple(about or self.order), self.class_counts
        counts, dropped = ({k: x[k] for k in order} for x in (all_counts, self.dropped_by_class))
        on_labels = self.note and replace(self.note, category=None)  # The result shows it.
        own = [on_labels, self._unverified_note(), *(self.strata.notes if self.strata else ())]
        own.append(self.replicates.note if self.replicates else None)
        return {
            "order": order,
            "class_counts": counts,
            "n_dropped": self.n_dropped
            - sum(self.dropped_by_class.values())
            + sum(dropped.values()),
            "dropped_by_class": dropped,
            "notes": Notes([missing_by_class_note(counts, dropped), *own, *notes]),
            "_given": self.given,
        }


@dataclass(frozen=True, eq=False)
class Sample:
    """One marker on checked cases."""

    cases: Cases
    keys: Floats
    scale: ScoreScale

    def detach(self) -> None:
        """Copy the keys for a result to keep, as they may be the caller's array.

        It comes after the work, so that the copy adds nothing to the peak of memory.
        """
        if self.keys.flags.writeable or not self.keys.flags.owndata:
            object.__setattr__(self, "keys", self.keys.copy())
            self.keys.flags.writeable = False

    def take(self, rows: Array) -> "Sample":
        """Keep some of the rows."""
        return Sample(self.cases.take(rows), self.keys[rows], self.scale)

    def split_at(self, position: int) -> "Sample":
        """Make two classes: those below a position, and the others."""
        cases = self.cases
        order = tuple(
            side[0] if len(side) == 1 else f"{side[0]} to {side[-1]}"
            for side in (cases.order[:position], cases.order[position:])
        )
        codes, dropped = (cases.codes >= position).astype(np.uint8), dict.fromkeys(order, 0)
        cases = replace(cases, order=order, codes=codes, n_dropped=0, dropped_by_class=dropped)
        return replace(self, cases=cases)

    def column(self, values: Any, name: str) -> tuple[Any, Column]:
        """Find a further column of the given rows, if it is named, and read it."""
        given = self.cases.given
        assert given
        assert given.codes is not None
        is_named = given.data is not None and is_name(values)
        values = column_of(given.data, values, name) if is_named else values
        column, none = as_column(values, name), np.zeros(len(given.codes), dtype=bool)
        require_aligned([Column("y_true", given.codes, none, index=given.index), column])
        for role, own in given.names.items() if is_named else ():
            now = as_column(column_of(given.data, own, role), role)
            if not _groups_alike(
                now, self.cases.codes if role == "label" else self.keys, self.cases
            ):
                raise InputError(
                    f"The column {own!r} of data has changed since the analysis, as by sorting the "
                    "rows, so the groups may not match the cases. Run the analysis again."
                )
        return values, column


def as_sample(y_true: Any, y_score: Any, *, direction: Direction, **options: Any) -> Sample:
    """Check one marker; ``options`` are those of `as_samples`."""
    return as_samples(y_true, {"y_score": (y_score, direction)}, **options)[0]


def as_samples(
    y_true: Any,
    markers: Mapping[str, tuple[Any, Direction]],
    *,
    order: Order,
    nan_policy: NanPolicy,
    counts: Any = None,
    sample_weight: Any = None,
    cluster: Any = None,
    strata: Any = None,
    names: Mapping[str, str] | None = None,
    allows_absent: bool = False,
    are_grades: bool = False,
) -> list[Sample]:
    """Check markers on the same cases, keeping the rows that are complete for all.

    ``names`` says what a refusal should call the other arguments, if not by their own names.
    With ``are_grades``, the scores name classes, and are put in their order.
    """
    labels = as_column(y_true, (names or {}).get("y_true", "y_true"))
    scores = [as_column(values, name) for name, (values, _) in markers.items()]
    cases, keep = as_cases(
        labels,
        scores,
        order=order,
        nan_policy=nan_policy,
        counts=counts,
        sample_weight=sample_weight,
        cluster=cluster,
        strata=strata,
        names=names,
        allows_absent=allows_absent,
    )
    scores = [column.select(keep) for column in scores]
    scores = [as_grades(column, cases.order) for column in scores] if are_grades else scores
    return [
        Sample(cases, *encode_scores(column, direction))
        for column, (_, direction) in zip(scores, markers.values(), strict=True)
    ]


def as_cases(
    labels: Column,
    scores: Sequence[Column],
    *,
    order: Order,
    nan_policy: NanPolicy,
    counts: Any = None,
    sample_weight: Any = None,
    cluster: Any = None,
    strata: Any = None,
    names: Mapping[str, str] | None = None,
    keeps_unverified: bool = False,
    allows_absent: bool = False,
) -> tuple[Cases, Mask]:
    """Check all but the scores' values. Return the cases, and which of the rows they are.

    With ``allows_absent``, a declared class need not occur.
    """
    has_replicates = isinstance(sample_weight, ReplicateWeights)
    beside = {"counts": counts, "cluster": cluster, "strata": strata}
    if has_replicates and (extra := [name for name, data in beside.items() if data is not None]):
        raise InputError(
            f"Replicate weights cannot be combined with {preview(extra)}: they describe the whole "
            "design, with a row for each case. Pass the replicates, or else the full weights with "
            "the rest."
        )
    design = {
        name: as_column(data, (names or {}).get(name, name))
        for name, data in {"cluster": cluster, "strata": strata}.items()
        if data is not None
    }
    needed = [*scores, *design.values()]
    weights = as_row_weights([labels, *needed], counts, sample_weight, names)
    frequencies, inside = weights.counts, weights.is_positive
    if strata is not None:
        require_design_outside(list(design.values()), weights)
    try:
        keep = complete_rows(needed if keeps_unverified else [labels, *needed], nan_policy, inside)
    except MissingValueError as error:
        n_unlabelled = int(labels.missing[inside].sum())
        if not keeps_unverified and unverified_note(n_unlabelled, int(inside.sum())):
            error.add_note(
                "If they were never verified, see ordinalstats.verification.fit, or "
                "covariates.fit with unverified=True."
            )
        raise

    # Classes are read before incomplete rows are dropped, so that none can vanish unnoticed.
    labelled = inside & ~labels.missing
    if not labelled.any():
        raise MissingValueError(f"{labels.name} is missing for every case: none is verified.")
    classes, all_codes = encode_labels(labels.select(labelled), order)
    codes = all_codes
    if not labelled.all():
        codes = np.full(len(labels), len(classes), all_codes.dtype)
        codes[labelled] = all_codes
    is_lost = inside & ~keep
    lost = np.bincount(
        codes[is_lost], None if frequencies is None else frequencies[is_lost], len(classes)
    )
    survey = clusters = all_clusters = note = None
    n_drawn: dict[str, object] = {}  # Of all rows, so that it is the same for any subgroup.
    if strata is not None:
        survey, clusters = as_strata(design["strata"], design.get("cluster"), frequencies, keep)
        n_drawn = {"strata": len(survey.sizes), "units": int(survey.sizes.sum())}
    if cluster is not None:
        column, all_clusters = design["cluster"], np.full(len(keep), -1)
        drawn, all_clusters[~column.missing] = factorize(column.select(~column.missing))
        if strata is None:
            clusters = all_clusters if keep.all() else factorize(column.select(keep))[1]
            n_drawn = {"clusters": len(drawn)}
    replicates = None
    if has_replicates:
        replicates = as_replicates(sample_weight, labels, inside)
        replicates = replicates.take(keep[inside]) if is_lost.any() else replicates
        n_drawn = {"replicates": len(replicates.scales)}
    if order is None and not labels.ordered and sample_weight is not None:
        is_weightless = ~inside if frequencies is None else ~inside & (frequencies > 0)
        note = weightless_labels_note(labels, is_weightless, classes)
    cases = Cases(
        order=classes,
        codes=codes if keep.all() else codes[keep],
        counts=None if frequencies is None else frequencies[keep],
        sample_weight=None if weights.sample_weight is None else weights.sample_weight[keep],
        clusters=clusters,
        strata=survey,
        replicates=replicates,
        n_dropped=int(lost.sum()),
        dropped_by_class=dict(zip(classes, map(int, lost[: len(classes)]), strict=True)),
        given=GivenCases(
            n_cases=len(keep) if frequencies is None else int(frequencies.sum()),
            n_dropped=int(lost.sum()),
            frequencies=inside if frequencies is None else frequencies * inside,
            is_dropped=is_lost if lost.any() else False,
            design=n_drawn,
            order=classes,
            codes=codes,
            clusters=all_clusters,
            index=labels.index,
        ),
        kept=None if keep.all() else np.flatnonzero(keep),
        note=note,
    )
    if not allows_absent:
        _require_declared_classes(classes, all_codes, labels, inside)
    _require_cases_left(cases, all_codes)
    return cases, keep


def complete_rows(
    columns: Sequence[Column], nan_policy: NanPolicy, among: Mask | None = None
) -> Mask:
    """Mark the rows with no missing value, refusing others unless told to omit them.

    Rows that ``among`` does not mark are neither looked at nor marked.
    """
    check_choice("nan_policy", nan_policy, ("raise", "omit"))
    rows = np.ones(len(columns[0]), dtype=bool) if among is None else among
    missing = reduce(np.logical_or, [column.missing for column in columns]) & rows
    complete = rows & ~missing
    if missing.any() and (nan_policy == "raise" or not complete.any()):
        gaps = [(column.missing[rows].sum(), column.name) for column in columns]
        where = ", ".join(f"{n} in {name}" for n, name in gaps if n)
        advice = 'Pass nan_policy="omit" to drop them.' if complete.any() else "No row is left."
        raise MissingValueError(
            f"{missing.sum()} of {rows.sum()} rows have missing values ({where}). {advice}"
        )
    return complete


def _groups_alike(column: Column, before: Array, cases: Cases) -> bool:
    """Tell whether the cases that had equal values still do, and numbers are in the same order."""
    codes = np.full(len(column), -1)
    codes[~column.missing] = factorize(column.select(~column.missing))[1]
    pairs = np.unique([np.unique(before, return_inverse=True)[1], codes[cases.positions]], axis=1)
    steps = np.diff(pairs[1][pairs[1] >= 0])
    is_numeric = column.categories is None and column.values.dtype.kind in "iuf"
    is_in_order = (
        before.dtype.kind != "f" or not is_numeric or abs(np.sign(steps).sum()) == len(steps)
    )
    return len(set(pairs[0])) == pairs.shape[1] and bool(is_in_order)


def _require_declared_classes(
    classes: Sequence[Hashable], codes: Array, labels: Column, inside: Mask
) -> None:
    absent = [label for k, label in enumerate(classes) if k not in codes]
    if not absent:
        return
    if labels.missing[inside].any():
        raise ClassOrderError(
            f"The declared {mention('class', absent, 'have')} no cases whose class is known. "
            "Nothing can be said of a class with no verified case. Check the spelling, or merge "
            "it with a neighbour."
        )
    raise ClassOrderError(
        f"The declared {mention('class', absent, 'have')} no cases"
        f"{'' if inside.all() else ' of positive weight'}. Check the spelling, or leave them out "
        "of the order to analyse the other classes."
    )


def _require_cases_left(cases: Cases, all_codes: Array) -> None:
    empty = [x for k, x in enumerate(cases.order) if k not in cases.codes and k in all_codes]
    if not empty:
        return
    # Removing rows of a survey would remove units that were drawn.
    how = "give those rows a sampling weight of 0" if cases.strata else "remove those rows"
    raise Note(
        "class_emptied",
        f"The {mention('class', empty, 'have')} no cases left: every such row has a missing "
        f"value. To analyse the other classes, {how}, and shorten the order.",
    ).as_exception(ClassOrderError)
