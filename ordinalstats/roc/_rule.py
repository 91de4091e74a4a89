"""The rule by which K - 1 thresholds call classes, and what becomes of a case on one."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress, pairwise
from typing import Any, TypeAlias, get_args

import numpy as np

from ordinalstats import _display
from ordinalstats._inputs import ScoreScale, as_column, check_choice, preview
from ordinalstats._notes import Note
from ordinalstats._typing import Array, Direction, Floats, Indices, Mask
from ordinalstats.errors import InputError, ThresholdWarning
from ordinalstats.roc._laws import ScoreLaws
from ordinalstats.roc._table import ScoreTable
from ordinalstats.roc._threshold_text import Side, case_written_as, is_level, write_thresholds

OnThreshold: TypeAlias = Side | None

_ROUNDING = 1e-15  # A few units in the last place.
_LONGEST_TYPED = 12  # Characters. Longer thresholds were computed, and are shortened in print.


class _ChosenThresholds(np.ndarray):
    """Thresholds that were put on cases knowing that those go to the lower class.

    No value lies between two categories, so a search has nowhere else to put them. Passed back,
    they need no ``on_threshold``. In all else, and after any arithmetic, they are a plain array.
    """

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


@dataclass(frozen=True, kw_only=True, eq=False)
class ThresholdRule:
    """Thresholds in class order, with the class for a case that sits on one."""

    thresholds: Array  # On the marker's own scale.
    texts: Sequence[str]  # The same in print.
    keys: Floats
    sends_higher: Mask  # For each key, whether a case with that very key goes above it.
    scale: ScoreScale
    on_threshold: Side = "lower"
    notes: tuple[Note, ...] = ()
    is_of_grades: bool = False  # Whether the scores name the classes, and users see no thresholds.

    @classmethod
    def chosen(cls, keys: Floats, scale: ScoreScale, levels: Floats) -> "ThresholdRule":
        """Wrap the keys that a search or a fit chose, for cases with these sorted distinct keys."""
        thresholds = scale.to_scores(keys)
        if any(is_level(key, levels) or _near_misses(key, levels, scale) for key in keys):
            thresholds = thresholds.view(_ChosenThresholds)
        return cls(
            thresholds=thresholds,
            texts=write_thresholds(thresholds, levels, scale),
            keys=keys,
            sends_higher=np.zeros(len(keys), dtype=bool),
            scale=scale,
        )

    @classmethod
    def given(
        cls,
        thresholds: Any,
        on_threshold: OnThreshold,
        scale: ScoreScale,
        n_classes: int,
        cases: ScoreTable | None,
        *,
        must_state: bool = False,
    ) -> "ThresholdRule":
        """Check a user's thresholds, and note the cases in doubt. A model has no ``cases``.

        With ``must_state``, a case on a threshold is refused unless its class was stated.
        """
        if on_threshold is not None:
            check_choice("on_threshold", on_threshold, get_args(Side))
        listed = [thresholds] if np.isscalar(thresholds) else thresholds
        keys = scale.to_keys(listed, "thresholds")
        if len(keys) != n_classes - 1:
            raise InputError(
                f"{n_classes} classes need {n_classes - 1} thresholds, not {len(keys)}."
            )
        values = as_column(listed, "thresholds").decoded().copy()
        # The key of a threshold that no float can hold lies just below it, and so do its cases.
        is_exact = np.array([scale.is_exact(value) for value in values])
        if cases is not None:
            levels = cases.pooled_levels
            for j, value in enumerate(values):
                twin = case_written_as(value, levels, scale)
                if twin is not None and not (is_exact[j] and is_level(keys[j], levels)):
                    keys[j], is_exact[j] = twin, True
        places = list(zip(keys, ~is_exact, strict=True))
        if places != sorted(places):
            raise InputError(
                f"thresholds must be in {scale.direction} order, as the score is "
                f"{scale.direction}; got {preview(listed)}."
            )
        rule = cls(
            thresholds=values,
            texts=list(map(_display.score, values)),
            keys=keys,
            sends_higher=is_exact & (on_threshold == "higher"),
            scale=scale,
            on_threshold=on_threshold or "lower",
        )
        if cases is None:
            return rule
        notes = []
        if on_threshold is not None:
            notes = [rule._note_near_misses(cases, is_stated=True)]
        elif not isinstance(thresholds, _ChosenThresholds):
            notes = [
                rule._note_cases_on(cases, is_exact, must_state),
                rule._note_near_misses(cases, is_stated=False),
            ]
        texts = rule.texts
        if scale.values is None and is_exact.all() and max(map(len, texts)) > _LONGEST_TYPED:
            texts = write_thresholds(scale.to_scores(keys), levels, scale, rule.on_threshold)
        return replace(rule, texts=texts, notes=tuple(filter(None, notes)))

    def classify(self, keys: Floats) -> Indices:
        """Return the position of the class that each key is called."""
        passed_beyond = np.searchsorted(self.keys[~self.sends_higher], keys, side="left")
        return passed_beyond + np.searchsorted(self.keys[self.sends_higher], keys, side="right")

    def mass_called_lower(self, laws: ScoreLaws) -> Floats:
        """Return each class's mass on the lower side of each threshold, in shape (K, K - 1)."""
        at_most = laws.cdf(self.keys)
        if not self.sends_higher.any():
            return at_most
        return np.where(self.sends_higher, laws.mass_below(self.keys), at_most)

    def conditions(self, *, symbols: bool = False) -> list[str]:
        """Say for each class which scores are called so, as in ``2 < score <= 4``."""
        return describe_rule(self.texts, self.scale.direction, self.on_threshold, symbols=symbols)

    def _note_cases_on(self, cases: ScoreTable, is_exact: Mask, must_state: bool) -> Note | None:
        candidates = dict(compress(zip(self.keys, self.texts, strict=True), is_exact))
        counts = {text: _count_cases(cases, key) for key, text in candidates.items()}
        places = [f"{count} on {text}" for text, count in counts.items() if count]
        if not places:
            return None
        other = describe_rule(["threshold"], self.scale.direction, "higher")[1]
        seen = (
            f"{_display.counted(sum(counts.values()), 'case', 'sit')} on a threshold "
            f"({', '.join(places)})"
        )
        if must_state:
            strict = describe_rule(["threshold"], self.scale.direction, "lower")[1]
            advice = (
                f'Pass on_threshold="higher" if the higher class is meant for {other}, or '
                f'on_threshold="lower" if for {strict}.'
            )
            raise Note(
                "on_threshold",
                f"{seen}, and their class was not stated.",
                python=advice,
                analyse=advice,
                command_line="Pass --on-threshold higher if the higher class is meant for "
                f"{other}, or --on-threshold lower if for {strict}.",
            ).as_exception(InputError)
        return Note(
            "on_threshold",
            f"{seen}, and went to the lower class.",
            ThresholdWarning,
            python=f'Pass on_threshold="higher" if the higher class is meant for {other}, or '
            'on_threshold="lower" to keep this rule, which is that of the thresholds this package '
            "finds.",
        )

    def _note_near_misses(self, cases: ScoreTable, *, is_stated: bool) -> Note | None:
        places: dict[float, str] = {}
        for key, text in zip(self.keys, self.texts, strict=True):
            for level in _near_misses(key, cases.pooled_levels, self.scale):
                side = "lower" if level < key else "higher"
                if not (is_stated and side == self.on_threshold):
                    score = _display.score(self.scale.sign * level)
                    places[level] = f"{score} went to the {side} side of {text}"
        if not places:
            return None
        n_near = sum(_count_cases(cases, level) for level in places)
        return Note(
            "near_threshold",
            f"{_display.counted(n_near, 'case', 'miss')} "
            f"a threshold by rounding alone ({'; '.join(places.values())}). Scores are compared "
            "exactly: round the scores and the thresholds if they are meant to be equal.",
            ThresholdWarning,
        )


