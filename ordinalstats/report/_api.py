"""What this subpackage offers the other ones."""

from typing import TYPE_CHECKING

from ordinalstats._lazy import lazy_attributes
from ordinalstats.report._data import StudyData
from ordinalstats.report._export import as_csv, as_json, require_writable, write_files
from ordinalstats.report._summary import MarkerSummary, document, summarise

if TYPE_CHECKING:
    from ordinalstats.report._report import build
else:  # The vus command should not wait for matplotlib.
    __getattr__ = lazy_attributes(__name__, {"ordinalstats.report._report": ["build"]})

__all__ = [
    "MarkerSummary",
    "StudyData",
    "as_csv",
    "as_json",
    "build",
    "document",
    "require_writable",
    "summarise",
    "write_files",
]
