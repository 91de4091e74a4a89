"""What this subpackage offers the other ones."""

from ordinalstats.combining.pooling._estimates import Pooling
from ordinalstats.combining.pooling._pool import POOLERS, pool
from ordinalstats.combining.pooling._rubin import (
    between_covariance,
    missing_share,
    pooled_degrees,
    pooled_record,
)
