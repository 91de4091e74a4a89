"""How well a model's predicted probabilities discriminate, and whether they come true."""

from collections.abc import Iterator
from functools import partial
from math import isnan
from typing import Any

import numpy as np

from ordinalstats import plot
from ordinalstats._display import percent
from ordinalstats._inputs import as_column
from ordinalstats._notes import Note
from ordinalstats.estimates._api import Intervals, critical_value, positive_classes, pvalue_from
from ordinalstats.report._attempt import attempt, noting
from ordinalstats.report._blocks import (
    MOST_BOUNDARIES,
    Block,
    Cautions,
    Panel,
    Picture,
    Table,
    Text,
    boundaries_not_drawn,
    on_reading,
)
from ordinalstats.report._citations import cite
from ordinalstats.report._data import StudyData
from ordinalstats.report._inference import (
    BOTH,
    Verdict,
    method_name,
    on_standard_methods,
    records_of,
)
from ordinalstats.report._section import Section
from ordinalstats.report._words import (
    DEFAULT,
    REPLACED,
    cases_in_words,
    estimate,
    estimate_of,
    listed,
)
from ordinalstats.report.sections._validation_verdicts import (
    N_TESTED,
    Benefit,
    on_calibration,
    on_chance,
    on_net_benefit,
)
from ordinalstats.validation._api import IDEALS, validate

# These explain a row of a table, or repeat a verdict.
_DETAILS = {
    "absent_class",
    "certain_risks",
    "columns_out_of_order",
    "infinite_log_loss",
    "no_calibration",
}
_MEASURES = {  # Each with its name, and its value for a perfect model.
    "vus": ("VUS", 1),
    "concordance": ("C-index", 1),
    "mean_pairwise_auc": ("Mean AUC of pairs of classes", 1),
    "pdi": ("Polytomous discrimination index", 1),
    "brier": ("Brier score, summed over classes", 0),
    "ranked_probability_score": ("Ranked probability score", 0),
    "log_loss": ("Log loss", 0),
    "scaled_brier": ("Scaled Brier score", 1),
    "scaled_ranked_probability_score": ("Scaled ranked probability score", 1),
    "scaled_log_loss": ("Scaled log loss", 1),
}
_SAME_FOR_TWO = (
    "concordance",
    "mean_pairwise_auc",
    "pdi",
    "ranked_probability_score",
    "scaled_ranked_probability_score",
)
_CALIBRATION = {
    "intercept": "Intercept",
    "slope": "Slope",
    "observed_over_expected": "Observed over expected",
    "ici": "Mean error of the risks (ICI)",
}


