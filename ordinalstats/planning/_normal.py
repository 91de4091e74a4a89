"""Plans for estimates under the normal model."""

from math import factorial
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from ordinalstats._inputs import as_costs, as_finite, as_prevalences, check_choice, preview
from ordinalstats._typing import Direction, Floats
from ordinalstats.errors import DegenerateDataError, InputError
from ordinalstats.planning._forecasts import Forecast, Probit, Wald
from ordinalstats.planning._plan import Plan
from ordinalstats.trinormal._api import (
    Method,
    class_variances,
    minimise_loss,
    volume,
    youden_losses,
)

Quantity = Literal["vus", "youden", "threshold"]


def from_normal(
    means: ArrayLike,
    standard_deviations: ArrayLike,
    *,
    quantity: Quantity = "vus",
    direction: Direction = "increasing",
    method: Method = "auto",
    versus: tuple[ArrayLike, ArrayLike] | None = None,
    correlation: ArrayLike | None = None,
    costs: ArrayLike | None = None,
    prevalences: ArrayLike | None = None,
) -> Plan:
    """Plan a study that `ordinalstats.trinormal` will analyse, without a Box-Cox search.

    Parameters
    ----------
    means : array_like of shape (K,)
        Lowest class first.
    standard_deviations : float or array_like of shape (K,)
        They will be estimated for each class, even if one number is given.
    quantity : {"vus", "youden", "threshold"}
        The VUS, Youden's index, or the best threshold between two classes.
    direction : {"increasing", "decreasing"}
        Of both markers, if there are two.
    method : {"auto", "wald"}
        The interval of one VUS. All other quantities have Wald intervals.
    versus : (means, standard_deviations), optional
        A second marker on the same cases. The plan is then for the first VUS less the second.
    correlation : float or array_like of shape (K,)
        Of the two markers within classes; needed with ``versus``.
    costs, prevalences : array_like, optional
        For a threshold of least expected cost, not Youden's; as in `trinormal.Fit.cutpoints`.

    Returns
    -------
    Plan

    Examples
    --------
    >>> plan = from_normal([0, 2], 1, quantity="threshold")
    >>> round(plan.value, 6), round(plan.standard_error(50), 6)
    (1.0, 0.1)
    """
    check_choice("quantity", quantity, get_args(Quantity))
    check_choice("direction", direction, get_args(Direction))
    check_choice("method", method, get_args(Method))
    has_costs = costs is not None or prevalences is not None
    if has_costs and quantity != "threshold":
        raise InputError('costs and prevalences need quantity="threshold".')
    if (versus is None) != (correlation is None) or (versus is not None and quantity != "vus"):
        raise InputError('versus and correlation go together, and with quantity="vus".')
    sign = 1 if direction == "increasing" else -1
    parameters = _as_parameters(means, standard_deviations, sign)
    n_classes = parameters.shape[1]

    null: float | None = None
    limits: tuple[float, float] = (0, 1)
    if versus is not None:
        name, null, limits = "difference of two paired normal-model VUS", 0.0, (-1, 1)
        forecast = _difference(parameters, versus, correlation, sign)
    elif quantity == "vus":
        name, null = "normal-model VUS", 1 / factorial(n_classes)
        value, gradient = volume(parameters)
        kind = Probit if method == "auto" else Wald
        forecast = kind(value, class_variances(gradient, parameters[1]))
    elif quantity == "youden":
        name, best = (
            "normal-model Youden index",
            minimise_loss(parameters, youden_losses(n_classes)),
        )
        forecast = Wald(1 - best.loss, class_variances(best.loss_gradient, parameters[1]))
    else:
        if n_classes != 2:
            raise InputError(f'quantity="threshold" needs two classes, not {n_classes}.')
        if has_costs and prevalences is None:
            raise InputError("costs need prevalences too, as there is no sample to take them from.")
        name, limits = "normal-model threshold", (-np.inf, np.inf)
        losses = as_costs(costs, (1, 2))
        if has_costs:
            losses *= as_prevalences(prevalences, (1, 2))[:, None]
        best = minimise_loss(parameters, losses)
        variances = class_variances(best.threshold_gradients[0], parameters[1])
        forecast = Wald(sign * float(best.thresholds[0]), variances)
    scale = parameters[1].min() if quantity == "threshold" else min(forecast.value, 1)
    if np.sqrt(forecast.class_variances.max()) <= 1e-10 * max(scale, 0):
        raise DegenerateDataError(
            f"The {name} shows no variance to plan from: the classes lie too far apart, it is "
            "best to call all cases alike, or the two markers are the same."
        )
    return Plan(
        quantity=name,
        method="auto" if isinstance(forecast, Probit) else "wald",
        order=tuple(range(1, n_classes + 1)),
        null=null,
        _forecast=forecast,
        _range=limits,
    )


def _as_parameters(means: ArrayLike, deviations: ArrayLike, sign: int) -> Floats:
    centres = as_finite("means", means)
    if centres.ndim != 1 or len(centres) < 2:
        raise InputError(
            f"means needs a number for each of two or more classes, not {means!r:.80}."
        )
    spreads = _by_class("standard_deviations", deviations, len(centres))
    if (spreads <= 0).any():
        raise InputError(f"standard_deviations must be positive, not {preview(spreads)}.")
    return np.array([sign * centres, spreads])


def _by_class(name: str, values: Any, n_classes: int) -> Floats:
    array = as_finite(name, values)
    if array.shape not in ((), (n_classes,)):
        raise InputError(f"{name} must be one number or {n_classes}, not of shape {array.shape}.")
    return np.broadcast_to(array, n_classes)


def _difference(first: Floats, versus: Any, correlation: Any, sign: int) -> Forecast:
    if not isinstance(versus, tuple | list) or len(versus) != 2:
        raise InputError(f"versus must be (means, standard_deviations), not {versus!r:.80}.")
    second = _as_parameters(versus[0], versus[1], sign)
    if second.shape != first.shape:
        raise InputError(f"versus has {second.shape[1]} classes, but means has {first.shape[1]}.")
    rho = _by_class("correlation", correlation, first.shape[1])
    if (np.abs(rho) > 1).any():
        raise InputError(f"correlation must lie between -1 and 1, not {preview(rho)}.")
    (value, a), (other, b) = volume(first), volume(second)
    a, b, links = a * first[1], b * second[1], np.array([rho, rho**2])
    by_mean, by_deviation = (a - links * b) ** 2 + (1 - links**2) * b**2
    return Wald(value - other, by_mean + by_deviation / 2)
