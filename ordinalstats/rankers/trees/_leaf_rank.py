"""LeafRank: weighted classifiers that cut a cell of a ranking tree into an upper and lower part."""

import numpy as np
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeRegressor

from ordinalstats._typing import Array, Floats

_ROUNDING = 1e-12


class CartSplit:
    """The union of the leaves of a weighted CART whose `pair_balances` add up to more than 0."""

    def __init__(
        self,
        numbers: Array,
        balances: Floats,
        counts: Floats,
        depth: int,
        min_leaf: int,
        n_features: int,
        state: np.random.RandomState,
    ) -> None:
        if counts.max() > 1:
            # CART counts rows for its leaf sizes. More copies than fill a leaf change nothing.
            copies = np.minimum(counts, min_leaf).astype(np.intp)
            numbers, balances = numbers.repeat(copies, axis=0), (balances / copies).repeat(copies)
        # Squared error on labels of -1 and 1 is the Gini index, and is quicker to set up.
        cart = DecisionTreeRegressor(
            max_depth=depth, min_samples_leaf=min_leaf, max_features=n_features, random_state=state
        )
        self._tree = cart.fit(numbers, np.sign(balances), np.abs(balances), check_input=False).tree_
        self._is_upper = self._tree.value.ravel() > _ROUNDING

    def __call__(self, numbers: Array) -> Array:
        """Return which rows are in the upper part."""
        return self._is_upper[self._tree.apply(numbers)]


class LinearSplit:
    """The upper side of a weighted linear SVM, on features standardised within the cell."""

    def __init__(
        self,
        features: Floats,
        balances: Floats,
        counts: Floats,
        cost: float,
        n_features: int,
        state: np.random.RandomState,
    ) -> None:
        used = balances != 0
        features, balances, n_cases = features[used], balances[used], counts[used].sum()
        varying = np.flatnonzero(features.max(axis=0) > features.min(axis=0))
        self._columns = np.sort(state.permutation(varying)[:n_features])
        features, weights = (
            features[:, self._columns],
            np.abs(balances) / (np.abs(balances).sum() / n_cases),
        )
        self._centre = np.average(features, axis=0, weights=weights / weights.sum())
        centred = features - self._centre
        reach = np.abs(centred).max(axis=0)  # Keeps the squares from overflowing.
        self._scale = reach * np.sqrt(np.average((centred / reach) ** 2, axis=0, weights=weights))
        self._slopes, self._intercept = np.empty(0), 0.0
        if len(self._columns):
            svm = LinearSVC(C=cost, dual=False, random_state=state)
            svm.fit(centred / self._scale, balances > 0, weights)
            self._slopes, self._intercept = svm.coef_[0], svm.intercept_[0]

    def __call__(self, features: Floats) -> Array:
        """Return which rows are in the upper part."""
        standard = (features[:, self._columns] - self._centre) / self._scale
        margins = np.full(len(features), self._intercept)
        # A matrix product would round differently from one batch to the next.
        for column, slope in zip(standard.T, self._slopes, strict=True):
            margins += slope * column
        return margins > 0
