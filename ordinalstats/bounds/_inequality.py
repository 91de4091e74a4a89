"""An inequality evaluated on a model, and a table of them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ordinalstats import _display
from ordinalstats.roc._api import error_of

if TYPE_CHECKING:
    import pandas as pd

_ROUNDING = 1e-12


@dataclass(frozen=True, kw_only=True)
class Inequality:
    """Both sides of one inequality.

    Attributes
    ----------
    name : str
        The statement's tag; then "sharper" if it is this project's, and the classes concerned.
    quantity : str
        What the left side is.
    lhs, rhs : float
    error : float
        How far numerical error could move the slack.
    vacuous : bool
        Whether the right side is at least the most that the left could ever be.

    Examples
    --------
    >>> import ordinalstats as ost
    >>> found = ost.bounds.audit(ost.models.Gaussian([0, 1, 2], 1), abs)["CRV-T2"]
    >>> found.holds, found.slack > 0
    (True, True)
    """

    name: str
    quantity: str
    lhs: float
    rhs: float
    error: float
    vacuous: bool

    @property
    def slack(self) -> float:
        """The right side less the left."""
        return self.rhs - self.lhs

    @property
    def holds(self) -> bool:
        """Whether the left side is at most the right, to within the numerical error."""
        return self.slack >= -self.error


def compare_sides(
    name: str,
    quantity: str,
    lhs: Any,
    bound: Callable[[Any], float],
    given: Any,
    *,
    most: float = 1.0,
) -> Inequality:
    """Evaluate lhs <= bound(given), for a rising bound, carrying both numerical errors."""
    rhs, room = bound(float(given)), error_of(given) + 1e-15
    # What may pass 1 is an unbounded error; anything else is a probability.
    highest = bound(float(given) + room if given > 1 else min(float(given) + room, 1))
    error = error_of(lhs) + (highest - rhs if rhs < highest else 0) + _ROUNDING
    return Inequality(
        name=name,
        quantity=quantity,
        lhs=float(lhs),
        rhs=rhs,
        error=error,
        vacuous=bool(rhs >= most),
    )


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Audit:
    """The inequalities that apply to a model and a rule. Iterate over it, or index it by name.

    Attributes
    ----------
    inequalities : tuple of Inequality
    not_applicable : mapping
        For each statement whose hypotheses fail, the reason.

    Examples
    --------
    >>> import ordinalstats as ost
    >>> ost.bounds.audit(ost.models.Gaussian([0, 2, 1], 1), [1]).not_applicable["CRV-T2"]
    'The likelihood ratios are not monotone (no MLR).'
    """

    inequalities: tuple[Inequality, ...]
    not_applicable: Mapping[str, str]

    @property
    def holds(self) -> bool:
        """Whether all of them hold."""
        return all(inequality.holds for inequality in self)

    def __iter__(self) -> Iterator[Inequality]:
        return iter(self.inequalities)

    def __len__(self) -> int:
        return len(self.inequalities)

    def __getitem__(self, key: int | str) -> Inequality:
        return (
            {each.name: each for each in self}[key]
            if isinstance(key, str)
            else self.inequalities[key]
        )

    def to_frame(self) -> "pd.DataFrame":
        """Return one row for each inequality that applies."""
        import pandas as pd

        columns = ["name", "quantity", "lhs", "rhs", "slack", "error", "holds", "vacuous"]
        return pd.DataFrame([[getattr(each, c) for c in columns] for each in self], columns=columns)

    def __repr__(self) -> str:
        rows = [["inequality", "left side", "lhs", "rhs", "slack", "error", "verdict"]]
        for each in self:
            sides = [f"{value:.4g}" for value in (each.lhs, each.rhs, each.slack)]
            verdict = "FAILS" if not each.holds else "vacuous" if each.vacuous else "holds"
            rows.append([each.name, each.quantity, *sides, f"{each.error:.0e}", verdict])
        by_reason: dict[str, list[str]] = {}
        for name, reason in self.not_applicable.items():
            by_reason.setdefault(reason, []).append(name)
        lines = [f"  {', '.join(names)}: {reason}" for reason, names in by_reason.items()]
        return "\n".join([_display.columns(rows), "Not applicable", *lines])
