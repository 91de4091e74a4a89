"""Predictions averaged over the rows with a predictor set to stated values, and their slopes."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ordinalstats import _display
from ordinalstats._inputs import preview
from ordinalstats._typing import Floats, Mask
from ordinalstats.design._api import Influence
from ordinalstats.errors import DegenerateDataError, InputError
from ordinalstats.estimates._api import Linearised, positive_classes
from ordinalstats.fitting._api import Encoder, Predictors, tangents_of
from ordinalstats.regression._class_law import ClassLaw
from ordinalstats.regression._prediction import Prediction
from ordinalstats.regression.effects._variance import ModelVariance

ALL = "all"  # Stands in a key for the group, the value or the class that a measure does not have.
Rows = dict[str, dict[tuple[Hashable, ...], Linearised]]  # By measure; by group, value and class.
_MOST_GROUPS = 50
_STEP = 3e-3  # Of a central difference, in standard deviations of the columns.
_MOST_UNSETTLED = 0.01  # The share of rows with no standard error that a mean may ignore.


class Mean(NamedTuple):
    """Means over a group's rows, one for each class, with the two parts of their influences."""

    values: Floats
    gradients: Floats
    by_row: Floats

    def along(self, slopes: Floats) -> list[Floats]:
        """Return the influence of a function that has these derivatives by the means."""
        return [slopes @ self.gradients, slopes @ self.by_row]


