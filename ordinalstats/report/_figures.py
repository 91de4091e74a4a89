"""The figures of a report, drawn without pyplot so that no window or global state is involved."""

import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from html import escape

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ordinalstats import _display, plot
from ordinalstats.errors import InputError
from ordinalstats.plot._api import line_styles, literal
from ordinalstats.report._data import StudyData
from ordinalstats.report._findings import MarkerFindings
from ordinalstats.report._markup import Markup, tag
from ordinalstats.report._summary import MarkerSummary

_LABEL_WIDTH = 40
# Browsers allow few 3D canvases at once, so a surface is drawn only while it is in view.
_DRAW_IN_VIEW = """
addEventListener("DOMContentLoaded", () => {
  const watcher = new IntersectionObserver(entries => {
    for (const {target, isIntersecting} of entries) {
      if (!isIntersecting) { Plotly.purge(target); continue; }
      const {data, layout} = JSON.parse(target.dataset.figure);
      Plotly.newPlot(target, data, layout, {displayModeBar: false, responsive: true});
    }
  });
  document.querySelectorAll("[data-figure]").forEach(place => watcher.observe(place));
});
"""
_NOT_IN_XML = bytes(set(range(32)) - set(b"\t\n\r"))


def drawings(data: StudyData, markers: Sequence[MarkerFindings]) -> Iterator[Callable[[], Figure]]:
    """Yield what draws the forest plot, and then each marker's figure."""
    yield partial(_forest, [marker.summary for marker in markers])
    yield from (partial(_marker_figure, data, marker) for marker in markers)


def render(draw: Callable[[], Figure], kind: str) -> bytes:
    """Return a figure as SVG, PDF or PNG, the same on every run."""
    buffer, undated = io.BytesIO(), {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
    with (
        mpl.rc_context(
            {
                "svg.hashsalt": "ordinalstats",
                "font.size": 9,
                "pdf.fonttype": 42,
                "text.usetex": False,
            }
        ),
        warnings.catch_warnings(),
    ):
        # A name in a script that the font lacks, or a very long one, still stands in the tables.
        warnings.filterwarnings("ignore", "Glyph|constrained_layout", UserWarning)
        draw().savefig(buffer, format=kind, dpi=130, metadata=undated.get(kind))
    return buffer.getvalue().translate(None, _NOT_IN_XML if kind == "svg" else b"")


def rotatable(marker: MarkerFindings, *, with_library: bool) -> str:
    """Return HTML for a surface that can be turned, between the limits of its region."""
    try:
        import plotly.graph_objects as go
        from plotly.offline import get_plotlyjs
    except ImportError:
        raise InputError(
            'Rotatable surfaces need plotly. From a clone: pip install ".[interactive]"'
        ) from None

    grid = np.linspace(0, 1, 41)
    at = (grid[None, :], grid[:, None])
    common = {"x": grid, "y": grid, "showscale": False}
    layers = [
        go.Surface(
            z=marker.surface.height(*at),
            colorscale="Viridis",
            cmin=0,
            cmax=1,
            name="estimate",
            **common,
        )
    ]
    for name in ("lower", "upper") if marker.region else ():
        grey = [[0, "#888"], [1, "#888"]]
        layers.append(
            go.Surface(
                z=getattr(marker.region, name)(*at),
                colorscale=grey,
                opacity=0.25,
                name=name,
                **common,
            )
        )
    first, middle, last = (
        escape(f"true fraction of {label}", quote=False) for label in marker.surface.order
    )
    scene = {
        "xaxis_title": first,
        "yaxis_title": last,
        "zaxis_title": middle,
        "camera_eye": {"x": 1.7, "y": 1.4, "z": 0.9},
    }
    figure = go.Figure(
        layers,
        {"scene": scene, "height": 480, "margin": dict.fromkeys("lrtb", 0), "template": "none"},
    )
    scripts = [get_plotlyjs(), _DRAW_IN_VIEW] if with_library else []
    place = tag("div", **{"data-figure": figure.to_json(), "style": "height: 480px"})
    return "".join([*(tag("script", Markup(script)) for script in scripts), place])


def _forest(summaries: Sequence[MarkerSummary]) -> Figure:
    ranked = sorted(summaries, key=lambda summary: summary.result.estimate)
    figure = Figure(figsize=(7, min(0.9 + 0.27 * len(ranked), 200)), layout="constrained")
    ax, color, chance = figure.add_subplot(), line_styles(1)[0]["color"], ranked[0].result.chance
    for row, summary in enumerate(ranked):
        if summary.interval:
            ax.hlines(row, summary.interval.low, summary.interval.high, color=color)
        ax.plot(summary.result.estimate, row, "s", color=color, markersize=5, clip_on=False)
    ax.axvline(chance, color="0.2", linewidth=0.8, linestyle=":")
    ax.set_yticks(range(len(ranked)), [literal(summary.name[:_LABEL_WIDTH]) for summary in ranked])
    top = max(chance, *(s.interval.high if s.interval else s.result.estimate for s in ranked))
    level = _display.percent(ranked[0].confidence_level)
    ax.set(xlim=(0, 1 if top > 0.3 else 1.2 * top), ylim=(-0.6, len(ranked) - 0.4))
    ax.set_xlabel(f"VUS with its {level} interval; the dotted line is chance")
    return figure


def _marker_figure(data: StudyData, marker: MarkerFindings) -> Figure:
    is_three = len(marker.surface.order) == 3
    figure = Figure(figsize=(9, 7.4 if is_three else 3.9), layout="constrained")
    rows = 2 if is_three else 1
    _draw_scores(data, marker, figure.add_subplot(rows, 2, 1))
    if marker.bands:
        plot.bands(marker.bands, ax=figure.add_subplot(rows, 2, 2))
    else:
        plot.pairwise_curves(marker.surface, ax=figure.add_subplot(rows, 2, 2))
    if is_three:
        plot.surface(marker.surface, ax=figure.add_subplot(2, 2, 3, projection="3d"), resolution=51)
    if marker.region:
        plot.region(marker.region, ax=figure.add_subplot(2, 2, 4))
    return figure


def _draw_scores(data: StudyData, marker: MarkerFindings, ax: Axes) -> None:
    points, name, counts = marker.points, marker.summary.name, marker.summary.result.class_counts
    plot.scores_by_class(points.codes, points.scores, sample_weight=points.weights, ax=ax)
    gap = "\n" if len(counts) <= 8 else " "
    ax.set_xticks(
        range(len(counts)),
        [f"{literal(str(k)[:_LABEL_WIDTH])}{gap}(n = {n})" for k, n in counts.items()],
    )
    ax.set(
        xlabel=literal(data.label[:_LABEL_WIDTH]),
        ylabel=literal(name[:_LABEL_WIDTH]) + (" (rank)" if points.are_ranks else ""),
    )
    if not points.are_all:
        ax.set_title(f"{len(points.codes):,} evenly chosen rows", fontsize="small")
    if cuts := marker.cuts:
        for key in cuts._keys[np.isfinite(cuts._keys)]:
            ax.axhline(cuts._scale.sign * key, color="0.3", linewidth=0.8, linestyle="--")
