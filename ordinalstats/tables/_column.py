"""One column of cells, as numbers or as classes."""

import re
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from difflib import get_close_matches
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ordinalstats._inputs import MAX_CLASSES, plain, preview
from ordinalstats.errors import ClassOrderError, InputError
from ordinalstats.tables._grid import fold, tidy
from ordinalstats.tables._numbers import (
    DASHES,
    MISSING,
    decimal_evidence,
    is_number,
    respell,
    stray_code,
)

_TRUTHS = ("false", "true")


@dataclass(frozen=True, kw_only=True, eq=False)
class Cells:
    """A column, worked on through its distinct values."""

    name: str
    series: pd.Series
    decimal: str | None  # The mark of the file as a whole.
    is_decimal_given: bool
    may_group_with_points: bool
    missing: Collection[str]
    notes: list[str]

    def numbers(self) -> pd.Series:
        """Return floats, or exact numbers where floats would merge different ones."""
        present = self._present(MISSING | DASHES | {"none"})
        if all(str(value).casefold() in _TRUTHS for value in present.values()):
            present = {i: _TRUTHS.index(str(value).casefold()) for i, value in present.items()}
        spelt = self._spelt_numbers(present)
        wrong = next((i for i, number in spelt.items() if number is None), None)
        if wrong is not None:
            raise InputError(
                f"Column {self.name!r} must hold numbers, but {self._at(wrong)}. Write a plain "
                "number there, or declare it missing with --missing."
            )
        values: dict[int, Any] = {i: float(number) for i, number in spelt.items()}
        if any(abs(x) >= 2**53 for x in values.values()) or any(
            isinstance(x, Decimal) for x in spelt.values()
        ):
            return self._expand({i: Decimal(number) for i, number in spelt.items()}, object)
        return self._expand(values, float)

    def is_mostly_numbers(self) -> bool:
        """Tell whether the column seems meant to hold numbers."""
        present = list(self._present(MISSING | DASHES, is_quiet=True).values())[:1000]
        count = sum(
            is_number(v.removesuffix("%").rstrip()) or v.casefold() in _TRUTHS
            if isinstance(v, str)
            else isinstance(v, Real | Decimal)
            for v in present
        )
        return 2 * count > len(present)

    def texts(self) -> pd.Series:
        """Return tidy values, with None where they are missing."""
        texts = {i: str(_whole_if_possible(value)) for i, value in self._present(MISSING).items()}
        first: dict[str, str] = {}
        for text in texts.values():
            if (twin := first.setdefault(text.casefold(), text)) != text:
                self.notes.append(
                    f"Column {self.name!r} has both {twin!r} and {text!r}, which are kept apart."
                )
                break
        return self._expand(texts, object)

    def classes(
        self, order: Sequence[Hashable] | None, value_labels: Mapping[Any, str]
    ) -> pd.Series:
        """Return an ordered categorical; or an unordered one, for text of unknown order."""
        declared = (
            None if order is None else [tidy(x) if isinstance(x, str) else plain(x) for x in order]
        )
        has_signs = any("+" in str(value) for value in self._distinct[1][:MAX_CLASSES])
        spellings = (MISSING if has_signs else MISSING | DASHES) - set(map(fold, declared or ()))
        labels = self._present(spellings)
        if len(labels) > 10 * MAX_CLASSES:
            raise ClassOrderError(
                f"Column {self.name!r} has more than {MAX_CLASSES} distinct values, the limit on "
                "classes. Were the label and the score swapped?"
            )
        absent = {*spellings, *map(fold, self.missing)}
        if gaps := {code: name for code, name in value_labels.items() if fold(name) in absent}:
            if seen := [gaps[code] for code in labels.values() if code in gaps]:
                self.notes.append(f"In column {self.name!r}, {preview(seen)} count as missing.")
            labels = {i: code for i, code in labels.items() if code not in gaps}
            value_labels = {code: name for code, name in value_labels.items() if code not in gaps}
        if declared is None:
            self._note_stray_code(labels, value_labels)
        uses_codes = declared is not None and not set(map(fold, declared)) & set(
            map(fold, value_labels.values())
        )
        if value_labels and not uses_codes and not all(map(is_number, value_labels.values())):
            labels, own_order = self._with_value_labels(labels, value_labels)
            declared = declared or own_order
        else:
            labels, declared = self._typed(labels, declared)
            if declared is None:
                self._note_stray_text(labels)
            elif value_labels and order is None:
                self.notes.append(
                    f"Column {self.name!r} is ordered by its numbers (--order overrides this)."
                )
        labels = self._matched(labels, declared) if declared else self._merged(labels)
        categories = list(dict.fromkeys(labels.values())) if declared is None else declared
        if len(set(categories)) < len(categories):
            raise ClassOrderError(f"The order {preview(categories)} lists a class more than once.")
        codes = self._expand(
            {i: categories.index(label) for i, label in labels.items()}, np.int16, -1
        )
        column = pd.Categorical.from_codes(
            codes, pd.Index(categories, dtype=object), ordered=declared is not None
        )
        return pd.Series(column, index=self.series.index, name=self.name)

    @cached_property
    def _distinct(self) -> tuple[np.ndarray, list[Any]]:
        try:
            codes, values = self.series.factorize()
        except TypeError:  # Cells that hold lists or records.
            codes, values = self.series.map(str, na_action="ignore").factorize()
        return codes, [tidy(v) if isinstance(v, str) else plain(v) for v in values.tolist()]

    def _at(self, i: int) -> str:
        codes, values = self._distinct
        shown = values[i] if isinstance(values[i], Real) else str(values[i])
        return f"row {self.series.index[np.argmax(codes == i)]} has {shown!r:.60}"

    def _expand(self, values: Mapping[int, Any], dtype: Any, absent: Any = None) -> pd.Series:
        codes, distinct = self._distinct
        table = np.array(
            [*(values.get(i, absent) for i in range(len(distinct))), absent], dtype=dtype
        )
        return pd.Series(table[codes], index=self.series.index, name=self.name, dtype=dtype)

    def _present(self, spellings: Collection[str], *, is_quiet: bool = False) -> dict[int, Any]:
        """Return the distinct values that are not missing, by position."""
        absent = {*spellings, *map(fold, self.missing)}
        codes = {float(n) for text in self.missing if (n := respell(text, self.decimal or "."))}
        present, seen = {}, []
        for i, value in enumerate(self._distinct[1]):
            number = (
                respell(value, self.decimal or ".") if codes and isinstance(value, str) else value
            )
            is_code = bool(codes) and isinstance(number, str | Real) and float(number) in codes
            if is_code or (isinstance(value, str) and value.casefold() in absent):
                seen += [value] if value != "" else []
            else:
                present[i] = value
        if seen and not is_quiet:
            self.notes.append(f"In column {self.name!r}, {preview(seen)} count as missing.")
        return present

    def _spelt_numbers(self, values: Mapping[int, Any]) -> dict[int, Any]:
        """Return each value as a number or as Python spells it; None if it is no number."""
        texts = {i: value for i, value in values.items() if isinstance(value, str)}
        if (
            texts
            and len(texts) == len(values)
            and all(text.endswith("%") for text in texts.values())
        ):
            self.notes.append(f"Column {self.name!r} is read in percent.")
            texts = {i: text[:-1].rstrip() for i, text in texts.items()}
        mark = self._decimal_mark(texts)
        return {
            i: respell(texts[i], mark)
            if i in texts
            else value
            if isinstance(value, Real | Decimal)
            else None
            for i, value in values.items()
        }

    def _decimal_mark(self, texts: Mapping[int, str]) -> str:
        if self.is_decimal_given and self.decimal:
            return self.decimal
        evidence, position = (
            decimal_evidence(texts.values()),
            {text: i for i, text in texts.items()},
        )
        if len(evidence) == 2:
            places = " and ".join(self._at(position[text]) for text in evidence.values())
            raise InputError(f"Column {self.name!r} mixes decimal points and commas: {places}.")
        if mark := next(iter(evidence), self.decimal):
            if mark != (self.decimal or "."):
                self.notes.append(
                    f"Column {self.name!r} has the decimal mark {mark!r} (--decimal overrides "
                    "this)."
                )
            other = "," if mark == "." else "."
            grouped = (text for text in position if other in text and respell(text, mark))
            if not evidence and (text := next(grouped, None)):
                self.notes.append(
                    f"In column {self.name!r}, {text!r} is read as {respell(text, mark)}, since "
                    f"other columns have the decimal mark {mark!r} (--decimal overrides this)."
                )
            return mark
        has_small_whole = any(re.fullmatch(r"-?\d{1,3}", text) for text in texts.values())
        for text, i in position.items():
            if is_number(text) and (
                "," in text or ("." in text and self.may_group_with_points and has_small_whole)
            ):
                raise InputError(
                    f"In column {self.name!r}, {self._at(i)}, whose mark may set off decimals or "
                    "thousands. Say which is the decimal mark with --decimal."
                )
        return "."

    def _typed(
        self, labels: dict[int, Any], declared: list[Any] | None
    ) -> tuple[dict[int, Any], list[Any] | None]:
        """Make labels and order numbers or booleans if they all are, and else text."""
        words = [*map(str, labels.values()), *map(str, declared or ())]
        if all(word.casefold() in _TRUTHS for word in words):
            typed = {i: str(label).casefold() == "true" for i, label in labels.items()}
            return typed, [
                str(x).casefold() == "true" for x in declared or sorted(set(typed.values()))
            ]
        numbers: dict[int, Any] = (
            self._spelt_numbers(labels) if all(map(is_number, words)) else {0: None}
        )
        if all(n is not None and abs(float(n)) < 2**53 for n in numbers.values()):
            values = {i: _whole_if_possible(float(number)) for i, number in numbers.items()}
            self._note_respelt(labels, values)
            given = [
                respell(str(x), ".") or respell(str(x), ",") or "nan"
                for x in declared or sorted(set(values.values()))
            ]
            return values, [_whole_if_possible(float(x)) for x in given]
        as_text = {i: str(_whole_if_possible(label)) for i, label in labels.items()}
        return as_text, declared and list(map(str, declared))

    def _with_value_labels(
        self, codes: dict[int, Any], names: Mapping[Any, str]
    ) -> tuple[dict[int, Any], list[Any]]:
        used = list(dict.fromkeys(codes.values()))
        if any(isinstance(code, str) for code in used):
            in_order = [code for code in names if code in used]
        else:
            in_order = sorted(used)
        unused = [name for code, name in names.items() if code not in used]
        if unused:
            self.notes.append(
                f"Column {self.name!r} declares {preview(unused)}, which no row has; they are no "
                "classes here."
            )
        named = {code: names.get(code, str(_whole_if_possible(code))) for code in used}
        return {i: named[code] for i, code in codes.items()}, [named[code] for code in in_order]

    def _matched(self, labels: dict[int, Any], order: list[Any]) -> dict[int, Any]:
        """Give each label the order's spelling."""
        by_fold, matched = {fold(label): label for label in order}, {}
        for i, label in labels.items():
            if label not in order and (fold(label) not in by_fold or len(by_fold) < len(order)):
                near = (
                    get_close_matches(fold(label), by_fold, n=1) if isinstance(label, str) else []
                )
                hint = f" Is it {by_fold[near[0]]!r}, spelt another way?" if near else ""
                raise ClassOrderError(
                    f"In column {self.name!r}, {self._at(i)}, which is not in the order "
                    f"{preview(order)}.{hint}"
                )
            matched[i] = label if label in order else by_fold[fold(label)]
        self._note_case(labels, matched)
        return matched

    def _merged(self, labels: dict[int, Any]) -> dict[int, Any]:
        """Merge labels that differ in case alone, and refuse those that differ in little more."""
        first: dict[str, int] = {}
        for i, label in labels.items():
            twin = first.setdefault(re.sub(r"(?<=[^\W\d])[ _.-](?=[^\W\d])", "", fold(label)), i)
            if fold(labels[twin]) != fold(label):
                raise ClassOrderError(
                    f"Column {self.name!r} may spell one class twice: {self._at(twin)} and "
                    f"{self._at(i)}. "
                    "Correct one, or list both with --order."
                )
        spelling = {fold(labels[i]): labels[i] for i in first.values()}
        merged = {i: spelling[fold(label)] for i, label in labels.items()}
        self._note_case(labels, merged)
        return merged

    def _note_stray_code(self, labels: Mapping[int, Any], names: Mapping[Any, str]) -> None:
        codes = [float(x) for x in labels.values() if respell(str(x), ".")]
        if (code := stray_code(np.array(codes), (9, -9, 88, 98))) is not None:
            self.notes.append(
                f"Column {self.name!r} has {names.get(code, code)!r}, read as a class. If it means "
                f"missing, pass --missing={code}."
            )

    def _note_respelt(self, labels: Mapping[int, Any], values: Mapping[int, Any]) -> None:
        first: dict[float, Any] = {}
        for i, value in values.items():
            if value % 1 and str(twin := first.setdefault(value, labels[i])) != str(labels[i]):
                self.notes.append(
                    f"In column {self.name!r}, {twin!r} and {labels[i]!r} are one number, and so "
                    "one class."
                )

    def _note_stray_text(self, labels: Mapping[int, str]) -> None:
        words = [i for i, label in labels.items() if not is_number(label)]
        if 0 < 2 * len(words) < len(labels):
            self.notes.append(
                f"Column {self.name!r} is mostly numbers, but {self._at(words[0])}. If that is no "
                "class, correct it or declare it missing with --missing."
            )

    def _note_case(self, before: Mapping[int, Any], after: Mapping[int, Any]) -> None:
        changed = dict.fromkeys(label for i, label in before.items() if after[i] != label)
        if changed:
            self.notes.append(
                f"In column {self.name!r}, letter case is ignored in {preview(changed)} (list "
                "each spelling in --order to keep them apart)."
            )


def _whole_if_possible(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value
