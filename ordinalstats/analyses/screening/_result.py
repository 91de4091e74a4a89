"""The result of a screen."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from typing import TYPE_CHECKING, TypeVar, cast

import numpy as np

from ordinalstats import _display
from ordinalstats._analysis import records_analysis
from ordinalstats._inputs import RankedMarkers, check_integer, check_proportion, plain, preview
from ordinalstats._notes import Note, Notes, records
from ordinalstats._results import Result
from ordinalstats._typing import Array, Indices, Mask
from ordinalstats.analyses._answers import VUSEstimate
from ordinalstats.analyses._vus import estimate_vus
from ordinalstats.analyses.screening._volumes import ROUNDING
from ordinalstats.design._api import design_of
from ordinalstats.errors import DegenerateDataError, InputError
from ordinalstats.estimates._api import Intervals

if TYPE_CHECKING:
    import pandas as pd

_Method = TypeVar("_Method", bound=Callable[..., VUSEstimate])
_N_PRINTED = 5
_CHOSEN = Note(
    "direction_chosen",
    "The direction was chosen from these data. This estimate's intervals and tests do not allow "
    "for that; those in the screen's table do.",
)


def is_discovery(adjusted_pvalues: Array, level: float = _display.SIGNIFICANCE_LEVEL) -> Mask:
    """Give the verdicts, which the rounding of 3 * (1/60) must not decide."""
    return adjusted_pvalues <= level * (1 + ROUNDING)


def _naming_the_marker(method: _Method) -> _Method:
    """Have one marker's estimate print its name, though it shares the screen's record of cases."""

    @wraps(method)
    def naming(self: "Screen", marker: Hashable) -> VUSEstimate:
        given = self._given_cases
        names = {**given.names, "marker": marker}
        return method(replace(self, _given=replace(given, names=names)), marker)

    return cast(_Method, naming)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Screen(Result):
    """The VUS of many markers, with confidence intervals and adjusted p-values, from `screen`.

    Attributes
    ----------
    chance : float
        The chance level: the VUS of a useless marker, 1/K!.
    direction : str
        How the markers' directions were set: "increasing", "decreasing", "either" or "by marker".
    confidence_level : float
        The level of each marker's own confidence interval.
    intervals : {"auto", "standard"}
        The method of the intervals, and of the p-values unless they come from permutations.
    adjust : str
        How the p-values were adjusted: "fdr_bh", "fdr_by", "holm", "bonferroni" or "none".
    n_permutations : int or None
        The most permutations behind a p-value, or None if the p-values come from the intervals.
    flagged : mapping
        For the code of each note about particular markers, all the markers that it concerns:

        - "class_emptied": they have no case in some class, so their figures are NaN.
        - "no_standard_error": they have one case or cluster in some class, and get only a VUS.
          These two kinds are left out of the adjustment.
        - "constant_marker": their VUS is the chance level, and their p-value is 1.
        - "zero_variance": their standard error is 0, for which the interval allows.
        - "few_units": they are left with a few clusters or heavily weighted cases.
        - "marker_missing_by_class": they are missing more often in some classes, at a false
          discovery rate of 5%.
        - "below_chance": they are discoveries with a VUS below the chance level.
        - "too_few_permutations": they have the least possible p-value, and are not discoveries.
    order : tuple
        The classes from lowest to highest.
    class_counts : mapping
        The number of cases in each class, before each marker's own missing values are dropped.
    n_dropped : int
        The number of cases left out for all markers, as when the class or cluster is missing.
    dropped_by_class : mapping
        The number of those in each class, where the class is known.
    notes : tuple of str
        Cautions, with one note for each kind of finding. ``notes.codes`` names the kinds.

    See Also
    --------
    ordinalstats.screen : Run the screen; it describes the tests.
    ordinalstats.plot.forest : Draw the best markers' intervals.

    Examples
    --------
    >>> from ordinalstats import screen
    >>> X = {"a": range(30), "b": [1, 2] * 15, "c": [7] * 30}
    >>> result = screen([0] * 10 + [1] * 10 + [2] * 10, X)
    >>> result.markers
    ('a', 'b', 'c')
    >>> result.flagged["constant_marker"]
    ('c',)
    """

    chance: float
    direction: str
    confidence_level: float
    intervals: Intervals
    adjust: str
    n_permutations: int | None
    flagged: Mapping[str, tuple[Hashable, ...]]
    _columns: Mapping[str, Array]  # Those of the table that hold numbers.
    _is_decreasing: Mask
    _ranked: RankedMarkers
    _standard_names: Mapping[Hashable, str]  # Of the standard intervals, by marker.

    @property
    def markers(self) -> tuple[Hashable, ...]:
        """The markers' names, or their positions if they are the columns of a matrix."""
        return self._ranked.names

    def to_frame(self) -> "pd.DataFrame":
        """Return a row for each marker, in the order of the columns of ``X``.

        Returns
        -------
        pandas.DataFrame
            Indexed by marker. The columns are ``vus``, ``standard_error``, the confidence limits
            ``low`` and ``high``, ``pvalue``, ``adjusted_pvalue``, ``n`` (the number of cases that
            have the marker) and ``direction``. A figure that the data cannot support is NaN.

        Examples
        --------
        >>> from ordinalstats import screen
        >>> result = screen([0] * 10 + [1] * 10, {"a": range(20), "b": [1, 2] * 10})
        >>> result.to_frame()[["vus", "low", "high", "n", "direction"]].round(2)
                vus   low  high   n   direction
        marker
        a       1.0  0.78  1.00  20  increasing
        b       0.5  0.27  0.73  20  increasing
        """
        import pandas as pd

        directions = np.array(["increasing", "decreasing"], dtype=object)
        table = {**self._columns, "direction": directions[self._is_decreasing.astype(int)]}
        index = pd.Index(self.markers, name="marker", tupleize_cols=False)
        frame = pd.DataFrame(table, index=index, copy=True)
        if self.direction == "either":
            frame["direction"] = frame["direction"].where(frame["vus"].notna())
        return frame

    def top(self, n: int = 10) -> "pd.DataFrame":
        """Return the best markers: those with the highest lower confidence limits.

        A high VUS that rests on few cases therefore does not come first. Markers without an
        interval come last.

        Parameters
        ----------
        n : int, default 10
            The most markers to return.

        Returns
        -------
        pandas.DataFrame
            The rows of `Screen.to_frame` for those markers, best first. The columns are ``vus``,
            ``standard_error``, ``low``, ``high``, ``pvalue``, ``adjusted_pvalue``, ``n`` and
            ``direction``.

        Raises
        ------
        InputError
            If ``n`` is not a positive whole number.

        Examples
        --------
        >>> from ordinalstats import screen
        >>> screen([0] * 10 + [1] * 10, {"a": [1, 2] * 10, "b": range(20)}).top(1).index.tolist()
        ['b']
        """
        return self.to_frame().iloc[self._best_first()[: check_integer("n", n, 1)]]

    def discoveries(self, level: float = 0.05) -> "pd.DataFrame":
        """Return the markers whose adjusted p-values are at or below a level.

        The tests are two-sided, so a discovery's VUS may be below the chance level. The markers are
        ranked by their lower confidence limits.

        Parameters
        ----------
        level : float, default 0.05
            The false discovery rate, or whichever error rate ``adjust`` controls.

        Returns
        -------
        pandas.DataFrame
            The rows of `Screen.to_frame` for those markers, best first. The columns are ``vus``,
            ``standard_error``, ``low``, ``high``, ``pvalue``, ``adjusted_pvalue``, ``n`` and
            ``direction``.

        Raises
        ------
        InputError
            If ``level`` is not strictly between 0 and 1.

        Examples
        --------
        >>> from ordinalstats import screen
        >>> result = screen([0] * 10 + [1] * 10, {"a": [1, 2] * 10, "b": range(20)})
        >>> result.discoveries(0.01).index.tolist()
        ['b']
        """
        found = is_discovery(self._columns["adjusted_pvalue"], check_proportion("level", level))
        best = self._best_first()
        return self.to_frame().iloc[best[found[best]]]

    @_naming_the_marker
    @records_analysis
    def estimate(self, marker: Hashable) -> VUSEstimate:
        """Return what `vus` gives for one marker, in the direction that the table reports.

        Its intervals and tests allow neither for the number of markers nor for a direction that
        was chosen from the data.

        Parameters
        ----------
        marker : hashable
            The marker's name, or its position in a matrix: one of ``markers``.

        Returns
        -------
        VUSEstimate
            The marker's VUS, with methods for other intervals, tests and measures. Cautions are in
            its notes, and raise no warnings.

        Raises
        ------
        InputError
            If there is no such marker.
        DegenerateDataError
            If the marker is missing in every case of some class.

        Examples
        --------
        >>> from ordinalstats import screen
        >>> result = screen([1, 1, 1, 2, 2, 2, 3, 3, 3], {"a": [1, 2, 5, 3, 4, 8, 6, 7, 9]})
        >>> round(result.estimate("a").auc(1, 2).estimate, 4)
        0.7778
        """
        if not isinstance(marker, Hashable) or marker not in self.markers:
            raise InputError(f"{plain(marker)!r} is not among the markers {preview(self.markers)}.")
        j = self.markers.index(marker)
        if np.isnan(self._columns["vus"][j]):
            raise DegenerateDataError(
                f"{plain(marker)!r} is missing in every case of some class, and has no VUS."
            )
        sample = self._ranked.sample(j, "decreasing" if self._is_decreasing[j] else "increasing")
        result = estimate_vus(sample)
        if self.direction == "either" and len(self.order) > 2:
            return replace(result, notes=Notes([*records(result.notes), _CHOSEN]))
        return result

    def _best_first(self) -> Indices:
        return np.lexsort([-self._columns["vus"], -self._columns["low"]])  # NaN sorts last.

    def _title(self) -> str:
        measure, chance = _display.measure_name(self.order), _display.number(self.chance)
        return (
            f"Screen of {_display.counted(len(self.markers), 'marker')} by {measure} (chance "
            f"{chance})"
        )

    def _details(self) -> dict[str, object]:
        adjusted, n = self._columns["adjusted_pvalue"], self._columns["n"]
        found = is_discovery(adjusted)
        n_below = np.count_nonzero(found & (self._columns["vus"] < self.chance))
        details: dict[str, object] = {"direction": self.direction}
        details.update(design_of(self._ranked.cases).description)
        if n.min() < sum(self.class_counts.values()):
            details["cases for a marker"] = f"{n.min()} to {n.max()}"
        if self.intervals == "standard":
            details["intervals"] = "standard"
        if self.n_permutations:
            details["p-values"] = (
                f"up to {self.n_permutations} permutations, a different test from the intervals'"
            )
        details["discoveries"] = (
            f"{found.sum()} of {np.count_nonzero(~np.isnan(adjusted))} tested, at adjusted "
            f"p <= {_display.SIGNIFICANCE_LEVEL} ({self.adjust})"
        )
        if n_below:
            details["of them below chance"] = n_below
        return details

    def _table(self) -> Sequence[Sequence[str]]:
        interval = f"{_display.percent(self.confidence_level)} CI"
        measure = _display.measure_name(self.order)
        rows = [["marker", measure, interval, "p", "adjusted p", "direction"]]
        for j in self._best_first()[:_N_PRINTED]:
            row = {name: None if np.isnan(x[j]) else x[j] for name, x in self._columns.items()}
            if row["vus"] is None:
                continue
            value, low, high = (_display.number(row[name]) for name in ("vus", "low", "high"))
            rows.append(
                [
                    str(self.markers[j]),
                    value,
                    "-" if row["low"] is None else f"{low} to {high}",
                    _display.pvalue(row["pvalue"]),
                    _display.pvalue(row["adjusted_pvalue"]),
                    "decreasing" if self._is_decreasing[j] else "increasing",
                ]
            )
        return rows if self.direction in ("either", "by marker") else [row[:-1] for row in rows]
