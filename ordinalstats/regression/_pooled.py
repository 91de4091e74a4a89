"""Regression fits, pooled over imputations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ordinalstats._docstrings import shared_docs
from ordinalstats._inputs import mention
from ordinalstats._typing import Floats
from ordinalstats.combining.pooling._api import (
    POOLERS,
    between_covariance,
    missing_share,
    pool,
    pooled_degrees,
    pooled_record,
)
from ordinalstats.errors import DegenerateDataError, InputError
from ordinalstats.estimates._api import Intervals
from ordinalstats.fitting._api import (
    Encoder,
    LinkFit,
    Test,
    WaldInference,
    restrictions,
    textbook_errors,
    usual_covariance,
    wald_inference,
)
from ordinalstats.regression._class_law import FitErrors, ValueErrors
from ordinalstats.regression._fit import fit_encoded
from ordinalstats.regression._on_cases import Answer, ModelOnCases
from ordinalstats.regression._result import RegressionFit


@shared_docs
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class PooledRegression(ModelOnCases):
    r"""An ordinal regression, pooled over imputed data sets by `pool`.

    It prints, predicts, tests terms, gives effects and is saved like a `regression.RegressionFit`,
    and its parameters have the same names. There is no pooled likelihood, and so no profile
    interval or likelihood-ratio test.

    Attributes
    ----------
    link : str
        The link function of the fits, such as "logit".
    intervals : {"auto", "standard"}
        The fits' method. With "standard", the rules are applied to their textbook errors.
    reference_levels : mapping
        The reference level of each categorical predictor.
    %(record)s

    See Also
    --------
    ordinalstats.pool : Pool the fits; it has the formula of the degrees of freedom.
    ordinalstats.regression.fit : Fit the model to one data set.

    Notes
    -----
    The estimates are the means over the :math:`m` fits. Their covariance is
    :math:`W + (1 + 1/m) B`, where :math:`W` is the mean of the fits' covariance matrices and
    :math:`B` is the sample covariance of their estimates. The default intervals and the p-values
    use Student's t on Barnard and Rubin's degrees of freedom. For those, complete data count as
    having at most the number of cases minus the number of parameters.

    If the fits learnt different knots or means from their data, those are learnt again from all
    imputations together, and each is refitted. Predictions are from the pooled estimates, with
    the mean of the random effects' covariance matrices. Effects, contrasts and internal validations
    are found in each imputation, and then pooled.

    The ``class_counts`` are rounded means over the imputations.

    If the denominator of a term's test has :math:`\nu` degrees of freedom, they are lowered to
    :math:`1 / (1 / \nu + 1 / \nu_{\mathrm{obs}})`, with Barnard and Rubin's
    :math:`\nu_{\mathrm{obs}}` for the observed data.

    References
    ----------
    %(rubin1987, barnard1999)s

    Examples
    --------
    >>> from ordinalstats import pool, regression
    >>> data = {"pain": [1, 2, 3] * 2, "drug": ["no"] * 3 + ["yes"] * 3}
    >>> imputed = [[10, 20, 30, n, 20, 40 - n] for n in (28, 30, 32)]
    >>> pooled = pool([regression.fit("pain ~ drug", data, counts=each) for each in imputed])
    >>> pooled.odds_ratios().round(2)
                 estimate   low  high
    drug[T.yes]       0.2  0.08  0.48
    """

    _parts: Sequence[RegressionFit]

    @property
    def _fits(self) -> Sequence[RegressionFit]:
        return self._parts

    def _combined(self, question: Callable[[Any], Answer]) -> Answer:
        return pool(map(question, self._parts))

    def _test(self, pairs: Sequence[tuple[LinkFit, LinkFit]]) -> Test:
        return _pooled_test(pairs, self.intervals)

    def _title(self) -> str:
        return f"Pooled cumulative {self.link} model: {self._description}"


@dataclass(frozen=True, eq=False)
class _PooledErrors:
    """Rubin's rules along any gradient."""

    parts: Sequence[ValueErrors]
    between: Floats  # A root of what the imputations add.
    spare: int  # The most degrees of freedom that complete data would have.

    @property
    def root(self) -> Floats:
        return np.hstack([*(x.root / len(self.parts) ** 0.5 for x in self.parts), self.between])

    @property
    def unsettled(self) -> list[FitErrors]:
        return [each for part in self.parts for each in part.unsettled]

    def of(self, gradients: Floats) -> tuple[Floats, Floats]:
        errors, degrees = np.array([part.of(gradients) for part in self.parts]).swapaxes(0, 1)
        within, added = (errors**2).mean(axis=0), ((gradients @ self.between) ** 2).sum(axis=1)
        complete = 1 / (1 / np.minimum(degrees, self.spare)).mean(axis=0)
        return np.sqrt(within + added), pooled_degrees(within, added, complete, len(errors))


