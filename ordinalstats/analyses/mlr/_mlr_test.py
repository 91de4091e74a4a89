"""A test of whether the classes are likelihood-ratio ordered along a score."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ordinalstats import _display
from ordinalstats._docstrings import shared_docs
from ordinalstats._inputs import as_generator, as_sample, check_integer, takes_data
from ordinalstats._notes import Note, announce
from ordinalstats._results import Result
from ordinalstats._typing import Direction, NanPolicy, Order, Seed
from ordinalstats.analyses.mlr._pair import PairTest, describe_runs, run_pair_test
from ordinalstats.analyses.mlr._scan import MAX_CASES
from ordinalstats.errors import (
    DegenerateDataError,
    DegenerateDataWarning,
    InputError,
)
from ordinalstats.roc._api import ScoreTable, reversal_hint

if TYPE_CHECKING:
    import pandas as pd

_FEW_CASES = 5


@shared_docs
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class MLRTest(Result):
    """The result of `mlr_test`: whether, and where, the likelihood ratios fail to be monotone.

    Attributes
    ----------
    statistic : float
        The test statistic of ``pair``, or 0 if no pair shows evidence against the order.
    pvalue : float
        The p-value for all K - 1 pairs of neighbouring classes together. It is the smallest of
        theirs times K - 1, and at most 1.
    pair : tuple or None
        The lower and the higher class of the pair with the smallest p-value. None if
        ``statistic`` is 0.
    score_range : tuple or None
        The smallest and largest score, on the marker's own scale, of the window in which that pair
        departs most from the order. It is not a confidence set, and means little unless ``pvalue``
        is small. None if ``statistic`` is 0.
    method : str
        How the p-value was found: "multiscale permutation".
    n_resamples : int
        The number of permutations for each pair.
    direction : {"increasing", "decreasing"}
        The direction of the score in which the order was tested.
    %(record)s

    See Also
    --------
    ordinalstats.mlr_test : Run the test; it defines the statistic.

    Examples
    --------
    >>> from ordinalstats import mlr_test
    >>> y, score = [0, 0, 0, 1, 1, 1], [1, 2, 3, 1, 2, 3]
    >>> result = mlr_test(y, score, counts=[10, 80, 10, 30, 20, 50], rng=0)
    >>> result.pair, result.score_range, result.pvalue
    ((0, 1), (1.0, 2.0), 0.0005)
    """

    statistic: float
    pvalue: float
    pair: tuple[Hashable, Hashable] | None
    score_range: tuple[Any, Any] | None
    method: str
    n_resamples: int
    direction: Direction
    _tests: Mapping[tuple[Hashable, Hashable], PairTest]

    def to_frame(self) -> "pd.DataFrame":
        """Return the test of each pair of neighbouring classes.

        Returns
        -------
        pandas.DataFrame
            A row for each pair, whose classes are ``lower`` and ``higher``. The test is in
            ``statistic``, ``pvalue`` and Bonferroni's ``adjusted_pvalue``. The worst window runs
            from ``score_low`` to ``score_high``. ``share_before`` and ``share_after`` are the
            proportions of the higher class in its two parts, taken in the declared direction. The
            last four are missing where the statistic is 0, as there is no window to show.

        Examples
        --------
        >>> from ordinalstats import mlr_test
        >>> y, score = [0, 0, 0, 1, 1, 1], [1, 2, 3, 1, 2, 3]
        >>> frame = mlr_test(y, score, counts=[10, 80, 10, 30, 20, 50], rng=0).to_frame()
        >>> frame[["lower", "higher", "share_before", "share_after"]]
           lower  higher  share_before  share_after
        0      0       1          0.75          0.2
        """
        import pandas as pd

        rows = [
            (
                *pair,
                test.statistic,
                test.pvalue,
                _adjusted(test.pvalue, len(self._tests)),
                *(test.score_range or (None, None)),
                *([run.share for run in test.runs] if test.runs else (np.nan, np.nan)),
            )
            for pair, test in self._tests.items()
        ]
        names = ["lower", "higher", "statistic", "pvalue", "adjusted_pvalue"]
        window = ["score_low", "score_high", "share_before", "share_after"]
        frame = pd.DataFrame(rows, columns=[*names, *window], dtype=object)
        # Scores that a float cannot hold stay as they are, even beside a gap.
        ends = [end for test in self._tests.values() for end in test.score_range or ()]
        scores = window[:2] if all(isinstance(end, float) for end in ends) else []
        frame = frame.astype(dict.fromkeys([*names[2:], *scores, *window[2:]], float))
        frame[names[:2]] = frame[names[:2]].infer_objects()
        return frame

    def _title(self) -> str:
        verdict = "rejected" if _display.is_significant(self.pvalue) else "not rejected"
        return f"Likelihood-ratio order along the score is {verdict} at the 5% level"

    def _details(self) -> dict[str, object]:
        fields: dict[str, object] = {
            "direction": self.direction,
            "statistic": _display.number(self.statistic),
            "p-value": f"{_display.pvalue(self.pvalue)} ({self.n_resamples} permutations)",
        }
        if self.pair and (runs := self._tests[self.pair].runs):
            role = "broken by" if _display.is_significant(self.pvalue) else "weakest pair"
            fields[role] = _display.chain(self.pair)
            fields["where"] = f"the proportion of class {self.pair[1]} in the pair falls"
            fields["  from"], fields["  to"] = describe_runs(*runs)
        else:
            fields["departures"] = "none large enough to count, in any pair"
        return fields

    @property
    def _written_range(self) -> tuple[str, str] | None:
        """Return `score_range` in print, with the same cases inside it."""
        return None if self.pair is None else self._tests[self.pair].written_range


@shared_docs
@takes_data
def mlr_test(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    data: Any = None,
    order: Order = None,
    direction: Direction = "increasing",
    nan_policy: NanPolicy = "raise",
    counts: ArrayLike | None = None,
    n_resamples: int = 1999,
    rng: Seed = None,
    n_jobs: int | None = None,
) -> MLRTest:
    r"""Test whether the classes have monotone likelihood ratios (MLR) along a score.

    The null hypothesis is that the ratio of each class's density to that of the class below never
    falls as the score moves in ``direction``. The ROC curves of neighbouring classes are then
    concave, and no rearrangement of the score's values would rank the classes better. Only ranks
    are used, and the cases must be independent and of equal weight.

    Parameters
    ----------
    %(y_true, y_score, data, order, direction, nan_policy, counts)s
    n_resamples : int, default 1999
        The number of permutations for each pair of neighbouring classes. The least possible
        p-value is ``(K - 1) / (n_resamples + 1)``, which must be 0.05 or less.
    %(rng, n_jobs)s

    Returns
    -------
    MLRTest
        The p-value, with the pair of classes and the range of scores that depart most from the
        order.

    Raises
    ------
    %(sample_errors)s
    DegenerateDataError
        If all scores are equal.
    InputError
        If there are too few permutations, if two neighbouring classes have a thousand million
        cases or more, or if another argument cannot be used.

    Warns
    -----
    DegenerateDataWarning
        If a class has fewer than 5 cases, or two neighbouring classes are in order with no overlap.
    ReversedScoreWarning
        If the score clearly runs against ``direction``.

    See Also
    --------
    ordinalstats.models.Model.check_mlr : Check the condition exactly, for a known model.
    ordinalstats.curve_bands : Confidence bands for the pairwise ROC curves.

    Notes
    -----
    The null hypothesis is the assumption of monotone likelihood ratios of Clémençon, Robbiano and
    Vayatis (:claim:`CRV-A1`), taken along the score. The test is not from their paper.

    For each pair of neighbouring classes, the :math:`N` pooled cases are cut by rank into as many
    as 32 equal bins, without splitting ties. The two end bins are halved repeatedly, down to about
    4 cases. A window :math:`w` is two adjacent runs of 1, 2, 4, ... bins, with :math:`m_w` cases
    in all. Let :math:`G^2_w` be the deviance of its two-by-two table of run by class. Let
    :math:`s_w` be 1 if the proportion of the higher class falls from the first run to the second,
    and -1 if it rises. The pair's statistic is

    .. math::

        T = \max_w \left\{ s_w \sqrt{G^2_w} - \sqrt{2 \log(N / m_w)} \right\}.

    The second term keeps the many small windows from drowning the few large ones.
    If :math:`T \le 0`, it is reported as 0, with a p-value of 1. Otherwise the p-value is
    :math:`(1 + b) / (1 + B)`, where :math:`b` of :math:`B` permutations of the pair's labels give
    at least :math:`T`. The smallest p-value is multiplied by :math:`K - 1`. A permutation is a
    hypergeometric draw over the bins, so a million rows cost little more than sorting them.

    The permutation test is exact when the two classes have the same distribution. Under other
    ordered distributions it is conservative in large samples, since windows where the ratio is flat
    behave as under equal distributions, and those where it rises score lower. In small samples its
    level is measured: see :doc:`/evidence/mlr-test`. A large p-value does not establish the order.

    References
    ----------
    %(clemencon2013)s

    Examples
    --------
    The ill are the majority at the lowest score as well as at the highest:

    >>> from ordinalstats import mlr_test
    >>> y, score = ["well"] * 3 + ["ill"] * 3, [1, 2, 3, 1, 2, 3]
    >>> mlr_test(y, score, order=["well", "ill"], counts=[10, 80, 10, 30, 20, 50], rng=0)
    Likelihood-ratio order along the score is rejected at the 5% level
      classes    well (n = 100) < ill (n = 100)
      direction  increasing
      statistic  5.2730
      p-value    0.0005 (1999 permutations)
      broken by  well < ill
      where      the proportion of class ill in the pair falls
        from     75.0% at score 1
        to       20.0% at score 2
    """
    sample = as_sample(
        y_true, y_score, order=order, direction=direction, nan_policy=nan_policy, counts=counts
    )
    table, class_counts = ScoreTable.from_sample(sample), sample.cases.class_counts
    pairs = list(pairwise(sample.cases.order))
    n_resamples = check_integer("n_resamples", n_resamples, 19)
    _require_testable(table, class_counts, n_resamples)
    options = {"n_resamples": n_resamples, "rng": as_generator(rng), "n_jobs": n_jobs}
    tests = {
        pair: run_pair_test(table.select([k, k + 1]), sample.scale, options)
        for k, pair in enumerate(pairs)
    }
    pair, worst = min(tests.items(), key=lambda item: (item[1].pvalue, -item[1].statistic))
    notes = _cautions(table, class_counts, direction)
    announce(notes)
    return MLRTest(
        statistic=worst.statistic,
        pvalue=_adjusted(worst.pvalue, len(pairs)),
        pair=pair if worst.runs else None,
        score_range=worst.score_range,
        method="multiscale permutation",
        n_resamples=n_resamples,
        direction=direction,
        **sample.cases.record(*notes),
        _tests=tests,
    )


def _adjusted(pvalue: float, n_pairs: int) -> float:
    return min(1.0, round(pvalue * n_pairs, 15))  # Rounded, or 3 * (1/60) could exceed 0.05.


def _require_testable(table: ScoreTable, sizes: Mapping[Hashable, int], n_resamples: int) -> None:
    if all(len(levels) == 1 and levels[0] == table.levels[0][0] for levels in table.levels):
        raise DegenerateDataError("All scores are equal, so there is no order along them to test.")
    for lower, higher in pairwise(sizes):
        if sizes[lower] + sizes[higher] > MAX_CASES:
            raise InputError(
                f"Classes {lower!r} and {higher!r} have {sizes[lower] + sizes[higher]} cases "
                f"between them, and the limit is {MAX_CASES}. Are the counts frequencies?"
            )
    if n_resamples < (needed := 20 * (len(sizes) - 1) - 1):
        raise InputError(
            f"With {len(sizes)} classes n_resamples must be at least {needed}, not "
            f"{n_resamples}, or the p-value could never reach 0.05."
        )


def _cautions(table: ScoreTable, sizes: Mapping[Hashable, int], direction: Direction) -> list[Note]:
    notes = []
    if few := [str(label) for label, size in sizes.items() if size < _FEW_CASES]:
        notes.append(
            Note(
                "few_cases",
                f"Fewer than {_FEW_CASES} cases in class {' and in class '.join(few)}: the test "
                "has little or no power there, so a large p-value is no support for the order.",
                DegenerateDataWarning,
            )
        )
    apart = [
        _display.chain(pair)
        for pair, (lower, higher) in zip(pairwise(sizes), pairwise(table.levels), strict=True)
        if lower[-1] <= higher[0]
    ]
    if apart:
        notes.append(
            Note(
                "no_overlap",
                f"In {' and in '.join(apart)}, no case of the lower class outranks one of the "
                "higher. That agrees with the order, but leaves no overlap to test.",
                DegenerateDataWarning,
            )
        )
    if hint := reversal_hint(table, np.array(list(sizes.values()), dtype=float), direction):
        notes.append(hint)
    return notes
