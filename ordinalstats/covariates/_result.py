"""A marker's fitted dependence on covariates, and what follows from it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ordinalstats import _display
from ordinalstats._analysis import records_analysis
from ordinalstats._inputs import (
    as_costs,
    as_prevalences,
    check_proportion,
    preview,
)
from ordinalstats._notes import Note, Notes, announce, records, warn
from ordinalstats._results import Printout, Result
from ordinalstats._typing import Direction, Floats, Mask, Seed
from ordinalstats.analyses._api import VUSEstimate, answer, estimate_vus
from ordinalstats.combining._api import Comparison, JointUncertainty, compare_fits
from ordinalstats.covariates._docstrings import shared_docs
from ordinalstats.errors import DegenerateDataWarning, InputError
from ordinalstats.estimates._api import (
    COLUMNS,
    Estimate,
    Intervals,
    Linearised,
    estimate_frame,
    printed_table,
)
from ordinalstats.fitting._api import with_gaps
from ordinalstats.questions._api import CutSearch, RankEstimate, RepeatedSearch, Volume
from ordinalstats.roc._api import ROCSurface
from ordinalstats.sources._api import Source
from ordinalstats.sources.corrected._api import CorrectedSource
from ordinalstats.sources.covariates._api import (
    ClassTerms,
    CovariateSource,
    MarkerModel,
    adjusted_volume,
    describe_row,
)
from ordinalstats.verification import VerificationFit

_REPLACED = Note(
    "interval_replaced",
    "At some row the standard interval would have no width, so the default one is given.",
    DegenerateDataWarning,
)


@shared_docs
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CovariateFit(Result):
    """A marker modelled on covariates within each class, as `covariates.fit` returns it.

    Attributes
    ----------
    method : {"residual", "normal"}
        Whether the errors of a class have the distribution of its residuals, or a normal one.
    power : float or None
        The Box-Cox power, or None if there is no transformation.
    overlap : mapping
        For each measured covariate, the range in which every class has cases. Results outside it
        are extrapolated.
    model_checks : pandas.DataFrame
        The p-values for lack of fit of the mean and of the spread (columns) to each covariate
        (rows). Each is a score test, over all classes, for adding the covariate's rank and its
        square, or its levels if they are few. It is NaN where the model has those terms already.
    direction : {"increasing", "decreasing"}
        Whether larger or smaller scores were declared to point to higher classes.
    intervals : {"auto", "standard"}
        The method of the tables, tests and plots. Single estimates offer both, by ``method``.
    %(record)s

    See Also
    --------
    ordinalstats.covariates.fit : Make one. It gives the model.
    ordinalstats.plot.vus_along : Draw the VUS along one covariate.
    ordinalstats.plot.cutpoints_along : Draw the cut-points along one covariate.

    Examples
    --------
    >>> import numpy as np
    >>> from ordinalstats import covariates
    >>> rng, y = np.random.default_rng(0), np.repeat([0, 1, 2], 100)
    >>> age = rng.normal(50 + 5 * y, 10)
    >>> result = covariates.fit(y, rng.normal(age / 4), {"age": age})
    >>> round(result.unadjusted.estimate, 2), round(result.adjusted.estimate, 2)
    (0.29, 0.16)
    """

    method: str
    power: float | None
    overlap: Mapping[str, tuple[float, float]]
    model_checks: pd.DataFrame
    direction: Direction
    intervals: Intervals
    _fitted: MarkerModel
    _corrected: CorrectedSource | None
    _own_notes: Sequence[Note | None]  # Those that do not come from reading the cases.

    @cached_property
    @records_analysis
    def adjusted(self) -> Estimate:
        """The covariate-adjusted VUS: the mean of the VUS at each case's own covariates.

        It never compares cases with different covariates. So a marker that reflects only the
        covariates is at the chance level, provided that the model fits: see ``model_checks``.
        """
        fit, note = adjusted_volume(self._fitted), self._terms.overlap_note()
        announce([note, None if fit.obstacle in self._own_notes else fit.obstacle])
        record = self._fitted.sample.cases.record(*self._own_notes, note, fit.obstacle)
        return Estimate._of(fit, variance="delta method", direction=self.direction, **record)

    @cached_property
    @records_analysis
    def unadjusted(self) -> VUSEstimate:
        """The VUS of the same cases without regard to the covariates.

        It is what `vus` gives, or with unverified cases what `verification.fit` gives.
        """
        if self._corrected:
            return answer(VerificationFit, Volume(), self._corrected)
        return estimate_vus(self._fitted.sample)

    @property
    def residuals(self) -> pd.DataFrame:
        """A table of each row that was used, with the columns class, fitted and residual.

        The fitted mean is mapped back to the marker's own scale, and the residual is divided by its
        fitted standard deviation. Within a class, the residuals should show no trend or funnel
        along the mean or any covariate. An unverified case has none of the three.
        """
        model, sample = self._fitted.model, self._fitted.sample
        codes, sign = sample.cases.codes, sample.scale.sign
        fitted, residuals = np.full((2, len(codes)), np.nan)
        for k, fit in enumerate(model.classes):
            rows = np.flatnonzero(codes == k)
            fitted[rows] = model.to_keys(fit.parameters(fit.terms)[0, rows])
            residuals[rows] = fit.residuals[np.isin(fit.rows, rows)]
        labels = [(*self.order, None)[k] for k in codes]
        return pd.DataFrame(
            {"class": labels, "fitted": sign * fitted, "residual": sign * residuals}
        )

    @shared_docs
    def at(self, rows: Any, *, confidence_level: float = 0.95) -> pd.DataFrame:
        """Estimate the VUS among cases with given covariates.

        This is the probability that K such cases, one from each class, are scored in class order.

        Parameters
        ----------
        %(covariate_rows, confidence_level)s

        Returns
        -------
        pandas.DataFrame
            A row for each one given, with the columns estimate, standard_error, low and high. The
            confidence intervals are pointwise.

        Raises
        ------
        %(rows_error)s

        Warns
        -----
        %(outside_overlap)s
        DegenerateDataWarning
            If there is no standard error, as when one cluster alone determines a term. It and the
            confidence limits are then NaN.

        Examples
        --------
        >>> import numpy as np
        >>> from ordinalstats import covariates
        >>> rng, y = np.random.default_rng(0), np.repeat([0, 1, 2], 100)
        >>> age = rng.uniform(20, 80, 300)
        >>> result = covariates.fit(y, rng.normal(y * age / 50), {"age": age})
        >>> result.at([30, 70]).round(2)
           estimate  standard_error   low  high
        0      0.37            0.05  0.27  0.47
        1      0.71            0.04  0.64  0.78
        """
        frame, index, complete = self._read(rows)
        found = estimate_frame(self._fits_at(frame), frame.index, confidence_level, self.intervals)
        return pd.DataFrame(with_gaps(found.to_numpy(), complete), index, found.columns)

    @shared_docs
    @records_analysis
    def estimate_at(self, row: Any) -> VUSEstimate:
        """Return the VUS at one row of covariates, which answers every other question there.

        Parameters
        ----------
        %(covariate_row)s

        Returns
        -------
        VUSEstimate
            The covariate-specific VUS. Its bootstrap intervals refit the model on each resample.
            Its C-index, predictive values and costs use the prevalences at these covariates, from a
            multinomial logistic regression of the class on the terms of the mean.

        Raises
        ------
        %(rows_error)s

        Warns
        -----
        %(outside_overlap)s

        Examples
        --------
        >>> import numpy as np
        >>> from ordinalstats import covariates
        >>> rng, y = np.random.default_rng(0), np.repeat([0, 1, 2], 100)
        >>> age = rng.uniform(20, 80, 300)
        >>> result = covariates.fit(y, rng.normal(y * age / 50), {"age": age})
        >>> at_70 = result.estimate_at(70)
        >>> at_70.measure, round(at_70.estimate, 2)
        ('VUS at age = 70', 0.71)
        """
        frame, index, _ = self._terms.read(row)
        if len(index) != 1:
            raise InputError(f"row must hold one value of each covariate, not {len(index)}.")
        note = self._terms.extrapolation_note(frame)
        result = answer(VUSEstimate, Volume(), self._sources(frame, note)[0])
        announce([note, *(each for each in result._fit.notes if each not in self._own_notes)])
        return result

    @shared_docs
    def surface_at(self, row: Any) -> ROCSurface:
        """Return the ROC surface among cases with given covariates.

        Parameters
        ----------
        %(covariate_row)s

        Returns
        -------
        ROCSurface
            The surface of the fitted distributions there. Its thresholds are on the marker's own
            scale, and its priors are the prevalences of the whole sample.

        Raises
        ------
        %(rows_error)s

        Warns
        -----
        %(outside_overlap)s

        Examples
        --------
        >>> import numpy as np
        >>> from ordinalstats import covariates
        >>> rng, y = np.random.default_rng(0), np.repeat([0, 1, 2], 100)
        >>> age = rng.uniform(20, 80, 300)
        >>> result = covariates.fit(y, rng.normal(y * age / 50), {"age": age})
        >>> round(result.surface_at({"age": 70}).vus, 2)
        0.71
        """
        return self.estimate_at(row).surface

    @shared_docs
    def cutpoints_at(
        self, rows: Any, *, costs: ArrayLike | None = None, prevalences: Any = None
    ) -> pd.DataFrame:
        r"""Find the best ordered thresholds among cases with given covariates.

        They maximise Youden's index, or with ``prevalences`` minimise the expected cost.

        Parameters
        ----------
        %(covariate_rows, local_costs)s

        Returns
        -------
        pandas.DataFrame
            A row for each one given, and a column for each threshold, named by the class above
            it. The thresholds are on the marker's own scale.

        Raises
        ------
        %(rows_error)s

        Warns
        -----
        %(outside_overlap, unused_class)s

        Notes
        -----
        With the prevalences :math:`\pi_k` and the costs :math:`c_{kj}`, the thresholds at the
        covariates :math:`z` minimise

        .. math::

            \sum_{k, j} \pi_k \, c_{kj} \, P(\text{classified as } j \mid \text{class } k, z)

        under the fitted model. By default this maximises the sum of the true class fractions.

        References
        ----------
        %(nakas2010)s

        Examples
        --------
        >>> import numpy as np
        >>> from ordinalstats import covariates
        >>> rng, y = np.random.default_rng(0), np.repeat([0, 1, 2], 100)
        >>> age = rng.uniform(20, 80, 300)
        >>> result = covariates.fit(y, rng.normal(2 * y + age / 10), age, method="normal")
        >>> result.cutpoints_at([30, 70]).round(1)
        boundary    1     2
        0         4.1   6.0
        1         7.9  10.0
        """
        frame, index, complete = self._read(rows)
        keys = self._best_keys(self._sources(frame), self._search(costs, prevalences))
        boundaries = pd.Index(self.order[1:], name="boundary", tupleize_cols=False)
        return pd.DataFrame(
            with_gaps(self._fitted.sample.scale.sign * keys + 0.0, complete), index, boundaries
        )

    @shared_docs
    def cutpoint_intervals(
        self,
        rows: Any,
        *,
        costs: ArrayLike | None = None,
        prevalences: Any = None,
        confidence_level: float = 0.95,
        n_resamples: int = 999,
        rng: Seed = None,
        n_jobs: int | None = None,
    ) -> pd.DataFrame:
        r"""Return the best thresholds at given covariates, with bootstrap confidence intervals.

        The thresholds maximise Youden's index, or with ``prevalences`` minimise the expected cost.

        Parameters
        ----------
        %(covariate_rows, local_costs, confidence_level)s
        n_resamples : int, default 999
            The number of bootstrap resamples. The model is refitted on each.
        %(rng, n_jobs)s

        Returns
        -------
        pandas.DataFrame
            Indexed by row and boundary (the class above the threshold), with the columns estimate,
            standard_error (over the resamples), low and high. An infinite limit means that the data
            do not bound the threshold on that side.

        Raises
        ------
        DegenerateDataError
            If the VUS at some row has no standard error, or ``spread`` has too many terms to be
            fitted to resamples.
        InputError
            If the resamples are too few for the confidence level, or an argument is invalid.

        Warns
        -----
        %(outside_overlap, unused_class)s

        Notes
        -----
        These are the intervals of `Cutpoints.bootstrap`, which has the formula, by the method of
        the fit's ``intervals``. All rows share the same resamples.

        Examples
        --------
        >>> import numpy as np
        >>> from ordinalstats import covariates
        >>> rng, y = np.random.default_rng(0), np.repeat([0, 1, 2], 100)
        >>> age = rng.uniform(20, 80, 300)
        >>> result = covariates.fit(y, rng.normal(2 * y + age / 10), age, method="normal")
        >>> result.cutpoint_intervals(50, n_resamples=99, rng=0).round(1)
                      estimate  standard_error  low  high
        row boundary
        0   1              6.0             0.1  5.8   6.2
            2              8.0             0.1  7.9   8.2
        """
        check_proportion("confidence_level", confidence_level)
        frame, labels, complete = self._read(rows)
        sources, search = self._sources(frame), self._search(costs, prevalences)
        options: dict[str, Any] = {"n_resamples": n_resamples, "rng": rng, "n_jobs": n_jobs}
        best, sign, figures = self._best_keys(sources, search), self._fitted.sample.scale.sign, []
        for keys, repeated in zip(best, RepeatedSearch.of(sources, search, **options), strict=True):
            limits = repeated.limits(keys, confidence_level)[0]
            if self.intervals == "standard":
                plain = repeated.percentiles(confidence_level)
                if not (has_width := plain[:, :1] < plain[:, 1:]).all():
                    warn(_REPLACED)
                limits = np.where(has_width, plain, limits)
            limits = sign * limits[:, ::sign]
            figures.append(np.column_stack([sign * keys, repeated.key_errors, limits]) + 0.0)
        index = pd.MultiIndex.from_product(
            [labels.to_flat_index(), pd.Index(self.order[1:], tupleize_cols=False)],
            names=["row", "boundary"],
        )
        return pd.DataFrame(
            with_gaps(np.array(figures), complete).reshape(-1, len(COLUMNS)), index, COLUMNS
        )

    @shared_docs
    @records_analysis
    def test_change(
        self,
        covariate: str,
        values: ArrayLike | None = None,
        *,
        at: Mapping[str, Any] | None = None,
        confidence_level: float = 0.95,
    ) -> Comparison:
        """Test whether the VUS changes with a covariate, by comparing it at several values.

        A covariate that shifts every class alike moves the cut-points, and not the VUS.

        Parameters
        ----------
        covariate : str
            The name of the covariate.
        values : array_like, optional
            From 2 to 25 values to compare. The default for a factor is its levels. For a
            measurement it is the 10% and 90% quantiles of the cases in ``overlap``, rounded, and
            up to three values between them if its terms can curve.
        at : mapping, optional
            Values for the other covariates. By default each has its median, or its most common
            level.
        %(confidence_level)s

        Returns
        -------
        Comparison
            Its ``pvalue`` is that of the test, and its ``pairs`` hold the differences.

        Raises
        ------
        DegenerateDataError
            If the VUS at some value has no standard error.
        InputError
            If the model does not use ``covariate``, or there are too few or too many values.

        Warns
        -----
        %(outside_overlap)s

        Notes
        -----
        The test is the omnibus test of `compare`, by the method of ``intervals``, at correlations
        that allow for the shared model. It uses only as many values as the covariate's terms can
        tell apart, since more would cost power. For a factor with many small levels the default
        is very conservative.

        Examples
        --------
        >>> import numpy as np
        >>> from ordinalstats import covariates
        >>> rng, y = np.random.default_rng(0), np.repeat([0, 1, 2], 100)
        >>> age = rng.uniform(20, 80, 300)
        >>> change = covariates.fit(y, rng.normal(y * age / 30), {"age": age}).test_change("age")
        >>> change.estimates.round(2).to_dict(), change.pvalue < 0.001
        ({26.0: 0.47, 76.0: 0.94}, True)
        """
        frame = self._terms.to_compare(covariate, values, at)
        announce([note := self._terms.extrapolation_note(frame)])
        sources, names = self._sources(frame), frame[covariate].tolist()
        held = f", at {describe_row(frame.drop(columns=covariate))}" if frame.shape[1] > 1 else ""
        results = [answer(Estimate, Volume(), source) for source in sources]
        for result in results:
            result._require_standard_error()

        def compare(places: Iterable[int], *notes: Note | None) -> Comparison:
            chosen = {names[j]: results[j] for j in places}
            return compare_fits(
                chosen,
                JointUncertainty.paired([result._fit for result in chosen.values()]),
                self.intervals,
                confidence_level=confidence_level,
                measure="VUS",
                method=f"by {covariate}{held}",
                _subject="groups",
                notes=Notes([*records(self.notes), note, *notes]),
                **self._record_of(self.order),
            )

        test = compare(tested := self._terms.to_test(covariate, frame))
        if len(tested) == len(frame):
            return test
        finding = (
            f"The overall test compares {preview(test.estimates.index.tolist())}, as the terms of "
            f"{covariate} have no degrees of freedom for more."
        )
        shown = compare(range(len(frame)), Note("fewer_values_tested", finding))
        return replace(shown, statistic=test.statistic, pvalue=test.pvalue)

    def to_frame(self) -> pd.DataFrame:
        """Return the adjusted VUS and the unadjusted one as a table.

        Returns
        -------
        pandas.DataFrame
            Two rows, with the columns measure, estimate, standard_error, low and high (the 95%
            confidence interval), chance and pvalue (against the chance level).

        Warns
        -----
        ExtrapolationWarning
            If over half of the cases lie outside ``overlap``.

        Examples
        --------
        >>> import numpy as np
        >>> from ordinalstats import covariates
        >>> rng, y = np.random.default_rng(0), np.repeat([0, 1, 2], 100)
        >>> age = rng.uniform(20, 80, 300)
        >>> result = covariates.fit(y, rng.normal(y * age / 50), {"age": age})
        >>> result.to_frame()[["measure", "estimate", "low", "high"]].round(2)
                measure  estimate   low  high
        0  Adjusted VUS      0.56  0.50  0.63
        1           VUS      0.54  0.47  0.60
        """
        rows = []
        for each in (self.adjusted, self.unadjusted):
            row = each.to_frame()
            if self.intervals == "standard" and each.standard_error is not None:
                limits = each.confidence_interval(method="standard")
                pvalue = each.pvalue_against(each.chance, method="standard")
                row = row.assign(low=limits.low, high=limits.high, pvalue=pvalue)
            rows.append(row)
        return pd.concat(rows, ignore_index=True)

    def _read(self, rows: Any) -> tuple[pd.DataFrame, pd.Index, Mask]:
        frame, index, complete = self._terms.read(rows)
        self._terms.of_rows(frame)  # Its refusals come before a warning.
        announce([self._terms.extrapolation_note(frame)])
        return frame, index, complete

    @property
    def _terms(self) -> ClassTerms:
        return self._fitted.terms

    def _sources(self, frame: pd.DataFrame, *notes: Note | None) -> list[CovariateSource]:
        return CovariateSource.at(self._fitted, frame, [*self._own_notes, *notes])

    def _fits_at(self, frame: pd.DataFrame) -> Iterator[Linearised]:
        sources = self._sources(frame)
        while sources:  # Each keeps its laws, so none is held longer than it is needed.
            fit = RankEstimate.of(Volume(), sources.pop(0))
            announce([fit.obstacle])
            if self.intervals == "standard" and not (fit.obstacle or fit.standard_limits):
                warn(_REPLACED)
            yield fit

    def _search(self, costs: Any, prevalences: Any) -> CutSearch:
        if prevalences is not None:
            losses = as_costs(costs, self.order) * as_prevalences(prevalences, self.order)[:, None]
            return CutSearch(len(self.order), "cost", losses)
        if costs is not None:
            raise InputError(
                "costs need prevalences: those of the classes among cases with these covariates. "
                "To have them estimated, use estimate_at(row).cutpoints."
            )
        return CutSearch(len(self.order), "youden", None)

    def _best_keys(self, sources: Sequence[Source], search: CutSearch) -> Floats:
        """Return each source's thresholds, and warn if some class then has no scores of its own."""
        keys = np.array([search.thresholds(source.laws) for source in sources])
        if n_odd := (np.isinf(keys).any(axis=1) | (keys[:, 1:] <= keys[:, :-1]).any(axis=1)).sum():
            finding = (
                f"At {n_odd} of {_display.counted(len(keys), 'row')} the best rule assigns no "
                "case to some class, so thresholds there are equal or infinite."
            )
            warn(Note("class_never_called", finding, DegenerateDataWarning))
        return keys

    def _title(self) -> str:
        chance = _display.number(self.unadjusted.chance)
        return f"{_display.measure_name(self.order)} by covariates (chance {chance})"

    def _details(self) -> dict[str, object]:
        mean, spread = (", ".join(names) or "constant" for names in self._terms.names)
        details: dict[str, object] = {"direction": self.direction, "method": self.method}
        details |= {"mean": mean, "standard deviation": spread}
        details |= {"intervals": "standard"} if self.intervals == "standard" else {}
        if self.power is not None:
            source = "estimated" if self._fitted.model.is_power_estimated else "given"
            details["Box-Cox power"] = f"{self.power:.4g} ({source})"
        if correction := self._fitted.correction:
            details["unverified cases"] = f"{correction.n_unverified} ({correction.study.method})"
        return {**details, **self._fitted.design.description}

    def _table(self) -> list[list[str]]:
        rows = zip(["adjusted", "unadjusted"], self.to_frame().itertuples(), strict=True)
        return printed_table(_display.measure_name(self.order), rows, 0.95)

    def _printout(self) -> Printout:
        return replace(super()._printout(), notes=self.adjusted.notes)
