"""The parts of docstrings that the methods of `CovariateFit` share."""

from ordinalstats._docstrings import shared_docs as common

shared_docs = common.extended(
    covariate_rows="""
        rows : DataFrame, mapping or array_like
            Values of the covariates. In a mapping from names to values, a single value serves every
            row. An array has the columns in the order in which they were fitted; with one
            covariate, its values alone will do. A row with a missing value gets NaN.
        """,
    covariate_row="""
        row : DataFrame, mapping or array_like
            One value of each covariate, by name or in the order in which they were fitted.
        """,
    local_costs="""
        costs : array_like of shape (K, K), optional
            The cost of classifying a case of class i (row) as class j (column). By default every
            error costs 1. Costs need ``prevalences``, as those of the sample do not hold at given
            covariates.
        prevalences : array_like of shape (K,) or mapping, optional
            The prevalence of each class among cases with these covariates. By default the classes
            count equally.
        """,
    rows_error="""
        InputError
            If a covariate is absent or has an unknown level, no row is complete, or another
            argument is invalid.
        """,
    outside_overlap="""
        ExtrapolationWarning
            If a value lies outside ``overlap``, the range in which every class has cases.
        """,
    unused_class="""
        DegenerateDataWarning
            If the best rule assigns no case to some class, making thresholds equal or infinite.
        """,
)
