"""A fit's estimated parameters by name, in the order in which users see them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ordinalstats import _display
from ordinalstats._inputs import mention, preview
from ordinalstats._notes import Note
from ordinalstats._typing import Array, Floats, Indices, Mask
from ordinalstats.errors import DegenerateDataWarning
from ordinalstats.estimates._api import Intervals
from ordinalstats.fitting._api import (
    LINKS,
    Errors,
    LinkFit,
    ModelColumn,
    Part,
    WaldInference,
    standard_inference,
    textbook_errors,
    usual_covariance,
    wald_inference,
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Parameters:
    """Location coefficients, thresholds, nominal effects and scale effects."""

    names: pd.Index
    in_words: Mapping[str, str]  # By name, with a level written as "arm (drug vs placebo)".
    kinds: Array  # A `Part`, or "threshold".
    splines: Array  # The short name of the term, for a column of a spline's basis; or else "".
    places: Indices  # Among the fit's own.
    is_flat: Mask
    moves_scale: Mask  # Effects of a variable that is also in the scale, which have no odds ratio.
    covariance: Floats
    inference: WaldInference  # By the method that was asked for.
    standard: WaldInference
    notes: Sequence[Note | None] = ()

    @classmethod
    def of(
        cls,
        fit: LinkFit,
        columns: Mapping[Part, Sequence[ModelColumn]],
        intervals: Intervals,
        shrunk: LinkFit | None = None,
        *,
        keeps_all: bool = False,
    ) -> tuple[Self, Errors]:
        """Name and order the parameters, by default without those of columns that were left out.

        Return also the errors of their combinations. A penalised fit may supply the estimates.
        """
        cuts, slopes, scales = fit.predictors.split(np.arange(len(fit.parameters)))
        thresholds = _display.threshold_names(fit.cases.order)

        def named(column: ModelColumn, start: str = "") -> tuple[str, ...]:
            return start + column.name, start + column.in_words, column.spline

        by_kind: dict[str, tuple[Indices, Sequence[Sequence[str]]]] = {
            "location": (slopes, list(map(named, columns["location"]))),
            "threshold": (cuts[:, 0], [(cut, cut, "") for cut in thresholds]),
            "nominal": (
                cuts[:, 1:].T.ravel(),
                [named(x, f"{cut}: ") for x in columns["nominal"] for cut in thresholds],
            ),
            "scale": (scales, [named(x, "scale: ") for x in columns["scale"]]),
        }
        rows = [
            (place, *own, kind)
            for kind, listed in by_kind.items()
            for place, own in zip(*listed, strict=True)
            if keeps_all or (shrunk or fit).is_estimated[place]
        ]
        places, names, in_words, splines, kinds = map(np.array, zip(*rows, strict=True))
        covariance = usual_covariance(fit)
        inference, errors = wald_inference(fit, covariance)
        if fit.cases.replicates:  # A step under each replicate is nearer a refit than a sandwich.
            root = fit.to_raw @ errors.root
            covariance = np.where(np.isnan(covariance), np.nan, root @ root.T)
        inference, covariance = inference.take(places), covariance[np.ix_(places, places)]
        standard = standard_inference(fit, inference, covariance)
        if shrunk:
            inference, standard = (
                replace(x, shrunk=shrunk.parameters[places]) for x in (inference, standard)
            )
        if intervals == "standard":
            inference, errors = standard, textbook_errors(fit, errors.unknown)
        moves_scale = _moves_scale(fit, columns)[places]
        notes = [inference.note]
        if moves_scale.any() and fit.link is LINKS["logit"]:
            finding = (
                f"There is no odds ratio for {preview(names[moves_scale])}. The same variable "
                "changes the scale, so the ratio differs from one threshold to the next."
            )
            advice = "Report predicted probabilities, or make the term nominal instead."
            notes.append(Note("no_odds_ratio", finding, python=advice))
        is_withheld = np.isnan(inference.errors) & ~np.isnan(np.diag(covariance))
        is_lost = np.isnan(np.diag(covariance)) & (fit.is_estimated & ~fit.is_flat)[places]
        if is_withheld.any() and (fit.cases.clusters is not None or fit.cases.replicates):
            covariance[is_withheld] = covariance[:, is_withheld] = np.nan
            finding = (
                f"The {mention('parameter', names[is_withheld], 'rest')} on a single cluster, "
                "which shows nothing of how clusters vary. So the standard error is withheld."
            )
            notes.append(Note("single_cluster", finding, DegenerateDataWarning))
        elif is_lost.any() and fit.converged:
            finding = f"The variance of {preview(names[is_lost])} is beyond the range of floats."
            advice = "Rescale the column."
            notes.append(Note("no_standard_error", finding, DegenerateDataWarning, python=advice))
        parameters = cls(
            names=pd.Index(names.tolist()),
            in_words=dict(zip(names.tolist(), in_words.tolist(), strict=True)),
            kinds=kinds,
            splines=splines,
            places=places,
            is_flat=(shrunk or fit).is_flat[places],
            moves_scale=moves_scale,
            covariance=covariance,
            inference=inference,
            standard=standard,
            notes=notes,
        )
        return parameters, errors

    def series(self, values: Floats) -> pd.Series:
        """Label a value for each parameter."""
        return pd.Series(values, self.names, copy=True)


def _moves_scale(fit: LinkFit, columns: Mapping[Part, Sequence[ModelColumn]]) -> Mask:
    """Mark the location and nominal effects that share a variable with the scale."""
    cuts, slopes, _ = fit.predictors.split(np.arange(len(fit.parameters)))
    in_scale = {name for column in columns["scale"] for name in column.variables}
    marked = np.zeros(len(fit.parameters), dtype=bool)
    marked[slopes] = [bool(x.variables & in_scale) for x in columns["location"]]
    marked[cuts[:, 1:]] = [bool(x.variables & in_scale) for x in columns["nominal"]]
    return marked
