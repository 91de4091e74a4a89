"""The cumulative-link model as a ranker."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted, validate_data

from ordinalstats._inputs import check_choice, check_integer, check_proportion, preview
from ordinalstats._notes import Note, Notes, warn
from ordinalstats._recoding import refuse_recoded_labels, refuse_sorting_scorer
from ordinalstats._typing import Array, Floats, Indices, Order
from ordinalstats.errors import DegenerateDataError, FitWarning, InputError
from ordinalstats.rankers._base import Ranker
from ordinalstats.rankers.cumulative_link._fit import LinkFit, fit_link
from ordinalstats.rankers.cumulative_link._links import LINKS
from ordinalstats.rankers.cumulative_link._proportional_odds import (
    ProportionalOddsTest,
    brant,
    likelihood_ratio,
)
from ordinalstats.rankers.cumulative_link._summary import OrdinalSummary
from ordinalstats.rankers.cumulative_link._terms import Term, expand, find_term, read_columns

_FRACTIONAL = Note(
    "fractional_weights",
    "sample_weight is taken as frequencies, but is not whole numbers. If these are sampling "
    "weights, the standard errors and tests are wrong.",
    FitWarning,
    python="Set weight_type='sampling'.",
)


class OrdinalLogistic(Ranker):
    """Ordinal regression: P(Y <= k | x) = F(threshold_k - x . coef).

    A positive coefficient points to later classes. Categorical and text columns of a data frame
    become indicators against their first level. X may have no columns, and needs no intercept.
    Separation, constant or collinear columns and non-convergence raise a `FitWarning`.

    Parameters
    ----------
    link : {"logit", "probit", "cloglog"}
        F is the logistic law, the normal law, or 1 - exp(-exp(t)).
    alpha : float
        Ridge penalty: ``alpha * sum(coef**2) / 2`` is taken from the log-likelihood, on the
        features' own scale. A penalised fit has no standard errors.
    weight_type : {"frequency", "sampling"}
        What ``sample_weight`` means. Frequencies equal repeating the rows. Sampling weights are
        scaled to mean 1 and give sandwich standard errors.
    max_iter : int
        The most Newton steps to take.
    order : sequence, optional
        Classes from lowest to highest. Needed for unordered text labels.

    Attributes
    ----------
    classes_ : ndarray of shape (K,)
        The classes in class order, which need not be alphabetical.
    coef_, coef_se_, coef_names_ : ndarray
        Coefficients with their standard errors and names. A column left out has 0 and NaN.
    thresholds_, thresholds_se_ : ndarray of shape (K - 1,)
        The increasing thresholds themselves, and their standard errors.
    covariance_ : ndarray
        Covariance of the coefficients and then the thresholds.
    loglik_ : float
        The log-likelihood, without the penalty.
    converged_ : bool
        Whether a finite maximum was reached; false under separation.
    n_iter_ : int
        Newton steps taken.

    Examples
    --------
    >>> model = OrdinalLogistic(order=["none", "mild", "severe"])
    >>> y = ["none", "none", "mild", "none", "severe", "mild", "severe"]
    >>> model.fit([[1], [2], [3], [4], [5], [6], [7]], y).predict([[0], [4], [9]]).tolist()
    ['none', 'mild', 'severe']
    """

    coef_: Floats
    coef_se_: Floats
    coef_names_: Array
    thresholds_: Floats
    thresholds_se_: Floats
    loglik_: float
    _link: str
    _method: str
    _notes: list[str]
    _terms: list[Term]
    _class_counts: dict[Any, float]

    def __init__(
        self,
        link: str = "logit",
        *,
        alpha: float = 0.0,
        weight_type: str = "frequency",
        max_iter: int = 200,
        order: Order = None,
    ) -> None:
        self.link = link
        self.alpha = alpha
        self.weight_type = weight_type
        self.max_iter = max_iter
        self.order = order

    def fit(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> "OrdinalLogistic":
        """Fit by maximum likelihood; see ``weight_type`` for the meaning of the weights."""
        self._fit(X, y, sample_weight)
        return self

    def score_samples(self, X: Any) -> Floats:
        """Return x . coef, which ranks rows as E[Y|x] does but keeps far rows apart."""
        check_is_fitted(self, "coef_")
        features = self._features(X, reset=False)
        scores = np.zeros(len(features))
        # A matrix product may round equal rows differently, which would break their ties.
        for column, coefficient in zip(features.T, self.coef_, strict=True):
            scores += column * coefficient
        return scores

    def predict_proba(self, X: Any) -> Floats:
        """Return the class probabilities, in the order of ``classes_``."""
        scores = self.score_samples(X)
        refuse_sorting_scorer(self.classes_.tolist())
        ends = np.r_[-np.inf, self.thresholds_, np.inf] - scores[:, None]
        return np.exp(LINKS[self._link].log_between(ends[:, :-1], ends[:, 1:]))

    def predict_expected(self, X: Any) -> Floats:
        """Return E[Y|x], with the classes numbered 1 to K."""
        return (self.predict_proba(X) * np.arange(1, len(self.classes_) + 1)).sum(axis=1)

    def predict(self, X: Any) -> Array:
        """Return the median class: the first at which P(Y <= k | x) reaches one half."""
        medians = self.score_samples(X) + float(LINKS[self._link].quantile(np.array(0.5)))
        return self.classes_[np.searchsorted(self.thresholds_, medians)]

    def summary(self, confidence_level: float = 0.95) -> OrdinalSummary:
        """Return the estimates with standard errors, Wald intervals and odds ratios."""
        check_is_fitted(self, "coef_")
        if _FRACTIONAL in self._notes:
            warn(_FRACTIONAL)
        cuts = [f"{a}|{b}" for a, b in zip(self.classes_, self.classes_[1:], strict=False)]
        return OrdinalSummary(
            link=self._link,
            class_counts=dict(self._class_counts),
            names=(*self.coef_names_, *cuts),
            estimates=np.r_[self.coef_, self.thresholds_],
            standard_errors=np.r_[self.coef_se_, self.thresholds_se_],
            loglik=self.loglik_,
            method=self._method,
            confidence_level=check_proportion("confidence_level", confidence_level),
            notes=Notes(self._notes),
        )

    def proportional_odds_test(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None, *, method: str = "lrt"
    ) -> ProportionalOddsTest:
        """Test whether each column has the same effect at every threshold.

        The model is fitted afresh to the given cases; this estimator is not changed.

        Parameters
        ----------
        X, y, sample_weight
            As in `fit`.
        method : {"lrt", "brant"}
            The likelihood-ratio test frees one column at a time; it takes any link, but no
            sampling weights. Brant's test compares the K - 1 logistic regressions of Y > k,
            for all columns together and for each; it needs the logit link.

        Returns
        -------
        ProportionalOddsTest
            The statistic, degrees of freedom and p-value for each column.
        """
        check_choice("method", method, ["lrt", "brant"])
        sampling = self.weight_type == "sampling"
        if self.alpha:
            raise InputError("The tests of proportional odds need an unpenalised model: alpha=0.")
        if method == "brant" and self.link != "logit":
            raise InputError(f"Brant's test needs link='logit', not {self.link!r}. Use 'lrt'.")
        if method == "lrt" and sampling and sample_weight is not None:
            raise InputError(
                "A likelihood ratio is not chi-squared under sampling weights. Use method='brant'."
            )
        model = clone(self)
        features, codes, weights, fit = model._fit(X, y, sample_weight)
        kept = fit.basis.kept
        if len(model.classes_) < 3 or not kept.any():
            raise DegenerateDataError(
                "A test of proportional odds needs three or more classes and a column that varies."
            )
        sizes = [len(term.feature_names) for term in model._terms]
        owners = np.repeat(np.arange(len(sizes)), sizes)
        names = [model._terms[i].name for i in np.unique(owners[kept])]
        terms = [np.flatnonzero(owners[kept] == i) for i in np.unique(owners[kept])]
        if method == "brant":
            names, terms = ["(all)", *names], [np.arange(kept.sum()), *terms]
            statistics = brant(features[:, kept], codes, weights, terms, self.max_iter, sampling)
            cause = "a two-class fit is separated or unfinished, or the fits cross; try 'lrt'"
        else:
            data = (LINKS[self.link], features, codes, weights, fit)
            statistics = [
                likelihood_ratio(*data, np.flatnonzero(kept)[columns], self.max_iter)
                if fit.converged
                else np.nan
                for columns in terms
            ]
            cause = "a fit did not converge"
        notes = [_FRACTIONAL] if _FRACTIONAL in model._notes else []
        if failed := [name for name, s in zip(names, statistics, strict=True) if np.isnan(s)]:
            notes.append(
                Note("no_test", f"There is no test for {preview(failed)}: {cause}.", FitWarning)
            )
        for note in notes:
            warn(note)
        return ProportionalOddsTest(
            method=method,
            link=self.link,
            class_counts=model._class_counts,
            terms=tuple(names),
            statistics=np.array(statistics),
            df=np.array([len(columns) * (len(model.classes_) - 2) for columns in terms]),
            notes=Notes(dict.fromkeys(model._notes + notes)),
        )

    def _fit(self, X: Any, y: Any, sample_weight: Any) -> tuple[Floats, Indices, Floats, LinkFit]:
        check_choice("link", self.link, LINKS)
        check_choice("weight_type", self.weight_type, ["frequency", "sampling"])
        check_integer("max_iter", self.max_iter, 1)
        if not isinstance(self.alpha, Real) or not 0 <= float(self.alpha) < np.inf:
            raise InputError(f"alpha must be a finite number of at least 0, not {self.alpha!r}.")
        refuse_recoded_labels(self.order)
        features = self._features(X, reset=True)
        codes, weights = self._read_labels(X, y, sample_weight)
        if not (used := weights > 0).all():
            features, codes, weights = features[used], codes[used], weights[used]
        sampling = self.weight_type == "sampling"
        if sampling:
            weights = weights / weights.max()
            weights /= weights.mean()
        counts = np.bincount(codes, None if sampling else weights)
        if (totals := np.bincount(codes, weights)).min() < 1e-10 * totals.sum():
            raise DegenerateDataError(
                f"The class {preview(self.classes_[[totals.argmin()]])} has less than 1e-10 of "
                "the total weight, too little to place its thresholds."
            )
        link, n_cuts = LINKS[self.link], len(self.classes_) - 1
        fit = fit_link(link, features, codes, weights, self.max_iter, self.alpha, sampling)

        self._link = self.link
        self._class_counts = dict(zip(self.classes_.tolist(), counts.tolist(), strict=True))
        self._method = "sandwich" if sampling else "observed information"
        self.coef_names_ = np.array([n for t in self._terms for n in t.feature_names], object)
        self.thresholds_, self.coef_ = np.split(fit.parameters, [n_cuts])
        self.covariance_ = np.roll(fit.covariance, -n_cuts, axis=(0, 1))
        self.loglik_, self.n_iter_ = fit.loglik, fit.n_iter
        self.converged_ = fit.converged and not fit.separating.any()
        self._notes = _diagnose(fit, self.coef_names_)
        for note in self._notes:
            warn(note)
        if self.alpha:
            self.covariance_[:] = np.nan
            self._method = "none, as the penalty biases the estimates"
        elif not sampling and (weights != np.floor(weights)).any():
            self._notes.append(_FRACTIONAL)
        errors = np.sqrt(np.diag(self.covariance_))
        self.coef_se_, self.thresholds_se_ = np.split(errors, [len(self.coef_)])
        return features, codes, weights, fit

    def _features(self, X: Any, reset: bool) -> Floats:
        if hasattr(X, "columns"):
            columns = read_columns(X)
            if columns or not reset:
                validate_data(self, X, skip_check_array=True, reset=reset)
            else:
                validate_data(self, np.empty((len(X), 0)), ensure_min_features=0)
            if reset:
                declared = [str(dtype) == "category" for dtype in X.dtypes]
                self._terms = list(map(find_term, columns, declared))
            return expand(self._terms, columns, len(X))
        if not reset and (named := [t.name for t in self._terms if t.levels is not None]):
            raise InputError(f"X must be a data frame, as {preview(named)} are categorical.")
        features = validate_data(self, X, dtype=np.float64, reset=reset, ensure_min_features=0)
        if reset:
            self._terms = [Term(f"x{j}") for j in range(features.shape[1])]
        return features


def _diagnose(fit: LinkFit, names: Array) -> list[Note]:
    notes = []
    if fit.basis.constant.any():
        notes.append(
            Note(
                "constant_columns",
                f"The column(s) {preview(names[fit.basis.constant])} are constant and were left "
                "out, with coefficient 0. The thresholds serve as the intercept.",
                FitWarning,
            )
        )
    if fit.basis.collinear:
        pairs = [f"{names[j]!r} with {preview(names[by])}" for j, by in fit.basis.collinear.items()]
        notes.append(
            Note(
                "collinear_columns",
                f"{len(pairs)} column(s) are collinear with earlier ones and were left out, with "
                f"coefficient 0: {'; '.join(pairs[:12])}{'; ...' * (len(pairs) > 12)}.",
                FitWarning,
            )
        )
    if fit.separating.any():
        notes.append(
            Note(
                "separation",
                f"Separation: the column(s) {preview(names[fit.separating])} predict some cases "
                "perfectly, so their coefficients have no finite estimate and no standard error. "
                "The score still ranks.",
                FitWarning,
                python="alpha > 0 gives finite coefficients.",
            )
        )
    if not fit.converged:
        notes.append(
            Note(
                "not_converged",
                f"The fit did not converge in {fit.n_iter} Newton step(s), so it has no standard "
                "errors.",
                FitWarning,
                python="Raise max_iter, or set alpha > 0.",
            )
        )
    return notes
