"""From each reader's result under each test to the means over readers, and their comparison."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
from scipy import special

from ordinalstats import _display
from ordinalstats._inputs import Readings, mention
from ordinalstats._notes import Note, Notes, announce, records
from ordinalstats.combining._asking import Question, ask_each, notes_by_kind
from ordinalstats.combining._mean import mean_of
from ordinalstats.combining.comparisons._build import build_comparison
from ordinalstats.combining.comparisons._comparison import Comparison
from ordinalstats.combining.comparisons._dependence import Dependence
from ordinalstats.combining.comparisons._joint import ROUNDING, JointUncertainty
from ordinalstats.combining.comparisons._same_cases import require_same_cases
from ordinalstats.combining.comparisons._tests import PairTests
from ordinalstats.combining.readers._result import ReaderStudy
from ordinalstats.combining.readers._variance import ContrastVariance, Panel
from ordinalstats.design._api import design_of
from ordinalstats.errors import DegenerateDataError, DegenerateDataWarning
from ordinalstats.estimates._api import Estimate, Linearised, critical_value, student_quantile

Cell = tuple[Hashable, Hashable]  # A reader and a test.
_METHOD = "Obuchowski-Rockette"
_UNEQUAL = 1.25  # A pair's variance over cases, as a multiple of the mean of all pairs.


@dataclass(frozen=True, eq=False)
class _ReaderTests(PairTests):
    """Differences whose degrees of freedom come from the readers, whatever the method."""

    is_pooled: bool

    def standard_degrees(self, *estimates: int) -> float:
        return float(self.joint.degrees_of_freedom[self._position(*estimates)])

    def omnibus(self) -> tuple[float, float, bool]:
        statistic, pvalue, is_blind = super().omnibus()
        rank, degrees = len(self.fits) - 1, self.joint.degrees_of_freedom.min()
        if self.is_pooled and degrees < np.inf:  # One variance is estimated, and no covariance.
            pvalue = float(special.fdtrc(rank, degrees, statistic / rank))
        return statistic, pvalue, is_blind


def combine_readers(
    readings: Readings,
    results: Mapping[Cell, Estimate],
    measure: Question,
    are_readers_fixed: bool,
    **options: Any,
) -> ReaderStudy:
    """Ask each result, and average over the readers; ``options`` are for `build_comparison`."""
    answers, tests = ask_each(results, measure), list(readings.tests)
    panel, first = _panel(readings, answers, are_readers_fixed), next(iter(answers.values()))
    alone = [test for test, n in zip(tests, panel.n_readers, strict=True) if n == 1]
    if len(alone) == len(tests) and not are_readers_fixed:
        raise Note(
            "one_reader",
            "Each test has one reader only, which shows nothing of how readers vary. For a result "
            "about that reader alone,",
            python="pass fixed_readers=True.",
            analyse="pass fixed_readers=True.",
            command_line="pass --fixed-readers.",
        ).as_exception(DegenerateDataError)
    own = [_dropped(readings), None if are_readers_fixed else _stand_alone(alone)]
    own.append(unequal := _unequal_pairs(tests, panel, options["confidence_level"]))
    record = readings.cases.record(*own, *_notes_of(readings, answers), about=first.order)
    announce(record["notes"])
    directions = {test: each.direction for (_, test), each in answers.items()}
    means = {
        test: Estimate._of(
            _mean(readings, answers, panel, j),
            variance=_METHOD,
            direction=directions[test],
            **record,
        )
        for j, test in enumerate(tests)
    }

    def compare(*, is_pooled: bool) -> Comparison:
        pair_tests = _pair_tests([each._fit for each in means.values()], panel, is_pooled)
        found = build_comparison(
            tests,
            pair_tests,
            measure=first.measure,
            method=f"{_METHOD}, {'fixed' if are_readers_fixed else 'random'} readers",
            directions={test: directions[test] for test in tests},
            _subject="tests",
            _variance=_METHOD,
            **options,
            **record,
        )
        return replace(found, pairs=found.pairs.assign(df=pair_tests.joint.degrees_of_freedom))

    comparison = compare(is_pooled=panel.is_pooled) if len(tests) > 1 else None
    by_pair = compare(is_pooled=False) if unequal else None
    if comparison:
        record["notes"] = comparison.notes
    record["n_dropped"] = readings.rows.n_dropped
    record["dropped_by_class"] = readings.rows.dropped_by_class
    return ReaderStudy(
        estimates=means,
        results=dict(results),
        fixed_readers=are_readers_fixed,
        confidence_level=options["confidence_level"],
        _comparison=comparison,
        _by_pair=by_pair,
        _answers=answers,
        _panel=panel,
        _cases=readings.cases,
        **record,
    )


def _panel(readings: Readings, answers: Mapping[Cell, Estimate], are_fixed: bool) -> Panel:
    require_same_cases(answers)
    fits = [each._fit for each in answers.values()]
    readers = {reader: j for j, reader in enumerate(dict.fromkeys(x for x, _ in answers))}
    errors = np.array([fit.uncertainty.standard_error for fit in fits])
    degrees = np.array([fit.uncertainty.degrees_of_freedom for fit in fits])
    return Panel(
        values=np.array([fit.value for fit in fits]),
        covariance=Dependence.of(fits).correlations * np.outer(errors, errors),
        readers=np.array([readers[reader] for reader, _ in answers]),
        tests=np.array([readings.tests.index(test) for _, test in answers]),
        case_degrees=np.inf if readings.cases.is_simple else float(1 / np.mean(1 / degrees)),
        are_readers_fixed=are_fixed,
    )


def _mean(readings: Readings, answers: Mapping[Cell, Estimate], panel: Panel, j: int) -> Linearised:
    cells = [cell for cell in answers if cell[1] == readings.tests[j]]
    fits, read = (
        [answers[x]._fit for x in cells],
        [readings.samples[x].cases.positions for x in cells],
    )
    variance = panel.variance(np.eye(len(readings.tests))[j])
    kind = "fixed" if panel.are_readers_fixed or len(cells) == 1 else "random"
    return mean_of(
        fits,
        value=float(np.clip(panel.means[j], fits[0].minimum, fits[0].maximum)),
        standard_error=variance.total**0.5,
        degrees_of_freedom=variance.degrees_of_freedom,
        n_samples=len(np.unique(np.concatenate(read))) / np.mean(list(map(len, read))),
        name=_display.qualified("Reader-averaged", fits[0].name),
        standard_scale="Wald",
        own_description={
            "readers": f"{len(cells)} ({kind})",
            **design_of(readings.cases).description,
        },
    )


def _pair_tests(means: Sequence[Linearised], panel: Panel, is_pooled: bool) -> _ReaderTests:
    """Give the means the covariances under which each difference has its own variance."""
    own = np.array([fit.standard_error**2 for fit in means])
    pairs: list[ContrastVariance] = panel.of_pairs()
    pairs = [panel.of_any_pair()] * len(pairs) if is_pooled else pairs
    covariance = np.diag(own)
    for (i, j), pair in zip(combinations(range(len(means)), 2), pairs, strict=True):
        covariance[i, j] = covariance[j, i] = (own[i] + own[j] - pair.total) / 2
    scales = np.sqrt(np.outer(own, own)).clip(ROUNDING**2)
    joint = JointUncertainty(
        covariance=covariance,
        unit=1.0,
        correlations=(covariance / scales).clip(-1, 1),
        inflation=np.ones(len(pairs)),
        degrees_of_freedom=np.array([pair.degrees_of_freedom for pair in pairs]),
    )
    return _ReaderTests(means, joint, "t", is_pooled)


def _notes_of(readings: Readings, answers: Mapping[Cell, Estimate]) -> list[Note]:
    """Gather the readers' notes. A perfect reader is no fault, as the others show the spread."""
    known = records(readings.cases.record()["notes"])
    notes = [records(each.notes) for each in answers.values()]
    common = [note for note in notes[0] if all(note in own for own in notes)]
    common = [note for note in common if note.code != "zero_variance"]
    rest = {
        f"reader {reader}" + f", test {test}" * (len(readings.tests) > 1): replace(
            each, notes=Notes(x for x in records(each.notes) if x not in [*common, *known])
        )
        for (reader, test), each in answers.items()
    }
    return [*common, *(x for x in notes_by_kind(rest) if x.code != "zero_variance")]


