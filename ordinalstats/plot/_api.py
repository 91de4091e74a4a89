"""What this subpackage offers the other ones."""

from ordinalstats.plot._style import line_styles, literal

__all__ = ["line_styles", "literal"]
