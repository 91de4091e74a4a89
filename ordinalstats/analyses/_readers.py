"""A study in which several readers rate the same cases."""

from typing import Any

from numpy.typing import ArrayLike

from ordinalstats._analysis import records_analysis
from ordinalstats._docstrings import shared_docs
from ordinalstats._inputs import Directions, as_readings, takes_data
from ordinalstats._typing import Alternative, NanPolicy, Order
from ordinalstats.analyses._vus import estimate_vus
from ordinalstats.combining._api import Question, ReaderStudy, check_options, combine_readers


@shared_docs
@takes_data
@records_analysis
def reader_study(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    reader: ArrayLike,
    case: ArrayLike,
    test: ArrayLike | None = None,
    data: Any = None,
    fixed_readers: bool = False,
    measure: Question = "vus",
    order: Order = None,
    direction: Directions = "increasing",
    nan_policy: NanPolicy = "raise",
    counts: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    cluster: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    alternative: Alternative = "two-sided",
    adjust: str = "holm",
    confidence_level: float = 0.95,
) -> ReaderStudy:
    r"""Average a measure over readers, and compare tests, allowing for both readers and cases.

    There is a row for each reading: one reader's rating of one case under one test. Readers and
    tests need not share all their cases, and tests need not share their readers. A test with one
    reader, such as a stand-alone model, counts as fixed. Counts, weights, clusters and strata
    belong to a case, so they are the same on all its rows.

    Parameters
    ----------
    y_true : array_like of shape (n,)
        The true class of the case that was read. There may be 2 to 100 classes.
    y_score : array_like of shape (n,)
        The rating or score: real numbers or an ordered categorical. Readers and tests may use
        different scales.
    reader : array_like of shape (n,)
        Who read it.
    case : array_like of shape (n,)
        Which case was read. A label names the same case for every reader and test.
    test : array_like of shape (n,), optional
        The test, treatment or modality under which it was read. There may be up to 20 tests, and
        2000 pairs of a reader and a test.
    %(data)s
    fixed_readers : bool, default False
        Whether to draw conclusions about these readers alone. By default they stand for a
        population of readers.
    %(question, order)s
    direction : {"increasing", "decreasing"}, or a mapping of them by test, default "increasing"
        Whether larger or smaller scores point to higher classes.
    %(nan_policy, counts, sample_weight, cluster, strata, pair_options)s

    Returns
    -------
    ReaderStudy
        The means over readers, their comparison, each reader's values and the variance components.

    Raises
    ------
    %(sample_errors)s
    DegenerateDataError
        If a reader has fewer than two cases of some class under a test, or if readers are random
        and no test has two.
    InputError
        If a reading has several rows, if a case's class or weight differs between its rows, or if
        an argument is invalid.

    Warns
    -----
    ReversedScoreWarning
        If a reader's ratings clearly run against the declared direction.
    DegenerateDataWarning
        If a difference has no variance, if the pairs of three or more tests clearly differ in their
        variance, or if a class rests on a few clusters or heavy cases.

    See Also
    --------
    ordinalstats.compare : Compare markers that involve no reader.
    ordinalstats.planning.from_readers : Find the numbers of readers and cases for a new study.

    Notes
    -----
    This is the analysis of Obuchowski and Rockette (1995), with the degrees of freedom of Hillis
    (2007). The covariance of the readers' estimates over cases comes from each case's influence,
    which for an AUC is DeLong's method. Let :math:`r` readers each read under :math:`t` tests, and
    let :math:`M` be the mean square of the interaction of test and reader. Let :math:`c_2` be the
    mean covariance of two readers under one test, and :math:`c_3` that under different tests. A
    difference of two tests has the variance and the degrees of freedom

    .. math::

        \frac{2 D}{r} \quad \text{and} \quad (t - 1)(r - 1) \frac{D^2}{M^2}, \qquad
        D = M + r \max(c_2 - c_3, 0).

    :doc:`/designs/readers` has the form for any design.

    References
    ----------
    %(obuchowski1995, hillis2007, delong1988)s

    Examples
    --------
    Four simulated readers rate 60 cases, unaided and aided.

    >>> import numpy as np
    >>> from ordinalstats import reader_study
    >>> rng, (aided, reader, case) = np.random.default_rng(0), np.indices((2, 4, 60)).reshape(3, -1)
    >>> truth = case % 2
    >>> rating = rng.normal(truth * (1 + aided) + rng.normal(size=60)[case]).round()
    >>> reader_study(truth, rating, reader=reader, case=case, test=aided)
    Reader study of the AUC
      classes  0 (n = 30) < 1 (n = 30)
      readers  4 (random)
      method   Obuchowski-Rockette, Hillis's df
      test  readers  estimate            95% CI
      0           4    0.8000  0.7175 to 0.8653
      1           4    0.8981  0.8131 to 0.9500
      pair   difference   df              95% CI  p (two-sided)  p (holm)
      0 - 1     -0.0981  4.3  -0.1634 to -0.0327         0.0132    0.0132
    """
    check_options(alternative, adjust, confidence_level)
    readings = as_readings(
        y_true,
        y_score,
        {"reader": reader, "case": case, "test": test},
        direction,
        order=order,
        nan_policy=nan_policy,
        counts=counts,
        sample_weight=sample_weight,
        cluster=cluster,
        strata=strata,
    )
    return combine_readers(
        readings,
        {cell: estimate_vus(sample) for cell, sample in readings.samples.items()},
        measure,
        bool(fixed_readers),
        alternative=alternative,
        adjust=adjust,
        confidence_level=confidence_level,
    )
