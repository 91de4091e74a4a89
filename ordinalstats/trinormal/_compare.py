"""Comparing markers on the same cases, taken to be jointly normal within each class."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike

from ordinalstats._inputs import Directions, as_marker_samples, check_choice, preview
from ordinalstats._typing import Alternative, NanPolicy, Order
from ordinalstats.errors import InputError
from ordinalstats.inference._api import Comparison, announce, build_comparison, check_options
from ordinalstats.trinormal._estimate import Method
from ordinalstats.trinormal._fit import Fit, fit_sample
from ordinalstats.trinormal._moments import welch
from ordinalstats.trinormal._surface_test import SurfaceTest, run_surface_test
from ordinalstats.trinormal._volume import volume


def compare(
    y_true: ArrayLike,
    scores: Any,
    *,
    order: Order = None,
    direction: Directions = "increasing",
    nan_policy: NanPolicy = "raise",
    ddof: int = 1,
    box_cox: Any = False,
    shift: float | Mapping[Any, float] = 0.0,
    method: Method = "auto",
    alternative: Alternative = "two-sided",
    adjust: str = "holm",
    confidence_level: float = 0.95,
) -> Comparison:
    """Compare the normal-model VUS of markers measured on the same cases.

    Parameters
    ----------
    y_true, scores, order, direction, nan_policy, alternative, adjust, confidence_level
        As in `ordinalstats.compare`.
    ddof, box_cox, shift
        As in `fit`; each marker has its own power. ``box_cox`` and ``shift`` may be mappings by
        marker, and those left out are not transformed or not shifted.
    method : {"auto", "wald"}
        "wald" uses the normal and chi-square laws; "auto" uses Student's t and Hotelling's F.

    Returns
    -------
    ordinalstats.Comparison

    Examples
    --------
    >>> markers = {"a": [1, 2, 3, 5, 4, 6, 7, 8], "b": [1, 3, 5, 7, 2, 4, 6, 8]}
    >>> compare([0, 0, 0, 0, 1, 1, 1, 1], markers).estimates.round(2).to_dict()
    {'a': 0.93, 'b': 0.61}
    """
    check_choice("method", method, get_args(Method))
    check_options(alternative, adjust, confidence_level)
    fits, notes = _fit_all(y_true, scores, order, direction, nan_policy, ddof, box_cox, shift)
    first = next(iter(fits.values()))
    moments = [(fit._moments, volume(fit._moments.parameters)[1].ravel()) for fit in fits.values()]
    covariance = np.array([[g @ a.covariance(b) @ h for b, h in moments] for a, g in moments])
    # A variance that is all but 0 at the end of the range must not pass for precision.
    is_regular = np.array([not fit._auto.is_extreme for fit in fits.values()])
    covariance *= np.outer(is_regular, is_regular)
    sizes, freedom, inflation = first._moments.sizes, np.array([np.inf]), 1.0
    if method == "auto":
        pairs = combinations([fit._auto.freedom for fit in fits.values()], 2)
        freedom = np.array([min(*pair, welch(1 / sizes, sizes)) for pair in pairs])
        inflation = np.sqrt((sizes.min() - ddof) / (sizes.min() - 1))
    return build_comparison(
        {name: fit.estimate for name, fit in fits.items()},
        covariance,
        freedom=freedom,
        omnibus_freedom=freedom.min(),
        inflation=inflation,
        own_limits=[fit._auto for fit in fits.values()],
        alternative=alternative,
        adjust=adjust,
        confidence_level=confidence_level,
        notes=notes,
        measure="VUS",
        method=f"paired, normal model, {method}",
        order=first.order,
        directions={name: fit.direction for name, fit in fits.items()},
        class_counts=first.class_counts,
        n_dropped=first.n_dropped,
    )


def compare_surfaces(
    y_true: ArrayLike,
    scores: Any,
    *,
    order: Order = None,
    direction: Directions = "increasing",
    nan_policy: NanPolicy = "raise",
    ddof: int = 1,
    box_cox: Any = False,
    shift: float | Mapping[Any, float] = 0.0,
    method: Method = "auto",
) -> SurfaceTest:
    """Test whether paired markers have the same whole surface, which equal VUS do not imply.

    Parameters
    ----------
    y_true, scores, order, direction, nan_policy, ddof, box_cox, shift
        As in `compare`.
    method : {"auto", "wald"}
        As in `Fit.surface_test`.

    Returns
    -------
    SurfaceTest

    Examples
    --------
    >>> markers = {"a": [1, 2, 3, 5, 4, 6, 7, 8], "b": [1, 3, 5, 7, 2, 4, 6, 8]}
    >>> compare_surfaces([0, 0, 0, 0, 1, 1, 1, 1], markers).degrees_of_freedom
    2
    """
    fits, notes = _fit_all(y_true, scores, order, direction, nan_policy, ddof, box_cox, shift)
    first = next(iter(fits.values()))
    result = run_surface_test([fit._moments for fit in fits.values()], method, first.class_counts)
    if first.n_dropped:
        notes.append(f"{first.n_dropped} cases with missing values were dropped.")
    return replace(result, notes=(*notes, *result.notes))


def _fit_all(
    y_true: ArrayLike,
    scores: Any,
    order: Order,
    direction: Directions,
    nan_policy: NanPolicy,
    ddof: int,
    box_cox: Any,
    shift: Any,
) -> tuple[dict[Hashable, Fit], list[str]]:
    samples = as_marker_samples(y_true, scores, direction, order=order, nan_policy=nan_policy)
    powers = _by_marker("box_cox", box_cox, list(samples), False)
    shifts = _by_marker("shift", shift, list(samples), 0.0)
    fits = {
        name: fit_sample(
            sample, f"scores[{name!r}]", ddof=ddof, box_cox=powers[name], shift=shifts[name]
        )
        for name, sample in samples.items()
    }
    notes = [f"{name}: {note}" for name, fit in fits.items() for note in fit.notes]
    announce(notes)
    return fits, notes


def _by_marker(option: str, value: Any, names: list[Hashable], default: Any) -> dict[Hashable, Any]:
    if not isinstance(value, Mapping):
        return dict.fromkeys(names, value)
    if unknown := [name for name in value if name not in names]:
        raise InputError(f"{option} names {preview(unknown)}, not among {preview(names)}.")
    return {name: value.get(name, default) for name in names}
