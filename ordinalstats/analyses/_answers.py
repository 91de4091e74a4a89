"""The questions as methods of one result, whatever its source."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ordinalstats import _display
from ordinalstats._analysis import records_analysis
from ordinalstats._docstrings import shared_docs
from ordinalstats._inputs import class_positions, complete_rows
from ordinalstats._notes import Note, Notes, announce, records
from ordinalstats._typing import Floats, NanPolicy, Seed
from ordinalstats.combining._api import Subgroups, by_groups
from ordinalstats.estimates._api import Estimate, Intervals
from ordinalstats.questions._api import (
    Accuracy,
    BoundaryAUC,
    Criterion,
    Cutpoints,
    GreyZone,
    KappaWeights,
    MeanAUC,
    Measure,
    PartialArea,
    PartialVolume,
    PredictiveAbility,
    RankEstimate,
    Standardized,
    Volume,
    accuracy_at,
    accuracy_docs,
    choose_cutpoints,
    grey_zone_of,
)
from ordinalstats.roc._api import OnThreshold, ROCSurface, require_three_classes
from ordinalstats.sources._api import Source

Answer = TypeVar("Answer", bound=Estimate)


@shared_docs
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class VUSEstimate(Estimate):
    """An estimate of the VUS, which answers every other question about the same marker.

    It is returned by `vus`, `trinormal.fit`, `verification.fit` and
    `covariates.CovariateFit.estimate_at`. Each of those estimates the marker's distribution in
    every class, and each method here is a function of those distributions. Its standard error
    allows for the same counts, weights, clusters and strata, and for fitting any models.
    :doc:`/basics/questions` shows what holds for which.

    Attributes
    ----------
    %(estimate_fields, record)s

    See Also
    --------
    ordinalstats.vus : The formulas of the estimate and of its standard error.
    ordinalstats.compare : Compare markers by any of these measures.

    Examples
    --------
    >>> from ordinalstats import vus
    >>> result = vus([1, 1, 1, 2, 2, 2, 3, 3, 3], [1, 2, 5, 3, 4, 8, 6, 7, 9])
    >>> round(result.estimate, 4), round(result.standard_error, 4)
    (0.5556, 0.2722)
    >>> round(result.auc(1, 2).estimate, 4), round(result.concordance().estimate, 4)
    (0.7778, 0.8519)
    """

    _fit: RankEstimate

    @property
    def _source(self) -> Source:
        return self._fit.source

    @cached_property
    def surface(self) -> ROCSurface:
        """The ROC surface of the estimated distributions, with thresholds on the marker's scale.

        With unverified cases, its volume differs from ``estimate`` by a term of order 1/n, because
        a surface also compares each case with itself.
        """
        source, laws, notes = self._source, self._source.laws.score_laws, records(self.notes)
        if abs(laws.volume() - self.estimate) >= 1e-4:
            finding = (
                f"The estimate of the VUS is {_display.number(self.estimate)}. This surface's "
                "volume differs a little, as it is made from distribution functions alone."
            )
            notes += (Note("surface_volume", finding),)
        return ROCSurface(
            **self._record_of(self.order),
            notes=Notes(notes),
            _find_priors=partial(_prevalences, source),
            method=source.method,
            _laws=laws,
            _scale=source.sample.scale,
            _cases=source.observed,
        )

    @shared_docs
    @records_analysis
    def auc(self, lower: Hashable, upper: Hashable) -> Estimate:
        r"""Estimate the area under the ROC curve (AUC) of two of the classes.

        Parameters
        ----------
        %(class_pair)s

        Returns
        -------
        Estimate
            The AUC, whose chance level is 1/2.

        Raises
        ------
        %(class_pair_error)s

        Warns
        -----
        %(estimate_warnings)s

        Notes
        -----
        The AUC is :math:`P(X < Y) + \tfrac12 P(X = Y)`, for independent increasing scores :math:`X`
        of the lower class and :math:`Y` of the higher one. For a plain sample of equal weights,
        the standard error is that of DeLong et al. (1988).

        References
        ----------
        %(delong1988)s

        Examples
        --------
        >>> from ordinalstats import vus
        >>> area = vus([1, 1, 1, 2, 2, 2, 3, 3, 3], [1, 2, 5, 3, 4, 8, 6, 7, 9]).auc(1, 2)
        >>> round(area.estimate, 4), round(area.standard_error, 4)
        (0.7778, 0.2485)
        """
        return self._ask(Volume("AUC"), lower, upper)

    @shared_docs
    @records_analysis
    def partial_auc(
        self,
        lower: Hashable,
        upper: Hashable,
        *,
        min_specificity: float = 0.0,
        max_specificity: float = 1.0,
        min_sensitivity: float = 0.0,
        max_sensitivity: float = 1.0,
        standardized: bool = False,
    ) -> Estimate:
        r"""Estimate the area under a ROC curve within a band of specificity or sensitivity.

        Parameters
        ----------
        %(class_pair)s
        min_specificity, max_specificity : float, default 0 and 1
            The band of specificity that counts.
        min_sensitivity, max_sensitivity : float, default 0 and 1
            The band of sensitivity that counts.
        standardized : bool, default False
            Whether to give McClish's form, which is 1/2 for a useless marker and 1 for a perfect
            one. It is below 1/2 for a marker that does worse than chance within the bands.

        Returns
        -------
        Estimate
            The partial AUC.

        Raises
        ------
        %(class_pair_error)s
        InputError
            If a band is empty, or does not lie within 0 and 1.

        Warns
        -----
        %(estimate_warnings)s

        Notes
        -----
        Let :math:`R(p)` be the sensitivity of the ROC curve at the specificity :math:`p`. For
        specificities from :math:`a` to :math:`b`, and sensitivities from :math:`c` to :math:`d`,
        the area is

        .. math::

            A = \int_a^b \max\{\min\{R(p), d\} - c,\; 0\} \, dp.

        A perfect marker has :math:`A_1 = (b - a)(d - c)`, and a useless one the area :math:`A_0` of
        :math:`R(p) = 1 - p`. The standardized form is :math:`\{1 + (A - A_0) / (A_1 - A_0)\} / 2`,
        and its intervals are those of :math:`A`, rescaled.

        The standard error comes from each case's influence, which is its *placement* less the mean
        placement of its class. For an increasing score without ties and with :math:`b = d = 1`, a
        negative case has the placement :math:`\max\{\min\{\mathrm{Se}, R(a)\} - c,\; 0\}`, where
        :math:`\mathrm{Se}` is the sensitivity with its score as the threshold. A positive case has
        the same with sensitivity and specificity exchanged, and :math:`a` and :math:`c` too. With
        :math:`A(a, c)` for that area, the one with ceilings is
        :math:`A(a, c) - A(b, c) - A(a, d) + A(b, d)`, and the placements combine likewise.

        References
        ----------
        %(dodd2003, mcclish1989)s

        Examples
        --------
        >>> from ordinalstats import vus
        >>> result = vus([0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 6, 4, 5, 7, 8])
        >>> part = result.partial_auc(0, 1, min_specificity=0.75)
        >>> part.estimate, part.chance
        (0.125, 0.03125)
        >>> band = {"min_specificity": 0.5, "max_specificity": 0.9}
        >>> round(result.partial_auc(0, 1, **band, standardized=True).estimate, 4)
        0.8661
        """
        question = PartialArea(min_specificity, min_sensitivity, max_specificity, max_sensitivity)
        area = self._ask(question, lower, upper)
        if not standardized:
            return area
        record = {**area._record_of(area.order), "notes": area.notes, "variance": area.variance}
        return Estimate._of(Standardized.of(area._fit), direction=area.direction, **record)

    @shared_docs
    @records_analysis
    def boundary_auc(self, label: Hashable, *, prevalences: Any = None) -> Estimate:
        r"""Estimate the AUC of one class and those above it, against the rest.

        This is the AUC for "stage 3 or worse". It depends on the mix of classes on each side of
        the boundary, which a note states.

        Parameters
        ----------
        label : hashable
            The lowest class that counts as positive.
        prevalences : array_like of shape (K,) or mapping, optional
            The population's class proportions, which are positive, sum to 1 and count as known.
            By default the sample's are used, and count as estimates.

        Returns
        -------
        Estimate
            The AUC, whose chance level is 1/2.

        Raises
        ------
        InputError
            If ``label`` is the lowest class or no class, or ``prevalences`` are invalid.

        Warns
        -----
        %(estimate_warnings)s

        Notes
        -----
        With :math:`A_{jk}` the AUC of classes :math:`j` and :math:`k`, :math:`\pi_k` the
        prevalences and :math:`b` the boundary, it is

        .. math::

            \frac{\sum_{j < b \le k} \pi_j \pi_k A_{jk}}{\sum_{j < b \le k} \pi_j \pi_k}.

        For a plain sample at its own prevalences, the estimate, the standard error and the
        intervals are those of `vus` after merging the classes on each side.

        References
        ----------
        %(delong1988)s

        Examples
        --------
        >>> from ordinalstats import vus
        >>> result = vus([1, 1, 1, 2, 2, 2, 3, 3, 3], [1, 2, 5, 3, 4, 8, 6, 7, 9])
        >>> round(result.boundary_auc(3).estimate, 4)
        0.8889
        >>> round(result.boundary_auc(3, prevalences=[0.8, 0.1, 0.1]).estimate, 4)
        0.9753
        """
        return self._ask(BoundaryAUC.at(self.order, label, prevalences))

    @shared_docs
    @records_analysis
    def mean_pairwise_auc(self) -> Estimate:
        r"""Estimate the unweighted mean of the AUCs of all pairs of classes.

        Returns
        -------
        Estimate
            The value of `mean_pairwise_auc_score` with its uncertainty. Its chance level is 1/2.

        Warns
        -----
        %(estimate_warnings)s

        Notes
        -----
        With :math:`A_{jk}` the AUC of classes :math:`j` and :math:`k`, the mean for :math:`K`
        classes is :math:`2 \sum_{j < k} A_{jk} / \{K (K - 1)\}`. The standard error allows for the
        classes that pairs have in common.

        Examples
        --------
        >>> from ordinalstats import vus
        >>> result = vus([1, 1, 1, 2, 2, 2, 3, 3, 3], [1, 2, 5, 3, 4, 8, 6, 7, 9])
        >>> mean = result.mean_pairwise_auc()
        >>> round(mean.estimate, 4), round(mean.standard_error, 4)
        (0.8519, 0.0907)
        """
        return self._ask(MeanAUC.plain(len(self.order)))

    @shared_docs
    @records_analysis
    def concordance(self) -> Estimate:
        r"""Estimate the C-index, at the prevalences of the sample.

        Returns
        -------
        Estimate
            The value of `concordance_score` with its uncertainty. Its chance level is 1/2.

        Warns
        -----
        %(estimate_warnings)s

        Notes
        -----
        With :math:`A_{jk}` the AUC of classes :math:`j` and :math:`k`, and :math:`n_k` the size or
        total weight of class :math:`k`, the C-index is
        :math:`\sum_{j < k} n_j n_k A_{jk} / \sum_{j < k} n_j n_k`. The :math:`n_k` count as fixed,
        unless there are strata, unverified cases or covariates. Then they are estimated
        prevalences, and the standard error allows for their variation too.

        Examples
        --------
        >>> from ordinalstats import vus
        >>> index = vus([1, 1, 1, 1, 2, 2, 3, 3, 3], [1, 2, 5, 3, 4, 8, 6, 7, 9]).concordance()
        >>> round(index.estimate, 4), round(index.standard_error, 4)
        (0.8846, 0.0666)
        """
        return self._ask(MeanAUC.concordance())

    @shared_docs
    @records_analysis
    def cpa(self) -> Estimate:
        r"""Estimate the coefficient of predictive ability (CPA), at the prevalences of the sample.

        It is like the C-index, but a pair of cases counts more the further apart their classes are.

        Returns
        -------
        Estimate
            The value of `ROCSurface.cpa` with its uncertainty. Its chance level is 1/2.

        Warns
        -----
        %(estimate_warnings)s

        Notes
        -----
        With :math:`A_{jk}` the AUC of the classes in positions :math:`j` and :math:`k`, and
        :math:`n_k` the size or total weight of class :math:`k`, the coefficient is
        :math:`\sum_{j < k} (k - j) n_j n_k A_{jk} / \sum_{j < k} (k - j) n_j n_k`. The :math:`n_k`
        count as fixed or as estimated just as in `VUSEstimate.concordance`.

        References
        ----------
        %(gneiting2022)s

        Examples
        --------
        >>> from ordinalstats import vus
        >>> found = vus([1, 1, 1, 1, 2, 2, 3, 3, 3], [1, 2, 5, 3, 4, 8, 6, 7, 9]).cpa()
        >>> round(found.estimate, 4), round(found.standard_error, 4)
        (0.9211, 0.0456)
        """
        return self._ask(PredictiveAbility())

    @shared_docs
    @records_analysis
    def partial_vus(self, min_alpha: float = 0.0, min_gamma: float = 0.0) -> Estimate:
        r"""Estimate the volume under the part of the surface where both outer classes do well.

        This is for three classes.

        Parameters
        ----------
        %(vus_floors)s

        Returns
        -------
        Estimate
            The partial VUS, which is not rescaled.

        Raises
        ------
        InputError
            If there are not three classes, or a floor is below 0 or not below 1.

        Warns
        -----
        %(estimate_warnings)s

        Notes
        -----
        Write :math:`a` for ``min_alpha`` and :math:`c` for ``min_gamma``. The partial VUS is the
        integral of `ROCSurface.height` over :math:`\alpha \ge a` and :math:`\gamma \ge c`. For an
        increasing score that is

        .. math::

            E\bigl[\max\{F_1(X_2) - a,\; 0\} \, \max\{1 - F_3(X_2) - c,\; 0\}\bigr],

        where :math:`X_2` is a score of the middle class, :math:`F_k` is the distribution function
        of class :math:`k`, and ties are broken at random. A perfect marker has
        :math:`(1 - a)(1 - c)`, and a useless one :math:`\max(0, 1 - a - c)^3 / 6`.

        The standard error comes from the cases' *placements*. That of a middle case is the product
        in the brackets. Without ties, a case of the first class has the sum of
        :math:`\max\{1 - F_3 - c,\; 0\} / n_2` over those of the :math:`n_2` middle cases that lie
        above it and have :math:`F_1 \ge a`. The last class mirrors the first.

        Examples
        --------
        >>> from ordinalstats import vus
        >>> result = vus([1, 1, 1, 2, 2, 2, 3, 3, 3], [1, 2, 5, 3, 4, 8, 6, 7, 9])
        >>> part = result.partial_vus(0.25, 0.25)
        >>> round(part.estimate, 4), round(part.chance, 4)
        (0.2292, 0.0208)
        """
        require_three_classes(self.order, "partial_vus", "Analyse three of them.")
        return self._ask(PartialVolume(min_alpha, min_gamma))

    @accuracy_docs
    @records_analysis
    def accuracy(
        self,
        thresholds: ArrayLike | None = None,
        *,
        on_threshold: OnThreshold = None,
        prevalences: Any = None,
        kappa_weights: KappaWeights = "quadratic",
        confidence_level: float = 0.95,
        intervals: Intervals = "auto",
    ) -> Accuracy:
        r"""Estimate sensitivity, specificity and related measures at thresholds stated in advance.

        For thresholds that were chosen on these same cases, use `Cutpoints.accuracy`.

        Parameters
        ----------
        %(thresholds_or_grades, stated_side, population_prevalences, kappa_weights)s
        %(confidence_level, accuracy_intervals)s

        Returns
        -------
        Accuracy
            The cross-tabulation, and tables of measures by boundary, by class and overall.

        Raises
        ------
        DegenerateDataError
            If a model or a correction has no standard errors.
        InputError
            If a score equals a threshold and ``on_threshold`` is not given, or an argument is
            invalid.

        Warns
        -----
        %(few_units_warning)s
            Also if negative weights put a cell of the table below 0. It is taken as 0.

        Notes
        -----
        With :math:`F_k` the estimated distribution function of class :math:`k`, and :math:`\pi_k`
        its estimated prevalence, the proportion of all cases that are of class :math:`k` and
        classified as :math:`j` is :math:`\pi_k \{F_k(t_j) - F_k(t_{j-1})\}`. Every measure follows
        from this table, as in `ordinalstats.accuracy`.

        Examples
        --------
        >>> from ordinalstats import vus
        >>> result = vus([0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 6, 4, 5, 7, 8])
        >>> result.accuracy(3.5).estimate("specificity").estimate
        0.75
        """
        return accuracy_at(
            self._source,
            thresholds,
            on_threshold,
            prevalences=prevalences,
            kappa_weights=kappa_weights,
            confidence_level=confidence_level,
            intervals=intervals,
        )

    @shared_docs
    @records_analysis
    def cutpoints(
        self,
        *,
        criterion: Criterion = "youden",
        costs: ArrayLike | None = None,
        prevalences: Any = None,
        at_least: Mapping[Any, float] | None = None,
    ) -> Cutpoints:
        """Find the best ordered thresholds on the estimated distributions.

        The search is global. `ordinalstats.cutpoints` has the formula of each criterion.

        Parameters
        ----------
        %(cut_criteria)s

        Returns
        -------
        Cutpoints
            The thresholds on the marker's own scale. Its ``bootstrap`` gives their confidence
            intervals, and its ``accuracy`` their table, with any models refitted on each resample.

        Raises
        ------
        DegenerateDataError
            If no thresholds reach the floors.
        InputError
            If an argument is invalid, or does not go with the criterion.

        Warns
        -----
        DegenerateDataWarning
            If the best thresholds classify no case as some class.
        %(reversed_warning)s

        Examples
        --------
        >>> from ordinalstats import trinormal, vus
        >>> stage, marker = [1, 1, 1, 1, 2, 2, 2], [1, 2, 3, 5, 4, 6, 8]
        >>> vus(stage, marker).cutpoints().thresholds
        array([3.5])
        >>> trinormal.fit(stage, marker).cutpoints().thresholds.round(2)
        array([4.41])
        """
        return choose_cutpoints(self._source, criterion, costs, prevalences, at_least)

    @accuracy_docs
    @records_analysis
    def grey_zone(
        self,
        *,
        min_sensitivity: float | None = None,
        min_specificity: float | None = None,
        boundary: Hashable = None,
        thresholds: ArrayLike | None = None,
        on_threshold: OnThreshold | tuple[OnThreshold, OnThreshold] = None,
        prevalences: Any = None,
        confidence_level: float = 0.95,
        intervals: Intervals = "auto",
        n_resamples: int = 1999,
        rng: Seed = None,
        n_jobs: int | None = None,
    ) -> GreyZone:
        r"""Rule cases out at one threshold and in at another, and leave those between undecided.

        The thresholds are stated, or else chosen under the floors. The accuracy of chosen ones is
        corrected for optimism.

        Parameters
        ----------
        min_sensitivity : float, default 0.9
            The least sensitivity of the rule-out threshold, strictly between 0 and 1.
        min_specificity : float, default 0.9
            The least specificity of the rule-in threshold.
        boundary : label, optional
            The lowest class that counts as positive. With two classes it can be left out.
        thresholds : pair, optional
            Two thresholds that were stated in advance, as (low, high) on the marker's own scale.
            For a decreasing marker they may also be given as (rule-out, rule-in).
        on_threshold : {"lower", "higher"} or a pair of them, optional
            Whether a case on a stated threshold goes towards being ruled out ("lower") or ruled in
            ("higher"). It is required if there is such a case. For an increasing marker,
            ("higher", "lower") leaves the cases on both thresholds undecided. A pair is in the
            order in which the thresholds are written.
        prevalences : array_like of shape (K,) or mapping, optional
            The population's class proportions, for which the floors and all measures then hold.
            They are positive, sum to 1 and count as known. By default the sample's are used.
        %(confidence_level, accuracy_intervals)s
        n_resamples : int, default 1999
            The number of resamples for the optimism of chosen thresholds, at least 19.
        %(rng, n_jobs)s

        Returns
        -------
        GreyZone
            The thresholds, the share of cases left undecided, and the accuracy outside the zone.

        Raises
        ------
        DegenerateDataError
            If thresholds are to be chosen, and a class has only one case or cluster.
        InputError
            If both floors and thresholds are given, or an argument is invalid.

        Warns
        -----
        %(few_units_warning)s
            Also if no case can be ruled out, or none ruled in, under the floors.
        %(reversed_warning)s

        Notes
        -----
        With :math:`\mathrm{Se}(t)` and :math:`\mathrm{Sp}(t)` the rates at the boundary, and
        :math:`a` and :math:`b` their floors, the rule-out and the rule-in threshold are

        .. math::

            \arg\max_{t:\, \mathrm{Se}(t) \ge a} \mathrm{Sp}(t) \qquad \text{and} \qquad
            \arg\max_{t:\, \mathrm{Sp}(t) \ge b} \mathrm{Se}(t).

        If some threshold reaches both floors, there is no zone, and a note says so. Both thresholds
        are then the one of those with the greatest Youden's index. The measures have the intervals
        of `ordinalstats.accuracy`, and the correction is that of `Cutpoints.accuracy`.

        Examples
        --------
        >>> import numpy as np
        >>> from ordinalstats import vus
        >>> stage = np.repeat([1, 2, 3], 100)
        >>> marker = np.random.default_rng(0).normal(stage)  # Simulated.
        >>> zone = vus(stage, marker).grey_zone(boundary=3, rng=0)
        >>> zone.thresholds.round(2), round(zone.estimate("undecided").estimate, 2)
        (array([1.71, 2.92]), 0.39)
        """
        return grey_zone_of(
            self._source,
            floors={"sensitivity": min_sensitivity, "specificity": min_specificity},
            thresholds=thresholds,
            boundary=boundary,
            on_threshold=on_threshold,
            prevalences=prevalences,
            confidence_level=confidence_level,
            intervals=intervals,
            n_resamples=n_resamples,
            rng=rng,
            n_jobs=n_jobs,
        )

    @shared_docs
    @records_analysis
    def by(
        self,
        groups: Any,
        *,
        nan_policy: NanPolicy = "raise",
        confidence_level: float = 0.95,
        intervals: Intervals = "auto",
    ) -> Subgroups:
        """Repeat the analysis in each subgroup, test whether the VUS differs, and pool it.

        Any models are fitted again within each group, so that none borrows another's accuracy.
        `ordinalstats.subgroups` has the formulas.

        Parameters
        ----------
        groups : array_like of shape (n,), or str
            The group of each row that the analysis was given, or the name of a column that its
            ``data`` has now. There may be at most 100 groups.
        %(nan_policy, confidence_level, intervals)s

        Returns
        -------
        Subgroups
            Each group's result, which answers every question too; the test; and the pooled VUS.

        Raises
        ------
        DegenerateDataError
            If fewer than two groups can be estimated.
        MissingValueError
            If a group is missing, and ``nan_policy`` is "raise".
        %(input_error)s

        Warns
        -----
        DegenerateDataWarning
            If a group is left out for having too few cases, or if a group's own result warns.

        Examples
        --------
        >>> from ordinalstats import vus
        >>> table = {"y": [0, 0, 1, 1] * 2, "marker": [1, 2] * 4, "sex": [*"ffffmmmm"]}
        >>> result = vus("y", "marker", data=table, counts=[90, 10, 10, 90, 60, 40, 40, 60])
        >>> result.by("sex").to_frame()["estimate"].round(2).to_dict()
        {'f': 0.9, 'm': 0.6}
        """
        cases = self._source.sample.cases
        groups, labels = self._source.sample.column(groups, "groups")
        is_used = np.zeros(len(labels), dtype=bool)
        is_used[cases.positions] = True
        complete_rows([labels], nan_policy, is_used)
        ask = partial(answer, type(self), Volume())
        return by_groups(self._source, labels, groups, ask, confidence_level, intervals)

    def _details(self) -> dict[str, object]:
        return {**self._source.description, **super()._details()}

    def _ask(self, question: Measure, *pair: Hashable) -> Estimate:
        source = self._source.select(class_positions(self.order, pair)) if pair else self._source
        inherited = records(source.sample.cases.record(*source.notes, about=source.order)["notes"])
        result = answer(Estimate, question, source)
        announce(note for note in records(result.notes) if note not in inherited)
        return result


def answer(kind: type[Answer], question: Measure, source: Source) -> Answer:
    """Put a question to a source, with cautions in the result's notes alone."""
    fit = RankEstimate.of(question, source)
    source.sample.detach()
    record = source.sample.cases.record(
        *source.notes, *fit.notes, question.note(source), about=source.order
    )
    direction = source.sample.scale.direction
    variance = "replicate weights" if source.sample.cases.replicates else source.variance
    return kind._of(fit, variance=variance, direction=direction, **record)


def _prevalences(source: Source) -> Floats:
    sizes = source.with_prevalences().laws.sizes
    return sizes / sizes.sum()
