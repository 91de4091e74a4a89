"""What this subpackage offers the other ones."""

from typing import TYPE_CHECKING

from ordinalstats._lazy import lazy_attributes
from ordinalstats.report._choices import Choices
from ordinalstats.report._data import StudyData
from ordinalstats.report._files import require_writable, write_files
from ordinalstats.report._folder import write_folder
from ordinalstats.report._formats import as_csv, as_json
from ordinalstats.report._summary import MarkerSummary, document, summarise

if TYPE_CHECKING:
    from ordinalstats.report._build import build, build_readers, build_screen, build_validation
    from ordinalstats.report._drawing import FigureOptions
else:  # The vus command should not wait for matplotlib.
    _HOMES = {
        "ordinalstats.report._build": [
            "build",
            "build_readers",
            "build_screen",
            "build_validation",
        ],
        "ordinalstats.report._drawing": ["FigureOptions"],
    }
    __getattr__ = lazy_attributes(__name__, _HOMES)
