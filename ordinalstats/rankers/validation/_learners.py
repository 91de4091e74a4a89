"""Running learners over shared folds, as often as their seed's share of the error requires."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from itertools import combinations
from math import ceil, log
from typing import Any

import numpy as np
from scipy.special import chdtri
from sklearn.utils.parallel import Parallel, delayed

from ordinalstats._display import counted
from ordinalstats._inputs import check_integer, check_n_jobs
from ordinalstats._notes import Note
from ordinalstats._typing import Floats
from ordinalstats.design._api import design_of
from ordinalstats.errors import InputError
from ordinalstats.rankers._folds import Folds, deal_folds
from ordinalstats.rankers._labels import MAX_LISTED_CASES, Labels
from ordinalstats.rankers._rows import first_equal_rows
from ordinalstats.rankers._splitters import folds_for, require_every_class
from ordinalstats.rankers.validation._held_out import HeldOut, evaluate_fold

SEED_SHARE = 1 / 5  # Of the standard error.
_PILOT_REPEATS = 5
_TABLE_OF_CELLS = Note(
    "weights_like_counts",
    "The weights are whole numbers, and the rows look like the cells of a table. As sampling "
    "weights they would have a cell's cases all held out together, and counted as one.",
    python="Pass frequencies as counts. If each row is one case, also pass counts of 1.",
    analyse="Pass frequencies as counts. If each row is one case, also pass counts of 1.",
    command_line="Pass frequencies with --counts, not with --weight. If each row is one case, "
    "also give --counts a column of ones.",
)

Learners = Mapping[Hashable, tuple[Any, Any]]  # Each one's estimator, and the X that it sees.


@dataclass(frozen=True, kw_only=True)
class Plan:
    """How the user asks for the cases to be split."""

    cv: Any
    n_splits: int
    n_repeats: int | str
    max_repeats: int
    n_jobs: int | None

    def __post_init__(self) -> None:
        check_integer("n_splits", self.n_splits, 2)
        check_integer("max_repeats", self.max_repeats, 2)
        check_n_jobs(self.n_jobs)
        if self.n_repeats != "auto":
            check_integer("n_repeats", self.n_repeats, 1)
        if self.cv is not None and (self.n_splits != 5 or (not self.deals and self.n_repeats != 2)):
            raise InputError(
                "cv takes the place of n_splits, and a splitter that of n_repeats too."
            )

    @property
    def deals(self) -> bool:
        """Tell whether the folds are ours, and so can be dealt again."""
        return self.cv is None or isinstance(self.cv, int | np.integer)


def cross_validate(
    learners: Learners, X: Any, labels: Labels, plan: Plan, rng: np.random.Generator
) -> tuple[dict[Hashable, HeldOut], list[Note | None]]:
    """Return what each learner did on the held-out cases, and cautions that concern them all."""
    notes: list[Note | None] = []
    if not plan.deals:
        folds = folds_for(plan.cv, X, labels, rng)
        require_every_class(folds.parts.labels(labels), folds.is_held, "test")
        found = _run(learners, labels, folds, rng, plan.n_jobs)
    else:
        n_splits = plan.n_splits if plan.cv is None else check_integer("cv", plan.cv, 2)
        budget = _budget(labels, n_splits, plan.max_repeats)
        n_repeats = min(_PILOT_REPEATS, budget) if plan.n_repeats == "auto" else int(plan.n_repeats)
        while True:  # Each run starts afresh, so that a lucky pilot does not steer the estimate.
            folds = deal_folds(labels, n_splits, n_repeats, rng)
            found = _run(learners, labels, folds, rng, plan.n_jobs)
            if plan.n_repeats != "auto" or (needed := _repeats_needed(found)) <= n_repeats:
                break
            if n_repeats == budget:
                notes.append(_over_budget(budget))
                break
            n_repeats = min(ceil(1.2 * needed), budget)
    cases = next(iter(found.values())).cases
    design = design_of(cases)
    notes.append(design.caution(cases.order))
    if plan.deals and design.n_units.min() < folds.n_splits:
        rarest = cases.order[design.n_units.argmin()]
        notes.append(Note("rare_class", f"Class {rarest!r} is too rare to fill every fold."))
    if unseen := int(folds.parts.counts[~folds.is_held.any(axis=0)].sum()):
        notes.append(
            Note(
                "never_held_out",
                f"{counted(unseen, 'case', 'are')} never held out, and not counted.",
            )
        )
    return found, notes


def refuse_table_of_cells(X: Any, labels: Labels, counts: Any) -> None:
    """Refuse whole weights on rows that list each pattern of X once for each class."""
    has_cases = labels.counts > 0
    if labels.sample_weight is None or counts is not None:
        return
    weights = labels.sample_weight[has_cases]
    if (weights % 1).any() or not np.ptp(weights):
        return
    try:
        patterns = first_equal_rows(X)
    except TypeError:  # Rows that cannot be hashed, such as dictionaries, are no table.
        return
    cells, n_rows = np.unique(np.c_[patterns, labels.codes][has_cases], axis=0, return_counts=True)
    n_empty = np.isin(patterns[~has_cases], cells[:, 0]).sum() / np.bincount(n_rows).argmax()
    is_filled = len(cells) + n_empty >= 0.75 * len(np.unique(cells[:, 0])) * len(labels.classes)
    # A table has equally many rows in each cell, even if X lacks some of its factors. Cases
    # that merely have discrete features fill the cells unevenly.
    is_even = np.bincount(n_rows).max() >= 0.75 * len(cells)
    if is_even and is_filled:
        raise _TABLE_OF_CELLS.as_exception(InputError)


def _run(
    learners: Learners, labels: Labels, folds: Folds, rng: np.random.Generator, n_jobs: int | None
) -> dict[Hashable, HeldOut]:
    seeds = rng.integers(2**31, size=len(folds.is_held)).tolist()
    outcomes = Parallel(n_jobs=n_jobs)(
        delayed(evaluate_fold)(estimator, X, labels, folds.parts, *fold)
        for estimator, X in learners.values()
        for fold in zip(folds.is_trained, folds.is_held, seeds, strict=True)
    )
    return {
        name: HeldOut(outcomes[i * len(seeds) : (i + 1) * len(seeds)], labels, folds)
        for i, name in enumerate(learners)
    }


def _budget(labels: Labels, n_splits: int, max_repeats: int) -> int:
    """Allow no more repeats than keep the held-out placements within the limit on parts."""
    n_cases, n_rows = labels.counts.sum(), np.count_nonzero(labels.counts)
    if labels.groups is not None:
        n_cases = n_rows
    by_cases = 5 * MAX_LISTED_CASES / (n_cases * n_splits)
    by_cuts = log(MAX_LISTED_CASES / 5 / n_rows, n_splits) if n_rows < n_cases else 0
    return max(2, min(max_repeats, int(max(by_cases, by_cuts))))


def _repeats_needed(found: Mapping[Hashable, HeldOut]) -> float:
    """Return how many repeats would do for every estimate and difference, on a cautious view."""
    runs = list(found.values())
    spreads: list[tuple[Floats, float]] = [(r.repeat_means, r.fit().standard_error) for r in runs]
    spreads += [
        (a.repeat_means - b.repeat_means, a.error_of_difference(b))
        for a, b in combinations(runs, 2)
    ]
    degrees = len(runs[0].repeat_means) - 1
    allowance = degrees / chdtri(degrees, 0.9)  # To the variance's upper 90% limit.
    return max(
        allowance * means.var(ddof=1) / (SEED_SHARE * error) ** 2 if error else 0.0
        for means, error in spreads
    )


def _over_budget(budget: int) -> Note:
    return Note(
        "seed_matters",
        f"After {budget} repeats, the most allowed, another seed may still move the estimate by "
        "over a fifth of its standard error.",
        python="Raise max_repeats, or quote the seed.",
    )