@dataclass(frozen=True, eq=False)
class Standardiser:
    """One fit, one of its columns, and the groups of rows to average over."""

    law: ClassLaw
    encoder: Encoder
    variance: ModelVariance
    name: str
    by: str | None

    def at_values(self, values: Sequence[Any]) -> Rows:
        """Return the measures at each value, and those of each later value against the first."""
        found: Rows = {}
        means = [self._means(self.encoder.encode_with({self.name: x})) for x in values]
        for group in means[0]:
            for value, mean in zip(values, means, strict=True):
                rows = list(
                    self._of_one(
                        mean[group],
                        self._where(group, f" at {self.name} = {_display.score(value)}"),
                    )
                )
                if mean is not means[0]:
                    pair = f" ({self.name} {_display.score(value)} vs {_display.score(values[0])})"
                    rows += self._of_pair(means[0][group], mean[group], self._where(group, pair))
                for measure, label, fit in rows:
                    found.setdefault(measure, {})[group, value, label] = fit
        return found

    def slopes(self) -> Rows:
        """Return the mean derivatives of the probabilities, along the tangents of the terms."""
        tangents, training = tangents_of(self.encoder, self.name), self.encoder.training
        steps = _STEP / _speeds(tangents, training)
        low, high = (
            self._means(_moved(training, tangents, sign * steps), 1 / (2 * steps))
            for sign in (-1, 1)
        )
        found: Rows = {}
        for group in low:
            mean = Mean(*map(np.subtract, high[group], low[group]))
            where = self._where(group, f" by {self.name}")
            for kind, label, what, weights in self._sums():
                name = {"": "slope", "cumulative": "cumulative_slope", "mean": "mean_slope"}[kind]
                found.setdefault(name, {})[group, ALL, label] = self.variance.estimate(
                    f"Average slope of the {what}{where}",
                    weights @ mean.values,
                    mean.along(weights),
                    chance=0.0,
                    is_difference=True,
                )
        return found

    @cached_property
    def _groups(self) -> Mapping[Hashable, Mask]:
        frame = self.encoder.frame
        if self.by is None:
            return {ALL: np.ones(len(frame), bool)}
        if len(levels := self.encoder.levels_of(self.by)) > _MOST_GROUPS:
            raise InputError(
                f"by has {len(levels)} values, such as {preview(levels, 3)}, and the limit is "
                f"{_MOST_GROUPS}. For the effect at stated values of it, use contrast."
            )
        return {level: (frame[self.by] == level).to_numpy() for level in levels}

    def _means(self, predictors: Predictors, factors: Any = 1.0) -> dict[Hashable, Mean]:
        """Average each row's probabilities, times its factor, within each group."""
        self.law.require_estimable(predictors, range(len(predictors)))
        prediction, groups = Prediction(self.law, predictors), self._groups
        if prediction.is_crossed.any():
            raise DegenerateDataError(
                f"With {self.name!r} so set, the thresholds cross in "
                f"{_display.counted(prediction.is_crossed.sum(), 'row')}, leaving no "
                "probabilities there."
            )
        weights = self.variance.fit.weights * np.array(list(groups.values()))
        totals = weights.sum(axis=1)
        shares, by_row = weights / totals[:, None], prediction.probabilities.T * factors
        cumulative, is_unsettled = [], np.zeros(len(predictors), bool)
        for each in prediction.cumulative_gradients():
            cumulative.append(shares * factors @ each)
            # Under separation a row's gradient is too small to show in the mean's.
            is_unsettled |= self.variance.errors.is_unknown(each)
        gradients, found = np.diff(cumulative, axis=0, prepend=0, append=0), {}
        gradients[:, shares @ is_unsettled > _MOST_UNSETTLED] = np.nan
        for j, (group, rows) in enumerate(groups.items()):
            values, scale = by_row @ shares[j], self.variance.fit.weights.sum() / totals[j]
            found[group] = Mean(values, gradients[:, j], (by_row - values[:, None]) * rows * scale)
        return found

    def _sums(self) -> Iterator[tuple[str, Hashable, str, Any]]:
        """Yield the kind, class, name and weights of each sum of class probabilities."""
        order = self.variance.fit.cases.order
        places = np.arange(len(order))
        for k, (label, name) in enumerate(zip(order, _display.class_names(order), strict=True)):
            yield "", label, f"probability of class {name}", 1.0 * (places == k)
        for k, label in enumerate(order[1:], start=1):
            what = f"probability of class {positive_classes(order, label)}"
            yield "cumulative", label, what, 1.0 * (places >= k)
        yield "mean", ALL, "mean class", 1.0 + places

    def _of_one(self, mean: Mean, where: str) -> Iterator[tuple[str, Hashable, Linearised]]:
        for kind, label, what, weights in self._sums():
            arguments = f"Standardised {what}{where}", weights @ mean.values, mean.along(weights)
            if kind == "mean":
                ends = {"minimum": 1.0, "maximum": weights[-1]}
                yield "mean_class", label, self.variance.estimate(*arguments, **ends)
            else:
                yield (
                    _named(kind, "probability"),
                    label,
                    self.variance.estimate(*arguments, "logit"),
                )

    def _of_pair(self, a: Mean, b: Mean, where: str) -> Iterator[tuple[str, Hashable, Linearised]]:
        both, estimate = Mean(*map(np.concatenate, zip(a, b, strict=True))), self.variance.estimate
        places = np.arange(len(a.values))
        shift = places @ (b.values - a.values), both.along(np.r_[-places, places])
        for kind, label, what, weights in self._sums():
            first, second, span = weights @ a.values, weights @ b.values, np.ptp(weights)
            most = 0.0 if weights[0] or weights[-1] else 1 / len(places)  # For a middle class.
            influence = both.along(np.r_[-weights, weights])
            difference = estimate(
                f"Difference in the {what}{where}",
                second - first,
                influence,
                added_error=self._error_of_product(second - first, influence, *shift, most),
                minimum=-span,
                maximum=span,
                chance=0.0,
                is_difference=True,
            )
            yield _named(kind, "difference"), label, difference
            if kind != "mean":
                first, second = max(first, 1e-100), max(second, 1e-100)
                ratio, of_log = (
                    second / first,
                    both.along(np.r_[-weights / first, weights / second]),
                )
                added = self._error_of_product(
                    np.log(ratio), of_log, *shift, 2 * most / (first + second)
                )
                name, influence = f"Ratio of the {what}{where}", [ratio * x for x in of_log]
                found = estimate(
                    name, ratio, influence, "log", added_error=ratio * added, chance=1.0
                )
                yield _named(kind, "ratio"), label, found
        wins = np.tri(len(a.values), k=-1) + np.eye(len(a.values)) / 2  # Of a row over a column.
        influence = both.along(np.r_[b.values @ wins, wins @ a.values])
        value = b.values @ wins @ a.values
        yield (
            "win_probability",
            ALL,
            estimate(f"Win probability{where}", value, influence, "logit", chance=0.5),
        )

    def _error_of_product(
        self, value: float, influence: Influence, shift: Any, of_shift: Influence, most: float
    ) -> float:
        """Return the product of two errors, which the delta method leaves out.

        A middle class changes by the shift of the mean class times a slope that may be near 0.
        """
        if not (most and shift and self.variance.rows):
            return 0.0
        of_slope = [
            (x - value / shift * y) / shift for x, y in zip(influence, of_shift, strict=True)
        ]
        errors = [self.variance.uncertainty(x).standard_error for x in (of_slope, of_shift)]
        return float(min(errors[0], most) * errors[1])

    def _where(self, group: Hashable, start: str) -> str:
        return start + f", for {self.by} = {_display.score(group)}" * (self.by is not None)


def _speeds(tangents: Predictors, training: Predictors) -> Floats:
    """Return by how many standard deviations a unit moves each row's fastest column."""
    slopes, columns = (np.column_stack(list(vars(x).values())) for x in (tangents, training))
    speeds = np.abs(slopes / np.where(np.ptp(columns, axis=0), columns.std(axis=0), 1)).max(axis=1)
    return np.maximum(speeds, speeds.mean() or 1)


def _moved(start: Predictors, tangents: Predictors, steps: Floats) -> Predictors:
    return Predictors(**{k: x + (getattr(tangents, k).T * steps).T for k, x in vars(start).items()})


def _named(kind: str, measure: str) -> str:
    return f"{kind}_{measure}" if kind else measure
