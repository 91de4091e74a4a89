"""Pointwise terms of the second paper, for z3."""

from typing import Any

import z3


def within_unit(*values: Any) -> list[Any]:
    """Return the hypotheses that each value is in [0, 1]."""
    return [z3.And(value >= 0, value <= 1) for value in values]


def positive_part(value: Any) -> Any:
    """Return max(value, 0)."""
    return z3.If(value > 0, value, 0)


def least(first: Any, second: Any) -> Any:
    """Return the smaller of two terms."""
    return z3.If(first < second, first, second)


def below(score: Any, other: Any) -> Any:
    """Return 1 if the score is below the other, 1/2 if they tie, and else 0."""
    return z3.If(score < other, z3.RealVal(1), z3.If(score == other, z3.Q(1, 2), z3.RealVal(0)))


def cost_loss(eta: Any, c: Any, is_positive: Any) -> Any:
    """Return the expected cost of a call at one point."""
    return z3.If(is_positive, c * (1 - eta), (1 - c) * eta)


def pair_regret(a: Any, b: Any, score_a: Any, score_b: Any) -> Any:
    """Return the term whose mean over two points, with eta = a and b, is 2 p (1 - p) regret."""
    first, second = a * (1 - b), b * (1 - a)
    return first * below(score_a, score_b) + second * below(score_b, score_a) - least(first, second)
