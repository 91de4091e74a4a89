"""The best ordered thresholds of a marker."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, get_args

import numpy as np
from numpy.typing import ArrayLike

from ordinalstats import _display
from ordinalstats._analysis import records_analysis
from ordinalstats._inputs import (
    as_column,
    as_costs,
    as_prevalences,
    check_choice,
    check_proportion,
    preview,
)
from ordinalstats._notes import Note, announce, records
from ordinalstats._results import Result
from ordinalstats._typing import Array, Direction, Floats, Seed
from ordinalstats.errors import DegenerateDataWarning, InputError
from ordinalstats.estimates._api import Intervals
from ordinalstats.questions.accuracy._accuracy import Accuracy, KappaWeights, accuracy_of
from ordinalstats.questions.accuracy._calls import Calls
from ordinalstats.questions.accuracy._counted import calls_of
from ordinalstats.questions.accuracy._rows import shared_docs
from ordinalstats.questions.cutpoints._bootstrap import CutpointBootstrap, bootstrap_cutpoints
from ordinalstats.questions.cutpoints._floors import as_class_floors, floors_note, require_reachable
from ordinalstats.questions.cutpoints._repeat import FULL_OPTIMISM
from ordinalstats.questions.cutpoints._resampling import RepeatedSearch
from ordinalstats.questions.cutpoints._search import CRITERIA, CutSearch
from ordinalstats.roc._api import ThresholdRule, rule_table
from ordinalstats.sources._api import Source

if TYPE_CHECKING:
    import pandas as pd


@shared_docs
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Cutpoints(Result):
    """Thresholds chosen on some cases, and how they perform on those same cases.

    It is returned by `cutpoints`, and by `VUSEstimate.cutpoints` for a model or a correction too.

    Attributes
    ----------
    thresholds : ndarray of shape (K - 1,)
        The thresholds, on the marker's own scale and in class order. A case whose score equals one
        gets the lower class. Unless the laws are normal, each lies midway between neighbouring
        scores, or on the lower of them where no number can stand between, as for categories. An
        infinite threshold, or two equal ones, mean that no case is classified as some class.
    standard_errors : ndarray of shape (K - 1,) or None
        Those of the thresholds by the delta method, for Youden's index or a cost under
        `trinormal.fit`. Other thresholds have none in closed form: use `Cutpoints.bootstrap`.
    true_class_fractions : ndarray of shape (K,)
        The proportion of each class that is classified correctly. These are optimistic, and
        `Cutpoints.bootstrap` corrects them.
    value : float
        The value of the criterion in the sample.
    value_standard_error : float or None
        Its standard error, where the thresholds have theirs.
    criterion : str
        The criterion that was optimised: "youden", "cost", "closest", "product" or "constrained".
    prevalences : ndarray of shape (K,) or None
        The class proportions that weighted the costs. None unless the criterion is "cost".
    at_least : mapping or None
        The floors on true class fractions. None unless the criterion is "constrained".
    direction : {"increasing", "decreasing"}
        Whether larger or smaller scores point to higher classes.
    %(record)s

    See Also
    --------
    ordinalstats.cutpoints : Find the thresholds; it defines the criteria.
    ordinalstats.CutpointBootstrap : Their confidence intervals, and corrected fractions.

    Examples
    --------
    >>> from ordinalstats import cutpoints
    >>> chosen = cutpoints([1, 1, 2, 2, 3, 3], [1, 2, 3, 4, 5, 6])
    >>> chosen.thresholds.tolist(), chosen.true_class_fractions.tolist()
    ([2.5, 4.5], [1.0, 1.0, 1.0])
    """

    thresholds: Array
    standard_errors: Floats | None
    true_class_fractions: Floats
    value: float
    value_standard_error: float | None
    criterion: str
    prevalences: Floats | None
    at_least: Mapping[Hashable, float] | None = None
    direction: Direction
    _rule: ThresholdRule
    _stated_prevalences: Floats | None
    _source: Source
    _search: CutSearch

    def predict(self, scores: ArrayLike) -> Array:
        """Classify scores by the thresholds.

        Parameters
        ----------
        scores : array_like of shape (n,)
            Values of the marker, on its own scale.

        Returns
        -------
        ndarray of shape (n,)
            The class of each score. One that equals a threshold gets the lower class.

        Raises
        ------
        MissingValueError
            If a score is missing.
        InputError
            If the scores are not numbers, or not among the marker's categories.

        Examples
        --------
        >>> from ordinalstats import cutpoints
        >>> cutpoints([1, 1, 2, 2, 3, 3], [1, 2, 3, 4, 5, 6]).predict([0, 2.5, 9]).tolist()
        [1, 1, 3]
        """
        codes = self._rule.classify(self._rule.scale.to_keys(scores, "scores"))
        return as_column(self.order, "order").values[codes]

    @shared_docs
    def bootstrap(
        self,
        confidence_level: float = 0.95,
        *,
        intervals: Intervals = "auto",
        n_resamples: int = 1999,
        rng: Seed = None,
        n_jobs: int | None = None,
    ) -> CutpointBootstrap:
        r"""Find confidence intervals for the thresholds, and correct the fractions for optimism.

        The search is repeated on resamples, which are drawn within classes or as the clusters and
        strata require. Any models are fitted again on each.

        Parameters
        ----------
        %(confidence_level)s
        intervals : {"auto", "standard"}, default "auto"
            "standard" gives the thresholds plain percentile intervals, and the corrected fractions
            the standard intervals of `Cutpoints.accuracy`. Where one has no width, the "auto"
            interval is given, and a note says so.
        n_resamples : int, default 1999
            The number of resamples. A level of 0.95 needs at least 39.
        %(rng, n_jobs)s

        Returns
        -------
        CutpointBootstrap
            Intervals for the population's best thresholds, and the corrected true class fractions
            with their intervals.

        Raises
        ------
        DegenerateDataError
            If a class has only one case or cluster.
        InputError
            If there are too few resamples for the level, or another argument cannot be used.

        Warns
        -----
        %(few_units_warning)s

        Notes
        -----
        Let :math:`T_k(c)` be the sample's true class fraction of class :math:`k` at thresholds
        :math:`c`, and :math:`\hat c` the chosen thresholds. Let :math:`T_k^b` and :math:`c^b` be
        the same for resample :math:`b` of :math:`B`. The optimism is

        .. math::

            O_k = \frac{1}{B} \sum_{b=1}^B \left\{ T_k^b(c^b) - T_k(c^b) \right\},

        and the corrected fraction is :math:`T_k(\hat c) - O_k`, kept between 0 and 1. If a resample
        has several best thresholds, its term is the mean for the lowest and the highest of them.

        The intervals are ours, and their level is measured by simulation: see
        :doc:`/evidence/cutpoints`. That of a fraction spans the Clopper-Pearson intervals about
        :math:`T_k(\hat c) - O_k` and about :math:`T_k(\hat c) - 1.5 \, O_k`, because resamples show
        only about two thirds of the bias. With weights, clusters or strata it uses Korn and
        Graubard's effective sample size.

        That of a threshold starts as the percentile interval. Where several thresholds tie in a
        resample, the lowest counts for the lower limit and the highest for the upper one. Resamples
        hold only the scores that were seen, so they cannot move a threshold into the tail of a
        small class. The search is therefore repeated with an unseen part of one class placed on
        either side of each threshold, and the interval is widened to the thresholds found, and to
        the observed scores next to them. That part is the :math:`u_k` of the
        :doc:`default interval </studies/default-interval>`, for which the fractions' limits allow
        too. Where the data do not bound a threshold, its limit is infinite and a note says so.

        With more than 20,000 distinct scores, resamples are searched on bins. Next to a chosen
        threshold each score has its own bin, and further out a bin spans 1/200 of its distance from
        the threshold, counted in scores.

        Under a model of the marker, the percentile interval is widened in another way. On the
        model's scale, each limit's distance from the estimate is multiplied by
        :math:`\sqrt{m / (m - 1)} \; t_\nu / z`. Here :math:`z` and :math:`t_\nu` are the normal and
        Student quantiles for the level, and :math:`\nu` is :math:`m - 1`, or the degrees of freedom
        of the VUS if they are fewer. A class's fitted mean is a weighted sum of scores. With
        :math:`h_g` the weight of case or cluster :math:`g` in it, it rests on
        :math:`(\sum_g h_g^2)^2 / \sum_g h_g^4` of them at given covariates, and on Kish's number
        without covariates. :math:`m` is the lesser number of the two classes next to the threshold,
        and at least 2.

        References
        ----------
        %(clopper1934, efron1993, korn1998)s

        Examples
        --------
        >>> import ordinalstats as ost
        >>> X, y = ost.models.Gaussian([0, 1.5, 3], 1).sample([60, 60, 60], rng=0)
        >>> chosen = ost.cutpoints(y, X)
        >>> resampled = chosen.bootstrap(rng=0)
        >>> resampled.threshold_intervals.round(2).tolist()
        [[0.63, 1.52], [1.83, 3.14]]
        >>> chosen.true_class_fractions.round(2), resampled.corrected_fractions.round(2)
        (array([0.92, 0.4 , 0.87]), array([0.9 , 0.37, 0.85]))
        """
        level = check_proportion("confidence_level", confidence_level)
        check_choice("intervals", intervals, get_args(Intervals))
        calls, repeated = self._repeated(n_resamples, rng, n_jobs)
        return bootstrap_cutpoints(calls, repeated, self, level, intervals)

    @shared_docs
    @records_analysis
    def accuracy(
        self,
        *,
        prevalences: Any = None,
        kappa_weights: KappaWeights = "quadratic",
        confidence_level: float = 0.95,
        intervals: Intervals = "auto",
        n_resamples: int = 1999,
        rng: Seed = None,
        n_jobs: int | None = None,
    ) -> Accuracy:
        r"""Estimate sensitivity, specificity and related measures, corrected for optimism.

        This gives the tables of `ordinalstats.accuracy` for the chosen cut-points. The confidence
        intervals are for the population's values at those thresholds.

        Parameters
        ----------
        prevalences : array_like of shape (K,) or mapping, optional
            The population's class proportions, for the predictive values. The default is those
            that were stated for the costs, or else those of the sample.
        %(kappa_weights, confidence_level, accuracy_intervals)s
        n_resamples : int, default 1999
            The number of resamples, at least 19.
        %(rng, n_jobs)s

        Returns
        -------
        Accuracy
            The corrected measures. The column ``apparent`` of each table has the uncorrected ones,
            and ``confusion`` has the sample's own counts.

        Raises
        ------
        DegenerateDataError
            If a class has only one case or cluster.
        %(input_error)s

        Warns
        -----
        %(few_units_warning)s

        Notes
        -----
        Let :math:`R_{ij}(c)` be the proportion of class :math:`i` that thresholds :math:`c`
        classify as :math:`j`. The search is repeated on :math:`B` resamples, of which the
        :math:`b`-th has the proportions :math:`R_{ij}^b` and the best thresholds :math:`c^b`. The
        optimism is

        .. math::

            O_{ij} = \frac{1}{B} \sum_{b=1}^B \left\{ R_{ij}^b(c^b) - R_{ij}(c^b) \right\}.

        It is subtracted from the sample's proportions at the chosen thresholds. These are kept
        between 0 and 1, and each class's errors are rescaled so that its proportions sum to 1. All
        measures come from that table. Resamples show only about two thirds of the bias, so we make
        each interval span those for a correction of :math:`O_{ij}` and of :math:`1.5 \, O_{ij}`.
        A standard interval lies about the corrected estimate, and allows for no further bias.

        References
        ----------
        %(efron1993)s

        Examples
        --------
        >>> import ordinalstats as ost
        >>> X, y = ost.models.Gaussian([0, 1.5, 3], 1).sample([60, 60, 60], rng=0)
        >>> ost.cutpoints(y, X).accuracy(rng=0).overall.round(2)
                             estimate  standard_error   low  high  apparent
        measure
        accuracy                 0.70            0.03  0.62  0.77      0.73
        mean_absolute_error      0.31            0.04  0.24  0.40      0.28
        weighted_kappa           0.78            0.03  0.69  0.83      0.79
        """
        calls, repeated = self._repeated(n_resamples, rng, n_jobs)
        return accuracy_of(
            calls,
            [*records(self.notes), self._source.scarcity],
            prevalences=self._stated_prevalences if prevalences is None else prevalences,
            kappa_weights=kappa_weights,
            confidence_level=confidence_level,
            intervals=intervals,
            optimism=[repeated.optimism, FULL_OPTIMISM * repeated.optimism],
        )

    def to_frame(self) -> "pd.DataFrame":
        """Return each class's range of scores and its true class fraction.

        Returns
        -------
        pandas.DataFrame
            A row for each class, with the columns ``class``, ``from``, ``to`` and
            ``true_class_fraction``. ``from`` is the threshold shared with the class below, and
            ``to`` that shared with the class above, so they fall for a decreasing marker.

        Examples
        --------
        >>> from ordinalstats import cutpoints
        >>> cutpoints([1, 1, 2, 2, 3, 3], [1, 2, 3, 4, 5, 6]).to_frame()
           class  from   to  true_class_fraction
        0      1  -inf  2.5                  1.0
        1      2   2.5  4.5                  1.0
        2      3   4.5  inf                  1.0
        """
        import pandas as pd

        edges = self._rule.scale.to_scores(np.r_[-np.inf, self._rule.keys, np.inf])
        columns = {
            "from": edges[:-1],
            "to": edges[1:],
            "true_class_fraction": self.true_class_fractions,
        }
        return pd.DataFrame({"class": self.order, **columns})

    def _repeated(self, n_resamples: int, rng: Seed, n_jobs: Any) -> tuple[Calls, RepeatedSearch]:
        options = {"n_resamples": n_resamples, "rng": rng, "n_jobs": n_jobs}
        (repeated,) = RepeatedSearch.of([self._source], self._search, **options)
        return calls_of(self._source, self._rule), repeated

    def _title(self) -> str:
        return "Cut-points"

    def _details(self) -> dict[str, object]:
        fields: dict[str, object] = {
            "direction": self.direction,
            "thresholds": ", ".join(self._rule.texts),
            CRITERIA[self.criterion]: _display.number(self.value),
        }
        if self.standard_errors is not None:
            error = _display.number(self.value_standard_error)
            fields[CRITERIA[self.criterion]] = (
                f"{_display.number(self.value)} (standard error {error})"
            )
            fields["standard errors"] = ", ".join(f"{each:.3g}" for each in self.standard_errors)
        if self.prevalences is not None:
            fields["prevalences"] = ", ".join(map(_display.number, self.prevalences))
        if self.at_least:
            fields["floors"] = ", ".join(f"{float(x):g} for {k}" for k, x in self.at_least.items())
        return {**fields, **self._source.description}

    def _table(self) -> list[list[str]]:
        fractions = map(_display.number, self.true_class_fractions)
        return rule_table(self.order, self._rule.conditions(), fractions)


def choose_cutpoints(
    source: Source, criterion: str, costs: Any, prevalences: Any, at_least: Any
) -> Cutpoints:
    """Search a source's laws."""
    check_choice("criterion", criterion, CRITERIA)
    if criterion != "cost" and not (costs is None and prevalences is None):
        raise InputError(f'costs and prevalences need criterion="cost", not {criterion!r}.')
    if (criterion == "constrained") != (at_least is not None):
        raise InputError('criterion="constrained" and at_least={label: floor} need each other.')
    order, scale, shares, weighted = source.order, source.sample.scale, None, None
    if criterion == "cost":
        sizes = source.with_prevalences().laws.sizes if prevalences is None else None
        shares = as_prevalences(prevalences, order) if sizes is None else sizes / sizes.sum()
        weighted = shares[:, None] * as_costs(costs, order)
    floors = None if at_least is None else as_class_floors(at_least, order)
    search, laws = CutSearch(len(order), criterion, weighted, floors), source.laws
    if floors is not None:
        require_reachable(laws.cumulative(), floors, order)
    keys = search.thresholds(laws, midway=scale.values is None)
    rule, rates = ThresholdRule.chosen(keys, scale, source.seen_keys), laws.rates(keys)
    errors = None if search.losses is None else source.cut_errors(search.losses)

    notes: list[Note | None] = []
    if never := [label for label, called in zip(order, rates.T, strict=True) if not called.any()]:
        finding = f"The best thresholds classify no case as {preview(never)}."
        finding += " The standard errors take that choice as fixed, and are too small." * bool(
            errors
        )
        notes.append(Note("class_never_called", finding, DegenerateDataWarning))
    notes.append(source.reversal())
    announce(notes)
    notes.append(None if floors is None else floors_note())
    if source.units_behind is None:
        highest = search.highest_best(laws.cumulative())
        if (highest != laws.cut_levels.searchsorted(keys, "right")).any():
            notes.append(
                Note("tied_thresholds", "Other thresholds do equally well on this sample.")
            )
    source.sample.detach()
    return Cutpoints(
        thresholds=rule.thresholds,
        standard_errors=errors and errors[0],
        true_class_fractions=np.diag(rates).copy(),
        value=float(search.value(rates)),
        value_standard_error=errors and errors[1],
        criterion=criterion,
        prevalences=shares,
        at_least=None if at_least is None else dict(at_least),
        direction=scale.direction,
        **source.sample.cases.record(*source.notes, *notes),
        _rule=rule,
        _stated_prevalences=None if prevalences is None else shares,
        _source=source,
        _search=search,
    )
