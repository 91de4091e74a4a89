"""What every model says about scoring rules: which is optimal, and how good any other is."""

from abc import abstractmethod
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ordinalstats._inputs import (
    ScoreScale,
    as_finite,
    as_generator,
    check_choice,
    check_integer,
    check_proportion,
    class_position,
)
from ordinalstats._typing import Array, Floats, Seed
from ordinalstats.errors import InputError, NoOptimalRuleError
from ordinalstats.models import _noise, _optimality
from ordinalstats.models._docstrings import shared_docs
from ordinalstats.models._expectations import Expectations
from ordinalstats.models._numerics import assignments
from ordinalstats.models._numerics.finite import (
    DEFAULT_POINTS,
    SCRAMBLINGS,
    SampledLaws,
    margin_of,
    points_in_a_scrambling,
    sobol_points,
    unseen_mass,
)
from ordinalstats.models._rules import Rule, as_function
from ordinalstats.models._variance import Cells, exact_variance
from ordinalstats.models._verdicts import MLRCheck, NoiseCondition, OptimalityCheck
from ordinalstats.roc._api import (
    QUASI_MONTE_CARLO,
    Approximation,
    ROCSurface,
    ScoreLaws,
    ScoreTable,
    shortfall,
)


@shared_docs
class Model(Expectations):
    r"""A joint distribution of features X and a class Y in 1..K, with known ROC quantities.

    This is the type of all models. Make one with `models.Gaussian`, `models.Discrete` or another of
    those listed below. A model gives its densities and samples, says whether an optimal ranking
    exists, and computes the true ROC surface of any scoring rule.

    Attributes
    ----------
    %(model_attributes)s

    See Also
    --------
    ordinalstats.models.Gaussian : Normal classes, in any number of dimensions.
    ordinalstats.models.ExponentialFamily : Classes from a one-parameter exponential family.
    ordinalstats.models.UniformNoise : Classes cut from a latent value plus noise.
    ordinalstats.models.Univariate : Any scipy.stats distribution in each class.
    ordinalstats.models.Discrete : Classes on a finite space, in exact fractions.

    Notes
    -----
    Class :math:`k` has the prior probability :math:`\pi_k` and the density :math:`f_k`. A scoring
    rule is a function :math:`s` of the features, whose larger values point to higher classes.

    Examples
    --------
    >>> from ordinalstats.models import Gaussian
    >>> Gaussian([0, 1, 2], 1)
    Gaussian model
      classes   3
      features  1
      priors    0.3333, 0.3333, 0.3333
    """

    @shared_docs
    def check_mlr(self) -> MLRCheck:
        """Decide whether the likelihood ratios are monotone (MLR), so that a rule is optimal.

        Returns
        -------
        MLRCheck
            The verdict and how it was reached. If MLR fails, its ``witness`` holds two points that
            two ratios put in opposite orders.

        Notes
        -----
        For classes :math:`l < k` with densities :math:`f_l` and :math:`f_k`, define the minor

        .. math::

            M_{lk}(x, x') = f_l(x) f_k(x') - f_k(x) f_l(x').

        MLR holds if there are no points :math:`x, x'` at which one minor is positive and another is
        negative. It always holds for two classes. Where the densities share a support, this is the
        assumption of Clémençon, Robbiano and Vayatis (:claim:`CRV-A1`). An optimal rule exists
        exactly when it holds (:claim:`CRV-P1`).

        Where no argument or enumeration settles the question, log densities are compared on a grid.
        If that search finds no violation, the result's ``proved`` is False.

        References
        ----------
        %(clemencon2013)s

        Examples
        --------
        >>> from ordinalstats.models import Gaussian
        >>> Gaussian([0, 1, 2], [1, 1, 4]).check_mlr().holds
        False
        """
        return self._mlr

    @shared_docs
    def optimal_score(self, X: ArrayLike) -> Array:
        """Compute the scores that an optimal rule gives.

        Every strictly increasing function of an optimal rule is optimal too. The model chooses a
        simple one, such as x itself.

        Parameters
        ----------
        %(points)s

        Returns
        -------
        ndarray of shape (n,)
            The score of each point. Larger scores point to higher classes.

        Raises
        ------
        %(no_optimal_rule, points_error)s

        Examples
        --------
        >>> from ordinalstats.models import Gaussian
        >>> Gaussian([2, 1, 0], 1).optimal_score([1, 5]).tolist()
        [-1.0, -5.0]
        """
        self._require_mlr()
        return self._optimal_score(self._points(X))

    @shared_docs
    def optimal_surface(self) -> ROCSurface:
        """Compute the true ROC surface of an optimal rule.

        No rule's surface rises above it anywhere (:claim:`CRV-T1`).

        Returns
        -------
        ROCSurface
            The surface, with all the methods of a sample's. It carries a note if the monotone
            likelihood ratios rest on a numerical search.

        Raises
        ------
        %(no_optimal_rule)s

        References
        ----------
        %(clemencon2013)s

        Examples
        --------
        >>> from ordinalstats.models import Gaussian
        >>> round(Gaussian([0, 1, 2], 1).optimal_surface().auc(1, 3), 10)
        0.9213503965
        """
        return self._optimal_surface

    @shared_docs
    def optimal_vus(self) -> Any:
        r"""Compute the largest volume under the ROC surface (VUS) that any rule has.

        Returns
        -------
        Approximation or Fraction
            The VUS of an optimal rule: a float that has an
            ``error`` and a ``method``, or a Fraction for a `models.Discrete` model given in
            fractions.

        Raises
        ------
        %(no_optimal_rule)s

        Warns
        -----
        %(inaccurate)s

        Notes
        -----
        Let :math:`s^*` be an optimal rule, and draw :math:`X_k` from class :math:`k`,
        independently. Then, with ties broken at random,

        .. math::

            \mathrm{VUS}^* = P\{s^*(X_1) < \dots < s^*(X_K)\}.

        No rule has a larger VUS (:claim:`CRV-P8`).

        References
        ----------
        %(clemencon2013)s

        Examples
        --------
        >>> from ordinalstats.models import Gaussian
        >>> round(Gaussian([0, 0, 0], 1).optimal_vus(), 10)
        0.1666666667
        """
        return self._optimal_surface.vus

    @shared_docs
    def ideal_vus(self, *, n_points: int = DEFAULT_POINTS, rng: Seed = 0) -> Any:
        r"""Compute the ideal observer's volume, which no rule's VUS exceeds.

        The ideal observer is shown one case from each class, and matches them to the classes in the
        likeliest way, using no order. Its volume is the probability that it gets them all right.
        With monotone likelihood ratios, that is `models.Model.optimal_vus`. Without them, what it
        has beyond a rule's VUS is lost by that rule, or by ranking on one scale at all.

        Parameters
        ----------
        %(quasi_monte_carlo)s

        Returns
        -------
        Approximation or Fraction
            The volume: a float that has an ``error`` and a ``method``, or a Fraction for a
            `models.Discrete` model given in fractions that is small enough to sum.

        Raises
        ------
        InputError
            If the likelihood ratios are not monotone, and there are more than 10 classes.

        Notes
        -----
        With the class densities :math:`f_k`, and :math:`\sigma` any permutation of the classes, the
        volume is

        .. math::

            \frac{1}{K!} \int \max_\sigma \prod_k f_{\sigma(k)}(x_k) \, dx_1 \cdots dx_K.

        It does not depend on the priors, or on the order in which the classes are listed. Without
        monotone likelihood ratios, a finite space is summed if it has at most 194 points for three
        classes, 56 for four or 27 for five. Other models need quasi-Monte Carlo.

        References
        ----------
        %(he2008)s

        Examples
        --------
        >>> from ordinalstats.models import Gaussian
        >>> crossing = Gaussian([0, 1, 2], [1, 1, 4])
        >>> round(crossing.ideal_vus(), 3), round(crossing.surface([1]).vus, 3)
        (0.498, 0.478)
        """
        size = points_in_a_scrambling(n_points)
        if self._mlr.holds:
            is_sampled = self._optimal_surface.method == QUASI_MONTE_CARLO
            if not is_sampled or self.n_classes > assignments.MAX_CLASSES:
                return self.optimal_vus()
        elif self.n_classes > assignments.MAX_CLASSES:
            raise InputError(
                f"Without MLR, ideal_vus takes at most {assignments.MAX_CLASSES} classes, not "
                f"{self.n_classes}."
            )
        return self._ideal_vus(size, as_generator(rng))

    @shared_docs
    def surface(self, rule: Rule, *, n_points: int = DEFAULT_POINTS, rng: Seed = 0) -> ROCSurface:
        r"""Compute the true ROC surface of any scoring rule.

        The model need not have an optimal rule.

        Parameters
        ----------
        %(rule, quasi_monte_carlo)s

        Returns
        -------
        ROCSurface
            The surface, with all the methods of a sample's. Its
            ``method`` says how it was computed, and its ``vus`` has a numerical ``error`` unless it
            is a Fraction.

        Raises
        ------
        %(rule_error)s

        Notes
        -----
        Let :math:`G_k` be the distribution function of the score in class :math:`k`. If no scores
        tie, the volume under the surface is :math:`A_K(\infty)`, where :math:`A_0 = 1` and

        .. math::

            A_k(t) = \int_{-\infty}^t A_{k-1}(u) \, dG_k(u).

        Ties are broken at random. Exact sums or quadrature are used on finite spaces, for one
        feature, and for linear coefficients under `models.Gaussian`. Other rules need quasi-Monte
        Carlo, as does a function of one feature that turns 100 times or more.

        A function of one feature is followed on a grid with about 1/20,000 of each class in a step.
        A narrower spike can be missed, and ``error`` cannot show that.

        Steps finer than that grid, as in ``np.round(x, 4)``, are taken for a slope, which ``error``
        does not show either. A rule is taken as the computer evaluates it, so where ``tanh`` rounds
        to 1 its scores tie. A discrete distribution is listed up to ``2**20`` points on each side
        of its median.

        Mass that lies closer to a point than floats can resolve may count as tied, and ``error``
        allows for that. It happens in beta distributions with a second shape near 0. The optimal
        rules of `models.ExponentialFamily.gamma` and `models.ExponentialFamily.beta` are followed
        on the scale of their statistic, and have no such limit.

        The ``error`` of quasi-Monte Carlo is from 16 scramblings. It is never below 5 over the
        number of points, which is the mass that all of them could miss, so a larger ``n_points``
        lowers it.

        Examples
        --------
        >>> from ordinalstats.models import Gaussian
        >>> round(Gaussian([0, 0, 0], [1, 4, 9]).surface(lambda X: X[:, 0]).auc(1, 2), 10)
        0.5
        """
        check_integer("n_points", n_points, 1024)
        if callable(rule) and rule == self.optimal_score and n_points == DEFAULT_POINTS:
            return self._optimal_surface
        laws = self._exact_laws(rule)
        return self._wrap(laws or self._sampled_laws(self._function(rule), n_points, rng))

    @shared_docs
    def regret(
        self,
        rule: Rule,
        *,
        measure: Literal["vus", "cpa"] = "vus",
        n_points: int = DEFAULT_POINTS,
        rng: Seed = 0,
    ) -> Any:
        r"""Compute by how much a rule's VUS, or its CPA, falls short of the largest possible.

        Parameters
        ----------
        %(rule)s
        measure : {"vus", "cpa"}, default "vus"
            The volume under the surface, or the coefficient of predictive ability at the model's
            priors. The latter has a regret under every model.
        %(quasi_monte_carlo)s

        Returns
        -------
        Approximation or Fraction
            The regret, which is never negative: a float that has an
            ``error`` and a ``method``, or a Fraction for a `models.Discrete` model given in
            fractions.

        Raises
        ------
        NoOptimalRuleError
            For the VUS, if the likelihood ratios are not monotone. The exception is a
            `models.Discrete` model of up to 10 points, where the rule is compared with
            `models.Discrete.best_ordering`.
        %(rule_error)s

        Warns
        -----
        %(inaccurate)s

        Notes
        -----
        The regret of a rule :math:`s` is :math:`\mathrm{VUS}(s^*) - \mathrm{VUS}(s)`, where
        :math:`s^*` is an optimal rule. If the optimal VUS needs quasi-Monte Carlo, both rules are
        scored on the same points, so that most of their errors cancel.

        The best rule for `ROCSurface.cpa` is the expected class, `models.Model.regression`, with or
        without monotone likelihood ratios.

        Examples
        --------
        >>> from ordinalstats.models import Gaussian
        >>> round(Gaussian([[0, 0], [1, 1], [2, 2]], 1).regret([1, 0]), 6)
        0.15032
        >>> round(Gaussian([0, 1, 2], [1, 1, 4]).regret([1], measure="cpa"), 6)
        0.008194
        """
        check_integer("n_points", n_points, 1024)
        check_choice("measure", measure, ("vus", "cpa"))
        if measure == "cpa":
            rules = self.optimal_score if self._mlr.holds else self.regression, rule
            surfaces = (self.surface(each, n_points=n_points, rng=rng) for each in rules)
            return _excess(*(surface.cpa() for surface in surfaces))
        best = self._best_vus()
        if getattr(best, "method", None) == QUASI_MONTE_CARLO:
            seed = int(as_generator(rng).integers(2**63))
            optimal, own = (
                self._sampled_laws(function, n_points, seed)
                for function in (self._optimal_score, self._function(rule))
            )
            return optimal.excess_over(own)
        return _excess(best, self.surface(rule, n_points=n_points, rng=rng).vus)

    @shared_docs
    def vus_variance(self, class_sizes: ArrayLike, rule: Rule | None = None) -> Approximation:
        r"""Compute the exact variance of the sample VUS, at fixed class sizes.

        It allows for ties, and makes no large-sample approximation.

        Parameters
        ----------
        class_sizes : int or array_like of shape (K,)
            The number of cases in every class, or in each. Each is at least 1.
        %(optional_rule)s

        Returns
        -------
        Approximation
            The variance, as a float that has a numerical ``error``.

        Raises
        ------
        %(no_default_rule)s
        InputError
            If there are more than 20 classes, or the sizes or the rule are not valid.

        Notes
        -----
        The sample VUS is a U-statistic. Its kernel :math:`h` is the probability that K cases, one
        from each class, are scored in class order when ties are broken at random. Let :math:`c_S`
        be the covariance of :math:`h` between two such tuples that share their cases from the
        classes in :math:`S`, and no others. With :math:`n_k` cases in class :math:`k`, the variance
        is

        .. math::

            \sum_{S \subseteq \{1, \dots, K\}} c_S
            \prod_{k \in S} \frac{1}{n_k} \prod_{k \notin S} \left(1 - \frac{1}{n_k}\right).

        The sum is found by a recursion over the scores, without listing the subsets.

        References
        ----------
        %(hoeffding1948)s

        Examples
        --------
        Two identical classes of sizes m and n give the null variance of the Mann-Whitney statistic,
        (m + n + 1) / (12 m n).

        >>> from ordinalstats.models import Gaussian
        >>> round(Gaussian([0, 0], 1).vus_variance([3, 4], [1]) * 12 * 3 * 4, 6)
        8.0
        """
        sizes = as_finite("class_sizes", class_sizes)
        is_whole = (sizes >= 1) & (sizes == np.floor(sizes))
        if sizes.shape not in ((), (self.n_classes,)) or not is_whole.all():
            raise InputError(
                f"class_sizes must be one whole number of at least 1, or {self.n_classes} of "
                f"them; not {class_sizes!r:.80}."
            )
        return exact_variance(self._laws_of(rule), np.broadcast_to(sizes, self.n_classes))

    @shared_docs
    def vus_variance_terms(self, rule: Rule | None = None) -> Floats:
        r"""Compute each class's term in the large-sample variance of the sample VUS.

        Parameters
        ----------
        %(optional_rule)s

        Returns
        -------
        ndarray of shape (K,)
            The terms. Those below about 1e-20 are lost to rounding.

        Raises
        ------
        %(no_default_rule, rule_error)s

        Notes
        -----
        Draw :math:`X_k` from each class :math:`k`, and let :math:`h` be the probability that these
        are scored in class order when ties are broken at random. The placement value of a case is
        the mean of :math:`h` with that case held fixed, and the term of its class is the variance
        of that value:

        .. math::

            \sigma_k^2 = \mathrm{Var}\{E(h \mid X_k)\}.

        With :math:`n_k` cases in class :math:`k`, the variance of the sample VUS approaches
        :math:`\sum_k \sigma_k^2 / n_k` as the classes grow.

        References
        ----------
        %(hoeffding1948)s

        Examples
        --------
        >>> from ordinalstats.models import Gaussian
        >>> (Gaussian([0, 0, 0], 1).vus_variance_terms([1]) * 180).round(6)
        array([4., 1., 4.])
        """
        return Cells.of(self._laws_of(rule), 2**14).class_terms

    @shared_docs
    def best_allocation(self, total: int, rule: Rule | None = None) -> tuple[int, ...]:
        r"""Divide a number of cases among the classes, for the least variance of the sample VUS.

        Parameters
        ----------
        total : int
            The number of cases, from K to ``10**12``.
        %(optional_rule)s

        Returns
        -------
        tuple of int
            The size of each class, lowest class first. Each is at least 1.

        Raises
        ------
        DegenerateDataError
            If one case from each class gives a variance below 1e-10, as when the classes hardly
            overlap. Rounding would then decide the allocation.
        %(no_default_rule)s
        InputError
            If there are more than 20 classes, or the total or the rule is not valid.

        Notes
        -----
        In large samples the best sizes are :math:`n_k \propto \sigma_k`, where the
        :math:`\sigma_k^2` are the terms of `models.Model.vus_variance_terms`. The search starts
        there, and moves single cases between classes until no move lowers the exact variance.

        Examples
        --------
        >>> from ordinalstats.models import Gaussian
        >>> Gaussian([0, 0, 0], 1).best_allocation(501, [1])
        (200, 101, 200)
        """
        if (total := check_integer("total", total, self.n_classes)) > 10**12:
            raise InputError(f"total can be at most 10¹², not {total}.")
        return tuple(Cells.of(self._laws_of(rule), 2**11).best_sizes(total).tolist())

    @shared_docs
    def check_optimal(self, rule: Rule) -> OptimalityCheck:
        r"""Check whether a rule is optimal, by looking for two points that it orders wrongly.

        Parameters
        ----------
        %(rule)s

        Returns
        -------
        OptimalityCheck
            The verdict, with two such points if any were found. Without monotone likelihood ratios,
            every rule fails.

        Raises
        ------
        InputError
            If the rule does not give one number for each point.

        Notes
        -----
        With the class densities :math:`f_k`, a rule :math:`s` is optimal if, for all classes
        :math:`l < k` and all points :math:`x, x'`,

        .. math::

            f_l(x) f_k(x') > f_k(x) f_l(x') \implies s(x) < s(x').

        Where the densities share a support, this is the definition of Clémençon, Robbiano and
        Vayatis (:claim:`CRV-D1`).

        A `models.Discrete` model is checked in full. Others are checked on some thousands of
        typical points of each class, which is no proof. There a rule may tie points whose posterior
        probabilities are within 1e-9.

        References
        ----------
        %(clemencon2013)s

        Examples
        --------
        >>> from ordinalstats.models import Gaussian
        >>> Gaussian([0, 0, 0], [1, 2, 3]).check_optimal([1]).holds
        False
        """
        function = self._function(rule)
        if witness := self._mlr.witness:  # Each point must then be scored below the other.
            first, second = function(self._points(list(witness.points)))
            points = witness.points if first >= second else witness.points[::-1]
            return OptimalityCheck(witness=points, method=self._search_method)
        X, standing = self._standings()
        scores = function(X)
        rows = _optimality.misordered(scores, standing) or _optimality.against_a_ratio(
            scores, self._log_likelihoods(X), ties_count=self._search_method == "exhaustive"
        )
        if rows is None:
            return OptimalityCheck(witness=None, method=self._search_method)
        pair = X[list(rows)]
        shown = tuple(pair[:, 0].tolist() if self.n_features == 1 else pair)
        return OptimalityCheck(witness=shown, method=self._search_method)

    @shared_docs
    def noise_condition(
        self, lower: int, *, exponent: float, given_pair: bool = False
    ) -> NoiseCondition:
        r"""Find the constant of the noise condition for a class and the next.

        The condition says that the posterior probability of the higher class, given one of the two,
        does not concentrate near any value.

        Parameters
        ----------
        lower : int
            The lower class, from 1 to K - 1.
        exponent : float
            The exponent a of the condition, strictly between 0 and 1.
        given_pair : bool, default False
            Whether to draw X from the two classes alone, and not from all K. The bound on the
            disagreement of rules by their AUC regret needs that form (:claim:`CRV-P12`).

        Returns
        -------
        NoiseCondition
            The constant, which is infinite if the condition fails, and the largest density of the
            posterior probability.

        Raises
        ------
        InputError
            If an argument is out of range, the two classes are too nearly equal to resolve, or the
            distribution of their likelihood ratio could be found by sampling alone.

        Notes
        -----
        For the lower class :math:`k`, let
        :math:`\zeta(x) = P(Y = k + 1 \mid X = x, Y \in \{k, k+1\})`. The noise condition
        (:claim:`CRV-A2`) asks that this constant be finite:

        .. math::

            c = \sup_x E \, \lvert \zeta(X) - \zeta(x) \rvert^{-a}.

        It is found by a numerical search, good to about four digits. It is infinite on a finite
        space, and finite whenever :math:`\zeta(X)` has a bounded density (:claim:`CRV-P10`).

        References
        ----------
        %(clemencon2013)s

        Examples
        --------
        >>> from ordinalstats.models import Gaussian
        >>> round(Gaussian([0, 1], 1).noise_condition(1, exponent=0.5).constant, 2)
        3.31
        """
        k, a = class_position(self.order[:-1], lower), check_proportion("exponent", exponent)
        laws, mirrored = self._log_ratio_laws(k, k + 1), self._log_ratio_laws(k + 1, k)
        if laws is None or mirrored is None:
            raise InputError(
                "The noise constant needs the exact distribution of the likelihood ratio, which "
                "this model lacks: sampling cannot resolve it."
            )
        if isinstance(laws, ScoreTable):
            return _noise.failed_noise_condition(a)
        shares = self.priors * (np.isin(range(self.n_classes), [k, k + 1]) | (not given_pair))
        log_odds = np.log(self.priors[k + 1] / self.priors[k])
        return _noise.noise_condition(laws, mirrored, shares / shares.sum(), log_odds, a)

    # What each kind of model supplies.

    _search_method = "search"

    @abstractmethod
    def _decide_mlr(self) -> MLRCheck: ...

    @abstractmethod
    def _optimal_score(self, X: Array) -> Array: ...

    @abstractmethod
    def _optimal_laws(self) -> ScoreLaws | None:
        """Return the exact laws of the optimal score, or None."""

    @abstractmethod
    def _exact_laws(self, rule: Rule) -> ScoreLaws | None: ...

    @abstractmethod
    def _log_ratio_laws(self, below: int, above: int) -> ScoreLaws | None:
        """Return the exact laws of log(f_above / f_below), or None."""

    def _typical_points(self) -> Array:
        rng = np.random.default_rng(0)
        return np.concatenate([self._quasi_sample(k, 4096, rng)[0] for k in range(self.n_classes)])

    def _standings(self) -> tuple[Array, Array]:
        """Return points to try a rule on, and where each stands in the optimal order."""
        X = self._typical_points()
        logs = self._log_likelihoods(X)
        usable = np.isfinite(logs.max(axis=1))
        return X[usable], special.softmax(logs[usable], axis=1) @ np.arange(self.n_classes)

    def _function(self, rule: Rule) -> Callable[[Array], Floats]:
        return as_function(rule, self.n_features)

    # The rest is shared.

    @cached_property
    def _mlr(self) -> MLRCheck:
        if self.n_classes == 2:  # One ratio cannot disagree with itself.
            return MLRCheck(witness=None, method="analytic")
        return self._decide_mlr()

    @cached_property
    def _optimal_surface(self) -> ROCSurface:
        self._require_mlr()
        laws = self._optimal_laws() or self._sampled_laws(self._optimal_score, DEFAULT_POINTS, 0)
        caution = "MLR rests on a numerical search that found no violation, not on a proof."
        return self._wrap(laws, () if self._mlr.proved else (caution,))

    def _ideal_vus(self, size: int, rng: np.random.Generator) -> Any:
        """Average the ideal observer's own probability of being right, which is continuous."""
        separate, undefined = [], 0.0
        for _ in range(SCRAMBLINGS):
            uniforms = sobol_points(size, self.n_classes * self.n_features, rng)
            parts = enumerate(np.split(uniforms, self.n_classes, axis=1))
            logs = [self._log_likelihoods(self._from_uniform(k, part)).T for k, part in parts]
            chances = assignments.chance_of_best(np.array(logs))
            # A point can round onto a pole, where the chance may be anything.
            separate.append(float(np.nan_to_num(chances, nan=0.5).mean()))
            undefined += np.isnan(chances).mean() / SCRAMBLINGS
        error = max(margin_of(separate), unseen_mass(size * SCRAMBLINGS)) + undefined / 2
        return Approximation(float(np.mean(separate)), error, QUASI_MONTE_CARLO)

    def _best_vus(self) -> Any:
        return self.optimal_vus()

    def _laws_of(self, rule: Rule | None) -> ScoreLaws:
        return (self._optimal_surface if rule is None else self.surface(rule))._laws

    def _require_mlr(self) -> None:
        if witness := self._mlr.witness:
            raise NoOptimalRuleError(
                f"No optimal rule exists, as the likelihood ratios are not monotone (MLR fails): "
                f"{witness}. surface(rule) still gives the surface of any rule, ideal_vus() a "
                'ceiling for its VUS, and regret(rule, measure="cpa") a regret.',
                witness,
            )

    def _sampled_laws(
        self, function: Callable[[Array], Floats], n_points: int, rng: Seed
    ) -> SampledLaws:
        generator, size = as_generator(rng), points_in_a_scrambling(n_points)

        def scores(k: int) -> tuple[Floats, Floats]:
            X, weights = self._quasi_sample(k, size, generator)
            return function(X), weights

        return SampledLaws.pool(
            [[scores(k) for k in range(self.n_classes)] for _ in range(SCRAMBLINGS)]
        )

    def _wrap(self, laws: ScoreLaws, notes: tuple[str, ...] = ()) -> ROCSurface:
        return ROCSurface(
            order=self.order,
            _find_priors=self.priors.copy,
            method=laws.method,
            notes=notes,
            _laws=laws,
            _scale=ScoreScale(),
        )


def _excess(best: Any, reached: Any) -> Any:
    if isinstance(best, Fraction) and isinstance(reached, Fraction):
        return best - reached
    return shortfall(best, reached)


def require_model(model: object) -> None:
    """Refuse anything but a model."""
    if not isinstance(model, Model):
        raise InputError(
            f"model must come from ordinalstats.models, not be a {type(model).__name__}."
        )
