"""Surfaces that can be turned in the browser."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from ordinalstats.errors import InputError
from ordinalstats.report._blocks import Rotatable

_LINE = 20  # Characters.


def library(order: Sequence[Any]) -> str:
    """Return plotly's script, refusing if it is not installed or there are not three classes."""
    if len(order) != 3:
        raise InputError(f"Rotatable surfaces are for three classes, but there are {len(order)}.")
    try:
        from plotly.offline import get_plotlyjs
    except ImportError:
        raise InputError(
            'Rotatable surfaces need plotly. From a clone: pip install ".[interactive]"'
        ) from None
    return str(get_plotlyjs())


def as_plotly(block: Rotatable) -> str:
    """Return the figure's JSON: the surface, between the limits of its region."""
    import plotly.graph_objects as go

    grid = np.linspace(0, 1, 41)
    at, common = (grid[None, :], grid[:, None]), {"x": grid, "y": grid, "showscale": False}
    coloured = {"colorscale": "Viridis", "cmin": 0, "cmax": 1}
    layers = [go.Surface(z=block.surface.height(*at), name="estimate", **coloured, **common)]
    grey = {"colorscale": [[0, "#888"], [1, "#888"]], "opacity": 0.25}
    for name in ("lower", "upper") if block.region else ():
        layers.append(go.Surface(z=getattr(block.region, name)(*at), name=name, **grey, **common))
    first, middle, last = map(_axis_title, block.surface.order)
    scene = {"xaxis_title": first, "yaxis_title": last, "zaxis_title": middle}
    layout = {
        "scene": {**scene, "camera_eye": {"x": 1.9, "y": 1.6, "z": 0.9}},
        "font_size": 11,
        "margin": dict.fromkeys("lrtb", 0),
        "template": "none",
    }
    return str(go.Figure(layers, layout).to_json())


def _axis_title(label: Any) -> str:
    return "<br>".join(map(_as_typed, textwrap.wrap(str(label), _LINE)))


def _as_typed(text: str) -> str:
    """Plotly strips what looks like a tag from titles in 3-D, and decodes only some entities."""
    return text.replace("<", "<\N{ZERO WIDTH SPACE}").replace("&", "&\N{ZERO WIDTH SPACE}")
