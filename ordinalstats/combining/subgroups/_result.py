"""The result of a subgroup analysis."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ordinalstats import _display
from ordinalstats._analysis import records_analysis
from ordinalstats._docstrings import shared_docs
from ordinalstats._notes import Notes, records
from ordinalstats._results import Result
from ordinalstats.combining._asking import Question, ask_each, notes_by_kind
from ordinalstats.combining.comparisons._compare import compare_fits
from ordinalstats.combining.comparisons._comparison import Comparison
from ordinalstats.combining.comparisons._tests import PairTests, Rule
from ordinalstats.combining.subgroups._random_effects import RandomEffects, summarise
from ordinalstats.errors import DegenerateDataError, InputError
from ordinalstats.estimates._api import (
    Estimate,
    EstimateTable,
    Intervals,
    estimate_frame,
    printed_table,
    why_methods_differ,
)

if TYPE_CHECKING:
    import pandas as pd


@shared_docs
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Subgroups(Result):
    """A marker's VUS in each group and pooled within groups, from `subgroups` or `VUSEstimate.by`.

    The class counts are those of the groups that were estimated.

    Attributes
    ----------
    estimates : mapping of VUSEstimate
        For each group, what the same analysis gives on its rows. After `pool`, each is an
        `Estimate`.
    pooled : Estimate
        The mean of the groups' VUS, weighted by ``shares``.
    shares : mapping
        Each estimated group's proportion of the cases, or of their weight. They sum to 1.
    left_out : mapping
        The groups that could not be estimated, each with the reason.
    confidence_level : float
        The level of the confidence intervals in the tables.
    intervals : {"auto", "standard"}
        The method of the tables and the tests. The estimates themselves offer both, by ``method``.
    %(record)s

    See Also
    --------
    ordinalstats.subgroups : Make one.
    ordinalstats.plot.forest : Draw it.

    Examples
    --------
    >>> from ordinalstats import subgroups
    >>> y, marker, sex = [0, 0, 1, 1] * 2, [1, 2] * 4, ["f"] * 4 + ["m"] * 4
    >>> found = subgroups(y, marker, sex, counts=[90, 10, 10, 90, 60, 40, 40, 60])
    >>> [round(each.estimate, 2) for each in found.estimates.values()], found.pvalue < 0.001
    ([0.9, 0.6], True)
    """

    estimates: Mapping[Hashable, Any]
    pooled: Estimate
    shares: Mapping[Hashable, float]
    left_out: Mapping[Hashable, str]
    confidence_level: float
    intervals: Intervals
    _tests: PairTests
    _poolable = ("estimates", "pooled", "shares", "_tests")

    @cached_property
    @records_analysis
    def comparison(self) -> Comparison:
        """The test that all groups have the same VUS, and each pair's difference."""
        return self._compared(self._tests.rule)

    def _compared(self, rule: Rule) -> Comparison:
        return compare_fits(
            self.estimates,
            self._tests.joint,
            rule,
            confidence_level=self.confidence_level,
            notes=self.notes,
            method=f"subgroups, {self.intervals}",
            _subject="groups",
            **self._record_of(self.order),
        )

    @property
    def pvalue(self) -> float:
        """The p-value of the test of heterogeneity: that all groups have the same VUS."""
        return self.comparison.pvalue

    @shared_docs
    @records_analysis
    def random_effects(self, measure: Question = "vus") -> RandomEffects:
        r"""Take the groups as a sample of sites, and say what to expect of a new one.

        The confidence level and the kind of intervals are those of this result.

        Parameters
        ----------
        %(question)s

        Returns
        -------
        RandomEffects
            The mean over sites, the spread between them, and a prediction interval.

        Raises
        ------
        DegenerateDataError
            If there are fewer than three groups, or no group's estimate has a variance.
        InputError
            If the groups are not independent, or the measure is unbounded.

        Warns
        -----
        DegenerateDataWarning
            If standard intervals were asked for, and a group's estimate is at the end of its range.
            The default method is used instead.

        Notes
        -----
        Group :math:`g` of :math:`G` has the estimate :math:`y_g`, with the variance :math:`v_g`
        about its true value. The true values have the mean :math:`\mu` and the variance
        :math:`\tau^2`. With the weights :math:`w_g = 1 / (v_g + \tau^2)`, the estimate of
        :math:`\mu` is the weighted mean, and that of :math:`\tau^2` is Paule and Mandel's, which
        solves

        .. math::

            Q(\tau^2) = \sum_g w_g (y_g - \hat\mu)^2 = G - 1,

        or is 0. Its limits put quantiles of chi-square in place of :math:`G - 1`. The mean has the
        variance :math:`1 / \sum_g w_g`, on :math:`G - 1` degrees of freedom.

        The standard method works on log-odds, with each group's own variance. It predicts
        :math:`\hat\mu \pm t_{G-2} (\hat\tau^2 + 1 / \sum_g w_g)^{1/2}`. A measure with another
        range than 0 to 1, such as kappa, is first rescaled to that.

        The default works on the measure's own scale, so a perfect group needs no correction. A
        group's own variance depends on its estimate, which would bias the mean. So :math:`v_g` is
        :math:`\sum_k 1 / n_{gk}`, for its effective class sizes, times the mean ratio of the
        groups' own variances to those sums.

        Near an end of the range the estimates have a long tail. Let :math:`\kappa \ge 0` be the
        excess kurtosis of the beta distribution with their mean and variance. The default's
        chi-square then has :math:`2 / \{2 / (G - 1) + \kappa / G\}` degrees of freedom, and is
        rescaled to its old mean. The prediction mixes beta distributions with the mean
        :math:`\hat\mu` and the variance :math:`\tau^2 + 1 / \sum_g w_g`, one for each of 200
        quantiles of :math:`\tau^2`. That allows for the error of :math:`\hat\tau`, as Nagashima et
        al. propose.

        References
        ----------
        %(paule1982, viechtbauer2007, knapp2003, higgins2009, nagashima2019)s

        Examples
        --------
        >>> import numpy as np
        >>> from ordinalstats import subgroups
        >>> rng, y, site = np.random.default_rng(0), np.arange(2400) % 2, np.arange(2400) // 200
        >>> marker = rng.normal(y * rng.normal(1.2, 0.3, 12)[site])  # Simulated.
        >>> summary = subgroups(y, marker, site).random_effects()
        >>> round(summary.prediction_interval.low, 2), round(summary.prediction_interval.high, 2)
        (0.69, 0.9)
        """
        if len(self.estimates) < 3:
            raise DegenerateDataError("A spread between groups needs three or more of them.")
        if self.pooled.variance == "Rubin's rules":
            raise InputError("Summarise each imputation's groups, and pool the summaries' means.")
        if abs(np.triu(self._tests.joint.correlations, 1)).max() > 1e-8:
            raise InputError(
                "The groups share clusters, strata or replicate weights, so their estimates are "
                "not independent. For a mean over many sites, pass the site as cluster to vus."
            )
        answers = ask_each(self.estimates, measure)
        first = next(iter(answers.values()))
        own = [x for x in notes_by_kind(answers) if x.code == "sample_shares"]
        notes = [x for x in records(self.notes) if x.code != "interval_replaced"]
        given = self.confidence_level, self.intervals, Notes([*notes, *own])
        return summarise(answers, *given, self._record_of(first.order))

    def to_frame(self) -> "pd.DataFrame":
        """Return a table with a row for each group.

        Returns
        -------
        pandas.DataFrame
            Indexed by group. The columns are estimate (the VUS), standard_error, low and high (its
            confidence limits), n (its cases of known class) and share (its weight in the pool).

        Examples
        --------
        >>> from ordinalstats import subgroups
        >>> y, marker, sex = [0, 0, 1, 1] * 2, [1, 2] * 4, ["f"] * 4 + ["m"] * 4
        >>> subgroups(y, marker, sex, counts=[90, 10, 10, 90, 60, 40, 40, 60]).to_frame().round(3)
               estimate  standard_error   low   high    n  share
        group
        f           0.9           0.021  0.85  0.936  200    0.5
        m           0.6           0.035  0.53  0.667  200    0.5
        """
        fits = {name: each._fit for name, each in self.estimates.items()}
        sizes = [sum(each.class_counts.values()) for each in self.estimates.values()]
        further = {"n": np.array(sizes), "share": np.array(list(self.shares.values()))}
        level = self.confidence_level
        return EstimateTable(fits, ["group"], level, further, intervals=self.intervals).frame

    def _title(self) -> str:
        chance = _display.number(self.pooled.chance)
        return f"{_display.measure_name(self.order)} by subgroup (chance {chance})"

    def _details(self) -> dict[str, object]:
        details = {"direction": self.pooled.direction, **self.pooled._fit.description}
        details |= {"intervals": "standard"} if self.intervals == "standard" else {}
        details["p (all groups equal)"] = _display.pvalue(self.pvalue)
        if self.intervals == "auto":
            other = self._compared("standard").pvalue
            if _display.is_significant(other) != _display.is_significant(self.pvalue):
                details["standard method"] = f"p {_display.pvalue(other)}"
                details["why they differ"] = why_methods_differ(
                    is_default_wider=other < self.pvalue
                )
        return details

    def _table(self) -> list[list[str]]:
        frame, level = self.to_frame(), self.confidence_level
        rows = [*zip(map(str, self.estimates), frame.itertuples(), strict=True)]
        pooled = estimate_frame([self.pooled._fit], None, level, self.intervals)
        rows.append(("pooled within groups", pooled.iloc[0]))
        lines, sizes = printed_table("group", rows, level), ["n", *frame["n"], frame["n"].sum()]
        return [[name, str(n), *rest] for (name, *rest), n in zip(lines, sizes, strict=True)]
