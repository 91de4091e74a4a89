"""Choosing the design that checked input describes."""

import numpy as np

from ordinalstats._inputs import Cases
from ordinalstats.inference.design._cases import IndependentCases, WeightedCases
from ordinalstats.inference.design._clusters import Clusters
from ordinalstats.inference.design._design import Design


def design_of(cases: Cases) -> Design:
    """Return the design of the cases, with their rows split by class."""
    by_class = cases.rows_by_class
    counts = [np.ones(len(r)) if cases.counts is None else cases.counts[r] for r in by_class]
    design = IndependentCases(counts, by_class)
    if cases.sample_weight is not None:
        design = WeightedCases(counts, by_class, weights=[cases.sample_weight[r] for r in by_class])
    if cases.clusters is None:
        return design
    return Clusters(design, [cases.clusters[rows] for rows in by_class])
