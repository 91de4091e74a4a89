"""The result of validating predicted probabilities."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from ordinalstats import _display
from ordinalstats._analysis import records_analysis
from ordinalstats._inputs import check_choice, preview
from ordinalstats._results import Result
from ordinalstats._typing import Floats
from ordinalstats.combining.pooling._api import Pooling
from ordinalstats.errors import DegenerateDataError, InputError
from ordinalstats.estimates._api import (
    COLUMNS,
    Estimate,
    EstimateTable,
    Intervals,
    critical_value,
    named_rows,
    printed_table,
    row_names,
    why_methods_differ,
)
from ordinalstats.validation._calibration import CALIBRATION_MEASURES
from ordinalstats.validation._comparison import ValidationComparison, compare_models
from ordinalstats.validation._discrimination import DISCRIMINATION_MEASURES
from ordinalstats.validation._docstrings import shared_docs
from ordinalstats.validation._joint_test import CalibrationTest, joint_test
from ordinalstats.validation._limits import Coefficient
from ordinalstats.validation._measured import Measured, as_risks, reference_of

IDEALS = {"intercept": 0.0, "slope": 1.0, "observed_over_expected": 1.0}


@shared_docs
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Validation(Result):
    """The discrimination and calibration of predicted probabilities, as `validate` returns them.

    Attributes
    ----------
    confidence_level : float
        The level of every confidence interval.
    intervals : {"auto", "standard"}
        Their method. A "standard" interval follows from the standard error beside it. An "auto"
        interval also allows for skew and for unseen cases, and so does not.
    %(record)s

    See Also
    --------
    ordinalstats.validate : Make one. It defines the measures.
    ordinalstats.plot.calibration : Draw the calibration curves.
    ordinalstats.plot.decision_curves : Draw the net benefit.

    Examples
    --------
    Risks of 0.01 and 0.99 that come true at rates of 0.2 and 0.8 are too extreme.

    >>> from ordinalstats import validate
    >>> found = validate([0, 0, 1, 1], [0.01, 0.99, 0.01, 0.99], counts=[40, 10, 10, 40])
    >>> found.calibration.loc[(1, "slope")].round(2).to_dict()
    {'estimate': 0.3, 'standard_error': 0.05, 'low': 0.18, 'high': 0.41}
    """

    confidence_level: float
    intervals: Intervals
    _estimates: Mapping[str, EstimateTable]
    _samples: tuple[Measured, ...]  # One, or after `pool` one for each imputation.
    _poolable = ("_estimates", "_samples")

    @property
    def calibration(self) -> pd.DataFrame:
        """The columns estimate, standard_error, low and high, indexed by boundary and measure.

        A boundary is named by the lowest class above it. The measures are intercept (ideally 0),
        slope (ideally 1), observed_over_expected (ideally 1) and ici (ideally 0). One that does not
        exist has no row, and a note says why. An internal validation has no ici.
        """
        table = self._estimates["calibration"]
        if self.intervals == "auto":
            return table.frame
        errors = [
            fit.textbook_error if isinstance(fit, Coefficient) else error
            for fit, error in zip(table.fits.values(), table.frame.standard_error, strict=True)
        ]
        return table.frame.assign(standard_error=errors)

    def to_frame(self) -> pd.DataFrame:
        """Return the measures of discrimination, and the proper scores.

        Returns
        -------
        pandas.DataFrame
            The columns estimate, standard_error, low and high, indexed by measure. Higher is better
            for vus, concordance, mean_pairwise_auc and pdi, and lower is better for brier,
            ranked_probability_score and log_loss. Each of those three has a scaled form, such as
            scaled_brier, which is 0 for a model with no predictors and 1 for a perfect one. With
            two classes the first four are the AUC, and the ranked probability score is the usual
            two-class Brier score, half of brier. If a class has no cases, vus, mean_pairwise_auc
            and pdi have no row.

        Examples
        --------
        >>> from ordinalstats import validate
        >>> found = validate([0, 0, 1, 1], [0.2, 0.8, 0.2, 0.8], counts=[40, 10, 10, 40])
        >>> found.to_frame().estimate.round(2).tolist()
        [0.8, 0.8, 0.8, 0.8, 0.32, 0.16, 0.5, 0.36, 0.36, 0.28]
        """
        return self._estimates["overall"].frame.copy()

    @records_analysis
    def estimate(self, measure: str, *, boundary: Hashable = None) -> Estimate:
        """Return one measure as an `Estimate`, to test it or to compare it with another.

        Parameters
        ----------
        measure : str
            One of "vus", "concordance", "mean_pairwise_auc", "pdi", "brier",
            "ranked_probability_score" and "log_loss"; a scaled score, as "scaled_brier"; or a
            measure of calibration, which is "intercept", "slope", "observed_over_expected" or
            "ici".
        boundary : label, optional
            For a measure of calibration, the lowest class that counts as an event. It is needed
            unless there are two classes.

        Returns
        -------
        Estimate
            The measure, with its standard error, confidence intervals and tests.

        Raises
        ------
        DegenerateDataError
            If that measure does not exist for these data.
        InputError
            If the measure or the boundary is unknown, or the measure takes no boundary.

        Examples
        --------
        >>> from ordinalstats import validate
        >>> found = validate([0, 0, 1, 1], [0.01, 0.99, 0.01, 0.99], counts=[40, 10, 10, 40])
        >>> found.estimate("slope").pvalue_against(1) < 0.001
        True
        """
        overall, calibration = self._estimates.values()
        of_all = list(dict.fromkeys([*DISCRIMINATION_MEASURES, *overall.fits]))
        check_choice("measure", measure, [*of_all, *CALIBRATION_MEASURES])
        if measure in of_all:
            if boundary is not None:
                raise InputError(f"{measure} is of all classes, and takes no boundary.")
            fit = overall.fits.get(measure)
        else:
            fit = calibration.fits.get((self.order[self._samples[0].position(boundary)], measure))
        if fit is None or np.isnan(fit.value):
            raise DegenerateDataError(f"There is no {measure} there. {' '.join(self.notes)}")
        return Estimate._of(
            fit,
            variance=overall.variance,
            direction="increasing",
            notes=self.notes,
            **self._record_of(self.order),
        )

    @shared_docs
    def net_benefit(
        self, boundary: Hashable = None, risks: ArrayLike | None = None
    ) -> pd.DataFrame:
        r"""Return the decision curve for treating the classes from one boundary up.

        Parameters
        ----------
        %(event_boundary, risk_thresholds)s

        Returns
        -------
        pandas.DataFrame
            Indexed by risk, with the columns estimate, standard_error, low and high, and treat_all
            for the net benefit of treating everyone. The confidence intervals are pointwise.

        Raises
        ------
        %(boundary_error)s

        Notes
        -----
        A case is treated if its predicted risk of the event is at least the threshold :math:`t`.
        If :math:`\mathrm{TP}` of the treated cases have the event and :math:`\mathrm{FP}` do not,
        among :math:`n` cases in all, the net benefit is

        .. math::

            \frac{\mathrm{TP}}{n} - \frac{\mathrm{FP}}{n} \, \frac{t}{1 - t}.

        Treating nobody gives 0. Treating everyone gives :math:`(\pi - t) / (1 - t)`, where
        :math:`\pi` is the prevalence of the event.

        References
        ----------
        %(vickers2006)s

        Examples
        --------
        >>> from ordinalstats import validate
        >>> found = validate([0, 0, 1, 1], [0.2, 0.8, 0.2, 0.8], counts=[40, 10, 10, 40])
        >>> found.net_benefit(1, [0.25, 0.5])[["estimate", "treat_all"]].round(3) + 0
              estimate  treat_all
        risk
        0.25     0.367      0.333
        0.50     0.300      0.000
        """
        thresholds, samples, tables = as_risks(risks), self._samples, []
        for t in thresholds:
            fits = [measured.net_benefit(boundary, t) for measured in samples]
            fit = fits[0] if len(fits) == 1 else Pooling().fits(fits)
            table = EstimateTable(
                {t: fit}, ["risk"], self.confidence_level, intervals=self.intervals
            )
            tables.append(table.frame)
        k = samples[0].position(boundary)
        prevalence = np.mean(
            [x.cohort.row_shares[0] @ (x.predictions.cases.codes >= k) for x in samples]
        )
        return pd.concat(tables).assign(treat_all=(prevalence - thresholds) / (1 - thresholds))

    @shared_docs
    def calibration_curve(
        self, boundary: Hashable = None, risks: ArrayLike | None = None
    ) -> pd.DataFrame:
        r"""Return the observed probability of an event, as a smooth function of its predicted risk.

        Parameters
        ----------
        %(event_boundary)s
        risks : float or array_like, optional
            Where to evaluate the curve, within the range of the predicted risks. The default is 100
            values from their 1st to their 99th percentile, and 0 and 1 if cases were given those.

        Returns
        -------
        pandas.DataFrame
            Indexed by risk, with the columns estimate, standard_error, low and high. The confidence
            intervals are pointwise.

        Raises
        ------
        DegenerateDataError
            If the cases with risks between 0 and 1 all have the event, or all lack it. The curve
            then has its points at 0 and 1 alone, if cases were given those risks.
        %(boundary_error)s

        Notes
        -----
        For a case with the predicted risk :math:`r`, the curve is the logistic regression

        .. math::

            \mathrm{logit}\, P(\text{event} \mid r) = f(\mathrm{logit}\, r),

        where :math:`f` is a natural cubic spline. It has 3 knots, or 4 if the rarer outcome has at
        least 50 cases, or 5 if it has at least 200. A very weak ridge penalty keeps the fit finite
        when the outcomes are separated. To allow for the bias of smoothing, each "auto" interval
        is widened to contain that of a second spline, with 5 or 6 knots. A "standard" one is Wald's
        for the log-odds.

        Risks of exactly 0 and 1 have no logit. The value at each is the proportion of events among
        the cases that were given it, with the confidence interval of a sensitivity.

        References
        ----------
        %(vancalster2016)s

        Examples
        --------
        >>> from ordinalstats import validate
        >>> found = validate([0, 0, 1, 1], [0.1, 0.9, 0.1, 0.9], counts=[40, 10, 10, 40])
        >>> found.calibration_curve(1, [0.1, 0.9]).estimate.round(2).tolist()
        [0.2, 0.8]
        """
        calibration = self._measured.calibration_at(boundary)
        ends = calibration.certain_risks
        asked = None if risks is None else as_risks(risks, allows_one=1 in ends)
        points = np.array(ends) if asked is None else asked
        between = points[~np.isin(points, ends)]
        if calibration.curve_obstacle:
            if len(between) or not ends:
                raise DegenerateDataError(
                    f"There is no curve at that boundary: {calibration.curve_obstacle}."
                )
        else:
            least, low, high, most = special.expit(calibration.quantiles([0, 0.01, 0.99, 1]))
            if asked is None:
                points = np.union1d(np.linspace(low, high, 100).clip(1e-300, 1 - 1e-15), ends)
            rounding = self._measured.predictions.rounding
            if len(outside := _outside(between, least, most, rounding)):
                raise InputError(
                    f"The predicted risks run from {least:.4g} to {most:.4g}, so the data say "
                    f"nothing of {preview(outside, 3)}."
                )
        figures = calibration.curve(points, critical_value(self.confidence_level), self.intervals)
        return pd.DataFrame(figures, pd.Index(points, name="risk"), COLUMNS)

    def calibration_test(self) -> CalibrationTest:
        r"""Test whether the probabilities come true, at all boundaries and levels of risk at once.

        Unlike the intercept and the slope, it sees a curve that bends. A large p-value does not
        show good calibration: the upper limit of the ICI says how large a fault could be missed.

        Returns
        -------
        named tuple
            The ``statistic``, its ``df`` and the ``pvalue``. That is NaN if there are too few
            clusters, or every probability is 0 or 1 and came true.

        Raises
        ------
        InputError
            For a pooled or an internal validation.

        Notes
        -----
        Among the cases of class :math:`k` or higher, the model gives the chance :math:`q_i` of a
        class above :math:`k`. Let :math:`d_i` be 1 for a case that has one, and let :math:`b_i`
        hold 1 and a natural spline of the log-odds of that boundary's risk. The statistic is

        .. math::

            \sum_{k < K} U_k^\top V_k^{-1} U_k, \qquad U_k = \sum_i (d_i - q_i) \, b_i, \qquad
            V_k = \sum_i q_i (1 - q_i) \, b_i b_i^\top.

        Each :math:`b_i` has one term more for each 5 in :math:`\sum_i q_i (1 - q_i)`, up to four.
        The reference is a scaled chi-squared law with the statistic's own mean and variance. With
        weights, clusters or strata, Hotelling's test on the sandwich covariance is used instead if
        its p-value is the larger. With clusters or replicates, that covariance is raised to the
        one of independent cases in any direction in which it is smaller.

        Examples
        --------
        These risks are right on average, but too high in the middle.

        >>> from ordinalstats import validate
        >>> risks = [0.2, 0.2, 0.5, 0.5, 0.8, 0.8]
        >>> found = validate([0, 1] * 3, risks, counts=[70, 30, 70, 30, 10, 90])
        >>> found.calibration.estimate.abs().round(2).tolist()
        [0.0, 1.0, 1.0, 0.13]
        >>> found.calibration_test().pvalue < 0.001
        True
        """
        self._require_new_cases("a test of calibration")
        return joint_test([self._measured.calibration_at(label) for label in self.order[1:]])

    def compare(
        self, other: "Validation", *, method: Literal["auto", "standard", "t"] | None = None
    ) -> ValidationComparison:
        """Return this model's measures minus another's, on the same cases.

        Both models count as fixed. To compare two ways of fitting, use `rankers.compare_learners`.

        Parameters
        ----------
        other : Validation
            A validation of the same rows, with the same labels, weights and clusters.
        method : {"auto", "standard", "t"}, optional
            How to find the confidence intervals and p-values; by default as this validation's
            ``intervals``. "auto" combines each model's own confidence limits at the correlation of
            the two estimates. "standard" is Wald's test of the paired difference, which for an AUC
            is DeLong's, with the design-based t under weights, clusters or strata. "t" is Wald's
            with the default's corrections of the standard error and the degrees of freedom.

        Returns
        -------
        ValidationComparison
            The differences, at this validation's confidence level.

        Raises
        ------
        InputError
            If ``other`` is not a validation of the same cases, or ``method`` is unknown.

        Examples
        --------
        >>> from ordinalstats import validate
        >>> y, n = [0, 0, 1, 1], [400, 100, 100, 400]
        >>> right = validate(y, [0.2, 0.8, 0.2, 0.8], counts=n)
        >>> timid = validate(y, [0.4, 0.6, 0.4, 0.6], counts=n)
        >>> right.compare(timid).to_frame().loc[["brier", "log_loss"]].round(3)
                  first  second  difference    low   high  pvalue
        measure
        brier      0.32   0.400      -0.080 -0.100 -0.059     0.0
        log_loss   0.50   0.592      -0.092 -0.116 -0.066     0.0
        """
        if not isinstance(other, Validation):
            raise InputError(f"other must come from validate(), not be {type(other).__name__}.")
        for each in (self, other):
            each._require_new_cases("a paired comparison")
        method = self.intervals if method is None else method
        check_choice("method", method, ("auto", "standard", "t"))
        return compare_models(
            (self._measured, other._measured),
            (self.notes, other.notes),
            method,
            self.confidence_level,
        )

    @property
    def _measured(self) -> Measured:
        if len(self._samples) > 1:
            raise InputError(
                "A pooled validation has no predictions of its own. Draw curves from each "
                "imputation's, and to compare two models, pool each one's compare_paired."
            )
        return self._samples[0]

    @property
    def _is_internal(self) -> bool:
        return "apparent" in self._estimates["overall"].further

    def _require_new_cases(self, what: str) -> None:
        if self._is_internal:
            raise InputError(f"An internal validation has no new cases, which {what} needs.")

    def _title(self) -> str:
        if self._is_internal:
            return "Internal validation, corrected for optimism"
        return "Validation of predicted probabilities"

    def _details(self) -> dict[str, object]:
        cohort = self._samples[0].cohort
        tested = {}
        if len(self._samples) == 1 and not self._is_internal:
            _, df, pvalue = self.calibration_test()
            found = "none" if np.isnan(pvalue) else f"p {_display.pvalue(pvalue)} ({df} df)"
            tested["joint test of calibration"] = found
        if self.intervals == "auto":
            lines = {**cohort.description, "intervals": "auto, allowing for skew and unseen cases"}
            return {**lines, **self._standard_where_it_differs(), **tested}
        how = "standard: logit on DeLong's variance for discrimination, log for O/E, else Wald"
        how += reference_of(cohort) if len(self._samples) == 1 else "; Rubin's rules, Student's t"
        details = {**cohort.description, "intervals": how}
        fits = [pair for table in self._estimates.values() for pair in table.fits.items()]
        if lacking := [key for key, fit in fits if not (fit.obstacle or fit.standard_limits)]:
            details["auto, for want of a standard interval"] = preview(lacking)
        return details | tested

    def _standard_where_it_differs(self) -> dict[str, object]:
        """Show the standard intervals that decide otherwise on chance, or on ideal calibration."""
        z, found, is_wider = critical_value(self.confidence_level), {}, False
        for table in self._estimates.values():
            names = row_names(table.frame, self.order)
            for name, (key, fit) in zip(names, table.fits.items(), strict=True):
                null = IDEALS.get(key[1], np.nan) if isinstance(key, tuple) else fit.chance
                if np.isnan(null + fit.value) or fit.obstacle or not fit.standard_limits:
                    continue
                own, (low, high) = fit.default_limits(z), fit.standard_limits(z)
                if (holds := own[0] <= null <= own[1]) != (low <= null <= high):
                    found[f"standard, {name}"] = " to ".join(map(_display.number, (low, high)))
                    is_wider |= bool(holds)
        why = {"why they differ": why_methods_differ(is_default_wider=is_wider)}
        return {**found, **why} if found else {}

    def _table(self) -> list[list[str]]:
        rows = named_rows(self.order, *(table.frame for table in self._estimates.values()))
        lines = printed_table("measure", rows, self.confidence_level)
        if self._is_internal:
            apparent = ["apparent", *(_display.number(row.apparent) for _, row in rows)]
            lines = [[*line, x] for line, x in zip(lines, apparent, strict=True)]
        return lines


def _outside(risks: Floats, least: float, most: float, rounding: float) -> Floats:
    room = 1e-9 + 8 * rounding
    return risks[(risks <= least * (1 - room)) | (risks > most * (1 + room))]
