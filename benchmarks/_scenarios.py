"""A sampling design together with the exact law of each class's scores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special, stats

from ordinalstats.models import Univariate

FAMILIES = {
    "normal": lambda shift: stats.norm(shift),
    "skewed": lambda shift: stats.expon(scale=np.exp(shift)),
    "heavy-tailed": lambda shift: stats.cauchy(shift),
    "five levels": lambda shift: stats.binom(4, stats.norm.cdf(shift / 2)),
}


@dataclass
class Scenario:
    family: str
    gap: float  # Between the shifts of neighbouring classes.
    design: object  # From benchmarks._designs.

    @cached_property
    def laws(self):
        positions = np.arange(self.design.n_classes) - (self.design.n_classes - 1) / 2
        return [FAMILIES[self.family](self.gap * position) for position in positions]

    @cached_property
    def truth(self):
        return Univariate(self.laws).surface(np.ravel)

    def draw(self, rng):
        """Return the classes, the scores and the design's arguments."""
        y, (noise,), options = self.design.draw(rng)
        shares, scores = special.ndtr(noise), np.empty(len(y))
        for k, law in enumerate(self.laws):
            scores[y == k] = law.ppf(shares[y == k])
        return y, scores, options

    def columns(self):
        return [self.family, str(self.design), f"{self.truth.vus:.3g}"]


def repeat(run, target=0.93, step=400, most=2000):
    """Gather runs, and go on while a coverage in "held" is within two errors of the target."""
    runs = []
    while len(runs) < most:
        runs += [run(len(runs) + i) for i in range(step)]
        coverage = np.mean([each["held"] for each in runs], axis=0)
        if (np.abs(coverage - target) > 2 * np.sqrt(target * (1 - target) / len(runs))).all():
            break
    return runs
