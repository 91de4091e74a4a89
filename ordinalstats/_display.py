"""Plain-text layout of results."""

from collections.abc import Hashable, Iterable, Mapping, Sequence


def number(value: float | None) -> str:
    """Write four decimals, or more where four would pass for exactly 0 or 1."""
    if value is None:
        return "-"
    value = float(value)
    if 0 < abs(value) < 0.001:
        return f"{value:.3g}"
    for decimals in range(4, 17):
        text = f"{value:.{decimals}f}"
        if value == 1 or float(text) != 1:
            break
    return text


def score(value: object) -> str:
    """Write a value on a marker's own scale."""
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def pvalue(value: float | None) -> str:
    """Write a p-value; far tails are approximations, so their digits are left out."""
    if value is None:
        return "-"
    return "<0.0001" if value < 1e-4 else f"{value:.4f}"


def percent(level: float) -> str:
    """Write a confidence level."""
    return f"{100 * level:.10g}%"


def chain(order: Iterable[Hashable]) -> str:
    """Write classes from lowest to highest."""
    return " < ".join(map(str, order))


def counted_chain(class_counts: Mapping[Hashable, int]) -> str:
    """Write classes from lowest to highest, each with its size."""
    return chain(f"{label} (n = {count})" for label, count in class_counts.items())


def report(title: str, fields: Mapping[str, object], notes: Iterable[str] = ()) -> str:
    """Lay out a title, aligned name and value lines, and notes."""
    width = max(map(len, fields), default=0)
    lines = [f"  {name:<{width}}  {value}" for name, value in fields.items()]
    return "\n".join([title, *lines, *(f"  Note: {note}" for note in notes)])


def columns(rows: Sequence[Sequence[str]]) -> str:
    """Align rows of text: names to the left, the other columns to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
    )
