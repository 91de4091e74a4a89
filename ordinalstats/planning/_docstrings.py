"""The parts of docstrings that the plans share."""

from ordinalstats._docstrings import shared_docs as common

shared_docs = common.extended(
    sizes="""
        sizes : float or array_like of shape (K,)
            The number of cases in every class, or in each, lowest class first. Each must be at
            least 2, times any design effect.
        """,
    null="""
        null : float or pair of float, optional
            The value under the null hypothesis. By default it is the chance level for a VUS, and 0
            for a difference. Other quantities have no default. For non-inferiority, give the
            margin and a one-sided ``alternative``. For equivalence, give both margins: the test is
            then that of `Estimate.pvalue_within`, and takes no ``alternative``.
        """,
    alpha="""
        alpha : float, default 0.05
            The significance level of the test. For a one-sided test it must be below 0.5.
        """,
    allocation="""
        allocation : {"equal", "optimal"} or array_like of shape (K,), default "equal"
            The relative sizes of the classes. "optimal" gives the least large-sample variance for
            the total number of cases.
        """,
    scrambling="""
        rng : int or numpy.random.Generator, default 0
            The seed that scrambles the 65,536 quasi-random points in each class from which the
            variances are found. The fixed default makes a plan repeatable.
        """,
)