def describe_rule(
    texts: Sequence[str],
    direction: Direction,
    on_threshold: Side = "lower",
    *,
    symbols: bool = False,
) -> list[str]:
    """Write each class's condition. Without ``symbols`` it is ASCII, which any console prints."""
    at_most, at_least = ("\u2264", "\u2265") if symbols else ("<=", ">=")
    is_rising = direction == "increasing"
    # Work from small scores to large, and turn the classes round at the end.
    if is_rising == (on_threshold == "lower"):
        under, over, after = at_most, ">", "<"
    else:
        under, over, after = "<", at_least, at_most
    rising = list(texts if is_rising else reversed(texts))
    middle = [
        "never" if low == high else f"{low} {after} score {under} {high}"
        for low, high in pairwise(rising)
    ]
    conditions = [f"score {under} {rising[0]}", *middle, f"score {over} {rising[-1]}"]
    return conditions if is_rising else conditions[::-1]


def rule_table(
    order: Sequence[Hashable], conditions: Sequence[str], fractions: Iterable[str]
) -> list[list[str]]:
    """Return rows to print: each class, when it is called, and its true class fraction."""
    rows = zip(_display.class_names(order), conditions, fractions, strict=True)
    return [["class", "classified when", "true class fraction"], *map(list, rows)]


def _count_cases(cases: ScoreTable, key: float) -> int:
    pairs = zip(cases.levels, cases.weights, strict=True)
    return sum(int(n[levels.searchsorted(key)]) for levels, n in pairs if is_level(key, levels))


def _near_misses(key: float, levels: Floats, scale: ScoreScale) -> list[float]:
    """Find scores such as 0.1 + 0.2 beside 0.3, or a 0.3 that was once stored as a float32."""
    if scale.values is not None or not abs(key) < 2**40:  # Beyond, neighbours are whole numbers.
        return []
    reach = _ROUNDING * abs(key)
    near = levels[levels.searchsorted(key - reach) : levels.searchsorted(key + reach, "right")]
    single = np.float32(key)
    twins = {float(single), float(str(single))}
    stored = [twin for twin in twins if key in twins and is_level(twin, levels)]
    return sorted({*near.tolist(), *stored} - {key})
