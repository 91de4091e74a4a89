"""The replicate weights that a survey publishes in place of its strata and clusters."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any, NoReturn, Self

import numpy as np

from ordinalstats._display import counted
from ordinalstats._docstrings import shared_docs
from ordinalstats._inputs.column import Column, as_column, named_columns, require_aligned
from ordinalstats._inputs.options import as_finite
from ordinalstats._notes import Note
from ordinalstats._typing import Array, Floats, Mask
from ordinalstats.errors import DegenerateDataWarning, InputError

_RANK_TOLERANCE = 1e-5  # That of R's survey package.
_USUAL_SPREADS = (0.6, 1.6)  # Any right scale gives about 1, less the sampling fraction.


@shared_docs
@dataclass(frozen=True, eq=False, repr=False)
class ReplicateWeights:
    r"""A survey's sampling weights with their replicates, to pass as ``sample_weight``.

    The replicates describe the whole design: its strata, its clusters, any calibration and any
    finite population. So ``cluster``, ``strata`` and ``counts`` are refused beside them.

    Parameters
    ----------
    weights : array_like of shape (n,), or str
        The full-sample weights, or the name of their column in the analysis's ``data``. A row of
        weight 0 lies outside the population of interest, and its replicates are not read.
    replicates : array_like of shape (n, R), DataFrame, or list of str
        A column for each of two or more replicates, or the names of those columns in ``data``.
    scale : float or array_like of shape (R,)
        The multiplier of each replicate's squared deviation, from the survey's documentation. It
        is (R - 1) / R for a simple jackknife, 1 / R for balanced half-samples, and
        1 / (R (1 - k)²) for Fay's method with the coefficient k. In the terms of R's survey
        package it is ``scale * rscales``.
    degrees_of_freedom : float, optional
        Those that the survey states. By default they are the rank of the replicates less 1.
    combined : bool, default True
        Whether the replicates are whole weights. If False, they are factors of ``weights``.

    Raises
    ------
    InputError
        If ``scale`` or ``degrees_of_freedom`` is invalid. The analysis checks the columns, and
        refuses replicates that do not scatter about the full weights.

    See Also
    --------
    ordinalstats.vus : Takes them, as do the other analyses that take ``strata``.

    Notes
    -----
    With :math:`\hat\theta_r` the estimate under replicate :math:`r` and :math:`c_r` its scale,
    the variance is taken about the full estimate:

    .. math:: s^2 = \sum_r c_r (\hat\theta_r - \hat\theta)^2.

    A sample's measures of ranking, its shares and its means are recomputed under each replicate.
    For other estimates, :math:`\hat\theta_r - \hat\theta` is the mean of the cases' influences
    under the replicate's weights.

    Functions that give no variance, such as `vus_score`, use the full weights. Learners and
    everything that resamples refuse replicate weights.

    A regression's coefficients take one Newton step from the full fit, with the replicate's own
    information. Negative replicate weights are used as they are, and a row that is dropped for a
    missing value leaves every replicate. A class that a replicate lacks keeps its full distribution
    there, with a warning. A note flags a ``scale`` that is far from fitting the replicates.

    The standard interval has ``degrees_of_freedom``. Calibration and rounding can raise the rank of
    the replicates above what the design has, so state the survey's own figure. The default interval
    has at most as many. Let :math:`f_{ir}` be case :math:`i`'s replicate weight over its full
    weight, :math:`u_i` the vector of :math:`\sqrt{c_r} (f_{ir} - 1)`, and :math:`h_i` the case's
    proportion of its class's weight. The class has

    .. math::

        \frac{\mathrm{tr}\, M \, (\mathrm{tr}\, M - \lVert m \rVert^2)}{\mathrm{tr}\, M^2}, \qquad
        M = \sum_i h_i u_i u_i^\top, \quad m = \sum_i h_i u_i

    degrees of freedom. For equal clusters that is their number less the number of strata, and for
    uneven ones it is fewer. The classes are combined as with clusters, and the allowance for unseen
    cases counts a class as its cases over the design effect. A regression's coefficient has at most
    this many, with each row's share of its variance as :math:`h_i`.

    Replicates do not show which clusters give a variance. So the default intervals of
    `trinormal.fit`, `verification.fit`, `covariates.fit` and the scores of `validate` guard less
    against a dominant or skewed cluster than with ``cluster``. Where you have the clusters and
    strata, and no calibration to allow for, pass those.

    Examples
    --------
    A jackknife that leaves out each of 20 clusters in turn:

    >>> import numpy as np
    >>> import ordinalstats as ost
    >>> rng = np.random.default_rng(0)
    >>> cluster, weights = np.arange(400) // 20, rng.uniform(1, 3, 400)
    >>> replicates = weights[:, None] * (cluster[:, None] != np.arange(20)) * 20 / 19
    >>> y = rng.integers(1, 4, 400)
    >>> survey = ost.ReplicateWeights(weights, replicates, scale=19 / 20)
    >>> result = ost.vus(y, rng.normal(y), sample_weight=survey)
    >>> round(result.estimate, 3), round(result.standard_error, 3)
    (0.566, 0.026)
    """

    weights: Any
    replicates: Any
    _: KW_ONLY
    scale: Any
    degrees_of_freedom: float | None = None
    combined: bool = True

    def __post_init__(self) -> None:
        scales, degrees = as_finite("scale", self.scale), self.degrees_of_freedom
        if scales.ndim > 1 or (scales < 0).any() or not scales.any():
            raise InputError(
                "scale must be a positive number, or one for each replicate with none negative; "
                f"not {self.scale!r:.80}."
            )
        is_number = isinstance(degrees, int | float | np.integer | np.floating)
        if degrees is not None and not (is_number and degrees >= 1):
            raise InputError(f"degrees_of_freedom must be a number of at least 1, not {degrees!r}.")
        if not isinstance(self.combined, bool | np.bool_):
            raise InputError(f"combined must be True or False, not {self.combined!r}.")

    def __repr__(self) -> str:
        return f"ReplicateWeights(..., scale={self.scale!r:.60})"

    def __array__(self, *args: Any, **kwargs: Any) -> NoReturn:
        """Refuse to pass for plain weights, so that nothing can drop the replicates unnoticed."""
        raise InputError(
            "Replicate weights cannot be used where one weight for each case is needed, as in "
            "learners and their cross-validation, whose folds need the clusters themselves. Pass "
            "the full weights alone, and any clusters as groups."
        )


@dataclass(frozen=True, eq=False)
class Replicates:
    """The factor by which each replicate multiplies each row's weight."""

    factors: Floats  # Shape (n, R).
    scales: Floats
    stated_degrees: float | None = None
    note: Note | None = None

    def take(self, rows: Array) -> Self:
        """Keep some of the rows, as a subpopulation of the same survey."""
        return replace(self, factors=self.factors[rows])

    @cached_property
    def degrees_of_freedom(self) -> float:
        """Return those that were stated, or else the rank on these rows less 1."""
        if self.stated_degrees is not None:
            return float(self.stated_degrees)
        squares = np.linalg.eigvalsh(self.factors.T @ self.factors)
        return max(float((squares > _RANK_TOLERANCE**2 * squares.mean()).sum()) - 1, 1.0)


