"""What a model can say while it has its cases, from one data set or from several imputed ones."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ordinalstats import _display
from ordinalstats._analysis import as_setting, records_analysis
from ordinalstats._inputs import as_generator, check_integer, check_proportion, preview
from ordinalstats._notes import Notes, announce
from ordinalstats._results import Result
from ordinalstats._typing import Floats, Seed
from ordinalstats.combining._api import Comparison, build_comparison
from ordinalstats.errors import InputError
from ordinalstats.estimates._api import Estimate, EstimateTable, Linearised
from ordinalstats.fitting._api import (
    NO_FIT,
    Encoder,
    LinkFit,
    Term,
    Test,
    kind_of,
    no_test_note,
    weighted_quantiles,
    with_and_without,
)
from ordinalstats.regression._docstrings import shared_docs
from ordinalstats.regression._internal_validation import FEWEST_RESAMPLES, validate_fit
from ordinalstats.regression._model import RegressionModel
from ordinalstats.regression.effects._contrasts import Contrasts
from ordinalstats.regression.effects._results import KEYS, AverageSlopes, Effect
from ordinalstats.regression.effects._standardised import Rows, Standardiser
from ordinalstats.validation._api import Validation

Answer = TypeVar("Answer", bound=Result)
_MOST_VALUES = 50


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ModelOnCases(RegressionModel):
    """Each question is put to every `RegressionFit` behind the model, and the answers combined."""

    _encoder: Encoder  # With the rows of all those fits.

    @property
    @abstractmethod
    def _fits(self) -> Sequence[Any]:
        """Return the fit to each data set."""

    @abstractmethod
    def _combined(self, question: Callable[[Any], Answer]) -> Answer:
        """Return the one fit's answer, or the pool of all fits' answers."""

    @abstractmethod
    def _test(self, pairs: Sequence[tuple[LinkFit, LinkFit]]) -> Test:
        """Test a smaller model against a larger, given both for each data set."""

    @shared_docs
    @records_analysis
    def effect(
        self,
        predictor: str,
        values: Sequence[Any] | None = None,
        by: str | None = None,
        *,
        confidence_level: float = 0.95,
    ) -> Effect:
        r"""Set a predictor to each value in every row, and compare the average predictions.

        Parameters
        ----------
        predictor : str
            A column of the model.
        values : list, optional
            Two or more values, of which the first is the reference. By default they are a factor's
            levels, or a measurement's lower and upper quartile.
        %(by, confidence_level)s

        Returns
        -------
        Effect
            Class probabilities with their differences and ratios, the cumulative ones, the mean
            class and the win probability.

        Raises
        ------
        InputError
            If the model cannot predict for some row at a value, or the fit is penalised.
        DegenerateDataError
            If the fit did not converge, or the thresholds cross in some row at a value.

        See Also
        --------
        ordinalstats.plot.effect : Draw the class probabilities.

        Notes
        -----
        For rows with the weights :math:`w_i`, which add up to 1, and the other predictors
        :math:`x_i`, the standardised probability of class :math:`k` at the value :math:`a` is

        .. math::

            p_k(a) = \sum_i w_i \, P(Y = k \mid a, x_i).

        Random effects are integrated over. The win probability of :math:`b` against :math:`a` is
        :math:`\sum_{j < k} p_j(a) \, p_k(b) + \frac12 \sum_k p_k(a) \, p_k(b)`.

        ``standard_error`` is the delta method's with the rows held fixed, and a "standard" fit's
        intervals follow from it. The default intervals are for the population: they add the
        sampling variance of the mean over the rows, and have the fit's corrections for few cases,
        clusters or groups. Limits are found for the log-odds of a probability, and for the
        logarithm of a ratio. An effect is causal only if the model holds all that confounds it.

        Examples
        --------
        >>> from ordinalstats import regression
        >>> data = {"pain": [1, 2, 3] * 2, "drug": ["no"] * 3 + ["yes"] * 3}
        >>> model = regression.fit("pain ~ drug", data, counts=[10, 20, 30, 30, 20, 10])
        >>> effect = model.effect("drug", ["no", "yes"])
        >>> effect.differences.round(3)
               estimate  standard_error    low   high
        class
        1         0.333           0.071  0.192  0.475
        2         0.000           0.038 -0.079  0.079
        3        -0.333           0.071 -0.475 -0.192
        >>> round(effect.win_probability.estimate, 3)
        0.278
        """
        listed = self._values_of(predictor, values)
        return self._standardised(
            partial(Effect, values=tuple(listed), _analysis={"values": as_setting(listed)}),
            lambda each: each.at_values(listed),
            predictor,
            by,
            confidence_level,
        )

    @shared_docs
    @records_analysis
    def average_slopes(
        self, predictor: str, by: str | None = None, *, confidence_level: float = 0.95
    ) -> AverageSlopes:
        r"""Return the mean change in the probabilities for each unit of a measurement.

        Parameters
        ----------
        predictor : str
            A numeric column of the model.
        %(by, confidence_level)s

        Returns
        -------
        AverageSlopes
            The slopes of the class probabilities, the cumulative ones and the mean class.

        Raises
        ------
        InputError
            If the column acts in steps, as a factor does, or the fit is penalised.

        Notes
        -----
        The slope for class :math:`k` is :math:`\sum_i w_i \, \partial P(Y = k \mid a, x_i) /
        \partial a`, with each row at its own value of :math:`a`. It passes through all terms that
        use the column. The weights and the intervals are those of ``effect``.

        Examples
        --------
        >>> import numpy as np
        >>> from ordinalstats import regression
        >>> rng = np.random.default_rng(0)
        >>> age, arm = rng.uniform(20, 80, 300).round(), rng.choice(["a", "b", "c"], 300)
        >>> pain = np.digitize(rng.logistic(age / 20 - (arm == "c")), [1, 3])  # Simulated.
        >>> model = regression.fit("pain ~ age + arm", {"pain": pain, "age": age, "arm": arm})
        >>> model.average_slopes("age").slopes.round(4)
               estimate  standard_error     low    high
        class
        0       -0.0088          0.0009 -0.0106 -0.0070
        1       -0.0018          0.0005 -0.0032 -0.0003
        2        0.0106          0.0009  0.0088  0.0123
        """
        return self._standardised(
            AverageSlopes, Standardiser.slopes, predictor, by, confidence_level
        )

    @shared_docs
    @records_analysis
    def contrast(
        self, first: Mapping[str, Any], second: Mapping[str, Any], *, boundary: Hashable = None
    ) -> Estimate:
        r"""Return the linear predictor at one setting of the predictors, less that at another.

        Parameters
        ----------
        first, second : mapping
            Values of the same columns. Those that do not interact with a column that changes can
            be left out.
        %(nominal_boundary)s

        Returns
        -------
        Estimate
            The difference on the link's scale, which for the logit is a log odds ratio.

        Raises
        ------
        %(contrast_errors)s

        Notes
        -----
        It is :math:`(x_1 - x_2)^\top \beta - (w_1 - w_2)^\top \nu_k + o_1 - o_2`, so a positive
        one points to higher classes. Like a coefficient, it holds within a group and at a scale
        of 1, and has the same kind of interval.

        Examples
        --------
        >>> import numpy as np
        >>> from ordinalstats import regression
        >>> rng = np.random.default_rng(0)
        >>> age, arm = rng.uniform(20, 80, 300).round(), rng.choice(["a", "b", "c"], 300)
        >>> pain = np.digitize(rng.logistic(age / 20 - (arm == "c")), [1, 3])  # Simulated.
        >>> model = regression.fit("pain ~ age + arm", {"pain": pain, "age": age, "arm": arm})
        >>> found = model.contrast({"arm": "c", "age": 60}, {"arm": "b", "age": 50})
        >>> round(found.estimate, 3), round(found.standard_error, 3)
        (-1.078, 0.289)
        """
        return self._contrasted(boundary, lambda each: each.difference(first, second))

    @shared_docs
    @records_analysis
    def odds_ratio(
        self,
        predictor: str,
        values: Sequence[Any] | None = None,
        *,
        at: Mapping[str, Any] | None = None,
        boundary: Hashable = None,
    ) -> Estimate:
        r"""Return the odds of a higher class at one value of a predictor, over those at another.

        It needs the logit link.

        Parameters
        ----------
        predictor : str
            A column of the model.
        values : pair, optional
            The reference value and the other. By default they are a factor's two levels, or a
            measurement's lower and upper quartile.
        %(at, nominal_boundary)s

        Returns
        -------
        Estimate
            The odds ratio.

        Raises
        ------
        %(contrast_errors)s

        See Also
        --------
        ordinalstats.plot.odds_ratio_curve : Draw it along a measurement.

        Notes
        -----
        It is :math:`e^c`, where :math:`c` is the ``contrast`` of the second value with the first.

        Examples
        --------
        >>> import numpy as np
        >>> from ordinalstats import regression
        >>> rng = np.random.default_rng(0)
        >>> age, arm = rng.uniform(20, 80, 300).round(), rng.choice(["a", "b", "c"], 300)
        >>> pain = np.digitize(rng.logistic(age / 20 - (arm == "c")), [1, 3])  # Simulated.
        >>> model = regression.fit("pain ~ age + arm", {"pain": pain, "age": age, "arm": arm})
        >>> found = model.odds_ratio("age", [50, 60])
        >>> round(found.estimate, 2), found.confidence_interval()
        (1.9, 95% confidence interval 1.6383 to 2.2031 (auto))
        """
        if self.link != "logit":
            raise InputError(f"Odds ratios need link='logit', not {self.link!r}. Use contrast.")
        first, *later = self._settings_of(predictor, values, at)
        if len(later) > 1:
            raise InputError(f"An odds ratio is between two values of {predictor!r}. State them.")
        return self._contrasted(boundary, lambda each: each.odds_ratio(later[0], first))

    @shared_docs
    @records_analysis
    def pairwise_contrasts(
        self,
        predictor: str,
        values: Sequence[Any] | None = None,
        *,
        at: Mapping[str, Any] | None = None,
        boundary: Hashable = None,
        adjust: str = "holm",
        confidence_level: float = 0.95,
    ) -> Comparison:
        r"""Return the contrasts of all pairs of a factor's levels, with adjusted p-values.

        Parameters
        ----------
        predictor : str
            A column of the model.
        values : list, optional
            The values to compare; by default as for ``effect``.
        %(at, nominal_boundary)s
        adjust : str, default "holm"
            The adjustment of the p-values, as in `compare`.
        %(confidence_level)s

        Returns
        -------
        Comparison
            Its ``pairs`` are the contrasts, each with its own interval. Its ``estimates`` are each
            value's contrast with the mean of all.

        Raises
        ------
        %(contrast_errors)s

        Notes
        -----
        Each pair is a ``contrast``, :math:`(x_1 - x_2)^\top \beta`. The test that all are equal is
        Wald's.

        Examples
        --------
        >>> import numpy as np
        >>> from ordinalstats import regression
        >>> rng = np.random.default_rng(0)
        >>> age, arm = rng.uniform(20, 80, 300).round(), rng.choice(["a", "b", "c"], 300)
        >>> pain = np.digitize(rng.logistic(age / 20 - (arm == "c")), [1, 3])  # Simulated.
        >>> model = regression.fit("pain ~ age + arm", {"pain": pain, "age": age, "arm": arm})
        >>> pairs = model.pairwise_contrasts("arm").pairs
        >>> pairs[["first", "second", "difference", "adjusted_pvalue"]].round(3)
          first second  difference  adjusted_pvalue
        0     a      b       0.043            0.882
        1     a      c       1.763            0.000
        2     b      c       1.720            0.000
        """
        settings = self._settings_of(predictor, values, at)
        names = [each[predictor] for each in settings]

        def compared(fit: Any) -> Comparison:
            return build_comparison(
                names,
                fit._contrasts(boundary).all_pairs(settings),
                measure="Centred effect",
                method=f"contrasts on the {self.link} scale{self._odds_hold}",
                directions=dict.fromkeys(names, "increasing"),
                adjust=adjust,
                confidence_level=confidence_level,
                notes=Notes(fit.notes),
                _subject=f"the values of {predictor}",
                **fit._record_of(self.order),
            )

        return self._combined(compared)

    @shared_docs
    def term_tests(self) -> pd.DataFrame:
        """Test each whole term, such as all levels of a factor together.

        These are tests of type II, which no reference level affects. The interactions that contain
        a term are removed first. The models with and without the term are then compared by
        `regression.anova`'s test: the likelihood ratio, or a design-based test if there are
        sampling weights, clusters or strata. A pooled fit has the multivariate Wald test of Li,
        Raghunathan and Rubin (1991) instead.

        Returns
        -------
        pandas.DataFrame
            A row for each location, nominal and scale term, with the columns of `regression.anova`
            from ``statistic`` on. A spline has a second row, ending in "(nonlinear)", that tests it
            against a straight line. The p-values are not adjusted for their number.

        Warns
        -----
        %(no_test_warning)s

        See Also
        --------
        ordinalstats.regression.anova : The reference distributions, and any other nested models.

        References
        ----------
        %(li1991)s

        Examples
        --------
        >>> from ordinalstats import regression
        >>> data = {"pain": [1, 2, 3] * 2, "drug": ["no"] * 3 + ["yes"] * 3}
        >>> model = regression.fit("pain ~ drug", data, counts=[10, 20, 30, 30, 20, 10])
        >>> model.term_tests().statistic.round(2).to_dict()
        {'drug': 20.93}
        """
        tests: dict[str, Test] = {}
        for term in self._encoder.whole_terms:
            whole, bend = self._tests_of(term)
            tests |= {term.title: whole} | ({f"{term.title} (nonlinear)": bend} if bend else {})
        table = pd.DataFrame(list(tests.values()), pd.Index(list(tests), name="term"), Test._fields)
        announce([no_test_note(list(tests), table.statistic.to_numpy(float), NO_FIT)])
        return table

    @shared_docs
    @records_analysis
    def validate_internally(
        self, n_resamples: int = 200, rng: Seed = None, *, confidence_level: float = 0.95
    ) -> Validation:
        r"""Estimate how the model will do on new cases from the same population.

        Parameters
        ----------
        n_resamples : int, default 200
            The number of bootstrap resamples, at least 40. A pooled fit shares them among its
            imputations, with at least 40 for each.
        rng : int or numpy.random.Generator, optional
            The seed.
        %(confidence_level)s

        Returns
        -------
        Validation
            The measures of `validate`, corrected for optimism. A column ``apparent`` has their
            values in the training rows.

        Raises
        ------
        InputError
            If the model has random effects or replicate weights.
        DegenerateDataError
            If the fit did not converge, or over a fifth of the resamples cannot be fitted.

        Notes
        -----
        Cases, or clusters, are drawn with replacement within any strata. Each resample is fitted
        afresh, and a penalty of "cv" is chosen afresh. Knots and levels do not depend on the
        classes, and are kept. Let :math:`m_b^*` be a measure of fit :math:`b` in its own resample,
        and :math:`m_b` in the original rows. Over :math:`B` resamples, the apparent value :math:`m`
        is corrected to

        .. math::

            m - \frac{1}{B} \sum_b (m_b^* - m_b).

        A "standard" interval is the apparent value's, moved by that optimism. The default one also
        spans the spread of :math:`m_b^* - m_b`, and allows for an optimism that is half as large
        again. The net benefit is corrected likewise. Calibration curves use each row's mean
        prediction from the resamples that lacked it. Any choice of terms that you made after seeing
        the classes is not repeated, and so not corrected for.

        The larger optimism is allowed for because a resample shares most of its cases with the
        sample, and so tends to show too little. A resample that lacks a class or cannot be fitted
        is counted in a note. There is no ICI.

        References
        ----------
        %(efron1983, harrell1996)s

        Examples
        --------
        >>> import numpy as np
        >>> from ordinalstats import regression
        >>> rng = np.random.default_rng(0)
        >>> age, arm = rng.uniform(20, 80, 300).round(), rng.choice(["a", "b", "c"], 300)
        >>> pain = np.digitize(rng.logistic(age / 20 - (arm == "c")), [1, 3])  # Simulated.
        >>> model = regression.fit("pain ~ age + arm", {"pain": pain, "age": age, "arm": arm})
        >>> found = model.validate_internally(n_resamples=40, rng=0)
        >>> found.to_frame().loc[["concordance", "brier"]].round(3)
                     estimate  standard_error    low   high  apparent
        measure
        concordance     0.786           0.019  0.740  0.828     0.794
        brier           0.547           0.020  0.508  0.594     0.533
        """
        total, generator = (
            check_integer("n_resamples", n_resamples, FEWEST_RESAMPLES),
            as_generator(rng),
        )
        each = max(-(-total // len(self._fits)), FEWEST_RESAMPLES)
        level = check_proportion("confidence_level", confidence_level)
        return self._combined(lambda fit: validate_fit(fit, each, generator, level))

    @property
    def _weights(self) -> Floats:
        return np.hstack([fit._fit.weights for fit in self._fits])

    def _values_of(self, predictor: str, given: Any) -> list[Any]:
        encoder = self._encoder
        encoder.require_used(predictor)
        if given is None:
            levels, column = encoder.levels_of(predictor), encoder.frame[predictor]
            is_factor = encoder.is_factor(predictor) or len(levels) < 3
            given = levels if is_factor else weighted_quantiles(column, self._weights, [0.25, 0.75])
        values = pd.Series(list(given), dtype=object).tolist() if np.ndim(given) == 1 else []
        values = [x.item() if isinstance(x, np.number | np.bool_ | np.str_) else x for x in values]
        if not 2 <= len(values) == len(set(values)) <= _MOST_VALUES:
            raise InputError(
                f"State from 2 to {_MOST_VALUES} different values of {predictor!r}, not "
                f"{preview(values) if values else repr(given)}."
            )
        return values

    def _settings_of(self, predictor: str, values: Any, at: Any) -> list[dict[str, Any]]:
        listed, held = self._values_of(predictor, values), {} if at is None else at
        if not isinstance(held, Mapping) or predictor in held:
            raise InputError(f"at must map columns other than {predictor!r} to their values.")
        return [{predictor: value, **held} for value in listed]

    def _standardised(
        self,
        kind: Callable[..., Answer],
        ask: Callable[[Standardiser], Rows],
        predictor: str,
        by: str | None,
        level: float,
    ) -> Answer:
        self._encoder.require_used(predictor, *([] if by is None else [by]))
        if by == predictor:
            raise InputError(f"by must be another column than {predictor!r}.")
        check_proportion("confidence_level", level)
        how = "for the population" if self.intervals == "auto" else "standard: the rows held fixed"

        def tabulated(fit: Any) -> Answer:
            rows = ask(Standardiser(fit._law, fit._encoder, fit._variance, predictor, by))
            return kind(
                predictor=predictor,
                by=by,
                confidence_level=level,
                notes=fit.notes,
                _estimates={name: EstimateTable(own, KEYS, level) for name, own in rows.items()},
                _lines={"model": self._description, "intervals": f"delta method, {how}"},
                **fit._record_of(self.order),
            )

        return self._combined(tabulated)

    def _contrasted(self, boundary: Hashable, ask: Callable[[Contrasts], Linearised]) -> Estimate:
        return self._combined(
            lambda fit: Estimate._of(
                ask(fit._contrasts(boundary)),
                variance="delta method",
                direction="increasing",
                notes=fit.notes,
                **fit._record_of(self.order),
            )
        )

    def _spline_of(self, term: Term) -> str:
        return self._encoder.columns[term.part][term.columns[0]].spline if len(term.columns) else ""

    def _tests_of(self, term: Term) -> tuple[Test, Test | None]:
        """Test a term and, if it is a spline that holds a straight line, its bend."""
        terms, encoder = self._encoder.whole_terms, self._encoder
        whole = self._test([with_and_without(fit._fit, terms, term) for fit in self._fits])
        lines = (
            encoder.terms[term.part].straightened(encoder.frame) if self._spline_of(term) else None
        )
        if lines is None:
            return whole, None
        parts = zip(
            self._fits, np.split(lines, np.cumsum([len(x._rows) for x in self._fits])), strict=False
        )
        return whole, self._test(
            [with_and_without(fit._fit, terms, term, own) for fit, own in parts]
        )

    @cached_property
    def _spline_tests(self) -> Mapping[str, Sequence[Test | None]]:
        return {
            term._replace(name=name).title: self._tests_of(term)
            for term in self._encoder.whole_terms
            if (name := self._spline_of(term))
        }

    def _odds_ratios(self, limits: pd.DataFrame, alpha: float) -> pd.DataFrame:
        """Add the ratio between the quartiles of each spline's variable, where there is one."""
        table, columns = super()._odds_ratios(limits, alpha), self._encoder.columns["location"]
        for name in dict.fromkeys(
            name for x in columns if x.spline for name in sorted(x.variables)
        ):
            if kind_of(self._encoder.frame[name]) == "numbers" and not self._encoder.is_factor(
                name
            ):
                with suppress(InputError):
                    low, high = values = self._values_of(name, None)
                    found = self.odds_ratio(name, values)
                    interval = found.confidence_interval(1 - alpha)
                    row = f"{name} ({' vs '.join(_display.numbers_apart([high, low]))})"
                    table.loc[row] = found.estimate, interval.low, interval.high
        return table
