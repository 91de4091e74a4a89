"""Exact regrets, and the lemmas that several of the first paper's regret bounds share."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from typing import Any

import z3

from ordinalstats import bounds
from proofs_checks._exact import Finite, Row, pair_loss, scaled, sign
from proofs_checks._run import Run


def vus_regret(model: Finite, rule: Row) -> Fraction:
    """Return the VUS of E[Y | x] less the rule's, which is the regret under MLR."""
    return model.vus(model.eta) - model.vus(rule)


def pair_posterior(model: Finite, k: int) -> list[Fraction]:
    """Return the chance of class k + 1 given k or k + 1, or 0 where neither has mass."""
    return [row[k + 1] / ((row[k] + row[k + 1]) or 1) for row in model.posterior]


def pair_law(model: Finite, k: int) -> tuple[Fraction, ...]:
    """Return the law of X given that the class is k or k + 1."""
    return scaled(
        [mass * (row[k] + row[k + 1]) for mass, row in zip(model.mu, model.posterior, strict=True)]
    )


def pair_share(model: Finite, k: int) -> Fraction:
    """Return the prior of class k + 1 given that the class is k or k + 1."""
    return model.p[k + 1] / (model.p[k] + model.p[k + 1])


def auc_regrets(model: Finite, rule: Row) -> list[Fraction]:
    """Return, for each class and the next, the AUC of their likelihood ratio less the rule's."""
    return [model.auc(pair_posterior(model, k), k) - model.auc(rule, k) for k in model.classes[:-1]]


def prior_products(model: Finite) -> list[Fraction]:
    """Return p_k p_(k+1) for each k."""
    return [model.p[k] * model.p[k + 1] for k in model.classes[:-1]]


def require_audited(run: Run, audit: bounds.Audit, name: str, lhs: Any, rhs: Any) -> None:
    """Require that the library reports an inequality with these sides, and as true."""
    found = audit[name]
    run.close(found.lhs, lhs, name)
    run.close(found.rhs, rhs, name, tolerance=1e-10 * max(1, float(rhs)))
    run.require(found.holds, found)


def pair_credit(direction: int) -> Fraction:
    """Return the AUC's credit to a pair whose score rises (1), ties (0) or falls (-1)."""
    return Fraction(1 + sign(direction), 2)


def pair_patterns() -> list[tuple[int, int, Fraction]]:
    """List the nine ways for two rules to order two points, with the Kendall loss of each."""
    return [
        (first, second, pair_loss([0, first], [0, second], 0, 1))
        for first, second in product((-1, 0, 1), repeat=2)
    ]


def positive_part(value: Any) -> Any:
    """Return max(value, 0) as a z3 term."""
    return z3.If(value > 0, value, 0)


def rising(*terms: Any) -> Sequence[Any]:
    """Return the z3 conditions that the terms do not decrease."""
    return [terms[i] <= terms[i + 1] for i in range(len(terms) - 1)]


def prove_neyman_pearson(run: Run) -> None:
    """Prove that the set where g < t f has the least g-mass among sets of its f-mass.

    The proof is pointwise; ``best`` and ``other`` are the randomised indicators of two sets.
    """
    f, g, t, best, other = z3.Reals("f g t best other")
    run.prove(
        [
            *rising(0, best, 1),
            *rising(0, other, 1),
            z3.Implies(g < t * f, best == 1),
            z3.Implies(g > t * f, best == 0),
        ],
        (other - best) * g >= t * (other - best) * f,
    )