def _dropped(readings: Readings) -> Note | None:
    finding = (
        f"{_display.counted(readings.rows.n_dropped, 'reading', 'were')} dropped for missing "
        "values. Each reader's estimate rests on the cases that are left to that reader."
    )
    for role, lost in readings.lost.items():
        finding += f" Nothing is left of the {mention(role, lost)}." * bool(lost)
    return Note("readings_dropped", finding) if readings.rows.n_dropped else None


def _unequal_pairs(tests: Sequence[Hashable], panel: Panel, level: float) -> Note | None:
    """Give each pair's own interval, if the one variance of the analysis does not suit them all."""
    if not panel.is_pooled:
        return None
    contrasts = [a - b for a, b in combinations(np.eye(len(tests)), 2)]
    of_cases = [x @ panel.covariance @ x for x, _ in map(panel.linear_forms, contrasts)]
    if max(of_cases) <= _UNEQUAL * np.mean(of_cases):
        return None
    found, z = [], critical_value(level)
    for (a, b), contrast in zip(combinations(tests, 2), contrasts, strict=True):
        own, value = panel.variance(contrast), contrast @ panel.means
        margin = own.total**0.5 * student_quantile(z, own.degrees_of_freedom)
        limits = f"{_display.number(value - margin)} to {_display.number(value + margin)}"
        found.append(f"{a} - {b}: {limits if margin else 'no variance, so analyse those rows'}")
    return Note(
        "unequal_pairs",
        "The analysis of variance gives all pairs of tests one standard error, but these pairs "
        "differ, as when only some share their cases. So some intervals are too narrow. Report "
        f"each pair's own, which the rows of its two tests alone give: {'; '.join(found[:10])}"
        + ("." if len(found) <= 10 else "; and more."),
        DegenerateDataWarning,
    )


def _stand_alone(tests: Sequence[Hashable]) -> Note | None:
    finding = (
        f"The {mention('test', tests, 'have')} one reader, who counts as fixed, like a stand-alone "
        "model. The result does not extend to other readers of those tests."
    )
    return Note("stand_alone", finding) if tests else None
