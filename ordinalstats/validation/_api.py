"""What this subpackage offers the other ones."""

from ordinalstats.validation._comparison import ValidationComparison
from ordinalstats.validation._measured import require_same_cases, round_risk
from ordinalstats.validation._optimism import corrected_for_optimism
from ordinalstats.validation._validate import validate
from ordinalstats.validation._validation import IDEALS, Validation
