"""The cumulative-link model as a ranker."""

from copy import deepcopy
from dataclasses import replace
from numbers import Real
from typing import Any, Literal

import joblib
import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted, validate_data

from ordinalstats._display import counted
from ordinalstats._inputs import (
    Cases,
    Column,
    as_column,
    as_finite,
    check_choice,
    check_integer,
    check_proportion,
    named_columns,
    preview,
    rescaled,
)
from ordinalstats._notes import Note, Notes, announce
from ordinalstats._typing import Array, Floats, Mask, Order
from ordinalstats.errors import InputError, MissingValueError
from ordinalstats.fitting._api import (
    LINKS,
    Factor,
    LearntFactor,
    LinkFit,
    ModelColumn,
    Predictors,
    Table,
    brant_tests,
    diagnose,
    empty_levels_note,
    fit_link,
    free_each_term,
    kind_of,
)
from ordinalstats.rankers._base import BaseRanker
from ordinalstats.rankers._docstrings import shared_docs
from ordinalstats.rankers._labels import Labels, read_weights
from ordinalstats.rankers._rows import count_rows, require_fitted_columns, take_rows
from ordinalstats.rankers._sorted_labels import refuse_lost_order, refuse_sorting_metric
from ordinalstats.regression import ProportionalOddsTest, RegressionSummary
from ordinalstats.regression._api import Coefficients, Parameters

_ADVICE = {
    "separation": "alpha > 0 gives finite coefficients.",
    "not_converged": "Raise max_iter, or set alpha > 0.",
}


