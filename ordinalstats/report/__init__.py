"""A whole study as one report: HTML, tables and figures."""

from typing import TYPE_CHECKING as _TYPE_CHECKING

if _TYPE_CHECKING:
    from ordinalstats.report._report import Report, analyse

__all__ = ["Report", "analyse"]

if not _TYPE_CHECKING:  # The vus command uses this package too, and should not wait for matplotlib.

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from ordinalstats.report import _report

        return getattr(_report, name)
