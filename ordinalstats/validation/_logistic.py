"""Logistic regression of an event on terms made from its predicted log-odds."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ordinalstats._inputs import Cases
from ordinalstats._typing import Floats, Mask
from ordinalstats.design._api import cohort_design
from ordinalstats.errors import DegenerateDataError
from ordinalstats.fitting._api import Errors, Expansion, case_weights, inverse_root, jackknife

_MOST_STEPS = 2000  # Far from its maximum, a step moves log-odds of hundreds by about 1.
_MANY_ROWS = 50_000


class _Rows(NamedTuple):
    """The data of a regression, in centred and scaled terms."""

    terms: Floats  # By term and row, with 1 first.
    signs: Floats  # 1 for an event, and -1 for none.
    offset: Floats
    shares: Floats


class _Point(NamedTuple):
    """Coefficients, with all that follows from them."""

    coefficients: Floats
    value: float
    residuals: Floats
    variances: Floats


class Logistic:
    """A fit with an intercept, on some of the rows. The others have no influence.

    ``terms`` and ``offset`` are for the used rows, and the maximum must exist. A *contrast* has a
    number for the intercept and for each term.
    """

    def __init__(
        self,
        cases: Cases,
        used: Mask,
        is_event: Mask,
        terms: Floats,
        offset: Floats | None = None,
        ridge: float = 0.0,
    ) -> None:
        self._cases, self._used = cases if used.all() else cases.take(used), used
        shares = case_weights(self._cases)
        shares, self._share = shares / shares.sum(), np.average(used, weights=cases.weights)
        own = np.vstack([np.ones(len(terms)), terms.T])
        own[1:] -= (centres := own[1:] @ shares)[:, None]
        own /= (scales := np.sqrt(own**2 @ shares))[:, None]
        self._to_raw = np.diag(1 / scales)
        self._to_raw[0, 1:] = -centres / scales[1:]
        offset = np.zeros(len(terms)) if offset is None else offset
        self._rows = _Rows(own, 2.0 * is_event[used] - 1, offset, shares)
        self._point, self._root = _maximum(self._rows, np.r_[0, ridge / scales[1:] ** 2])

    @property
    def chances(self) -> Floats:
        """Return the fitted chance of the event in each used row."""
        return (self._rows.signs > 0) - self._point.residuals

    @property
    def coefficients(self) -> Floats:
        """Return the intercept, and the coefficient of each term."""
        return self._to_raw @ self._point.coefficients

    def summed(self, weights: Floats) -> Floats:
        """Return the contrast for a weighted sum of the used rows' log-odds."""
        return np.linalg.solve(self._to_raw.T, self._rows.terms @ weights).astype(float)

    def influence(self, contrast: Floats) -> Floats:
        """Return each row's influence on one contrast."""
        by_row, along = np.zeros(len(self._used)), contrast @ self._to_raw @ self._root
        by_row[self._used] = along @ self._directions * self._point.residuals / self._share
        return by_row

    def textbook_errors(self, contrasts: Floats) -> Floats:
        """Return the errors from the information, or with a sampling design from the sandwich."""
        inner = np.eye(len(self._root)) / self._counts.sum()
        if not self._cases.is_simple:
            scores = self._directions * self._point.residuals
            inner = cohort_design(self._cases).covariance_matrix([scores])
        return self._errors_from(inner, contrasts)

    def errors(self, contrasts: Floats) -> tuple[Floats, Floats]:
        """Return the larger of the jackknife's and the model's errors, and degrees of freedom.

        The model may be wrong, and the jackknife's is too small where few cases are surprising.
        """
        weights = self._rows.shares**2 / self._counts * self._point.variances
        expected = self._errors_from(self._directions * weights @ self._directions.T, contrasts)
        robust, degrees = self._jackknife.of(contrasts @ self._to_raw)
        return np.fmax(robust, expected), np.maximum(degrees, 1)

    def _errors_from(self, inner: Floats, contrasts: Floats) -> Floats:
        along = contrasts @ self._to_raw @ self._root
        return np.sqrt(np.maximum((along @ inner * along).sum(axis=1), 0))

    @cached_property
    def _counts(self) -> Floats:
        return np.ones(len(self._rows.signs)) if self._cases.counts is None else self._cases.counts

    @cached_property
    def _directions(self) -> Floats:
        return self._root.T @ self._rows.terms

    @cached_property
    def _jackknife(self) -> Errors:
        shares = self._rows.shares
        expansion = Expansion(
            cases=self._cases,
            rows=np.arange(len(shares)),
            counts=self._counts,
            shares=shares,
            root=self._root,
            to_raw=self._to_raw,
            directions=self._directions.T[:, None],
            gradients=(shares * self._point.residuals)[:, None],
            curvatures=(shares * self._point.variances)[:, None, None],
            unknown=np.empty((len(self._root), 0)),
        )
        return jackknife(expansion)


def _maximum(rows: _Rows, ridge: Floats) -> tuple[_Point, Floats]:
    """Take damped Newton steps, and return also a root of the inverse information."""
    events, others = (rows.shares @ (rows.signs == sign) for sign in (1, -1))
    start = np.log(events / others) - rows.shares @ rows.offset
    coefficients, is_large = np.r_[start, np.zeros(len(ridge) - 1)], len(rows.signs) > _MANY_ROWS
    few = _Rows(*(each[..., ::17] for each in rows))
    if is_large and min(events, others) > 0.01 and np.ptp(few.signs):  # They give a near start.
        few = few._replace(shares=few.shares / few.shares.sum())
        coefficients = _maximum(few, ridge + 1e-6)[0].coefficients
    point, precision = _at(coefficients, rows, ridge), 1e-6 if is_large else 1e-9
    for _ in range(_MOST_STEPS):
        information = rows.terms * (rows.shares * point.variances) @ rows.terms.T
        root = inverse_root(information + np.diag(ridge))
        gradient = rows.terms @ (rows.shares * point.residuals) - ridge * point.coefficients
        step = root @ (gradient @ root)
        if np.abs(step).max() < precision:  # What is left after it is about its square.
            return point._replace(coefficients=point.coefficients + step), root
        # Where every chance is next to 0 or 1, the step is too long to halve back.
        step /= max(1, np.abs(step).max() / (1e3 + np.abs(point.coefficients).max()))
        for _ in range(60):
            if (trial := _at(point.coefficients + step, rows, ridge)).value >= point.value - 1e-14:
                break
            step = step / 2
        if step @ gradient < 1e-13 and np.abs(step).max() > 1e-4:  # The likelihood is flat here.
            return trial, root
        point = trial
    raise DegenerateDataError("A calibration regression did not converge.")


def _at(coefficients: Floats, rows: _Rows, ridge: Floats) -> _Point:
    margins = rows.signs * (coefficients @ rows.terms + rows.offset)
    odds = np.exp(-np.abs(margins))  # Of the less likely outcome, which keep their digits.
    likelier = 1 / (1 + odds)
    value = rows.shares @ (np.minimum(margins, 0) - np.log1p(odds)) - ridge @ coefficients**2 / 2
    residuals = rows.signs * likelier * np.where(margins > 0, odds, 1)
    return _Point(coefficients, float(value), residuals, odds * likelier**2)
