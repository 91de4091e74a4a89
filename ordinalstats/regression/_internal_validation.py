"""Fitting a model again to each resample of its cases."""

from dataclasses import replace
from typing import Any

import numpy as np

from ordinalstats._inputs import Cases
from ordinalstats._typing import Floats, Mask
from ordinalstats.errors import DegenerateDataError, InputError
from ordinalstats.regression._prediction import Prediction
from ordinalstats.validation._api import Validation, corrected_for_optimism

FEWEST_RESAMPLES = 40  # With so many, a case is in every one less than once in 10^7 times.


def validate_fit(
    model: Any, n_resamples: int, rng: np.random.Generator, confidence_level: float
) -> Validation:
    """Validate one `RegressionFit`."""
    law, encoder, settings = model._law, model._encoder, model._settings
    if law.random:
        raise InputError(
            "A model with random effects cannot be validated internally. To predict for new "
            "groups, fit it with the grouping column as cluster: whole groups are then resampled."
        )

    def predicted(values: Floats) -> Floats:
        return Prediction(replace(law, values=values), encoder.training).probabilities

    def refitted(cases: Cases, rows: Mask) -> Floats:
        predictors = encoder.training.take(np.flatnonzero(rows))
        if settings.penalty:
            fit = settings.penalised_fit(encoder, predictors, cases, model.nobs)[0]
        else:
            fit = settings.plain_fit(predictors, cases)
        return predicted(fit.parameters) * (1 if fit.converged else np.nan)

    if not model.converged or np.isnan(apparent := predicted(law.values)).any():
        raise DegenerateDataError(
            "The fit did not converge, separates the classes or has thresholds that cross. "
            'Simplify the model, or fit it with penalty="cv".'
        )
    options = {"confidence_level": confidence_level, "intervals": model.intervals}
    return corrected_for_optimism(model._fit.cases, apparent, refitted, n_resamples, rng, **options)