@shared_docs
class OrdinalLogistic(BaseRanker):
    r"""Ordinal regression by a cumulative-link model, as a scikit-learn estimator.

    With the default link this is the proportional odds model. A positive coefficient points to
    higher classes. The thresholds serve as intercepts, so X needs no column of ones.

    Parameters
    ----------
    link : {"logit", "probit", "cloglog", "loglog", "cauchit"}, default "logit"
        The link function, whose inverse is the distribution function in the Notes.
    alpha : float, default 0.0
        The strength of a ridge penalty on the coefficients, in the features' own units. A penalised
        fit has no standard errors.
    weight_type : {"sampling", "frequency"}, default "sampling"
        With "frequency", ``sample_weight`` is another name for ``counts``. That suits a tool which
        can pass frequencies under no other name, such as scikit-learn's bagging.
    max_iter : int, default 200
        The largest number of Newton steps.
    %(order)s

    Attributes
    ----------
    %(classes)s
    coef_ : ndarray of shape (p,)
        The coefficients, including those of indicators. A column that was left out has 0.
    coef_se_ : ndarray of shape (p,)
        Their standard errors, or NaN where there is none.
    coef_names_ : ndarray of shape (p,)
        Their names. An indicator is named ``"column[level]"``.
    thresholds_ : ndarray of shape (K - 1,)
        The thresholds, in increasing order.
    thresholds_se_ : ndarray of shape (K - 1,)
        Their standard errors.
    covariance_ : ndarray of shape (p + K - 1, p + K - 1)
        The covariance matrix of the coefficients and then the thresholds.
    loglik_ : float
        The log-likelihood, without the penalty.
    converged_ : bool
        Whether a finite maximum was reached. It is false under separation.
    n_iter_ : int
        The number of Newton steps taken.
    %(features_in)s

    See Also
    --------
    ordinalstats.regression.fit : The same model with formulas, clusters and random effects.
    ordinalstats.rankers.OrdinalClassifier : For scikit-learn's tools that assume sorted labels.
    ordinalstats.rankers.cross_validated_vus : The VUS that the model reaches on new cases.

    Notes
    -----
    For features :math:`x` and classes numbered 1 to K, the model is

    .. math::

        P(Y \le k \mid x) = F(\theta_k - x^\top \beta), \qquad k = 1, \dots, K - 1.

    The function :math:`F(t)` is :math:`1 / (1 + e^{-t})` for "logit", the standard normal
    distribution function for "probit", :math:`1 - \exp(-e^t)` for "cloglog", :math:`\exp(-e^{-t})`
    for "loglog", and :math:`1/2 + \arctan(t) / \pi` for "cauchit". The thresholds :math:`\theta_k`
    and coefficients :math:`\beta` maximise

    .. math::

        \sum_i w_i \log P(Y = y_i \mid x_i) - \frac{\alpha}{2} \, \beta^\top \beta,

    where row :math:`i` has class :math:`y_i` and weight :math:`w_i`. That weight is the row's count
    times its sampling weight, with the latter scaled to a mean of 1 over the cases. Standard errors
    come from the observed information, or from the sandwich estimator under sampling weights.

    References
    ----------
    %(mccullagh1980, agresti2010)s

    Examples
    --------
    The data are simulated with a coefficient of 1, and thresholds of -1 and 1.

    >>> import numpy as np
    >>> from ordinalstats.rankers import OrdinalLogistic
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(500, 1))
    >>> order = ["none", "mild", "severe"]
    >>> y = np.array(order)[np.digitize(X[:, 0] + rng.logistic(size=500), [-1, 1])]
    >>> model = OrdinalLogistic(order=order).fit(X, y)
    >>> model.summary().to_frame()[["estimate", "low", "high"]].round(2)
                 estimate   low  high
    x0               0.99  0.79  1.19
    none|mild       -0.93 -1.13 -0.72
    mild|severe      0.97  0.76  1.18
    >>> new = [[-2], [0], [2]]
    >>> model.score_samples(new).round(2)
    array([-1.98,  0.  ,  1.98])
    >>> model.predict_proba(new).round(2)
    array([[0.74, 0.21, 0.05],
           [0.28, 0.44, 0.28],
           [0.05, 0.21, 0.73]])
    >>> model.predict_expected(new).round(2)
    array([1.31, 1.99, 2.68])
    >>> model.predict(new).tolist()
    ['none', 'mild', 'severe']
    """

    coef_: Floats
    coef_se_: Floats
    coef_names_: Array
    thresholds_: Floats
    thresholds_se_: Floats
    loglik_: float
    _link: str
    _coefficients: Coefficients
    _notes: list[Note]
    _weights: tuple[str, Any, Any] | None  # Of a weighted fit: its data's hash, weights and counts.
    _factors: dict[str, LearntFactor | None]  # For each column; None if it holds numbers.

    def __init__(
        self,
        link: str = "logit",
        *,
        alpha: float = 0.0,
        weight_type: str = "sampling",
        max_iter: int = 200,
        order: Order = None,
    ) -> None:
        self.link = link
        self.alpha = alpha
        self.weight_type = weight_type
        self.max_iter = max_iter
        self.order = order

    @shared_docs
    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        counts: ArrayLike | None = None,
    ) -> "OrdinalLogistic":
        """Fit the model by maximum likelihood.

        Parameters
        ----------
        X : array_like or DataFrame of shape (n, d)
            The features, with no missing values. In a data frame, a categorical column becomes
            indicators against its first category, and a text column against its alphabetically
            first value; each may have up to 1000 levels. With no columns, the model has only
            thresholds.
        %(y)s
        sample_weight : array_like of shape (n,), optional
            Sampling weights, finite and not negative. They add no cases, and their scale changes
            nothing.
        counts : array_like of shape (n,), optional
            Frequencies: whole numbers that give the same result as repeating the rows, each with
            its weight.

        Returns
        -------
        %(fitted)s

        Raises
        ------
        %(label_errors, input_error, not_finite)s

        Warns
        -----
        FitWarning
            If columns separate the classes, a column is constant or collinear with earlier ones, a
            declared level has no cases, or the fit does not converge. The score can still be used.
        """
        labels = self._fit(X, y, sample_weight, counts)[0]
        self._weights = None
        if (labels.weights != 1).any():
            fingerprint = _hash_of(X, y, labels.counts > 0)
            self._weights = fingerprint, deepcopy(labels.sample_weight), labels.counts
        return self

    @shared_docs
    def score_samples(self, X: Any) -> Floats:
        """Return the linear predictor of each row, without the thresholds.

        It ranks rows as the expected class does, but keeps extreme rows apart where their expected
        classes would round to the same number. Equal rows get exactly equal scores.

        Parameters
        ----------
        %(X_new)s

        Returns
        -------
        %(scores)s
        """
        require_fitted_columns(self, X, "coef_")
        features = self._features(X, reset=False)
        scores = np.zeros(len(features))
        # A matrix product may round equal rows differently, which would break their ties.
        for column, coefficient in zip(features.T, self.coef_, strict=True):
            scores += column * coefficient
        return scores

    @shared_docs
    def predict_proba(self, X: Any) -> Floats:
        """Return the probability of each class, from lowest to highest.

        Parameters
        ----------
        %(X_new)s

        Returns
        -------
        %(probabilities)s

        Raises
        ------
        %(sorting_metric)s
        """
        scores = self.score_samples(X)
        refuse_sorting_metric(self.classes_.tolist())
        return LINKS[self._link].class_probabilities(self.thresholds_ - scores[:, None])

    @shared_docs
    def predict_expected(self, X: Any) -> Floats:
        """Return the expected class of each row, with the classes numbered 1 to K.

        Parameters
        ----------
        %(X_new)s

        Returns
        -------
        ndarray of shape (n,)
            The sum over k of k times the probability of class k.
        """
        return (self.predict_proba(X) * np.arange(1, len(self.classes_) + 1)).sum(axis=1)

    @shared_docs
    def predict(self, X: Any) -> Array:
        """Return the median class: the lowest at which the cumulative probability reaches one half.

        Parameters
        ----------
        %(X_new)s

        Returns
        -------
        %(predictions)s
        """
        medians = self.score_samples(X) + float(LINKS[self._link].quantile(np.array(0.5)))
        return self.classes_[np.searchsorted(self.thresholds_, medians)]

    @shared_docs
    def summary(self, confidence_level: float = 0.95) -> RegressionSummary:
        """Return the estimates with their standard errors, tests and confidence intervals.

        Parameters
        ----------
        %(confidence_level)s

        Returns
        -------
        regression.RegressionSummary
            The tables of `regression.fit`, with the same intervals and tests. Its ``to_frame()``
            has them as numbers.
        """
        check_is_fitted(self, "coef_")
        alpha = 1 - check_proportion("confidence_level", confidence_level)
        return self._coefficients._summary(alpha)

    @shared_docs
    def proportional_odds_test(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        counts: ArrayLike | None = None,
        method: str = "lrt",
        intervals: Literal["auto", "standard"] = "auto",
    ) -> ProportionalOddsTest:
        r"""Test whether each column has the same effect at every threshold.

        The model is fitted afresh to the given cases, and this estimator is not changed. After a
        weighted fit, the same X and y are tested with the same weights and counts, unless you give
        others. The p-values are not adjusted for the number of columns.

        Parameters
        ----------
        X : array_like or DataFrame of shape (n, d)
            The features, with no missing values. A categorical column is tested as a whole.
        %(y)s
        sample_weight : array_like of shape (n,), optional
            Sampling weights, finite and not negative. They add no cases, and their scale changes
            nothing.
        %(counts)s
        method : {"lrt", "brant"}, default "lrt"
            The likelihood-ratio test takes any link, but no sampling weights. Brant's test needs
            the logit link, and also tests all the columns together.
        intervals : {"auto", "standard"}, default "auto"
            "standard" gives the published test alone. "auto" checks a small p-value by a score
            test, which keeps the level in sparse data.

        Returns
        -------
        ProportionalOddsTest
            The statistic, degrees of freedom and p-value for each column.

        Raises
        ------
        DegenerateDataError
            If there are fewer than three classes, or no column varies.
        InputError
            If the model is penalised, if the method does not suit the link or the weights, or if
            the fit was weighted but other rows are given here without weights or counts.

        Warns
        -----
        FitWarning
            If a column cannot be tested, or the smallest class is too small for the standard form
            of Brant's test.

        Notes
        -----
        For a column with :math:`m` coefficients and :math:`K` classes, both statistics have
        :math:`(K - 2) m` degrees of freedom. The likelihood-ratio statistic is
        :math:`2(\ell_1 - \ell_0)`, where :math:`\ell_0` is the log-likelihood of the model and
        :math:`\ell_1` is that with the column's coefficients free at each threshold. The larger
        model's thresholds are kept in order over the column's observed values. The statistic
        rejects too often in sparse data, so there we raise a p-value below 0.1 to that of Rao's
        score test, if that is larger.

        Brant's test stacks the slopes :math:`b` of the :math:`K - 1` logistic regressions of
        :math:`Y > k`. With their joint covariance :math:`V`, and a matrix :math:`D` that takes the
        differences of the column's slopes between neighbouring thresholds, the statistic is

        .. math::

            (Db)^\top (D V D^\top)^{-1} (Db).

        Under sampling weights, :math:`V` is a sandwich estimate. The score form takes :math:`b` and
        :math:`V` from one Newton step away from the proportional-odds fit. Under sampling weights
        it is the smaller of the statistics with the sandwich and with the model's covariance.

        References
        ----------
        %(brant1990, peterson1990)s

        Examples
        --------
        The data are simulated with proportional odds.

        >>> import numpy as np
        >>> from ordinalstats.rankers import OrdinalLogistic
        >>> rng = np.random.default_rng(0)
        >>> X = rng.normal(size=(500, 1))
        >>> y = np.digitize(X[:, 0] + rng.logistic(size=500), [-1, 1])
        >>> OrdinalLogistic().proportional_odds_test(X, y).to_frame().iloc[:, :3].round(2)
            statistic  df  pvalue
        x0       0.52   1    0.47
        """
        check_choice("method", method, ["lrt", "brant"])
        check_choice("intervals", intervals, ["auto", "standard"])
        if self.alpha:
            raise InputError("The tests of proportional odds need an unpenalised model: alpha=0.")
        if method == "brant" and self.link != "logit":
            raise InputError(f"Brant's test needs link='logit', not {self.link!r}. Use 'lrt'.")
        model = clone(self)
        if sample_weight is None and counts is None and getattr(self, "_weights", None):
            sample_weight, counts = self._weights_for(X, y)
        fit = model._fit(X, y, sample_weight, counts)[1]
        if method == "lrt" and fit.is_sampled:
            raise InputError(
                "A likelihood ratio is not chi-squared under sampling weights. Use method='brant' "
                "with the logit link; or if the weights are frequencies, pass them as counts."
            )
        stops = np.cumsum([x.width - 1 if x else 1 for x in model._factors.values()], dtype=int)
        terms = dict(
            zip(model._factors, np.split(np.arange(len(model.coef_)), stops), strict=False)
        )
        if method == "brant":
            found = brant_tests(fit, terms, intervals)
        else:
            found = free_each_term(fit, terms, intervals=intervals)
        return found.result(self.link, model._notes, class_counts=fit.cases.class_counts)

    def _weights_for(self, X: Any, y: Any) -> tuple[Any, Any]:
        assert self._weights is not None
        fingerprint, sample_weight, counts = self._weights
        is_as_long = count_rows(X) == len(as_column(y, "y")) == len(counts)
        if not is_as_long or fingerprint != _hash_of(X, y, counts > 0):
            raise InputError(
                "The model was fitted with weights or counts, but these are other rows. Pass their "
                "sample_weight or counts, or counts of 1 if they have none."
            )
        return sample_weight, counts

    def _fit(self, X: Any, y: Any, sample_weight: Any, counts: Any) -> tuple[Labels, LinkFit]:
        check_choice("link", self.link, LINKS)
        check_choice("weight_type", self.weight_type, ["frequency", "sampling"])
        check_integer("max_iter", self.max_iter, 1)
        if not isinstance(self.alpha, Real) or not 0 <= float(self.alpha) < np.inf:
            raise InputError(f"alpha must be a finite number of at least 0, not {self.alpha!r}.")
        refuse_lost_order(self.order)
        if self.weight_type == "frequency" and sample_weight is not None:
            sample_weight, counts = None, read_weights(X, y, sample_weight, counts)
            if (counts % 1).any():
                raise InputError(
                    "With weight_type='frequency', sample_weight must be whole numbers. For "
                    "sampling weights, leave weight_type unset."
                )
        given = self._read_labels(X, y, sample_weight, counts)
        X, labels = given.rows_with_cases(X)
        features = self._features(X, reset=True)
        cases = _cases(labels)
        ridge = (
            np.sqrt(self.alpha / labels.counts.sum()) * np.eye(features.shape[1])
            if self.alpha
            else None
        )
        fit = fit_link(LINKS[self.link], Predictors.of(features), cases, self.max_iter, ridge)

        names = [
            each
            for name, own in self._factors.items()
            for each in (
                [f"{name}[{x}]" for x in own.coding(is_reduced=True).levels] if own else [name]
            )
        ]
        self._link, self.coef_names_ = self.link, np.array(names, object)
        self.thresholds_, self.coef_ = np.split(fit.parameters, [len(self.classes_) - 1])
        self.loglik_, self.n_iter_ = fit.loglik, fit.maximum.n_iter
        self.converged_ = fit.converged and not fit.separating.any()
        empty = {name: x.levels.empty for name, x in self._factors.items() if x and x.levels}
        notes = [empty_levels_note(empty), *diagnose(fit, [[], names, []], _ADVICE)]
        self._notes = list(filter(None, notes))
        announce(self._notes)
        self._describe(fit, names)
        return given, fit

    def _describe(self, fit: LinkFit, names: list[str]) -> None:
        """Keep the table of parameters, which holds no case, and the covariance of all of them."""
        if self.alpha:  # It counts as having no maximum of the likelihood, and so no errors.
            fit = replace(fit, maximum=fit.maximum._replace(converged=False))
        columns = [ModelColumn(name, (), name, ()) for name in names]
        by_part: dict[Any, list[ModelColumn]] = {"location": columns, "nominal": [], "scale": []}
        parameters = Parameters.of(fit, by_part, "auto", keeps_all=True)[0]
        if self.alpha:
            inference = replace(
                parameters.inference, source="none, as the penalty biases the estimates"
            )
            parameters = replace(parameters, inference=inference)
        self._coefficients = Coefficients(
            link=self.link,
            intervals="auto",
            class_counts=fit.cases.class_counts,
            notes=Notes([*self._notes, *parameters.notes]),
            _parameters=parameters,
            _description="P(Y <= k) = F(threshold_k - x . coef)",
            _lines={"log-likelihood": f"{fit.loglik:.4f}"},
            _loglik=fit.loglik,
        )
        self.covariance_ = parameters.covariance
        self.coef_se_, self.thresholds_se_ = np.split(
            np.diag(self.covariance_) ** 0.5, [len(names)]
        )

    def _features(self, X: Any, reset: bool) -> Floats:
        if not hasattr(X, "columns"):
            if not reset and (named := [name for name, own in self._factors.items() if own]):
                raise InputError(f"X must be a data frame, as {preview(named)} are categorical.")
            features = validate_data(self, X, dtype=np.float64, reset=reset, ensure_min_features=0)
            if reset:
                self._factors = dict.fromkeys(f"x{j}" for j in range(features.shape[1]))
            return features
        columns, blocks = _read_columns(X), [np.empty((len(X), 0))]
        if columns or not reset:
            validate_data(self, X, skip_check_array=True, reset=reset)
        else:
            validate_data(self, blocks[0], ensure_min_features=0)
        if reset:
            table = Table(X, "X")
            self._factors = {x.name: _learn_factor(table, x) for x in columns}
        for (name, own), column in zip(self._factors.items(), columns, strict=True):
            if own and own.levels:
                blocks.append(own.columns(own.levels.positions(column), is_reduced=True).T)
            else:
                blocks.append(as_finite(f"Column {name!r} of X", column.decoded())[:, None])
        return np.hstack(blocks)


