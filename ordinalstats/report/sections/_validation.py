"""How well a model's predicted probabilities discriminate, and whether they come true."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ordinalstats import plot
from ordinalstats._display import class_names, percent
from ordinalstats._inputs import as_column
from ordinalstats._notes import Note, Notes
from ordinalstats.estimates._api import Intervals, critical_value, positive_classes, pvalue_from
from ordinalstats.report._attempt import attempt, noting
from ordinalstats.report._blocks import Block, Cautions, Fold, Panel, Picture, Table, Text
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
    counted,
    estimate_of,
    in_full,
    listed,
    meaning_of_vus,
)
from ordinalstats.validation._api import validate

_RISKS = np.arange(1, 20) / 20
_BACKWARDS = {"reversed_score", "columns_out_of_order"}
_MOST_DRAWN = 6  # Boundaries.
_SCALED = "0 for no predictors, 1 if perfect"
_MEASURES = {
    "vus": ("VUS", "higher is better"),
    "concordance": ("C-index", "0.5 is chance"),
    "mean_pairwise_auc": ("Mean AUC of pairs of classes", "0.5 is chance"),
    "pdi": ("Polytomous discrimination index", "higher is better"),
    "brier": ("Brier score, summed over classes", "lower is better"),
    "ranked_probability_score": ("Ranked probability score", "lower is better"),
    "log_loss": ("Log loss", "lower is better"),
    "scaled_brier": ("Scaled Brier score", _SCALED),
    "scaled_ranked_probability_score": ("Scaled ranked probability score", _SCALED),
    "scaled_log_loss": ("Scaled log loss", _SCALED),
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
_IDEALS = {"intercept": 0, "slope": 1, "observed_over_expected": 1}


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
        self.notes = data.worded(notes)

    def answer(self) -> Iterator[Block]:
        """Give the VUS, and name each fault of calibration."""
        found, faults = self.found, []
        measure = "an AUC" if len(found.order) == 2 else "a VUS"
        names = dict(zip(found.order, class_names(found.order), strict=True))
        if absent := [f"class {names[k]}" for k, n in found.class_counts.items() if not n]:
            yield Text(
                "The table has the measures that do not need every class.",
                lead=f"The sample has no case of {listed(absent)}, and so cannot give {measure}.",
            )
        else:
            volume = in_full(estimate_of(self._measures[0]), found.confidence_level)
            yield Text(
                meaning_of_vus(found.order, "model"), lead=f"The model has {measure} of {volume}."
            )
        for k, event in self._events.items():
            if n_refuted := found._measured.calibration_at(k).n_refuted:
                yield Text(
                    f"Its risk of {event} was exactly 0 or 1, and wrong, for "
                    f"{counted(n_refuted, 'case')}.",
                    lead="The model ruled out something that happened.",
                )
        for row in self._calibration:
            risks = f"the risks of {self._events[row['boundary']]} are"
            if row["measure"] == "intercept" and not row["low"] <= 0 <= row["high"]:
                faults.append(f"{risks} too {'low' if row['estimate'] > 0 else 'high'} on average")
            if row["measure"] == "slope" and not row["low"] <= 1 <= row["high"]:
                faults.append(f"{risks} too {'extreme' if row['estimate'] < 1 else 'cautious'}")
            is_ratio = row["measure"] == "observed_over_expected"
            has_intercept = "intercept" in self._estimated(row["boundary"])
            if is_ratio and not has_intercept and not row["low"] <= 1 <= row["high"]:
                faults.append(f"{risks} too {'low' if row['estimate'] > 1 else 'high'} on average")
        untested = [
            e for k, e in self._events.items() if not {"intercept", "slope"} <= self._estimated(k)
        ]
        if _BACKWARDS & set(Notes(found.notes).codes):
            yield Text(
                "Check the order of the columns and of the classes.",
                lead="The probabilities run against the classes.",
            )
        elif faults:
            yield Text(
                f"By their own intervals, {listed(faults)}.",
                lead="Its probabilities need recalibrating.",
            )
        elif not untested:
            yield Text(
                "No calibration intercept or slope is shown to be off. See their intervals for "
                "how large a fault could have been missed.",
                lead="No fault of calibration was found.",
            )
        if untested:
            yield Text(
                "The cautions say why.",
                lead=f"Calibration could not be fully assessed for {listed(untested)}.",
            )
        yield Text(
            f"This rests on {counted(sum(found.class_counts.values()), 'case')} "
            f"({found.n_dropped:,} dropped for a missing value), and holds only if the model was "
            "not fitted to them."
        )
        yield Cautions(self.notes)

    def page(self) -> Iterator[Block]:
        """Return the tables and the curves."""
        found, is_two = self.found, len(self.found.order) == 2
        shown = [row for row in self._measures if not (is_two and row["measure"] in _SAME_FOR_TWO)]
        names = _MEASURES | ({"vus": ("AUC", "0.5 is chance")} if is_two else {})
        yield Table(
            name="performance",
            records=self._measures,
            caption="How well the probabilities separate the classes, and how near they come to "
            "the truth.",
            header=["Measure", f"Estimate ({self._level} CI)", "Reading"],
            cells=[[names[r["measure"]][0], estimate_of(r), names[r["measure"]][1]] for r in shown],
        )
        by_place = {
            (row["boundary"], row["measure"]): estimate_of(row) for row in self._calibration
        }
        yield Table(
            name="calibration",
            records=[{"event": self._events[row["boundary"]], **row} for row in self._calibration],
            caption=f"Calibration, with {self._level} confidence intervals. Ideally the intercept "
            "and the mean error are 0, and the other two are 1.",
            header=["Risk of", *_CALIBRATION.values()],
            cells=[
                [event, *(by_place.get((k, m), "not estimable") for m in _CALIBRATION)]
                for k, event in self._events.items()
            ],
        )
        yield Table(name="calibration_curves", records=list(self._curve_records()))
        yield Table(name="net_benefit", records=list(self._benefit_records()))
        for j, (k, event) in enumerate(list(self._events.items())[:_MOST_DRAWN], start=1):
            band = f"with a pointwise {self._level} confidence band"
            calibration = Panel(
                partial(plot.calibration, found, boundaries=[k]),
                f"Observed against predicted risk of {event}, {band}.",
            )
            benefit = Panel(
                partial(plot.decision_curves, found, k),
                f"Net benefit of treating those whose risk of {event} passes a threshold, {band}.",
            )
            yield Picture(
                f"boundary-{j}", [calibration, benefit] if k in self._curves else [benefit]
            )
        if self._data.reading:
            yield Fold("How the file was read", [Cautions(self._data.reading)])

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
        yield (
            f"Net benefit was estimated over a range of risk thresholds. Each {self._level} "
            "confidence interval holds for its own measure."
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
                f"against {_IDEALS[measure]}",
                fit,
                _IDEALS[measure],
            )
            for (k, measure), fit in tables["calibration"].fits.items()
            if measure in _IDEALS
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
            yield Verdict(question, fit.value, by_method)

    def add_to(self, record: dict[str, Any]) -> None:
        """Add the measures of performance and of calibration."""
        record |= {"class_counts": self.found.class_counts, "n_dropped": self.found.n_dropped}
        record |= {"measures": self._measures, "calibration": self._calibration}
        record["notes"] = [*self._data.reading, *self.notes]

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
            curve = noting(partial(found.net_benefit, k, _RISKS), []).reset_index()
            fits = (found._measured.net_benefit(k, risk) for risk in _RISKS)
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