def as_replicates(given: ReplicateWeights, labels: Column, inside: Mask) -> Replicates:
    """Check the replicates of the rows of positive weight, and return those rows' factors."""
    weights, columns = as_column(given.weights, "sample_weight"), _columns(given.replicates)
    if len(columns) < 2:
        raise InputError(f"There must be two or more replicates, not {len(columns)}.")
    require_aligned([labels, weights, *columns])
    scales = as_finite("scale", given.scale)
    if scales.ndim and len(scales) != len(columns):
        raise InputError(
            f"scale has {len(scales)} values, but there are {len(columns)} replicates."
        )
    factors = np.empty((inside.sum(), len(columns)), order="F")
    for r, column in enumerate(columns):
        if n_gaps := column.missing[inside].sum():
            raise InputError(
                f"{column.name} has {counted(n_gaps, 'missing value')} on rows of positive "
                "weight. A case that a replicate leaves out has a 0 there."
            )
        factors[:, r] = as_finite(column.name, column.select(inside).decoded())
    if given.combined:
        factors /= as_finite(weights.name, weights.select(inside).decoded())[:, None]
    _require_scatter_about_one(factors, is_combined=given.combined)
    scales = np.broadcast_to(scales, len(columns))
    return Replicates(factors, scales, given.degrees_of_freedom, _scale_note(factors, scales))


def _columns(replicates: Any) -> list[Column]:
    if isinstance(replicates, Mapping) or hasattr(replicates, "columns"):
        named = named_columns(replicates, "replicates")
    else:
        is_array = hasattr(replicates, "__array__")
        matrix = np.asanyarray(replicates, dtype=None if is_array else object)
        if matrix.ndim != 2:
            raise InputError(
                "replicates must have a row for each case and a column for each replicate, not "
                f"the shape {matrix.shape}. To name columns, pass their table as data=."
            )
        named = dict(enumerate(matrix.T))
    return [as_column(values, f"the replicate {name!r}") for name, values in named.items()]


def _require_scatter_about_one(factors: Floats, *, is_combined: bool) -> None:
    """Refuse replicates of other weights or other rows, whose bias would pass for a variance."""
    means, spreads = factors.mean(axis=1), factors.std(axis=1, ddof=1)
    is_off = np.abs(means - 1) > 0.02 + 3 * spreads / np.sqrt(factors.shape[1])
    if is_off.mean() > 1 / 3:
        centre, other = ("the full weights", "factors") if is_combined else ("1", "whole weights")
        advice = f"pass combined={not is_combined}."
        raise Note(
            "replicates_off_centre",
            f"The replicates do not scatter about {centre}: on {is_off.sum()} of {len(means)} rows "
            "their mean is far off. Check that they belong to these weights, on the same scale and "
            f"in the same order of rows. If they are {other},",
            python=advice,
            analyse=advice,
            command_line=f"{'pass' if is_combined else 'leave out'} --replicate-factors.",
        ).as_exception(InputError)
    if np.abs(factors - 1).max() < 1e-9:
        raise InputError("Every replicate equals the full weights, so they show no variance.")


def _scale_note(factors: Floats, scales: Floats) -> Note | None:
    """Warn if the scale does not fit. The right one gives each case's factor a variance of 1."""
    spreads = (factors - 1) ** 2 @ scales
    spread = float(np.median(spreads[spreads > 1e-3 * spreads.max()]))  # Some units are certain.
    if _USUAL_SPREADS[0] < spread < _USUAL_SPREADS[1]:
        return None
    unless = " That is right only if much of the population was sampled." if spread < 1 else ""
    return Note(
        "replicate_scale",
        f"With this scale, the replicates give variances about {spread:.2g} times those of "
        f"sampling with replacement.{unless} Check the scale in the survey's documentation.",
        DegenerateDataWarning,
    )
