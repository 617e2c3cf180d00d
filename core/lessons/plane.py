"""A table of two columns drawn as it is, without the turn that PCA would give it."""

from typing import Any

import numpy as np

from ..base import Floats, UserError, say
from ..charts.parts.base import Drawing, Json, axis, figure, short
from ..charts.parts.colouring import Colouring, colour_choice, colouring
from ..charts.parts.points import SVG_POINTS, point_traces
from ..charts.truth import sizes_sentence
from ..pipeline import prepared
from ..view.scene import Scene


def plane(scene: Scene) -> tuple[Floats, Json]:
    """The two prepared columns, and axes with equal units for them."""
    data = scene[prepared]
    if len(data.features) != 2 or len(data.rows) > SVG_POINTS:
        raise UserError(say("lessons.needs_two_columns"))
    x, y = (short(scene.feature(position)) for position in (0, 1))
    return data.values, {"xaxis": axis(scene.theme, x), "yaxis": axis(scene.theme, y, scaleanchor="x")}


def plane_traces(scene: Scene, colours: Colouring, **settings: Any) -> list[Json]:
    x, y = plane(scene)[0].T
    return point_traces(scene, colours, np.arange(len(x)), {"x": x, "y": y}, **settings)


def draw_plane(scene: Scene) -> Drawing:
    clustered = colour_choice(scene) == "cluster"
    drawn = figure(scene.theme, plane_traces(scene, colouring(scene)), **plane(scene)[1])
    return Drawing(
        drawn, sizes_sentence(scene) if clustered else scene.t("chart.plane.sentence", rows=len(scene[prepared].rows))
    )
