"""Testing a fit against a larger one that contains it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import special
from scipy.linalg import block_diag

from ordinalstats._inputs import preview
from ordinalstats._notes import Note
from ordinalstats._typing import Floats
from ordinalstats.errors import FitWarning, InputError
from ordinalstats.estimates._api import Intervals
from ordinalstats.fitting.engine._fit import LinkFit
from ordinalstats.fitting.hypotheses._score_test import (
    adds_location_alone,
    design_statistic,
    sparse_statistic,
)
from ordinalstats.fitting.mixed._fit import MixedFit
from ordinalstats.fitting.uncertainty._errors import Errors, textbook_errors, usual_covariance
from ordinalstats.fitting.uncertainty._wald import wald_inference

NO_FIT = "a fit did not converge, or its thresholds cross, or the data do not settle what is tested"
DOUBTFUL_PVALUE = 0.1  # A larger one leads to no wrong rejection, and is left as it is.


class Test(NamedTuple):
    """A test whose p-value is the tail of ``statistic / df`` under F; or NaN."""

    statistic: float
    df: int
    pvalue: float
    denominator_df: float  # Infinite for chi-squared.
    test: str
    standard_pvalue: float

    @classmethod
    def of(cls, name: str, statistic: float, df: int, denominator_df: float = np.inf) -> Self:
        """Return a test that is its own standard."""
        pvalue = special.chdtrc(df, statistic)
        if denominator_df < 1e9:
            pvalue = special.fdtrc(df, denominator_df, statistic / df)
        return cls(statistic, df, float(pvalue), denominator_df, name, float(pvalue))

    @classmethod
    def of_quadratic_form(cls, name: str, df: int, statistic: float, degrees: float) -> Self:
        """Refer one whose covariance has so many degrees of freedom to Hotelling's F."""
        if np.isnan(statistic):
            return cls.withheld(df)
        residual = max(degrees - df + 1, 1)
        shrinkage = min(residual / degrees, 1) if degrees < np.inf else 1
        return cls.of(name, statistic * shrinkage, df, residual)

    @classmethod
    def withheld(cls, df: Any) -> Self:
        """Return a test that cannot be made."""
        return cls(np.nan, df, np.nan, np.nan, "", np.nan)

    def replaced_by(self, other: "Test") -> "Test":
        """Return another test, with this one as its standard."""
        return other._replace(standard_pvalue=self.pvalue)

    def checked_by_score(self, statistic: float, denominator_df: float = np.inf) -> "Test":
        """Return the score test instead, if its p-value is the larger."""
        score = Test.of("score", statistic, self.df, denominator_df)
        return self.replaced_by(score) if score.pvalue > self.pvalue else self


def nested_test(small: LinkFit, large: LinkFit, intervals: Intervals) -> Test:
    """Test by the likelihood ratio, or by Wald's method if the likelihood is a working one."""
    df = large.likelihood.size - small.likelihood.size
    n_variances = _n_variances(large) - _n_variances(small)
    if large.is_sampled and not (small.predictors.offset.any() or large.predictors.offset.any()):
        small, large = _with_centred_scale(small), _with_centred_scale(large)
    if not (small.is_sound and large.is_sound and df + n_variances):
        return Test.withheld(df + n_variances)
    if large.is_sampled:
        return _design_test(small, large, intervals)
    statistic = max(2 * (large.loglik - small.loglik), 0.0)
    if n_variances:
        # Under the null a variance is estimated as 0 half the time. With several, this is a bound.
        most = df + n_variances
        fewer = special.chdtrc(most - 1, statistic) if most > 1 else 0.0
        pvalue = float(special.chdtrc(most, statistic) + fewer) / 2 if statistic > 1e-6 else 1.0
        return Test(statistic, most, pvalue, np.nan, "likelihood ratio, mixture", pvalue)
    return ratio_test(statistic, small, large, intervals)


def ratio_test(statistic: float, small: LinkFit, large: LinkFit, intervals: Intervals) -> Test:
    """Refer twice the logarithm of a likelihood ratio to its law, allowing for thin data."""
    test = Test.of("likelihood ratio", statistic, large.likelihood.size - small.likelihood.size)
    if intervals == "standard":
        return test
    if isinstance(large, MixedFit):
        return _with_few_groups(test, small, large)
    is_doubtful = test.pvalue < DOUBTFUL_PVALUE and small.is_sound
    return test.checked_by_score(*sparse_statistic(small, large)) if is_doubtful else test


