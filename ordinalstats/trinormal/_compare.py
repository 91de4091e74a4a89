"""Comparing markers on the same cases, taken to be jointly normal within each class."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike

from ordinalstats._inputs import Directions, as_marker_samples, check_choice, preview
from ordinalstats._notes import Notes, announce, records
from ordinalstats._typing import Alternative, NanPolicy, Order
from ordinalstats.errors import InputError
from ordinalstats.inference._api import (
    Comparison,
    JointUncertainty,
    build_comparison,
    check_options,
)
from ordinalstats.trinormal._estimate import Method
from ordinalstats.trinormal._fit import Fit, fit_sample
from ordinalstats.trinormal._linearised import NormalTheory
from ordinalstats.trinormal._surface_test import SurfaceTest, run_surface_test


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
        "wald" uses the normal and chi-square laws; "auto" combines the markers' own default
        intervals, as `ordinalstats.compare` does.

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
    theory = NormalTheory([fit._moments for fit in fits.values()])
    paired = {name: fit._fit.among(theory, i) for i, (name, fit) in enumerate(fits.items())}
    joint = JointUncertainty.paired(list(paired.values()))
    if method == "wald":
        joint = replace(joint, degrees_of_freedom=np.full_like(joint.inflation, np.inf))
    return build_comparison(
        paired,
        joint,
        "auto" if method == "auto" else "normal",
        alternative=alternative,
        adjust=adjust,
        confidence_level=confidence_level,
        notes=notes,
        measure="VUS",
        method=f"paired, normal model, {method}",
        directions={name: fit.direction for name, fit in fits.items()},
        **first._record_of(first.order),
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
    moments = [fit._moments for fit in fits.values()]
    return run_surface_test(moments, method, first._record_of(first.order), notes)


def _fit_all(
    y_true: ArrayLike,
    scores: Any,
    order: Order,
    direction: Directions,
    nan_policy: NanPolicy,
    ddof: int,
    box_cox: Any,
    shift: Any,
) -> tuple[dict[Hashable, Fit], Notes]:
    samples = as_marker_samples(y_true, scores, direction, order=order, nan_policy=nan_policy)
    powers = _by_marker("box_cox", box_cox, list(samples), False)
    shifts = _by_marker("shift", shift, list(samples), 0.0)
    fits = {
        name: fit_sample(
            sample, f"scores[{name!r}]", ddof=ddof, box_cox=powers[name], shift=shifts[name]
        )
        for name, sample in samples.items()
    }
    notes = Notes(
        note if note.code == "missing_by_class" else note.about(name)  # The rows are shared.
        for name, fit in fits.items()
        for note in records(fit.notes)
    )
    announce(notes)
    return fits, notes


def _by_marker(option: str, value: Any, names: list[Hashable], default: Any) -> dict[Hashable, Any]:
    if not isinstance(value, Mapping):
        return dict.fromkeys(names, value)
    if unknown := [name for name in value if name not in names]:
        raise InputError(f"{option} names {preview(unknown)}, not among {preview(names)}.")
    return {name: value.get(name, default) for name in names}
