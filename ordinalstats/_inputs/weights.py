"""Frequencies and sampling weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ordinalstats._display import counted
from ordinalstats._inputs.column import Column, as_column, require_aligned
from ordinalstats._inputs.options import as_floats, preview
from ordinalstats._inputs.replicates import ReplicateWeights
from ordinalstats._notes import Note
from ordinalstats._typing import Floats, Mask
from ordinalstats.errors import InputError


@dataclass(frozen=True, eq=False)
class RowWeights:
    """Both kinds of weight. Of a row where either is 0, no label, score or gap is read."""

    counts: Floats | None
    sample_weight: Floats | None
    is_positive: Mask


def as_row_weights(
    columns: Sequence[Column],
    counts: Any,
    sample_weight: Any,
    names: Mapping[str, str] | None = None,
) -> RowWeights:
    """Check the weights, and that they and these columns have the same rows."""
    if isinstance(sample_weight, ReplicateWeights):  # `as_cases` reads the replicates.
        sample_weight = sample_weight.weights
    given = {
        name: as_column(data, (names or {}).get(name, name))
        for name, data in {"counts": counts, "sample_weight": sample_weight}.items()
        if data is not None
    }
    require_aligned([*columns, *given.values()])
    is_positive, frequencies, weights = np.ones(len(columns[0]), dtype=bool), None, None
    if counts is not None:
        frequencies = as_counts(given["counts"])
        is_positive = frequencies > 0
    if sample_weight is not None and is_positive.any():
        weights = np.zeros(len(is_positive))
        weights[is_positive] = as_sampling_weights(given["sample_weight"].select(is_positive))
        is_positive = weights > 0
    if not is_positive.any():
        where = " or ".join(column.name for column in given.values())
        raise InputError(f"There are no cases: every row has a weight of 0 in {where}.")
    return RowWeights(frequencies, weights, is_positive)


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
            f"{column.name} has {counted(column.missing.sum(), 'missing value')}; weights must be "
            "finite. Fill in their true values. A 0 is right for rows outside the population of "
            "interest."
        )
    weights = as_floats(column.name, column.decoded())
    wrong = np.isinf(weights) | (weights < 0)
    if wrong.any():
        raise InputError(
            f"{column.name} must be finite and not negative, but "
            f"{counted(wrong.sum(), 'value', 'are')} not: {preview(weights[wrong], 3)}."
        )
    return weights
