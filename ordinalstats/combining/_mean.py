"""The mean of several estimates, once a model of how they vary has given it a standard error."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ordinalstats.design._api import Uncertainty
from ordinalstats.estimates._api import (
    WHOLE,
    DefaultLimits,
    KnownVariance,
    Linearised,
    MappedLimits,
    ProportionLimits,
    StudentLimits,
    critical_value,
    unseen_share,
)


def mean_of(
    fits: Sequence[Linearised],
    *,
    value: float,
    standard_error: float,
    degrees_of_freedom: float,
    n_samples: float,
    **fields: Any,
) -> Linearised:
    """Return the mean, with limits that follow the skew and allow for unseen cases.

    All its cases together are ``n_samples`` times as many as one estimate's.
    """
    first, z = fits[0], critical_value(0.95)
    size = np.mean([fit.uncertainty.effective_sizes.min() for fit in fits])
    margins = np.mean([fit.default_limits.unseen_margins(z) for fit in fits], axis=0)
    loss, gain = margins / unseen_share(size, z)
    uncertainty = Uncertainty(
        standard_error=standard_error,
        degrees_of_freedom=degrees_of_freedom,
        effective_sizes=np.array([n_samples * size]),
    )
    ends: dict[str, Any] = {"minimum": first.minimum, "maximum": first.maximum}
    limits: DefaultLimits
    if np.isinf(span := first.maximum - first.minimum):
        limits = StudentLimits(
            estimate=value, uncertainty=uncertainty, largest_loss=loss, largest_gain=gain, **ends
        )
    else:
        share = ProportionLimits(
            estimate=(value - first.minimum) / span,
            uncertainty=replace(uncertainty, standard_error=standard_error / span),
            is_product=first.is_product,
            largest_loss=np.array([loss / span]),
            largest_gain=np.array([gain / span]),
        )
        limits = MappedLimits(share, partial(_from_share, first.minimum, span))
    return Linearised(
        estimand=first.estimand,
        value=value,
        chance=first.chance,
        design=KnownVariance(standard_error, uncertainty),
        influence=WHOLE,
        is_difference=first.is_difference,
        own_limits=limits,
        **ends,
        **fields,
    )


def _from_share(minimum: float, span: float, share: Any) -> Any:
    return minimum + span * share
