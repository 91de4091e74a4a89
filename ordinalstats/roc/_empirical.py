"""ROC surfaces of observed scores and of classifiers."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ordinalstats._inputs import Sample, ScoreScale, as_confusion_matrix, as_sample
from ordinalstats._typing import Direction, NanPolicy, Order
from ordinalstats.roc._hints import reversal_hint
from ordinalstats.roc._surface import ROCSurface
from ordinalstats.roc._table import ScoreTable


def roc_surface(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    order: Order = None,
    direction: Direction = "increasing",
    nan_policy: NanPolicy = "raise",
    counts: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> ROCSurface:
    """Compute the exact ROC surface of a score, for any number of classes.

    Ties are broken at random, in expectation (CRV-P4).

    Parameters
    ----------
    y_true, y_score, order, direction, nan_policy, counts, sample_weight
        As in `vus_score`.

    Returns
    -------
    ROCSurface

    Examples
    --------
    >>> surface = roc_surface([1, 1, 2, 2, 3, 3], [1, 3, 2, 4, 5, 6])
    >>> surface.vus, surface.auc(1, 2), surface.height(0.75, 1.0)
    (0.75, 0.75, 0.5)
    """
    sample = as_sample(
        y_true,
        y_score,
        order=order,
        direction=direction,
        nan_policy=nan_policy,
        counts=counts,
        sample_weight=sample_weight,
    )
    return sample_surface(sample, ScoreTable.from_sample(sample))


def sample_surface(sample: Sample, table: ScoreTable) -> ROCSurface:
    """Wrap a tabulated sample."""
    counts = sample.cases.class_counts
    hint = reversal_hint(table, list(counts.values()), sample.scale.direction)
    is_weighted = sample.cases.sample_weight is not None
    return ROCSurface(
        **sample.cases.record(hint),
        priors=table.shares,
        method="weighted sample" if is_weighted else "sample",
        _laws=table,
        _scale=sample.scale,
        _cases=ScoreTable.of_cases(sample) if is_weighted else table,
    )


def classifier_surface(confusion_matrix: Any, *, order: Order = None) -> ROCSurface:
    """Compute the ROC surface of a classifier from its confusion matrix (CRV-X8).

    The predicted class serves as a score with the values 1..K.

    Parameters
    ----------
    confusion_matrix : array_like or DataFrame of shape (K, K)
        Counts or rates, with true classes in rows and predicted ones in columns. An array must
        be in class order; scikit-learn's is alphabetical unless given ``labels=``. A DataFrame,
        such as ``pandas.crosstab(true, predicted)``, is matched by its labels.
    order : sequence, optional
        Classes from lowest to highest; 1..K for an array by default.

    Returns
    -------
    ROCSurface

    Examples
    --------
    >>> surface = classifier_surface([[3, 1, 0], [1, 2, 1], [0, 1, 3]])
    >>> surface.operating_point([1, 2])
    array([0.75, 0.5 , 0.75])
    """
    classes, matrix = as_confusion_matrix(confusion_matrix, order)
    table = ScoreTable.from_matrix(np.arange(1.0, len(classes) + 1), matrix)
    return ROCSurface(
        order=classes,
        priors=table.shares,
        method="confusion matrix",
        _laws=table,
        _scale=ScoreScale(),
    )
