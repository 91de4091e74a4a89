"""A whole study as one report: HTML, tables and figures."""

from typing import TYPE_CHECKING as _TYPE_CHECKING

from ordinalstats._lazy import lazy_attributes as _lazy_attributes

if _TYPE_CHECKING:
    from ordinalstats.report._report import Report, analyse

__all__ = ["Report", "analyse"]

if not _TYPE_CHECKING:  # The vus command uses this package too, and should not wait for matplotlib.
    __getattr__ = _lazy_attributes(__name__, {"ordinalstats.report._report": __all__})
