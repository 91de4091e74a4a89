"""Plain-text layout of results."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import pairwise
from math import floor, inf, log10

SIGNIFICANCE_LEVEL = 0.05
# The letters of Hebrew, Arabic and the other scripts that are written from the right.
RIGHT_TO_LEFT = (
    "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
)
_PLURALS = {"class": "classes", "stratum": "strata"}
_SINGULARS = {"are": "is", "were": "was", "have": "has", "do": "does", "miss": "misses"}


def number(value: float | None, decimals: int = 4) -> str:
    """Write that many decimals, or more where they would pass for exactly 0, 1 or -1."""
    if value is None:
        return "-"
    value = float(value) + 0.0  # Adding zero turns -0.0 into 0.0.
    if 0 < abs(value) < 0.001:
        return f"{value:.3g}"
    return _short_of(1, value, decimals)


def counted(count: float, noun: str, verb: str = "") -> str:
    """Write "1 row is" or "2 rows are", given "row" and "are"."""
    return " ".join(filter(None, [f"{count:,.0f}", *agreeing(count, noun, verb)]))


def agreeing(count: float, noun: str, verb: str = "") -> tuple[str, str]:
    """Put a singular noun and a plural verb, either of which may be empty, in one number."""
    if round(count) == 1:
        return noun, verb and _SINGULARS.get(verb, f"{verb}s")
    return noun and _PLURALS.get(noun, f"{noun}s"), verb


def measure_name(order: Sequence[Hashable], name: str = "VUS") -> str:
    """Name a measure for people: the VUS of two classes is the AUC."""
    return name.replace("VUS", "AUC", 1) if len(order) == 2 else name


def qualified(adjective: str, name: str) -> str:
    """Put a word before a name, as in "Corrected partial VUS" and "Corrected C-index"."""
    return f"{adjective} {name[0].lower() + name[1:] if name[1].islower() else name}"


def decimals_for(low: float, high: float) -> int:
    """Return the decimals that give an interval's width two digits, and at least two."""
    width = abs(high - low)
    return min(max(1 - floor(log10(width)), 2), 12) if 0 < width < inf else 2


def numbers_apart(values: Sequence[float], digits: int = 4) -> list[str]:
    """Write that many significant digits, or more where different values would look alike."""
    for precision in range(digits, 18):
        texts = [f"{value:.{precision}g}" for value in values]
        if len(set(texts)) >= len(set(values)):
            break
    return texts


def score(value: object) -> str:
    """Write a value on a marker's own scale in full. `roc.write_thresholds` shortens it safely."""
    return repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value)


def is_significant(p: float, level: float = SIGNIFICANCE_LEVEL) -> bool:
    """Give the verdict, which the rounding of 3 * (1/60) must not decide."""
    return bool(round(p, 14) <= level)


def pvalue(value: float | None) -> str:
    """Write a p-value, on its own side of 5%. Far tails are approximations, and get no digits."""
    if value is None:
        return "-"
    return "<0.0001" if value < 1e-4 else _short_of(SIGNIFICANCE_LEVEL, round(value, 14), 4)


def percent(level: float) -> str:
    """Write a confidence level; one below 1 never reads as 100%."""
    return numbers_apart([100 * level, 100], 10)[0] + "%"


def class_names(order: Iterable[Hashable]) -> list[str]:
    """Write classes, with quotes if two would look alike without them, as 1 and "1" do."""
    labels = list(order)
    look_alike = len({str(label).strip() for label in labels}) < len(set(labels))
    return list(map(repr if look_alike else str, labels))


def threshold_names(order: Iterable[Hashable]) -> list[str]:
    """Name a regression's thresholds by the classes on either side, as "mild|severe"."""
    return [f"{a}|{b}" for a, b in pairwise(class_names(order))]


def chain(order: Iterable[Hashable]) -> str:
    """Write classes from lowest to highest."""
    return " < ".join(class_names(order))


def counted_chain(class_counts: Mapping[Hashable, int]) -> str:
    """Write classes from lowest to highest, each with its size."""
    pairs = zip(class_names(class_counts), class_counts.values(), strict=True)
    return " < ".join(f"{name} (n = {count})" for name, count in pairs)


def columns(rows: Sequence[Sequence[str]]) -> str:
    """Align rows of text: names to the left, the other columns to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
    )


def _short_of(landmark: float, value: float, decimals: int) -> str:
    """Add decimals until the value's size does not pass for a landmark that it is not."""
    for precision in range(decimals, 17):
        text = f"{value:.{precision}f}"
        if abs(value) == landmark or abs(float(text)) != landmark:
            break
    return text
