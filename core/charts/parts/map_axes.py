"""The map's axes, flat or in 3D."""

import numpy as np

from ...base import Floats
from ...view.scene import Scene
from .base import NUMBERS, Json, axis, short
from .marks import LARGEST

CROWD_AT, CROWD_MOVED_TO = 0.15, 0.28  # from a side of the map, as shares of its width


def plane_layout(scene: Scene) -> Json:
    theme, flat = scene.theme, len(scene.axes) == 1
    x_title, y_title = (short(scene.axis_title(position), 50) for position in (scene.axes[0], scene.axes[-1]))
    return {
        "xaxis": axis(theme, x_title, fixedrange=False),
        "yaxis": axis(theme, y_title, fixedrange=False, scaleanchor="x", visible=not flat),
        "dragmode": "lasso",
        "margin": {"l": 14 if flat else 78},  # unscaled data has wide ticks; in large type Plotly makes room for them
    }


def room_for_names(x: Floats) -> Json:
    """Settings of the x axis. Where most rows crowd against one side, it goes on further there, for their names."""
    middle = float(np.median(x))
    near, far = sorted((float(x.min()), float(x.max())), key=lambda end: abs(end - middle))
    if abs(near - middle) >= CROWD_AT * abs(far - near):
        return {}
    return {"autorangeoptions": {"include": middle - (far - middle) * CROWD_MOVED_TO / (1 - CROWD_MOVED_TO)}}


def space_layout(scene: Scene, picture: str) -> Json:
    theme = scene.theme
    sides = {
        f"{letter}axis": {
            # WebGL text decodes no entities, so the one sign that starts markup is replaced by its wide twin.
            "title": {
                "text": short(scene.axis_title(position), 30).replace("<", "＜"),
                "font": {"size": 12 * theme.scale},
            },
            "tickfont": {"size": 10 * theme.scale},
            "gridcolor": theme.faint,
            "zerolinecolor": theme.faint,
            "showspikes": False,
            "nticks": 5,
            **NUMBERS,
        }
        for letter, position in zip("xyz", scene.axes, strict=True)
    }
    camera = {"eye": {"x": 1.25, "y": -1.95, "z": 1.0}, "center": {"x": 0, "y": 0, "z": -0.15}}
    return {"scene": {**sides, "aspectmode": "data", "camera": camera, "uirevision": picture}, "dragmode": "turntable"}


def extent_trace(scene: Scene, places: Floats) -> Json:
    """Two unseen corners, which keep the axes still whichever rows are on view, also after a reset of the zoom."""
    corners = np.array([[values.min(), values.max()] for values in places.T])
    return {
        "type": "scatter3d" if len(corners) == 3 else "scatter",
        "mode": "markers",
        **dict(zip("xyz", corners.tolist(), strict=False)),
        "marker": {"size": LARGEST * scene.theme.scale, "color": "rgba(0,0,0,0)"},  # Plotly pads by a marker's size
        "hoverinfo": "skip",
        "showlegend": False,
    }
