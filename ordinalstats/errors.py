"""The errors and warnings of ordinalstats.

Every refusal is an `InputError`, and so a ``ValueError``.
"""

__all__ = [
    "AccuracyWarning",
    "ClassOrderError",
    "DegenerateDataError",
    "DegenerateDataWarning",
    "ExtrapolationWarning",
    "FitWarning",
    "FontWarning",
    "InputError",
    "MissingValueError",
    "NoOptimalRuleError",
    "OrdinalStatsWarning",
    "ReversedScoreWarning",
    "ThresholdWarning",
]


class InputError(ValueError):
    """An argument cannot be used as given.

    This is the base class of the package's errors, and is itself a ``ValueError``. The message says
    what is wrong, what was seen and, where it can, what to do.

    See Also
    --------
    ordinalstats.errors.OrdinalStatsWarning : The base class of the package's warnings.

    Examples
    --------
    >>> from ordinalstats import errors, vus_score
    >>> try:
    ...     vus_score([1, 2, 3], [1, 2, 3], direction="up")
    ... except errors.InputError as error:
    ...     print(error)
    direction must be one of ['increasing', 'decreasing'], not 'up'.
    """


class ClassOrderError(InputError):
    """The classes or their order are unknown, or disagree with the labels.

    The usual cause is text labels, which are never sorted. Pass ``order``, with the classes from
    lowest to highest, or use an ordered categorical.

    See Also
    --------
    ordinalstats.errors.InputError : Its base class.

    Examples
    --------
    >>> from ordinalstats import errors, vus_score
    >>> try:
    ...     vus_score(["none", "mild", "severe"], [1, 2, 3])
    ... except errors.ClassOrderError:
    ...     print("The order is needed.")
    The order is needed.
    >>> vus_score(["none", "mild", "severe"], [1, 2, 3], order=["none", "mild", "severe"])
    1.0
    """


class MissingValueError(InputError):
    """Values are missing, and dropping them was not asked for.

    Pass ``nan_policy="omit"`` to drop those rows. That can bias a result, unless the values are
    missing completely at random.

    See Also
    --------
    ordinalstats.pool : Combine the analyses of multiply imputed data.
    ordinalstats.verification.fit : Correct for cases whose true class is unknown.

    Examples
    --------
    >>> from ordinalstats import errors, vus_score
    >>> try:
    ...     vus_score([1, 1, 2], [1, float("nan"), 3])
    ... except errors.MissingValueError as error:
    ...     print(error)
    1 of 3 rows have missing values (1 in y_score). Pass nan_policy="omit" to drop them.
    """


class DegenerateDataError(InputError):
    """The data are valid, but too few or too uniform for what was asked.

    For example, a class with one case gives an estimate but no standard error.

    See Also
    --------
    ordinalstats.errors.DegenerateDataWarning : Issued when a result can still be given.

    Examples
    --------
    >>> from ordinalstats import errors, kendall_agreement
    >>> try:
    ...     kendall_agreement([1], [2])
    ... except errors.DegenerateDataError as error:
    ...     print(error)
    Kendall agreement needs two or more cases of positive weight, not 1.
    """


class NoOptimalRuleError(InputError):
    """A model's likelihood ratios are not monotone, so no rule is best for all classes.

    It is raised when such a model is asked for its optimal score, surface or VUS. The surface of
    any given rule can still be found.

    Attributes
    ----------
    witness : ordinalstats.models.Witness or None
        Two points that two of the likelihood ratios put in opposite orders, where they are known.

    See Also
    --------
    ordinalstats.models.check_mlr : Check a matrix of class distributions for monotone ratios.

    Examples
    --------
    >>> from ordinalstats import errors, models
    >>> corners = models.Gaussian([[0, 0], [1, 0], [0, 1]], 1)
    >>> try:
    ...     corners.optimal_vus()
    ... except errors.NoOptimalRuleError as error:
    ...     print(type(error.witness).__name__)
    Witness
    """

    def __init__(self, message: str, witness: object = None) -> None:
        super().__init__(message)
        self.witness = witness


class OrdinalStatsWarning(UserWarning):
    """The base class of the package's warnings.

    Filter it to silence all of them, or to turn them into errors. Results also keep their cautions
    in ``notes``, whatever the filter.

    See Also
    --------
    ordinalstats.errors.InputError : The base class of the package's errors.

    Examples
    --------
    >>> import warnings
    >>> from ordinalstats import errors, vus
    >>> with warnings.catch_warnings(action="ignore", category=errors.OrdinalStatsWarning):
    ...     result = vus([0, 0, 1, 1], [1, 2, 3, 4])
    >>> result.notes.codes
    ('zero_variance',)
    """


