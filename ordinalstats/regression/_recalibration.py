"""New thresholds, and one slope, for a model's old linear predictor."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.linalg import block_diag

from ordinalstats import _display
from ordinalstats._inputs import as_cases
from ordinalstats._notes import Note, announce
from ordinalstats._typing import NanPolicy
from ordinalstats.design._api import cohort_design
from ordinalstats.errors import DegenerateDataError, InputError
from ordinalstats.fitting._api import ModelColumn, Predictors, Table, fit_link
from ordinalstats.regression._class_law import ClassLaw, FitErrors
from ordinalstats.regression._parameters import Parameters

_GIVEN = Note(
    "recalibrated",
    "The model was recalibrated. Its intervals are for the probability among cases that the old "
    "model scores alike, so a single coefficient has none.",
)


def recalibrated_fields(
    model: Any, data: Any, has_slope: bool, nan_policy: NanPolicy, options: Mapping[str, Any]
) -> dict[str, Any]:
    """Return the fields of a `RegressionModel` like the given one, fitted to other cases."""
    old, law, table = model._parameters, model._law, Table(data, "data")
    if law.has_scale or "nominal" in old.kinds:
        raise InputError(
            "A model with nominal or scale terms has no one linear predictor to recalibrate. Fit "
            "it again to the new cases."
        )
    used = [table.column(name) for name in model._encoder.names]
    response, design = table.column(model._response), table.looked_up(options)
    cases, keep = as_cases(response, used, order=model.order, nan_policy=nan_policy, **design)
    predictors = model._encoded(table, keep)[0]
    slopes = predictors.split(law.values[: law.n_fixed])[1]
    scores, n_cuts = predictors.location @ slopes[:, None], len(model.order) - 1
    own = Predictors.of(
        scores[:, : 1 if has_slope else 0],
        offset=predictors.offset + (not has_slope) * scores[:, 0],
    )
    fit = fit_link(law.link, own, cases)
    if not (fit.converged and fit.is_estimated.all()) or fit.separating.any():
        raise DegenerateDataError(
            "The old model's scores are all equal in these cases, or separate their classes, so "
            "there is no slope. Pass slope=False."
        )
    if has_slope and fit.parameters[-1] <= 0:
        raise DegenerateDataError(
            "In these cases the old model's scores run against the classes, so a slope would "
            "reverse its ranking. Check the coding of the columns, or pass slope=False."
        )
    location = [ModelColumn("slope", (), "slope", ())] * bool(has_slope)
    new, errors = Parameters.of(
        fit, {"location": location, "nominal": [], "scale": []}, model.intervals
    )
    to_values = block_diag(np.eye(n_cuts), slopes[:, None])[:, : len(fit.parameters)]
    values = np.r_[fit.parameters[:n_cuts], slopes * (fit.parameters[-1] if has_slope else 1)]
    is_cut = old.kinds == "threshold"

    def with_coefficients(inference: Any) -> Any:
        taken = inference.take(np.where(is_cut, old.places + bool(has_slope), 0))
        unknown = np.where(is_cut, taken.errors, np.nan)
        return replace(
            taken,
            estimates=values[old.places],
            errors=unknown,
            is_threshold=is_cut,
            bias=taken.bias * is_cut,
        )

    covariance = np.full((len(is_cut),) * 2, np.nan)
    covariance[np.ix_(is_cut, is_cut)] = new.covariance[-n_cuts:, -n_cuts:]
    lines: dict[str, object] = {
        **cohort_design(cases).description,
        "recalibration slope": "held at 1",
    }
    if has_slope:
        b, low, high = map(
            _display.number, [fit.parameters[-1], *np.array(new.inference.limits(0.95))[:, 0]]
        )
        lines["recalibration slope"] = f"{b} (95% CI {low} to {high})"
    announce(notes := [_GIVEN, *new.notes])
    return {
        **cases.record(*notes),
        **{
            name: getattr(model, name)
            for name in ("link", "intervals", "reference_levels", "_response", "_encoder")
        },
        "_description": f"{model._description}; recalibrated",
        "_lines": lines,
        "_parameters": replace(
            old,
            covariance=covariance,
            inference=with_coefficients(new.inference),
            standard=with_coefficients(new.standard),
        ),
        "_law": ClassLaw(
            link=law.link,
            values=values,
            errors=FitErrors(errors, to_values @ fit.to_raw),
            spans=law.spans,
        ),
    }
