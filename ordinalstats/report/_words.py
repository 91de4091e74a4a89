"""Numbers, lists and rules as a reader expects them."""

import re
from ast import literal_eval
from collections.abc import Hashable, Iterable, Mapping, Sequence
from math import factorial, isfinite, isnan
from typing import Any

import numpy as np
from markupsafe import Markup

from ordinalstats import _display
from ordinalstats._inputs import Cases
from ordinalstats.questions._api import TWO_CLASS_MEASURES
from ordinalstats.report._blocks import Cell

DEFAULT = "auto"  # This and the next are values of a record's interval_method.
REPLACED = "auto, for want of a standard interval"
_MOST_LISTED = 6
_ITEM = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?[\d.]+|True|False)"""
_ENTRY = rf"(?:{_ITEM}|\({_ITEM}(?:, {_ITEM})+\))"
_LIST = re.compile(rf"(?<!outside )(?<![\w='\"])\[{_ENTRY}(?:, {_ENTRY})*(?:, \.\.\.)?\]")
_LETTER = _display.RIGHT_TO_LEFT
_RIGHT_TO_LEFT = re.compile(rf"({_LETTER}(?:[\d _\u200c\u200d-]*{_LETTER})*(?: ?\d+(?![.,]?\d))?)")
MEASURES = {
    **TWO_CLASS_MEASURES,
    "accuracy": "Overall accuracy",
    "mean_absolute_error": "Mean error, in classes",
    "weighted_kappa": "Weighted kappa (quadratic)",
}


def estimate(value: float | None, low: float | None = None, high: float | None = None) -> Cell:
    """Write a value and its interval, with the digits that the interval's width warrants."""
    if value is None or isnan(value):
        return Cell("not estimable")
    if low is None or high is None or isnan(low) or isnan(high) or low == high:
        return Cell(_number(value, 2))
    decimals = _display.decimals_for(low, high)
    if low < 0 < high and abs(value) < 10**-decimals:  # Its own digits would mean nothing.
        value = round(value, decimals)
    # A limit within a hair of 0 or 1 is rounded outwards, in place of a run of digits.
    low = 0.0 if 0 < low < 1e-4 * min(value, 1) else low
    high = 1.0 if 0 < 1 - high < 10 ** -(decimals + 1) else high
    return Cell(_number(value, decimals), f"{_number(low, decimals)} to {_number(high, decimals)}")


def estimate_of(row: Mapping[Any, Any], key: str = "estimate") -> Cell:
    """Write a record that has the keys low and high, marking a default among standard limits."""
    cell = estimate(row[key], row["low"], row["high"])
    is_marked = cell.aside and row.get("interval_method") == REPLACED
    return cell._replace(aside=f"{cell.aside}, default method") if is_marked else cell


def in_full(cell: Cell, level: float) -> str:
    """Write an estimate for a sentence, and introduce the "CI" of the tables' headings."""
    if not cell.aside:
        return f"{cell.text} (no confidence interval, or CI, can be given)"
    return f"{cell.text} ({_display.percent(level)} confidence interval, or CI, {cell.aside})"


def pvalue(value: float | None) -> str:
    """Write a p-value for a table, with two digits, and on its own side of 5%."""
    if value is None or isnan(value):
        return "none"
    short = f"{value:#.2g}" if value < 0.995 else "1"
    is_safe = value >= 1e-4 and (float(short) < 0.05) == (value < 0.05) and float(short) != 0.05
    return short if is_safe else _display.pvalue(value)


def p_is(value: float) -> str:
    """Write a p-value for a sentence."""
    text = pvalue(value)
    return f"p < {text[1:]}" if text.startswith("<") else f"p = {text}"


def listed(items: Iterable[object], last: str = "and", most: int = _MOST_LISTED) -> str:
    """Write "a, b and c", counting those of a long list that are not named."""
    texts = list(map(str, items))
    if len(texts) > most:
        texts[most - 1 :] = [f"{len(texts) - most + 1} others"]
    return f"{', '.join(texts[:-1])} {last} {texts[-1]}" if len(texts) > 1 else "".join(texts)


def with_article(measure: str) -> str:
    """Write "an AUC" or "a VUS"."""
    return f"{'an' if measure == 'AUC' else 'a'} {measure}"


