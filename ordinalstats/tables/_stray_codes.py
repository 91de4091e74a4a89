"""Numbers that stand for "missing", such as -999, where nobody has declared them."""

import re
from collections.abc import Mapping
from typing import Literal, TypeAlias

import numpy as np

Part: TypeAlias = Literal["class", "measurement", "design"]

_NINES = {99, 99.9, 99.99, 999, 999.9, 999.99, *(10**k - 1 for k in range(4, 10))}
_LONG = _NINES | {66, 77, 88, 97, 98, 666, 777, 888, 997, 998, 7777, 8888, 9997, 9998}
_CODES = _LONG | {7, 8, 9} | {-code for code in (*_LONG, *range(1, 10))}


def stray_codes(values: np.ndarray, part: Part) -> list[float]:
    """Return the usual codes for missing that stand apart from a column's other values.

    A scale that merely has gaps, such as 0, 1, 2, 5, 10, has none. In the design, whose weights and
    identifiers follow no scale, only negative codes and those of three digits or more count.
    """
    values = values[np.isfinite(values)]
    if not len(values):
        return []
    low, high = _written(values.min()), _written(values.max())
    within = [c for c in (-9999, -999, 999, 9999) if low < c < high and (values == c).sum() > 3]
    if not within and not {low, high} & _CODES:
        return []
    distinct, counts = np.unique(values, return_counts=True)
    n_low = _count_apart(-distinct[::-1], counts[::-1], part, sign=-1)
    n_high = _count_apart(distinct[n_low:], counts[n_low:], part, sign=1)
    found = [*distinct[:n_low], *distinct[len(distinct) - n_high :]]
    for code in within:  # Among real values, a code shows as a spike.
        at = np.searchsorted(distinct, code)
        if counts[at] > 3 * np.sort(counts[max(at - 10, 0) : at + 11])[-2] and len(distinct) > 20:
            found.append(code)
    return sorted(set(map(_written, found)))


def with_labels(codes: list[float], used: set[float], labels: Mapping[float, str]) -> list[float]:
    """Revise the stray codes by a column's value labels, in whatever language they are."""
    named, found = used & labels.keys(), set(codes)
    if len(named) > 2 and len(bare := used - named) == 1:  # The one code beside a labelled scale.
        found |= {x for x in bare & _CODES if not min(labels) < x < max(labels)}
    elif len(used) > max(11, 3 * len(named)):  # A labelled code among measurements.
        found |= {x for x in named & _CODES if not 0 < x < 10}
    # "99 or over" and "7 days" are values, but "8. Non so" merely repeats its code.
    return sorted(x for x in found if not re.search(rf"{x:g}(?! ?[-.:=)])", labels.get(x, "")))


def _written(value: float) -> float:
    """Return 99.9 for its single-precision twin, and 999 for 999.0."""
    short = float(f"{value:.7g}")
    is_twin = abs(value) < 1e4 and value == float(np.float32(short))
    return int(value) if value % 1 == 0 else short if is_twin else float(value)


def _count_apart(rising: np.ndarray, counts: np.ndarray, part: Part, sign: int) -> int:
    """Count the last values that are codes. Those at the low end come with their sign changed."""
    n_codes = 0
    while n_codes < len(rising) - 1 and _written(sign * rising[-1 - n_codes]) in _CODES:
        n_codes += 1
    for n in range(n_codes, 0, -1):
        code, rest, is_repeated = _written(rising[-n]), rising[:-n], counts[-n:].sum() > 1
        if code <= 0 or (part == "design" and sign > 0 and code < 100):
            continue
        # The less usual the code, and the rarer, the farther out it has to lie.
        nearest = (1 / 4, 1 / 2, 2 / 3)[(code in _NINES) + bool(is_repeated or code >= 999)]
        if code in _LONG and rest[-1] < nearest * code:
            return n
        if sign > 0 and part != "design" and _is_past_a_scale(code, rest, counts[:-n], part):
            return n
        if sign < 0 and _is_below_zero(code, counts[-n], -rest[::-1], counts[-n - 1]):
            return n
    return 0


def _is_past_a_scale(code: float, points: np.ndarray, counts: np.ndarray, part: Part) -> bool:
    """Tell a rating that stops short of the code from a count whose tail thins out towards it."""
    skipped, holes = code - points[-1] - 1, points[-1] - points[0] + 1 - len(points)
    if (points % 1).any() or not 2 <= len(points) <= 11 or points[0] > 1:
        return False
    if holes > (code == 9 and points[-1] == 5):
        return False
    absent = skipped * counts[-1]  # The cases that the gap would hold, if the scale went on.
    if part == "class" or points[0] == 1:
        return bool(absent >= (6 if skipped == 1 else 2 if part == "class" else 4))
    is_tail = 3 * counts[-1] < counts.mean()
    return bool(absent >= (100 if is_tail else 20))


def _is_below_zero(size: float, count: int, rising: np.ndarray, n_lowest: int) -> bool:
    """Tell whether a small negative code lies well under values that are never negative."""
    if rising[0] < 0 or len(rising) < 2 or size > 9 or max(rising[-1], size) <= 2:
        return False  # The last is for scales such as -2, -1, 1, 2.
    if (rising % 1).any():
        return count > 1 and len(rising) > 11  # Fewer may be a scale in half points.
    skipped = rising[0] + size - 1
    is_rating = rising[0] == 1 and 3 <= len(rising) == rising[-1] <= 7
    return bool(skipped * max(n_lowest, count * (count > 2)) >= (4 if is_rating else 24))
