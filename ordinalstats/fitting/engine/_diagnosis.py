"""Notes on what is doubtful about a cumulative-link fit."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ordinalstats._display import counted
from ordinalstats._inputs import mention, preview
from ordinalstats._notes import Note
from ordinalstats.errors import FitWarning
from ordinalstats.fitting.engine._basis import Basis
from ordinalstats.fitting.engine._fit import LinkFit


def empty_levels_note(empty: Mapping[str, Sequence[object]]) -> Note | None:
    """Name the declared levels of each column that no case has."""
    listed = [f"{preview(levels)} of {name!r}" for name, levels in empty.items() if len(levels)]
    finding = f"Levels with no cases were left out of the model: {'; '.join(listed)}."
    return Note("empty_levels", finding, FitWarning) if listed else None


def diagnose(
    fit: LinkFit,
    columns: Sequence[Sequence[str]],
    advice: Mapping[str, str],
) -> list[Note]:
    """Name the columns that were left out or separate the classes, and an unfinished fit.

    ``columns`` has the nominal, location and scale names. ``advice`` is by the code of a note.
    """
    nominal, location, scale = columns
    notes = left_out_notes(fit.basis, [*nominal, *location])
    notes += left_out_notes(fit.scale_basis, scale)
    cuts, slopes, scales = fit.predictors.split(fit.separating)
    names = np.array([*nominal, *location, *scale], object)
    if separating := dict.fromkeys(names[np.r_[cuts[:, 1:].any(axis=0), slopes, scales]]):
        finding = (
            f"Separation: the {mention('column', separating, 'predict')} some cases perfectly, so "
            "no coefficient there has a finite estimate or a standard error. The score still "
            "ranks."
        )
        notes.append(Note("separation", finding, FitWarning))
    if fit.is_crossed.any():
        finding = (
            f"The thresholds cross for {fit.counts[fit.is_crossed].sum():.0f} of the cases, so "
            "the model gives them a negative probability of some class, and its likelihood is "
            "too high."
        )
        notes.append(Note("crossing_thresholds", finding, FitWarning))
    if not fit.converged:
        finding = (
            f"The fit did not converge in {counted(fit.maximum.n_iter, 'step')}, so it has no "
            "standard errors."
        )
        notes.append(Note("not_converged", finding, FitWarning))
    return [replace(note, python=advice.get(note.code, "")) for note in notes]


def left_out_notes(basis: Basis, columns: Sequence[str]) -> list[Note]:
    """Name the columns that are constant, or that earlier ones determine."""
    notes, names = [], np.array(columns, object)
    if basis.constant.any():
        finding = (
            f"The {mention('column', names[basis.constant], 'are')} constant, and so left out, "
            "with coefficient 0. The model has an intercept of its own."
        )
        notes.append(Note("constant_columns", finding, FitWarning))
    if basis.collinear:
        pairs = [f"{names[j]!r} with {preview(names[by])}" for j, by in basis.collinear.items()]
        listed = "; ".join(pairs if len(pairs) <= 12 else [*pairs[:12], "..."])
        finding = (
            f"{counted(len(pairs), 'column', 'are')} collinear with earlier ones, and so left "
            f"out, with coefficient 0: {listed}."
        )
        notes.append(Note("collinear_columns", finding, FitWarning))
    return notes
