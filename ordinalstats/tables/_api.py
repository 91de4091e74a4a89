"""What this subpackage offers the other ones."""

from ordinalstats.tables._read import read_table
from ordinalstats.tables._saved_design import marks_imputations
from ordinalstats.tables._stray_codes import (
    WEIGHT_PARTS,
    Part,
    cases_by_row,
    correction,
    skip_codes,
    stray_codes,
)
from ordinalstats.tables._study import (
    column_name,
    read_classes,
    read_covariate,
    read_design,
    read_groups,
    read_markers,
    read_weights,
    split_column,
    wide_hint,
)
from ordinalstats.tables._table import Table
