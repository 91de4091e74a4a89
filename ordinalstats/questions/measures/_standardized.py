"""McClish's scale for a partial AUC, on which chance is 1/2 and a perfect score has 1."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from ordinalstats import _display
from ordinalstats._typing import Floats
from ordinalstats.design._api import Draw, Influence
from ordinalstats.errors import InputError
from ordinalstats.estimates._api import Limits, Linearised, MappedLimits, Recomputation


@dataclass(frozen=True, kw_only=True, eq=False)
class Standardized(Linearised):
    """An area on that scale. Every interval is the area's own, rescaled."""

    area: Linearised

    @classmethod
    def of(cls, area: Linearised) -> Self:
        """Rescale an area."""
        if area.maximum - area.chance < 1e-12 * area.maximum:
            raise InputError(
                "These bands lie under the diagonal, where a useless score is as good as a perfect "
                "one. So there is no standardized form."
            )
        slope = 1 / (area.maximum - area.chance) / 2
        rescale, again = partial(_rescaled, area.chance, area.maximum), area.for_bootstrap()
        return cls(
            name=_display.qualified("Standardized", area.name),
            estimand=f"Standardized {area.estimand}",
            value=rescale(area.value),
            chance=0.5,
            minimum=rescale(0.0),
            design=area.design,
            influence=area.influence,
            unit=area.unit * slope,
            own_limits=None if area.obstacle else MappedLimits(area.default_limits, rescale),
            standard_scale="logit",
            recomputation=Recomputation(
                again.design,
                partial(_resampled, rescale, again),
                again.influences and partial(_resampled_influences, slope, again.influences),
            ),
            obstacle=area.obstacle,
            area=area,
        )

    def finite_sample_limits(self, tail: float) -> Limits:
        """Rescale the area's."""
        area = self.area
        return _rescaled(area.chance, area.maximum, np.array(area.finite_sample_limits(tail)))


def _rescaled(chance: float, maximum: float, area: Any) -> Any:
    return (1 + (area - chance) / (maximum - chance)) / 2


def _resampled(rescale: Any, again: Recomputation, draw: Draw) -> Floats:
    return rescale(again.values(draw))


def _resampled_influences(slope: float, influences: Any, draw: Draw) -> Influence:
    return [slope * x for x in influences(draw)]
