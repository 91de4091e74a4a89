"""Sources of randomness. Global random state is never touched."""

from typing import Any

import numpy as np

from ordinalstats.errors import InputError


def as_generator(rng: Any) -> np.random.Generator:
    """Return the generator for a function's ``rng``."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InputError(
            "rng must be a whole number of at least 0, a numpy.random.Generator or None, "
            f"not {rng!r:.60}."
        ) from None


def as_random_state(random_state: Any) -> np.random.RandomState:
    """Return the source for an estimator's ``random_state``, of the kind scikit-learn takes."""
    if isinstance(random_state, np.random.RandomState):
        return random_state
    is_generator = isinstance(random_state, np.random.Generator)
    try:
        return np.random.RandomState(random_state.bit_generator if is_generator else random_state)
    except (TypeError, ValueError):
        raise InputError(
            "random_state must be a whole number from 0 to 2**32 - 1, a RandomState, a Generator "
            f"or None, not {random_state!r:.60}."
        ) from None
