"""A marker's accuracy among cases that have the same covariates."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ordinalstats import covariates, plot
from ordinalstats._display import is_significant
from ordinalstats._notes import Note
from ordinalstats.estimates._api import estimate_frame
from ordinalstats.report._attempt import attempt, noting
from ordinalstats.report._blocks import Block, Cell, Fold, Panel, Picture, Table, Text
from ordinalstats.report._inference import BOTH, Verdict, method_name
from ordinalstats.report._section import Section
from ordinalstats.report._study import Study
from ordinalstats.report._words import estimate, estimate_of, listed, p_is, threshold_range

_MOST_PANELS = 6


class _Adjustment:
    """One marker's model, and its results at some values of each covariate."""

    def __init__(self, study: Study, name: str) -> None:
        self.study, self.name, self.columns = study, name, study.data.covariates_beside([name])
        self.notes: list[Note] = []
        self.cut_notes: list[Note] = []
        self.adjusted: dict[str, Any] = {}
        self.pvalues: dict[str, float] = {}
        self.tests: list[Verdict] = []
        self.rows: list[dict[str, Any]] = []
        if study.data.sample(name).scale.categorical:
            finding = (
                "The adjustment is left out, as it needs a measurement. Use subgroups for a "
                "graded marker."
            )
            self.notes.append(Note("analysis_left_out", finding))
        else:
            attempt("The adjustment is", self._adjust, self.notes)
        for column in self.columns if self.adjusted else ():
            attempt(f"The results by {column} are", partial(self._vary, column), self.notes)

    def _adjust(self) -> None:
        arguments = self.study.data.arguments(self.name)
        if self.study.data.has_unverified:
            arguments["unverified"] = self.study.summaries[self.name].result._source
        job = partial(
            covariates.fit,
            **arguments,
            covariates=self.columns,
            intervals=self.study.choices.intervals,
        )
        self.model = noting(job, self.notes)
        found = noting(lambda: self.model.adjusted, self.notes)
        found._require_standard_error()
        limits = self.study.interval_of(found)
        self.adjusted = {
            "adjusted": found.estimate,
            "low": limits["low"],
            "high": limits["high"],
            "unadjusted": self.model.unadjusted.estimate,
            "n": sum(found.class_counts.values()),
        } | limits

    def _vary(self, column: str) -> None:
        level, intervals = self.study.choices.confidence_level, self.study.choices.intervals
        frame = self.model._terms.to_compare(column, None, None)
        tests = {
            method: {"pvalue": replace(self.model, intervals=method).test_change(column).pvalue}
            for method in BOTH
        }
        fits = list(self.model._fits_at(frame))
        volumes = estimate_frame(fits, None, level, intervals)
        job = partial(self.model.cutpoint_intervals, frame, confidence_level=level)
        cuts = attempt("The cut-points are", partial(job, **self.study.resampling), self.cut_notes)
        self.pvalues[column] = tests[intervals]["pvalue"]
        question, is_best = (
            f"whether {self.name} changes with {column}",
            self.name == self.study.ranked[0],
        )
        self.tests.append(Verdict(question, None, tests, is_in_opening=is_best))
        figures = np.empty(0) if cuts is None else cuts[["estimate", "low", "high"]].to_numpy()
        by_value = figures.reshape(len(frame), figures.size // (3 * len(frame)), 3).tolist()
        for j, at in enumerate(frame.to_dict("records")):
            held = ", ".join(f"{k} = {_value(x)}" for k, x in at.items() if k != column)
            row = {"covariate": column, "value": at[column], "others_held_at": held}
            row |= {key: volumes[key].iloc[j] for key in ("estimate", "low", "high")}
            for k, threshold in enumerate(by_value[j], start=1):
                row |= zip(_threshold_keys(k), threshold, strict=True)
            self.rows.append(
                {
                    **row,
                    "change_pvalue": self.pvalues[column],
                    "standard_error": volumes["standard_error"].iloc[j],
                    "interval_method": method_name(fits[j], intervals),
                }
            )

    def verdicts(self) -> str:
        """Say whether the accuracy changes with each covariate."""
        return " ".join(
            f"In a regression model of the marker, its {self.study.measure} "
            f"{'changes' if is_significant(p) else 'is not shown to change'} with {column} "
            f"({p_is(p)})."
            for column, p in self.pvalues.items()
        )


class Covariates(Section):
    """The best few markers, adjusted."""

    key, title = "covariates", "Allowing for covariates"

    def __init__(self, study: Study) -> None:
        self._study = study
        names = [name for name in study.best_few if study.data.covariates_beside([name])]
        self._found = [_Adjustment(study, name) for name in study.progress(names, "Adjusting")]

    def answer(self) -> Iterator[Block]:
        """Give the best marker's adjusted VUS."""
        study = self._study
        for each in self._found[:1]:
            if each.adjusted:
                fewer = study.fewer_cases(each.adjusted["n"], each.name)
                yield Text(
                    f"{each.verdicts()}{fewer}".strip(),
                    lead=f"Among cases alike in {listed(each.columns)}, the {study.measure} of "
                    f"{each.name} is {estimate_of(each.adjusted, 'adjusted')}.",
                )
            yield study.further_cautions({each.name: study.unsaid(each.notes)})

    def page(self) -> Iterator[Block]:
        """Return the adjusted values, and a fold for each marker."""
        study = self._study
        rows = [
            {**study.identify(each.name), "covariates": ", ".join(each.columns), **each.adjusted}
            for each in self._found
            if each.adjusted
        ]
        yield Table(
            name="adjusted",
            records=rows,
            caption=f"The adjusted {study.measure} sets each case against others with the same "
            "covariates alone. Both columns use the cases that have every covariate. The other "
            "sections are not adjusted.",
            header=["Marker", f"Adjusted ({study.level} CI)", "Unadjusted"],
            cells=[
                [row["name"], estimate_of(row, "adjusted"), estimate(row["unadjusted"])]
                for row in rows
            ],
        )
        for j, each in enumerate(self._found):
            blocks = [
                *(self._details(each) if each.rows else ()),
                study.cautions([*each.notes, *each.cut_notes], each.name),
            ]
            changes = any(map(is_significant, each.pvalues.values()))
            yield Fold(each.name, blocks, is_open=changes or not j)

    def methods(self) -> Iterator[str]:
        """Describe the model."""
        study = self._study
        if any(each.adjusted for each in self._found):
            yield (
                "Within each class, a marker was regressed linearly on "
                f"{listed(study.data.covariates, most=100)}, with one variance and the "
                f"distribution of its own residuals. The adjusted {study.measure} is the mean of "
                "the model's value at each case's covariates."
            )
            if study.is_standard:
                yield "Its intervals are logit limits on the delta method's standard error."
        if any(each.rows for each in self._found):
            yield (
                f"Change with a covariate was tested by comparing the {study.measure} at its "
                "levels, or at its 10% and 90% quantiles where the classes overlap"
                f"{', with a Wald statistic' * study.is_standard}. These tests are not "
                "adjusted for their number."
            )
        if any("threshold_1" in row for each in self._found for row in each.rows):
            yield (
                f"Cut-points there have {'percentile ' * study.is_standard}intervals from "
                f"{study.choices.n_resamples} refitted bootstrap resamples."
            )

    def verdicts(self) -> Iterator[Verdict]:
        """Return the tests of change."""
        for each in self._found:
            yield from each.tests

    def add_to(self, record: dict[str, Any]) -> None:
        """Add each adjusted marker's results to its record."""
        markers = {marker["name"]: marker for marker in record["markers"]}
        for each in self._found:
            notes = self._study.cautions([*each.notes, *each.cut_notes], each.name).texts
            markers[each.name]["covariates"] = {
                **each.adjusted,
                "at": each.rows,
                "notes": notes,
            }

    def _details(self, each: _Adjustment) -> Iterator[Block]:
        study, cuts = self._study, range(1, len(self._study.order))
        side = "above" if study.data.direction(each.name) == "increasing" else "below"
        meaning = f"a score {side} a cut-point is called the higher class"
        yield Text(each.verdicts())
        yield Table(
            name="covariates",
            records=[{**study.identify(each.name), **row, "rule": meaning} for row in each.rows],
            caption=f"At given values, with {study.level} confidence intervals; {meaning}. Any "
            "other covariate has its median or its most common level.",
            header=["At", study.measure, *(f"Cut-point to {label}" for label in study.classes[1:])],
            cells=[
                [
                    f"{row['covariate']} = {_value(row['value'])}",
                    estimate_of(row),
                    *(_cutpoint(row, k) for k in cuts),
                ]
                for row in each.rows
            ],
        )
        panels = [
            Panel(
                partial(_draw, each.model, column, study.choices.confidence_level),
                f"The {study.measure} of {each.name} by {column}, with pointwise {study.level} "
                "confidence intervals.",
            )
            for column in list(each.pvalues)[:_MOST_PANELS]
        ]
        yield Picture(f"{study.file_name(each.name)}-covariates", panels)


def _draw(model: Any, column: str, level: float, ax: Any) -> None:
    noting(partial(plot.vus_along, model, column, confidence_level=level, ax=ax), [])


def _value(value: Any) -> str:
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def _threshold_keys(k: int) -> list[str]:
    return [f"threshold_{k}{end}" for end in ("", "_low", "_high")]


def _cutpoint(row: dict[str, Any], k: int) -> Cell:
    if _threshold_keys(k)[0] not in row:
        return Cell("left out")
    figures = np.array([row[key] for key in _threshold_keys(k)])
    finite = figures[np.isfinite(figures)]
    span = float(np.ptp(finite)) if len(finite) else 0
    decimals = max(1 - int(np.floor(np.log10(span))), 0) if span else 3
    value, low, high = (f"{x:z.{decimals}f}" for x in figures)
    return Cell("none" if np.isinf(figures[0]) else value, threshold_range(low, high))
