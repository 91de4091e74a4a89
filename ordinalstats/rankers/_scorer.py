"""VUS as ``scoring=`` in scikit-learn."""

from collections.abc import Hashable
from copy import copy
from typing import Any, Self

import numpy as np
from sklearn.base import is_regressor
from sklearn.utils.metadata_routing import MetadataRequest

from ordinalstats._inputs import (
    as_cases,
    as_column,
    check_order,
    class_position,
    mention,
    preview,
)
from ordinalstats._notes import announce
from ordinalstats._typing import Array, Order
from ordinalstats.errors import ClassOrderError, InputError
from ordinalstats.rankers._docstrings import shared_docs
from ordinalstats.rankers._labels import cases_to_score
from ordinalstats.roc._api import vus_score


@shared_docs
class VUSScorer:
    """Score a fitted estimator by its volume under the ROC surface (VUS).

    Pass `vus_scorer` as ``scoring=`` to a scikit-learn search or cross-validation. It takes the
    order of the classes from the estimator's ``order``, or else from the labels, which must then be
    numbers, booleans or an ordered categorical. The parameters below are those of a call.

    Parameters
    ----------
    estimator : estimator
        A fitted ranker, classifier, regressor, pipeline or search.
    %(X_new, y_true, sample_weight, counts)s

    Returns
    -------
    %(volume)s

    Raises
    ------
    ClassOrderError
        If the order of the classes is unknown, if a class that the estimator knows has no cases
        here, or if a regressor was fitted to numbers that do not follow the class order.
    MissingValueError
        If a label or a score is missing.
    InputError
        If the estimator gives no single score, as with a classifier of three or more classes that
        has no ``predict_proba``.

    See Also
    --------
    ordinalstats.make_vus_scorer : The same scorer with a class order that you give.
    ordinalstats.vus_score : The VUS of scores that you already have, and its formula.
    ordinalstats.rankers.cross_validated_vus : A cross-validated VUS with a confidence interval.

    Notes
    -----
    %(scorer_rules)s

    Examples
    --------
    >>> import ordinalstats as ost
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn.model_selection import cross_val_score
    >>> X, y = ost.models.Gaussian([0, 1, 2], 1).sample(300, rng=0)
    >>> cross_val_score(LogisticRegression(), X, y, scoring=ost.vus_scorer).round(2)
    array([0.56, 0.52, 0.66, 0.55, 0.62])
    """

    def __init__(self, order: tuple[Hashable, ...] | None) -> None:
        self.order = order
        self._requests: dict[str, bool | str | None] = {"sample_weight": True, "counts": True}

    def __call__(
        self, estimator: Any, X: Any, y_true: Any, sample_weight: Any = None, *, counts: Any = None
    ) -> float:
        order = self._class_order(estimator, y_true, sample_weight=sample_weight, counts=counts)
        X, y_true, sample_weight, counts = cases_to_score(X, y_true, sample_weight, counts)
        scores = ranking_scores(estimator, X, order)
        return vus_score(y_true, scores, order=order, sample_weight=sample_weight, counts=counts)

    def __repr__(self) -> str:
        return "vus_scorer" if self.order is None else f"make_vus_scorer(order={list(self.order)})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, VUSScorer) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self.order)

    def set_score_request(self, **requests: bool | str | None) -> Self:
        """Request, decline or rename ``sample_weight`` and ``counts`` under metadata routing.

        Both are requested by default. The shared `vus_scorer` stays as it is, and returns a copy.
        """
        if unknown := requests.keys() - self._requests.keys():
            raise InputError(f"The scorer takes sample_weight and counts, not {preview(unknown)}.")
        scorer = copy(self) if self is vus_scorer else self
        scorer._requests = self._requests | requests
        return scorer

    def get_metadata_routing(self) -> Any:
        """Return what it asks scikit-learn to pass on."""
        request = MetadataRequest(owner=repr(self))
        for name, alias in self._requests.items():
            request.score.add_request(param=name, alias=alias)
        return request

    def _accept_sample_weight(self) -> bool:
        # Searches with several metrics call this on each scorer, without checking that it exists.
        return True

    def _class_order(self, estimator: Any, y_true: Any, **weights: Any) -> tuple[Hashable, ...]:
        labels, declared = as_column(y_true, "y_true"), self.order or declared_order(estimator)
        cases = as_cases(labels, [], order=declared, nan_policy="raise", **weights)[0]
        announce([cases.note])
        order = cases.order
        absent = [label for label in getattr(estimator, "classes_", ()) if label not in order]
        if absent:
            raise ClassOrderError(
                f"The estimator knows the {mention('class', absent)}, with no cases here, "
                "and a VUS of fewer classes is not comparable. Use stratified or fewer folds."
            )
        return order


