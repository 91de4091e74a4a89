"""The parts of docstrings that the regression's methods share."""

from ordinalstats._docstrings import shared_docs as common

shared_docs = common.extended(
    alpha="""
        alpha : float, default 0.05
            One less the confidence level of the intervals, strictly between 0 and 0.5.
        """,
    interval_method="""
        method : {"auto", "wald", "profile"}, default "auto"
            "wald" is the textbook interval, from the standard errors in ``bse``. "auto" is that of
            the fit's ``intervals``, which by default is corrected for few cases, clusters or
            groups. "profile" is the profile-likelihood interval. It is not available with sampling
            weights, clusters or strata, or for fits pooled over imputations.
        """,
    new_data="""
        new_data : DataFrame or mapping, optional
            The rows to predict for; by default a single fit's training rows. They are transformed
            with the training rows' levels, knots and means. A row with a missing value in a column
            that is used keeps its place, and its result is NaN.
        """,
    effects="""
        effects : {"average", "conditional", "zero"}, default "average"
            What to do with random effects, if there are any. "average" integrates over them,
            which is right for a new group and for the population. "conditional" sets those of each
            row's own groups to their conditional modes, and refuses a new group. "zero" is for a
            median group.
        """,
    prediction_errors="""
        InputError
            If ``new_data`` lacks a column, or has a level, or a combination of levels, that the
            model cannot predict for because no training row had it.
        MissingValueError
            If every row has a missing value in a column that is used.
        """,
    portable_error="""
        InputError
            If a term uses a function that is not on the fixed list, or a column of dates.
        """,
    case_columns="""
        counts, sample_weight, cluster, strata : str or array_like, optional
            The rows' frequencies, sampling weights, clusters and strata, or the names of their
            columns. The last three give sandwich standard errors.
        nan_policy : {"raise", "omit"}, default "raise"
            Whether to refuse or to drop rows with a missing value in a column that is used.
        """,
    by="""
        by : str, optional
            Another column of the model, with at most 50 values. Each then gets its own figures,
            averaged over the rows that have it.
        """,
    at="""
        at : mapping, optional
            The values of the columns with which it interacts.
        """,
    nominal_boundary="""
        boundary : label, optional
            The lowest class that counts as higher. It is needed for a nominal term.
        """,
    contrast_errors="""
        InputError
            If the result depends on a column that is not stated or on a combination of levels that
            no case had, if a column that changes is in the scale, or if the fit is penalised.
        """,
    conditional_error="""
        DegenerateDataError
            For "conditional", if a fit with random effects did not converge.
        """,
    crossing_warning="""
        FitWarning
            If nominal effects make the thresholds cross in a row. Its result is NaN.
        """,
    no_test_warning="""
        FitWarning
            If a test cannot be made, because a fit did not converge, its thresholds cross, or the
            data do not determine what is tested. Its statistic and p-value are NaN.
        """,
)
