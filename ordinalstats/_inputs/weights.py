"""Frequencies and sampling weights."""

import numpy as np

from ordinalstats._inputs.column import Column
from ordinalstats._inputs.options import as_floats, preview
from ordinalstats._notes import Note
from ordinalstats._typing import Floats
from ordinalstats.errors import InputError


def as_counts(column: Column) -> Floats:
    """Return how often each row occurs."""
    counts = _non_negative(column)
    fractional = counts != np.floor(counts)
    if fractional.any():
        raise Note(
            "fractional_counts",
            f"The frequencies in {column.name} must be whole numbers, but there are "
            f"{preview(counts[fractional], 3)}.",
            python="Pass sampling weights as sample_weight.",
            analyse="Pass sampling weights as sample_weight.",
            command_line="Pass sampling weights with --weight.",
        ).as_exception(InputError)
    if counts.max() > 2**53 or counts.sum() > 2**53:
        raise InputError(
            f"The frequencies in {column.name} add up to more than 2**53, the limit on cases."
        )
    return counts


def as_sampling_weights(column: Column) -> Floats:
    """Return weights scaled by a power of two, so that sums of them cannot overflow."""
    weights = _non_negative(column)
    scaled = rescaled(weights)
    if ((weights > 0) & (scaled < 1e-150)).any():  # Their squares would underflow.
        raise InputError(
            f"{column.name} spans more than 150 orders of magnitude, the limit: from "
            f"{weights[weights > 0].min():.3g} to {weights.max():.3g}. Set negligible ones to 0."
        )
    return scaled


def rescaled(values: Floats) -> Floats:
    """Bring the largest magnitude near 1 by a power of two, which rounds nothing."""
    return np.ldexp(values, -np.frexp(np.abs(values).max())[1])


def _non_negative(column: Column) -> Floats:
    if column.missing.any():
        raise InputError(
            f"{column.name} has {column.missing.sum()} missing value(s); weights must be finite. "
            "Fill them in, or give those rows weight 0."
        )
    weights = as_floats(column.name, column.decoded())
    wrong = np.isinf(weights) | (weights < 0)
    if wrong.any():
        raise InputError(
            f"{column.name} must be finite and not negative, but {wrong.sum()} value(s) are not: "
            f"{preview(weights[wrong], 3)}."
        )
    return weights