class AccuracyWarning(OrdinalStatsWarning):
    """A numerical result has fewer correct digits than usual.

    Exact models issue it when their distributions are too rough, too concentrated or too
    heavy-tailed to integrate to about nine digits. The message gives the estimated error. A result
    that could be off by more than 0.05 is refused instead.

    See Also
    --------
    ordinalstats.models.Approximation : A number that carries its numerical error.

    Examples
    --------
    To refuse such results, turn the warning into an error. This model passes:

    >>> import warnings
    >>> from ordinalstats import errors, models
    >>> with warnings.catch_warnings(action="error", category=errors.AccuracyWarning):
    ...     print(round(models.Gaussian([0, 1, 2], 1).optimal_vus(), 6))
    0.536152
    """


class FitWarning(OrdinalStatsWarning):
    """A fitted model or learner should be checked before it is used.

    The usual causes are separation, collinear or constant columns, a fit that did not converge, and
    a model that fits the data badly. The message names the cause.

    See Also
    --------
    ordinalstats.regression.fit : Fit an ordinal regression.

    Examples
    --------
    Here ``x`` separates the classes, so its coefficient has no finite estimate:

    >>> import warnings
    >>> from ordinalstats import regression
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     model = regression.fit("y ~ x", {"y": [0, 0, 1, 1], "x": [1, 2, 3, 4]})
    >>> caught[0].category.__name__
    'FitWarning'
    """


class DegenerateDataWarning(OrdinalStatsWarning):
    """The data are too few or too uniform for part of a result to be trusted.

    The usual causes are a standard error of 0, as under perfect separation, and a class that rests
    on a few clusters or heavily weighted cases.

    See Also
    --------
    ordinalstats.errors.DegenerateDataError : Raised when no result can be given.

    Examples
    --------
    >>> import warnings
    >>> from ordinalstats import vus
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     result = vus([0, 0, 1, 1], [1, 2, 3, 4])
    >>> caught[0].category.__name__, result.standard_error
    ('DegenerateDataWarning', 0.0)
    """


class ReversedScoreWarning(OrdinalStatsWarning):
    """The score clearly runs against the declared direction.

    The direction is never changed for you, since choosing it from the data inflates the result. If
    the marker was expected beforehand to fall with the classes, pass ``direction="decreasing"``.

    See Also
    --------
    ordinalstats.vus : Estimate the VUS in a declared direction.

    Notes
    -----
    For a VUS, it is issued if the estimate is below the chance level, and the AUC of the lowest and
    highest classes is at most 0.1, or at least 2.576 null standard errors below 1/2.

    Examples
    --------
    >>> import warnings
    >>> from ordinalstats import vus
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     result = vus([1] * 20 + [0] * 20, [*range(20), *range(14, 34)])
    >>> caught[0].category.__name__, round(result.estimate, 3)
    ('ReversedScoreWarning', 0.045)
    """


class ExtrapolationWarning(OrdinalStatsWarning):
    """A result rests on a model at values where the data cannot check it.

    It is issued for values of the covariates at which some class has no cases, and when many cases
    have a marker value beyond that of every verified case.

    See Also
    --------
    ordinalstats.covariates.fit : Model a marker's accuracy as a function of covariates.
    ordinalstats.verification.fit : Correct for cases whose true class is unknown.

    Examples
    --------
    >>> import warnings
    >>> import numpy as np
    >>> from ordinalstats import covariates
    >>> rng, stage = np.random.default_rng(0), np.arange(150) % 3
    >>> model = covariates.fit(stage, rng.normal(stage), {"age": rng.uniform(40, 70, 150)})
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     surface = model.surface_at({"age": 95})
    >>> caught[0].category.__name__
    'ExtrapolationWarning'
    """


class FontWarning(OrdinalStatsWarning):
    """Some name in a figure cannot be drawn properly.

    No font was found for its characters. The message says what to install. The numbers are not
    affected.

    See Also
    --------
    ordinalstats.plot.scores_by_class : A figure that shows the names of the classes.

    Examples
    --------
    To silence it while you draw:

    >>> import warnings
    >>> from ordinalstats import errors, plot
    >>> with warnings.catch_warnings(action="ignore", category=errors.FontWarning):
    ...     ax = plot.scores_by_class([1, 1, 2, 2], [1, 3, 2, 4])
    """


class ThresholdWarning(OrdinalStatsWarning):
    """Cases sit on a given threshold, and their class was not stated or rests on rounding.

    Pass ``on_threshold="lower"`` or ``on_threshold="higher"`` to say which class such a case gets.
    If scores miss a threshold by rounding alone, as 0.1 + 0.2 misses 0.3, round both.

    See Also
    --------
    ordinalstats.accuracy : The accuracy of given thresholds.
    ordinalstats.ROCSurface.operating_point : The true class fractions at given thresholds.

    Examples
    --------
    >>> import warnings
    >>> from ordinalstats import roc_surface
    >>> surface = roc_surface([0, 0, 1, 1], [1, 2, 3, 4])
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     fractions = surface.operating_point([3])
    >>> caught[0].category.__name__, fractions.tolist()
    ('ThresholdWarning', [1.0, 0.5])
    >>> surface.operating_point([3], on_threshold="higher").tolist()
    [1.0, 1.0]
    """
