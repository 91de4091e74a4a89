"""Discrete laws with a formula for their masses, listed as far as the masses matter."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy import special

from ordinalstats._typing import Floats
from ordinalstats.models._numerics.laws import Atomic

MAX_REACH = 2**20
_NEGLIGIBLE = np.log(1e-60)


@dataclass(frozen=True, eq=False)
class Lattice(Atomic):
    """An atomic law that still knows its masses beyond the listed points."""

    log_mass: Callable[[Floats], Floats] = field(kw_only=True)
    ends: tuple[float, float] = field(kw_only=True)

    def log_density(self, x: Floats) -> Floats:
        """Return the log mass."""
        return self.log_mass(x)

    @property
    def support(self) -> tuple[float, float]:
        """Return the ends of the support."""
        return self.ends


def list_points(
    log_mass: Callable[[Floats], Floats], centre: float, ends: tuple[float, float]
) -> tuple[Floats, Floats]:
    """Return the points at whole steps from ``centre`` that matter, and their log masses."""
    reach = 1024
    while True:
        points = centre + np.arange(max(-reach, ends[0] - centre), min(reach, ends[1] - centre) + 1)
        logs = log_mass(points)
        matters = logs > logs.max() + _NEGLIGIBLE
        is_open = (matters[0] and points[0] > ends[0]) or (matters[-1] and points[-1] < ends[1])
        if not is_open or reach >= MAX_REACH:
            keep = matters | ~np.isfinite(logs.max()) if len(points) > 4096 else logs > -np.inf
            return points[keep], logs[keep]
        reach *= 4


def normalised(logs: Floats) -> tuple[Floats, float]:
    """Return masses that sum to 1, and the log of their sum before."""
    log_total = float(special.logsumexp(logs))
    return np.exp(logs - log_total), log_total
