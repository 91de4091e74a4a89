"""The options that describe a survey's replicate weights."""

import re
from fnmatch import fnmatchcase
from fractions import Fraction
from typing import Any

import pandas as pd

from ordinalstats._inputs import ReplicateWeights, preview
from ordinalstats.errors import InputError
from ordinalstats.tables._api import Table, column_name

_DETAILS = ("replicate_scale", "replicate_df", "replicate_factors")


def replicate_columns(table: Table, given: dict[str, Any]) -> list[str]:
    """Return the columns that the pattern matches, in the file's order, but for the full weight."""
    if (pattern := given["replicates"]) is None:
        if asked := [
            name for name in _DETAILS if given[name] is not None and given[name] is not False
        ]:
            raise InputError(f"--{asked[0].replace('_', '-')} needs --replicates.")
        return []
    if not (given["weight"] and given["replicate_scale"]):
        raise InputError(
            "--replicates needs --weight, and the --replicate-scale that the survey's "
            "documentation gives. For a simple jackknife of 15 replicates it is 14/15."
        )
    weight = column_name(table, given["weight"])
    names = [x for x in table.columns if fnmatchcase(x.casefold(), pattern.casefold())]
    names = [name for name in names if name != weight]
    if len(names) < 2:
        raise InputError(
            f"--replicates {pattern!r} must match two or more of the columns "
            f"{preview(table.columns, 30)}. In a pattern, * stands for any text."
        )
    stems = {re.sub(r"\d+", "", name.casefold()): name for name in names}
    if len(stems) > 1:  # One stray column would pass for a replicate, and inflate the variance.
        raise InputError(
            f"--replicates {pattern!r} matches {preview(stems.values(), 4)}, whose names differ "
            "in more than a number. Narrow the pattern, as in 'rep[0-9]*', or rename the columns."
        )
    return names


def replicate_weights(
    weights: pd.Series, replicates: dict[str, pd.Series], given: dict[str, Any]
) -> ReplicateWeights:
    """Put the columns and the options together."""
    text = given["replicate_scale"]
    try:
        scales = [float(Fraction(part)) for part in text.split(",")]
    except (ValueError, ArithmeticError):
        raise InputError(
            f"--replicate-scale needs a number such as 0.05 or 14/15; got {text!r}."
        ) from None
    return ReplicateWeights(
        weights,
        replicates,
        scale=scales if scales[1:] else scales[0],
        degrees_of_freedom=given["replicate_df"],
        combined=not given["replicate_factors"],
    )
