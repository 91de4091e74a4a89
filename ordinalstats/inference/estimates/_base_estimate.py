"""What the empirical and the normal-model estimates share: their record, test and report."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import get_args

from ordinalstats import _display
from ordinalstats._inputs import as_rate, check_choice
from ordinalstats._typing import Alternative, Direction
from ordinalstats.inference.estimates._limits import Limits, critical_value, invert


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class BaseEstimate(ABC):
    """A measure of ranking that has an "auto" interval."""

    estimate: float
    chance: float
    order: tuple[Hashable, ...]
    direction: Direction
    class_counts: Mapping[Hashable, int]
    n_dropped: int
    notes: tuple[str, ...]

    @property
    @abstractmethod
    def measure(self) -> str:
        """What was estimated."""

    def pvalue_against(self, null: float, *, alternative: Alternative = "two-sided") -> float:
        """Test a value, by finding the level at which the "auto" interval excludes it.

        The test and that interval therefore never disagree.

        Parameters
        ----------
        null : float
            The value under the null hypothesis.
        alternative : {"two-sided", "greater", "less"}
            "greater" seeks evidence that the truth is above ``null``.

        Returns
        -------
        float

        Examples
        --------
        >>> from ordinalstats import vus
        >>> result = vus([0] * 20 + [1] * 20, [*range(20), *range(15, 35)])
        >>> result.pvalue_against(0.7, alternative="greater") < 0.01
        True
        """
        check_choice("alternative", alternative, get_args(Alternative))
        return invert(self._auto_limits, as_rate("null", null), alternative)

    def __repr__(self) -> str:
        number = _display.number
        title = f"{self.measure} {number(self.estimate)} (chance {number(self.chance)})"
        return _display.report(title, self._fields(), self.notes)

    @abstractmethod
    def _auto_limits(self, z: float) -> Limits:
        """Return the default limits at the normal quantile z, on the estimate's own scale."""

    @abstractmethod
    def _details(self) -> dict[str, object]:
        """Return the report's lines on uncertainty and design."""

    def _fields(self) -> dict[str, object]:
        dropped = {"cases dropped": self.n_dropped} if self.n_dropped else {}
        classes = _display.counted_chain(self.class_counts)
        return {"classes": classes, "direction": self.direction, **self._details(), **dropped}

    def _uncertainty(self, error: float, source: str, pvalue: float | None) -> dict[str, object]:
        low, high = map(_display.number, self._auto_limits(critical_value(0.95)))
        fields: dict[str, object] = {
            "standard error": f"{_display.number(error)} ({source})",
            "95% interval": f"{low} to {high} (auto)",
        }
        if pvalue is not None:
            fields["p against chance"] = f"{_display.pvalue(pvalue)} (two-sided)"
        return fields
