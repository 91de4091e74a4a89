"""Type aliases shared by every layer."""

from collections.abc import Hashable, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]

Order: TypeAlias = Sequence[Hashable] | None
Direction: TypeAlias = Literal["increasing", "decreasing"]
NanPolicy: TypeAlias = Literal["raise", "omit"]
Alternative: TypeAlias = Literal["two-sided", "greater", "less"]
Seed: TypeAlias = "int | np.random.SeedSequence | np.random.Generator | None"
