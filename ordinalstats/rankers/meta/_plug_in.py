"""Rank by any estimate of E[Y|x]."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import is_classifier
from sklearn.frozen import FrozenEstimator
from sklearn.utils import check_array
from sklearn.utils.validation import validate_data

from ordinalstats._inputs import class_position, mention, preview
from ordinalstats._typing import Floats, Order
from ordinalstats.errors import ClassOrderError, InputError
from ordinalstats.rankers._base import Ranker
from ordinalstats.rankers._docstrings import shared_docs
from ordinalstats.rankers._inner import Wrapper, fit_inner
from ordinalstats.rankers._labels import Labels
from ordinalstats.rankers._rows import count_rows, first_equal_rows, require_fitted_columns
from ordinalstats.rankers._scorer import final_step


@shared_docs
class PlugIn(Wrapper, Ranker):
    r"""A score from any classifier or regressor: its estimate of the expected class.

    The classes are numbered 1 to K in their order, whatever their labels. Equal rows get exactly
    equal scores.

    Parameters
    ----------
    estimator : object
        A scikit-learn regressor, or a classifier with ``predict_proba``. A clone is fitted to the
        class codes 0 to K - 1. It may instead be a fitted model, which is never refitted: a
        classifier in a ``sklearn.frozen.FrozenEstimator``, or the result of statsmodels'
        ``OrderedModel.fit``. With the latter, calling ``fit`` here is optional.
    %(order)s

    Attributes
    ----------
    %(classes)s
    estimator_ : object
        The fitted estimator.
    %(features_in)s

    See Also
    --------
    ordinalstats.rankers.OrdinalLogistic : Ranks by the expected class of a cumulative-link model.
    ordinalstats.rankers.CumulativeRanker : Estimates the expected class with two-class learners.

    Notes
    -----
    For a classifier with estimated probabilities :math:`\hat P`, the score is

    .. math::

        s(x) = \sum_{k=1}^K k \, \hat P(Y = k \mid x).

    For a regressor it is the prediction of the class code, plus 1. Both estimate
    :math:`E[Y \mid x]`, which is an optimal score when the classes have monotone likelihood ratios
    (:claim:`CRV-P1`). The VUS that an estimate then loses is at most a multiple of its mean
    absolute error (:claim:`CRV-P13`).

    References
    ----------
    %(clemencon2013)s

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> from ordinalstats.rankers import PlugIn
    >>> order = ["none", "mild", "severe"]
    >>> ranker = PlugIn(LinearRegression(), order=order).fit([[0], [2], [4]], order)
    >>> ranker.score_samples([[1], [3]])
    array([1.5, 2.5])
    >>> ranker.score([[1], [2], [5]], order)
    1.0
    """

    def __init__(self, estimator: Any, *, order: Order = None) -> None:
        self.estimator = estimator
        self.order = order

    @shared_docs
    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        counts: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        **params: Any,
    ) -> "PlugIn":
        """Fit a clone of the estimator, or check the classes of a model that is already fitted.

        Parameters
        ----------
        %(X_inner, y)s
        sample_weight : array_like of shape (n,), optional
            Weights, finite and not negative, for the estimator or the last step of a pipeline. They
            are refused if the model is already fitted.
        %(inner_counts, inner_groups, fit_params)s

        Returns
        -------
        %(fitted)s

        Raises
        ------
        %(label_errors)s
        InputError
            If the estimator gives no expected class, if a statsmodels model was fitted to other
            labels than these, or if an argument is invalid.
        """
        ordered_model = _is_ordered_model(self.estimator)
        if not ordered_model:
            _check_estimator(self.estimator)
        labels = self._read_labels(X, y, sample_weight, counts, groups, params)
        classes = self.classes_.tolist()
        if ordered_model or isinstance(self.estimator, FrozenEstimator):
            if sample_weight is not None:
                raise InputError("sample_weight cannot change a model that is already fitted.")
            self._adopt_fitted(classes, labels)
        else:
            fitted = fit_inner(self.estimator, X, labels)
            _require_expected_class(fitted)
            self.estimator_ = fitted
            known = getattr(self.estimator_, "classes_", range(len(classes)))
            self._class_numbers = np.asarray(known) + 1
        validate_data(self, X, skip_check_array=True)
        return self

    @shared_docs
    def score_samples(self, X: Any) -> Floats:
        """Return the estimate of each row's expected class.

        Parameters
        ----------
        %(X_new)s

        Returns
        -------
        ndarray of shape (n,)
            Scores from 1, for the lowest class, to K. Those of a regressor may lie outside that
            range.

        Raises
        ------
        InputError
            If the estimator does not give a finite prediction for every row.
        """
        require_fitted_columns(self, X)
        if _is_ordered_model(self.estimator):
            if self.order is not None:
                _require_same_classes(self.estimator.model.labels, self.order)
            probabilities = _ordered_model_probabilities(self.estimator, X)
            scores = probabilities @ np.arange(1.0, probabilities.shape[1] + 1)
        elif hasattr(self.estimator_, "predict_proba"):
            scores = np.asarray(self.estimator_.predict_proba(X), float) @ self._class_numbers
        else:
            scores = np.asarray(self.estimator_.predict(X), float).ravel() + 1
        if len(scores) != count_rows(X) or not np.isfinite(scores).all():
            raise InputError(
                f"The estimator gave {np.isfinite(scores).sum()} finite predictions for "
                f"{count_rows(X)} rows. Does X have missing values (NaN) or infinity?"
            )
        # The estimator's matrix products may round equal rows differently.
        return scores[first_equal_rows(X)]

    @property
    def _class_order(self) -> list[Any]:
        # A statsmodels model can be scored without a call of fit.
        return list(self.classes_ if hasattr(self, "classes_") else self.estimator.model.labels)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "estimator_") or _is_ordered_model(self.estimator)

    def _adopt_fitted(self, classes: list[Any], labels: Labels) -> None:
        if _is_ordered_model(self.estimator):
            _require_same_classes(self.estimator.model.labels, classes)
            fitted_on = self.estimator.model.endog
            if labels.counts.sum() != len(fitted_on) or not np.array_equal(
                labels.codes[labels.case_rows()], fitted_on
            ):
                raise InputError(
                    "The statsmodels model was fitted to other rows and cannot be refitted, so "
                    "cross-validating it would flatter it. Use OrdinalLogistic for that. To score "
                    "new rows, call score_samples or score without calling fit."
                )
        elif hasattr(self.estimator, "predict_proba"):
            known = self.estimator.classes_.tolist()
            self._class_numbers = np.array([class_position(classes, label) + 1 for label in known])
        else:
            _require_expected_class(self.estimator)
            raise InputError("A frozen regressor's predictions are a score already: use them.")
        self.estimator_ = self.estimator


def _check_estimator(estimator: Any) -> None:
    if not hasattr(estimator, "get_params") or isinstance(estimator, type):
        raise InputError(
            "estimator must be a scikit-learn estimator or the result of statsmodels' "
            f"OrderedModel.fit(), not {estimator!r:.60}."
        )


def _require_expected_class(estimator: Any) -> None:
    """Judge a fitted estimator, since a stack or a search may gain or lose methods in fitting."""
    if not hasattr(estimator, "predict_proba") and (
        is_classifier(estimator)
        or not hasattr(estimator, "predict")
        or isinstance(final_step(estimator), Ranker)
    ):
        raise InputError(
            f"{type(estimator).__name__} is no regressor and has no predict_proba, so it gives no "
            "E[Y|x]. Wrap a classifier in CalibratedClassifierCV, or use KendallAggregation."
        )


def _is_ordered_model(estimator: Any) -> bool:
    # By name, because importing statsmodels takes over a second.
    return any(kind.__name__ == "OrderedResultsWrapper" for kind in type(estimator).__mro__)


def _require_same_classes(labels: Any, classes: Any) -> None:
    if list(labels) != list(classes):
        raise ClassOrderError(
            f"The statsmodels model has the classes {preview(labels)}, in that order, but here "
            f"they are {preview(classes)}. Fit it on an ordered categorical of the same labels."
        )


def _ordered_model_probabilities(result: Any, X: Any) -> Floats:
    fitted_on = result.model.data.orig_exog
    if hasattr(result.model, "formula"):
        return np.asarray(result.predict(X))
    if hasattr(X, "columns") and hasattr(fitted_on, "columns"):
        # statsmodels pairs columns by position, whatever their names.
        if absent := [name for name in fitted_on.columns if name not in X.columns]:
            raise InputError(f"X lacks the {mention('column', absent)} of the fitted model.")
        X = X[list(fitted_on.columns)]
    return np.asarray(result.predict(check_array(X, dtype=np.float64)))
