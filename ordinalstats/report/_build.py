"""Which sections each page has."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from ordinalstats._inputs import as_prevalences, check_choice, check_integer, check_proportion
from ordinalstats.errors import InputError
from ordinalstats.estimates._api import Intervals, require_enough_resamples
from ordinalstats.report import _rotatable
from ordinalstats.report._data import StudyData
from ordinalstats.report._document import Document
from ordinalstats.report._section import Progress, Section, silently
from ordinalstats.report._study import Choices, Study
from ordinalstats.report._summary import summarise
from ordinalstats.report._words import listed
from ordinalstats.report.sections._disagreements import Disagreements
from ordinalstats.report.sections._left_out import LeftOut
from ordinalstats.report.sections._screening import Screening
from ordinalstats.report.sections._validation import Validation
from ordinalstats.report.sections.design._cases import Cases
from ordinalstats.report.sections.design._covariates import Covariates
from ordinalstats.report.sections.design._subgroups import Subgroups
from ordinalstats.report.sections.design._unverified import Unverified
from ordinalstats.report.sections.ranking._combination import Combination
from ordinalstats.report.sections.ranking._comparisons import Comparisons
from ordinalstats.report.sections.ranking._ranking import Ranking
from ordinalstats.report.sections.thresholds._markers import Markers
from ordinalstats.report.sections.thresholds._stated import StatedThresholds

MAX_MARKERS = 200


def build(
    data: StudyData,
    choices: Choices,
    *,
    title: str | None,
    command: str,
    progress: Progress = silently,
    interactive: bool = False,
) -> tuple[Document, Study]:
    """Analyse a study. Mistakes in the choices are refused before anything slow runs."""
    _check(data, choices)
    level, intervals = choices.confidence_level, choices.intervals
    data, summaries = data.analysed(lambda own: summarise(own, level, intervals, progress))
    order = summaries[0].result.order
    if interactive:
        _rotatable.library(order)
    if data.has_unverified and not any(summary.result.n_unverified for summary in summaries):
        raise InputError(f"No case lacks its class in {data.label!r}, so none is unverified.")
    if choices.prevalences is not None:
        choices = replace(choices, prevalences=as_prevalences(choices.prevalences, order))
    study = Study(data, choices, {summary.name: summary for summary in summaries}, progress)
    stated = [StatedThresholds(study)] if data.thresholds.keys() & data.markers else []
    sections: list[Section] = [Ranking(study)]
    sections += [Unverified(study)] if data.has_unverified else []
    joint, apart = study.jointly_measured(), []
    if sparse := [name for name in data.markers if name not in joint]:
        apart.append(
            f"Analyses of several markers together leave out {listed(sparse)}, with which too few "
            "cases would be complete."
        )
    sections += [Comparisons(study.among(joint))] if len(summaries) > 1 else []
    sections += [*stated, Markers(study)]
    sections += [Subgroups(study)] if data.groups else []
    sections += [Covariates(study)] if data.covariates and not data.has_unverified else []
    if choices.combine:
        finite = [name for name in joint if np.isfinite(data.sample(name).keys).all()] or joint
        if infinite := [name for name in joint if name not in finite]:
            apart.append(f"The combination leaves out {listed(infinite)}, for infinite values.")
        sections.append(Combination(study.among(finite)))
    document = Document(
        title=title or f"Ranking the classes of {data.label}",
        sections=[
            *_with_disagreements(sections, level, intervals),
            *_left_out(data, apart),
            Cases(study),
        ],
        order=order,
        confidence_level=level,
        intervals=intervals,
        command=command,
        seed=choices.seed,
        progress=progress,
    )
    return document, study


def build_screen(
    data: StudyData, top: int, *, title: str | None, command: str, **options: Any
) -> tuple[Document, Screening]:
    """Screen the markers. ``options`` are for `screen`."""
    section = Screening(data, top, **options)
    level, intervals = section.found.confidence_level, section.found.intervals
    document = Document(
        title=title or f"Screening markers of {data.label}",
        sections=[*_with_disagreements([section], level, intervals), *_left_out(data)],
        order=section.found.order,
        confidence_level=level,
        intervals=intervals,
        command=command,
        seed=options["rng"] if section.found.n_permutations else None,
    )
    return document, section


def build_validation(
    data: StudyData, level: float, intervals: Intervals, *, title: str | None, command: str
) -> tuple[Document, Validation]:
    """Validate the probabilities that stand in the place of the markers."""
    section = Validation(data, level, intervals)
    document = Document(
        title=title or f"Validating predictions of {data.label}",
        sections=_with_disagreements([section], level, intervals),
        order=section.found.order,
        confidence_level=level,
        intervals=intervals,
        command=command,
    )
    return document, section


def _with_disagreements(
    sections: list[Section], level: float, intervals: Intervals
) -> list[Section]:
    disputed = [each for section in sections for each in section.verdicts() if each.is_disputed]
    return [*sections, Disagreements(disputed, level, intervals)] if disputed else sections


def _left_out(data: StudyData, apart: Sequence[str] = ()) -> list[Section]:
    return [LeftOut(data, apart)] if data.left_out or apart else []


def _check(data: StudyData, choices: Choices) -> None:
    level = check_proportion("confidence_level", choices.confidence_level)
    check_choice("intervals", choices.intervals, get_args(Intervals))
    n_resamples = check_integer("n_resamples", choices.n_resamples, 199)
    with data.wording_refusals():
        require_enough_resamples(n_resamples, (1 - level) / 2)
    check_integer("rng", choices.seed, 0)
    check_integer("details", choices.details, 1)
    is_typed = data.interface == "command_line"
    if not 1 <= len(data.markers) <= MAX_MARKERS:
        more = " For more, use screen." if data.markers else ""
        raise InputError(
            f"A report takes 1 to {MAX_MARKERS} markers, not {len(data.markers)}.{more}"
        )
    for part, columns in {
        "marker": data.markers,
        "covariate": data.covariates,
        "group": data.groups,
    }.items():
        if data.label in columns:
            raise InputError(f"Column {data.label!r} is the label, so it cannot be a {part} too.")
    if data.has_unverified and (data.groups or choices.combine):
        others = "--by or --combine" if is_typed else "by or combine"
        raise InputError(f"Unverified cases cannot go with {others}, which would not be corrected.")
    if choices.on_threshold and not data.thresholds:
        raise InputError(
            "--on-threshold needs --thresholds." if is_typed else "on_threshold needs thresholds."
        )
    if data.covariates and not any(data.covariates_beside([name]) for name in data.markers):
        raise InputError("The one covariate is the marker itself. Name another, or leave it out.")
