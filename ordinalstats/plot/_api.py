"""What this subpackage offers the other ones."""

from ordinalstats.plot._layout import make_room, tidy
from ordinalstats.plot._scores import (
    draw_proportions,
    draw_scores,
    has_few_values,
    label_levels,
    quantile_places,
)
from ordinalstats.plot._style import literal
