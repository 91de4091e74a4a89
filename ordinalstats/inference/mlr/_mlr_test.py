"""A test of whether the classes are likelihood-ratio ordered along a score."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ordinalstats import _display
from ordinalstats._inputs import as_generator, as_sample, check_integer
from ordinalstats._notes import Note, announce
from ordinalstats._results import Result
from ordinalstats._typing import Direction, NanPolicy, Order, Seed
from ordinalstats.errors import (
    DegenerateDataError,
    DegenerateDataWarning,
    InputError,
)
from ordinalstats.inference.mlr._pair import PairTest, describe_runs, run_pair_test
from ordinalstats.inference.mlr._scan import MAX_CASES
from ordinalstats.roc._api import ScoreTable, reversal_hint

if TYPE_CHECKING:
    import pandas as pd

_FEW_CASES = 5


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class MLRTest(Result):
    """The result of `mlr_test`.

    Attributes
    ----------
    statistic : float
        The evidence against the order in `pair`; 0 if no pair shows any.
    pvalue : float
        The smallest p-value of the K - 1 neighbouring pairs, times K - 1, and at most 1.
    pair : tuple or None
        The lower and higher class with the smallest p-value; None if `statistic` is 0.
    score_range : tuple or None
        The smallest and largest score, on the marker's own scale, of the window in which that
        pair departs most from the order. It is a pointer, not a confidence set, and means little
        unless `pvalue` is small.
    method : str
        How the p-value was found.
    n_resamples : int
        Permutations for each pair.
    order, direction, class_counts, n_dropped, dropped_by_class, notes
        As in `Estimate`.

    Examples
    --------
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
        """Return one row for each pair of neighbouring classes.

        Returns
        -------
        pandas.DataFrame
            The classes ``lower`` and ``higher``; ``statistic``, ``pvalue`` and Bonferroni's
            ``adjusted_pvalue``; the window ``score_low`` to ``score_high``; and the higher
            class's share of the pair's cases in the window's two parts, ``share_before`` and
            ``share_after``, in the declared direction. The last four are missing where the
            statistic is 0, as there is no window to show.

        Examples
        --------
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
            fields["where"] = f"class {self.pair[1]}'s share of the pair falls"
            fields["  from"], fields["  to"] = describe_runs(*runs)
        else:
            fields["departures"] = "none large enough to count, in any pair"
        return fields

    @property
    def _written_range(self) -> tuple[str, str] | None:
        """Return `score_range` in print, with the same cases inside it."""
        return None if self.pair is None else self._tests[self.pair].written_range


def mlr_test(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    order: Order = None,
    direction: Direction = "increasing",
    nan_policy: NanPolicy = "raise",
    counts: ArrayLike | None = None,
    n_resamples: int = 1999,
    rng: Seed = None,
    n_jobs: int | None = None,
) -> MLRTest:
    """Test whether the classes are likelihood-ratio ordered along a score.

    The null hypothesis is that each class's density ratio to the class below never falls as the
    score moves in ``direction``: every consecutive ROC curve is concave, and no rearrangement of
    the score's values would rank better (CRV-A1). Each pair is searched, at many scales, for a
    fall in the higher class's share, and the strongest is compared with those found after
    permuting the pair's labels. Only ranks are used, tied scores are never split, and cases
    must be independent.

    Parameters
    ----------
    y_true, y_score, order, direction, nan_policy
        As in `vus_score`.
    counts : array_like of shape (n,), optional
        Frequencies: whole numbers that equal repeating the rows.
    n_resamples : int
        Permutations for each pair. The p-value is at least (K - 1) / (n_resamples + 1), and
        that must be 0.05 or less.
    rng : int or numpy.random.Generator, optional
        The source of the permutations.
    n_jobs : int, optional
        Workers, as in joblib. The result does not depend on it.

    Returns
    -------
    MLRTest

    Raises
    ------
    DegenerateDataError
        If all scores are equal.

    Warns
    -----
    DegenerateDataWarning
        If a class has fewer than 5 cases, or two neighbouring classes have no overlap to test.
    ReversedScoreWarning
        If the score clearly runs against ``direction``.

    Examples
    --------
    >>> y, score = ["well"] * 3 + ["ill"] * 3, [1, 2, 3, 1, 2, 3]
    >>> mlr_test(y, score, order=["well", "ill"], counts=[10, 80, 10, 30, 20, 50], rng=0)
    Likelihood-ratio order along the score is rejected at the 5% level
      classes    well (n = 100) < ill (n = 100)
      direction  increasing
      statistic  5.2730
      p-value    0.0005 (1999 permutations)
      broken by  well < ill
      where      class ill's share of the pair falls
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
                f"Fewer than {_FEW_CASES} cases in class(es) {', '.join(few)}: the test has little "
                "or no power there, so a large p-value is no support for the order.",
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
