"""Groups taken as a sample of sites: their mean, their spread, and the range for a new one."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import special

from ordinalstats import _display
from ordinalstats._docstrings import shared_docs
from ordinalstats._inputs import preview
from ordinalstats._notes import Note, Notes, announce, records
from ordinalstats._results import Result
from ordinalstats._typing import Floats
from ordinalstats.combining._mean import mean_of
from ordinalstats.combining.subgroups._heterogeneity import Heterogeneity
from ordinalstats.errors import DegenerateDataError, DegenerateDataWarning, InputError
from ordinalstats.estimates._api import (
    COLUMNS,
    Estimate,
    Interval,
    Intervals,
    Linearised,
    printed_table,
)

if TYPE_CHECKING:
    import pandas as pd


@shared_docs
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RandomEffects(Result):
    """A summary of groups that stand for many more, from `Subgroups.random_effects`.

    Attributes
    ----------
    estimates : mapping of Estimate
        The measure in each group.
    mean : Estimate
        The mean of the true values of all such groups. With standard intervals it is that of their
        log-odds, transformed back.
    between_sd : float
        The standard deviation of those true values or, with standard intervals, of their log-odds.
    between_sd_interval : Interval
        Its confidence interval.
    prediction_interval : Interval
        The range in which the true value of a new group is expected to lie.
    confidence_level : float
        The level of each interval.
    intervals : {"auto", "standard"}
        The method.
    %(record)s

    See Also
    --------
    ordinalstats.Subgroups.random_effects : Make one; it has the formulas.
    ordinalstats.plot.forest : Draw it.

    Examples
    --------
    >>> import numpy as np
    >>> from ordinalstats import subgroups
    >>> rng, y, site = np.random.default_rng(0), np.arange(2400) % 2, np.arange(2400) // 200
    >>> marker = rng.normal(y * rng.normal(1.2, 0.3, 12)[site])  # Simulated.
    >>> subgroups(y, marker, site).random_effects().to_frame().round(3)
                estimate  standard_error    low   high
    measure
    mean           0.805           0.015  0.769  0.837
    between_sd     0.044             NaN  0.022  0.087
    new_group      0.805             NaN  0.687  0.903
    """

    estimates: Mapping[Hashable, Estimate]
    mean: Estimate
    between_sd: float
    between_sd_interval: Interval
    prediction_interval: Interval
    confidence_level: float
    intervals: Intervals

    def to_frame(self) -> "pd.DataFrame":
        """Return the mean, the spread and the range for a new group.

        Returns
        -------
        pandas.DataFrame
            The rows "mean", "between_sd" and "new_group", with the columns estimate,
            standard_error (of the mean alone), low and high.
        """
        import pandas as pd

        mean = self.mean
        own = mean.confidence_interval(self.confidence_level, method=self.intervals)
        rows = {
            "mean": (mean.estimate, mean.standard_error, own),
            "between_sd": (self.between_sd, np.nan, self.between_sd_interval),
            "new_group": (mean.estimate, np.nan, self.prediction_interval),
        }
        figures = [(value, error, x.low, x.high) for value, error, x in rows.values()]
        return pd.DataFrame(figures, pd.Index(list(rows), name="measure"), COLUMNS)

    def _title(self) -> str:
        measure = next(iter(self.estimates.values())).measure
        return f"Random-effects summary of the {_display.measure_name(self.order, measure)}"

    def _details(self) -> dict[str, object]:
        return {"groups": len(self.estimates), "intervals": self.intervals}

    def _table(self) -> list[list[str]]:
        spread = "SD between groups" + " (log-odds)" * (self.intervals == "standard")
        rows = zip(["mean", spread, "a new group"], self.to_frame().itertuples(), strict=True)
        header, *lines = printed_table("", rows, self.confidence_level)
        return [[*header[:2], header[2].replace("CI", "interval")], *lines]


def summarise(
    estimates: Mapping[Hashable, Estimate],
    level: float,
    intervals: Intervals,
    notes: Sequence[str],
    record: Mapping[str, Any],
) -> RandomEffects:
    """Fit the model to independent estimates."""
    fits, first = [each._fit for each in estimates.values()], next(iter(estimates.values()))
    least, span, tail = fits[0].minimum, fits[0].maximum - fits[0].minimum, (1 - level) / 2
    if np.isinf(span):
        raise InputError(f"{first.measure} is unbounded, so it has no random-effects summary here.")
    shares = np.array([(fit.value - least) / span for fit in fits])
    errors, replaced = np.array([fit.standard_error / span for fit in fits]), None
    if intervals == "standard" and (
        flat := [k for k, x in estimates.items() if x._fit.is_degenerate]
    ):
        finding = (
            f"{preview(flat)} have no variance of their log-odds, so the default method is used."
        )
        intervals, replaced = "auto", Note("interval_replaced", finding, DegenerateDataWarning)
    announce([replaced])
    if intervals == "standard":
        model = Heterogeneity(special.logit(shares), (errors / shares / (1 - shares)) ** 2)
        centre, variance = model.mean(model.between)
        mean, new = special.expit(centre), special.expit(model.student_prediction(tail))
        error, unit = np.sqrt(variance) * mean * (1 - mean), 1.0
    else:
        model = Heterogeneity(shares, _variances_by_size(fits) / span**2, are_shares=True)
        (mean, variance), new = model.mean(model.between), model.share_prediction(tail)
        error, unit = np.sqrt(variance), span
    fit = mean_of(
        fits,
        value=float(least + span * mean),
        standard_error=float(span * error),
        degrees_of_freedom=len(fits) - 1,
        n_samples=len(fits),
        name=_display.qualified("Mean", first.measure) + " of groups",
        standard_scale="logit",
        own_description={"groups": f"{len(fits)} (random)"},
    )
    record = {**record, "notes": Notes([*records(notes), replaced])}
    spread = unit * model.between_at(np.array([tail, 1 - tail])) ** 0.5
    return RandomEffects(
        estimates=dict(estimates),
        mean=Estimate._of(fit, variance="random effects", direction=first.direction, **record),
        between_sd=unit * model.between**0.5,
        between_sd_interval=_interval(spread, level, intervals),
        prediction_interval=_interval(least + span * new, level, intervals),
        confidence_level=level,
        intervals=intervals,
        **record,
    )


def _variances_by_size(fits: Sequence[Linearised]) -> Floats:
    """Make them follow the groups' sizes alone. Their own would favour the best estimates."""
    scarcities = np.array([(1 / fit.uncertainty.effective_sizes).sum() for fit in fits])
    own = np.array([fit.uncertainty.standard_error**2 for fit in fits])
    if not own.any():
        raise DegenerateDataError(
            "No group's estimate has a variance, as when all are perfect. So their spread cannot "
            "be told from chance. Report the pooled estimate."
        )
    return scarcities * np.mean(own / scarcities)


def _interval(limits: Floats, level: float, method: str) -> Interval:
    low, high = limits.tolist()
    return Interval(low=low, high=high, confidence_level=level, method=method)
