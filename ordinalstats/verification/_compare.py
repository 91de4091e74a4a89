"""Comparing markers on the same cases, of which some are unverified."""

from collections.abc import Mapping
from typing import Any, get_args

from numpy.typing import ArrayLike

from ordinalstats import _display
from ordinalstats._analysis import records_analysis
from ordinalstats._inputs import (
    Directions,
    as_column,
    check_choice,
    marker_directions,
    named_columns,
    preview,
    takes_data,
)
from ordinalstats._notes import Note
from ordinalstats._typing import Alternative, NanPolicy, Order
from ordinalstats.analyses._api import compare_sources
from ordinalstats.combining._api import Comparison, check_options
from ordinalstats.errors import InputError
from ordinalstats.estimates._api import Intervals
from ordinalstats.questions._api import Volume
from ordinalstats.roc._api import ScoreTable
from ordinalstats.sources.corrected._api import CorrectedSource, Correction, Method, read_study
from ordinalstats.verification._docstrings import shared_docs


@shared_docs
@takes_data
@records_analysis
def compare(
    y_true: ArrayLike,
    scores: Any,
    *,
    data: Any = None,
    order: Order = None,
    direction: Directions = "increasing",
    nan_policy: NanPolicy = "raise",
    counts: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    cluster: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    covariates: Any = None,
    method: Method = "doubly-robust",
    class_terms: str | None = None,
    verification_terms: str | None = None,
    verification_probability: ArrayLike | None = None,
    context: Mapping[str, Any] | None = None,
    alternative: Alternative = "two-sided",
    adjust: str = "holm",
    confidence_level: float = 0.95,
    intervals: Intervals = "auto",
) -> Comparison:
    r"""Compare the VUS of markers measured on the same cases, corrected for verification bias.

    One class model and one verification model serve all markers, and by default have each of them
    as a term. The class is assumed to be missing at random, given those terms.

    Parameters
    ----------
    %(partial_labels)s
    scores : mapping or DataFrame
        Two or more markers by name, each measured on every case. Formulas use these names.
    %(data, order)s
    direction : str, or a mapping or list of them, default "increasing"
        Whether larger ("increasing") or smaller ("decreasing") values point to higher classes: one
        for all markers, or one for each. Markers that a mapping leaves out are increasing.
    %(other_missing, counts, sample_weight, cluster, strata, correction)s
    alternative : {"two-sided", "greater", "less"}, default "two-sided"
        The alternative for each pair. "greater" seeks evidence that the marker listed first has
        the larger VUS.
    adjust : {"holm", "bonferroni", "fdr_bh", "fdr_by", "none"}, default "holm"
        How to adjust the pairs' p-values for multiplicity.
    %(confidence_level, intervals)s

    Returns
    -------
    Comparison
        The corrected estimates, each pair's difference, and the test that all are equal. A note
        gives the estimates from the verified cases alone.

    Raises
    ------
    %(correction_errors)s
    DegenerateDataError
        If the estimates have no standard error, a level of a factor has no verified case, or
        negative doubly robust weights outweigh the others in some class.

    Warns
    -----
    %(correction_warnings)s

    See Also
    --------
    ordinalstats.verification.fit : Correct one marker. It gives the formula of each estimator.
    ordinalstats.compare : The comparison when every class is known.

    Notes
    -----
    The models give each case a weight in every class, and a marker's VUS is the weighted proportion
    of tuples of distinct cases that it puts in class order:

    .. math::

        \hat\theta = \frac{\sum w_{i_1 1} \cdots w_{i_K K} \, h(x_{i_1}, \dots, x_{i_K})}
        {\sum w_{i_1 1} \cdots w_{i_K K}}.

    Here :math:`w_{ik}` is the weight of case :math:`i` in class :math:`k`, as `verification.fit`
    defines it, and :math:`h` is the probability that the scores are in order once ties are broken
    at random. The sums run over distinct :math:`i_1, \dots, i_K`. The confidence interval for a
    difference combines the two markers' own confidence limits, as the default of `compare` does.
    Their correlation allows for the shared cases and the shared models.

    References
    ----------
    %(alonzo2005, toduc2016)s

    Examples
    --------
    >>> import numpy as np
    >>> from ordinalstats.verification import compare
    >>> rng = np.random.default_rng(0)
    >>> y = rng.integers(0, 3, 600)
    >>> markers = {"good": rng.normal(1.2 * y), "poor": rng.normal(0.3 * y)}
    >>> seen = np.where(rng.logistic(markers["good"]) > 1, y, np.nan)
    >>> compare(seen, markers).pairs[["first", "second", "difference", "low", "high"]].round(2)
      first second  difference   low  high
    0  good   poor        0.43  0.31   0.5
    """
    check_choice("intervals", intervals, get_args(Intervals))
    check_options(alternative, adjust, confidence_level)
    columns = named_columns(scores, "scores")
    if len(set(map(str, columns))) < max(len(columns), 2):
        raise InputError(f"A comparison needs two or more named markers, not {preview(columns)}.")
    directions = marker_directions(list(columns), direction)
    study = read_study(
        y_true,
        {k: (as_column(x, f"scores[{k!r}]"), directions[k]) for k, x in columns.items()},
        order=order,
        nan_policy=nan_policy,
        counts=counts,
        sample_weight=sample_weight,
        cluster=cluster,
        strata=strata,
        covariates=covariates,
        method=method,
        class_terms=class_terms,
        verification_terms=verification_terms,
        verification_probability=verification_probability,
        context=context,
    )
    correction, naive = Correction.of(study), []
    for name, sample in study.samples.items():
        volume = ScoreTable.from_sample(sample.take(study.is_verified)).volume()
        naive.append(f"{name} {_display.number(volume)}")
    return compare_sources(
        {name: CorrectedSource.of(correction, name) for name in study.samples},
        Volume(),
        intervals,
        Note("complete_case", f"The verified cases alone give {', '.join(naive)}."),
        method=f"paired, {method}, {correction.n_unverified} unverified"
        + ", standard" * (intervals == "standard"),
        alternative=alternative,
        adjust=adjust,
        confidence_level=confidence_level,
    )
