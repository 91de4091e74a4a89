"""Paired differences between two models' predicted probabilities."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ordinalstats import _display
from ordinalstats._inputs import preview
from ordinalstats._notes import Note, records
from ordinalstats._results import Result
from ordinalstats.combining._api import Rule, difference_table
from ordinalstats.estimates._api import (
    Linearised,
    critical_value,
    pvalue_from,
    row_names,
    table_index,
    why_methods_differ,
)
from ordinalstats.validation._docstrings import shared_docs
from ordinalstats.validation._limits import Coefficient, MeanLimits
from ordinalstats.validation._measured import Measured, as_risks, reference_of, require_same_cases

Pairs: TypeAlias = Mapping[Any, tuple[Linearised, Linearised]]
_ROUNDING = 1e-9


@shared_docs
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ValidationComparison(Result):
    """One model's measures minus another's on the same cases, from `Validation.compare`.

    The confidence intervals and the two-sided p-values allow for the pairing, and are not adjusted
    for multiplicity. A measure that is infinite, has no standard error or does not exist for a
    model has no row, and a note says so. The scaled scores and the ICI are not compared.

    Attributes
    ----------
    calibration : pandas.DataFrame
        The columns first, second, difference, low, high and pvalue, indexed by boundary and
        measure. A boundary is named by the lowest class above it. The measures are intercept,
        slope and observed_over_expected.
    method : {"auto", "standard", "t"}
        How the confidence intervals and p-values were found.
    confidence_level : float
        The level of every confidence interval.
    %(record)s

    See Also
    --------
    ordinalstats.validate : Validate one model. It defines the measures.
    ordinalstats.compare : Compare markers that are not probabilities.

    Examples
    --------
    >>> from ordinalstats import validate
    >>> y, n = [0, 0, 1, 1], [400, 100, 100, 400]
    >>> right = validate(y, [0.2, 0.8, 0.2, 0.8], counts=n)
    >>> timid = validate(y, [0.4, 0.6, 0.4, 0.6], counts=n)
    >>> right.compare(timid).calibration.loc[(1, "slope")].round(2).to_dict()
    {'first': 1.0, 'second': 3.42, 'difference': -2.42, 'low': -2.69, 'high': -2.14, 'pvalue': 0.0}
    """

    calibration: pd.DataFrame
    method: Literal["auto", "standard", "t"]
    confidence_level: float
    _overall: pd.DataFrame
    _models: tuple[Measured, Measured]

    def to_frame(self) -> pd.DataFrame:
        """Return the differences in discrimination and in the proper scores.

        Returns
        -------
        pandas.DataFrame
            The columns first, second, difference, low, high and pvalue, indexed by measure. A
            positive difference favours the first model for vus, concordance, mean_pairwise_auc and
            pdi, and a negative one does for brier, ranked_probability_score and log_loss.

        Examples
        --------
        >>> from ordinalstats import validate
        >>> y, n = [0, 0, 1, 1], [400, 100, 100, 400]
        >>> right = validate(y, [0.2, 0.8, 0.2, 0.8], counts=n)
        >>> timid = validate(y, [0.4, 0.6, 0.4, 0.6], counts=n)
        >>> right.compare(timid).to_frame().loc[["brier"]].round(3)
                 first  second  difference  low   high  pvalue
        measure
        brier     0.32     0.4       -0.08 -0.1 -0.059     0.0
        """
        return self._overall.copy()

    @shared_docs
    def net_benefit(
        self, boundary: Hashable = None, risks: ArrayLike | None = None
    ) -> pd.DataFrame:
        """Return the first model's net benefit minus the second's.

        Parameters
        ----------
        %(event_boundary, risk_thresholds)s

        Returns
        -------
        pandas.DataFrame
            The columns first, second, difference, low, high and pvalue, indexed by risk. The
            confidence intervals are pointwise.

        Raises
        ------
        %(boundary_error)s

        Notes
        -----
        A model treats the cases whose predicted risk is at least :math:`t`. Each treated case gains
        1 if it has the event, and loses :math:`t / (1 - t)` if not. The net benefit is the mean
        gain over all cases. A difference rests on the few cases that the models treat differently,
        so the "auto" method gives it the confidence interval of a mean of its own.

        References
        ----------
        %(vickers2006)s

        Examples
        --------
        >>> from ordinalstats import validate
        >>> y, n = [0, 0, 1, 1], [400, 100, 100, 400]
        >>> right = validate(y, [0.2, 0.8, 0.2, 0.8], counts=n)
        >>> timid = validate(y, [0.4, 0.6, 0.4, 0.6], counts=n)
        >>> right.compare(timid).net_benefit(1, 0.3).round(3)
              first  second  difference    low   high  pvalue
        risk
        0.3   0.357   0.286       0.071  0.045  0.097     0.0
        """
        pairs = {
            t: (self._models[0].net_benefit(boundary, t), self._models[1].net_benefit(boundary, t))
            for t in as_risks(risks)
        }
        means = {t: benefit_difference(*pair, t) for t, pair in pairs.items()}
        return _differences(pairs, means, ["risk"], self.method, self.confidence_level)[0]

    def _title(self) -> str:
        return f"First model minus second (paired, {self.method})"

    def _details(self) -> dict[str, object]:
        cohort = self._models[0].cohort
        if self.method != "standard":
            return dict(cohort.description)
        how = f"Wald, from DeLong's or the delta method's variance{reference_of(cohort)}"
        return {**cohort.description, "intervals and p-values": how}

    def _table(self) -> list[list[str]]:
        interval = f"{_display.percent(self.confidence_level)} CI"
        rows = [["measure", "first", "second", "difference", interval, "p"]]
        for table in (self._overall, self.calibration):
            for name, figures in zip(row_names(table, self.order), table.to_numpy(), strict=True):
                *values, low, high = map(_display.number, figures[:-1])
                rows.append([name, *values, f"{low} to {high}", _display.pvalue(figures[-1])])
        return rows


def benefit_difference(a: Linearised, b: Linearised, risk: float) -> MeanLimits:
    """Return the default limits of one net benefit less another."""
    gap = max(1, risk / (1 - risk))  # A true positive, or a false one.
    return _of_difference(a, b, gap + a.value - b.value, gap - a.value + b.value)


def compare_models(
    models: tuple[Measured, Measured],
    notes: Sequence[Sequence[str]],
    method: Literal["auto", "standard", "t"],
    confidence_level: float,
) -> ValidationComparison:
    """Compare two validations, given the notes of each."""
    a, b = models
    require_same_cases(a, b)
    overall, calibration = _pairs(a.overall, b.overall), _pairs(a.calibration, b.calibration)
    first, second = map(records, notes)
    found = [note for note in first if note in second]
    found += [note.about("First model") for note in first if note not in second]
    found += [note.about("Second model") for note in second if note not in first]
    if lacking := [name for name in a.overall if name not in overall and _is_compared(name)]:
        finding = (
            f"There is no difference in {preview(lacking)}, for want of a finite value or of a "
            "standard error."
        )
        found.append(Note("no_difference", finding))
    means = mean_differences(a, b, overall | calibration)
    table, of_table = _differences(overall, means, ["measure"], method, confidence_level)
    by_boundary, of_boundaries = _differences(
        calibration, means, ["boundary", "measure"], method, confidence_level
    )
    return ValidationComparison(
        calibration=by_boundary,
        method=method,
        confidence_level=confidence_level,
        **a.predictions.cases.record(*found, *of_table, *of_boundaries),
        _overall=table,
        _models=models,
    )


def mean_differences(first: Measured, second: Measured, pairs: Pairs) -> dict[Any, MeanLimits]:
    """Treat each difference of scores, or of observed over expected, as a mean of its own.

    A case that the sample missed moves both at once, and so their difference by less.
    """
    found = {}
    for key, (a, b) in pairs.items():
        if isinstance(a.own_limits, MeanLimits) and not isinstance(a, Coefficient):
            gaps = first.possible_influences(key) - second.possible_influences(key)
            if np.ptp(gaps) > _ROUNDING:  # Models that agree on every case may differ on others.
                found[key] = _of_difference(a, b, max(-gaps.min(), 0), max(gaps.max(), 0))
    return found


def _of_difference(a: Linearised, b: Linearised, loss: float, gain: float) -> MeanLimits:
    return MeanLimits.of(
        a.value - b.value,
        a.design,
        [a.influence[0] - b.influence[0]],
        minimum=a.minimum - b.maximum,
        maximum=a.maximum - b.minimum,
        largest_loss=loss,
        largest_gain=gain,
    )


def _differences(
    pairs: Pairs, means: Mapping[Any, MeanLimits], names: Sequence[str], rule: Rule, level: float
) -> tuple[pd.DataFrame, list[Note]]:
    """Tabulate the differences. By default the means among them have their own limits."""
    own = [key for key in pairs if key in means and rule == "auto"]
    others = {key: pair for key, pair in pairs.items() if key not in own}
    table, notes = difference_table(others, names, rule, level)
    rows, z, differing = dict(zip(others, table.to_numpy(), strict=True)), critical_value(level), {}
    standard = difference_table({key: pairs[key] for key in own}, names, "standard", level)[0]
    for key, (*values, low, high, other) in zip(own, standard.to_numpy(), strict=True):
        pvalue = pvalue_from(means[key].deviate(0.0), "two-sided")
        rows[key] = np.array([*values, *means[key](z), pvalue])
        if other < 1 - level <= pvalue:
            name = " ".join(map(str, key)) if isinstance(key, tuple) else key
            differing[name] = " to ".join(map(_display.number, (low, high)))
            differing[name] += f", p {_display.pvalue(other)}"
    if differing:
        listed = "; ".join(f"{name}: {figures}" for name, figures in differing.items())
        finding = f"The standard method reaches another conclusion ({listed}). "
        why = why_methods_differ(is_default_wider=True)
        notes.append(Note("standard_method_differs", finding + why))
    figures = np.reshape([rows[key] for key in pairs], (-1, table.shape[1]))
    return pd.DataFrame(figures, table_index(list(pairs), names), table.columns), notes


def _pairs(
    first: Mapping[Any, Linearised], second: Mapping[Any, Linearised]
) -> dict[Any, tuple[Linearised, Linearised]]:
    keys = [key for key in first if key in second and _is_compared(key)]
    pairs = {key: (first[key], second[key]) for key in keys if not first[key].obstacle}
    return {key: (a, b) for key, (a, b) in pairs.items() if np.isfinite(a.value + b.value)}


def _is_compared(key: Any) -> bool:
    """Leave out scaled scores, which repeat the scores, and ICIs, whose biases differ."""
    return key[1] != "ici" if isinstance(key, tuple) else not key.startswith("scaled_")
