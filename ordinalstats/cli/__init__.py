"""The ``ordinalstats`` command."""

from ordinalstats.cli._commands import main

__all__ = ["main"]
