"""Reading tables as people save them, and saying what was decided."""

from ordinalstats.tables._read import read_table
from ordinalstats.tables._table import Table

__all__ = ["Table", "read_table"]
