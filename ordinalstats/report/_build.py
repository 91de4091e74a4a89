"""Which sections each page has."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ordinalstats._inputs import as_prevalences
from ordinalstats.errors import InputError
from ordinalstats.estimates._api import Intervals
from ordinalstats.report import _rotatable
from ordinalstats.report._choices import Choices, check_choices
from ordinalstats.report._data import StudyData
from ordinalstats.report._document import Document
from ordinalstats.report._inference import BOTH
from ordinalstats.report._section import Progress, Section, silently
from ordinalstats.report._study import Study
from ordinalstats.report._summary import summarise
from ordinalstats.report._words import listed
from ordinalstats.report.sections._disagreements import Disagreements
from ordinalstats.report.sections._left_out import LeftOut
from ordinalstats.report.sections._margins import Margins
from ordinalstats.report.sections._screening import Screening
from ordinalstats.report.sections._validation import Validation
from ordinalstats.report.sections.design._cases import Cases
from ordinalstats.report.sections.design._covariates import Covariates
from ordinalstats.report.sections.design._readers import Readers
from ordinalstats.report.sections.design._subgroups import Subgroups
from ordinalstats.report.sections.design._unverified import Unverified
from ordinalstats.report.sections.ranking._boundaries import Boundaries
from ordinalstats.report.sections.ranking._combination import Combination
from ordinalstats.report.sections.ranking._comparisons import Comparisons
from ordinalstats.report.sections.ranking._ranking import Ranking
from ordinalstats.report.sections.thresholds._grey_zones import GreyZones
from ordinalstats.report.sections.thresholds._markers import Markers
from ordinalstats.report.sections.thresholds._stated import StatedThresholds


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
    check_choices(data, choices)
    level, intervals = choices.confidence_level, choices.intervals
    data, summaries = data.analysed(lambda own: summarise(own, level, intervals, progress))
    order = summaries[0].result.order
    if interactive:
        _rotatable.library(order)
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
    if len(summaries) > 1:
        sections.append(compared := Comparisons(shared := study.among(joint)))
        if choices.margin is not None and compared.found:
            best = shared.ranked[: max(choices.details, 2)]
            sections.append(Margins(compared.by_method, best, choices.margin, intervals))
    sections += [Boundaries(study)] if len(summaries) > 1 or len(order) > 2 else []
    sections += [*stated, Markers(study)]
    sections += [GreyZones(study)] if choices.grey_zone else []
    sections += [Subgroups(study)] if data.groups else []
    sections += [Covariates(study)] if data.covariates else []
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


def build_readers(
    data: StudyData, choices: Choices, *, title: str | None, command: str
) -> tuple[Document, Readers]:
    """Analyse ratings that several readers gave to the same cases."""
    check_choices(data, choices)
    sections: list[Section] = [section := Readers(data, choices)]
    if choices.margin is not None:
        if not (compared := section.comparison):
            raise InputError("A margin needs two or more tests to compare.")
        margin, intervals = choices.margin, choices.intervals
        either = dict.fromkeys(BOTH, compared)  # A reader study's differences have one method.
        sections.append(Margins(either, section.ranked, margin, intervals, section.name))
    document = Document(
        title=title or f"A reader study of {data.label}",
        sections=[*sections, *_left_out(data)],
        order=section.found.order,
        confidence_level=choices.confidence_level,
        intervals=choices.intervals,
        command=command,
    )
    return document, section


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
