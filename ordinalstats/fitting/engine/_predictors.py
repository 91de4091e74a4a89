"""The numbers that a model knows about each row, and the order of its parameters.

The model is P(Y <= k) = F((t_k + nominal . v_k - location . b - offset) / exp(scale . g + offset)).
Its parameters are t_0 and v_0, t_1 and v_1, and so on; then b; then g.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, Self, TypeAlias

import numpy as np

from ordinalstats._typing import Array, Floats, Indices

Part: TypeAlias = Literal["nominal", "location", "scale"]
PARTS: tuple[Part, ...] = ("nominal", "location", "scale")


@dataclass(frozen=True, kw_only=True, eq=False)
class Predictors:
    """Three matrices without a constant column, and two offsets, with a row for each row."""

    nominal: Floats
    location: Floats
    scale: Floats
    offset: Floats
    scale_offset: Floats

    @classmethod
    def of(cls, location: Floats, **others: Floats) -> Self:
        """Fill in what is not given with nothing."""
        none, zeros = np.empty((len(location), 0)), np.zeros(len(location))
        empty = {"nominal": none, "scale": none, "offset": zeros, "scale_offset": zeros}
        return cls(location=location, **(empty | others))

    @classmethod
    def of_parts(cls, parts: Mapping[Part, Sequence[Any]]) -> Self:
        """Take each part's matrix and offset."""
        (location, offset), (scale, scale_offset) = parts["location"], parts["scale"]
        others = {"scale": scale, "offset": offset, "scale_offset": scale_offset}
        return cls(nominal=parts["nominal"][0], location=location, **others)

    def __len__(self) -> int:
        return len(self.offset)

    @property
    def has_scale(self) -> bool:
        """Tell whether the latent spread differs from 1."""
        return bool(self.scale.shape[1] or self.scale_offset.any())

    @property
    def both(self) -> Floats:
        """Return the nominal and the location columns, side by side."""
        return np.hstack([self.nominal, self.location]) if self.nominal.size else self.location

    def take(self, rows: Array) -> Self:
        """Select rows by position. Each column stays in one piece, which is quicker to work on."""
        return replace(
            self, **{f.name: getattr(self, f.name).T.take(rows, -1).T for f in fields(self)}
        )

    def without(self, part: Part, columns: Sequence[int] | Indices) -> Self:
        """Leave out some columns of one matrix."""
        changed: dict[str, Any] = {part: np.delete(getattr(self, part), list(columns), axis=1)}
        return replace(self, **changed)

    def split(self, parameters: Array) -> tuple[Array, Array, Array]:
        """Return a row of t_k and v_k for each threshold, b, and g."""
        scale_start = len(parameters) - self.scale.shape[1]
        location_start = scale_start - self.location.shape[1]
        cuts, slopes, scales = np.split(parameters, [location_start, scale_start])
        return cuts.reshape(-1, 1 + self.nominal.shape[1], *cuts.shape[1:]), slopes, scales

    def latent(self, parameters: Floats) -> tuple[Floats, Floats, Floats]:
        """Return each row's thresholds, location, and inverse scale."""
        cuts, slopes, scales = self.split(parameters)
        thresholds = np.column_stack([cut[0] + _times(self.nominal, cut[1:]) for cut in cuts])
        with np.errstate(over="ignore"):
            inverse_scale = np.exp(-_times(self.scale, scales) - self.scale_offset)
        return thresholds, _times(self.location, slopes) + self.offset, inverse_scale

    def ends(self, parameters: Floats) -> Floats:
        """Return the argument of F for each row and threshold."""
        thresholds, location, inverse_scale = self.latent(parameters)
        return (thresholds - location[:, None]) * inverse_scale[:, None]


def _times(matrix: Floats, coefficients: Floats) -> Floats:
    """Multiply column by column: a matrix product may round equal rows differently."""
    total = np.zeros(len(matrix))
    for column, coefficient in zip(matrix.T, coefficients, strict=True):
        total += column * coefficient
    return total
