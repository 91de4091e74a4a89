"""The parts of docstrings that many functions share, each written once."""

import re
from inspect import cleandoc
from textwrap import indent
from typing import Self, TypeVar

from ordinalstats._literature import LITERATURE

_Documented = TypeVar("_Documented")
_PLACEHOLDER = re.compile(r"^( *)%\(([\w, ]+)\)s$", re.MULTILINE)


class SharedDocs:
    """A decorator that replaces each line like ``%(order, direction)s`` by the parts it names."""

    def __init__(self, **parts: str) -> None:
        self._parts = parts

    def extended(self, **parts: str) -> Self:
        """Return one that knows a subpackage's own parts too."""
        return type(self)(**self._parts | parts)

    def __call__(self, documented: _Documented) -> _Documented:
        if documented.__doc__:  # python -OO has none.
            documented.__doc__ = _PLACEHOLDER.sub(self._expand, documented.__doc__)
        return documented

    def _expand(self, line: re.Match[str]) -> str:
        parts = (cleandoc(self._parts[name]) for name in line[2].split(", "))
        return indent("\n".join(parts), line[1])


_PARAMETERS = {
    "y_true": """
        y_true : array_like of shape (n,)
            The true class of each case. There may be 2 to 100 classes.
        """,
    "y_score": """
        y_score : array_like of shape (n,)
            The score, or marker, of each case: real numbers or an ordered categorical. Scores are
            compared exactly, so values that differ by rounding alone are not tied.
        """,
    "data": """
        data : DataFrame, Arrow table or mapping of columns, optional
            A table of the cases, from pandas, polars or Arrow. With it, any argument that has a
            value for each case may name a column, and one that has several may list their names.
        """,
    "order": """
        order : sequence, optional
            The classes from lowest to highest. It is needed unless the labels are numbers,
            booleans or an ordered categorical, since text is never sorted.
        """,
    "direction": """
        direction : {"increasing", "decreasing"}, default "increasing"
            Whether larger or smaller scores point to higher classes. It is never chosen from the
            data, which would inflate the result.
        """,
    "nan_policy": """
        nan_policy : {"raise", "omit"}, default "raise"
            Whether to refuse rows with a missing value, or to drop them.
        """,
    "counts": """
        counts : array_like of shape (n,), optional
            Frequencies: how many cases each row stands for. They are whole numbers, and give the
            same result as repeating the rows.
        """,
    "sample_weight": """
        sample_weight : array_like of shape (n,) or ReplicateWeights, optional
            Sampling weights, finite and not negative. They add no cases, so their scale changes
            nothing. A row of weight 0 may hold any label, score or gap. For frequencies, use
            ``counts``. A survey's replicate weights also give the standard errors, if any.
        """,
    "cluster": """
        cluster : array_like of shape (n,), optional
            Labels of groups of dependent cases, such as patients or centres. A cluster may hold
            cases of several classes.
        """,
    "strata": """
        strata : array_like of shape (n,), optional
            Labels of a survey's strata. Cases, or clusters, count as drawn with replacement within
            each stratum, so class sizes are random. Labels of clusters are read within their
            stratum. To analyse a part of a survey, give the other rows a ``sample_weight`` of 0.
        """,
    "on_threshold": """
        on_threshold : {"lower", "higher"}, optional
            Which class a case gets if its score equals a threshold. If it is not given, such a
            case gets the lower class, with a warning.
        """,
    "confidence_level": """
        confidence_level : float, default 0.95
            The confidence level, strictly between 0 and 1.
        """,
    "intervals": """
        intervals : {"auto", "standard"}, default "auto"
            Whether to give this package's intervals and tests, or the published ones that
            :doc:`/studies/standard-methods` lists.
        """,
    "alternative": """
        alternative : {"two-sided", "greater", "less"}, default "two-sided"
            The alternative hypothesis. "greater" seeks evidence that the true value is above the
            one tested.
        """,
    "rng": """
        rng : int or numpy.random.Generator, optional
            The seed, or source, of the random draws. Give one for a result that can be repeated.
        """,
    "n_jobs": """
        n_jobs : int, optional
            The number of parallel workers, as in joblib; -1 uses every core. The result does not
            depend on it.
        """,
}

_ATTRIBUTES = {
    "record": """
        order : tuple
            The classes from lowest to highest.
        class_counts : mapping
            The number of cases used in each class.
        n_dropped : int
            The number of cases left out for missing values.
        dropped_by_class : mapping
            The number of those in each class, where the class is known.
        notes : tuple of str
            Cautions about this result, which are printed with it. ``notes.codes`` names the kind of
            each, for programs to test.
        """,
}

_RAISES = {
    "sample_errors": """
        ClassOrderError
            If the order of the classes is unknown, or disagrees with the labels.
        MissingValueError
            If values are missing, and ``nan_policy`` is "raise".
        """,
    "input_error": """
        InputError
            If an argument has the wrong type, length or range. The message names the cause.
        """,
}

