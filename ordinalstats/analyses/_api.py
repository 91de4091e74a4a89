"""What this subpackage offers the other ones."""

from ordinalstats.analyses._accuracy import accuracy
from ordinalstats.analyses._answers import VUSEstimate, answer
from ordinalstats.analyses._compare import compare, compare_sources
from ordinalstats.analyses._cutpoints import cutpoints
from ordinalstats.analyses._readers import reader_study
from ordinalstats.analyses._subgroups import subgroups
from ordinalstats.analyses._vus import estimate_vus, vus
from ordinalstats.analyses.mlr._mlr_test import MLRTest, mlr_test
from ordinalstats.analyses.regions._bands import CurveBands, bands_of, curve_bands
from ordinalstats.analyses.regions._operating_region import OperatingRegion, operating_region
from ordinalstats.analyses.regions._region import ConfidenceRegion, confidence_region
from ordinalstats.analyses.screening._result import Screen
from ordinalstats.analyses.screening._screen import screen
