"""What a report is asked for, and the refusal of what it cannot give."""

from dataclasses import dataclass
from typing import Any, get_args

from ordinalstats._inputs import check_choice, check_integer, check_proportion, preview
from ordinalstats.errors import InputError
from ordinalstats.estimates._api import Intervals, require_enough_resamples
from ordinalstats.report._data import StudyData
from ordinalstats.report._words import listed
from ordinalstats.roc._api import OnThreshold

MAX_MARKERS = 200
_FLAGS = {"covariates": "covariate"}  # Those that are not spelled like their arguments.


@dataclass(frozen=True, kw_only=True)
class Choices:
    """The arguments of `analyse` that name no column."""

    confidence_level: float = 0.95
    intervals: Intervals = "auto"
    n_resamples: int = 999
    seed: int = 0
    combine: bool = False
    on_threshold: OnThreshold = None
    prevalences: Any = None
    details: int = 5
    grey_zone: bool = False
    margin: float | None = None
    fixed_readers: bool = False


def check_choices(data: StudyData, choices: Choices) -> None:
    """Refuse mistakes before anything slow runs."""
    level = check_proportion("confidence_level", choices.confidence_level)
    check_choice("intervals", choices.intervals, get_args(Intervals))
    n_resamples = check_integer("n_resamples", choices.n_resamples, 199)
    with data.wording_refusals():
        require_enough_resamples(n_resamples, (1 - level) / 2)
    check_integer("rng", choices.seed, 0)
    check_integer("details", choices.details, 1)
    if choices.margin is not None:
        check_proportion(_typed(data, "margin"), choices.margin)
    _check_columns(data)
    if data.readings or choices.fixed_readers:
        _check_reader_study(data, choices)
    elif choices.margin is not None and len(data.markers) < 2:
        raise InputError(f"{_typed(data, 'margin')} needs two or more markers to compare.")
    combine = _typed(data, "combine")
    if choices.combine and data.has_unverified:
        raise InputError(
            f"Unverified cases cannot go with {combine}, whose cross-validation has no correction."
        )
    if choices.combine and data.replicates:
        raise InputError(
            f"Replicate weights cannot go with {combine}, whose folds need the clusters themselves."
        )
    if choices.grey_zone and data.replicates:
        raise InputError(
            f"Replicate weights cannot go with {_typed(data, 'grey_zone')}, whose accuracy needs "
            "resamples. Give the clusters and strata in their place, or state the thresholds."
        )
    if choices.on_threshold and not data.thresholds:
        raise InputError(f"{_typed(data, 'on_threshold')} needs {_typed(data, 'thresholds')}.")


def _check_columns(data: StudyData) -> None:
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
    if data.covariates and not any(data.covariates_beside([name]) for name in data.markers):
        raise InputError("The one covariate is the marker itself. Name another, or leave it out.")


def _check_reader_study(data: StudyData, choices: Choices) -> None:
    if not {"reader", "case"} <= set(data.readings):
        raise InputError(
            f"A reader study needs both {_typed(data, 'reader')} and {_typed(data, 'case')}."
        )
    if len(data.markers) > 1:
        raise InputError(
            f"A reader study has one column of ratings, not {preview(data.markers)}. Name it, and "
            f"give each test rows of its own, labelled by {_typed(data, 'test')}."
        )
    others = {
        "by": data.groups,
        "covariates": data.covariates,
        "thresholds": data.thresholds,
        "unverified": data.has_unverified,
        "combine": choices.combine,
        "grey_zone": choices.grey_zone,
        "prevalences": choices.prevalences is not None,
    }
    if asked := [_typed(data, name) for name, is_asked in others.items() if is_asked]:
        raise InputError(
            f"A reader study cannot go with {listed(asked, 'or', len(asked))}. For other measures, "
            "pass measure= to ordinalstats.reader_study."
        )


def _typed(data: StudyData, argument: str) -> str:
    """Name an option as this user types it."""
    if data.interface != "command_line":
        return argument
    return f"--{_FLAGS.get(argument, argument).replace('_', '-')}"
