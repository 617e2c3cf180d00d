"""A chart as a Plotly figure that needs none of the page's scripts, so its labels are placed here, as annotations."""

import base64
import math
import unicodedata
from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from ..base import Floats
from .parts.base import Drawing, Json, plain

if TYPE_CHECKING:
    import plotly.graph_objects as go

# In pixels. The labels are kept apart at this size, so the figure is given it.
WIDTH, MAP_HEIGHT, MARGINS = 760, 560, (190, 130)
DISTANCES = (0.4, 1.5, 2.6)  # from a point to its label, in font sizes; beyond the first there is a leader
TURNS = [step * math.pi / 6 for step in (0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6)]
HALO = ", ".join(["0 0 2px white"] * 4)
MOST_IN_SPACE = 30  # labels in 3D, where they move and cannot be kept apart


def plotly_figure(drawing: Drawing) -> "go.Figure":
    import plotly.graph_objects as go

    traces, layout = _decoded(drawing.figure["data"]), dict(drawing.figure["layout"])
    labels = (layout.pop("meta", None) or {}).get("labels", [])
    layout |= {"template": "none", "height": drawing.height}
    layout["modebar"] = {"remove": ["sendChartToCloud"]}  # unlike the config, this goes wherever the figure does
    if "scene" in layout:
        notes = [_note(label) | {"showarrow": False, "yshift": 9} for label in labels[:MOST_IN_SPACE]]
        layout |= {"scene": layout["scene"] | {"annotations": notes}, "height": MAP_HEIGHT}
    else:
        layout["dragmode"] = "zoom"
        if labels or layout.get("yaxis", {}).get("scaleanchor"):
            layout |= {"width": WIDTH, "height": MAP_HEIGHT}
        if labels:
            layout["annotations"] = [*layout.get("annotations", ()), *_placed(labels, traces, layout)]
    return go.Figure(traces, layout)


def _decoded(value: Any) -> Any:
    """With arrays in place of their encodings, so that `figure.data[0].x` holds numbers."""
    if isinstance(value, list):
        return [_decoded(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "bdata" not in value:
        return {key: _decoded(item) for key, item in value.items()}
    array = np.frombuffer(base64.b64decode(value["bdata"]), f"<{value['dtype']}")
    return array.reshape([int(size) for size in str(value.get("shape", -1)).strip("[]()").split(",")])


def _note(label: Json) -> Json:
    font = {"color": label.get("colour"), "weight": 600 if _leading(label) else 400, "shadow": HALO}
    return {**dict(zip("xyz", label["at"], strict=False)), "text": plain(label["text"]), "font": font}


def _leading(label: Json) -> bool:
    return bool(label.get("outward") or label.get("bold"))


def _scales(labels: list[Json], traces: list[Json], layout: Json) -> Floats:
    """Pixels to a unit, along x and y."""
    spans = []
    for side, letter in enumerate("xy"):
        drawn = [[label["at"][side] for label in labels], *(trace.get(letter, ()) for trace in traces)]
        values = np.array(layout[f"{letter}axis"].get("range") or np.concatenate(drawn), float)
        spans.append(np.nanmax(values) - np.nanmin(values) or 1)
    scales = np.subtract((WIDTH, MAP_HEIGHT), MARGINS) / spans
    return np.full(2, scales.min()) if layout["yaxis"].get("scaleanchor") else scales


def _placed(labels: list[Json], traces: list[Json], layout: Json) -> Iterator[Json]:
    """In order of importance, each takes the first free place close by. Only a page runs assets/placement.js."""
    size = layout["font"]["size"]
    points = np.array([label["at"] for label in labels]) * _scales(labels, traces, layout)
    # The boxes that are taken. A label keeps clear of other points, or it would seem to be theirs.
    centres, halves = points, np.full_like(points, 0.6 * size)
    for own, (label, point) in enumerate(zip(labels, points, strict=True)):
        ems = sum(1 if unicodedata.east_asian_width(sign) in "WF" else 0.6 for sign in label["text"])
        half = np.array([ems / 2 + 0.15, 0.65]) * size
        heading = math.atan2(point[1], point[0]) if label.get("outward") else 0
        ways = [(far, math.cos(heading + turn), math.sin(heading + turn)) for far, turn in product(DISTANCES, TURNS)]
        distances, directions = np.hsplit(np.array(ways), [1])
        offsets = directions * distances * size + np.clip(2 * directions, -1, 1) * half
        clear = (np.abs(point + offsets[:, None] - centres) >= half + halves).any(axis=2)
        free = np.delete(clear, own, axis=1).all(axis=1)
        leaders = point + np.linspace(0.2, 0.8, 6)[:, None, None] * offsets  # dots along each, by way
        crossed = (np.abs(leaders[:, :, None] - centres[len(points) :]) < halves[len(points) :]).all(axis=3)
        free &= ~crossed.any(axis=(0, 2))
        if not (free.any() or _leading(label)):
            continue
        best = free.argmax()
        centres = np.vstack([centres, point + offsets[best], leaders[:3, best]])
        halves = np.vstack([halves, half, np.ones((3, 2))])
        (right, up), leader = offsets[best].round(1).tolist(), {"arrowwidth": 0.7, "arrowhead": 0, "standoff": 3}
        if distances[best] == DISTANCES[0]:
            yield _note(label) | {
                "showarrow": False,
                "xshift": right,
                "yshift": up,
                "xanchor": "center",
                "yanchor": "middle",
            }
        else:
            yield _note(label) | leader | {"ax": right, "ay": -up, "borderpad": 0}
