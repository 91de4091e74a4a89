"""Pieces that the checks on ROC surfaces share: z3 terms, cases and the library's heights."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import permutations
from typing import Any

import numpy as np
import z3

from proofs_checks._cases import any_models, mlr_models, with_rules
from proofs_checks._exact import Finite, Row
from proofs_checks._run import Run

THREE = (3, 3)
ANY_SUPPORT = with_rules(any_models(THREE))
COMMON_SUPPORT = with_rules(any_models(THREE, zeros=False))
MLR_COMMON_SUPPORT = with_rules(mlr_models(THREE, zeros=False))

# The library's curves are floats. A large prime keeps these rates off their vertical parts.
INNER_RATES = [Fraction(n, 10007) for n in (11, 2500, 6100, 9990)]

TWO_POINTS = Finite.of([[3, 1], [1, 1], [1, 3]])
SEPARATED = Finite.of([[1, 0, 0], [0, 1, 0], [0, 0, 1]])
ONE_POINT = Finite.of([[1], [1], [1]])


def library_heights(model: Finite, rule: Any, alphas: Row, gammas: Row) -> Any:
    """Return the library's exact heights, with a row for each alpha."""
    return model.library.surface(rule).height(np.array(alphas)[:, None], np.array(gammas))


def positive_part(value: Any) -> Any:
    """Return max(value, 0) for z3."""
    return z3.If(value > 0, value, 0)


def in_unit_interval(*values: Any) -> Any:
    """Say in z3 that the values lie in [0, 1]."""
    return z3.And(*(z3.And(value >= 0, value <= 1) for value in values))


def optimal_on_pair(minor: Any, first: Any, second: Any) -> Any:
    """Say in z3 that two scores are strictly ordered as a non-zero minor asks."""
    return z3.And(z3.Implies(minor > 0, first < second), z3.Implies(minor < 0, first > second))


def pair_credit(first: Any, second: Any, tie: str = "1/2") -> Any:
    """Return in z3 what a pair of scores adds to an AUC."""
    return z3.If(first < second, 1, z3.If(first == second, z3.RealVal(tie), 0))


def cdfs(thresholds: Sequence[Any], *, strict: bool = True) -> tuple[list[Any], list[Any]]:
    """Return three unknown cdfs on [0, 1], and what is known of them at some thresholds."""
    functions = [z3.Function(f"F{k}", z3.RealSort(), z3.RealSort()) for k in (1, 2, 3)]
    facts = [in_unit_interval(*thresholds)]
    for cdf in functions:
        facts += [cdf(0) == 0, cdf(1) == 1]
        for s, t in permutations([z3.RealVal(0), z3.RealVal(1), *thresholds], 2):
            facts.append(z3.Implies(s < t, cdf(s) < cdf(t) if strict else cdf(s) <= cdf(t)))
    return functions, facts


def prove_neyman_pearson(run: Run) -> None:
    """Prove the pointwise steps by which a set that is low in a likelihood ratio is best."""
    ratio, other_ratio, score, other_score, edge = z3.Reals("r r' s s' t")
    best, other_best, rival, cut = z3.Reals("best best' rival cut")
    is_low_set = [
        z3.And(z3.Implies(s < cut, share == 1), z3.Implies(s > cut, share == 0))
        for s, share in [(score, best), (other_score, other_best)]
    ]
    run.prove(
        [
            optimal_on_pair(other_ratio - ratio, score, other_score),
            *is_low_set,
            best > 0,
            other_best < 1,
        ],
        ratio <= other_ratio,
    )
    separates = [z3.Implies(best > 0, ratio <= edge), z3.Implies(best < 1, ratio >= edge)]
    run.prove([in_unit_interval(best, rival), *separates], (rival - best) * (ratio - edge) >= 0)