_OF_ESTIMATES = {
    "estimate_fields": """
        estimate : float
            The value of the measure in the sample.
        standard_error : float or None
            Its standard error. None if a class has only one case or cluster; ``notes`` says which.
        variance : str
            How the standard error was found: "placement", "unbiased", "delta method",
            "replicate weights", "Rubin's rules", "Obuchowski-Rockette" or "random effects".
        chance : float
            The value for a useless score. NaN for a measure that has none, such as a sensitivity.
        direction : {"increasing", "decreasing"}
            Whether larger or smaller scores were declared to point to higher classes.
        """,
    "question": """
        measure : str or callable, default "vus"
            "vus", "mean_pairwise_auc", "concordance" or "cpa", or a function from a `VUSEstimate`
            to any `Estimate`, such as ``lambda result: result.boundary_auc(3)``.
        """,
    "n_resamples": """
        n_resamples : int, default 1999
            The number of bootstrap resamples, at least 19. Other methods ignore it.
        """,
    "class_pair": """
        lower : hashable
            The label of the lower class, which counts as negative.
        upper : hashable
            The label of the higher class, which counts as positive.
        """,
    "class_pair_error": """
        ClassOrderError
            If a label is not one of the classes, or the higher class is named first.
        """,
    "pooling_priors": """
        priors : array_like of shape (K,), optional
            The prevalences by which to pool the classes, positive and summing to 1. By default they
            are the surface's own ``priors``.
        """,
    "auc_floors": """
        min_specificity : float, default 0
            The lowest specificity that counts in a partial AUC; at least 0 and below 1.
        min_sensitivity : float, default 0
            The lowest sensitivity that counts in a partial AUC; at least 0 and below 1.
        """,
    "vus_floors": """
        min_alpha : float, default 0
            The lowest true class fraction of the first class that counts in a partial VUS; at
            least 0 and below 1.
        min_gamma : float, default 0
            The same for the last class.
        """,
    "pair_options": """
        alternative : {"two-sided", "greater", "less"}, default "two-sided"
            The alternative hypothesis for each pair. "greater" seeks evidence that the one listed
            first has the higher true value. Confidence intervals are always two-sided.
        adjust : {"holm", "bonferroni", "fdr_bh", "fdr_by", "none"}, default "holm"
            How to adjust the p-values for the number of pairs. Holm's and Bonferroni's methods
            control the familywise error rate. Benjamini and Hochberg's ("fdr_bh") and Benjamini
            and Yekutieli's ("fdr_by") control the false discovery rate.
        confidence_level : float, default 0.95
            The level of each pair's confidence interval, which is not adjusted.
        """,
    "estimate_warnings": """
        ReversedScoreWarning
            If the score clearly runs against the declared direction.
        DegenerateDataWarning
            If the standard error is 0, is undefined, or rests on a few clusters or heavy cases.
        """,
    "thresholds": """
        thresholds : array_like of shape (K - 1,)
            The thresholds between the K classes, on the marker's own scale. They are in class
            order, so they fall if ``direction`` is "decreasing". Choose them without these data.
        """,
    "stated_side": """
        on_threshold : {"lower", "higher"}, optional
            Which class a case gets if its score equals a threshold. It is required if there is such
            a case.
        """,
    "population_prevalences": """
        prevalences : array_like of shape (K,) or mapping, optional
            The population's class proportions, for the predictive values. They are positive, sum to
            1 and count as known. By default, and for all other measures, those of the sample are
            used.
        """,
    "cut_criteria": """
        criterion : {"youden", "cost", "closest", "product", "constrained"}, default "youden"
            What to optimise: Youden's index, the expected cost, the distance from perfect
            classification, the product of the true class fractions, or their mean subject to
            floors.
        costs : array_like of shape (K, K), optional
            For "cost": the cost of classifying a case of the row's class as the column's. No error
            may cost less than the correct classification. By default every error costs 1.
        prevalences : array_like of shape (K,) or mapping, optional
            For "cost": the population's class proportions, which are positive and sum to 1. The
            default is those of the sample.
        at_least : mapping, optional
            Required for "constrained": a floor on the sample's true class fraction, by class. With
            two classes, a floor on the higher class is one on sensitivity (to rule out), and a
            floor on the lower class is one on specificity (to rule in).
        """,
    "kappa_weights": """
        kappa_weights : {"quadratic", "linear"}, default "quadratic"
            Whether kappa weights a misclassification by the square of its distance in classes, or
            by the distance itself.
        """,
    "few_units_warning": """
        DegenerateDataWarning
            If a class has few clusters, or a few cases carry most of its weight.
        """,
    "reversed_warning": """
        ReversedScoreWarning
            If the score clearly runs against ``direction``.
        """,
}

_REFERENCES = {key: f"* {work}" for key, work in LITERATURE.items()}

shared_docs = SharedDocs(**_PARAMETERS, **_ATTRIBUTES, **_RAISES, **_OF_ESTIMATES, **_REFERENCES)