def restrictions(small: LinkFit, large: LinkFit) -> tuple[Floats, Floats]:
    """Return contrasts of the larger fit's parameters, and their values in the smaller model."""
    inner, outer, shares = (
        small.likelihood.predictors,
        large.likelihood.predictors,
        large.likelihood.weights,
    )
    one = np.ones((len(inner), 1))
    cut_columns = np.hstack([one, outer.nominal])
    in_cut = _coefficients(cut_columns, np.hstack([one, inner.nominal]), shares)
    # The last column of each of these is what the two offsets differ by.
    location = np.column_stack([inner.location, inner.offset - outer.offset])
    location = _coefficients(np.hstack([cut_columns, outer.location]), location, shares)
    scale = np.column_stack([inner.scale, inner.scale_offset - outer.scale_offset])
    scale = _coefficients(outer.scale, scale, shares)
    through_cuts, slopes = np.split(location, [len(in_cut)])
    location = np.vstack([np.tile(-through_cuts, (large.likelihood.n_cuts, 1)), slopes])
    cuts = block_diag(*[in_cut] * large.likelihood.n_cuts)
    cuts = np.pad(cuts, [(0, len(slopes)), (0, 0)])
    spanned = block_diag(np.hstack([cuts, location[:, :-1]]), scale[:, :-1])
    contrasts = np.linalg.qr(spanned, mode="complete")[0][:, spanned.shape[1] :].T
    return contrasts, contrasts @ np.r_[location[:, -1], scale[:, -1]]


def no_test_note(
    names: Sequence[str], statistics: Floats, cause: str, advice: str = ""
) -> Note | None:
    """Name the tests that have no statistic."""
    failed = [name for name, value in zip(names, statistics, strict=True) if np.isnan(value)]
    finding = f"There is no test for {preview(failed)}: {cause}."
    return Note("no_test", finding, FitWarning, python=advice) if failed else None


def _with_centred_scale(fit: LinkFit) -> LinkFit:
    """Refit the same model, as Wald's test fails for effects that are carried to a far origin."""
    scale = fit.predictors.scale
    if not scale.size:
        return fit
    return fit.refit(replace(fit.predictors, scale=scale - fit.scale_basis.center))


def _n_variances(fit: LinkFit) -> int:
    return fit.random.n_entries if isinstance(fit, MixedFit) else 0


def _with_few_groups(test: Test, small: LinkFit, large: MixedFit) -> Test:
    """Scale the ratio as the profile intervals do, since it rests on too small a variance."""
    errors = wald_inference(large, usual_covariance(large))[1]
    contrasts = restrictions(small, large)[0]
    axes = _axes(contrasts, errors)
    if axes is None or not large.entries.any():
        return test
    contrasts = axes @ contrasts
    usual = textbook_errors(large, errors.unknown).of(contrasts)[0]
    scaled, degrees = test.statistic * float(np.mean(usual**2)), _degrees(contrasts, errors)
    return test.replaced_by(Test.of("likelihood ratio, scaled", scaled, test.df, degrees))


def _design_test(small: LinkFit, large: LinkFit, intervals: Intervals) -> Test:
    contrasts, values = restrictions(small, large)
    distances, df = contrasts @ large.maximum.parameters - values, len(values)

    def wald(name: str, errors: Errors) -> Test:
        if (axes := _axes(contrasts, errors)) is None:
            return Test.withheld(df)
        statistic = float(np.sum((axes @ distances) ** 2))
        return Test.of_quadratic_form(name, df, statistic, _degrees(axes @ contrasts, errors))

    errors = wald_inference(large, usual_covariance(large))[1]
    standard = wald("Wald, sandwich", textbook_errors(large, errors.unknown))
    if intervals == "standard":
        return standard
    # One coefficient's test must agree with its interval. Within strata, a score's variance can
    # rest on two units without a sign of it, where the jackknife's degrees of freedom fall.
    is_stratified = large.cases.strata or large.cases.replicates  # Replicates may hide strata.
    if df > 1 and not is_stratified and adds_location_alone(small, large):
        return standard.replaced_by(
            Test.of_quadratic_form("score, design-based", df, *design_statistic(small, large))
        )
    return standard.replaced_by(wald("Wald, jackknife", errors))


def _axes(contrasts: Floats, errors: Errors) -> Floats | None:
    """Return uncorrelated combinations of the contrasts, of variance 1; None if some have none."""
    axes, spreads, _ = np.linalg.svd(contrasts @ errors.root[: contrasts.shape[1]])
    if errors.is_unknown(contrasts).any() or not spreads[-1] > 1e-6 * spreads[0]:
        return None
    return np.asarray((axes / spreads).T)


def _degrees(contrasts: Floats, errors: Errors) -> float:
    inverse = np.mean(1 / errors.of(contrasts)[1])
    return float(1 / inverse) if inverse else np.inf


def _coefficients(columns: Floats, targets: Floats, shares: Floats) -> Floats:
    """Write each target as a combination of the columns, or refuse."""
    roots = np.sqrt(shares)[:, None]
    coefficients = np.linalg.lstsq(roots * columns, roots * targets)[0]
    missed, whole = (shares @ x**2 for x in (targets - columns @ coefficients, targets))
    if (missed > 1e-10 * np.maximum(whole, 1)).any():
        raise InputError(
            "The smaller model is not a special case of the larger, or their data differ. Compare "
            "models that are not nested by their aic or bic."
        )
    return coefficients.astype(float)
