"""Generators of finite models and rules, rich in ties, zeros and near-equality."""

from itertools import accumulate
from operator import mul
from typing import Any

from hypothesis import strategies as st

from proofs_checks._exact import Finite

# Close large values make ratios that nearly tie, and far ones make lopsided laws.
_MASS = st.sampled_from([1, 1, 2, 3, 5, 40, 1000, 1001])


def _rows(size: int, entries: Any = _MASS) -> Any:
    return st.lists(entries, min_size=size, max_size=size)


@st.composite
def any_models(
    draw: Any,
    classes: tuple[int, int] = (2, 4),
    points: tuple[int, int] = (2, 4),
    *,
    zeros: bool = True,
) -> Finite:
    """Draw a model in which every class and every point has some mass."""
    k, m = draw(st.integers(*classes)), draw(st.integers(*points))
    rows = [draw(_rows(m, _MASS | st.just(0) if zeros else _MASS)) for _ in range(k)]
    for i in range(max(k, m)):
        if not any(rows[i % k]) or not any(row[i % m] for row in rows):
            rows[i % k][i % m] = 1
    return Finite.of(rows, draw(_rows(k)))


@st.composite
def mlr_models(
    draw: Any,
    classes: tuple[int, int] = (2, 4),
    points: tuple[int, int] = (2, 4),
    *,
    zeros: bool = True,
) -> Finite:
    """Draw a model with MLR, whose points are in an optimal order."""
    k, m = draw(st.integers(*classes)), draw(st.integers(*points))
    factors = [draw(_rows(m)), *(sorted(draw(_rows(m))) for _ in range(k - 1))]
    rows = list(accumulate(factors, lambda row, factor: list(map(mul, row, factor))))
    if zeros and draw(st.booleans()):
        starts = [0, *sorted(draw(_rows(k - 1, st.integers(0, m - 1))))]
        stops = sorted(draw(_rows(k, st.integers(0, m - 1))))
        stops = [max(a, b - 1, c) for a, b, c in zip(starts, [*starts[1:], m], stops, strict=True)]
        rows = [
            [v * (a <= x <= b) for x, v in enumerate(row)]
            for row, a, b in zip(rows, starts, stops, strict=True)
        ]
    return Finite.of(rows, draw(_rows(k)))


@st.composite
def with_rules(draw: Any, models: st.SearchStrategy[Finite], count: int = 1) -> tuple[Any, ...]:
    """Draw a model, and then ``count`` rules on it as lists of integer scores."""
    model = draw(models)
    size = len(model.points)
    return model, *(draw(_rows(size, st.integers(0, size - 1))) for _ in range(count))
