"""What this subpackage offers the other ones."""

from ordinalstats.tables._read import read_table
from ordinalstats.tables._table import Table

__all__ = ["Table", "read_table"]
