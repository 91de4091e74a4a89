"""Tables of the measures of some calls, corrected for optimism if the calls were chosen."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias, get_args

import numpy as np

from ordinalstats._inputs import check_choice, check_proportion
from ordinalstats._typing import Floats
from ordinalstats.errors import DegenerateDataError
from ordinalstats.estimates._api import EstimateTable, Intervals
from ordinalstats.questions.accuracy._calls import Calls
from ordinalstats.questions.accuracy._counted import CountedCalls
from ordinalstats.questions.accuracy._rows import Row, table_of, widest

RowsByTable: TypeAlias = dict[str, dict[Any, Row]]


def tables_of(
    calls: Calls,
    measures: Callable[[Calls], RowsByTable],
    index_names: Mapping[str, Sequence[str]],
    optimism: Sequence[Floats],
    confidence_level: float,
    intervals: Intervals,
) -> dict[str, EstimateTable]:
    """Tabulate measures. Estimates are corrected by the first optimism, and limits hold for all."""
    check_choice("intervals", intervals, get_args(Intervals))
    level, obstacle = check_proportion("confidence_level", confidence_level), calls.source.obstacle
    if obstacle and not isinstance(calls, CountedCalls):  # Counts have exact limits.
        raise obstacle.as_exception(DegenerateDataError)
    versions, tables = [measures(replace(calls, optimism=x)) for x in optimism], {}
    for name, fits in measures(calls).items():
        further = {}
        if versions:
            further = {"apparent": np.array([fit.value for fit in fits.values()])}
            fits = {key: widest([each[name][key] for each in versions]) for key in fits}
        tables[name] = table_of(fits, index_names[name], level, intervals, further=further)
    return tables