def pool_regressions(given: Sequence[RegressionFit]) -> PooledRegression:
    """Pool fits of one model."""
    for fit in given:
        if names := set(fit.params.index) ^ set(given[0].params.index):
            raise InputError(
                f"The {mention('parameter', sorted(names), 'are')} in some fits alone, as when a "
                "level has no cases in one imputation. Merge rare levels."
            )
    encoder = Encoder.stacked([fit._encoder for fit in given], [fit._fit.cases for fit in given])
    stops = np.cumsum([len(fit._rows) for fit in given])
    fits = [
        _with_terms(fit, encoder.take(np.arange(stop - len(fit._rows), stop)))
        for fit, stop in zip(given, stops, strict=True)
    ]
    if not all((fit._shrunk or fit._fit).converged for fit in fits):
        raise DegenerateDataError("A fit did not converge, so there is nothing sound to pool.")
    first, m = fits[0], len(fits)
    spare = max(first.nobs - first.n_parameters, 1)
    inference, share = _by_rubins_rules([fit._parameters.inference for fit in fits], spare)
    between = between_covariance(np.array([x._parameters.inference.estimates for x in fits]))
    parameters = replace(
        first._parameters,
        is_flat=np.any([fit._parameters.is_flat for fit in fits], axis=0),
        covariance=np.mean([fit._parameters.covariance for fit in fits], axis=0) + between,
        inference=inference,
        standard=_by_rubins_rules([fit._parameters.standard for fit in fits], spare)[0],
    )
    laws, lines = [fit._law for fit in fits], {}
    plain = np.array([law.values if law.unpenalised is None else law.unpenalised for law in laws])
    spread = (plain - plain.mean(axis=0)).T * np.sqrt((1 + 1 / m) / (m - 1))
    if first.penalty:
        lines["penalty"] = f"{np.median([fit.penalty for fit in fits]):.4g} (median)"
    law = replace(
        first._law,
        values=np.mean([law.values for law in laws], axis=0),
        errors=_PooledErrors([law.errors for law in laws], spread, spare),
        unpenalised=plain.mean(axis=0) if first.penalty else None,
    )
    kept = ("link", "intervals", "reference_levels", "_response", "_description", "_odds_hold")
    return PooledRegression(
        **{name: getattr(first, name) for name in kept},
        **pooled_record(fits, share),
        _lines=lines,
        _parameters=parameters,
        _law=law,
        _encoder=encoder,
        _parts=fits,
    )


POOLERS[RegressionFit] = pool_regressions


def _with_terms(fit: RegressionFit, encoder: Encoder) -> RegressionFit:
    """Refit, if the terms of all imputations differ from a fit's own."""
    pairs = zip(vars(encoder.training).values(), vars(fit._encoder.training).values(), strict=True)
    if all(np.allclose(a, b, rtol=1e-9, atol=0) for a, b in pairs):
        return fit
    kept = {name: getattr(fit, name) for name in ("_rows", "_index", "_analysis")}
    return fit_encoded(fit._settings, encoder, fit._fit.cases, fit._groups, **kept)


def _pooled_test(pairs: Sequence[tuple[LinkFit, LinkFit]], intervals: Intervals) -> Test:
    """Return Li, Raghunathan and Rubin's Wald test, on degrees of freedom for a finite sample."""
    contrasts, first, m = restrictions(*pairs[0])[0], pairs[0][1], len(pairs)
    q, estimates, covariances, degrees = len(contrasts), [], [], []
    # The imputations' bases differ, so the hypothesis goes through the raw parameters.
    raw = np.linalg.solve(first.to_raw[first.is_estimated].T, contrasts.T).T
    for _, fit in pairs:
        if not (q and fit.is_sound and np.array_equal(fit.is_estimated, first.is_estimated)):
            return Test.withheld(q)
        errors = wald_inference(fit, usual_covariance(fit))[1]
        errors = textbook_errors(fit, errors.unknown) if intervals == "standard" else errors
        own = raw @ fit.to_raw[fit.is_estimated]
        if errors.is_unknown(own).any():
            return Test.withheld(q)
        root = own @ errors.root[: own.shape[1]]
        estimates.append(own @ fit.maximum.parameters)
        covariances.append(root @ root.T)
        degrees.append(errors.of(own)[1])
    within, mean = np.mean(covariances, axis=0), np.mean(estimates, axis=0)
    if np.linalg.matrix_rank(within) < q:
        return Test.withheld(q)
    increase = max(
        np.trace(np.linalg.solve(within, between_covariance(np.array(estimates)))) / q, 1e-12
    )
    statistic = mean @ np.linalg.solve(within, mean) / (1 + increase)
    of_design = 1 / max(float(np.mean(1 / np.array(degrees))), 1e-12)
    complete = Test.of_quadratic_form("", q, statistic, of_design)
    spare = max(first.counts.sum() - first.likelihood.size, 1)
    observed = pooled_degrees(1.0, increase, min(complete.denominator_df, spare), np.inf)
    n = q * (m - 1)
    imputed = n * (1 + 1 / q) * (1 + 1 / increase) ** 2 / 2
    if q > 1 and n > 4:
        imputed = 4 + (n - 4) * (1 + (1 - 2 / n) / increase) ** 2
    return Test.of("Wald, pooled", complete.statistic, q, max(1 / (1 / imputed + 1 / observed), 1))


def _by_rubins_rules(parts: Sequence[WaldInference], spare: int) -> tuple[WaldInference, float]:
    """Return the pool, and the largest share of a variance that the missing values make up."""
    values = np.array([part.estimates for part in parts])
    within = np.mean([part.errors**2 for part in parts], axis=0)
    added = np.diag(between_covariance(values))
    complete = 1 / np.mean([1 / np.minimum(part.degrees_of_freedom, spare) for part in parts], 0)
    inference = replace(
        parts[0],
        estimates=values.mean(axis=0),
        shrunk=None if parts[0].shrunk is None else np.mean([x.values for x in parts], axis=0),
        errors=np.sqrt(within + added),
        degrees_of_freedom=pooled_degrees(within, added, complete, len(parts)),
        bias=np.array([part.bias for part in parts]).mean(axis=0),
        source=f"Rubin's rules, from the {parts[0].source}",
        description="Student's t on Barnard and Rubin's df",
    )
    return inference, float(np.nan_to_num(missing_share(within, added)).max())
