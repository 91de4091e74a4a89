"""What all rankers share: input rules, tags and scoring."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from ordinalstats._estimators import read_labels
from ordinalstats._inputs import as_column
from ordinalstats._typing import Floats, Indices, Order
from ordinalstats.roc._api import vus_score


class Ranker(BaseEstimator, ABC):
    """An estimator whose ``score_samples`` rises with the classes in ``classes_``."""

    order: Order

    @abstractmethod
    def score_samples(self, X: ArrayLike) -> Floats:
        """Return the ranking score of each row, which does not depend on the other rows."""

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the VUS of the scores on the given cases; every class must be among them."""
        scores = self.score_samples(X)
        return vus_score(y, scores, order=list(self.classes_), sample_weight=sample_weight)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _read_training(
        self, X: Any, y: Any, sample_weight: Any = None
    ) -> tuple[Floats, Indices, Floats]:
        """Return finite float features, class codes and weights, without rows of weight 0."""
        features = validate_data(self, X, dtype=np.float64)
        codes, weights = self._read_labels(X, y, sample_weight)
        used = weights > 0
        return (
            (features, codes, weights)
            if used.all()
            else (features[used], codes[used], weights[used])
        )

    def _read_labels(self, X: Any, y: Any, sample_weight: Any = None) -> tuple[Indices, Floats]:
        """Set ``classes_``, lowest first; return each row's class code and weight as given."""
        classes, codes, weights = read_labels(X, y, self.order, sample_weight)
        self.classes_ = as_column(classes, "order").values
        return codes, weights

    def _read_features(self, X: Any) -> Floats:
        """Return finite float features like those of ``fit``."""
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False)
