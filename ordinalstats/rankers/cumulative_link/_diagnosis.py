"""Notes on what is doubtful about a cumulative-link fit."""

from ordinalstats._inputs import preview
from ordinalstats._notes import Note
from ordinalstats._typing import Array
from ordinalstats.errors import FitWarning
from ordinalstats.rankers.cumulative_link._fit import LinkFit

FRACTIONAL_WEIGHTS = Note(
    "fractional_weights",
    "sample_weight is taken as frequencies, but is not whole numbers. If these are sampling "
    "weights, the standard errors and tests are wrong.",
    FitWarning,
    python="Set weight_type='sampling'.",
)


def diagnose(fit: LinkFit, names: Array) -> list[Note]:
    """Name the columns that were left out or separate the classes, and an unfinished fit."""
    notes = []
    if fit.basis.constant.any():
        finding = (
            f"The column(s) {preview(names[fit.basis.constant])} are constant and were left "
            "out, with coefficient 0. The thresholds serve as the intercept."
        )
        notes.append(Note("constant_columns", finding, FitWarning))
    if fit.basis.collinear:
        pairs = [f"{names[j]!r} with {preview(names[by])}" for j, by in fit.basis.collinear.items()]
        listed = "; ".join(pairs if len(pairs) <= 12 else [*pairs[:12], "..."])
        finding = (
            f"{len(pairs)} column(s) are collinear with earlier ones and were left out, with "
            f"coefficient 0: {listed}."
        )
        notes.append(Note("collinear_columns", finding, FitWarning))
    if fit.separating.any():
        finding = (
            f"Separation: the column(s) {preview(names[fit.separating])} predict some cases "
            "perfectly, so their coefficients have no finite estimate and no standard error. "
            "The score still ranks."
        )
        advice = "alpha > 0 gives finite coefficients."
        notes.append(Note("separation", finding, FitWarning, python=advice))
    if not fit.converged:
        finding = (
            f"The fit did not converge in {fit.n_iter} Newton step(s), so it has no standard "
            "errors."
        )
        advice = "Raise max_iter, or set alpha > 0."
        notes.append(Note("not_converged", finding, FitWarning, python=advice))
    return notes
