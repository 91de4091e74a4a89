"""Slow, obvious versions of the fast algorithms, in exact fractions."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, product
from math import factorial, prod
from statistics import mean, variance

import numpy as np
from hypothesis import strategies as st


def tied_classes(min_classes=2, max_classes=5, min_size=1, max_size=4, top=4):
    scores = st.lists(st.integers(0, top), min_size=min_size, max_size=max_size)
    return st.lists(scores, min_size=min_classes, max_size=max_classes)


def stack(classes):
    return np.repeat(np.arange(len(classes)), list(map(len, classes))), np.concatenate(classes)


def credit(draw):
    """Return the chance that a random breaking of ties leaves the draw in order."""
    if list(draw) != sorted(draw):
        return Fraction(0)
    return Fraction(1, prod(factorial(run) for run in Counter(draw).values()))


def vus(classes):
    return mean(credit(draw) for draw in product(*classes))


def placements(classes):
    return [
        [vus([*classes[:k], [score], *classes[k + 1 :]]) for score in scores]
        for k, scores in enumerate(classes)
    ]


def placement_variance(classes):
    return sum(variance(values) / len(values) for values in placements(classes))


def unbiased_variance(classes):
    draws = [
        (cases, credit([scores[i] for scores, i in zip(classes, cases, strict=True)]))
        for cases in product(*(range(len(scores)) for scores in classes))
    ]
    disjoint = [
        h * g
        for (first, h), (second, g) in combinations(draws, 2)
        if all(i != j for i, j in zip(first, second, strict=True))
    ]
    return vus(classes) ** 2 - mean(disjoint)


def height(classes, alpha, gamma):
    """Evaluate the ledger's formula CRV-P4 term by term."""
    levels = sorted({score for scores in classes for score in scores})
    a, b, c = ([Fraction(scores.count(t), len(scores)) for t in levels] for scores in classes)

    def crossed(rate, before, mass):
        return min(1, max(0, (rate - before) / mass)) if mass else int(rate > before)

    lost = sum(
        b[j] * (crossed(alpha, sum(a[:j]), a[j]) + crossed(gamma, sum(c[j + 1 :]), c[j]))
        for j in range(len(levels))
    )
    return max(0, 1 - lost)
