"""Fitting an ordinal regression from a formula."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np

from ordinalstats._analysis import records_analysis
from ordinalstats._inputs import (
    Cases,
    Column,
    as_cases,
    as_column,
    check_choice,
    check_integer,
    mention,
    preview,
)
from ordinalstats._notes import Note, announce
from ordinalstats._typing import NanPolicy, Order
from ordinalstats.design._api import cohort_design
from ordinalstats.errors import DegenerateDataError, DegenerateDataWarning, FitWarning, InputError
from ordinalstats.estimates._api import Intervals
from ordinalstats.fitting._api import (
    LINKS,
    PARTS,
    POINTS,
    Encoder,
    Formula,
    Groups,
    LinkFit,
    Part,
    RandomTerms,
    Table,
    as_entries,
    as_slopes,
    check_groups,
    diagnose,
    empty_levels_note,
    fit_mixed,
    group_notes,
    parse_formula,
    parse_terms,
)
from ordinalstats.regression._class_law import ClassLaw, FitErrors, RandomPart, spans_of, values_of
from ordinalstats.regression._docstrings import shared_docs
from ordinalstats.regression._parameters import Parameters
from ordinalstats.regression._result import RegressionFit
from ordinalstats.regression._settings import Settings

_FEW_UNITS = 10
_ADVICE = {
    "separation": 'conf_int(method="profile") gives the finite limit of a location effect.',
    "crossing_thresholds": "Merge rare classes or levels, or move a term from nominal to scale.",
    "not_converged": "Simplify the model.",
}


@shared_docs
@records_analysis
def fit(
    formula: str,
    data: Any,
    *,
    order: Order = None,
    link: str = "logit",
    nominal: str | None = None,
    scale: str | None = None,
    random: Sequence[Hashable] | None = None,
    random_slopes: Mapping[Hashable, str] | None = None,
    quadrature_points: int | None = None,
    penalty: float | Literal["cv"] = 0.0,
    counts: Any = None,
    sample_weight: Any = None,
    cluster: Any = None,
    strata: Any = None,
    nan_policy: NanPolicy = "raise",
    context: Mapping[str, Any] | None = None,
    intervals: Intervals = "auto",
) -> RegressionFit:
    r"""Fit a cumulative-link model of an ordered response by maximum likelihood.

    With the default link this is the proportional-odds model. A positive coefficient points to
    higher classes. The model may also have non-proportional odds, scale effects, and either random
    effects or a sampling design.

    A formula is Python code, and runs with your rights. Never build one from text that you did not
    write, such as a file's column names.

    Parameters
    ----------
    formula : str
        In formulaic's language, such as ``"rating ~ C(site, Treatment('b')) * bs(age, df=4)"``.
        ``offset(column)`` adds a term whose coefficient is 1. The thresholds are the intercept.
    data : DataFrame or mapping
        The columns, from pandas, polars or Arrow. Text and categorical columns are factors, whose
        first level is the reference. pandas' categoricals and all ordered ones keep their order,
        and the others are sorted.
    %(order)s
    link : {"logit", "probit", "cloglog", "loglog", "cauchit"}, default "logit"
        The distribution function :math:`F(t)` is logistic, normal, :math:`1 - \exp(-e^t)`,
        :math:`\exp(-e^{-t})` or Cauchy, in that order.
    nominal : str, optional
        Terms that have their own effect at each threshold, whether the formula has them or not.
    scale : str, optional
        Terms that change the standard deviation of the latent variable. Centre numeric ones, as
        all other parameters refer to cases in which these terms are 0.
    random : list, optional
        Columns whose groups each get a normal intercept. A tuple of columns stands for their
        combinations, as for patients who are numbered within sites. It cannot be combined with
        ``sample_weight``, ``cluster`` or ``strata``.
    random_slopes : mapping, optional
        For an entry of ``random``, terms of the formula whose effects differ between its groups, as
        in ``{"patient": "week"}``. The slopes are normal, and correlated with the intercept.
    quadrature_points : int, optional
        The number of points, up to 201, of the adaptive Gauss-Hermite rule for one grouping
        column. By default it grows from 9 until more would not change the fit. 1 is Laplace's
        approximation, which slopes and several grouping columns always use.
    penalty : float or "cv", default 0
        The strength of a ridge penalty, for a model that is to predict. "cv" chooses it by leaving
        out each case or cluster. The intervals and tests stay those of the unpenalised fit. It
        cannot be combined with ``nominal``, ``scale`` or ``random``.
    counts : str or array_like of shape (n,), optional
        Frequencies, or the name of their column. They are whole numbers, and give the same result
        as repeating the rows.
    sample_weight : str or array_like of shape (n,), optional
        Sampling weights on any scale, or the name of their column. They give sandwich standard
        errors.
    cluster : str or array_like of shape (n,), optional
        Labels of groups of dependent rows, or the name of their column. They leave the estimates
        unchanged, and give sandwich standard errors.
    strata : str or array_like of shape (n,), optional
        Labels of a survey's strata, or the name of their column. They give sandwich standard
        errors, with cases or clusters taken as drawn with replacement within each stratum.
    nan_policy : {"raise", "omit"}, default "raise"
        Whether to refuse or to drop rows with a missing value in a column that is used.
    context : mapping, optional
        Your own functions and constants that the formulas name.
    intervals : {"auto", "standard"}, default "auto"
        The method of all the fit's intervals and tests. "auto" is corrected for few cases, clusters
        or groups. "standard" gives the published methods: Wald's z and the likelihood ratio, or
        with sampling weights, clusters or strata the sandwich with the design-based t and F.

    Returns
    -------
    RegressionFit
        The estimates, with methods for intervals, tests and predictions.

    Raises
    ------
    %(sample_errors)s
    InputError
        If a column is missing, a formula cannot be read or applied, part of it would have no
        effect or would be lost to rounding, it makes over 1000 columns, or options conflict.
    DegenerateDataError
        If there is only one cluster, a grouping column has fewer than three groups or one case in
        each, or the scale effects are not identified.

    Warns
    -----
    FitWarning
        For separation, constant or collinear columns, empty levels, crossing thresholds, scale
        terms far from 0, three or four groups, and a fit or a quadrature that did not converge.
    DegenerateDataWarning
        If the clusters or weighted cases are worth fewer than 10 equal units, or a parameter has no
        standard error because it rests on one cluster or its variance overflows.

    See Also
    --------
    ordinalstats.regression.anova : Compare nested fits.
    ordinalstats.rankers.OrdinalLogistic : The model as a scikit-learn estimator.
    ordinalstats.validate : Judge the predictions on new cases.

    Notes
    -----
    Let :math:`x`, :math:`w` and :math:`s` be a row's terms of ``formula``, ``nominal`` and
    ``scale``, :math:`o` its offset and :math:`u` the sum of its random intercepts. For the
    thresholds :math:`k = 1, \dots, K - 1` the model is

    .. math::

        P(Y \le k \mid u) = F\left(
        \frac{\theta_k + w^\top \nu_k - x^\top \beta - o - u}{\exp(s^\top \gamma)} \right).

    The location and scale parts are those of McCullagh (1980). The nominal effects :math:`\nu_k`
    give the partial proportional-odds model of Peterson and Harrell (1990). Here they are added to
    the thresholds, so a positive one points to lower classes.

    With one grouping column, whose intercepts have the standard deviation :math:`\sigma`, the
    log-likelihood is

    .. math::

        \ell = \sum_g \log \int \prod_{i \in g} P(Y_i = y_i \mid u = \sigma z) \, \phi(z) \, dz,

    where :math:`g` runs over the groups and :math:`\phi` is the standard normal density. With
    slopes, :math:`u` is a group's intercept plus its slopes times the row's terms.

    A penalty :math:`\lambda` takes :math:`\frac{\lambda}{2} \sum_t \mathrm{var}(x_t^\top \beta_t)`
    from the log-likelihood. The sum is over the terms, and the variance over the cases. For a
    plain measurement that is the squared coefficient of its standardised values.

    An interaction's penalty depends on how its variables are centred and coded, but no unit,
    reference level or basis of a spline changes that of a main effect. "cv" takes the
    :math:`\lambda` that gives the left-out cases the greatest likelihood, from 0.01 to ten times
    the number of cases. One Newton step stands in for each refit, so there are no folds and no
    seed.

    The default quadrature grows until a finer rule would move no estimate by more than
    :math:`10^{-4}`, on standardised predictors. If the two finest rules disagree by a tenth of a
    standard error, the fit counts as not converged.

    In a formula's expressions, whole numbers never overflow, and ``&``, ``|`` and ``~`` take flags
    or columns of 0 and 1. A summary, such as a median or a spline's knots, is taken over the fitted
    cases. It repeats rows by their ``counts``, and ignores sampling weights. Past two million cases
    the counts are reduced in proportion, and the term is refused if halving them again would move
    it by 1 part in 10,000.

    References
    ----------
    %(mccullagh1980, peterson1990, agresti2010)s

    Examples
    --------
    >>> from ordinalstats.regression import fit
    >>> data = {"pain": [1, 2, 3] * 2, "drug": ["no"] * 3 + ["yes"] * 3}
    >>> model = fit("pain ~ drug", data, counts=[10, 20, 30, 30, 20, 10])
    >>> model.params.round(3).to_dict()
    {'drug[T.yes]': -1.609, '1|2': -1.609, '2|3': 0.0}

    The drug divides the odds of more pain by five.

    >>> model.odds_ratios().round(2)
                 estimate  low  high
    drug[T.yes]       0.2  0.1  0.41
    """
    check_choice("link", link, LINKS)
    check_choice("intervals", intervals, get_args(Intervals))
    entries = as_entries(random)
    design = {"sample_weight": sample_weight, "cluster": cluster, "strata": strata}
    slopes = as_slopes(random_slopes, entries)
    _check_random(len(entries) + len(slopes), quadrature_points, design)
    _check_penalty(penalty, {"nominal": nominal, "scale": scale, "random": entries})
    table, context = Table(data, "data"), context or {}
    response, location = parse_formula(formula, table, context)
    formulas: dict[Part, Formula] = {
        "nominal": parse_terms(nominal, "nominal", table, context),
        "location": location,
        "scale": parse_terms(scale, "scale", table, context),
    }
    if any(response in each.columns for each in formulas.values()):
        raise InputError(f"The response {response!r} cannot be a predictor of itself.")
    settings = Settings(
        formula=formula,
        response=response,
        nominal=nominal,
        scale=scale,
        link=link,
        quadrature_points=quadrature_points,
        penalty=penalty,
        intervals=intervals,
    )
    options = {
        "order": order,
        "nan_policy": nan_policy,
        **table.looked_up({"counts": counts, **design}),
    }
    by_entry = [(entry, slopes.get(entry)) for entry in entries]
    return _read_and_fit(
        table.column(response), formulas, table, options, settings, context, by_entry
    )


def fit_columns(
    y_true: Any, X: Any, intervals: Intervals = "auto", **options: Any
) -> RegressionFit:
    """Fit proportional odds with a term for each column; ``options`` are for `as_cases`.

    No formula is written, since it is code and a file's names must never be.
    """
    return _read_and_fit(
        as_column(y_true, "y_true"),
        {"nominal": Formula(), "location": Formula.of_columns(X), "scale": Formula()},
        Table(X, "X"),
        {"nan_policy": "raise", **options},
        Settings(formula=" + ".join(X), response="y", intervals=intervals),
        context={},
    )


def _read_and_fit(
    response: Column,
    formulas: Mapping[Part, Formula],
    table: Table,
    options: Mapping[str, Any],
    settings: Settings,
    context: Mapping[str, Any],
    random: Sequence[tuple[tuple[Hashable, ...], str | None]] = (),
) -> RegressionFit:
    names = dict.fromkeys(name for each in formulas.values() for name in each.columns)
    columns = [table.column(name) for name in names]
    grouping = {name: table.column(name) for entry, _ in random for name in entry}
    used = [*columns, *(column for column in grouping.values() if column.name not in names)]
    cases, keep = as_cases(response, used, **options)
    encoder = Encoder.learn(formulas, table, columns, keep, cases, context)
    groups = [
        Groups.of(
            entry,
            [grouping[name].select(keep) for name in entry],
            {} if slopes is None else encoder.slope_columns(slopes),
        )
        for entry, slopes in random
    ]
    check_groups(groups, cases)
    if cases.clusters is not None and not cases.clusters.any():
        raise DegenerateDataError(
            "All rows are in one cluster, which shows nothing of how they vary."
        )
    rows = {"_rows": np.flatnonzero(keep), "_index": table.row_labels[keep]}
    return fit_encoded(settings, encoder, cases, groups, **rows)


def fit_encoded(
    settings: Settings, encoder: Encoder, cases: Cases, groups: list[Groups], **fields: Any
) -> RegressionFit:
    """Fit checked rows. ``fields`` say which rows of the data they are."""
    found, shrunk, penalty = settings.plain_fit(encoder.training, cases), None, 0.0
    encoder.require_precision(found.basis, "nominal", "location")
    encoder.require_precision(found.scale_basis, "scale")
    if not found.is_identified:
        raise DegenerateDataError(
            "The model is not identified: its other parameters can undo any change in the scale "
            "effects. That happens when a term is both nominal and scale, or with two classes and "
            "no other predictor. Leave the term out of scale."
        )
    notes = [_far_origin(found, encoder.terms["scale"].names)]
    lines = dict(cohort_design(cases).description)
    if groups:
        random = RandomTerms([each.random_term(found) for each in groups])
        found = fit_mixed(found, random, settings.quadrature_points)
        notes += group_notes(groups, found)
    if settings.penalty:
        shrunk, penalty = settings.penalised_fit(
            encoder, found.predictors, cases, found.counts.sum()
        )
        if (shrunk.is_estimated != found.is_estimated).any():  # Then no coefficient means the same.
            found = replace(found, maximum=found.maximum._replace(converged=False))
        lines["penalty"] = f"{penalty:.4g}" + ", by cross-validation" * (settings.penalty == "cv")
        notes.append(_about_penalty(found))
    parameters, errors = Parameters.of(found, encoder.columns, settings.intervals, shrunk)
    notes = [
        empty_levels_note(encoder.empty_levels),
        *diagnose(shrunk or found, [encoder.terms[part].names for part in PARTS], _ADVICE),
        *notes,
        _few_units(found),
        *parameters.notes,
    ]
    announce(notes)
    law = ClassLaw(
        link=found.link,
        values=values_of(shrunk or found),
        errors=FitErrors.of_fit(found, errors),
        has_scale=found.predictors.has_scale,
        random=[RandomPart(each.name, each.slopes) for each in groups],
        spans=spans_of(shrunk or found),
        unpenalised=values_of(found) if shrunk else None,
    )
    return RegressionFit(
        **{
            name: getattr(settings, name)
            for name in ("formula", "nominal", "scale", "link", "intervals")
        },
        penalty=penalty,
        reference_levels=encoder.reference_levels,
        **cases.record(*notes),
        _response=settings.response,
        _description=_description(settings, groups),
        _lines=lines,
        _loglik=(shrunk or found).loglik,
        _odds_hold=" in a group" * bool(groups) + " at scale 1" * law.has_scale,
        _parameters=parameters,
        _law=law,
        _encoder=encoder,
        _settings=settings,
        _fit=found,
        _shrunk=shrunk,
        _groups=groups,
        **fields,
    )


def _description(settings: Settings, groups: Sequence[Groups]) -> str:
    random = [
        f"{x.name}{f' ({slopes})' if (slopes := ', '.join(x.slopes)) else ''}" for x in groups
    ]
    parts = {"nominal": settings.nominal, "scale": settings.scale, "random": ", ".join(random)}
    return "; ".join([settings.formula, *(f"{name}: {x}" for name, x in parts.items() if x)])


def _check_penalty(penalty: Any, others: Mapping[str, Any]) -> None:
    is_number = isinstance(penalty, Real) and not isinstance(penalty, bool)
    if not (0 <= penalty < np.inf if is_number else isinstance(penalty, str) and penalty == "cv"):
        raise InputError(f'penalty must be "cv" or a finite number of at least 0, not {penalty!r}.')
    if penalty and (given := [name for name, value in others.items() if value]):
        raise InputError(f"A penalty cannot be combined with {preview(given)}.")


def _about_penalty(plain: LinkFit) -> Note:
    finding = (
        "The penalty shrinks the estimates, to predict better. It adds no knowledge of the true "
        "values, so the standard errors, tests and intervals are those of the unpenalised fit, and "
        "each interval is extended to hold the shrunk estimate."
    )
    if not plain.converged or plain.separating.any():
        finding += " That fit does not settle every coefficient, so some or all have none."
    return Note("penalised", finding)


def _check_random(n_columns: int, n_points: Any, design: Mapping[str, Any]) -> None:
    if n_points is not None:
        if check_integer("quadrature_points", n_points, 1) > POINTS[-1]:
            raise InputError(f"quadrature_points must be at most {POINTS[-1]}, not {n_points}.")
        if not n_columns:
            raise InputError("quadrature_points needs a grouping column in random.")
        if n_columns > 1 and n_points > 1:
            raise InputError(
                "Several grouping columns, or slopes, are fitted by Laplace's approximation. Leave "
                "out quadrature_points, or make it 1."
            )
    if n_columns and (given := [name for name, value in design.items() if value is not None]):
        raise InputError(
            f"random cannot be combined with {preview(given)}. For effects averaged over the "
            "groups, pass the grouping column as cluster and leave out random."
        )


def _far_origin(found: LinkFit, names: Sequence[str]) -> Note | None:
    basis = found.scale_basis
    is_far = basis.kept & (np.abs(found.predictors.scale).min(axis=0) > basis.deviations)
    is_far &= np.abs(basis.center) > 3 * basis.deviations
    if not is_far.any():
        return None
    return Note(
        "uncentred_scale",
        f"The scale {mention('term', np.array(names)[is_far], 'lie')} far from 0, and all other "
        "parameters refer to cases at 0. Their estimates, intervals and p-values mean little.",
        FitWarning,
        python="Write center(x) in scale.",
    )


def _few_units(found: LinkFit) -> Note | None:
    if not found.is_sampled:
        return None
    design = cohort_design(found.cases)
    if (worth := design.effective_units[0]) >= _FEW_UNITS:
        return None
    return Note(
        "few_units",
        f"There are few {design.unit_name}s: {design.n_units[0]:.0f}, worth {worth:.1f} of equal "
        "size. The sandwich is too small. The default intervals and p-values are widened for "
        "that, but they too can fall short.",
        DegenerateDataWarning,
    )
