"""Columns and categories as points on the rows' map."""

import numpy as np

from ...base import Floats
from ...pipeline import prepared
from ...view.scene import Scene
from .arrows import leading
from .base import Json, plain, short_names

MOST_DRAWN, FEW = 60, 16  # so few are all named, even over a crowd of rows


def column_marks(scene: Scene, points: Floats, kind: str) -> tuple[Json, list[Json], str]:
    """Their trace, labels and sentence. `points` is components by features."""
    theme, features = scene.theme, leading(scene, scene.axes, MOST_DRAWN)
    places = points[scene.axes].T[features]
    if len(scene.axes) == 1:
        places = np.column_stack([places, np.zeros(len(places))])
    names, solid = [scene.feature(feature) for feature in features], kind == "scatter3d"
    marker = {"symbol": "diamond" if solid else "triangle-up", "size": theme.scale * (4 if solid else 10)}
    trace = {
        "type": kind,
        "mode": "markers",
        "showlegend": False,
        **dict(zip("xyz", places.T.tolist(), strict=False)),
        "marker": marker | {"color": theme.mark},
        "hoverinfo": "text",
        "text": [f"<b>{plain(name)}</b>" for name in names],
        **({} if solid else {"unselected": {"marker": {"opacity": 1}}}),
    }
    labels = [
        {"at": at, "text": name, "colour": theme.mark, "leading": len(names) <= FEW}
        for name, at in zip(short_names(names, 26), places.tolist(), strict=True)
    ]
    some = scene.t("chart.map.some_column_points", n=len(features)) if len(features) < points.shape[1] else None
    key = "chart.map.category_points" if scene[prepared].transform.categories else "chart.map.column_points"
    return trace, labels, scene.sentences([scene.t(key), some])