def _read_columns(frame: Any) -> list[Column]:
    """Split a pandas or polars frame, refusing missing values."""
    columns = [as_column(data, str(name)) for name, data in named_columns(frame, "X").items()]
    for column in columns:
        if column.missing.any():
            raise MissingValueError(
                f"Column {column.name!r} of X has "
                f"{counted(column.missing.sum(), 'missing value')} (NaN). Drop those rows or "
                "impute them."
            )
    return columns


def _learn_factor(table: Table, column: Column) -> LearntFactor | None:
    """Code a categorical column as a formula would."""
    is_numeric = column.categories is None and column.values.dtype.kind in "biuf"
    if is_numeric or kind_of(values := table.typed(column)) != "text":
        return None
    name = column.name
    return LearntFactor.learn(Factor.of_column(name), name, values.to_frame(name), None, {})[0]


def _cases(labels: Labels) -> Cases:
    return Cases(
        order=labels.classes,
        codes=labels.codes,
        counts=labels.counts,
        sample_weight=None if labels.sample_weight is None else rescaled(labels.sample_weight),
        clusters=None,
        n_dropped=0,
        dropped_by_class={},
    )


def _hash_of(X: Any, y: Any, has_cases: Mask) -> str:
    """Identify the cases by their values, whatever container holds them."""
    X = take_rows(X, np.flatnonzero(has_cases))
    columns = [x.decoded() for x in _read_columns(X)] if hasattr(X, "columns") else list(X.T)
    columns.append(as_column(y, "y").select(has_cases).decoded())
    plain = [x.astype(float) if x.dtype.kind in "biuf" else x.astype(str) for x in columns]
    return str(joblib.hash(plain))
