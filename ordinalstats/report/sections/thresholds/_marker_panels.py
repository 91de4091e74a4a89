"""The panels of one marker's figure."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from ordinalstats import plot
from ordinalstats._inputs import Sample
from ordinalstats.plot._api import (
    draw_proportions,
    draw_scores,
    has_few_values,
    label_levels,
    literal,
)
from ordinalstats.report._blocks import Panel
from ordinalstats.report._drawing import untitled
from ordinalstats.report.sections.thresholds._marker_analysis import MarkerAnalysis

_MOST_POINTS = 5000  # Of a class.


def panels(marker: MarkerAnalysis) -> list[Panel]:
    """Return the scores and the curves, and for three classes the surface."""
    study, name, cuts = marker.study, marker.name, marker.cuts
    is_corrected, size = study.data.has_unverified, len(study.order)
    corrected = ", corrected for unverified cases" if is_corrected else ""
    own = " (this package's own, with no standard form)" * study.is_standard
    sample = marker.result._source.sample
    sample = sample.take(sample.cases.codes < size)
    scores = f"{name} by class{', in the verified cases' * is_corrected}"
    if has_few_values(sample):
        scores += ": how the cases of each class are spread over its values, as proportions."
    else:
        scores += ". Boxes show the median and quartiles"
        n_lines = int(np.isfinite(cuts._rule.keys).sum()) if cuts else 0
        lines = ["", ", and the dashed line the cut-point", ", and dashed lines the cut-points"]
        scores += f"{lines[min(n_lines, 2)]}."
    curves = (
        f"The ROC curve of {name}" if size == 2 else f"ROC curves of {name} for pairs of classes"
    )
    curves += corrected + (
        f", with simultaneous {study.level} confidence bands{own}" if marker.bands else ""
    )
    curves += ". The dot is the cut-point." if size == 2 and cuts else "."
    found = [
        Panel(partial(_draw_scores, marker, sample), scores),
        Panel(partial(_draw_curves, marker), curves),
    ]
    if size == 3:
        caption = (
            f"The ROC surface of {name}{corrected}: the true class fractions that two "
            "thresholds can reach in the three classes at once. The volume under it is the VUS."
        )
        draw = partial(untitled, plot.surface, marker.result.surface, resolution=41)
        found.append(Panel(draw, caption, is_3d=True))
    if marker.region:
        caption = (
            f"Two slices of the ROC surface of {name}, with its simultaneous {study.level} "
            f"confidence region{own}."
        )
        found.append(Panel(partial(untitled, plot.region, marker.region), caption))
    return found


def _draw_curves(marker: MarkerAnalysis, ax: Axes) -> None:
    if bands := marker.bands:
        untitled(plot.bands, bands, ax=ax)
    else:
        plot.pairwise_curves(marker.result.surface, ax=ax)
    if len(marker.study.order) == 2:
        ax.set(xlabel="1 \N{MINUS SIGN} specificity", ylabel="Sensitivity")
        if cuts := marker.cuts:
            specificity, sensitivity = cuts.true_class_fractions
            ax.plot(1 - specificity, sensitivity, "o", color="0.1", markersize=4)


def _draw_scores(marker: MarkerAnalysis, sample: Sample, ax: Axes) -> None:
    label, name, scale = literal(marker.study.data.label), literal(marker.name), sample.scale
    if has_few_values(sample):
        draw_proportions(ax, sample, name)
        ax.set(xlabel=label)
        return
    n_points = draw_scores(ax, sample, _MOST_POINTS)
    ax.set(xlabel=label, ylabel=name)
    label_levels(ax, scale, most=10)
    if n_points < len(sample.keys):
        ax.set_title(f"Points for {n_points:,} evenly chosen rows", fontsize="small")
    if cuts := marker.cuts:
        for key in cuts._rule.keys[np.isfinite(cuts._rule.keys)]:
            ax.axhline(scale.sign * key, color="0.3", linewidth=0.8, linestyle="--")
