"""From values of the covariates to each class's terms, and where the data support those."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ordinalstats._display import counted
from ordinalstats._inputs import Cases, mention, preview
from ordinalstats._notes import Note
from ordinalstats._typing import Floats, Indices, Mask
from ordinalstats.errors import DegenerateDataError, ExtrapolationWarning, InputError
from ordinalstats.fitting._api import (
    Basis,
    Encoder,
    Table,
    covariate_columns,
    kind_of,
    rows_along,
)
from ordinalstats.sources.covariates._regression import Pair

_MOST_COMPARED = 25
_MANY_OUTSIDE, _MOST_OUTSIDE = 0.25, 0.5


@dataclass(frozen=True, eq=False)
class ClassTerms:
    """The terms of the mean and of the spread, in coordinates that suit each class."""

    encoder: Encoder
    given: Sequence[str]  # The columns that were passed, used or not.
    cases: Cases
    shares: Floats
    bases: Sequence[Sequence[Basis]]  # By class, for the mean and the spread.

    @classmethod
    def learn(cls, encoder: Encoder, given: Sequence[str], cases: Cases, shares: Floats) -> Self:
        """Find the coordinates."""
        parts: Any = ("location", "scale")
        bases = [  # Those of each class's verified cases, if some cases are not.
            [encoder.basis(part, shares * (cases.codes == k)) for part in parts]
            for k in range(len(cases.order))
        ]
        return cls(encoder, given, cases, shares, bases)

    @property
    def names(self) -> tuple[list[str], list[str]]:
        """Return the names of the columns of the mean, and of the spread."""
        return self.encoder.terms["location"].names, self.encoder.terms["scale"].names

    def of_sample(self) -> list[Pair]:
        """Return each class's terms at the rows of all classes."""
        return self._in_bases(self.encoder.training)

    def of_rows(self, rows: pd.DataFrame) -> list[Pair]:
        """Return each class's terms at new rows."""
        return self._in_bases(self.encode(rows))

    def encode(self, rows: pd.DataFrame) -> Any:
        """Return the columns of the mean and of the spread at new rows."""
        return self.encoder.encode(Table(rows, "rows"), np.ones(len(rows), bool))

    def read(self, rows: Any) -> tuple[pd.DataFrame, pd.Index, Mask]:
        """Return the complete rows of covariates, the labels of all, and which are complete.

        In a mapping, a single value serves every row.
        """
        if isinstance(rows, pd.Series) and set(self.encoder.names) <= set(map(str, rows.index)):
            rows = rows.to_dict()
        index = rows.index if isinstance(rows, pd.DataFrame | pd.Series) else None
        if not (isinstance(rows, Mapping) or hasattr(rows, "columns")):
            rows = self._by_position(rows)
        columns = covariate_columns(rows, "rows")
        length = max((len(x) for x in columns.values() if np.ndim(x)), default=1)
        table = Table({k: x if np.ndim(x) else [x] * length for k, x in columns.items()}, "rows")
        names = self.encoder.names
        complete = table.complete_rows(names) if names else np.ones(length, dtype=bool)
        index = index if index is not None and len(index) == length else pd.RangeIndex(length)
        values = {name: table.column(name).select(complete).decoded() for name in names}
        return pd.DataFrame(values, index[complete]).infer_objects(), index, complete

    @cached_property
    def overlap(self) -> dict[str, tuple[float, float]]:
        """Return for each measured covariate the range in which every class has cases."""
        found, is_known = {}, self.cases.codes < len(self.cases.order)
        for name, column in self.encoder.frame.items():
            if kind_of(column) == "numbers" and not self.encoder.is_factor(name):
                by_class = column.astype(float)[is_known].groupby(self.cases.codes[is_known])
                found[name] = float(by_class.min().max()), float(by_class.max().min())
        return found

    def extrapolation_note(self, rows: pd.DataFrame) -> Note | None:
        """Warn of rows that lie where some class has no cases."""
        is_outside, ranges = self._outside(rows)
        if not is_outside.any():
            return None
        return Note(
            "outside_overlap",
            f"Of {len(rows)}, {counted(is_outside.sum(), 'row', 'lie')} outside the range where "
            f"the classes overlap ({ranges}). The results there are extrapolated, and the data "
            "cannot check them.",
            ExtrapolationWarning,
        )

    def overlap_note(self) -> Note | None:
        """Say so if much of the sample lies there, as the adjusted VUS is a mean over it."""
        is_outside, ranges = self._outside(self.encoder.frame)
        if (share := self.shares @ is_outside) <= _MANY_OUTSIDE:
            return None
        return Note(
            "poor_overlap",
            f"{share:.0%} of the cases lie outside the range where the classes overlap "
            f"({ranges}). To that extent the adjusted VUS is extrapolated.",
            ExtrapolationWarning if share > _MOST_OUTSIDE else None,
        )

    def along(self, name: str, at: Mapping[str, Any] | None) -> tuple[pd.DataFrame, bool]:
        """Return rows that vary one covariate, and whether they are its own values."""
        return rows_along(self.encoder, self.shares, name, at or {})

    def to_compare(self, name: str, values: Any, at: Mapping[str, Any] | None) -> pd.DataFrame:
        """Return rows at the values, or else at as many as the covariate's terms can tell apart."""
        rows = self.along(name, at)[0]
        if values is None and name in self.overlap:
            values = self._spread_out(name, rows)
        elif values is None:
            values = rows[name].tolist()
        values = list(dict.fromkeys(values)) if np.ndim(values) == 1 else []
        if not 2 <= len(values) <= _MOST_COMPARED:
            raise InputError(
                f"The test needs from 2 to {_MOST_COMPARED} distinct values of {name!r} at which "
                f"every class has cases, not {len(values)}. Pass those to compare as values."
            )
        return self.read({**{k: rows[k].iloc[0] for k in rows}, name: values})[0]

    def to_test(self, name: str, rows: pd.DataFrame) -> Indices:
        """Choose evenly among the rows: more than the terms can tell apart cost power."""
        if name not in self.overlap:
            return np.arange(len(rows))
        places = np.linspace(0, len(rows) - 1, max(self._n_told_apart(rows), 2))
        return np.sort(np.argsort(rows[name].to_numpy())[places.round().astype(int)])

    def _n_told_apart(self, rows: pd.DataFrame) -> int:
        changes = np.vstack([x - x[:, :1] for x in self.of_rows(rows)[0]])
        return 1 + int(np.linalg.matrix_rank(changes, 1e-8 * np.abs(changes).max()))

    def _spread_out(self, name: str, grid: pd.DataFrame) -> list[float]:
        n_values = min(self._n_told_apart(grid), 5)
        column, (low, high) = self.encoder.frame[name], self.overlap[name]
        masses = pd.Series(self.shares).groupby(column).sum().loc[low:high]
        if len(masses) <= n_values:
            return masses.index.tolist()
        targets = np.linspace(0.1, 0.9, max(n_values, 2)) * masses.sum()
        places = np.unique(masses.cumsum().searchsorted(targets - 1e-12))
        values = masses.index[places if len(places) > 1 else [0, -1]].to_numpy()
        rounded = values.round(1 - int(np.floor(np.log10(np.diff(values).min()))))
        return list(np.where((low <= rounded) & (rounded <= high), rounded, values).tolist())

    def _by_position(self, rows: Any) -> dict[str, Any]:
        if len(self.given) == 1 and np.ndim(rows) < 2:
            return {self.given[0]: rows}
        if len(self.encoder.names) == 1 and not np.ndim(rows):
            return {self.encoder.names[0]: rows}
        matrix = np.atleast_2d(np.array(rows, dtype=object))
        if matrix.ndim > 2 or matrix.shape[1] != len(self.given):
            raise InputError(
                f"rows must have a value of each of {preview(self.given)}. Pass a DataFrame, or a "
                "mapping from those names to values."
            )
        return dict(zip(self.given, matrix.T.tolist(), strict=True))

    def _outside(self, rows: pd.DataFrame) -> tuple[Mask, str]:
        is_outside, ranges = np.zeros(len(rows), dtype=bool), []
        for name, (low, high) in self.overlap.items():
            if (
                name in rows
                and (is_beyond := ~rows[name].astype(float).between(low, high).to_numpy()).any()
            ):
                is_outside |= is_beyond
                ranges.append(
                    f"{name}: {low:.6g} to {high:.6g}" if low <= high else f"{name}: none"
                )
        return is_outside, "; ".join(ranges)

    def _in_bases(self, found: Any) -> list[Pair]:
        by_class = []
        for k, (label, bases) in enumerate(zip(self.cases.order, self.bases, strict=True)):
            parts = []
            for basis, x, names in zip(
                bases, (found.location, found.scale), self.names, strict=True
            ):
                if (is_unlike := basis.is_unlike(x)).any():
                    unknown = np.array(names)[~basis.kept][is_unlike.any(axis=0)]
                    cause = self.encoder.absent_levels(self.cases.codes == k)
                    raise DegenerateDataError(
                        f"The cases of class {label!r} say nothing of "
                        f"{cause or 'the ' + mention('term', unknown)}. Merge rare levels, "
                        "or leave their rows out; ordinalstats.subgroups does so for you."
                    )
                parts.append(basis.with_intercept(x))
            by_class.append(Pair(*parts))
        return by_class