@shared_docs
def make_vus_scorer(*, order: Order = None) -> Any:
    """Make a scikit-learn scorer for the volume under the ROC surface (VUS).

    Use it when the labels are text and the estimator does not know their order. Otherwise the
    ready-made `vus_scorer` will do.

    Parameters
    ----------
    order : sequence, optional
        The classes from lowest to highest. It is needed for text labels, unless they are an ordered
        categorical or the estimator has its own ``order``. Give it for a regressor too, which does
        not remember the classes, so that a fold that lacks one is refused.

    Returns
    -------
    callable
        The function ``scorer(estimator, X, y_true, sample_weight=None, *, counts=None)``, to pass
        as ``scoring=``. It returns the VUS of the fitted estimator on those cases, where
        ``sample_weight`` holds sampling weights and ``counts`` holds frequencies.

    Raises
    ------
    InputError
        If ``order`` is not a sequence of distinct classes.

    See Also
    --------
    ordinalstats.vus_scorer : The scorer with no ``order``.
    ordinalstats.vus_score : The VUS of scores that you already have, and its formula.
    ordinalstats.rankers.cross_validated_vus : A cross-validated VUS with a confidence interval.

    Notes
    -----
    %(scorer_rules)s

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> from ordinalstats import make_vus_scorer
    >>> X, y = [[0], [1], [2], [3], [4], [5]], ["low", "low", "mid", "mid", "high", "high"]
    >>> scorer = make_vus_scorer(order=["low", "mid", "high"])
    >>> scorer(LogisticRegression().fit(X, y), X, y)
    1.0
    """
    return VUSScorer(None if order is None else check_order(order))


vus_scorer = make_vus_scorer()


def declared_order(estimator: Any) -> Order:
    """Return the outermost ``order`` of a ranker, also inside a pipeline, search or wrapper."""
    final = final_step(estimator)
    if (order := getattr(final, "order", None)) is not None or not hasattr(final, "estimator"):
        return order
    return declared_order(final.estimator)


def is_search(estimator: Any) -> bool:
    """Tell whether it chooses among settings of an estimator, and then stands for that one."""
    return hasattr(estimator, "estimator") and hasattr(estimator, "refit")


def final_step(estimator: Any) -> Any:
    """Return the estimator at the end of any pipelines and searches."""
    if is_search(estimator):
        return final_step(getattr(estimator, "best_estimator_", estimator.estimator))
    return final_step(estimator.steps[-1][1]) if hasattr(estimator, "steps") else estimator


def ranking_scores(estimator: Any, X: Any, order: tuple[Hashable, ...]) -> Array:
    """Return one score for each row, rising with the classes in ``order``."""
    if hasattr(estimator, "score_samples"):
        return estimator.score_samples(X)
    if _predicts_ranking_scores(estimator):
        return estimator.predict(X)
    if not hasattr(estimator, "classes_"):
        return _regression_scores(estimator.predict(X), order)
    # A classifier's columns follow classes_, which is alphabetical, not the class order.
    ranks = np.array([class_position(order, label) for label in estimator.classes_])
    if hasattr(estimator, "decision_function") and len(ranks) == 2:
        return estimator.decision_function(X) * np.sign(ranks[1] - ranks[0])
    if hasattr(estimator, "predict_proba"):
        return (estimator.predict_proba(X) * ranks).sum(axis=1)
    raise InputError(
        f"{type(final_step(estimator)).__name__} gives no single ranking score for {len(ranks)} "
        "classes. Give it predict_proba, for example with CalibratedClassifierCV."
    )


def _predicts_ranking_scores(fitted: Any) -> bool:
    """Tell whether it passes on or averages rankers' scores, which rise with the classes."""
    fitted = getattr(fitted, "best_estimator_", fitted)
    if hasattr(fitted, "steps"):
        return _predicts_ranking_scores(fitted.steps[-1][1])
    if hasattr(fitted, "score_samples"):
        return hasattr(fitted, "__sklearn_tags__") and is_regressor(fitted)
    members = getattr(fitted, "estimators_", [getattr(fitted, "estimator_", None)])
    is_mean = not hasattr(fitted, "final_estimator_") and not hasattr(fitted, "predict_proba")
    return is_mean and all(m is not None and _predicts_ranking_scores(m) for m in members)


def _regression_scores(predictions: Array, order: tuple[Any, ...]) -> Array:
    """Orient predictions of the labels' numeric values along the class order."""
    values = np.array(order)
    if values.dtype.kind not in "biuf" or (values[1:] > values[:-1]).all():
        return predictions
    if (values[1:] < values[:-1]).all():
        return -predictions
    raise ClassOrderError(
        f"A regressor predicts the labels' values, which do not follow the order {preview(order)}. "
        "Recode the labels as 1..K before fitting."
    )