class Validation(Section):
    """One model on cases that it was not fitted to. The markers are its probabilities."""

    key, title = "performance", "Discrimination, calibration and net benefit"

    def __init__(self, data: StudyData, confidence_level: float, intervals: Intervals) -> None:
        self._data, self._level = data, percent(confidence_level)
        notes: list[Note] = []
        chances = _probabilities(data)
        options: dict[str, Any] = {"order": data.order, "nan_policy": "omit", **data.design}
        options["intervals"] = intervals
        job = partial(validate, data.labels, chances, confidence_level=confidence_level, **options)
        with data.wording_refusals():
            self.found = found = noting(job, notes)
        self._events = {k: f"class {positive_classes(found.order, k)}" for k in found.order[1:]}
        self._measures, self._calibration = (
            records_of(frame.reset_index(), found._estimates[name].fits.values(), intervals)
            for name, frame in (("overall", found.to_frame()), ("calibration", found.calibration))
        )
        self._curves = {}
        for k, event in self._events.items():
            what = f"The calibration curve of {event} is"
            if (curve := attempt(what, partial(found.calibration_curve, k), notes)) is not None:
                self._curves[k] = curve
        self._notes, self.notes = notes, data.worded(notes)
        self._joint_test = found.calibration_test()
        self._benefits = {k: Benefit.of(found, k, intervals) for k in self._events}
        baselines = found._measured.baselines
        self._measures = [row | {"baseline": baselines[row["measure"]]} for row in self._measures]

    def answer(self) -> Iterator[Block]:
        """Say whether the model beats chance, is calibrated, and is worth acting on."""
        found = self.found
        yield from on_chance(found)
        yield from on_calibration(found, self._joint_test.pvalue, self._events, self._calibration)
        yield on_net_benefit(self._benefits, self._events)
        cases = cases_in_words(found._measured.predictions.cases)
        yield Text(f"This rests on {cases}, and holds only if the model was not fitted to them.")
        yield Cautions(self._cautions(in_opening=True))

    def page(self) -> Iterator[Block]:
        """Return the tables and the curves."""
        found, is_two = self.found, len(self.found.order) == 2
        shown = [row for row in self._measures if not (is_two and row["measure"] in _SAME_FOR_TWO)]
        names = _MEASURES | ({"vus": ("AUC", 1)} if is_two else {})
        yield Table.of_columns(
            "performance",
            self._measures,
            "How well the probabilities separate the classes, and how near they come to the truth. "
            "A model without predictors gives every case the sample's class proportions.",
            {
                "Measure": [names[row["measure"]][0] for row in shown],
                f"Estimate ({self._level} CI)": map(estimate_of, shown),
                "Without predictors": [estimate(row["baseline"]) for row in shown],
                "If perfect": [names[row["measure"]][1] for row in shown],
            },
        )
        by_place = {
            (row["boundary"], row["measure"]): estimate_of(row) for row in self._calibration
        }
        yield Table(
            name="calibration",
            records=[{"event": self._events[row["boundary"]], **row} for row in self._calibration],
            caption=f"Calibration, with {self._level} confidence intervals. Ideally the intercept "
            "and the mean error are 0, and the other two are 1. Each interval holds for its own "
            "measure, so among several one may miss its ideal by chance; the verdict on "
            "calibration comes from one test of them all.",
            header=["Risk of", *_CALIBRATION.values()],
            cells=[
                [event, *(by_place.get((k, m), "not estimable") for m in _CALIBRATION)]
                for k, event in self._events.items()
            ],
        )
        yield Cautions(self._cautions(in_opening=False))
        yield Table(name="calibration_curves", records=list(self._curve_records()))
        yield Table(name="net_benefit", records=list(self._benefit_records()))
        yield from boundaries_not_drawn(found.order)
        for j, (k, event) in enumerate(list(self._events.items())[:MOST_BOUNDARIES], start=1):
            calibration = Panel(
                partial(plot.calibration, found, boundaries=[k]),
                f"Observed against predicted risk of {event}, with pointwise {self._level} "
                "confidence intervals. The bars show how the predicted risks are spread.",
            )
            benefit = Panel(
                partial(plot.decision_curves, found, k),
                f"Net benefit of treating those whose risk of {event} reaches a threshold, with "
                f"pointwise {self._level} confidence intervals.",
            )
            yield Picture(
                f"boundary-{j}", [calibration, benefit] if k in self._curves else [benefit]
            )
        yield from on_reading(self._data.reading)

    def methods(self) -> Iterator[str]:
        """Describe the measures."""
        yield (
            f"The predicted probabilities in {listed(self._data.markers, most=100)} were taken as "
            "fixed."
        )
        yield from self._data.design_sentences("gave")
        measured = {row["measure"] for row in self._measures}
        if "vus" not in measured:
            if "concordance" in measured:
                yield "Discrimination was measured by the C-index of the expected class."
        elif len(self.found.order) == 2:
            yield "Discrimination was measured by the area under the ROC curve (AUC)."
        else:
            yield (
                "Discrimination was measured by the volume under the ROC surface (VUS) and the "
                "C-index of the expected class, and by the polytomous discrimination index."
            )
        if any("slope" in self._estimated(k) for k in self._events):
            yield (
                "At a boundary between classes, the event was regressed logistically on the "
                "logit of its predicted risk for the calibration slope, and with that slope held "
                "at 1 for the intercept."
            )
        if any("ici" in self._estimated(k) for k in self._events):
            yield (
                "The integrated calibration index (ICI) is the mean distance between the risks and "
                f"a spline of the events on them {cite('austin2019')}. Its interval is always the "
                "default one. Scaled scores are against a model that predicts the sample's class "
                "proportions."
            )
        if not isnan(self._joint_test.pvalue):
            yield (
                "Calibration was judged at the 5% level by one score test, of a spline of the risk "
                "at every step from one class to the next. A fault is named if its own test holds "
                "after Holm's adjustment. The fault that could be missed is the highest upper "
                "limit of the ICI."
            )
        yield (
            f"Net benefit {cite('vickers2006')} was set against treating all and treating none at "
            f"{N_TESTED} evenly spaced risk thresholds, by one-sided tests at 5% with Holm's "
            f"adjustment within each boundary. Each {self._level} confidence interval holds for "
            "its own measure."
        )
        if self.found.intervals == "auto":
            yield (
                "The intervals are the default ones of ordinalstats, which allow for skew and for "
                "cases that the sample may have missed."
            )
            return
        yield (
            f"Measures of discrimination have logit limits {cite('qin2008')} on the variance from "
            f"placement values {cite('delong1988')}. The ratio of observed to expected has limits "
            "for its logarithm, and the calibration curve for its log-odds. The other measures "
            "have Wald's limits."
        )
        yield from on_standard_methods(self._data)

    def verdicts(self) -> Iterator[Verdict]:
        """Return the test of the VUS against chance, and those of ideal calibration."""
        tables, z = self.found._estimates, critical_value(self.found.confidence_level)
        asked: list[tuple[str, Any, float]] = [
            (
                f"the {_CALIBRATION[measure].lower()} for {self._events[k]} "
                f"against {IDEALS[measure]:g}",
                fit,
                IDEALS[measure],
            )
            for (k, measure), fit in tables["calibration"].fits.items()
            if measure in IDEALS
        ]
        if volume := tables["overall"].fits.get("vus"):
            asked.insert(0, ("the model against chance", volume, volume.chance))
        for question, fit, null in asked:
            if fit.obstacle or not fit.standard_limits:
                continue
            by_method = {}
            for method in BOTH:
                limits = fit.limits_by(method)
                low, high = map(float, limits(z))
                by_method[method] = {
                    "low": low,
                    "high": high,
                    "pvalue": pvalue_from(limits.deviate(null), "two-sided"),
                    "interval_method": method_name(fit, method),
                }
            yield Verdict(question, fit.value, by_method, is_in_opening=fit is volume)
        (other,) = set(BOTH) - {self.found.intervals}
        for k, own in self._benefits.items():
            both = {self.found.intervals: own, other: Benefit.of(self.found, k, other)}
            least = {method: {"pvalue": min(x.pvalues.values())} for method, x in both.items()}
            yield Verdict(f"the benefit of acting on the risk of {self._events[k]}", None, least)

    def add_to(self, record: dict[str, Any]) -> None:
        """Add the measures of performance and of calibration."""
        record |= {"class_counts": self.found.class_counts, "n_dropped": self.found.n_dropped}
        record |= {"measures": self._measures, "calibration": self._calibration}
        record["calibration_test"] = self._joint_test._asdict()
        record["useful_risks"] = [
            {"boundary": k, "lowest": low, "highest": high}
            for k, benefit in self._benefits.items()
            for low, high in benefit.ranges
        ]
        record["notes"] = [*self._data.reading, *self.notes]

    def _cautions(self, *, in_opening: bool) -> list[str]:
        return self._data.worded(n for n in self._notes if (n.code in _DETAILS) != in_opening)

    def _curve_records(self) -> Iterator[dict[str, Any]]:
        """Name each point's method. At a risk of 0 or 1 it is always that of a proportion."""
        degrees = self.found._measured.cohort.design_degrees
        smooth = "logit" if np.isinf(degrees) else f"logit, t on {degrees:.0f} df"
        for k, curve in self._curves.items():
            for row in curve.reset_index().to_dict("records"):
                standard = smooth if 0 < row["risk"] < 1 else REPLACED
                method = DEFAULT if self.found.intervals == "auto" else standard
                yield {"event": self._events[k], **row, "interval_method": method}

    def _benefit_records(self) -> Iterator[dict[str, Any]]:
        found = self.found
        for k, event in self._events.items():
            risks = found._measured.decision_risks(k)
            curve = noting(partial(found.net_benefit, k, risks), []).reset_index()
            fits = (found._measured.net_benefit(k, risk) for risk in risks)
            yield from ({"event": event, **x} for x in records_of(curve, fits, found.intervals))

    def _estimated(self, boundary: Any) -> set[str]:
        return {row["measure"] for row in self._calibration if row["boundary"] == boundary}


def _probabilities(data: StudyData) -> Any:
    """Return the columns in the order given, or by name if they are named after their classes."""
    columns = [np.asarray(column, dtype=float) for column in data.markers.values()]
    declared = data.order or as_column(data.labels, data.label).categories
    classes = list(map(str, declared or ()))
    if list(data.markers) != classes[-len(columns) :]:
        return np.column_stack(columns) if len(columns) > 1 else columns[0]
    columns = columns if len(columns) > 1 else [1 - columns[0], *columns]
    return dict(zip(classes[-len(columns) :], columns, strict=True))
