"""Sample sizes, interval widths and power, before a study is run."""

from ordinalstats.planning._accuracy import from_accuracy
from ordinalstats.planning._bare_vus import from_vus
from ordinalstats.planning._empirical import from_model, from_pilot
from ordinalstats.planning._normal import from_normal
from ordinalstats.planning._plan import Plan, SampleSize
from ordinalstats.planning._readers import from_readers

__all__ = [
    "Plan",
    "SampleSize",
    "from_accuracy",
    "from_model",
    "from_normal",
    "from_pilot",
    "from_readers",
    "from_vus",
]
