"""Arguments that name columns of ``data``, in any library's table."""

import inspect
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np

from ordinalstats._inputs.column import column_names, require_distinct_names, require_table
from ordinalstats._inputs.options import preview
from ordinalstats._inputs.replicates import ReplicateWeights
from ordinalstats._results import Result
from ordinalstats.errors import InputError

Arguments = ParamSpec("Arguments")
Made = TypeVar("Made")

ONE_COLUMN = ("y_true", "y", "y_score", "score_a", "score_b", "versus", "by", "counts")
DESIGN_COLUMNS = (
    *("sample_weight", "cluster", "strata", "groups", "verification_probability"),
    *("reader", "case", "test"),
)
SEVERAL_COLUMNS = ("scores", "covariates", "X", "probabilities", "rankings")
_PRINTED = {"y_true": "label", "y": "label", "y_score": "marker", "versus": "versus"}


def takes_data(function: Callable[Arguments, Made]) -> Callable[Arguments, Made]:
    """Look up the arguments that name columns of ``data``, and have the result print the names."""
    signature = inspect.signature(function)

    @wraps(function)
    def reading(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Made:
        data: Any = kwargs.get("data")
        if data is None:
            return function(*args, **kwargs)
        call = signature.bind(*args, **kwargs)
        given = dict(call.arguments)
        call.arguments.update(looked_up(**given))
        result = function(*call.args, **call.kwargs)
        if isinstance(result, Result):
            printed = {role: given[a] for a, role in _PRINTED.items() if is_name(given.get(a))}
            # The results inside this one share its record of the cases, and so get the names too.
            object.__setattr__(result, "_given", result._given_cases)
            object.__setattr__(result._given, "names", printed)
            object.__setattr__(result._given, "data", data)
        return result

    return reading


def looked_up(data: Any, **arguments: Any) -> dict[str, Any]:
    """Return the arguments, with the columns of ``data`` in place of their names."""
    if data is None:
        return arguments
    require_table(data, "data")
    for argument, value in arguments.items():
        if isinstance(value, ReplicateWeights):
            weights = column_of(data, value.weights, argument)
            replicates = _columns_of(data, value.replicates, "replicates")
            arguments[argument] = replace(value, weights=weights, replicates=replicates)
        elif argument in ONE_COLUMN + DESIGN_COLUMNS:
            arguments[argument] = column_of(data, value, argument)
        elif argument in SEVERAL_COLUMNS:
            arguments[argument] = _columns_of(data, value, argument)
    return arguments


def is_name(value: Any) -> bool:
    """Tell a column's name from its values."""
    return isinstance(value, str | int | np.integer) and not isinstance(value, bool)


def column_of(data: Any, value: Any, argument: str) -> Any:
    """Return the column that an argument names, or the argument itself if it is no name."""
    return data[_known(data, [value], argument)[0]] if is_name(value) else value


def _columns_of(data: Any, value: Any, argument: str) -> Any:
    if isinstance(value, Mapping):
        return {key: column_of(data, each, argument) for key, each in value.items()}
    if is_name(value) and argument == "probabilities":  # That of the higher of two classes.
        return column_of(data, value, argument)
    names = [value] if is_name(value) else value
    if type(names).__name__ in ("Index", "RangeIndex"):  # As from df.columns[1:].
        names = list(names)
    if not (isinstance(names, list | tuple | range) and names and all(map(is_name, names))):
        return value
    names = _known(data, list(names), argument)
    # In a DataFrame, probabilities named 0, 1, 2 would pass for unnamed ones in class order.
    if isinstance(data, Mapping) or argument == "probabilities":
        return {name: data[name] for name in names}
    if hasattr(data, "iloc"):
        return data[names]
    return data.select(names) if hasattr(type(data), "column_names") else data[:, names]


def _known(data: Any, names: list[Hashable], argument: str) -> list[Hashable]:
    present, wanted = column_names(data), set(names)
    if unknown := wanted.difference(present):
        raise InputError(
            f"{argument} names {preview(name for name in names if name in unknown)}, but data has "
            f"the columns {preview(present)}."
        )
    require_distinct_names([name for name in present if name in wanted], "data")
    require_distinct_names(names, argument)
    return names
