"""What this subpackage offers the other ones."""

from ordinalstats.combining._asking import WHOLE_MEASURES, Question, ask_each
from ordinalstats.combining.comparisons._build import build_comparison, check_options
from ordinalstats.combining.comparisons._compare import (
    compare_fits,
    compare_independent,
    compare_paired,
    notes_by_name,
)
from ordinalstats.combining.comparisons._comparison import Comparison
from ordinalstats.combining.comparisons._difference import DifferenceLimits, LimitCurve
from ordinalstats.combining.comparisons._joint import JointUncertainty
from ordinalstats.combining.comparisons._paired import difference_table
from ordinalstats.combining.comparisons._tests import PairTests, Rule
from ordinalstats.combining.readers._result import ReaderStudy
from ordinalstats.combining.readers._study import combine_readers
from ordinalstats.combining.readers._variance import ContrastVariance
from ordinalstats.combining.subgroups._groups import by_groups
from ordinalstats.combining.subgroups._random_effects import RandomEffects
from ordinalstats.combining.subgroups._result import Subgroups
