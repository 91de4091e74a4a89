"""Fitting a marker's dependence on covariates."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ordinalstats._analysis import records_analysis
from ordinalstats._inputs import (
    Sample,
    as_cases,
    as_column,
    check_choice,
    encode_scores,
    looked_up,
    preview,
    takes_data,
)
from ordinalstats._notes import announce, records
from ordinalstats._typing import Direction, NanPolicy, Order
from ordinalstats.covariates._docstrings import shared_docs
from ordinalstats.covariates._result import CovariateFit
from ordinalstats.errors import InputError
from ordinalstats.estimates._api import Intervals
from ordinalstats.fitting._api import Side, Table, TwoSides, covariate_columns
from ordinalstats.sources.corrected._api import CorrectedSource, Correction, read_study
from ordinalstats.sources.covariates._api import MarkerModel, notes_on
from ordinalstats.sources.normal._api import as_measurements, first_transform


@shared_docs
@takes_data
@records_analysis
def fit(
    y_true: ArrayLike,
    y_score: ArrayLike,
    covariates: Any,
    *,
    data: Any = None,
    order: Order = None,
    direction: Direction = "increasing",
    nan_policy: NanPolicy = "raise",
    counts: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    cluster: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    unverified: bool | Mapping[str, Any] = False,
    method: Literal["residual", "normal"] = "residual",
    terms: str | None = None,
    spread: str | None = None,
    box_cox: bool | float = False,
    shift: float = 0.0,
    context: Mapping[str, Any] | None = None,
    intervals: Intervals = "auto",
) -> CovariateFit:
    r"""Model a marker on covariates within each class, for its accuracy at given covariates.

    The result gives the covariate-adjusted VUS, and answers every question of a `VUSEstimate` at
    given values of the covariates.

    Parameters
    ----------
    %(y_true)s
    y_score : array_like of shape (n,)
        The marker of each case, a finite measurement. For a rating, use `subgroups`.
    covariates : DataFrame, mapping of columns or array_like
        The covariates of each case. Text and categorical columns are factors. The columns of an
        array are named x0, x1 and so on.
    %(data, order, direction, nan_policy, counts, sample_weight)s
    cluster : array_like of shape (n,), optional
        Labels of groups of dependent cases, such as patients or centres. They change the
        uncertainty alone: the VUS is that of cases from different clusters.
    %(strata)s
    unverified : bool or mapping, default False
        Whether a missing label marks a case that was not verified. If so, the fit is corrected for
        verification bias as by `verification.fit`, whose models are then linear in every column of
        ``covariates`` and in the marker, after a power that ``box_cox`` gives. A mapping also gives
        that function's ``method``, ``class_terms``, ``verification_terms`` or
        ``verification_probability``. With ``spread``, the default method is "weighting", since
        negative weights can leave a standard deviation without a best fit.
    method : {"residual", "normal"}, default "residual"
        Whether the errors of a class have the empirical distribution of its residuals, or a normal
        distribution.
    terms : str, optional
        The terms of the mean, as the right-hand side of a formula, such as
        ``"bs(age, df=3) + sex"``. By default the mean is linear in every covariate. A formula is
        code: never build one from text that you do not trust.
    spread : str, optional
        The terms of the logarithm of the standard deviation, in the same form. By default each
        class has one standard deviation.
    box_cox : bool or float, default False
        The power of a Box-Cox transformation of the marker, which is then modelled in its place; 0
        is the logarithm. True needs ``method="normal"``, and estimates one power for all classes,
        between -5 and 5. The standard errors allow for that.
    shift : float, default 0.0
        A number added to the scores before that transformation, to make them positive.
    context : mapping, optional
        Functions and constants that the formulas name.
    intervals : {"auto", "standard"}, default "auto"
        "standard" gives the published methods in the fit's tables, tests and plots: logit limits by
        the delta method, and Wald's test of change. See :doc:`/studies/standard-methods`.

    Returns
    -------
    CovariateFit
        The fitted model.

    Raises
    ------
    %(sample_errors)s
    DegenerateDataError
        If a class has too few cases for some term, as when it has fewer than two at a level; if
        its standard deviation cannot be fitted; or if the marker is a rating, or has a tenth of
        its cases at a limit of detection.
    %(input_error)s

    Warns
    -----
    FitWarning
        If the mean or the standard deviation does not fit, a term adds nothing to the others, some
        cases are at a limit of detection, or the residuals are too skewed or heavy-tailed for the
        method.
    DegenerateDataWarning
        If the Box-Cox power is at the end of its range, or the model puts part of a class where no
        transformed score can lie.
    ReversedScoreWarning
        If the marker clearly runs against its declared direction.

    See Also
    --------
    ordinalstats.subgroups : The VUS within groups, without a model.
    ordinalstats.plot.vus_along : Draw the VUS along one covariate.
    ordinalstats.plot.cutpoints_along : Draw the cut-points along one covariate.

    Notes
    -----
    In class :math:`k`, the marker of a case with covariates :math:`z` is, after any transformation,

    .. math::

        X_k(z) = u(z)^\top \beta_k + \exp\big(v(z)^\top \gamma_k\big) \, \varepsilon_k.

    Here :math:`u` and :math:`v` hold an intercept and the columns of ``terms`` and of ``spread``.
    The distribution of the error :math:`\varepsilon_k` may differ between classes, but not with
    :math:`z`. The coefficients maximise the normal likelihood, which without ``spread`` is least
    squares. For independent :math:`X_1(z), \dots, X_K(z)`, with ties broken at random,

    .. math::

        \mathrm{VUS}(z) = P\big(X_1(z) < \dots < X_K(z)\big), \qquad
        \mathrm{VUS}_{\mathrm{adj}} = \frac{1}{n} \sum_{i=1}^n \mathrm{VUS}(z_i).

    The mean is over the cases of all classes, and is weighted if there are weights. For two
    classes, Janes and Pepe average over the diseased cases instead. The mean is exact for up to
    1000 distinct rows of covariates and 2000 cases a class. Beyond those, rows and residuals that
    are nearly alike are grouped. Standard errors are by the delta method.

    With ``unverified``, case :math:`i` takes part in the regression and the residuals of every
    class :math:`k`, with its weight :math:`W_{ik}` from `verification.fit`. So the mean's
    coefficients solve :math:`\sum_i W_{ik} \, u(z_i) \{x_i - u(z_i)^\top \beta_k\} = 0` if there is
    no ``spread``. The standard errors stack these equations on those of the class and verification
    models.

    The default interval has the corrections for small samples of `verification.fit`. A marker is
    refused if it has fewer than 10 distinct values, a quarter of its cases on one value, or a tenth
    on its lowest or highest. From 3% there, it gives a warning.

    References
    ----------
    %(janes2009, box1964)s

    Examples
    --------
    Age only adds noise to this simulated marker, so adjusting for it raises the VUS.

    >>> import numpy as np
    >>> from ordinalstats.covariates import fit
    >>> rng, y = np.random.default_rng(0), np.repeat([0, 1, 2], 100)
    >>> age = rng.uniform(20, 80, 300)
    >>> result = fit(y, rng.normal(y + age / 10), {"age": age})
    >>> round(result.unadjusted.estimate, 2), round(result.adjusted.estimate, 2)
    (0.32, 0.55)
    """
    check_choice("method", method, ("residual", "normal"))
    check_choice("intervals", intervals, get_args(Intervals))
    is_estimated = isinstance(box_cox, bool | np.bool_) and bool(box_cox)
    if is_estimated and method != "normal":
        raise InputError(
            'box_cox=True seeks normal residuals, so it needs method="normal". A power that is '
            "given, such as box_cox=0 for the logarithm, suits either method."
        )
    if np.ndim(box_cox):
        raise InputError("box_cox must be True, False or one power.")
    if not (given := covariate_columns(covariates)):
        raise InputError("covariates has no columns. Without any, use ordinalstats.vus.")
    sides = TwoSides.read(
        Side("terms", terms, list(given)), Side("spread", spread, []), given, context
    )
    table, scores = Table(given, "covariates"), as_column(y_score, "y_score")
    columns = [table.column(name) for name in sides.names]
    options: dict[str, Any] = {"order": order, "nan_policy": nan_policy, "counts": counts}
    options |= {"sample_weight": sample_weight, "cluster": cluster, "strata": strata}
    corrected: CorrectedSource | None = None
    if isinstance(unverified, CorrectedSource):  # A report corrects all its markers together.
        corrected = unverified
    elif (choices := _correction_options(unverified, spread)) is None:
        cases, keep = as_cases(as_column(y_true, "y_true"), [scores, *columns], **options)
    else:
        markers: dict[Hashable, Any] = {"score": (scores, direction)}
        options |= {"covariates": given, "context": context, "needed": columns}
        if not isinstance(box_cox, bool | np.bool_):
            options["transformed"] = partial(_transformed, box_cox, shift)
        study = read_study(y_true, markers, **looked_up(data, **choices), **options)
        corrected = CorrectedSource.of(Correction.of(study), "score")
    if corrected:
        cases, keep = corrected.sample.cases, np.zeros(len(scores), dtype=bool)
        keep[cases.positions] = True
    sample = Sample(cases, *encode_scores(scores.select(keep), direction))
    encoder, left_out = sides.learn(table, columns, keep, cases)
    measured = as_measurements(sample, "y_score", "subgroups")
    fitted = MarkerModel.of(
        measured,
        encoder,
        list(given),
        corrected.correction if corrected else None,
        transform=first_transform(measured, "y_score", box_cox, shift),
        is_power_estimated=is_estimated,
        is_normal=method == "normal",
    )
    notes, checks = notes_on(fitted)
    notes = list(records([*left_out, *notes]))
    announce(notes)
    return CovariateFit(
        method=method,
        power=fitted.model.transform.power,
        overlap=fitted.terms.overlap,
        model_checks=pd.DataFrame(checks, dtype=float),
        direction=direction,
        intervals=intervals,
        **cases.record(*notes),
        _fitted=fitted,
        _corrected=corrected,
        _own_notes=notes,
    )


def _transformed(power: float, shift: float, sample: Sample) -> Sample:
    """Put a marker on the scale of its model, where the classes' log-odds are nearest to linear."""
    measured = as_measurements(sample, "y_score", "subgroups")
    transform = first_transform(measured, "y_score", power, shift)
    return replace(measured, keys=transform.to_normal(measured.keys))


def _correction_options(unverified: Any, spread: str | None) -> dict[str, Any] | None:
    if isinstance(unverified, bool | np.bool_):
        return _correction_options({}, spread) if unverified else None
    known = ("method", "class_terms", "verification_terms", "verification_probability")
    if not (isinstance(unverified, Mapping) and set(unverified) <= set(known)):
        raise InputError(
            f"unverified must be True, False or a mapping with some of {preview(known)}; not "
            f"{unverified!r:.80}. The cases that were not verified are those with no label."
        )
    if spread is None:
        return dict(unverified)
    if unverified.get("method") == "doubly-robust":
        raise InputError(
            "With the negative weights of the doubly robust method, the likelihood of spread= need "
            'have no maximum. Leave the method out, to use "weighting".'
        )
    return {"method": "weighting", **unverified}