def highest(measure: str, count: int, nouns: str) -> str:
    """Introduce the value of the best of several, or of one that stands alone."""
    if count == 1:
        return f"{with_article(measure)} of"
    return f"the highest {measure} of the {count} {nouns}:"


def with_intervals(rows: Iterable[Mapping[str, Any]], level: str) -> str:
    """End a caption with the intervals that its figure does draw."""
    drawn = [row["low"] is not None and not isnan(row["low"]) for row in rows]
    if not any(drawn):
        return ". The data give no confidence interval."
    return f", with {level} confidence intervals{'' if all(drawn) else ' where the data give one'}."


def cases_in_words(cases: Cases) -> str:
    """Count the cases that were used, with their clusters and strata, and those dropped."""
    text = _display.counted(cases.size, "case")
    if cases.clusters is not None:
        text += f" in {_display.counted(len(np.unique(cases.clusters)), 'cluster')}"
    if cases.strata:
        text += f" from {_display.counted(len(np.unique(cases.strata.codes)), 'stratum')}"
    dropped = f", after dropping {cases.n_dropped:,} for a missing value"
    return text + dropped * bool(cases.n_dropped)


def cases_used(used: int, dropped: int) -> Cell:
    """Write a count of cases, with those dropped if there are any."""
    return Cell(f"{used:,}", f"{dropped:,} dropped" if dropped else "")


def meaning_of_vus(order: Sequence[Hashable]) -> str:
    """Explain the VUS, or for two classes the AUC."""
    name, opening = "VUS, or volume under the ROC surface", ""
    if len(order) == 2:
        name = "AUC, or area under the ROC curve"
        opening = f"The positive class is {_display.class_names(order)[1]}. "
    return (
        f"{opening}The {name}, is the probability of putting one case from each class in the "
        f"right order; chance gives {1 / factorial(len(order)):.2g}."
    )


def in_prose(note: str) -> str:
    """Rewrite the Python lists of a note."""

    def rewrite(match: re.Match[str]) -> str:
        try:
            items = literal_eval(match[0])
        except (SyntaxError, ValueError):
            return match[0]
        words = [" vs ".join(map(str, x)) if isinstance(x, tuple) else x for x in items]
        return listed(("others" if x is ... else x for x in words), most=len(words))

    return _LIST.sub(rewrite, note)


def isolated(text: object) -> Markup:
    """Escape text for a page, and keep right-to-left words from reordering what is beside them."""
    parts = enumerate(_RIGHT_TO_LEFT.split(str(text)))
    return Markup().join(Markup("<bdi>{}</bdi>").format(x) if j % 2 else x for j, x in parts)


def rule(condition: str, *, has_infinite_scores: bool) -> str:
    """Word one class's condition, in which an infinite threshold stands for none."""
    if condition == "never" or condition in ("score > inf", "score < -inf"):
        return "never called"
    if has_infinite_scores:
        return re.sub(r"\binf\b", "∞", condition)
    if condition in ("score ≤ -inf", "score ≥ inf"):
        return "never called"
    condition = re.sub(r"^-inf [<≤] ", "", condition)
    if re.fullmatch(r"score ([<≤] inf|[>≥] -inf)", condition):
        return "always called"
    if bounded := re.fullmatch(r"(.+) ([<≤]) score [<≤] inf", condition):
        return f"score {'>' if bounded[2] == '<' else '≥'} {bounded[1]}"
    return condition


def threshold_range(low: str, high: str) -> str:
    """Word the limits of a threshold, which may be equal or infinite."""
    if low == high:
        return "none needed" if low.endswith("inf") else f"at {low}"
    if low == "-inf":
        return "not bounded" if high == "inf" else f"up to {high}"
    return f"{low} or above" if high == "inf" else f"{low} to {high}"


def _number(value: float, decimals: int) -> str:
    if not isfinite(value):
        return "∞" if value > 0 else "-∞"
    if decimals == 2 and 10 <= abs(value) < 1e5:
        return f"{value:.{int(abs(value) < 100)}f}"
    if abs(value) >= 1e5 or 0 < abs(value) < 10**-decimals:
        return f"{value:.{2 if abs(value) >= 1 else 1}g}"
    return (
        _display.number(value, decimals) if abs(value) >= 0.001 else f"{value + 0.0:.{decimals}f}"
    )
