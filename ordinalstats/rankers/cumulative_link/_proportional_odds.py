"""Tests of the assumption that a term has the same effect at every threshold."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from scipy.special import chdtrc, expit

from ordinalstats import _display
from ordinalstats._typing import Floats, Indices
from ordinalstats.rankers.cumulative_link._fit import LinkFit, fit_link, whiten
from ordinalstats.rankers.cumulative_link._likelihood import LinkLikelihood
from ordinalstats.rankers.cumulative_link._links import LINKS, LinkFunction


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ProportionalOddsTest:
    """Chi-squared tests of equal effects at all thresholds; a small p-value speaks against them.

    Attributes
    ----------
    method : {"lrt", "brant"}
        The test used.
    link : str
        The link function.
    class_counts : mapping
        Cases in each class, lowest first.
    terms : tuple of str
        The columns tested. Brant's test starts with ``"(all)"``, the joint test.
    statistics, df, pvalues : ndarray
        One for each term. An undefined value is NaN, and ``notes`` says why.
    notes : tuple of str
        What was doubtful about the tests.

    Examples
    --------
    >>> import ordinalstats as ost
    >>> X, y = ost.models.Gaussian([0, 1, 2], 1).sample(200, rng=0)
    >>> model = ost.rankers.OrdinalLogistic().fit(X, y)
    >>> model.proportional_odds_test(X, y).df.tolist()
    [1]
    """

    method: str
    link: str
    class_counts: Mapping[Hashable, float]
    terms: tuple[str, ...]
    statistics: Floats
    df: Indices
    notes: tuple[str, ...]

    @property
    def pvalues(self) -> Floats:
        """Return the p-value of each term, not adjusted for their number."""
        return chdtrc(self.df, self.statistics)

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each term."""
        table = {"statistic": self.statistics, "df": self.df, "pvalue": self.pvalues}
        return pd.DataFrame(table, index=list(self.terms))

    def __repr__(self) -> str:
        rows = [["", "chi2", "df", "p"]]
        for term, statistic, df, p in self.to_frame().itertuples():
            known = not np.isnan(statistic)
            chi2 = f"{statistic:.4f}" if known else "-"
            rows.append([term, chi2, str(df), _display.pvalue(p if known else None)])
        name = "Brant's test" if self.method == "brant" else "Likelihood-ratio test"
        title = f"{name} of equal effects at all thresholds ({self.link} link)"
        head = _display.report(title, {"Order": _display.chain(self.class_counts)}, self.notes)
        return f"{head}\n{_display.columns(rows)}"


def likelihood_ratio(
    link: LinkFunction,
    features: Floats,
    codes: Indices,
    weights: Floats,
    null: LinkFit,
    columns: Indices,
    max_iter: int,
) -> float:
    """Return twice the gain from giving some columns their own effect at each threshold."""
    total, n_cuts = weights.sum(), int(codes.max())
    shares = weights / total
    others = np.setdiff1d(np.flatnonzero(null.basis.kept), columns)
    x = whiten(features[:, others], shares).values
    z = np.column_stack([np.ones(len(x)), whiten(features[:, columns], shares).values])
    cuts = np.zeros((n_cuts, z.shape[1]))
    cuts[:, 0] = link.quantile(np.cumsum(np.bincount(codes, shares))[:-1])
    start = np.r_[cuts.ravel(), np.zeros(x.shape[1])]
    likelihood = LinkLikelihood(link, x, z, codes, shares)
    top = likelihood.maximize(start, max_iter)

    # The two ends of a numeric term, or every level of a categorical one.
    if len(columns) == 1:
        corners = z[[z[:, 1].argmin(), z[:, 1].argmax()]]
    else:
        corners = z[np.unique(features[:, columns], axis=0, return_index=True)[1]]
    thresholds = corners @ top.parameters[: cuts.size].reshape(cuts.shape).T
    if not top.converged or (np.diff(thresholds) < 0).any():
        # Crossed thresholds mean negative probabilities and an inflated likelihood. Cases of
        # every middle class at the corners, with vanishing weight, act as a barrier.
        middle = np.repeat(np.arange(1, n_cuts), len(corners))
        all_x = np.vstack([x, np.zeros((len(middle), x.shape[1]))])
        all_z = np.vstack([z, np.tile(corners, (n_cuts - 1, 1))])
        for barrier in 10.0 ** -np.arange(2, 9):
            padded = np.r_[shares, np.full(len(middle), barrier)]
            top = LinkLikelihood(link, all_x, all_z, np.r_[codes, middle], padded).maximize(
                start, max_iter
            )
            start = top.parameters
    if not top.converged:
        return np.nan
    return max(0.0, 2 * (total * likelihood.evaluate(top.parameters)[0] - null.loglik))


def brant(
    features: Floats,
    codes: Indices,
    weights: Floats,
    terms: list[Indices],
    max_iter: int,
    sandwich: bool,
) -> list[float]:
    """Return Wald statistics that compare the logistic regressions of Y > k, for each term."""
    n_cuts = int(codes.max())
    basis = whiten(features, weights / weights.sum())
    standard = (features - basis.center) / basis.spread
    design = np.column_stack([np.ones(len(codes)), standard])
    above = [(codes > k).astype(np.intp) for k in range(n_cuts)]
    fits = [fit_link(LINKS["logit"], standard, y, weights, max_iter) for y in above]
    chances = [expit(standard @ fit.parameters[1:] - fit.parameters[0]) for fit in fits]
    undefined = np.any([np.isnan(np.diag(fit.covariance)[1:]) for fit in fits], axis=0)

    def products(j: int, k: int) -> Floats:
        if sandwich:
            spread = weights * (above[j] - chances[j]) * (above[k] - chances[k])
        else:
            spread = chances[max(j, k)] * (1 - chances[min(j, k)])
        return (design.T * (weights * spread)) @ design

    informations = [(design.T * (weights * p * (1 - p))) @ design for p in chances]
    bread = block_diag(*(np.linalg.pinv(matrix, hermitian=True)[1:] for matrix in informations))
    meat = np.block([[products(j, k) for k in range(n_cuts)] for j in range(n_cuts)])
    covariance = bread @ meat @ bread.T
    slopes = np.concatenate([fit.parameters[1:] for fit in fits])

    statistics = []
    for columns in terms:
        contrast = np.kron(np.diff(np.eye(n_cuts), axis=0), np.eye(features.shape[1])[columns])
        values, vectors = np.linalg.eigh(contrast @ covariance @ contrast.T)
        valid = not undefined[columns].any() and values[0] > 0
        statistics.append(np.sum((contrast @ slopes @ vectors) ** 2 / values) if valid else np.nan)
    return statistics
