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
        return type(self)(**self._parts, **parts)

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
        sample_weight : array_like of shape (n,), optional
            Sampling weights, finite and not negative. They add no cases, so their scale changes
            nothing. A row of weight 0 may hold any label, score or gap. For frequencies, use
            ``counts``.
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

_REFERENCES = {key: f"* {work}" for key, work in LITERATURE.items()}

shared_docs = SharedDocs(**_PARAMETERS, **_ATTRIBUTES, **_RAISES, **_REFERENCES)
