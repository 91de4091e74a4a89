"""The VUS that a learner reaches on cases it has not seen."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ordinalstats._analysis import records_analysis
from ordinalstats._inputs import (
    as_generator,
    takes_data,
)
from ordinalstats._notes import Note, announce
from ordinalstats._typing import Order, Seed
from ordinalstats.errors import DegenerateDataWarning
from ordinalstats.estimates._api import WHOLE, KnownVariance
from ordinalstats.rankers._docstrings import shared_docs
from ordinalstats.rankers._labels import read_labels
from ordinalstats.rankers._rows import as_features
from ordinalstats.rankers._scorer import declared_order
from ordinalstats.rankers.validation._cross_validated_vus import CrossValidatedVUS
from ordinalstats.rankers.validation._learners import Plan, cross_validate, refuse_table_of_cells

_PLACED_ALIKE = Note(
    "zero_variance",
    "The held-out cases or groups are all placed alike, as when the classes are separated or the "
    "scores constant, so the standard error is 0. The interval allows for this.",
    DegenerateDataWarning,
)


@shared_docs
@takes_data
@records_analysis
def cross_validated_vus(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    *,
    data: Any = None,
    order: Order = None,
    groups: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    n_splits: int = 5,
    n_repeats: int | Literal["auto"] = 2,
    max_repeats: int = 100,
    cv: Any = None,
    params: Mapping[str, Any] | None = None,
    rng: Seed = None,
    n_jobs: int | None = None,
) -> CrossValidatedVUS:
    r"""Estimate the VUS that a learner reaches on new cases, with a confidence interval.

    The estimate is the mean of the folds' own volumes under the ROC surface (VUS), so the scores of
    different fits are never mixed. The folds are stratified. A class that is too rare to reach
    every fold is held out more than once.

    Parameters
    ----------
    %(learner, X_inner, y, data, inner_order, split_groups, split_counts, scored_weights)s
    %(repeats, outer_cv)s
    params : mapping, optional
        Further arguments for the estimator's ``fit``. A value with an entry for each row is split
        with the rows.
    %(learner_rng, n_jobs)s

    Returns
    -------
    CrossValidatedVUS
        The estimate with its standard error, intervals and tests, and each fold's measures.

    Raises
    ------
    %(label_errors, split_error, weights_like_counts)s

    Warns
    -----
    DegenerateDataWarning
        If the standard error is 0, or rests on a few groups or a few heavily weighted cases.

    See Also
    --------
    ordinalstats.rankers.compare_learners : Differences between learners on the same folds.
    ordinalstats.rankers.bootstrap_optimism : Corrects the VUS of a rule fitted to all the cases.
    ordinalstats.vus : The VUS of a fixed score.

    Notes
    -----
    The interval is for the mean true VUS of the folds' rules. Each of them saw only part of the
    data, so it errs low for a rule that is fitted to all the cases.

    The variance is our own. A held-out case's placement is its fold's VUS with that case alone
    standing for its class. Let :math:`S_k^2` be the sample variance, among the :math:`n_k` cases of
    class :math:`k`, of each case's mean placement over the folds that held it out. For independent
    cases of equal weight,

    .. math::

        \widehat{\mathrm{Var}} = \bigl(1 + \min(A, A_{\max})\bigr) \sum_{k=1}^K \frac{S_k^2}{n_k}.

    Weights and groups enter the sum as the weights and clusters of `vus` do. The factor in front
    allows for each case's part in training the rules of the other folds. With :math:`V` folds,

    .. math::

        A = V \, \frac{\sum_i B_i / n_{y_i}^2}{\sum_i T_i / n_{y_i}^2}.

    For this, case :math:`i` of class :math:`y_i` is placed among the pooled held-out scores of each
    repeat, after the folds' fits are put on one scale by matching their quantiles. :math:`B_i` is
    the sample variance of these placements between repeats, and :math:`T_i` is their mean squared
    distance from the mean placement of all cases. The limit :math:`A_{\max}` is 1, or 3 if the
    estimate is below the chance level, where rules tend to reverse between folds. With a single
    repeat, :math:`A` is set to that limit.

    Two repeats train on sets that differ in about :math:`1 / V` of their cases, so they show only
    that fraction of the effect of training; hence the factor :math:`V`. With ``counts``, the rows
    are cut into at most 10,000,000 parts that share their folds, which limits the repeats on very
    large tables.

    Examples
    --------
    The data are simulated, and the best possible score has a VUS of 0.437.

    >>> import ordinalstats as ost
    >>> from ordinalstats.rankers import cross_validated_vus
    >>> X, y = ost.models.gaussian_square().sample(600, rng=0)
    >>> result = cross_validated_vus(ost.rankers.OrdinalLogistic(), X, y, rng=0)
    >>> round(result.estimate, 3), round(result.standard_error, 3)
    (0.446, 0.025)
    >>> result.confidence_interval()
    95% confidence interval 0.3962 to 0.4951 (auto)
    """
    plan = Plan(
        cv=cv, n_splits=n_splits, n_repeats=n_repeats, max_repeats=max_repeats, n_jobs=n_jobs
    )
    declared = declared_order(estimator) if order is None else order
    X = as_features(X)
    labels = read_labels(X, y, declared, sample_weight, counts, groups, params)
    refuse_table_of_cells(X, labels, counts)
    runs, notes = cross_validate({"": (estimator, X)}, X, labels, plan, as_generator(rng))
    run = runs[""]
    fit, folds, means = run.fit(), run.folds, run.repeat_means
    notes.append(None if fit.standard_error else _PLACED_ALIKE)
    announce(notes)
    table = pd.DataFrame([outcome.measures for outcome in run.outcomes])
    table.insert(0, "repeat", np.arange(len(table)) // folds.n_splits)
    table.insert(1, "fold", np.arange(len(table)) % folds.n_splits)
    # Its influences leave out how the folds' training is shared, so they pair with no other's.
    alone = KnownVariance(
        fit.standard_error, fit.uncertainty, own_degrees=fit.design.design_degrees
    )
    return CrossValidatedVUS._of(
        replace(fit, design=alone, influence=WHOLE, unit=1.0),
        variance="placement",
        direction="increasing",
        n_splits=folds.n_splits,
        n_repeats=len(means),
        seed_error=float(pd.Series(means).sem()) if len(means) > 1 else None,
        n_groups=None if folds.groups is None else int(folds.groups.max()) + 1,
        _folds=table,
        **run.cases.record(*notes),
    )
