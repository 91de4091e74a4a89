"""The VUS that a learner reaches on cases it has not seen."""

from dataclasses import dataclass, replace
from math import factorial
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.typing import ArrayLike

from ordinalstats import _display
from ordinalstats._estimators import clone_for_codes, read_labels, take_rows
from ordinalstats._inputs import (
    Sample,
    as_column,
    as_generator,
    as_sample,
    check_integer,
    check_n_jobs,
    factorize,
    require_aligned,
)
from ordinalstats._notes import Note, announce
from ordinalstats._typing import Floats, Indices, Mask, Order, Seed
from ordinalstats.errors import DegenerateDataWarning, InputError, MissingValueError
from ordinalstats.inference._api import (
    Estimate,
    Linearised,
    MeanAUC,
    TabulatedMarker,
    Volume,
    design_of,
    influence_unit,
)
from ordinalstats.rankers.meta._folds import held_out_rows
from ordinalstats.roc._api import ScoreTable, declared_order, ranking_scores

_PLACED_ALIKE = Note(
    "zero_variance",
    "The held-out cases or groups are all placed alike, as when the classes are separated or the "
    "scores constant, so the standard error is 0. The interval allows for this.",
    DegenerateDataWarning,
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CrossValidatedVUS(Estimate):
    """A learner's mean VUS on held-out folds.

    It is an `ordinalstats.Estimate` of the VUS of rules learnt from this much training data, with
    all the intervals and tests that do not resample.

    Attributes
    ----------
    estimate, standard_error, chance : float
    n_splits, n_repeats : int
    n_groups : int or None
    order, class_counts, notes
        The data used, and cautions.

    Examples
    --------
    >>> import ordinalstats as ost
    >>> X, y = ost.models.gaussian_square().sample(300, rng=0)
    >>> result = cross_validated_vus(ost.rankers.OrdinalLogistic(), X, y, rng=0)
    >>> list(result.to_frame().columns)
    ['repeat', 'fold', 'n', 'vus', 'concordance', 'mean_pairwise_auc']
    """

    standard_error: float
    n_splits: int
    n_repeats: int
    n_groups: int | None
    _folds: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        """Return the VUS, C-index and mean pairwise AUC of each fold."""
        return self._folds.copy()

    def _details(self) -> dict[str, object]:
        number, interval = _display.number, self.confidence_interval()
        grouping = f", keeping {self.n_groups} groups whole" if self.n_groups else ""
        return {
            "folds": f"{self.n_repeats} x {self.n_splits}{grouping}",
            "standard error": number(self.standard_error),
            "95% interval": f"{number(interval.low)} to {number(interval.high)}",
        }


def cross_validated_vus(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    *,
    order: Order = None,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    n_splits: int = 5,
    n_repeats: int = 2,
    rng: Seed = None,
    n_jobs: int | None = None,
) -> CrossValidatedVUS:
    """Estimate the VUS that a learner reaches on new cases, with an interval.

    The estimate is the mean of the folds' own VUS, so scores of different fits are never mixed.
    Folds are stratified. A class too rare to reach every fold is held out more than once.

    The variance comes from the held-out placements. Each case also helps to train the other
    folds' rules, which can double it; it is widened by as much of that as the disagreement
    between repeats shows, and in full if there is one repeat.

    Parameters
    ----------
    estimator : estimator
        A ranker, classifier, regressor, pipeline or search; scored as by `vus_scorer`. It is
        fitted on class codes 0..K-1. Put all tuning and selection inside it.
    X : array_like of shape (n, d)
    y : array_like of shape (n,)
    order : sequence, optional
        Classes from lowest to highest; by default the estimator's, or the labels' own.
    groups : array_like of shape (n,), optional
        Rows of a group stay on one side of every split, and count as a cluster.
    sample_weight : array_like of shape (n,), optional
        Positive weights, for fitting and for scoring.
    n_splits, n_repeats : int
        Folds, and how many times to deal them afresh.
    rng : int or numpy.random.Generator, optional
        For the folds, and for an estimator that has no seed of its own.
    n_jobs : int, optional
        Workers, as in joblib. The result does not depend on it.

    Returns
    -------
    CrossValidatedVUS

    Examples
    --------
    >>> import ordinalstats as ost
    >>> X, y = ost.models.gaussian_square().sample(600, rng=0)
    >>> result = cross_validated_vus(ost.rankers.OrdinalLogistic(), X, y, rng=0)
    >>> interval = result.confidence_interval()
    >>> interval.low < 0.437 < interval.high
    True
    """
    check_integer("n_splits", n_splits, 2)
    check_integer("n_repeats", n_repeats, 1)
    check_n_jobs(n_jobs)
    declared = declared_order(estimator) if order is None else order
    classes, codes, weights = read_labels(X, y, declared, sample_weight)
    if not weights.all():
        raise InputError("sample_weight must be positive here. Drop the rows of weight 0.")
    units, generator = _units(X, y, groups), as_generator(rng)
    folds = [
        held
        for _ in range(n_repeats)
        for held in held_out_rows(codes, units, classes, n_splits, generator)
    ]
    given = None if sample_weight is None else weights
    outcomes = Parallel(n_jobs=n_jobs)(
        delayed(_try_fold)(clone_for_codes(estimator, seed), X, codes, given, held)
        for held, seed in zip(
            folds, generator.integers(2**31, size=len(folds)).tolist(), strict=True
        )
    )
    records, shares, credits, scores = zip(*outcomes, strict=True)
    table = pd.DataFrame(records)
    table.insert(0, "repeat", np.arange(len(folds)) // n_splits)
    table.insert(1, "fold", np.arange(len(folds)) % n_splits)
    estimate = float(table["vus"].mean())

    # For each repeat and row: its share of its class, and its mean placement.
    share, credit = (
        np.reshape(x, (n_repeats, n_splits, -1)).mean(axis=1) for x in (shares, credits)
    )
    placement = credit.sum(axis=0) / share.sum(axis=0)
    held_out = as_sample(
        codes,
        placement,
        order=None,
        direction="increasing",
        nan_policy="raise",
        sample_weight=share.sum(axis=0),
        cluster=None if groups is None else units,
    ).cases
    design, by_class, unit = design_of(held_out), held_out.rows_by_class, influence_unit(estimate)
    widening = np.sqrt(1 + _instability(np.reshape(scores, (n_repeats, n_splits, -1)), codes))
    is_flat = np.ptp(placement) <= 1e-12 * estimate  # Rounding must not pass for a variance.
    influence = np.zeros(len(codes)) if is_flat else widening * (placement - estimate) / unit
    tops = np.array([placement[rows].max() for rows in by_class])
    fit = Linearised(
        name="Cross-validated VUS",
        estimand="VUS",
        value=estimate,
        chance=1 / factorial(len(classes)),
        design=design,
        influence=[influence[rows] for rows in by_class],
        unit=unit,
        is_product=len(classes) > 2,
        largest_gain=tops - estimate if len(classes) > 2 else None,
    )
    notes = [design.caution(classes), None if fit.standard_error else _PLACED_ALIKE]
    if design.n_units.min() < n_splits:
        rarest = classes[design.n_units.argmin()]
        notes.append(Note("rare_class", f"Class {rarest!r} is too rare to fill every fold."))
    announce(notes)
    return CrossValidatedVUS._of(
        fit,
        variance="placement",
        direction="increasing",
        n_splits=n_splits,
        n_repeats=n_repeats,
        n_groups=None if groups is None else int(units.max()) + 1,
        _folds=table,
        **replace(held_out, order=classes, dropped_by_class=dict.fromkeys(classes, 0)).record(
            *notes
        ),
    )


def _units(X: Any, y: Any, groups: Any) -> Indices:
    labels = as_column(y, "y")
    if groups is None:
        return np.arange(len(labels))
    column = as_column(groups, "groups")
    rows = replace(labels, name="X", index=X.index if hasattr(X, "iloc") else None)
    require_aligned([labels, rows, column])
    if column.missing.any():
        raise MissingValueError(
            f"groups has {column.missing.sum()} missing value(s). Drop those rows."
        )
    return factorize(column)[1]


def _try_fold(
    estimator: Any, X: Any, codes: Indices, weights: Floats | None, held: Mask
) -> tuple[dict[str, float], Floats, Floats, Floats]:
    """Return the fold's measures; by row, its class share, that times its placement, its score."""
    train, test = np.flatnonzero(~held), np.flatnonzero(held)
    options = {} if weights is None else {"sample_weight": weights[train]}
    estimator.fit(take_rows(X, train), codes[train], **options)
    scores = ranking_scores(estimator, take_rows(X, test), tuple(range(codes.max() + 1)))
    if as_column(scores, "The scores").missing.any():
        raise InputError(f"{type(estimator).__name__} gave NaN as a score.")
    sample = as_sample(
        codes[test],
        scores,
        order=None,
        direction="increasing",
        nan_policy="raise",
        sample_weight=None if weights is None else weights[test],
    )
    table, rows_in_order, shares, placements = _placements(sample)
    share, credit, keys = np.zeros(len(codes)), np.zeros(len(codes)), np.full(len(codes), -np.inf)
    share[test[rows_in_order]], credit[test[rows_in_order]] = shares, shares * placements
    keys[test] = sample.keys
    measures = {
        "vus": Volume(table),
        "concordance": MeanAUC.concordance(table),
        "mean_pairwise_auc": MeanAUC.plain(table),
    }
    values = {name: float(measure.value(table.weights)) for name, measure in measures.items()}
    return {"n": len(test), **values}, share, credit, keys


def _placements(sample: Sample) -> tuple[ScoreTable, Indices, Floats, Floats]:
    """Return the table; and the rows class by class, with their class shares and placements."""
    design, by_class = design_of(sample.cases), sample.cases.rows_by_class
    marker = TabulatedMarker.with_rows(sample, design)
    placements = marker.to_rows(Volume(marker.table).placements(marker.table.weights))
    shares = design.row_shares
    return (
        marker.table,
        np.concatenate(by_class),
        np.concatenate(shares),
        np.concatenate(placements),
    )


def _instability(scores: Floats, codes: Indices) -> float:
    """Return the share, from 0 to 1, that training on the cases adds to the variance.

    Two repeats' training sets differ in about 1/n_splits of their cases, so the placements'
    variance between repeats shows that part of it. Folds are pooled here, so that a rule which
    never changes shows none.
    """
    n_repeats, n_splits, _ = scores.shape
    if n_repeats == 1:
        return 1.0
    options: dict[str, Any] = {"order": None, "direction": "increasing", "nan_policy": "raise"}
    found = [_placements(as_sample(codes, held_out, **options)) for held_out in scores.max(axis=1)]
    shares, placements = found[0][2], np.array([each[3] for each in found])
    between = shares**2 @ placements.var(axis=0, ddof=1)
    total = shares**2 @ ((placements - np.average(placements.mean(0), weights=shares)) ** 2).mean(0)
    return float(min(1.0, n_splits * between / total)) if total else 1.0
