"""What this subpackage offers the other ones."""

from ordinalstats.regression._coefficients import Coefficients
from ordinalstats.regression._fit import fit_columns
from ordinalstats.regression._parameters import Parameters
from ordinalstats.regression._pooled import PooledRegression
