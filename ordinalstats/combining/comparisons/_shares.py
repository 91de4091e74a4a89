"""Two shares of the same cases, such as two sensitivities, judged by where they disagree."""

import numpy as np

from ordinalstats.design._api import Design
from ordinalstats.estimates._api import DiscordantLimits, FractionLimits, Linearised


def discordant_limits(a: Linearised, b: Linearised) -> DiscordantLimits | None:
    """Return the limits of one less the other, or None unless they are such shares."""
    if not (isinstance(a.own_limits, FractionLimits) and isinstance(b.own_limits, FractionLimits)):
        return None
    (design, first), (other, second) = (fit.design.unmerged(fit.influence) for fit in (a, b))
    if not (
        isinstance(design, Design) and isinstance(other, Design) and _count_alike(design, other)
    ):
        return None
    differences, (shares,) = np.rint(first[0] + a.value - second[0] - b.value), design.row_shares
    gained, lost = (float(shares @ (differences == sign)) for sign in (1, -1))
    n_cases = float(design.effective_cases[0])
    if design.is_simple:
        return DiscordantLimits(first_alone=gained, second_alone=lost, n_cases=n_cases)
    found = design.uncertainty([differences - gained + lost])
    missable = min(fit.uncertainty.effective_sizes[0] for fit in (a, b))
    if error := found.standard_error:  # As many independent cases would have this variance.
        variance = (gained + lost - (gained - lost) ** 2) * n_cases / max(n_cases - 1, 1)
        n_cases = min(variance / error / error, n_cases)
    return DiscordantLimits(
        first_alone=gained,
        second_alone=lost,
        n_cases=n_cases if error else missable,
        design_degrees=found.degrees_of_freedom,
        n_missable=missable,
    )


def _count_alike(a: Design, b: Design) -> bool:
    """Tell whether the same cases count, whatever other rows either analysis left out."""
    if not (a.origin and a.rows and b.origin and b.rows and type(a) is type(b)):
        return False
    return np.array_equal(
        a.origin.positions[a.rows[0]], b.origin.positions[b.rows[0]]
    ) and np.allclose(a.row_shares[0], b.row_shares[0], rtol=1e-12, atol=0)
