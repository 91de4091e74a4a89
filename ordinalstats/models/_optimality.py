"""Finding two points that a rule puts in the wrong order, when MLR holds.

Each function returns the row that should score lower and the row that should score higher.
"""

import numpy as np

from ordinalstats._typing import Array, Floats
from ordinalstats.models._mlr import NEAR_UNDERFLOW, TOLERANCE


def misordered(scores: Floats, standing: Array) -> tuple[int, int] | None:
    """Compare the scores with the standings in the optimal order."""
    in_order = np.lexsort([-standing, scores])
    shortfall = np.maximum.accumulate(standing[in_order]) - standing[in_order]
    worst = int(shortfall.argmax())
    if shortfall[worst] <= TOLERANCE:
        return None
    return in_order[worst], in_order[standing[in_order[: worst + 1]].argmax()]


def against_a_ratio(scores: Floats, logs: Floats, *, ties_count: bool) -> tuple[int, int] | None:
    """Compare the scores with the log ratios, which still differ where posteriors saturate."""
    in_order = np.argsort(scores)
    scores, logs = scores[in_order], logs[in_order]
    sizes = np.where(np.isfinite(scores), np.abs(scores), 0)
    # Unless ties count, neither does a difference that may be the rule's own rounding.
    if ties_count:
        n_below = np.searchsorted(scores, scores, "right")
    else:
        n_below = np.searchsorted(scores, scores - 1e-12 * (sizes + np.median(sizes)))
    is_sound = (logs > NEAR_UNDERFLOW) | ((logs < -750) & (logs > -np.inf))
    for k in range(logs.shape[1] - 1):
        rows = np.flatnonzero(is_sound[:, k : k + 2].all(axis=1))
        ratios = logs[rows, k + 1] - logs[rows, k]
        slack = TOLERANCE + 1e-12 * np.abs(logs[rows, k : k + 2]).sum(axis=1)
        counts = np.searchsorted(rows, n_below[rows])
        shortfall = np.append(-np.inf, np.maximum.accumulate(ratios - slack))[counts]
        shortfall -= ratios + slack
        if (shortfall > 0).any():
            worst = shortfall.argmax()
            leader = (ratios - slack)[: counts[worst]].argmax()
            return in_order[rows[worst]], in_order[rows[leader]]
    return None
