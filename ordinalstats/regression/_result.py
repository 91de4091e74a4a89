"""The fit to one data set: its likelihood, its groups' effects and its tests."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from ordinalstats._notes import records
from ordinalstats._results import FrozenDict
from ordinalstats._typing import Mask
from ordinalstats.errors import DegenerateDataError, InputError
from ordinalstats.fitting._api import (
    Groups,
    LinkFit,
    MixedFit,
    Predictors,
    ProportionalOddsTest,
    Table,
    Test,
    columns_of,
    free_each_term,
    nested_test,
)
from ordinalstats.regression._docstrings import shared_docs
from ordinalstats.regression._intervals import profile_table
from ordinalstats.regression._on_cases import Answer, ModelOnCases
from ordinalstats.regression._settings import Settings
from ordinalstats.regression._summary import printed_table
from ordinalstats.regression.effects._contrasts import Contrasts
from ordinalstats.regression.effects._variance import ModelVariance


@shared_docs
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RegressionFit(ModelOnCases):
    """An ordinal regression, as `regression.fit` returns it.

    It prints as its summary, and has the names of statsmodels' results. The parameters are the
    location coefficients, the thresholds (``"mild|severe"``), the nominal effects
    (``"mild|severe: dose"``) and the scale effects (``"scale: dose"``). A column that was constant
    or collinear has no parameter. The fit holds its training rows, and so does a pickle of it. To
    hand the model over, use ``save``.

    In ``to_frame()`` and the summary, each test and interval follows from the standard error and
    the degrees of freedom beside it. ``conf_int()`` and ``pvalues`` are the same figures. ``bse``,
    ``cov_params()`` and ``tvalues`` are always the textbook ones: from the observed information, or
    from the sandwich with sampling weights, clusters or strata.

    Attributes
    ----------
    formula : str
        The response and the location terms, as given.
    nominal : str or None
        The terms that have their own effect at each threshold.
    scale : str or None
        The terms that change the standard deviation of the latent variable.
    penalty : float
        The strength of the ridge penalty, as stated or as chosen.
    link : str
        The name of the link function.
    intervals : {"auto", "standard"}
        The method of the intervals and tests.
    reference_levels : mapping
        The reference level of each factor, with which its other levels are compared.
    %(record)s

    See Also
    --------
    ordinalstats.regression.fit : Fit the model, and see its formula.
    ordinalstats.regression.anova : Compare nested fits.
    ordinalstats.pool : Pool fits to imputed data sets.

    Examples
    --------
    >>> from ordinalstats import regression
    >>> data = {"pain": [1, 2, 3] * 2, "drug": ["no"] * 3 + ["yes"] * 3}
    >>> model = regression.fit("pain ~ drug", data, counts=[10, 20, 30, 30, 20, 10])
    >>> model.reference_levels, model.nobs, round(model.aic, 1)
    ({'drug': 'no'}, 120, 248.7)
    """

    formula: str
    nominal: str | None
    scale: str | None
    penalty: float
    _settings: Settings
    _fit: LinkFit  # Without any penalty.
    _shrunk: LinkFit | None
    _groups: list[Groups]
    _rows: Any  # The places of the training rows in the data,
    _index: pd.Index  # and their labels.

    @property
    def llf(self) -> float:
        """The log-likelihood at the estimates, in which sampling weights are scaled to mean 1."""
        return self._loglik

    @property
    def nobs(self) -> int:
        """The number of cases."""
        return sum(self.class_counts.values())

    @property
    def n_parameters(self) -> int:
        """The number of parameters, including the variances and covariances of random effects."""
        return len(self.params) + len(self._law.values) - self._law.n_fixed

    @property
    def aic(self) -> float:
        """The AIC, ``2 * n_parameters - 2 * llf``; NaN with sampling weights or a penalty."""
        has_none = self._fit.cases.sample_weight is not None or self.penalty
        return np.nan if has_none else 2 * self.n_parameters - 2 * self.llf

    @property
    def bic(self) -> float:
        """The BIC, ``n_parameters * log(nobs) - 2 * llf``; NaN where the AIC is."""
        return self.aic + self.n_parameters * (float(np.log(self.nobs)) - 2)

    @property
    def converged(self) -> bool:
        """Whether a finite maximum was reached; false under separation."""
        fit = self._shrunk or self._fit
        return fit.converged and not fit.separating.any()

    @property
    def icc(self) -> Mapping[Hashable, float]:
        """The intra-class correlation of the latent variable, for each grouping column.

        It is the column's variance divided by the sum of all the columns' variances and the link's
        own. That is π²/3 for the logit, 1 for the probit, and π²/6 for the log-log links. The
        Cauchy distribution has no variance, and gives NaN. With scale effects or random slopes,
        the correlation holds where their terms are 0.
        """
        whole = sum(sd**2 for sd in self.random_sd.values()) + self._fit.link.variance
        whole = float(whole) if np.isfinite(whole) else np.nan
        return FrozenDict((name, sd**2 / whole) for name, sd in self.random_sd.items())

    @property
    def random_effects(self) -> Mapping[Hashable, pd.DataFrame]:
        """The predicted random effects, as a frame for each grouping column.

        A frame has a row for each group, with the conditional ``mode`` and ``standard_deviation``
        of its intercept. The latter takes the parameters as known. A slope has two more columns,
        such as ``"mode: week"``.
        """
        if not isinstance(self._fit, MixedFit):
            return FrozenDict()
        self._require_convergence()
        effects, frames = iter(self._fit.effects), {}
        for groups in self._groups:
            columns = {}
            for end in ["", *(f": {name}" for name in groups.slopes)]:
                columns[f"mode{end}"], columns[f"standard_deviation{end}"] = next(effects)
            frames[groups.name] = pd.DataFrame(columns, groups.labels)
        return FrozenDict(frames)

    @property
    def quadrature_points(self) -> int | None:
        """The number of quadrature points that were used; None without random effects."""
        return self._fit.n_points if isinstance(self._fit, MixedFit) else None

    @shared_docs
    def proportional_odds_test(self) -> ProportionalOddsTest:
        r"""Test whether each whole term of the formula has the same effect at every threshold.

        Each term in turn is moved to ``nominal``, and the two models are compared by the likelihood
        ratio, or by Wald's test if there are sampling weights, clusters or strata. For an
        interaction, the terms that it contains are nominal in both models.

        Returns
        -------
        ProportionalOddsTest
            A statistic and a p-value for each term. A small p-value speaks against equal effects.

        Raises
        ------
        DegenerateDataError
            If there are only two classes, or no location term that varies.

        Warns
        -----
        %(no_test_warning)s

        See Also
        --------
        ordinalstats.regression.anova : The reference distributions of the tests.

        Notes
        -----
        For a term with the nominal effects :math:`\nu_k`, the hypothesis is
        :math:`\nu_1 = \dots = \nu_{K-1}`. A term of :math:`m` columns has :math:`m (K - 2)` degrees
        of freedom. For independent rows the larger model's thresholds are kept from crossing, which
        would inflate its likelihood.

        References
        ----------
        %(peterson1990)s

        Examples
        --------
        Here the drug moves cases out of the middle class in both directions.

        >>> from ordinalstats import regression
        >>> data = {"pain": [1, 2, 3] * 2, "drug": ["no"] * 3 + ["yes"] * 3}
        >>> model = regression.fit("pain ~ drug", data, counts=[15, 30, 15, 22, 16, 22])
        >>> model.proportional_odds_test().to_frame().round(3)
              statistic  df  pvalue  denominator_df              test  standard_pvalue
        drug      6.994   1   0.008             inf  likelihood ratio            0.008
        """
        terms = [term for term in self._encoder.whole_terms if term.part == "location"]
        contained = {t.name: columns_of(list(filter(t.contains, terms)), "location") for t in terms}
        columns = {term.name: term.columns for term in terms}
        tests = free_each_term(self._fit, columns, contained, self.intervals)
        return tests.result(self.link, records(self.notes), **self._record_of(self.order))

    @property
    def _fits(self) -> Sequence["RegressionFit"]:
        return [self]

    def _combined(self, question: Callable[[Any], Answer]) -> Answer:
        return question(self)

    def _test(self, pairs: Sequence[tuple[LinkFit, LinkFit]]) -> Test:
        return nested_test(*pairs[0], self.intervals)

    @cached_property
    def _variance(self) -> ModelVariance:
        """Return the one source of the covariances of all that is estimated from this fit."""
        if self.penalty:
            raise InputError(
                "A penalty shrinks effects on purpose, to predict better. To estimate them, fit "
                "the model without it."
            )
        self._require_convergence()
        return ModelVariance.of(self._fit, self._law, self._groups, self.intervals)

    def _contrasts(self, boundary: Hashable) -> Contrasts:
        variance = replace(self._variance, rows=None)
        return Contrasts(
            self._law, self._encoder, self._parameters, variance, boundary, self._odds_hold
        )

    def _require_convergence(self) -> None:
        if not self._fit.converged:
            raise DegenerateDataError("The fit did not converge, so this cannot be found.")

    def _profile(self, confidence_level: float) -> pd.DataFrame:
        if self.penalty:
            return super()._profile(confidence_level)
        self._require_convergence()
        return profile_table(self._fit, self._parameters, self._groups, confidence_level)

    def _rows_of(
        self, table: Table | None, *, is_conditional: bool
    ) -> tuple[Predictors, pd.Index, Mask]:
        own = self._groups if is_conditional else []
        predictors, index = self._encoder.training, self._index
        codes, complete = [groups.codes for groups in own], np.ones(len(index), dtype=bool)
        if table is not None:
            used = [*self._encoder.names, *chain(*(groups.columns for groups in own))]
            predictors, index, complete = self._encoded(table, table.complete_rows(used))
            codes = [
                groups.positions([table.column(name).select(complete) for name in groups.columns])
                for groups in own
            ]
        for at, part in zip(codes, self._law.random, strict=False):
            modes = self.random_effects[part.name].to_numpy()[at, ::2]
            shifts = (modes * part.columns(predictors)).sum(axis=1)
            predictors = replace(predictors, offset=predictors.offset + shifts)
        return predictors, index, complete

    def _details(self) -> dict[str, object]:
        details = super()._details()
        own: dict[str, object] = {"log-likelihood": f"{self.llf:.4f}"}
        if not np.isnan(self.aic):
            own["AIC, BIC"] = f"{self.aic:.2f}, {self.bic:.2f}"
        if n := self.quadrature_points:
            own["integration"] = f"adaptive quadrature, {n} points" if n > 1 else "Laplace"
        method = self._method_lines()
        return {name: line for name, line in details.items() if name not in method} | own | method

    def _random_tables(self) -> list[list[list[str]]]:
        if not self._groups:
            return []
        sizes = {groups.name: len(groups.labels) for groups in self._groups}
        frame = pd.DataFrame({"groups": sizes, "sd": dict(self.random_sd), "icc": dict(self.icc)})
        names = {"groups": "groups", "sd": "standard deviation", "icc": "ICC"}
        pairs = zip(self._groups, super()._random_tables(), strict=True)
        return [printed_table(frame, names, "random intercept"), *(x for g, x in pairs if g.slopes)]
